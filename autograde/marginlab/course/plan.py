"""A source notebook is the plan of its marking. A submission is only code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from . import bans
from .code import imports, names_in_each_assertion, names_needed_by, names_set_by, provided_by
from .editions import Editions
from .limits import Limits
from .live import plain_tests
from .notebook import Cell

FOR_READING = {"README.md", "requirements.txt"}
CALM_STUB = re.compile(r"(?m)^# YOUR CODE HERE$")


@dataclass(frozen=True, eq=False)
class Plan:
    course: Path
    notebook: Path  # in source/
    source: list[Cell]
    handout: list[Cell]
    secret: str
    limits: Limits
    # The notebooks of other assignments, to recognise a wrong upload: whose, and its answers' ids.
    others: Sequence[tuple[str, set[str]]] = ()
    earlier: frozenset[str] = frozenset()  # the cells of earlier hand-outs, which students may have
    self_check: bool = False  # written answers carry no marks
    is_alone: bool = True  # its assignment has no other notebook
    live_assignments: tuple[str, ...] = ()  # those that `c.Tests.live_objects` names

    @property
    def name(self) -> str:
        """The notebook's name in nbgrader's gradebook."""
        return self.notebook.stem

    @property
    def folder(self) -> Path:
        return self.notebook.parent

    def key(self, id: str) -> str:
        """Return a cell's id as the whole assignment knows it. See `AssignmentPlan`."""
        return id if self.is_alone else f"{self.name}:{id}"

    def keyed(self, cells: list[Cell]) -> list[Cell]:
        return [replace(cell, id=self.key(cell.id)) if cell.id else cell for cell in cells]

    @cached_property
    def keyed_source(self) -> list[Cell]:
        return self.keyed(self.source)

    @cached_property
    def keyed_handout(self) -> list[Cell]:
        return self.keyed(self.handout)

    @cached_property
    def keyed_sections(self) -> list[tuple[Cell, list[Cell]]]:
        return [(self.keyed([cell])[0], self.keyed(answers)) for cell, answers in self.sections]

    def is_own(self, cell: Cell) -> bool:
        """Whether a student has written anything in this cell."""
        return cell.text.strip() not in self._handed_out

    @cached_property
    def _handed_out(self) -> set[str]:
        present = (cell.text.strip() for cell in self.handout)
        texts = {"", *self.earlier, *present, *self.editions.english}
        # Students may have the hand-out of stock nbgrader, whose stubs all raise.
        return texts | {CALM_STUB.sub(r"\g<0>\nraise NotImplementedError()", one) for one in texts}

    @cached_property
    def editions(self) -> Editions:
        """What has been handed out in other languages. `handout` is always the English."""
        return Editions.read(self.course, self.folder.name)

    @cached_property
    def handout_text(self) -> str:
        return "\n".join(self._handed_out)

    @cached_property
    def provided(self) -> list[Cell]:
        """Code that every student has: the read-only cells, and what stubs and tests define."""
        cells = [cell for cell in self.model if cell.is_setup]
        for cell in self.handout:
            if cell.is_code and (cell.solution or cell.is_test) and provided_by(cell.text):
                cells.append(Cell(provided_by(cell.text)))
        return cells

    @cached_property
    def runnable_texts(self) -> set[str]:
        """The hand-out's code cells, less its checks and its pictures."""
        code = (cell for cell in self.handout if cell.is_code)
        return {cell.text.strip() for cell in code if not (cell.is_test or cell.picture)}

    @cached_property
    def picture_texts(self) -> set[str]:
        return {cell.text.strip() for cell in self.handout if cell.picture}

    @property
    def live_objects(self) -> bool:
        return self.folder.name in self.live_assignments

    @cached_property
    def live_tests(self) -> set[str]:
        """The ids of the tests that run in the student's process."""
        return {cell.id for cell in plain_tests(self.source) if self.live_objects}

    @cached_property
    def given_bans(self) -> list[bans.Ban]:
        return bans.in_given_cells(self.source)

    @cached_property
    def guarded(self) -> dict[str, frozenset[str]]:
        """For each test in the judge, the given variables that it checks apart from any answer.

        Such a check, as in `assert len(data) == 100`, is there to catch a change to the variable.
        """
        answers = {name for cell in self.model if cell.solution for name in names_set_by(cell.text)}
        found = {}
        for cell in self.source:
            if cell.is_test and cell.id not in self.live_tests:
                others = answers | names_set_by(cell.text)
                apart = (one for one in names_in_each_assertion(cell.text) if not one & others)
                found[cell.id] = frozenset().union(*apart) & self.setup_names
        return found

    @cached_property
    def watched(self) -> frozenset[str]:
        return frozenset().union(*self.guarded.values())

    @cached_property
    def test_ids(self) -> dict[str, str]:
        """The id of each test cell, by that id and by its text in the hand-out."""
        tests = [cell for cell in (*self.handout, *self.source) if cell.is_test]
        return {key: cell.id for cell in tests for key in (cell.text.strip(), cell.id) if key}

    @cached_property
    def tests_that_leave_names(self) -> set[str]:
        """The ids of the tests that set a name which a later cell needs."""
        ids: set[str] = set()
        needed: set[str] = set()
        for cell in reversed([cell for cell in self.source if cell.is_test or cell.is_setup]):
            if cell.is_test and not needed.isdisjoint(names_set_by(cell.text)):
                ids.add(cell.id)
            needed |= names_needed_by(cell.text)
        return ids

    @cached_property
    def model(self) -> list[Cell]:
        """The code of the solved notebook."""
        code = (cell for cell in self.source if cell.is_code)
        return [cell for cell in code if not (cell.is_test or cell.picture)]

    @cached_property
    def sections(self) -> list[tuple[Cell, list[Cell]]]:
        """Each graded cell, with the answer cells that its mark is about."""
        answers: list[Cell] = []
        sections, fresh = [], False
        for cell in self.source:
            if cell.is_manual:
                sections.append((cell, [cell]))
            elif cell.solution:
                answers, fresh = [*answers, cell] if fresh else [cell], True
            elif cell.is_test:
                sections.append((cell, answers))
                fresh = False
        return sections

    @cached_property
    def self_checked(self) -> set[str]:
        """The ids of the graded cells that carry no marks, as students check them themselves."""
        return {cell.id for cell in self.source if cell.is_manual and self.self_check}

    @cached_property
    def points(self) -> float:
        """The most that a student can earn."""
        counted = (cell for cell, _ in self.sections if cell.id not in self.self_checked)
        return round(sum(cell.points for cell in counted), 6)

    @cached_property
    def files(self) -> dict[str, Path]:
        """The data that comes with the notebook."""
        found = {name: path for name, path in files_in(self.folder) if path.suffix != ".ipynb"}
        return {name: path for name, path in found.items() if name not in FOR_READING}

    @cached_property
    def requirements(self) -> tuple[str, ...]:
        """The packages that students' code may import."""
        listing = self.folder / "requirements.txt"
        text = listing.read_text("utf-8-sig") if listing.exists() else "numpy\nmatplotlib"
        names = re.findall(r"(?m)^\s*(\w[\w.-]*)", text)
        # JupyterLab is for the student, and would open some hundred packages to their code.
        return tuple(name for name in names if not name.lower().startswith("jupyter"))

    @cached_property
    def setup_names(self) -> set[str]:
        """The variables and functions that the read-only cells define."""
        return {name for cell in self.model if cell.is_setup for name in names_set_by(cell.text)}

    @cached_property
    def setup_imports(self) -> tuple[str, ...]:
        """The modules that a student's process is likely to import."""
        cells = [cell for cell in self.model if not cell.solution or self.live_objects]
        cells += [cell for cell in self.source if cell.id in self.live_tests]
        # A handed-out statistics.py must not find Python's own module in its place.
        own = {path.stem for path in self.folder.glob("*.py")}
        names = (name for cell in cells for name in imports(cell.text))
        return tuple(name for name in names if name.partition(".")[0] not in own)


def files_in(folder: Path, depth: int = 8) -> Iterator[tuple[str, Path]]:
    """Names and paths of the files below `folder`, without clutter, the kit and linked folders."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("__pycache__", "__MACOSX", "marginkit"):
            continue
        if path.is_dir() and depth and not path.is_symlink():
            yield from ((f"{path.name}/{name}", below) for name, below in files_in(path, depth - 1))
        else:
            yield path.name, path
