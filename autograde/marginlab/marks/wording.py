"""Puts today's words on the mistakes in a stored result, so that rewording needs no regrade."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from marginkit.advice import Advice
from marginkit.sentences import Finding, Say
from marginlab import files
from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.plan import Plan
from marginlab.judge.fingerprint import of_a_notebook
from marginlab.judge.result import Mark, Proof, Result


@dataclass(frozen=True)
class Wording:
    """A notebook's advice as `generate` last found it, and the tests that it belongs to."""

    tests: str
    modules: dict[str, str]
    advice: dict[str, dict[str, Any]]  # by exercise and id


def remember(plan: Plan, proof: Proof) -> None:
    wording = Wording(of_a_notebook(plan), proof.modules, proof.advice)
    files.write(_path(plan), json.dumps(wording, default=vars))


def reworded(plan: AssignmentPlan, result: Result) -> Result:
    """Return a result, which must be a current one, in today's words."""
    marks = [
        _reworded(plan.notebook_of(mark.id), mark, result) if mark.mistakes else mark
        for mark in result.marks
    ]
    return replace(result, marks=marks)


def _reworded(plan: Plan, mark: Mark, result: Result) -> Mark:
    wording = _read(plan)
    # In other tests an id that was given by position may stand for another mistake.
    if wording is None or wording.tests != of_a_notebook(plan):
        return mark
    if any(wording.modules.get(name, digest) != digest for name, digest in result.modules.items()):
        return mark

    def today(finding: Finding) -> Finding:
        if not finding.says(Say.MISTAKE):
            return finding
        exercise, id = str(finding.values["exercise"]), str(finding.values["id"])
        advice = wording.advice.get(exercise, {}).get(id)
        return Advice(**advice).finding(exercise) if advice else finding

    return replace(mark, findings=[*map(today, mark.findings)])


@lru_cache(maxsize=128)
def _read(plan: Plan) -> Wording | None:
    return Wording(**json.loads(_path(plan).read_bytes())) if _path(plan).exists() else None


def _path(plan: Plan) -> Path:
    name = plan.folder.name if plan.is_alone else f"{plan.folder.name}/{plan.name}"
    return plan.course / ".marginlab-advice" / f"{name}.json"
