"""Find each student's row in a grade sheet, or refuse where it could be another's."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from marginlab.errors import Refused
from marginlab.sheets import id_key

from .class_list import ClassList, Person
from .layout import Layout
from .receipt import PLAIN, Receipt


@dataclass(frozen=True)
class Found:
    rows: dict[str, list[int]]  # the row of each student who has one, or the rows of a group
    notes: list[str]
    shared: bool = False  # the LMS passes a row's mark on to teammates, whom no file names


@dataclass(frozen=True)
class Senders:
    """What the course knows about those whose rows are looked for in the sheet of `system`."""

    system: str = ""
    class_list: ClassList = field(default_factory=ClassList)
    lms_ids: Mapping[str, str] = field(default_factory=dict)  # their ids in the system's download


def download_names(receipts: Mapping[str, Receipt | None]) -> dict[str, str]:
    """Return what an LMS called each student or group. Mailed work has only an id for a name."""
    return {
        student: receipt.name
        for student, receipt in receipts.items()
        if receipt and receipt.system != PLAIN
    }


def rows_of(
    students: Collection[str],
    layout: Layout,
    names: Mapping[str, str],
    senders: Senders | None = None,
) -> Found:
    """Match students to rows by their ids, or groups by the `names` that the download gave."""
    found, senders = Found({}, []), senders or Senders()
    # An id from the class list can be another student's number in the LMS, so it comes later.
    ids = {
        student: senders.lms_ids.get(student, student)
        for student in students
        if (
            layout.has_download_ids
            if student in senders.lms_ids
            else student not in senders.class_list
        )
    }
    if (groups := _group_column(layout, names)) is not None:
        found.rows.update(_members(groups, names))
        # A group's number is no participant's, so only an address or the like can match.
        others = [student for student in students if student not in {*names, *ids}]
        ids = {one: id for one, id in ids.items() if one not in names and not id.isdecimal()}
    else:
        others = [student for student in students if student not in ids]
    by_id = _by_id(set(ids.values()), layout)
    for student in (student for student, id in ids.items() if id in by_id):
        row = by_id[ids[student]]
        name, known = names.get(student), layout.names.get(row)
        if ids[student].isdecimal() and name and known and not _is_named(name, known):
            note = f"{student} is {name!r} in the download, but row {row + 1} is not theirs."
            found.notes.append(note)
        else:
            found.rows[student] = [row]
    found.rows.update(_by_class_list(others, layout, senders))
    taken = {row for rows in found.rows.values() for row in rows}
    named = {one: names[one] for one in others if one in names and one not in found.rows}
    found.rows.update({one: [row] for one, row in _by_name(named, layout) if row not in taken})
    owners: dict[int, str] = {}
    for student, rows in found.rows.items():
        for row in rows:
            if owners.setdefault(row, student) != student:
                raise Refused(f"Both {owners[row]} and {student} match row {row + 1} of the sheet.")
    return replace(found, shared=_are_groups(found.rows, layout, names))


def school_ids(layout: Layout, row: int) -> list[str]:
    """Return the ids in a row that a class list may have too."""
    cells = (layout.ids[title].get(row, "") for title in layout.school_ids)
    return [cell.removeprefix("#") for cell in cells if cell]


def _by_class_list(students: list[str], layout: Layout, senders: Senders) -> dict[str, list[int]]:
    """Return the row of each of these whom the class list knows by an id, or else by the name."""
    class_list, by_id, by_name = senders.class_list, defaultdict(list), defaultdict(list)
    for row, own_id in next(iter(layout.ids.values())).items():
        ids = school_ids(layout, row)
        known = class_list.with_account(senders.system, own_id) if layout.has_download_ids else None
        if known := known or class_list.by_ids(ids).student:
            by_id[known].append(row)
        elif named := class_list.identify(layout.full_names.get(row, ""), ids).student:
            by_name[named].append(row)
    rows = {student: by_id.get(student) or by_name.get(student, []) for student in students}
    return {student: own for student, own in rows.items() if len(own) == 1}


def _by_name(names: Mapping[str, str], layout: Layout) -> list[tuple[str, int]]:
    """Return students and their rows, where the download's name is all that there is to go by."""
    rows = ClassList(
        Person(f"row {row}", last_name=name, other_ids=tuple(school_ids(layout, row)))
        for row, name in layout.full_names.items()
    )
    found = {student: rows.identify(name, []).student for student, name in names.items()}
    counts = Counter(found.values())
    return [(one, int(row.split()[1])) for one, row in found.items() if row and counts[row] == 1]


def _are_groups(rows: dict[str, list[int]], layout: Layout, names: Mapping[str, str]) -> bool:
    """Whether most work is filed under a name that has no word of the name in its row."""
    pairs = [
        (names[student], layout.people[row])
        for student, (row, *_) in rows.items()
        if student in names and layout.people.get(row)
    ]
    strangers = sum(_is_named_after_a_group(*pair) for pair in pairs)
    return 2 * strangers > len(pairs)


def _is_named_after_a_group(name: str, person: str) -> bool:
    """Return whether a download's name has no word of the person's name in the sheet."""
    letters = "".join(_words(name))
    return bool(person) and not any(word in letters for word in _words(person))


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
            index[id_key(cell)].append(row)
    return {student: index[key] for student in students if (key := id_key(student)) in index}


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
