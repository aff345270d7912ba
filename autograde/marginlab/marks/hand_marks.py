"""The marks that people give: reading them with their answers, saving them, and undoing that.

An `Answer` is one student's work for one graded cell, automatic or written, with its mark. Its
`version` stands for both. A `Change` carries the version that the marker saw, and is refused if
the answer or the mark is no longer that one, whoever changed it and wherever. So the marking
page, the overview, a workbook and the formgrader cannot overwrite each other.

    (answer,) = read(assignment, book, "why_at_least_one", only="1042")
    change = Change(answer.student, answer.cell, answer.version, ticks=["a"], comment="Good.")
    (saved,) = save(assignment, book, [change], marker="AB")
    saved.refusal  # "", or a sentence for the marker; `saved.answer` is how things stand now

The score and the comment go into nbgrader's tables, where the formgrader and every export read
them. The ticks and the marker go into the table `gradebook.given`. They count for as long as the
score is the one that was saved with them, so an edit in the formgrader sets them aside. A score
that ticks gave follows the items' worths whenever a `Book` is opened. If an item is added or
removed, the mark goes back to the marker. So does a mark whose answer changes, and `recording`
then keeps the text that was marked.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sql

from marginlab.course import rubric
from marginlab.course.assignment_plan import id_in
from marginlab.course.folders import Assignment
from marginlab.errors import Refused
from marginlab.judge.result import Mark, Result

from .basis import answer_ids, text_of
from .freshness import current_result
from .gradebook import (
    Book,
    Entry,
    Grade,
    comments,
    given,
    grades,
    is_pending,
    marked_text,
    notebooks,
    states,
    submissions,
)

ANSWER_CHANGED = "The answer has changed since you saw it."
NOT_GRADED = "The work or the tests have changed, and `marginlab grade` has not run since."
UNDO_STEPS = 10


@dataclass(frozen=True)
class Answer:
    student: str
    cell: str  # the graded cell's key
    version: str  # of the answer and of its mark
    text: str  # of the cell, or of the answer cells that a test is about
    result: Result  # it has the pictures, and the notes and files from elsewhere in the work
    grade: Grade  # `grade.score` is None while the answer waits for a person
    comment: str
    old_text: str | None  # where `grade.returned`: the text that was marked, if it was kept
    is_by_ticks: bool  # the ticks gave the manual mark, and nobody typed it
    is_back_for_rubric: bool  # `grade.returned` for other items or points, with the same work

    @property
    def mark(self) -> Mark | None:
        """What the judge said. There is nothing if its notebook is held."""
        return next((mark for mark in self.result.marks if mark.id == self.cell), None)


@dataclass(frozen=True)
class Change:
    """A new mark. With neither ticks nor a score, the manual mark is taken away."""

    student: str
    cell: str
    version: str
    ticks: Collection[str] | None = None  # ids of the rubric's items; an empty list earns 0
    score: float | None = None  # it counts in place of what the ticks are worth
    comment: str | None = None  # None keeps the comment that is there
    keeps_mark: bool = False  # only the comment is new: the score, ticks and marker stay


@dataclass(frozen=True)
class Saved:
    answer: Answer | None  # as it is now; None if the student has no current result
    refusal: str = ""  # why nothing was changed


def read(assignment: Assignment, book: Book, cell: str, only: str | None = None) -> list[Answer]:
    """Return the class's answers for a graded cell, or `only` one student's, in the ids' order.

    Work that `grade` has yet to see is left out.
    """
    with book.engine.connect() as db:
        found = _rows(db, book, cell, only)
    answers = (_answer(book, rows, _result(assignment, rows)) for rows in found)
    return [answer for answer in answers if answer]


def census(book: Book, cell: str) -> dict[str, tuple[str, Grade]]:
    """Return each student's version and grade. It reads no file, so some may be out of date."""
    with book.engine.connect() as db:
        found = _rows(db, book, cell, None)
    return {rows.work.student_id: _version_and_grade(book, rows) for rows in found}


