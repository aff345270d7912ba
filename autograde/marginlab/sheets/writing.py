"""Write rows as a new CSV file or a new workbook. In both, text stays text."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from rich.cells import cell_len

from .cells import letter
from .delimited import as_text
from .workbooks import storable

WIDEST_COLUMN = 60  # characters


def to_csv(rows: Iterable[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, line) for line in _lines(rows))
    # Excel needs the byte-order mark to read names in any other alphabet.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")


def to_workbook(rows: Iterable[dict[str, Any]]) -> bytes:
    header, *lines = _lines(rows)
    book = Workbook(write_only=True)
    book.properties.creator = "marginlab"
    sheet = book.create_sheet("Marks")
    for column, values in enumerate(zip(header, *lines, strict=True)):
        widest = max(24 if isinstance(one, datetime) else cell_len(str(one)) for one in values)
        sheet.column_dimensions[letter(column)].width = min(widest + 4, WIDEST_COLUMN)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{letter(len(header) - 1)}{len(lines) + 1}"
    titles = [_cell(sheet, title) for title in header]
    for title in titles:
        title.font = Font(name="Calibri", size=11, bold=True)
    sheet.append(titles)
    for line in lines:
        sheet.append([_cell(sheet, value) for value in line])
    book.save(data := io.BytesIO())
    return data.getvalue()


def _lines(rows: Iterable[dict[str, Any]]) -> list[list[Any]]:
    """Return a header with every key of the rows, and then each row's values in that order."""
    rows = list(rows)
    header = list(dict.fromkeys(column for row in rows for column in row))
    return [header, *([row.get(column) for column in header] for row in rows)]


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, datetime):
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = 'yyyy-mm-dd hh:mm:ss "UTC"'
    elif isinstance(value, str) and value:
        cell = WriteOnlyCell(sheet, storable(value))
        # Else =1+1 would be a formula to openpyxl, and to Excel once the cell is edited.
        cell.data_type, cell.number_format = "s", "@"
    else:
        return None if value == "" else value
    return cell
