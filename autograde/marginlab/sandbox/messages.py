"""What the judge asks of a child, and what the child replies.

A request travels as a pickle. A reply travels as one line of JSON, and the judge trusts none of it:
each request's `read` builds the reply anew from plain data, or raises.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto
from typing import Any

from marginkit.outcome import Outcome
from marginkit.plain import decode
from marginkit.sentences import Words
from marginkit.wording import clip

from .seeding import Streams

WHOLE_CELL = 0  # in place of the line at which a statement begins


class Kind(StrEnum):
    """The first item of each line that a child sends."""

    REPLY = "reply"
    STARTED = "started"  # a statement, by its line, so that the judge knows which one hung
    NEXT_CASE = "next case"  # a call has ended, so the next one has its own time
    GIVEN = "given"  # a call of a function that runs in the judge
    STOPPED = "stopped"  # the child has passed a limit, and ends


class Repair(Flag):
    """The ways in which a second reading of a notebook may differ from Jupyter's."""

    READ_ON = auto()  # a statement that fails, or cannot be parsed, costs only itself
    PUT_BACK = auto()  # a function or module that was overwritten comes back after the cell
    MARKDOWN = auto()  # code in a Markdown cell runs
    HANDED_OUT = auto()  # the hand-out's own code and files are there, as we wrote them


NO_REPAIR = Repair(0)


@dataclass(frozen=True)
class StandIns:
    """Functions of the model answer, which take the place of the student's of the same names."""

    names: frozenset[str] = frozenset()
    code: str = ""  # defines them, and whatever they need
    reveals: frozenset[str] = frozenset()  # every name that the code defines

    def __bool__(self) -> bool:
        return bool(self.names)


@dataclass(frozen=True)
class Statement:
    """One top-level statement that the child ran, or tried to."""

    source: str
    line: int = WHOLE_CELL
    binds: frozenset[str] = frozenset()  # the names that it set, or would have set had it run
    alters: frozenset[str] = frozenset()  # those that it removed, or may have changed in place
    uses: frozenset[str] = frozenset()  # those that it names, in the body of a function too
    uses_now: frozenset[str] = frozenset()  # those that it looks up as it runs
    failure: Outcome | None = None  # the exception, or the cause if it was stopped
    stopped: bool = False  # it passed a limit before, so it was left out
    changes: frozenset[str] = frozenset()  # those of the watched names whose value it did change

    @property
    def error(self) -> str:
        return str(self.failure.text) if self.failure else ""

    def to_json(self) -> list[Any]:
        sets = self.binds, self.alters, self.uses, self.uses_now, self.changes
        names = [list(some) for some in sets]
        failure = self.failure and self.failure.to_json()
        return [self.source, self.line, names, failure, self.stopped]

    @classmethod
    def from_json(cls, data: Any) -> "Statement":
        source, line, names, failure, stopped = data
        binds, alters, uses, uses_now, changes = (frozenset(map(str, some)) for some in names)
        failure = None if failure is None else Outcome.from_json(failure)
        facts = failure, bool(stopped), changes
        return cls(str(source), int(line), binds, alters, uses, uses_now, *facts)


@dataclass(frozen=True)
class Tested:
    """How a live test ended. The child sends this only when the test has ended."""

    failure: Outcome | None = None  # the exception, or the cause if it was stopped
    stopped: bool = False
    kind: str = ""  # the exception's own class
    is_a_verdict: bool = False  # the test or its helper raised it on purpose, as `assert` does
    message: str = ""  # the first line of its text
    line: int = WHOLE_CELL  # of the test, at which it was raised
    missing: str = ""  # the name that the test itself did not find, if that was the error
    stderr: str | None = None  # the first line of what the test wrote there, if it wrote
    value: float | bool | None = None  # of its last line, if that is a number or a truth value
    is_partial_credit: bool = False  # nbgrader would read that value as a mark

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"failure": self.failure and self.failure.to_json()}

    @classmethod
    def from_json(cls, data: Any) -> "Tested":
        failure, stderr, value = data["failure"], data["stderr"], data["value"]
        return cls(
            failure=None if failure is None else Outcome.from_json(failure),
            stopped=bool(data["stopped"]),
            kind=clip(str(data["kind"])),
            is_a_verdict=bool(data["is_a_verdict"]),
            message=clip(str(data["message"])),
            line=int(data["line"]),
            missing=clip(str(data["missing"])),
            stderr=None if stderr is None else clip(str(stderr)),
            value=value if value is None or isinstance(value, bool) else float(value),
            is_partial_credit=bool(data["is_partial_credit"]),
        )


