"""Puts text into the student's language, with a gettext catalogue.

The English text is the key. Whatever the catalogue lacks is shown as it was written. A hand-out in
another language has its catalogue beside this file. The grader chooses one with `speaking`.
"""

import gettext
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib import resources
from string import Formatter

CATALOGUE = "language.mo"
ENGLISH = gettext.NullTranslations()

# Each thread has a value of its own, so a server can write pages in two languages at once.
_chosen: ContextVar[gettext.NullTranslations | None] = ContextVar("language", default=None)


@contextmanager
def speaking(translations: gettext.NullTranslations) -> Iterator[None]:
    """Use this catalogue for all text that the block puts into words."""
    token = _chosen.set(translations)
    try:
        yield
    finally:
        _chosen.reset(token)


def translated(text: str) -> str:
    """Return the translation of a text that has no placeholders, such as an instructor's advice."""
    return catalogue().gettext(text) if text else ""  # the empty key holds the catalogue's header


def _(template: str, /, **values: object) -> str:
    """Return the translation of one of our sentences, with the values in its {placeholders}."""
    return fitting(template).format_map(values)


def fitting(template: str) -> str:
    """Return the translation of one of our sentences, with its placeholders still in it."""
    return _if_it_fits(translated(template), template)


def ngettext(one: str, several: str, count: int, /, **values: object) -> str:
    """Like `_`, for a sentence whose form depends on the number `count`."""
    english = one if count == 1 else several
    try:
        translation = catalogue().ngettext(one, several, count)
    except ArithmeticError:  # the catalogue's rule for plurals is a formula
        translation = english
    return _if_it_fits(translation, english).format(count=count, **values)


def N_(template: str) -> str:
    """Mark a text for the catalogue, where it is translated only later."""
    return template


def code() -> str:
    """Return the tag of the present language as HTML writes it, such as en or zh-Hans."""
    return catalogue().info().get("language", "en").replace("_", "-")


@lru_cache(maxsize=1024)
def placeholders(template: str) -> frozenset[tuple[str | None, ...]] | None:
    """Return each placeholder with its format, or None if the curly brackets do not pair up."""
    try:
        return frozenset(field[1:] for field in Formatter().parse(template) if field[1] is not None)
    except ValueError:
        return None


def catalogue() -> gettext.NullTranslations:
    """Return the catalogue of the present language."""
    return _chosen.get() or _handed_out()


def all_translations() -> list[str]:
    entries = getattr(catalogue(), "_catalog", {})  # gettext has no public way to list them
    return [text for english, text in entries.items() if english]


def _if_it_fits(translation: str, english: str) -> str:
    """Return a translation, or the English if the translation has other placeholders."""
    return translation if placeholders(translation) == placeholders(english) else english


@cache
def _handed_out() -> gettext.NullTranslations:
    try:
        data = (resources.files("marginkit") / CATALOGUE).read_bytes()
        return gettext.GNUTranslations(io.BytesIO(data))
    except Exception:  # there is none, or it is damaged: gettext's errors have no class in common
        return ENGLISH
