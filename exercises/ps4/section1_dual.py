"""Section 1 of ps4-smo: the dual problem."""

import numpy as np
from numpy.linalg import norm

import maxmargin as mm
from marginlab.exercises import Advice, Cases, Exercise, Mistake

from .problems import feasible
from .shared import MULTIPLIERS

ANY_MULTIPLIERS = {
    "in the plane": Cases(lambda rng: feasible(rng)[:3]),
    "in more dimensions": Cases(
        lambda rng: feasible(rng, dim=4)[:3], lambda rng: feasible(rng, dim=7)[:3]
    ),
}
NO_LABELS = Advice(
    "no-labels",
    "Labels left out of w",
    "The labels are missing from w. A point of class -1 has to pull the other way.",
)

weights = Exercise(
    "weights",
    reference=mm.weights,
    cases=ANY_MULTIPLIERS,
    examples=MULTIPLIERS,
    mistakes=[
        Mistake(lambda X, y, a: a @ X, NO_LABELS),
        Mistake(
            lambda X, y, a: y @ X,
            Advice(
                "no-alpha",
                "Multipliers left out",
                "Every point has the same weight here. Multiply each by its αₖ.",
            ),
        ),
        Mistake(
            lambda X, y, a: (a * y)[:, None] * X,
            Advice(
                "no-sum",
                "Terms not added up",
                "Those are the terms, one for each point. w is their sum.",
            ),
        ),
        Mistake(
            lambda X, y, a: np.sum(a * y @ X),
            Advice(
                "coordinates-summed",
                "Coordinates added up too",
                "That adds up the coordinates too. Sum over the points alone: w is a vector.",
            ),
        ),
        Mistake(
            lambda X, y, a: a * y @ X / len(y),
            Advice("mean", "Mean instead of sum", "That is a mean over the points, not a sum."),
        ),
    ],
)

dual_objective = Exercise(
    "dual_objective",
    reference=mm.dual_objective,
    cases=ANY_MULTIPLIERS,
    examples=MULTIPLIERS,
    mistakes=[
        Mistake(
            lambda X, y, a: -mm.dual_objective(X, y, a),
            Advice(
                "negated",
                "Objective with the opposite sign",
                "That is -D, which some books minimise. Here D is maximised.",
            ),
        ),
        Mistake(
            lambda X, y, a: sum(a) - norm(a * y @ X) ** 2,
            Advice("no-half", "Factor ½ left out", "The ½ before ‖w‖² is missing."),
        ),
        Mistake(
            lambda X, y, a: sum(a) - norm(a * y @ X) / 2,
            Advice("not-squared", "Length not squared", "D needs ‖w‖ squared."),
        ),
        Mistake(
            lambda X, y, a: sum(a) + norm(a * y @ X) ** 2 / 2,
            Advice(
                "term-added",
                "Second term added",
                "The second term is subtracted. Otherwise D would rise without limit.",
            ),
        ),
        Mistake(
            lambda X, y, a: a @ y - norm(a * y @ X) ** 2 / 2,
            Advice(
                "no-first-term",
                "Sum of multipliers left out",
                "The first term is missing, or includes the labels and so is 0. Add the plain αₖ.",
            ),
        ),
        Mistake(lambda X, y, a: sum(a) - norm(a @ X) ** 2 / 2, NO_LABELS),
    ],
)
