"""The judge's side of the sandbox: it starts children, asks them, and enforces the limits."""

import json
import os
import pickle
import select
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from multiprocessing.connection import Pipe
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Any

import psutil

from marginkit.outcome import Outcome, attempt, words_from_json
from marginkit.plain import decode
from marginkit.sentences import Say, Words
from marginlab.course.limits import MB, Limits
from marginlab.errors import CannotConfine, Disturbed, Refused

from .environment import ENVIRONMENT, INHERITED
from .messages import WHOLE_CELL, Kind, Request

TICK = 0.05
BACKSTOP = 30  # times a limit, on the wall clock, before the machine counts as too busy


class Stopped(BaseException):
    """The child passed a limit or ended. No `except Exception` in a test may take it for a pass."""

    line = WHOLE_CELL  # of the statement that it was running, if that was part of a cell

    def __init__(self, cause: Words) -> None:
        super().__init__(cause)
        self.cause = cause


class Crashed(Stopped):
    """A signal ended the child. A library does that where the sandbox refuses it something."""


class Unsendable(Exception):
    """A test has passed the student's function something of which no copy can be made."""


@dataclass(frozen=True)
class Setup:
    course: Path
    limits: Limits
    requirements: tuple[str, ...]
    preload: tuple[str, ...]


@contextmanager
def _machine_faults() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, psutil.Error) as error:
        raise Disturbed(Say.SANDBOX_FAILED(error=repr(error))) from None