@dataclass(frozen=True)
class CellRan:
    statements: list[Statement]
    needs: Repair = NO_REPAIR  # the repairs that would have made a difference
    tested: Tested | None = None  # for a live test, whose statements are nobody's answer

    def to_json(self) -> list[Any]:
        return [[statement.to_json() for statement in self.statements], self.needs.value]


@dataclass(frozen=True)
class RunCell:
    text: str
    number: int  # as in `Out[3]`
    continues: bool = False  # it is the rest of the cell before, so an error there ends it
    repairs: Repair = NO_REPAIR
    skip: Mapping[int, Words] = field(default_factory=dict)  # line -> why it was stopped before
    stand_ins: StandIns = StandIns()
    is_own: bool = True  # the student wrote it
    watched: frozenset[str] = frozenset()  # the variables whose changes are to be reported

    def read(self, reply: Any) -> CellRan:
        statements, needs = reply
        return CellRan([Statement.from_json(one) for one in statements], Repair(needs))


@dataclass(frozen=True)
class RunTest:
    """Run a live test among the notebook's names."""

    text: str
    number: int
    skip: Mapping[int, Words]  # as for a cell, but the test ends there

    def read(self, reply: Any) -> CellRan:
        return CellRan([], tested=Tested.from_json(reply))


@dataclass(frozen=True)
class Found:
    is_function: bool
    value: Outcome | None  # the last value that a cell gave the name, if there is one

    def to_json(self) -> list[Any]:
        return [self.is_function, self.value and self.value.to_json()]


@dataclass(frozen=True)
class LookUp:
    name: str

    def read(self, reply: Any) -> Found:
        is_function, value = reply
        return Found(bool(is_function), None if value is None else Outcome.from_json(value))


@dataclass(frozen=True)
class Called:
    outcomes: list[Outcome]
    dropped_an_argument: bool  # a stand-in was given one that only the student's version takes


@dataclass(frozen=True)
class CallOnCases:
    """Call a function on each case of a group."""

    name: str
    cases: Sequence[Sequence[Any]]
    stand_ins: StandIns
    given: Mapping[str, Sequence[str] | None]  # functions of the judge's, with their parameters

    def read(self, reply: Any) -> Called:
        rows, dropped = reply
        outcomes = [Outcome.from_json(row) for row, _ in zip(rows, self.cases, strict=True)]
        return Called(outcomes, bool(dropped))


@dataclass(frozen=True)
class CalledOnce(Called):
    arguments: dict[Any, Any]  # those of their `sharing.parts_of` that it changed, by number
    shared: dict[Any, Any]  # those of the shared variables that it changed
    result: Any  # for `sharing.rebuild_result`


@dataclass(frozen=True)
class CallOnce:
    """Call a function for a plain test, which may look at its side effects afterwards."""

    name: str
    args: Sequence[Any]
    keywords: Mapping[str, Any]
    stand_ins: StandIns
    shared: Sequence[str]  # variables of which the test and the notebook each have a copy
    streams: Streams  # the test's random numbers, which it may have seeded
    number: int  # of this call within the test

    def read(self, reply: Any) -> CalledOnce:
        outcome, dropped, arguments, shared, result = reply
        outcomes = [Outcome.from_json(outcome)]
        return CalledOnce(
            outcomes, bool(dropped), {**decode(arguments)}, {**decode(shared)}, result
        )


Request = RunCell | RunTest | LookUp | CallOnCases | CallOnce
