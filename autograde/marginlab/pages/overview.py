"""What the overview shows: the class, one student's work, and the marks that the judge holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from markupsafe import Markup

from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.folders import Assignment
from marginlab.course.lateness import show_time
from marginlab.course.notebook import Cell, exercise_of
from marginlab.course.plan import Plan
from marginlab.course.rubric import DELIMITER
from marginlab.errors import Refused
from marginlab.judge import choice
from marginlab.judge.result import Result
from marginlab.judge.submission import Submission, notebooks_in, students_files
from marginlab.lms import read_receipt
from marginlab.lms.shelf import Shelf
from marginlab.marks import attachments, hand_marks, settling, teams, unplaced
from marginlab.marks.giver import who_gave
from marginlab.marks.gradebook import Book, Entry
from marginlab.marks.hand_marks import Answer
from marginlab.marks.standing import Standing, Status, standings

from . import differences, prose

MOST_HELD = 100  # marks on one page
MOST_FILES, MOST_COMPARED = 100, 5
LARGE_CLASS, FIRST_ROWS = 300, 40


@dataclass(frozen=True)
class Row:
    """One student's line. A standing would keep their whole result in memory."""

    student: str
    name: str
    status: Status
    why: str
    total: float | None
    so_far: float | None  # None unless the total waits only for manual marks
    penalty: float
    flagged_late: bool
    group: str

    @classmethod
    def of(cls, one: Standing) -> "Row":
        so_far = one.so_far if one.status is Status.AWAITING else None
        facts = one.total, so_far, one.penalty, one.flagged_late, one.group
        return cls(one.student, one.name, one.status, one.why, *facts)


@dataclass(frozen=True)
class Card:
    """One mark, with all that a person needs in order to give or change it."""

    cell: Cell
    answer: Answer

    @property
    def name(self) -> str:
        return exercise_of(self.cell.id)

    @property
    def by(self) -> str:
        grade = self.answer.grade
        if grade.returned:
            return f"had {grade.manual:g}, and has changed since"
        return "waits for a person" if grade.score is None else who_gave(grade)

    @property
    def state(self) -> str:
        if (score := self.answer.grade.score) is None:
            return "waiting"
        return "full" if score >= self.cell.points else "some" if score > 0 else "none"


def of_the_class(assignment: Assignment, book: Book, in_full: bool) -> dict[str, Any]:
    """Return the list of students. Unless `in_full`, a large class gives only its first few."""
    students = assignment.students()
    is_partial = not in_full and len(students) > LARGE_CLASS
    everyone: Iterable[Standing] = teams.by_member(assignment, standings(assignment, book))
    if is_partial:
        everyone = (one for id in students[:FIRST_ROWS] for one in standings(assignment, book, id))
    rows, held_marks = [], dict[str, int]()
    for standing in everyone:
        rows.append(Row.of(standing))
        marks = standing.result.marks if standing.result else []
        held = sum(bool(one.held) and standing.scores[one.id] is None for one in marks)
        held_marks[standing.group or standing.student] = held
    counts = Counter(row.status for row in rows)
    return {
        "rows": rows,
        "is_partial": is_partial,
        "counts": {status: counts[status] for status in Status if counts[status]},
        "unplaced": unplaced.read(assignment),
        "held_marks": sum(held_marks.values()),
        "points": assignment.plan.points,
    }


def of_held_marks(assignment: Assignment, book: Book) -> dict[str, Any]:
    """Return the single marks that the judge has left to a person, exercise by exercise."""
    entries, cards = book.entries(), list[Card]()
    whole = set()  # the students' notebooks that are stale, or held as a whole
    for cell in (cell for cell, _ in assignment.plan.sections if cell.is_test and cell.points):
        notebook = assignment.plan.notebook_of(cell.id)
        for student in sorted(id for id, entry in entries.items() if _has_no_mark(entry, cell)):
            if len(cards) > MOST_HELD or (student, notebook) in whole:
                continue
            answers = hand_marks.read(assignment, book, cell.id, student)
            if not answers or answers[0].mark is None:
                whole.add((student, notebook))
            elif answers[0].mark.held:
                cards.append(Card(cell, answers[0]))
    return _tools(assignment) | {"cards": cards[:MOST_HELD], "has_more": len(cards) > MOST_HELD}


def _has_no_mark(entry: Entry, cell: Cell) -> bool:
    return cell.id in entry.grades and entry.grades[cell.id].score is None


def standing_of(assignment: Assignment, book: Book, student: str) -> Standing:
    """Raises Refused for an id that is neither in the gradebook nor in submitted/."""
    if student not in book.entries(student) and student not in assignment.students():
        raise Refused(f"{assignment.name} has no student {student!r}.")
    (standing,) = standings(assignment, book, student)
    return standing


