"""An exercise whose answer is a function."""

import builtins
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import cycle, islice
from types import FunctionType
from typing import Any

import numpy as np

from marginkit import conditions, findings
from marginkit.advice import Advice
from marginkit.compare import Compare, Misshapen, close, in_any_order, shaped_like, up_to_scale
from marginkit.findings import Evidence, Trial
from marginkit.outcome import STOPPED, Outcome, agree, attempt
from marginkit.plain import encode, opaque_kind, plain
from marginkit.sentences import Say, titles
from marginlab.course.swapping import swapped

from . import baking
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
    texts_of,
    with_ids,
)
from .rules import Rules, verdict_of

Args = tuple[Any, ...]
Draw = Callable[[np.random.Generator], Any]
Known = list[tuple[Advice, list[Outcome]]]


class Cases:
    """A group of `count` inputs, from `draws` in turn. All must be right to earn its `share`.

    The visible check tries inputs from the same draws, or else those in `shown`.
    """

    def __init__(
        self, *draws: Draw, count: int = 8, share: float = 1, shown: Sequence[Any] = ()
    ) -> None:
        if not draws or not all(map(callable, draws)):
            raise TypeError("`Cases` takes functions that draw an input, such as `lambda rng: 3`")
        if count < 1 or share < 0:
            raise ValueError("`Cases` needs a `count` of 1 or more, and a `share` of 0 or more")
        self.draws, self.count, self.share = draws, max(count, len(draws)), share
        self.shown = shown

    def drawn(self, seed: str) -> list[Args]:
        rng = np.random.default_rng(list(hashlib.sha256(seed.encode()).digest()))
        return [_as_args(draw(rng)) for draw in islice(cycle(self.draws), self.count)]

    def public(self, seed: str) -> list[Args]:
        """Return inputs that students may see: twice as many as are hidden, to miss less."""
        if self.shown:
            return [_as_args(case) for case in self.shown]
        return self.drawn(seed) + self.drawn(f"{seed}/again")


