"""Adds our assignments to a course that nbgrader already runs, and changes nothing that it has."""

import filecmp
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from marginlab.errors import Refused

from . import secret, starter
from .literal_paths import CONFIG
from .plan import files_in
from .sharing import names_in_gradebook
from .starter import EXERCISES, LANGUAGES, SOURCE

SETTINGS = """
# marginlab grades its own assignments, and those of yours that you name in `moved`, such as
# moved=["hw3"]. nbgrader handles all the others as before.
try:
    from marginlab.plugins import add_to_course
except ImportError:  # your settings must still load where marginlab is not installed
    pass
else:
    add_to_course(c, moved=[])
"""


def adopt(folder: Path, folders: CourseDirectory, setting: str) -> list[str]:
    """Add our files and settings, and return the names of our assignments.

    `folder` has the course's nbgrader_config.py, or gets one. `setting` is one more line for it.
    Raises Refused, before anything is written, if one of our names is taken. A run that was killed
    can be repeated.
    """
    root, ours = Path(folders.root).resolve(), starter.our_files()
    names = sorted({name.split("/")[1] for name in ours if name.startswith(f"{SOURCE}/")})
    _check_layout(folders)
    _check_names(folders, names)
    for name, path in ours.items():
        starter.put(folders, name, path)
    starter.record_new_course(root)
    secret.read(root)
    # What the course keeps in git stays there: only names that marginlab brings are ignored.
    new = [f"/{name}/" for name in ("attempts", "outbox") if not (root / name).exists()]
    _append(root / ".gitignore", "\n".join(["", ".marginlab-*", *new, ""]))
    start = "" if (folder / CONFIG).exists() else "c = get_config()  # noqa: F821\n"
    _append(folder / CONFIG, f"{start}{SETTINGS}    {setting}\n")
    return names


def _check_layout(folders: CourseDirectory) -> None:
    if Path(folders.format_path(SOURCE, ".", "\0")).name != "\0":
        raise Refused(
            f"This course's directory_structure is {folders.directory_structure!r}. marginlab needs"
            " each folder of source notebooks to have its assignment's name, as in source/hw1."
            " Nothing was changed. Use `marginlab init` on a new folder beside this course."
        )


def _check_names(folders: CourseDirectory, names: list[str]) -> None:
    ours, known = starter.our_files(), names_in_gradebook(folders)
    taken = [f"{name} in the gradebook" for name in names if name in known]
    for name in EXERCISES, LANGUAGES, *(f"{SOURCE}/{name}" for name in names):
        place = starter.place(folders, name)
        if place.exists() and not _holds_only_ours(place, name, ours):
            taken.append(str(place))
    releases = (Path(folders.format_path(folders.release_directory, ".", name)) for name in names)
    taken += [str(path) for path in releases if path.exists()]
    if taken:
        raise Refused(
            f"marginlab needs names that this course already uses: {', '.join(taken)}. Nothing was"
            " changed. Rename yours, or use `marginlab init` on a new folder beside this course."
        )


def _holds_only_ours(place: Path, name: str, ours: dict[str, Path]) -> bool:
    """Return whether a folder has nothing but what an interrupted run has copied."""
    return place.is_dir() and all(
        f"{name}/{below}" in ours and filecmp.cmp(path, ours[f"{name}/{below}"], shallow=False)
        for below, path in files_in(place)
    )


def _append(path: Path, text: str) -> None:
    """Add lines to a file with its own kind of line end, and keep each of its bytes."""
    old = path.read_bytes() if path.exists() else b""
    text = text if old.endswith(b"\n") or not old else f"\n{text}"
    with path.open("a", newline="\r\n" if b"\r\n" in old else "\n") as file:
        file.write(text)
