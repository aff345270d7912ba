"""An exercise whose answers are values that the student types. Each part has its own marks."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from marginkit import findings
from marginkit.advice import Advice, as_finding
from marginkit.compare import Compare, close, ignores_order, is_numeric, numbers
from marginkit.outcome import Outcome, agree
from marginkit.plain import encode, plain
from marginkit.sentences import Say, joined, listed
from marginkit.wording import show

from .record import (
    BLANK,
    Mistake,
    Reason,
    Record,
    Scorer,
    Sketch,
    Verdict,
    accepted,
    advice_by_id,
    drawn,
    look_up,
    refuse_tiny,
    spellings,
    texts_of,
    with_ids,
)

Route = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Part:
    names: str  # one variable, or several as "w, b", for which `right` is a tuple
    right: Any
    mistakes: Sequence[Mistake] = ()
    choices: Sequence[Any] = ()  # for a multiple-choice question
    compare: Compare = close
    accept: Callable[[Any], bool | Reason] | None = None  # answer -> True, False or the reason
    any_length: bool = False  # for a list whose length would give the answer away
    share: float = 1
    sketch: Callable[[Any], Sketch] | None = None
    # The right value, given the student's values of the earlier variables that its parameters name.
    # Where there are several ways to work it out, a list with a function for each.
    follows: Route | Sequence[Route] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "mistakes", with_ids(self.mistakes, self.variables[0]))
        if self.choices and len(self.variables) > 1:
            raise ValueError(f"a part with `choices` has one variable, and not {self.names}")
        if self.choices and self._choice(plain(self.right)) is None:
            raise ValueError(f"the right value of {self.names} is not among its `choices`")

    @cached_property
    def variables(self) -> list[str]:
        return [name.strip() for name in self.names.split(",")]

    @cached_property
    def routes(self) -> list[Route]:
        """The ways in which this part follows from earlier ones."""
        return [self.follows] if callable(self.follows) else list(self.follows or [])

    @cached_property
    def sources(self) -> list[str]:
        """The earlier variables that this part follows from."""
        return list(dict.fromkeys(name for route in self.routes for name in sources_of(route)))

    @cached_property
    def _choices(self) -> list[Any]:
        return plain(list(self.choices))

    def forms(self) -> dict[str, dict[str, Any]]:
        """Return what the visible check may know of each variable."""
        if self.choices:
            return {self.variables[0]: {"choices": encode(self._choices)} | self._spellings()}
        rights = zip(self.variables, self._split(self.right), strict=True)
        order = {"any_order": True} if ignores_order(self.compare) else {}
        return {name: _form(right, self.any_length) | order for name, right in rights}

    def mark(
        self, exercise: str, answers: Mapping[str, Any], earlier: Mapping[str, Any]
    ) -> Verdict:
        """Mark this part. `earlier` has the values of earlier parts that it may follow from.

        A finding never shows the right value: next year's class gets the same question.
        """
        forms = self.forms()
        values = {name: plain(look_up(answers, name)) for name in forms}
        if blank := [name for name, value in values.items() if value is ...]:
            return Verdict(0.0, [Say.PART_NOT_ATTEMPTED(names=", ".join(blank))], blank=True)
        for name, value in values.items():
            if fault := findings.malformed(name, value, forms[name]):
                return Verdict(0.0, [fault])
        answer = self._join(list(values.values()))
        verdict = self._assess(answer)
        if verdict is True:
            return Verdict(1.0)
        typed = joined((joined([name, show(value)], " = ") for name, value in values.items()), ", ")
        for route in self.routes:
            if self._follows(route, answer, earlier):
                sources = listed(sources_of(route))
                return Verdict(1.0, [Say.FOLLOWS(typed=typed, sources=sources)])
        for name, value in values.items():
            if fault := findings.lost_order(name, value, forms[name]):
                return Verdict(0.0, [fault])
        named = (one.advice for one in self.mistakes if self._same(answer, one.answer))
        reason = next(named, verdict)
        why = [as_finding(reason, exercise)] if reason else []
        return Verdict(0.0, [Say.NOT_RIGHT(typed=typed), *why], self._sketch(answer))

    def to_build_on(self, answers: Mapping[str, Any], right: bool) -> dict[str, Any]:
        """Return the student's values that a later part may follow from.

        A wrong 0 is left out, like a blank: it takes the work out of what follows.
        """
        usable = {}
        for name, form in self.forms().items():
            value = plain(look_up(answers, name))
            if value is ... or findings.malformed(name, value, form):
                continue
            if right or not _consists_of(value, [0]):
                usable[name] = self._read(value)
        return usable

    def _follows(self, route: Route, answer: Any, earlier: Mapping[str, Any]) -> bool:
        if not all(name in earlier for name in sources_of(route)):
            return False
        values = {name: earlier[name] for name in sources_of(route)}
        copied = any(self._same(answer, value) for value in values.values())
        if copied or _consists_of(answer, [-1, 0, 1]):
            return False
        try:
            with np.errstate(all="ignore"):
                followed = route(**values)
        except (ValueError, LookupError, ArithmeticError):  # nothing follows from such values
            return False
        return followed is not None and self._same(answer, followed)

    def _split(self, value: Any) -> list[Any]:
        """Return the value of each variable."""
        return list(plain(value)) if len(self.variables) > 1 else [plain(value)]

    def _join(self, values: list[Any]) -> Any:
        """Return the variables' values as one answer. A tuple in one variable counts as a list."""
        if not self.choices:
            values = [list(value) if isinstance(value, tuple) else value for value in values]
        return tuple(values) if len(values) > 1 else values[0]

    def _read(self, value: Any) -> Any:
        """Return a value as the instructor's functions get it: a choice, or floats for numbers."""
        if self.choices:
            index = self._choice(value)
            return None if index is None else self._choices[index]
        if isinstance(value, set) and isinstance(self.right, set):
            return value
        if is_numeric(value) and not isinstance(value, bool):
            return numbers(value) if np.ndim(numbers(value)) else float(value)
        return value

    def _read_all(self, answer: Any) -> Any:
        return tuple(map(self._read, answer)) if len(self.variables) > 1 else self._read(answer)

    def _choice(self, value: Any) -> int | None:
        return findings.choice(value, self._choices, spellings.get())

    def _spellings(self) -> dict[str, Any]:
        known = spellings.get() or {}
        own = {one: known[one] for one in self._choices if isinstance(one, str) and one in known}
        return {"spellings": own} if own else {}

    def _same(self, answer: Any, other: Any) -> bool:
        other = plain(other)
        if len(self.variables) > 1 and not isinstance(other, tuple | list | np.ndarray):
            return False
        other = self._join(self._split(other))
        if self.choices:
            return self._choice(answer) == self._choice(other)
        return agree(Outcome(answer), Outcome(other), self.compare)

    def _assess(self, answer: Any) -> bool | Reason:
        if self.accept is None:
            return self._same(answer, self.right)
        return accepted(partial(self.accept, self._read_all(answer)))

    def _sketch(self, answer: Any) -> dict[str, Any] | None:
        if self.sketch is None:
            return None
        return drawn(self.sketch, self._read_all(answer), self.right)


