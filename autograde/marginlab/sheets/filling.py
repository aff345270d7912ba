"""Put marks into a copy of the instructor's own sheet, and keep all else that it has."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from marginlab.errors import Refused

from .cells import Cell, Value, letter, title_key
from .delimited import decode, read_delimited
from .editing import edited
from .formulas import Place, outdated
from .table import Row, Table
from .workbooks import is_workbook, read_workbook

EXCUSED = {"ex", "excused", "exempt", "免修", "免交", "免做", "免"}


@dataclass(frozen=True)
class Entries:
    """What goes into one column."""

    title: str  # which finds the column, or heads a new one
    values: Mapping[str, Value]  # by student. None leaves a cell as it is, and "" empties it.
    asked: str | None = None  # the title or letter that the instructor gave
    is_a_note: bool = False


@dataclass
class Changes:
    """What became of one column."""

    column: int
    label: str
    is_new: bool
    written: int = 0
    replaced: dict[str, str] = field(default_factory=dict)  # what a student's cell had before
    kept: dict[str, str] = field(default_factory=dict)  # what it still has, for want of a mark


@dataclass(frozen=True)
class Copy:
    data: bytes
    changes: list[Changes]
    outdated: int  # the formulas that read the new marks


def title_words(title: str) -> list[str]:
    return [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", title.casefold())]


def short_name(assignment: str) -> str:
    """Return ps1 for ps1-margins. A column "PS 1" is then its own, and "PS1 quiz" is not."""
    return re.sub(r"(?<=\d)[-_ ]\D.*", "", assignment)


def is_excused(cell: Cell) -> bool:
    return title_key(cell.text) in EXCUSED


def column_for(table: Table, title: str, asked: str | None = None) -> int | None:
    """Return the column that was asked for, or else the one with this title, if there is one."""
    if asked is not None:
        return table.column(asked)
    for wanted in title_words(title), title_words(short_name(title)):
        found = [
            column
            for column, text in table.titles.items()
            if wanted in map(title_words, [text, *text.splitlines()])
        ]
        if len(found) > 1:
            raise Refused(
                f"More than one column of {table.name} fits {title!r}: "
                f"{', '.join(map(table.label, found))}. Rename one, or name one with --column."
            )
        if found:
            return found[0]
    return None


def fill(
    data: bytes,
    encoding: str | None,
    table: Table,
    rows: Mapping[str, Row],
    columns: Sequence[Entries],
) -> Copy:
    """Return a copy of the file `data`, in which `table` has the entries in the students' rows."""
    values: dict[Place, Value] = {}
    changes = _columns(table, columns)
    for entries, change in zip(columns, changes, strict=True):
        if change.is_new and table.header:
            values[table.header, change.column] = entries.title
        for student, row in rows.items():
            old, new = row.cell(change.column), entries.values.get(student)
            if new is None and change.is_new:
                new = ""  # so that the cell gets the table's borders
            if new is None or is_excused(old):
                change.kept |= {student: old.text} if old.text else {}
                continue
            if old.is_formula or old.text.startswith("="):
                raise Refused(
                    f"{table.name}: cell {letter(change.column)}{row.number} has a formula, which "
                    "a mark would replace. Name another column with --column, or empty this one."
                )
            if old.text and not _is_same(old, new):
                change.replaced[student] = old.text
            change.written += new != ""
            values[row.number, change.column] = new
    if not is_workbook(data):
        text = read_delimited(data, encoding, table.file).with_values(values)
        return Copy(text.encode(decode(data, encoding)[1], "replace"), changes, 0)
    sheets = read_workbook(data, table.file)
    stale = outdated(sheets, table.worksheet.name, [change.column for change in changes])
    return Copy(
        edited(data, table.worksheet, values, stale), changes, sum(map(len, stale.values()))
    )


def _columns(table: Table, columns: Sequence[Entries]) -> list[Changes]:
    """Give each of the entries a column: its own, or a new one to the right of all others."""
    free = table.worksheet.width
    taken, changes = {table.id_column: "the ids"}, []
    for entries in columns:
        if (column := column_for(table, entries.title, entries.asked)) is None:
            if len(columns) > 1 and not table.header:
                raise Refused(f"{table.name} needs a header, to show which column is which.")
            changes.append(Changes(free, f"{letter(free)} ({entries.title})", is_new=True))
            free += 1
        elif column in taken:
            raise Refused(
                f"Column {table.label(column)} of {table.name} cannot have both "
                f"{taken[column]} and {entries.title}."
            )
        else:
            changes.append(Changes(column, table.label(column), is_new=False))
        taken[changes[-1].column] = entries.title
    return changes


def _is_same(old: Cell, new: Value) -> bool:
    if isinstance(new, str):
        return old.text == new
    try:
        return float(old.text.replace(",", ".")) == new
    except ValueError:
        return False
