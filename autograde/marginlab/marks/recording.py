"""Writes one result into the gradebook, in one transaction, and keeps what markers entered."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sql

from marginlab.course.assignment_plan import id_in
from marginlab.course.plan import Plan
from marginlab.judge.result import Result

from .basis import Bases, Basis, files_part
from .gradebook import (
    Book,
    comments,
    grades,
    is_pending,
    marked_text,
    notebooks,
    states,
    students,
    submissions,
)

Moves = dict[str, tuple[float | None, float | None]]  # by graded cell: before and after


def record(
    book: Book, student: str, name: str, time: datetime | None, result: Result, bases: Bases
) -> Moves:
    key = {"student_id": student, "assignment_id": book.assignment_id}
    change = submissions.update().filter_by(**key)
    first, _, last = name.rpartition(" ")
    with book.engine.begin() as db:
        db.execute(change.values(key))  # a write takes SQLite's lock, before anything is read
        _find_or_add(
            db, students, {"id": student}, first_name=first or None, last_name=last or None
        )
        submission = _find_or_add(db, submissions, key)
        moved: Moves = {}
        for plan in book.plan.notebooks:
            row = {"assignment_id": submission, "notebook_id": book.notebook_ids[plan.name]}
            notebook = _find_or_add(db, notebooks, row)
            state = db.execute(states.select().filter_by(notebook_id=notebook)).first()
            # A time that was entered by hand holds for as long as the files stay the same.
            if time or (state and files_part(state.fingerprint) != files_part(result.fingerprint)):
                db.execute(change.values(timestamp=time))
            answers = _in_notebook(book, plan, book.comment_ids).values()
            have = _rows(db, comments, notebook, answers)
            _put(db, comments, notebook, {}, [{"cell_id": id} for id in answers if id not in have])
            cells = _in_notebook(book, plan, book.grade_ids)
            moved |= _record_grades(db, cells, notebook, state, result, bases)
        return moved


def _in_notebook(book: Book, plan: Plan, ids: dict[str, str]) -> dict[str, str]:
    return {cell: id for cell, id in ids.items() if book.plan.notebook_of(cell) is plan}


def _record_grades(
    db: sql.Connection,
    cells: dict[str, str],
    notebook: str,
    state: Any,
    result: Result,
    bases: Bases,
) -> Moves:
    """Write one notebook's marks. Its state names cells by id, and so outlasts a change of keys."""
    scores = {mark.id: mark.score for mark in result.marks}
    old = _rows(db, grades, notebook, cells.values())
    returned, moved, new = {}, {}, []
    for cell, id in cells.items():
        row, score, own = old.get(id), scores.get(cell), id_in(cell)
        auto, manual = (row.auto_score, row.manual_score) if row else (None, None)
        if state and manual is not None:
            before = state.returned.get(own)
            if is_pending(row, before):
                stored, files = before[0], ""  # it is from before the state's own submission
                text = marked_text(before)
            else:
                stored, files = state.answers.get(own), files_part(state.fingerprint)
                text = bases.earlier_text(cell, files)
            marked = bases.read(cell, stored, files) if stored else bases.now[cell]
            if not marked.keeps(manual, bases.now[cell]):
                returned[own] = [vars(marked), manual, text]
        if state and auto != score:
            moved[cell] = auto, score
        waits = own in returned or (manual is None and score is None)
        new.append({"cell_id": id, "auto_score": score, "needs_manual_grade": waits})
    _put(db, grades, notebook, old, new)
    db.execute(states.delete().filter_by(notebook_id=notebook))
    answers = {id_in(cell): vars(basis) for cell, basis in bases.now.items() if cell in cells}
    facts = {"fingerprint": result.fingerprint, "answers": answers, "returned": returned}
    db.execute(states.insert(), {"notebook_id": notebook, **facts})
    return moved


def changed_answers(book: Book, student: str) -> set[str]:
    """Return the graded cells that wait for a marker because the student changed the answer.

    Their comments are about the earlier answer. New points or a new rubric change no answer.
    """
    query = (
        sql.select(states)
        .select_from(
            submissions.join(notebooks).join(states, states.c.notebook_id == notebooks.c.id)
        )
        .where(submissions.c.student_id == student)
        .where(submissions.c.assignment_id == book.assignment_id)
    )
    cells, changed = {id: cell for cell, id in book.grade_ids.items()}, set()
    with book.engine.connect() as db:
        for state in db.execute(query).all():
            for id, row in _rows(db, grades, state.notebook_id, cells).items():
                own = id_in(cells[id])
                back = state.returned.get(own)
                if is_pending(row, back) and not _is_same_answer(back[0], state.answers.get(own)):
                    changed.add(cells[id])
    return changed


def _is_same_answer(marked: Any, now: Any) -> bool:
    """Return whether two stored bases are of one answer. Those of version 0.1.0 do not tell."""
    are_known = isinstance(marked, dict) and isinstance(now, dict)
    return are_known and Basis(**marked).is_same_answer(Basis(**now))


def _find_or_add(db: sql.Connection, table: Any, key: dict[str, str], **values: Any) -> str:
    if found := db.scalar(sql.select(table.c.id).filter_by(**key)):
        return found
    added: Any = db.execute(table.insert(), key | values).inserted_primary_key
    return added[0]


def _rows(db: sql.Connection, table: Any, notebook: str, cells: Iterable[str]) -> dict[str, Any]:
    """Naming the cells lets the database use nbgrader's only index, which starts with them."""
    ours = table.c.cell_id.in_(list(cells)) & (table.c.notebook_id == notebook)
    return {row.cell_id: row for row in db.execute(table.select().where(ours))}


def _put(
    db: sql.Connection, table: Any, notebook: str, old: dict[str, Any], rows: list[Any]
) -> None:
    if changed := [row | {"row": old[row["cell_id"]].id} for row in rows if row["cell_id"] in old]:
        db.execute(table.update().where(table.c.id == sql.bindparam("row")), changed)
    if added := [row | {"notebook_id": notebook} for row in rows if row["cell_id"] not in old]:
        db.execute(table.insert(), added)
