"""Read a time as people and spreadsheets write one, or refuse it where it could mean two things."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.parser import parserinfo

from marginkit.wording import clip
from marginlab.course.lateness import read_time
from marginlab.errors import Refused

from .cells import Cell

EXAMPLE = "Write it as 2027-01-06 23:59."
WORDS = parserinfo()  # knows the English names of months and weekdays
WEEKDAY = re.compile(r"\(?(星期|周|礼拜)[一二三四五六日天]\)?")
ZONE = re.compile(
    r"\(?(?:(?P<beijing>北京时间)|(?P<name>\b[A-Z][A-Za-z]+/[A-Z][\w/-]+)"
    r"|(?:UTC|GMT|(?<=:\d\d)|(?<=\.\d{3})|(?<=\.\d{6})|(?<=[AP]M)) ?"
    r"(?P<hours>[+-]\d\d?)(?::?(?P<minutes>\d\d))?(?=\)?$)|UTC|GMT|(?<=\d)Z$)\)?"
)
CLOCK = re.compile(
    r"(?P<part>凌晨|早上|上午|中午|下午|傍晚|晚上|晚)? ?(?<![\d:])(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"|[点时](?:(?P<half>半)|整|(?P<fen>\d\d?)分?(?:(?P<miao>\d\d?)秒)?)?|(?= ?[ap]\.?m))"
    r"(?: ?(?P<noon>[ap]\.?m\b\.?|上午|下午))?(?:之?前)?$",
    re.IGNORECASE,
)
LENGTH = re.compile(r"\+?(\d{1,3}(?:\.\d+)?) ?(days?|d|天|hours?|h|个?小时)", re.IGNORECASE)


@dataclass(frozen=True)
class Defaults:
    """What the instructor has said of the things that a cell leaves open."""

    zone: str = ""
    date_order: str | None = None  # "dmy" or "mdy"
    time_of_day: str | None = None


def read_length(text: str) -> timedelta | None:
    """Return the length of time in a text such as `2 days` or `48小时`, if that is what it has."""
    if not (match := LENGTH.fullmatch(unicodedata.normalize("NFKC", text))):
        return None
    return float(match[1]) * timedelta(hours=24 if match[2][0] in "dD天" else 1)


def read_moment(cell: Cell, defaults: Defaults) -> datetime:
    """Return the time in a cell, with its zone. Raises Refused, and says what to write."""
    text = " ".join(unicodedata.normalize("NFKC", _as_written(cell)).split())
    shown, zone = repr(clip(text, 60)), defaults.zone
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise Refused(f"{shown} may be a date that has lost its format. Format the cell as a date.")
    if len(text) > 100:
        raise Refused(f"{shown} is no time. {EXAMPLE}")
    if match := ZONE.search(text):
        zone, text = _zone(match), text.replace(match[0], " ").strip()
    text = WEEKDAY.sub(" ", text).strip()
    if clock := CLOCK.search(text):
        text = text[: clock.start()]
    day = _day(text, shown, defaults.date_order)
    if not clock and not (clock := CLOCK.fullmatch(defaults.time_of_day or "")):
        raise Refused(f"{shown} has no time of day. Add one, or give --time-of-day 23:59.")
    if not zone:
        raise Refused(
            f"{shown} has no time zone. Give --timezone, such as Asia/Shanghai, or set "
            "c.LatePolicy.timezone."
        )
    moment = datetime(day.year, day.month, day.day) + _since_midnight(clock, shown)
    return read_time(f"{moment:%Y-%m-%d %H:%M:%S}", zone)


def _as_written(cell: Cell) -> str:
    if not isinstance(cell.value, datetime):
        return cell.text
    # Excel stores a fraction of a day, so 23:59 may come back as 23:58:59.999.
    moment = cell.value + timedelta(milliseconds=500)
    shows_a_clock = "h" in re.sub(r'"[^"]*"|\[[^]]*]', "", cell.format).lower()
    is_only_a_date = f"{moment:%H:%M:%S}" == "00:00:00" and not shows_a_clock
    return f"{moment:%Y-%m-%d}" if is_only_a_date else f"{moment:%Y-%m-%d %H:%M:%S}"


def _zone(match: re.Match[str]) -> str:
    if match["hours"]:
        return f"{match['hours'][0]}{match['hours'][1:]:0>2}:{match['minutes'] or '00'}"
    return "Asia/Shanghai" if match["beijing"] else match["name"] or "UTC"


def _day(text: str, shown: str, order: str | None) -> date:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=\d)T$|\b(at|of)\b|[年月日号,./-]", " ", text)
    if compact := re.fullmatch(r"(20\d\d)(\d\d)(\d\d) *", text):
        text = " ".join(compact.groups())
    words = [word for word in text.split() if WORDS.weekday(word) is None]
    months = list(filter(None, map(WORDS.month, words)))
    numbers = [int(word) for word in words if word.isdecimal()]
    if len(months) + len(numbers) != len(words) or len(words) != 3 or len(months) > 1:
        raise Refused(f"{shown} is no date with a year, a month and a day. {EXAMPLE}")
    if not 2000 <= max(numbers[0], numbers[-1]) < 2200:
        raise Refused(f"{shown} needs a year of four digits. {EXAMPLE}")
    if months:
        day, year = sorted(numbers)
        month = months[0]
    elif numbers[0] >= 2000:
        year, month, day = numbers
    else:
        day, month, year = numbers
        if not order and day != month and max(day, month) <= 12:
            raise Refused(
                f"In {shown}, either the day or the month could come first. "
                "Give --date-order dmy or --date-order mdy."
            )
        if order == "mdy" or (not order and month > 12):
            day, month = month, day
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        raise Refused(f"{shown} is no date: month {month} has no day {day}.") from None


def _since_midnight(clock: re.Match[str], shown: str) -> timedelta:
    hour, second = int(clock["hour"]), int(clock["second"] or clock["miao"] or 0)
    minute = 30 if clock["half"] else int(clock["minute"] or clock["fen"] or 0)
    part = (clock["part"] or clock["noon"] or "").lower().replace(".", "")
    is_night = part in ("晚上", "晚")
    # 上午12:00 is midnight to Windows and noon to people, and 晚上1点 falls on the next day.
    if (hour == 12 and part in ("凌晨", "早上", "上午")) or (
        is_night and hour % 12 < 5 and hour < 24
    ):
        raise Refused(f"{shown} could mean two times. Use the 24-hour clock. {EXAMPLE}")
    if hour == 12 and part == "am":
        hour = 0
    elif hour < 12 and (
        is_night or part in ("pm", "下午", "傍晚") or (part == "中午" and hour < 3)
    ):
        hour += 12
    length = timedelta(hours=hour, minutes=minute, seconds=second)
    if max(minute, second) > 59 or length > timedelta(days=1):
        raise Refused(f"{shown} has no time of day that exists. {EXAMPLE}")
    return length
