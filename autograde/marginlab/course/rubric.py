"""A written question: its text, its model answer, and the items of its rubric.

The items are read from the question's own line in the source notebook, so the two always agree.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import nbformat

from marginlab import files
from marginlab.errors import Refused

from . import rubric_ids, rubric_line, self_check
from .assignment_plan import AssignmentPlan
from .notebook import Cell, read_cells
from .rubric_line import Stated

DELIMITER = re.compile(r"(?m)^.*(?:BEGIN|END) SOLUTION.*\n?")
HIDDEN_TESTS = re.compile(r"(?ms)^[^\n]*BEGIN HIDDEN TESTS.*?END HIDDEN TESTS[^\n]*")
MARK_SCHEME = re.compile(r"(?s)BEGIN MARK SCHEME[^\n]*\n(.*?)[^\n]*END MARK SCHEME")


@dataclass(frozen=True)
class Item:
    id: str  # stays when the item's worth, wording or place changes
    worth: float
    text: str  # Markdown: what follows "½ for"


def rubric_of(plan: AssignmentPlan, cell_id: str) -> list[Item]:
    """Return the items of a written question, or none if it has no rubric.

    A stored tick may name an item that has been removed since. It then matches none of these.
    """
    stated = _stated(cells_with(plan, cell_id), cell_id)
    ids = rubric_ids.ids_of(plan, cell_id, [item.text for item in stated]) if stated else []
    return [Item(id, *item) for id, item in zip(ids, stated, strict=True)]


def is_secret(plan: AssignmentPlan, cell_id: str) -> bool:
    """Whether the rubric stands in a task's mark scheme, which is for markers alone."""
    return bool(rubric_line.LINE.search(mark_scheme_of(plan, cell_id)))


def mark_scheme_of(plan: AssignmentPlan, cell_id: str) -> str:
    """Return what was taken out of a task before students got it, or "" for another question."""
    cell = _written(cells_with(plan, cell_id), cell_id)
    if schemes := MARK_SCHEME.findall(cell.text):
        return "\n\n".join(schemes)
    # A course may have delimiters of its own. They are the first and the last line to go.
    handout = plan.notebook_of(cell_id).keyed_handout
    kept = {line for one in handout if one.id == cell_id for line in one.text.splitlines()}
    lines = cell.text.splitlines() if cell.task else []
    gone = [place for place, line in enumerate(lines) if line.strip() and line not in kept]
    return "\n".join(lines[gone[0] + 1 : gone[-1]]) if gone else ""


def question_of(plan: AssignmentPlan, cell_id: str) -> str:
    """Return a question as students got it. Where `rubric_of` has items, their line is left out."""
    handout = plan.notebook_of(cell_id).keyed_handout
    question = "\n\n".join(cell.text for cell in question_cells(handout, cell_id))
    if _stated(cells_with(plan, cell_id), cell_id):
        question = rubric_line.without_rubric(question)
    return self_check.without_marks(question) if plan.self_check else question


def cells_with(plan: AssignmentPlan, cell_id: str) -> list[Cell]:
    """Return the source cells of the notebook in which a question stands."""
    return plan.notebook_of(cell_id).keyed_source


def question_cells(cells: list[Cell], cell_id: str) -> list[Cell]:
    return [cells[place] for place in question_places(cells, cell_id)]


def model_answer_of(plan: AssignmentPlan, cell_id: str) -> str:
    """Return the model answer of a written question. That of a task is its mark scheme."""
    cell = _written(cells_with(plan, cell_id), cell_id)
    text = mark_scheme_of(plan, cell_id) if cell.task else cell.text
    return DELIMITER.sub("", HIDDEN_TESTS.sub("", text)).strip()


def without_stub(plan: AssignmentPlan, cell_id: str, answer: str) -> str:
    """Return a written answer without the hand-out's line that says where to write."""
    stubs = (c.text for c in plan.handout if c.id == cell_id and c.solution and not c.is_code)
    stub, answer = next(stubs, "").strip(), answer.strip()
    found = (one for one in (stub, *plan.editions.translations_of(stub)) if answer.startswith(one))
    return answer.removeprefix(max(found, key=len, default="")).strip()