@dataclass(frozen=True, eq=False)
class Exercise(Record):
    name: str
    reference: Callable[..., Any]
    cases: Mapping[str, Draw | Cases]
    examples: Sequence[Any] = ()  # small cases, which the check tries before drawn ones
    mistakes: Sequence[Mistake] = ()
    compare: Compare = close  # a function of `marginkit.compare`, or a `partial` of one
    # Where several answers are right: (args, answer, reference's) -> True, False or the reason.
    accept: Callable[[Args, Any, Any], bool | Reason] | None = None
    # For the visible check: a function of `marginkit.conditions`, which `accept` should apply too.
    condition: Callable[[Args, Any], Reason] | None = None
    # What the answer must raise where the reference does.
    raises: type[Exception] | tuple[type[Exception], ...] = ()
    # Functions that stand in for the student's own of that name, as a second chance.
    given: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    sketch: Callable[[Args, Any], Sketch] | None = None
    any_length: bool = False  # whether `accept` also sees lists of another length
    # Like `accept`, but the visible check can apply these too. See rules.py.
    rules: Rules | None = None

    def __post_init__(self) -> None:
        if self.rules and (self.accept or self.any_length):
            raise ValueError(f"{self.name} has `rules`, so it takes no `accept` or `any_length`")
        object.__setattr__(self, "mistakes", with_ids(self.mistakes, "mistake"))
        if not sum(cases.share for cases in self._groups.values()):
            raise ValueError(f"{self.name} needs a group of `cases` with a share above 0")
        for kind in self.errors:
            if getattr(builtins, kind.__name__, None) is not kind:
                raise TypeError(f"`raises` takes Python's own exceptions, and not {kind.__name__}")

    @property
    def errors(self) -> tuple[type[Exception], ...]:
        return self.raises if isinstance(self.raises, tuple) else (self.raises,)

    def scorer(self, course_secret: str) -> Scorer:
        groups = [
            Group(self, title, cases.share, cases.drawn(f"{course_secret}/{self.name}/{title}"))
            for title, cases in self._groups.items()
        ]
        return lambda answers: self._best_mark(look_up(answers, self.name), groups)

    def advice(self) -> dict[str, Advice]:
        return advice_by_id(self.mistakes, [self.accept, self.rules])

    def texts(self) -> Iterator[tuple[str, str]]:
        for title in self.cases:
            yield title, 'A group of cases, as in "Marks were lost on these cases: ...".'
        yield from texts_of(self.advice().values(), [self.accept, self.rules])

    def visible(self) -> dict[str, Any]:
        """Raises TypeError or ValueError, with the cause, if the check could not work."""
        return self._visible

    @cached_property
    def _visible(self) -> dict[str, Any]:
        compare: Any = self.compare.func if isinstance(self.compare, partial) else self.compare
        if compare not in (close, in_any_order, up_to_scale):
            raise TypeError("`compare` must come from marginkit.compare; use `accept` for your own")
        condition = getattr(self.condition, "__name__", "")
        if getattr(conditions, condition, None) is not self.condition:
            raise TypeError(
                "`condition` must be a function of marginkit.conditions, because only its name goes"
                " into the hand-out; use `accept` for your own"
            )
        if self.compare is close and self.accept is None and self.rules is None:
            for title, cases in self._groups.items():
                sample = Group(self, title, 0, cases.drawn(self.name))
                refuse_tiny(f'{self.name} in "{title}"', [one.value for one in sample.expected])
        drawn_cases, kept_back = self._public_cases()
        return {
            "compare": compare.__name__,
            "options": getattr(self.compare, "keywords", {}),
            "condition": condition or None,
            "any_length": self.any_length,
            "given": list(self.given),
            "hidden": sum(cases.count for cases in self._groups.values()),
            "kept_back": kept_back,
            **baking.cases(self._shown, Group(self, "drawn", 0, drawn_cases)),
        }

    def _public_cases(self) -> tuple[list[Args], list[str]]:
        """Return cases from every group, and the titles of the groups that keep one back.

        If a group is the same under every secret, a table of all its cases would earn its marks.
        """
        examples = {_key(args) for args in self._shown.cases}
        found: dict[str, Args] = {}
        hidden, kept_back = set(), []
        for title, cases in self._groups.items():
            seed = f"{self.name} in {title}"
            public = {_key(args): args for args in cases.public(seed)}
            new = [key for key in public if key not in examples]
            is_fixed = _key(cases.drawn(seed)) == _key(cases.drawn(f"{seed}/again"))
            if is_fixed and new and not cases.shown:
                hidden.add(new[-1])
                kept_back.append(title)
            found |= {key: public[key] for key in new}
        return [args for key, args in found.items() if key not in hidden], kept_back

    @cached_property
    def _groups(self) -> dict[str, Cases]:
        return {k: v if isinstance(v, Cases) else Cases(v) for k, v in self.cases.items()}

    @cached_property
    def _shown(self) -> "Group":
        some = (args for cases in self._groups.values() for args in cases.drawn(self.name)[:2])
        examples = [_as_args(example) for example in self.examples]
        return Group(self, "visible", 0, examples or list(some))

    def _best_mark(self, function: Any, groups: list["Group"]) -> Verdict:
        """Mark the function as it is, and then with `given` if that could add marks."""
        own = self._mark(function, groups)
        # The judge's stand-in for a function has no globals: there the judge applies `given`.
        if own.share == 1 or not self.given or not isinstance(function, FunctionType):
            return own
        with swapped(function.__globals__, self.given):
            helped = self._mark(function, groups)
        return own if own.share > helped.share else helped

    def _mark(self, function: Any, groups: list["Group"]) -> Verdict:
        if function is ...:
            return BLANK
        if not callable(function):
            return Verdict(0.0, [Say.NOT_A_FUNCTION(name=self.name)])
        tried = {group: group.trials(function) for group in groups}
        trials = [trial for some in tried.values() for trial in some]
        if findings.is_blank(trials):
            return BLANK
        remarks = findings.remarks(trials)
        failed = [group for group, some in tried.items() if not all(t.right for t in some)]
        if not failed:
            return Verdict(1.0, remarks)
        share = 1 - sum(group.share for group in failed) / sum(group.share for group in groups)
        if len(failed) < len(groups):
            remarks.append(Say.LOST_GROUPS(groups=titles(group.title for group in failed)))
        if stopped := next((t.got for t in trials if t.got.error == STOPPED), None):
            return Verdict(share, [Say.STOPPED(name=self.name, cause=stopped.text), *remarks])
        # An example is small, and the student has seen it.
        visible = [t for t in self._shown.trials(function) if t.got.error != STOPPED]
        evidence = [Evidence(trials, _joined([group.mistakes for group in groups]))]
        if len(visible) == len(self._shown.cases):  # a tie can hide a mistake in the hidden cases
            evidence.append(Evidence(visible, self._shown.mistakes))
        trial, found = findings.diagnose(
            self.name, trials, evidence, self.compare, preferred=visible
        )
        return Verdict(share, found + remarks, self._sketch(trial))

    def assess(self, args: Args, got: Outcome, expected: Outcome) -> bool | Reason:
        """True for a right answer. Otherwise False, or the reason."""
        accept = self._by_rules if self.rules else self.accept
        if accept is None or got.error or expected.error:
            return agree(got, expected, self.compare)
        value, want = got.value, expected.value
        if self.any_length and all(isinstance(one, list | np.ndarray) for one in (value, want)):
            return accepted(lambda: accept(args, shaped_like(value, value), want))
        return accepted(lambda: accept(args, shaped_like(value, want), want))

    def _by_rules(self, args: Args, answer: Any, right: Any) -> bool | Reason:
        assert self.rules
        broken = self.condition(args, answer) if self.condition else ""
        return broken or verdict_of(self.rules, args, answer, right)

    def _sketch(self, trial: Trial) -> dict[str, Any] | None:
        if self.sketch is None or trial.got.error or trial.expected.error:
            return None
        try:
            answer = shaped_like(trial.got.value, trial.expected.value)
        except Misshapen:
            return None
        return drawn(partial(self.sketch, trial.args), answer, trial.expected.value)


