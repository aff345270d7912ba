"""Collect a download into one submission folder a student."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from marginlab.course.names import is_east_asian
from marginlab.errors import Refused
from marginlab.sheets import student_id

from . import moodle
from .archive import Member, open_download
from .attempt import Attempt, Ids
from .belonging import Exercises
from .class_list import ClassList
from .clues import Reader
from .download import Download, recognise
from .receipt import PLAIN, TIME_FORMAT, Receipt, is_from_a_hub, read_receipt
from .shelf import Shelf
from .systems import BY_NAME
from .unpack import ATTEMPT_LIMIT, unpack
from .versions import may_be_work


@dataclass(frozen=True)
class Collected:
    system: str  # the name of an LMS, or plain
    new: list[str]
    unchanged: list[str]
    unplaced: list[tuple[str, str]]  # a file, and why
    notes: list[str] = field(default_factory=list)  # choices that a person may want to check
    placed: set[str] = field(default_factory=set)  # digests of the files that were placed now
    nobodys: list[tuple[str, str]] = field(default_factory=list)  # a notebook's digest and path


def collect(
    download: Path,
    folder_of: Callable[[str], Path],
    attempts_of: Callable[[str], Path],
    *,
    zone: tzinfo | None,
    encoding: str | None = None,
    exercises: Exercises | None = None,
    reader: Reader | None = None,
    collected: Collection[str] = (),
) -> Collected:
    """Put each student's latest attempt in `folder_of(id)`, and the others in `attempts_of(id)`.

    Both must be on one file system. `zone` is that of the LMS's clock, and `encoding` that of
    file names which are not UTF-8. With `exercises`, a download that is for another assignment is
    refused. `reader` has the class list, and `collected` are the ids that have work already.
    """
    if not download.exists():
        raise Refused(f"There is no {download}.")
    if folder_of("student").resolve().is_relative_to(download.resolve()):
        raise Refused(f"{download} holds the collected work itself. Name the download alone.")
    reader = reader or Reader(ClassList())
    encoding = encoding or _usual_encoding(reader.class_list)
    with open_download(download, encoding) as members:
        if not members:
            raise Refused(f"{download} holds no files.")
        found = recognise(download.resolve().stem, members, zone, reader, encoding)
        if not found.attempts and not reader.class_list:
            raise Refused(f"No file in {download} is a student's work: {members[0].path}, for one.")
        # Damage must come to light before the first folder changes.
        for member in members:
            if member.size <= ATTEMPT_LIMIT.size:
                member.read()
        shelves = {id: Shelf(folder_of(id), attempts_of(id)) for id in collected}
        students = _by_student(found, shelves, reader.class_list)
        if found.system == moodle.NAME:
            _check_names(students, folder_of)
        if exercises:
            latest = (unpack(attempts[0], encoding).files for _, attempts in students)
            exercises.check(latest, sum(folder_of(student).exists() for student, _ in students))
        result = Collected(found.system, [], [], [(one.path, why) for one, why in found.strays])
        result.nobodys.extend(_digests(member for member, _ in found.strays))
        true_dates = found.system != PLAIN and download.is_file()
        for student, attempts in students:
            shelf = Shelf(folder_of(student), attempts_of(student))
            _shelve(student, attempts, shelf, encoding, true_dates, result)
        return result


def _digests(members: Iterable[Member]) -> Iterator[tuple[str, str]]:
    """Yield the digest and the path of each notebook and archive among these files."""
    for one in members:
        if may_be_work(one.path):
            is_small = one.size <= ATTEMPT_LIMIT.size
            yield _digest(one.read() if is_small else str(one.size).encode()), one.path


def spare_id(system: str, id: str) -> str:
    """Return an id for an LMS's work, where its own is also an id on the class list."""
    return student_id(f"{system.lower()}-{id}")


def _usual_encoding(class_list: ClassList) -> str | None:
    """Return the encoding in which Windows names files for a class with Chinese names.

    A zip does not say which it has. A wrong one spells no name on the list, and so places no file.
    """
    chinese = sum(is_east_asian(person.name) for person in class_list.people.values())
    return "gb18030" if 2 * chinese > len(class_list) else None


def _by_student(
    download: Download, shelves: dict[str, Shelf], class_list: ClassList
) -> list[tuple[str, list[Attempt]]]:
    """Return each student's attempts, the latest first, under the id that their work has so far."""
    places = {
        receipt.lms_id or student: student
        for student, shelf in shelves.items()
        for receipt in shelf.receipts().values()
        if receipt.system == download.system != PLAIN and not is_from_a_hub(shelf.current)
    }
    system = BY_NAME.get(download.system)
    has_own_ids = system is not None and system.IDS is not Ids.OF_THE_SCHOOL
    in_order = sorted(download.attempts, key=lambda a: (a.sequence or 0, a.dated))
    attempts = defaultdict(list)
    for attempt in in_order if system else download.attempts:
        id = attempt.student
        is_taken = has_own_ids and id in class_list
        attempts[places.get(id) or (spare_id(download.system, id) if is_taken else id)].append(
            attempt
        )
    return [(student, attempts[student][::-1]) for student in sorted(attempts)]


