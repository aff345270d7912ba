"""A language's catalogues as one gettext catalogue, for the kit and for the pages."""

import gettext
import io
from collections.abc import Iterable
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo

from marginkit import language as kit
from marginlab.course.editions import ENGLISH
from marginlab.course.starter import LANGUAGES
from marginlab.errors import Refused

from . import catalogue
from .phrasebook import AS_WRITTEN, Phrasebook


def require(root: Path, language: str) -> None:
    """Raise Refused unless the course has this language."""
    catalogue.locale_of(language)
    if language != ENGLISH and not any((root / LANGUAGES / language).glob("*.po")):
        raise Refused(
            f"The course has no catalogues in {LANGUAGES}/{language}. If marginlab comes with that"
            f" language, run `marginlab upgrade`. If not, run `marginlab translate {language}`."
        )


def phrases_of(root: Path, language: str, assignment: str) -> Phrasebook:
    if language == ENGLISH:
        return AS_WRITTEN
    return Phrasebook.read(catalogue.path_of(root, language, assignment))


def translations(root: Path, language: str, assignment: str) -> gettext.NullTranslations:
    """Return all that a student's pages need. Raises Refused if a catalogue is damaged."""
    if language == ENGLISH:
        return kit.ENGLISH
    messages = phrases_of(root, language, assignment).messages.values()
    return gettext.GNUTranslations(io.BytesIO(compiled(root, language, messages)))


def compiled(root: Path, language: str, more: Iterable[Message]) -> bytes:
    """Return a .mo file with marginlab's own sentences and `more`."""
    paths = (catalogue.path_of(root, language, name) for name in (catalogue.PAGES, catalogue.KIT))
    own = [(path, catalogue.read(path)) for path in paths if path.exists()]
    whole = Catalog(catalogue.locale_of(language), fuzzy=False)
    if own:  # with its rule for plurals, and with its dates, so that two builds are equal
        whole.mime_headers = own[-1][1].mime_headers
        whole.charset = "utf-8"
    for message in [*(one for pair in own for one in _checked(*pair)), *more]:
        if message.id not in whole:
            whole.add(message.id, message.string)
    write_mo(buffer := io.BytesIO(), whole)
    return buffer.getvalue()


def _checked(path: Path, sentences: Catalog) -> Iterable[Message]:
    """Yield the translated sentences. Raises Refused for one that has other placeholders."""
    for message in catalogue.translated_in(sentences):
        english = message.id[-1] if message.pluralizable else message.id
        for form in message.string or () if message.pluralizable else [message.string]:
            if kit.placeholders(str(form)) != kit.placeholders(str(english)):
                cause = "the translation has to keep each {placeholder} of the English, as it is."
                raise catalogue.damaged(path, message.lineno, cause)
        yield message
