"""The end of ps3-experiments: four things that people say."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import array
from numpy.linalg import norm
from numpy.random import Generator

import maxmargin as mm
from marginkit.data import held_out_clouds
from marginlab.exercises import (
    Advice,
    Cases,
    Exercise,
    Mistake,
    Part,
    Typed,
)
from marginlab.exercises.draws import Args, between, until
from marginlab.exercises.tolerances import by_hand

from .shared import (
    APART,
    CROSSED,
    HARD,
    NOISY,
    NOISY_ALPHA,
    NOISY_MARGINS,
    NOISY_W,
    OLD_B,
    OLD_SUPPORT,
    OLD_W,
    X48,
    Y48,
    Draw,
    altered,
    cloud_parts,
    each,
    is_clear,
    line,
    solved_alike,
)


def validating(row: Callable[..., Args]) -> Callable[..., np.ndarray]:
    """The experiment whose rows are `row(‖w‖, the test points' functional margins)`."""

    def experiment(X: Any, y: Any, X_test: Any, y_test: Any, Cs: Any) -> np.ndarray:
        lines = [line(X, y, C) for C in Cs]
        return array([row(norm(w), mm.functional_margins(X_test, y_test, w, b)) for w, b in lines])

    return experiment


validate = validating(lambda length, m: (2 / length, sum(m <= 0)))


def split(dim: int) -> Draw:
    """Training and test points. No test point is near enough to a line for rounding to count."""

    def draw(rng: Generator) -> Args:
        centres, noise, y = cloud_parts(rng, dim)
        picks = rng.integers(len(y), size=between(rng, 25, 40))
        X_test = np.round(centres[picks] + 1.5 * rng.normal(size=(len(picks), dim)), 2)
        Cs = rng.permutation([between(rng, 2, 6) / 10, between(rng, 2, 9)])
        return np.round(centres + 1.2 * noise, 2), y, X_test, y[picks], Cs

    def is_fair(case: Args) -> bool:
        X, y, _, _, Cs = case
        nearest = validating(lambda length, m: min(abs(m)))
        return all(is_clear(X, y, C) for C in Cs) and min(nearest(*case)) > 1e-3

    return until(draw, is_fair)


HELD_OUT = *NOISY, *held_out_clouds(1.0), array([0.02, 0.1, 1, HARD])
FEW_TESTS = array([[2.0, 0.0], [0.0, 0.0], [1.0, 5.0], [4.0, 1.0], [-2.0, 1.0]])

held_out_experiment = Exercise(
    "held_out_experiment",
    reference=validate,
    compare=solved_alike,
    cases={
        "the notebook's clouds": each(HELD_OUT),
        "random clouds": Cases(split(2), split(3), count=2, share=2),
    },
    examples=[
        (*APART, FEW_TESTS, array([1.0, -1.0, 1.0, -1.0, 1.0]), array([0.05, HARD])),
        (*CROSSED, FEW_TESTS, array([-1.0, 1.0, -1.0, 1.0, 1.0]), array([0.5, 0.2, 2.0])),
    ],
    mistakes=[
        Mistake(
            altered(validate, lambda X, y, X_test, y_test, Cs: (X, y, X, y, Cs)),
            Advice(
                "training-errors",
                "Errors on the training points",
                "You count errors on the points that the solver saw."
                " Count them on the test points.",
            ),
        ),
        Mistake(
            validating(lambda length, m: (1 / length, sum(m <= 0))),
            Advice(
                "half-width",
                "Half the width",
                "Column 0 holds half the band. The width runs from one edge to the other.",
            ),
        ),
        Mistake(
            validating(lambda length, m: (2 / length, np.mean(m <= 0))),
            Advice(
                "fraction",
                "Fraction instead of count",
                "Column 1 holds the fraction of errors. Return how many there are.",
            ),
        ),
        Mistake(
            validating(lambda length, m: (2 / length, sum(m > 0))),
            Advice(
                "counts-correct",
                "Counts the correct points",
                "Column 1 counts the test points that are classified correctly.",
            ),
        ),
        Mistake(
            validating(lambda length, m: (2 / length, sum(m < 1))),
            Advice(
                "counts-band",
                "Counts points inside the band",
                "Column 1 counts the points inside the band as well."
                " On their own side they are correct.",
            ),
        ),
        Mistake(
            lambda *args: validate(*args).T,
            Advice(
                "transposed",
                "Rows and columns swapped",
                "Rows and columns are swapped."
                " Each C gets a row, with the width and then the errors.",
            ),
        ),
    ],
)

PRICES, (WIDTHS, ERRORS) = HELD_OUT[-1], validate(*HELD_OUT).T

wider_is_better = Typed(
    "wider_is_better",
    [
        Part(
            "C_widest",
            PRICES[WIDTHS.argmax()],
            compare=by_hand,
            mistakes=[
                Mistake(
                    HARD,
                    Advice(
                        "large-c-is-wide",
                        "Large C thought to widen",
                        "A large C keeps points out of the band by narrowing it.",
                    ),
                )
            ],
        ),
        Part(
            "C_fewest_errors",
            PRICES[ERRORS.argmin()],
            compare=by_hand,
            mistakes=[
                Mistake(
                    PRICES[WIDTHS.argmax()],
                    Advice(
                        "widest-is-best",
                        "Widest band taken as best",
                        "That is what the claim predicts. Read the errors on the test points.",
                    ),
                ),
                Mistake(
                    HARD,
                    Advice(
                        "closest-fit-is-best",
                        "Closest fit taken as best",
                        "A close fit to the 48 points does not guarantee few errors on new points.",
                    ),
                ),
            ],
        ),
    ],
)

BROKEN = sum(mm.constraints(X48, Y48, OLD_W / 2, OLD_B / 2) > 0)

shorter_is_better = Typed(
    "shorter_is_better",
    [
        Part(
            "broken_at_half",
            BROKEN,
            mistakes=[
                Mistake(
                    0,
                    Advice(
                        "errors-for-constraints",
                        "Errors instead of violated constraints",
                        "There are no errors, but a constraint asks for a margin of 1, not 0.",
                    ),
                ),
                Mistake(
                    len(OLD_SUPPORT),
                    Advice(
                        "only-support",
                        "Only the support vectors counted",
                        "Every margin halves, not only the smallest ones.",
                    ),
                ),
                Mistake(
                    len(X48) - BROKEN,
                    Advice(
                        "counts-satisfied",
                        "Counts the satisfied constraints",
                        "That counts the constraints that still hold.",
                    ),
                ),
            ],
        ),
        Part(
            "unconstrained_w",
            np.zeros(2),
            compare=by_hand,
            mistakes=[
                Mistake(
                    OLD_W,
                    Advice(
                        "w-unchanged",
                        "w unchanged without constraints",
                        "Only the constraints kept w that long, and they are gone.",
                    ),
                )
            ],
        ),
    ],
)

PUSHES, DISTANCES = NOISY_ALPHA > 0, abs(NOISY_MARGINS)
FARTHEST = int(np.argmax(PUSHES * DISTANCES))
NEARER = np.less(DISTANCES, DISTANCES[FARTHEST])


def outsiders_nearer_than(farthest_support: float) -> int:
    """Count the points nearer to the line than this one. Raises ValueError if it is no index."""
    (distance,) = DISTANCES[np.arange(len(DISTANCES)) == farthest_support]
    return sum(np.less(DISTANCES, distance) & ~PUSHES)


support_is_nearest = Typed(
    "support_is_nearest",
    [
        Part(
            "farthest_support",
            FARTHEST,
            mistakes=[
                Mistake(
                    sum(PUSHES[:FARTHEST]),
                    Advice(
                        "index-in-support",
                        "Index among the support vectors",
                        "That is its position among the support vectors.",
                    ),
                ),
                Mistake(
                    DISTANCES.argmax(),
                    Advice(
                        "farthest-of-all",
                        "Farthest of all points",
                        "That is the farthest of all points. Is it a support vector?",
                    ),
                ),
            ],
        ),
        Part(
            "nearer_outsiders",
            sum(NEARER & ~PUSHES),
            mistakes=[
                Mistake(
                    0,
                    Advice(
                        "support-is-nearest",
                        "Support vectors taken as nearest",
                        "That is what the claim predicts. Compare distances without sign.",
                    ),
                ),
                Mistake(
                    sum(NEARER),
                    Advice(
                        "support-included",
                        "Support vectors counted too",
                        "That includes the other support vectors. Leave them out.",
                    ),
                ),
            ],
            follows=outsiders_nearer_than,
        ),
    ],
)

LENGTH = norm(NOISY_W)

margins_differ = Typed(
    "margins_differ",
    [
        Part(
            "ratio_range",
            [LENGTH, LENGTH],
            compare=by_hand,
            mistakes=[
                Mistake(
                    [1 / LENGTH] * 2,
                    Advice(
                        "inverted",
                        "Inverted ratio",
                        "The ratio is inverted: the functional margin is the numerator.",
                    ),
                ),
                Mistake(
                    [-LENGTH, LENGTH],
                    Advice(
                        "negative-ratio",
                        "Negative ratio",
                        "Both margins of a point have the same sign.",
                    ),
                ),
                Mistake(
                    [norm(OLD_W)] * 2,
                    Advice(
                        "other-data", "Wrong data set", "That is for X48. Use the noisy clouds."
                    ),
                ),
            ],
        ),
        Part(
            "edge_distance",
            1 / LENGTH,
            compare=by_hand,
            mistakes=[
                Mistake(
                    1,
                    Advice(
                        "functional-margin",
                        "Functional margin taken as distance",
                        "It is the functional margin that is 1. Turn it into a distance.",
                    ),
                ),
                Mistake(
                    2 / LENGTH,
                    Advice(
                        "whole-band",
                        "Whole band instead of half",
                        "That is the whole band. Measure from the line to one edge.",
                    ),
                ),
            ],
            follows=lambda ratio_range: 1 / ratio_range[0] if by_hand(*ratio_range) else None,
        ),
    ],
)
