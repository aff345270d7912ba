from codecs import BOM_UTF8
from pathlib import Path

from marginlab import files
from marginlab.course import self_check
from marginlab.course.folders import Assignment
from marginlab.errors import Refused
from marginlab.lms import Filled, Sheet, fill_sheet, note_reports, read_receipt, read_sheet
from marginlab.lms.matching import download_names
from marginlab.marks import export
from marginlab.marks.gradebook import Book
from marginlab.marks.standing import Status, standings

from .feedback import withdraw_model_answers
from .terminal import Attention, book_with_work, near, opened, say


def run(
    name: str,
    into: Path | None = None,
    to: Path | None = None,
    column: str | None = None,
    encoding: str | None = None,
) -> int:
    if (column or encoding) and not into:
        raise Refused("--column and --encoding are about the sheet that you give with --into.")
    if into and not into.is_file():
        raise Refused(f"There is no {into}.")
    if into and to and to.exists() and to.samefile(into):
        raise Refused("The upload has only a part of the sheet, so --to must be another file.")
    with opened(name) as assignment:
        withdraw_model_answers(assignment)
        book = book_with_work(assignment)
        _check_the_handout(assignment)
        if into is None:
            return _as_csv(assignment, book, to)
        sheet = read_sheet(into.read_bytes(), encoding)
        return _as_upload(assignment, book, sheet, column, to, assignment.outbox(f"-{into.name}"))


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


def _as_csv(assignment: Assignment, book: Book, to: Path | None) -> int:
    attention = Attention()
    everyone = attention.watch(standings(assignment, book))
    data = export.to_csv(export.row(assignment, standing) for standing in everyone)
    path = _write(data, to, assignment.outbox("-marks.csv"), start=b"assignment,duedate,")
    say(f"The marks are in {near(path)}.")
    if attention.students:
        say("These have an empty cell, not a 0:")
    return attention.tell()


def _as_upload(
    assignment: Assignment,
    book: Book,
    sheet: Sheet,
    column: str | None,
    to: Path | None,
    default: Path,
) -> int:
    if assignment.plan.self_checked and not assignment.plan.points:
        raise Refused(f"With c.Written.self_check, {assignment.name} has no marks to upload.")
    folders = {student: assignment.path("submitted", student) for student in assignment.students()}
    for note in note_reports(sheet, folders):
        say(note, "yellow")
    attention = Attention()
    everyone = attention.watch(standings(assignment, book))
    filled = fill_sheet(
        sheet,
        {one.student: one.total for one in everyone if one.status is not Status.ABSENT},
        assignment=assignment.name,
        out_of=assignment.plan.points,
        column=column,
        names=download_names({id: read_receipt(folder) for id, folder in folders.items()}),
    )
    header = filled.data.removeprefix(BOM_UTF8).splitlines(keepends=True)[0]
    path = _write(filled.data, to, default, start=header)
    _tell(filled, sheet.system)
    say(f"The marks are in {near(path)}. {sheet.layout.advice}".strip())
    if attention.students:
        say("These are left out of the upload:")
    return attention.tell() or int(bool(filled.missing or filled.unsafe))


def _tell(filled: Filled, system: str) -> None:
    say(f"Marks filled in under {filled.column!r}: {len(filled.filled)}.")
    for note in filled.notes:
        say(note)
    if filled.shared:
        say(f"The download seems to name groups. {system} gives each mark to the whole group.")
    if filled.unsafe:
        say(
            f"Left out, as their mark could replace their group's: {', '.join(filled.unsafe)}. "
            f"Enter it in {system} by hand.",
            "yellow",
        )
    if filled.without_work:
        say(f"No work of their own, so not in the upload: {', '.join(filled.without_work)}")
    if filled.old_marks:
        marks = ", ".join(f"{id} ({mark})" for id, mark in filled.old_marks.items())
        unless = ", unless their group gets a new one" if filled.shared else ""
        say(f"Not in the upload, so their old mark stays in {system}{unless}: {marks}", "yellow")
    if filled.missing:
        say(f"The sheet has no row for: {', '.join(filled.missing)}", "yellow")


def _write(data: bytes, to: Path | None, default: Path, start: bytes) -> Path:
    """Write the export, and return its path.

    `--to` is easily typed for `--into`, so it replaces only a file with the same `start`.
    """
    if to and to.exists():
        old = to.read_bytes().removeprefix(BOM_UTF8) if to.is_file() else None
        if old is None or (old and not old.startswith(start)):
            raise Refused(f"{to} is no earlier export. To fill in an LMS's sheet, use --into.")
    files.write(to.resolve() if to else default, data)
    return to or default
