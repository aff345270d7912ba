"""Brightspace: the names in an assignment's download, the grades export, and feedback files."""

import re
from collections import defaultdict
from datetime import UTC, datetime, tzinfo

from marginlab.errors import Refused

from .attempt import Attempt, Ids, Named, newest
from .layout import Column, Layout, Rows, id_columns
from .moodle_words import read_date
from .receipt import Receipt

NAME = "Brightspace"
IDS = Ids.LASTING
OWN_FILES: tuple[str, ...] = ("index.html",)
# The numbers are the user's and the assignment's. A site gives each attempt a folder of this
# name, or puts the name before each file's.
FILE = re.compile(
    r"(?P<label>(?P<student>[0-9]+)-(?P<assignment>[0-9]+) - (?P<name>[^/]+?) ?- "
    r"(?P<day>(?:(?! - )[^/])*?[0-9]{4}(?:(?! - )[^/])*?) (?P<hour>[0-9]{1,2})[:_.]?"
    r"(?P<minute>[0-9]{2})(?P<half>\s?[AaPp]\.?[Mm]\.?)?)(?:/| - )(?P<original>.+)",
    re.DOTALL,
)
POINTS = re.compile(r"(?P<title>.*?)\s*Points Grade(?:\s*<(?P<details>.*)>)?", re.DOTALL)
MAXIMUM = re.compile(r"Numeric MaxPoints:(?P<maximum>\S+)")
END = "end-of-line indicator"
KEYS = ("orgdefinedid", "username")


def attempts(files: list[Named], zone: tzinfo | None) -> list[Attempt]:
    """Without a `zone` they get no time, as nothing in the download would show a wrong one."""
    groups, assignments = defaultdict(list), dict[str, str]()
    for member, match in files:
        if assignments.setdefault(match["student"], match["assignment"]) != match["assignment"]:
            raise Refused(
                f"This Brightspace download mixes assignments: {match['name']} has work for two. "
                "Download and collect one at a time."
            )
        groups[match["label"]].append((member, match))
    return [_attempt(group, zone) for group in groups.values()]


def _attempt(files: list[Named], zone: tzinfo | None) -> Attempt:
    match = files[0][1]
    clock = _clock(match)
    return Attempt(
        match["student"],
        name=match["name"],
        files=[(one["original"], member) for member, one in files],
        dated=newest(files),
        sequence=int(f"{clock:%Y%m%d%H%M}"),
        submitted=clock.replace(tzinfo=zone).astimezone(UTC) if zone else None,
        label=match["label"],
    )


def _clock(match: re.Match[str]) -> datetime:
    clock = read_date(f"{match['day']} {match['hour']}:{match['minute']} {match['half'] or ''}")
    if clock is None:
        raise Refused(
            f"The date in {match['label']!r} cannot be read, and it tells which attempt is the "
            "latest. Switch Brightspace to English, and download the submissions again."
        )
    return clock


def layout(header: list[str], rows: Rows) -> Layout | None:
    folded = [name.casefold() for name in header]
    keys = [folded.index(name) for name in KEYS if name in folded]
    if not keys or END not in folded:
        return None
    students = {row: cells for row, cells in rows.items() if any(cells[i] for i in keys)}
    columns = []
    for i, name in enumerate(header):
        match = POINTS.fullmatch(name)
        # The other kinds, such as a pass or a formula, take no points.
        if match and (numeric := MAXIMUM.match(match["details"] or "")):
            columns.append(Column(i, match["title"], numeric["maximum"]))
    email = [folded.index("email")] if "email" in folded else []
    names = [folded.index(name) for name in ("first name", "last name") if name in folded]
    return Layout(
        id_columns(header, students, keys + email),
        columns,
        upload_columns=[*keys, folded.index(END)],
        full_names={row: " ".join(cells[i] for i in names) for row, cells in students.items()},
        school_ids=[header[i] for i in keys + email],
        has_download_ids=False,
    )


def feedback_names(student: str, receipt: Receipt) -> list[str]:
    """Brightspace's "Add Feedback Files" takes them in the folders that its download had."""
    name = f"{receipt.label}/feedback.html"
    match = FILE.fullmatch(name)
    return [name] if match and match["label"] == receipt.label else []
