"""Marks each of an assignment's notebooks on its own, and joins the results into one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from marginkit import sentences
from marginlab.course.assignment_plan import AssignmentPlan, id_in
from marginlab.course.plan import Plan
from marginlab.errors import Disturbed, Held
from marginlab.exercises.course_folder import explaining_failed_imports
from marginlab.exercises.record import BLANK, spellings
from marginlab.sandbox.process import Sandbox

from .explanation import Explanation
from .fingerprint import fingerprint, stamped
from .marking import Judge
from .replay import replay
from .result import InNotebook, Mark, Result
from .submission import Submission


class Judges:
    """A judge for each graded notebook. They take turns with one sandbox."""

    def __init__(self, plan: AssignmentPlan, sandbox: Sandbox) -> None:
        self.plan, self.sandbox = plan, sandbox
        self.of: dict[Plan, Judge] = {}
        spellings.set(plan.editions.spellings)  # a judge's process serves one assignment
        for notebook in plan.graded:
            with explaining_failed_imports(notebook):
                self.of[notebook] = Judge(notebook, sandbox)

    def judge(self, folder: Path, attempts: Path | None) -> Result:
        """The fingerprint comes first: a file that changes meanwhile then shows as stale."""
        before = fingerprint(self.plan, folder)
        submission = self._submission(folder, attempts)
        parts = {notebook: self._part(notebook, submission) for notebook in self.of}
        result = joined(parts) if self.plan.has_several else parts[self.plan.notebooks[0]][1]
        chosen = [file for file, _ in parts.values() if file]
        language = submission.language(chosen)
        if chosen and not language:
            language = self.plan.editions.language_by_metadata(folder / chosen[0])
        return stamped(replace(result, language=language), self.plan, before)

    def explain(self, folder: Path, key: str) -> Explanation:
        notebook = self.plan.notebook_of(key)
        try:
            submission = self._submission(folder)
            if (file := submission.file_for(notebook)) is None:
                return Explanation(next(m for m in _missing(notebook).marks if m.id == id_in(key)))
            return replay(self.of[notebook], submission.work(notebook, file), id_in(key))
        except Held as cause:
            return Explanation(Mark(id_in(key), 0, None, held=str(cause)))
        finally:
            self.sandbox.stop()

    def _submission(self, folder: Path, attempts: Path | None = None) -> Submission:
        names = {notebook: judge.tests.graded_names for notebook, judge in self.of.items()}
        return Submission(self.plan, folder, names, attempts)

    def _part(self, notebook: Plan, submission: Submission) -> tuple[str, Result]:
        """Return the name of the file that was marked, or "", and the notebook's result."""
        try:
            if (file := submission.file_for(notebook)) is None:
                return "", _missing(notebook)
            result = self.of[notebook].mark(submission.work(notebook, file))
        except Held as cause:
            return "", Result(
                held=str(cause), why_held=cause.cause, retry=isinstance(cause, Disturbed)
            )
        finally:
            self.sandbox.stop()
        return file, _beside_the_others(notebook, result, submission)


def _beside_the_others(notebook: Plan, result: Result, submission: Submission) -> Result:
    """List the student's other notebooks for the marker only where an answer may be in them."""
    has_a_blank = any(mark.blank for mark in _written(notebook, result))
    if has_a_blank and (places := submission.with_work_for(notebook, counts_notes=True)):
        unread = _once([result.unread_files, places])
        return replace(_without_final_blanks(notebook, result), unread_files=unread)
    open_marks = (mark for mark in result.marks if mark.score is None)
    if any(mark.held or not result.answers.get(mark.id) for mark in open_marks):
        return result
    others = submission.others(notebook)
    return replace(result, unread_files=[one for one in result.unread_files if one not in others])


def _written(notebook: Plan, result: Result) -> list[Mark]:
    ids = {cell.id for cell in notebook.source if cell.is_manual}
    return [mark for mark in result.marks if mark.id in ids]


def _without_final_blanks(notebook: Plan, result: Result) -> Result:
    """Return a result in which a marker decides on the written answers that look blank."""
    blanks = [mark for mark in _written(notebook, result) if mark.blank]
    marks = [Mark(one.id, one.points, None) if one in blanks else one for one in result.marks]
    return replace(result, marks=marks)


def joined(parts: Mapping[Plan, tuple[str, Result]]) -> Result:
    """Return one result for several notebooks. Each comes with the name of its file.

    Notes and files belong to the whole work, as an answer may stand in the wrong notebook.
    """
    results = {notebook: result for notebook, (_, result) in parts.items()}
    each = list(results.values())
    if any(one.notes or one.note_images for one in each):
        results = {nb: _without_final_blanks(nb, result) for nb, result in results.items()}
    marks = [replace(one, id=nb.key(one.id)) for nb, r in results.items() for one in r.marks]
    causes = {one.held: one.why_held for one in each} if all(one.held for one in each) else {}
    return Result(
        held=" ".join(causes),
        why_held=sentences.joined(causes.values(), " ") if causes else "",
        retry=any(one.retry for one in each),
        marks=marks,
        answers={nb.key(id): text for nb, r in results.items() for id, text in r.answers.items()},
        images={nb.key(id): urls for nb, r in results.items() for id, urls in r.images.items()},
        outputs={nb.key(id): shown for nb, r in results.items() for id, shown in r.outputs.items()},
        notes=_once(one.notes for one in each),
        note_images=_once(one.note_images for one in each),
        unread_files=_once(one.unread_files for one in each),
        other_cells=[text for one in each for text in one.other_cells],
        remarks=[remark for one in each for remark in one.remarks],
        typed_id=next((one.typed_id for one in each if one.typed_id), ""),
        notebooks={
            notebook.name: InNotebook(file, one.held, one.why_held, one.other_cells, one.remarks)
            for notebook, (file, one) in parts.items()
        },
    )


def _missing(notebook: Plan) -> Result:
    cells = (cell for cell, _ in notebook.sections)
    return Result(marks=[Mark(c.id, c.points, 0.0, BLANK.findings, blank=True) for c in cells])


def _once(lists: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(item for one in lists for item in one))
