"""A hand-out in another language, made from the English one that nbgrader has written.

Only text changes. The cells, their ids and points, the code and the checks' data stay as they are.
"""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nbformat
from babel.messages import Message
from nbgrader.utils import compute_checksum

from marginkit.full_width import wide_letters
from marginkit.language import CATALOGUE
from marginkit.plain import decode
from marginkit.wording import clip
from marginlab.course.editions import ENGLISH, METADATA, Editions, languages_in
from marginlab.course.folders import Assignment, cells_in
from marginlab.course.notebook import Cell, cells_of
from marginlab.errors import Refused
from marginlab.languages import code, markdown, speech
from marginlab.languages.phrasebook import Phrasebook

from . import handout
from .messages import Collector

README = "README.md"


@dataclass(frozen=True)
class Edition:
    language: str
    folder: Path  # a whole hand-out, in a folder with the assignment's name
    phrases: Phrasebook


def endings(assignment: Assignment) -> dict[str, str]:
    """Return what each language adds to the names in outbox/. The first adds nothing."""
    first, *others = languages_in(assignment.course.config)
    return {first: ""} | {language: f"-{language}" for language in others}


def require_catalogues(assignment: Assignment) -> None:
    """Raise Refused if one of the course's languages is missing or damaged, or has no room."""
    for language, ending in endings(assignment).items():
        speech.require(assignment.course.root, language)
        speech.translations(assignment.course.root, language, assignment.name)
        if ending and (folder := assignment.path("source") / language).exists():
            raise Refused(f"Rename {folder}. The hand-out in that language needs the name.")


def untranslated(assignment: Assignment) -> Iterator[str]:
    """Yield a sentence for each catalogue that lacks some English passages of the hand-out."""
    for language in (one for one in endings(assignment) if one != ENGLISH):
        collector = Collector()
        phrases = speech.phrases_of(assignment.course.root, language, assignment.name)
        for cell in assignment.plan.handout:
            translated(cell, collector)
        texts = (str(message.id) for message in collector.template if message.id)
        if left := [text for text in texts if text not in phrases.messages and _is_english(text)]:
            count = "1 passage is" if len(left) == 1 else f"{len(left)} passages are"
            yield (
                f"{count} in English in the hand-out for {language}, such as {clip(left[0], 50)!r}."
                f" `marginlab translate {language} {assignment.name}` adds entries to translate."
            )


def _is_english(text: str) -> bool:
    """Whether a passage is English. An instructor may write in the language of the class."""
    letters = [letter.isascii() for letter in text if letter.isalpha()]
    # A few Chinese characters say as much as the long name of a function beside them.
    return sum(letters) > 0.9 * len(letters) and not wide_letters(text)


def make(assignment: Assignment, english: Path, aside: Path) -> tuple[list[Edition], Editions]:
    """Write the hand-out `english` in each of the course's languages, into folders below `aside`.

    Returns them, with the course's new record. Raises Refused for a translation that is not fit.
    """
    record, made = Editions.read(assignment.course.root, assignment.name), []
    for language in languages_in(assignment.course.config):
        phrases = speech.phrases_of(assignment.course.root, language, assignment.name)
        folder = shutil.copytree(english, aside / language / assignment.name)
        made.append(edition := Edition(language, folder, phrases))
        if language == ENGLISH:
            record = replace(record, has_english=True)
        else:
            record = record.with_texts(language, _translate(assignment, edition))
            for choices in choices_in(folder):
                record = record.with_choices(translated_choices(choices, phrases))
    for edition in made:
        _add_spellings(edition.folder, record)
    return made, record


def translated(cell: Cell, phrases: Phrasebook) -> str:
    """Return the text of a hand-out's cell in another language."""
    if cell.is_code:
        return code.translated(cell.text, phrases, is_given=not (cell.solution or cell.graded))
    return markdown.translated(cell.text, phrases)


