"""One reading of a student's notebook, running in the sandbox.

A place in the notebook is the number of steps that have run. Whoever asks for an earlier place, or
for any place after the child was stopped, gets a new child that runs the steps again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from marginkit.examining import SPARE
from marginkit.sentences import Say, Words
from marginlab.errors import Disturbed, Held
from marginlab.sandbox.messages import (
    NO_REPAIR,
    WHOLE_CELL,
    Called,
    CallOnCases,
    CallOnce,
    CellRan,
    Found,
    LookUp,
    Repair,
    RunCell,
    RunTest,
    StandIns,
)
from marginlab.sandbox.process import Crashed, Sandbox, Stopped

from .history import History
from .readings import Reading, Step

MOST_STOPS = 20
OVERTIME = 4  # times the submission's limit, after which a person has a look


@dataclass(frozen=True)
class Stop:
    """What a person should know of a live test that was stopped."""

    crash: str  # how the child crashed, if it did
    was_hurried: bool  # other code had taken time that the test should have had


@dataclass
class Account:
    """What all the readings of one submission share, so that none waits for the same loop again."""

    began: float  # on the sandbox's clock
    stops: int = 0
    # For a step's text, the lines of the statements that passed a limit, and the cause.
    skips: dict[str, dict[int, Words]] = field(default_factory=lambda: defaultdict(dict))
    test_stops: dict[str, Stop] = field(default_factory=dict)  # by the test's id


class Student:
    def __init__(
        self,
        sandbox: Sandbox,
        reading: Reading,
        account: Account,
        stand_ins: StandIns = StandIns(),  # noqa: B008 (it is frozen)
    ) -> None:
        """`stand_ins` take the place of the student's functions while the cells run."""
        self.sandbox, self.limits, self.reading = sandbox, sandbox.limits, reading
        self.account, self.stand_ins = account, stand_ins
        self.began, self.end = sandbox.spent, len(reading.steps)
        self.ran: list[CellRan] = []  # for each step so far, from the first time that it ran
        self.place = 0  # of the child
        self.revealed: set[str] = set()  # the model's names whose code the child has been sent
        self.histories: dict[int, History] = {}
        self.found_at_the_end: dict[str, Found] = {}

    def with_stand_ins(self, stand_ins: StandIns) -> "Student":
        """Return a new run of this reading, in which some functions are the model's throughout.

        A statement that was stopped while it waited for one of those gets another try.
        """
        history, account = self.history(self.end), Account(self.account.began)
        for step, ran in zip(self.reading.steps, self.ran, strict=True):
            for statement in ran.statements:
                stop = statement.failure if statement.stopped else None
                if stop and history.reach(statement.uses).isdisjoint(stand_ins.names):
                    account.skips[step.text][statement.line] = stop.text
        return Student(self.sandbox, self.reading, account, stand_ins)

    def history(self, place: int) -> History:
        if place not in self.histories:
            if len(self.ran) < place:
                self.go_to(place)
            self.histories[place] = History(s for ran in self.ran[:place] for s in ran.statements)
        return self.histories[place]

    def needs(self) -> Repair:
        """Return the repairs that would have made a difference to this run."""
        self.history(self.end)
        needs = NO_REPAIR
        for ran in self.ran:
            needs |= ran.needs
            # One of our cells may have been moved below the code that needs it.
            if any(one.failure and one.failure.error == "NameError" for one in ran.statements):
                needs |= Repair.HANDED_OUT
        return needs

    def look_up(self, name: str, place: int) -> Found:
        self.go_to(place)
        return self.sandbox.ask(LookUp(name), self.limits.cell_seconds)

    def look_up_at_the_end(self, name: str) -> Found:
        if name not in self.found_at_the_end:
            self.forget(self.revealed - self.stand_ins.reveals)
            self.found_at_the_end[name] = self.look_up(name, self.end)
        return self.found_at_the_end[name]

    def call(
        self,
        request: CallOnCases | CallOnce,
        used: float,
        given: Mapping[str, Callable[..., Any]] | None = None,
    ) -> Called:
        """Call a function at the child's place, for an exercise that has `used` some seconds."""
        self.revealed |= request.stand_ins.reveals
        limit = self.limits.exercise_seconds
        cases = request.cases if isinstance(request, CallOnCases) else ()
        for_each = [limit * SPARE for _ in cases[1:]]
        called = self.sandbox.ask(request, self._seconds(limit, used), given, for_each)
        _hold_if_the_disk_is_full(outcome.text for outcome in called.outcomes)
        return called

    def is_short_of_time(self, used: float) -> bool:
        """Whether other code has taken time that this exercise should still have."""
        left = self.limits.submission_seconds - (self.sandbox.spent - self.began)
        return left < self.limits.exercise_seconds - used

    def forget(self, names: Iterable[str]) -> None:
        """Make sure that the child has never seen the model's version of any of `names`."""
        if self.sandbox.owner is self and not self.revealed.isdisjoint(names):
            self.sandbox.stop()

    def go_to(self, place: int) -> None:
        while self.sandbox.owner is not self or self.place != place:
            if self.sandbox.owner is not self or self.place > place:
                self.sandbox.start(self, self.reading.files)
                self.place, self.revealed = 0, set(self.stand_ins.reveals)
            else:
                self._run(self.reading.steps[self.place])

    def _run(self, step: Step) -> None:
        """Run the next step. If it is stopped, note the statement, so that it is left out."""
        is_new, is_hurried = self.place == len(self.ran), self.is_short_of_time(0)
        limit = self.limits.exercise_seconds if step.is_live else self.limits.cell_seconds
        # A step that has ended in time once must not fail by a hair when it runs again.
        seconds = self._seconds(limit) if is_new else 2 * limit
        # Two tests with one text may be about different answers.
        skips = self.account.skips[step.test_id + step.text if step.is_live else step.text]
        try:
            is_empty = not (step.text or step.is_live)
            ran = CellRan([]) if is_empty else self.sandbox.ask(self._request(step, skips), seconds)
        except Stopped as cause:
            if step.is_live:
                crash = str(cause) if isinstance(cause, Crashed) else ""
                self.account.test_stops[step.test_id] = Stop(crash, is_hurried)
            skips[WHOLE_CELL if cause.line in skips else cause.line] = cause.cause
            self.account.stops += 1
            if self.account.stops > MOST_STOPS:
                raise Held(Say.HUNG_TOO_OFTEN(count=str(MOST_STOPS))) from None
            return
        _hold_if_the_disk_is_full(statement.error for statement in ran.statements)
        if ran.tested and ran.tested.failure:
            _hold_if_the_disk_is_full([ran.tested.failure.text])
        self.place += 1
        if is_new:
            self.ran.append(ran)

    def _request(self, step: Step, skips: Mapping[int, Words]) -> RunCell | RunTest:
        if step.is_live:
            return RunTest(step.text, step.number, skips)
        repairs = self.reading.repairs if step.is_own else NO_REPAIR
        settings = repairs, skips, self.stand_ins, step.is_own, self.reading.watched
        return RunCell(step.text, step.number, step.continues, *settings)

    def _seconds(self, limit: float, used: float = 0) -> float:
        """Return what is left of a limit, and of the time for this reading."""
        most, now = self.limits.submission_seconds, self.sandbox.spent
        if now - self.account.began > OVERTIME * most:
            raise Held(Say.RAN_TOO_LONG_IN_ALL(seconds=f"{OVERTIME * most:g}"))
        return max(min(limit - used, most - (now - self.began)), limit * SPARE)


def _hold_if_the_disk_is_full(errors: Iterable[Words]) -> None:
    if any("OSError: [Errno 28]" in str(text) for text in errors):
        raise Disturbed(Say.DISK_FULL())
