"""A student's id as a spreadsheet holds it, and the ways in which a spreadsheet damages one."""

import re
import unicodedata
from datetime import date, time

from .cells import Cell

INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060\ufeff]")  # pasted from a web page
EXACT_DIGITS = 15  # Excel turns every later digit of a number into 0
AS_TEXT = "Get the list again, and set the column's format to Text before the ids go into it."


def id_text(cell: Cell) -> str:
    """Return the id in a cell, with the zeros that a format such as 000000 shows before it."""
    text = INVISIBLE.sub("", unicodedata.normalize("NFKC", cell.text))
    # People guard a number as ="007" or '007, and pandas writes 7.0.
    text = re.sub(r"""^="(.*)"$|^'(.*)$""", r"\1\2", text).strip()
    if re.fullmatch(r"[0-9]+([.,]00?)?|[0-9]{1,3}([, ][0-9]{3})+(\.00?)?", text):
        text = re.sub(r"[.,]00?$|[, ]", "", text)
    zeros = re.fullmatch(r"(0+)(_.|;.*)*", cell.format)
    return text.zfill(len(zeros[1])) if zeros and isinstance(cell.value, int | float) else text


def id_key(id: str) -> str:
    """Return what all ways to write an id share, in a sheet or as a folder's name.

    Case and a number's leading zeros do not count.
    """
    text = id_text(Cell(id.strip().removeprefix("#"))).casefold()  # Brightspace writes #007
    return (text.lstrip("0") or "0") if text.isdecimal() else student_id(text)


def student_id(name: str) -> str:
    """Return the name without what a path, or nbgrader's globs and lists, would read as syntax."""
    safe = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFC", name).strip())
    return re.sub(r"^[.@-]|\.$", "_", safe)


def damage(cell: Cell) -> str:
    """Return the end of a sentence on what has become of the id in a cell, if it is lost."""
    if cell.is_error:
        return f"has the error {cell.text} in place of an id."
    if isinstance(cell.value, date | time):
        return f"has a date in place of an id. {AS_TEXT}"
    if re.fullmatch(r"\d([.,]\d+[eE]\+?|[eE]\+)\d+", cell.text):
        return (
            f"has {cell.text}: a spreadsheet has shortened the id, and digits are lost. {AS_TEXT}"
        )
    if isinstance(cell.value, int | float) and cell.value >= 10**EXACT_DIGITS:
        return f"has an id as a number, of which Excel keeps only {EXACT_DIGITS} digits. {AS_TEXT}"
    return ""
