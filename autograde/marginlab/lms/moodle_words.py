"""Read the status and the dates of a Moodle grading worksheet, which are translated."""

import re
from datetime import datetime
from functools import cache
from typing import Literal

from babel.dates import get_month_names

# `submissionstatus_submitted` in Moodle's language packs, some of which have changed over time.
HANDED_IN = {
    "en": ["submitted for grading"],
    "de": ["zur bewertung abgegeben"],
    "es": ["enviado para calificar"],
    "fr": ["remis pour évaluation"],
    "nl": ["opdracht ingestuurd om te beoordelen"],
    "ja": ["評定のため提出", "評定のために提出済み"],
    "zh": ["已提交请评分", "已经提交等待评分", "已經繳交等待評分", "已繳交，等待評分中"],
}
Width = Literal["wide", "abbreviated"]
YEAR = re.compile(r"\d{4}")
CLOCK = re.compile(r"(\d{1,2}):(\d\d)")
MORNING = re.compile(r"(?i)(?<![a-z])a\.?\s?m\b|上午|午前")
AFTERNOON = re.compile(r"(?i)(?<![a-z])p\.?\s?m\b|下午|晚上|午後")


def parts(status: str) -> list[str]:
    """Split a status such as "Submitted for grading - 1 day late - Graded -  - "."""
    return [part.strip() for part in re.split(r"\s[-–—](?=\s|$)", status)]


def is_handed_in(status: str) -> bool:
    return any(parts(status)[0].casefold() in phrases for phrases in HANDED_IN.values())


def is_late(status: str) -> bool:
    """Whether a part gives a length of time. The other part with digits is an extension's date."""
    return any(re.search(r"\d", part) and not YEAR.search(part) for part in parts(status)[1:])


def read_date(text: str) -> datetime | None:
    """Read "Saturday, 2 January 2027, 7:49 PM" or "2027年01月2日 星期六 19:49", or return None."""
    if not (clock := CLOCK.search(text)):
        return None
    hour, minute = int(clock[1]), int(clock[2])
    if AFTERNOON.search(text):
        hour = hour % 12 + 12
    elif MORNING.search(text):
        hour %= 12
    numbers = [int(number) for number in re.findall(r"\d+", CLOCK.sub("", text))]
    words = re.findall(r"[^\W\d]+", text.casefold())
    try:
        if "年" in text:
            year, month, day = numbers
        else:
            day, year = sorted(numbers)
            # A short name comes second, as "mar" is also a Tuesday in some languages.
            [month] = _months_in(words, "wide") or _months_in(words, "abbreviated")
        return datetime(year, month, day, hour, minute) if year > 2000 else None
    except (ValueError, OverflowError):
        return None


def _months_in(words: list[str], width: Width) -> set[int]:
    return {_months(width)[word] for word in words if word in _months(width)}


@cache
def _months(width: Width) -> dict[str, int]:
    return {
        name.casefold().rstrip("."): number
        for language in HANDED_IN
        for number, name in get_month_names(width, locale=language).items()
    }
