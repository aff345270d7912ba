"""What all pictures share. They draw the values that they are given, and compute no margin."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from numpy.typing import ArrayLike

from .language import N_, _
from .lettering import caption
from .showing import picture as picture
from .showing import slider as slider
from .yours import Waiting

BLUE, ORANGE, GREEN, INK, GREY = "#0072b2", "#d55e00", "#00805e", "#222222", "#8a8a8a"
NO_LINE = N_("This picture waits for a normal vector that is not 0: with w = 0 there is no line.")


def panels(count: int = 1, width: float = 4.6, height: float = 4.2) -> list[Axes]:
    layout = ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.08)
    axes = plt.subplots(1, count, figsize=(count * width, height), layout=layout)[1]
    return list(np.ravel(axes))


def frame(ax: Axes, around: ArrayLike, pad: float = 1.0) -> None:
    """Show the plane around some points, with right angles that look right."""
    low, high = np.min(around, axis=0) - pad, np.max(around, axis=0) + pad
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set(xlabel=caption("first coordinate"), ylabel=caption("second coordinate"))
    ax.grid(alpha=0.2)


def points(ax: Axes, X: np.ndarray, y: np.ndarray) -> None:
    """Filled triangles and hollow circles, so that the classes differ without colour."""
    ax.scatter(*X[y > 0].T, marker="^", color=BLUE, label=caption("label +1"), zorder=3)
    ax.scatter(
        *X[y < 0].T, facecolor="white", edgecolor=ORANGE, label=caption("label −1"), zorder=3
    )


def rings(ax: Axes, X: np.ndarray, label: str) -> None:
    ax.scatter(X[:, 0], X[:, 1], s=220, facecolor="none", edgecolor=INK, label=label, zorder=4)


def line(ax: Axes, w: ArrayLike, b: float, **style: Any) -> None:
    """The line w·x + b = 0, across a frame that is already set."""
    ax.plot(*_far_points(ax, w, b).T, **{"color": INK, **style})


def band(ax: Axes, w: ArrayLike, b: float, color: str = INK, **style: Any) -> None:
    """That line, with the strip between w·x + b = -1 and +1."""
    line(ax, w, b, color=color, **style)
    edges = [_far_points(ax, w, b + level) for level in (-1, 1)]
    for edge in edges:
        ax.plot(*edge.T, color=color, linestyle=":", linewidth=1)
    ax.fill(*np.vstack([edges[0], edges[1][::-1]]).T, color=color, alpha=0.08, linewidth=0)


def arrow(ax: Axes, start: ArrayLike, end: ArrayLike, text: str, color: str = GREEN) -> None:
    tail, head = np.asarray(start, float), np.asarray(end, float)
    props = {"arrowstyle": "-|>", "color": color, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", (head[0], head[1]), (tail[0], tail[1]), arrowprops=props).set_in_layout(False)
    note(ax, (tail + head) / 2, text, color)


def note(ax: Axes, at: ArrayLike, text: str, color: str = INK) -> None:
    x, y = np.asarray(at, float)
    ax.annotate(text, (x, y), xytext=(7, 7), textcoords="offset points", color=color)


def multipliers(ax: Axes, X: np.ndarray, alpha: ArrayLike) -> None:
    """Write each point's multiplier above it, on a disc whose area grows with it."""
    values = np.asarray(alpha, float)
    ax.scatter(X[:, 0], X[:, 1], s=1200 * values, color=GREEN, alpha=0.2, linewidth=0)
    for point, value in zip(X, values, strict=True):
        above = (0, 8 + 14 * value**0.5)
        ax.annotate(f"α = {value:g}", point, above, textcoords="offset points", ha="center")


def legend(axes: Sequence[Axes]) -> None:
    """Put one legend under all the panels, where it hides no point."""
    pairs = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in axes)
    handles = {label: handle for some in pairs for handle, label in some}
    columns = min(len(handles), 3 * len(axes))
    axes[0].figure.legend(
        handles.values(), handles, loc="outside lower center", ncols=columns, frameon=False
    )


def _far_points(ax: Axes, w: ArrayLike, b: float) -> np.ndarray:
    """Two points of a line beyond the frame, solved for along the axis that it follows best."""
    normal = np.asarray(w, float)
    if not normal.any():
        raise Waiting(_(NO_LINE))
    solved = int(abs(normal).argmax())
    ends = np.empty((2, 2))
    ends[:, 1 - solved] = np.add((ax.get_ylim(), ax.get_xlim())[solved], (-1, 1))
    ends[:, solved] = -(b + normal[1 - solved] * ends[:, 1 - solved]) / normal[solved]
    return ends
