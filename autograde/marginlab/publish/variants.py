"""What must hold of all the variants of a question with numbers of one's own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from marginkit.wording import show
from marginlab.exercises import Part, Personal, Typed

MOST_COMMON = 1 / 4  # of the variants, for which one value may be the right answer to a part
MOST_FAULTS = 5


def faults(record: Personal) -> Iterator[str]:
    """Yield advice on the first few variants that are unfair, and on answers that many share."""
    found = (
        f"With {variant}: {fault}"
        for variant in record.by_text
        for fault in _faults_of(record.question(variant))
    )
    yield from islice(found, MOST_FAULTS)
    for names, (value, share) in commonest_answers(record).items():
        if share > MOST_COMMON:
            yield (
                f"{names} = {value} is right for {share:.0%} of the variants of {record.name}, so"
                " students can share it. Add variants in which it differs."
            )


def commonest_answers(record: Personal) -> dict[str, tuple[str, float]]:
    """Return each part's most common right value, with the share of the variants that have it.

    A part with `choices` is left out: it has few values, whatever the numbers are.
    """
    counts: dict[str, Counter[str]] = {}
    for variant in record.by_text:
        for part in record.question(variant).parts:
            if not part.choices:
                counts.setdefault(part.names, Counter())[str(show(part.right))] += 1
    return {
        names: (value, count / counter.total())
        for names, counter in counts.items()
        for value, count in counter.most_common(1)
    }


def right_answers(question: Typed) -> dict[str, Any]:
    """Return the names that a student sets who answers every part correctly."""
    each = (as_names(part, part.right) for part in question.parts)
    return {name: value for names in each for name, value in names.items()}


def as_names(part: Part, answer: Any) -> dict[str, Any]:
    """Return the names that a student sets to give this answer to a part."""
    is_several = len(part.variables) > 1 and isinstance(answer, Iterable)
    return dict(zip(part.variables, answer if is_several else [answer], strict=False))


def _faults_of(question: Typed) -> Iterator[str]:
    right = right_answers(question)
    earlier: dict[str, Any] = {}
    for part in question.parts:
        if part.mark(question.name, right, earlier).share < 1:
            yield f"the right value of {part.names} earns no marks. Correct it, or its `accept`."
        for mistake in part.mistakes:
            verdict = part.mark(question.name, as_names(part, mistake.answer), earlier)
            who = f'the mistake "{mistake.advice.name}" in {part.names}'
            if verdict.share:
                yield f"{who} keeps its marks. Leave this variant out."
            elif verdict.mistakes != [mistake.advice.id]:
                yield f"{who} is not named as itself. Leave this variant out."
        earlier |= part.to_build_on(right, right=True)
