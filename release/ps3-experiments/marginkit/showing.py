"""How a picture reaches the notebook: calmly whatever the student's code does, and with sliders."""

import html
import inspect
import io
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

import matplotlib.pyplot as plt
import numpy as np
from IPython import get_ipython
from IPython.display import Image, display
from IPython.utils.capture import capture_output

from . import guard, lettering
from .language import N_, _, translated
from .outcome import failure
from .plain import plain
from .wording import clip, show
from .yours import Answer, Waiting, answer_to, look_up

P = ParamSpec("P")
WIDGET = "application/vnd.jupyter.widget-view+json"
RUN_AGAIN = N_("Run this cell again to use the slider.")
NO_VALUES = N_("This picture waits for values that it can draw. {error}")
NO_FUNCTION = N_(
    "This picture waits for `{name}` to be a function. Run the cell with its `def` again."
)
ODD_VALUES = N_("This picture waits for values of the right type and shape from {names}.")
# A slider dies with its kernel. JupyterLab then puts an error in its place, as bare text.
DEAD_SLIDER = (
    ".jp-OutputArea:has(.marginkit-note) .jp-OutputArea-output.jupyter-widgets:not(:has(*))"
)


@dataclass(frozen=True)
class Slider:
    label: str  # in English; it is translated when it is shown
    start: float
    min: float = 0.0
    max: float = 100.0
    step: float = 0.1


def picture(draw: Callable[P, None]) -> Callable[P, None]:
    """Show what `draw` draws. Where the student's code is blank or fails, say so in one line."""

    @wraps(draw)
    def calmly(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            if any(value is ... for value in (*args, *kwargs.values())):
                raise NotImplementedError
            with lettering.with_fonts(), _showing_figures(), guard.few_lines():
                draw(*args, **kwargs)
        except Waiting as reason:
            print(reason)
        except NotImplementedError:
            print(_("This picture waits for the exercises that it uses."))
        except (Exception, SystemExit) as error:
            print(_(NO_VALUES, error=failure(error).text))

    return calmly


def of_notebook(**sliders: Slider) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Make a picture whose arguments may be names in the notebook, such as "band_width".

    The names are looked up at each drawing, so a misspelt one raises nothing and a slider draws
    the latest code. Each slider supplies the keyword of its name. A call may add these:

    after       the names of answers that the picture would give away. It waits for them.
    prediction  the name of a prediction. The picture waits for it, and repeats it.
    asked       {what is shown: the names of the answers that ask for it}. The picture's function
                gets, as `asked`, those keys with an answer that is still blank.
    """

    def decorate(draw: Callable[..., None]) -> Callable[..., None]:
        @wraps(draw)
        def from_names(
            *args: Any, after: Sequence[str] = (), prediction: str = "", **keywords: Any
        ) -> None:
            notebook = sys._getframe(1).f_globals

            @picture
            def at(*values: float) -> None:
                said = answer_to(prediction, notebook) if prediction else None
                for name in after:
                    answer_to(name, notebook)
                _draw(draw, args, keywords | dict(zip(sliders, values, strict=True)), notebook)
                if prediction:
                    words = said if isinstance(said, str) else str(show(plain(said)))
                    print(_("You predicted: {prediction}", prediction=clip(words)))

            if sliders:
                _under_sliders(at, list(sliders.values()))
            else:
                at()

        return from_names

    return decorate


def _draw(
    draw: Callable[..., None],
    args: Sequence[Any],
    keywords: Mapping[str, Any],
    notebook: Mapping[str, Any],
) -> None:
    given = [*args, *keywords.values()]
    if any(value is ... for value in given):
        raise NotImplementedError
    values = [look_up(argument, notebook) for argument in args]
    named = {key: look_up(argument, notebook) for key, argument in keywords.items()}
    if "asked" in named:
        named["asked"] = [
            shown
            for shown, answers in named["asked"].items()
            if any(notebook.get(name, ...) is ... for name in answers)
        ]
    signature = inspect.signature(draw)
    for parameter, value in signature.bind(*values, **named).arguments.items():
        if signature.parameters[parameter].annotation is Answer and not callable(value):
            raise Waiting(_(NO_FUNCTION, name=parameter))
    try:
        draw(*values, **named)
    except (Waiting, NotImplementedError):
        raise
    except Exception as error:
        names = [value.name for value in values if isinstance(value, Answer)]
        names += [argument for argument in given if isinstance(argument, str)]
        if not names:
            raise
        listed = ", ".join(f"`{name}`" for name in dict.fromkeys(names))
        raise Waiting(_(ODD_VALUES, names=listed)) from error


@contextmanager
def _showing_figures() -> Iterator[None]:
    """Show the figures that the block makes, unless it raises."""
    before = set(plt.get_fignums())
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
            if not get_ipython():
                plt.show()
                return
            # IPython would print a traceback for a figure that it fails to render.
            for number in sorted(set(plt.get_fignums()) - before):
                png = io.BytesIO()
                plt.figure(number).savefig(png, format="png", facecolor="white")
                display(Image(png.getvalue()))
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)


def slider(draw: Callable[[Any], None], label: str, start: float, **scale: float) -> None:
    """Show `draw(value)` under a slider, whose `scale` is its `min`, `max` and `step`."""
    _under_sliders(draw, [Slider(label, start, **scale)])


def _under_sliders(draw: Callable[..., None], sliders: Sequence[Slider]) -> None:
    """Show sliders, and below them a picture that is an ordinary output, so that it is saved."""
    starts = [one.start for one in sliders]
    with capture_output() as first:
        draw(*starts)
    if not first.outputs:
        print(first.stdout, end="")
        return
    try:
        import ipywidgets
    except ImportError:
        first.show()
        print(_("Install ipywidgets to move this picture with a slider."))
        return
    controls = [
        ipywidgets.FloatSlider(
            one.start,
            min=one.min,
            max=one.max,
            step=one.step,
            description=translated(one.label),
            continuous_update=False,
            readout_format=".2f" if one.step % 1 else ".0f",
            style={"description_width": "initial"},
        )
        for one in sliders
    ]
    view = {"model_id": ipywidgets.VBox(controls).model_id, "version_major": 2, "version_minor": 0}
    display({WIDGET: view, "text/plain": _(RUN_AGAIN)}, raw=True)
    handles = [display(bundle, raw=True, display_id=True) for bundle in _note_and_picture(first)]

    def redraw(change: Any) -> None:
        with capture_output() as drawn:
            draw(*(round(control.value, 9) for control in controls))
        for handle, bundle in zip(handles, _note_and_picture(drawn), strict=True):
            handle.update(bundle, raw=True)

    for control in controls:
        control.observe(redraw, "value")


def _style() -> str:
    """Return the style that puts our sentence in place of a dead slider's error."""
    words = "".join(f"\\{ord(one):x} " if one in "'\\<\n" else one for one in _(RUN_AGAIN))
    return (
        f"<style>{DEAD_SLIDER} {{font-size: 0}} {DEAD_SLIDER}::after"
        f" {{content: '{words}'; font-size: var(--jp-ui-font-size1)}}</style>"
    )


def _note_and_picture(drawn: Any) -> list[dict[str, Any]]:
    text = drawn.stdout.rstrip()
    note = f'{_style()}<pre class="marginkit-note" style="margin: 0">{html.escape(text)}</pre>'
    image = drawn.outputs[-1].data if drawn.outputs else {"text/plain": ""}
    return [{"text/html": note, "text/plain": text}, image]
