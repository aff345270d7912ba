"""The live tests against one student's work.

In the first reading each test runs once, at its place, as in nbgrader. The judge cannot see what a
live test looks at, so it gives fewer second chances than `scoring` does: it reads on after an error
in the student's own cells, it runs their code in Markdown cells, and it leaves out pasted copies of
our cells. Where anything else would earn more, a person decides.
"""

from collections.abc import Iterator
from dataclasses import replace

from marginlab.sandbox.messages import NO_REPAIR, Repair, Statement
from marginlab.sandbox.process import Sandbox

from . import doubts, live_verdicts, placing
from .attempts import Attempt
from .readings import Reading, Work
from .result import Mark
from .student import Account, Student
from .testing import Test, Tests
from .wording import explained

# Putting back a name that was overwritten could lift a ban, so that repair is not among these.
REPAIRS = Repair.READ_ON | Repair.MARKDOWN
DEFINITIONS = "def ", "class ", "@", "import ", "from "
WITH_EDITS = (
    "The student has changed a test cell, a read-only cell or a file of the hand-out. An answer"
    " earns more with their version than with ours."
)
LATER = "An answer would earn more with code that the student wrote below its test."
TWO_VALUES = "An answer has two values, and the one that did not run in Jupyter would earn more."


class LiveScoring:
    def __init__(self, tests: Tests, sandbox: Sandbox, work: Work, account: Account) -> None:
        self.tests = [test for test in tests if test.is_live and not test.fault]
        self.model = tests.model_history
        self.sandbox, self.work, self.account = sandbox, work, account
        self.first = self.fullest = Student(sandbox, placing.live_reading(work), account)
        self.best: dict[Test, Attempt] = {}
        self.held: dict[Test, str] = {}

    def marks(self) -> dict[str, Mark]:
        self.best = {test: self._attempt(test, self.first) for test in self.tests}
        for repairs in self._repairs():
            student = self._student(placing.live_reading(self.work, repairs))
            self.fullest = student if self.fullest is self.first else self.fullest
            for attempt in self._gains(student):
                if self._has_a_new_value(attempt):
                    self.held[attempt.test] = TWO_VALUES
                else:
                    self.best[attempt.test] = attempt
        if self._short() and (unpasted := placing.without_copies(self.work)):
            reading = placing.live_reading(unpasted, self.fullest.reading.repairs)
            self.best |= {attempt.test: attempt for attempt in self._gains(self._student(reading))}
        for why, reading in self._doubtful_readings():
            self.held |= {attempt.test: why for attempt in self._gains(self._student(reading))}
        return {test.cell.id: self._mark(test) for test in self.tests}

    def _student(self, reading: Reading) -> Student:
        return Student(self.sandbox, reading, self.account)

    def _short(self) -> list[Test]:
        return [test for test in self.tests if not self.best[test].mark.full]

    def _attempt(self, test: Test, student: Student) -> Attempt:
        tested, answers = live_verdicts.ending(student, test.cell)
        mark = live_verdicts.mark(self.work.plan, test.cell, tested, test.names, test.model_ending)
        return Attempt(test, answers, mark)

    def _gains(self, student: Student) -> list[Attempt]:
        """Return the attempts that earn more in this reading than in any before."""
        attempts = (self._attempt(test, student) for test in self._short())
        return [one for one in attempts if one.mark.full or one.score > self.best[one.test].score]

    def _repairs(self) -> list[Repair]:
        """Return the repairs that may help, together and then each on its own."""
        needs = (self.first.needs() | self.work.needs()) & REPAIRS if self._short() else NO_REPAIR
        return [needs, *(needs if len(needs) > 1 else ())] if needs else []

    def _doubtful_readings(self) -> Iterator[tuple[str, Reading]]:
        """Yield readings that may pass a wrong answer, each with what to tell the marker."""
        reading, names = self.fullest.reading, {test.cell.id: test.names for test in self._short()}
        if names and placing.has_edits(self.work):
            yield WITH_EDITS, placing.live_reading(self.work, reading.repairs, keeps_edits=True)
        if later := placing.with_tests_later(reading, self.work, names):
            yield LATER, later

    def _has_a_new_value(self, attempt: Attempt) -> bool:
        """Whether a repair has set a variable to which the student had given a value already."""
        first = self._attempt(attempt.test, self.first)
        for name in attempt.test.names:
            before, after = (self._last_assignment(one, name) for one in (first, attempt))
            if before and before != after:
                return True
        return False

    def _last_assignment(self, attempt: Attempt, name: str) -> str:
        """Return the student's last statement that gave `name` a value for this test, or ""."""
        ran = (one for one in attempt.statements() if name in one.binds and not one.failure)
        last = ["", *(one.source.strip() for one in ran)][-1]
        return "" if last.startswith(DEFINITIONS) or last in self.work.plan.handout_text else last

    def _mark(self, test: Test) -> Mark:
        best = self.best[test]
        if best.mark.full:
            return best.mark
        fullest = self._attempt(test, self.fullest)
        if best.mark.blank and fullest.score == best.score:  # a repair may have found the answer
            best = self.best[test] = fullest
        mark = explained(best, [fullest], ())
        why = f"{self.held[test]} {doubts.ENTER_IT}" if test in self.held else ""
        why = why or doubts.of_a_live_test(fullest, _above(fullest), self.model, self.work.plan)
        return replace(mark, score=None, held=why) if why else mark


def _above(attempt: Attempt) -> list[Statement]:
    """Return the statements of the code cells between this test and the tests before them."""
    student, found = attempt.answers.student, list[Statement]()
    for ran in reversed(student.ran[: attempt.answers.place]):
        if ran.tested and found:
            break
        found += ran.statements
    return found
