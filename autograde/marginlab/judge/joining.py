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
        language = submission.language([file for file, _ in parts.values() if file])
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
        # The student's other notebooks matter to a marker only where an answer may be in them.
        open_marks = (mark for mark in result.marks if mark.score is None)
        if not any(mark.held or not result.answers.get(mark.id) for mark in open_marks):
            others = submission.others(notebook)
            result = replace(
                result, unread_files=[name for name in result.unread_files if name not in others]
            )
        return file, result


def joined(parts: Mapping[Plan, tuple[str, Result]]) -> Result:
    """Return one result for several notebooks. Each comes with the name of its file.

    Notes and files belong to the whole work, as an answer may stand in the wrong notebook.
    """
    results = {notebook: result for notebook, (_, result) in parts.items()}
    each = list(results.values())
    has_notes = any(one.notes or one.note_images for one in each)
    marks = []
    for notebook, result in results.items():
        written = {cell.id for cell in notebook.source if cell.is_manual}
        for mark in result.marks:
            if has_notes and mark.blank and mark.id in written:
                mark = Mark(mark.id, mark.points, None)
            marks.append(replace(mark, id=notebook.key(mark.id)))
    causes = {one.held: one.why_held for one in each} if all(one.held for one in each) else {}
    return Result(
        held=" ".join(causes),
        why_held=sentences.joined(causes.values(), " ") if causes else "",
        retry=any(one.retry for one in each),
        marks=marks,
        answers={nb.key(id): text for nb, r in results.items() for id, text in r.answers.items()},
        images={nb.key(id): urls for nb, r in results.items() for id, urls in r.images.items()},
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
