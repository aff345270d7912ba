"""Section 4 of ps4-smo: knowing when to stop."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy import array

import maxmargin as mm
from marginlab.exercises import (
    Advice,
    Cases,
    Exercise,
    Mistake,
    Sketch,
)
from marginlab.exercises.draws import Args
from marginlab.exercises.rules import Rule
from maxmargin.dual import THRESHOLD

from . import problems
from .problems import feasible, is_free, limits, off_bounds
from .shared import PLANE, SPACE

SAME_B = 1e-6  # the tolerance of `intercept`

# At their optimum. The first has free multipliers; the second has none, and still only one b.
WITH_FREE = (
    array([[3.0, 0.0], [1.0, 0.0], [1.5, 0.0], [2.0, 0.0], [4.5, 1.0]]),
    array([1.0, -1.0, 1.0, -1.0, 1.0]),
    array([0.75, 0.75, 1.0, 1.0, 0.0]),
    1.0,
)
NONE_FREE = (
    array([[2.0, 1.0], [1.0, 1.0], [4.0, 2.0], [0.0, 0.0]]),
    array([1.0, -1.0, 1.0, -1.0]),
    array([0.5, 0.5, 0.0, 0.0]),
    0.5,
)
ALL_FREE = *SPACE, array([2 / 3, 2 / 3]), 5.0
EXACT_BOUNDS = Advice(
    "exact-bounds",
    "Bounds compared without TINY",
    "A multiplier within TINY of 0 or of C counts as on that bound.",
)
ONE_FOR_LABEL = Advice(
    "one-for-label",
    "1 instead of the label",
    "A point's own edge has the score yₖ, which is -1 for one class, not always 1.",
)


def edge_b(X: np.ndarray, y: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return y - X @ mm.weights(X, y, alpha)


def limited(values: np.ndarray, is_floor: np.ndarray, is_ceiling: np.ndarray) -> Args:
    return np.where(is_floor, values, -np.inf), np.where(is_ceiling, values, np.inf)


def with_values(values: Callable[..., np.ndarray]) -> Callable[..., Args]:
    return lambda X, y, a, C: limited(values(X, y, a), *np.isfinite(limits(X, y, a, C)))


def first_row_only(X: np.ndarray, y: np.ndarray, alpha: np.ndarray, C: float) -> Args:
    """An `elif` between the two rows of the notebook's table."""
    is_floor = (alpha < C - THRESHOLD) == (y > 0)
    return limited(edge_b(X, y, alpha), is_floor, ~is_floor)


intercept_limits = Exercise(
    "intercept_limits",
    reference=limits,
    cases={
        "multipliers on a bound or well inside": Cases(feasible, partial(feasible, dim=4), share=3),
        "multipliers very near a bound": Cases(
            lambda rng: off_bounds(feasible(rng), 1e-12),
            lambda rng: off_bounds(feasible(rng), 5e-7),
        ),
    },
    examples=[ALL_FREE, NONE_FREE, WITH_FREE, off_bounds(NONE_FREE, 1e-12)],
    mistakes=[
        Mistake(partial(limits, threshold=0), EXACT_BOUNDS),
        Mistake(
            lambda X, y, a, C: limited(edge_b(X, y, a), a < C - THRESHOLD, a > THRESHOLD),
            Advice(
                "only-positive",
                "Only the case of label +1",
                "That is right for label +1. Multiplying by -1 reverses an inequality.",
            ),
        ),
        Mistake(
            lambda X, y, a, C: limited(edge_b(X, y, a), *np.isfinite(limits(X, y, a, C))[::-1]),
            Advice(
                "limits-swapped",
                "Floors and ceilings swapped",
                "Floors and ceilings are swapped."
                " A point of label +1 with α = 0 needs b large enough.",
            ),
        ),
        Mistake(
            lambda X, y, a, C: limited(edge_b(X, y, a), y > 0, y < 0),
            Advice(
                "label-only",
                "Limits from the label alone",
                "The label alone does not decide."
                " It also matters where αₖ is: a free one sets both.",
            ),
        ),
        Mistake(
            first_row_only,
            Advice(
                "one-limit",
                "Free multiplier sets one limit",
                "A free multiplier sets only one limit, and it has to set both. Is there an elif?",
            ),
        ),
        Mistake(
            lambda X, y, a, C: limits(X, y, a, np.inf),
            Advice(
                "c-unused",
                "C not used",
                "C is not used. A point whose multiplier is at C may have a functional margin"
                " below 1.",
            ),
        ),
        Mistake(
            lambda *args: tuple(np.nan_to_num(limits(*args), posinf=0, neginf=0)),
            Advice(
                "zero-for-no-limit",
                "0 instead of infinity",
                "0 is a limit like any other. Use -np.inf for no floor and np.inf for no ceiling.",
            ),
        ),
        Mistake(
            lambda *args: (limits(*args)[0].max(), limits(*args)[1].min()),
            Advice(
                "only-tightest",
                "Only the tightest limits",
                "Those are the tightest two. Return the limits of every point, as two arrays.",
            ),
        ),
        Mistake(
            with_values(lambda X, y, a: -edge_b(X, y, a)),
            Advice(
                "sign-of-b",
                "Wrong sign of b",
                "Each bₖ has the wrong sign. Solve w·xₖ + b = yₖ for b.",
            ),
        ),
        Mistake(with_values(lambda X, y, a: edge_b(X, y, a) - y + 1), ONE_FOR_LABEL),
    ],
)

