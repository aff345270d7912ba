from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from marginlab.course import self_check
from marginlab.course.folders import Assignment
from marginlab.errors import Refused
from marginlab.lms import Sheet, fill_sheet, read_receipt
from marginlab.lms.matching import download_names
from marginlab.marks import absence, export, joining, stock, teams
from marginlab.marks.standing import Standing, Status, standings
from marginlab.sheets.filling import Entries, column_for

from . import term
from .export_target import Target, write_table, write_upload
from .feedback import withdraw_model_answers
from .own_sheet import OwnSheet, listing
from .terminal import Attention, book_with_work, course_alone, say
from .whose_work import tell_joined


def run(
    name: str | None,
    into: Path | None = None,
    to: Path | None = None,
    column: str | None = None,
    encoding: str | None = None,
    id_column: str | None = None,
    worksheet: str | None = None,
) -> int:
    target = Target(into, to, column, encoding, id_column, worksheet)
    with course_alone() as course:
        if name is None:
            return term.run(course, target)
        if Path(name).name in course.stock_assignments():
            return _from_stock(Assignment(course, Path(name).name), target, into)
        assignment = course.assignment(name)
        withdraw_model_answers(assignment)
        book = book_with_work(assignment)
        _check_the_handout(assignment)
        if into is None:
            return _as_table(
                assignment, standings(assignment, book), partial(export.row, assignment), target
            )
        if assignment.plan.self_checked and not assignment.plan.points:
            raise Refused(f"With c.Written.self_check, {assignment.name} has no marks to upload.")
        return _into(assignment, assignment.plan.points, standings(assignment, book), target, into)


def _from_stock(assignment: Assignment, target: Target, into: Path | None) -> int:
    """Export an assignment that stays with stock nbgrader, with its marks as they are."""
    marks = stock.read(assignment.course, assignment.name)
    if into is None:
        return _as_table(assignment, marks.standings, partial(export.stock_row, marks), target)
    return _into(assignment, marks.points, marks.standings, target, into)


def _into(
    assignment: Assignment, points: float, everyone: Iterable[Standing], target: Target, into: Path
) -> int:
    if sheet := target.lms_sheet():
        default = assignment.outbox(f"-{into.name}")
        return _as_upload(assignment, points, everyone, sheet, target, default)
    return _into_own(assignment, points, everyone, target, into)


def _check_the_handout(assignment: Assignment) -> None:
    """Say so if students were told other things of the written answers' marks than now hold."""
    plan = assignment.plan
    has_written = any(cell.is_manual and cell.points for cell in plan.source)
    if has_written and plan.self_check != self_check.is_announced(plan.handout):
        now, told = ("no marks", "marks") if plan.self_check else ("marks", "no marks")
        say(
            f"Written answers carry {now}, so the marks are out of {plan.points:g}. The hand-out"
            f" says that they carry {told}. Tell the class, and run"
            f" `marginlab generate {assignment.name}` if you hand it out again.",
            "yellow",
        )


def _as_table(
    assignment: Assignment,
    everyone: Iterable[Standing],
    row: Callable[[Standing], dict[str, Any]],
    target: Target,
) -> int:
    attention = Attention()
    rows = map(row, teams.by_member(assignment, attention.watch(everyone)))
    write_table(target, rows, assignment.outbox("-marks.csv"), {"assignment", "duedate"})
    if attention.students:
        say("These have an empty cell, not a 0:")
    return attention.tell()


def _into_own(
    assignment: Assignment, points: float, everyone: Iterable[Standing], target: Target, into: Path
) -> int:
    attention, marks, with_work = Attention(), {}, []
    for one in teams.by_member(assignment, attention.watch(everyone)):
        marks[one.student] = one.total
        if one.status is not Status.ABSENT:
            with_work.append(one.student)
    own = OwnSheet(assignment.course, target, into, marks)
    entries = Entries(assignment.name, marks, target.column)
    status = own.fill([entries], assignment.outbox(f"-{into.name}"), with_work)
    say(f"The marks are out of {points:g}.")
    if column_for(own.table, assignment.name, target.column) is None:
        say("To fill a column that the sheet already has, name it with --column.")
    if absent := sorted(own.rows.keys() - with_work):
        if doubt := absence.doubt(assignment):
            say(f"No work under their id, so no mark: {listing(absent)}")
            say(f"  They may have handed in, as {doubt.why}. {doubt.advice}", "yellow")
        else:
            say(f"Nothing handed in, so no mark: {listing(absent)}")
    if attention.students:
        say("These have no mark yet:")
    return attention.tell() or status


def _as_upload(
    assignment: Assignment,
    points: float,
    everyone: Iterable[Standing],
    sheet: Sheet,
    target: Target,
    default: Path,
) -> int:
    notes, joined = joining.read_sheet_into(assignment, sheet)
    for note in notes:
        say(note, "yellow")
    tell_joined(assignment, joined)
    folders = {student: assignment.path("submitted", student) for student in assignment.students()}
    attention = Attention()
    everyone = attention.watch(everyone)
    filled = fill_sheet(
        sheet,
        {one.student: one.total for one in everyone if one.status is not Status.ABSENT},
        assignment=assignment.name,
        out_of=points,
        column=target.column,
        names=download_names({id: read_receipt(folder) for id, folder in folders.items()}),
        senders=joining.senders([assignment], sheet.system),
    )
    status = write_upload(target, sheet, filled, default)
    if attention.students:
        say("These are left out of the upload:")
    return attention.tell() or status
