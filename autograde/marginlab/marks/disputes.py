"""Work that one class list placed by a name, and that a later list gives to someone else."""

from dataclasses import replace
from pathlib import Path

from marginlab.course.folders import Assignment
from marginlab.lms.class_list import ClassList
from marginlab.lms.clues import Reader
from marginlab.lms.receipt import PLAIN, Receipt, is_from_a_hub, read_receipt, write_receipt

from .arrival import CHOSEN
from .joining import reader_for


def note(assignment: Assignment, old: ClassList, new: ClassList) -> list[str]:
    """Note the doubt in each such receipt, which holds the work. Return the students."""
    before, now = reader_for(assignment, old), reader_for(assignment, new)
    students = []
    for student in filter(new.__contains__, assignment.students()):
        folder = assignment.path("submitted", student)
        receipt = read_receipt(folder)
        if receipt is None or CHOSEN in receipt.accepted or is_from_a_hub(folder):
            continue
        others = _fitting(now, receipt, folder) - {student}
        fitted = {new.find(id) for id in _fitting(before, receipt, folder)}
        is_disputed = others and (receipt.disputed or (student in old and others - fitted))
        name = receipt.as_version.label if receipt.system == PLAIN else receipt.name
        why = f"On the new class list, {name!r} fits {new.listing(others)}." if is_disputed else ""
        if why != receipt.disputed:
            write_receipt(folder, replace(receipt, disputed=why))
        students += [student] * bool(why)
    return students


def _fitting(reader: Reader, receipt: Receipt, folder: Path) -> set[str]:
    """Return the students whose work this may be, by the names and ids that it came with."""
    class_list = reader.class_list
    if receipt.system != PLAIN:
        ids = [id for _, *own in receipt.people for id in own]
        by_id = class_list.with_account(receipt.system, receipt.lms_id)
        by_id = by_id or class_list.by_ids(ids).student
        return {by_id} if by_id else class_list.named(receipt.name)
    names = [receipt.as_version.label, *(path.stem for path in folder.glob("*.ipynb"))]
    clues = [clue for name in names for clue in reader.clues(name, receipt.dated)]
    if student := reader.owner(clues).student:
        return {student}
    return {student for clue in clues if clue.is_sure for student in clue.students}