def sources_of(route: Route) -> list[str]:
    """Return the earlier variables from which a route works out a part."""
    return list(inspect.signature(route).parameters)


def _form(right: Any, any_length: bool) -> dict[str, Any]:
    if isinstance(right, bool | str | set | dict):
        return {"kind": type(right).__name__}
    if not is_numeric(right):
        # To ask for None would give it away.
        return {"kind": "any" if right is None else "list"}
    shape = np.shape(right)
    return {"shape": [None, *shape[1:]] if any_length else list(shape)}


def _consists_of(value: Any, cheap: Collection[int]) -> bool:
    return is_numeric(value) and bool(np.isin(numbers(value), list(cheap)).all())


@dataclass(frozen=True, eq=False)
class Typed(Record):
    name: str
    parts: Sequence[Part]

    def __post_init__(self) -> None:
        seen: set[str] = set()
        for part in self.parts:
            if unknown := [name for name in part.sources if name not in seen]:
                raise ValueError(
                    f"{part.names} follows from {unknown[0]}, which is no earlier part"
                )
            seen.update(part.variables)

    def scorer(self, course_secret: str) -> Scorer:
        return self._mark

    def advice(self) -> dict[str, Advice]:
        mistakes = [mistake for part in self.parts for mistake in part.mistakes]
        return advice_by_id(mistakes, [part.accept for part in self.parts])

    def texts(self) -> Iterator[tuple[str, str]]:
        for part in self.parts:
            note = (
                f"A choice for {part.names}. Students type it: use the same words in the question."
            )
            words = (one for one in part.choices if isinstance(one, str))
            yield from ((one, note) for one in words if re.search(r"[^\W\d_]{2}", one))
        yield from texts_of(self.advice().values(), [part.accept for part in self.parts])

    def visible(self) -> dict[str, Any]:
        for part in self.parts:
            if part.compare is close and part.accept is None and not part.choices:
                refuse_tiny(part.names, [plain(part.right)])
        return {"forms": {name: form for p in self.parts for name, form in p.forms().items()}}

    def _mark(self, answers: Mapping[str, Any]) -> Verdict:
        verdicts: list[Verdict] = []
        earlier: dict[str, Any] = {}
        for part in self.parts:
            verdicts.append(part.mark(self.name, answers, earlier))
            earlier |= part.to_build_on(answers, right=verdicts[-1].share == 1)
        if all(verdict.blank for verdict in verdicts):
            return BLANK
        earned = sum(p.share * v.share for p, v in zip(self.parts, verdicts, strict=True))
        return Verdict.joined(earned / sum(part.share for part in self.parts), verdicts)
