"""An exercise of typed answers, whose numbers follow from the id that the student types."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from marginkit.advice import Advice
from marginkit.own_numbers import SEPARATOR, choose
from marginkit.plain import plain
from marginkit.sentences import Say
from marginkit.student_ids import ID, id_as_text

from .record import BLANK, Record, Scorer, Verdict, look_up
from .typed import Part, Typed

NO_ID = Advice(
    "no-student-id",
    "No student id",
    f"`{ID}` does not hold an id, so there are no numbers to mark these answers against.",
)
OTHER_NUMBERS = Advice(
    "other-numbers",
    "Answers for other numbers",
    f"Your answers would be right for other numbers. Did you change `{ID}` after you had worked"
    " them out?",
)


@dataclass(frozen=True, eq=False)
class Personal(Record):
    name: str
    variants: Sequence[Mapping[str, Any]]  # each has numbers, or tuples of them, by name
    parts: Callable[..., Sequence[Part]]  # gets one variant's numbers, with arrays for tuples
    _built: dict[str, Typed] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not self.variants:
            raise ValueError(f"{self.name} has no variants")

    @cached_property
    def by_text(self) -> dict[str, Mapping[str, Any]]:
        """The variants, by the text in which a student sees them."""
        return {_as_text(variant): variant for variant in self.variants}

    @cached_property
    def variables(self) -> list[str]:
        """The names of the answers, without the id."""
        parts = self.question(next(iter(self.by_text))).parts
        return [name for part in parts for name in part.variables]

    def variant_for(self, student_id: str | int) -> str:
        """Return the numbers of the student with this id, as the notebook shows them."""
        if not (typed_id := id_as_text(student_id)):
            raise ValueError(f"{student_id!r} is not a student id")
        return choose(self.name, typed_id, self.by_text)

    def question(self, variant: str) -> Typed:
        """Return the exercise with one variant's numbers in it."""
        if variant not in self._built:
            given = self.by_text[variant].items()
            numbers = {name: np.array(one) if np.ndim(one) else one for name, one in given}
            self._built[variant] = Typed(self.name, self.parts(**numbers))
        return self._built[variant]

    def scorer(self, course_secret: str) -> Scorer:
        return lambda answers: self._mark(answers, course_secret)

    def advice(self) -> dict[str, Advice]:
        found = {advice.id: advice for advice in (NO_ID, OTHER_NUMBERS)}
        for variant in self.by_text:
            found |= self.question(variant).advice()
        return found

    def texts(self) -> Iterator[tuple[str, str]]:
        for variant in self.by_text:
            yield from self.question(variant).texts()

    def visible(self) -> dict[str, Any]:
        first, *others = self.by_text
        data = self.question(first).visible()
        for other in others:
            if self.question(other).visible() != data:
                raise ValueError(
                    f"the answers to {self.name} must have the same names and forms for all"
                    f" variants, but they differ between {first} and {other}"
                )
        forms = {ID: {"kind": "id"}} | data["forms"]
        return data | {"forms": forms, "variants": sorted(self.by_text)}

    def _mark(self, answers: Mapping[str, Any], secret: str) -> Verdict:
        typed_id = id_as_text(plain(look_up(answers, ID)))
        values = {name: plain(look_up(answers, name)) for name in self.variables}
        if all(value is ... for value in values.values()):
            return BLANK
        if not typed_id:
            return Verdict(0.0, [NO_ID.finding(self.name)])
        variant = self.variant_for(typed_id)
        verdict = self.question(variant).scorer(secret)(values)
        if verdict.share == 1:
            return verdict
        found = [Say.YOUR_NUMBERS_ARE(id=typed_id, variant=variant)]
        found += verdict.findings
        is_unexplained = verdict.share == 0 and not verdict.mistakes
        if is_unexplained and any(self._is_right(other, values) for other in self.by_text):
            found.append(OTHER_NUMBERS.finding(self.name))
        return replace(verdict, findings=found)

    def _is_right(self, variant: str, values: Mapping[str, Any]) -> bool:
        parts = self.question(variant).parts
        return all(part.mark(self.name, values, {}).share == 1 for part in parts)


def _as_text(variant: Mapping[str, Any]) -> str:
    return SEPARATOR.join(f"{name} = {_written(value)}" for name, value in variant.items())


def _written(value: Any) -> str:
    """Return numbers as on paper. The text decides who gets them, so it is the same everywhere."""
    if isinstance(value, tuple | list | np.ndarray):
        return f"({', '.join(map(_written, value))})"
    return f"{value + 0:.12g}"  # adding 0 turns -0.0 into 0.0
