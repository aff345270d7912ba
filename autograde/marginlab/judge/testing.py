"""The source's test cells run here, in the judge, against copies and proxies."""

import ast
import builtins
import signal
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from types import CodeType, ModuleType
from typing import Any

from marginkit.plain import plain
from marginlab.course import bans
from marginlab.course.code import (
    idle_cell_magic,
    names_needed_by,
    names_set_by,
    statements,
    without_magics,
)
from marginlab.course.live import is_autotest, plain_tests
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan
from marginlab.errors import Held, Refused
from marginlab.exercises import record
from marginlab.exercises.record import Record, Scorer
from marginlab.sandbox.messages import Tested
from marginlab.sandbox.process import Sandbox, Stopped
from marginlab.sandbox.seeding import seed, seeded
from marginlab.sandbox.sharing import can_change

from . import live_verdicts, verdicts
from .answers import Answers, Proxy, Trace
from .placing import live_reading
from .readings import Work, model_reading
from .result import Mark
from .student import Account, Student

DISAGREEMENT = (
    "The notebook's model answer does not agree with its exercise. If you have changed the"
    " exercise, change the question and the model answer in source/ too."
)
OVER_A_LIMIT = (
    "If the model answers need more time or memory, raise that limit in nbgrader_config.py, as in"
    " `c.Limits.cell_seconds = 60` or, for a test, `c.Limits.exercise_seconds = 60`."
)
NEEDS_LIVE_OBJECTS = "For that it needs live objects. `marginlab generate` says how to allow them."
ALWAYS_IN_THE_JUDGE = (
    "A cell that grades by an exercise runs outside the student's process, where that cannot work."
    " Move it to a test cell of its own."
)


@dataclass(frozen=True, eq=False)
class Test:
    """A test cell, with what its run on the model answers has shown."""

    cell: Cell
    model: Trace
    model_place: int  # at which the model answers passed it
    inherited: frozenset[str]  # the student's names behind what it takes from earlier cells
    fault: Mark | None  # a test that fails the model answers can mark nobody
    need: str = ""  # what it does that takes live objects, if that is known to be its fault
    is_live: bool = False  # it runs in the student's process
    model_ending: Tested = Tested()  # of a live test

    @property
    def names(self) -> set[str]:
        """The student's names that the test is about."""
        return self.model.names | self.inherited

    @property
    def exercises(self) -> list[str]:
        return [one.name for one in self.model.records]

    @property
    def given(self) -> set[str]:
        return {name for one in self.model.records for name in getattr(one, "given", ())}


class Endless(BaseException):
    pass


class Names(dict[str, Any]):
    """The globals of the test cells. A name that they lack is asked of the student."""

    def __init__(self, answers: Answers) -> None:
        super().__init__(__name__="tests", __builtins__=builtins)
        self.answers = answers
        self.cells_run = 0  # of the source

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            raise KeyError(name)
        value = self.answers.get(name)
        return Proxy(lambda: self.answers, name) if isinstance(value, Proxy) else value


