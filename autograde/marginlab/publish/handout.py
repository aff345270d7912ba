"""What students get beside the notebook, and the proof that none of it gives an answer away."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from latex2mathml.converter import convert

import marginkit
from marginlab.course.code import imports
from marginlab.course.live import IMPORTS_THE_GRADER
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan
from marginlab.errors import Refused
from marginlab.marks import wording

from .proving import REMARKS, prove_tests

MARKER = re.compile(r"(?i)#+\s*(begin|end)[\s_-]*(solution|hidden)")
SCHEME_MARKER = re.compile(r"(?im)^\W*(begin|end)[\s_-]*mark(s|ing)?[\s_-]*scheme")
REGION = re.compile(r"(?s)BEGIN SOLUTION(.*?)#* *END SOLUTION")
PICTURE = re.compile(r"!\[[^]]*\]\((?!attachment:)[^)]*\)|<img\b(?![^>]*attachment:)[^>]*>")
HEADING = re.compile(r"(?m)^#+ +(.+)")
FORMULA = re.compile(r"\$([^$]+)\$")
HOLDS_AN_ANSWER = "holds the model answer of"
SHORTEST_ANSWER = 20  # characters; a shorter one may well stand in a formula


def prove(plan: Plan, sources: list[Cell], other_files: Iterable[Path]) -> dict[str, bytes]:
    """Return the files of a notebook's kit. Raises Refused, naming each fault, if it has any.

    `sources` has the keyed cells of all the assignment's notebooks, as they go out together.
    """
    other_files = list(other_files)
    proof = prove_tests(plan)
    faults, checks = proof.faults, proof.checks
    files = kit(plan.handout, checks | written_questions(plan.handout))
    texts = {
        f"The cell {cell.id or number}": cell.text for number, cell in enumerate(plan.keyed_handout)
    }
    texts |= {name: data.decode() for name, data in files.items()}
    texts["marginkit/checks.json"] += json.dumps(checks, ensure_ascii=False)  # it escapes Chinese
    texts |= {path.name: path.read_text("utf-8", errors="replace") for path in other_files}
    for leak in leaks(sources, texts):
        if may_be_meant(plan, leak):
            REMARKS.warning(leak)
        else:
            faults.append(leak)
    for cell in plan.handout:
        for name in re.findall(r"(?m)^check\(['\"](\w+)", cell.text):
            if name not in checks and not faults:
                faults.append(f'check("{name}") has no hidden test that grades such an exercise.')
    faults += linked_answers(plan, other_files)
    if not any(cell.is_test or cell.is_manual for cell in sources):
        faults.append("No cell is graded.")
    if faults:
        title = plan.folder.name if plan.is_alone else f"{plan.folder.name}/{plan.notebook.name}"
        raise Refused("\n  ".join([f"{title} is not fit to hand out.", *faults]))
    wording.remember(plan, proof)
    return files


def written_questions(cells: list[Cell]) -> dict[str, Any]:
    """Return an entry of the summary for each answer that a person marks, with its heading."""
    found, heading = {}, ""
    for cell in cells:
        if not cell.is_code and not cell.solution:
            heading = [heading, *HEADING.findall(cell.text)][-1]
        if cell.is_manual:
            found[cell.id] = {"written": FORMULA.sub(_as_text, heading).strip() or cell.id}
    return found


def _as_text(formula: re.Match[str]) -> str:
    """Return the symbols of a formula, such as ±1 for \\pm 1."""
    try:
        return html.unescape(re.sub("<[^>]*>", "", convert(formula[1])))
    except Exception:  # the converter's errors have no class in common
        return formula[0]


def kit(cells: list[Cell], checks: Mapping[str, Any]) -> dict[str, bytes]:
    """The checks' data, and those of the kit's modules that the notebook's imports lead to."""
    folder = Path(marginkit.__file__).parent
    files = {"marginkit/checks.json": json.dumps(checks, separators=(",", ":")).encode() + b"\n"}
    waiting = [name for cell in cells if cell.is_code for name in imports(cell.text)]
    while waiting:
        module = waiting.pop()
        if module.partition(".")[0] != "marginkit":
            continue
        waiting.append(module.rpartition(".")[0])  # importing it runs the packages around it
        stem = module.replace(".", "/")
        for name in f"{stem}.py", f"{stem}/__init__.py":
            if (path := folder.parent / name).exists() and name not in files:
                files[name] = path.read_bytes()
                waiting += imports(path.read_text("utf-8"), ".".join(Path(name).parent.parts))
    return files


def leaks(source: list[Cell], texts: Mapping[str, str]) -> Iterator[str]:
    answers = [
        (cell.id, _squeezed(region))
        for cell in source
        if cell.solution
        for region in REGION.findall(cell.text) or [cell.text]
    ]
    for place, text in texts.items():
        if MARKER.search(text):
            yield f"{place} still has a solution or a hidden test in it. Is its marker misspelt?"
        elif SCHEME_MARKER.search(text):
            yield f"{place} still has a mark scheme in it. Is its marker misspelt?"
        elif IMPORTS_THE_GRADER.search(text):
            yield f"{place} imports the grader or the reference, outside a hidden test."
        squeezed = _squeezed(text)
        for id, answer in answers:
            if len(answer) >= SHORTEST_ANSWER and answer in squeezed and place != f"The cell {id}":
                yield f"{place} {HOLDS_AN_ANSWER} {id}."


def may_be_meant(plan: Plan, leak: str) -> bool:
    """Whether this is an answer in a visible cell of homework written for stock nbgrader."""
    return plan.live_objects and leak.startswith("The cell") and HOLDS_AN_ANSWER in leak


def linked_answers(plan: Plan, other_files: list[Path]) -> Iterator[str]:
    """Yield a sentence for each picture file that only a removed part of the notebook shows."""
    kept = unquote("\n".join(cell.text for cell in plan.handout))
    for cell in (cell for cell in plan.source if not cell.is_code):
        shown = unquote(" ".join(PICTURE.findall(cell.text)))
        for path in other_files:
            if mentions(shown, path.name) and not mentions(kept, path.name):
                yield (
                    f"{path.name} is a picture of the answer to {cell.id}, and students would get"
                    " it. Paste it into the cell, and delete the file."
                )


def mentions(text: str, name: str) -> bool:
    """Whether `text` has this name of a file, and not only a longer one that contains it."""
    return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text))


def _squeezed(text: str) -> str:
    return "".join(text.split())
