"""The class list in the gradebook. Names and addresses are in nbgrader's own table of students."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache

import sqlalchemy as sql
from nbgrader import api

from marginlab.course.folders import Assignment, Course
from marginlab.lms.class_list import ClassList, Person

from .gradebook import students, submissions

# nbgrader's table also has everyone whose work was ever graded, under whatever id it came.
listed = sql.Table(
    "marginlab_class_list",
    sql.MetaData(),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("other_ids", sql.JSON),
    sql.Column("accounts", sql.JSON),
)


@contextmanager
def transaction(course: Course) -> Iterator[sql.Connection]:
    with _engine(course).begin() as db:
        db.execute(sql.schema.CreateTable(listed, if_not_exists=True))
        yield db


@lru_cache(maxsize=4)
def _engine(course: Course) -> sql.Engine:
    """Opening nbgrader's gradebook is slow, and a class's work is moved student by student."""
    with course.gradebook() as gradebook:
        return sql.create_engine(gradebook.engine.url, poolclass=sql.NullPool)


def read(course: Course) -> ClassList:
    query = sql.select(students, listed).join_from(
        students, listed, students.c.id == listed.c.student
    )
    with transaction(course) as db:
        rows = db.execute(query.order_by(students.c.id)).all()
    return ClassList(
        Person(
            row.id,
            row.first_name or "",
            row.last_name or "",
            row.email or "",
            tuple(row.other_ids),
            tuple(row.accounts),
        )
        for row in rows
    )


def save(course: Course, class_list: ClassList) -> None:
    """Make this the class list. Whoever has left it and has no marks leaves the gradebook."""
    with transaction(course) as db:
        gone = set(db.scalars(sql.select(listed.c.student))) - set(class_list.people)
        db.execute(listed.delete())
        for person in class_list.people.values():
            details = {key: getattr(person, key) for key in ("first_name", "last_name", "email")}
            details = {key: value or None for key, value in details.items()}
            if not db.execute(students.update().filter_by(id=person.id).values(details)).rowcount:
                db.execute(students.insert().values(id=person.id, **details))
            ids = {"other_ids": person.other_ids, "accounts": person.accounts}
            db.execute(listed.insert().values(student=person.id, **ids))
        for student in gone:
            forget_if_idle(db, student)


def forget_if_idle(db: sql.Connection, student: str) -> None:
    """Take a student out of nbgrader's table if they have no marks and are not on the list."""
    has_marks = students.c.id.in_(sql.select(submissions.c.student_id))
    is_listed = students.c.id.in_(sql.select(listed.c.student))
    db.execute(students.delete().where(students.c.id == student, ~has_marks, ~is_listed))


def with_marks(course: Course) -> set[str]:
    """Return the ids that have marks, or an extension, in any assignment."""
    with transaction(course) as db:
        return set(db.scalars(sql.select(submissions.c.student_id)))


def with_extensions(assignment: Assignment) -> set[str]:
    query = (
        sql.select(submissions.c.student_id)
        .join_from(submissions, api.Assignment.__table__)
        .where(api.Assignment.name == assignment.name, submissions.c.extension > timedelta())
    )
    with transaction(assignment.course) as db:
        return set(db.scalars(query))
