"""One gettext catalogue: where it lies, reading it strictly, and bringing it up to date."""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser, write_po

from marginlab import files
from marginlab.course.starter import LANGUAGES
from marginlab.errors import Refused

KIT, PAGES = "kit", "pages"  # the two catalogues of a language that belong to no assignment
KEYWORD = r"(?:msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?) +"
LINE = re.compile(rf'|#.*|(?:{KEYWORD})?"(?:[^"\\]|\\.)*"')
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")
FORMULA = re.compile(r"\$[^$]+\$")
FORMATS = {"python-format", "python-brace-format"}
OUT_OF_ORDER = "an entry has one msgid and then one msgstr, and this one does not."
HEADER = """# The English is the key: change only the msgstr lines.
# In a text, write a quotation mark as \\" and a backslash as \\\\.
# An entry that is empty, or marked as fuzzy, is shown in English."""


def path_of(root: Path, language: str, name: str) -> Path:
    return root / LANGUAGES / language / f"{name}.po"


def locale_of(language: str) -> Locale:
    """Return the locale with this code. Raises Refused if there is none."""
    try:
        if re.fullmatch(r"[a-z]{2,3}(_\w+)*", language, re.ASCII):
            return Locale.parse(language)
    except (ValueError, UnknownLocaleError):
        pass
    raise Refused(f"{language!r} is not the code of a language, such as zh, de or pt_BR.")


def read(path: Path) -> Catalog:
    """Return the catalogue in a file. Raises Refused, with the line, if the file is damaged."""
    lines, catalogue = _lines(path), _Strict(path)
    try:
        PoFileParser(catalogue, abort_invalid=True).parse(lines)
    except PoFileError as error:
        raise damaged(path, error.lineno + 1, OUT_OF_ORDER) from None
    except (ValueError, LookupError) as error:
        raise damaged(path, 1, f"the header cannot be read: {error}") from None
    for message in translated_in(catalogue):
        if _has_lost_a_backslash(str(message.id), str(message.string)):
            cause = r"the translation has a single backslash. Write it twice, as in \\times."
            raise damaged(path, message.lineno, cause)
    return catalogue


def translated_in(catalogue: Catalog) -> Iterator[Message]:
    """Yield the entries that are in use: those with a translation that is not marked as fuzzy."""
    for message in catalogue:
        forms = [message.string or ""] if not message.pluralizable else message.string or [""]
        if message.id and not message.fuzzy and all(str(form).strip() for form in forms):
            yield message


def damaged(path: Path, line: int | None, cause: str) -> Refused:
    return Refused(f"{path}, line {line}: {cause}")


def update(path: Path, language: str, template: Catalog, known: Mapping[str, str]) -> Catalog:
    """Give a catalogue the entries of `template`, in its order, and return it.

    No translation is lost. One whose English has changed is marked as fuzzy, and one whose English
    has gone stays at the end of the file as a comment, until that English comes back. An entry
    that is not in use gets its translation from `known`, if that has one.
    """
    if path.exists():
        catalogue = read(path)
        for message in list(catalogue.obsolete.values()):
            if message.id in template and message.id not in catalogue:
                catalogue[message.id] = message
                catalogue.obsolete = {k: m for k, m in catalogue.obsolete.items() if m != message}
    else:
        catalogue = Catalog(locale_of(language), None, HEADER, path.stem, "1", fuzzy=False)
        catalogue.revision_date = catalogue.creation_date
        catalogue.last_translator = catalogue.language_team = catalogue.msgid_bugs_address = "none"
    catalogue.update(template, update_creation_date=False)
    for message in catalogue:
        if message.id:  # Babel takes the braces of a formula for placeholders
            message.flags -= FORMATS - template[message.id].flags
            if str(message.id) in known and (message.fuzzy or not message.string):
                message.string, message.previous_id = known[str(message.id)], []
                message.flags.discard("fuzzy")
    catalogue.obsolete = {key: old for key, old in catalogue.obsolete.items() if old.string}
    write(path, catalogue)
    return catalogue


def write(path: Path, catalogue: Catalog) -> None:
    """Write a catalogue without wrapping its lines, so that a search finds any sentence."""
    catalogue.charset, buffer = "utf-8", io.BytesIO()
    write_po(buffer, catalogue, width=0, include_previous=True)
    files.write(path, buffer.getvalue())


class _Strict(Catalog):
    """Refuses a second entry for one text. Babel would ignore it, and a correction with it."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path

    def __setitem__(self, id: Any, message: Message) -> None:
        if id and (first := self.get(id, message.context)):
            cause = f"this English has an entry already, in line {first.lineno}. Keep only one."
            raise damaged(self.path, message.lineno, cause)
        super().__setitem__(id, message)


def _lines(path: Path) -> list[str]:
    """Return a file's lines. Babel would cut one that lacks a quotation mark, or skip it."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object[: error.start].count(b"\n") + 1
        raise damaged(path, number, "this is not UTF-8. Save the file as UTF-8.") from None
    if not text.strip():
        raise damaged(path, 1, "the file is empty. Restore it, or delete it to start again.")
    lines, last = [line.strip() for line in text.split("\n")], ""
    for number, line in enumerate(lines, start=1):
        if not LINE.fullmatch(line):
            raise damaged(
                path,
                number,
                'this line should look like msgstr "text". It needs a plain " at each end of the'
                ' text, and a " inside the text is written as \\".',
            )
        if line.startswith("msgstr ") and last != "msgid":
            raise damaged(path, number, OUT_OF_ORDER)
        last = line.split()[0] if line.startswith("msg") else last
    return lines


def _has_lost_a_backslash(english: str, translation: str) -> bool:
    r"""Whether a formula's \times has been read as a tab, or its \ne as the end of a line."""

    def signs(text: str) -> set[str]:
        return {*CONTROL.findall(text), *re.findall("\n", "".join(FORMULA.findall(text)))}

    return not signs(translation) <= signs(english)
