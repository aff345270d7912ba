"""The reference's speed, as ratios to its peers in the same run."""

import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

import maxmargin
from marginkit.data import two_clouds

Row = tuple[str, str, str, bool]

TOL = 1e-9
# Points, the most that `fit` may take as a multiple of SVC's time, how many sets each seed draws,
# and how many seeds there are.
SIZES = [(48, 2, 15, 5), (5000, 10, 3, 1)]
# A name, the distance between the clouds' centres in standard deviations, and C. The overlap is
# the share of points that even the ideal line gets wrong.
KINDS = [
    ("separable", 10, 1000),
    ("3% overlap", 3.76, 1),
    ("3% overlap", 3.76, 1000),
    ("20% overlap", 1.68, 1),
    ("20% overlap", 1.68, 1000),
    ("30% overlap", 1.05, 1),
]
# At a large C, SVC can need many millions of steps. Cutting it short only flatters it.
SVC_STEPS = 200_000


def rows() -> list[Row]:
    """What was measured, its target, the result, and whether the target is met."""
    return [scan_row()] + [fit_row(*size, *kind) for size in SIZES for kind in KINDS]


def seconds(call: Callable[[], object]) -> float:
    """The least CPU time of up to 20 calls, stopping once they have taken a tenth of a second."""
    times: list[float] = []
    while len(times) < 20 and sum(times) < 0.1:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def scan_row() -> Row:
    X, y = two_clouds()
    margins = []

    def try_every_break_point() -> None:
        for u in maxmargin.directions(720):
            heights = X @ u
            signed = y * heights
            midpoints = np.add.outer(heights[y > 0], heights[y < 0]) / 2
            margins.append(max((signed - y * middle).min() for middle in midpoints.flat))

    ratio = seconds(try_every_break_point) / seconds(partial(maxmargin.scan, X, y, 720))
    np.testing.assert_allclose(maxmargin.scan(X, y, 720).margin, max(margins))
    what = "reference scan, 720 directions, against trying every break point"
    return what, "at least 1,000× faster", f"{ratio:,.0f}× faster", ratio >= 1000


def fit_row(
    n: int, limit: int, n_sets: int, n_seeds: int, kind: str, distance: float, C: float
) -> Row:
    medians, worst, cut_short = [], 0.0, 0
    for seed in range(2718, 2718 + n_seeds):
        rng, ratios = np.random.default_rng(seed), []
        for _ in range(n_sets):
            y = rng.permutation(np.resize([1.0, -1.0], n))
            X = rng.normal(size=(n, 2)) + np.outer(y, [0.6, -0.8]) * distance / 2
            peer = SVC(kernel="linear", C=C, tol=TOL, max_iter=SVC_STEPS)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                theirs = seconds(partial(peer.fit, X, y))
            ratios.append(seconds(partial(maxmargin.fit, X, y, C, tol=TOL)) / theirs)
            cut_short += peer.fit_status_
        medians.append(statistics.median(ratios))
        worst = max(worst, *ratios)
    measured = f"{min(medians):.2f}× to {max(medians):.2f}× (medians of {n_sets} sets"
    measured += f"; seeds: {n_seeds}; worst set {worst:.2f}×"
    measured += f"; SVC stopped unconverged on {cut_short})" if cut_short else ")"
    what = f"reference SMO, {n:,} points, {kind}, C = {C}"
    return what, f"at most {limit}× SVC's time", measured, max(medians) <= limit


if __name__ == "__main__":
    for what, target, measured, met in rows():
        print(f"{what}: {measured}; target {target}: {'met' if met else 'MISSED'}")
