"""The ways to read a student's notebook: first as Jupyter did, and then with repairs.

Cells are told apart by their text, as editors drop metadata and students type anywhere.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from marginlab.course.code import provided_by, statements
from marginlab.course.notebook import Cell
from marginlab.course.parsing import seems_to_bind
from marginlab.course.plan import Plan
from marginlab.sandbox.messages import NO_REPAIR, Repair

CHECK = re.compile(r"""(?m)^[^#\n]*?\bcheck\(\s*["'](\w+)["']""")
DEFINITION = re.compile(r"def +(\w+)\(")


@dataclass(frozen=True)
class Step:
    """Code that runs in one go: a cell, or the part of one that ends with a check."""

    text: str
    cell: Cell
    number: int = 0  # of the cell, as Restart and Run All would count it
    continues: bool = False  # it is not the first part of its cell
    checks: frozenset[str] = frozenset()  # the exercises that are checked at its end
    test_id: str = ""  # of the test cell that it is the student's copy of
    is_live: bool = False  # it is that test itself, which runs among the student's names
    is_own: bool = True  # False for code of ours that no repair may touch


@dataclass(frozen=True)
class Reading:
    steps: list[Step]
    files: dict[str, Path]  # to lie beside the code
    repairs: Repair = NO_REPAIR
    watched: frozenset[str] = frozenset()  # see `Plan.guarded`

    @cached_property
    def last_definitions(self) -> dict[str, int]:
        """For each function, how many steps have run when it has been defined the last time."""
        steps = enumerate(self.steps, start=1)
        return {name: place for place, step in steps for name in DEFINITION.findall(step.text)}

    def last_check(self, test: Cell, exercises: Collection[str]) -> int | None:
        """Return how many steps have run when the student checks those exercises the last time."""
        numbered = list(enumerate(self.steps, start=1))
        calls = [place for place, step in numbered if not step.checks.isdisjoint(exercises)]
        copies = [place for place, step in numbered if step.test_id == test.id]
        return max(calls or copies, default=None)


@dataclass(frozen=True)
class Work:
    """What a student handed in."""

    plan: Plan
    cells: list[Cell]
    files: dict[str, Path]  # those that are not the hand-out's, or that differ from it
    graded_names: Collection[str] = ()  # the names that the tests look at
    unread: Sequence[str] = ()  # the files beside the notebook that its code does not use

    def reading(self, repairs: Repair = NO_REPAIR) -> Reading:
        steps, files, number = [], self.plan.files | self.files, 0
        if Repair.HANDED_OUT in repairs:
            steps = [Step(cell.text, cell) for cell in self.plan.provided]
            files = self.files | self.plan.files
        for cell in self._with_places_for_deleted_bans():
            if cell.is_code:
                number += bool(cell.text.strip() or cell.had_kit)
                steps += [*steps_of(self.plan, cell, number), *self._bans_after(cell, number)]
            elif Repair.MARKDOWN in repairs and self.is_code_in_markdown(cell):
                steps.append(Step(re.sub(r"(?m)^```.*", "", cell.text), cell))
        return Reading(steps, files, repairs, self.plan.watched)

    def _with_places_for_deleted_bans(self) -> list[Cell]:
        """Return the cells, with an empty one for each read-only cell of bans that has gone.

        It goes as far down as it can have stood, so that it bans nothing that was allowed.
        """
        cells, handout = list(self.cells), self.plan.handout
        ids = {ban.cell.id for ban in self.plan.given_bans if ban.cell.locked}
        for at, ours in enumerate(handout):
            if ours.id in ids and not _places_of([ours], cells):
                above = max(_places_of(handout[:at], cells), default=-1)
                below = [place for place in _places_of(handout[at:], cells) if place > above]
                cells.insert(min(below, default=len(cells)), Cell("", id=ours.id))
        return cells

    def _bans_after(self, cell: Cell, number: int) -> Iterator[Step]:
        """Yield our cell's bans again, as an edit or a repair of that cell may have lifted them."""
        for ban in self.plan.given_bans:
            is_read_only = ban.cell.locked and cell.id == ban.cell.id
            if is_read_only or cell.text.strip() == ban.cell.text.strip():
                yield Step(ban.code, ban.cell, number, is_own=False)

    def needs(self) -> Repair:
        """Return the repairs that the notebook's text calls for. Running it may show more."""
        needs = NO_REPAIR
        if any(self.is_code_in_markdown(cell) for cell in self.cells):
            needs |= Repair.MARKDOWN
        texts = {cell.text.strip() for cell in self.cells if cell.is_code}
        lacks_a_cell = any(c.text.strip() not in texts for c in self.plan.model if c.is_setup)
        if lacks_a_cell or self.changes_our_files:
            needs |= Repair.HANDED_OUT
        return needs

    @property
    def changes_our_files(self) -> bool:
        return not self.files.keys().isdisjoint(self.plan.files)

    def is_code_in_markdown(self, cell: Cell) -> bool:
        """Whether a text cell defines a function or an answer that no code cell does."""
        if cell.is_code or not self.plan.is_own(cell):
            return False
        functions = re.findall(r"(?m)^[ \t]*def +(\w+)\(", cell.text)
        defined = {*functions, *seems_to_bind(cell.text).intersection(self.graded_names)}
        return any(not self._is_answered_in_code(name) for name in defined)

    def _is_answered_in_code(self, name: str) -> bool:
        stub = rf"{name} = \.\.\.|NotImplementedError"
        return any(
            name in seems_to_bind(cell.text) and not re.search(stub, cell.text)
            for cell in self.cells
            if cell.is_code and name in cell.text
        )


def _places_of(ours: Sequence[Cell], cells: Sequence[Cell]) -> list[int]:
    """Return where some of the hand-out's cells stand among a student's."""
    ids, texts = {one.id for one in ours} - {""}, {one.text.strip() for one in ours} - {""}
    return [at for at, cell in enumerate(cells) if cell.id in ids or cell.text.strip() in texts]


def model_reading(plan: Plan) -> Reading:
    """Return the solved notebook, in which a test cell only marks its place."""
    steps = [
        Step("", cell, test_id=cell.id) if cell.is_test else Step(cell.text, cell, number)
        for number, cell in enumerate((cell for cell in plan.source if cell.is_code), start=1)
        if not cell.picture
    ]
    return Reading(steps, plan.files, watched=plan.watched)


def steps_of(plan: Plan, cell: Cell, number: int) -> list[Step]:
    """Return the steps for one code cell of a student's notebook."""
    text = cell.text.strip()
    test_id = plan.test_ids.get(cell.id) or plan.test_ids.get(text, "")
    if plan.is_own(cell):
        *first, last = _parts(cell, number)
        return [*first, replace(last, test_id=test_id)]
    # What a live test sets and takes back again has to be as the student saw it.
    if text in plan.runnable_texts or test_id in plan.live_tests:
        return [Step(cell.text, cell, number, test_id=test_id)]
    # One of our checks or pictures, perhaps from an earlier hand-out. Later cells may need what it
    # defines, and nothing else in it matters.
    code = "" if text in plan.picture_texts else provided_by(text)
    return [Step(code, cell, number, checks=frozenset(CHECK.findall(text)), test_id=test_id)]


def _parts(cell: Cell, number: int) -> Iterator[Step]:
    """Yield a cell in parts, so that a check in the middle of it has a place of its own."""
    lines, start = cell.text.split("\n"), 0
    can_split = "check(" in cell.text and not cell.text.lstrip().startswith("%%")
    for statement in statements(cell.text)[:-1] if can_split else ():
        end = statement.end_lineno or 0
        part = "\n".join(lines[start:end])
        if CHECK.search(part) and not isinstance(statement, ast.FunctionDef):
            yield Step(part, cell, number, start > 0, frozenset(CHECK.findall(part)))
            start = end
    rest = "\n".join(lines[start:])
    yield Step(rest, cell, number, start > 0, frozenset(CHECK.findall(rest)))
