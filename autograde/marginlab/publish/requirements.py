"""The packages that an assignment imports, against those that it lists and that are installed."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import PurePath

from marginlab.course.code import statements
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan
from marginlab.sandbox.allowed import GRADER, installed_modules, module_names, packages

# A package that is not installed cannot tell its name for pip. These differ from their module's.
DISTRIBUTIONS = {
    "Bio": "biopython",
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "imblearn": "imbalanced-learn",
    "mpl_toolkits": "matplotlib",
    "nose": "pynose",  # the original does not run on today's Python
    "pylab": "matplotlib",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}
WRITES_A_MODULE = re.compile(r"\A\s*%%(?:write)?file\b.*?([\w/]+\.py)\b")


def listed_but_not_installed(plan: Plan) -> list[str]:
    return [name for name in plan.requirements if not _is_installed(name)]


def faults(plan: Plan) -> list[str]:
    """Return what the instructor has to list and to install, as sentences."""
    absent = listed_but_not_installed(plan)
    allowed = module_names(packages(set(plan.requirements) - set(absent)))
    confined = _needed(plan, [c.text for c in plan.source if _is_confined(plan, c)])
    in_the_judge = _needed(plan, [c.text for c in plan.source if c.is_test])
    listed = {name.lower() for name in plan.requirements}
    unlisted = sorted(m for m in confined - allowed if _distribution(m).lower() not in listed)
    others = sorted((confined | in_the_judge) - allowed)
    absent += [_distribution(module) for module in others if module not in installed_modules()]
    sentences = [_how_to_list(plan, unlisted)] if unlisted else []
    if absent := list(dict.fromkeys(absent)):
        verb = "is" if len(absent) == 1 else "are"
        command = " ".join(["pip install", *absent])
        sentences.append(f"{_listing(absent)} {verb} not installed here. Run `{command}`.")
    return sentences


def _is_confined(plan: Plan, cell: Cell) -> bool:
    """Whether a cell runs in the student's process."""
    return cell.id in plan.live_tests or cell in plan.model


def _how_to_list(plan: Plan, modules: list[str]) -> str:
    names = list(dict.fromkeys(map(_distribution, modules)))
    path = f"source/{plan.folder.name}/requirements.txt"
    if not (plan.folder / "requirements.txt").exists():
        # Such a file takes the place of the packages that are allowed without one.
        lines = _listing(dict.fromkeys([*plan.requirements, *names]))
        remedy = f"make the file {path} with {lines}, one on each line"
    elif len(names) == 1:
        remedy = f"add {'it' if names == modules else names[0]} to {path}"
    else:
        remedy = f"add {_listing(names)} to {path}, one on each line"
    return f"This imports {_listing(modules)}: {remedy}."


def _needed(plan: Plan, texts: list[str]) -> set[str]:
    """Return the packages that some code imports, itself or through the assignment's modules."""
    own = {name: path for name, path in plan.files.items() if path.suffix == ".py"}
    found: set[str] = set()
    while texts:
        for module in set(_imported(statements(texts.pop()))) - found:
            found.add(module)
            paths = (path for name, path in own.items() if module in _parts(name))
            texts += [path.read_text("utf-8-sig", errors="replace") for path in paths]
    files = [*own, *(name for cell in plan.source for name in WRITES_A_MODULE.findall(cell.text))]
    ours = {"__main__", "marginkit", *GRADER, *(part for name in files for part in _parts(name))}
    return found - ours - sys.stdlib_module_names


def _parts(file: str) -> tuple[str, ...]:
    return PurePath(file).with_suffix("").parts


def _imported(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield the top-level modules that some code imports. One in a `try` is optional."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
        elif not (isinstance(node, ast.Try) and node.handlers):
            yield from _imported(ast.iter_child_nodes(node))


def _distribution(module: str) -> str:
    return installed_modules().get(module, [DISTRIBUTIONS.get(module, module)])[0]


def _is_installed(name: str) -> bool:
    return any(True for _ in metadata.distributions(name=name))


def _listing(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
