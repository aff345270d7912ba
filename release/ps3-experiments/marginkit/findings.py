"""Why an answer is wrong. The visible checks and the hidden tests both use this."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .advice import Advice, as_finding, text_of
from .compare import NUMERIC, Compare, Misshapen, close, ignores_order, numbers, shaped_like
from .outcome import Outcome, agree
from .plain import Opaque, decode
from .sentences import Finding, Say, Words, joined
from .student_ids import id_as_text
from .wording import LONGEST_ARRAY, show, show_call, show_shape

MORE_REASONS = 2
BEYOND_CHANCE = 3  # so many wrong answers must match a mistake that does not explain them all
NEAR = 0.1  # as a share of the right answer's largest number
# From full-width letters, digits and the wide space, as a Chinese keyboard can type them.
NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: 0x20}

# The forms of typed answers that are not numbers: the types that do, and the words for them.
KINDS: dict[str, tuple[Any, Say]] = {
    "bool": (bool, Say.TRUTH),
    "str": (str, Say.QUOTED_TEXT),
    "set": (set, Say.SET),
    "dict": (dict, Say.DICT),
    "list": (list | tuple | set | np.ndarray, Say.LIST),
}


@dataclass(frozen=True, eq=False)
class Trial:
    """One input, with what the student's function and the reference made of it."""

    args: tuple[Any, ...]
    got: Outcome
    expected: Outcome
    right: bool
    reason: Advice | str = ""  # why it is wrong, where the exercise's criterion says
    is_sure: bool = True  # False where the visible check cannot tell, and lets it pass


@dataclass(frozen=True)
class Evidence:
    """Some trials, with what each known mistake gives on the same inputs."""

    trials: Sequence[Trial]
    mistakes: Sequence[tuple[Advice, Sequence[Outcome]]]

    def answers_of(self, index: int) -> list[tuple[Trial, Outcome]]:
        """Return each trial, with what the mistake at this index gives there."""
        return list(zip(self.trials, self.mistakes[index][1], strict=True))

    def explained_by(self, advice: Advice, compare: Compare) -> list[Trial]:
        versions = [outcomes for one, outcomes in self.mistakes if one == advice]
        return [
            trial
            for at, trial in enumerate(self.trials)
            if any(_explains(outcomes[at], trial, compare) for outcomes in versions)
        ]


def is_blank(trials: Sequence[Trial]) -> bool:
    return all(trial.got.error == "NotImplementedError" for trial in trials)


def remarks(trials: Sequence[Trial]) -> list[Finding]:
    return [Say.CHANGES_ARGUMENTS()] if any(trial.got.changed for trial in trials) else []


def lacks_an_array(got: Any, expected: Any) -> bool:
    """Whether an answer has a list or a tuple at a place where the reference has an array."""
    if isinstance(expected, tuple) and isinstance(got, tuple | list):
        return any(map(lacks_an_array, got, expected))
    return isinstance(expected, np.ndarray) and isinstance(got, list | tuple)


def diagnose(
    name: str,
    trials: Sequence[Trial],
    evidence: Sequence[Evidence],
    compare: Compare,
    parameters: Sequence[str] = (),
    preferred: Sequence[Trial] = (),
) -> tuple[Trial, list[Finding]]:
    """Return a wrong trial to show, with what went wrong in it and why.

    A mistake is named from the first piece of evidence that fits one, and the trial is then one
    that this mistake explains. It is one of the `preferred` if it can be.
    """
    advice, wrong, rest = None, [one for one in (*preferred, *trials) if not one.right], trials
    for some in evidence:
        if advice := name_mistake(some, evidence, compare):
            wrong = [trial for one in evidence for trial in one.explained_by(advice, compare)]
            rest = [trial for trial in some.trials if trial not in wrong]
            break
    example = min([trial for trial in wrong if trial in preferred] or wrong, key=size)
    reasons = [example.reason]
    if advice:
        if isinstance(example.reason, Advice) and example.reason != advice:
            reasons = [example.reason.text]  # what is broken; the named mistake is the cause
        reasons.append(advice)
    told = [as_finding(one, name) for one in dict.fromkeys(reasons) if one]
    # A second fault may show only on other inputs.
    said = [text_of(one) for one in reasons]
    others = dict.fromkeys(trial.reason for trial in rest if trial.reason and not trial.right)
    more = [as_finding(other, name) for other in others if text_of(other) not in said]
    told += [Say.ON_OTHER_INPUTS(reason=one) for one in more[:MORE_REASONS]]
    return example, describe(name, example, compare, parameters) + (told or _lost_digits(trials))


