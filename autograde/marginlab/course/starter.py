"""The files that marginlab puts into a course: our assignments, their exercises and languages."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import version
from .code import imports
from .notebook import Cell
from .plan import files_in

PACKAGE = Path(__file__).parents[1]
# A wheel carries the course inside the package. In a checkout, the checkout is the course.
STARTER = PACKAGE / "starter" if (PACKAGE / "starter").exists() else PACKAGE.parents[1]
FOLDERS = SOURCE, EXERCISES, LANGUAGES = "source", "exercises", "languages"
DRAFT = ".marginlab-draft"


def our_files() -> dict[str, Path]:
    """Return each of the starter's files, by its name in a course."""
    return {f"{top}/{name}": path for top in FOLDERS for name, path in files_in(STARTER / top)}


def place(folders: Any, name: str) -> Path:
    """Return where one of our files lies in a course, which may give source/ another name."""
    top, *below = name.split("/")
    if top == SOURCE:
        return Path(folders.format_path(folders.source_directory, ".", below[0]), *below[1:])
    return Path(folders.root, name)


def put(folders: Any, name: str, ours: Path | None) -> None:
    """Make a file a copy of `ours`, or remove it if marginlab no longer has it."""
    path = place(folders, name)
    if ours is None:
        path.unlink()
        return
    # A draft that a killed run left in source/ would be handed out, with the model answers in it.
    draft = Path(folders.root, DRAFT)
    draft.unlink(missing_ok=True)
    shutil.copyfile(ours, draft)
    if path.exists():
        shutil.copymode(path, draft)
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, path)


def record_new_course(root: Path) -> None:
    """Record the version of a course that has just been given the starter's files."""
    version.write(root, {name: digest(path) for name, path in our_files().items()})


def digest(path: Path) -> str:
    """Return a digest that tells an edit. Git's line ends and running a notebook are no edits."""
    content = path.read_bytes().replace(b"\r\n", b"\n")
    if path.suffix == ".ipynb":
        with suppress(ValueError, TypeError, KeyError, AttributeError):  # then every byte counts
            content = _without_runs(content)
    return hashlib.sha256(content).hexdigest()[:16]


def _without_runs(content: bytes) -> bytes:
    notebook = json.loads(content)
    for key in "language_info", "widgets":
        notebook["metadata"].pop(key, None)
    for cell in notebook["cells"]:
        cell.update(source="".join(cell["source"]), outputs=[], execution_count=None)
    return json.dumps(notebook, sort_keys=True).encode()


def exercise_files(root: Path, cells: Iterable[Cell]) -> set[str]:
    """Return the names of the files in `root`'s exercises/ that these cells lead to.

    Nothing is run, so this errs towards too many: an import that names a folder takes all of it.
    """
    folder = root / EXERCISES
    left = dict(files_in(folder)) if folder.is_dir() else {}
    texts, found = [cell.text for cell in cells if cell.is_code], set()
    while texts:
        words = {word for module in imports(texts.pop()) for word in module.split(".")}
        for name in [name for name in left if name.split("/")[0].removesuffix(".py") in words]:
            path = left.pop(name)
            found.add(f"{EXERCISES}/{name}")
            if path.suffix == ".py":
                texts.append(path.read_text("utf-8-sig", errors="replace"))
    return found
