"""All that a student reads from an assignment, as the entries of its catalogue."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from babel.messages import Catalog

from marginlab.course import kit_cell, rubric
from marginlab.course.code import statements
from marginlab.course.folders import Assignment, cells_in
from marginlab.course.notebook import Cell
from marginlab.errors import Refused
from marginlab.exercises.record import Record
from marginlab.languages import catalogue, code, markdown
from marginlab.languages.phrasebook import Phrasebook

from . import stated_marks
from .solved import Solved
from .student_view import WRITTEN_STUB, as_handed_out

MARKER = re.compile(r"(?m)^.*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME).*$")


class Collector(Phrasebook):
    """Translates nothing, and notes each text that it is asked for."""

    def __init__(self) -> None:
        super().__init__()
        self.template, self.place = Catalog(), ""

    def get(self, english: str, note: str = "") -> str:
        if english not in self.template:
            self.template.add(english).flags -= catalogue.FORMATS
        comments = self.template[english].auto_comments
        if len(comments) < 3 and (comment := f"{self.place} {note}".strip()) not in comments:
            comments.append(comment)
        return english


def template(assignment: Assignment) -> Catalog:
    """Return an assignment's English: the README, and then each notebook from top to bottom.

    What the checks and the feedback say of an exercise comes after its cells.
    """
    collector = Collector()
    if (readme := assignment.path("source") / "README.md").exists():
        collector.place = "README.md."
        markdown.translated(readme.read_text("utf-8-sig"), collector)
    collector.place = "The first code cell of the one-file notebook."
    collector.get(kit_cell.TITLE)
    for notebook in assignment.notebooks:
        title = "Cell" if len(assignment.notebooks) == 1 else f"{notebook.name}, cell"
        _collect_notebook(assignment, title, cells_in(notebook), collector)
    return collector.template


def _collect_notebook(
    assignment: Assignment, title: str, cells: list[Cell], collector: Collector
) -> None:
    records, restated = _records(assignment, cells), stated_marks.for_self_check(cells)
    for number, cell in enumerate(cells):
        collector.place = f"{title} {number + 1}, {cell.id}".rstrip(", ") + "."
        if cell.is_code:
            text = as_handed_out(cell, assignment.course)
            code.translated(text, collector, is_given=not (cell.solution or cell.graded))
        elif cell.solution:
            collector.get(WRITTEN_STUB, "Shows where to write an answer.")
        if cell.is_manual and cell.solution:
            collector.place += " The model answer."
        if not cell.is_code:
            markdown.translated(MARKER.sub("", cell.text), collector)
        elif cell.is_manual:
            code.translated(rubric.DELIMITER.sub("", cell.text), collector)
        if cell.is_manual and cell.solution and not cell.is_code:  # as the feedback shows it
            _collect_new(replace(cell, text=rubric.DELIMITER.sub("", cell.text)), collector)
        if number in restated:
            collector.place += " As it reads where written answers carry no marks."
            _collect_new(replace(cell, text=restated[number]), collector)
        if cell.is_test:
            for message in _assertion_messages(cell):
                collector.get(message, "The message of an assertion.")
            for record in records.get(cell.id, ()):
                collector.place = f"Exercise {record.name}."
                for english, note in record.texts():
                    collector.get(english, note)


def _records(assignment: Assignment, cells: list[Cell]) -> dict[str, list[Record]]:
    """Return the exercises that each test cell grades by. To find them, the notebook has to run."""
    tests = [cell for cell in cells if cell.is_test and ".grade(" in cell.text]
    if not tests:
        return {}
    solved = Solved(assignment, cells)
    records = {solved.cells[place].id: found for place, found in solved.records.items()}
    for test in tests:
        if not records[test.id]:
            with solved.above(solved.cells.index(test)):
                cause = solved.run_test(test, "").error
            raise Refused(f"The exercise of {test.id} cannot be loaded. {cause}")
    return records


def _collect_new(cell: Cell, collector: Collector) -> None:
    """Collect those passages of a cell that have no entry yet."""
    passages = Collector()
    passages.place = collector.place
    markdown.translated(MARKER.sub("", cell.text), passages)
    for message in passages.template:
        if message.id and message.id not in collector.template:
            collector.template[message.id] = message


def _assertion_messages(cell: Cell) -> Iterator[str]:
    for node in (node for statement in statements(cell.text) for node in ast.walk(statement)):
        match node:
            case ast.Assert(msg=ast.Constant(str(message))) if message:
                yield message
