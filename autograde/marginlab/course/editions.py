"""What an assignment has handed out in other languages, in every wording so far.

An *edition* is a hand-out in one language. The judge reads each as the English one, with this
record and without a catalogue. So a correction to a catalogue moves no mark.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from traitlets.config import Config

from marginlab import files
from marginlab.errors import Refused

from .notebook import Cell

ENGLISH = "en"
METADATA = "marginlab_language"  # in a translated notebook
HISTORY = ".marginlab-handouts"
RECORD = "editions.json"


def languages_in(config: Config) -> list[str]:
    """Return the languages in which a course hands out, from `c.Languages.hand_out`."""
    given = dict(config.get("Languages", {}))
    codes = given.pop("hand_out", [ENGLISH])
    if given:
        raise Refused(f"c.Languages.{next(iter(given))} is no setting. There is: hand_out.")
    codes = [codes] if isinstance(codes, str) else codes
    if not (isinstance(codes, list | tuple) and codes and all(type(one) is str for one in codes)):
        raise Refused(f'c.Languages.hand_out must be a list such as ["zh", "en"], not {codes!r}.')
    return list(dict.fromkeys(codes))


def kept_in(root: Path, assignment: str) -> Path:
    """Return the folder with an assignment's record, and with its English notebooks."""
    return root / HISTORY / assignment


def in_english(root: Path, released: Path) -> Path:
    """Return the English hand-out of a notebook in release/, which may be in another language."""
    kept = kept_in(root, released.parent.name)
    english = kept / released.name if _is_translated(released) else released
    others = (folder / released.name for folder in released.parent.glob("*/"))
    has_editions = english != released or any(map(_is_translated, others))
    if has_editions and not (english.exists() and (kept / RECORD).exists()):
        raise Refused(
            f"{kept} has lost a file that the grader needs to read other languages. Restore it from"
            f" a copy of the course, or run `marginlab generate {released.parent.name}`."
        )
    return english


def _is_translated(notebook: Path) -> bool:
    return notebook.exists() and f'"{METADATA}":'.encode() in notebook.read_bytes()


@dataclass(frozen=True, eq=False)
class Editions:
    # For each language, the English of each translated cell and README.
    texts: dict[str, dict[str, str]] = field(default_factory=dict)
    # For each choice of a question, what else a student may type for it.
    spellings: dict[str, list[str]] = field(default_factory=dict)
    # Spellings that a correction has given to another choice. That does move marks.
    reassigned: list[str] = field(default_factory=list)
    has_english: bool = False  # whether that has been handed out too

    @classmethod
    def read(cls, root: Path, assignment: str) -> "Editions":
        path = kept_in(root, assignment) / RECORD
        try:
            return cls(**json.loads(path.read_bytes())) if path.exists() else cls()
        except (ValueError, TypeError):
            raise Refused(f"{path} is damaged. Restore it from a copy of the course.") from None

    def write(self, root: Path, assignment: str) -> None:
        path = kept_in(root, assignment) / RECORD
        files.write(path, json.dumps(asdict(self), ensure_ascii=False, indent=1))

    def with_texts(self, language: str, pairs: Iterable[tuple[str, str]]) -> "Editions":
        """Return this record with more texts. Each pair is an English one and its translation."""
        new = {ours.strip(): english.strip() for english, ours in pairs if ours != english}
        return replace(self, texts=self.texts | {language: self.texts.get(language, {}) | new})

    def with_choices(self, translations: Mapping[str, str]) -> "Editions":
        """Return this record with the translations of one question's choices."""
        spellings, reassigned = dict(self.spellings), list(self.reassigned)
        for english, ours in translations.items():
            known = spellings.get(english, [])
            taken = [one for one in known if one != ours and one in translations.values()]
            reassigned += taken
            kept = [one for one in dict.fromkeys([*known, ours]) if one not in (*taken, english)]
            if kept or known:
                spellings[english] = kept
        return replace(self, spellings=spellings, reassigned=reassigned)

    @cached_property
    def english(self) -> dict[str, str]:
        """The English of each translated text, whatever its language."""
        return {ours: english for texts in self.texts.values() for ours, english in texts.items()}

    def in_english(self, cells: Sequence[Cell]) -> list[Cell]:
        """Return a student's cells, with the English in each one that they have left alone."""
        return [replace(one, text=self.english.get(one.text.strip(), one.text)) for one in cells]

    def translations_of(self, text: str) -> list[str]:
        return [ours for ours, english in self.english.items() if english == text.strip()]

    def language_of(self, cells: Iterable[Cell]) -> str:
        """Return the language of the edition that has most of these cells' lines, or "".

        Text comes first, as editors drop a notebook's metadata.
        """
        if not self.texts:
            return ENGLISH
        lines = _lines(cell.text for cell in cells)
        votes = Counter({code: len(lines & own) for code, own in self._own_lines.items()})
        return votes.most_common(1)[0][0] if votes.total() else ""

    def language_by_metadata(self, notebook: Path) -> str:
        """Return the language of a readable notebook whose text tells none, or "".

        The editions of an instructor's own assignment may differ in nothing else.
        """
        data = notebook.read_bytes()
        for code in self.texts:
            if re.search(rf'"{METADATA}":\s*"{code}"'.encode(), data):
                return code
        return ENGLISH if self.has_english and b'"kernelspec"' in data else ""

    @cached_property
    def _own_lines(self) -> dict[str, set[str]]:
        """The lines that tell an edition. A passage with no translation is in all of them."""
        translated = {code: _lines(texts) for code, texts in self.texts.items()}
        english = _lines(self.english.values())
        own = {code: lines - english for code, lines in translated.items()}
        return {ENGLISH: english.difference(*translated.values())} | own


def _lines(texts: Iterable[str]) -> set[str]:
    return {line.strip() for text in texts for line in text.splitlines()}
