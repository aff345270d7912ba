"""Which of a workbook's formulas may give another result once some of its cells have changed."""

import re
from collections.abc import Iterable

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils import range_boundaries

from .cells import Worksheet

Place = tuple[int, int]  # a row's number and a column
Columns = tuple[str, range]  # a worksheet's name in lower case, and some of its columns
# These work out for themselves which cells they read.
ROAMING = re.compile(r"\b(INDIRECT|OFFSET|ANCHORARRAY)\(", re.IGNORECASE)


def outdated(sheets: list[Worksheet], name: str, columns: Iterable[int]) -> dict[str, set[Place]]:
    """Return, by worksheet, the formulas that depend on these columns of the worksheet `name`."""
    waiting = {
        (sheet.name, number, column): _sources(cell.formula, sheet.name)
        for sheet in sheets
        for number, line in sheet.lines.items()
        for column, cell in line.items()
        if cell.is_formula
    }
    found: dict[str, set[Place]] = {}
    changed = {(name.casefold(), column) for column in columns}
    while changed:
        hit = [place for place, sources in waiting.items() if _reads(sources, changed)]
        for worksheet, number, column in hit:
            found.setdefault(worksheet, set()).add((number, column))
            del waiting[worksheet, number, column]
        changed = {(worksheet.casefold(), column) for worksheet, _, column in hit}
    return found


def _reads(sources: list[Columns] | None, changed: set[tuple[str, int]]) -> bool:
    if sources is None:
        return True
    return any(name == own and at in span for name, at in changed for own, span in sources)


def _sources(formula: str, own: str) -> list[Columns] | None:
    """Return the columns that a formula reads, or None if they could be any, as with a name."""
    if ROAMING.search(formula):
        return None
    sources = []
    try:
        for token in Tokenizer(formula).items:
            if token.subtype == Token.RANGE:
                name, _, area = token.value.rpartition("!")
                first, _, last, _ = range_boundaries(area)
                is_a_name = not re.search(r"[\d:]", area)
                if first is None or last is None or is_a_name or ":" in name:
                    return None
                name = name.strip("'").replace("''", "'") or own
                sources.append((name.casefold(), range(first - 1, last)))
    except (TokenizerError, ValueError, IndexError):
        return None
    return sources
