"""What both kinds of exercise share, and how a test cell grades by one."""

import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from marginkit import conditions
from marginkit.advice import Advice, short_name
from marginkit.compare import ATOL, is_numeric, numbers
from marginkit.sentences import Finding, HasFindings, Say
from marginlab.course import secret
from marginlab.course.notebook import read_cells


class Mistake:
    """A wrong function or value that students arrive at, and what they are told about it."""

    def __init__(self, answer: Any, advice: Advice | str) -> None:
        """Advice that is a plain string gets its name from its first words."""
        self.answer = answer
        self.advice = Advice("", short_name(advice), advice) if isinstance(advice, str) else advice


def with_ids(mistakes: Sequence[Mistake], prefix: str) -> list[Mistake]:
    """Return the mistakes, with an id by position for each advice that has none."""
    ids: dict[Advice, str] = {}
    for number, mistake in enumerate(mistakes, start=1):
        ids.setdefault(mistake.advice, mistake.advice.id or f"{prefix}-{number}")
    return [Mistake(one.answer, replace(one.advice, id=ids[one.advice])) for one in mistakes]


def advice_by_id(mistakes: Sequence[Mistake], accepts: Sequence[Any]) -> dict[str, Advice]:
    """Return the advice of some mistakes, and any other that an `accept` function can see."""
    found: dict[str, Advice] = {}
    for advice in (mistake.advice for mistake in mistakes):
        if found.setdefault(advice.id, advice) != advice:
            raise ValueError(f"two different pieces of advice have the id {advice.id!r}")
    seen = (value for accept in accepts for value in getattr(accept, "__globals__", {}).values())
    return {value.id: value for value in seen if isinstance(value, Advice)} | found


def texts_of(advice: Iterable[Advice], accepts: Sequence[Any]) -> Iterator[tuple[str, str]]:
    """Yield the words of some advice, and the sentences that stand in the `accept` functions."""
    of_the_kit = [value for value in vars(conditions).values() if isinstance(value, Advice)]
    for one in advice:
        if one not in of_the_kit:
            yield one.name, f"The short name of the mistake {one.id}."
            yield one.text, f"The advice on the mistake {one.id}."
    for accept in filter(inspect.isfunction, accepts):
        for value in accept.__code__.co_consts:
            if isinstance(value, str) and " " in value and value != accept.__doc__:
                yield value, "Why an answer is not accepted."


@dataclass(frozen=True)
class Sketch:
    """A line in the plane for the feedback page, perhaps with its band and the points."""

    w: ArrayLike
    b: float
    X: ArrayLike = ()
    y: ArrayLike = ()
    band: bool = False

    def against(self, right: "Sketch") -> dict[str, Any] | None:
        lines = [np.append(sketch.w, sketch.b).astype(float) for sketch in (self, right)]
        if not all(len(line) == 3 and 1e-9 < abs(line[:2]).max() < 1e9 for line in lines):
            return None
        if not abs(lines[0][2]) < 1e9:
            return None
        points = np.column_stack([np.reshape(right.X, (-1, 2)), right.y]).tolist()
        yours, theirs = (line.tolist() for line in lines)
        return {"yours": yours, "right": theirs, "points": points, "band": right.band}


@dataclass(frozen=True)
class Verdict(HasFindings):
    share: float  # of the marks, from 0 to 1
    findings: list[Finding] = field(default_factory=list)
    sketch: dict[str, Any] | None = None
    blank: bool = False

    @classmethod
    def joined(cls, share: float, verdicts: Sequence["Verdict"]) -> "Verdict":
        return cls(
            share,
            [finding for verdict in verdicts for finding in verdict.findings],
            next((verdict.sketch for verdict in verdicts if verdict.sketch), None),
            all(verdict.blank for verdict in verdicts),
        )


BLANK = Verdict(0.0, [Say.NOT_ATTEMPTED()], blank=True)
Reason = Advice | str  # why an `accept` function turns an answer down
Scorer = Callable[[Mapping[str, Any]], Verdict]

# While the judge runs a test cell, it takes over `Record.grade` through this.
judge: ContextVar[Callable[["Record", Mapping[str, Any]], float]] = ContextVar("judge")
# It also says what the hand-outs in other languages call each choice of a question.
spellings: ContextVar[Mapping[str, Sequence[str]] | None] = ContextVar("spellings", default=None)


class Record(ABC):
    name: str

    @abstractmethod
    def scorer(self, course_secret: str) -> Scorer:
        """A function from a notebook's names to a verdict. It serves a whole batch."""

    @abstractmethod
    def visible(self) -> dict[str, Any]:
        """The data of the visible check."""

    @abstractmethod
    def advice(self) -> dict[str, Advice]:
        """All the advice that a finding of this exercise may hold, by its id."""

    @abstractmethod
    def texts(self) -> Iterator[tuple[str, str]]:
        """Each text of the instructor's that a student may be shown, with what it is."""

    def grade(self) -> float:
        """The marks that the notebook's answer earns. Make this the last line of a test cell."""
        return judge.get(_grade_in_kernel)(self, sys._getframe(1).f_globals)


def _grade_in_kernel(record: Record, answers: Mapping[str, Any]) -> float:
    """A kernel starts in a folder that is named for its assignment, inside the course."""
    here = Path.cwd()
    root = next((path for path in here.parents if (path / "nbgrader_config.py").exists()), None)
    verdict = record.scorer(secret.read(root) if root else "")(answers)
    sources = root.glob(f"source/{here.name}/*.ipynb") if root else ()
    points = {cell.id: cell.points for source in sources for cell in read_cells(source)}
    out_of = points.get(f"{record.name}_test", 1.0)
    print(f"{record.name}: {verdict.share * out_of:g} of {out_of:g}", *verdict.lines, sep="\n  ")
    return verdict.share * out_of


def accepted(accept: Callable[[], Any]) -> bool | Reason:
    """What an exercise's `accept` says: True, False or the reason."""
    try:
        with np.errstate(all="ignore"):
            verdict = accept()
    except ValueError:  # a wrong shape, or the reference's word on w = 0 or NaN
        return False
    return verdict if isinstance(verdict, Reason) else bool(verdict)


def drawn(sketch: Callable[[Any], Sketch], answer: Any, right: Any) -> dict[str, Any] | None:
    """Return the picture of an answer beside the right one, or None if it gives no line."""
    try:
        with np.errstate(all="ignore"):
            return sketch(answer).against(sketch(right))
    except (ValueError, ArithmeticError):
        return None


def refuse_tiny(name: str, rights: Sequence[Any]) -> None:
    """Raise ValueError if the default tolerance could not tell these right answers from 0."""
    if 0 < _largest(list(rights)) < 100 * ATOL:
        raise ValueError(
            f"the right values of {name} are so small that the default atol={ATOL:g} would accept"
            " wrong ones. Give `compare=partial(close, atol=0)`. If they are only rounding errors"
            f" that stand for 0, give atol={ATOL:g} there"
        )


def _largest(value: Any) -> float:
    if is_numeric(value):
        return float(abs(numbers(value)).max(initial=0))
    if isinstance(value, dict):
        value = list(value.values())
    return max(map(_largest, value), default=0) if isinstance(value, list | tuple) else 0


def look_up(answers: Mapping[str, Any], name: str) -> Any:
    """An answer, or `...`. The judge's names exist only once asked for, so `get` would miss."""
    try:
        return answers[name]
    except KeyError:
        return ...
