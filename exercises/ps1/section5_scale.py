"""Section 5 of ps1-margins: the canonical scale."""

from functools import partial
from typing import Any

import numpy as np
from numpy.linalg import norm

import maxmargin as mm
from marginlab.exercises import Advice, Cases, Exercise, Mistake, Sketch
from marginlab.exercises.draws import TOUCHING, Args, separating, with_errors
from marginlab.exercises.examples import FAINT, IN_SPACE, MIXED, ON_THE_LINE, RIGHT

from .shared import small_scale


def with_points(args: Args, line: Args) -> Sketch:
    return Sketch(line[0], line[1], X=args[0], y=args[1], band=True)


def smallest(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The smallest functional margin, with the ValueError that the exercise asks for."""
    mm.canonical_scale(X, y, w, b)
    return min(y * (X @ w + b))


def divided(w: np.ndarray, b: float, by: Any) -> Args:
    return w / by, b / by


def unless_negative(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> Args:
    least = min(y * (X @ w + b))
    return divided(w, b, least) if least == 0 else mm.canonical_scale(X, y, w, b)


canonical_scale = Exercise(
    "canonical_scale",
    reference=mm.canonical_scale,
    raises=ValueError,
    cases={
        "lines that separate": Cases(separating, partial(separating, dim=4), small_scale, share=2),
        "a mix of lines that separate and lines that do not": Cases(
            with_errors, separating, *TOUCHING
        ),
    },
    examples=[RIGHT, IN_SPACE, FAINT, MIXED, ON_THE_LINE],
    mistakes=[
        Mistake(
            lambda X, y, w, b: (w / smallest(X, y, w, b), b),
            Advice(
                "b-not-scaled",
                "b not scaled with w",
                "You rescale w but not b, and that moves the line. Both take the same factor.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: divided(w, b, 1 / smallest(X, y, w, b)),
            Advice(
                "multiplied",
                "Multiplied instead of divided",
                "You multiply where you should divide: check the smallest margin of your result.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: divided(w, b, smallest(X, y, w, b) / norm(w)),
            Advice(
                "geometric-margin",
                "Divided by the geometric margin",
                "You divide by the geometric margin."
                " It is the functional one that has to become 1.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: divided(w, b, norm(w)),
            Advice(
                "unit-length",
                "Scaled to unit length",
                "That makes ‖w‖ = 1. The canonical scale makes the smallest functional margin 1.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: divided(w / norm(w), b, 1),
            Advice(
                "unit-w-only",
                "Unit w with b unchanged",
                "You make w a unit vector and leave b unchanged, which moves the line."
                " Divide both by the smallest functional margin.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: divided(w, b, min(y * (X @ w + b))),
            Advice(
                "never-raises",
                "No ValueError for errors",
                "Where the smallest margin is 0 or less, no positive factor makes it 1: raise"
                " ValueError instead.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: divided(w, b, abs(min(y * (X @ w + b)))),
            Advice(
                "absolute-value",
                "Absolute value of the margin",
                "With an absolute value, a line with errors gets a smallest margin of -1, not 1."
                " It has no canonical scale.",
            ),
        ),
        Mistake(
            unless_negative,
            Advice(
                "zero-margin",
                "No ValueError for margin 0",
                "A line through one of the points does not separate them either, and you divide"
                " by 0.",
            ),
        ),
    ],
    sketch=with_points,
)
