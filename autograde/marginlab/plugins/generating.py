"""Steps of `nbgrader generate_assignment`. `marginlab generate` runs the same ones."""

import re
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgrader import utils
from nbgrader.api import MissingEntry
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    ClearSolutions,
    NbGraderPreprocessor,
)

from marginlab.course.folders import Assignment, Course
from marginlab.course.notebook import Cell, cells_of
from marginlab.publish import handout, own_checks, releasing, stated_marks
from marginlab.publish.student_view import WRITTEN_STUB

# What nbgrader and Jupyter need. Other tools keep outputs and earlier text in a cell's metadata.
SAFE_METADATA = {"nbgrader", "tags", "editable", "deletable", "slideshow", "jupyter"}
STOCK_STUB = ClearSolutions.text_stub.default_value


def assignment_of(converter: Any, resources: Any) -> Assignment:
    course = Course(converter.coursedir, converter.config)
    return course.assignment(resources["nbgrader"]["assignment"])


class CalmStubs(NbGraderPreprocessor):
    """Make a written answer's stub look like a place to write, and keep code's from raising.

    A stub outside a function would raise at once, and stop "Run all".
    """

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        if cell.cell_type == "code" and utils.is_solution(cell):
            has_blanks = re.search(r"(?m)^\w+ = \.\.\.", cell.source)
            comment = "\n?# YOUR CODE HERE" if has_blanks else ""
            cell.source = re.sub(rf"(?m){comment}\n^raise NotImplementedError\(\)", "", cell.source)
        elif cell.cell_type == "markdown" and utils.is_solution(cell):
            # The empty line keeps any text that follows out of the quotation.
            cell.source = re.sub(rf"(?m)^{STOCK_STUB}$(\n?)", rf"{WRITTEN_STUB}\1\1", cell.source)
        return cell, resources


class Prove(NbGraderPreprocessor):
    """Runs before anything goes into the gradebook, and delivers the kit."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # nbgrader deletes the old release before any step or hook runs, and its Generate button
        # takes no other converter. Making the steps is the last moment before that.
        converter = self.parent.parent
        converter.convert_notebooks = partial(releasing.convert_aside, converter)

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        assignment = assignment_of(self.parent.parent, resources)
        name, has_several = resources["nbgrader"]["notebook"], len(assignment.notebooks) > 1
        if has_several:
            own_checks.add_cell(nb, name)
        released = deepcopy(nb)
        for step in ClearHiddenTests, ClearMarkScheme:
            released, _ = step(parent=self).preprocess(released, resources)
        ignored = [*assignment.course.folders.ignore, "*.ipynb"]
        copied = map(Path, utils.find_all_files(str(assignment.path("source")), ignored))
        path = assignment.path("source") / f"{name}.ipynb"
        plans = [assignment.plan_for(one, []) for one in assignment.notebooks]
        sources = [cell for plan in plans for cell in plan.keyed_source]
        plan = assignment.plan_for(path, cells_of(released))
        resources["outputs"] = handout.prove(plan, sources, copied)
        if has_several:
            resources["outputs"] = own_checks.renamed(resources["outputs"], name)
        # A hand-out that nbgrader's own steps made has the stock stub, which is no answer either.
        assignment.remember([*cells_of(released), Cell(STOCK_STUB, is_code=False)])
        for sentence in stated_marks.disagreements(cells_of(released)):
            self.log.warning(sentence)
        nb.metadata.pop("widgets", None)  # their saved state holds outputs of the model answers
        for cell, kept in zip(nb.cells, released.cells, strict=True):
            _clear_traces(cell, kept.source)
        return nb, resources


def _clear_traces(cell: Any, kept: str) -> None:
    """Remove what belongs to the cell's removed text. `kept` is the text that students get."""
    for name in list(cell.get("attachments", ())):
        if not any(handout.mentions(text, f"attachment:{name}") for text in (kept, unquote(kept))):
            del cell.attachments[name]
    if utils.is_solution(cell) or cell.source != kept:
        for key in cell.metadata.keys() - SAFE_METADATA:
            del cell.metadata[key]


class AdmitNewCells(NbGraderPreprocessor):
    """nbgrader refuses new cells once work is graded, unless the gradebook has them already."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        assignment = assignment_of(self.parent.parent, resources)
        where = resources["nbgrader"]["notebook"], assignment.name
        tests = {"grade": utils.is_grade, "solution": utils.is_solution, "task": utils.is_task}
        tests["source"] = lambda cell: utils.is_locked(cell) or utils.is_solution(cell)
        cells = {
            kind: {cell.metadata.nbgrader.grade_id: cell for cell in nb.cells if test(cell)}
            for kind, test in tests.items()
        }
        with assignment.course.gradebook() as gradebook:
            try:
                notebook = gradebook.find_notebook(*where)
            except MissingEntry:
                return nb, resources
            if not notebook.submissions:
                return nb, resources
            old = {
                kind: {cell.name for cell in getattr(notebook, f"{kind}_cells")} for kind in cells
            }
            if gone := {
                id for kind in tests if kind != "source" for id in old[kind] - set(cells[kind])
            }:
                raise releasing.would_lose_marks(assignment, ", ".join(sorted(gone)))
            for cell in notebook.source_cells:
                if cell.name not in cells["source"]:
                    gradebook.db.delete(cell)
            gradebook.db.commit()
            for kind, new in cells.items():
                for id in new.keys() - old[kind]:
                    facts = {} if kind == "solution" else {"cell_type": new[id].cell_type}
                    if kind in ("grade", "task"):
                        facts["max_score"] = new[id].metadata.nbgrader.points
                    getattr(gradebook, f"add_{kind}_cell")(id, *where, **facts)
        return nb, resources
