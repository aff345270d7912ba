"""Finding cells that try to change what the student's code sees.

In stock nbgrader a test shares the student's kernel, so `sum = None` bans `sum`. In the judge it
would ban nothing and a wrong answer would pass, so such a test needs live objects. A ban in a
read-only cell runs with the student's code, and the judge has only to leave it in force.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .code import statements
from .notebook import Cell
from .parsing import would_bind

SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
PATCHERS = {"mock", "MonkeyPatch"}
NAMESPACES = {"globals", "vars", "locals", "__globals__", "__dict__", "__builtins__", "user_ns"}


@dataclass(frozen=True)
class Names:
    """The names that a notebook's code could see."""

    imported: set[str]
    answers: set[str]  # those that the answer cells define
    shared: set[str]  # all that exist without the tests: built in, imported or defined


@dataclass(frozen=True)
class Ban:
    """A statement such as `KMeans = None`, in a cell that is given to the students."""

    cell: Cell
    target: str  # `KMeans`, or `np.linalg.norm`
    line: int  # at which its statement begins
    code: str  # it may run a second time
    tests: frozenset[str]  # the ids of those below it, until the source sets the name again

    @property
    def name(self) -> str:
        return self.target.rpartition(".")[2]


def in_given_cells(source: list[Cell]) -> list[Ban]:
    """Return the bans that a cell leaves in force, where it is neither an answer nor a test."""
    code = [(cell, statements(cell.text)) for cell in source if cell.is_code]
    everything = [one for cell, body in code if not cell.is_test for one in body]
    imported = set(_imported(everything))
    defined = {one.name for one in everything if isinstance(one, ast.FunctionDef | ast.ClassDef)}
    existing, found = {*vars(builtins), *imported}, []
    for index, (cell, body) in enumerate(code):
        for at, statement in enumerate([] if cell.is_test or cell.solution else body):
            for target, again in _taken_away(statement, existing):
                owner, dot, _ = target.partition(".")
                is_a_tool = owner in (imported if dot else existing | defined)
                if is_a_tool and not _sets(body[at + 1 :], target):
                    tests = frozenset(_tests_until_it_is_set(code[index + 1 :], target))
                    found.append(Ban(cell, target, statement.lineno, again, tests))
    return found


def leaving_modules_whole(cell: Cell, bans: Iterable[Ban]) -> str:
    """Return a cell's code without its bans in modules, which the judge needs for itself too."""
    lines = {ban.line for ban in bans if ban.cell == cell and ban.name != ban.target}
    kept = (ast.unparse(one) for one in statements(cell.text) if one.lineno not in lines)
    return "\n".join(kept) if lines else cell.text


def _taken_away(statement: ast.stmt, existing: set[str]) -> Iterator[tuple[str, str]]:
    """Yield what a statement deletes or makes useless, each with code that does so again."""
    match statement:
        case ast.Assign(targets, ast.Constant(None)):
            yield from ((name, f"{name} = None") for name in map(ast.unparse, targets))
        case ast.FunctionDef(name=name, body=[*_, ast.Raise()]) if name in existing:
            yield name, ast.unparse(statement)
        case ast.Delete(targets):
            for name in map(ast.unparse, targets):
                yield name, f"try:\n    del {name}\nexcept Exception:\n    pass"
        case ast.Try(body=[only]):
            yield from _taken_away(only, existing)


def _tests_until_it_is_set(code: list[tuple[Cell, list[ast.stmt]]], target: str) -> Iterator[str]:
    for cell, body in code:
        if cell.is_test:
            yield cell.id
        elif _sets(body, target):
            return


def _sets(body: list[ast.stmt], target: str) -> bool:
    """Whether the code imports, defines or assigns a name, or assigns a module's attribute."""
    attributes = (node for node in _at_top_level(body) if isinstance(node, ast.Attribute))
    assigned = [ast.unparse(node) for node in attributes if isinstance(node.ctx, ast.Store)]
    return target in assigned or any(target in would_bind(statement) for statement in body)


def attempts(source: list[Cell]) -> dict[str, list[str]]:
    """Return each test's attempts by its id, in words such as "deletes `helper`"."""
    code = [(cell, statements(cell.text)) for cell in source if cell.is_code]
    imported = {name for _, body in code for name in _imported(body)}
    answers = {name for cell, body in code if cell.solution for name in _bound(body)}
    defined = {name for cell, body in code if not cell.is_test for name in _bound(body)}
    names = Names(imported, answers, {*vars(builtins), *imported, *defined})
    tests = [(cell.id, body) for cell, body in code if cell.is_test]
    found = {}
    for index, (id, body) in enumerate(tests):
        earlier = [one for _, other in tests[:index] for one in other]
        later = [one for _, other in tests[index + 1 :] for one in other]
        acts = [*_patches(body, names), *_rebindings(body, earlier, later, names)]
        found[id] = list(dict.fromkeys(acts))
    return found


