"""The pictures of ps3-experiments. None appears until the student's experiment has run."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from . import draw
from .data import two_clouds
from .language import N_
from .lettering import caption
from .showing import Slider, of_notebook
from .solver import solve
from .wording import clip
from .yours import Answer

STD_BEFORE, STD_LARGEST = 0.42, 1.0
REACH = (-3.0, -3.0), (6.0, 5.0)  # the corners of the area in which a new point can be moved


def _band(ax: Axes, X: np.ndarray, y: np.ndarray, line: Sequence[Any], around: ArrayLike) -> None:
    draw.frame(ax, around, pad=0.7)
    draw.points(ax, X, y)
    draw.band(ax, line[0], line[1])


def _support(ax: Axes, X: np.ndarray, indices: np.ndarray) -> str:
    """Ring the support vectors, and name them for the title: labels would hide each other."""
    draw.rings(ax, X[indices], caption("support vector"))
    return caption("support vectors {indices}", indices=clip(", ".join(map(str, indices)), 30))


def _before(ax: Axes, line: Sequence[Any]) -> None:
    draw.line(
        ax, line[0], line[1], color=draw.GREEN, linewidth=6, alpha=0.3, label=caption("line before")
    )


def _mark(ax: Axes, point: ArrayLike, marker: str, label: str) -> None:
    first, second = np.ravel(point)
    ax.scatter(first, second, s=120, marker=marker, color=draw.INK, label=label, zorder=5)


def _table(ax: Axes, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    ax.table(rows, colLabels=heads, cellLoc="center", loc="upper center").scale(1, 2.4)
    ax.set_axis_off()


def _equation(line: Sequence[Any]) -> str:
    (first, second), b = line[:2]
    return f"w = ({first:.4f}, {second:.4f}), b = {b:.4f}"


def _degrees(w: ArrayLike) -> float:
    first, second = np.ravel(w)
    return float(np.degrees(np.arctan2(second, first)))


def _reading(value: float, is_asked: bool) -> str:
    return "?" if is_asked else f"{value:.4f}"


def _fit(
    ax: Axes, inspect_fit: Answer, X: np.ndarray, y: np.ndarray, C: float, around: Any
) -> tuple[float, str]:
    """Draw the solver's band. Return the smallest functional margin, and the support vectors."""
    smallest, support = inspect_fit(X, y, C)
    _band(ax, X, y, solve(X, y, C), around)
    return smallest, _support(ax, X, np.asarray(support, int))


@of_notebook()
def inspected(
    inspect_fit: Answer, X: np.ndarray, y: np.ndarray, C: float, asked: Collection[str] = ()
) -> None:
    (ax,) = draw.panels(width=5.6, height=5.2)
    smallest, support = _fit(ax, inspect_fit, X, y, C, around=X)
    margin = _reading(smallest, "margin" in asked)
    title = caption("Your smallest functional margin {margin}", margin=margin)
    ax.set_title(f"{title}\n{support}")
    draw.legend([ax])


@of_notebook(std=Slider(N_("deviation"), 0.75, min=STD_BEFORE, max=STD_LARGEST, step=0.01))
def spreading(inspect_fit: Answer, C: float, *, std: float, asked: Collection[float] = ()) -> None:
    axes, around = draw.panels(2, width=4, height=5.8), two_clouds(STD_LARGEST)[0]
    titles = N_("Before: deviation {std:g}"), N_("After: deviation {std:g}")
    for ax, title, value in zip(axes, titles, (STD_BEFORE, std), strict=True):
        smallest, support = _fit(ax, inspect_fit, *two_clouds(value), C, around)
        reading = _reading(smallest, value in asked)
        margin = caption("smallest functional margin {margin}", margin=reading)
        ax.set_title(f"{caption(title, std=value)}\n{margin}\n{support}")
    draw.legend(axes)


@of_notebook()
def spread(
    spread_experiment: Answer,
    centres: np.ndarray,
    noise: np.ndarray,
    y: np.ndarray,
    stds: Sequence[float],
    Cs: Sequence[float],
    asked: Collection[float] = (),
) -> None:
    fine = np.union1d(stds, np.linspace(min(stds), max(stds), 59))
    runs = [spread_experiment(centres, noise, y, fine, C) for C in Cs]
    left, right = draw.panels(2, height=3.6)
    heads = [f"C = {C:,g}" for C in Cs]
    for run, head, dashes in zip(runs, heads, ("-", "--"), strict=True):
        left.plot(fine, run, dashes, label=head)
    left.axhline(0, color=draw.GREY, linewidth=1)
    left.set(
        xlabel=caption("standard deviation"), ylabel=caption("your smallest functional margin")
    )
    left.legend(loc="lower left")
    shown = np.searchsorted(fine, stds)
    rows = [
        [f"{fine[k]:.2f}", *(_reading(run[k], fine[k] in asked) for run in runs)] for k in shown
    ]
    _table(right, [caption("deviation"), *heads], rows)


