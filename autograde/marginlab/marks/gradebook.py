"""An assignment's rows in nbgrader's gradebook, read at once. nbgrader's methods go row by row."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from marginlab.course.assignment_plan import id_in
from marginlab.course.folders import Assignment
from marginlab.course.notebook import Cell
from marginlab.course.rubric import rubric_of
from marginlab.errors import Refused

students, submissions = api.Student.__table__, api.SubmittedAssignment.__table__
notebooks, grades = api.SubmittedNotebook.__table__, api.Grade.__table__
comments = api.Comment.__table__

# What nbgrader has no column for. It is written in the same transaction as the marks.
states = sql.Table(
    "marginlab_state",
    sql.MetaData(),
    sql.Column("notebook_id", sql.String(32), primary_key=True),
    sql.Column("fingerprint", sql.String(200)),
    sql.Column("answers", sql.JSON),  # graded cell's id -> the Basis of its mark
    sql.Column("returned", sql.JSON),  # graded cell -> [Basis, manual mark, text] before a change
)
# More about the marks that `hand_marks` saved. A row counts while its score is the manual mark.
given = sql.Table(
    "marginlab_marks",
    sql.MetaData(),
    sql.Column("cell_id", sql.String(32), primary_key=True),
    sql.Column("notebook_id", sql.String(32), primary_key=True),
    sql.Column("score", sql.Float),
    sql.Column("ticks", sql.JSON(none_as_null=True)),  # the ids of the rubric's items that it met
    sql.Column("worths", sql.JSON(none_as_null=True)),  # of all items, if the ticks gave the score
    sql.Column("marker", sql.Text),
    sql.Column("history", sql.JSON),  # what each of the last saves replaced
)
# Which marking page has each answer before it, and until when. See `dealing`.
claims = sql.Table(
    "marginlab_claims",
    sql.MetaData(),
    sql.Column("cell_id", sql.String(32), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("page", sql.String(64)),
    sql.Column("until", sql.Double),
)


@dataclass(frozen=True, slots=True)
class Grade:
    auto: float | None
    manual: float | None
    extra: float | None
    returned: bool  # the manual mark is for an answer, or a rubric, that has changed since
    ticks: tuple[str, ...] | None = None  # None unless the manual mark was given with the rubric
    marker: str = ""  # who gave the manual mark, if that is known

    @property
    def score(self) -> float | None:
        base = self.auto if self.manual is None else self.manual
        return None if base is None or self.returned else base + (self.extra or 0.0)


@dataclass(frozen=True)
class Entry:
    """All that the gradebook has on one student."""

    person: Any = None
    notebook_ids: dict[str, str] = field(default_factory=dict)  # their rows, by notebook
    timestamp: datetime | None = None
    extension: timedelta | None = None
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    fingerprint: str | None = None
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


class Book:
    def __init__(self, assignment: Assignment) -> None:
        self.plan = assignment.plan
        self._worths: dict[str, dict[str, float]] = {}
        with assignment.course.gradebook() as gradebook:
            try:
                row = gradebook.find_assignment(assignment.name)
            except api.MissingEntry:
                raise _out_of_step(assignment) from None
            rows = {notebook.name: notebook for notebook in row.notebooks}
            if rows.keys() != {plan.name for plan in self.plan.notebooks}:
                raise _out_of_step(assignment)
            graded: dict[str, Any] = {}
            answers: dict[str, Any] = {}
            for plan in self.plan.notebooks:
                own = rows[plan.name]
                graded |= {plan.key(c.name): c for c in (*own.grade_cells, *own.task_cells)}
                answers |= {plan.key(c.name): c for c in (*own.solution_cells, *own.task_cells)}
            self.points = {key: cell.max_score for key, cell in graded.items()}
            wanted = _points(self.plan.source), _points(self.plan.handout)
            if not self.points or any(points != self.points for points in wanted):
                raise _out_of_step(assignment)
            self.grade_ids = {key: cell.id for key, cell in graded.items()}
            self.comment_ids = {key: cell.id for key, cell in answers.items()}
            self.notebook_ids = {name: notebook.id for name, notebook in rows.items()}
            self.assignment_id = row.id
            self.deadline: datetime | None = row.duedate
        self.engine = gradebook.engine
        with self.engine.begin() as db:
            for table in states, given, claims:
                db.execute(sql.schema.CreateTable(table, if_not_exists=True))
        self.follow_rubrics()

    def notebook_id(self, cell: str) -> str:
        """Return the gradebook's id of the notebook in which a cell stands."""
        return self.notebook_ids[self.plan.notebook_of(cell).name]

    def worths(self, cell: str) -> dict[str, float]:
        """Return what each item of a question's rubric is worth today."""
        if cell not in self._worths:
            self._worths[cell] = {item.id: item.worth for item in rubric_of(self.plan, cell)}
        return self._worths[cell]

    def score_for(self, cell: str, ticks: Collection[str]) -> float:
        earned = sum(self.worths(cell)[id] for id in ticks)
        return round(min(max(earned, 0.0), self.points[cell]), 6)

    def follow_rubrics(self) -> None:
        """Bring the marks that ticks gave up to date with the items' worths."""
        names = {id: name for name, id in self.grade_ids.items()}
        same_grade = (given.c.cell_id == grades.c.cell_id) & (
            given.c.notebook_id == grades.c.notebook_id
        )
        counts = (given.c.score == grades.c.manual_score) & ~grades.c.needs_manual_grade
        ticked = (
            sql.select(grades.c.id, *given.c["cell_id", "notebook_id", "ticks", "worths"])
            .join_from(given, grades, same_grade)
            .where(given.c.cell_id.in_(names), given.c.worths.is_not(None), counts)
        )

        def is_outdated(row: Any) -> bool:
            today = self.worths(names[row.cell_id])
            return row.worths != today and row.worths.keys() == today.keys()

        with self.engine.connect() as db:
            rubrics = ticked.with_only_columns(given.c.cell_id, given.c.worths).distinct()
            if not any(map(is_outdated, db.execute(rubrics).all())):
                return
        with self.writing() as db:
            for row in filter(is_outdated, db.execute(ticked).all()):
                cell = names[row.cell_id]
                score = self.score_for(cell, row.ticks)
                ours = given.update().filter_by(cell_id=row.cell_id, notebook_id=row.notebook_id)
                db.execute(ours.values(score=score, worths=self.worths(cell)))
                db.execute(grades.update().filter_by(id=row.id).values(manual_score=score))

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """Begin a transaction in which nobody else can change what it reads."""
        with self.engine.begin() as db:
            # A write takes the database's lock, even one that changes nothing.
            ours = api.Assignment.__table__.update().filter_by(id=self.assignment_id)
            db.execute(ours.values(id=self.assignment_id))
            yield db

    def entries(self, only: str | None = None) -> dict[str, Entry]:
        """Everyone in the gradebook, or `only` one student."""
        joined = submissions.join(notebooks).outerjoin(
            states, states.c.notebook_id == notebooks.c.id
        )
        columns = [*submissions.c["student_id", "timestamp", "extension"]]
        columns += notebooks.c["id", "notebook_id", "late_submission_penalty"]
        columns += states.c["returned", "fingerprint"]
        work = (
            sql.select(*columns)
            .select_from(joined)
            .where(notebooks.c.notebook_id.in_(self.notebook_ids.values()))
        )
        people = students.select()
        if only:
            work = work.where(submissions.c.student_id == only)
            people = people.filter_by(id=only)
        with self.engine.connect() as db:
            found = {row.id: Entry(row) for row in db.execute(people)}
            by_student, by_notebook, returned = defaultdict(list), {}, {}
            for row in db.execute(work):
                by_student[row.student_id].append(row)
            for student, rows in by_student.items():
                found[student] = self._entry(found.get(student, Entry()).person, rows)
                for row in rows:
                    by_notebook[row.id], returned[row.id] = found[student], row.returned or {}
            ours = {
                (name, row.notebook_id): row
                for name, row in _by_cell(db, given, self.grade_ids, by_notebook)
            }
            for name, row in _by_cell(db, grades, self.grade_ids, by_notebook):
                back = returned[row.notebook_id].get(id_in(name))
                grade = self.grade(name, row, back, ours.get((name, row.notebook_id)))
                by_notebook[row.notebook_id].grades[name] = grade
            for name, row in _by_cell(db, comments, self.comment_ids, by_notebook):
                if row.manual_comment:
                    by_notebook[row.notebook_id].comments[name] = row.manual_comment
        return found

    def _entry(self, person: Any, rows: list[Any]) -> Entry:
        """Return an entry, as yet without marks, from a student's row for each notebook."""
        names = {id: name for name, id in self.notebook_ids.items()}
        own = {names[row.notebook_id]: row for row in rows}
        # Rows that disagree, as when one is lacking, give a fingerprint that fits no result.
        prints = {(own[name].fingerprint or "") if name in own else "" for name in names.values()}
        return Entry(
            person,
            {name: row.id for name, row in own.items()},
            rows[0].timestamp,
            rows[0].extension,
            {name: row.late_submission_penalty or 0.0 for name, row in own.items()},
            "+".join(sorted(prints)) or None,
        )

    def grade(self, cell: str, row: Any, returned: list[Any] | None, ours: Any) -> Grade:
        """Return the grade in nbgrader's `row`. `ours` is its row of `given`, if it has one."""
        scores = row.auto_score, row.manual_score, row.extra_credit
        is_back = is_pending(row, returned)
        if ours is None or ours.score is None or ours.score != row.manual_score:
            return Grade(*scores, is_back)
        # Nobody has looked for an item that was added since.
        has_other_items = ours.worths and ours.worths.keys() != self.worths(cell).keys()
        ticks = None if ours.ticks is None else tuple(ours.ticks)
        return Grade(*scores, is_back or bool(has_other_items), ticks, ours.marker)

    def store_penalties(self, penalties: dict[str, float]) -> None:
        """For nbgrader's own pages. Ours work the penalty out whenever they read a mark."""
        if penalties:
            change = notebooks.update().where(notebooks.c.id == sql.bindparam("row"))
            rows = [{"row": id, "late_submission_penalty": p} for id, p in penalties.items()]
            with self.engine.begin() as db:
                db.execute(change, rows)


