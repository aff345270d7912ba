"""The state of a `while` loop: everything on which its further course depends.

A loop that comes back to its first line in the same state will do so for ever. That holds only if
nothing is left out of the state, so whatever is not understood here raises `Unknown`: a clock,
random numbers, a file, an iterator, or an instance of a class.
"""

import ast
import builtins
import copy
import dis
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from types import CodeType, FrameType, FunctionType, NoneType
from typing import Any

import numpy as np

from .stand_ins import StandIn

MOST_VALUES, LARGEST_ARRAY = 5000, 10**6  # a larger state would take too long to compare
LIBRARIES = builtins, copy, math, np, np.linalg
# What these give does not follow from their arguments alone, or they reach names unseen.
UNPREDICTABLE_WORDS = """
    random matlib datetime64 input open load loadtxt genfromtxt fromfile fromregex memmap id
    eval exec globals locals vars getattr __import__ __dict__ __globals__
"""
UNPREDICTABLE = frozenset(UNPREDICTABLE_WORDS.split())
# By their ids, as not everything can be hashed. The objects are kept, so no id is used again.
PREDICTABLE = {
    id(value): value
    for library in LIBRARIES
    for name, value in [("", library), *vars(library).items()]
    if (callable(value) or value is library) and name not in UNPREDICTABLE
} | {id(kind): kind for kind in (NoneType, FunctionType)}
SCALARS = NoneType, bool, int, float, complex, str, bytes, range, type(...)


class Unknown(Exception):
    """The loop depends on something whose state cannot be read."""


@dataclass(frozen=True)
class Loop:
    lines: range
    deciding: tuple[str, ...]  # the names whose values can change its course
    others: tuple[str, ...]  # such as a count of steps that is only printed or returned

    @classmethod
    def of(cls, node: ast.While) -> "Loop":
        """Raises Unknown if the loop's text alone rules out a proof."""
        nodes = list(ast.walk(node))
        names = {one.id for one in nodes if isinstance(one, ast.Name)}
        attributes = {one.attr for one in nodes if isinstance(one, ast.Attribute)}
        _require_predictable(names | attributes)
        for one in nodes:
            # A comprehension on the first line comes back to that line with a hidden iterator.
            is_on_first_line = getattr(one, "lineno", None) == node.lineno
            is_hidden_loop = is_on_first_line and hasattr(one, "generators")
            if is_hidden_loop or isinstance(one, ast.Import | ast.ImportFrom):
                raise Unknown
        deciding = set(_deciding(node))
        lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
        return cls(lines, tuple(deciding), tuple(names - deciding))

    def state(self, frame: FrameType) -> tuple[Any, ...]:
        """Return a value that is equal for equal states. Raises Unknown."""
        scopes = frame.f_locals, frame.f_globals, frame.f_builtins
        kinds = [type(_look_up(name, scopes)) for name in self.others]
        values = [_look_up(name, scopes) for name in self.deciding]
        return frame.f_lasti, *_described([*kinds, *values])


def _deciding(node: ast.AST) -> Iterator[str]:
    """Yield the names that some code reads, unless it only counts, collects or shows them."""
    match node:
        case ast.Name(name, ast.Load()):
            yield name
        case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(same), ast.Add(), ast.Constant())) if (
            name == same
        ):
            pass  # as for `n += 1`, in which Python's tree does not count `n` as read
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(), "append"), [item], [])):
            yield from _deciding(item)
        case ast.Expr(ast.Call(ast.Name("print"), shown, keywords)):
            yield "print"
            yield from (name for one in shown for name in _deciding_when_shown(one))
            yield from (name for one in keywords for name in _deciding(one))
        case ast.Return(value) if value:
            yield from _deciding_when_shown(value)
        case ast.If(test, [ast.Expr(ast.Call(ast.Name("print"))) as body], []) if (
            sum(isinstance(one, ast.Call) for one in ast.walk(body)) == 1
        ):
            yield from _deciding_when_shown(test)
            yield from _deciding(body)
        case _:
            yield from (name for one in ast.iter_child_nodes(node) for name in _deciding(one))


def _deciding_when_shown(node: ast.AST) -> Iterator[str]:
    """Yield the names in a value that is only shown, where they could raise or have an effect."""
    match node:
        case ast.Name():
            pass
        case ast.Call(ast.Name("len"), [ast.Name()], []):
            yield "len"
        case ast.BinOp(left, ast.Add() | ast.Mod(), ast.Constant()) | ast.Compare(
            left, _, [ast.Constant()]
        ):
            yield from _deciding_when_shown(left)
        case ast.Tuple() | ast.JoinedStr() | ast.FormattedValue():
            for one in ast.iter_child_nodes(node):
                yield from _deciding_when_shown(one)
        case _:
            yield from _deciding(node)


def _described(values: list[Any]) -> Iterator[Any]:
    """Yield a description of each value, and of everything that it holds or uses."""
    places: dict[int, int] = {}
    for place, value in enumerate(values):  # the list grows meanwhile
        kind = type(value)
        if id(value) in PREDICTABLE:
            yield id(value)
        elif kind in SCALARS:
            yield kind, value if kind is int else repr(value)  # NaN does not equal itself
        elif isinstance(value, np.number | np.bool_):
            yield kind, value.tobytes()
        elif places.setdefault(id(value), place) != place:
            yield "the same as", places[id(value)]
        elif kind is np.ndarray and not value.dtype.hasobject and value.nbytes <= LARGEST_ARRAY:
            yield value.dtype.str, value.shape, value.strides, value.flags.owndata, value.tobytes()
        else:
            parts = _parts(value)
            if len(values) + len(parts) > MOST_VALUES:
                raise Unknown
            values += parts
            yield kind, len(parts), value.__code__ if kind is FunctionType else None


def _parts(value: Any) -> list[Any]:
    kind = type(value)
    if kind in (list, tuple, set, frozenset, dict) and len(value) <= MOST_VALUES:
        return [*value, *value.values()] if kind is dict else [*value]
    if kind is StandIn:
        return [value.ours, getattr(value.theirs, "__defaults__", None)]
    if kind is not FunctionType:
        raise Unknown
    names, modules = _named_in(value.__code__)
    used = [_look_up(name, [value.__globals__, value.__builtins__]) for name in names]
    used += [sys.modules.get(name, sys) for name in modules]  # `sys` itself is unknown
    used += [cell.cell_contents for cell in value.__closure__ or ()]
    return [*used, value.__defaults__, value.__kwdefaults__, vars(value)]


@cache
def _named_in(code: CodeType) -> tuple[list[str], list[str]]:
    """Return the globals that a function reads, and the modules that it imports."""
    codes, names, modules = [code], [], []
    for one in codes:
        _require_predictable(one.co_names)
        codes += [inner for inner in one.co_consts if isinstance(inner, CodeType)]
        for step in dis.get_instructions(one):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                names.append(step.argval)
            elif step.opname == "IMPORT_NAME":
                modules.append(step.argval)
    return list(dict.fromkeys(names)), modules


def _require_predictable(names: Iterable[str]) -> None:
    if not UNPREDICTABLE.isdisjoint(names):
        raise Unknown


def _look_up(name: str, scopes: Iterable[Mapping[str, Any]]) -> Any:
    """Return a name's value, or `...` if it has none."""
    return next((scope[name] for scope in scopes if name in scope), ...)
