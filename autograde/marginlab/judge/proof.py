"""The judge's part in `generate`: it marks the model answers and the blank hand-out."""

import json
from collections.abc import Iterator
from typing import Any

from marginkit.advice import Advice
from marginkit.checks import examine
from marginlab.course.live import setting_for
from marginlab.course.plan import Plan
from marginlab.sandbox.messages import RunCell
from marginlab.sandbox.process import Sandbox, Stopped
from marginlab.sandbox.trial import trial_cells

from . import imported
from .answers import Answers
from .marking import Judge
from .readings import Work
from .result import Proof
from .testing import Test, Tests

TRIAL_SECONDS = 120
SOME_NEED = "works only among the notebook's own objects, at its place in the notebook"


def prove(judge: Judge) -> Proof:
    plan, tests = judge.plan, judge.tests
    failing = {test.cell.id: test.fault.held for test in tests if test.fault}
    needs = {test.cell.id: test.need or SOME_NEED for test in tests if test.fault}
    faults, remarks = list(failing.values()), [*_blind_spots(tests)]
    checks: dict[str, Any] = {}
    advice: dict[str, dict[str, Advice]] = {}
    limits = {"seconds": plan.limits.exercise_seconds, "packages": list(plan.requirements)}
    for test in tests:
        try:
            advice |= {record.name: record.advice() for record in test.model.records}
            checks |= {name: data | limits for name, data in _visible_checks(tests, test).items()}
        except Exception as error:
            faults.append(
                f"The exercise or the visible check of {test.cell.id} cannot be used: {error}"
            )
    for mark in judge.mark(Work(plan, plan.handout, {}, tests.graded_names)).marks:
        if mark.score:
            # Homework that was written for stock nbgrader keeps the marks that it gave there.
            said = remarks if mark.id in plan.live_tests else faults
            said.append(f"{mark.id} gives the blank hand-out {mark.score:g} marks.")
        elif mark.held and mark.held not in faults:
            faults.append(f"On the blank hand-out: {mark.held}")
    faults += _failing_libraries(plan, judge.sandbox)
    return Proof(faults, checks, advice, imported.so_far(plan.course), failing, needs, remarks)


def _blind_spots(tests: Tests) -> Iterator[str]:
    """Yield a remark on the tests that share an object with an answer, and see no change to it."""
    kinds = {test.cell.id: test.model.lent - test.model.unseen_changes for test in tests}
    if ids := [id for id in kinds if kinds[id]]:
        plan, types = tests.plan, " or ".join(sorted(set().union(*kinds.values())))
        yield (
            f"In {', '.join(ids)}, an answer could change an object of the type {types}, and"
            " the test would not see it. A person has to mark each answer that does so, unless you"
            f" allow live objects with {setting_for([*plan.live_assignments, plan.folder.name])}."
        )


def _visible_checks(tests: Tests, test: Test) -> dict[str, Any]:
    """Return the data of a test's checks. Raises if the model answer does not pass them."""
    checks = {record.name: record.visible() for record in test.model.records}
    if checks and not test.fault:
        answers = Answers(tests.model, test.model_place, test.model.values)
        names = {name: answers.get(name) for name in test.model.names}
        for name, data in checks.items():
            report = examine(name, json.loads(json.dumps(data)), names)
            if not report.passed:
                raise ValueError(" ".join(["it rejects the model answer.", *report.lines]))
    return checks


def _failing_libraries(plan: Plan, sandbox: Sandbox) -> Iterator[str]:
    """Yield a sentence for each allowed library whose ordinary calls fail in the sandbox."""
    for name, code in trial_cells(plan.requirements).items():
        sandbox.start(None, {})
        try:
            ran = sandbox.ask(RunCell(code, 1), TRIAL_SECONDS)
            errors = [statement.error for statement in ran.statements if statement.error]
        except Stopped as cause:
            errors = [str(cause)]
        for error in errors:
            yield f"{name} is allowed, but it fails where students' code runs: {error}."
    sandbox.stop()
