"""The pictures of ps1-margins. Every margin and width in them comes from the student's code."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from . import draw
from .data import four_points, three_points, two_clouds
from .language import N_
from .lettering import caption
from .showing import Slider, of_notebook
from .yours import Answer, Waiting

Lines = Mapping[str, tuple[ArrayLike, float]]


def _foot(w: np.ndarray, b: float, near: np.ndarray) -> np.ndarray:
    """Return the point of the line that is closest to `near`."""
    return near - (w @ near + b) / (w @ w) * w if w.any() else near


def _normal(w: ArrayLike, b: float, around: ArrayLike) -> Axes:
    """A line, with w standing on it near `around`."""
    (ax,) = draw.panels(width=5.2)
    normal, centre = np.asarray(w, float), np.asarray(around, float)
    foot = _foot(normal, b, centre)
    draw.frame(ax, [centre, foot], pad=3)
    draw.line(ax, normal, b, label="w·x + b = 0")
    draw.arrow(ax, foot, foot + normal * min(1, 2.5 / np.hypot(*normal)), "w")
    return ax


def _wanted(ax: Axes, slope: float, intercept: float) -> None:
    x = np.array(ax.get_xlim())
    style: dict[str, Any] = {"color": draw.ORANGE, "linewidth": 7, "alpha": 0.3, "zorder": 1}
    ax.plot(x, slope * x + intercept, label=f"y = {slope:g}x + {intercept:g}", **style)
    ax.legend(loc="lower right")


def _data(ax: Axes, X: np.ndarray, y: np.ndarray, pad: float = 1.0) -> None:
    draw.frame(ax, X, pad)
    draw.points(ax, X, y)


@of_notebook()
def normal(w: ArrayLike, b: float) -> None:
    ax = _normal(w, b, (0, b))
    ax.set_title(caption("w is at a right angle to its line"))
    ax.legend(loc="lower right")


@of_notebook()
def converted(line_to_hyperplane: Answer, slope: float, intercept: float) -> None:
    w, b = line_to_hyperplane(slope, intercept)
    ax = _normal(w, b, (0, intercept))
    _wanted(ax, slope, intercept)
    ax.set_title(caption("Your line should lie on the thick one"))


@of_notebook()
def rewritten(w: ArrayLike, b: float, direction: ArrayLike) -> None:
    ax = _normal(w, b, (0, 1))
    along = np.asarray(direction, float)
    draw.arrow(ax, (0, 1), (0, 1) + 2 * along / np.hypot(*along), caption("direction"), draw.BLUE)
    _wanted(ax, -0.5, 1)
    ax.set_title(caption("Your w · direction = {product:.3g}", product=np.dot(w, along) + 0.0))


@of_notebook()
def margins(functional_margins: Answer, w: ArrayLike, b: float) -> None:
    X, y = four_points()
    values = functional_margins(X, y, np.array(w, float), b)
    (ax,) = draw.panels(width=5.2)
    _data(ax, X, y)
    draw.line(ax, w, b)
    normal = np.array(w, float)
    foot = _foot(normal, b, X.mean(axis=0))
    draw.arrow(ax, foot, foot + normal / np.hypot(*normal), "w")
    for point, value in zip(X, values, strict=True):
        ax.annotate(f"m = {value:.3g}", point, (0, 8), textcoords="offset points", ha="center")
    ax.set_title(caption("Your functional margin of each point"))
    ax.legend(loc="upper left")


@of_notebook(degrees=Slider(N_("angle of w"), 70, min=0, max=360, step=5))
def turning(count_errors: Answer, geometric_margin: Answer, *, degrees: float) -> None:
    w = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    errors = count_errors(*two_clouds(), w, 0.0)
    margin = geometric_margin(*two_clouds(), w, 0.0)
    (ax,) = draw.panels(width=5.2)
    _data(ax, *two_clouds(), pad=0.6)
    draw.line(ax, w, 0)
    draw.arrow(ax, (0, 0), w, "w")
    title = N_("{degrees:g}°: errors {errors:g}, geometric margin {margin:.3f}")
    ax.set_title(caption(title, degrees=degrees, errors=errors, margin=margin))
    ax.legend(loc="lower right")


def _step(w: ArrayLike, b: float, x1: ArrayLike, x2: ArrayLike, title: str) -> None:
    (ax,) = draw.panels(width=5.2)
    ends = np.array([x1, x2], float)
    draw.frame(ax, ends, pad=0.9)
    draw.band(ax, w, b)
    draw.arrow(ax, ends[0], ends[1], "")
    draw.note(ax, (3 * ends[0] + ends[1]) / 4, "λw", draw.GREEN)  # clear of the middle line
    ax.scatter(*ends.T, color=draw.INK, zorder=3)
    draw.note(ax, ends[0], "x₁")
    draw.note(ax, ends[1], "x₂")
    ax.set_title(title)


@of_notebook()
def crossing(w: ArrayLike, b: float, x1: ArrayLike, x2: ArrayLike) -> None:
    _step(w, b, x1, x2, caption("From the edge −1 to the edge +1, along w"))


@of_notebook()
def stepped(step_across: Answer, w: ArrayLike, b: float, x1: ArrayLike) -> None:
    lam, x2 = step_across(np.array(x1, float), np.array(w, float))
    _step(w, b, x1, x2, caption("Your λ = {lam:.3g}: x₂ should be on the far edge", lam=lam))


@of_notebook(scale=Slider(N_("scale"), 2, min=0.25, max=4, step=0.25))
def rescaling(band_width: Answer, w: ArrayLike, b: float, *, scale: float) -> None:
    width = band_width(scale * np.array(w, float))
    (ax,) = draw.panels(width=5.2)
    _data(ax, *two_clouds(), pad=0.6)
    draw.band(ax, scale * np.array(w, float), scale * b)
    title = N_("w and b times {scale:g}: your band width is {width:.3f}")
    ax.set_title(caption(title, scale=scale, width=width))
    ax.legend(loc="lower right")


@of_notebook()
def candidates(lines: Lines) -> None:
    (ax,) = draw.panels(width=5.2)
    _data(ax, *four_points())
    for (name, (w, b)), dashes in zip(lines.items(), ("-", "--", "-."), strict=True):
        draw.line(ax, w, b, linestyle=dashes, label=name)
    ax.set_title(caption("Three lines without an error"))
    ax.legend(loc="upper right", fontsize="small")


@of_notebook()
def bands(canonical_scale: Answer, band_width: Answer, lines: Lines) -> None:
    """Draw each line with its band at the canonical scale, and print the widths."""
    if any(part is ... for line in lines.values() for part in line):
        raise NotImplementedError
    axes = _four_point_panels(lines)
    for ax, (name, (w, b)) in zip(axes, lines.items(), strict=True):
        _measured_band(ax, name, canonical_scale, band_width, w, b)
    draw.legend(axes)


@of_notebook()
def compared(canonical_scale: Answer, lines: Lines) -> None:
    """Draw each line with its band at the canonical scale, without a number."""
    axes = _four_point_panels(lines)
    for ax, (name, (w, b)) in zip(axes, lines.items(), strict=True):
        draw.band(ax, *canonical_scale(*four_points(), np.array(w, float), b))
        ax.set_title(caption("The band of {name}", name=name))
    draw.legend(axes)


@of_notebook()
def own_line(
    functional_margins: Answer,
    canonical_scale: Answer,
    band_width: Answer,
    w: ArrayLike,
    b: float,
    line_c: tuple[ArrayLike, float],
) -> None:
    """Draw line C beside the student's line, which may make errors."""
    X, y = four_points()
    wrong = np.asarray(functional_margins(X, y, np.array(w, float), b), float) <= 0
    left, right = _four_point_panels({"C": line_c, "yours": (w, b)})
    _measured_band(left, "C", canonical_scale, band_width, *line_c)
    if wrong.any():
        draw.line(right, w, b)
        draw.rings(right, X[wrong], caption("error"))
        right.set_title(caption("yours: errors on {count} of 4 points", count=wrong.sum()))
    else:
        _measured_band(right, caption("yours"), canonical_scale, band_width, w, b)
    draw.legend([left, right])


