"""The student's functions and values, as a picture gets them from the notebook."""

import time
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import checks, guard
from .language import N_, _
from .outcome import failure
from .plain import Opaque, plain
from .wording import shortened, show

SECONDS = 5.0  # for one call
SECONDS_IF_STOPPED = 0.3  # where the check had to stop the function. It may end on other inputs
CALLS_IN_FULL = 10  # all calls of a function in one picture get this many times as long
LONGEST_WAIT = 600.0

NOT_DONE = N_("This picture waits for `{name}`: it, or a function that it calls, is not done.")
TOO_SLOW = N_("This picture waits for `{name}` to finish: it ran for {seconds:.0f} s.")
STOPPED = N_("This picture waits for `{name}` to finish. The check above had to stop it.")
RAISED = N_("This picture waits for `{name}`, which raised {error}")
NO_NUMBERS = N_("This picture waits for `{name}` to return numbers, not {got}.")
ODD_VALUE = N_("This picture waits for `{name}`, which is {got} now.")
NO_SUCH_NAME = N_(
    "This picture waits for `{name}`: nothing has that name. Check the spelling, and run its cell."
)
BLANK = N_("This picture waits for your answer in `{name}`.")


class Waiting(Exception):
    """A picture cannot be drawn yet. The text says what it waits for."""


@dataclass
class Answer:
    """A student's function. A call returns plain data, or raises Waiting."""

    name: str
    function: Callable[..., Any]
    seconds: float = SECONDS
    spent: float = 0.0
    was_stopped: bool = False  # by its check

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        limit = min(self.seconds, CALLS_IN_FULL * self.seconds - self.spent)
        limit = min(limit, SECONDS_IF_STOPPED) if self.was_stopped else limit
        start = time.monotonic()
        try:
            value = guard.within(limit, lambda: plain(self.function(*deepcopy(args), **keywords)))
        except NotImplementedError:
            raise Waiting(_(NOT_DONE, name=self.name)) from None
        except guard.TooSlow:
            if self.was_stopped:
                raise Waiting(_(STOPPED, name=self.name)) from None
            raise Waiting(_(TOO_SLOW, name=self.name, seconds=self.spent + limit)) from None
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise Waiting(_(RAISED, name=self.name, error=failure(error).text)) from error
        finally:
            self.spent += time.monotonic() - start
        if _lacks_numbers(value):
            raise Waiting(_(NO_NUMBERS, name=self.name, got=shortened(show(value), 60)))
        return value

    def for_more_work(self, times: float) -> "Answer":
        """Return this function with time for `times` the work that it has done so far."""
        return replace(self, seconds=min(SECONDS + 3 * times * self.spent, LONGEST_WAIT), spent=0)


def look_up(argument: Any, notebook: Mapping[str, Any]) -> Any:
    """Return what an argument of a picture stands for now.

    A string is a name in the notebook. A function stands for its latest definition there.
    """
    if isinstance(argument, str):
        value = answer_to(argument, notebook)
        if callable(value):
            return Answer(argument, value, was_stopped=checks.may_hang(argument, notebook))
        value = plain(value)
        if _lacks_numbers(value):
            raise Waiting(_(ODD_VALUE, name=argument, got=shortened(show(value), 60)))
        return value
    if callable(argument):
        name = getattr(argument, "__name__", _("your function"))
        is_from_notebook = getattr(argument, "__globals__", None) is notebook
        latest = notebook.get(name) if is_from_notebook else None
        return look_up(name, notebook) if callable(latest) else Answer(name, argument)
    return argument


def answer_to(name: str, notebook: Mapping[str, Any]) -> Any:
    """Return the notebook's value of that name, or raise Waiting if it is missing or blank."""
    if name not in notebook:
        raise Waiting(_(NO_SUCH_NAME, name=name))
    if notebook[name] is ...:
        raise Waiting(_(BLANK, name=name))
    return notebook[name]


def _lacks_numbers(value: Any) -> bool:
    return value is None or isinstance(value, str | Opaque) or _has_nan(value)


def _has_nan(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_nan, value))
    is_float = isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f"
    return is_float and bool(np.isnan(value).any())
