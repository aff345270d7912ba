"""People's names. A Chinese, Japanese or Korean one has the family name first, and no space."""

import re

# Han characters, kana and Hangul.
EAST_ASIAN = "\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"


def is_east_asian(text: str) -> bool:
    return bool(re.fullmatch(rf"[{EAST_ASIAN}][{EAST_ASIAN}\s·•]*", text))


def full_name(first: str | None, last: str | None) -> str:
    """Return the name as its owner writes it, from nbgrader's two columns."""
    if first and last and is_east_asian(first) and is_east_asian(last):
        return last + first
    return " ".join(filter(None, [first, last]))


def split_name(name: str) -> tuple[str, str]:
    """Return the first and the last name, such that `full_name` gives this name back."""
    name = " ".join(name.split())
    if is_east_asian(name):
        # Class lists pad a name of two characters with a space, to line it up with the others.
        return "", name.replace(" ", "")
    last, comma, first = name.partition(",")
    if not comma or "," in first:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()
