"""Why a student with no work under their own id may still have handed some in."""

from dataclasses import dataclass

from marginlab.course.folders import Assignment
from marginlab.lms import canvas, moodle
from marginlab.lms.class_list import ClassList, name_key
from marginlab.lms.receipt import PLAIN, Receipt, is_from_a_hub, read_receipt

from . import roster, teams, unplaced
from .arrival import CHOSEN
from .joining import origin_of

READ_A_LIST = "Read your class list with `marginlab roster FILE`."


@dataclass(frozen=True)
class Doubt:
    why: str  # short, as it goes into each such student's row
    advice: str


def doubt(assignment: Assignment) -> Doubt | None:
    """Return None only if all of the assignment's work is known to be that of its own id."""
    if names := unplaced.read(assignment):
        return Doubt(
            "some files were not placed",
            f"Put the student's id into the name of {names[0]}, and collect it. "
            f"attempts/{unplaced.path_of(assignment).name} lists all such files. Delete the line "
            "of one that is no student's work, or that you have unpacked and collected.",
        )
    class_list = roster.read(assignment.course)
    if class_list and (why := teams.unknown_work(assignment, class_list)):
        return Doubt(
            "some work has no student",
            f"That is because {why}. Say whose it is with `marginlab accept {assignment.name} "
            "WORK --as STUDENT`, or add its student with `marginlab roster FILE --add`.",
        )
    doubts = (_of_one(assignment, student, class_list) for student in assignment.students())
    return next(filter(None, doubts), None)


def _of_one(assignment: Assignment, student: str, class_list: ClassList) -> Doubt | None:
    folder = assignment.path("submitted", student)
    if is_from_a_hub(folder) or (receipt := read_receipt(folder)) is None:
        return None
    if receipt.disputed and CHOSEN not in receipt.accepted:
        advice = f"`marginlab export {assignment.name}` says what to do about that of {student}."
        return Doubt("some work may be another student's", advice)
    if not class_list and receipt.system == moodle.NAME:
        return Doubt("Moodle numbers students anew", READ_A_LIST)
    if not class_list and receipt.system == PLAIN:
        return Doubt("a file's name may differ between assignments", READ_A_LIST)
    if origin := origin_of(assignment, student, canvas.NAME):
        person = class_list.people.get(student)
        return _of_canvas(assignment, origin, person.name if person else "")
    return None


def _of_canvas(assignment: Assignment, origin: Receipt, listed_name: str) -> Doubt | None:
    """Canvas files a group's work under one member's id, with the group's name."""
    names = filter(None, [listed_name, *(name for name, *_ in origin.people)])
    # Canvas runs the parts of a name together, in an order of its own.
    if sorted(name_key(origin.name)) in (sorted(name_key(name)) for name in names):
        return None
    if origin.people:
        return Doubt(
            "it seems to be by groups",
            f"{origin.name!r} is no student's name, and Canvas does not say who is in a group. "
            "Take these students' marks from Canvas.",
        )
    return Doubt(
        "it may be by groups",
        f"Canvas's gradebook will show whether {origin.name!r} is a student. Give it to "
        f"`marginlab export {assignment.name} --into FILE`.",
    )
