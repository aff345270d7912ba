"""Gives a course the new versions of our files, where that can disturb nobody."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import starter
from .folders import Assignment, Course
from .notebook import read_cells
from .plan import files_in
from .starter import EXERCISES, LANGUAGES, SOURCE


@dataclass(frozen=True)
class Refreshed:
    added: list[str]
    replaced: list[str]
    removed: list[str]
    kept: dict[str, str]  # why, for each file of which marginlab has another version
    digests: dict[str, str]  # for the course's new record


def refresh(course: Course, recorded: dict[str, str]) -> Refreshed:
    """Bring our files up to date. `recorded` has the digest of each as we put it into the course.

    A run that was killed can be repeated with the same `recorded`.
    """
    ours = starter.our_files()
    new = {name: starter.digest(path) for name, path in ours.items()}
    present = {
        name: _digest(starter.place(course.folders, name)) for name in sorted({*new, *recorded})
    }
    deleted = {name for name in recorded if present[name] is None}
    outdated = [
        name
        for name in present
        if new.get(name) not in (present[name], recorded.get(name))
        and name not in deleted
        and not _is_in_a_deleted_assignment(course, name, recorded)
    ]
    edited = {name for name in outdated if present[name] != recorded.get(name)}
    kept = _to_keep(course, outdated, edited)
    changed = [name for name in outdated if name not in kept]
    for name in changed:
        starter.put(course.folders, name, ours.get(name))
    digests = recorded | {n: new[n] for n in new if n in changed or present[n] == new[n]}
    return Refreshed(
        added=[name for name in changed if present[name] is None],
        replaced=[name for name in changed if present[name] and name in new],
        removed=[name for name in changed if name not in new],
        kept=kept,
        digests={name: digest for name, digest in digests.items() if name in new or name in kept},
    )


def _to_keep(course: Course, outdated: list[str], edited: set[str]) -> dict[str, str]:
    """Return the outdated files that have to stay as they are, each with the reason."""
    kept = {name: "you have edited them" for name in outdated if name in edited}

    def keep(names: set[str], why: str) -> None:
        kept.update({name: why for name in outdated if name in names and name not in kept})

    for assignment in course.assignments():
        if Assignment(course, assignment).may_be_handed_out():
            names = _exercises_of(course.root, course.path(SOURCE, ".", assignment))
            names |= {name for name in outdated if name.startswith(f"{SOURCE}/{assignment}/")}
            keep(names, "their assignment may have been handed out")
    # A new notebook may need all of its new exercises, and those may need each other.
    folders = (starter.STARTER / SOURCE).glob("[!.]*/")
    groups = {folder.name: _files_of(folder) for folder in folders}
    for _ in groups:  # a shared file that stays can hold back one more group in each round
        for names in groups.values():
            if any(name.startswith(EXERCISES) for name in names.intersection(kept)):
                keep(names, "they go together with a file in exercises/ that stays")
    # A catalogue finds its translations by the English, so a new one would not fit the old text.
    for name in outdated:
        is_there = name.startswith(f"{LANGUAGES}/") and (course.root / name).exists()
        if is_there and not groups.get(Path(name).stem, set()).isdisjoint(kept):
            keep({name}, "they translate a file that stays")
    return kept


def _files_of(folder: Path) -> set[str]:
    """Return the names of the files of one of the starter's assignments, with its exercises."""
    own = {f"{SOURCE}/{folder.name}/{name}" for name, _ in files_in(folder)}
    return own | _exercises_of(starter.STARTER, folder)


def _exercises_of(root: Path, folder: Path) -> set[str]:
    cells = []
    for notebook in folder.glob("[!.]*.ipynb"):
        with suppress(ValueError):  # a damaged notebook must not stop the upgrade
            cells += read_cells(notebook)
    return starter.exercise_files(root, cells)


def _is_in_a_deleted_assignment(course: Course, name: str, recorded: dict[str, str]) -> bool:
    folder = "/".join(name.split("/")[:2])
    was_there = any(other.startswith(f"{folder}/") for other in recorded)
    return (
        name.startswith(SOURCE) and was_there and not starter.place(course.folders, folder).exists()
    )


def _digest(path: Path) -> str | None:
    if path.is_symlink() or path.is_dir():
        return "the instructor's own"
    return starter.digest(path) if path.exists() else None
