"""Read the grade sheet that an instructor downloaded, and tell which system it is from."""

import csv
from dataclasses import dataclass

from marginlab.errors import Refused
from marginlab.sheets.cells import EMPTY, Worksheet, title_key
from marginlab.sheets.delimited import Delimited, decode, read_delimited, split
from marginlab.sheets.workbooks import is_workbook, read_workbook

from .layout import Layout, Rows
from .systems import SYSTEMS

HEADER_WITHIN = 10  # rows, as people put a title above it and Excel a "sep=;"
# Titles that only an LMS writes. A sheet with one is an LMS's, even if it is too damaged to read.
LMS_TITLES = {"sisloginid", "sisuserid", "gradecanbechanged", "endoflineindicator"}
OWN_SHEET = "If it is your own sheet and not for an upload, name its ids with --id-column."


@dataclass(frozen=True)
class Sheet:
    system: str
    encoding: str
    table: Delimited
    top: int  # the header's place in the table
    header: list[str]
    rows: Rows  # below the header: stripped, padded to its width, and without the blank ones
    layout: Layout


def lms_sheet(data: bytes, encoding: str | None, name: str) -> Sheet | None:
    """Return the sheet in the file called `name` if it is an LMS's, and None if it is another.

    Raises Refused for an LMS's sheet from which no safe upload can be made.
    """
    if is_workbook(data):
        for sheet in read_workbook(data, name):
            found = _recognise(_as_delimited(sheet), "utf-8")
            if not sheet.is_hidden and (_is_downloaded(found) or _has_lms_titles(sheet)):
                raise Refused(
                    f"{name} looks like an LMS's sheet that was saved as a workbook. For an upload,"
                    f" give the CSV file as it was downloaded. {OWN_SHEET}"
                )
        return None
    table = read_delimited(data, encoding, name)
    if _is_downloaded(_recognise(table, "utf-8")) or _has_lms_titles(table.worksheet()):
        return read_sheet(data, encoding)
    return None


def _is_downloaded(sheet: Sheet | None) -> bool:
    """Anyone may call two columns Student and ID, so it takes the LMS's columns of marks too."""
    return sheet is not None and bool(sheet.layout.columns)


def _has_lms_titles(sheet: Worksheet) -> bool:
    top = list(sheet.lines.values())[:HEADER_WITHIN]
    return any(title_key(cell.text) in LMS_TITLES for line in top for cell in line.values())


def _as_delimited(sheet: Worksheet) -> Delimited:
    lines = sheet.lines.values()
    rows = [[line.get(at, EMPTY).text for at in range(max(line) + 1)] for line in lines]
    return Delimited(",", rows, [])


def read_sheet(data: bytes, encoding: str | None = None) -> Sheet:
    """Read a sheet with the delimiter under which some row is a system's header."""
    text, encoding = decode(data, encoding)
    found, trouble = [], ""
    for delimiter in ",;\t":
        try:
            found.append(_recognise(split(text, delimiter), encoding))
        except csv.Error as error:
            if text.count(delimiter) == max(map(text.count, ",;\t")):
                trouble = f" Its quotation marks do not pair up: {error}."
    sheet = max(filter(None, found), key=lambda sheet: len(sheet.header), default=None)
    if sheet is None:
        raise Refused(
            "The sheet cannot be read as a Canvas gradebook export, a Moodle grading worksheet "
            f"marked in points, or a Blackboard Grade Center download. It needs its students, "
            f"and its header and columns as they were downloaded.{trouble}"
        )
    for row in sheet.rows:
        if any(cell.strip() for cell in sheet.table.rows[row][len(sheet.header) :]):
            raise Refused(f"Row {row + 1} of the sheet has more cells than its header.")
    return sheet


def _recognise(table: Delimited, encoding: str) -> Sheet | None:
    stripped = {row: [cell.strip() for cell in cells] for row, cells in enumerate(table.rows)}
    stripped = {row: cells for row, cells in stripped.items() if any(cells)}
    # A header has more to say than a title above it, which Moodle's shape would accept as well.
    tops = sorted(list(stripped)[:HEADER_WITHIN], key=lambda top: -len(set(stripped[top]) - {""}))
    for top in tops:
        header = stripped[top]
        rows = {
            row: (cells + [""] * len(header))[: len(header)]
            for row, cells in stripped.items()
            if row > top
        }
        for system in reversed(SYSTEMS):
            if layout := system.layout(header, rows):
                return Sheet(system.NAME, encoding, table, top, header, rows, layout)
    return None