def _check_names(
    students: list[tuple[str, list[Attempt]]], folder_of: Callable[[str], Path]
) -> None:
    """Refuse a download whose numbers stand for other people than those collected before.

    Moodle numbers participants and groups anew for each assignment.
    """
    pairs = [
        (student, receipt.name, attempts[0].name)
        for student, attempts in students
        if (receipt := read_receipt(folder_of(student))) and receipt.system == moodle.NAME
    ]
    others = [pair for pair in pairs if sorted(pair[1].split()) != sorted(pair[2].split())]
    # Under blind marking everybody has the same name, until the names are revealed.
    was_blind = len(pairs) > 1 and len({old for _, old, _ in pairs}) == 1
    if 2 * len(others) > len(pairs) and not was_blind:
        student, old, new = others[0]
        raise Refused(
            f"In this download number {student} is {new!r}, and in the work that you collected"
            f" before it is {old!r}. It seems to be from another of Moodle's assignments. If it"
            " is the right one, move the earlier work out of submitted/ first."
        )


def _shelve(
    student: str,
    attempts: list[Attempt],
    shelf: Shelf,
    encoding: str | None,
    true_dates: bool,
    result: Collected,
) -> None:
    latest, *earlier = attempts
    changed = shelf.settle()
    was_there, before = shelf.current.exists(), read_receipt(shelf.current)
    for rival in (attempt for attempt in reversed(earlier) if attempt.is_in_doubt):
        work = unpack(rival, encoding)
        changed |= shelf.offer(
            _receipt(result.system, rival, work.files), work.files, true_dates, True
        )
    work = unpack(latest, encoding)
    receipt = _receipt(result.system, latest, work.files)
    changed |= shelf.offer(receipt, work.files, true_dates, latest.is_in_doubt)
    present = read_receipt(shelf.current)
    same_way = before is not None and before.system == result.system
    is_replaced = changed and was_there and present != before
    is_another_mail = receipt.is_mailed and before and before.as_version != receipt.as_version
    if is_replaced and not same_way:
        result.notes.append(f"{student}: work that came another way is now in {shelf.earlier}.")
    elif is_replaced and is_another_mail and not earlier and present and not present.rival:
        result.notes.append(f"{student}: {receipt.label} takes the place of their earlier work.")
    (result.new if changed else result.unchanged).append(student)
    result.unplaced.extend(work.unplaced)
    result.notes.extend(work.notes)
    if changed:
        result.placed.update(_contents(latest, work.files))
    is_beside = receipt.is_mailed and shelf.has(work.files)
    if present and present.digest != receipt.digest and is_beside:
        if changed:
            result.notes.append(f"{student}: added to their work: {', '.join(work.files)}.")
    elif present is None or present.digest != receipt.digest:
        why = f"{student} has other work collected, which counts. This is in {shelf.earlier}."
        if latest.sequence or latest.is_in_doubt or not same_way:
            result.notes.append(why)
        else:
            # Only the files' dates say so, which a person should know.
            result.unplaced.extend((member.path, why) for _, member in latest.files)
    elif earlier and not latest.is_in_doubt:
        names = ", ".join(name for name, _ in latest.files) or "no file"
        result.notes.append(f"{student}: the latest of {len(attempts)} attempts counts ({names}).")
    for attempt in reversed(earlier):
        work = unpack(attempt, encoding)
        if shelf.keep(_receipt(result.system, attempt, work.files), work.files):
            result.placed.update(_contents(attempt, work.files))
        result.unplaced.extend(work.unplaced)


def _contents(attempt: Attempt, files: dict[str, bytes]) -> set[str]:
    """Return the digests of an attempt's files, both packed and unpacked."""
    packed = _digests(member for _, member in attempt.files)
    return {digest for digest, _ in packed} | set(map(_digest, files.values()))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _receipt(system: str, attempt: Attempt, files: dict[str, bytes]) -> Receipt:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + b"\0" + hashlib.sha256(files[name]).digest())
    return Receipt(
        name=attempt.name,
        late=attempt.late,
        system=system,
        sequence=attempt.sequence,
        dated=attempt.dated,
        submitted=attempt.submitted.strftime(TIME_FORMAT) if attempt.submitted else None,
        digest=digest.hexdigest(),
        lms_id="" if system == PLAIN else attempt.student,
        label=attempt.label,
    )
