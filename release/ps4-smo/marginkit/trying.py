"""Calls a student's function on the visible cases, within a time limit."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from . import guard
from .outcome import STOPPED, Outcome, attempt, failure

STRETCH = 0.1  # seconds of calls that share one watch, since a watch is slow to start


def outcomes_of(
    function: Callable[..., Any],
    cases: Sequence[Any],
    for_one: float,
    for_all: float,
    quick: float = 0,
) -> list[Outcome]:
    """Return the outcome of each case. If the time runs out, the last one is STOPPED.

    `for_all` does not run out as long as no call takes more than `quick` seconds.
    """
    # A function in the judge's sandbox has the judge's limits.
    if attempt_all := getattr(type(function), "attempt_all", None):
        return attempt_all(function, cases, {})
    outcomes: list[Outcome] = []

    def go_on() -> None:
        pause_at = time.monotonic() + STRETCH
        while len(outcomes) < len(cases) and time.monotonic() < pause_at:
            outcomes.append(attempt(function, cases[len(outcomes)]))

    deadline = time.monotonic() + for_all
    while len(outcomes) < len(cases):
        began = time.monotonic()
        seconds = min(for_one + STRETCH, max(deadline - began, quick))
        try:
            guard.within(seconds, go_on)
        except (guard.TooSlow, KeyboardInterrupt) as stop:
            cause = "interrupt" if isinstance(stop, KeyboardInterrupt) else "one"
            cause = "all" if time.monotonic() >= deadline and for_all > for_one else cause
            return [*outcomes[: len(cases) - 1], Outcome(error=STOPPED, text=cause)]
        except BaseException as error:  # such as GeneratorExit, which `attempt` lets through
            outcomes.append(failure(error))
        if time.monotonic() - began > quick:
            quick = 0
    return outcomes
