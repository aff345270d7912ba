"""Saves the rows of filled workbooks as marks, with the checks that the marking page has."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from marginlab.course.assignment_plan import id_in
from marginlab.course.folders import Assignment
from marginlab.errors import Refused

from .. import hand_marks
from ..gradebook import Book
from ..hand_marks import Change
from . import reading, shares
from .reading import Filled
from .shares import Share


@dataclass
class Outcome:
    saved: int = 0  # students' answers, and not rows
    in_place: int = 0  # those that had this mark already
    problems: list[str] = field(default_factory=list)


def save(assignment: Assignment, book: Book, paths: Sequence[Path]) -> Outcome:
    """Save every row that is in order, and name each file and row that is not."""
    known = (_with_todays_keys(book, share) for share in shares.remembered(assignment))
    keys = {row.key: (one, row) for one in known for row in one.rows}
    outcome, by_key = Outcome(), defaultdict(list)
    for path in paths:
        try:
            filled, problems = reading.read(path, keys)
        except Refused as cause:
            filled, problems = [], [str(cause)]
        outcome.problems += problems
        for one in filled:
            by_key[one.row.key].append(one)
    by_marker = defaultdict(list)
    for copies in by_key.values():
        if why := _why_not(book, copies):
            outcome.problems.append(f"{copies[0].where}: {why}")
        else:
            by_marker[copies[0].share.marker].append(copies[0])
    for marker, rows in by_marker.items():
        _save(assignment, book, marker, rows, outcome)
    return outcome


def _with_todays_keys(book: Book, share: Share) -> Share:
    """Return a share with its questions' present keys. A second notebook changes them."""

    def today(key: str) -> str:
        alike = [one for one in book.points if id_in(one) == id_in(key)]
        return alike[0] if len(alike) == 1 else key

    return Share(
        share.marker,
        [replace(row, cell=today(row.cell)) for row in share.rows],
        {today(key): items for key, items in share.items.items()},
        {today(key): points for key, points in share.points.items()},
    )


def _why_not(book: Book, copies: list[Filled]) -> str:
    """Return why a row cannot be saved, or "". It may stand in the files more than once."""
    first, cell = copies[0], copies[0].row.cell
    for other in copies:
        if (other.ticks, other.score, other.comment) != (first.ticks, first.score, first.comment):
            return f"the same answer is marked differently in {other.where}."
    if cell not in book.points and any(id_in(key) == cell for key in book.points):
        return f"it is from before a second notebook had a question {cell}. Write a new workbook."
    if cell not in book.points:
        return f"the assignment no longer has the question {cell}."
    if first.share.points[cell] != book.points[cell]:
        return "the question's points have changed since the workbook was written."
    if first.score is not None and first.score > book.points[cell]:
        return f"the mark must be from 0 to {book.points[cell]:g}, and it is {first.score:g}."
    if {item.id for item in first.share.items[cell]} != book.worths(cell).keys():
        return "an item of the rubric has been added or removed since the workbook was written."
    return ""


def _save(
    assignment: Assignment, book: Book, marker: str, rows: list[Filled], outcome: Outcome
) -> None:
    before = book.entries()
    changes = [
        (one, Change(student, one.row.cell, version, one.ticks, one.score, one.comment))
        for one in rows
        for student, version in one.row.versions.items()
    ]
    results = hand_marks.save(assignment, book, [change for _, change in changes], marker)
    refused = defaultdict(list)
    for (one, change), result in zip(changes, results, strict=True):
        if result.refusal:
            refused[one.where, result.refusal].append(change.student)
        elif before[change.student].grades[change.cell].score is None:
            outcome.saved += 1
        else:
            outcome.in_place += 1
    for (where, why), students in refused.items():
        outcome.problems.append(f"{where} (for {', '.join(students)}): {why}")
