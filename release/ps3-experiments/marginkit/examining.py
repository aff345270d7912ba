"""Decides what the visible check says of one answer, from the data that `generate` baked."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from . import compare as comparisons
from . import conditions, findings, reading, rules, trying
from .advice import Advice
from .compare import Compare, Misshapen, shaped_like
from .findings import Evidence, Trial
from .outcome import STOPPED, Outcome, agree
from .plain import Opaque, decode, plain
from .reading import Names
from .report import FailedCase, Report, State
from .sentences import Finding, Say, titles
from .wording import show, show_call, show_rows

SECONDS = 15.0  # the grader's usual limit for an exercise
SPARE = 1 / 15  # of a limit: what the grader gives a call or a cell once the time has run out
MORE_RUNS, MORE_SECONDS = 4, 0.5  # for a function that gives other answers each time


def examine(
    name: str, data: Mapping[str, Any], answers: Names, taken: Collection[str] = ()
) -> Report:
    """Return the report on an answer. `taken` are the names that other exercises use."""
    if "written" in data:
        return Report(State.WRITTEN, Say.WRITTEN(question=Say.TEXT(words=data["written"])))
    if "forms" in data:
        report = _examine_typed(data["forms"], answers, taken)
    else:
        with np.errstate(all="ignore"):
            report = _examine_function(_Cases(name, data), answers, taken)
    if report.state is State.BLANK or "packages" not in data:
        return report
    allowed = data["packages"]
    if packages := reading.forbidden_packages(data.get("forms", [name]), answers, allowed):
        headline = Say.USES_A_PACKAGE(packages=", ".join(packages))
        found = [*report.findings, Say.ALLOWED_PACKAGES(allowed=", ".join(allowed))]
        return replace(report, state=State.FAILED, heading=headline, findings=found)
    return report


@dataclass(frozen=True)
class _Cases:
    """The visible cases of a function. The first few are the instructor's examples."""

    name: str
    data: Mapping[str, Any]

    @cached_property
    def inputs(self) -> list[tuple[Any, ...]]:
        return decode(self.data["cases"])

    @cached_property
    def compare(self) -> Compare:
        return partial(getattr(comparisons, self.data["compare"]), **self.data["options"])

    @property
    def seconds_for_all(self) -> float:
        """As long for each case as the grader allows on average."""
        usual = self.data.get("seconds", SECONDS)
        return usual * max(1, len(self.inputs) / self.data["hidden"])

    @property
    def seconds_for_one(self) -> float:
        return self.data.get("seconds", SECONDS) * min(1, max(0.2, 2 / self.data["hidden"]))

    def tried(self, function: Callable[..., Any]) -> list[Trial]:
        quick = self.data.get("seconds", SECONDS) * SPARE
        limits = self.seconds_for_one, self.seconds_for_all, quick
        outcomes = trying.outcomes_of(function, self.inputs, *limits)
        return [self._trial(index, got) for index, got in enumerate(outcomes)]

    def evidence(self, trials: Sequence[Trial]) -> list[Evidence]:
        """Return the trials for which the mistakes' answers are known, and then the examples."""
        known = [
            (Advice(*advice), [*map(Outcome.from_json, rows)])
            for advice, rows in self.data["mistakes"]
        ]
        small, count = [trials[index] for index in self.data["small"]], self.data["examples"]
        of_examples = [(advice, outcomes[:count]) for advice, outcomes in known]
        return [Evidence(small, known), Evidence(small[:count], of_examples)]

    def _trial(self, index: int, got: Outcome) -> Trial:
        args, expected = self.inputs[index], Outcome.from_json(self.data["expected"][index])
        trial = Trial(args, got, expected, agree(got, expected, self.compare))
        if got.error or expected.error:
            return trial
        try:
            value = shaped_like(got.value, expected.value)
        except Misshapen:
            return self._without_rules(index, trial) if self.data["any_length"] else trial
        condition = self.data["condition"]
        if condition and (reason := getattr(conditions, condition)(args, value)):
            return replace(trial, right=False, reason=reason)
        if not self.data["rules"]:
            return self._without_rules(index, trial)
        broken = rules.first_broken(self.data["rules"][index], value)
        return replace(trial, right=broken is None, reason=self._reason(broken))

    def _without_rules(self, index: int, trial: Trial) -> Trial:
        """Where only the grader's `accept` can tell, go by what it said of the known mistakes."""
        if not self.data["rejected"]:
            return trial
        for outcome, reason in self.data["rejected"][index]:
            if agree(trial.got, Outcome.from_json(outcome), comparisons.close):
                return replace(trial, right=False, reason=self._reason(reason))
        if trial.right or index < self.data["single"]:
            return trial
        return replace(trial, right=True, is_sure=False)

    def _reason(self, number: int | None) -> Advice | str:
        return "" if number is None else rules.reason_from_json(self.data["reasons"][number])


