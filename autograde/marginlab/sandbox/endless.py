"""Proves that a loop is endless, so that nobody has to wait for its time limit.

Code that has run for a while is traced for a moment. If one of its `while` loops keeps coming back
to the same state, the child stops. Where nothing can be proved, the code simply runs on.
"""

import ast
import dis
import linecache
import signal
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import FrameType
from typing import Any

from marginkit.sentences import Finding, Say
from marginkit.wording import clip

from .complaints import CELL
from .loop_state import Loop, Unknown

# CPU seconds: without tracing, with it, without it, and so on. Tracing slows right code too.
PHASES = 0.1, 0.02, 0.4, 0.05, 2.0, 0.1
SIGHTINGS = 3  # of one state
JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])


class Lookout:
    def __init__(self, home: str, stop: Callable[[Finding], None]) -> None:
        """`home` is the folder of the student's own modules."""
        self.own_files, self.stop = (CELL, home), stop
        self.phase, self.traced = 0, list[FrameType]()
        self.handler = self._next_phase
        signal.signal(signal.SIGVTALRM, self.handler)
        signal.siginterrupt(signal.SIGVTALRM, False)

    def restart(self) -> None:
        """Count from now, for a new call or statement."""
        if signal.getsignal(signal.SIGVTALRM) is self.handler:  # or the notebook uses this timer
            signal.setitimer(signal.ITIMER_VIRTUAL, PHASES[0])
        self.phase = 0
        self._end_tracing()

    def _next_phase(self, number: int, frame: FrameType | None) -> None:
        with suppress(Exception):  # it would be raised in the student's code
            self.phase += 1
            self._end_tracing()
            if self.phase < len(PHASES):
                if self.phase % 2 and sys.gettrace() is None:
                    self._trace(frame)
                signal.setitimer(signal.ITIMER_VIRTUAL, PHASES[self.phase])

    def _trace(self, frame: FrameType | None) -> None:
        while frame:
            file = frame.f_code.co_filename
            if file.startswith(self.own_files):
                loops = loops_in("".join(linecache.getlines(file)))
                if around := [loop for loop in loops if frame.f_lineno in loop.lines]:
                    frame.f_trace = Tracer(around, self.stop)
                    self.traced.append(frame)
                    # Python 3.11 makes that of `while True: pass`, and tells no tracer of it.
                    if frame.f_code.co_code.startswith(JUMP_TO_ITSELF, frame.f_lasti):
                        for _ in range(SIGHTINGS):
                            frame.f_trace(frame, "line", None)
            frame = frame.f_back
        if self.traced:
            sys.settrace(lambda *_: None)  # a frame's own tracer works only while one is set

    def _end_tracing(self) -> None:
        if self.traced:
            sys.settrace(None)
        while self.traced:
            self.traced.pop().f_trace = None


class Tracer:
    """Counts the states in which one frame reaches the first line of each of some loops."""

    def __init__(self, loops: list[Loop], stop: Callable[[Finding], None]) -> None:
        self.seen, self.stop = {loop: Counter[Any]() for loop in loops}, stop

    def __call__(self, frame: FrameType, event: str, arg: Any) -> None:
        for loop, states in list(self.seen.items()):
            # A loop that is left, or that yields, may well be entered in the same state again.
            if event == "return" or frame.f_lineno not in loop.lines:
                del self.seen[loop]
            elif event == "line" and frame.f_lineno == loop.lines[0]:
                try:
                    states[state := loop.state(frame)] += 1
                except Exception:  # Unknown, or whatever else: it is no fault of the student's
                    del self.seen[loop]
                    continue
                if states[state] >= SIGHTINGS and not _may_be_interrupted():
                    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
                    self.stop(Say.ENDLESS_LOOP(line=clip(line.strip(), 200)))


def _may_be_interrupted() -> bool:
    """Whether another thread or an alarm could end a loop from outside."""
    alarms = (signal.getitimer(timer)[0] for timer in (signal.ITIMER_REAL, signal.ITIMER_PROF))
    return len(sys._current_frames()) > 1 or any(alarms)


@cache
def loops_in(text: str) -> list[Loop]:
    """Return the `while` loops of a cell or a module that could be proved endless."""
    loops = []
    with suppress(SyntaxError):  # a repaired reading runs the rest of such a cell
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.While):
                with suppress(Unknown):
                    loops.append(Loop.of(node))
    return loops
