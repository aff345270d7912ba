"""What a student wrote for a person to read: written answers, and notes in other places."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from marginkit.full_width import bare_lines, wide_letters
from marginlab.course.code import statements, without_magics
from marginlab.course.notebook import Cell
from marginlab.course.parsing import seems_to_bind
from marginlab.course.plan import Plan

from .readings import Work

SHORTEST_SENTENCE = 5  # Chinese characters; fewer are taken for a variable's name


@dataclass(frozen=True)
class Writing:
    written: dict[str, list[Cell]]  # by the question's id
    notes: list[Cell]  # text that stands at no written question, and may still answer one
    near: dict[str, list[Cell]]  # by an answer cell's id: the student's cells at that exercise


def sort_out(work: Work) -> Writing:
    handout = work.plan.handout
    written: dict[str, list[Cell]] = {cell.id: [] for cell in handout if cell.is_manual}
    notes, near = [], defaultdict(list)
    for cell, place, is_that_cell in _own_cells(work):
        is_handed_out_code = is_that_cell and handout[place].is_code
        around = [handout[place]] if is_handed_out_code else handout[place : place + 2]
        question = (
            cell.id if cell.id in written else next((c.id for c in around if c.is_manual), "")
        )
        answers_in_code = not seems_to_bind(cell.text).isdisjoint(work.graded_names)
        if cell.id in written or (question and not (cell.is_code and answers_in_code)):
            written[question].append(cell)
            continue
        if handout[place].is_test and place:
            around.append(handout[place - 1])
        for other in around:
            near[other.id].append(cell)
        if cell.is_code:
            if _has_several_words(text := prose_in(cell, work)):
                notes.append(Cell(text, is_code=False))
        elif not (answers_in_code and "def " in cell.text):
            notes.append(cell)
    return Writing(written, list(dict.fromkeys(notes)), near)


def prose_in(cell: Cell, work: Work) -> str:
    """Return the student's own words in a cell. In code, those are its comments and strings."""
    if not cell.is_code:
        return cell.text
    if not seems_to_bind(cell.text) and not _is_python(cell.text):
        return cell.text  # sentences, typed into a code cell
    found = [*_chinese_sentences(cell.text, work), *re.findall(r"[#＃].*\w.*", cell.text)]
    if re.search("['\"]", cell.text):
        found += [text for one in statements(cell.text) for text in _strings(one, work.plan)]
    return "\n".join(text for text in found if text.strip() not in work.plan.handout_text)


def _chinese_sentences(code: str, work: Work) -> Iterator[str]:
    """Yield the lines that are sentences. With no spaces in it, one may pass for a long name."""
    if code.isascii():
        return
    for line, bare in zip(code.split("\n"), bare_lines(code), strict=True):
        is_code = bare.startswith((" ", "\t")) or seems_to_bind(bare) & {*work.graded_names}
        if not is_code and len(wide_letters(bare)) >= SHORTEST_SENTENCE:
            yield line


def _has_several_words(text: str) -> bool:
    """Chinese has no spaces between its words."""
    return len(text.replace("#", "").split()) > 1 or not text.isascii()


def _is_python(text: str) -> bool:
    code = re.sub(r"(?m)#.*|^\s*pass$", "", without_magics(text))
    return bool(statements(text)) or not code.strip()


def _strings(node: ast.AST, plan: Plan) -> Iterator[str]:
    """Yield the strings of several words, less error messages and answers that we asked for."""
    match node:
        case ast.Constant(str(text)):
            if _has_several_words(text):
                yield text
        case ast.Raise() | ast.Assert():
            pass
        case ast.Assign([ast.Name(name)]) if f"{name} = ..." in plan.handout_text:
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strings(child, plan)


def _own_cells(work: Work) -> Iterator[tuple[Cell, int, bool]]:
    """Yield each cell that the student wrote in, with its place in the hand-out.

    That is the place of the cell itself, if the third item is true, or else of the one above it.
    """
    handout = work.plan.handout
    by_id = {cell.id: place for place, cell in enumerate(handout) if cell.id}
    # All written questions have the same stub, so its text says nothing of the place.
    by_text = {c.text.strip(): place for place, c in enumerate(handout) if not c.is_manual}
    place = 0
    for cell in work.cells:
        place = by_id.get(cell.id, by_text.get(cell.text.strip(), place))
        if work.plan.is_own(cell):
            yield cell, place, cell.id in by_id
