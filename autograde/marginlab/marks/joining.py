"""Bring each student's work under their id on the class list, whatever id it came with.

After that, one student is one person on every page and in every export. The id that an LMS used
stays in the receipt, where its sheet and its feedback files find it.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from marginlab.course.folders import Assignment, Course
from marginlab.errors import Refused
from marginlab.lms import Sheet, note_reports
from marginlab.lms.attempt import Ids
from marginlab.lms.class_list import ClassList, Owner, account
from marginlab.lms.clues import Reader
from marginlab.lms.inbox import spare_id
from marginlab.lms.matching import Senders
from marginlab.lms.receipt import PLAIN, Receipt, is_from_a_hub, read_receipt, write_receipt
from marginlab.lms.systems import BY_NAME

from . import roster
from .arrival import CHOSEN, FINAL_BEFORE_WORKSHEETS, NO_WORKSHEET
from .moving import move, shelf_of


@dataclass(frozen=True)
class Joined:
    """What was done in one assignment."""

    moved: dict[str, str] = field(default_factory=dict)  # the new id, by the old
    unknown: dict[str, str] = field(default_factory=dict)  # why it is nobody's, by the work's id
    set_aside: list[Path] = field(default_factory=list)  # hand marks of versions that were replaced


def reader_for(assignment: Assignment, class_list: ClassList) -> Reader:
    notebooks = (path.stem for path in assignment.path("source").glob("*.ipynb"))
    return Reader(class_list, [assignment.name, *notebooks])


def join_all(course: Course, class_list: ClassList) -> dict[str, Joined]:
    """Join the work of every assignment, and store the class list. Return what was done in each.

    The list is stored last. Until then a new id on it may still have another's work.
    """
    assignments = [Assignment(course, name) for name in course.assignments()]
    if not class_list:
        return {assignment.name: Joined() for assignment in assignments}
    for assignment in assignments:
        class_list = _with_accounts(assignment, class_list)
    done = {assignment.name: _join(assignment, class_list) for assignment in assignments}
    roster.save(course, class_list)
    return done


def read_sheet_into(assignment: Assignment, sheet: Sheet) -> tuple[list[str], Joined]:
    """Note what an LMS's sheet says of the work, which may show whose it is.

    Return notes on the sheet, and what was done with the work.
    """
    folders = {student: assignment.path("submitted", student) for student in assignment.students()}
    notes = note_reports(sheet, folders, senders=senders([assignment], sheet.system))
    joined = join_all(assignment.course, roster.read(assignment.course))
    return notes, joined.get(assignment.name, Joined())


def senders(assignments: list[Assignment], system: str) -> Senders:
    """Return what is needed to find the students' rows in a sheet of this system."""
    lms_ids = {
        student: origin.lms_id
        for assignment in assignments
        for student in assignment.students()
        if (origin := origin_of(assignment, student, system))
    }
    return Senders(system, roster.read(assignments[0].course), lms_ids)


def assign(assignment: Assignment, work: str, id: str) -> tuple[str, Path | None]:
    """Give work to the student whom a person names. Return their id, and any marks set aside."""
    class_list = roster.read(assignment.course)
    if (student := class_list.find(id)) is None:
        raise Refused(f"{id} is not on the class list. Add them with `marginlab roster` first.")
    if is_from_a_hub(assignment.path("submitted", work)):
        raise Refused(f"The work of {work} came through the hub, which knows them by that id.")
    for folder, receipt in shelf_of(assignment, work).receipts().items():
        write_receipt(folder, replace(receipt, accepted=[*receipt.accepted, CHOSEN]))
    set_aside = move(assignment, work, student) if work != student else None
    join_all(assignment.course, class_list)
    return student, set_aside


def origin_of(assignment: Assignment, student: str, system: str | None = None) -> Receipt | None:
    """Return the newest receipt from an LMS, even where mailed work has taken its place."""
    shelf = shelf_of(assignment, student)
    if is_from_a_hub(shelf.current):
        return None
    for receipt in shelf.receipts().values():
        if receipt.system in BY_NAME and system in (None, receipt.system):
            return replace(receipt, lms_id=receipt.lms_id or student)
    return None


def _with_accounts(assignment: Assignment, class_list: ClassList) -> ClassList:
    """Return the class list with the LMS's numbers that a sheet or a person has tied to it."""
    people = class_list.people.values()
    owners = {number: person.id for person in people for number in person.accounts}
    for student in assignment.students():
        origin = origin_of(assignment, student)
        if origin is None or BY_NAME[origin.system].IDS is Ids.OF_THE_ASSIGNMENT:
            continue
        owner = student if CHOSEN in origin.accepted else _by_sheet(origin, class_list).student
        number = account(origin.system, origin.lms_id)
        if owner and owner in class_list:
            owners[number] = owner
    accounts = defaultdict(list)
    for number, owner in owners.items():
        accounts[owner].append(number)
    return ClassList(replace(person, accounts=tuple(accounts[person.id])) for person in people)


