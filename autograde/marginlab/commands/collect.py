from collections import defaultdict
from functools import partial
from pathlib import Path

from marginlab.course.folders import Assignment
from marginlab.course.lateness import read_zone
from marginlab.errors import Refused
from marginlab.lms import Sheet, collect, moodle, note_reports, read_receipt, read_sheet
from marginlab.lms.belonging import Exercises
from marginlab.marks.arrival import doubts_about_files

from .terminal import opened, say


def run(
    name: str, archive: Path, encoding: str | None, timezone: str | None, sheet: Path | None = None
) -> int:
    worksheet = _worksheet(sheet) if sheet else None
    with opened(name) as assignment:
        zone = read_zone(timezone) if timezone else assignment.course.late_policy.zone
        folder_of = partial(_folder_of, assignment)
        attempts_of = partial(assignment.path, "attempts")
        exercises = _exercises(assignment)
        found = collect(
            archive, folder_of, attempts_of, zone=zone, encoding=encoding, exercises=exercises
        )
        say(f"A {found.system} download: {len(found.new)} new, {len(found.unchanged)} unchanged.")
        folders = {student: folder_of(student) for student in found.new + found.unchanged}
        for note in found.notes + (
            note_reports(worksheet, folders, with_files=True) if worksheet else []
        ):
            say(note)
        _tell_lateness(assignment, found.new)
        for file, why in found.unplaced:
            say(f"Not placed: {file}: {why}", "yellow")
        held = _tell_doubts(assignment, sorted(folders))
        return int(held or bool(found.unplaced))


def _worksheet(path: Path) -> Sheet:
    if not path.is_file():
        raise Refused(f"There is no {path}.")
    sheet = read_sheet(path.read_bytes())
    if sheet.layout.report is None:
        raise Refused(f"{path} does not give the status of the work. Leave out --sheet.")
    return sheet


def _folder_of(assignment: Assignment, student: str) -> Path:
    if student == assignment.name:
        advice = "For one student's work, put it into a folder as <student>.zip or <student>.ipynb."
        raise Refused(f"This is a hand-out, and not a class's work. {advice}")
    return assignment.path("submitted", student)


def _exercises(assignment: Assignment) -> Exercises:
    ids: dict[str, set[str]] = defaultdict(set)
    for path, own in assignment.course.answer_ids().items():
        ids[path.parent.name] |= own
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
    timed = any(one.submitted or one.system == moodle.NAME for one in receipts.values())
    if students and assignment.course.late_policy.per_day and not timed:
        say("The download has no submission times, so the late policy has none to go by.")


def _tell_doubts(assignment: Assignment, students: list[str]) -> bool:
    """Say whose work is held, and return whether any is."""
    held = defaultdict(list)
    for student in students:
        for doubt in doubts_about_files(assignment, student):
            held[doubt.why].append(student)
    for why, those in held.items():
        say(f"{len(those)} held: {', '.join(those)}", "yellow")
        say(f"  {why}")
    return bool(held)
