"""Whether an answer that looks blank, or that lacks a file, may be somewhere else in the work.

The two public functions return the reason to ask a person, in words for the instructor, or "".
"""

import difflib
import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

from marginlab.course.notebook import Cell
from marginlab.course.parsing import seems_to_bind, words

from .attempts import Attempt
from .doubts import ENTER_IT
from .history import History
from .readings import Work
from .writing import Writing, prose_in


def doubt_of_a_blank(
    best: Attempt, history: History, stubs: list[Cell], work: Work, writing: Writing
) -> str:
    """`stubs` are the hand-out's cells for this answer."""
    names = best.test.names
    lacking = names if best.mark.blank else names.intersection(best.trace.missing)
    # An answer that could not be parsed, or that raised an error, has been seen.
    broken = {name for one in history.statements if one.failure for name in one.binds}
    lacking = lacking - broken - _typed_in(best, history)
    if not lacking:
        return ""
    near = [cell for stub in stubs for cell in writing.near.get(stub.id, ())]
    unbroken = (_without(cell, names & broken) for cell in near)
    has_new_code = best.mark.blank and any(_is_an_answer(cell, stubs) for cell in unbroken)
    has_prose = any(prose_in(_without(cell, names - lacking), work) for cell in near)
    is_named = any(_names(note.text, name) for note in writing.notes for name in lacking)
    if has_new_code or has_prose or is_named or _is_misspelt(lacking, work):
        return f"An answer looks blank, but there is text or code that may be for it. {ENTER_IT}"
    if work.unread:
        return f"An answer looks blank, but it may be in a file beside the notebook. {ENTER_IT}"
    return ""


def doubt_of_a_file(best: Attempt, work: Work) -> str:
    """A file may have been renamed on its way here, or be named as only Windows would find it."""
    failures = [*best.trace.failures, *(one.failure for one in best.statements())]
    errors = {failure.error for failure in failures if failure}
    lacks_a_file = "FileNotFoundError" in errors and work.files
    has_unread_code = any(name.endswith((".py", ".ipynb")) for name in work.unread)
    if lacks_a_file or ("NameError" in errors and has_unread_code):
        return f"An answer lacks something that may be in one of the student's files. {ENTER_IT}"
    return ""


def _typed_in(best: Attempt, history: History) -> set[str]:
    """Return the typed answers that have a value. A part is blank until all of its names do."""
    model = best.test.model
    last = {name: one.source for one in history.statements for name in one.binds}
    given = {name for name, source in last.items() if not re.search(r"= *\.\.\.", source)}
    return given & model.values.keys() if model.records else set()


def _is_an_answer(cell: Cell, stubs: list[Cell]) -> bool:
    is_in_place = any(cell.id == stub.id for stub in stubs) or "def " in cell.text
    return is_in_place and not words(cell.text) <= words(" ".join(stub.text for stub in stubs))


def _without(cell: Cell, answered: Collection[str]) -> Cell:
    """Return a cell without the lines that set those names: their comments are about them."""
    lines = (line for line in cell.text.split("\n") if seems_to_bind(line).isdisjoint(answered))
    return replace(cell, text="\n".join(lines))


def _names(text: str, name: str) -> bool:
    """Whether a text has this name. One such as `intercept` is an ordinary word too."""
    pattern = rf"\b{name}\b" if "_" in name else rf"\b{name} *[=(`]"
    return bool(re.search(pattern, unicodedata.normalize("NFKC", text), re.ASCII))


def _is_misspelt(lacking: Collection[str], work: Work) -> bool:
    own = (cell for cell in work.cells if work.plan.is_own(cell))
    unknown = {name for cell in own for name in seems_to_bind(cell.text)} - {*work.graded_names}
    for name in lacking:
        # `x1` beside `x2` is another variable, and no slip.
        digits = re.findall(r"\d", name)
        alike = [one.lower() for one in unknown if re.findall(r"\d", one) == digits]
        if difflib.get_close_matches(name.lower(), alike, 1, 0.85):
            return True
    return False