@of_notebook()
def gaps(
    grid_experiment: Answer, X: np.ndarray, y: np.ndarray, counts: Sequence[int], C: float
) -> None:
    # A right scan can be slow. A small run shows how much time the whole experiment needs.
    grid_experiment(X, y, [min(counts)], C)
    found = grid_experiment.for_more_work(sum(counts) / min(counts))(X, y, list(counts), C)
    left, right = draw.panels(2, width=5, height=3.8)
    bars = left.bar([f"{count:,}" for count in counts], found, color=draw.BLUE, log=True)
    left.bar_label(bars, fmt="%.3e", padding=2)
    left.margins(y=0.12)
    left.set(
        xlabel=caption("directions"),
        ylabel=caption("your gap (log scale)"),
        title=caption("The gap of each grid"),
    )

    best, finest = _degrees(solve(X, y, C)[0]), counts[-3:]
    for row, count in enumerate(finest):
        angles = np.linspace(0, 360, count + 1)
        right.plot(angles, np.full(count + 1, row), "|", markersize=16, color=draw.BLUE)
    label = caption("the solver's w: {degrees:.3f}°", degrees=best)
    right.axvline(best, color=draw.ORANGE, linestyle="--", label=label)
    right.set_yticks(range(len(finest)), [f"{count:,}" for count in finest])
    right.set(xlim=(best - 0.5, best + 0.9), ylim=(len(finest) - 0.5, -0.8))
    right.set(
        xlabel=caption("angle, in degrees"),
        ylabel=caption("directions"),
        title=caption("The grids, close up"),
    )
    right.legend(loc="upper right")


@of_notebook()
def added(
    add_point: Answer,
    X: np.ndarray,
    y: np.ndarray,
    places: Sequence[Sequence[float]],
    C: float,
    asked: Collection[Sequence[float]] = (),
) -> None:
    """Each of `places` gets a point of class +1, in a panel of its own."""
    _with_new_points(add_point, X, y, places, C, asked, around=[*X, *places])


@of_notebook(
    first=Slider(N_("first coordinate"), 2, min=REACH[0][0], max=REACH[1][0], step=0.1),
    second=Slider(N_("second coordinate"), -2, min=REACH[0][1], max=REACH[1][1], step=0.1),
)
def moving(
    add_point: Answer,
    X: np.ndarray,
    y: np.ndarray,
    C: float,
    *,
    first: float,
    second: float,
    asked: Collection[Sequence[float]] = (),
) -> None:
    """Draw the best line before and after a point of class +1 is put where the sliders say."""
    _with_new_points(add_point, X, y, [(first, second)], C, asked, around=[*X, *REACH])


def _with_new_points(
    add_point: Answer,
    X: np.ndarray,
    y: np.ndarray,
    places: Sequence[Sequence[float]],
    C: float,
    asked: Collection[Sequence[float]],
    around: ArrayLike,
) -> None:
    fits = [add_point(X, y, np.array(place, float), 1.0, C) for place in places]
    before = solve(X, y, C)
    axes = draw.panels(1 + len(places), width=3.9, height=4.8)
    for ax, place, fit in zip(axes, [None, *places], [before, *fits], strict=True):
        _band(ax, X, y, fit, around)
        support = _support(
            ax, np.array([*X, place] if place else X), np.round(fit[2], 6).nonzero()[0]
        )
        title = caption("Before")
        if place:
            _before(ax, before)
            _mark(ax, place, "*", caption("new point"))
            is_asked = tuple(place) in asked
            point, alpha = f"({place[0]:g}, {place[1]:g})", _reading(fit[2][-1], is_asked)
            title = caption("With {point}: its α is {alpha}", point=point, alpha=alpha)
            support = caption("support vectors {indices}", indices="?") if is_asked else support
        ax.set_title(f"{title}\n{_equation(fit)}\n{support}", fontsize="medium")
    draw.legend(axes)


@of_notebook()
def disturbed(
    delete_point: Answer,
    nudge_point: Answer,
    X: np.ndarray,
    y: np.ndarray,
    delete: int,
    nudge: int,
    step: Sequence[float],
    C: float,
    asked: Collection[str] = (),
) -> None:
    without = delete_point(X, y, delete, C)
    moved = nudge_point(X, y, nudge, np.array(step, float), C)
    before = solve(X, y, C)
    lines = {
        N_("Before: w at {degrees}°"): before,
        N_("Point {delete} deleted: w at {degrees}°"): without,
        N_("Point {nudge} moved: w at {degrees}°"): moved,
    }
    axes = draw.panels(3, width=3.9, height=5)
    nudged = X.copy()
    nudged[nudge] += step
    for ax, (title, line), shown in zip(axes, lines.items(), (X, X, nudged), strict=True):
        _band(ax, shown, y, line, around=X)
        degrees, equation = f"{_degrees(line[0]):.3f}", _equation(line)
        if "turn" in asked and shown is nudged:
            degrees, equation = "?", ""
        heading = caption(title, delete=delete, nudge=nudge, degrees=degrees)
        ax.set_title(f"{heading}\n{equation}", size="medium")
    for ax in axes[1:]:
        _before(ax, before)
    _mark(axes[1], X[delete], "x", caption("deleted"))
    _mark(axes[2], X[nudge], "+", caption("moved from"))
    _mark(axes[2], nudged[nudge], "*", caption("moved to"))
    draw.legend(axes)


@of_notebook()
def held_out(
    held_out_experiment: Answer,
    X: np.ndarray,
    y: np.ndarray,
    X_test: np.ndarray,
    y_test: np.ndarray,
    Cs: Sequence[float],
) -> None:
    rows = held_out_experiment(X, y, X_test, y_test, np.array(Cs))
    axes = draw.panels(len(Cs), width=3, height=4.7)
    for ax, C, (width, errors) in zip(axes, Cs, rows, strict=True):
        _band(ax, X, y, solve(X, y, C), around=X)
        title = N_("C = {C:g}: width {width:.3f}\n{errors:g} errors in {count:,} held out")
        numbers = {"C": C, "width": width, "errors": errors, "count": len(y_test)}
        ax.set_title(caption(title, **numbers), size="medium")
        ax.label_outer()
    draw.legend(axes)
