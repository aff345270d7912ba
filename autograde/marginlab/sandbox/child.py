"""The process in which a student's code runs. It answers requests until it is killed."""

import builtins
import io
import json
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from time import monotonic
from typing import Any, NoReturn

from marginkit.outcome import Outcome, attempt
from marginkit.plain import encode
from marginkit.sentences import Finding, Say
from marginlab.course.limits import MB, Limits
from marginlab.course.swapping import swapped

from .endless import Lookout
from .live import run_test
from .messages import CallOnCases, CallOnce, Found, Kind, LookUp, Request, RunCell, RunTest
from .outputs import WatchCell, watch
from .seeding import seed, seeded
from .sharing import describe_result, parts_of, snapshot
from .shell import Notebook
from .stand_ins import StandIn

QUIET = 0.02  # seconds of quick calls that the judge need not hear of


class Child:
    def __init__(self, channel: int, notebook: Notebook, limits: Limits) -> None:
        self.requests, self.replies = os.fdopen(channel, "rb"), os.fdopen(os.dup(channel), "wb")
        self.notebook, self.limits = notebook, limits
        self.output = Sink(limits.output_mb, self.stop)
        self.lookout = Lookout(notebook.home, self.stop)
        # Students' code may rebind `json.dumps` for its own ends.
        self.load, self.dumps = pickle.load, json.dumps

    def serve(self) -> NoReturn:
        sys.stdout, sys.stderr = self.output, ErrorSink(self.output, self.notebook.complaints.hear)
        seed()
        self.send(Kind.REPLY, "ready")
        while True:
            request = self.load(self.requests)
            self.output.written = 0
            self.lookout.restart()
            try:
                self.send(Kind.REPLY, self.answer(request))
            except MemoryError:
                self.out_of_memory()

    def answer(self, request: Request) -> Any:
        match request:
            case WatchCell():
                return watch(self.notebook, request, self.started)
            case RunCell():
                return self.notebook.run(request, self.started).to_json()
            case RunTest():
                return run_test(self.notebook, request, self.started).to_json()
            case LookUp(name):
                return self.look_up(name).to_json()
            case CallOnCases():
                return self.call_on_cases(request)
            case CallOnce():
                return self.call_once(request)

    def started(self, line: int) -> None:
        self.lookout.restart()
        self.send(Kind.STARTED, line)

    def look_up(self, name: str) -> Found:
        is_function = callable(self.notebook.names.get(name))
        if name not in self.notebook.last_values:
            return Found(is_function, None)
        return Found(is_function, self.attempt(lambda: self.notebook.last_values[name], ()))

    def call_on_cases(self, request: CallOnCases) -> Any:
        names = self.notebook.names
        function, stand_ins = names.get(request.name), self.notebook.stand_ins(request.stand_ins)
        for name, parameters in request.given.items():
            stand_ins[name] = StandIn(partial(self.call_judge, name), parameters, names.get(name))
        outcomes, told = list[Any](), monotonic()
        with seeded(), self.standing_in(stand_ins):
            for args in request.cases:
                if outcomes and monotonic() - told > QUIET:
                    self.lookout.restart()
                    self.send(Kind.NEXT_CASE, None)
                    told = monotonic()
                outcomes.append(self.attempt(function, args).to_json())
        return [outcomes, any(one.dropped_an_argument for one in stand_ins.values())]

    def call_once(self, request: CallOnce) -> Any:
        names, count = self.notebook.names, len(request.args)
        function: Any = names.get(request.name)
        stand_ins = self.notebook.stand_ins(request.stand_ins)
        before = {name: snapshot(names[name]) for name in request.shared if name in names}
        passed: list[tuple[Any, Any]] = []
        result = None

        def call(*copies: Any) -> Any:
            nonlocal result
            passed.extend((part, snapshot(part)) for part in parts_of(copies))
            keywords = dict(zip(request.keywords, copies[count:], strict=True))
            value = function(*copies[:count], **keywords)
            result = describe_result(value, copies)
            return value

        with seeded(str(request.number), request.streams), self.standing_in(stand_ins):
            outcome = self.attempt(call, [*request.args, *request.keywords.values()])
        dropped = any(one.dropped_an_argument for one in stand_ins.values())
        shared = {name: names.get(name) for name in before}
        changed = {name: now for name, now in shared.items() if snapshot(now) != before[name]}
        arguments = {at: part for at, (part, was) in enumerate(passed) if snapshot(part) != was}
        return [outcome.to_json(), dropped, encode(arguments), encode(changed), result]

    @contextmanager
    def standing_in(self, stand_ins: Mapping[str, StandIn]) -> Iterator[None]:
        """A test leaves the notebook's names as it found them."""
        with ExitStack() as undo:
            undo.enter_context(swapped(self.notebook.names, stand_ins))
            for module in self.notebook.own_modules() if stand_ins else ():
                shared = {name: one for name, one in stand_ins.items() if name in module}
                undo.enter_context(swapped(module, shared))
            yield

    def attempt(self, function: Any, args: Any) -> Outcome:
        outcome = attempt(lambda *copies: self.bounded(function(*copies)), args)
        if outcome.error == "MemoryError":
            self.out_of_memory()
        return outcome

    def call_judge(self, name: str, /, *args: Any, **keywords: Any) -> Any:
        """A function that the test gives runs in the judge, so its code stays there."""
        self.send(Kind.GIVEN, encode((name, args, keywords)))
        outcome = self.load(self.requests)
        if outcome.error:
            raise getattr(builtins, outcome.error)(outcome.text)
        return outcome.value

    def bounded(self, value: Any) -> Any:
        if sys.getsizeof(value, 0) > self.limits.value_mb * MB:
            self.stop(Say.RETURNED_TOO_MUCH(mb=f"{self.limits.value_mb:g}"))
        return value

    def send(self, kind: Kind, content: Any) -> None:
        self.replies.write(self.dumps([kind, content]).encode() + b"\n")
        self.replies.flush()

    def out_of_memory(self) -> NoReturn:
        self.stop(Say.NEEDED_TOO_MUCH(mb=f"{self.limits.memory_mb:g}"))

    def stop(self, cause: Finding) -> NoReturn:
        """End here, where no `except` of the student's can go on."""
        try:
            self.send(Kind.STOPPED, vars(cause))
        finally:
            os._exit(0)


class Sink(io.TextIOBase):
    """Counts what is printed, and keeps none of it."""

    encoding = "utf-8"

    def __init__(self, limit_mb: float, stop: Callable[[Finding], None]) -> None:
        self.limit_mb, self.stop, self.written = limit_mb, stop, 0

    def write(self, text: str) -> int:
        self.written += len(text)
        if self.written > self.limit_mb * MB:
            self.stop(Say.PRINTED_TOO_MUCH(mb=f"{self.limit_mb:g}"))
        return len(text)

    def reconfigure(self, **options: Any) -> None:
        pass


class ErrorSink(Sink):
    """Counts towards the limit of `output`, and passes on what it is given."""

    def __init__(self, output: Sink, hear: Callable[[str], None]) -> None:
        self.output, self.hear = output, hear

    def write(self, text: str) -> int:
        self.hear(text)
        return self.output.write(text)
