"""What the text of a code cell tells without being run."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from .parsing import UNREADABLE, would_bind

# These do nothing in the sandbox.
IDLE_MAGICS = """
    pip conda mamba uv timeit matplotlib load_ext reload_ext autoreload aimport debug pdb
    bash sh script
"""


def idle_cell_magic(text: str) -> str:
    """Return the magic, such as %%bash, that keeps this whole cell from running, or ""."""
    found = re.match(r"\s*%%(\w+)", text)
    return f"%%{found[1]}" if found and found[1] in IDLE_MAGICS.split() else ""


def without_magics(text: str) -> str:
    return re.sub(r"(?m)^( *)(%%?|!)[a-z].*", r"\1pass", text)


def statements(text: str) -> list[ast.stmt]:
    """Return a cell's top-level statements, or none if it cannot be parsed."""
    try:
        return ast.parse(without_magics(text)).body
    except UNREADABLE:
        return []


@lru_cache(maxsize=1000)
def provided_by(text: str) -> str:
    """Return the imports, definitions and assignments of a cell of ours, without its blanks."""
    kinds = ast.Import | ast.ImportFrom | ast.Assign | ast.FunctionDef | ast.ClassDef
    sources = (ast.unparse(one) for one in statements(text) if isinstance(one, kinds))
    is_blank = re.compile(r"raise NotImplementedError|= \.\.\.$").search
    return "\n".join(source for source in sources if not is_blank(source))


def names_set_by(text: str) -> set[str]:
    """Return the names that a cell defines or assigns. Those that it imports are left out."""
    own = (one for one in statements(text) if not isinstance(one, ast.Import | ast.ImportFrom))
    return {name for statement in own for name in would_bind(statement)}


@lru_cache(maxsize=1000)
def names_needed_by(text: str) -> frozenset[str]:
    """Return the names that a cell uses before it has set them."""
    needed: set[str] = set()
    known: set[str] = set()
    for statement in statements(text):
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        used = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        if isinstance(statement, ast.Assign | ast.AugAssign):
            changed = would_bind(statement) if isinstance(statement, ast.AugAssign) else ()
            needed |= used.union(changed) - known
        known.update(would_bind(statement))
        needed |= used - known
    return frozenset(needed)


def names_in_each_assertion(text: str) -> Iterator[set[str]]:
    """Yield the names in each `assert`, and in each call such as `assert_equal(a, b)`."""
    for node in (node for statement in statements(text) for node in ast.walk(statement)):
        is_a_call = isinstance(node, ast.Call) and "assert" in ast.unparse(node.func)
        if is_a_call or isinstance(node, ast.Assert):
            yield {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}


@lru_cache(maxsize=1000)
def imports(text: str, package: str = "marginkit") -> tuple[str, ...]:
    """What a cell imports. `from a import b` gives both a and a.b, as b may be a module.

    Relative imports start from `package`.
    """
    found: list[str] = []
    for node in (node for statement in statements(text) for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            found += (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package.rsplit(".", node.level - 1)[0] if node.level else None
            module = ".".join(filter(None, [start, node.module]))
            found += (module, *(f"{module}.{alias.name}" for alias in node.names))
    return tuple(found)
