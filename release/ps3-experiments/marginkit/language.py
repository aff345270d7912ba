"""Puts text into the student's language, with a gettext catalogue.

The English text is the key. Whatever the catalogue lacks is shown as it was written. A hand-out in
another language has its catalogue beside this file. The grader chooses one with `speaking`.
"""

import gettext
import io
import struct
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
def speaking(catalogue: gettext.NullTranslations) -> Iterator[None]:
    """Use this catalogue for all text that the block puts into words."""
    token = _chosen.set(catalogue)
    try:
        yield
    finally:
        _chosen.reset(token)


def translated(text: str) -> str:
    """Return the translation of a text that has no placeholders, such as an instructor's advice."""
    return _catalogue().gettext(text) if text else ""  # the empty key holds the catalogue's header


def _(template: str, /, **values: object) -> str:
    """Return the translation of one of our sentences, with the values in its {placeholders}."""
    return _filled(translated(template), template, values)


def ngettext(one: str, several: str, count: int, /, **values: object) -> str:
    """Like `_`, for a sentence whose form depends on the number `count`."""
    english = one if count == 1 else several
    return _filled(_catalogue().ngettext(one, several, count), english, values | {"count": count})


def N_(template: str) -> str:
    """Mark a text for the catalogue, where it is translated only later."""
    return template


def code() -> str:
    """Return the tag of the present language as HTML writes it, such as en or zh-Hans."""
    return _catalogue().info().get("language", "en").replace("_", "-")


@lru_cache(maxsize=1024)
def placeholders(template: str) -> frozenset[tuple[str | None, ...]] | None:
    """Return each placeholder with its format, or None if the curly brackets do not pair up."""
    try:
        return frozenset(field[1:] for field in Formatter().parse(template) if field[1] is not None)
    except ValueError:
        return None


def _filled(translation: str, english: str, values: dict[str, object]) -> str:
    """Fill in a translation, or the English if the translation has other placeholders."""
    fits = placeholders(translation) == placeholders(english)
    return (translation if fits else english).format_map(values)


def _catalogue() -> gettext.NullTranslations:
    return _chosen.get() or _handed_out()


@cache
def _handed_out() -> gettext.NullTranslations:
    try:
        data = (resources.files("marginkit") / CATALOGUE).read_bytes()
        return gettext.GNUTranslations(io.BytesIO(data))
    except (OSError, ValueError, LookupError, struct.error):  # there is none, or it is damaged
        return ENGLISH
