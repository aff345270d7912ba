"""From the text of a cell to its statements, and what can be told of those without running them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from marginkit.reading import seems_to_bind as seems_to_bind
from marginkit.sentences import Say, Words
from marginkit.wording import clip

LONGEST_JOIN = 100
UNREADABLE = SyntaxError, ValueError, RecursionError


@dataclass(frozen=True)
class Unparsed:
    """A part of a cell that is not Python."""

    source: str
    error: Words


def parse_in_parts(text: str, filename: str) -> Iterator[ast.stmt | Unparsed]:
    """Yield what can be parsed, so that a typo in one function does not cost the others."""
    parts = re.split(r"(?m)^(?=[\w@])(?!(?:else|elif|except|finally)\b)", text)
    at = 0
    while at < len(parts):
        blank_lines, errors = "\n" * "".join(parts[:at]).count("\n"), []
        # A string or a bracket may run on through the next parts.
        for end in range(at + 1, min(at + LONGEST_JOIN, len(parts)) + 1):
            try:
                yield from ast.parse(blank_lines + "".join(parts[at:end]), filename).body
                break
            except UNREADABLE as error:
                errors.append(error)
        else:
            end = at + 1
            yield Unparsed(parts[at], syntax_error(errors[0]))
        at = end


def syntax_error(error: Exception) -> Words:
    line = getattr(error, "text", None)
    text = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    return Say.IN_LINE(error=text, line=clip(line.strip(), 400)) if line else text


def one_import_each(statement: ast.stmt) -> list[ast.stmt]:
    """Split `import a, b`, so that b does not fail with a. Any other statement stays whole."""
    match statement:
        case ast.Import(names):
            parts: list[ast.stmt] = [ast.Import([name]) for name in names]
        case ast.ImportFrom(module, names, level):
            parts = [ast.ImportFrom(module, [name], level) for name in names]
        case _:
            return [statement]
    return [ast.copy_location(part, statement) for part in parts]


def would_bind(node: ast.AST) -> Iterator[str]:
    """Yield the names that a statement sets if it runs to its end; "*" for `import *`."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, other_name):
            yield other_name or name.partition(".")[0]
        case ast.Lambda() | ast.comprehension():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from would_bind(child)


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def names_in(code: CodeType) -> Iterator[str]:
    """Yield the global names and the attributes that some code uses, in its functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
        elif isinstance(constant, str) and "get_ipython" in code.co_names:  # a magic's body
            yield from words(constant)


def is_stub(statement: ast.stmt) -> bool:
    """Whether this defines a function that does nothing yet."""
    if not isinstance(statement, ast.FunctionDef):
        return False
    match statement.body[-1]:
        case ast.Pass() | ast.Expr(ast.Constant()):
            pass
        case ast.Raise() as last if "NotImplementedError" in ast.unparse(last):
            pass
        case _:
            return False
    return not any(isinstance(node, ast.Return) for node in ast.walk(statement))


def is_star_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"
