"""Canvas: the names in "Download Submissions", the gradebook export, and "Re-Upload"."""

import math
import re
from collections import defaultdict
from datetime import tzinfo
from statistics import median

from marginlab.errors import Refused

from .attempt import Attempt, Ids, Named, newest
from .class_list import LONG_NUMBER, ClassList
from .layout import Column, Layout, Rows, id_columns, readings
from .receipt import Receipt

NAME = "Canvas"
IDS = Ids.LASTING
OWN_FILES: tuple[str, ...] = ()
# The first two numbers are the ids, as in Canvas's own reading: the student chooses what follows.
FILE = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[0-9A-Za-z]{5})"
    r"|(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<student>[1-9][0-9]*))"
    r"_(?:(?P<attachment>[1-9][0-9]*)_|(?=(?:text|link)\.html$))(?P<original>.+)",
    re.DOTALL,
)
# Canvas leaves the number at the end of a group's name, such as Team_1, before the ids.
NUMBERED_GROUP = re.compile(
    r"(?P<name>[^/]*?_[0-9]+)(?P<late>_LATE|_late)?_(?P<student>[1-9][0-9]*)"
    r"_(?:(?P<attachment>[1-9][0-9]*)_|(?=(?:text|link)\.html$))(?P<original>.+)",
    re.DOTALL,
)
ASSIGNMENT = re.compile(r"(?P<title>.*)\(\d+\)", re.DOTALL)
IDS_IN_A_NAME = ("student", "attachment")
ID_HEADERS = ["id", "sis login id", "sis user id", "integration id"]
# Canvas finds the marks by counting these columns, and refuses a sheet without Section.
STUDENT_HEADERS = ["student", "lastname", "firstname", *ID_HEADERS, "root account", "section"]


def attempts(files: list[Named], zone: tzinfo | None) -> list[Attempt]:
    if any(match["anonymous"] for _, match in files):
        raise Refused(
            "This Canvas download is anonymous, so its work matches no row of the gradebook. "
            "Turn anonymous grading off and download it again."
        )
    by_student = defaultdict(list)
    for member, match in _with_numbered_groups(files):
        by_student[match["student"]].append((member, match))
    return [
        Attempt(
            student,
            name=group[-1][1]["name"],
            files=[(match["original"], member) for member, match in group],
            dated=newest(group),
            sequence=_attachment(group[-1]) or None,
            late=bool(group[-1][1]["late"]),
        )
        for student, own in by_student.items()
        for group in _split(own)
    ]


def _with_numbered_groups(files: list[Named]) -> list[Named]:
    """Read team_1_101_9001_x as user 101's, where the rest of the download shows that it is.

    It could also be user 1's file 9001_x. One download's ids are of about the same size.
    """
    others = [NUMBERED_GROUP.fullmatch(match[0]) for _, match in files]
    others = [
        other if other and other["student"] == match["attachment"] and not match["late"] else None
        for (_, match), other in zip(files, others, strict=True)
    ]
    plain = [
        m for (_, m), other in zip(files, others, strict=True) if m["attachment"] and not other
    ]
    usual = [median(int(one[id]) for one in plain) for id in IDS_IN_A_NAME] if plain else []

    def strangeness(match: re.Match[str]) -> float:
        pairs = zip(map(match.group, IDS_IN_A_NAME), usual, strict=True)
        return max(abs(math.log10(int(id) / size)) for id, size in pairs if id)

    def is_a_group(match: re.Match[str], other: re.Match[str]) -> bool:
        if usual:
            return strangeness(other) < min(1, strangeness(match) - 0.5)
        return int(match["student"]) < min(100, int(other["student"]) / 3)

    return [
        (member, other if other and is_a_group(match, other) else match)
        for (member, match), other in zip(files, others, strict=True)
    ]


def is_lookalike(files: list[Named], class_list: ClassList) -> bool:
    """Return whether most of these are mailed files, such as hw_1_2021012345_final.ipynb."""

    def has_a_student_number(match: re.Match[str]) -> bool:
        student, attachment = match["student"] or "", match["attachment"] or ""
        is_first = class_list.looks_like_an_id(student) and 0 < len(attachment) < 3
        return is_first or (len(attachment) >= LONG_NUMBER and bool(class_list.find(attachment)))

    return 2 * sum(has_a_student_number(match) for _, match in files) > len(files)


def _split(files: list[Named]) -> list[list[Named]]:
    """Attachment ids rise with time, so an attempt ends where a file's name comes round again."""
    if len(names := {match["name"] for _, match in files}) > 1:
        raise Refused(
            f"The files are named like Canvas's, but {' and '.join(sorted(names)[:2])} share the "
            f"id {files[0][1]['student']}. Put each student's work in a folder named by their id."
        )
    files = sorted(files, key=lambda file: (_attachment(file), file[0].modified))
    # fig-1.png and fig-2.png are one attempt's files: only a repeated notebook shows a second.
    notebooks = [name for name in map(_first_name, files) if name.endswith((".ipynb", ".zip"))]
    repeats = len(set(notebooks)) < len(notebooks)
    groups: list[list[Named]] = []
    seen: set[str] = set()
    for file in files:
        name = _first_name(file)
        if not groups or (repeats and name in seen) or file[1]["late"] != groups[-1][0][1]["late"]:
            groups.append([])
            seen.clear()
        groups[-1].append(file)
        seen.add(name)
    return groups


def _attachment(file: Named) -> int:
    return int(file[1]["attachment"] or 0)


def _first_name(file: Named) -> str:
    """The name before Canvas numbered it: a second margins.ipynb becomes margins-1.ipynb."""
    return re.sub(r"-\d{1,2}(?=\.\w+$)", "", file[1]["original"].casefold())


def layout(header: list[str], rows: Rows) -> Layout | None:
    folded = [name.casefold() for name in header]
    if "id" not in folded or not {"student", "lastname"} & set(folded):
        return None
    ids = [folded.index(name) for name in ID_HEADERS if name in folded]
    students = {row: cells for row, cells in rows.items() if any(cells[i] for i in ids)}
    # "Points Possible" has no id. Sorting in a spreadsheet can move it anywhere.
    points = [row for row in rows if "points possible" in map(str.casefold, rows[row])]
    points = points or [r for r in rows if r not in students and any(map(readings, rows[r]))]
    columns = [
        Column(i, match["title"], rows[points[0]][i] if points else "")
        for i, name in enumerate(header)
        if (match := ASSIGNMENT.fullmatch(name))
    ]
    people = {row: " ".join(cells[: ids[0]]) for row, cells in students.items()}
    return Layout(
        id_columns(header, students, ids),
        columns,
        upload_columns=[i for i, name in enumerate(folded) if name in STUDENT_HEADERS],
        upload_rows=points[:1],
        people=people,
        school_ids=[header[i] for i in ids[1:]],
        full_names=people,
    )


def feedback_names(student: str, receipt: Receipt) -> list[str]:
    """Canvas files a comment by the first two numbers of the name: the user and the attachment."""
    if receipt.sequence is None or not student.isdecimal():
        return []
    name = re.sub(r"[\W_]", "", receipt.name)
    if not name or name.isdigit() or name == "anon":
        name = f"student{name}"
    return [f"{name}{'_LATE' if receipt.late else ''}_{student}_{receipt.sequence}_feedback.html"]