def comments_on(book: Book, cell: str) -> list[str]:
    """Return the paragraphs of the comments on a written question, the most used first."""
    query = sql.select(comments.c.manual_comment).filter_by(cell_id=book.comment_ids.get(cell))
    with book.engine.connect() as db:
        texts = db.scalars(query.where(comments.c.manual_comment != "")).all()
    counts = Counter(part.strip() for text in texts for part in text.split("\n\n"))
    return sorted(filter(None, counts), key=lambda part: (-counts[part], part))


def ticks_of(entry: Entry) -> dict[str, tuple[str, ...]]:
    """Return a student's ticked items, for each question whose mark was given with the rubric."""
    marked = ((cell, grade) for cell, grade in entry.grades.items() if not grade.returned)
    return {cell: grade.ticks for cell, grade in marked if grade.ticks is not None}


def save(assignment: Assignment, book: Book, changes: Iterable[Change], marker: str) -> list[Saved]:
    """Save the changes in one transaction, and return what became of each.

    A change that is in place already counts as saved, so a save can safely be sent twice.
    """

    def write(db: sql.Connection, change: Change, rows: _Rows, answer: Answer) -> None:
        stored = answer.grade.manual, answer.grade.ticks
        score, ticks = stored if change.keeps_mark else _checked(book, change)
        comment = answer.comment if change.comment is None else change.comment.strip()
        now = *stored, answer.comment
        is_same_answer = _answer_part(change.version) == _answer_part(answer.version)
        if is_same_answer and now == (score, ticks, comment) and not answer.grade.returned:
            return
        _check_version(change, answer)
        if comment and rows.comment is None:
            raise Refused(f"{change.cell} has no answer cell, so it cannot take a comment.")
        has_worths = ticks is not None and change.score is None
        ours: dict[str, Any] = {"score": score, "ticks": ticks, "marker": marker}
        ours |= {"worths": book.worths(change.cell) if has_worths else None}
        waits = score is None and answer.grade.auto is None
        history = [*_history(rows), vars(_snapshot(rows))][-UNDO_STEPS:]
        new = _Snapshot(_answer_part(answer.version), score, waits, comment, None, ours)
        if change.keeps_mark:
            new = replace(_snapshot(rows), comment=comment)
        _put(db, rows, new, history)

    return _apply(assignment, book, list(changes), write)


def undo(assignment: Assignment, book: Book, changes: Iterable[Change], marker: str) -> list[Saved]:
    """Put back what each answer's last save replaced. A change gives only the version.

    Only the marker who gave a mark can undo it. Another's save of the same mark changed nothing.
    """

    def write(db: sql.Connection, change: Change, rows: _Rows, answer: Answer) -> None:
        _check_version(change, answer)
        history = _history(rows)
        if not history or history[-1]["answer"] != _answer_part(answer.version):
            raise Refused("There is nothing to undo.")
        if answer.grade.manual is not None and answer.grade.marker != marker:
            raise Refused(f"{answer.grade.marker or 'Somebody else'} gave this mark, so it stays.")
        _put(db, rows, _Snapshot(**history[-1]), history[:-1])

    undone = _apply(assignment, book, list(changes), write)
    book.follow_rubrics()  # a mark that came back may be from before a worth changed
    return [Saved(_again(book, one.answer), one.refusal) if one.answer else one for one in undone]


@dataclass(frozen=True)
class _Rows:
    """The gradebook's rows for one answer."""

    cell: str
    work: Any  # the student's id, with their row of `states`
    grade: Any
    comment: Any
    ours: Any  # of `given`

    @property
    def basis(self) -> Any:
        return self.work.answers.get(id_in(self.cell))

    @property
    def returned(self) -> list[Any] | None:
        return self.work.returned.get(id_in(self.cell))


@dataclass(frozen=True)
class _Snapshot:
    """All that a save writes."""

    answer: str  # the answer's part of the version
    manual: float | None
    waits: bool
    comment: str
    returned: list[Any] | None
    ours: dict[str, Any]