@dataclass(frozen=True, eq=False)
class Group:
    """Drawn inputs. The reference and each mistake run on them once, when first needed."""

    exercise: Exercise
    title: str
    share: float
    cases: list[Args]

    @cached_property
    def expected(self) -> list[Outcome]:
        outcomes = []
        for args in self.cases:
            try:
                value = self.exercise.reference(*plain(args))
            except self.exercise.errors as error:
                kind = next(kind for kind in self.exercise.errors if isinstance(error, kind))
                outcomes.append(Outcome(error=kind.__name__))
            else:
                outcomes.append(Outcome(_as_data(value, "the reference returns")))
        return outcomes

    @cached_property
    def mistakes(self) -> Known:
        """Each mistake's advice and outcomes. Two mistakes may have the same advice."""
        return [
            (mistake.advice, _attempt_here(mistake.answer, self.cases))
            for mistake in self.exercise.mistakes
        ]

    def trials(self, function: Any) -> list[Trial]:
        # The judge's proxy sends all the cases to the student's process at once.
        if attempt_all := getattr(type(function), "attempt_all", None):
            outcomes = attempt_all(function, self.cases, self.exercise.given)
        else:
            outcomes = _attempt_here(function, self.cases)
        rows = zip(self.cases, self.expected, outcomes, strict=True)
        return [self.trial(args, got, want) for args, want, got in rows]

    def trial(self, args: Args, got: Outcome, expected: Outcome) -> Trial:
        verdict = self.exercise.assess(args, got, expected)
        reason = verdict if isinstance(verdict, Reason) else ""
        return Trial(args, got, expected, verdict is True, reason)


def _joined(known: list[Known]) -> Known:
    """Return each mistake with its outcomes on several groups, one after the other."""
    return [
        (same[0][0], [outcome for _, outcomes in same for outcome in outcomes])
        for same in zip(*known, strict=True)
    ]


def _key(value: Any) -> str:
    return repr(encode(value))


def _as_args(case: Any) -> Args:
    return _as_data(case if isinstance(case, tuple) else (case,), "a case holds")


def _as_data(value: Any, where: str) -> Any:
    data = plain(value)
    if kind := opaque_kind(data):
        raise TypeError(f"{where} a {kind}, and only plain data can pass to or from an answer")
    return data


def _attempt_here(function: Any, cases: list[Args]) -> list[Outcome]:
    with np.errstate(all="ignore"):
        return [attempt(function, args) for args in cases]
