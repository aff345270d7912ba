"""A student's folder: which file in it they meant for each of the assignment's notebooks."""

import filecmp
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

from marginkit.sentences import Finding, Say, joined
from marginkit.wording import clip
from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.limits import MB
from marginlab.course.notebook import Cell, NoCells, OldFormat, read_cells
from marginlab.course.parsing import seems_to_bind
from marginlab.course.plan import FOR_READING, Plan, files_in
from marginlab.errors import Held
from marginlab.files import NOTEBOOK, PAPERWORK, is_plain_file

from . import choice, sorting
from .readings import Work

DATA = {".csv", ".tsv", ".npy", ".npz", ".json", ".pkl"}  # files for code, and not for a reader
REGION = re.compile("BEGIN (SOLUTION|HIDDEN TESTS)")
MOST_CELLS = 2000


@dataclass(frozen=True)
class Submission:
    plan: AssignmentPlan
    folder: Path
    names: Mapping[Plan, Collection[str]]  # those that each notebook's tests look at
    attempts: Path | None = None  # where the student's other attempts are kept

    def file_for(self, notebook: Plan) -> str | None:
        """Return the file that the student meant for a notebook, or None if there is surely none.

        Raises Held where a person has to decide.
        """
        pool, extras = self._pool(notebook), self._extras_for(notebook)
        if not self._notebooks:
            raise Held(Say.NO_NOTEBOOK(files=_list(extras)) if extras else Say.NOTHING_HANDED_IN())
        places = [*extras, *self.with_work_for(notebook, counts_notes=True)]
        is_missing = not any(notebook in owners for owners in self._owners.values())
        if is_missing and self.others(notebook):
            if places := [*(name for name in pool if _own_texts(notebook, pool[name])), *places]:
                raise Held(Say.MAY_BE_ELSEWHERE(files=_list(places)))
            if number := self.attempt_with(notebook):
                raise Held(Say.IN_ANOTHER_ATTEMPT(number=number))
            return None
        for name, cells in pool.items():
            owners = self._owners[name]
            is_unclear = len(owners) > 1 and name not in self._chosen.values()
            if is_unclear and all(_own_texts(one, cells) for one in owners):
                titles = _list(one.notebook.name for one in owners)
                raise Held(Say.WHICH_NOTEBOOK(file=clip(name), notebooks=titles))
        chosen = _choose(notebook, pool, self.names[notebook], places)
        if _is_the_source(notebook, pool[chosen]):
            raise Held(Say.IS_THE_SOURCE(file=clip(chosen)))
        return chosen

    def work(self, notebook: Plan, chosen: str) -> Work:
        """Return the work for a notebook. `chosen` is the file that `file_for` gave."""
        pool = self._pool(notebook)
        code, own = _code(pool[chosen]), _own_texts(notebook, pool[chosen])
        unread = [name for name in self._extras_for(notebook) if not _is_used(name, code)]
        unread += [name for name in pool if _own_texts(notebook, pool[name]) not in ((), own)]
        strays = self.with_work_for(notebook, counts_notes=False)
        unread += [n for n in self.others(notebook) if n in strays or PurePath(n).name in code]
        extras = {name: self._files[name] for name in self._extras}
        files = _beside(chosen, extras, self.plan.limits.scratch_mb * MB / 2)
        return Work(notebook, pool[chosen], files, self.names[notebook], unread)

    def others(self, notebook: Plan) -> list[str]:
        """Return the files that are the assignment's other notebooks."""
        return [name for name, owners in self._owners.items() if owners and notebook not in owners]

    def language(self, chosen: Collection[str]) -> str:
        """Return the language of the chosen files, or of all notebooks if none could be chosen."""
        saved = (self._as_saved[name] for name in chosen or self._as_saved)
        cells = (cell for one in saved if not isinstance(one, Held) for cell in one)
        return self.plan.editions.language_of(cells)

    def possible_notebooks(self, name: str) -> list[Plan]:
        """Return the notebooks that a file may be, whatever a person has chosen."""
        plan, cells = self.plan, self._opened[name]
        if not plan.has_several:
            return list(plan.notebooks)
        if isinstance(cells, Held):
            return [named] if (named := sorting.named_by(plan, name)) else plan.graded
        fitting = [
            one for one in plan.graded if not _foreign(one, name, cells, self.names.get(one, ()))
        ]
        return sorting.recognised(plan, name, cells) or fitting

    @cached_property
    def _files(self) -> dict[str, Path]:
        return students_files(self.folder)

    @cached_property
    def _notebooks(self) -> dict[str, Path]:
        return notebooks_in(self.folder)

    @cached_property
    def _extras(self) -> list[str]:
        """The student's own files that are no notebooks."""
        rest = (name for name in self._files if name not in self._notebooks)
        return [name for name in rest if not _is_ours(self.plan, name, self._files)]

    @cached_property
    def _chosen(self) -> dict[Plan, str | None]:
        return {one: choice.read(self.folder, self._notebooks, one) for one in self.plan.notebooks}

    @cached_property
    def _opened(self) -> dict[str, list[Cell] | Held]:
        """Each notebook's cells as the English hand-out has them, or why it cannot be read."""
        in_english, saved = self.plan.editions.in_english, self._as_saved.items()
        return {name: one if isinstance(one, Held) else in_english(one) for name, one in saved}

    @cached_property
    def _as_saved(self) -> dict[str, list[Cell] | Held]:
        opened: dict[str, list[Cell] | Held] = {}
        for name, path in self._notebooks.items():
            try:
                opened[name] = _open(self.plan, name, path)
            except Held as cause:
                opened[name] = cause
        return opened

    @cached_property
    def _owners(self) -> dict[str, list[Plan]]:
        """The notebooks that each file is, or may be. A person's choice comes first."""
        owners = {}
        for name in self._notebooks:
            possible = self.possible_notebooks(name)
            chosen_for = [one for one, chosen in self._chosen.items() if chosen == name]
            # A file that surely is one notebook stays that, though it holds another's work too.
            stays = possible if len(possible) == 1 or not chosen_for else []
            owners[name] = list(dict.fromkeys([*stays, *chosen_for]))
        return owners

    def attempt_with(self, notebook: Plan) -> str:
        """Return the number of another attempt with work for a notebook, or "".

        A student may hand in each notebook by itself, and an LMS takes each for a new attempt.
        """
        folders = self.attempts.glob("[0-9]*/") if self.attempts else ()
        for folder in sorted(folders, key=lambda path: (len(path.name), path.name), reverse=True):
            other = Submission(self.plan, folder, self.names)
            for name, cells in other._opened.items():
                is_worked = isinstance(cells, Held) or _own_texts(notebook, cells)
                if is_worked and notebook in other._owners[name]:
                    return folder.name
        return ""

    def _pool(self, notebook: Plan) -> dict[str, list[Cell]]:
        """Return the files that are no other notebook. Raises Held if one cannot be read."""
        chosen, others, pool = self._chosen[notebook], self.others(notebook), {}
        for name in [chosen] if chosen else (n for n in self._notebooks if n not in others):
            if isinstance(cells := self._opened[name], Held):
                raise cells
            pool[name] = cells
        return pool

    def _readable_others(self, notebook: Plan) -> dict[str, list[Cell]]:
        opened = ((name, self._opened[name]) for name in self.others(notebook))
        return {name: cells for name, cells in opened if not isinstance(cells, Held)}

    def _extras_for(self, notebook: Plan) -> list[str]:
        """Return the student's files, less those that the code of another notebook uses."""
        code = "\n".join(map(_code, self._readable_others(notebook).values()))
        return [name for name in self._extras if not _is_used(name, code)]

    def with_work_for(self, notebook: Plan, counts_notes: bool) -> list[str]:
        """Return the student's other notebooks in which an answer for this one may stand.

        Unless `counts_notes`, text that was added to a graded notebook is no reason: a marker
        reads it there.
        """
        readable, found = self._readable_others(notebook), []
        for name in self.others(notebook):
            owner = self._owners[name][0]
            if name not in readable:
                is_a_place = counts_notes
            else:
                added = sorting.added_cells(owner, readable[name])
                has_notes = any(not cell.is_code for cell in added)
                is_a_place = (has_notes and (counts_notes or not owner.sections)) or (
                    sorting.has_answers(notebook, self.names[notebook], owner, readable[name])
                )
            if is_a_place:
                found.append(name)
        return found


