"""Reads the marks of an assignment that stays with stock nbgrader. It changes nothing."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from marginlab.course.folders import Course
from marginlab.errors import Refused
from marginlab.lms.class_list import ClassList

from . import roster
from .gradebook import Entry
from .standing import Standing, Status


@dataclass(frozen=True)
class StockStanding(Standing):
    """nbgrader stores a late penalty as an amount, and gives no total below 0."""

    @property
    def penalty(self) -> float:
        return sum(self.entry.penalties.values(), 0.0)

    @property
    def so_far(self) -> float:
        return round(max(self.earned - self.penalty, 0.0), 6)


@dataclass(frozen=True)
class StockMarks:
    name: str
    points: float
    cells: dict[str, str]  # a title for each graded cell, by its key in a standing's scores
    standings: list[Standing]


def read(course: Course, name: str) -> StockMarks:
    """Return the marks of everyone who is in the gradebook or has handed this assignment in."""
    with course.gradebook() as gradebook:
        try:
            assignment = gradebook.find_assignment(name)
        except api.MissingEntry:
            raise Refused(f"nbgrader's gradebook has no assignment {name!r} yet.") from None
        notebooks = assignment.notebooks
        cells = [cell for one in notebooks for cell in (*one.grade_cells, *one.task_cells)]
        titles = {
            cell.id: f"{cell.notebook.name}:{cell.name}" if len(notebooks) > 1 else cell.name
            for cell in cells
        }
        points = {cell.id: cell.max_score for cell in cells}
        people = {row.id: row for row in gradebook.db.execute(api.Student.__table__.select())}
        submissions = {submission.student_id: submission for submission in assignment.submissions}
        grades, penalties = _grades(gradebook, assignment.id, list(titles))
        folders = course.folders_of("submitted", name)
        excluded = course.folders.student_id_exclude.split(",")
        handed_in = {id for id in folders if id not in excluded and not id.startswith(".")}
        standings: list[Standing] = []
        for student in sorted({*people, *handed_in}):
            submission, rows = submissions.get(student), grades[student]
            time = submission.timestamp if submission else None
            due = submission.duedate if submission else assignment.duedate
            scores = {row.cell_id: _score(row, points[row.cell_id]) for row in rows}
            folder = folders[student] if student in handed_in else None
            if not _is_graded(course, name, student, rows):
                status, why, scores = Status.STALE if folder else Status.ABSENT, "", {}
            elif folder and _is_later(course, folder, time):
                status, why = Status.STALE, ""
            else:
                unmarked = [title for id, title in titles.items() if scores.get(id) is None]
                status = Status.AWAITING if unmarked else Status.FINAL
                why = f"To mark in the formgrader: {', '.join(unmarked)}." if unmarked else ""
            if status is Status.STALE:
                why = f"This work is not graded yet. Run `nbgrader autograde {name}`."
            entry = Entry(people.get(student), penalties=penalties[student])
            standings.append(StockStanding(student, entry, status, why, None, scores, due, time))
    standings = _under_listed_ids(roster.read(course), standings)
    return StockMarks(name, round(sum(points.values()), 6), titles, standings)


def _under_listed_ids(class_list: ClassList, standings: list[Standing]) -> list[Standing]:
    """Return one standing for each student, under their id on the class list.

    marginlab gives its own assignments' work those ids, and leaves nbgrader's work as it is.
    """
    by_student = defaultdict(list)
    for standing in standings:
        by_student[class_list.find(standing.student) or standing.student].append(standing)
    joined = []
    for student, theirs in sorted(by_student.items()):
        with_work = [one for one in theirs if one.status is not Status.ABSENT]
        chosen = (with_work or theirs)[0]
        if len(with_work) > 1:
            ids = " and as ".join(one.student for one in with_work)
            why = f"They have work as {ids}. Remove the one that should not count."
            chosen = replace(chosen, status=Status.HELD, why=why)
        joined.append(replace(chosen, student=student))
    return joined


def _grades(
    gradebook: api.Gradebook, assignment_id: str, cell_ids: list[str]
) -> tuple[dict[str, list[Any]], dict[str, dict[str, float]]]:
    """Return each student's rows of grades, and the late penalty on each of their notebooks."""
    submissions, work = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
    table = api.Grade.__table__
    query = (
        sql.select(table, submissions.c.student_id, work.c.late_submission_penalty)
        .select_from(table.join(work).join(submissions))
        .where(submissions.c.assignment_id == assignment_id, table.c.cell_id.in_(cell_ids))
    )
    grades: dict[str, list[Any]] = defaultdict(list)
    penalties: dict[str, dict[str, float]] = defaultdict(dict)
    for row in gradebook.db.execute(query):
        grades[row.student_id].append(row)
        penalties[row.student_id][row.notebook_id] = row.late_submission_penalty or 0.0
    return grades, penalties


def _score(row: Any, points: float) -> float | None:
    """Return a cell's mark with its extra credit, or None while it waits for a marker."""
    score = row.auto_score if row.manual_score is None else row.manual_score
    if points and (row.needs_manual_grade or score is None):
        return None
    return (score or 0.0) + (row.extra_credit or 0.0)


def _is_graded(course: Course, name: str, student: str, rows: list[Any]) -> bool:
    """An extension makes rows too, so empty ones count only beside an autograded notebook."""
    has_marks = any(row.auto_score is not None or row.manual_score is not None for row in rows)
    return has_marks or (bool(rows) and course.path("autograded", student, name).is_dir())


def _is_later(course: Course, submitted: Path, graded: datetime | None) -> bool:
    """Return whether the work in submitted/ came after the attempt that has the marks."""
    time = course.folders.get_existing_timestamp(str(submitted))
    return time is not None and graded is not None and time > graded
