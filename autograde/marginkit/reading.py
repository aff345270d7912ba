"""What the check can learn from a student's code without running it."""

import ast
import difflib
import dis
import inspect
import re
import sys
import textwrap
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from . import full_width
from .sentences import Finding, Say

Names = Mapping[str, Any]
ASSIGNMENTS = ast.Assign, ast.AnnAssign, ast.AugAssign


def parameters(function: Any) -> list[str]:
    """Return the names of a function's parameters, if each can be passed by name or position."""
    if not isinstance(function, FunctionType):
        return []
    found = inspect.signature(function, follow_wrapped=False).parameters.values()
    usual = all(one.kind is one.POSITIONAL_OR_KEYWORD for one in found)
    return [one.name for one in found] if usual else []


def used_by(name: str, answers: Names) -> dict[str, Any]:
    """Return the notebook's names that an answer uses, itself or through other functions."""
    used: dict[str, Any] = {}
    waiting = [name]
    while waiting:
        name = waiting.pop()
        if name in answers and name not in used:
            used[name] = answers[name]
            waiting += _operands(used[name], answers, "LOAD_GLOBAL", "LOAD_NAME")
    return used


def _operands(value: Any, answers: Names, *operations: str) -> Iterator[str]:
    """Yield the names on which the student's own code in a value does these operations."""
    codes = [part.__code__ for part in _parts(value, answers) if _is_own_function(part, answers)]
    for code in codes:  # comprehensions and inner functions have code of their own
        codes += [one for one in code.co_consts if isinstance(one, CodeType)]
        yield from (op.argval for op in dis.get_instructions(code) if op.opname in operations)


def _is_own_function(value: Any, answers: Names) -> bool:
    return isinstance(value, FunctionType) and value.__globals__ is answers


def _parts(value: Any, answers: Names) -> list[Any]:
    """Return a value and all that it holds for its work, such as methods and default arguments."""
    parts = [value]
    for part in parts:
        for held in _held_by(part, answers):
            if not any(held is known for known in parts):
                parts.append(held)
    return parts


def _held_by(value: Any, answers: Names) -> list[Any]:
    if isinstance(value, FunctionType) and _is_own_function(value, answers):
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        with suppress(ValueError):  # a variable of the outer function may have no value
            defaults += [cell.cell_contents for cell in value.__closure__ or ()]
        return defaults
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, type):
        is_own = value.__module__ == answers.get("__name__")
        return [*vars(value).values(), *value.__bases__] if is_own else []
    if type(value).__module__ == answers.get("__name__"):
        return [type(value)]
    # Decorators, such as `lru_cache` and `staticmethod`, keep the function under this name.
    is_wrapper = inspect.getattr_static(value, "__wrapped__", None) is not None
    return [value.__wrapped__] if is_wrapper else []


def misspelt(name: str, answers: Names, taken: Collection[str]) -> Finding | None:
    """Return a finding if the student has defined something with nearly this name."""
    own = {other.casefold(): other for other in answers if other not in {name, *taken}}
    for near in difflib.get_close_matches(name.casefold(), own, cutoff=0.8):
        is_alike = name not in answers or callable(answers[name]) == callable(answers[own[near]])
        if is_alike and not near.startswith("_"):
            return Say.MISSPELT(found=own[near], name=name)
    return None


def full_width_slip(names: Iterable[str], answers: Names) -> Finding | None:
    """Return a finding if full-width characters broke the last cell that defines one of `names`."""
    for name in names:
        cell = _last_cell_defining(name, answers)
        if not _parsed(cell).body and (slip := full_width.slip_in(cell)):
            return Say.CELL_DID_NOT_RUN(name=name, slip=slip)
    return None


def unknown_word(name: str, answers: Names) -> str:
    """Return the `word` of the last `name = word` that ran, unless a variable has that name."""
    for statement in reversed(_parsed(_last_cell_defining(name, answers)).body):
        match statement:
            case ast.Assign([ast.Name(target)], ast.Name(word)) if target == name:
                return "" if word in answers else word
    return ""


def _last_cell_defining(name: str, answers: Names) -> str:
    return next((cell for cell in reversed(_history(answers)) if name in _defined_in(cell)), "")


def seems_to_bind(text: str) -> set[str]:
    """Return the names that a text looks as if it defined. It need not be valid Python."""
    text = re.sub(r"(?m)^\u3000+", "", text)  # a full-width space is a slip, and no indentation
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"(?m)^\w+ *=[^#\n]*", lambda line: re.sub("; *", "\n", line[0]), text)
    definition = r"^[ \t]*def +(\w+)|^class +(\w+) *(?:\(.*\))? *: *$"
    found = re.findall(rf"(?m){definition}|^(\w+(?:, *\w+)*) *(?::[\w. ]+)?=(?!=)", text)
    return {name for groups in found for name in re.findall(r"\w+", " ".join(groups))}


_defined_in = cache(seems_to_bind)  # each check looks through all the cells that have run


