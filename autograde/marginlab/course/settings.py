"""Reads marginlab's own settings, such as `c.Limits.cell_seconds`, from the configuration."""

from dataclasses import fields
from typing import Any

from traitlets.config import Config

from marginlab.errors import Refused

from .limits import Limits


def read_settings(kind: Any, config: Config) -> Any:
    """Return the dataclass `kind`, filled in from the section of its name."""
    given = dict(config.get(kind.__name__, {}))
    defaults = {field.name: field.default for field in fields(kind)}
    for name, value in given.items():
        setting = f"c.{kind.__name__}.{name}"
        if name not in defaults:
            raise Refused(f"{setting} is no setting. There are: {', '.join(defaults)}.")
        expected = type(defaults[name])
        if expected in (bool, str):
            if type(value) is not expected:
                raise Refused(f"{setting} must be a {expected.__name__}, not {value!r}.")
        elif expected is tuple:
            if type(value) not in (list, tuple, set) or any(type(one) is not str for one in value):
                raise Refused(f'{setting} must be a list of names, as in ["hw3"], not {value!r}.')
        elif not is_positive(value, zero_is_allowed=kind is not Limits):
            raise Refused(f"{setting} must be a positive number, not {value!r}.")
    return kind(**given)


def is_positive(value: Any, zero_is_allowed: bool) -> bool:
    is_a_number = type(value) in (int, float)
    return is_a_number and (0 < value < 1e9 or (zero_is_allowed and value == 0))