def _translate(assignment: Assignment, edition: Edition) -> list[tuple[str, str]]:
    """Translate a copy of the hand-out in place. Return each English text with its translation."""
    phrases, pairs = edition.phrases, []
    headings: dict[str, str] = {}
    for source in assignment.notebooks:
        english = cells_in(path := edition.folder / source.name)
        cells = _translate_notebook(path, edition)
        pairs += [(before.text, after.text) for before, after in zip(english, cells, strict=True)]
        before, after = handout.written_questions(english), handout.written_questions(cells)
        headings |= {before[id]["written"]: after[id]["written"] for id in before}
    if (readme := edition.folder / README).exists():
        text = readme.read_text("utf-8-sig")
        readme.write_text(in_language := markdown.translated(text, phrases), "utf-8")
        pairs.append((text, in_language))
    texts = {
        f"The translation of {clip(english, 40)!r} (text {number})": (english, ours)
        for number, (english, ours) in enumerate(pairs, start=1)
    }
    if checks := _checks_in(edition.folder):
        # The catalogue also has model answers, and advice that would give a typed answer away.
        shown = set(_strings([json.loads(path.read_bytes()) for path in checks]))
        messages = [one for english, one in phrases.messages.items() if english in shown]
        messages += [Message(english, ours) for english, ours in headings.items()]
        compiled = speech.compiled(assignment.course.root, edition.language, messages)
        checks[0].with_name(CATALOGUE).write_bytes(compiled)
        texts[f"The kit's {CATALOGUE}"] = "", compiled.decode(errors="replace")
    _refuse_leaks(assignment, edition, texts)
    return pairs


def _translate_notebook(path: Path, edition: Edition) -> list[Cell]:
    notebook = nbformat.read(path, nbformat.NO_CONVERT)
    for raw, cell in zip(notebook.cells, cells_of(notebook), strict=True):
        if raw.cell_type != "raw" and (text := translated(cell, edition.phrases)) != cell.text:
            raw.source = text
            if "checksum" in raw.metadata.get("nbgrader", {}):  # Validate compares it
                raw.metadata.nbgrader.checksum = compute_checksum(raw)
    notebook.metadata[METADATA] = edition.language
    nbformat.write(notebook, path)
    return cells_of(notebook)


def _refuse_leaks(
    assignment: Assignment, edition: Edition, texts: dict[str, tuple[str, str]]
) -> None:
    """Raise Refused if a translation holds a model answer, in either language.

    `texts` has the English and its translation, by their place. The English has been proved.
    """
    answers = [cell for path in assignment.notebooks for cell in cells_in(path) if cell.solution]
    answers += [
        replace(cell, text=markdown.translated(region, edition.phrases))
        for cell in answers
        if not cell.is_code
        for region in handout.REGION.findall(cell.text) or [cell.text]
    ]
    before, after = (
        dict.fromkeys(handout.leaks(answers, {place: pair[side] for place, pair in texts.items()}))
        for side in (0, 1)
    )
    if faults := [fault for fault in after if fault not in before]:
        title = f"{assignment.name} is not fit to hand out. Correct {edition.phrases.path}."
        raise Refused("\n  ".join([title, *faults]))


def translated_choices(choices: list[Any], phrases: Phrasebook) -> dict[str, str]:
    """Return the translation of each choice. Raises Refused if one could be taken for another."""
    found = {one: phrases.get(one).strip() for one in choices if isinstance(one, str)}
    for english, ours in found.items():
        rivals = [str(one) for one in choices if one != english]
        rivals += [found[one] for one in found if one != english]
        if ours != english and ours.casefold() in map(str.casefold, rivals):
            raise phrases.fault(english, f"two choices of one question would both be {ours!r}.")
        for passage, message in phrases.messages.items():
            offered = (f'"{one}"' in str(message.string) for one in (english, ours))
            if f'`"{english}"`' in passage and not any(offered):
                cause = f'the question has to offer `"{ours}"`, which stands for "{english}".'
                raise phrases.fault(passage, cause)
    return found


def _checks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("marginkit/checks*.json"))


def _forms(data: Any) -> Iterator[dict[str, Any]]:
    """Yield the form of each variable that is a choice, from the data of the visible checks."""
    for name, value in data.items() if isinstance(data, dict) else ():
        if name == "forms":
            yield from (form for form in value.values() if "choices" in form)
        else:
            yield from _forms(value)


def choices_in(folder: Path) -> Iterator[list[Any]]:
    for path in _checks_in(folder):
        yield from (decode(form["choices"]) for form in _forms(json.loads(path.read_bytes())))


def _add_spellings(folder: Path, record: Editions) -> None:
    """Let the visible checks take the same spellings of a choice as the judge."""
    for path in _checks_in(folder) if record.spellings else ():
        for form in _forms(data := json.loads(path.read_bytes())):
            words = (one for one in decode(form["choices"]) if isinstance(one, str))
            if own := {one: record.spellings[one] for one in words if one in record.spellings}:
                form["spellings"] = own
        path.write_text(json.dumps(data, separators=(",", ":")) + "\n")


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _strings(value)