class Tests:
    """Serves a whole batch, so inputs are drawn and the reference runs once."""

    def __init__(self, plan: Plan, sandbox: Sandbox) -> None:
        """Try the model answers first, to tell a broken test from a wrong answer later on."""
        self.plan = plan
        self.test_cells = [cell for cell in plan.source if cell.is_test]
        self.live, account = plan.live_tests, Account(sandbox.spent)
        self.live_model = Student(sandbox, live_reading(Work(plan, plan.source, {})), account)
        if self.live:
            self.live_model.history(self.live_model.end)
        self.model = Student(sandbox, model_reading(plan), account)
        if self.live and len(self.live) == len(self.test_cells):
            self.model = self.live_model  # one run of a slow notebook is enough
        self.model_history = self.model.history(self.model.end)
        self.answered: dict[str, set[str]] = defaultdict(set)  # the names that each cell sets
        for step, ran in zip(self.model.reading.steps, self.model.ran, strict=True):
            self.answered[step.cell.id].update(*(one.binds for one in ran.statements))
        self.model_names: set[str] = set().union(*self.answered.values())
        self.places = {cell.id: place for place, cell in enumerate(plan.source)}
        self.bans = bans.attempts(plan.source)
        self.scorers: dict[Record, Scorer] = {}
        self.names: Names | None = None
        self.origins: dict[str, set[str]] = {}  # for a name of the tests', the student's behind it
        self.by_id: dict[str, Test] = {}
        for cell in self.test_cells:
            trial = self._try_the_model_live if cell.id in self.live else self._try_the_model
            self.by_id[cell.id] = trial(cell)
        self.variables = {name for test in self for name in test.model.values}
        self.functions = {name for test in self for name in test.model.functions | test.given}
        self.graded_names = {name for test in self for name in test.names}

    def __iter__(self) -> Iterator[Test]:
        return iter(self.by_id.values())

    def run(self, cell: Cell, answers: Answers) -> Mark:
        """Run one test. What it looked at is left in `answers.trace`."""
        names, test = self._names_above(cell, answers), self.by_id.get(cell.id)
        trace, names.cells_run = answers.trace, names.cells_run + 1

        def grade(exercise: Record, found: Mapping[str, Any]) -> float:
            # A record that the cell itself builds is new each time, and may hold a student's value.
            scorer = self.scorers.get(exercise) or exercise.scorer(self.plan.secret)
            if test is None:
                self.scorers[exercise] = scorer
            trace.records.append(exercise)
            trace.verdicts.append(scorer(found))
            return trace.verdicts[-1].share * cell.points

        try:
            with seeded(self.plan.secret + cell.id):
                return verdicts.of_a_value(cell, trace, plain(self._execute(cell, names, grade)))
        except (Held, Refused):
            raise
        except BaseException as error:
            model = test.model if test else trace
            return verdicts.of_an_error(cell, trace, model, self.model_names, error)

    def _try_the_model(self, cell: Cell) -> Test:
        answers = Answers(self.model, self.model.end)
        self._names_above(cell, answers)
        inherited = frozenset(self._behind(cell))
        mark = self.run(cell, answers)
        if not mark.full and not answers.trace.values:  # a later answer may reuse a function's name
            answers = Answers(self.model, self.model.reading.last_check(cell, ()) or 0)
            mark = self.run(cell, answers)
        trace = answers.trace
        fault = self._fault(cell, mark, [DISAGREEMENT] if trace.records else [])
        if need := self._need(cell, trace, fails=bool(fault)):
            is_plain = cell in plain_tests(self.plan.source)
            remedy = NEEDS_LIVE_OBJECTS if is_plain else ALWAYS_IN_THE_JUDGE
            fault = verdicts.at_fault(cell, f"it {need}. {remedy}")
        return Test(cell, trace, answers.place, inherited, fault, need)

    def _need(self, cell: Cell, model: Trace, fails: bool) -> str:
        """Return what a test does that cannot work in the judge, or "" if nothing is known."""
        if is_autotest(cell):
            return "uses AUTOTEST"
        if acts := self.bans[cell.id]:
            return " and ".join(acts)
        if fails and model.passes_an_object:
            return "passes a function or an object to the student's code"
        if fails and model.unseen_changes:
            return f"looks for a change in an object of the type {min(model.unseen_changes)}"
        if fails and model.opaque_kind and not model.records:
            return f"looks into an object of the type {model.opaque_kind}"
        return ""

    def _try_the_model_live(self, cell: Cell) -> Test:
        tested, answers = live_verdicts.ending(self.live_model, cell)
        mark = live_verdicts.mark(self.plan, cell, tested, set(), tested)
        fault = self._fault(cell, mark, live_verdicts.for_the_instructor(cell, tested))
        if magic := idle_cell_magic(cell.text):
            cause = f"{magic} does nothing where students' code runs, so any answer would pass."
            fault = verdicts.at_fault(cell, f"{cause} Write the test in Python.")
        names = frozenset(self._answers_behind(cell))
        return Test(cell, Trace(), answers.place, names, fault, "", True, tested)

    def _fault(self, cell: Cell, mark: Mark, remarks: list[str]) -> Mark | None:
        """Return the mark that everybody gets from a test, if the model's `mark` is not full."""
        if mark.full or mark.held:
            return None if mark.full else mark
        errors = [one.error for one in self.model_history.statements if one.error]
        if any(self.model.account.skips.values()):
            remarks = [*remarks, OVER_A_LIMIT]
        cause = f"it gives the model answer {mark.score:g} of {cell.points:g}."
        return verdicts.at_fault(cell, " ".join([cause, *mark.lines, *errors, *remarks]))

    def _answers_behind(self, test: Cell) -> set[str]:
        """Return the names of answer cells that a live test uses, or else those of its question."""
        needed, found = set(names_needed_by(test.text)), set[str]()
        for cell in reversed(self.plan.source[: self.places[test.id]]):
            if cell.is_code and (names := needed & names_set_by(cell.text)):
                needed -= names
                found |= names if cell.solution else set()
                needed |= set() if cell.solution else names_needed_by(cell.text)
        answers = dict(self.plan.sections)[test]
        return found or {name for cell in answers for name in names_set_by(cell.text)}

    def _names_above(self, test: Cell, answers: Answers) -> Names:
        """Return the names that the source's cells above a test leave for it."""
        names, place = self.names, self.places[test.id]
        # What an earlier cell made of the student's answers has to be made of these very ones.
        inherits = test.id in self.by_id and self.by_id[test.id].inherited
        is_stale = names is None or names.answers.student is not answers.student or inherits
        if names is None or is_stale or names.cells_run > place:
            names = self.names = Names(answers)
            seed()  # as in the child, so that the read-only cells draw the same data there and here
        for cell in self.plan.source[names.cells_run : place]:
            if cell.is_setup or cell.id in self.plan.tests_that_leave_names - self.live:
                names.answers = replace(answers, trace=Trace())
                # It may use an answer that this student lacks. A test that needs it will say so.
                with suppress(Stopped, Endless, Exception):
                    self._execute(cell, names, lambda exercise, found: 0.0)
            elif cell.is_code and not (cell.solution or cell.picture):
                with suppress(ImportError):
                    exec(_imports_of(cell.text), names)
            elif cell.solution:
                for name in self.answered.get(cell.id, ()):
                    if not (callable(value := names.get(name)) or isinstance(value, ModuleType)):
                        names.pop(name, None)
        names.answers, names.cells_run = answers, place
        return names

    def _execute(self, cell: Cell, names: Names, grade: Callable[..., float]) -> Any:
        """Run a cell of the source, and return the value of its last line."""
        body, last_line = compiled(bans.leaving_modules_whole(cell, self.plan.given_bans), cell.id)
        token, answers = record.judge.set(grade), names.answers
        ours = names.keys() & names_needed_by(cell.text)
        answers.shared = {name: names[name] for name in ours if can_change(names[name])}
        try:
            with cpu_limit(max(self.plan.limits.submission_seconds, 5)):
                exec(body, names)
                return eval(last_line, names)
        finally:
            record.judge.reset(token)
            answers.undo_changes()
            if len(self.by_id) < len(self.test_cells):  # this is the run on the model answers
                origins = names.answers.trace.names | self._behind(cell)
                self.origins |= dict.fromkeys(names_set_by(cell.text), origins)

    def _behind(self, cell: Cell) -> set[str]:
        """Return the student's names behind those that a cell takes from earlier cells."""
        return {name for used in names_needed_by(cell.text) for name in self.origins.get(used, ())}


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    def stop(*_: Any) -> None:
        raise Endless("the test itself does not end")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@cache
def _imports_of(text: str) -> CodeType:
    found = [one for one in statements(text) if isinstance(one, ast.Import | ast.ImportFrom)]
    return compile(ast.Module([*found], []), "<imports>", "exec")


@cache
def compiled(text: str, id: str) -> tuple[CodeType, CodeType]:
    """Return a cell, and apart from it the expression on its last line."""
    tree = ast.parse(without_magics(text), id)
    last = ast.parse("None", mode="eval")
    if tree.body and isinstance(statement := tree.body[-1], ast.Expr):
        last = ast.Expression(statement.value)
        tree.body.pop()
    return compile(tree, id, "exec", optimize=0), compile(last, id, "eval", optimize=0)
