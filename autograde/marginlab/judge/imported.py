"""Notes which of the instructor's own modules the tests import, and what those modules held."""

import ast
import hashlib
import os
import sys
import sysconfig
from contextlib import suppress
from functools import lru_cache
from importlib import metadata
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from marginlab.course.plan import files_in
from marginlab.sandbox.allowed import package_folder, top_level_paths
from marginlab.sandbox.environment import FOLDER_PREFIX

ENGINE = [package_folder(name) for name in ("marginlab", "marginkit", "maxmargin")]

_digests: dict[Path, str] = {}


def watch() -> None:
    """From now on, load the instructor's modules from their source, and note each one's digest.

    The digest is of the very text that runs, whatever happens to the file later. A .pyc file would
    not do: Python trusts one after an edit that keeps the size, within the same second.
    """
    usual, libraries = SourceFileLoader.get_code, _libraries()

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        path = Path(os.path.abspath(loader.path))  # noqa: PTH100 (a link in the course stays in it)
        if not _is_the_instructors(path, libraries):
            return usual(loader, fullname)
        source = path.read_bytes()
        _digests.setdefault(path, digest_of_module(source))
        if fullname.startswith("marginlab.exercises."):
            for file in _data_beside(path, in_a_package=path.parent.name != "exercises"):
                if file not in _digests:
                    _digests[file] = digest_of_file(file)
        return compile(source, path, "exec", dont_inherit=True, optimize=0)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def so_far(course: Path) -> dict[str, str]:
    """The digest of each module that was noted, by its path; from `course`, if it lies there."""
    return {_name(path, course): digest for path, digest in sorted(_digests.items())}


def _data_beside(module: Path, in_a_package: bool) -> list[Path]:
    """Return the files that a module may read. The folders in exercises/ are other assignments."""
    files = files_in(module.parent, depth=8 if in_a_package else 0)
    return [path for _, path in files if path.is_file() and path.suffix != ".py"]


def digest_of_file(path: Path) -> str:
    """Return the digest of a module, or of every byte of a data file."""
    content = path.read_bytes()
    if path.suffix == ".py":
        return digest_of_module(content)
    return hashlib.sha256(content).hexdigest()


@lru_cache(maxsize=256)  # a server asks again at every request
def digest_of_module(source: bytes) -> str:
    """A digest of what a module does. Comments, docstrings, layout and advice do not count."""
    with suppress(SyntaxError, ValueError, RecursionError):  # then all of its text counts
        source = ascii(_outline(ast.parse(source))).encode()
    return hashlib.sha256(source).hexdigest()


def _outline(node: Any) -> Any:
    """A syntax tree as plain data. Unlike `ast.dump`, it ignores a new Python's empty fields."""
    if isinstance(node, list):
        return [_outline(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.Constant | ast.MatchSingleton):
        return [node.value]
    if not isinstance(node, ast.AST):
        return node
    node = _without_wording(node)
    fields = ((name, _outline(value)) for name, value in ast.iter_fields(node))
    return type(node).__name__, sorted((name, value) for name, value in fields if value)


def _without_wording(node: ast.AST) -> ast.AST:
    """Return `Advice(id, name, text)` or `Mistake(answer, "text")` without its literal words."""
    if not isinstance(node, ast.Call) or getattr(node.func, "id", "") not in ("Advice", "Mistake"):
        return node
    args = node.args[:1] + [arg for arg in node.args[1:] if not isinstance(arg, ast.Constant)]
    keywords = [
        keyword
        for keyword in node.keywords
        if keyword.arg in ("id", "answer") or not isinstance(keyword.value, ast.Constant)
    ]
    return ast.Call(node.func, args, keywords)


def _is_docstring(node: Any) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def _name(path: Path, course: Path) -> str:
    for spelling in path, path.resolve():
        if spelling.is_relative_to(course):
            return spelling.relative_to(course).as_posix()
    return str(path)


def _is_the_instructors(path: Path, libraries: set[Path]) -> bool:
    if any(part.startswith(FOLDER_PREFIX) for part in path.parts):
        return False  # a copy of one of the assignment's files, which the fingerprint has already
    return not any(place in libraries for place in (path, path.with_suffix(""), *path.parents))


def _libraries() -> set[Path]:
    """The files and folders of Python, of the engine, and of all that came from a package index."""
    standard = Path(sysconfig.get_path("stdlib"))
    paths = {*ENGINE, *(standard / name for name in sys.stdlib_module_names)}
    paths.update(standard.glob("_sysconfigdata*.py"))
    for distribution in filter(_is_from_an_index, metadata.distributions()):
        paths |= top_level_paths(distribution)
    return paths


def _is_from_an_index(distribution: metadata.Distribution) -> bool:
    """pip notes the address of what it takes from elsewhere. conda's packages keep their own."""
    if (distribution.read_text("INSTALLER") or "").strip() == "conda":
        return True
    if distribution.read_text("direct_url.json"):
        return False
    # Building a project leaves its metadata beside its source, which is not an installation.
    home = Path(str(distribution.locate_file("")))
    return bool(distribution.read_text("RECORD")) or home.name.endswith("-packages")
