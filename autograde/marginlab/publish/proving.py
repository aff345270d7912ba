"""Has the judge try an assignment's tests, and tells the instructor what they lack."""

import logging
from dataclasses import replace

from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.live import plain_tests, setting_for
from marginlab.course.plan import Plan
from marginlab.errors import CannotConfine
from marginlab.judge.result import Proof
from marginlab.judge.worker import Worker

from . import requirements

REMARKS = logging.getLogger("marginlab.remarks")  # on an assignment that is handed out all the same
WHAT_IT_GIVES_UP = (
    "By default a test runs outside the student's process, and only plain data passes between the"
    " two. With the line below, this assignment's plain tests run inside that process, as in stock"
    " nbgrader. The machine is still protected, and the tests still come from the source. But a"
    " student who sets out to cheat could write code that reads those tests or forges their"
    " results. If you accept that, put this line into nbgrader_config.py:"
)


def prove_tests(plan: Plan) -> Proof:
    """Return the judge's proof, with each fault put as the thing that the instructor has to do."""
    if not plan.sections:
        return Proof([])
    if requirements.listed_but_not_installed(plan):
        return Proof(requirements.faults(plan))
    proof = _proof(plan)
    lacking = requirements.faults(plan)
    if not proof.faults:
        for remark in *lacking, *proof.remarks:
            REMARKS.warning(remark)
        return proof
    advice: list[str] = []
    if not plan.live_objects and any(cell.id in proof.failing for cell in plain_tests(plan.source)):
        advice, proof = _with_live_objects(plan, proof)
    faults = proof.faults
    if lacking and len(proof.failing) > 1:  # they are likely to have that one cause
        _, *others = proof.failing.values()
        faults = [fault for fault in faults if fault not in others]
        faults.append(f"These tests fail as well: {', '.join(list(proof.failing)[1:])}.")
    return replace(proof, faults=[*lacking, *faults, *advice])


def _with_live_objects(plan: Plan, proof: Proof) -> tuple[list[str], Proof]:
    """Try the tests with live objects. Return the advice, if that helps, and the faults left."""
    live = _proof(replace(plan, live_assignments=(*plan.live_assignments, plan.folder.name)))
    needing = {id: need for id, need in proof.needs.items() if id not in live.failing}
    if not needing:
        # A test that fails in both ways shows its true cause where nothing had to be copied.
        failing = {id: live.failing.get(id, fault) for id, fault in proof.failing.items()}
        others = [fault for fault in proof.faults if fault not in proof.failing.values()]
        return [], replace(proof, faults=[*failing.values(), *others], failing=failing)
    tests = [f"  {id} {need}." for id, need in needing.items()]
    line = setting_for([*plan.live_assignments, plan.folder.name])
    return ["These tests need live objects:", *tests, WHAT_IT_GIVES_UP, f"  {line}"], live


def _proof(plan: Plan) -> Proof:
    worker = Worker(AssignmentPlan((plan,)))
    try:
        return worker.prove()
    except CannotConfine:  # only the instructor's own code runs here, so that is no obstacle
        return _proof(replace(plan, limits=replace(plan.limits, confined=False)))
    finally:
        worker.close()
