"""The visible checks, whose cases and answers come with the hand-out as data."""

import json
import operator
import os
import re
import sys
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from importlib import resources
from io import StringIO
from itertools import takewhile
from typing import Any

from . import guard, panels, reading
from .examining import examine
from .reading import Names
from .report import Report, State
from .sentences import Finding, Say

__all__ = ["Report", "baked", "check", "examine", "summary", "this_notebook", "validating"]

# Each exercise's last report, with the objects that its answer used at the time.
_last: dict[str, tuple[list[Any], Report]] = {}
_notebook: str | None = None  # the one that is running, where an assignment has several


class CheckFailed(AssertionError):
    """nbgrader's Validate passes every cell that raises nothing, so there a check has to raise."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return str(self).splitlines()


def check(name: str) -> None:
    """Try your answer to the exercise `name`, and say what is wrong with it."""
    if not baked():
        print(why_no_data())
        return
    if not isinstance(name, str) or name not in baked():
        given = getattr(name, "__name__", name)
        print(Say.NO_SUCH_CHECK(name=repr(given), names=", ".join(map(repr, baked()))))
        return
    answers = sys._getframe(1).f_globals
    unchanged = _remembered(name, answers)
    with guard.few_lines():
        report = _report(name, answers)
    if not report.passed:
        report = _with_context(name, answers, report, is_unchanged=unchanged is not None)
    text = panels.check_text(name, report)
    if not report.passed and validating():
        if report.was_stopped:  # or each later cell that calls it would wait for its own limit
            answers[name] = _stopped_at_once
        raise CheckFailed(text)
    panels.show(text, panels.check_html(name, report))


def summary() -> None:
    """Run every check, with one line for each, and list the written questions."""
    if not baked():
        print(why_no_data())
        return
    answers = sys._getframe(1).f_globals
    reports = {name: _quiet_report(name, answers) for name in baked()}
    totals = _totals(reports)
    panels.show(panels.summary_text(reports, totals), panels.summary_html(reports, totals))


def validating() -> bool:
    """Whether nbgrader's Validate is running the notebook."""
    return os.environ.get("NBGRADER_VALIDATING") == "1"


def this_notebook(name: str) -> None:
    """Use the checks of one of an assignment's notebooks. A cell of the hand-out calls this."""
    global _notebook
    _notebook = name
    _last.clear()
    baked.cache_clear()


def data_file(notebook: str | None) -> str:
    return "checks.json" if notebook is None else f"checks-{notebook}.json"


def why_no_data(usual: Say = Say.NO_DATA) -> Finding:
    """Return why there are no checks. `usual` is for a notebook that is no hand-out."""
    if _notebook or not _notebooks_with_checks():
        return usual()
    return Say.WHICH_CHECKS(names=", ".join(map(repr, _notebooks_with_checks())))


@cache
def _notebooks_with_checks() -> list[str]:
    files = (file.name for file in resources.files("marginkit").iterdir())
    return sorted(found[1] for file in files if (found := re.fullmatch(data_file("(.+)"), file)))


@cache
def baked() -> dict[str, Any]:
    """Return the data of each check. The grader's own copy of the kit has none."""
    path = resources.files("marginkit") / data_file(_notebook)
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _stopped_at_once(*args: Any, **keywords: Any) -> None:
    raise TimeoutError(str(Say.DID_NOT_END()))


def _report(name: str, answers: Names) -> Report:
    """Examine an answer, unless it calls a function that is known not to end."""
    for other in _called_earlier(name, answers):
        if _known_to_hang(other, answers):
            return Report(State.FAILED, Say.NOT_TRIED(), [Say.START_EARLIER(name=other)])
    taken = [one for other, data in baked().items() for one in data.get("forms", [other])]
    report = _with_slip(name, answers, examine(name, baked()[name], answers, taken))
    _last[name] = list(reading.used_by(name, answers).values()), report
    return report


def _with_slip(name: str, answers: Names, report: Report) -> Report:
    """Return the report, or the news that the student's latest version has not run at all."""
    slip = reading.full_width_slip(baked()[name].get("forms", [name]), answers)
    if slip and report.passed:  # an earlier version did
        return replace(report, findings=[*report.findings, slip])
    return Report(State.FAILED, Say.NOT_FINISHED(), [slip]) if slip else report


def _quiet_report(name: str, answers: Names) -> Report:
    with redirect_stdout(StringIO()), guard.few_lines():
        return _known_to_hang(name, answers) or _report(name, answers)


def _remembered(name: str, answers: Names) -> Report | None:
    """Return the last report on a function, if nothing that it uses has been defined anew."""
    if name not in _last or "cases" not in baked()[name]:
        return None
    (then, report), now = _last[name], reading.used_by(name, answers).values()
    return report if len(then) == len(now) and all(map(operator.is_, then, now)) else None


def _known_to_hang(name: str, answers: Names) -> Report | None:
    report = _remembered(name, answers)
    return report if report and report.was_stopped else None


def may_hang(name: str, answers: Names) -> bool:
    """Whether a check had to stop this function, or one that it calls, as they are now."""
    return any(_known_to_hang(other, answers) for other in reading.used_by(name, answers))


def _called_earlier(name: str, answers: Names) -> list[str]:
    used = reading.used_by(name, answers)
    earlier = takewhile(name.__ne__, baked())
    return [other for other in earlier if other in used and "cases" in baked()[other]]


def _with_context(name: str, answers: Names, report: Report, is_unchanged: bool) -> Report:
    """Return the report on a failure, with what the rest of the notebook has to do with it."""
    if any(finding.says(Say.CELL_DID_NOT_RUN) for finding in report.findings):
        return report
    more: list[Finding] = []
    for other in _called_earlier(name, answers):
        earlier = _quiet_report(other, answers)
        if not earlier.passed:
            return replace(report, findings=[Say.START_EARLIER(name=other)], case=None)
        if any(finding.says(Say.NOT_AN_ARRAY) for finding in earlier.findings):
            more.append(Say.CALLS_A_LIST(name=other))
    used = reading.used_by(name, answers)
    more += [Say.CALLS_GIVEN(name=one) for one in baked()[name].get("given", []) if one in used]
    if is_unchanged and report.state is State.FAILED:
        more.append(Say.SAME_CODE())
    return replace(report, findings=report.findings + more)


def _totals(reports: dict[str, Report]) -> list[Finding]:
    states = Counter(report.state for report in reports.values())
    functions = sum("cases" in data for data in baked().values())
    typed = sum("forms" in data for data in baked().values())
    totals = [
        (functions, Say.FUNCTIONS_TOTAL(right=str(states[State.PASSED]), count=str(functions))),
        (typed, Say.TYPED_TOTAL(right=str(states[State.WELL_FORMED]), count=str(typed))),
        (states[State.WRITTEN], Say.WRITTEN_TOTAL()),
    ]
    return [total for count, total in totals if count]
