from marginlab.course.folders import Assignment
from marginlab.errors import Refused
from marginlab.marks import joining, roster, settling
from marginlab.marks.gradebook import Book

from .terminal import opened, say
from .whose_work import tell_doubts, tell_joined


def run(
    name: str, students: list[str], attempt: int | None = None, owner: str | None = None
) -> int:
    # The other commands list students with commas, and such a list can be pasted.
    students = " ".join(students).replace(",", " ").split()
    if attempt and owner:
        raise Refused("Give --as first, and --attempt in a second command.")
    if (attempt or owner) and len(students) != 1:
        raise Refused(f"{'--attempt' if attempt else '--as'} is for one student.")
    with opened(name) as assignment:
        if unknown := sorted(set(students) - set(assignment.students())):
            raise Refused(f"There is no work of {', '.join(unknown)} in submitted/.")
        if owner:
            owner, set_aside = joining.assign(assignment, students[0], owner)
            joined = joining.Joined({students[0]: owner}, {}, [set_aside] if set_aside else [])
            tell_joined(assignment, joined)
            return int(tell_doubts(assignment, [owner]))
        if attempt:
            [student] = students
            settling.count_attempt(assignment, student, attempt)
            say(f"Attempt {attempt} of {student} now counts. Run `marginlab grade {name}`.")
            return 0
        book = Book(assignment)
        settled = [_accept(assignment, book, student) for student in students]
        # Moodle's work no longer waits for the worksheet, so its names can now be looked up.
        joining.join_all(assignment.course, roster.read(assignment.course))
        return int(not all(settled))


def _accept(assignment: Assignment, book: Book, student: str) -> bool:
    """Accept a student's work, and say what came of it. Return whether no doubt is left."""
    doubts = settling.open_doubts(assignment, book, student)
    if settling.accept(assignment, student, doubts):
        say(f"{student}: the work in submitted/ counts.")
    else:
        say(f"{student}: there is nothing to accept.")
    left = [doubt.why for doubt in doubts if not doubt.key]
    for why in left:
        say(f"  Still held. {why}", "yellow")
    return not left
