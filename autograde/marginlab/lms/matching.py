"""Find each student's row in a grade sheet, or refuse where it could be another's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from marginlab.errors import Refused

from .attempt import student_id
from .layout import Layout
from .receipt import PLAIN, Receipt


@dataclass(frozen=True)
class Found:
    rows: dict[str, list[int]]  # the row of each student who has one, or the rows of a group
    notes: list[str]
    shared: bool = False  # the LMS passes a row's mark on to teammates, whom no file names


def download_names(receipts: Mapping[str, Receipt | None]) -> dict[str, str]:
    """Return what an LMS called each student or group. Mailed work has only an id for a name."""
    return {
        student: receipt.name
        for student, receipt in receipts.items()
        if receipt and receipt.system != PLAIN
    }


def rows_of(students: Collection[str], layout: Layout, names: Mapping[str, str]) -> Found:
    """Match students to rows by their ids, or groups by the `names` that the download gave."""
    found = Found({}, [])
    if (groups := _group_column(layout, names)) is not None:
        found.rows.update(_members(groups, names))
        # A group's number is no participant's, so only an address or the like can match.
        students = [id for id in students if id not in names and not id.isdecimal()]
    for student, row in _by_id(students, layout).items():
        name, known = names.get(student), layout.names.get(row)
        if student.isdecimal() and name and known and not _is_named(name, known):
            note = f"{student} is {name!r} in the download, but row {row + 1} is not theirs."
            found.notes.append(note)
        else:
            found.rows[student] = [row]
    owners: dict[int, str] = {}
    for student, rows in found.rows.items():
        for row in rows:
            if owners.setdefault(row, student) != student:
                raise Refused(f"Both {owners[row]} and {student} match row {row + 1} of the sheet.")
    return replace(found, shared=_are_groups(found.rows, layout, names))


def _are_groups(rows: dict[str, list[int]], layout: Layout, names: Mapping[str, str]) -> bool:
    """Whether most work is filed under a name that has no word of the name in its row."""
    pairs = [
        ("".join(_words(names[student])), _words(layout.people[row]))
        for student, (row, *_) in rows.items()
        if student in names and layout.people.get(row)
    ]
    strangers = sum(not any(word in name for word in person) for name, person in pairs)
    return 2 * strangers > len(pairs)


def _group_column(layout: Layout, names: Mapping[str, str]) -> dict[int, str] | None:
    """Return the column in which most of the download's names are, if the work is by groups."""
    for column in layout.groups:
        groups = set(map(_group_key, column.values()))
        known = sum(_group_key(name) in groups for name in names.values())
        if (layout.by_groups and names) or 2 * known > len(names):
            return column
    return None


def _members(groups: dict[int, str], names: Mapping[str, str]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for row, group in groups.items():
        index[_group_key(group)].append(row)
    members = {id: index[key] for id, name in names.items() if (key := _group_key(name)) in index}
    for rows in members.values():
        if len(alike := sorted({groups[row] for row in rows})) > 1:
            raise Refused(
                f"The groups {alike[0]!r} and {alike[1]!r} have the same name in a download. "
                "Rename one, and download the submissions and the sheet again."
            )
    return members


def _group_key(name: str) -> str:
    """Return a group's name without what Moodle takes out of a file's name."""
    bare = re.sub(r"""amp;|[&<>"`|':\\/]""", "", unicodedata.normalize("NFC", name))
    return " ".join(bare.replace("_", " ").casefold().split())


def _by_id(students: Collection[str], layout: Layout) -> dict[str, int]:
    hits = {header: _hits(students, ids) for header, ids in layout.ids.items()}
    numbers = _numbers(hits)
    rows = {}
    for student in students:
        columns = [numbers] if student.isdecimal() else list(hits.values())
        found = sorted({row for column in columns for row in column.get(student, [])})
        if len(found) > 1:
            raise Refused(
                f"{student} matches both row {found[0] + 1} and row {found[1] + 1} of the sheet."
            )
        if found:
            rows[student] = found[0]
    return rows


def _hits(students: Collection[str], ids: dict[int, str]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for row, cell in ids.items():
        if cell:
            index[_key(cell)].append(row)
    return {student: index[key] for student in students if (key := _key(student)) in index}


def _key(name: str) -> str:
    """Spreadsheets drop the zeros before a number, or guard them as ="007" or '007."""
    if number := re.fullmatch(r"""(?:="|')?0*([0-9]+)(?:\.0+)?"?""", name):
        return number[1]
    return student_id(name).casefold()


def _numbers(hits: dict[str, dict[str, list[int]]]) -> dict[str, list[int]]:
    """One student's Canvas id can be another's student number, so all are read from one column."""
    numeric = {
        header: {student: rows for student, rows in found.items() if student.isdecimal()}
        for header, found in hits.items()
    }
    best = max(numeric, key=lambda header: len(numeric[header]))
    for header, found in numeric.items():
        disputed = [student for student in found if found[student] != numeric[best].get(student)]
        if disputed and 2 * len(disputed) >= len(numeric[best]):
            raise Refused(
                f"Ids such as {disputed[0]} fit the sheet's {header!r} column and others its "
                f"{best!r} column, in different rows. Empty the column that is not meant."
            )
    return numeric[best]


def _is_named(name: str, known: tuple[str, ...]) -> bool:
    """Whether a download's name is one of a row's. A site may add a username or a middle name."""
    words = _words(name)
    others = filter(None, map(_words, known))
    return bool(words) and any(words <= other or words >= other for other in others)


def _words(name: str) -> set[str]:
    # A file name may have lost its accents, and the apostrophe of O'Brien.
    bare = re.sub(r"[^\w\s]", "", unicodedata.normalize("NFKD", name.casefold()))
    return set(re.findall(r"[^\W\d_]+|\d+", bare))
