"""When marks that were lost have to wait for a person.

A loss is final only when the work was seen and is wrong, or nothing is there. Each function here
returns the reason to ask a person, in words for the instructor, or "" if there is none.
"""

import errno
import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from marginkit.compare import Misshapen, close, numbers
from marginkit.outcome import Outcome, agree
from marginkit.plain import encode
from marginkit.wording import show
from marginlab.course.code import imports
from marginlab.course.live import setting_for
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan
from marginlab.sandbox.allowed import GRADER, installed_modules, module_names, packages
from marginlab.sandbox.messages import Statement

from .attempts import Attempt
from .history import History
from .student import Student

# A library may wrap the system's refusal in an error of its own.
REFUSED = re.compile("|".join(map(os.strerror, [errno.EACCES, errno.EPERM])))
MISFITS = {"TypeError", "ValueError", "AttributeError", "IndexError", "KeyError"}
ENTER_IT = "Read the answer, and enter its mark."


def of(attempts: Sequence[Attempt], failed: Collection[str], plan: Plan) -> str:
    """Of a test's attempts on one reading. `failed` are the earlier functions that lost marks."""
    by_stand_ins: dict[frozenset[str], list[str]] = defaultdict(list)
    for attempt in (one for one in attempts if one.answers.use_given):
        why = attempt.mark.held or _obstacle(attempt, _failed_behind(attempt, plan), plan)
        why = why or _misfit(attempt, attempts, failed)
        by_stand_ins[attempt.replaced] += [why] if why else []
    # An obstacle may lie in an earlier function. If the answer ran without it, it has been seen.
    own = by_stand_ins.pop(frozenset(), [])
    groups = list(by_stand_ins.values()) or [own]
    return groups[0][0] if all(groups) else ""


def of_a_live_test(attempt: Attempt, above: Sequence[Statement], model: History, plan: Plan) -> str:
    """`above` are the answer's statements. One may matter and set no name, as with a figure."""
    harmless = {one.source for one in model.statements if one.failure}
    failed = [one for one in [*attempt.statements(), *above] if one.failure]
    failed = [one for one in failed if one.source not in harmless]
    return attempt.mark.held or _obstacle(attempt, failed, plan)


def of_an_unseen_change(attempt: Attempt, model: Student, plan: Plan) -> str:
    """Of marks that a test might not have given, had it seen what the answer did to its objects."""
    if not (attempt.mark.score or attempt.mark.full):
        return ""
    test, student = attempt.test, attempt.answers.student
    names = _changed_above(test.cell, student, plan) - _changed_above(test.cell, model, plan)
    kinds = attempt.trace.unseen_changes - test.model.unseen_changes
    if not (names or kinds):
        return ""
    what = f"`{min(names)}`" if names else f"an object of the type {min(kinds)}"
    return (
        f"An answer passes, but it changes {what}, which the model answer leaves alone. The test"
        " cannot see that change. To let it, put"
        f" {setting_for([*plan.live_assignments, plan.folder.name])} into nbgrader_config.py, and"
        " run `marginlab generate` and `marginlab grade`. Or enter the mark."
    )


def _changed_above(test: Cell, student: Student, plan: Plan) -> set[str]:
    """Return the variables that a test guards, and that code other than ours changes above it."""
    if not plan.guarded[test.id]:
        return set()
    history = student.history(student.reading.last_check(test, ()) or student.end)
    own = (one for one in history.statements if one.source.strip() not in plan.handout_text)
    return {name for one in own for name in one.changes & plan.guarded[test.id]}


def met_an_obstacle(student: Student) -> bool:
    """Whether a statement failed here that may well have worked on the student's machine."""
    failures = filter(None, (one.failure for one in student.history(student.end).statements))
    # `input()` raises EOFError, as nobody is there to answer.
    return any(one.module or _is_refusal(one) or one.error == "EOFError" for one in failures)


def of_a_new_value(name: str, first: Any, second: Any, is_carried_mistake: bool) -> str:
    """Of a typed answer that earns more in a second chance, where it has another value."""
    if encode(first) == encode(second) or agree(Outcome(second), Outcome(first), close):
        return ""
    if is_carried_mistake and _is_numeric(second):
        return ""
    return (
        f"{name} has two values: {show(first)}, and {show(second)}, which would earn more. Only one"
        f" of them can count. {ENTER_IT}"
    )


