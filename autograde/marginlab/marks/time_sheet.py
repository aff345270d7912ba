"""Each student's time from a sheet: their own deadline, or when their work came in."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time

from marginlab.course.lateness import stored
from marginlab.errors import Refused
from marginlab.sheets import Cell, Row, Table
from marginlab.sheets.students import Ids, owners
from marginlab.sheets.times import Defaults, read_length, read_moment

DAYS = ("days", "extra days", "extension days", "延期天数", "天数")
HOURS = ("hours", "extra hours", "extension hours", "延期小时数")
DUE = (
    *("extension", "extended to", "extended until", "until", "deadline", "new deadline", "due"),
    *("due date", "new due date", "延期", "延期至", "延期到", "延长至", "截止时间", "截止日期"),
    *("新截止时间", "新截止日期", *DAYS, *HOURS),
)
HANDED_IN = (
    *("handed in", "submitted", "submitted at", "submission time", "received", "timestamp"),
    *("提交时间", "提交日期", "上交时间", "收到时间", "收件时间"),
)
EITHER = ("time", "date", "when", "时间", "日期")
ZONES = ("zone", "time zone", "时区")
CLOCKS = ("time", "time of day", "时间")


class TimeSheet:
    def __init__(
        self, table: Table, column: str | None, handed_in: bool, defaults: Defaults
    ) -> None:
        self.table, self.handed_in, self.defaults = table, handed_in, defaults
        self.column = table.column(column) if column else self._find_column()
        self.problems: list[str] = []
        self._zones = table.find(*ZONES)
        self._clocks = [at for at in table.find(*CLOCKS) if at == self.column + 1]
        self._unit = next((u[0] for u in (DAYS, HOURS) if self.column in table.find(*u)), "")

    def times(self, students: Ids, deadline: datetime) -> Iterator[tuple[str, str, datetime]]:
        """Yield each row's place, student and time in UTC. Bad rows go to `problems`."""
        whose, seen = owners(self.table, students), dict[str, tuple[int, datetime]]()
        for row in sorted([*self.table.rows, *self.table.others], key=lambda row: row.number):
            if row.cell(self.column).is_empty:
                continue  # a whole class list may have a time for only a few
            try:
                if (student := whose.get(row.number)) is None:
                    id = row.text(self.table.id_column)
                    raise Refused(f"There is no student {id!r}." if id else "It has no id.")
                moment = self._time(row, deadline)
                number, first = seen.setdefault(student, (row.number, moment))
                if first != moment:
                    raise Refused(f"Row {number} has another time for {student}.")
            except Refused as cause:
                self.problems.append(f"Row {row.number}: {cause}")
            else:
                yield f"Row {row.number}", student, moment

    def _find_column(self) -> int:
        table = self.table
        found = table.find(*(HANDED_IN if self.handed_in else DUE))
        if not found and not self.handed_in and (other := table.find(*HANDED_IN)):
            raise Refused(
                f"Column {table.label(other[0])} of {table.name} seems to say when work came in. "
                "If it does, add --handed-in. If it has extensions, name it with --column."
            )
        found = found or table.find(*EITHER)
        if len(found) == 2 and found[1] == found[0] + 1 and found[1] in table.find(*CLOCKS):
            return found[0]
        if len(found) != 1:
            choices = ", ".join(map(table.label, found or table.titles))
            raise Refused(
                f"Which column of {table.name} has the times? Give its title or its letter with "
                f"--column. {choices}".strip()
            )
        return found[0]

    def _time(self, row: Row, deadline: datetime) -> datetime:
        cell, defaults = row.cell(self.column), self.defaults
        if not cell.text:
            raise Refused("Its formula has no result. Open the sheet, and save it again.")
        is_a_number = re.fullmatch(r"\+?[\d.]+", cell.text)
        length = read_length(cell.text + self._unit if is_a_number else cell.text)
        if length is not None and not self.handed_in:
            return deadline + length
        if zone := next(filter(None, map(row.text, self._zones)), ""):
            defaults = replace(defaults, zone=zone)
        if clock := next(filter(None, (_clock(row.cell(at)) for at in self._clocks)), ""):
            defaults = replace(defaults, time_of_day=clock)
        return stored(read_moment(cell, defaults))


def _clock(cell: Cell) -> str:
    return f"{cell.value:%H:%M:%S}" if isinstance(cell.value, time) else cell.text
