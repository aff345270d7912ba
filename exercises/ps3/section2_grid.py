"""Experiment 2 of ps3-experiments: a finer scan."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import array
from numpy.linalg import norm
from numpy.random import Generator

import maxmargin as mm
from marginlab.exercises import (
    Advice,
    Cases,
    Exercise,
    Mistake,
    Part,
    Typed,
    close,
)
from marginlab.exercises.draws import Args, between, until

from .shared import APART, HARD, SIX, X48, Y48, altered, each, fit, is_clear, tight

# The two numbers of directions that the notebook compares.
COARSE, FINE = 720, 7200


def right_scan(X: Any, y: Any, n_directions: Any) -> Args:
    """Stands in for the student's scan. It runs in the judge, on whatever their code passes."""
    if isinstance(n_directions, float) and n_directions.is_integer():
        n_directions = int(n_directions)
    if isinstance(n_directions, int | np.integer) and int(n_directions) * np.size(y) > 10**7:
        raise ValueError(f"{n_directions} directions are too many for this test")
    return tuple(mm.scan(X, y, n_directions))


def comparing(gap: Callable[..., Any]) -> Callable[..., np.ndarray]:
    """The experiment that returns `gap(‖w‖, the scan's margins)`."""
    return lambda X, y, counts, C: gap(
        norm(fit(X, y, C)[0]), array([mm.scan(X, y, n).margin for n in counts])
    )


gaps = comparing(lambda length, margins: 1 / length - margins)


def gridded(rng: Generator) -> Args:
    X, y, C = tight(rng)
    return X, y, [between(rng, 20, 90), between(rng, 3, 9), between(rng, 100, 400)], C


def is_hard(case: Args) -> bool:
    X, y, _, C = case
    return is_clear(X, y, C) and max(fit(X, y, C)[2]) < C


grid_experiment = Exercise(
    "grid_experiment",
    reference=gaps,
    compare=partial(close, rtol=1e-6, atol=2e-9),
    given={"scan": right_scan},
    cases={
        # The check leaves out the fine grid, so that it answers at once.
        "the notebook's clouds": each(
            (X48, Y48, [COARSE, FINE], HARD), shown=[(X48, Y48, [COARSE], HARD)]
        ),
        "random clouds": Cases(until(gridded, is_hard), count=3, share=2),
    },
    examples=[(*APART, [4, 30], HARD), (SIX[:4], -APART[1][:4], [12, 3, 50], HARD)],
    mistakes=[
        Mistake(
            comparing(lambda length, margins: 2 / length - margins),
            Advice(
                "whole-band",
                "Whole band instead of margin",
                "You compare the solver's whole band with the scan's margin, which is half of a"
                " band.",
            ),
        ),
        Mistake(
            comparing(lambda length, margins: 1 - margins),
            Advice(
                "functional-margin",
                "Functional instead of geometric margin",
                "You use the solver's functional margin. The scan's margin is a distance.",
            ),
        ),
        Mistake(
            comparing(lambda length, margins: margins - 1 / length),
            Advice(
                "reversed",
                "Subtraction in the wrong order",
                "The subtraction is in the wrong order: subtract the scan's margin from the"
                " solver's.",
            ),
        ),
        Mistake(
            comparing(lambda length, margins: 1 - margins * length),
            Advice(
                "relative-gap",
                "Relative instead of absolute gap",
                "That is the gap as a fraction of the optimum. Return the plain difference.",
            ),
        ),
        Mistake(
            comparing(lambda length, margins: margins),
            Advice(
                "margins",
                "Margins instead of gaps",
                "Those are the scan's margins. Return how far each is from the solver's.",
            ),
        ),
        Mistake(
            comparing(lambda length, margins: max(margins) - margins),
            Advice(
                "best-scan",
                "Compared with the best scan",
                "You compare with your best scan, which has a gap of its own."
                " Compare with the solver.",
            ),
        ),
        Mistake(
            altered(gaps, lambda X, y, counts, C: (X, y, [720] * len(counts), C)),
            Advice(
                "fixed-grid",
                "Always 720 directions",
                "Every scan uses 720 directions. Give each its own number from counts.",
            ),
        ),
    ],
)


COARSE_GAP, FINE_GAP = gaps(X48, Y48, [COARSE, FINE], HARD)
OFF_THE_GRID = Advice(
    "fine-grid-is-exact",
    "Fine grid taken as exact",
    "The best direction can be any angle at all. Does that grid contain every angle?",
)

grid_conclusion = Typed(
    "grid_conclusion",
    [
        Part(
            "gap_ratio",
            COARSE_GAP / FINE_GAP,
            compare=partial(close, rtol=0.05, atol=0),
            mistakes=[
                Mistake(
                    FINE / COARSE,
                    Advice(
                        "linear-guess",
                        "Gap guessed from grid size",
                        "That is how much finer the grid is."
                        " The gap may shrink by another factor. Measure it.",
                    ),
                ),
                Mistake(
                    (FINE / COARSE) ** 2,
                    Advice(
                        "quadratic-guess",
                        "Gap guessed from grid size squared",
                        "That guess needs the nearest grid angle to come closer in step with"
                        " the grid's spacing, and it may not. Measure the gaps on these points.",
                    ),
                ),
                Mistake(
                    FINE_GAP / COARSE_GAP,
                    Advice(
                        "inverted",
                        "Inverted ratio",
                        "The ratio is inverted: the gap of the coarser grid is the numerator.",
                    ),
                ),
            ],
        ),
        Part(
            "enough_directions",
            "none",
            choices=("7200", "72000", "a million", "none"),
            mistakes=[
                Mistake(
                    "7200",
                    Advice(
                        "small-gap-is-zero",
                        "Small gap taken as zero",
                        "Your own gap at 7,200 is small, but it is not zero.",
                    ),
                ),
                Mistake("72000", OFF_THE_GRID),
                Mistake("a million", OFF_THE_GRID),
            ],
        ),
    ],
)