def _obstacle(attempt: Attempt, failed: Sequence[Statement], plan: Plan) -> str:
    """Of an answer that failed on a rule or a limit of ours. It may need the `failed` lines."""
    trace = attempt.trace
    if trace.crash:
        return f"An answer was stopped, as {trace.crash}. The sandbox may be the cause. {ENTER_IT}"
    if trace.was_hurried:
        return f"An answer was stopped early, as other code had used up the time. {ENTER_IT}"
    if trace.is_opaque and not (trace.records or attempt.test.model.is_opaque):
        return f"An answer gives an object that a test cannot look into. {ENTER_IT}"
    for failure in [*trace.failures, *filter(None, (one.failure for one in failed))]:
        if failure.module and failure.module not in GRADER:
            return _how_to_allow(failure.module, plan)
        if _is_refusal(failure):
            return f"The sandbox refused something that an answer needs: {failure.text}. {ENTER_IT}"
    if module := _swallowed_import(attempt, plan):
        return _how_to_allow(module, plan)
    if stopped := next((statement for statement in failed if statement.stopped), None):
        return f"A line that an answer needs was stopped, as {stopped.error}. {ENTER_IT}"
    return ""


def _failed_behind(attempt: Attempt, plan: Plan) -> list[Statement]:
    """Return the statements that failed, and that the answer may have needed."""
    behind = attempt.statements()
    failed = [one for one in behind if one.failure]
    if attempt.trace.missing or not attempt.trace.errors <= attempt.test.model.errors:
        return failed
    # The answer ran. Any statement that uses our data could have changed it, but hardly any does.
    needed = attempt.test.names.union(*(one.uses for one in behind if one.binds)) - plan.setup_names
    is_typed = bool(attempt.test.model.values)
    return [one for one in failed if needed & one.binds or (is_typed and needed & one.alters)]


def _swallowed_import(attempt: Attempt, plan: Plan) -> str:
    """Return a module that the answer may have at home, and does without in an `except` here."""
    guarded = (one.source for one in attempt.statements() if "try:" in one.source)
    modules = {name.partition(".")[0] for source in guarded for name in imports(source)}
    files = attempt.answers.student.reading.files
    own = {part.removesuffix(".py") for name in files for part in name.split("/")}
    others = modules - own - sys.stdlib_module_names - GRADER
    return min(others - _allowed(plan.requirements), default="") if others else ""


def _is_refusal(failure: Outcome) -> bool:
    return bool(REFUSED.search(str(failure.text)))


def _how_to_allow(module: str, plan: Plan) -> str:
    where = f"to source/{plan.folder.name}/requirements.txt"
    if names := installed_modules().get(module):
        cause = f"An answer needs {module}, which this assignment does not allow."
        remedy = f"To allow it, add the line `{names[0]}` {where}"
    else:
        cause = f"An answer needs {module}, which is not installed, and was not handed in."
        remedy = f"If it is a package that you allow, install it, add its name {where}"
    return f"{cause} {remedy}, and run `marginlab grade {plan.folder.name}`. Or enter the mark."


def _misfit(attempt: Attempt, attempts: Sequence[Attempt], failed: Collection[str]) -> str:
    """Of an answer that calls our version of a function in a way that only their own allows."""
    ours = sorted(attempt.test.given | attempt.replaced.intersection(failed))
    if not ours:
        return ""
    expected = attempt.test.model.errors
    own = (a for a in attempts if not a.replaced and not (a.test.given and a.answers.use_given))
    runs_with_own = any(not a.mark.blank and a.trace.errors <= expected for a in own)
    raises_with_ours = not (MISFITS - expected).isdisjoint(attempt.trace.errors)
    if attempt.trace.dropped_an_argument or (runs_with_own and raises_with_ours):
        return (
            f"An answer uses the student's own {' and '.join(ours)} in a way that our version does"
            f" not fit, so it is not clear which of them is wrong. {ENTER_IT}"
        )
    return ""


def _is_numeric(value: Any) -> bool:
    try:
        numbers(value)
    except Misshapen:
        return False
    return not isinstance(value, bool)


@cache
def _allowed(requirements: tuple[str, ...]) -> frozenset[str]:
    return module_names(packages(requirements))
