"""A student's folder: which notebook in it they meant to hand in."""

import filecmp
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePath

from marginkit.sentences import Finding, Say, joined
from marginkit.wording import clip
from marginlab.course.limits import MB
from marginlab.course.notebook import Cell, NoCells, OldFormat, read_cells
from marginlab.course.parsing import seems_to_bind
from marginlab.course.plan import FOR_READING, Plan, files_in
from marginlab.errors import Held
from marginlab.files import PAPERWORK, is_plain_file

from . import choice
from .readings import Work

NOTEBOOK = re.compile(r"(?i)\.ipynb(\.json|\.txt| ?\(\d+\))?$")  # browsers add these endings
DATA = {".csv", ".tsv", ".npy", ".npz", ".json", ".pkl"}  # files for code, and not for a reader
REGION = re.compile("BEGIN (SOLUTION|HIDDEN TESTS)")
MOST_CELLS = 2000


def read(plan: Plan, folder: Path, names: Collection[str]) -> Work:
    """Return the work in a folder.

    `names` are those that the tests look at. Raises Held where a person has to decide.
    """
    found, candidates = students_files(folder), notebooks_in(folder)
    if picked := choice.read(folder, candidates):
        found = {name: found[name] for name in found if name == picked or name not in candidates}
    notebooks = {name: _open(plan, name, found[name]) for name in found if name in candidates}
    extras = [name for name in found if name not in notebooks and not _is_ours(plan, name, found)]
    if not notebooks:
        raise Held(Say.NO_NOTEBOOK(files=_list(extras)) if extras else Say.NOTHING_HANDED_IN())
    chosen = _choose(plan, notebooks, names, extras)
    if _is_the_source(plan, notebooks[chosen]):
        raise Held(Say.IS_THE_SOURCE(file=clip(chosen)))
    code = "\n".join(cell.text for cell in notebooks[chosen] if cell.is_code)
    unread = [name for name in extras if not _is_used(name, code)]
    own = _own_texts(plan, notebooks[chosen])
    unread += [
        name for name, cells in notebooks.items() if _own_texts(plan, cells) not in ((), own)
    ]
    files = _beside(chosen, {name: found[name] for name in extras}, plan.limits.scratch_mb * MB / 2)
    return Work(plan, notebooks[chosen], files, names, unread)


def students_files(folder: Path) -> dict[str, Path]:
    """Return the files that the student handed in, by their names."""
    return {n: path for n, path in files_in(folder) if n not in PAPERWORK and n != choice.CHOICE}


def notebooks_in(folder: Path) -> dict[str, Path]:
    return {name: path for name, path in students_files(folder).items() if NOTEBOOK.search(name)}


def _is_ours(plan: Plan, name: str, found: Mapping[str, Path]) -> bool:
    """Whether this is a file of the hand-out, in any folder, that the student has left alone."""
    path, title = found[name], PurePath(name).name
    if not is_plain_file(path):
        return False
    if title in FOR_READING and (plan.folder / title).exists():
        # A student may write answers into the README, and editors change its white space.
        ours, size = (plan.folder / title).read_bytes(), path.stat().st_size
        return title != "README.md" or (size < MB and path.read_bytes().split() == ours.split())
    originals = (file for ours, file in plan.files.items() if f"/{name}".endswith(f"/{ours}"))
    return any(filecmp.cmp(path, original, shallow=False) for original in originals)


def _is_used(name: str, code: str) -> bool:
    """Whether the notebook's code imports this file, or its package, or names it."""
    path = PurePath(name)
    if path.suffix == ".py":
        modules = "|".join(map(re.escape, filter(None, [path.stem, path.parent.name])))
        if re.search(rf"(?m)^[^#\n]*\b(import|from|%run)\b.*\b({modules})\b", code):
            return True
    return path.suffix in DATA and path.name in code


