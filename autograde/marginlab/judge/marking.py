"""One notebook of one submission, from its cells to its result."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from marginkit.student_ids import ID, id_as_text
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan
from marginlab.exercises import Personal
from marginlab.exercises.record import BLANK
from marginlab.sandbox.process import Sandbox

from . import writing
from .blanks import doubt_of_a_blank, doubt_of_a_file
from .outputs import outputs_of
from .readings import Work
from .result import Mark, Result
from .scoring import Scoring
from .testing import Test, Tests
from .wording import errors_in
from .writing import Writing

MOST_REMARKS = 20


class Judge:
    def __init__(self, plan: Plan, sandbox: Sandbox) -> None:
        self.plan, self.sandbox = plan, sandbox
        sandbox.clear_desk(plan.files)
        self.tests = Tests(plan, sandbox)

    def mark(self, work: Work) -> Result:
        self.sandbox.clear_desk(self.plan.files)
        scoring, text = Scoring(self.tests, self.sandbox, work), writing.sort_out(work)
        automatic, marks = scoring.marks(), []
        for cell, _ in self.plan.sections:
            if cell.is_manual:
                marks.append(_written_mark(cell, text, work))
                continue
            test, mark = self.tests.by_id[cell.id], automatic[cell.id]
            is_a_loss = mark.score is not None and not mark.full
            if is_a_loss and (why := self._may_be_elsewhere(test, scoring, text)):
                mark = replace(mark, score=None, held=why)
            marks.append(replace(mark, relies_on=_relies_on(test, mark, scoring)))
        result = Result(marks=marks, unread_files=[*work.unread], typed_id=_typed_id(scoring))
        result = self._with_the_work(result, scoring, text)
        return replace(result, outputs=outputs_of(work, text, self.sandbox, scoring.account))

    def _may_be_elsewhere(self, test: Test, scoring: Scoring, text: Writing) -> str:
        """Return why a person should look for the answer, or "" if there is no reason."""
        best, work = scoring.best[test], scoring.work
        # An id beside a blank answer is no attempt at that answer.
        asked = test.names - {ID} if _is_personal(test) else test.names
        ids = {id for id, names in self.tests.answered.items() if names & asked}
        stubs = [cell for cell in self.plan.handout if cell.id in ids]
        translated = self.plan.editions.translations_of
        stubs += [replace(stub, text=text) for stub in stubs for text in translated(stub.text)]
        why = doubt_of_a_blank(best, scoring.fullest_history, stubs, work, text)
        return why or doubt_of_a_file(best, work)

    def _with_the_work(self, result: Result, scoring: Scoring, text: Writing) -> Result:
        """Add the student's own text, sorted under the answer cells that it stands for."""
        student = scoring.fullest
        student.history(student.end)
        ours = {c.text.strip() for c in [*self.plan.model, *self.plan.provided] if not c.solution}
        binds: dict[Cell, set[str]] = {}
        own_statements = []
        for step, ran in zip(student.reading.steps, student.ran, strict=True):
            if self.plan.is_own(step.cell) and step.cell.text.strip() not in ours:
                binds.setdefault(step.cell, set()).update(*(one.binds for one in ran.statements))
                own_statements += ran.statements
        tasks = {cell.id for cell in self.plan.source if cell.task}
        answers = {
            id: _joined(_fenced(cell) if id in tasks else cell.text.strip() for cell in cells)
            for id, cells in text.written.items()
        }
        for id in (cell.id for cell in self.plan.model if cell.solution and not cell.is_manual):
            names = self.tests.answered[id] & self.tests.graded_names
            texts = [cell.text for cell in binds if cell.id == id or names & binds[cell]]
            answers[id] = _joined(texts)
        shown = "\n\n".join(answers.values())
        others = dict.fromkeys(cell.text for cell in binds if cell.text.strip() not in shown)
        return replace(
            result,
            answers=answers,
            images={id: _images(cells) for id, cells in text.written.items()},
            notes=list(dict.fromkeys(note.text for note in text.notes)),
            note_images=_images(text.notes),
            other_cells=list(others),
            remarks=errors_in(own_statements)[:MOST_REMARKS],
        )


def _is_personal(test: Test) -> bool:
    return any(isinstance(record, Personal) for record in test.model.records)


def _typed_id(scoring: Scoring) -> str:
    """Return the id that the student's numbers followed from, or "" if there is none."""
    seen = (best.trace.values for test, best in scoring.best.items() if _is_personal(test))
    return id_as_text(next(seen, {}).get(ID))


def _written_mark(cell: Cell, text: Writing, work: Work) -> Mark:
    """A question is blank only if there is no text and no file that might answer it."""
    if cell.task or text.written.get(cell.id) or text.notes or work.unread:
        return Mark(cell.id, cell.points, None)
    return Mark(cell.id, cell.points, 0.0, BLANK.findings, blank=True)


def _relies_on(test: Test, mark: Mark, scoring: Scoring) -> str:
    """Return a digest of the student's code and files that an answer leads to."""
    behind = scoring.fullest_history.behind(test.names)
    code = "".join(dict.fromkeys(statement.source for statement in behind))
    digest = hashlib.sha256(code.encode(errors="replace"))
    for name, path in scoring.work.files.items():
        is_used = Path(name).stem in code or any(Path(name).name in one.uses for one in behind)
        if is_used or (mark.held and name in scoring.work.unread):
            with suppress(OSError):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _fenced(cell: Cell) -> str:
    """Return a cell as Markdown, in which a comment in code must not become a heading."""
    return f"````\n{cell.text.strip()}\n````" if cell.is_code else cell.text.strip()


def _images(cells: Iterable[Cell]) -> list[str]:
    return [url for cell in cells for url in cell.images]


def _joined(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(texts))
