"""Whether a stored result is still about today's work and tests."""

from marginlab.course.folders import Assignment
from marginlab.course.version import UPGRADE
from marginlab.errors import Refused
from marginlab.judge.fingerprint import engine, is_current
from marginlab.judge.result import Result, read_result
from marginlab.judge.submission import Submission

from .gradebook import Book, Entry
from .migration import can_be_carried


def current_result(assignment: Assignment, student: str, entry: Entry) -> Result | None:
    """The stored result, if it and the gradebook's marks are about today's files and tests."""
    # Git can bring an upgraded course's record to a copy that has its own, older gradebook.
    if can_be_carried(assignment, student, entry):
        raise Refused(f"{assignment.name} has marks from an earlier marginlab. {UPGRADE}")
    result = read_result(assignment.path("autograded", student))
    if result is None or result.fingerprint != entry.fingerprint:
        return None
    work = assignment.path("submitted", student)
    if not is_current(result, assignment.plan, work):
        return None
    # The 0 for a missing notebook holds only while no other attempt has that notebook.
    missing = {name for name, notebook in result.notebooks.items() if notebook.is_missing}
    submission = Submission(assignment.plan, work, {}, assignment.path("attempts", student))
    found = (submission.attempt_with(one) for one in assignment.plan.graded if one.name in missing)
    return None if any(found) else result


def waiting(assignment: Assignment, book: Book) -> list[str]:
    """The students whom `grade` has to mark.

    They include those whose result is from another marginlab or NumPy. It stands until then.
    """
    entries = book.entries()

    def is_done(student: str) -> bool:
        result = current_result(assignment, student, entries.get(student, Entry()))
        return result is not None and not result.retry and result.engine == engine()

    return [student for student in assignment.students() if not is_done(student)]
