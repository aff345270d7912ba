from datetime import datetime
from functools import cached_property
from pathlib import Path

from nbgrader.api import Gradebook

from marginlab.course.folders import Assignment
from marginlab.course.lateness import read_time, read_zone, show_time, stored
from marginlab.errors import Refused
from marginlab.files import TIMESTAMP
from marginlab.marks import freshness, roster
from marginlab.marks.gradebook import Book
from marginlab.marks.time_sheet import TimeSheet
from marginlab.sheets import read_table
from marginlab.sheets.students import Ids, all_ids
from marginlab.sheets.times import Defaults

from .own_sheet import check_owners, ids_of
from .terminal import near, opened, say

MOST_PROBLEMS = 20


def run(
    name: str,
    when: str | None,
    student: str | None,
    handed_in: bool,
    sheet: Path | None = None,
    column: str | None = None,
    timezone: str | None = None,
    date_order: str | None = None,
    time_of_day: str | None = None,
    id_column: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
) -> int:
    if sheet and (when or student):
        raise Refused(
            "--sheet gives the students and their times, so leave out WHEN and --student."
        )
    if not sheet and any(
        [column, timezone, date_order, time_of_day, id_column, worksheet, encoding]
    ):
        raise Refused("These options are about the sheet that you give with --sheet.")
    if student and not when:
        raise Refused("--student needs a time.")
    if handed_in and not (student or sheet):
        raise Refused("--handed-in needs --student or --sheet.")
    with opened(name) as assignment, assignment.course.gradebook() as gradebook:
        Book(assignment)  # refuses an assignment that has not been generated
        policy, row = assignment.course.late_policy, gradebook.find_assignment(assignment.name)
        moment = read_time(when, policy.timezone) if when else None
        zone = moment.tzinfo if moment and moment.tzinfo and not policy.timezone else policy.zone
        zone = read_zone(timezone) if timezone else zone
        times = {}
        if sheet:
            changes = _Changes(assignment, gradebook, handed_in)
            known = all_ids(changes.students)
            table = read_table(
                sheet, id_column=id_column, worksheet=worksheet, encoding=encoding, known=known
            )
            check_owners(assignment.course, table, changes.students)
            defaults = Defaults(timezone or policy.timezone, date_order, time_of_day)
            times = _read(TimeSheet(table, column, handed_in, defaults), changes)
            changes.save(times)
        elif moment and student:
            changes = _Changes(assignment, gradebook, handed_in)
            if student not in changes.students:
                student = roster.read(assignment.course).find(student) or student
            changes.check(student, stored(moment))
            changes.save(times := {student: stored(moment)})
        elif moment:
            row.duedate = stored(moment)
            gradebook.db.commit()
        say(
            f"{assignment.name} is due {show_time(row.duedate, zone)}."
            if row.duedate
            else "No deadline."
        )
        for submission in sorted(row.submissions, key=lambda one: one.student_id):
            if submission.extension and row.duedate:
                say(f"  For {submission.student_id}: {show_time(submission.duedate, zone)}")
        for id, time in times.items() if handed_in else ():
            say(f"{id} handed in at {show_time(time, zone)}.")
        if policy.per_day:
            grace = f"After {policy.grace_minutes:g} minutes of grace"
            say(f"{grace}, each started day costs {policy.per_day:.0%}, up to {policy.cap:.0%}.")
        elif plugin := assignment.course.late_plugin:
            say(f"Late work costs what the course's {type(plugin).__name__} for nbgrader says.")
        else:
            say("Late work costs nothing. c.LatePolicy.per_day in nbgrader_config.py changes that.")
    return 0


class _Changes:
    """Checks and saves single students' extensions, or with `handed_in` the times of their work."""

    def __init__(self, assignment: Assignment, gradebook: Gradebook, handed_in: bool) -> None:
        self.assignment, self.gradebook, self.handed_in = assignment, gradebook, handed_in
        known = {*assignment.students(), *(student.id for student in gradebook.students)}
        self.students: Ids = ids_of(assignment.course, known)
        self.deadline: datetime = gradebook.find_assignment(assignment.name).duedate
        if not self.deadline:
            raise Refused("Set the deadline of the class first.")

    @cached_property
    def _ungraded(self) -> set[str]:
        return set(freshness.waiting(self.assignment, Book(self.assignment)))

    def check(self, student: str, time: datetime) -> None:
        if student not in self.students:
            advice = f"If the id is right, run `nbgrader db student add {student}` first."
            raise Refused(
                f"There is no student {student!r} in submitted/ or the gradebook. {advice}"
            )
        if not self.handed_in:
            if time < self.deadline:
                raise Refused("That is before the class's deadline, so it is no extension.")
        elif (path := self.assignment.path("submitted", student) / TIMESTAMP).exists():
            raise Refused(
                f"The time is in {near(path)}. To forgive lateness, leave out --handed-in."
            )
        elif student in self._ungraded:
            raise Refused(
                "Run `marginlab grade` first, so that the time is tied to the present files."
            )

    def save(self, times: dict[str, datetime]) -> None:
        gradebook, name = self.gradebook, self.assignment.name
        rows = {row.student_id: row for row in gradebook.find_assignment(name).submissions}
        # nbgrader commits each row that it makes. So all are made before any time is set.
        for student in times.keys() - rows.keys():
            gradebook.update_or_create_student(student)
            rows[student] = gradebook.update_or_create_submission(name, student)
        with gradebook.db.no_autoflush:
            for student, time in times.items():
                if self.handed_in:
                    rows[student].timestamp = time
                else:
                    rows[student].extension = time - self.deadline
        gradebook.db.commit()


def _read(sheet: TimeSheet, changes: _Changes) -> dict[str, datetime]:
    """Return every time in the sheet. Raises Refused, with each bad row, unless all can be set."""
    times, table = {}, sheet.table
    for where, student, time in sheet.times(changes.students, changes.deadline):
        try:
            changes.check(student, time)
            times[student] = time
        except Refused as cause:
            sheet.problems.append(f"{where}: {cause}")
    if problems := sheet.problems:
        more = [f"And {len(problems) - MOST_PROBLEMS} more."] * (len(problems) > MOST_PROBLEMS)
        lines = "".join(f"\n  {line}" for line in problems[:MOST_PROBLEMS] + more)
        raise Refused(f"Nothing was changed, as some rows of {table.name} cannot be used.{lines}")
    if not times:
        raise Refused(f"{table.name} has no times in column {table.label(sheet.column)}.")
    say(f"Times read from column {table.label(sheet.column)} of {table.name}: {len(times)}.")
    return times