def change_worth(plan: AssignmentPlan, cell_id: str, item_id: str, worth: float) -> list[Item]:
    """Write an item's new worth into the source notebook, and return the question's items.

    Raises Refused for a worth outside the question's points, and if the rubric in the notebook is
    no longer the one in `plan`. Read the plan again afterwards. The caller updates the marks.
    """
    points = _written(cells_with(plan, cell_id), cell_id).points
    if not 0 <= worth <= points:
        raise Refused(f"An item of {cell_id} is worth from 0 to {points:g}, not {worth:g}.")
    worth = rubric_line.number(rubric_line.in_print(worth))
    return _change(plan, cell_id, replace(_item(plan, cell_id, item_id), worth=worth))


def change_wording(plan: AssignmentPlan, cell_id: str, item_id: str, text: str) -> list[Item]:
    """Write an item's new wording, as `change_worth` does. It keeps its id, whatever the words."""
    text = " ".join(text.split()).rstrip(".")
    return _change(plan, cell_id, replace(_item(plan, cell_id, item_id), text=text))


def disagreements(cells: list[Cell]) -> Iterator[str]:
    """Yield a sentence for each rubric that cannot be read, or does not add up to its points."""
    for cell in cells:
        if cell.is_manual and _rubric_place(cells, cell.id) is not None:
            items = _stated(cells, cell.id)
            total = round(sum(item.worth for item in items), 6)
            if not items:
                form = "*Rubric: ½ for one thing; 1 for another.*"
                yield f"The rubric of {cell.id} has no items to tick. Write it as: {form}"
            elif total != cell.points:
                yield (
                    f"The rubric of {cell.id} adds up to {total:g},"
                    f" but the cell gives {cell.points:g}."
                )


def _item(plan: AssignmentPlan, cell_id: str, item_id: str) -> Item:
    for item in rubric_of(plan, cell_id):
        if item.id == item_id:
            return item
    raise Refused(f"The rubric of {cell_id} no longer has that item.")


def _change(plan: AssignmentPlan, cell_id: str, changed: Item) -> list[Item]:
    items = [changed if item.id == changed.id else item for item in rubric_of(plan, cell_id)]
    stated = [Stated(item.worth, item.text) for item in items]
    own = plan.notebook_of(cell_id)
    path = own.notebook
    with rubric_ids.remembering(plan, cell_id) as known:
        cells = own.keyed(read_cells(path))
        place = _rubric_place(cells, cell_id)
        if place is None or _stated(cells, cell_id) != _stated(cells_with(plan, cell_id), cell_id):
            raise Refused(f"The rubric of {cell_id} has just been changed. Look at it again.")
        notebook = nbformat.read(path, nbformat.NO_CONVERT)
        question = rubric_line.rewritten(notebook.cells[place].source, stated)
        texts = [item.text for item in items]
        is_new_twin = texts.count(changed.text) > max(1, known.latest.count(changed.text))
        if is_new_twin or rubric_line.read(question, _written(cells, cell_id).points) != stated:
            raise Refused(f"{changed.text!r} cannot stand as one item in the rubric of {cell_id}.")
        notebook.cells[place].source = question
        files.write(path, nbformat.writes(notebook) + "\n")
        if changed.text not in known.latest:
            known.ids[changed.text] = changed.id
        rubric_ids.learn(known, texts)
    return items


def _written(cells: list[Cell], cell_id: str) -> Cell:
    for cell in cells:
        if cell.is_manual and cell.id == cell_id:
            return cell
    raise Refused(f"There is no written question {cell_id}.")


def _stated(cells: list[Cell], cell_id: str) -> list[Stated]:
    if (place := _rubric_place(cells, cell_id)) is None:
        return []
    return rubric_line.read(cells[place].text, _written(cells, cell_id).points)


def _rubric_place(cells: list[Cell], cell_id: str) -> int | None:
    places = question_places(cells, cell_id)
    return next((place for place in places if rubric_line.LINE.search(cells[place].text)), None)


def question_places(cells: list[Cell], cell_id: str) -> list[int]:
    """Return where a question stands: in a task itself, or in the text above an answer.

    That text goes back to the nearest heading, and never past another answer or a test.
    """
    at = next((n for n, cell in enumerate(cells) if cell.is_manual and cell.id == cell_id), 0)
    if cells[at].task and cells[at].id == cell_id:
        return [at]
    places: list[int] = []
    for place in reversed(range(at)):
        cell = cells[place]
        if cell.solution or cell.graded or cell.task or (cell.is_code and places):
            break
        if not cell.is_code:
            places.insert(0, place)
            if any(line.startswith("#") for line in cell.text.splitlines()):
                break
    return places
