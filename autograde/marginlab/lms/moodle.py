"""Moodle: the names in "Download all submissions", the grading worksheet, and feedback files."""

import re
from collections import defaultdict
from datetime import tzinfo
from functools import partial

from marginlab.sheets import student_id

from . import moodle_words
from .attempt import Attempt, Ids, Named, newest
from .layout import Column, Layout, Rows, id_columns, readings
from .receipt import Receipt, Report

NAME = "Moodle"
IDS = Ids.OF_THE_ASSIGNMENT
OWN_FILES: tuple[str, ...] = ()
# The number is a participant's or a group's. The default group has none.
FILE = re.compile(
    r"(?P<name>[^/_]*)(?:_(?P<student>[0-9]+))?"
    r"_assignsubmission_[a-z0-9]+(?:_?/|_)(?P<original>.+)",
    re.DOTALL,
)
ADVICE = (
    'When you upload it, tick "Allow updating records that have been modified more recently in '
    'Moodle than in the spreadsheet". Otherwise Moodle skips everyone who has had a mark or '
    "feedback since you downloaded the worksheet."
)
PARTICIPANT = re.compile(r"(?P<word>[^\W\d]\D*?)\s*(?P<id>[0-9]+)")


def attempts(files: list[Named], zone: tzinfo | None) -> list[Attempt]:
    by_student = defaultdict(list)
    for member, match in files:
        by_student[match["student"] or student_id(match["name"]) or "group"].append((member, match))
    return [
        Attempt(
            student,
            name=own[0][1]["name"],
            files=[(match["original"], member) for member, match in own],
            dated=newest(own),
        )
        for student, own in by_student.items()
    ]


def layout(header: list[str], rows: Rows) -> Layout | None:
    """Every word of the worksheet is translated, so it is known by its shape."""
    folded = [name.casefold() for name in header]
    first = folded.index("identifier") if "identifier" in folded else _first_named(header)
    found = {row: match for row in rows if (match := PARTICIPANT.fullmatch(rows[row][first]))}
    words = {match["word"].casefold() for match in found.values()}
    if len(words) != 1 or 2 * len(found) < len(rows) or PARTICIPANT.fullmatch(header[first]):
        return None
    students = {row: rows[row] for row in found}
    by_column = list(zip(*students.values(), strict=True))
    if "grade" in folded and "maximum grade" in folded:
        pairs = [(folded.index("grade"), folded.index("maximum grade"))]
    else:
        pairs = [(i, i + 1) for i in range(first + 2, len(header) - 2) if _is_grade(by_column, i)]
    if not pairs:
        return None
    name = folded.index("full name") if "full name" in folded else (first + 1) % len(header)
    # The site's identity fields (email, ID number, username) stand between the name and the grade.
    between = range(first + 2, pairs[0][0])
    identity = [i for i in between if _all_differ(by_column[i])]
    ids = {row: match["id"] for row, match in found.items()}
    grade = pairs[0][0]
    dates = _date_columns(folded, by_column, grade)
    # Only the group and the marker can stand between the status and the grade.
    before_grade = [i for i in (grade - 1, grade - 2, grade - 3) if i > first]
    groups = [folded.index("group")] if "group" in folded else before_grade[:-1]
    status = _status_column(folded, by_column, before_grade)
    return Layout(
        {header[first]: ids} | id_columns(header, students, identity),
        [Column(grade, None, _maximum(by_column[maximum])) for grade, maximum in pairs],
        # Moodle needs the grade's date. Comments follow it, and an empty cell would erase one.
        upload_columns=list(range(first, dates[-1] + 1 if len(dates) > 1 else len(header))),
        advice=ADVICE,
        # Under blind marking a folder bears the word for "Participant" in place of a name.
        names={row: (cells[name], found[row]["word"]) for row, cells in students.items()},
        groups=[{row: cells[i] for row, cells in students.items()} for i in groups],
        school_ids=[header[i] for i in identity],
        full_names={row: cells[name] for row, cells in students.items() if name != status},
        by_groups="group" in folded,
        report=partial(_report, students, ids, status, dates[0] if len(dates) > 1 else None),
    )


def _status_column(
    folded: list[str], by_column: list[tuple[str, ...]], candidates: list[int]
) -> int:
    """Find the status by its title, a phrase that is known, or the dashes between its parts."""
    if "status" in folded:
        return folded.index("status")

    def likeness(i: int) -> tuple[bool, int]:
        cells = by_column[i]
        with_parts = sum(len(moodle_words.parts(cell)) > 1 for cell in cells)
        return any(map(moodle_words.is_handed_in, cells)), with_parts

    return max(candidates, key=likeness, default=0)


def _date_columns(folded: list[str], by_column: list[tuple[str, ...]], grade: int) -> list[int]:
    """Find the columns for when the submission, and then the grade, was last modified."""
    return [
        i
        for i in range(grade + 2, len(folded))
        if folded[i].startswith("last modified")
        or all(cell == "-" or moodle_words.YEAR.search(cell) for cell in by_column[i])
    ]


def _report(
    students: Rows, ids: dict[int, str], status: int, date: int | None, rows: list[int]
) -> Report:
    """Read what the worksheet says in the row of a student, or the rows of a group."""
    statuses = [students[row][status] for row in rows]
    modified = "" if date is None else students[rows[0]][date]
    clock = moodle_words.read_date(modified)
    return Report(
        status=", ".join(dict.fromkeys(moodle_words.parts(text)[0] for text in statuses)),
        handed_in=all(map(moodle_words.is_handed_in, statuses)),
        late=all(map(moodle_words.is_late, statuses)),
        modified=modified,
        clock=clock.isoformat() if clock else None,
        members=[ids[row] for row in rows],
    )


def _first_named(header: list[str]) -> int:
    return next(i for i, name in enumerate(header) if name)


def _is_grade(by_column: list[tuple[str, ...]], i: int) -> bool:
    """Marks or blanks, then one maximum for all, then words (whether the grade can be changed)."""
    grades, maxima, after = by_column[i : i + 3]
    return (
        len({tuple(readings(cell)) for cell in maxima}) == 1
        and bool(readings(maxima[0]))
        and all(not cell or readings(cell) for cell in grades)
        and all(cell and not readings(cell) for cell in after)
    )


def _maximum(cells: tuple[str, ...]) -> str:
    """Every row repeats it. Rows that disagree give no number, and so are refused."""
    return " or ".join({tuple(readings(cell)): cell for cell in cells if cell}.values())


def _all_differ(cells: tuple[str, ...]) -> bool:
    given = [cell for cell in cells if cell]
    return len(set(given)) == len(given)


def feedback_names(student: str, receipt: Receipt) -> list[str]:
    """Return a name for each member. Without the worksheet, `student` may be a group's number.

    Moodle splits the folder's name at underscores. Before 4.1 it needs the last one too.
    """
    name = re.sub(r"[^\w '-]|_", " ", receipt.name)
    members = filter(str.isdecimal, receipt.report.members if receipt.report else [])
    return [f"{name}_{member}_assignsubmission_file_/feedback.html" for member in members]
