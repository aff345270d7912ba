"""Each test cell of an assignment, with its records, its model answers and their mutants."""

import ast
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from marginkit.student_ids import ID
from marginlab.course.code import names_needed_by, names_set_by, statements
from marginlab.course.folders import Assignment, cells_in
from marginlab.course.live import plain_tests
from marginlab.course.notebook import Cell, exercise_of
from marginlab.exercises import Exercise, Personal, Typed
from marginlab.exercises.record import Record

from .mutants import Mutant, mutants
from .solved import Run, Solved


def questions_of(assignment: Assignment) -> list["Question"]:
    """Run an assignment's source notebooks, and return a question for each test that has points."""
    return [one for path in assignment.notebooks for one in questions_in(assignment, path)]


def questions_in(assignment: Assignment, notebook: Path) -> list["Question"]:
    """Live tests are left out: they need a real notebook's process, where `generate` tries them."""
    cells = cells_in(notebook)
    live = plain_tests(cells) if assignment.name in assignment.course.tests.live_objects else []
    cells = [cell for cell in cells if cell not in live]
    if not any(cell.is_test for cell in cells):
        return []
    solved = Solved(assignment, cells)
    questions: list[Question] = []
    for place, cell in enumerate(solved.cells):
        if cell.is_test and cell.points:
            questions.append(Question(solved, place, questions))
    return questions


@dataclass(frozen=True, eq=False)
class Question:
    """A test cell, and the answer cells that it is about. A place counts the code cells."""

    solved: Solved
    place: int
    all_questions: list["Question"] = field(repr=False)

    @property
    def test(self) -> Cell:
        return self.solved.cells[self.place]

    @property
    def name(self) -> str:
        return exercise_of(self.test.id)

    @property
    def records(self) -> list[Record]:
        """What the cell grades by. A cell of plain asserts has none."""
        return self.solved.records[self.place]

    @cached_property
    def answer_places(self) -> list[int]:
        """The answer cells that set what the test looks at, or else the nearest one above it."""
        if places := list(self._origins(self._looks_at, self.place)):
            return places
        return [at for at in range(self.place) if self.solved.cells[at].solution][-1:]

    @cached_property
    def graded_names(self) -> set[str]:
        """The students' names that the test looks at, itself or through a read-only cell."""
        return set().union(*self._origins(self._looks_at, self.place).values())

    @cached_property
    def code_places(self) -> dict[int, set[str]]:
        """The answer cells whose code this test has to get right, with the names that matter.

        A helper with no test of its own counts here, unless the exercise has it as `given`.
        """
        typed = [one for one in self.records if isinstance(one, Typed | Personal)]
        left_out = {name for one in typed for name in _names_of(one)}
        left_out |= {name for one in self.records for name in getattr(one, "given", ())}
        tested = {at for question in self.all_questions for at in question.answer_places}
        found = self._origins(self._looks_at - left_out, self.place)
        for at in reversed(range(self.place)):
            if at in found:
                text = self.solved.cells[at].text
                found[at] |= names_set_by(text) & _names_behind(text, found[at]) - left_out
                for helper, names in self._origins(names_needed_by(text) - left_out, at).items():
                    if helper not in tested:
                        found.setdefault(helper, set()).update(names)
        return dict(sorted(found.items()))

    def mutants(self) -> Iterator[tuple[int, Mutant]]:
        """Yield each mutant with its cell's place. A cell belongs to the first test of it."""
        for at, names in self.code_places.items():
            if self.tests_of(at)[0] is self:
                names = names.union(*(other.code_places[at] for other in self.tests_of(at)))
                yield from ((at, one) for one in mutants(self.solved.cells[at].text, names))

    def tests_of(self, place: int) -> list["Question"]:
        return [question for question in self.all_questions if place in question.code_places]

    def mark(self, answers: Mapping[str, Any], secret: str) -> Run:
        """Run the test with these functions or values in place of the model's."""
        first = max(self.answer_places, default=self.place)
        with self.solved.above(min(first + 1, self.place)) as names:
            names.update(answers)
            self.solved.run_between(first, self.place)
            return self.solved.run_test(self.test, secret)

    def mark_cells(self, texts: Mapping[int, str], secret: str) -> Run:
        """Run the test with these texts in the answer cells at these places."""
        places = sorted(texts)
        with self.solved.above(places[0]):
            for at, following in zip(places, [*places[1:], self.place], strict=True):
                self.solved.run_cell(self.solved.cells[at], texts[at])
                self.solved.run_between(at, following)
            return self.solved.run_test(self.test, secret)

    @cached_property
    def _looks_at(self) -> set[str]:
        return set(names_needed_by(self.test.text)).union(*map(_names_of, self.records))

    def _origins(self, names: Set[str], below: int) -> dict[int, set[str]]:
        """Return the answer cells above a place that these names come from, with their names."""
        wanted, found = set(names), {}
        for at in reversed(range(below)):
            cell = self.solved.cells[at]
            if supplied := wanted & names_set_by(cell.text):
                wanted -= supplied
                if cell.solution and not cell.is_manual:
                    found[at] = supplied
                elif not cell.solution:
                    wanted |= names_needed_by(cell.text)
        return dict(sorted(found.items()))


def _names_of(record: Record) -> list[str]:
    """Return the functions or variables that a record marks."""
    if isinstance(record, Personal):
        return [ID, *record.variables]
    if isinstance(record, Typed):
        return [name for part in record.parts for name in part.variables]
    return [record.name] if isinstance(record, Exercise) else []


def _names_behind(text: str, names: set[str]) -> set[str]:
    """Return the names that a cell reads in order to set `names`, at any remove."""
    sources = [ast.unparse(statement) for statement in statements(text)]
    used, before = set(names), 0
    while len(used) > before:
        before = len(used)
        used.update(*(names_needed_by(one) for one in sources if names_set_by(one) & used))
    return used
