"""When and how a student's work came in, and what a person must settle about that."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from marginkit.wording import clip
from marginlab.course.folders import Assignment
from marginlab.course.lateness import LatePolicy, show_time, stored
from marginlab.errors import Refused
from marginlab.files import FEEDBACK_KEY, RECEIPT, TIMESTAMP
from marginlab.lms import Receipt, brightspace, moodle, read_receipt
from marginlab.lms.receipt import PLAIN, Report

from . import roster
from .gradebook import Entry
from .grading import handed_in

NO_WORKSHEET, TWO_VERSIONS = "no worksheet", "two versions"
CHOSEN = "whose it is"  # noted in the receipt where a person has said so
# `upgrade` notes this for a mark that may have gone out, which no worksheet may then change.
FINAL_BEFORE_WORKSHEETS = "final in 0.1.0"


@dataclass(frozen=True)
class Doubt:
    """A reason to hold work, whatever its marks."""

    why: str
    key: str = ""  # what `marginlab accept` notes in the receipt. Without one, it cannot end it


@dataclass(frozen=True)
class Arrival:
    due: datetime | None
    time: datetime | None
    flagged_late: bool  # by the LMS
    doubts: list[Doubt]


def arrival(
    assignment: Assignment, student: str, entry: Entry, deadline: datetime | None
) -> Arrival:
    """Return the student's own deadline, the time of their work, and the open doubts about it."""
    policy, folder = assignment.course.late_policy, assignment.path("submitted", student)
    receipt = _present_receipt(folder) or Receipt(name="", late=False)
    flagged_late = receipt.is_late
    if FINAL_BEFORE_WORKSHEETS in receipt.accepted:
        receipt = replace(receipt, report=None)
    due = deadline and deadline + (entry.extension or timedelta())
    doubts = []
    try:
        time = handed_in(folder) or entry.timestamp
    except Refused as error:
        time = None
        doubts.append(Doubt(f"timestamp.txt cannot be read: {error}"))
    if time is None and (time := _worksheet_time(receipt, policy)) and due:
        doubts += _disagreement(assignment, receipt, time, due, bool(entry.extension))
    if receipt.system == brightspace.NAME and due and not time:
        why = (
            "Brightspace's download gives times but no zone. Set c.LatePolicy.timezone to the one"
            " in which Brightspace shows you times, and collect the download again."
        )
        doubts.append(Doubt(why, "no zone"))
    if receipt.is_late and not (time and due):
        doubts.append(Doubt(_how_late(assignment, receipt, due)))
    if receipt.follows_late_work and not time:
        why = (
            "An earlier version came late, and this one has no time. Enter it with "
            f"`marginlab deadline {assignment.name} WHEN --student STUDENT --handed-in`."
        )
        doubts.append(Doubt(why))
    if receipt.is_a_groups and time and due and time > due and not entry.extension:
        doubts += _extension_of_a_member(assignment, student, receipt)
    # A doubt about the time matters only where lateness costs marks.
    costs_marks = policy.per_day or assignment.course.late_plugin
    doubts = [doubt for doubt in doubts if costs_marks and doubt.key not in receipt.accepted]
    return Arrival(due, time, flagged_late, doubts_about_files(assignment, student) + doubts)


def doubts_about_files(assignment: Assignment, student: str) -> list[Doubt]:
    """Return the open doubts on whether the files in submitted/ are the work to be marked."""
    if (receipt := _present_receipt(assignment.path("submitted", student))) is None:
        return []
    doubts = []
    accept = f"`marginlab accept {assignment.name} STUDENT`"
    if receipt.rival:
        doubts.append(Doubt(_two_versions(assignment, student, receipt.rival), TWO_VERSIONS))
    if receipt.disputed:
        why = (
            f"{receipt.disputed} If the work is {student}'s, run `marginlab accept "
            f"{assignment.name} {student}`. If it is another's, add --as and their id."
        )
        doubts.append(Doubt(why, CHOSEN))
    if receipt.newer:
        why = (
            f"The work has changed in {receipt.system} since you collected it. Download the "
            "submissions and the worksheet again, and give both to `collect --sheet`. To count "
            f"the files that you have, run {accept}."
        )
        doubts.append(Doubt(why, _key_of(receipt.newer)))
    elif FINAL_BEFORE_WORKSHEETS in receipt.accepted:
        pass
    elif (report := receipt.report) is None:
        if receipt.system == moodle.NAME:
            why = (
                "Only Moodle's grading worksheet tells drafts, late work and groups. Give it to "
                f"`collect --sheet` or `export --into`. To do without it, run {accept}."
            )
            doubts.append(Doubt(why, NO_WORKSHEET))
    elif not report.handed_in:
        why = (
            f"{receipt.system} gives the status {clip(report.status)!r}, which marginlab does not "
            f"know as handed in. To count the work, run {accept}."
        )
        doubts.append(Doubt(why, f"status {report.status}"))
    elif report.modified in receipt.outdated:
        why = (
            "The worksheet gives this work the time of the attempt that it replaced. Download "
            f"the worksheet again, or, if it is up to date, run {accept}."
        )
        doubts.append(Doubt(why, "old worksheet"))
    return [doubt for doubt in doubts if doubt.key not in receipt.accepted]