def _patches(body: list[ast.stmt], names: Names) -> Iterator[str]:
    """Yield each use of mock, and each change to a module or to a table of names."""
    for node in _everywhere(body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            paths = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
            yield from (f"uses {word}" for word in PATCHERS & set(".".join(paths).split(".")))
        elif isinstance(node, ast.Attribute) and node.attr in PATCHERS:
            yield f"uses {node.attr}"
        elif _changes_names(node, names):
            yield f"changes `{ast.unparse(node)}`"


def _changes_names(node: ast.AST, names: Names) -> bool:
    match node:
        case ast.Attribute(value=owner, ctx=ast.Store() | ast.Del()):
            return _is_module(owner, names) or _is_namespace(owner)
        case ast.Call(func=ast.Name(id="setattr" | "delattr"), args=[owner, *_]):
            return _is_module(owner, names) or _is_namespace(owner)
        case ast.Subscript(value=owner, ctx=ast.Store() | ast.Del()):
            return _is_namespace(owner)
        case ast.Call(func=ast.Attribute(value=owner, attr="update" | "pop" | "clear")):
            return _is_namespace(owner)
    return False


def _is_module(node: ast.expr, names: Names) -> bool:
    """Whether this is an imported name, or something that is reached from one by dots."""
    while isinstance(node, ast.Attribute):
        node = node.value
    if isinstance(node, ast.Subscript):
        return _is_namespace(node.value)
    return isinstance(node, ast.Name) and node.id in names.imported


def _is_namespace(node: ast.expr) -> bool:
    text = ast.unparse(node.func if isinstance(node, ast.Call) else node)
    return text == "sys.modules" or text.rpartition(".")[2] in NAMESPACES


def _rebindings(
    body: list[ast.stmt], earlier: list[ast.stmt], later: list[ast.stmt], names: Names
) -> Iterator[str]:
    """Yield each name that is deleted or set for the student's code, and not for the test's use."""
    nodes = list(_at_top_level(body))
    saved = {(name, value.id) for name, value in _assigned(nodes) if isinstance(value, ast.Name)}
    results = {name for name, value in _assigned(nodes) if _read([value]) & names.answers}
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
            above = [statement for statement in body if statement.lineno <= node.lineno]
            if node.id not in _bound(earlier + above):
                yield f"deletes `{node.id}`"
    for name, value in _assigned(nodes):
        if name in names.shared:
            put_back = any(other == name and (name, kept) in saved for kept, other in saved)
            unused = name not in results and not _is_read_after(value, name, body, later)
            if put_back or unused:
                yield f"replaces `{name}`"
        elif _is_none(value) and _bound(body).count(name) == 1 and name not in _read(body + later):
            yield f"sets `{name}` to None and never uses it"


def _is_none(value: ast.AST) -> bool:
    return isinstance(value, ast.Constant) and value.value is None


def _is_read_after(value: ast.AST, name: str, body: list[ast.stmt], later: list[ast.stmt]) -> bool:
    """Whether a test reads `name` after it was set to `value`, and before it is deleted."""
    end = getattr(value, "end_lineno", 0), getattr(value, "end_col_offset", 0)
    uses = [node for node in _everywhere(body) if isinstance(node, ast.Name) and node.id == name]
    for node in sorted(uses, key=lambda node: (node.lineno, node.col_offset)):
        if (node.lineno, node.col_offset) >= end and not isinstance(node.ctx, ast.Store):
            return isinstance(node.ctx, ast.Load)
    # A helper that the test has defined above may read it too.
    helpers = [node for node in _at_top_level(body) if isinstance(node, SCOPES)]
    return name in _read([*later, *(node for node in helpers if node is not value)])


def _assigned(nodes: list[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    """Yield the name and the value of each plain assignment and each definition."""
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.AnnAssign) and node.value:
            yield from _paired(node.target, node.value)
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                yield from _paired(target, node.value)


def _paired(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(target, ast.Name) and target.id != "_":
        yield target.id, value
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _paired(*pair)


def _bound(body: list[ast.stmt]) -> list[str]:
    """Return the names that the code sets or defines, once for each time."""
    nodes = list(_at_top_level(body))
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return stored + [n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)]


def _imported(body: list[ast.stmt]) -> Iterator[str]:
    for node in _everywhere(body):
        if isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]


def _read(nodes: Iterable[ast.AST]) -> set[str]:
    names = (node for node in _everywhere(nodes) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Load)}


def _everywhere(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (below for node in nodes for below in ast.walk(node))


def _at_top_level(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk the code, but not the insides of its functions and classes."""
    for node in nodes:
        yield node
        if not isinstance(node, SCOPES):
            yield from _at_top_level(ast.iter_child_nodes(node))
