"""The notebooks and archives that `collect` could give to nobody.

Each may be the work of a student who seems to have none, so the term gives no 0 while one is left.
"""

from pathlib import Path

from marginlab import files
from marginlab.course.folders import Assignment
from marginlab.lms.inbox import Collected

DONE = "# placed: "  # such a line stays, as the same download may be collected again


def path_of(assignment: Assignment) -> Path:
    return assignment.course.root / "attempts" / f"not-placed-{assignment.name}.txt"


def read(assignment: Assignment) -> list[str]:
    """Return the names of the files that are still nobody's."""
    return [line.partition(" ")[2] for line in _lines(assignment) if not line.startswith(DONE)]


def update(assignment: Assignment, found: Collected) -> None:
    """Tick off the files that now have a student, and add those of this download that have none."""
    lines = [
        DONE + line if line.partition(" ")[0] in found.placed else line
        for line in _lines(assignment)
    ]
    for digest, name in found.nobodys:
        if not {line := " ".join([digest, *name.split()]), DONE + line} & set(lines):
            lines.append(line)
    if lines:
        files.write(path_of(assignment), "".join(f"{line}\n" for line in lines))


def _lines(assignment: Assignment) -> list[str]:
    """Return a line for each file, with the digest of its content and its name."""
    path = path_of(assignment)
    text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
    return list(filter(None, map(str.strip, text.splitlines())))
