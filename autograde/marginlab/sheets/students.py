"""Tell whose each row of a table is, or refuse where it could be another's."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from marginlab.errors import Refused

from .ids import id_key
from .table import Row, Table

Ids = Mapping[str, Collection[str]]  # each student's other ids, such as a login


def all_ids(students: Ids) -> list[str]:
    return [id for student, others in students.items() for id in (student, *others)]


def owners(table: Table, students: Ids) -> dict[int, str]:
    """Return the student of each row that has one, by the row's number."""
    own, other = defaultdict(set), defaultdict(set)
    for student, others in students.items():
        own[id_key(student)].add(student)
        for id in others:
            other[id_key(id)].add(student)
    found = {}
    for row in table.rows:
        fitting = sorted(own.get(id_key(row.id)) or other.get(id_key(row.id), set()))
        if len(fitting) > 1:
            raise Refused(
                f"{table.where(row)}: {row.id} fits both {fitting[0]} and {fitting[1]}, "
                "who are two students in this course."
            )
        if fitting:
            found[row.number] = fitting[0]
    return found


def rows_of(table: Table, students: Ids) -> dict[str, Row]:
    """Return the one row of each student who is in the table."""
    whose, rows = owners(table, students), dict[str, Row]()
    for row in table.rows:
        student = whose.get(row.number)
        if student and rows.setdefault(student, row) is not row:
            raise Refused(
                f"{table.name} has {student} in both row {rows[student].number} and row "
                f"{row.number}. Each student needs one row, with an id that is theirs alone."
            )
    if not rows:
        raise Refused(
            f"None of the students, such as {next(iter(students))}, is in column "
            f"{table.label(table.id_column)} of {table.name}. Is it this course's? "
            "To name another column, use --id-column."
        )
    return rows
