"""A student's answers as a test sees them: copies of values, and proxies for functions."""

import builtins
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from marginkit.outcome import Outcome
from marginkit.plain import opaque_kind, plain
from marginkit.sentences import Finding, Say
from marginkit.wording import show, show_call
from marginlab.exercises.function import STOPPED
from marginlab.exercises.record import Record, Verdict
from marginlab.sandbox.messages import Called, CalledOnce, CallOnCases, CallOnce, StandIns
from marginlab.sandbox.process import Crashed, Stopped, Unsendable
from marginlab.sandbox.seeding import take_streams
from marginlab.sandbox.sharing import change_in_place, is_container, parts_of, rebuild_result
from marginlab.sandbox.stand_ins import parameters_of

from .student import Student


@dataclass(frozen=True)
class Call:
    """One call of a student's function."""

    name: str
    args: Sequence[Any]
    keywords: Mapping[str, Any]
    outcome: Outcome
    is_a_case: bool  # of an `Exercise`


@dataclass
class Trace:
    """What one test looked at. The model answers' trace is the yardstick for a student's."""

    functions: set[str] = field(default_factory=set)
    values: dict[str, Any] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # the names that the student lacks
    forms: set[str] = field(default_factory=set)  # types and shapes of what the test was given
    records: list[Record] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    failures: list[Outcome] = field(default_factory=list)  # the calls that raised
    stopped: set[str] = field(default_factory=set)  # the functions that passed a limit
    was_hurried: bool = False  # one was stopped before the exercise had had its time
    crash: str = ""  # how the child crashed, if it did
    last: Finding | None = None  # the last call or value
    opaque_kind: str = ""  # the type of something that the test was given, if it is not plain data
    passes_an_object: bool = False  # it called a function with something that has no copy
    # The types of the objects that a function could reach, and in which the test sees no change.
    lent: set[str] = field(default_factory=set)
    unseen_changes: set[str] = field(default_factory=set)  # those of them that it did change
    changed_an_argument: bool = False
    dropped_an_argument: bool = False
    calls: list[Call] | None = None  # kept only for `marginlab explain`

    @property
    def names(self) -> set[str]:
        return self.functions | self.values.keys()

    @property
    def is_opaque(self) -> bool:
        return bool(self.opaque_kind)

    @property
    def errors(self) -> set[str]:
        """The classes of the exceptions that the student's functions raised."""
        return {failure.error for failure in self.failures}


@dataclass
class Answers:
    """The student's names at one place in one reading, for one run of one test."""

    student: Student
    place: int
    variables: Collection[str] = ()  # the names for which the model answers have a value
    settled: Callable[[str], Outcome | None] = lambda name: None  # values from earlier readings
    stand_ins: StandIns = StandIns()
    use_given: bool = True  # whether an exercise's `given` functions replace the student's
    trace: Trace = field(default_factory=Trace)
    shared: dict[str, Any] = field(default_factory=dict)  # the test's copies of our variables
    undo: list[Callable[[], Any]] = field(default_factory=list)  # for changes to the test's objects
    calls: int = 0
    seconds: float = 0.0  # that the student's functions have taken

    def get(self, name: str) -> Any:
        """Return a copy of a value, or a proxy for a function. Raises KeyError for a blank."""
        if name in self.variables:
            found = self.student.look_up_at_the_end(name)
            value = self.settled(name) or found.value
        else:
            found = self.student.look_up(name, self.place)
            value = None if found.is_function else found.value
        if value and not value.error:
            self.trace.values[name] = value.value
            self.trace.forms.add(_form(value.value))
            self.trace.opaque_kind = opaque_kind(value.value) or self.trace.opaque_kind
            self.trace.last = Say.HAS_VALUE(name=name, got=show(value.value))
            return plain(value.value)
        if found.is_function:
            self.trace.functions.add(name)
            return Proxy(lambda: self, name)
        self.trace.missing.append(name)
        raise KeyError(name)

    def repeat_changes(self, ours: Mapping[Any, Any], changed: Mapping[Any, Any]) -> None:
        """Do to the test's objects what a function did to its copies, or note that we cannot."""
        for key, part in ours.items():
            if not is_container(part):
                self.trace.lent.add(kind := type(part).__name__)
                self.trace.unseen_changes |= {kind} if key in changed else set()
            elif key in changed:
                self.undo.append(change_in_place(part, changed[key]))

    def undo_changes(self) -> None:
        """Restore the test's objects. One in a module would carry a change to the next student."""
        while self.undo:
            self.undo.pop()()

    def call(
        self, request: CallOnCases | CallOnce, given: Mapping[str, Any] | None = None
    ) -> Called:
        self.student.go_to(self.place)
        began, is_hurried = self.student.sandbox.spent, self.student.is_short_of_time(self.seconds)
        try:
            called = self.student.call(request, self.seconds, given)
        except Stopped as cause:
            self.trace.stopped.add(request.name)
            self.trace.was_hurried |= is_hurried
            self.trace.crash = str(cause) if isinstance(cause, Crashed) else self.trace.crash
            self._keep(request, repeat(Outcome(error=STOPPED, text=str(cause))))
            raise
        except Unsendable:
            self.trace.passes_an_object = True
            raise
        finally:
            self.seconds += self.student.sandbox.spent - began
        self.trace.dropped_an_argument |= called.dropped_an_argument
        self.trace.failures += [outcome for outcome in called.outcomes if outcome.error]
        self._keep(request, iter(called.outcomes))
        return called

    def _keep(self, request: CallOnCases | CallOnce, outcomes: Iterator[Outcome]) -> None:
        if self.trace.calls is None:
            return
        if isinstance(request, CallOnce):
            args, keywords = deepcopy((request.args, request.keywords))  # the test may alter them
            self.trace.calls.append(Call(request.name, args, keywords, next(outcomes), False))
        else:
            for args in request.cases:
                self.trace.calls.append(Call(request.name, args, {}, next(outcomes), True))


