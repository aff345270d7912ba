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

ASSERTIONS = "AssertionError", "Failed"  # the latter is pytest's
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


def is_no_mark(tested: Tested, test: Cell) -> bool:
    """Whether the model's last line is a value that nbgrader passes over, and we would not.

    A test may end with a call such as `model.score(X, y)`, only to show its result.
    """
    is_full = verdicts.of_a_value(test, Trace(), tested.value).full
    return not is_full and not tested.is_partial_credit


def mark(plan: Plan, test: Cell, tested: Tested, names: set[str], uses_value: bool) -> Mark:
    """Return a test's mark. `names` are those that the student was asked to define."""
    lost = Mark(test.id, test.points, 0.0)
    if tested.missing in names or (tested.failure and tested.kind == "NotImplementedError"):
        return replace(lost, findings=BLANK.findings, blank=True)
    if tested.failure or tested.stderr is not None:
        return replace(lost, findings=_findings(plan, test, tested))
    earned = verdicts.of_a_value(test, Trace(), tested.value if uses_value else None)
    return replace(earned, findings=[Say.TEST_FAILED()] if earned.findings else [])


def for_the_instructor(test: Cell, tested: Tested) -> list[str]:
    """Return what a student would not be told about a failure."""
    lines = test.text.split("\n")
    if tested.failure and 0 < tested.line <= len(lines):
        return [f"That was at its line `{clip(lines[tested.line - 1].strip())}`."]
    return [] if tested.stderr is None else ["It writes to stderr, which gives no marks."]


def _findings(plan: Plan, test: Cell, tested: Tested) -> list[Finding]:
    if tested.failure and tested.stopped:
        return [Say.CODE_STOPPED(cause=tested.failure.text)]
    shown = next((cell.text for cell in plan.handout if cell.id == test.id), "")
    lines = [line.strip() for line in test.text.split("\n")]
    line = lines[tested.line - 1] if 0 < tested.line <= len(lines) else ""
    is_visible = line and line in map(str.strip, shown.split("\n"))
    found = [Say.LINE_FAILED(line=clip(line)) if is_visible else Say.TEST_FAILED()]
    if tested.failure and tested.kind not in ASSERTIONS:
        words, said = str(tested.failure.text), Say.CELL_RAISED(error=tested.failure.text)
    else:
        words = tested.message if tested.failure else tested.stderr or ""
        said = Say.TEXT(words=words)
    return [*found, said] if words and not _quotes_a_hidden_line(plan, words) else found


def _quotes_a_hidden_line(plan: Plan, words: str) -> bool:
    tests = (cell.text for cell in plan.source if cell.is_test)
    lines = (line.strip() for text in tests for line in text.split("\n"))
    quoted = (line for line in lines if len(line) >= SHORTEST_SECRET and line in words)
    return any(line not in plan.handout_text for line in quoted)
