"""Runs a student's notebook once more, to show a marker what their code prints and draws.

Outputs in the submitted file could be old, or pasted. This run comes after all marks are known, so
the time that drawing takes can cost no mark.
"""

from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import fields

from marginkit.sentences import Words
from marginlab.course.notebook import Cell
from marginlab.errors import Disturbed, Held
from marginlab.sandbox.messages import RunCell, RunTest
from marginlab.sandbox.outputs import CellShown, Output, Outputs, WatchCell
from marginlab.sandbox.process import Sandbox

from .readings import Step, Work
from .student import Account, Student
from .writing import Writing


class Watched(Student):
    """A reading in which some cells send back what they show."""

    cells: Collection[Cell] = ()

    def _request(self, step: Step, skips: Mapping[int, Words]) -> RunCell | RunTest:
        request = super()._request(step, skips)
        if step.cell not in self.cells:
            return request
        return WatchCell(**{one.name: getattr(request, one.name) for one in fields(request)})


def outputs_of(
    work: Work, text: Writing, sandbox: Sandbox, account: Account
) -> dict[str, list[Output]]:
    """Return the outputs of each task, and of each code cell that a person marks, by its id."""
    questions = (cell for cell in work.plan.handout if cell.is_manual and not work.plan.self_check)
    question_of = {
        cell: question.id
        for question in questions
        for cell in text.written[question.id]
        if cell.is_code and (question.is_code or question.task)
    }
    reading = work.reading()
    places = [place for place, step in enumerate(reading.steps) if step.cell in question_of]
    if not places:
        return {}
    # A statement that was stopped while the marks were worked out is not waited for again.
    student = Watched(sandbox, reading, Account(sandbox.spent, skips=deepcopy(account.skips)))
    student.cells, why_cut = question_of, ""
    try:
        student.go_to(places[-1] + 1)
    except Disturbed:
        raise
    except Held as cause:
        why_cut = f"This cell was not run. {cause}"
    found = {id: Outputs() for id in question_of.values()}
    for place in places:
        outputs = found[question_of[reading.steps[place].cell]]
        ran = student.ran[place] if place < len(student.ran) else CellShown([])
        for kind, content in ran.outputs if isinstance(ran, CellShown) else ():
            outputs.add(kind, content)
        for statement in ran.statements:
            if statement.failure:
                outputs.add_error(statement.error)
        if place >= len(student.ran):
            outputs.add_error(why_cut)
    return {id: outputs.items for id, outputs in found.items()}
