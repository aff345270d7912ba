"""How two of a student's notebooks differ, for the person who has to choose one."""

import difflib
from itertools import islice
from pathlib import Path

from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.limits import MB
from marginlab.course.notebook import read_cells
from marginlab.files import is_plain_file

MOST_LINES = 400  # that are shown
LONGEST_NOTEBOOK = 5000  # lines; comparing can take quadratic time


def between(plan: AssignmentPlan, first: Path, second: Path) -> list[str] | None:
    """Return the lines of a unified diff, or None if a notebook cannot be compared."""
    one, other = _lines(plan, first), _lines(plan, second)
    if one is None or other is None:
        return None
    changes = islice(difflib.unified_diff(one, other, n=2, lineterm=""), 3, None)
    lines = ["⋯" if line.startswith("@@") else line for line in islice(changes, MOST_LINES)]
    return [*lines, "More lines differ."] if next(changes, None) else lines


def _lines(plan: AssignmentPlan, path: Path) -> list[str] | None:
    if not is_plain_file(path) or path.stat().st_size > plan.limits.notebook_mb * MB:
        return None
    try:
        lines = [line for cell in read_cells(path) for line in cell.text.splitlines()]
    except ValueError:
        return None
    return lines if len(lines) <= LONGEST_NOTEBOOK else None
