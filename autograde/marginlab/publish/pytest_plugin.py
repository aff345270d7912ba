"""Makes `pytest` prove the exercises of a marginlab course.

pytest loads this file in every project. So it imports the rest of marginlab only inside a course.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from marginlab.startup import skip_unused_imports

if TYPE_CHECKING:
    from marginlab.course.folders import Course

# These hold what students wrote or were given. nbgrader's own may be renamed in its settings.
NBGRADER_STEPS = "submitted", "release", "autograded", "feedback"
OUR_FOLDERS = "attempts", "outbox"


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "secrets to prove a marginlab course under, one to a line (default: the course's own)"
    parser.addini("marginlab_secrets", about, type="linelist")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Refuse a students' folder before pytest imports a conftest.py from it."""
    for argument in early_config.known_args_namespace.file_or_dir or ["."]:
        path = (early_config.invocation_params.dir / argument.partition("::")[0]).resolve()
        for root in filter(_is_a_course, path.parents):
            if _is_for_students(path, _open(root)):
                raise pytest.UsageError(
                    f"{path} is a place for students' files, and pytest would run them with all of"
                    f" your rights. To prove the exercises, run `pytest` in {root}."
                )


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Keep to the instructor's folders. Any other may be a download that was unpacked here."""
    path = _real(collection_path)
    if _is_a_course(path.parent):
        if path.is_dir() and not any(map(path.is_relative_to, _own_folders(path.parent))):
            return None if _source(path.parent).is_relative_to(path) else True
    elif any(path.is_relative_to(_source(root)) for root in filter(_is_a_course, path.parents)):
        return True if path.suffix == ".py" else None  # such a file is part of a hand-out
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".ipynb" or file_path.name.startswith("."):
        return None
    path = _real(file_path)
    root = next(filter(_is_a_course, path.parents), None)
    if root is None or path.parent.parent != _source(root):
        return None
    if _open(root).sharing.why_stock(path.parent.name):
        return None
    from .pytest_items import SourceNotebook

    assignment = _open(root).assignment(path.parent.name)
    return SourceNotebook.from_parent(parent, path=file_path, assignment=assignment)


@cache
def _is_a_course(folder: Path) -> bool:
    try:
        return b"marginlab.plugins" in (folder / "nbgrader_config.py").read_bytes()
    except OSError:
        return False


@cache
def _open(root: Path) -> "Course":
    skip_unused_imports()
    from marginlab.course.folders import Course
    from marginlab.errors import Refused

    try:
        return Course.open(root)
    except Refused as refusal:
        raise pytest.UsageError(str(refusal)) from None


def _real(path: Path) -> Path:
    """Return the path with the links above it followed, as a `Course` spells its own."""
    root = next(filter(_is_a_course, path.parents), None)
    return root.resolve() / path.relative_to(root) if root else path


@cache
def _source(root: Path) -> Path:
    return _open(root).path("source", ".", ".")


def _own_folders(root: Path) -> list[Path]:
    return [_source(root), root / "exercises", root / "tests"]


def _is_for_students(path: Path, course: "Course") -> bool:
    names = [getattr(course.folders, f"{step}_directory") for step in NBGRADER_STEPS]
    return any(path.is_relative_to(course.root / name) for name in [*names, *OUR_FOLDERS])
