"""The solver of ps3-experiments: it hands the primal problem to Clarabel, a general QP solver.

minimise    ½‖w‖² + C Σ ξᵢ
subject to  yᵢ (w·xᵢ + b) + ξᵢ ≥ 1  and  ξᵢ ≥ 0
"""

import clarabel
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_matrix

from .language import _

TOLERANCE = 1e-12


def solve(X: ArrayLike, y: ArrayLike, C: float) -> tuple[np.ndarray, float, np.ndarray]:
    """(w, b, alpha) of the best line. A multiplier that should be 0 comes out tiny, but not 0."""
    X, y = _checked(X, y, C)
    n, d = X.shape
    # The unknowns are z = (w, b, ξ). Clarabel minimises ½ zᵀPz + q·z subject to Az ≤ h.
    P = np.diag(np.repeat([1.0, 0.0], [d, 1 + n]))
    q = np.repeat([0.0, C], [d + 1, n])
    A = -np.block([[y[:, None] * X, y[:, None], np.eye(n)], [np.zeros((n, d + 1)), np.eye(n)]])
    h = np.repeat([-1.0, 0.0], n)

    settings = clarabel.DefaultSettings()
    settings.verbose, settings.direct_solve_method = False, "qdldl"
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = TOLERANCE
    cones = [clarabel.NonnegativeConeT(2 * n)]
    found = clarabel.DefaultSolver(csc_matrix(P), q, csc_matrix(A), h, cones, settings).solve()
    if str(found.status) not in ("Solved", "AlmostSolved"):
        raise RuntimeError(_("the solver gave up ({status}); try a smaller C", status=found.status))
    return np.array(found.x[:d]), found.x[d], np.array(found.z[:n])


def _checked(X: ArrayLike, y: ArrayLike, C: float) -> tuple[np.ndarray, np.ndarray]:
    X, y = np.asarray(X, float), np.asarray(y, float)
    if X.ndim != 2 or y.shape != X.shape[:1]:
        raise ValueError(
            _("solve needs X (n, d) and y (n,), but got shapes {X} and {y}", X=X.shape, y=y.shape)
        )
    if set(y) != {-1, 1}:
        raise ValueError(_("solve needs labels -1 and +1, and at least one of each"))
    if not np.isfinite(X).all():
        raise ValueError(_("solve needs finite points, but X holds NaN or infinity"))
    if np.ndim(C) or not 0 < C < np.inf:
        raise ValueError(_("solve needs one positive number for C, but got {C}", C=C))
    return X, y