def _four_point_panels(lines: Lines) -> list[Axes]:
    """Return a panel for each line, all with one frame that every line passes through."""
    X, y = four_points()
    feet = [_foot(np.array(w, float), b, X.mean(axis=0)) for w, b in lines.values()]
    axes = draw.panels(len(lines), width=3.3, height=3.9)
    for ax in axes:
        draw.frame(ax, [*X, *feet], pad=1 + 0.1 * np.ptp(feet, axis=0).max())
        draw.points(ax, X, y)
    return axes


def _measured_band(
    ax: Axes, name: str, canonical_scale: Answer, band_width: Answer, w: ArrayLike, b: float
) -> None:
    """Draw a line's band with its width, or the line alone if it has no canonical scale."""
    try:
        w, b = canonical_scale(*four_points(), np.array(w, float), b)
    except Waiting as reason:
        if not isinstance(reason.__cause__, ValueError):
            raise
        draw.line(ax, w, b)
        ax.set_title(caption("{name}: no canonical scale", name=name))
        return
    draw.band(ax, w, b)
    width = band_width(np.array(w, float))
    ax.set_title(caption("{name}: width {width:.4f}", name=name, width=width))


@of_notebook()
def programme(primal_objective: Answer, constraints: Answer, w: ArrayLike, b: float) -> None:
    scales, normal = np.linspace(0, 1.5, 151), np.array(w, float)
    objective = [primal_objective(c * normal) for c in scales]
    worst = np.array([max(constraints(*four_points(), c * normal, c * b)) for c in scales])
    (ax,) = draw.panels(width=6, height=3.6)
    ax.plot(scales, objective, color=draw.BLUE, label=caption("your objective"))
    ax.plot(scales, worst, "--", color=draw.ORANGE, label=caption("your largest constraint"))
    ax.axhline(0, color=draw.GREY, linewidth=1)
    shade: dict[str, Any] = {
        "color": draw.GREEN,
        "alpha": 0.1,
        "label": caption("all constraints hold"),
    }
    ax.fill_between(scales, 0, 1, where=worst <= 0, transform=ax.get_xaxis_transform(), **shade)
    ax.set(
        xlabel=caption("factor on w and b"),
        title=caption("The best factor is the smallest that is allowed"),
    )
    ax.legend(loc="upper left")


