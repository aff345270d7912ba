"""Each package lists its modules at the top of its `__init__.py`."""

import ast
import re

from classroom import CHECKOUT


def listed_in(package):
    """Return the names that start a row of the list, and those in backticks."""
    docstring = ast.get_docstring(ast.parse((package / "__init__.py").read_text("utf-8"))) or ""
    rows = re.findall(r"(?m)^\w+(?:, \w+)*", docstring)
    return {*", ".join(rows).split(", "), *re.findall(r"`(\w+)`", docstring)}


def test_every_module_is_listed():
    modules = (CHECKOUT / "autograde").rglob("[!_]*.py")
    assert [str(path) for path in modules if path.stem not in listed_in(path.parent)] == []
