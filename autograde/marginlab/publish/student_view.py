"""A cell of the source as students get it."""

from nbformat.v4 import new_code_cell
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions

from marginlab.course.folders import Course
from marginlab.course.notebook import Cell
from marginlab.errors import Refused

# Plain Markdown: Colab drops styles, and text typed inside an HTML element might not be shown.
WRITTEN_STUB = "> ✎ **Your answer** (double-click here, and write below this line):"


def as_handed_out(cell: Cell, course: Course) -> str:
    """Return a code cell's text without its model answer and its hidden tests."""
    flags = {"solution": cell.solution, "grade": cell.graded}
    node = new_code_cell(cell.text, metadata={"nbgrader": flags})
    try:
        for step in ClearSolutions, ClearHiddenTests:
            step(config=course.config).preprocess_cell(node, {"language": "python"}, 0)
    except RuntimeError as error:
        raise Refused(f"nbgrader cannot prepare the cell {cell.id}: {error}") from None
    return node.source
