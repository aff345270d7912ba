"""What every kind of grade sheet is read into: where the students and the marks are."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from .receipt import Report

Rows = dict[int, list[str]]  # the cells of each row, by the row's place in the file


@dataclass(frozen=True)
class Column:
    index: int
    title: str | None  # None in a sheet that is for one assignment alone
    maximum: str
    doubt: str = ""  # why the column is filled only when it is asked for by name


@dataclass(frozen=True)
class Layout:
    ids: dict[str, dict[int, str]]  # header → row → id. The system's own id comes first.
    columns: list[Column]
    # An upload has these columns beside the marks, and these rows between header and students.
    upload_columns: list[int]
    upload_rows: list[int] = field(default_factory=list)
    advice: str = ""  # what to know when uploading
    # What a download may call each row's student, where a number alone is not proof enough.
    names: dict[int, tuple[str, ...]] = field(default_factory=dict)
    # The columns that may name each row's group, as row → name. The download's names decide.
    groups: list[dict[int, str]] = field(default_factory=list)
    by_groups: bool = False  # the header itself shows that there are groups
    # Each row's person, in a system whose download files a group's work under one member's id.
    people: dict[int, str] = field(default_factory=dict)
    # The titles in `ids` that are the school's, as a class list has them, and each row's name.
    school_ids: list[str] = field(default_factory=list)
    full_names: dict[int, str] = field(default_factory=dict)
    has_download_ids: bool = True  # False where no column has the ids of the system's download
    report: Callable[[list[int]], Report] | None = None  # reads the rows of one piece of work


def readings(text: str) -> list[float]:
    """The numbers that a cell can mean: none, one, or two for the likes of 1,000 and 10.000."""
    text = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text))
    if re.fullmatch(r"\d([.,]\d+)?[eE][-+]?\d\d?", text):
        return [float(text.replace(",", "."))]
    found = []
    for point, group in (".,", ",."):
        if re.fullmatch(rf"(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{point}]\d+)?", text):
            found.append(float(text.replace(group, "").replace(point, ".")))
    return sorted(set(found))


def id_columns(header: list[str], rows: Rows, indices: list[int]) -> dict[str, dict[int, str]]:
    return {header[i]: {row: cells[i] for row, cells in rows.items()} for i in indices}