def _lost_digits(trials: Sequence[Trial]) -> list[Finding]:
    """Name a fault that any exercise can have: the right numbers, but not all of their digits."""
    try:
        pairs = [_flat(trial.got, trial.expected) for trial in trials if not trial.right]
    except Misshapen:
        return []
    if not any(np.any(got) for got, _ in pairs):
        return []

    if all(((a == np.trunc(b)) | (a == np.floor(b))).all() for a, b in pairs):
        return [Say.WHOLE_NUMBERS()]
    yours, right = map(np.concatenate, zip(*pairs, strict=True))
    if _is_rounded(yours, right):
        return [Say.ROUNDED()]
    near = [abs(a - b).max() <= NEAR * abs(b).max() for a, b in pairs]
    return [Say.ONLY_NEAR()] if len(near) >= 3 and np.mean(near) >= 0.75 else []


def _is_rounded(got: np.ndarray, expected: np.ndarray) -> bool:
    """Whether `got` is `expected` to a few decimals, or to a few significant digits."""
    if np.any(abs(got - expected) > 0.501 * np.maximum(abs(expected), 1)):
        return False  # too far off for any rounding, as most wrong answers are
    sizes = np.where(np.isfinite(expected) & (expected != 0), abs(expected), 1)
    leading = 10 ** np.floor(np.log10(sizes))
    for unit in (1, leading):
        a, b = got / unit, expected / unit
        for digits in range(9):
            is_short = np.allclose(a, a.round(digits), 0, 1e-12)
            # A number that ends in 5 can be rounded either way.
            if is_short and np.allclose(a, b, 0, 0.501 * 10.0**-digits):
                return True
    return False


