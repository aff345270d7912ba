"""Calling a student's code, which may never end or may print without end.

    with guard.few_lines():
        margin, b = guard.within(2.0, best_intercept, X, y, u)  # may raise guard.TooSlow

The code runs in the caller's thread at full speed, while a second thread watches the clock.
No signal is used, so this works on Windows and in a slider's callback. Starting that thread takes
up to 1 ms: put a loop over many small cases inside one `within`. Calls may be nested.

One long call into compiled code, such as `time.sleep(60)`, is stopped only when it returns.
"""

import ctypes
import io
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import FrameType
from typing import Any, TypeVar

from .language import ngettext

T = TypeVar("T")
GRACE = 0.05  # seconds that stopped code gets for its `finally` blocks
MOST_LINES, LONGEST_LINE = 5, 200


class TooSlow(Exception):
    """The time ran out. The traceback leads to the line that was running."""


def within(seconds: float, function: Callable[..., T], *args: Any) -> T:
    """Return `function(*args)`, or raise TooSlow after `seconds`. Its own exceptions pass through.

    That includes SystemExit, which a notebook's `exit()` raises here too.
    """
    watch, tracer = _Watch(sys._getframe()), sys.gettrace()
    stopped_at = None
    with _exit_raises():
        try:
            try:
                threading.Thread(target=watch.run, args=(seconds,), daemon=True).start()
                value = function(*args)
            finally:
                # No call may come before this line: Python delivers the stop at calls and loops.
                watch.is_running = False
                watch.finished.release()
        except watch.Stop as stop:
            stopped_at = stop.__traceback__
        except Exception:
            if not watch.stops:  # otherwise it comes from an `except:` that caught the stop
                raise
        finally:
            if watch.stops:
                sys.settrace(tracer)
    if watch.stops:
        raise TooSlow(f"still running after {seconds:g} s").with_traceback(stopped_at)
    return value


class _Watch:
    """Raises its own `Stop` in the thread that made it, again and again, once the time is up."""

    def __init__(self, caller: FrameType) -> None:
        self.caller, self.thread = caller, ctypes.c_ulong(threading.get_ident())
        self.is_running, self.stops = True, 0
        self.finished = threading.Lock()
        self.finished.acquire()

        # Python builds the exception in the stopped thread, and only that thread can trace itself.
        def on_stop(_: BaseException) -> None:
            if self.stops > 1 and self.is_running:
                self.trip_every_frame(sys._getframe(1))

        self.Stop: type[BaseException] = type("Stop", (BaseException,), {"__init__": on_stop})

    def run(self, seconds: float) -> None:
        send, stop = ctypes.pythonapi.PyThreadState_SetAsyncExc, ctypes.py_object(self.Stop)
        while not self.finished.acquire(timeout=GRACE if self.stops else max(seconds, 0)):
            if self.is_running:
                self.stops += 1
                send(self.thread, stop)

    def trip_every_frame(self, frame: FrameType | None) -> None:
        """Make the next line raise in each function that is running, even in an `except:` block."""
        while frame and frame is not self.caller:
            if frame.f_globals is not globals() and not isinstance(frame.f_trace, _Tripwire):
                frame.f_trace = _Tripwire(self, frame)
            frame = frame.f_back
        sys.settrace(lambda *_: None)  # a frame's own trace function works only while one is set


class _Tripwire:
    """A trace function that raises at each new line of one frame."""

    def __init__(self, watch: _Watch, frame: FrameType) -> None:
        self.watch, self.frame = watch, frame

    def __call__(self, frame: FrameType, event: str, arg: Any) -> None:
        watch = self.watch
        del self  # or the traceback would keep it alive
        if event == "line" and watch.is_running:
            raise watch.Stop

    def __del__(self) -> None:
        # Python drops a trace function that raises, and stops tracing. An outer `except:` would
        # then carry on with its loop.
        if self.watch.is_running and threading.get_ident() == self.watch.thread.value:
            self.watch.trip_every_frame(self.frame)


@contextmanager
def _exit_raises() -> Iterator[None]:
    """Make a notebook's `exit()` raise SystemExit. Left alone, it shuts the kernel down."""
    shell = sys.modules["IPython"].get_ipython() if sys.modules.get("IPython") else None
    if not hasattr(shell, "ask_exit"):
        yield
        return
    assert shell is not None
    usual, shell.ask_exit = shell.ask_exit, sys.exit
    try:
        yield
    finally:
        shell.ask_exit = usual


@contextmanager
def few_lines(most: int = MOST_LINES) -> Iterator[None]:
    """Hold back what the block prints. Then print its first lines, and how many more there were."""
    start = _Start(most)
    try:
        with redirect_stdout(start), redirect_stderr(start):
            yield
    finally:
        lines = start.text.splitlines()[:most]
        for line in lines:
            print(line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}…")
        if more := max(0, start.lines - len(lines)):
            print(
                ngettext(
                    "… and {count:,} more printed line.",
                    "… and {count:,} more printed lines.",
                    more,
                )
            )


class _Start(io.TextIOBase):
    """A stream that keeps the start of its text, and counts the lines of all of it."""

    def __init__(self, most: int) -> None:
        self.text, self.lines, self.room = "", 0, (most + 1) * LONGEST_LINE

    def write(self, text: str) -> int:
        self.lines += text.count("\n")
        if len(self.text) < self.room:
            self.text += text[: self.room]
        return len(text)