def why_blank(function: Any) -> Finding | None:
    """Say why a function raises NotImplementedError, unless it is the untouched stub."""
    try:
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        body = definition.body[ast.get_docstring(definition) is not None :]
    except Exception:  # the source may be missing, or no longer match the function
        return None
    if "NotImplementedError" not in ast.unparse(definition):
        return Say.CALLS_A_STUB()
    if len(body) == 1 and isinstance(body[0], ast.Raise):
        return None
    return Say.RETURN_INSTEAD() if isinstance(body[-1], ast.Raise) else Say.DELETE_THE_RAISE()


def forbidden_packages(names: Iterable[str], answers: Names, allowed: Iterable[str]) -> list[str]:
    """Return the packages that these answers use, and that the grader does not have."""
    cells = [*map(_parsed, _history(answers))]
    used = _needed_for(names, answers, cells)
    imported = dict(pair for cell in cells for pair in _imports(cell))
    modules = {_module_of(value) or imported.get(key, "") for key, value in used.items()}
    for value in used.values():
        modules.update(map(_module_of, _parts(value, answers)))
        modules.update(_operands(value, answers, "IMPORT_NAME"))
    tries = (node for cell in cells for top in cell.body for node in _tries(top, used))
    guarded = (
        line for node in tries if any(map(_has_fallback, node.handlers)) for line in node.body
    )
    optional = {module for line in guarded for _, module in _imports(line)}
    known = {"", "__main__", "marginkit", *sys.stdlib_module_names, *allowed, *map(_top, optional)}
    others = sorted(set(map(_top, modules)) - known)
    return [module for module in others if _is_forbidden(module, tuple(allowed))]


def _history(answers: Names) -> list[str]:
    """Return the cells that IPython has run."""
    cells = answers.get("_ih")
    return [cell for cell in cells if isinstance(cell, str)] if isinstance(cells, list) else []


@cache
def _parsed(cell: str) -> ast.Module:
    try:
        return ast.parse(cell)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _needed_for(names: Iterable[str], answers: Names, cells: list[ast.Module]) -> dict[str, Any]:
    """Return what these answers use, and what the variables among that were computed from."""
    used = {key: value for name in names for key, value in used_by(name, answers).items()}
    untraced = set(used)
    for statement in reversed([one for cell in cells for one in cell.body]):
        assigned = _bound(statement)
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            untraced.discard(statement.name)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            untraced -= {name for name, _ in _imports(statement)}
        elif isinstance(statement, ASSIGNMENTS) and statement.value and assigned & untraced:
            if not isinstance(statement, ast.AugAssign):
                untraced -= assigned
            for name in _read(statement.value):
                more = used_by(name, answers)
                used |= more
                untraced |= more.keys()
    return used


def _bound(node: ast.AST) -> set[str]:
    """Return the variables that a statement assigns, without those of its comprehensions."""
    targets = getattr(node, "targets", [getattr(node, "target", None)])
    return {name for target in targets if target for name in _names(target, ast.Store)}


def _read(expression: ast.AST) -> set[str]:
    """Return the notebook's names in an expression, without those that are local to it."""
    arguments = {one.arg for one in ast.walk(expression) if isinstance(one, ast.arg)}
    return _names(expression, ast.Load) - _names(expression, ast.Store) - arguments


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    names = (one for one in ast.walk(node) if isinstance(one, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, use)}


def _tries(statement: ast.AST, used: Collection[str]) -> list[ast.Try]:
    """Return the `try` statements in a statement, unless it defines something that is not used."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.name not in used:
        return []
    return [one for one in ast.walk(statement) if isinstance(one, ast.Try)]


def _has_fallback(handler: ast.ExceptHandler) -> bool:
    """Whether an `except` does the work in another way, and does not just hide the failure."""
    caught = _names(handler.type, ast.Load) if handler.type else set()
    if caught & {"ImportError", "ModuleNotFoundError"} and isinstance(handler.body[0], ast.Pass):
        return True
    return any(
        isinstance(one, ast.Import | ast.ImportFrom | ast.Assign | ast.FunctionDef)
        or (isinstance(one, ast.Return) and not isinstance(one.value, ast.Constant | None))
        for one in ast.walk(handler)
    )


@cache
def _imports(node: ast.AST) -> list[tuple[str, str]]:
    """Return each name that an import binds, with its module."""
    return [
        (alias.asname or alias.name, getattr(one, "module", alias.name) or "")
        for one in ast.walk(node)
        if isinstance(one, ast.Import | ast.ImportFrom)
        for alias in one.names
    ]


def _module_of(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value, "__module__", None) or "")


def _top(module: str) -> str:
    return module.partition(".")[0]


@cache
def _is_forbidden(module: str, allowed: tuple[str, ...]) -> bool:
    """Whether a module comes from a package that is not allowed, nor needed by one that is."""
    from importlib import metadata  # it is slow to load, and seldom needed

    def key(package: str) -> str:
        return re.sub(r"[-_.]+", "-", package).lower()

    needed = [*map(key, allowed), "ipython"]
    for package in needed:
        with suppress(metadata.PackageNotFoundError):
            lines = [line for line in metadata.requires(package) or [] if "extra ==" not in line]
            needed += {key(re.split(r"[^\w.-]", line)[0]) for line in lines} - set(needed)
    # A module of no package is a file of the student's own.
    packages = metadata.packages_distributions().get(module, [])
    return bool(packages) and not any(key(package) in needed for package in packages)
