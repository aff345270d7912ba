"""Blackboard: the names and receipts in "Assignment File Download", and the Grade Center file."""

import os.path
import re
from collections import defaultdict
from datetime import UTC, datetime, tzinfo

from dateutil import parser, tz

from marginlab.errors import Refused
from marginlab.sheets import student_id

from .attempt import Attempt, Ids, Named, newest
from .layout import Column, Layout, Rows, id_columns
from .receipt import Receipt

NAME = "Blackboard"
IDS = Ids.OF_THE_SCHOOL
OWN_FILES: tuple[str, ...] = ()
# "student" is <assignment>_<username>, either of which may hold underscores.
FILE = re.compile(
    r"(?P<student>[^/]+?_[^/]+?)_attempt_(?P<stamp>[0-9]{4}(?:-[0-9]{2}){5})"
    r"(?:\.txt|_(?P<original>.+))",
    re.DOTALL,
)
NAME_LINE = re.compile(r"[^:：]*[:：]\s*(?P<name>.*?)\s*\((?P<username>[^()]+)\)\s*")
DATE_LINE = re.compile(
    r"Date Submitted: (?P<when>.*\d{4}.*\d:\d\d:\d\d(?: [AP]M)?)(?: o'clock)? ?(?P<zone>\S*)\s*"
)
ASSIGNMENT = re.compile(
    r"(?P<title>.*)\[[^\[\]:：]*[:：]\s*(?P<maximum>\d[\d.,]*)\s*(?P<kind>[^\[\]]*)\]\s*\|\d+",
    re.DOTALL,
)
RECEIPT_SIZE = 2**20


def attempts(files: list[Named], zone: tzinfo | None) -> list[Attempt]:
    groups = defaultdict(list)
    for member, match in files:
        groups[match["student"], match["stamp"]].append((member, match))
    receipts = {key: _receipt(group) for key, group in groups.items()}
    people = {
        stem: person
        for (stem, _), lines in receipts.items()
        if lines and (person := NAME_LINE.fullmatch(lines[0]))
        if stem.endswith(f"_{person['username']}")
    }
    prefix = _assignment({stem for stem, _ in groups}, people)
    return [
        Attempt(
            student_id(stem.removeprefix(prefix)),
            name=people[stem]["name"] if stem in people else stem.removeprefix(prefix),
            files=[(match["original"], member) for member, match in group if match["original"]],
            dated=newest(group),
            sequence=int(stamp.replace("-", "")),
            submitted=_submitted(stamp, receipts[stem, stamp], zone or tz.tzlocal()),
        )
        for (stem, stamp), group in groups.items()
    ]


def _receipt(group: list[Named]) -> list[str]:
    """The receipt's opening lines. What the student typed comes after them."""
    for member, match in group:
        if not match["original"] and member.size <= RECEIPT_SIZE:
            return member.read().decode("utf-8-sig", "replace").splitlines()[:4]
    return []


def _assignment(stems: set[str], people: dict[str, re.Match[str]]) -> str:
    """What stands before every username. A receipt settles it; otherwise, what all names share."""
    prefixes = {stem.removesuffix(person["username"]) for stem, person in people.items()}
    shared = os.path.commonprefix([stem[:-1] for stem in stems])
    prefix = min(prefixes, default=shared[: shared.rfind("_") + 1])
    if len(prefixes) > 1 or not prefix or not shared.startswith(prefix):
        raise Refused(
            f"This Blackboard download mixes assignments, from {min(stems)} to {max(stems)}. "
            "Download and collect one at a time."
        )
    return prefix


def _submitted(stamp: str, receipt: list[str], zone: tzinfo) -> datetime | None:
    line = next(filter(None, map(DATE_LINE.fullmatch, receipt)), None)
    try:
        if line:
            local = parser.parse(line["when"], ignoretz=True)
        else:
            local = datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")
        # The hour in which the clocks go back happens twice. In doubt, the earlier one counts.
        moments = [local.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
        stated, given = line["zone"] if line else "", moments[0].tzname() or ""
        if stated in ("UTC", "GMT"):
            return local.replace(tzinfo=UTC)
        agreed = [moment for moment in moments if moment.tzname() == stated]
        # A bare offset has no abbreviation to hold against the receipt's.
        if stated and given.isalpha() and not agreed:
            raise Refused(
                f"Blackboard's receipts give times in {stated}, but they would be read as {given}. "
                "Name the zone or its offset with --timezone, such as America/New_York or +08:00."
            )
        return (agreed or moments)[0].astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def layout(header: list[str], rows: Rows) -> Layout | None:
    folded = [name.casefold() for name in header]
    graded = [i for i, name in enumerate(header) if re.search(r"\|\d+$", name)]
    if not graded:
        return None
    if "username" in folded:
        ids = [folded.index(name) for name in ("username", "student id") if name in folded]
    elif len(header) > 3 and not any("|" in name for name in header[:3]):
        ids = [2]  # translated: it follows the last and the first name
    else:
        return None
    # Calculated columns read "up to 100", and so are left out.
    columns = [
        Column(i, match["title"], match["maximum"], _doubt(match["kind"].strip()))
        for i, name in enumerate(header)
        if (match := ASSIGNMENT.fullmatch(name))
    ]
    students = {row: cells for row, cells in rows.items() if cells[ids[0]]}
    # The students' details come first. Feedback and notes, which an upload would set, come last.
    details = [i for i in range(graded[0]) if header[i]]
    return Layout(
        id_columns(header, students, ids),
        columns,
        upload_columns=details + ids,
        school_ids=[header[i] for i in ids],
        full_names={row: " ".join(cells[: ids[0]]) for row, cells in students.items()},
    )


def feedback_names(student: str, receipt: Receipt) -> list[str]:
    """Blackboard has no bulk upload of feedback files."""
    return []


def _doubt(kind: str) -> str:
    if kind.casefold() in ("", "score"):
        return ""
    return f"is shown as {kind!r}, so Blackboard may not read its cells as points"
