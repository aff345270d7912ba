"""All the tests against one student's work.

The first reading is the student's own: the cells run as in Jupyter, and a function is tested where
the student last checked it. Everything after that is a second chance, which can only add marks:
another place in the notebook, a repaired reading, and the model's version of an earlier function.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from marginkit.outcome import Outcome
from marginlab.course.bans import Ban
from marginlab.errors import Disturbed, Held
from marginlab.sandbox.messages import NO_REPAIR, Repair, StandIns
from marginlab.sandbox.process import Sandbox

from . import doubts, verdicts
from .answers import Answers
from .attempts import Attempt, earlier_functions, stand_ins_for
from .history import History
from .live_scoring import LiveScoring
from .readings import Work
from .result import Mark
from .student import Account, Student
from .testing import Test, Tests
from .wording import explained

ALL_REPAIRS = ~NO_REPAIR
Place = Callable[[Test, Student], int | None]


class Scoring:
    def __init__(
        self, tests: Tests, sandbox: Sandbox, work: Work, keeps_calls: bool = False
    ) -> None:
        self.tests, self.sandbox, self.work = tests, sandbox, work
        self.keeps_calls = keeps_calls
        self.judged = [test for test in tests if not test.is_live]
        self.account = Account(sandbox.spent)
        self.first = Student(sandbox, work.reading(), self.account)
        self.live: LiveScoring | None = None
        self.students = [self.first]  # one for each reading; the second has all the repairs
        self.reruns: dict[tuple[Student, StandIns], Student] = {}
        self.best: dict[Test, Attempt] = {}
        self.tried: dict[Test, dict[Hashable, Attempt]] = defaultdict(dict)  # by their situation
        self.seen_in: dict[tuple[Test, Student], list[Attempt]] = defaultdict(list)
        self.two_values: dict[Test, str] = {}  # why a person has to choose between typed values
        self.stopped: set[str] = set()  # the functions that have passed a limit

    def marks(self) -> dict[str, Mark]:
        self._own_functions(self.first)
        for repairs in self._repairs():
            if self._short():
                self.students.append(
                    Student(self.sandbox, self.work.reading(repairs), self.account)
                )
                self._own_functions(self.students[-1])
        for student in reversed(self.students):  # the last one's child is still there
            self._model_functions(student)
        self._values_at_their_tests()
        if self.stopped:
            self.stopped = set()
            for student in self.students:
                self._own_functions(student, waits_again=True)
        marks = {test.cell.id: test.fault or self._mark(test) for test in self.judged}
        if self.tests.live:
            self.live = LiveScoring(self.tests, self.sandbox, self.work, self.account)
            marks |= {test.cell.id: test.fault for test in self.tests if test.fault}
            marks |= self.live.marks()
            self.best |= self.live.best
        return marks

    @property
    def fullest(self) -> Student:
        """The reading in which most of the student's code has run."""
        return self.live.fullest if self.live and not self.judged else self.students[:2][-1]

    @property
    def fullest_history(self) -> History:
        return self.fullest.history(self.fullest.end)

    def _short(self) -> list[Test]:
        return [test for test in self.judged if not (test.fault or self._is_full(test))]

    def _is_full(self, test: Test) -> bool:
        return test in self.best and self.best[test].mark.full

    def _repairs(self) -> list[Repair]:
        """Return all repairs together, then each on its own: one may undo another's good."""
        needs = self.first.needs() | self.work.needs() if self._short() else NO_REPAIR
        return [ALL_REPAIRS, *(needs if len(needs) > 1 else ())] if needs else []

    def _own_functions(self, student: Student, waits_again: bool = False) -> None:
        for test, place in self._places(student, _first_check, _end, _check, _definition):
            # An earlier function that did not end would not end here either. Ours goes first.
            others = set() if waits_again else self.stopped - test.names
            if others and not others.isdisjoint(student.history(place).reach(test.names)):
                continue
            answers = partial(Answers, student, place, self.tests.variables, self._settled(student))
            self._attempt(test, student, answers())
            if test.given and not self._is_full(test):
                self._attempt(test, student, answers(use_given=False))

    def _values_at_their_tests(self) -> None:
        """Try plain asserts where they stand: a later cell may have reused a name such as `m`.

        The last value still counts. If the earlier one would earn more, a person chooses.
        """
        for test in self._short():
            place = self.first.reading.last_check(test.cell, ())
            if place and test.model.values and not test.model.records:
                self._attempt(test, self.first, Answers(self.first, place))

    def _model_functions(self, student: Student) -> None:
        """Try the model's versions of the earlier functions that failed, then of all of them."""
        for only_failed in True, False:
            for test, place in self._places(student, _end, _check, _definition):
                reached = student.history(place).reach(test.names) - test.names
                if reached.isdisjoint(self.tests.functions):
                    continue
                functions = reached & (
                    self._failed_before(test) if only_failed else self._before(test).keys()
                )
                functions -= {ban.name for ban in self._bans(test)}
                if functions and (stand_ins := stand_ins_for(self.tests, test, functions)):
                    self._attempt(
                        test, student, self._with_stand_ins(test, student, place, stand_ins)
                    )

    def _places(self, student: Student, *kinds: Place) -> Iterator[tuple[Test, int]]:
        """Yield each test that is short of full marks at each kind of place, from top to bottom."""
        for kind in kinds:
            found = [
                (test, self._place_under_a_ban(test, student) or place)
                for test in self._short()
                if (place := kind(test, student)) is not None
            ]
            yield from sorted(found, key=lambda pair: pair[1])

    def _bans(self, test: Test) -> list[Ban]:
        return [ban for ban in self.work.plan.given_bans if test.cell.id in ban.tests]

    def _place_under_a_ban(self, test: Test, student: Student) -> int | None:
        """Return the only place for an answer that names something banned, or None for another.

        Further up the ban is not yet in force, and further down a cell may import the name again.
        """
        bans = self._bans(test)
        if not bans or not test.model.functions:
            return None
        reached = student.history(student.end).reach(test.names)
        cells = {ban.cell for ban in bans if ban.name in reached}
        steps = enumerate(student.reading.steps, start=1)
        places = [place for place, step in steps if step.cell in cells and not step.is_own]
        own_places = _check(test, student) or 0, _definition(test, student) or 0
        return max(*places, *own_places) if places else None

    def _with_stand_ins(
        self, test: Test, student: Student, place: int, stand_ins: StandIns
    ) -> Answers:
        history, settled = student.history(place), self._settled(student)
        behind = history.behind(test.names, stop_at=stand_ins.names)
        # If a cell has used one of them to work something out, the cells have to run again.
        if any(not stand_ins.names.isdisjoint(history.reach(one.uses_now)) for one in behind):
            if (student, stand_ins) not in self.reruns:
                self.reruns[student, stand_ins] = student.with_stand_ins(stand_ins)
            student = self.reruns[student, stand_ins]
        return Answers(student, place, self.tests.variables, settled, stand_ins)

    def _attempt(self, test: Test, reading: Student, answers: Answers) -> None:
        """Run a test, unless it has met the same code before, and keep the better mark."""
        situation = partial(self._situation, test, reading, answers)
        attempt = self.tried[test].get(situation()) if self.tried[test] else None
        if attempt is None:
            attempt = Attempt(test, answers, self._run(test, answers))
            self.stopped |= set() if answers.stand_ins else attempt.trace.stopped
            self._keep_if_better(attempt)
            if not self._is_full(test):
                self.tried[test][situation()] = attempt
        self.seen_in[test, reading].append(attempt)

    def _run(self, test: Test, answers: Answers) -> Mark:
        # A child that knows the model's code could copy it, or quote it in an error.
        student = answers.student
        answers.trace.calls = [] if self.keeps_calls else None
        student.forget(test.names if answers.stand_ins else student.revealed)
        try:
            return self.tests.run(test.cell, answers)
        except Held as cause:
            if isinstance(cause, Disturbed) or not answers.stand_ins:
                raise
            why = f"With our version of an earlier function, the work could not be run. {cause}"
            return replace(verdicts.at_fault(test.cell, ""), held=why)

    def _situation(self, test: Test, reading: Student, answers: Answers) -> Hashable:
        """Return all that a test's result depends on."""
        names = answers.stand_ins.names
        behind = reading.history(answers.place).behind(test.names, stop_at=names)
        code = tuple(dict.fromkeys((one.source, one.error) for one in reversed(behind)))
        has_our_files = Repair.HANDED_OUT in reading.reading.repairs and self.work.changes_our_files
        # Only in the first reading can the model's functions give a typed answer a new value.
        may_change_values = bool(names and test.model.values and reading is self.first)
        return code, names, answers.use_given, has_our_files, may_change_values

    def _keep_if_better(self, new: Attempt) -> None:
        old = self.best.get(new.test)
        if old and new.score > old.score and (why := self._hedge(new)):
            self.two_values[new.test] = why
        elif (
            old is None
            or new.score > old.score
            or (new.score == old.score and _says_more(new, old))
        ):
            self.best[new.test] = new

    def _settled(self, student: Student) -> Callable[[str], Outcome | None]:
        """A typed answer has one value: that of the first reading to give it any.

        Where the sandbox made that reading differ from Jupyter's, a person chooses instead.
        """
        is_unlike_jupyter = student is not self.first and (
            self.work.changes_our_files or doubts.met_an_obstacle(self.first)
        )
        earlier = [] if is_unlike_jupyter else self.students[: self.students.index(student)]
        return partial(_first_value, earlier)

    def _hedge(self, attempt: Attempt) -> str:
        """Return why an attempt's typed values cannot simply count, or "" if they can."""
        is_carried_mistake = not attempt.replaced.isdisjoint(self._failed_before(attempt.test))
        for name, value in attempt.trace.values.items():
            if (first := _first_value(self.students, name)) and (
                why := doubts.of_a_new_value(name, first.value, value, is_carried_mistake)
            ):
                return why
        return ""

    def _before(self, test: Test) -> dict[str, bool]:
        right = {other.cell.id for other in self.best if self._is_full(other)}
        return earlier_functions(self.tests, test, right)

    def _failed_before(self, test: Test) -> set[str]:
        return {name for name, is_right in self._before(test).items() if not is_right}

    def _mark(self, test: Test) -> Mark:
        best, attempts = self.best[test], self.seen_in[test, self.fullest]
        if why := doubts.of_an_unseen_change(best, self.tests.model, self.work.plan):
            return replace(best.mark, score=None, full=False, findings=[], held=why)
        if best.mark.full and not best.replaced:
            return best.mark
        failed = self._failed_before(test)
        mark = explained(best, attempts, failed)
        why = (
            ""
            if mark.full
            else self.two_values.get(test) or doubts.of(attempts, failed, self.work.plan)
        )
        return replace(mark, score=None, held=why) if why else mark


