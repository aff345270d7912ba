"""The rows that a marker has filled in. Rows are known by their keys, and columns by their titles.

So sorting, a moved or added column and a renamed sheet all do no harm.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, time, timedelta
from pathlib import Path

from marginkit.wording import clip
from marginlab.course.rubric_line import NUMBER, number
from marginlab.errors import Refused
from marginlab.sheets.cells import EMPTY, Cell, Line, letter
from marginlab.sheets.workbooks import read_bytes, read_workbook

from .shares import Column, Row, Share
from .writing import ANSWER, COMMENT, KEY, MARK, OPENING

LONGEST_COMMENT = 5000
# An x is in neither list: it is a tick in some countries, and "wrong" in others.
YES, NO = {"y", "yes", "true", "✓", "✔", "√", "是"}, {"n", "no", "false", "✗", "✘", "否"}

Keys = Mapping[str, tuple[Share, Row]]


@dataclass(frozen=True)
class Filled:
    where: str  # the file, the sheet and the row
    share: Share
    row: Row
    ticks: tuple[str, ...] | None
    score: float | None  # None where the ticks give it
    comment: str


def read(path: Path, keys: Keys) -> tuple[list[Filled], list[str]]:
    """Return a workbook's filled rows, and a sentence for each that cannot be read.

    Raises Refused for a file that is no workbook of this assignment.
    """
    filled: list[Filled] = []
    problems: list[str] = []
    is_ours = False
    for sheet in read_workbook(read_bytes(path), path.name):
        where, lines = f"{path.name}, sheet {sheet.name}", sheet.lines
        has_keys = any(_key(cell) in keys for line in lines.values() for cell in line.values())
        is_ours |= has_keys
        header = next((n for n, line in lines.items() if _has_titles(line)), None)
        if header is None:
            problems += [f"{where}: the titles {KEY} and {ANSWER} are gone."] * has_keys
            continue
        top = lines.pop(header)
        titles = [_key(top.get(column, EMPTY)) for column in range(max(top) + 1)]
        for at, line in lines.items():
            try:
                filled += _filled(f"{where}, row {at}", _Line(titles, line, at), keys)
            except _BadSheet as cause:
                problems.append(f"{where}: {cause}")
                break
            except Refused as cause:
                problems.append(f"{where}, row {at}: {cause}")
    if not is_ours:
        raise Refused(f"{path.name} has no row of a workbook that was written for this assignment.")
    return filled, problems


class _BadSheet(Refused):
    """A fault that every row of the sheet has."""


@dataclass(frozen=True)
class _Line:
    titles: list[str]
    cells: Line
    number: int

    def cell(self, title: str) -> Cell:
        if self.titles.count(_title(title)) != 1:
            raise _BadSheet(f"it must have one column with the title {title!r}.")
        return self.cells.get(self.titles.index(_title(title)), EMPTY)

    def typed(self, title: str) -> str:
        """Return what the marker typed under a title."""
        cell = self.cell(title)
        if cell.is_formula:
            raise self.bad(title, "is a formula. Type the value itself")
        is_date = isinstance(cell.value, date | time | timedelta)
        if is_date or cell.is_error or "%" in cell.format:
            raise self.bad(title, "has become a date, an error or a percentage. Type it again")
        return cell.text

    def bad(self, title: str, why: str) -> Refused:
        return Refused(f"{letter(self.titles.index(_title(title)))}{self.number} {why}.")


def _filled(where: str, line: _Line, keys: Keys) -> Iterator[Filled]:
    """Yield a row's entry, or nothing if the marker has not got to it."""
    if (key := _key(line.cell(KEY))) not in keys:
        if line.cell(ANSWER).text and key not in map(_title, (KEY, *OPENING)):
            raise line.bad(KEY, "has no key of this assignment's workbooks")
        return
    share, row = keys[key]
    items, comment = share.items[row.cell], line.typed(COMMENT)
    if not (line.typed(MARK) or any(line.typed(item.title) for item in items)):
        if comment and comment.split() != row.comment.split():
            raise Refused("it has a comment, but no mark.")
        return
    if line.cell(ANSWER).text.split() != row.text.split():
        raise line.bad(ANSWER, "is not this key's answer. It was edited, or sorted without its row")
    if len(comment) > LONGEST_COMMENT:
        raise line.bad(COMMENT, f"has more than {LONGEST_COMMENT} characters")
    ticks, score = None, _number(line.typed(MARK))
    if line.typed(MARK) and score is None:
        raise line.bad(MARK, f"has {clip(line.typed(MARK), 30)!r}, which is no mark")
    if any(line.typed(item.title) for item in items):
        met = [item for item in items if _is_met(line, item)]
        ticks = tuple(item.id for item in met)
        if score is not None and abs(score - sum(item.worth for item in met)) < 1e-6:
            score = None  # so that it follows the items' worths
    yield Filled(where, share, row, ticks, score, comment)


def _is_met(line: _Line, item: Column) -> bool:
    typed = line.typed(item.title)
    value = _number(typed)
    # Under an item that is worth 2, a 1 could mean half of it.
    if typed.lower() in YES or (value and value in (item.worth, max(item.worth, 1))):
        return True
    if typed.lower() in NO or value == 0:
        return False
    raise line.bad(item.title, f"has {clip(typed, 30)!r}. Type y or n" if typed else "is empty")


def _number(typed: str) -> float | None:
    typed = re.sub("[，。．]", ".", typed)  # as a Chinese keyboard types a decimal point
    return number(typed) if re.fullmatch(NUMBER, typed) else None


def _title(text: str) -> str:
    return "".join(text.split()).lower()


def _key(cell: Cell) -> str:
    return _title(cell.text)


def _has_titles(line: Line) -> bool:
    return {_title(KEY), _title(ANSWER)} <= set(map(_key, line.values()))
