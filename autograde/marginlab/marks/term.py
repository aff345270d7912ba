"""The term: each student's mark in each assignment, and their total."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from marginlab.course.folders import Assignment, Course
from marginlab.course.lateness import stored
from marginlab.course.sharing import names_in_gradebook
from marginlab.course.weights import SETTING, read_weights
from marginlab.errors import Refused

from . import absence, roster, stock, teams
from .absence import Doubt
from .gradebook import Book, students
from .standing import Standing, Status, standings

COUNTS_AS_ZERO = "not submitted, so it counts as 0"


@dataclass(frozen=True, slots=True)
class Score:
    """All that the term keeps of a standing, so that it holds no student's result in memory."""

    mark: float | None  # None until it is final
    note: str = ""
    needs_a_person: bool = False
    is_for_work: bool = False


@dataclass(frozen=True)
class Part:
    """One assignment of the term."""

    name: str
    points: float | None = None  # None if its marks cannot be read
    scores: dict[str, Score] = field(default_factory=dict)
    otherwise: Score = Score(None)  # for a student whom the gradebook does not know
    has_work: bool = False
    fault: str = ""  # why its marks cannot be read
    doubt: Doubt | None = None  # why missing work is no 0

    def score(self, student: str) -> Score:
        return self.scores.get(student, self.otherwise)


@dataclass(frozen=True)
class Term:
    parts: list[Part]
    weights: dict[str, float] | None
    people: dict[str, Any]  # each student's row in the gradebook, or None

    @property
    def counted(self) -> list[Part]:
        """Return the assignments that go into the total."""
        if self.weights is None:
            return [part for part in self.parts if part.points != 0]
        return [part for part in self.parts if self.weights.get(part.name)]

    @property
    def out_of(self) -> float | None:
        if self.weights is not None:
            return round(sum(self.weights.values()), 6)
        if any(part.fault for part in self.parts):
            return None
        return round(sum(part.points or 0 for part in self.parts), 6)

    def total(self, student: str) -> float | None:
        """Return a student's total, or None while a part of it is not final."""
        total = 0.0
        for part in self.counted:
            if (mark := part.score(student).mark) is None or not part.points:
                return None
            total += mark * self.weights[part.name] / part.points if self.weights else mark
        return round(total, 4)

    def note(self, student: str) -> str:
        """Return why a student's total is empty, and which missing work counts as 0."""
        notes = ((part.name, part.score(student).note) for part in self.counted)
        return "; ".join(f"{name}: {note}" for name, note in notes if note)


def read_term(course: Course) -> Term:
    with_nbgrader = course.stock_assignments()
    collected = [n for n in names_in_gradebook(course.folders) if course.folders_of("submitted", n)]
    names = sorted({*course.assignments(), *with_nbgrader, *collected})
    weights = read_weights(course.config, names)
    parts = [part_of(course, name, name in with_nbgrader) for name in names]
    for part in parts:
        if weights and part.name not in weights and part.has_work and part.points:
            raise Refused(
                f"{part.name} has students' work, but no weight in {SETTING}. Give it one. "
                "The weight 0 leaves it out of the total."
            )
        if weights and weights.get(part.name) and part.points == 0:
            raise Refused(f"{part.name} carries no marks, so give it the weight 0 in {SETTING}.")
    with course.gradebook() as gradebook:
        known = {row.id: row for row in gradebook.db.execute(students.select())}
    everyone = set(known).union(*(part.scores for part in parts))
    # A group is no student. Its members have its marks.
    class_list = roster.read(course)
    with_work = {id for part in parts for id, score in part.scores.items() if score.is_for_work}
    for name in course.assignments():
        everyone -= set(teams.groups(Assignment(course, name), class_list).values()) - with_work
    # An id under which nbgrader graded somebody stays in the gradebook, beside their listed one.
    everyone -= {id for id in everyone - with_work if class_list.find(id) not in (None, id)}
    everyone -= set(course.folders.student_id_exclude.split(","))
    if not everyone:
        raise Refused("The course has no students yet. Collect and grade an assignment first.")
    return Term(parts, weights, {student: known.get(student) for student in sorted(everyone)})


def part_of(course: Course, name: str, is_stock: bool) -> Part:
    """Return an assignment's total and status for each student, or why they cannot be read."""
    try:
        if is_stock:
            marks = stock.read(course, name)
            return _part(name, marks.points, None, marks.standings, doubt=None)
        if name not in course.assignments():
            raise Refused("It has students' work, but its notebook has gone from source/.")
        assignment = course.assignment(name)
        if not assignment.may_be_handed_out():
            advice = f"It is not generated yet. Run `marginlab generate {name}`."
            return Part(name, otherwise=Score(None, "not generated yet"), fault=advice)
        book = Book(assignment)
        everyone = teams.by_member(assignment, standings(assignment, book))
        return _part(
            name, assignment.plan.points, book.deadline, everyone, absence.doubt(assignment)
        )
    except (Refused, OSError, ValueError) as cause:
        return Part(name, otherwise=Score(None, "its marks cannot be read"), fault=str(cause))


def _part(
    name: str,
    points: float,
    deadline: datetime | None,
    everyone: Iterable[Standing],
    doubt: Doubt | None,
) -> Part:
    now = stored(datetime.now(UTC))
    scores, absent = {}, {}
    for one in everyone:
        if one.status is Status.ABSENT:
            extension = one.entry.extension or timedelta()
            absent[one.student] = one.due or (deadline and deadline + extension)
        else:
            note = "" if one.status is Status.FINAL else one.status.value
            scores[one.student] = Score(one.total, note, one.needs_a_person, is_for_work=True)
    has_work = bool(scores)
    why = f"no work under this id, but {doubt.why}" if doubt else ""
    why = why if has_work else "nothing has been collected"

    def missing(due: datetime | None) -> Score:
        if due and now <= due:
            return Score(None, "not submitted, and not due yet")
        if why:
            return Score(None, why, needs_a_person=due is not None)
        if due is None:
            return Score(None, "not submitted, and there is no deadline", needs_a_person=True)
        return Score(0.0, COUNTS_AS_ZERO)

    scores |= {student: missing(due) for student, due in absent.items()}
    return Part(name, points, scores, missing(deadline), has_work, doubt=doubt)