def _flat(got: Outcome, expected: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers in which an answer differs, and the right ones. Raises Misshapen."""
    if got.error or expected.error:
        raise Misshapen(Say.NOT_NUMBERS(got=got.error))
    ours, theirs = expected.shaped, shaped_like(got.value, expected.value)
    parts = zip(theirs, ours, strict=True) if isinstance(ours, tuple) else [(theirs, ours)]
    # Counts and indices have no digits to lose.
    real = [(a, b) for a, b in parts if isinstance(b, NUMERIC) and np.asarray(b).dtype.kind == "f"]
    a, b = (np.concatenate([[], *(np.ravel(pair[side]) for pair in real)]) for side in (0, 1))
    differs = ~np.isclose(a, b, 1e-9, 1e-9, equal_nan=True)
    if not differs.any():
        raise Misshapen(Say.NOT_NUMBERS(got=show(got.value)))
    return a[differs], b[differs]


def name_mistake(some: Evidence, evidence: Sequence[Evidence], compare: Compare) -> Advice | None:
    """Return the advice of the known mistake that the student made, if any.

    In `some`, the student has to share all of a mistake's wrong answers. A few cases can match by
    chance, so the mistake also has to account for the `evidence` as a whole.
    """
    fits: dict[Advice, int] = {}
    for index, (advice, _) in enumerate(some.mistakes):
        pairs = some.answers_of(index)
        if any(_rules_out(outcome, trial, compare) for trial, outcome in pairs):
            continue
        shows = any(_explains(outcome, trial, compare) for trial, outcome in pairs)
        everywhere = dict(pair for one in evidence for pair in one.answers_of(index))
        if shows and _accounts_for(everywhere, compare):
            shared = sum(agree(trial.got, outcome, compare) for trial, outcome in pairs)
            fits[advice] = max(shared, fits.get(advice, 0))
    return max(fits, key=fits.__getitem__, default=None)


def _accounts_for(mistake: Mapping[Trial, Outcome], compare: Compare) -> bool:
    """Whether a mistake explains the trials in which it or the student is wrong.

    Half of them will do, which still finds one mistake of two. They must then be several, and not
    all have the same answer, as a function that always returns 1 matches many mistakes in part.
    """
    wrong = [one for one in mistake if not one.right or _rules_out(mistake[one], one, compare)]
    explained = [one.got for one in wrong if _explains(mistake[one], one, compare)]
    if len(explained) == len(wrong):
        return True
    is_enough = len(explained) >= max(BEYOND_CHANCE, len(wrong) / 2)
    return is_enough and not all(agree(got, explained[0], close) for got in explained)


def _rules_out(mistake: Outcome, trial: Trial, compare: Compare) -> bool:
    """Whether a mistake gives a wrong answer here, and the student gives another answer."""
    return not agree(trial.got, mistake, compare) and not agree(mistake, trial.expected, compare)


def _explains(mistake: Outcome, trial: Trial, compare: Compare) -> bool:
    """Whether a trial is wrong in the way of a mistake. A wide `compare` hides small faults."""
    if trial.right or not agree(trial.got, mistake, compare):
        return False
    return not all(agree(mistake, trial.expected, same) for same in (compare, close))


def size(trial: Trial) -> int:
    return sum(map(_size, trial.args))


def _size(arg: Any) -> int:
    return len(arg) if isinstance(arg, list | str | set | dict) else getattr(arg, "size", 1)


def describe(
    name: str, trial: Trial, compare: Compare, parameters: Sequence[str] = ()
) -> list[Finding]:
    """What went wrong in one trial."""
    call, got, expected = show_call(name, trial.args, parameters), trial.got, trial.expected
    if got.error:
        raised = Say.RAISED(call=call, error=got.text)
        if got.error == "NotImplementedError":
            return [raised, Say.RETURN_INSTEAD()]
        return [raised, Say.WRONG_ERROR(error=expected.error)] if expected.error else [raised]
    returned = {"call": call, "got": show(got.value)}
    if expected.error:
        should_raise = Say.SHOULD_RAISE(**returned, error=expected.error)
        if _is_an_exception(got.value):
            return [should_raise, Say.RAISE_INSTEAD(error=expected.error)]
        return [should_raise]
    wrong_items = Say.WRONG_ITEMS(**returned, expected=show(expected.value))
    try:
        value = shaped_like(got.value, expected.value)
    except Misshapen as cause:
        if ignores_order(compare) and cause.finding.says(Say.WRONG_LENGTH):
            return [wrong_items]
        return [Say.WRONG_FORM(**returned, cause=cause.finding)]
    if ignores_order(compare):
        return [wrong_items]
    wrong = Say.WRONG_VALUE(**returned, expected=show(expected.value))
    return [wrong, *_worst_entry(value, expected.shaped)]


def _is_an_exception(value: Any) -> bool:
    """Whether a value seems to be an exception or its class. Only the name of its type is known."""
    return isinstance(value, Opaque) and value.kind.endswith(("Error", "Exception", "type"))


def _worst_entry(got: Any, expected: Any) -> list[Finding]:
    """Where arrays are too long to show, the place at which they differ most."""
    if isinstance(expected, tuple):
        return [line for pair in zip(got, expected, strict=True) for line in _worst_entry(*pair)]
    if not isinstance(expected, np.ndarray) or expected.size <= LONGEST_ARRAY:
        return []
    got, expected = numbers(got), numbers(expected)
    at = np.unravel_index(np.argmax(abs(got - expected)), expected.shape)
    if got[at] == expected[at]:
        return []
    index = str([int(one) for one in at])
    return [Say.WORST_ENTRY(index=index, got=show(got[at]), expected=show(expected[at]))]


def malformed(name: str, value: Any, form: Mapping[str, Any]) -> Finding | None:
    """What is wrong with the form of a typed answer. `form` has `choices`, `kind` or `shape`."""
    if "choices" in form:
        choices = decode(form["choices"])
        fits = choice(value, choices, form.get("spellings")) is not None
        wanted = Say.ONE_OF(choices=joined(map(_offered, choices), ", "))
    elif "shape" in form:
        fits, wanted = _has_shape(value, form["shape"]), show_shape(form["shape"])
    elif form["kind"] == "id":
        fits, wanted = bool(id_as_text(value)), Say.AN_ID()
    elif form["kind"] in KINDS:
        types, words = KINDS[form["kind"]]
        fits, wanted = isinstance(value, types), words()
    else:
        return None
    if fits:
        return None
    sentence = Say.QUOTED if _fits_without_quotes(value, form) else Say.MALFORMED
    return sentence(name=name, got=show(value), form=wanted)


def lost_order(name: str, value: Any, form: Mapping[str, Any]) -> Finding | None:
    """Return a finding if a typed answer is a set, and the order of its items matters."""
    is_sequence = "shape" in form or form.get("kind") == "list"
    if isinstance(value, set) and is_sequence and not form.get("any_order"):
        return Say.SET_HAS_NO_ORDER(name=name)
    return None


def _fits_without_quotes(value: Any, form: Mapping[str, Any]) -> bool:
    if not isinstance(value, str) or len(value) > 200:
        return False
    try:
        meant = ast.literal_eval(value.strip())
    except (ValueError, SyntaxError, TypeError):
        return False
    return not isinstance(meant, str) and malformed("", meant, form) is None


def _has_shape(value: Any, shape: Sequence[int | None]) -> bool:
    try:
        array = numbers(value)
    except Misshapen:
        return False
    if array.shape == (0,) and shape and not shape[0]:
        return True
    if array.ndim != len(shape) or np.isnan(array).any():
        return False
    return all(size in (None, found) for size, found in zip(shape, array.shape, strict=True))


def choice(
    value: Any, choices: Sequence[Any], spellings: Mapping[str, Sequence[str]] | None = None
) -> int | None:
    """Return the index of the choice that is meant, if any.

    Quotes around True or 2 do not matter. Nor do letter case and full-width letters, unless they
    tell two choices apart. `spellings` has what a choice is called in other languages.
    """
    typed = (value if isinstance(value, str) else str(show(value))).strip()
    for fold in str, str.casefold, lambda text: text.translate(NARROW).casefold():
        for index, option in enumerate(choices):
            names = str(option), str(show(option)), *(spellings or {}).get(str(option), ())
            if fold(typed) in map(fold, names):
                return index
    return None


def _offered(option: Any) -> Words:
    """Return a choice as the student's notebook offers it."""
    is_plain_text = isinstance(option, str) and show(option) == f"'{option}'"
    return joined(["'", Say.TEXT(words=option), "'"]) if is_plain_text else show(option)
