"""Which tests run inside the student's process, where they can handle live objects."""

import difflib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from marginlab.errors import Refused

from .notebook import Cell

IMPORTS_THE_GRADER = re.compile(r"(?m)^\s*(from|import)\s+(marginlab|maxmargin)\b")
AUTOTEST = re.compile(r"(?m)^\s*#.*AUTOTEST")


@dataclass(frozen=True)
class Tests:
    """The settings `c.Tests`."""

    live_objects: Collection[str] = ()  # the names of assignments

    def check(self, assignments: Collection[str]) -> None:
        """Raise Refused for a name that is none of the course's assignments."""
        for name in self.live_objects:
            if name not in assignments:
                near = difflib.get_close_matches(name, assignments, 1) or assignments
                raise Refused(
                    f"c.Tests.live_objects names {name!r}, and there is no such assignment in"
                    f" source/. Did you mean {' or '.join(near) or 'to leave it out'}?"
                )


def setting_for(assignments: Iterable[str]) -> str:
    """Return the line of nbgrader_config.py that gives those assignments live objects."""
    names = ", ".join(f'"{name}"' for name in dict.fromkeys(assignments))
    return f"c.Tests.live_objects = [{names}]"


def is_autotest(cell: Cell) -> bool:
    """Whether a test has a line that nbgrader has yet to turn into asserts."""
    return cell.is_test and bool(AUTOTEST.search(cell.text))


def plain_tests(source: Iterable[Cell]) -> list[Cell]:
    """Return the test cells that use neither an exercise of ours nor the reference."""
    plain, is_imported = [], False
    for cell in (cell for cell in source if cell.is_test):
        if IMPORTS_THE_GRADER.search(cell.text):
            is_imported = True
        elif not (is_imported and ".grade()" in cell.text):
            plain.append(cell)
    return plain