def of_a_student(assignment: Assignment, book: Book, student: str) -> dict[str, Any]:
    standing, zone = standing_of(assignment, book, student), assignment.course.late_policy.zone
    folder, kept = assignment.path("submitted", student), assignment.path("attempts", student)
    notebooks = notebooks_in(folder) if folder.is_dir() else {}
    receipt = read_receipt(folder)
    numbers = [int(path.name) for path in Shelf(folder, kept).other_versions()]
    rival = receipt.rival if receipt else None
    in_notebooks = standing.result.notebooks if standing.result else {}
    return _tools(assignment) | {
        "standing": standing,
        "row": Row.of(standing),
        "points": assignment.plan.points,
        "time": lambda utc: show_time(utc, zone),
        "version": settling.version(assignment, book, student),
        "has_work": folder.is_dir(),
        "files": _names(folder),
        "choices": _choices(assignment, standing, notebooks),
        "counts_as": _counts_as(assignment, standing, notebooks),
        "missing": [name for name, own in in_notebooks.items() if own.is_missing],
        "can_accept": any(one.key for one in settling.open_doubts(assignment, book, student)),
        "rival": rival,
        "comparisons": _comparisons(assignment, folder, kept / str(rival) if rival else None),
        "attempts": {number: _names(kept / str(number)) for number in numbers},
        "cards": [
            Card(cell, answer)
            for cell, _ in assignment.plan.sections
            if cell.id not in assignment.plan.self_checked
            for answer in hand_marks.read(assignment, book, cell.id, student)
        ],
    }


def _choices(
    assignment: Assignment, standing: Standing, notebooks: dict[str, Path]
) -> dict[str, list[Plan]]:
    """Return the notebooks for which a person can choose each of the student's files."""
    plan, folder = assignment.plan, assignment.path("submitted", standing.student)
    chosen = {one: choice.read(folder, notebooks, one) for one in plan.graded}
    if plan.has_several:
        result = standing.result or Result()
        open_ones = [one for one in chosen if chosen[one] or result.seen_from(one.name).held]
    else:
        open_ones = plan.graded if len(notebooks) > 1 else []
    return {name: [one for one in open_ones if chosen[one] != name] for name in notebooks}


def _counts_as(
    assignment: Assignment, standing: Standing, notebooks: dict[str, Path]
) -> dict[str, str]:
    """Return a sentence for each file that a person chose, or that the judge knew by its cells."""
    folder, said = assignment.path("submitted", standing.student), defaultdict[str, str](str)
    for one in assignment.plan.graded:
        own = standing.result.notebooks.get(one.name) if standing.result else None
        if chosen := choice.read(folder, notebooks, one):
            role = "" if one.is_alone else f" as {one.notebook.name}"
            said[chosen] += f" This notebook was chosen{role}."
        elif own and own.file and own.file != one.notebook.name:
            said[own.file] += f" It was graded as {one.notebook.name}."
    return {name: text.strip() for name, text in said.items()}


def _comparisons(
    assignment: Assignment, folder: Path, rival: Path | None
) -> list[tuple[str, str, list[str]]]:
    """Compare each notebook's first copy with the others. Return both names and the changes."""
    plan, copies = assignment.plan, defaultdict(list)
    for place, label in (folder, "{}"), (rival, "{} of the other version"):
        if place and place.is_dir():
            submission = Submission(plan, place, {})
            for name, path in islice(notebooks_in(place).items(), MOST_FILES):
                for notebook in submission.possible_notebooks(name):
                    copies[notebook].append((label.format(name), path))
    return [
        (first, name, lines)
        for (first, original), *others in copies.values()
        for name, path in others[: MOST_COMPARED - 1]
        if (lines := differences.between(plan, original, path)) is not None
    ]


def _tools(assignment: Assignment) -> dict[str, Any]:
    """Return the functions with which a template shows a card."""
    answer_cells = {cell.id: answers for cell, answers in assignment.plan.sections}
    return {
        "address": attachments.address,
        "written": lambda one: prose.answer(assignment, one.student, one.result, one.cell),
        "models": lambda id: [_model(assignment.plan, cell) for cell in answer_cells[id]],
        "prose_style": prose.STYLE,
    }


def _model(plan: AssignmentPlan, answer: Cell) -> Markup:
    if answer.is_manual:
        return prose.model_answer(plan, answer.id)
    return Markup("<pre>{}</pre>").format(DELIMITER.sub("", answer.text).strip())


def _names(folder: Path) -> list[str]:
    return list(students_files(folder))[:MOST_FILES] if folder.is_dir() else []