class Raised(Exception):
    """Mixed into a student's exception when it is raised again in a test."""


@dataclass(frozen=True)
class Proxy:
    """A student's function, as a test sees it."""

    present: Callable[[], Answers]  # a test may keep a proxy for a later test to call
    name: str

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        answers, arguments = self.present(), [*args, *keywords.values()]
        answers.calls += 1
        settings = answers.stand_ins, list(answers.shared), take_streams(), answers.calls
        called = answers.call(CallOnce(self.name, args, keywords, *settings))
        assert isinstance(called, CalledOnce)
        (outcome,), trace = called.outcomes, answers.trace
        call = show_call(self.name, args)
        if outcome.error:
            trace.last = Say.RAISED(call=call, error=outcome.text)
        else:
            trace.last = Say.RETURNED(call=call, got=show(outcome.value))
        trace.forms.add(_form(outcome.value))
        trace.changed_an_argument |= outcome.changed
        trace.opaque_kind = opaque_kind(outcome.value) or trace.opaque_kind
        answers.repeat_changes(dict(enumerate(parts_of(arguments))), called.arguments)
        answers.repeat_changes(answers.shared, called.shared)
        if outcome.error:
            raise _raised(outcome)
        return rebuild_result(called.result, arguments, outcome.value)

    def attempt_all(self, cases: Sequence[Any], given: Mapping[str, Any]) -> list[Outcome]:
        """Call the function on all the cases of a group, in one request."""
        answers = self.present()
        given = given if answers.use_given else {}
        parameters = {name: parameters_of(function) for name, function in given.items()}
        try:
            request = CallOnCases(self.name, cases, answers.stand_ins, parameters)
            return answers.call(request, given).outcomes
        except Stopped as cause:
            return [Outcome(error=STOPPED, text=cause.cause)] * len(cases)


def _raised(outcome: Outcome) -> Exception:
    """Return an exception that `except ValueError` catches if the student's was one."""
    kind: Any = getattr(builtins, outcome.error, None)
    try:
        return type(outcome.error, (Raised, kind), {})(str(outcome.text))
    except TypeError:  # no exception class, or one that takes other arguments
        return Raised(str(outcome.text))


def _form(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"{type(value).__name__} of {[_form(item) for item in value[:50]]}"
    if isinstance(value, dict):
        return f"dict of {sorted(str(show(key)) for key in value)}"
    return re.sub("int|bool", "float", type(value).__name__) + str(getattr(value, "shape", ""))
