"""A rubric's items are read from the notebook's own line, and keep their ids."""

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classroom import CHECKOUT
from marginlab.course import rubric, rubric_ids, rubric_line
from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.limits import Limits
from marginlab.course.notebook import read_cells
from marginlab.course.plan import Plan
from marginlab.course.rubric_line import Stated
from marginlab.errors import Refused
from marginlab.judge.fingerprint import fingerprint
from marginlab.publish import stated_marks

SIGN, LOST = "the sign of the product", "what is lost with 0 and 1"
LINE = f"*Rubric: ½ for {SIGN}; ½ for {LOST}.*"


def plan_in(root):
    folder = root / "source" / "ps"
    cells = read_cells(folder / "ps.ipynb")
    return AssignmentPlan((Plan(root, folder / "ps.ipynb", cells, cells, "secret", Limits()),))


def write(root, line, points=1):
    marks = {"grade": True, "solution": True, "grade_id": "why", "points": points}
    question = nbformat.v4.new_markdown_cell(f"### Why?\n\nSay why.\n\n{line}\n\nBe brief.")
    answer = nbformat.v4.new_markdown_cell("Because.", metadata={"nbgrader": marks})
    (root / "source" / "ps").mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[question, answer]), root / "source/ps/ps.ipynb")
    return plan_in(root)


def ids(root, *texts):
    line = "*Rubric: " + "; ".join(f"½ for {text}" for text in texts) + ".*"
    return [item.id for item in rubric.rubric_of(write(root, line), "why")]


def test_every_written_question_of_the_course_has_items_that_add_up(tmp_path):
    for path in CHECKOUT.glob("source/*/*.ipynb"):
        cells = read_cells(path)
        plan = AssignmentPlan((Plan(tmp_path, path, cells, cells, "", Limits()),))
        for cell in filter(lambda cell: cell.is_manual, plan.source):
            assert sum(item.worth for item in rubric.rubric_of(plan, cell.id)) == cell.points
            question = rubric.question_of(plan, cell.id)
            assert "written" in question and "Rubric" not in question


@pytest.mark.parametrize(
    "line",
    [
        "*Rubric: ½ for a; b; 1½ for c.*",
        "**Rubric:** 0.5 marks for a; b; 1,5 points for c",
        "_rubric: 1/2 for a; b;\n1 ½ for c_.",
    ],
)
def test_a_line_is_read_as_people_type_it(line):
    assert rubric_line.read(line, 2) == [(0.5, "a; b"), (1.5, "c")]


def test_an_item_for_each_result_becomes_one_item_for_each():
    line = "*Rubric: 1 for a choice; ½ for each result that is used rightly.*"
    assert rubric_line.read(line, 2)[1:] == [
        (0.5, "the first result that is used rightly"),
        (0.5, "the second result that is used rightly"),
    ]


@given(
    st.lists(st.tuples(st.integers(0, 999), st.from_regex(r"[a-d$*]{1,5} [a-d]", fullmatch=True)))
)
def test_what_is_written_is_read_back(pairs):
    items = [Stated(worth / 8, text) for worth, text in pairs]
    assert rubric_line.read(rubric_line.rewritten(LINE, items), 1) == items


def test_generate_names_a_rubric_that_does_not_add_up_or_cannot_be_read(tmp_path):
    def said(line, points):
        return list(stated_marks.disagreements(write(tmp_path, line, points).source))

    assert said(LINE, 1) == said("", 1) == []
    assert said(LINE, 2) == ["The rubric of why adds up to 1, but the cell gives 2."]
    for line in "*Rubric: be fair.*", "*Rubric: 1 for this; -½ for that.*":
        assert "no items to tick" in said(line, 1)[0]
        assert rubric.rubric_of(plan_in(tmp_path), "why") == []
        assert line in rubric.question_of(plan_in(tmp_path), "why")