class Sandbox:
    def __init__(self, setup: Setup) -> None:
        self.limits = setup.limits
        self.server, theirs = Pipe()
        start = f"from marginlab.sandbox.server import main; main({theirs.fileno()})"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-c", start],
            env={name: os.environ[name] for name in INHERITED if name in os.environ} | ENVIRONMENT,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,  # it has to outlive a Ctrl-C, to clear up
        )
        theirs.close()
        self.server.send(setup)
        self.channel: socket.socket | None = None
        self.owner: object = None  # whoever started the child that is running
        self.spent = 0.0  # seconds, over all children

    @cached_property
    def scratch(self) -> Path:
        """The child's folder. The server removes the one around it, when the judge has gone."""
        return self._from_server()

    @_machine_faults()
    def clear_desk(self, files: Mapping[str, Path]) -> None:
        """Move this process to a folder with fresh copies of `files`: tests may write too."""
        desk = self.scratch.with_name("desk")
        shutil.rmtree(desk, ignore_errors=True)
        desk.mkdir()
        _copy(files, desk)
        os.chdir(desk)
        if str(desk) not in sys.path:
            sys.path.append(str(desk))

    @_machine_faults()
    def start(self, owner: object, files: Mapping[str, Path]) -> None:
        """Replace the child with a fresh one, with copies of `files` in its scratch folder."""
        self.stop()
        _copy(files, self.scratch)
        self.channel, theirs = socket.socketpair()
        self.channel.settimeout(self.limits.cell_seconds * BACKSTOP)
        with theirs:
            send_handle(self.server, theirs.fileno(), self.process.pid)
        self.child = psutil.Process(self._from_server())
        self.received = bytearray()
        self.cpu, self.sampled, self.owner = 0.0, time.monotonic(), owner
        if not self.channel.recv(64):
            raise CannotConfine("the kernel refused Landlock or seccomp")

    @_machine_faults()
    def stop(self) -> int | None:
        """Ends the child, if there is one, and returns its exit status."""
        if self.channel is None:
            return None
        self.channel.close()
        self.channel = self.owner = None
        self.server.send(None)
        return self._from_server()

    def close(self) -> None:
        self.server.close()
        if self.process.wait() and "scratch" in vars(self):  # it was killed, and left that
            shutil.rmtree(self.scratch.parent, ignore_errors=True)

    def ask(
        self,
        request: Request,
        seconds: float,
        given: Mapping[str, Callable[..., Any]] | None = None,
        for_each: Iterable[float] = (),
    ) -> Any:
        """Return the child's reply. Raises Stopped, with the cause, if none comes.

        Meanwhile the child may call the functions in `given`. `for_each` are the seconds that
        each case after the first has, even where that takes the request past `seconds`.
        """
        deadline, line, for_each = self.spent + seconds, WHOLE_CELL, iter(for_each)
        try:
            self._send(request)
            while True:
                message = self._receive(deadline, seconds)
                try:
                    kind, content = json.loads(message)
                    if kind == Kind.REPLY:
                        return request.read(content)
                    if kind == Kind.STOPPED:
                        raise Stopped(words_from_json(content))
                    if kind == Kind.STARTED:
                        line = int(content)
                        continue
                    if kind == Kind.NEXT_CASE:
                        deadline = max(deadline, self.spent + next(for_each))
                        continue
                    name, args, keywords = decode(content)
                    call = partial((given or {})[name], *args, **keywords)
                except Exception:  # whatever malformed data makes the parsers raise
                    raise Stopped(Say.GARBLED()) from None
                began = time.process_time()
                self._send(attempt(call, ()))
                self.spent += time.process_time() - began
        except BaseException as error:
            if isinstance(error, Stopped):
                error.line = line
            self.stop()
            raise

    def _send(self, message: Request | Outcome) -> None:
        assert self.channel is not None
        try:
            data = pickle.dumps(message)
        except (pickle.PicklingError, AttributeError, TypeError):
            raise Unsendable("only plain data can be passed to the student's code") from None
        try:
            self.channel.sendall(data)
        except (ConnectionError, TimeoutError):
            self._ended()

    def _receive(self, deadline: float, seconds: float) -> bytes:
        """Return the child's next line."""
        assert self.channel is not None
        ticks, has_line = 0, b"\n" in self.received
        try:
            while not has_line:
                if answered := bool(select.select([self.channel], [], [], TICK)[0]):
                    chunk = self.channel.recv(2**16) or self._ended()
                    self.received += chunk
                    has_line = b"\n" in chunk
                elif (ticks := ticks + 1) * TICK > BACKSTOP * max(seconds, 1):
                    raise Disturbed(Say.MACHINE_BUSY())
                self._measure(answered)
                if len(self.received) > self.limits.value_mb * MB:
                    raise Stopped(Say.RETURNED_TOO_MUCH(mb=f"{self.limits.value_mb:g}"))
                if self.spent > deadline:
                    raise Stopped(Say.RAN_TOO_LONG(seconds=f"{seconds:.3g}"))
        except (ConnectionError, TimeoutError, psutil.NoSuchProcess):
            self._ended()
        line, _, self.received = self.received.partition(b"\n")
        return bytes(line)

    def _measure(self, answered: bool) -> None:
        if _size(self.scratch) > self.limits.scratch_mb * MB:
            raise Stopped(Say.WROTE_TOO_MUCH(mb=f"{self.limits.scratch_mb:g}"))
        if time.monotonic() - self.sampled < TICK:
            return
        cpu = sum(self.child.cpu_times()[:2])
        # A child that waits for a core is "running", and that costs it nothing.
        idle = not answered and cpu == self.cpu
        asleep = idle and self.child.status() == psutil.STATUS_SLEEPING
        self.spent += TICK if asleep else cpu - self.cpu
        self.cpu, self.sampled = cpu, time.monotonic()

    def _ended(self) -> bytes:
        # A process's exit status is fixed before its files close, so the server's kill cannot alter
        # it. One that has only closed the channel is still running, and is killed.
        try:
            lived = self.child.status() != psutil.STATUS_ZOMBIE and self.child.num_fds() > 0
        except psutil.Error:
            lived = False
        status = self.stop()
        if not lived and status in (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT):
            raise Disturbed(Say.KILLED())
        if status and status < 0 and -status != signal.SIGKILL:
            raise Crashed(Say.CRASHED(signal=str(signal.strsignal(-status))))
        raise Stopped(Say.ENDED_PYTHON())

    def _from_server(self) -> Any:
        if isinstance(reply := self.server.recv(), Refused):
            raise reply
        return reply


def _copy(files: Mapping[str, Path], folder: Path) -> None:
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def _size(folder: Path) -> float:
    total, waiting = 0, [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    total += max(entry.stat(follow_symlinks=False).st_size, 4096)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # a temporary file, gone meanwhile
            pass
        except OSError:  # a folder that is too deep or closed could hide any amount
            return float("inf")
    return total
