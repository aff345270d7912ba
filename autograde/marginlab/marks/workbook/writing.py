"""One marker's share as an Excel workbook, with a sheet for each question."""

import io
import re
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter

from marginlab.course import rubric
from marginlab.course.assignment_plan import AssignmentPlan, id_in

from ..pictures import EMBEDDED
from .shares import MOST_LINES, PICTURE, WIDTH, Column, Row, Share, fit, lines_of

KEY, ANSWER, MARK, COMMENT, NOTE = "Key", "Answer", "Mark", "Comment", "Note"
OPENING = "Question", "Model answer", "What to do"  # the rows above the table
WIDTHS = {KEY: 13, ANSWER: WIDTH, MARK: 8, COMMENT: 36, NOTE: 36}
ITEM_WIDTH = 20
HEADER_ROW = 4
LINE = 15  # points
MOST_FROZEN_LINES = 18  # more would leave no room for answers on a laptop's screen
GREY, BLUE, YELLOW = (PatternFill("solid", fgColor=c) for c in ("E4E7EB", "EDF6FC", "FFFBEA"))
RULE = Side("thin", color="C9CED4")


def workbook(plan: AssignmentPlan, share: Share) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "marginlab"
    for cell, items in share.items.items():
        sheet = book.create_sheet(
            re.sub(r"[^\w-]", "_", cell if len(cell) <= 28 else id_in(cell))[:28]
        )
        _fill(sheet, plan, cell, items, [row for row in share.rows if row.cell == cell])
    book.save(data := io.BytesIO())
    return data.getvalue()


def _fill(
    sheet: Any, plan: AssignmentPlan, cell: str, items: list[Column], rows: list[Row]
) -> None:
    titles = [KEY, ANSWER, *(item.title for item in items), MARK, COMMENT, NOTE]
    widths = [WIDTHS.get(title, ITEM_WIDTH) for title in titles]
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width + 2
    lines = 0
    for number, (label, text) in enumerate(
        zip(OPENING, _opening(plan, cell, bool(items)), strict=True), 1
    ):
        last = len(titles) - 2
        _put(sheet.cell(number, 1), label, BLUE, is_bold=True)
        _put(sheet.cell(number, 2), text, BLUE)
        sheet.merge_cells(start_row=number, end_row=number, start_column=2, end_column=last)
        lines += _set_height(sheet, number, [text], [sum(widths[1:last])])
    for column, title in enumerate(titles, 1):
        _put(sheet.cell(HEADER_ROW, column), title, GREY, is_bold=True)
    lines += _set_height(sheet, HEADER_ROW, titles, [width - 2 for width in widths])
    for number, row in enumerate(rows, HEADER_ROW + 1):
        many = f"{len(row.versions)} students gave this answer." if len(row.versions) > 1 else ""
        texts = [row.key, row.text, *[""] * len(items), "", row.comment]
        texts.append(f"{many}\n{row.note}".strip())
        for column, (title, text) in enumerate(zip(titles, texts, strict=True), 1):
            _put(sheet.cell(number, column), text, None if title in (KEY, ANSWER, NOTE) else YELLOW)
        _set_height(sheet, number, texts, widths)
    if lines <= MOST_FROZEN_LINES:
        sheet.freeze_panes = sheet.cell(HEADER_ROW + 1, 1)
    corner = sheet.cell(HEADER_ROW + len(rows), len(titles)).coordinate
    sheet.auto_filter.ref = f"A{HEADER_ROW}:{corner}"  # its buttons sort whole rows
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def _opening(plan: AssignmentPlan, cell: str, has_items: bool) -> list[str]:
    points = next(one.points for one in plan.source if one.id == cell)
    how = f"Type a mark from 0 to {points:g} under {MARK}."
    if has_items:
        how = (
            f"Under each item, type y if the answer has it and n if not. Leave {MARK} empty, or"
            f" type a mark from 0 to {points:g} there in place of the items' sum."
        )
    return [
        _plain(rubric.question_of(plan, cell)),
        _plain(rubric.model_answer_of(plan, cell)),
        f"{how} The student reads your comment. Save the file as .xlsx.",
    ]


def _plain(markdown: str) -> str:
    text = EMBEDDED.sub("", markdown)
    text = re.sub(r"\n\n+", "\n", re.sub(r"\A#+ ", "", text))
    return fit(text) + "\n[Ask the instructor for this picture.]" * bool(PICTURE.search(text))


def _put(cell: Any, text: str, fill: PatternFill | None, is_bold: bool = False) -> None:
    if text:
        cell.value = text
        cell.data_type = "s"  # openpyxl would take a text that starts with = for a formula
    cell.number_format = "@"  # what is typed stays text too, so that 1/2 becomes no date
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    cell.font = Font(name="Calibri", size=11, bold=is_bold)
    cell.border = Border(RULE, RULE, RULE, RULE)
    if fill:
        cell.fill = fill


def _set_height(sheet: Any, number: int, texts: list[str], widths: list[int]) -> int:
    """Make a row tall enough for its texts, and return its number of lines."""
    lines = min(MOST_LINES, max(map(lines_of, texts, widths)))
    sheet.row_dimensions[number].height = LINE * (lines + 0.6)
    return lines