B_SIGN = Advice(
    "sign-of-b",
    "Wrong sign of b",
    "b has the wrong sign. Some books subtract it; here the boundary is w·x + b = 0.",
)
B_FROM_ALL_SUPPORT = Advice(
    "mean-of-support",
    "Mean over all support vectors",
    "You average over multipliers at C too. Those points need not be on an edge.",
)
B_FROM_NOTHING = Advice(
    "mean-of-nothing",
    "Mean of no free multipliers",
    "With no free multiplier you take the mean of an empty array. The limits still give a b.",
)
B_FROM_LOOSEST = Advice(
    "loosest-limits",
    "b from the loosest limits",
    "With no free multiplier you take b from the loosest limits."
    " It has to meet all of them, so use the highest floor and the lowest ceiling.",
)
B_FROM_BOUND_SUPPORT = Advice(
    "mean-of-bound-support",
    "Mean over multipliers at C",
    "With no free multiplier you average over those at C. Their points need not be on an edge."
    " Choose b between the highest floor and the lowest ceiling.",
)


def mean_b(X: np.ndarray, y: np.ndarray, alpha: np.ndarray, among: np.ndarray) -> float:
    return edge_b(X, y, alpha)[among].sum() / among.sum()


def bound_support_b(X: np.ndarray, y: np.ndarray, alpha: np.ndarray, C: float) -> float:
    """The right b if a multiplier is free, and otherwise the mean over the support vectors."""
    free = is_free(alpha, C)
    return mean_b(X, y, alpha, free if free.any() else alpha > THRESHOLD)


def loosest_b(X: np.ndarray, y: np.ndarray, alpha: np.ndarray, C: float) -> float:
    """The right b if a multiplier is free, and otherwise halfway between the loosest limits."""
    if is_free(alpha, C).any():
        return mm.intercept(X, y, alpha, C)
    floors, ceilings = (ends[np.isfinite(ends)] for ends in limits(X, y, alpha, C))
    return (floors.min() + ceilings.max()) / 2


BELOW_FLOOR = Advice(
    "below-floor", "b below the highest floor", "That b is below the highest floor."
)
ABOVE_CEILING = Advice(
    "above-ceiling", "b above the lowest ceiling", "That b is above the lowest ceiling."
)


def an_optimal_b(args: Args, b: float, _: float) -> Iterator[Rule]:
    floors, ceilings = limits(*args)
    yield ~np.isnan(b), ""
    yield b >= floors.max() - SAME_B, BELOW_FLOOR
    yield b <= ceilings.min() + SAME_B, ABOVE_CEILING


def with_band(args: Args, alpha: np.ndarray, b: float) -> Sketch:
    X, y = args[:2]
    return Sketch(mm.weights(X, y, alpha), b, X, y, band=True)


def optima(free: bool) -> Cases:
    draw = partial(problems.solved, free=free)
    return Cases(draw, partial(draw, dim=3), lambda rng: off_bounds(draw(rng), 1e-12), count=9)


intercept = Exercise(
    "intercept",
    reference=mm.intercept,
    rules=an_optimal_b,
    cases={
        "with a free multiplier": optima(free=True),
        "without a free multiplier": optima(free=False),
    },
    examples=[ALL_FREE, WITH_FREE, NONE_FREE, off_bounds(WITH_FREE, 1e-12)],
    mistakes=[
        Mistake(lambda *args: -mm.intercept(*args), B_SIGN),
        Mistake(lambda X, y, a, C: mean_b(X, y, a, a > THRESHOLD), B_FROM_ALL_SUPPORT),
        Mistake(lambda X, y, a, C: mean_b(X, y, a, is_free(a, C)), B_FROM_NOTHING),
        Mistake(loosest_b, B_FROM_LOOSEST),
        Mistake(bound_support_b, B_FROM_BOUND_SUPPORT),
        Mistake(lambda X, y, a, C: mean_b(X, y, a, (a > 0) & (a < C)), EXACT_BOUNDS),
        Mistake(
            lambda X, y, a, C: edge_b(X, y, a).mean(),
            Advice(
                "mean-of-all",
                "Mean over all points",
                "You average over all points, but only those with a free multiplier must be on"
                " an edge.",
            ),
        ),
        Mistake(
            lambda X, y, a, C: mm.intercept(X, y, a, C) * is_free(a, C).any(),
            Advice(
                "zero-by-default",
                "0 without a free multiplier",
                "With no free multiplier you return 0, which the limits may not allow.",
            ),
        ),
        Mistake(
            lambda *args: (limits(*args)[1].min() - limits(*args)[0].max()) / 2,
            Advice(
                "half-gap",
                "Half the gap, not the midpoint",
                "That is half the distance between floor and ceiling, not the value halfway"
                " between them.",
            ),
        ),
        Mistake(
            lambda *args: (limits(*args)[0].min() + limits(*args)[1].max()) / 2,
            Advice(
                "infinite-limits",
                "Infinite limits used",
                "Your result comes from infinite limits."
                " Use the highest floor and the lowest ceiling.",
            ),
        ),
    ],
    sketch=lambda args, b: with_band(args, args[2], b),
)


