"""Make the sheet to upload: one assignment's final marks, and nothing else that an LMS imports.

An LMS takes every cell of an upload as today's truth. Another column or row of the downloaded
sheet could undo a mark that was entered since, and in Canvas an empty cell erases one.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from marginlab.errors import Refused
from marginlab.sheets.delimited import decimal_point
from marginlab.sheets.filling import short_name, title_words

from .layout import Column, readings
from .matching import Senders, rows_of
from .sheet import Sheet


@dataclass(frozen=True)
class Filled:
    data: bytes
    column: str
    filled: list[str]  # students and groups whose mark is in the upload
    missing: list[str]  # students with work but no row
    without_work: list[str]  # the ids of rows that no student matched
    old_marks: dict[str, str]  # by id, the marks in rows that the upload leaves out
    notes: list[str]
    shared: bool  # the LMS gives each mark to a whole group
    unsafe: list[str]  # students who are left out, as their mark could replace a group's


def fill_sheet(
    sheet: Sheet,
    marks: Mapping[str, float | None],
    *,
    assignment: str,
    out_of: float,
    column: str | None = None,
    names: Mapping[str, str] | None = None,
    senders: Senders | None = None,
) -> Filled:
    """Return the upload, with a row for each mark that is not None.

    `names` are what the download calls the students or groups.
    """
    target = _choose(sheet, assignment, column)
    title = sheet.header[target.index]
    notes = [f"{title!r} {target.doubt}."] if target.doubt else []
    scale = _scale(target, title, out_of, notes)
    found = rows_of(marks, sheet.layout, names or {}, senders)
    if marks and not found.rows:
        raise Refused(
            f"None of the students, such as {next(iter(marks))}, is in the sheet's "
            f"{' or '.join(map(repr, sheet.layout.ids))} column. "
            "Is it this course's and assignment's?"
        )
    notes += found.notes
    # Work that came by mail may be from a member of any group, whose mark it would replace.
    unsafe = [id for id in found.rows if found.shared and id not in (names or {})]
    point = _decimal_point(sheet, target)
    owners = {row: student for student, rows in found.rows.items() for row in rows}
    cells = {}
    for row, student in owners.items():
        if sheet.rows[row][target.index].casefold() == "ex":
            notes.append(f"{student} is excused in the sheet, and stays so.")
        elif (mark := marks[student]) is not None and student not in unsafe:
            if not math.isfinite(mark):
                raise Refused(f"The mark of {student} is {mark}, not a number.")
            cells[row] = f"{mark * scale:z.4f}".rstrip("0").rstrip(".").replace(".", point)
    own_ids = next(iter(sheet.layout.ids.values()))
    ids = {row: id or f"row {row + 1}" for row, id in own_ids.items()}
    old = {row: sheet.rows[row][target.index] for row in ids if row not in cells}
    return Filled(
        data=_upload(sheet, target, cells),
        column=title,
        filled=list(dict.fromkeys(owners[row] for row in cells)),
        missing=[student for student in marks if student not in found.rows],
        without_work=[id for row, id in ids.items() if row not in owners],
        old_marks={ids[row]: mark for row, mark in old.items() if readings(mark)},
        notes=notes,
        shared=found.shared,
        unsafe=unsafe,
    )


def _upload(sheet: Sheet, target: Column, marks: dict[int, str]) -> bytes:
    columns = sorted({*sheet.layout.upload_columns, target.index})
    rows = []
    for row in [sheet.top, *sheet.layout.upload_rows, *sorted(marks)]:
        cells = dict(enumerate(sheet.table.rows[row]))
        if row in marks:
            cells[target.index] = marks[row]
        rows.append([cells.get(column, "") for column in columns])
    return sheet.table.write_like(sheet.top, rows).encode(sheet.encoding)


def columns_for(sheet: Sheet, assignment: str) -> list[Column]:
    """Return the columns whose title fits an assignment's name."""
    columns, wanted = sheet.layout.columns, title_words(assignment)
    found = [c for c in columns if c.title is None or title_words(c.title) == wanted]
    short = title_words(short_name(assignment))
    return found or [c for c in columns if title_words(c.title or "") == short]


def _choose(sheet: Sheet, assignment: str, asked: str | None) -> Column:
    columns = sheet.layout.columns
    if asked is not None:
        found = [c for c in columns if title_words(sheet.header[c.index]) == title_words(asked)]
        found = found or [c for c in columns if title_words(c.title or "") == title_words(asked)]
    else:
        found = columns_for(sheet, assignment)
    if len(found) != 1:
        choices = ", ".join(repr(sheet.header[c.index]) for c in found or columns) or "it has none"
        raise Refused(
            f"{'More than one' if found else 'No'} column of marks in the sheet fits "
            f"{asked or assignment!r}. Name one with --column: {choices}."
        )
    if found[0].doubt and asked is None:
        raise Refused(
            f"{sheet.header[found[0].index]!r} {found[0].doubt}. "
            "Set it to show a score, or name it with --column to write points anyway."
        )
    return found[0]


def _scale(column: Column, title: str, out_of: float, notes: list[str]) -> float:
    maxima = readings(column.maximum)
    if any(math.isclose(maximum, out_of) for maximum in maxima):
        return 1.0
    if len(maxima) > 1:
        raise Refused(
            f"The maximum of {title!r}, {column.maximum}, can mean {maxima[0]:g} or "
            f"{maxima[1]:g}. Write it in the sheet as one of those."
        )
    if column.maximum and not maxima:
        raise Refused(f"The maximum of {title!r}, {column.maximum!r}, is not a number.")
    if not maxima or not maxima[0] or not out_of:
        notes.append(f"{title!r} gives no maximum to scale to, so the marks are out of {out_of:g}.")
        return 1.0
    notes.append(f"The marks were scaled from {out_of:g} to the sheet's maximum of {maxima[0]:g}.")
    return maxima[0] / out_of


def _decimal_point(sheet: Sheet, target: Column) -> str:
    columns = [target, *sheet.layout.columns]
    numbers = [column.maximum for column in columns]
    numbers += [cells[column.index] for column in columns for cells in sheet.rows.values()]
    return decimal_point(numbers, sheet.table.delimiter)
