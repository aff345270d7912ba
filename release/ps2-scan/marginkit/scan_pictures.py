"""The pictures of ps2-scan. Every margin and intercept in them comes from the student's code."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from . import draw
from .language import N_, _
from .lettering import caption
from .showing import Slider, of_notebook
from .yours import Answer, Waiting

ODD_SHAPE = N_("This picture waits for `{name}` to return the shape {expected}, not {got}.")


def _clouds(ax: Axes, X: np.ndarray, y: np.ndarray) -> None:
    draw.frame(ax, X, pad=0.7)
    draw.points(ax, X, y)


def _strip(ax: Axes, u: np.ndarray, b: float, margin: float, label: str) -> None:
    """The line u·x + b = 0, with an edge at the distance `margin` on either side."""
    draw.line(ax, u, b, label=label)
    for side in (-margin, margin):
        draw.line(ax, u, b + side, linestyle=":", linewidth=1)


@of_notebook()
def claim(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> None:
    (ax,) = draw.panels(width=5.2)
    _clouds(ax, X, y)
    draw.band(ax, w, b)
    ax.set_title(caption("The solver's claim: no empty band is wider"))
    ax.legend(loc="lower left", fontsize="small")


@of_notebook(factor=Slider(N_("factor"), 2, min=0.25, max=4, step=0.25))
def scaling(
    scaling_table: Answer,
    X: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    b: float,
    factors: Sequence[float],
    *,
    factor: float,
) -> None:
    shown = np.unique([*factors, factor])
    rows = scaling_table(X, y, w, b, shown)
    cells = [
        [f"{c:g}", f"{length:.4f}", f"{smallest:.4f}", f"{width:.4f}", f"{errors:g}"]
        for c, (length, smallest, width, errors) in zip(shown, rows, strict=True)
    ]
    left, right = draw.panels(2, width=5)
    _clouds(left, X, y)
    draw.band(left, factor * w, factor * b)
    left.set_title(caption("The band at the factor {factor:g}", factor=factor))
    left.legend(loc="lower left", fontsize="small")
    heads = [
        caption("factor"),
        "‖w‖",
        caption("smallest\nmᵢ"),
        caption("band\nwidth"),
        caption("errors"),
    ]
    table = right.table(cells, colLabels=heads, cellLoc="center", loc="upper center")
    table.scale(1, 2.6)
    for column in range(len(heads)):
        table[1 + list(shown).index(factor), column].set_facecolor("#e4e4e4")
    right.set_title(caption("Your table"))
    right.set_axis_off()


@of_notebook()
def spokes(directions: Answer, n: int) -> None:
    grid = np.asarray(directions(n), float)
    if grid.shape != (n, 2):
        raise Waiting(_(ODD_SHAPE, name=directions.name, expected=(n, 2), got=grid.shape))
    (ax,) = draw.panels()
    draw.frame(ax, [(0, 0)], pad=1.4)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=draw.GREY, linestyle=":"))
    for k, (across, up) in enumerate(grid):
        draw.arrow(ax, (0, 0), (across, up), "")
        ax.text(1.17 * across, 1.17 * up, str(k), ha="center", va="center", clip_on=True)
    ax.set_title(caption("Your {count} directions, by row", count=n))


@of_notebook()
def tent(rising: Sequence[float], falling: Sequence[float]) -> None:
    """Lines of slope +1 and -1, each given by its height at b = 0."""
    b = np.linspace(-1, 2.5, 351)
    up, down = np.add.outer(b, rising), np.add.outer(-b, falling)
    (ax,) = draw.panels(width=7.2, height=3.8)
    ax.plot(b, up, color=draw.BLUE, linewidth=1)[0].set_label(caption("a point of class +1"))
    ax.plot(b, down, "--", color=draw.ORANGE, linewidth=1)[0].set_label(
        caption("a point of class −1")
    )
    lowest = np.hstack([up, down]).min(axis=1)
    ax.plot(b, lowest, color=draw.INK, linewidth=3, label=caption("γ(b), the lowest"))
    ax.axhline(0, color=draw.GREY, linewidth=1)
    ax.set(
        xlabel=caption("intercept b"),
        ylabel=caption("functional margin"),
        xlim=(b[0], b[-1]),
        ylim=(-0.8, 3),
    )
    ax.set_title(caption("The best intercept is at the peak of γ(b)"))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


@of_notebook(degrees=Slider(N_("angle of u"), 66, min=0, max=360, step=3))
def turning(best_intercept: Answer, X: np.ndarray, y: np.ndarray, *, degrees: float) -> None:
    def unit(angle: float) -> np.ndarray:
        turned = np.exp(1j * np.radians(angle))
        return np.array([turned.real, turned.imag])

    u, angles = unit(degrees), np.arange(0, 361, 3)
    margin, b = best_intercept(X, y, u)
    landscape = np.array([best_intercept(X, y, unit(angle))[0] for angle in angles.tolist()])
    left, right = draw.panels(2, width=5)
    _clouds(left, X, y)
    _strip(left, u, b, margin, caption("your line"))
    draw.arrow(left, -b * u, (1 - b) * u, "u")
    title = N_("{degrees:g}°: your margin is {margin:.3f}, with b = {b:.3f}")
    left.set_title(caption(title, degrees=degrees, margin=margin, b=b))
    left.legend(loc="lower left", fontsize="small")
    right.plot(angles, landscape, color=draw.BLUE)
    shade: dict[str, Any] = {"color": draw.GREEN, "alpha": 0.2, "label": caption("no errors")}
    right.fill_between(angles, np.maximum(landscape, 0), **shade)
    right.plot(degrees, margin, "o", color=draw.INK, label=caption("the line on the left"))
    right.axhline(0, color=draw.GREY, linewidth=1)
    right.set(xlabel=caption("angle of u, in degrees"), ylabel=caption("your best margin"))
    right.set(xticks=range(0, 361, 90), xlim=(0, 360), title=caption("Margin against angle"))
    right.legend(loc="upper right")


@of_notebook()
def scanned(
    scan: Answer, X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, counts: Sequence[int]
) -> None:
    # A right scan can be slow. The first, small run shows how much time the others need.
    found = [scan(X, y, counts[0])]
    found += [scan.for_more_work(count / counts[0])(X, y, count) for count in counts[1:]]
    axes = draw.panels(len(counts), width=3.6, height=4.1)
    for ax, count, (margin, u, intercept) in zip(axes, counts, found, strict=True):
        _clouds(ax, X, y)
        draw.line(ax, w, b, color=draw.GREEN, linewidth=7, alpha=0.25, label=caption("the solver"))
        _strip(ax, u, intercept, margin, caption("your scan"))
        ax.set_title(caption("{count} directions: margin {margin:.6f}", count=count, margin=margin))
    draw.legend(axes)
