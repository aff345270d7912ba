"""What one call of a function came to."""

import builtins
import linecache
import traceback
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .compare import Compare, Misshapen, shaped_like
from .plain import decode, encode, plain
from .sentences import Finding, Say, Words
from .wording import clip

STOPPED = "Stopped"  # the error of a call that passed a limit
LONGEST_TEXT = 600


@dataclass(frozen=True, eq=False)
class Outcome:
    value: Any = None
    error: str = ""  # the built-in class of the exception, if there was one
    text: Words = ""  # that exception, with the student's line; or why the call was stopped
    changed: bool = False  # whether the call altered its arguments
    module: str = ""  # the module that it could not import, if that was the error

    @cached_property
    def shaped(self) -> Any:
        return shaped_like(self.value, self.value)

    def to_json(self) -> list[Any]:
        return [encode(self.value), self.error, words_to_json(self.text), self.changed, self.module]

    @classmethod
    def from_json(cls, data: Any) -> "Outcome":
        value, error, text, changed, module = data
        error, text, module = clip(str(error)), words_from_json(text), clip(str(module), 60)
        return cls(decode(value), error, text, bool(changed), module)


def words_to_json(words: Words) -> Any:
    if not isinstance(words, Finding):
        return words
    return {"id": words.id, "values": {k: words_to_json(v) for k, v in words.values.items()}}


def words_from_json(data: Any) -> Words:
    """Return one short line, whatever the student's process has sent. May raise any Exception."""
    if data == "":  # as for nearly every call
        return ""
    words = Finding.from_json(data) if isinstance(data, dict) else str(data)
    line = clip(str(words), LONGEST_TEXT)
    return words if line == str(words) and len(repr(words)) < 10 * LONGEST_TEXT else line


def attempt(function: Callable[..., Any], args: Sequence[Any]) -> Outcome:
    """Call `function` on a copy of `args`."""
    copies = [arg.copy() if isinstance(arg, np.ndarray) else deepcopy(arg) for arg in args]
    try:
        value = plain(function(*copies))
    except (Exception, SystemExit) as error:
        return failure(error)
    return Outcome(value, changed=not all(map(_same, copies, args)))


def _same(copy: Any, original: Any) -> bool:
    if isinstance(original, np.ndarray):
        return copy.shape == original.shape and copy.tobytes() == original.tobytes()
    # As text, because NaN does not equal itself.
    return copy is original or repr(encode(copy)) == repr(encode(original))


def failure(error: BaseException) -> Outcome:
    """An exception, with the last line of the notebook that it passed through."""
    text: Words = clip(f"{type(error).__name__}: {error}".removesuffix(": "))
    lines = [
        linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    if lines and lines[-1]:
        text = Say.IN_LINE(error=text, line=clip(lines[-1], 200))
    built_in = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    return Outcome(error=built_in.__name__, text=text, module=_missing_module(error))


def _missing_module(error: BaseException) -> str:
    """A library that lacks one of its optional packages raises an ImportError of its own."""
    for one in (error, error.__context__) if isinstance(error, ImportError) else ():
        if isinstance(one, ModuleNotFoundError) and one.name and "." not in one.name:
            return one.name
    return ""


def agree(got: Outcome, expected: Outcome, compare: Compare) -> bool:
    """Whether `got` is the expected value, or an exception of the expected class."""
    if got.error or expected.error:
        kind = getattr(builtins, got.error, None)
        bases = [base.__name__ for base in kind.__mro__] if isinstance(kind, type) else []
        return expected.error in (got.error, *bases)
    try:
        with np.errstate(all="ignore"):
            return compare(shaped_like(got.value, expected.value), expected.shaped)
    except Misshapen:
        return False
