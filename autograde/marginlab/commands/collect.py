import re
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from marginlab.course.folders import Assignment
from marginlab.course.lateness import read_zone
from marginlab.errors import Refused
from marginlab.lms import (
    Sheet,
    brightspace,
    collect,
    moodle,
    note_reports,
    read_receipt,
    read_sheet,
)
from marginlab.lms.belonging import Exercises
from marginlab.lms.class_list import ClassList
from marginlab.lms.receipt import PLAIN, write_receipt
from marginlab.marks import joining, roster, teams, unplaced
from marginlab.marks.gradebook import Book

from .terminal import opened, say
from .whose_work import tell_doubts, tell_joined

NUMBER_AND_MORE = re.compile(r"[0-9]{6}.*[^\W\d]{2}|[^\W\d]{3}.*[0-9]{6}")


def run(
    name: str, archive: Path, encoding: str | None, timezone: str | None, sheet: Path | None = None
) -> int:
    worksheet = _worksheet(sheet) if sheet else None
    with opened(name) as assignment:
        timezone = timezone or assignment.course.late_policy.timezone
        class_list = roster.read(assignment.course)
        folder_of = partial(_folder_of, assignment)
        late = _late_by_hand(assignment)
        found = collect(
            archive,
            folder_of,
            partial(assignment.path, "attempts"),
            zone=read_zone(timezone) if timezone else None,
            encoding=encoding,
            exercises=_exercises(assignment),
            reader=joining.reader_for(assignment, class_list),
            collected=assignment.students(),
        )
        unplaced.update(assignment, found)
        for folder in map(folder_of, late.intersection(found.new)):
            if receipt := read_receipt(folder):
                write_receipt(folder, replace(receipt, follows_late_work=True))
        say(f"A {found.system} download: {len(found.new)} new, {len(found.unchanged)} unchanged.")
        folders = {student: folder_of(student) for student in found.new + found.unchanged}
        for note in found.notes:
            say(note)
        if worksheet:
            senders = joining.senders([assignment], worksheet.system)
            for note in note_reports(worksheet, folders, with_files=True, senders=senders):
                say(note)
        joined = joining.join_all(assignment.course, class_list)[assignment.name]
        _tell_lateness(assignment, [joined.moved.get(id, id) for id in found.new])
        for file, why in found.unplaced:
            say(f"Not placed: {file}: {why}", "yellow")
        has_unknown = tell_joined(assignment, replace(joined, moved={}))
        held = tell_doubts(assignment, sorted({joined.moved.get(id, id) for id in folders}))
        _tell_the_absent(assignment, class_list)
        if not class_list and found.system == PLAIN and any(map(NUMBER_AND_MORE.search, folders)):
            say(
                "Each name counts as one student's id. Read your class list with "
                "`marginlab roster FILE`, and the work goes to the students on it.",
                "yellow",
            )
        return int(held or has_unknown or bool(found.unplaced))


def _late_by_hand(assignment: Assignment) -> set[str]:
    """Return the students whose work is late by a time that ends when their files change."""
    receipts = {id: read_receipt(assignment.path("submitted", id)) for id in assignment.students()}
    mailed = {id: one for id, one in receipts.items() if one and one.system == PLAIN}
    late = {id for id, receipt in mailed.items() if receipt.follows_late_work}
    if mailed and assignment.may_be_handed_out() and (book := Book(assignment)).deadline:
        for id, entry in book.entries().items():
            due = book.deadline + (entry.extension or timedelta())
            if id in mailed and entry.timestamp and entry.timestamp > due:
                late.add(id)
    return late


def _tell_the_absent(assignment: Assignment, class_list: ClassList) -> None:
    present = {*assignment.students(), *teams.groups(assignment, class_list)}
    if absent := [str(person) for id, person in class_list.people.items() if id not in present]:
        say(f"No work yet from {len(absent)} of {len(class_list)}: {', '.join(absent)}")


def _worksheet(path: Path) -> Sheet:
    if not path.is_file():
        raise Refused(f"There is no {path}.")
    return read_sheet(path.read_bytes())


def _folder_of(assignment: Assignment, student: str) -> Path:
    if student == assignment.name:
        advice = "For one student's work, put it into a folder as <student>.zip or <student>.ipynb."
        raise Refused(f"This is a hand-out, and not a class's work. {advice}")
    return assignment.path("submitted", student)


def _exercises(assignment: Assignment) -> Exercises:
    ids: dict[str, list[set[str]]] = defaultdict(list)
    for path, own in assignment.course.answer_ids().items():
        if own:
            ids[path.parent.name].append(own)
    return Exercises(assignment.name, ids)


def _tell_lateness(assignment: Assignment, students: list[str]) -> None:
    receipts = {
        student: receipt
        for student in students
        if (receipt := read_receipt(assignment.path("submitted", student)))
    }
    if late := [student for student, receipt in receipts.items() if receipt.is_late]:
        say(f"Flagged as late: {', '.join(late)}")
    # Moodle's times come with the worksheet, and its work is held until then.
    timed = any(
        one.submitted or one.system in (moodle.NAME, brightspace.NAME) for one in receipts.values()
    )
    has_policy = assignment.course.late_policy.per_day or assignment.course.late_plugin
    if students and has_policy and not timed:
        say("The download has no submission times, so the late policy has none to go by.")
