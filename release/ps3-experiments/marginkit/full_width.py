"""Finds the punctuation of a Chinese or Japanese keyboard in code, where Python cannot read it."""

import re
import unicodedata
from collections.abc import Iterator

from .sentences import Finding, Say, listed

# Unicode knows the plain form of most such characters. These are the others.
PLAIN = dict(zip("“”‘’「」。、【】《》—−×", '""\'\'"".,[]<>--*', strict=True))
MOST_CHARACTERS = 8
PIECE = re.compile(
    r"""(?sx)
    (?P<comment> [#＃][^\n]* )
  | (?P<prefix> \b(?i:f|fr|rf) )?
    (?P<string> '{3}(?:\\.|[^\\])*?'{3} | "{3}(?:\\.|[^\\])*?"{3}
              | '(?:\\.|[^\\'\n])*' | "(?:\\.|[^\\"\n])*" )
  | (?P<open_quote> ['"] )
  | (?P<curly_quotes> [“”][^“”\n]*[“”] | [‘’][^‘’\n]*[‘’] )
  | (?P<name> [^\W\d＿][\w＿]* )
  | .
    """
)


def slip_in(*cells: str) -> Finding | None:
    """Return what to replace in cells that have a syntax error, if that may be the cause."""
    characters = dict.fromkeys(one for code in cells for one in _outside_text(code))
    found = [one for one in characters if _plain(one)]
    changes = [
        Say.WIDE_SPACE() if one.isspace() else Say.WIDE_SIGN(found=one, plain=_plain(one))
        for one in found[:MOST_CHARACTERS]
    ]
    return Say.FULL_WIDTH(changes=listed(changes, Say.SEMICOLON)) if changes else None


def wide_letters(text: str) -> str:
    """Return the letters of a text that are Chinese, Japanese or Korean."""
    return "".join(c for c in text if c.isalpha() and unicodedata.east_asian_width(c) == "W")


def bare_lines(code: str) -> list[str]:
    """Return the lines of some code without its comments and strings. It need not be Python."""

    def kept(piece: re.Match[str]) -> str:
        return "\n" * piece[0].count("\n") if piece["comment"] or piece["string"] else piece[0]

    return PIECE.sub(kept, code).split("\n")


def _outside_text(code: str) -> Iterator[str]:
    """Yield the characters of some code that are in no string, no comment and no name."""
    for piece in PIECE.finditer(code):
        text = piece[0]
        if piece["prefix"]:
            for field in re.findall(r"\{([^{}]*)\}", text.replace("{{", "")):
                yield from _outside_text(field)
        elif piece["curly_quotes"]:  # what is between them will be a string
            yield from (text[0], text[-1])
        elif piece["open_quote"]:  # a curly quote may have been meant to close an earlier string
            before = code[code.rfind("\n", 0, piece.start()) + 1 : piece.start()]
            yield from re.findall("[“”‘’]", before)
        elif not (piece["string"] or piece["name"]):
            yield text[0]


def _plain(character: str) -> str:
    """Return what the same key gives on an English keyboard, or "" if that is no other sign."""
    plain = PLAIN.get(character) or unicodedata.normalize("NFKC", character)
    is_a_raised_digit = unicodedata.category(character) == "No"  # x² does not mean x2
    return plain if plain.isascii() and plain != character and not is_a_raised_digit else ""
