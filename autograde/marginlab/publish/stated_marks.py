"""The marks that a notebook's text promises, and whether its cells give them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from marginlab.course import rubric, rubric_line, self_check
from marginlab.course.notebook import Cell
from marginlab.course.rubric_line import in_print, number
from marginlab.course.self_check import STATED, TOTAL

HEADING = re.compile(r"(?m)^(#{1,6}) .*|^\*\*.*")
FENCED = re.compile(r"(?ms)^```.*?^```")
BOLD = 7  # a bold line that states marks counts as a heading below all others


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    cell: int  # its place in the notebook


def disagreements(cells: list[Cell]) -> Iterator[str]:
    """Yield a sentence for each heading, rubric and opening total that is out of date."""
    if self_check.is_announced(cells):
        cells = _unmarked(cells)
    else:
        yield from rubric.disagreements(cells)
    for heading, stated, below in _promises(cells):
        if stated != _points(below):
            points, ids = _points(below), ", ".join(cell.id for cell in below)
            yield f'The heading "{heading.text}" does not agree with the {points:g} of {ids}.'
    opening = next((cell.text for cell in cells if not cell.is_code), "")
    totals = list(TOTAL.finditer(opening))
    if totals and _points(cells) not in [number(total["number"]) for total in totals]:
        yield f'The first text cell says "{totals[0][0]}", but the cells give {_points(cells):g}.'


def for_self_check(cells: list[Cell]) -> dict[int, str]:
    """Return the new text of each cell that must change when written answers carry no marks."""
    texts = [cell.text for cell in cells]
    for heading, _, below in _promises(cells):
        if any(cell.is_manual for cell in below):
            restated = _restated(heading.text, _points(_unmarked(below)))
            texts[heading.cell] = texts[heading.cell].replace(heading.text, restated)
    before, after = _points(cells), in_print(_points(_unmarked(cells)))
    opening = next((place for place, cell in enumerate(cells) if not cell.is_code), 0)
    texts[opening] = TOTAL.sub(
        lambda total: _with_number(total, after) if number(total["number"]) == before else total[0],
        texts[opening],
    )
    for cell in cells:
        places = rubric.question_places(cells, cell.id) if cell.is_manual else []
        with_rubric = [place for place in places if rubric_line.LINE.search(texts[place])]
        for place in with_rubric[:1] or places[-1:]:
            texts[place] = self_check.with_notice(texts[place], cell.points)
    return {place: text for place, text in enumerate(texts) if text != cells[place].text}


def _restated(heading: str, points: float) -> str:
    if not points:
        return self_check.without_marks(heading)

    def restated(found: re.Match[str]) -> str:
        if not found["unit"]:  # Chinese has no plural
            return _with_number(found, in_print(points))
        return f"{found['bracket']}{in_print(points)} {found['unit']}{'s' if points > 1 else ''}"

    return STATED.sub(restated, heading, count=1)


def _with_number(found: re.Match[str], new: str) -> str:
    return found[0].replace(found["number"], new, 1)


def _promises(cells: list[Cell]) -> Iterator[tuple[Heading, float, list[Cell]]]:
    """Yield each heading that states marks, with their number and the graded cells below it."""
    headings = list(_headings(cells))
    for index, heading in enumerate(headings):
        ends = (other.cell for other in headings[index + 1 :] if other.level <= heading.level)
        below = cells[heading.cell : next(ends, len(cells))]
        graded = [cell for cell in below if cell.graded or cell.task]
        if graded and (stated := STATED.search(heading.text)):
            yield heading, number(stated["number"]), graded


def _headings(cells: list[Cell]) -> Iterator[Heading]:
    for place, cell in enumerate(cells):
        text = "" if cell.is_code else rubric_line.without_rubric(FENCED.sub("", cell.text))
        for line in HEADING.finditer(text):
            if line[1] or STATED.search(line[0]):
                yield Heading(line[0].lstrip("# "), len(line[1]) if line[1] else BOLD, place)


def _unmarked(cells: list[Cell]) -> list[Cell]:
    return [replace(cell, points=0.0) if cell.is_manual else cell for cell in cells]


def _points(cells: list[Cell]) -> float:
    return round(sum(cell.points for cell in cells if cell.graded or cell.task), 6)
