"""What a person can decide about held work, on the command line or in the overview."""

import hashlib
from dataclasses import replace

from marginlab.course.folders import Assignment
from marginlab.course.plan import Plan
from marginlab.errors import Refused
from marginlab.judge import choice
from marginlab.judge.fingerprint import fingerprint
from marginlab.judge.submission import notebooks_in
from marginlab.lms.receipt import read_receipt, write_receipt
from marginlab.lms.shelf import Shelf

from . import grading
from .arrival import TWO_VERSIONS, Doubt, arrival
from .freshness import current_result
from .gradebook import Book, Entry, submissions


def open_doubts(assignment: Assignment, book: Book, student: str) -> list[Doubt]:
    entry = book.entries(student).get(student, Entry())
    return arrival(assignment, student, entry, book.deadline).doubts


def version(assignment: Assignment, book: Book, student: str) -> str:
    """Return a digest of the files and the doubts, which tells whether a person saw these."""
    files = fingerprint(assignment.plan, assignment.path("submitted", student))
    facts = files, open_doubts(assignment, book, student)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def accept(assignment: Assignment, student: str, doubts: list[Doubt]) -> bool:
    """End those of the doubts that a person's word can end. Return whether there were any."""
    folder, keys = assignment.path("submitted", student), [one.key for one in doubts if one.key]
    if not (keys and (receipt := read_receipt(folder))):
        return False
    accepted = receipt.accepted + [key for key in keys if key != TWO_VERSIONS]
    write_receipt(folder, replace(receipt, rival=None, accepted=accepted))
    return True


def count_attempt(assignment: Assignment, student: str, number: int) -> None:
    """Make a kept attempt the one that counts. The one that did is kept in its turn."""
    folders = assignment.path("submitted", student), assignment.path("attempts", student)
    Shelf(*folders).restore(number)


def choose_notebook(assignment: Assignment, book: Book, student: str, name: str, of: Plan) -> None:
    """Grade the file `name` as the notebook `of`. The other files stay where they are."""
    folder = assignment.path("submitted", student)
    if name not in (notebooks := notebooks_in(folder)):
        raise Refused(f"{student} has no notebook {name!r}.")
    entry = book.entries(student).get(student, Entry())
    is_graded = current_result(assignment, student, entry) is not None
    choice.write(folder, notebooks, name, of)
    regrade(assignment, book, student)
    # A time that was entered by hand ends when the files change, but this is the same attempt.
    if is_graded and entry.timestamp:
        row = submissions.update().filter_by(student_id=student, assignment_id=book.assignment_id)
        with book.writing() as db:
            db.execute(row.where(submissions.c.timestamp.is_(None)), {"timestamp": entry.timestamp})


def regrade(assignment: Assignment, book: Book, student: str) -> None:
    list(grading.grade(assignment, book, [student], jobs=1))