def _join(assignment: Assignment, class_list: ClassList) -> Joined:
    origins = {student: origin_of(assignment, student) for student in assignment.students()}
    owners = _owners(assignment, origins, class_list)
    done = Joined()
    places = {student: student for student, owner in owners.items() if owner.student != student}
    # One student's number in an LMS can be another's on the list, so first those make way.
    for student in places:
        if student in class_list and (origin := origins[student]):
            places[student] = done.moved[student] = spare_id(origin.system, origin.lms_id)
            move(assignment, student, places[student])
    for student, place in places.items():
        origin = origins[student]
        if (owner := owners[student].student) is not None:
            done.moved[student] = owner
            done.set_aside.extend(filter(None, [move(assignment, place, owner)]))
        elif not (origin and origin.is_a_groups):
            done.unknown[place] = owners[student].why_not
    _move_extensions(assignment, class_list)
    return done


def _move_extensions(assignment: Assignment, class_list: ClassList) -> None:
    """Move an extension that was given under another of the student's ids, ahead of their work."""
    with_work = set(assignment.students())
    for id in roster.with_extensions(assignment) - with_work - set(class_list.people):
        by_account = (class_list.with_account(system, id) for system in BY_NAME)
        if student := next(filter(None, by_account), None) or class_list.find(id):
            move(assignment, id, student)


def _owners(
    assignment: Assignment, origins: dict[str, Receipt | None], class_list: ClassList
) -> dict[str, Owner]:
    reader = reader_for(assignment, class_list)
    numbers = [origin.lms_id for origin in origins.values() if origin]
    lists_their_numbers = 2 * sum(bool(class_list.find(id)) for id in numbers) > len(numbers)
    owners, by_name = {}, []
    for student, origin in origins.items():
        if origin is None:
            owners[student] = _of_other_work(assignment, student, reader)
        elif owner := _by_ids(assignment, student, origin, class_list):
            owners[student] = owner
        else:
            owners[student] = _by_name(origin, class_list, lists_their_numbers)
            by_name.append(student)
    # Someone who is not on the list may have the name of one who is.
    claims = Counter(owners[student].student for student, origin in origins.items() if origin)
    for student in by_name:
        if (named := owners[student].student) and named != student and claims[named] > 1:
            why = f"other work in the download fits {class_list.people[named]} as well"
            owners[student] = Owner(None, why)
    return owners


def _of_other_work(assignment: Assignment, student: str, reader: Reader) -> Owner:
    """Return the owner of work that came from no LMS, by the name that it was collected under."""
    folder, class_list = assignment.path("submitted", student), reader.class_list
    if student in class_list:
        return Owner(student)
    if is_from_a_hub(folder):
        return Owner(None, "it came through the hub, and the list must have the hub's ids")
    if same := class_list.find(student):
        return Owner(same)
    receipt = read_receipt(folder) or Receipt(student, False, dated=folder.stat().st_mtime)
    return reader.owner(reader.clues(receipt.label or receipt.name, receipt.dated))


def _by_ids(
    assignment: Assignment, student: str, origin: Receipt, class_list: ClassList
) -> Owner | None:
    """Return what ids, or an earlier decision, say of an LMS's work. None leaves it to the name."""
    is_placed = student not in (origin.lms_id, spare_id(origin.system, origin.lms_id))
    present = class_list.find(student)
    has_mail = any(one.system == PLAIN for one in shelf_of(assignment, student).receipts().values())
    if present and (CHOSEN in origin.accepted or (is_placed and has_mail)):
        return Owner(present)
    if origin.is_a_groups:
        return Owner(None, "it is a group's")
    if known := class_list.with_account(origin.system, origin.lms_id):
        return Owner(known)
    said = _by_sheet(origin, class_list)
    if said.student or said.why_not:
        return said
    return Owner(present) if present and is_placed else None


def _by_sheet(origin: Receipt, class_list: ClassList) -> Owner:
    ids = [id for _, *own in origin.people for id in own]
    if BY_NAME[origin.system].IDS is Ids.OF_THE_SCHOOL:
        ids.append(origin.lms_id)
    return class_list.by_ids(ids)


def _by_name(origin: Receipt, class_list: ClassList, lists_their_numbers: bool) -> Owner:
    if BY_NAME[origin.system].IDS is Ids.OF_THE_ASSIGNMENT:
        does_without = {NO_WORKSHEET, FINAL_BEFORE_WORKSHEETS} & set(origin.accepted)
        if not (origin.report or does_without):
            return Owner(None, f"{origin.system}'s worksheet will tell whose it is")
        numbered = None
    else:
        numbered = class_list.find(origin.lms_id)
    name = origin.people[0][0] if origin.people and origin.people[0][0] else origin.name
    named = class_list.named(name)
    if numbered and (numbered in named or (lists_their_numbers and not named)):
        return Owner(numbered)
    if numbered and named:
        return Owner(None, f"its number fits {class_list.people[numbered]}, but it is {name!r}")
    return class_list.identify(name, [])