def violation(of: Callable[[np.ndarray, np.ndarray, np.ndarray], Any]) -> Callable[..., Any]:
    """A measure made from each point's mₖ - 1, and whether its α is above 0 and below C."""

    def measure(X: Any, y: Any, alpha: Any, b: float, C: float) -> Any:
        over = y * (X @ mm.weights(X, y, alpha) + b) - 1
        return of(over, alpha > THRESHOLD, alpha < C - THRESHOLD)

    return measure


def with_b(args: Args, b: float) -> Args:
    return *args[:3], b, args[3]


WORST_POINTS = [
    partial(problems.worst_point, free=free, beyond=beyond)
    for free, beyond in product((True, False), repeat=2)
]
NO_VIOLATION = partial(problems.solved_with_b, free=False, shift=0)
ROOM_FOR_B = *SPACE, array([0.25, 0.25]), 0.25

kkt_violation = Exercise(
    "kkt_violation",
    reference=mm.kkt_violation,
    cases={
        "far from the optimum": Cases(*WORST_POINTS, count=12),
        "at the optimum, or near it": Cases(
            NO_VIOLATION,
            lambda rng: off_bounds(NO_VIOLATION(rng), 1e-12),
            partial(problems.solved_with_b, free=True, shift=0.1),
            partial(problems.solved_with_b, free=True, shift=-0.1, dim=3),
        ),
    },
    examples=[
        (*PLANE, np.zeros(3), 0.5, 1.0),
        with_b(ROOM_FOR_B, 0.25),
        with_b(ROOM_FOR_B, 2.0),
        (*SPACE, array([2.0, 2.0]), 1.0, 5.0),
        with_b(WITH_FREE, -1.5),
        with_b(off_bounds(WITH_FREE, 1e-12), -2.0),
    ],
    mistakes=[
        Mistake(partial(mm.kkt_violation, threshold=0), EXACT_BOUNDS),
        Mistake(
            violation(lambda over, above_0, below_C: max([*over[above_0], *-over[below_C]])),
            Advice(
                "negative-violation",
                "Negative violation",
                "Where every condition holds strictly, the violation is 0, not negative.",
            ),
        ),
        Mistake(
            violation(lambda over, above_0, below_C: max([0, *-over[below_C]])),
            Advice(
                "no-upper-condition",
                "Condition for α > 0 missing",
                "One condition is missing: a point with α > 0 must not be beyond its edge.",
            ),
        ),
        Mistake(
            violation(lambda over, above_0, below_C: max([0, *over[above_0]])),
            Advice(
                "no-lower-condition",
                "Condition for α < C missing",
                "One condition is missing: a point with α < C must not have a functional margin"
                " below 1.",
            ),
        ),
        Mistake(
            violation(lambda over, above_0, below_C: max([0, *over[above_0], *-over])),
            Advice(
                "c-unused",
                "Bound at C ignored",
                "A point whose multiplier is at C may have a functional margin below 1."
                " That is not a violation.",
            ),
        ),
        Mistake(
            violation(lambda over, above_0, below_C: abs(over).max()),
            Advice(
                "all-on-edge",
                "Every point required on an edge",
                "That asks every point to be on an edge."
                " Only those with a free multiplier have to be.",
            ),
        ),
        Mistake(
            violation(lambda over, up, down: np.maximum(over * up, -over * down).clip(0).sum()),
            Advice(
                "sum",
                "Sum instead of maximum",
                "That adds up the violations. Return the largest single one.",
            ),
        ),
        Mistake(
            lambda X, y, a, b, C: max(0, limits(X, y, a, C)[0].max() - limits(X, y, a, C)[1].min()),
            Advice(
                "b-unused",
                "b not used",
                "That is the gap between floor and ceiling. Measure from the b that you are given.",
            ),
        ),
    ],
)
