"""The step of `nbgrader generate_assignment` that writes out `### AUTOTEST` lines."""

from typing import Any

from nbgrader.preprocessors import NbGraderPreprocessor

from marginlab.course.live import is_autotest
from marginlab.course.notebook import cells_of

from .generating import assignment_of


class WriteOutAutotests(NbGraderPreprocessor):
    """Gives the hand-out the very asserts that the judge will run."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        pairs = zip(nb.cells, cells_of(nb), strict=True)
        if autotests := {cell.id: raw for raw, cell in pairs if is_autotest(cell)}:
            assignment = assignment_of(self.parent.parent, resources)
            path = assignment.path("source") / f"{resources['nbgrader']['notebook']}.ipynb"
            for cell in assignment.plan_for(path, []).source:
                if cell.id in autotests:
                    autotests[cell.id].source = cell.text
        return nb, resources
