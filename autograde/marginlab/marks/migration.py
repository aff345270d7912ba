"""Carries the marks that release 0.1.0 stored over to today's fingerprints.

Its fingerprint was one digest of the source, the secret, the limits and its own code. So the only
way to tell whether a mark still holds is to work that digest out again, from today's course and
from the bytes of that code. They are in `code-0.1.0.xz`, which is hashed and never run.
"""

import hashlib
import json
import lzma
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from marginlab import files
from marginlab.course import starter
from marginlab.course.folders import Assignment
from marginlab.course.notebook import Cell
from marginlab.judge.fingerprint import fingerprint, with_stamp
from marginlab.judge.imported import digest_of_file
from marginlab.judge.result import read_result
from marginlab.lms import moodle
from marginlab.lms.receipt import read_receipt, write_receipt

from .arrival import FINAL_BEFORE_WORKSHEETS
from .basis import files_part
from .gradebook import Book, Entry, states

ENGINE = "marginlab 0.1.0"  # it equals no digest, so the next `grade` marks the work again
CODE = Path(__file__).with_name("code-0.1.0.xz")
CELL_FIELDS = "text is_code id points graded solution task locked picture images"
LIMITS = {
    "cell_seconds": 10,
    "exercise_seconds": 15,
    "submission_seconds": 120,
    "memory_mb": 1024,
    "output_mb": 20,
    "scratch_mb": 100,
    "notebook_mb": 50,
    "value_mb": 8,
}


@dataclass(frozen=True)
class Migrated:
    """The students whose marks 0.1.0 had stored."""

    carried: list[str]
    stale: list[str]
    without_worksheet: list[str]  # those of `carried` whose final mark is for work from Moodle


def has_old_results(assignment: Assignment) -> bool:
    """Return whether 0.1.0 may have written one of the assignment's results."""
    results = map(read_result, assignment.course.folders_of("autograded", assignment.name).values())
    return any(result and result.engine in ("", ENGINE) for result in results)


def migrate(assignment: Assignment) -> Migrated:
    """Carry over each mark that 0.1.0 would call current, and leave the others as they are."""
    book, done, modules = Book(assignment), Migrated([], [], []), _modules(assignment)
    for student, entry in sorted(book.entries().items()):
        submitted = assignment.path("submitted", student)
        if not can_be_carried(assignment, student, entry):
            # Today's judge leaves no stamp either, on work that a fault of the machine has held.
            if _is_unstamped(entry) and entry.fingerprint != fingerprint(
                assignment.plan, submitted
            ):
                done.stale.append(student)
            continue
        if _is_complete(assignment, entry) and _excuse_from_the_worksheet(submitted):
            done.without_worksheet.append(student)
        new = with_stamp(fingerprint(assignment.plan, submitted), ENGINE, modules)
        path = assignment.path("autograded", student) / files.RESULT
        facts = {"fingerprint": new, "engine": ENGINE, "modules": modules}
        files.write(path, json.dumps(json.loads(path.read_bytes()) | facts))
        # The gradebook comes last. Until it has the new fingerprint, the next run does this again.
        with book.engine.begin() as db:
            row = states.update().where(states.c.notebook_id.in_(entry.notebook_ids.values()))
            db.execute(row.values(fingerprint=new))
        done.carried.append(student)
    return done


def can_be_carried(assignment: Assignment, student: str, entry: Entry) -> bool:
    """Return whether the gradebook has marks from 0.1.0 that are about today's work and tests."""
    submitted = assignment.path("submitted", student)
    if not _is_unstamped(entry) or not submitted.is_dir():
        return False
    work = files_part(fingerprint(assignment.plan, submitted))
    if entry.fingerprint != f"{_old_digest_of_the_tests(assignment)}/{work}":
        return False
    result = read_result(assignment.path("autograded", student))
    if result is None:
        return False
    return result.fingerprint == entry.fingerprint or result.engine == ENGINE


def _is_unstamped(entry: Entry) -> bool:
    return entry.fingerprint is not None and "+" not in entry.fingerprint


@lru_cache(maxsize=16)
def _old_digest_of_the_tests(assignment: Assignment) -> str:
    """Return the first part of a fingerprint as 0.1.0 made it, from the `repr` of its classes."""
    plan, given = assignment.plan, assignment.course.config.get("Limits", {})
    marked = (c for c in plan.source if c.is_manual or (c.is_code and not c.picture))
    cells = ", ".join(map(_old_repr, marked))
    limits = ", ".join(f"{name}={given.get(name, usual)!r}" for name, usual in LIMITS.items())
    facts = f"([{cells}], {plan.secret!r}, Limits({limits}, confined=True), {plan.requirements!r})"
    digest = hashlib.sha256(facts.encode() + lzma.decompress(CODE.read_bytes()))
    for path in plan.files.values():
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _old_repr(cell: Cell) -> str:
    return f"Cell({', '.join(f'{name}={getattr(cell, name)!r}' for name in CELL_FIELDS.split())})"


def _modules(assignment: Assignment) -> dict[str, str]:
    """Return the digests of our exercises for this assignment, so that an edit makes marks stale.

    They are the starter's, as the course's own copies may have been edited already.
    """
    names = starter.exercise_files(starter.STARTER, assignment.plan.source)
    return {name: digest_of_file(starter.STARTER / name) for name in sorted(names)}


def _is_complete(assignment: Assignment, entry: Entry) -> bool:
    marked = {id for id, grade in entry.grades.items() if grade.score is not None}
    return all(cell.id in marked for cell, _ in assignment.plan.sections if cell.points)


def _excuse_from_the_worksheet(submitted: Path) -> bool:
    """Note in a receipt from Moodle that its mark is final. Return False for any other work."""
    receipt = read_receipt(submitted)
    if receipt is None or receipt.system != moodle.NAME:
        return False
    if FINAL_BEFORE_WORKSHEETS not in receipt.accepted:
        accepted = [*receipt.accepted, FINAL_BEFORE_WORKSHEETS]
        write_receipt(submitted, replace(receipt, accepted=accepted))
    return True
