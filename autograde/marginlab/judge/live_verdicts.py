"""From the way in which a live test ended to its mark, and to what the student is told."""

from dataclasses import replace

from marginkit.sentences import Finding, Say
from marginkit.wording import clip
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan
from marginlab.exercises.record import BLANK
from marginlab.sandbox.messages import Tested

from . import verdicts
from .answers import Answers, Trace
from .result import Mark
from .student import Student

SHORTEST_SECRET = 12  # characters; a shorter line, such as `else:`, may stand in any message


def ending(student: Student, test: Cell) -> tuple[Tested, Answers]:
    """Return how a test ended in a reading, and what the rules of `doubts` need to know of it."""
    steps = student.reading.steps
    place = next(at for at, step in enumerate(steps) if step.is_live and step.test_id == test.id)
    student.history(place + 1)
    tested = student.ran[place].tested
    assert tested
    trace = Trace(failures=[tested.failure] if tested.failure else [])
    trace.missing = [tested.missing] if tested.missing else []
    if stop := student.account.test_stops.get(test.id):
        trace.crash, trace.was_hurried = stop.crash, stop.was_hurried
    return tested, Answers(student, place, trace=trace)


def _ends_in_a_mark(test: Cell, tested: Tested, model: Tested) -> bool:
    """Whether the value of a test's last line is its mark. `model` is how the model's test ended.

    A test may end with a call such as `model.score(X, y)`, only to show its result.
    """
    if model.value is None:
        return tested.is_partial_credit
    return model.is_partial_credit or verdicts.of_a_value(test, Trace(), model.value).full


def mark(plan: Plan, test: Cell, tested: Tested, names: set[str], model: Tested) -> Mark:
    """Return a test's mark. `names` are those that the student was asked to define."""
    lost = Mark(test.id, test.points, 0.0)
    if tested.missing in names or (tested.failure and tested.kind == "NotImplementedError"):
        return replace(lost, findings=BLANK.findings, blank=True)
    if tested.failure or tested.stderr is not None:
        return replace(lost, findings=_findings(plan, test, tested))
    value = tested.value if _ends_in_a_mark(test, tested, model) else None
    earned = verdicts.of_a_value(test, Trace(), value)
    return replace(earned, findings=[Say.TEST_FAILED()] if earned.findings else [])


def for_the_instructor(test: Cell, tested: Tested) -> list[str]:
    """Return what a student would not be told about a failure."""
    if tested.failure and (line := _failing_line(test, tested)):
        return [f"At its line `{clip(line)}`: {tested.failure.text}"]
    if tested.stderr is not None:
        return [f"It writes to stderr, which gives no marks. {tested.stderr}".strip()]
    return []


def _failing_line(test: Cell, tested: Tested) -> str:
    lines = test.text.split("\n")
    return lines[tested.line - 1].strip() if 0 < tested.line <= len(lines) else ""


def _findings(plan: Plan, test: Cell, tested: Tested) -> list[Finding]:
    """Return the failing line and its message, unless they are hidden, or else the error."""
    failure, line = tested.failure, _failing_line(test, tested)
    if failure and tested.stopped:
        return [Say.CODE_STOPPED(cause=failure.text)]
    shown = next((cell.text for cell in plan.handout if cell.id == test.id), "")
    # A line below a hidden one may work on hidden values. Output on stderr may be from any line.
    ran = test.text.split("\n")[: tested.line if line else None]
    is_visible = "".join(shown.split()).startswith("".join("".join(ran).split()))
    found = [Say.LINE_FAILED(line=clip(line)) if line and is_visible else Say.TEST_FAILED()]
    if failure and not tested.is_a_verdict:
        words, said = str(failure.text), Say.CELL_RAISED(error=failure.text)
    else:
        words = (tested.stderr or tested.message) if is_visible else ""
        said = Say.TEXT(words=words)
    return [*found, said] if words and not _quotes_a_hidden_line(plan, words) else found


def _quotes_a_hidden_line(plan: Plan, words: str) -> bool:
    tests = (cell.text for cell in plan.source if cell.is_test)
    lines = (line.strip() for text in tests for line in text.split("\n"))
    quoted = (line for line in lines if len(line) >= SHORTEST_SECRET and line in words)
    return any(line not in plan.handout_text for line in quoted)
