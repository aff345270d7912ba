"""`marginlab export` with no assignment: each student's marks, and a total for the term."""

from collections import defaultdict
from pathlib import Path

from marginlab.course.folders import Assignment, Course
from marginlab.course.weights import SETTING
from marginlab.errors import Refused
from marginlab.lms import Sheet, fill_sheet
from marginlab.marks import export, joining
from marginlab.marks.term import Term, read_term
from marginlab.sheets.cells import Value
from marginlab.sheets.filling import Entries, column_for, is_excused

from .export_target import Target, write_table, write_upload
from .own_sheet import OwnSheet, ids_of, listing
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
        own = OwnSheet(target, target.into, ids_of(course, term.people))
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
    filled = fill_sheet(
        sheet,
        totals,
        assignment=TOTAL,
        out_of=term.out_of or 0,
        column=target.column,
        senders=senders,
    )
    return write_upload(target, sheet, filled, default)


def _into_own(term: Term, own: OwnSheet, default: Path) -> int:
    totals: dict[str, Value] = {student: term.total(student) for student in own.rows}
    notes = {student: term.note(student) for student in own.rows}
    excused = []
    for part in term.counted:
        column = column_for(own.table, part.name)
        for student, row in own.rows.items():
            if is_excused(row.cell(column)):
                totals[student] = None
                notes[student] = (
                    f"{part.name}: excused in this sheet, so the total is yours to give"
                )
                excused.append(student)
    columns = [
        Entries(part.name, {student: part.score(student).mark for student in own.rows})
        for part in term.parts
        if part in term.counted or part.has_work
    ]
    # An earlier total must not stand beside a part that is no longer final.
    totals |= {id: "" for id, total in totals.items() if total is None and id not in excused}
    columns += [Entries(TOTAL, totals, own.target.column), Entries(NOTE, notes, is_a_note=True)]
    status = own.fill(columns, default, term.people)
    if excused:
        say(f"Excused in the sheet, so no total is filled in: {listing(excused)}", "yellow")
    return status or int(bool(excused))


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
    if any(not part.has_work for part in term.counted):
        say(f"To leave an assignment out of the total, set {SETTING} in nbgrader_config.py.")
    return int(needs_a_person)
