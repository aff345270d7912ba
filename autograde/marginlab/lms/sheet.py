"""Read the grade sheet that an instructor downloaded, and tell which system it is from."""

import csv
from dataclasses import dataclass

from marginlab.errors import Refused
from marginlab.sheets.delimited import Delimited, decode, split

from .layout import Layout, Rows
from .systems import SYSTEMS

HEADER_WITHIN = 10  # rows, as people put a title above it and Excel a "sep=;"


@dataclass(frozen=True)
class Sheet:
    system: str
    encoding: str
    table: Delimited
    top: int  # the header's place in the table
    header: list[str]
    rows: Rows  # below the header: stripped, padded to its width, and without the blank ones
    layout: Layout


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
