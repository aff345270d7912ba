"""What each assignment is worth in the term's total. A course sets it as `c.Term.weights`."""

import difflib
from collections.abc import Collection

from traitlets.config import Config

from marginlab.errors import Refused

from .settings import is_positive

SETTING = "c.Term.weights"


def read_weights(config: Config, assignments: Collection[str]) -> dict[str, float] | None:
    """Return what full marks in each named assignment add to the total, if that is set."""
    section = config.get("Term", {})
    for name in section.keys() - {"weights"}:
        raise Refused(f"c.Term.{name} is no setting. There is only {SETTING}.")
    if (weights := section.get("weights")) is None:
        return None
    if not isinstance(weights, dict):
        raise Refused(f'Write {SETTING} as {{"ps1-margins": 40, "ps2-scan": 60}}.')
    for name, weight in weights.items():
        if name not in assignments:
            near = difflib.get_close_matches(str(name), assignments, 1) or assignments
            raise Refused(
                f"{SETTING} names {name!r}, which is no assignment. "
                f"Did you mean {' or '.join(near)}?"
            )
        if not is_positive(weight, zero_is_allowed=True):
            raise Refused(f"In {SETTING}, {name} needs a number of 0 or more, not {weight!r}.")
    if not any(weights.values()):
        raise Refused(f"{SETTING} must give some assignment a weight above 0.")
    return weights
