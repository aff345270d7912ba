"""One student's page. It is made from the hand-out, the rubrics and their result.

It shows no hidden test, and a model answer only where `c.Written.self_check` is on.
"""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from gettext import NullTranslations
from itertools import pairwise
from pathlib import Path
from typing import Any

from marginkit.language import speaking
from marginlab import files
from marginlab.course import rubric
from marginlab.course.assignment_plan import AssignmentPlan, id_in
from marginlab.course.editions import languages_in
from marginlab.course.folders import Assignment
from marginlab.course.lateness import show_time
from marginlab.course.notebook import Cell, exercise_of
from marginlab.course.plan import Plan
from marginlab.errors import Refused
from marginlab.languages import markdown, speech
from marginlab.languages.phrasebook import Phrasebook
from marginlab.marks.gradebook import Book
from marginlab.marks.hand_marks import ticks_of
from marginlab.marks.recording import changed_answers
from marginlab.marks.standing import Standing

from . import prose, sketch, templates

ZIP = "-feedback.zip"
MODEL_ANSWER = b'<div class="written model">'  # as feedback.html opens one


def write(assignment: Assignment, standing: Standing) -> Path | None:
    """Write the page into feedback/ and return its path. Return None if the work is not graded."""
    path, *other_names = _paths(assignment, standing.student)
    for old in other_names:
        old.unlink(missing_ok=True)
    if standing.result is None:
        path.unlink(missing_ok=True)  # it would be about other work, or other tests
        return None
    files.write(path, page(assignment, standing))
    files.copy_timestamp(assignment.path("submitted", standing.student), path.parent)
    return path


def withdraw_model_answers(assignment: Assignment) -> list[Path]:
    """Once self-check is off, delete the pages and the zip with model answers, and return them."""
    if assignment.plan.self_check:
        return []
    students = assignment.course.folders_of("feedback", assignment.name)
    pages = filter(Path.is_file, (path for one in students for path in _paths(assignment, one)))
    found = [path for path in pages if MODEL_ANSWER in path.read_bytes()]
    if zipfile.is_zipfile(zipped := assignment.outbox(ZIP)):
        with zipfile.ZipFile(zipped) as archive:
            if any(MODEL_ANSWER in archive.read(name) for name in archive.namelist()):
                found.append(zipped)
    for path in found:
        path.unlink()
    return found


def page(assignment: Assignment, standing: Standing) -> str:
    if standing.result is None:
        raise Refused(f"{standing.student}: {standing.why}")
    zone, comments = assignment.course.late_policy.zone, _comments(assignment, standing)
    # Work that tells no language, such as a damaged file, gets the course's first.
    language = standing.result.language or languages_in(assignment.course.config)[0]
    sentences, phrases = _catalogues(assignment.plan, language)
    with speaking(sentences):
        return templates.get_template("feedback.html").render(
            title=assignment.name,
            points=assignment.plan.points,
            standing=standing,
            result=standing.result,
            notebooks=list(_notebooks(assignment, standing, comments, phrases)),
            comments=comments,
            time=lambda utc: show_time(utc, zone),
            prose=prose,
        )


@lru_cache(maxsize=16)
def _catalogues(plan: AssignmentPlan, language: str) -> tuple[NullTranslations, Phrasebook]:
    """Read a language once for all the pages of a command, each of which has a plan of its own."""
    where = plan.course, language, plan.folder.name
    return speech.translations(*where), speech.phrases_of(*where)


def _paths(assignment: Assignment, student: str) -> list[Path]:
    """Return the page's place, and those that it had when the assignment had other notebooks.

    It has the name of the notebook, or that of the assignment if there are several.
    """
    names = [path.stem for path in assignment.notebooks]
    names.insert(0 if len(names) > 1 else 1, assignment.name)
    return [assignment.path("feedback", student) / f"{name}.html" for name in dict.fromkeys(names)]


