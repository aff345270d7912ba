"""Which of an assignment's notebooks a student's file is. Its cells count before its name."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import PurePath

from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.notebook import Cell
from marginlab.course.parsing import seems_to_bind
from marginlab.course.plan import Plan

Sign = tuple[str, str]  # its kind, and a cell's id, a cell's text or an answer's name


def named_by(plan: AssignmentPlan, file: str) -> Plan | None:
    """Return the notebook whose name is in a file's, as part1 is in "Copy of part1 (2).ipynb"."""
    title = PurePath(file).name.casefold().rpartition(".ipynb")[0]
    found = [
        notebook
        for notebook in plan.notebooks
        if re.search(rf"(?<![a-z\d]){re.escape(notebook.name.casefold())}(?![a-z\d])", title)
    ]
    longest = max(found, key=lambda notebook: len(notebook.name), default=None)
    return longest if longest and all(one.name in longest.name for one in found) else None


def recognised(plan: AssignmentPlan, file: str, cells: list[Cell]) -> list[Plan]:
    """Return the notebooks that a file may be: one if that is clear, and none if nothing tells."""
    signs, named = _signs(cells, cells), named_by(plan, file)
    shares = {one: len(signs & own) / len(own) for one, own in _own_signs(plan).items() if own}
    alike = [notebook for notebook, share in shares.items() if share > 0.5]
    if named is None:
        return alike
    if named in alike:
        # Another notebook was pasted in. Its cells could pass for ours only if they have our ids.
        ids = _graded_ids(named)
        return [one for one in alike if one is named or ids & _graded_ids(one)]
    return [*alike, named] if shares.get(named) or not alike else alike


def added_cells(notebook: Plan, cells: list[Cell]) -> list[Cell]:
    """Return the cells that a student has written outside a notebook's own answer cells."""
    unseen, added = {cell.id for cell in notebook.handout if cell.solution}, []
    for cell in cells:
        if cell.id not in unseen and notebook.is_own(cell):
            added.append(cell)
        unseen.discard(cell.id)
    return added


def has_answers(wanted: Plan, names: Collection[str], owner: Plan, cells: list[Cell]) -> bool:
    """Whether a copy of the notebook `owner` seems to hold answers for the notebook `wanted`.

    `names` are those that the tests of `wanted` look at.
    """
    ids = {cell.id for cell in wanted.handout if cell.solution}
    added = [cell for cell in added_cells(owner, cells) if wanted.is_own(cell)]
    everywhere = _bound(cell for cell in cells if owner.is_own(cell)) - _bound(owner.model)
    has_a_name = not (_bound(added) | everywhere).isdisjoint(names)
    return has_a_name or any(cell.id in ids for cell in added)


def _bound(cells: Iterable[Cell]) -> set[str]:
    return {name for cell in cells for name in seems_to_bind(cell.text)}


@lru_cache(maxsize=16)
def _own_signs(plan: AssignmentPlan) -> dict[Plan, set[Sign]]:
    """Return what each hand-out has and none of the others."""
    signs = {}
    for notebook in plan.notebooks:
        given = [cell for cell in notebook.handout if not cell.solution]
        stubs = [cell for cell in notebook.handout if cell.solution]
        signs[notebook] = _signs(given, stubs) | {("id", cell.id) for cell in stubs}
    return {
        notebook: own.difference(*(signs[other] for other in signs if other is not notebook))
        for notebook, own in signs.items()
    }


def _signs(cells: list[Cell], answers: Iterable[Cell]) -> set[Sign]:
    signs = {("id", cell.id) for cell in cells} | {("text", cell.text.strip()) for cell in cells}
    signs |= {("name", name) for name in _bound(cell for cell in answers if cell.is_code)}
    return {(kind, value) for kind, value in signs if value}


def _graded_ids(notebook: Plan) -> set[str]:
    return {cell.id for graded, answers in notebook.sections for cell in (graded, *answers)}
