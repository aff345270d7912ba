import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from marginlab import files
from marginlab.course.folders import Assignment
from marginlab.errors import Refused
from marginlab.marks.gradebook import Book
from marginlab.marks.standing import Status, standings
from marginlab.marks.workbook import saving, shares, writing

from .feedback import withdraw_model_answers
from .terminal import book_with_work, near, opened, say


def run(name: str, markers: Sequence[str] = (), read: Sequence[Path] = ()) -> int:
    if bool(markers) == bool(read):
        raise Refused("Give either --markers, to write workbooks, or --read, to read them back.")
    for marker in markers:
        if not re.fullmatch(r"\w[\w .'-]{0,39}", marker):
            advice = "Give one word for each marker, with spaces between them."
            raise Refused(f"{marker!r} cannot be part of a file's name. {advice}")
    if len({marker.casefold() for marker in markers}) < len(markers):
        raise Refused("Two of the markers have the same name.")
    with opened(name) as assignment:
        withdraw_model_answers(assignment)
        book = book_with_work(assignment)
        return _write(assignment, book, markers) if markers else _read(assignment, book, read)


def _write(assignment: Assignment, book: Book, markers: Sequence[str]) -> int:
    if assignment.plan.self_check:
        raise Refused("With c.Written.self_check, written answers need no marking.")
    rows, left_out = shares.waiting(assignment, book)
    for share in shares.share_out(assignment, rows, markers):
        if not share.rows:
            say(f"{share.marker}: nothing to mark.")
            continue
        shares.remember(assignment, share)
        path = _new_path(assignment, share.marker)
        files.write(path, writing.workbook(assignment.plan, share))
        answers = sum(len(row.versions) for row in share.rows)
        say(f"{share.marker}: {near(path)}. Rows: {len(share.rows)}, for answers: {answers}.")
    if rows:
        say(f"Read them back with `marginlab workbook {assignment.name} --read FILE …`.")
    for why, number in left_out.items():
        say(f"Answers {why}: {number}. Use `marginlab mark {assignment.name}` for these.", "yellow")
    stale = sum(one.status is Status.STALE for one in standings(assignment, book))
    if stale:
        say(f"Submissions left out until `marginlab grade` has run: {stale}.", "yellow")
    return int(bool(left_out or stale))


def _new_path(assignment: Assignment, marker: str) -> Path:
    """Return a name that no file has. An earlier workbook may have marks in it."""
    endings = (f"-{marker}.xlsx" if n == 1 else f"-{marker}-{n}.xlsx" for n in count(1))
    return next(path for path in map(assignment.outbox, endings) if not path.exists())


def _read(assignment: Assignment, book: Book, paths: Sequence[Path]) -> int:
    outcome = saving.save(assignment, book, paths)
    say(f"Marks saved: {outcome.saved}. In place already: {outcome.in_place}.")
    if outcome.problems:
        say("These were not saved, and changed nothing:", "yellow")
    for problem in outcome.problems:
        say(f"  {problem}")
    written = [cell.id for cell in assignment.plan.source if cell.is_manual and cell.points]
    grades = (entry.grades.get(id) for entry in book.entries().values() for id in written)
    if assignment.plan.self_check:
        say("Marks for written answers do not count while c.Written.self_check is on.", "yellow")
    elif unmarked := sum(grade.score is None for grade in grades if grade):
        say(f"Written answers that still have no mark: {unmarked}.")
    return int(bool(outcome.problems))
