"""The notebook that a marker sees in the formgrader.

It is the hand-out with the student's answers put in, so it holds no hidden test. The formgrader
renders Markdown raw, so whatever a student wrote goes in as code, as output or escaped.
"""

import html
import json
import re
import textwrap
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from marginlab.course.folders import Assignment
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan
from marginlab.judge.result import Result
from marginlab.sandbox.outputs import ERROR, PICTURE

from . import attachments
from .pictures import illustrated

MOST_FILES = 30
MISSING = '<div class="marginlab-notice"><b>The student did not hand in this notebook.</b></div>'


def notebook(assignment: Assignment, plan: Plan, result: Result) -> str:
    """Return one of the assignment's notebooks, as JSON."""
    handout, own = assignment.handouts[plan.notebook], result.notebooks.get(plan.name)
    result = result.seen_from(plan.name)
    marks = {mark.id: mark for mark in result.marks}
    elsewhere = _elsewhere(result)
    cells = [_markdown(_held(result) + next(elsewhere))] if result.held else []
    if own and own.is_missing:
        cells.append(_markdown(MISSING))
    is_shown = bool(result.held)
    for raw, cell in zip(handout["cells"], plan.keyed_handout, strict=True):
        if cell.picture:
            continue
        mark = marks.get(cell.id)
        if result.held:
            cells += _in_held_work(raw, cell, result, elsewhere)
            continue
        if cell.solution and (text := result.answers.get(cell.id)):
            raw = raw | {"source": text if cell.is_code else _as_text(illustrated(text).text)}
        if cell.is_test and mark:
            score = "held" if mark.score is None else f"{mark.score:g} of {mark.points:g}"
            said = filter(None, [mark.held, *mark.lines])
            raw = raw | _output("\n  ".join([f"{mark.name}: {score}", *said]))
        outputs = [_shown(*output) for output in result.outputs.get(cell.id, ())]
        cells.append(raw | {"outputs": outputs} if outputs and not cell.task else raw)
        if cell.is_manual or (cell.is_test and mark and mark.score is None):
            is_shown = True
            if more := _rest_of_the_answer(cell, result) + next(elsewhere):
                cells.append(_markdown(more))
            if outputs and cell.task:
                cells.append(_code("# The output of the student's code") | {"outputs": outputs})
    if not is_shown and (more := next(elsewhere)):
        cells.append(_markdown(more))
    cells += [_code(text) for text in result.other_cells]
    if result.remarks:
        cells.append(_code("", "\n".join(map(str, result.remarks))))
    cells = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    return json.dumps(handout | {"cells": cells, "nbformat_minor": 5})


def _held(result: Result) -> str:
    heading = "<b>This work is held for a person. The student's answers are not on this page.</b>"
    return f'<div class="marginlab-notice">{heading}{_as_text(result.held)}</div>'


def _in_held_work(
    raw: dict[str, Any], cell: Cell, result: Result, elsewhere: Iterator[str]
) -> list[dict[str, Any]]:
    """Return one of the hand-out's cells, changed so that it does not pass for a blank answer."""
    why = f"This work is held for a person. {result.held}"
    if cell.solution and cell.is_code:
        raw = raw | {"source": textwrap.fill(why, 100, initial_indent="# ", subsequent_indent="# ")}
    elif cell.solution:
        raw = raw | {"source": _held(result)}
    elif cell.is_test:
        raw = raw | _output(why)
    elif cell.task:
        return [raw, _markdown(_held(result) + next(elsewhere))]
    return [raw, _markdown(next(elsewhere))] if cell.is_test or cell.is_manual else [raw]


def _rest_of_the_answer(cell: Cell, result: Result) -> str:
    """Return the parts of an answer for which its own cell has no room."""
    whole = illustrated(result.answers.get(cell.id, ""), result.images.get(cell.id, ()))
    parts = [_as_text(whole.text)] if cell.task else []
    parts += [f'<img src="{html.escape(url)}">' for url in whole.pictures.values()]
    return f"<div>{''.join(parts)}</div>" if parts else ""


def _elsewhere(result: Result) -> Iterator[str]:
    """Yield the notes, pictures and files that may hold answers, for one mark after another.

    The pictures are large only the first time, and one inside a note is not repeated.
    """
    names = result.unread_files[:MOST_FILES]
    pictures = [f"{attachments.NOTE_PICTURES}{at}" for at in range(len(result.note_images))]
    pictures += [
        attachments.address(name)
        for name in names
        if attachments.ending(name) in attachments.PICTURES
    ]
    notes = illustrated("\n\n".join(result.notes))
    parts = [_as_text(notes.text)] if result.notes else []
    if names:
        items = [_file_link(name) for name in names]
        if more := len(result.unread_files) - len(names):
            items.append(f"and {more} more in the student's folder in submitted/")
        parts.append(f"<ul><li>{'</li><li>'.join(items)}</li></ul>")
    parts += [_link(url, f'<img src="{url}" alt="a picture">') for url in pictures]
    heading = "The student's files:" if result.held else "From elsewhere in the student's work:"
    inside = "".join(f'<img src="{url}" alt="a picture">' for url in notes.pictures.values())
    for again, more_html in chain([("", inside)], repeat((" again", ""))):
        content = f"<i>{heading}</i>{''.join(parts)}{more_html}"
        yield f'<div class="marginlab-elsewhere{again}">{content}</div>' if parts else ""


def _file_link(name: str) -> str:
    address = attachments.address(name)
    download = _link(f"{address}?download", "download")
    return f"{_link(address, f'<code>{_inert(name)}</code>')} ({download})"


def _link(address: str, content: str) -> str:
    return f'<a href="{address}" target="_blank" rel="noopener">{content}</a>'


def _as_text(text: str) -> str:
    return f'<pre style="white-space: pre-wrap">{_inert(text)}</pre>'


def _inert(text: str) -> str:
    """Escape text, and put it on one line: a blank one would end the HTML block."""
    return re.sub(r"[$\\`\n\r]", lambda sign: f"&#{ord(sign[0])};", html.escape(text))


def _markdown(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _output(text: str) -> dict[str, Any]:
    """The formgrader does not wrap output, and would hide the end of a long finding."""
    lines = textwrap.TextWrapper(
        100, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    text = "\n".join(map(lines.fill, text.splitlines()))
    return {"outputs": [{"output_type": "stream", "name": "stdout", "text": text}] if text else []}


def _shown(kind: str, content: str) -> dict[str, Any]:
    """Return one output of a student's code. Only plain text and PNG are ever shown."""
    if kind == PICTURE:
        return {"output_type": "display_data", "data": {"image/png": content}, "metadata": {}}
    name = "stderr" if kind == ERROR else "stdout"
    return {"output_type": "stream", "name": name, "text": content}


def _code(source: str, output: str = "") -> dict[str, Any]:
    cell = {"cell_type": "code", "execution_count": None, "source": source}
    return {**cell, "metadata": {}, **_output(output)}
