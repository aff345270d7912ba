"""Read the worksheets of an .xlsx file, or say what else the file is."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import openpyxl

from marginlab.course.limits import MB
from marginlab.errors import Refused

from .cells import EMPTY, Cell, Line, Worksheet

LARGEST_MB, LARGEST_UNPACKED_MB = 20, 60
MOST_ROWS, MOST_CELLS = 100_000, 1_000_000
LAST_ROW, LONGEST_TEXT = 1_048_576, 32_767  # in Excel
WIDEST_AREA = 20 * MOST_CELLS  # counting the gaps to the left of each row's last cell
ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SAVE_AS = "Open it, and save it as an Excel workbook (.xlsx) with no password."
TRIM = "Empty cells count if they have a format. Copy the table alone into a new workbook."
OTHER_FORMATS = {
    "content.xml": "an OpenDocument file (.ods)",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "Index/Document.iwa": "a file of Apple's Numbers",
    "word/document.xml": "a Word document",
}


def read_bytes(path: Path) -> bytes:
    """Return the content of a sheet's file. Raises Refused if it is missing or too large."""
    if not path.is_file():
        raise Refused(f"There is no {path}.")
    if path.stat().st_size > LARGEST_MB * MB:
        raise Refused(f"{path.name} is larger than {LARGEST_MB} MB.")
    return path.read_bytes()


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_OFFICE))


def storable(text: str) -> str:
    """Return text as a workbook can hold it. Excel would read _x0041_ as the letter A."""
    text = re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "", text[:LONGEST_TEXT])
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)


def read_workbook(data: bytes, name: str) -> list[Worksheet]:
    """Return the worksheets of the file called `name`. Raises Refused if it is no .xlsx file."""
    if data.startswith(OLD_OFFICE):
        is_locked = "EncryptedPackage".encode("utf-16-le") in data
        what = "is protected by a password" if is_locked else "is in Excel's old format, .xls"
        raise Refused(f"{name} {what}. {SAVE_AS}")
    try:
        _check_parts(data, name)
        sheets = _worksheets(data, name, results=False)
        if any(
            cell.is_formula for s in sheets for line in s.lines.values() for cell in line.values()
        ):
            _add_results(sheets, _worksheets(data, name, results=True))
    except Refused:
        raise
    except Exception:  # openpyxl lets out whatever its zip and XML readers raise
        raise Refused(f"{name} cannot be read as a workbook. {SAVE_AS}") from None
    return sheets


def _check_parts(data: bytes, name: str) -> None:
    """Refuse what would take long to read. Counting tags is much quicker than parsing them."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part in OTHER_FORMATS.keys() & archive.namelist():
            raise Refused(f"{name} is {OTHER_FORMATS[part]}. {SAVE_AS}")
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED_MB * MB:
            raise Refused(f"{name} unpacks to more than {LARGEST_UNPACKED_MB} MB. {TRIM}")
        xml = b"".join(archive.read(part) for part in archive.namelist() if part.endswith(".xml"))
    for tag, what, most in (b"row", "rows", MOST_ROWS), (b"c", "cells", MOST_CELLS):
        tags = re.finditer(rb"<(?:\w+:)?%b[ />]" % tag, xml)
        if any(count > most for count, _ in enumerate(tags, 1)):
            raise Refused(f"{name} has more than {most:,} {what}. {TRIM}")


def _worksheets(data: bytes, name: str, results: bool) -> list[Worksheet]:
    file = io.BytesIO(data)
    # openpyxl warns of each feature of Excel's that it leaves out.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(file, read_only=True, data_only=results)) as book,
    ):
        return [
            Worksheet(sheet.title, dict(_lines(sheet, name)), sheet.sheet_state != "visible")
            for sheet in book.worksheets
        ]


def _lines(sheet: Any, name: str) -> Iterator[tuple[int, Line]]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table short
    area = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        area += len(row)
        if area > WIDEST_AREA or number > LAST_ROW:
            raise Refused(f"The cells of {name} are spread over too large an area. {TRIM}")
        cells = {column: _cell(one) for column, one in enumerate(row) if one.value is not None}
        if line := {column: cell for column, cell in cells.items() if not cell.is_empty}:
            yield number, line


def _cell(cell: Any) -> Cell:
    if cell.data_type != "f":
        return Cell(cell.value, cell.number_format, is_error=cell.data_type == "e")
    # An array formula and a data table come as objects, and only the first has a text.
    formula = cell.value if isinstance(cell.value, str) else getattr(cell.value, "text", None)
    return Cell(None, cell.number_format, formula or "=TABLE")


def _add_results(sheets: list[Worksheet], results: list[Worksheet]) -> None:
    """Give each formula its stored result. openpyxl reads either the one or the other."""
    for sheet, stored in zip(sheets, results, strict=True):
        for number, line in sheet.lines.items():
            for column, cell in line.items():
                if cell.is_formula:
                    result = stored.lines.get(number, {}).get(column, EMPTY)
                    line[column] = replace(result, formula=cell.formula)