def _examine_function(cases: _Cases, answers: Names, taken: Collection[str]) -> Report:
    name = cases.name
    if name not in answers:
        return _blank(reading.misspelt(name, answers, taken), Say.RUN_THE_CELL())
    function = answers[name]
    if not callable(function):
        return Report(State.FAILED, Say.NO_FUNCTION(), [Say.OVERWRITTEN()])
    began = time.monotonic()
    trials = cases.tried(function)
    if findings.is_blank(trials):
        why = reading.why_blank(function)
        if why and why.says(Say.CALLS_A_STUB):
            return _blank(None, why)
        return _blank(why or reading.misspelt(name, answers, taken), Say.WRITE_AND_RUN())
    unlucky = all(trial.right for trial in trials) and _unlucky_run(cases, function, trials, began)
    report = _report(cases, function, unlucky or trials)
    return replace(report, findings=[*report.findings, Say.BY_CHANCE()]) if unlucky else report


def _unlucky_run(cases: _Cases, function: Any, first: list[Trial], began: float) -> list[Trial]:
    """Return a run that fails, if the function's answers vary and a few more runs find one."""
    largest = max(first, key=findings.size)
    limit = cases.seconds_for_one
    (again,) = trying.outcomes_of(function, [largest.args], limit, limit)
    if repr(again.to_json()) == repr(largest.got.to_json()):
        return []
    for _ in range(MORE_RUNS):
        if time.monotonic() - began > MORE_SECONDS:
            break
        trials = cases.tried(function)
        if not all(trial.right for trial in trials):
            return trials
    return []


def _blank(slip: Finding | None, what_to_do: Finding) -> Report:
    if slip:
        return Report(State.FAILED, Say.NOT_FINISHED(), [slip])
    return Report(State.BLANK, Say.NOT_YET(), [what_to_do])


def _report(cases: _Cases, function: Any, trials: list[Trial]) -> Report:
    names = reading.parameters(function)
    if stopped := next((trial for trial in trials if trial.got.error == STOPPED), None):
        call = show_call(cases.name, stopped.args, names)
        finding = {
            "all": Say.TOO_SLOW_IN_ALL(call=call, seconds=f"{cases.seconds_for_all:.0f}"),
            "interrupt": Say.INTERRUPTED(call=call),
        }.get(
            str(stopped.got.text), Say.TOO_SLOW(call=call, seconds=f"{cases.seconds_for_one:.2g}")
        )
        return Report(State.FAILED, Say.DID_NOT_END(), [finding], was_stopped=True)
    remarks = findings.remarks(trials)
    if any(t.right and findings.lacks_an_array(t.got.value, t.expected.value) for t in trials):
        remarks.append(Say.NOT_AN_ARRAY())
    right, count = sum(trial.right for trial in trials), str(len(trials))
    if right < len(trials):
        evidence = cases.evidence(trials)
        example, found = findings.diagnose(cases.name, trials, evidence, cases.compare, names)
        headline = Say.PASSES_SOME(right=str(right), count=count)
        return Report(State.FAILED, headline, found + remarks, _case(cases.name, example, names))
    if cases.data["kept_back"]:
        remarks.append(Say.KEPT_BACK(groups=titles(cases.data["kept_back"])))
    if unsure := sum(not trial.is_sure for trial in trials):
        remarks.insert(0, Say.OTHER_ANSWERS(count=str(unsure)))
        return Report(State.UNSURE, Say.NO_FAULT_FOUND(count=count), remarks)
    return Report(State.PASSED, Say.PASSES_ALL(count=count), remarks)


def _case(name: str, trial: Trial, names: Sequence[str]) -> FailedCase:
    got, expected = trial.got, trial.expected
    labels = [*names, *(f"#{at + 1}" for at in range(len(names), len(trial.args)))]
    return FailedCase(
        list(zip(labels, map(show_rows, trial.args), strict=False)),
        str(Say.RAISES(error=got.text) if got.error else show(got.value)),
        str(Say.RAISES(error=expected.error) if expected.error else show(expected.value)),
        str(show_call(name, trial.args, names)),
    )


def _examine_typed(forms: Mapping[str, Any], answers: Names, taken: Collection[str]) -> Report:
    values = {name: _plain(answers.get(name, ...)) for name in forms}
    blanks = [name for name, value in values.items() if value is ...]
    slips = {
        name: _unquoted_choice(name, forms[name], answers)
        or reading.misspelt(name, answers, [*taken, *forms])
        for name in blanks
    }
    if len(blanks) == len(forms) and not any(slips.values()):
        return Report(State.BLANK, Say.NOT_YET(), [Say.WRITE_AND_RUN()])
    faults = [
        slips[name] or Say.STILL_BLANK(name=name)
        if name in blanks
        else findings.malformed(name, value, forms[name])
        or findings.lost_order(name, value, forms[name])
        for name, value in values.items()
    ]
    if any(faults):
        return Report(State.FAILED, Say.NOT_IN_FORM(), [fault for fault in faults if fault])
    return Report(State.WELL_FORMED, Say.IN_FORM())


def _unquoted_choice(name: str, form: Mapping[str, Any], answers: Names) -> Finding | None:
    """Return a finding if the answer is blank because its line named a choice without quotes."""
    word = reading.unknown_word(name, answers) if "choices" in form else ""
    if word and not findings.malformed(name, word, form):
        return Say.NOT_QUOTED(name=name, word=word)
    return None


def _plain(value: Any) -> Any:
    try:
        return plain(value)
    except Exception:  # such as a list that contains itself
        return Opaque(type(value).__name__)