def _beside(notebook: str, files: Mapping[str, Path], room: float) -> dict[str, Path]:
    """Return the files that fit into `room` bytes, named as the notebook's code would name them."""
    folder, beside = notebook[: notebook.rfind("/") + 1], {}
    for name in sorted(files, key=lambda name: name.startswith(folder)):
        if is_plain_file(files[name]) and (size := max(files[name].stat().st_size, 4096)) < room:
            room, beside[name.removeprefix(folder)] = room - size, files[name]
    return beside


def _is_the_source(plan: Plan, cells: list[Cell]) -> bool:
    marked = {cell.text.strip() for cell in cells if REGION.search(cell.text)}
    has_a_hidden_test = any("BEGIN HIDDEN TESTS" in text for text in marked)
    return has_a_hidden_test or not marked.isdisjoint(cell.text.strip() for cell in plan.source)


def _own_texts(plan: Plan, cells: list[Cell]) -> tuple[str, ...]:
    return tuple(cell.text.strip() for cell in cells if plan.is_own(cell))


def _open(plan: Plan, name: str, path: Path) -> list[Cell]:
    if not is_plain_file(path):
        raise Held(Say.IS_A_LINK(file=clip(name)))
    if (size := path.stat().st_size) > plan.limits.notebook_mb * MB:
        raise Held(Say.IS_TOO_LARGE(file=clip(name), mb=f"{plan.limits.notebook_mb:g}"))
    try:
        cells = read_cells(path) if size else []
    except NoCells:
        return []
    except OldFormat:
        raise Held(Say.IS_TOO_OLD(file=clip(name))) from None
    except ValueError as error:
        with path.open("rb") as file:
            kind = {b"%PDF": "PDF", b"PK\3\4": "zip"}.get(file.read(4))
        if kind:
            raise Held(Say.IS_OF_ANOTHER_KIND(file=clip(name), kind=kind)) from None
        raise Held(Say.IS_DAMAGED(file=clip(name), error=str(error))) from None
    if len(cells) > MOST_CELLS:
        raise Held(Say.HAS_TOO_MANY_CELLS(file=clip(name), count=str(MOST_CELLS)))
    return cells


def _choose(
    plan: Plan, notebooks: dict[str, list[Cell]], names: Collection[str], extras: Iterable[str]
) -> str:
    """Return the name of the notebook that the student worked in."""
    foreign = {n: why for n, cells in notebooks.items() if (why := _foreign(plan, n, cells, names))}
    ours = {name: cells for name, cells in notebooks.items() if name not in foreign}
    if not ours:
        raise Held(joined(foreign.values(), " "))
    work = {name: _own_texts(plan, cells) for name, cells in ours.items()}
    worked = [name for name in ours if work[name]]
    if len({work[name] for name in worked}) > 1:
        raise Held(Say.NOTEBOOKS_DIFFER(files=_list(worked)))
    if not worked and (others := [*foreign, *extras]):
        raise Held(Say.UNTOUCHED(files=_list(others)))
    return (worked or list(ours))[0]


def _foreign(plan: Plan, name: str, cells: list[Cell], names: Collection[str]) -> Finding | None:
    if not cells:
        return Say.IS_EMPTY(file=clip(name))
    ids, words = {cell.id for cell in plan.source if cell.solution}, {cell.id for cell in cells}
    if ids <= words:
        return None
    if words.isdisjoint(ids) and not any(seems_to_bind(c.text) & {*names} for c in cells):
        unknown = Say.HAS_NO_EXERCISE(file=clip(name))
    else:
        unknown = None
    words.update(word for cell in cells for word in re.findall(r"\w+", cell.text))
    fits = {title: len(words & other) / len(other) for title, other in plan.others.items() if other}
    best = max(fits, key=fits.__getitem__, default=None)
    if best and fits[best] > max(0.5, len(words & ids) / len(ids)):
        return Say.BELONGS_ELSEWHERE(file=clip(name), assignment=best)
    return unknown


def _list(names: Iterable[str]) -> str:
    return clip(", ".join(names))
