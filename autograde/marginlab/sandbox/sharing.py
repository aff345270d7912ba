"""What a plain test would notice if it shared its objects with the student's function.

The child describes those effects as plain data, and the judge repeats them on the test's objects.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from numbers import Number
from types import ModuleType
from typing import Any

import numpy as np

from marginkit.plain import DTYPES, encode

CONTAINERS = list, dict, set, np.ndarray
CONSTANTS = Number, str, bytes, np.generic, range, frozenset, type(None), ModuleType


def parts_of(values: Iterable[Any]) -> Iterator[Any]:
    """Yield whatever a function could change in these values: containers, and objects in them.

    A copy of the values has its parts in the same order.
    """
    for value in values:
        if can_change(value):
            yield value
        if isinstance(value, list | tuple | dict):
            yield from parts_of(value.values() if isinstance(value, dict) else value)


def can_change(value: Any) -> bool:
    return not (isinstance(value, (tuple, *CONSTANTS)) or callable(value))


def is_container(part: Any) -> bool:
    """Whether a change to this part can travel as plain data."""
    if isinstance(part, np.ndarray):
        return part.dtype.kind in DTYPES and part.ndim > 0
    return isinstance(part, CONTAINERS)


def snapshot(part: Any) -> Any:
    """Return something that differs after the part was changed."""
    if not is_container(part):
        try:
            return pickle.dumps(part)
        except Exception:  # an open file, say. An object's own code may raise anything here
            return None
    return (part.shape, part.tobytes()) if isinstance(part, np.ndarray) else repr(encode(part))


def describe_result(value: Any, arguments: Sequence[Any]) -> list[Any] | None:
    """Return how to rebuild a result that a copy would misrepresent, or None if a copy will do."""
    if isinstance(value, range):
        return ["range", value.start, value.stop, value.step]
    for place, argument in enumerate(arguments):
        if value is argument:
            return ["argument", place]
        are_arrays = isinstance(value, np.ndarray) and isinstance(argument, np.ndarray)
        if are_arrays and value.dtype == argument.dtype and np.may_share_memory(value, argument):
            offset = value.ctypes.data - argument.ctypes.data
            return ["view", place, value.shape, offset, value.strides]
    return None


def rebuild_result(description: Any, arguments: Sequence[Any], value: Any) -> Any:
    """Return the result that `describe_result` describes, or else `value`, which is its copy."""
    try:
        match description:
            case ["range", start, stop, step] if len(range(start, stop, step)) == len(value):
                return range(start, stop, step)
            case ["argument", place]:
                return arguments[place]
            case ["view", place, shape, offset, strides] if arguments[place].dtype.kind in "biuf":
                array = arguments[place]
                # NumPy checks that the view lies inside the array.
                view = np.ndarray(shape, array.dtype, array, offset, strides)
                return view if np.array_equal(view, value, equal_nan=True) else value
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
        pass
    return value


def change_in_place(original: Any, changed: Any) -> Callable[[], Any]:
    """Do to a test's object what the function did to its copy. Return a function that undoes it."""
    before = copy(original)
    if not isinstance(original, type(changed)):
        pass
    elif isinstance(original, np.ndarray):
        if original.size == changed.size and original.flags.writeable:
            original.resize(changed.shape, refcheck=False)
            original[...] = changed
    elif isinstance(original, list):
        original[:] = changed
    elif isinstance(original, dict | set):
        original.clear()
        original.update(changed)
    return lambda: change_in_place(original, before)
