"""The words in a picture: in the student's language where a font can draw them, or in English.

Matplotlib's own font has no Chinese, for one, and draws an empty box for each character it lacks.
"""

import gettext
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache

import matplotlib
from matplotlib import font_manager

from . import language

USUAL = "DejaVu Sans"  # it comes with Matplotlib, and has the minus sign and the subscripts
# Translators: not a sentence. List the fonts that suit your language, best first, with commas.
PREFERRED = language.N_("Fonts for pictures")
ENOUGH = 0.95  # of the characters. A font with fewer would leave many labels in English.
UNASSIGNED = "\u0378"  # only a font that has a box for every character has one for this


@dataclass(frozen=True)
class Font:
    family: str
    characters: frozenset[str]  # those of the catalogue that can be drawn with its help


def caption(template: str, /, **values: object) -> str:
    """Like `language._`, for words that are drawn into a picture."""
    font, translation = _font_for(language.catalogue()), language.translated(template)
    # Between dollar signs Matplotlib uses its fonts for formulas, and no other.
    if font and font.characters.issuperset(translation) and "$" not in translation:
        return language._(template, **values)
    return template.format_map(values)


@contextmanager
def with_fonts() -> Iterator[None]:
    """Let the block's pictures fall back on fonts that have the characters of our captions."""
    # `rc_context` would also undo what Jupyter sets up when the first figure is made.
    families, font = matplotlib.rcParams["font.family"], _font_for(language.catalogue())
    matplotlib.rcParams["font.family"] = [*families, USUAL, font.family if font else USUAL]
    log = logging.getLogger(font_manager.__name__)  # it complains of a font that has no bold
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        matplotlib.rcParams["font.family"] = families
        log.setLevel(level)


def add_font_for(letters: str) -> None:
    """Let all later pictures fall back on a font with these letters, if the system has one."""
    families = matplotlib.rcParams["font.family"]
    lacking = frozenset(letters)
    for family in families:
        lacking -= _drawn_by(family, lacking)
    if lacking and (font := _font_with(lacking)):
        matplotlib.rcParams["font.family"] = [*families, font.family]


@lru_cache(maxsize=4)
def _font_for(catalogue: gettext.NullTranslations) -> Font | None:
    """Return a font that has the characters of the present language, if the system has one."""
    return _font_with(frozenset("".join(language.all_translations())))


def _font_with(wanted: frozenset[str]) -> Font | None:
    lacking = wanted - {"\n"} - _drawn_by(USUAL, wanted)
    if not lacking:
        return Font(USUAL, wanted)
    for family in _families():
        drawn = _drawn_by(family, lacking | {UNASSIGNED})
        if UNASSIGNED not in drawn and len(drawn) >= ENOUGH * len(lacking):
            return Font(family, wanted - lacking | drawn)
    return None


def _families() -> Iterator[str]:
    """Yield the system's font families, and first those that the catalogue prefers."""
    _add_new_fonts()
    installed = sorted({font.name for font in font_manager.fontManager.ttflist})
    preferred = [name.strip() for name in language.translated(PREFERRED).split(",")]
    yield from (name for name in preferred if name in installed)
    yield from (name for name in installed if name not in preferred)


@cache
def _add_new_fonts() -> None:
    """Matplotlib lists the fonts at its first start, and misses any that are installed later."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(Exception):  # such as a font of coloured emoji, which it cannot read
            font_manager.fontManager.addfont(path)


def _drawn_by(family: str, characters: frozenset[str]) -> frozenset[str]:
    try:
        wanted = font_manager.FontProperties(family=[family])
        font = font_manager.get_font(font_manager.findfont(wanted, fallback_to_default=False))
    except (OSError, RuntimeError, ValueError):  # its file is damaged, or has gone
        return frozenset()
    return frozenset(one for one in characters if font.get_char_index(ord(one)))
