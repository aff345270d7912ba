"""Values as a finding shows them: short, and as a student would type them."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from .plain import Opaque
from .sentences import Finding, Say, Words, joined, pieces_of

LONGEST_ARRAY = 24
LONGEST_ARGUMENT = 200  # numbers; an argument is shown in full, so that the call can be run
MOST_ROWS = 12


def clip(text: str, length: int = 300) -> str:
    """`text` on one line, without control characters, cut to `length`."""
    line = text[:length]
    if not line.isprintable():
        line = "".join(c if c.isprintable() else " " for c in line)
    return f"{line}…" if len(text) > length else line


def show(value: Any, depth: int = 0) -> Words:
    """Return a value as code, with a description in place of each part that is too long."""
    if isinstance(value, np.ndarray):
        if value.size > LONGEST_ARRAY or max(value.shape, default=0) > LONGEST_ARRAY:
            return Say.LONG_ARRAY(shape=str(value.shape))
        if value.dtype.kind == "f" and np.isfinite(value).all():  # cos 90° should read as 0
            value = np.where(abs(value) < 1e-13 * abs(value).max(initial=0), 0, value)
        return show(value.tolist(), depth)
    if isinstance(value, list | tuple) or (isinstance(value, dict | set) and value):
        if len(value) > LONGEST_ARRAY or depth > 3:
            return Say.LONG_COLLECTION(kind=type(value).__name__, count=str(len(value)))
        return _in_brackets(value, shortened(_items(value, lambda item: show(item, depth + 1))))
    if isinstance(value, float):
        return f"{value + 0.0:.7g}"
    if isinstance(value, Opaque):
        return f"<{clip(value.kind, 40)}>"
    return "..." if value is ... else clip(repr(value), 120)


def shortened(words: Words, length: int = 300) -> Words:
    """Like `clip`, for code with descriptions in it. A description is kept whole, or not at all."""
    kept: list[Words] = []
    for piece in pieces_of(words):
        if len(str(piece)) > length:
            return joined([*kept, clip(piece, length) if isinstance(piece, str) else "…"])
        kept.append(piece)
        length -= len(str(piece))
    return words


def show_call(name: str, args: Sequence[Any], parameters: Sequence[str] = ()) -> Words:
    """Return a call that can be pasted into a cell, with the parameters' names if all are known."""
    written = [_as_code(arg) for arg in args]
    if len(parameters) >= len(args):
        written = [joined(pair, "=") for pair in zip(parameters, written, strict=False)]
    return joined([f"{name}(", joined(written, ", "), ")"])


def _as_code(value: Any) -> Words:
    if isinstance(value, np.ndarray):
        if max([value.size, *value.shape]) > LONGEST_ARGUMENT:
            return show(value)
        if not value.size:
            return f"np.zeros({value.shape}, dtype={value.dtype.str!r})"
        return f"np.array({_as_code(value.tolist())})"
    if isinstance(value, float):
        return repr(float(value)) if np.isfinite(value) else f"float('{value}')"
    if isinstance(value, str) and len(value) <= 5 * LONGEST_ARGUMENT:
        return repr(value)
    if not isinstance(value, list | tuple | set | dict) or not 0 < len(value) <= LONGEST_ARGUMENT:
        return show(value)
    return _in_brackets(value, _items(value, _as_code))


def _items(collection: Collection[Any], write: Callable[[Any], Words]) -> Words:
    """Return the items of a list, a tuple, a set or a dict, with commas between them."""
    if isinstance(collection, dict):
        return joined((joined(map(write, pair), ": ") for pair in collection.items()), ", ")
    items = map(write, collection)
    return joined(sorted(items, key=str) if isinstance(collection, set) else items, ", ")


def _in_brackets(collection: Collection[Any], items: Words) -> Words:
    if isinstance(collection, tuple):
        return joined(["(", items, ",)" if len(collection) == 1 else ")"])
    return joined(["[", items, "]"] if isinstance(collection, list) else ["{", items, "}"])


def show_rows(value: Any) -> str:
    """Like `show`, but a small matrix gets a line for each row."""
    if isinstance(value, np.ndarray) and value.ndim == 2 and 0 < len(value) <= MOST_ROWS:
        return "[" + ",\n ".join(str(show(row)) for row in value) + "]"
    return str(show(value))


def show_shape(shape: Sequence[int | None]) -> Finding:
    """`None` stands for any length."""
    if not shape:
        return Say.ONE_NUMBER()
    if shape[0] is not None:
        return Say.ARRAY(shape=str(tuple(shape)))
    return Say.NUMBERS() if len(shape) == 1 else Say.ROWS(row=show_shape(shape[1:]))