def _present_receipt(folder: Path) -> Receipt | None:
    """Return the receipt, with its newer report in force if a person has accepted that."""
    receipt = read_receipt(folder)
    if receipt and receipt.newer and _key_of(receipt.newer) in receipt.accepted:
        return replace(receipt, report=receipt.newer, newer=None)
    return receipt


def _key_of(newer: Report) -> str:
    return f"changed {newer.modified}"


def _two_versions(assignment: Assignment, student: str, rival: int) -> str:
    first = _describe(assignment, assignment.path("submitted", student))
    second = _describe(assignment, assignment.path("attempts", student) / str(rival))
    accept = f"marginlab accept {assignment.name} {student}"
    return (
        f"Two versions differ, and either may be the one to count: {first}, and {second}. "
        f"Run `{accept}` for the first, or `{accept} --attempt {rival}` for the second."
    )


def _describe(assignment: Assignment, folder: Path) -> str:
    """Return a folder's path, its files' names and where they came from."""
    names = {path.name for path in folder.glob("*")} - {RECEIPT, TIMESTAMP, FEEDBACK_KEY}
    receipt = read_receipt(folder)
    source = f"from {receipt.system}" if receipt and receipt.system != PLAIN else "not from an LMS"
    if folder.is_relative_to(assignment.course.root):
        folder = folder.relative_to(assignment.course.root)
    return f"{folder} ({clip(', '.join(sorted(names)))}; {source})"


def _worksheet_time(receipt: Receipt, policy: LatePolicy) -> datetime | None:
    """Return the time in the worksheet, which names no zone, if the course has set one."""
    if not (receipt.report and receipt.report.clock and policy.timezone):
        return None
    try:
        clock = datetime.fromisoformat(receipt.report.clock)
    except ValueError:
        return None
    # The seconds are left out, so late work can show the very minute of the deadline.
    return stored(clock.replace(second=int(receipt.is_late), tzinfo=policy.zone))


def _disagreement(
    assignment: Assignment, receipt: Receipt, time: datetime, due: datetime, extended: bool
) -> list[Doubt]:
    """Catch a wrong zone, a different deadline, or an extension that only the LMS knows."""
    policy = assignment.course.late_policy
    both_late = receipt.is_late and (time > due or extended)
    both_on_time = not receipt.is_late and not policy.share(time - due)
    if both_late or both_on_time:
        return []
    why = (
        f"{receipt.system} {'calls' if receipt.is_late else 'does not call'} it late, but it came "
        f"{show_time(time, policy.zone)} and was due {show_time(due, policy.zone)}. Correct "
        "c.LatePolicy.timezone, or the deadline or extension with `marginlab deadline`. "
        f"To go by these times, run `marginlab accept {assignment.name} STUDENT`."
    )
    return [Doubt(why, f"time {time}")]


def _extension_of_a_member(assignment: Assignment, group: str, receipt: Receipt) -> list[Doubt]:
    """Ask whether an extension that one student has is meant for their group's late work."""
    class_list = roster.read(assignment.course)
    members = {class_list.identify(name, ids).student for name, *ids in receipt.people}
    if not (extended := (roster.with_extensions(assignment) & members) - {group}):
        return []
    why = (
        f"This group's work is late, but {class_list.listing(extended)} has an extension. Give it "
        f"to the group with `marginlab deadline {assignment.name} WHEN --student {group}`, or run "
        f"`marginlab accept {assignment.name} {group}` to count the work as late."
    )
    return [Doubt(why, "a member's extension")]


def _how_late(assignment: Assignment, receipt: Receipt, due: datetime | None) -> str:
    """Say what is missing to work out the penalty of work that the LMS calls late."""
    deadline, steps = f"marginlab deadline {assignment.name} WHEN", []
    if due is None:
        steps.append(f"Set the deadline with `{deadline}`.")
    if not (receipt.report and receipt.report.clock):
        said = f" ({clip(receipt.report.modified)!r} cannot be read)" if receipt.report else ""
        steps.append(f"Enter its time{said} with `{deadline} --student STUDENT --handed-in`.")
    elif not assignment.course.late_policy.timezone:
        steps.append("Set c.LatePolicy.timezone to the zone in which the LMS shows you times.")
    return " ".join(["The LMS calls it late.", *steps])
