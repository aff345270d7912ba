"""`marginlab export` with no assignment: each student's marks, and a total for the term."""

import re
from collections import defaultdict
from pathlib import Path

from marginlab.course.folders import Assignment, Course
from marginlab.course.weights import SETTING
from marginlab.errors import Refused
from marginlab.lms import Sheet, fill_sheet
from marginlab.lms.matching import rows_of
from marginlab.lms.upload import columns_for
from marginlab.marks import export, joining
from marginlab.marks.term import COUNTS_AS_ZERO, Score, Term, read_term
from marginlab.sheets.cells import Cell, Value
from marginlab.sheets.filling import Entries, column_for, is_excused

from .export_target import Target, write_table, write_upload
from .own_sheet import OwnSheet, listing
from .terminal import say

TOTAL, NOTE = "Term total", "Term note"


def run(course: Course, target: Target) -> int:
    sheet, term = target.lms_sheet(), read_term(course)
    outbox, status = course.root / "outbox", 0
    if target.into is None:
        rows = (export.term_row(term, student) for student in term.people)
        write_table(target, rows, outbox / "term-marks.csv", {"student_id", "max_total"})
    elif sheet:
        status = _as_upload(course, term, sheet, target, outbox / f"term-{target.into.name}")
    else:
        own = OwnSheet(course, target, target.into, term.people)
        status = _into_own(term, own, outbox / f"term-{target.into.name}")
    _tell_what_counts(term)
    return _tell_what_waits(term) or status


def _as_upload(course: Course, term: Term, sheet: Sheet, target: Target, default: Path) -> int:
    """Upload the total alone. Several columns would have empty cells, which erase marks."""
    if any(column.title is None for column in sheet.layout.columns):
        raise Refused(f"This {sheet.system} sheet is for one assignment. Name that assignment.")
    if not target.column:
        raise Refused(
            f"An upload to {sheet.system} has one column of marks. Name the column for the "
            "term's total with --column, or name an assignment."
        )
    totals = {student: term.total(student) for student in term.people}
    senders = joining.senders([Assignment(course, part.name) for part in term.parts], sheet.system)
    rows = rows_of(totals, sheet.layout, {}, senders).rows
    cells = {
        part.name: {student: sheet.rows[row][column.index] for student, (row, *_) in rows.items()}
        for part in term.counted
        for column in columns_for(sheet, part.name)
    }
    yours = _yours_to_give(term, cells)
    totals |= dict.fromkeys(yours)
    filled = fill_sheet(
        sheet,
        totals,
        assignment=TOTAL,
        out_of=term.out_of or 0,
        column=target.column,
        senders=senders,
    )
    status = write_upload(target, sheet, filled, default)
    return _tell_yours(yours) or status


def _yours_to_give(term: Term, cells: dict[str, dict[str, str]]) -> dict[str, str]:
    """Return why a student gets no total, where the sheet knows more than the course does.

    `cells` has what the sheet says of each student, by the assignment.
    """
    yours = {}
    for part in term.counted:
        for student, text in cells.get(part.name, {}).items():
            if is_excused(Cell(text)):
                yours[student] = f"{part.name}: excused in this sheet"
            elif _contradicts(text, part.score(student)):
                yours[student] = f"{part.name}: no work was collected, but the sheet has a mark"
    return yours


def _contradicts(text: str, score: Score) -> bool:
    """Return whether a cell has a mark for work that would count as 0, such as work on paper."""
    return score.note == COUNTS_AS_ZERO and bool(re.search("[1-9]|^[A-D][+-]?$", text))


def _tell_yours(yours: dict[str, str]) -> int:
    for why in dict.fromkeys(yours.values()):
        students = [student for student in yours if yours[student] == why]
        say(f"{why}, so the total is yours to give: {listing(students)}", "yellow")
    return int(bool(yours))


def _into_own(term: Term, own: OwnSheet, default: Path) -> int:
    totals: dict[str, Value] = {student: term.total(student) for student in own.rows}
    notes = {student: term.note(student) for student in own.rows}
    cells = {
        part.name: {student: row.text(column) for student, row in own.rows.items()}
        for part in term.parts
        for column in [column_for(own.table, part.name)]
    }
    yours = _yours_to_give(term, cells)
    notes |= {student: f"{why}, so the total is yours to give" for student, why in yours.items()}
    # An earlier total must not stand beside a part that is no longer final.
    totals |= {id: "" for id, total in totals.items() if total is None} | dict.fromkeys(yours)
    columns = []
    for part in (part for part in term.parts if part in term.counted or part.has_work):
        scores = ((id, part.score(id), text) for id, text in cells[part.name].items())
        marks = {id: score.mark for id, score, text in scores if not _contradicts(text, score)}
        columns.append(Entries(part.name, marks))
    columns += [Entries(TOTAL, totals, own.target.column), Entries(NOTE, notes, is_a_note=True)]
    status = own.fill(columns, default, term.people)
    return _tell_yours(yours) or status


def _tell_what_counts(term: Term) -> None:
    weights = term.weights
    say(f"The total{f' is out of {term.out_of:g}, and' if term.out_of else ''} adds up:")
    for part in term.counted:
        points = part.otherwise.note if part.points is None else f"out of {part.points:g}"
        say(f"  {part.name}: {points}{f', weight {weights[part.name]:g}' if weights else ''}")
    if weights and (others := [part.name for part in term.parts if part.name not in weights]):
        say(f"Not in {SETTING}, and so not in the total: {', '.join(others)}", "yellow")


def _tell_what_waits(term: Term) -> int:
    """Say whose total is empty and why. Return 1 if a person has something to do."""
    final = sum(term.total(student) is not None for student in term.people)
    say(f"Totals that are final: {final} of {len(term.people)}.")
    needs_a_person = False
    for part in term.counted:
        if part.fault:
            say(f"{part.name}: {part.fault}", "yellow")
            needs_a_person = True
            continue
        groups: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for student in term.people:
            if (score := part.score(student)).note:
                groups[score.note, score.needs_a_person].append(student)
        for (note, is_yours), students in groups.items():
            who = "everyone" if len(students) == len(term.people) > 1 else listing(students)
            say(f"{part.name}: {note}: {who}", "yellow" if is_yours else None)
            needs_a_person |= is_yours
            if part.doubt and note.endswith(part.doubt.why):
                say(f"  {part.doubt.advice}")
    if any(not part.has_work for part in term.counted):
        say(f"To leave an assignment out of the total, set {SETTING} in nbgrader_config.py.")
    return int(needs_a_person)
