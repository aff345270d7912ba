"""Read delimited text, and write other rows in the same manner."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from marginlab.errors import Refused

from .cells import Cell, Value, Worksheet
from .workbooks import MOST_CELLS, MOST_ROWS, SAVE_AS, is_workbook

DELIMITERS = ",;\t，"


@dataclass(frozen=True)
class Delimited:
    delimiter: str
    rows: list[list[str]]
    sources: list[str]  # each row as it stood in the file

    def worksheet(self) -> Worksheet:
        lines = {
            number: {at: cell for at, text in enumerate(cells) if not (cell := Cell(text)).is_empty}
            for number, cells in enumerate(self.rows, 1)
        }
        return Worksheet("", {number: line for number, line in lines.items() if line})

    def with_values(self, values: Mapping[tuple[int, int], Value]) -> str:
        """Return the whole text, with new values in some cells, each by its row and its column."""
        point, changed = self._decimal_point(), defaultdict[int, dict[int, str]](dict)
        for (number, column), value in values.items():
            is_a_number = isinstance(value, int | float)
            text = f"{value:z.15g}".replace(".", point) if is_a_number else as_text(value or "")
            changed[number - 1][column] = text
        width = 1 + max((column for _, column in values), default=0)
        lines, top = list(self.sources), min(changed, default=len(self.rows))
        for row, cells in enumerate(self.rows):
            if row in changed or (row > top and 0 < len(cells) < width):
                padded = cells + [""] * (width - len(cells))
                new = [changed.get(row, {}).get(at, cell) for at, cell in enumerate(padded)]
                body = self.sources[row].rstrip("\r\n")
                lines[row] = self.write_like(row, [new]).rstrip("\r\n") + lines[row][len(body) :]
        return "".join(lines)

    def _decimal_point(self) -> str:
        return decimal_point((cell for cells in self.rows for cell in cells), self.delimiter)

    def write_like(self, model: int, rows: list[list[str]]) -> str:
        """Return `rows` as text, with the delimiter, quotes and line end of the row `model`."""
        body = self.sources[model].rstrip("\r\n")
        end = self.sources[model][len(body) :] or "\n"
        # Blackboard quotes every cell, and asks for that in an upload.
        quoted = body == self._line(self.rows[model], csv.QUOTE_ALL)
        quoting: Literal[0, 1] = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
        return "".join(self._line(cells, quoting) + end for cells in rows)

    def _line(self, cells: list[str], quoting: Literal[0, 1]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=self.delimiter, quoting=quoting).writerow(cells)
        return line.getvalue().removesuffix("\r\n")


def as_text(value: Any) -> Any:
    """Return a value that is safe in a CSV file. A spreadsheet would run a name such as =1+1."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def decimal_point(cells: Iterable[str], delimiter: str) -> str:
    """Return the sign that a sheet's own numbers use. Semicolons go with a decimal comma."""
    for cell in cells:
        if match := re.fullmatch(r"\d+([.,])\d\d?", cell):
            return match[1]
    return "," if delimiter == ";" else "."


def read_delimited(data: bytes, encoding: str | None, name: str) -> Delimited:
    """Read the file called `name` with the delimiter that splits the most of its rows."""
    text, _ = decode(data, encoding)
    if re.match(r"\s*(<[!?a-zA-Z]|MIME-Version:)", text):
        raise Refused(f"{name} is a web page or XML, whatever its name says. {SAVE_AS}")
    commonest = max(DELIMITERS, key=text.count)
    rows = max(text.count("\n"), text.count("\r"))
    if rows > MOST_ROWS or text.count(commonest) > MOST_CELLS:
        raise Refused(f"{name} has more than {MOST_ROWS:,} rows or {MOST_CELLS:,} cells.")
    found = []
    for delimiter in DELIMITERS:
        try:
            found.append(split(text, delimiter))
        except csv.Error as error:
            if delimiter == commonest:
                raise Refused(f"The quotation marks in {name} do not pair up: {error}.") from None
    return max(found, key=lambda one: sum(len(cells) > 1 for cells in one.rows))


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and the name of its encoding. A byte-order mark overrules `encoding`."""
    if is_workbook(data):
        raise Refused("The sheet is a workbook or a zip. Save it as CSV UTF-8.")
    # This tells the forms of Unicode apart, in any text that starts with a mark or in ASCII.
    name: str = json.detect_encoding(data)
    if encoding and name == "utf-8":
        name = encoding
    try:
        return data.decode(name), name
    except LookupError as error:
        raise Refused(f"--encoding {name} is not a known encoding.") from error
    except UnicodeError as error:
        raise Refused(
            f"The sheet is not {name} text. Name its encoding with --encoding, such as cp1252 or "
            "gbk, or save it as CSV UTF-8."
        ) from error


def split(text: str, delimiter: str) -> Delimited:
    """Raises csv.Error where quotes do not pair up, as rows would then run into each other."""
    # Moodle puts a student's whole online text into one cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    rows, sources, start = [], [], 0
    for cells in reader:
        rows.append(cells)
        sources.append("".join(lines[start : reader.line_num]))
        start = reader.line_num
    return Delimited(delimiter, rows, sources)