def _out_of_step(assignment: Assignment) -> Refused:
    return Refused(
        f"The exercises of {assignment.name} and their points differ between source/,"
        f" release/ and the gradebook. Run `marginlab generate {assignment.name}`."
    )


def is_pending(row: Any, returned: list[Any] | None) -> bool:
    """A marker ends it by saving the mark again, or by giving another."""
    return returned is not None and row.needs_manual_grade and row.manual_score == returned[1]


def marked_text(returned: list[Any]) -> str | None:
    """Return the text that a returned mark was given for. Version 0.1.0 did not keep it."""
    return returned[2] if len(returned) > 2 else None


def _by_cell(
    db: sql.Connection, table: Any, cells: dict[str, str], notebook_ids: Collection[str]
) -> Iterator[tuple[str, Any]]:
    """nbgrader's only index starts with the cell. A join on the notebook takes quadratic time."""
    names = {id: name for name, id in cells.items()}
    query = table.select().where(table.c.cell_id.in_(names))
    if len(notebook_ids) <= 1:
        query = query.where(table.c.notebook_id.in_(notebook_ids))
    rows = db.execute(query)
    return ((names[row.cell_id], row) for row in rows if row.notebook_id in notebook_ids)


def _points(cells: list[Cell]) -> dict[str, float]:
    return {cell.id: cell.points for cell in cells if cell.is_test or cell.is_manual}
