"""The pictures of ps4-smo. Every weight, bound, step and limit in them is the student's own."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from . import draw
from .data import DataSet, three_points, two_clouds
from .language import N_
from .lettering import caption
from .showing import Slider, of_notebook
from .yours import Answer

STEPS_SHOWN = 20
SOLVER_SECONDS = 10.0
BEST_MARGIN, CLOSE_ENOUGH = 0.826002, 0.01  # of the two clouds; and a fraction of each number


def _six_points() -> DataSet:
    X = np.array([[1.0, 1.0], [2.5, 1.0], [1.5, 2.5], [-1.0, -1.0], [-2.5, 0.0], [-0.5, -2.0]])
    return X, np.repeat([1.0, -1.0], 3)


def _pair() -> DataSet:
    return np.array([[0.0, 0.0], [1.0, 1.0]]), np.array([-1.0, 1.0])


def _overlapping() -> DataSet:
    X, y = two_clouds(std=1.3)
    return X[1::2], y[1::2]


def _solution(ax: Axes, data: DataSet, w: Any, b: float, support: Any = None) -> None:
    X, y = data
    draw.frame(ax, X, pad=0.7)
    draw.points(ax, X, y)
    if np.any(w):
        draw.band(ax, w, b)
    if support is not None:
        draw.rings(ax, X[np.array(list(support), int)], caption("support vector"))
    draw.legend([ax])


@of_notebook()
def dual_example(a: float, w: Any, curve: Any, minimum: float) -> None:
    """Draw the three points with α = (a, a, 0), and D as the polynomial `curve` in a."""
    X, y = three_points()
    left, right = draw.panels(2, height=3.9)
    draw.frame(left, [*X, (-2, -1)], pad=0.9)
    draw.points(left, X, y)
    draw.band(left, w, 0)
    draw.multipliers(left, X, [a, a, 0])
    left.set_title(caption("a = {a:g} gives w = ({w1:g}, {w2:g})", a=a, w1=w[0], w2=w[1]))
    values, height = np.linspace(0, 1, 51), np.polyval(curve, a)
    right.plot(values, np.polyval(curve, values), color=draw.BLUE)
    right.axhline(minimum, color=draw.INK, linestyle="--", label=caption("½‖w‖² of the best line"))
    right.plot(a, height, "*", markersize=15, color=draw.ORANGE, label=f"D = {height:g}")
    right.set(
        xlabel=caption("a, for α = (a, a, 0)"),
        ylabel=caption("dual objective D"),
        ylim=(0, 1.2 * minimum),
    )
    right.set_title(caption("The largest D equals the smallest ½‖w‖²"))
    draw.legend([left, right])


@of_notebook()
def pulls(weights: Answer) -> None:
    alpha = np.array([0.3, 0.2, 0.0, 0.1, 0.4, 0.0])
    w = np.asarray(weights(*_six_points(), alpha), float)
    X, y = _six_points()
    (ax,) = draw.panels(width=5.2, height=4.6)
    draw.frame(ax, X, pad=1.2)
    draw.points(ax, X, y)
    draw.multipliers(ax, X, alpha)
    draw.arrow(ax, (0, 0), w, "")
    ax.annotate("w", (w[0], w[1]), (4, -10), textcoords="offset points", color=draw.GREEN)
    ax.set_title(caption("Your w should point towards the class +1"))
    draw.legend([ax])


def _squares(alpha_i: float, alpha_j: float) -> list[Axes]:
    """For C = 1, the square and the line of a pair with equal labels, then with opposite ones."""
    axes = draw.panels(2, width=3.7, height=4.4)
    titles = caption("Equal labels"), caption("Opposite labels")
    for ax, slope, title in zip(axes, (-1, 1), titles, strict=True):
        ax.set(xlim=(-0.3, 1.3), ylim=(-0.3, 1.3), aspect="equal", title=title)
        ax.set(xlabel=r"$\alpha_j$", ylabel=r"$\alpha_i$")
        ax.fill([0, 1, 1, 0], [0, 0, 1, 1], facecolor="#f0f0f0", edgecolor=draw.GREY)
        style: dict[str, Any] = {"color": draw.INK, "linestyle": "--", "linewidth": 1}
        ax.axline((alpha_j, alpha_i), slope=slope, label=caption("Σ αy unchanged"), **style)
        ax.scatter(alpha_j, alpha_i, color=draw.INK, zorder=3, label=caption("the pair now"))
    return axes


@of_notebook()
def squares() -> None:
    axes = _squares(0.2, 0.5)
    for ax in axes:
        ax.set(xticks=[0, 1], yticks=[0, 1], xticklabels=["0", "C"], yticklabels=["0", "C"])
    draw.legend(axes)


@of_notebook(alpha_i=Slider("αᵢ", 0.8, min=0, max=1, step=0.05))
def segments(pair_bounds: Answer, *, alpha_i: float) -> None:
    bounds = [pair_bounds(alpha_i, 0.5, y_i, 1.0, 1.0) for y_i in (1.0, -1.0)]
    axes = _squares(alpha_i, 0.5)
    for ax, (low, high), slope in zip(axes, bounds, (-1, 1), strict=True):
        ends = np.array([low, high], float)
        style: dict[str, Any] = {"color": draw.GREEN, "linewidth": 4, "solid_capstyle": "butt"}
        ax.plot(ends, alpha_i + slope * (ends - 0.5), label=caption("your segment"), **style)
        title = N_("{labels}: from {low:.2f} to {high:.2f}")
        ax.set_title(caption(title, labels=ax.get_title(), low=low, high=high))
    draw.legend(axes)


@of_notebook(C=Slider("C", 0.6, min=0.1, max=2, step=0.1))
def parabola(dual_objective: Answer, pair_bounds: Answer, pair_update: Answer, *, C: float) -> None:
    new = np.asarray(pair_update(*_pair(), np.zeros(2), 0, 1, C), float)
    low, high = pair_bounds(0.0, 0.0, -1.0, 1.0, C)
    values = np.linspace(-0.2, 2.2, 61)
    heights = [dual_objective(*_pair(), np.full(2, value)) for value in values]
    (ax,) = draw.panels(width=6, height=3.9)
    ax.plot(values, heights, color=draw.BLUE)
    ax.axvspan(low, high, color=draw.GREEN, alpha=0.1, label=caption("your bounds"))
    ax.plot(0, dual_objective(*_pair(), np.zeros(2)), "o", color=draw.INK, label=caption("before"))
    height = dual_objective(*_pair(), new)
    ax.plot(new[1], height, "*", markersize=15, color=draw.ORANGE, label=caption("after your step"))
    ax.set(xlabel=r"$\alpha_j$", ylabel=caption("your dual objective"))
    ax.set_title(caption("C = {C:g}: the step should end at the highest allowed point", C=C))
    draw.legend([ax])


@of_notebook()
def limits(intercept_limits: Answer) -> None:
    stages = {
        caption("Not optimal: a floor is above a ceiling"): [0, 0.1, 0, 0, 0.1, 0],
        caption("Optimal: one b meets every limit"): [0.25, 0, 0, 0.25, 0, 0],
    }
    found = [intercept_limits(*_six_points(), np.array(a, float), 1.0) for a in stages.values()]
    axes = draw.panels(2, width=4.2, height=3.9)
    kinds: list[Any] = [
        (caption("floor"), "-", draw.GREEN, 1),
        (caption("ceiling"), "--", draw.INK, -1),
    ]
    for ax, title, both in zip(axes, stages, found, strict=True):
        for values, (name, dashes, color, way) in zip(np.array(both, float), kinds, strict=True):
            (at,) = np.isfinite(values).nonzero()
            ax.hlines(values[at], at - 0.35, at + 0.35, color, dashes, label=name, linewidth=2)
            for k in at:
                draw.arrow(ax, (k, values[k]), (k, values[k] + 0.25 * way), "", color)
        ax.set(xlim=(-0.6, 5.6), ylim=(-1.4, 1.4), xlabel=caption("point"), ylabel="b", title=title)
        ax.grid(axis="y", alpha=0.2)
    draw.legend(axes)


@of_notebook(steps=Slider(N_("steps"), 3, min=1, max=STEPS_SHOWN, step=1))
def climbing(svm_fit: Answer, weights: Answer, dual_objective: Answer, *, steps: float) -> None:
    fits = [svm_fit(*_overlapping(), 0.3, max_steps=k) for k in range(1, STEPS_SHOWN + 1)]
    alphas = [np.zeros_like(_overlapping()[1]), *(np.array(fit[0], float) for fit in fits)]
    heights = [dual_objective(*_overlapping(), alpha) for alpha in alphas]
    k = round(steps)
    w = weights(*_overlapping(), alphas[k])
    left, right = draw.panels(2)
    _solution(left, _overlapping(), w, fits[k - 1][1])
    left.set_title(caption("Your band with max_steps = {steps}", steps=k))
    right.plot(heights, ".-", color=draw.BLUE)
    right.plot(k, heights[k], "*", markersize=15, color=draw.ORANGE)
    right.set(xlabel="max_steps", xticks=range(0, STEPS_SHOWN + 1, 5))
    right.set_title(caption("Your dual objective: {height:.4f}", height=heights[k]))
    right.grid(alpha=0.2)


@of_notebook(exponent=Slider("log₁₀ C", -1, min=-2, max=1, step=0.25))
def costs(svm_fit: Answer, weights: Answer, support_vectors: Answer, *, exponent: float) -> None:
    alpha, b, _ = replace(svm_fit, seconds=SOLVER_SECONDS)(*_overlapping(), 10**exponent)
    w = weights(*_overlapping(), np.array(alpha, float))
    support = support_vectors(np.array(alpha, float))
    (ax,) = draw.panels(width=5.2, height=4.6)
    _solution(ax, _overlapping(), w, b, support)
    ax.set_title(
        caption("C = {C:.3g}: {count} support vectors", C=10**exponent, count=len(support))
    )


@of_notebook()
def widest(
    svm_fit: Answer, weights: Answer, support_vectors: Answer, solution_margins: Answer
) -> None:
    alpha, b, n_iter = replace(svm_fit, seconds=SOLVER_SECONDS)(*two_clouds(), 1000.0)
    smallest, margin = solution_margins(*two_clouds(), np.array(alpha, float), b)
    w = weights(*two_clouds(), np.array(alpha, float))
    support = support_vectors(np.array(alpha, float))
    (ax,) = draw.panels(width=5.8, height=5)
    _solution(ax, two_clouds(), w, b, support)
    reached = np.allclose([smallest, margin], [1, BEST_MARGIN], rtol=CLOSE_ENOUGH, atol=0)
    if reached:
        verdict, color = caption("Your solver reached the optimum"), draw.GREEN
    else:
        verdict, color = caption("Your solver has not reached the optimum"), draw.ORANGE
    ax.figure.suptitle(verdict, color=color, weight="bold")
    title = N_(
        "Your 1/‖w‖ = {margin:.6f} (best: {best}), with n_iter = {n_iter}\n"
        "Your smallest functional margin = {smallest:.6f} (best: 1)"
    )
    numbers = {"margin": margin, "best": BEST_MARGIN, "n_iter": n_iter, "smallest": smallest}
    ax.set_title(caption(title, **numbers), size="medium")
