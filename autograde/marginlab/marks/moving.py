"""Give one assignment's work and marks to another id, which may have work of its own.

A move is written down before anything changes, and each of its steps can be done twice. So the
next command finishes a move that was interrupted.
"""

import json
import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from marginlab import files
from marginlab.course.folders import Assignment, Course
from marginlab.lms.receipt import PLAIN, Receipt, read_receipt, write_receipt
from marginlab.lms.shelf import Shelf
from marginlab.lms.versions import Order, files_of, is_an_addition, leaves_out_exercises, order
from marginlab.sheets.writing import to_csv

from . import roster
from .gradebook import claims, comments, given, grades, notebooks, states, students, submissions
from .workbook import shares

FOLDER = ".marginlab-moving"  # has the move, and what it has replaced until it is done
MARKS = "marks-of-{}.csv"  # beside a kept attempt


@dataclass(frozen=True)
class Move:
    assignment: str
    old: str
    new: str
    renames: list[list[str]]  # pairs of paths, from the course's folder
    rival: int | None  # the kept attempt that a person must compare with the one that counts
    kept_row: str | None  # the submission in the gradebook that `new` will have
    dropped_row: str | None


def shelf_of(assignment: Assignment, student: str) -> Shelf:
    return Shelf(assignment.path("submitted", student), assignment.path("attempts", student))


def move(assignment: Assignment, old: str, new: str) -> Path | None:
    """Give the work of `old` to `new`. Return the file with the hand marks of a replaced version.

    Where both have work, the later one counts, or it is held until a person chooses.
    """
    source, target = shelf_of(assignment, old), shelf_of(assignment, new)
    for shelf in source, target:
        shelf.settle()
    for folder, receipt in source.receipts().items():
        if receipt.system != PLAIN and not receipt.lms_id:
            write_receipt(folder, replace(receipt, lms_id=old))
    takes_over, is_in_doubt = _compare(source, target)
    _complete(*((source, target) if takes_over else (target, source)))
    renames, spare, rival = _attempts(source, target, takes_over)
    rival = spare if is_in_doubt else rival
    counting, other = (old, new) if takes_over else (new, old)
    with roster.transaction(assignment.course) as db:
        rows = {student: _submission(db, assignment, student) for student in (counting, other)}
        marks = {student: _hand_marks(db, row) for student, row in rows.items()}
    # Marks that only the earlier version has stay, as they do when a student hands in again.
    if not marks[counting] and (marks[other] or not rows[counting]):
        counting, other = other, counting
    saved = target.earlier / MARKS.format(spare) if marks[other] else None
    if saved:
        files.write(saved, to_csv(marks[other]))
    root = assignment.course.root
    for step in "autograded", "feedback":
        renames.append((assignment.path(step, other), root / FOLDER / step))
        if counting == old:
            renames.append((assignment.path(step, old), assignment.path(step, new)))
    # A path that is free now will be in use later, when a second run must not take it for this one.
    renames = [(a, b) for a, b in renames if a.exists()]
    pairs = [[_from(root, a), _from(root, b)] for a, b in renames]
    planned = Move(assignment.name, old, new, pairs, rival, rows[counting], rows[other])
    shutil.rmtree(root / FOLDER, ignore_errors=True)
    files.write(root / FOLDER / "move.json", json.dumps(asdict(planned)))
    finish(assignment.course)
    return saved


def finish(course: Course) -> None:
    """Carry out the move that is written down, if there is one."""
    if not (path := course.root / FOLDER / "move.json").exists():
        return
    planned = Move(**json.loads(path.read_bytes()))
    assignment = Assignment(course, planned.assignment)
    for old, new in ([course.root / one for one in pair] for pair in planned.renames):
        if old.exists() and not new.exists():
            new.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(old, new)
    folder = assignment.path("submitted", planned.new)
    receipt = read_receipt(folder) or Receipt(name="", late=False)
    if receipt.rival != planned.rival:
        write_receipt(folder, replace(receipt, rival=planned.rival))
    with roster.transaction(course) as db:
        _move_rows(db, planned)
    shares.rename(assignment, planned.old, planned.new)
    for step in "submitted", "attempts", "autograded", "feedback":
        _remove_if_empty(assignment.path(step, planned.old), planned.old)
    path.unlink()
    shutil.rmtree(path.parent)


