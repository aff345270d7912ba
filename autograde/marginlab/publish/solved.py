"""Runs a source notebook in this process, with the model answers or with others in their place.

All of this code is the instructor's own, so it needs no sandbox, and a run is cheap.
"""

import io
import os
import shutil
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, chdir, contextmanager, redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from marginkit.plain import plain
from marginlab import exercises
from marginlab.course.folders import Assignment
from marginlab.course.notebook import Cell
from marginlab.exercises import record, use_course
from marginlab.exercises.record import Record, Scorer, Verdict
from marginlab.judge import verdicts
from marginlab.judge.answers import Trace
from marginlab.judge.testing import Endless, compiled, cpu_limit
from marginlab.sandbox.seeding import seeded

CELL = "cell "  # starts the file name of a cell's code


@dataclass
class Run:
    """What came of one run of a test cell."""

    share: float = 0.0  # of the cell's marks
    graded: list[tuple[Record, Verdict]] = field(default_factory=list)
    error: str = ""

    @property
    def full(self) -> bool:
        return self.share == 1

    @property
    def lines(self) -> list[str]:
        """What the test had to say."""
        said = [line for _, verdict in self.graded for line in verdict.lines]
        return [*said, self.error] if self.error else said


class Solved:
    """A source notebook that has been run, and that can go back to the place of any cell."""

    def __init__(self, assignment: Assignment, cells: list[Cell]) -> None:
        self.assignment = assignment
        self.cells = [cell for cell in cells if cell.is_code and not cell.picture]
        self.names: dict[str, Any] = {"__name__": "__main__", "display": print}
        self.errors: dict[int, str] = {}  # of the cells that are no tests, by their places
        self.records: dict[int, list[Record]] = {}  # that each test cell grades by
        self._before: list[dict[str, Any]] = []  # the names above each cell
        self._modules: dict[str, ModuleType] = {}  # imported from beside the notebook
        # A cell may write files, and what lies in source/ goes to students.
        self._scratch = tempfile.TemporaryDirectory(prefix="marginlab-")
        shutil.copytree(assignment.path("source"), self._scratch.name, dirs_exist_ok=True)
        self._module_names = [path.stem for path in Path(self._scratch.name).glob("*.py")]
        use_course(assignment.course.root)
        os.environ.setdefault("MPLBACKEND", "agg")  # a window would wait for a person
        with self._surroundings(), seeded():
            for place, cell in enumerate(self.cells):
                self._before.append(_copied(self.names))
                if cell.is_test:
                    self.records[place] = self._find_records(cell)
                elif error := self.run_cell(cell, cell.text):
                    self.errors[place] = error

    @contextmanager
    def above(self, place: int) -> Iterator[dict[str, Any]]:
        """Set the names back to what they were above a cell, and undo all changes afterwards."""
        # The notebook's functions have this very dict as their globals, so it is changed in place.
        present = dict(self.names)
        self.names.clear()
        self.names.update(_copied(self._before[place]))
        try:
            with self._surroundings(), seeded():
                yield self.names
        finally:
            self.names.clear()
            self.names.update(present)

    def run_cell(self, cell: Cell, text: str) -> str:
        """Run `text` in place of a cell's own. Return its error in words, or ""."""
        try:
            self._execute(cell, text)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return in_words(error)
        return ""

    def run_test(self, cell: Cell, secret: str) -> Run:
        """Run a test cell on the names as they are now."""
        run = Run()

        def grade(exercise: Record, answers: Mapping[str, Any]) -> float:
            verdict = scorer_of(exercise, secret)(answers)
            run.graded.append((exercise, verdict))
            return verdict.share * cell.points

        token = record.judge.set(grade)
        try:
            with seeded(secret + cell.id):
                value = plain(self._execute(cell, cell.text))
            trace = Trace(verdicts=[verdict for _, verdict in run.graded])
            mark = verdicts.of_a_value(cell, trace, value)
            run.share, run.error = (mark.score or 0) / cell.points, mark.held or ""
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest's own failures are no `Exception`
            run.error = in_words(error)
        finally:
            record.judge.reset(token)
        return run

    def run_between(self, first: int, last: int) -> None:
        """Run the cells below `first` and above `last` again, for the names that they leave."""
        for cell in self.cells[first + 1 : last]:
            if cell.is_test:
                self._find_records(cell)
            else:
                self.run_cell(cell, cell.text)

    def time_limit(self) -> AbstractContextManager[None]:
        """Raise `Endless` in code that takes longer than a whole submission may."""
        return cpu_limit(self.assignment.course.limits.submission_seconds)

    def _find_records(self, test: Cell) -> list[Record]:
        found = []

        def note(exercise: Record, answers: Mapping[str, Any]) -> float:
            found.append(exercise)
            return test.points

        token = record.judge.set(note)
        self.run_cell(test, test.text)
        record.judge.reset(token)
        return found

    def _execute(self, cell: Cell, text: str) -> Any:
        body, last_line = compiled(text, CELL + cell.id)
        with self.time_limit():
            exec(body, self.names)
            return eval(last_line, self.names)

    @contextmanager
    def _surroundings(self) -> Iterator[None]:
        """Be in the notebook's folder, quietly. Another assignment may have a tools.py too."""
        folder = Path(self._scratch.name)
        own = [name for name in self._module_names if name not in sys.modules]
        sys.path.insert(0, str(folder))
        sys.modules.update(self._modules)
        try:
            with (
                chdir(folder),
                redirect_stdout(io.StringIO()),
                warnings.catch_warnings(action="ignore"),
                np.errstate(all="ignore"),
            ):
                yield
        finally:
            sys.path.remove(str(folder))
            self._modules = {name: sys.modules.pop(name) for name in own if name in sys.modules}


def in_words(error: BaseException) -> str:
    """Return an error as a sentence, with the last of the instructor's lines that it came by."""
    if isinstance(error, Endless):
        what = "It does not end"
    else:
        text = error.msg if isinstance(error, SyntaxError) else str(error).strip()
        what = f"{type(error).__name__}: {text}".removesuffix(": ")
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 1))
    for file, line in reversed(places):
        if file.startswith((CELL, *exercises.__path__[1:])):  # the first is marginlab's own folder
            return f"{what} ({file}, line {line})"
    return what


@lru_cache(maxsize=300)
def scorer_of(exercise: Record, secret: str) -> Scorer:
    """Return a record's scorer. It is kept, as it remembers what the reference returns."""
    return exercise.scorer(secret)


def _copied(names: dict[str, Any]) -> dict[str, Any]:
    """Return the names with copies of their data, which a wrong answer may change in place."""
    copy = dict(names)
    for name, value in names.items():
        if isinstance(value, np.ndarray | list | dict | set) and not name.startswith("__"):
            with suppress(TypeError):  # it holds something that has no copy, such as a module
                copy[name] = deepcopy(value)
    return copy