def _apply(
    assignment: Assignment,
    book: Book,
    changes: Sequence[Change],
    write: Callable[[sql.Connection, Change, _Rows, Answer], None],
) -> list[Saved]:
    """Call `write` for each change, with the answer as it is under the gradebook's lock."""
    outcomes = []
    with book.writing() as db:
        for change in changes:
            found = _rows(db, book, change.cell, change.student)
            answer = _answer(book, found[0], _result(assignment, found[0])) if found else None
            if answer is None:
                outcomes.append(Saved(None, NOT_GRADED))
                continue
            try:
                write(db, change, found[0], answer)
            except Refused as refusal:
                outcomes.append(Saved(answer, str(refusal)))
            else:
                (rows,) = _rows(db, book, change.cell, change.student)
                outcomes.append(Saved(_answer(book, rows, answer.result)))
    return outcomes


def _again(book: Book, answer: Answer) -> Answer | None:
    with book.engine.connect() as db:
        (rows,) = _rows(db, book, answer.cell, answer.student)
    is_current = rows.work.fingerprint == answer.result.fingerprint
    return _answer(book, rows, answer.result if is_current else None)


def _checked(book: Book, change: Change) -> tuple[float | None, tuple[str, ...] | None]:
    """Return a change's score, and its ticks in the rubric's order."""
    points, ticks = book.points[change.cell], None
    if change.ticks is not None:
        items = book.worths(change.cell)
        if unknown := [id for id in change.ticks if id not in items]:
            raise Refused(f"The rubric of {change.cell} has no item {unknown[0]!r}.")
        ticks = tuple(id for id in items if id in change.ticks)
        if items and change.score is None:
            _check_rubric(book, change.cell)
    if change.score is None:
        return None if ticks is None else book.score_for(change.cell, ticks), ticks
    if not (math.isfinite(change.score) and 0 <= change.score <= points):
        raise Refused(f"The mark must be from 0 to {points:g}, and it is {change.score:g}.")
    return float(change.score), ticks


def _check_rubric(book: Book, cell: str) -> None:
    """Raise Refused if the items do not add up, as ticking all would not give full marks."""
    source = rubric.cells_with(book.plan, cell)
    question = [*rubric.question_cells(source, cell), *(one for one in source if one.id == cell)]
    if sentence := next(rubric.disagreements(question), None):
        raise Refused(f"{sentence} Correct the rubric, or type a score.")


def _check_version(change: Change, answer: Answer) -> None:
    if _answer_part(change.version) != _answer_part(answer.version):
        raise Refused(ANSWER_CHANGED)
    if change.version != answer.version:
        by = f" The mark is now by {answer.grade.marker}." if answer.grade.marker else ""
        raise Refused(f"The mark or its comment has changed since you saw it.{by}")


def _rows(db: sql.Connection, book: Book, cell: str, only: str | None) -> list[_Rows]:
    if cell not in book.grade_ids:
        raise Refused(f"There is no graded cell {cell!r}.")
    query = (
        sql.select(submissions.c.student_id, states)
        .select_from(
            submissions.join(notebooks).join(states, states.c.notebook_id == notebooks.c.id)
        )
        .where(submissions.c.assignment_id == book.assignment_id)
        .where(notebooks.c.notebook_id == book.notebook_id(cell))
        .order_by(submissions.c.student_id)
    )
    works = db.execute(query if only is None else query.where(submissions.c.student_id == only))
    by_notebook = {work.notebook_id: work for work in works}

    def of(table: Any, cell_id: str | None) -> dict[str, Any]:
        rows = table.select().filter_by(cell_id=cell_id)
        if only is not None:
            rows = rows.where(table.c.notebook_id.in_(by_notebook))
        return {row.notebook_id: row for row in db.execute(rows)}

    # nbgrader keeps comments at answer cells, so a test's is at the last answer above it.
    last_answer = next(reversed(answer_ids(book.plan, cell)), "")
    marks, ours = of(grades, book.grade_ids[cell]), of(given, book.grade_ids[cell])
    notes = of(comments, book.comment_ids.get(last_answer))
    return [
        _Rows(cell, work, marks[id], notes.get(id), ours.get(id))
        for id, work in by_notebook.items()
        if id in marks
    ]