def students_files(folder: Path) -> dict[str, Path]:
    """Return the files that the student handed in, by their names."""
    return {n: path for n, path in files_in(folder) if n not in PAPERWORK and n != choice.CHOICE}


def notebooks_in(folder: Path) -> dict[str, Path]:
    return {name: path for name, path in students_files(folder).items() if NOTEBOOK.search(name)}


def _is_ours(plan: AssignmentPlan, name: str, found: Mapping[str, Path]) -> bool:
    """Whether this is a file of the hand-out, in any folder, that the student has left alone."""
    path, title = found[name], PurePath(name).name
    if not is_plain_file(path):
        return False
    if title in FOR_READING and (plan.folder / title).exists():
        # A student may write answers into the README, and editors change its white space.
        ours = [(plan.folder / title).read_bytes(), *map(str.encode, plan.editions.english)]
        is_small = path.stat().st_size < MB
        return title != "README.md" or (is_small and _words(path.read_bytes()) in map(_words, ours))
    originals = (file for ours, file in plan.files.items() if f"/{name}".endswith(f"/{ours}"))
    return any(filecmp.cmp(path, original, shallow=False) for original in originals)


def _words(text: bytes) -> list[str]:
    return text.decode("utf-8-sig", errors="replace").split()


def _code(cells: list[Cell]) -> str:
    return "\n".join(cell.text for cell in cells if cell.is_code)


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


def _open(plan: AssignmentPlan, name: str, path: Path) -> list[Cell]:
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
    fits = [(len(words & other) / len(other), title) for title, other in plan.others if other]
    fit, best = max(fits, default=(0.0, ""))
    if fit > max(0.5, len(words & ids) / len(ids)):
        return Say.BELONGS_ELSEWHERE(file=clip(name), assignment=best)
    return unknown


def _list(names: Iterable[str]) -> str:
    return clip(", ".join(names))
