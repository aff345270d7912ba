"""A cell and a worksheet, in one form for CSV and for workbooks."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from openpyxl.utils import get_column_letter


@dataclass(frozen=True, slots=True)
class Cell:
    value: Any = None  # text, a number, a date or a time. For a formula, its last result
    format: str = ""  # Excel's number format
    formula: str = ""
    is_error: bool = False  # such as #N/A

    @property
    def text(self) -> str:
        """Return the value as text, without the space around it."""
        if isinstance(self.value, float):
            return f"{self.value:.6f}".rstrip("0").rstrip(".")
        return "" if self.value is None else str(self.value).replace("_x000D_", "").strip()

    @property
    def is_formula(self) -> bool:
        return bool(self.formula)

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.is_formula)


EMPTY = Cell()
Value = str | float | None  # what we write into a cell
Line = dict[int, Cell]  # the cells of a row that are not empty, by column. Column A is 0.


@dataclass(frozen=True)
class Worksheet:
    name: str  # empty for CSV
    lines: dict[int, Line]  # the rows that are not empty, by their number. The first row is 1.
    is_hidden: bool = False

    @property
    def width(self) -> int:
        """Return the number of columns up to the last that has anything in it."""
        return 1 + max((max(line) for line in self.lines.values()), default=-1)


def letter(column: int) -> str:
    """Return the name that a spreadsheet gives a column."""
    return get_column_letter(column + 1)


def title_key(title: str) -> str:
    """Return a title's letters and digits, so that `Student ID` is `student_id`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", title).casefold()))


def title_keys(title: str) -> set[str]:
    """Return the keys of a title and of its parts, as in `学号 (Student ID)` or `学号/工号`."""
    parts = re.split(r"[(/\n]|(?<=[一-鿿])\s*(?=[A-Za-z])", unicodedata.normalize("NFKC", title))
    return {title_key(part) for part in (title, *parts)} - {""}