def _comments(assignment: Assignment, standing: Standing) -> dict[str, str]:
    """Return the comments by answer cell, without those on an answer that has changed since."""
    entry = standing.entry
    if not (entry.comments and any(grade.returned for grade in entry.grades.values())):
        return entry.comments
    changed = changed_answers(Book(assignment), standing.student)
    old = {
        a.id for cell, answers in assignment.plan.sections if cell.id in changed for a in answers
    }
    return {id: text for id, text in entry.comments.items() if id not in old}


def _notebooks(
    assignment: Assignment, standing: Standing, comments: dict[str, str], phrases: Phrasebook
) -> Iterator[dict[str, Any]]:
    """Yield each graded notebook's part of the page. It has a title if there are several."""
    assert standing.result
    for notebook in assignment.plan.graded:
        own = standing.result.notebooks.get(notebook.name)
        exercises = list(_exercises(assignment, notebook, standing, comments, phrases))
        counted = [one["score"] for one in exercises if one["state"] != "own"]
        yield {
            "title": "" if notebook.is_alone else notebook.notebook.name,
            "file": own.file if own else "",
            "is_missing": own and own.is_missing,
            "result": standing.result.seen_from(notebook.name),
            "score": None if None in counted else round(sum(counted), 6),
            "points": notebook.points,
            "exercises": exercises,
        }


def _exercises(
    assignment: Assignment,
    notebook: Plan,
    standing: Standing,
    comments: dict[str, str],
    phrases: Phrasebook,
) -> Iterator[dict[str, Any]]:
    assert standing.result
    plan, result, entry = assignment.plan, standing.result, standing.entry
    questions = {}
    for before, cell in pairwise(notebook.keyed_handout):
        if cell.solution and not (before.is_code or before.solution):
            questions[cell.id] = before.text
    marks = {mark.id: mark for mark in result.marks}
    for cell, answers in notebook.keyed_sections:
        mark, score, grade = marks.get(cell.id), standing.scores[cell.id], entry.grades.get(cell.id)
        exercise = {
            "anchor": exercise_of(cell.id),
            "name": exercise_of(id_in(cell.id)),
            "points": cell.points,
            "score": score,
            "state": "own" if cell.id in plan.self_checked else _state(score, cell.points),
            "by_hand": cell.is_test and grade and grade.manual is not None and score is not None,
            "held": cell.is_test and (mark is None or mark.score is None),
            "findings": mark.findings if mark else [],
            "sketch": sketch.layout(mark.sketch) if mark and mark.sketch else None,
            "comments": [comments[a.id] for a in answers if a.id in comments],
            "is_written": cell.is_manual,
        }
        if cell.is_manual:
            yield exercise | _written(assignment, standing, cell, phrases)
            continue
        question = prose.instructors(questions.get(answers[-1].id, "") if answers else "", phrases)
        texts = [(a.is_code, result.answers[a.id]) for a in answers if result.answers.get(a.id)]
        yield exercise | {"question": question, "answers": texts}


def _written(
    assignment: Assignment, standing: Standing, cell: Cell, phrases: Phrasebook
) -> dict[str, Any]:
    """Return what the page shows of a written question. `ticks` is None if the marker gave none."""
    assert standing.result
    plan = assignment.plan
    is_self_checked = cell.id in plan.self_checked
    # A task's model answer is its mark scheme, which is for markers alone.
    has_model = is_self_checked and not cell.task
    items = [] if rubric.is_secret(plan, cell.id) else rubric.rubric_of(plan, cell.id)
    return {
        "question": prose.question(plan, cell.id, phrases),
        "answer": prose.answer(assignment, standing.student, standing.result, cell.id),
        "model": prose.model_answer(plan, cell.id, phrases) if has_model else "",
        "rubric": [replace(one, text=markdown.rubric_item(one.text, phrases)) for one in items],
        "ticks": None if is_self_checked else ticks_of(standing.entry).get(cell.id),
    }


def _state(score: float | None, points: float) -> str:
    if score is None:
        return "waiting"
    return "full" if score >= points else "some" if score > 0 else "none"
