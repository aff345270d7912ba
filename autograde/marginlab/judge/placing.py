"""The reading for live tests: the student's cells, with the source's tests at their places.

As in nbgrader, a test or a read-only cell has the source's text, whatever the student made of it,
and the hand-out's files are ours.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from marginlab.course.code import names_set_by
from marginlab.course.notebook import Cell
from marginlab.course.parsing import seems_to_bind
from marginlab.sandbox.messages import NO_REPAIR, Repair

from .readings import Reading, Step, Work, steps_of


def live_reading(work: Work, repairs: Repair = NO_REPAIR, keeps_edits: bool = False) -> Reading:
    """Return the reading. `keeps_edits` runs the student's versions of our cells and files too."""
    plan, places = work.plan, _places(work)
    ours_at = {place: cell for cell, place in places.items() if _is_fixed(work, cell)}
    missing = _missing(work, places)
    steps: list[Step] = []
    for place, cell in enumerate(work.cells):
        steps += [_our_step(work, one) for one in missing[place]]
        ours = ours_at.get(place)
        if ours is None:
            steps += _their_steps(work, cell, repairs)
        elif keeps_edits and plan.is_own(cell) and cell.is_code:
            steps += [Step(cell.text, cell), *([_our_step(work, ours)] if ours.is_test else [])]
        else:
            steps.append(_our_step(work, ours))
    steps += [_our_step(work, one) for one in missing[len(work.cells)]]
    files = plan.files | work.files if keeps_edits else work.files | plan.files
    return Reading(_numbered(steps), files, repairs)


def has_edits(work: Work) -> bool:
    """Whether the student has changed a test, a read-only cell or a file of the hand-out."""
    theirs = (work.cells[at] for cell, at in _places(work).items() if _is_fixed(work, cell))
    return work.changes_our_files or any(map(work.plan.is_own, theirs))


def without_copies(work: Work) -> Work | None:
    """Return the work with only the first copy of each test and read-only cell, if it has more."""
    fixed = {cell.id for cell in work.plan.source if cell.id and _is_fixed(work, cell)}
    ids = [cell.id for cell in work.cells]
    cells = [c for at, c in enumerate(work.cells) if c.id not in fixed or ids.index(c.id) == at]
    return replace(work, cells=cells) if len(cells) < len(work.cells) else None


def with_tests_later(
    reading: Reading, work: Work, names: Mapping[str, Collection[str]]
) -> Reading | None:
    """Move tests below the last cell in which the student sets one of their names out of place.

    `names` are by the id of the test. Returns None if no test moves.
    """
    source, steps = work.plan.source, list(reading.steps)
    own = [step for step in steps if step.is_own and work.plan.is_own(step.cell)]
    for test in reversed([step for step in steps if step.is_live and step.test_id in names]):
        # A later question may ask for the same name again.
        below = source[[cell.id for cell in source].index(test.test_id) :]
        asked = {cell.id: names_set_by(cell.text) for cell in below if cell.id}
        wanted = {
            one.cell.id: {*names[test.test_id]} - asked.get(one.cell.id, set()) for one in own
        }
        answers = [one for one in own if seems_to_bind(one.text) & wanted[one.cell.id]]
        if answers and (place := steps.index(answers[-1])) > steps.index(test):
            steps.remove(test)
            steps.insert(place, test)
    return replace(reading, steps=steps) if steps != reading.steps else None


def _is_fixed(work: Work, cell: Cell) -> bool:
    return cell.is_setup or cell.id in work.plan.live_tests


def _places(work: Work) -> dict[Cell, int]:
    """Return where the source's cells are in the student's notebook: by id, or else by text."""
    # Of cells with one id nbgrader takes the last, and so do we.
    by_id = {cell.id: place for place, cell in enumerate(work.cells) if cell.id}
    places = {cell: by_id[cell.id] for cell in work.plan.source if cell.id in by_id}
    handed_out = {cell.id: cell.text for cell in work.plan.handout if cell.id}
    free = defaultdict(list)
    for place in sorted(set(range(len(work.cells))) - set(places.values())):
        free[work.cells[place].text.strip()].append(place)
    for cell in work.plan.source:
        text = handed_out.get(cell.id, cell.text).strip()
        if cell not in places and text and free[text] and not cell.solution:
            places[cell] = free[text].pop(0)
    return places


def _missing(work: Work, places: Mapping[Cell, int]) -> dict[int, list[Cell]]:
    """Return the tests and read-only cells that the student lacks, by the place that they get.

    That is above the next cell of the source that is there, or the top if no answer comes first.
    """
    source, missing = work.plan.source, defaultdict(list)
    first_answer = next((at for at, cell in enumerate(source) if cell.solution), 0)
    for at, cell in enumerate(source):
        if _is_fixed(work, cell) and cell not in places:
            if at < first_answer:
                place = max((places[one] + 1 for one in source[:at] if one in places), default=0)
            else:
                place = next((places[one] for one in source[at:] if one in places), len(work.cells))
            missing[place].append(cell)
    return missing


def _our_step(work: Work, cell: Cell) -> Step:
    if cell.id not in work.plan.live_tests:
        return Step(cell.text, cell, is_own=False)
    # A step's cell may be shown as the student's work, so it must not hold the hidden tests.
    return Step(cell.text, replace(cell, text=""), test_id=cell.id, is_live=True, is_own=False)


def _their_steps(work: Work, cell: Cell, repairs: Repair) -> list[Step]:
    if not cell.is_code:
        is_read = Repair.MARKDOWN in repairs and work.is_code_in_markdown(cell)
        return [Step(re.sub(r"(?m)^```.*", "", cell.text), cell)] if is_read else []
    if cell in work.plan.source and cell.is_test:  # in the model: a test that the judge runs
        return []
    is_own = work.plan.is_own(cell)
    return [replace(step, test_id="", is_own=is_own) for step in steps_of(work.plan, cell, 0)]


def _numbered(steps: list[Step]) -> list[Step]:
    """Number the cells as Restart and Run All would."""
    numbered, number = [], 0
    for step in steps:
        number += step.is_live or (bool(step.cell.text.strip()) and not step.continues)
        numbered.append(replace(step, number=number))
    return numbered
