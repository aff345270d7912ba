"""Section 3 of ps1-margins: from a score to a distance."""

from functools import partial

from numpy.linalg import norm

import maxmargin as mm
from marginlab.exercises import Advice, Cases, Exercise, Mistake
from marginlab.exercises.draws import TOUCHING, separating, with_errors
from marginlab.exercises.examples import FAINT, IN_SPACE, MIXED, RIGHT

from .shared import in_space, square

geometric_margin = Exercise(
    "geometric_margin",
    reference=mm.geometric_margin,
    cases={
        "lines that separate": Cases(separating, partial(separating, dim=4), count=12),
        "lines that make errors": Cases(with_errors, in_space, square, *TOUCHING, count=15),
    },
    examples=[RIGHT, MIXED, FAINT, IN_SPACE],
    mistakes=[
        Mistake(
            lambda X, y, w, b: min(y * (X @ w + b)),
            Advice(
                "functional-margin",
                "Functional instead of geometric margin",
                "That is the smallest functional margin."
                " It doubles with w and b; a distance must not.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: min(y * (X @ w + b)) / (w @ w),
            Advice(
                "squared-norm",
                "Divided by the squared length",
                "You divide by ‖w‖². A distance needs the length of w itself.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: min(abs(X @ w + b)) / norm(w),
            Advice(
                "absolute-scores",
                "Distance to the nearest point",
                "That is the distance to the nearest point, on any side."
                " An error makes it negative.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: abs(min(y * (X @ w + b))) / norm(w),
            Advice(
                "sign-dropped",
                "Sign of the margin dropped",
                "Keep the sign: it shows whether the line makes errors.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: 2 * min(y * (X @ w + b)) / norm(w),
            Advice(
                "doubled",
                "Twice the margin",
                "That covers both sides of the line."
                " The geometric margin is measured from the line.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: 1 / norm(w),
            Advice(
                "assumes-canonical",
                "Smallest functional margin taken as 1",
                "You return 1/‖w‖, which ignores the points."
                " Start from the smallest functional margin.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: y * (X @ w + b) / norm(w),
            Advice(
                "no-minimum",
                "One distance for each point",
                "That is a distance for each point. The line's margin is that of its worst point.",
            ),
        ),
        Mistake(
            lambda X, y, w, b: min(y * (X @ w + b)) / norm([*w, b]),
            Advice(
                "b-in-norm",
                "b included in the length",
                "b is not part of the normal vector, so it does not belong in ‖w‖.",
            ),
        ),
    ],
)
