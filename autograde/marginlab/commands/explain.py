"""Answers a regrade request. It runs the student's code in the sandbox, and records nothing."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import replace

from marginkit.outcome import STOPPED, Outcome
from marginkit.wording import show
from marginlab.course.assignment_plan import id_in
from marginlab.course.folders import Assignment
from marginlab.course.notebook import Cell, exercise_of
from marginlab.course.rubric import rubric_of
from marginlab.errors import Disturbed, Refused
from marginlab.judge.as_code import as_code
from marginlab.judge.explanation import Explanation, FailingCall
from marginlab.judge.worker import Worker
from marginlab.marks.giver import who_gave
from marginlab.marks.gradebook import Book
from marginlab.marks.standing import Standing, Status, standings

from .feedback import withdraw_model_answers
from .terminal import near, opened, say

BEGIN, END = "# ---- The student's code. Copy from here. ----", "# ---- Copy up to here. ----"


def run(name: str, student: str, exercise: str) -> int:
    with opened(name) as assignment:
        withdraw_model_answers(assignment)
        book = Book(assignment)
        cell, answers = _section(assignment, exercise)
        standing = next(standings(assignment, book, _student(assignment, book, student)))
        notebook = assignment.plan.notebook_of(cell.id)
        if standing.result:
            standing = replace(standing, result=standing.result.seen_from(notebook.name))
        who = f"{standing.name} ({student})" if standing.name else student
        say(f"{exercise_of(cell.id)} of {who}", "bold")
        folder = assignment.path("submitted", student)
        if not folder.is_dir():
            say(standing.why or "Nothing was handed in.")
            return int(standing.needs_a_person)
        if cell.id in assignment.plan.self_checked:
            say("No mark: students check this question themselves.")
        else:
            _print(_the_mark(standing, cell, answers))
        own = standing.result.notebooks.get(notebook.name) if standing.result else None
        if own and own.is_missing:
            say(f"{notebook.notebook.name} was not handed in. The files are in {near(folder)}.")
        elif standing.result and standing.result.held:
            say(f"The files are in {near(folder)}.")
        elif cell.is_manual:
            _print(_written(assignment, standing, cell))
        else:
            _print(_automatic(assignment, standing, cell, answers))
        if cell.id in assignment.plan.self_checked:
            return int(standing.result is None or bool(standing.result.held))
        return int(standing.scores.get(cell.id) is None)


def _section(assignment: Assignment, exercise: str) -> tuple[Cell, list[Cell]]:
    """Return the graded cell that a name stands for, with its answer cells."""
    sections = assignment.plan.sections
    by_name = {exercise_of(cell.id): (cell, answers) for cell, answers in sections}
    by_id = {cell.id: (cell, answers) for cell, answers in sections}
    if found := by_id.get(exercise) or by_name.get(exercise):
        return found
    # The notebook's name can be left out where only one notebook has such an exercise.
    alike = {key: found for key, found in (by_name | by_id).items() if id_in(key) == exercise}
    if len(alike) == 1:
        return next(iter(alike.values()))
    if alike:
        raise Refused(f"Several notebooks have {exercise}. Write {' or '.join(alike)}.")
    guess = _guess(exercise, {name: name for name in by_name})
    advice = guess or f"It has {', '.join(by_name)}."
    raise Refused(f"{assignment.name} has no exercise {exercise!r}. {advice}")


def _student(assignment: Assignment, book: Book, student: str) -> str:
    if student in assignment.students() or (student and student in book.entries(student)):
        return student
    known = {id: id for id in assignment.students()}
    for id, entry in book.entries().items():
        name = Standing(id, entry, Status.ABSENT).name
        known |= dict.fromkeys(filter(None, [id, name]), f"{id} ({name})" if name else id)
    advice = _guess(student, known) or "Give the name of their folder in submitted/."
    raise Refused(f"{assignment.name} has no student {student!r}. {advice}")


def _guess(typed: str, meanings: Mapping[str, str]) -> str:
    """Return a question that names the nearest meanings, or "" if none is near."""
    folded = {word.casefold(): meaning for word, meaning in meanings.items()}
    nearest = difflib.get_close_matches(typed.casefold(), folded, 3)
    options = " or ".join(dict.fromkeys(folded[word] for word in nearest))
    return f"Did you mean {options}?" if nearest else ""


def _the_mark(standing: Standing, cell: Cell, answers: list[Cell]) -> Iterator[str]:
    score, grade = standing.scores.get(cell.id), standing.entry.grades.get(cell.id)
    if score is not None and grade:
        yield f"Mark: {score:g} of {cell.points:g}, {who_gave(grade)}."
    elif standing.result and grade and grade.returned:
        yield f"No mark yet. It had {grade.manual:g}, but the answer or the rubric has changed."
    else:
        yield "No mark yet."
    if standing.status in (Status.HELD, Status.STALE):
        yield f"The work is {standing.status}. {standing.why}"
    if standing.penalty:
        yield f"The total also has a late penalty of {standing.penalty:g}."
    comments = standing.entry.comments
    yield from (f"Comment: {comments[answer.id]}" for answer in answers if answer.id in comments)


def _written(assignment: Assignment, standing: Standing, cell: Cell) -> Iterator[str]:
    if (result := standing.result) is None:
        return
    grade = standing.entry.grades.get(cell.id)
    ticks = grade.ticks if grade and not grade.returned else None
    for item in rubric_of(assignment.plan, cell.id):
        verdict = "Rubric" if ticks is None else "Given" if item.id in ticks else "Not given"
        yield f"{verdict}: {item.worth:g} for {item.text}"
    text = result.answers.get(cell.id)
    yield f"\nThe student's answer:\n{text}" if text else "\nThere is no text at this question."
    if pictures := result.images.get(cell.id):
        yield f"\nPictures in it: {len(pictures)}. `marginlab mark {assignment.name}` shows them."
    if result.notes:
        yield "\nText elsewhere in the notebook:\n" + "\n\n".join(result.notes)
    if result.unread_files:
        yield f"\nFiles beside the notebook: {', '.join(result.unread_files)}"


def _automatic(
    assignment: Assignment, standing: Standing, cell: Cell, answers: list[Cell]
) -> Iterator[str]:
    folder, result = assignment.path("submitted", standing.student), standing.result
    found = _replayed(assignment, standing.student, cell)
    stored = next((mark for mark in result.marks if mark.id == cell.id), None) if result else None
    now = found.mark
    if stored is None or (now.score, bool(now.held)) != (stored.score, bool(stored.held)):
        gives = "no mark" if now.score is None else f"{now.score:g} of {cell.points:g}"
        yield f"The tests give the present work {gives}. This is not recorded."
    if now.held and now.held not in standing.why:
        yield f"Why the tests give no mark: {now.held}"
    if lines := (stored or now).lines:
        yield "\nThe student is told:" if stored else "\nThe tests say:"
        yield from (f"  {line}" for line in lines)
    for name, theirs in found.near_names.items():
        yield f"\nThe student defined {theirs}. The name must be {name}."
    for name in found.replaced:
        yield f"\nThe mark was given with the model's {name} in place of the student's own."
    if found.right_values:
        yield "\nRight values, which are not for the student:"
        yield from (f"  {names} = {value}" for names, value in found.right_values.items())
    if found.test:
        yield f"\nThe test, which is not for the student:\n{found.test}"
    if found.files:
        yield f"\nThe code needs {', '.join(found.files)}, from {near(folder)}."
    own = "\n\n".join(result.answers.get(answer.id, "") for answer in answers) if result else ""
    if own.strip() and not found.call and (now.blank or now.held or not found.code):
        yield f"\nThe student's cell:\n{own}"
    if found.code and not now.blank:
        yield from _script(found)


def _replayed(assignment: Assignment, student: str, cell: Cell) -> Explanation:
    worker = Worker(assignment.plan)
    try:
        return worker.explain(assignment.path("submitted", student), cell.id)
    except Disturbed as cause:
        raise Refused(str(cause)) from None
    finally:
        worker.close()


def _script(found: Explanation) -> Iterator[str]:
    if call := found.call:
        yield f"\nThe call at the end of this code {_what_it_does(call.got)}."
    elif found.had_wrong_calls:
        yield (
            "\nNo failing call was found that also fails on its own. The result may depend on"
            " earlier calls, on chance, or on the time that all the calls take together."
        )
    yield f"\n{BEGIN}\n{found.code}"
    if call:
        yield from _the_call(call, found.code)
    yield END


def _what_it_does(got: Outcome) -> str:
    if got.error == STOPPED:
        return f"was stopped: {got.text}. Outside the sandbox, nothing will stop it"
    return f"raises {got.text}" if got.error else f"returns {show(got.value)}"


def _the_call(call: FailingCall, code: str) -> Iterator[str]:
    yield "\n# ---- A failing call ----"
    if "import numpy as np" not in code.splitlines():
        yield "import numpy as np"
    label = "one right answer:" if call.has_other_answers else "expected:"
    expected = repr(call.expected.error) if call.expected.error else as_code(call.expected.value)
    yield f"print({label!r}, {expected})"
    yield f"print('returned:', {call.code})"
    if call.reason:
        yield f"# Why that is wrong: {' '.join(call.reason.split())}"


def _print(texts: Iterator[str]) -> None:
    """Print lines whole, so that they can be copied, but with no control character in them."""
    for text in texts:
        shown = (c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)
        print("".join(shown), flush=True)
