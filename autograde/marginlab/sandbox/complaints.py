"""Output on stderr, which fails a test in nbgrader.

Here it fails a test only if it is the test's own. A warning from a library, or a progress bar in
the student's function, says nothing about the answer.
"""

import sys
import traceback
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType

CELL = "<cell "  # how the name of each cell's code begins
WARNINGS = {warnings.__name__, "_py_warnings"}


class Complaints:
    def __init__(self, home: str, own_cells: Collection[str]) -> None:
        """`home` holds the notebook's modules. `own_cells` names the student's code so far."""
        self.home, self.own_cells = home, own_cells
        self.heard: list[str] | None = None  # None while no test is running

    @contextmanager
    def listening(self) -> Iterator[list[str]]:
        self.heard = []
        try:
            yield self.heard
        finally:
            self.heard = None

    def hear(self, text: str) -> None:
        """Take note of some text that is being written to stderr."""
        if self.heard is not None and text:
            writers = [frame for frame, _ in traceback.walk_stack(sys._getframe(2))]
            if self._is_the_tests(writers):
                # A warning comes with the line that caused it, which may be a hidden one.
                self.heard.append("" if _is_of_warnings(writers[0]) else text)

    def _is_the_tests(self, frames: list[FrameType]) -> bool:
        """`frames` are those that led to the output, from the innermost outward."""
        files = [frame.f_code.co_filename for frame in frames if not _is_of_warnings(frame)]
        if _is_of_warnings(frames[0]) and not files[0].startswith((CELL, self.home)):
            return False
        return next((file for file in files if file.startswith(CELL)), "") not in self.own_cells


def _is_of_warnings(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") in WARNINGS
