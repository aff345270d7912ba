"""Section 3 of ps2-scan: the best line of one direction."""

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
    Sketch,
)
from marginlab.exercises.draws import Args, between, labels, numbers, separated


def apart(rng: Generator, dim: int = 2) -> Args:
    X, y, w, _ = separated(rng, between(rng, 5, 12), dim)
    return X, y, w / norm(w)


def lopsided(rng: Generator, label: float) -> Args:
    """One class has a single point."""
    X, y, u = apart(rng)
    keep = (y != label) | (np.arange(len(y)) == np.argmax(y == label))
    return X[keep], y[keep], u


def back_to_front(rng: Generator, dim: int = 2) -> Args:
    X, y, u = apart(rng, dim)
    return 2 * X, -y, u


def jumbled(rng: Generator) -> Args:
    w = numbers(rng, 2)
    return numbers(rng, 10, 2), labels(rng, 10), w / norm(w)


def between_projections(pick: Callable[..., Any]) -> Callable[..., Args]:
    """The right formula, on the two projections that `pick(positives, negatives)` chooses."""

    def wrong(X: np.ndarray, y: np.ndarray, u: np.ndarray) -> Args:
        p, q = pick(X[y > 0] @ u, X[y < 0] @ u)
        return (p - q) / 2, -(p + q) / 2

    return wrong


def then(right: Callable[..., Any], change: Callable[..., Any]) -> Callable[..., Any]:
    """A right function, whose results go through `change` on their way out."""
    return lambda *args: change(*right(*args))


def between_the_means(X: np.ndarray, y: np.ndarray, u: np.ndarray) -> Args:
    b = -(np.mean(X[y > 0] @ u) + np.mean(X[y < 0] @ u)) / 2
    return mm.geometric_margin(X, y, u, b), b


def unlabelled_intercept(X: np.ndarray, y: np.ndarray, u: np.ndarray) -> Args:
    """The bug of the bug hunt. Every line of its tent rises, so the last break point wins."""
    signed = y * (X @ u)
    b = (max(signed[y < 0]) - min(signed[y > 0])) / 2
    return min(signed) + b, b


def mirrored_break_points(X: np.ndarray, y: np.ndarray, u: np.ndarray) -> Args:
    tried = np.add.outer(X[y > 0] @ u, X[y < 0] @ u).ravel() / 2
    return max(((min(y * (X @ u + b)), b) for b in tried), key=lambda line: line[0])


FIVE = array([[4.0, 1.0], [0.0, 2.0], [7.0, 3.0], [-3.0, 0.0], [5.0, -2.0]])
FIVE_LABELS = array([1.0, -1.0, 1.0, -1.0, 1.0])
KEEP_THE_SIGN = Advice(
    "sign-dropped",
    "Sign of the margin dropped",
    "Keep the sign of the margin: a negative one says that the classes overlap along u,"
    " or are in the wrong order.",
)

best_intercept = Exercise(
    "best_intercept",
    reference=mm.best_intercept,
    cases={
        "classes that lie apart along u": Cases(
            apart, apart, partial(lopsided, label=1), partial(lopsided, label=-1), count=12, share=3
        ),
        "classes that overlap or are the wrong way round": Cases(jumbled, back_to_front),
        "more dimensions": Cases(partial(apart, dim=3), partial(apart, dim=5), count=6),
    },
    examples=[
        (FIVE, FIVE_LABELS, array([1.0, 0.0])),
        (FIVE, FIVE_LABELS, array([0.0, 1.0])),
        (FIVE, FIVE_LABELS, array([-0.8, 0.6])),
        (FIVE, -FIVE_LABELS, array([-1.0, 0.0])),
        (
            array([[1.0, 0, 2], [0, -3, 1], [2, 1, 4], [1, 1, -5], [0, 5, 5]]),
            FIVE_LABELS,
            array([0.0, 0.6, 0.8]),
        ),
    ],
    mistakes=[
        Mistake(
            then(mm.best_intercept, lambda margin, b: (2 * margin, b)),
            Advice(
                "whole-gap",
                "Whole gap instead of margin",
                "That is the whole gap between the classes. The line is in the middle of it.",
            ),
        ),
        Mistake(
            then(mm.best_intercept, lambda margin, b: (margin, -b)),
            Advice(
                "sign-of-b",
                "Wrong sign of b",
                "That is where the line crosses the axis along u."
                " For u·x + b to be 0 there, what must b be?",
            ),
        ),
        Mistake(
            then(mm.best_intercept, lambda margin, b: (margin, 2 * b)),
            Advice(
                "doubled-b",
                "b is doubled",
                "The margin is right, but b is twice as large as it should be."
                " Solve for the break point again.",
            ),
        ),
        Mistake(then(mm.best_intercept, lambda margin, b: (abs(margin), b)), KEEP_THE_SIGN),
        Mistake(
            then(mm.best_intercept, lambda margin, b: (margin, b) if margin > 0 else (0, ...)),
            Advice(
                "zero-for-negative",
                "0 for a negative margin",
                "You report 0 where the top of the tent is below zero. Return it as it is.",
            ),
        ),
        Mistake(
            then(mm.best_intercept, lambda margin, b: (b, margin)),
            Advice(
                "order",
                "Results in the wrong order",
                "The two results are in the wrong order: the margin comes first.",
            ),
        ),
        Mistake(
            between_projections(lambda ps, qs: (max(ps), min(qs))),
            Advice(
                "safest-points",
                "Safest point of each class",
                "You use the safest point of each class."
                " The tent is made by the points with the smallest margins.",
            ),
        ),
        Mistake(
            between_projections(lambda ps, qs: (min(ps), min(qs))),
            Advice(
                "safest-negative",
                "Safest point of class -1",
                "For class -1 you use the safest point."
                " Which of its points is nearest to class +1?",
            ),
        ),
        Mistake(
            between_projections(lambda ps, qs: (min(qs), max(ps))),
            Advice(
                "classes-swapped",
                "Classes swapped",
                "The classes are swapped. u points towards the side of class +1.",
            ),
        ),
        Mistake(
            between_projections(lambda ps, qs: (ps.mean(), qs.mean())),
            Advice(
                "margin-of-means",
                "Margin between the class means",
                "That measures between the centres of the classes."
                " A margin depends on the worst points.",
            ),
        ),
        Mistake(
            between_the_means,
            Advice(
                "b-of-means",
                "b halfway between class means",
                "Halfway between the class means is not the top of the tent: far points have no"
                " effect.",
            ),
        ),
        Mistake(
            mirrored_break_points,
            Advice(
                "sign-of-break-points",
                "Wrong sign of break points",
                "Your break points have the wrong sign."
                " Midway between a pair, u·x + b has to be 0.",
            ),
        ),
        Mistake(
            unlabelled_intercept,
            Advice(
                "b-outside-brackets",
                "b outside the brackets",
                "Your margins all grow with b, but those of class -1 must fall."
                " Check your brackets.",
            ),
        ),
        Mistake(
            lambda X, y, u: (min(y * (X @ u)), 0),
            Advice(
                "through-origin",
                "Line through the origin",
                "That is the line through the origin. You may move it along u.",
            ),
        ),
        Mistake(
            lambda X, y, u: between_projections(lambda ps, qs: (min(ps), max(qs)))(
                X[:, :2], y, u[:2]
            ),
            Advice(
                "two-coordinates",
                "Only two coordinates",
                "That uses two coordinates of each point. There may be any number of coordinates.",
            ),
        ),
    ],
    sketch=lambda args, best: Sketch(args[2], best[1], X=args[0], y=args[1]),
)