def _result(assignment: Assignment, rows: _Rows) -> Result | None:
    entry = Entry(fingerprint=rows.work.fingerprint)
    return current_result(assignment, rows.work.student_id, entry)


def _answer(book: Book, rows: _Rows, result: Result | None) -> Answer | None:
    if result is None:
        return None
    result = result.seen_from(book.plan.notebook_of(rows.cell).name)
    (version, grade), comment = _version_and_grade(book, rows), _comment(rows)
    text = text_of(book.plan, rows.cell, result)
    old_text = marked_text(rows.returned) if grade.returned and rows.returned else None
    facts = rows.work.student_id, rows.cell, version, text, result, grade, comment, old_text
    is_back_for_rubric = grade.returned and _is_same_work(rows)
    return Answer(*facts, _is_by_ticks(rows, grade), is_back_for_rubric)


def _is_same_work(rows: _Rows) -> bool:
    """Whether the work is the one that was marked. A new item often comes with more points."""
    if rows.returned is None or not is_pending(rows.grade, rows.returned):
        return True
    old, new = rows.returned[0], rows.basis
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return False
    return bool(old["files"] == new["files"])


def _is_by_ticks(rows: _Rows, grade: Grade) -> bool:
    return grade.ticks is not None and bool(rows.ours.worths)


def _version_and_grade(book: Book, rows: _Rows) -> tuple[str, Grade]:
    grade = book.grade(rows.cell, rows.grade, rows.returned, rows.ours)
    # A score that ticks gave is left out, so that a new worth does not refuse anyone's save.
    typed = None if _is_by_ticks(rows, grade) else grade.manual
    mark = grade.auto, typed, grade.extra, grade.returned, grade.ticks, _comment(rows)
    return f"{_of_answer(rows.basis)}-{_digest(mark)}", grade


def _comment(rows: _Rows) -> str:
    return (rows.comment.manual_comment or "").strip() if rows.comment else ""


def _of_answer(basis: Any) -> str:
    """Return the answer's part of a version. The student's other answers have no share in it."""
    if isinstance(basis, dict):
        return _digest(sorted((key, value) for key, value in basis.items() if key != "files"))
    return _digest(basis)


def _answer_part(version: str) -> str:
    return version.partition("-")[0]


def _digest(facts: Any) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]


def _history(rows: _Rows) -> list[dict[str, Any]]:
    return rows.ours.history if rows.ours else []


def _snapshot(rows: _Rows) -> _Snapshot:
    kept = "score", "ticks", "worths", "marker"
    ours = {name: getattr(rows.ours, name, None) for name in kept}
    mark = rows.grade.manual_score, rows.grade.needs_manual_grade
    return _Snapshot(_of_answer(rows.basis), *mark, _comment(rows), rows.returned, ours)


def _put(db: sql.Connection, rows: _Rows, new: _Snapshot, history: list[dict[str, Any]]) -> None:
    mark = {"manual_score": new.manual, "needs_manual_grade": new.waits}
    db.execute(grades.update().filter_by(id=rows.grade.id).values(mark))
    if rows.comment:
        comment = comments.update().filter_by(id=rows.comment.id)
        db.execute(comment.values(manual_comment=new.comment or None))
    if new.returned != rows.returned:
        returned = rows.work.returned | {id_in(rows.cell): new.returned}
        state = states.update().filter_by(notebook_id=rows.work.notebook_id)
        db.execute(state.values(returned={cell: old for cell, old in returned.items() if old}))
    key = {"cell_id": rows.grade.cell_id, "notebook_id": rows.work.notebook_id}
    db.execute(given.delete().filter_by(**key))
    db.execute(given.insert(), key | new.ours | {"history": history})