def _compare(source: Shelf, target: Shelf) -> tuple[bool, bool]:
    """Return whether the source's work is the one to count, and whether that is in doubt."""
    if not (source.current.exists() and target.current.exists()):
        return not target.current.exists(), False
    new, old = files_of(source.current), files_of(target.current)
    first, second = read_receipt(source.current), read_receipt(target.current)
    if source.adds_nothing_to(old):
        # Of two copies, the LMS's has the time and the name for the feedback page.
        return target.adds_nothing_to(new) and first is not None and first.system != PLAIN, False
    if target.adds_nothing_to(new):
        return True, False
    if first and first.system == PLAIN and is_an_addition(new, old):
        return False, False
    if second and second.system == PLAIN and is_an_addition(old, new):
        return True, False
    if leaves_out_exercises(new, old) or leaves_out_exercises(old, new):
        return not leaves_out_exercises(new, old), True
    if first and second and first.system == second.system == PLAIN:
        place = order(first.as_version, second.as_version)
        return place is not Order.EARLIER, place is Order.UNKNOWN
    return True, True


def _complete(counting: Shelf, other: Shelf) -> None:
    """Put a report or a helper file that was mailed under the other id beside the notebook."""
    receipt = read_receipt(other.current)
    if receipt and receipt.system == PLAIN and counting.current.exists():
        counting.complete_with(files_of(other.current))


def _attempts(
    source: Shelf, target: Shelf, takes_over: bool
) -> tuple[list[tuple[Path, Path]], int, int | None]:
    """Return the renames that join two shelves, and two numbers of kept attempts.

    The first is for the work that no longer counts, and the second is a rival that either had.
    """
    first = max((int(folder.name) for folder in target.kept()), default=0)
    numbers = {int(folder.name): first + int(folder.name) for folder in source.kept()}
    renames = [
        (source.earlier / name.format(old), target.earlier / name.format(new))
        for old, new in numbers.items()
        for name in ("{}", MARKS)
    ]
    spare = max([first, *numbers.values()]) + 1
    replaced = target if takes_over else source
    renames.append((replaced.current, target.earlier / str(spare)))
    if takes_over:
        renames.append((source.current, target.current))
    theirs, ours = (read_receipt(shelf.current) for shelf in (source, target))
    rival = (ours and ours.rival) or numbers.get((theirs and theirs.rival) or 0)
    return renames, spare, rival


def _submission(db: sql.Connection, assignment: Assignment, student: str) -> str | None:
    query = (
        sql.select(submissions.c.id)
        .join_from(submissions, api.Assignment.__table__)
        .where(submissions.c.student_id == student, api.Assignment.name == assignment.name)
    )
    return db.scalar(query)


def _hand_marks(db: sql.Connection, submission: str | None) -> list[dict[str, Any]]:
    """Return all that a person has entered for a submission, as the rows of a table."""
    own, cells = _notebooks(submission), api.BaseCell.__table__
    found = []
    for table, column in (
        (grades, "manual_score"),
        (grades, "extra_credit"),
        (comments, "manual_comment"),
    ):
        query = (
            sql.select(cells.c.name, table.c[column])
            .join_from(table, cells, cells.c.id == table.c.cell_id)
            .where(table.c.notebook_id.in_(own), table.c[column].is_not(None))
        )
        found += [
            {"cell": cell, "entry": column, "value": value} for cell, value in db.execute(query)
        ]
    return found


def _notebooks(submission: str | None) -> Any:
    return sql.select(notebooks.c.id).where(notebooks.c.assignment_id == (submission or ""))


def _move_rows(db: sql.Connection, planned: Move) -> None:
    both = submissions.select().where(submissions.c.id.in_([planned.kept_row, planned.dropped_row]))
    extension = max((row.extension for row in db.execute(both) if row.extension), default=None)
    for table in grades, comments, states, given, claims:
        db.execute(sql.schema.CreateTable(table, if_not_exists=True))
    for table in grades, comments, states, given:
        db.execute(table.delete().where(table.c.notebook_id.in_(_notebooks(planned.dropped_row))))
    db.execute(notebooks.delete().filter_by(assignment_id=planned.dropped_row or ""))
    db.execute(submissions.delete().filter_by(id=planned.dropped_row or ""))
    db.execute(claims.delete().filter_by(student=planned.old))
    if planned.kept_row:
        if not db.scalar(sql.select(students.c.id).filter_by(id=planned.new)):
            # The name that the class list gives the old id is another person's.
            is_listed = students.c.id.in_(sql.select(roster.listed.c.student))
            query = students.select().where(students.c.id == planned.old, ~is_listed)
            before = db.execute(query).mappings().first()
            db.execute(students.insert(), {**(before or {}), "id": planned.new})
        change = submissions.update().filter_by(id=planned.kept_row)
        db.execute(change.values(student_id=planned.new, extension=extension))
    roster.forget_if_idle(db, planned.old)


def _from(root: Path, path: Path) -> str:
    """Return a path that is still right after the course's folder is moved or copied."""
    return str(path.relative_to(root) if path.is_relative_to(root) else path)


def _remove_if_empty(folder: Path, student: str) -> None:
    for one in folder, folder.parent:
        if student in one.parts and one.is_dir() and not any(one.iterdir()):
            one.rmdir()
