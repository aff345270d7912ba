"""A Matplotlib backend that draws nothing, and closes figures when Jupyter's inline one does.

Otherwise one cell's `plt.plot` would go into the figure of the cell before.
"""

import sys
from collections.abc import Callable
from typing import Any

BACKEND = f"module://{__name__}"
on_show: Callable[[Any], None] | None = None  # is given each figure that Jupyter would show


def show(*args: Any, **options: Any) -> None:
    if on_show:
        for figure in _open_figures():
            on_show(figure)
    close_all()


def is_open(value: Any) -> bool:
    return any(value is figure for figure in _open_figures())


def _open_figures() -> list[Any]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return [pyplot.figure(number) for number in pyplot.get_fignums()] if pyplot else []


def close_all() -> None:
    """Close the open figures, unless the notebook has chosen a backend that keeps them."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.get_fignums() and pyplot.get_backend() == BACKEND:
        pyplot.close("all")


def __getattr__(name: str) -> Any:
    """Give Matplotlib its canvas. An import at the top would slow assignments without figures."""
    if name != "FigureCanvas":
        raise AttributeError(name)
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    globals()[name] = FigureCanvasAgg  # pyplot goes on with a copy of this module's names
    return FigureCanvasAgg