@of_notebook(a=Slider(N_("multiplier a"), 0.25, min=0, max=1, step=0.05))
def penalties(lagrangian: Answer, *, a: float) -> None:
    """Draw the Lagrangian of the three points for w = (c, 0), b = 0 and α = (a, a, 0)."""
    X, y = three_points()
    alpha, lengths = np.array([a, a, 0]), np.linspace(0, 2.2, 45)
    heights = np.array([lagrangian(X, y, np.array([c, 0]), 0.0, alpha) for c in lengths], float)
    best = lengths[heights.argmin()]
    left, right = draw.panels(2, height=3.9)
    left.plot(lengths, heights, color=draw.BLUE)
    left.plot(
        best, heights.min(), "*", markersize=15, color=draw.ORANGE, label=caption("smallest L")
    )
    left.axvspan(1, 2.2, color=draw.GREEN, alpha=0.1, label=caption("all constraints hold"))
    left.set(
        xlim=(-0.05, 2.2), xlabel=caption("c, for w = (c, 0)"), ylabel=caption("your Lagrangian L")
    )
    left.set_title(caption("With a = {a:g}, L is smallest at c = {c:.2g}", a=a, c=best))
    draw.frame(right, [*X, (-2, -1)], pad=0.9)
    draw.points(right, X, y)
    if best:
        draw.band(right, [best, 0], 0)
        right.set_title(caption("The band of w = ({c:.2g}, 0)", c=best))
    else:
        right.set_title(caption("With w = 0 there is no band"))
    draw.legend([left, right])


@of_notebook()
def multipliers(w: ArrayLike, b: float, alpha: ArrayLike) -> None:
    X, y = three_points()
    (ax,) = draw.panels(width=5.6, height=3.9)
    _data(ax, X, y)
    draw.band(ax, w, b)
    draw.multipliers(ax, X, alpha)
    ax.set_title(caption("The best line, and the multiplier of each point"))
    draw.legend([ax])
