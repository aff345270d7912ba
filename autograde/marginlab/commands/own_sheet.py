"""`export --into` for the instructor's own sheet."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from marginlab.course.folders import Assignment, Course
from marginlab.errors import Refused
from marginlab.lms import read_receipt
from marginlab.lms.roster import check_names, is_anothers
from marginlab.lms.systems import BY_NAME
from marginlab.marks import roster
from marginlab.sheets import Row, Table, read_table
from marginlab.sheets.cells import Worksheet
from marginlab.sheets.filling import Changes, Entries, fill
from marginlab.sheets.students import Ids, all_ids, owners, rows_of
from marginlab.sheets.workbooks import read_bytes

from .export_target import Target, worksheets_if_any
from .terminal import near, say

MOST_LISTED = 30


def listing(items: list[str]) -> str:
    """Return the first items of a list that may be as long as the class."""
    more = len(items) - MOST_LISTED
    return ", ".join(items[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def ids_of(course: Course, students: Iterable[str]) -> Ids:
    """Return the ids by which a sheet may know each student, such as an address or a login."""
    listed = roster.read(course).people
    return {id: listed[id].ids if id in listed else [] for id in sorted(students)}


def check_owners(course: Course, table: Table, students: Ids) -> None:
    """Refuse a sheet in which an id would give a row to the wrong student."""
    whose, class_list = owners(table, students), roster.read(course)
    check_names(table, whose, class_list)
    # An LMS's own number for one student can be the school's number for another.
    for row in (row for row in table.rows if whose.get(row.number, "").isdecimal()):
        if (student := whose[row.number]) in class_list:
            continue
        for name in course.assignments():
            receipt = read_receipt(Assignment(course, name).path("submitted", student))
            if receipt and receipt.system in BY_NAME and is_anothers(table, row, receipt.name):
                raise Refused(
                    f"{table.where(row)} has another name than {receipt.name!r}, whose work has "
                    f"the number {student} in {receipt.system}. Read your class list with "
                    "`marginlab roster FILE`, so that the work gets your own ids."
                )


class OwnSheet:
    """The instructor's sheet, with the row of each student."""

    def __init__(self, course: Course, target: Target, path: Path, ids: Iterable[str]) -> None:
        self.target, self.path = target, path
        students = ids_of(course, ids)
        self.table: Table = read_table(
            path,
            id_column=target.id_column,
            worksheet=target.worksheet,
            encoding=target.encoding,
            known=all_ids(students),
        )
        self.rows: dict[str, Row] = rows_of(self.table, students)
        check_owners(course, self.table, students)

    def fill(self, columns: list[Entries], default: Path, with_work: Collection[str]) -> int:
        """Write the filled copy, and say what it has. Return 1 if some work has no row in it."""
        data, encoding = read_bytes(self.path), self.target.encoding
        copy = fill(data, encoding, self.table, self.rows, columns)
        filled = {change.column for change in copy.changes}

        def is_earlier(path: Path) -> bool:
            old, new = (worksheets_if_any(one, encoding) for one in (path, self.path))
            return self._without(filled, old) == self._without(filled, new)

        path = self.target.write(copy.data, default, is_earlier)
        say(f"The ids are in column {self.table.label(self.table.id_column)} of {self.table.name}.")
        for entries, change in zip(columns, copy.changes, strict=True):
            _tell(change, entries)
        matched = {row.number for row in self.rows.values()}
        if strangers := [row.id for row in self.table.rows if row.number not in matched]:
            say(f"These are no students of the course: {listing(strangers)}")
        if missing := [student for student in with_work if student not in self.rows]:
            say(f"The sheet has no row for: {', '.join(missing)}", "yellow")
        say(f"The marks are in {near(path)}. {self.path.name} itself is unchanged.")
        if copy.outdated:
            say(
                f"Formulas that may use these marks: {copy.outdated}. Open the copy and save it "
                "before you send it on. Until then, a preview shows no result for them."
            )
        return int(bool(missing))

    def _without(self, columns: set[int], sheets: list[Worksheet]) -> dict[Any, str]:
        """Return what is typed in each cell of a file, apart from the columns that we fill."""
        return {
            (sheet.name, number, column): cell.formula or cell.text
            for sheet in sheets
            for number, line in sheet.lines.items()
            for column, cell in line.items()
            if sheet.name != self.table.worksheet.name or column not in columns
        }


def _tell(change: Changes, entries: Entries) -> None:
    say(f"Cells filled in {'the new ' * change.is_new}column {change.label}: {change.written}.")
    for what, cells in ("Replaced", change.replaced), ("Left as they were", change.kept):
        if cells and not entries.is_a_note:
            say(f"  {what}: {listing([f'{id} ({old})' for id, old in cells.items()])}", "yellow")
