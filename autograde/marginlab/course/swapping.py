"""Puts other functions in the place of a notebook's or a module's own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any


@contextmanager
def swapped(names: dict[str, Any], new: Mapping[str, Any]) -> Iterator[None]:
    """Give some of `names` other values for a while."""
    old = {name: names[name] for name in new if name in names}
    names.update(new)
    try:
        yield
    finally:
        for name in new:
            names.pop(name, None)
        names.update(old)