def _check(test: Test, student: Student) -> int | None:
    if not test.model.functions and not test.inherited:
        return None
    return student.reading.last_check(test.cell, test.exercises)


def _first_check(test: Test, student: Student) -> int | None:
    """The check, unless the test needs values too: those are known only at the end."""
    return None if test.model.values else _check(test, student)


def _end(test: Test, student: Student) -> int:
    return student.end


def _definition(test: Test, student: Student) -> int | None:
    """The end of the last cell that defines the function, before a later one changes a global."""
    defined = student.reading.last_definitions
    places = [defined[name] for name in test.model.functions if name in defined]
    return max(places, default=None)


def _first_value(students: Iterable[Student], name: str) -> Outcome | None:
    return next(filter(None, (one.look_up_at_the_end(name).value for one in students)), None)


def _says_more(new: Attempt, old: Attempt) -> bool:
    """Of two attempts with one score, whether the new one's findings are of more use."""
    if new.mark.blank or old.mark.blank:
        return not new.mark.blank and new.answers.use_given
    if new.replaced or new.trace.errors or new.answers.student is not old.answers.student:
        return False

    def versions(attempt: Attempt) -> int:
        return sum(not one.binds.isdisjoint(new.test.names) for one in attempt.statements())

    return versions(new) > versions(old)
