"""Marks as the rows of a table. An assignment's first columns are those of `nbgrader export`."""

from typing import Any

from marginlab.course.folders import Assignment
from marginlab.course.names import full_name
from marginlab.course.notebook import exercise_of

from .standing import Standing
from .stock import StockMarks
from .term import Term


def row(assignment: Assignment, standing: Standing) -> dict[str, Any]:
    plan = assignment.plan
    cells = {cell.id: cell.id for cell, _ in plan.sections if cell.id not in plan.self_checked}
    return _row(assignment.name, plan.points, cells, standing)


def stock_row(marks: StockMarks, standing: Standing) -> dict[str, Any]:
    """Return the same columns for an assignment that stays with stock nbgrader."""
    return _row(marks.name, marks.points, marks.cells, standing)


def _row(name: str, points: float, cells: dict[str, str], standing: Standing) -> dict[str, Any]:
    """`cells` has the title of each graded cell, by its key in the standing's scores."""
    person, final = standing.entry.person, standing.total is not None
    columns = {
        "assignment": name,
        "duedate": standing.due,
        "timestamp": standing.handed_in,
        "student_id": standing.student,
        **{key: getattr(person, key, None) for key in ("last_name", "first_name", "email")},
        "raw_score": standing.earned if final else None,
        "late_submission_penalty": standing.penalty if final else None,
        "score": standing.total,
        "max_score": points,
        "status": standing.status,
        "note": standing.why or ("The LMS calls it late." if standing.flagged_late else ""),
    }
    for key, title in cells.items():
        short = exercise_of(title)
        columns[f"{title} mark" if short in columns else short] = standing.scores.get(key)
    return columns


def term_row(term: Term, student: str) -> dict[str, Any]:
    person, total = term.people[student], term.total(student)
    columns = {
        "student_id": student,
        "name": full_name(person.first_name, person.last_name) if person else "",
        "email": person and person.email,
    }
    totals = {
        "total": total,
        "max_total": term.out_of,
        "status": "not final" if total is None else "final",
        "note": term.note(student),
    }
    for part in term.parts:
        title = f"{part.name} mark" if part.name in columns | totals else part.name
        columns[title] = part.score(student).mark
    return columns | totals