def test_ids_follow_their_items_through_edits_in_the_notebook(tmp_path):
    sign, lost = ids(tmp_path, SIGN, LOST)
    assert ids(tmp_path, LOST, SIGN) == [lost, sign]
    assert ids(tmp_path, "an example", LOST, SIGN)[1:] == [lost, sign]
    assert ids(tmp_path, "what we lose with 0 and 1", SIGN) == [lost, sign]
    other, _ = ids(tmp_path, "a picture of both classes", SIGN)
    assert other not in (sign, lost)
    assert ids(tmp_path, SIGN, LOST) == [sign, lost]
    assert len(set(ids(tmp_path, LOST, "what we lose with 0 and 1", LOST))) == 3


@given(st.lists(st.lists(st.sampled_from(["a b", "c d", "e f", "g h"]), unique=True), max_size=8))
def test_no_id_slides_when_items_are_added_removed_or_reordered(versions):
    known, pairs = rubric_ids.Known(), set()
    for texts in versions:
        rubric_ids.learn(known, texts)
        pairs |= {(text, known.ids[text]) for text in texts}
    assert len(pairs) == len(dict(pairs)) == len({id for _, id in pairs})


def test_a_new_worth_or_wording_reaches_the_notebook_and_makes_no_mark_stale(tmp_path):
    plan = write(tmp_path, LINE)
    sign, lost = rubric.rubric_of(plan, "why")
    rubric.change_worth(plan, "why", sign.id, 0.25)
    items = rubric.change_wording(plan_in(tmp_path), "why", lost.id, "something else.")
    now = plan_in(tmp_path)
    assert "\n\n*Rubric: ¼ for the sign of the product; ½ for something else.*\n\nBe" in (
        now.source[0].text
    )
    assert rubric.rubric_of(now, "why") == items
    assert [item.id for item in items] == [sign.id, lost.id]
    assert fingerprint(now, tmp_path / "work") == fingerprint(plan, tmp_path / "work")


def test_a_change_that_is_not_safe_is_refused_and_changes_nothing(tmp_path):
    plan = write(tmp_path, LINE)
    sign, _ = rubric.rubric_of(plan, "why")
    for worth in -1, 2, float("nan"):
        with pytest.raises(Refused, match="from 0 to 1"):
            rubric.change_worth(plan, "why", sign.id, worth)
    for text in "", LOST, "this; 1 for that":
        with pytest.raises(Refused, match="as one item"):
            rubric.change_wording(plan, "why", sign.id, text)
    assert plan_in(tmp_path).source == plan.source
    rubric.change_worth(plan, "why", sign.id, 1)
    with pytest.raises(Refused, match="just been changed"):
        rubric.change_worth(plan, "why", sign.id, 0)
    assert rubric.rubric_of(plan_in(tmp_path), "why")[0].worth == 1


def test_a_tasks_own_rubric_can_change_and_its_mark_scheme_is_no_part_of_it(tmp_path):
    write(tmp_path, "")
    marks = {"task": True, "grade_id": "why", "points": 1}
    text = f"Plot it.\n=== BEGIN MARK SCHEME ===\n{LINE}\n=== END MARK SCHEME ==="
    task = nbformat.v4.new_markdown_cell(text, metadata={"nbgrader": marks})
    nbformat.write(nbformat.v4.new_notebook(cells=[task]), tmp_path / "source/ps/ps.ipynb")
    plan = plan_in(tmp_path)
    rubric.change_worth(plan, "why", rubric.rubric_of(plan, "why")[1].id, 1)
    now = plan_in(tmp_path)
    assert rubric.rubric_of(now, "why")[1].worth == 1 and rubric.is_secret(now, "why")
    assert fingerprint(now, tmp_path / "work") == fingerprint(plan, tmp_path / "work")


@pytest.mark.parametrize("worth", [1 / 6, 7 / 6, 5 / 12, 0.1, 1.5])
def test_a_worth_is_written_so_that_it_reads_back_exactly(worth):
    (item,) = rubric_line.read(f"*Rubric: {rubric_line.in_print(worth)} for this.*", worth)
    assert item.worth == pytest.approx(worth, abs=1e-12)
