"""Markdown in another language. Each paragraph, heading, list or table is one entry.

An edit to one of them leaves the others translated. Marks are never part of an entry: a translation
has a placeholder for each, which is filled in from the source.
"""

import re
import textwrap
from collections.abc import Iterable
from functools import reduce

from markdown_it import MarkdownIt

from marginlab.course import rubric_line
from marginlab.course.self_check import NOTICE, STATED, TOTAL

from . import code
from .phrasebook import AS_WRITTEN, Phrasebook

BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
NOT_WORDS = re.compile(r"\$\$.+?\$\$|\$[^$]+\$|`[^`]*`|<[^>]*>", re.DOTALL)
AIMS = re.compile(rf"\*{re.escape(NOTICE)} It should cover: (.+)\.\*", re.DOTALL)
MARKS = "Each {marks} stands for a number of marks, which comes from the notebook."
ITEM = 'An item of a rubric: what "½ for ..." is given for. The feedback also shows it alone.'


def translated(text: str, phrases: Phrasebook) -> str:
    """Return Markdown with each of its blocks translated."""
    lines, done, end = text.split("\n"), [], 0
    for token in BLOCKS.parse(text.replace("\r", " ")):
        if token.level or not token.map or token.type == "code_block":
            continue
        start, last = token.map
        block = "\n".join(lines[start:last]).rstrip()
        is_python = token.info.strip() in ("python", "py")
        if token.type != "fence":
            done += [*lines[end:start], _indented_like(block, phrases)]
        elif is_python and block.count("\n") > 1:
            first, *body, fence = block.split("\n")
            done += [*lines[end:start], first, code.translated("\n".join(body), phrases), fence]
        else:
            continue
        end = start + block.count("\n") + 1
    return "\n".join(done + lines[end:])


def rubric_item(text: str, phrases: Phrasebook) -> str:
    return phrases.get(text, ITEM)


def _indented_like(block: str, phrases: Phrasebook) -> str:
    english = textwrap.dedent(block)
    margin = " " * (block.index(english.split("\n")[0]))
    translation = _block(english, phrases)
    return block if translation == english else textwrap.indent(translation, margin)


def _block(text: str, phrases: Phrasebook) -> str:
    rubric = rubric_line.LINE.fullmatch(text)
    if rubric and not rubric["chinese"] and (items := rubric_line.read(text, points=0)):
        line = _rubric(items, phrases)
        return text if line == _rubric(items, AS_WRITTEN) else line
    if aims := AIMS.fullmatch(text):
        listed = _listed((rubric_item(aim, phrases) for aim in aims[1].split("; ")), phrases)
        note = "Stands in place of the rubric, where written answers carry no marks."
        return phrases.filled(text.replace(aims[1], "{aims}"), note, aims=listed)
    if not re.search(r"[^\W\d_]{2}", NOT_WORDS.sub("", text)) and r"\text{" not in text:
        return text
    template, marks = _without_marks(text)
    return phrases.filled(template, MARKS if marks else "", **marks)


def _rubric(items: list[rubric_line.Stated], phrases: Phrasebook) -> str:
    note, stated = "One item of a rubric, with what it is worth.", []
    for item in items:
        worth, text = rubric_line.in_print(item.worth), rubric_item(item.text, phrases)
        stated.append(phrases.filled("{worth} for {item}", note, worth=worth, item=text))
    return phrases.filled("*Rubric: {items}.*", items=_listed(stated, phrases))


def _listed(texts: Iterable[str], phrases: Phrasebook) -> str:
    note = "Joins the items of a rubric."
    return reduce(lambda a, b: phrases.filled("{first}; {next}", note, first=a, next=b), texts)


def _without_marks(text: str) -> tuple[str, dict[str, str]]:
    """Return the text with a placeholder for each number of marks, and those numbers."""
    spans = {found.span("number") for form in (STATED, TOTAL) for found in form.finditer(text)}
    marks: dict[str, str] = {}
    template, end = "", 0
    for start, stop in sorted(spans):
        if start >= end:
            name = f"marks{len(marks) + 1}" if marks else "marks"
            template += f"{text[end:start]}{{{name}}}"
            marks[name], end = text[start:stop], stop
    return template + text[end:], marks
