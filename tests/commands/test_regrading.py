import json
import os

import pytest

from classroom import WRITTEN, find, nbgrader_cell, text

HALF = "def band_width(w):\n    return 1 / np.linalg.norm(w)"


@pytest.fixture
def room(short_room):
    return short_room


@pytest.fixture
def graded(graded_room):
    """The student "a" has full marks."""
    graded_room.mark_written("a")
    return graded_room


def score(room, student):
    row = room.exported()[student]
    return row["status"], row["score"]


def test_only_what_changed_is_graded_and_manual_marks_stay(room, capsys):
    room.hand_in("a")
    room.hand_in("b", room.solved(band_width=HALF))
    assert room.run("grade") == 1
    assert score(room, "b") == ("awaiting manual marks", "")
    room.mark_written("a", "b")
    room.mark("b", WRITTEN[0], 0.5, comment="Nearly.")
    assert room.run("grade") == 0
    assert "0 graded, 2 unchanged" in capsys.readouterr().out
    assert score(room, "b") == ("final", "27.5")

    room.hand_in("b")
    assert score(room, "b") == ("stale", "")
    assert room.run("grade") == 0
    said = capsys.readouterr().out
    assert "1 graded, 1 unchanged" in said
    assert "Moved for b: band_width 0 → 2" in said
    assert score(room, "b") == ("final", "29.5")
    assert "Nearly." in room.feedback("b")


def test_a_changed_written_answer_goes_back_to_the_marker(graded):
    graded.hand_in("a", graded.solved(**{WRITTEN[1]: "Something else."}))
    for _ in range(2):
        assert graded.run("grade", "--force") == 1
        row = graded.exported()["a"]
        assert (row["score"], row[WRITTEN[0]], row[WRITTEN[1]]) == ("", "1.0", "")
        assert f"{WRITTEN[1]} (changed since it was marked)" in row["note"]
    graded.mark("a", WRITTEN[1], 1)
    assert graded.run("grade", "--force") == 0


def test_an_unreadable_resubmission_is_held_until_it_is_mended(graded):
    graded.mark("a", "band_width_test", 1)
    graded.hand_in("a", b"%PDF")
    assert graded.run("grade") == 1
    row = graded.exported()["a"]
    assert (row["status"], row["score"], row["band_width"], row["geometric_margin"]) == (
        "held",
        "",
        "",
        "",
    )
    assert "not a mark of 0" in graded.feedback("a")
    graded.hand_in("a")
    assert graded.run("grade") == 0
    assert score(graded, "a") == ("final", "29.0")


def test_a_person_ends_a_hold_by_entering_the_marks(room):
    room.hand_in("a", b"%PDF")
    room.run("grade")
    *most, last = [cell for cell, _ in room.assignment.plan.sections]
    for cell in most:
        room.mark("a", cell.id, cell.points)
    assert score(room, "a") == ("held", "")
    room.mark("a", last.id, 0)
    assert room.run("grade", "--force") == 0
    assert score(room, "a") == ("final", "29.0")


def test_a_mended_test_makes_marks_stale_and_a_reworded_question_does_not(graded):
    with graded.editing_source() as source:
        source["cells"][0]["source"] = "# Another title"
    assert score(graded, "a") == ("final", "30.0")
    with graded.editing_source() as source:
        test = find(source, "band_width_test")
        right, test["source"] = text(test), text(test).replace(".grade()", ".grades()")
    assert score(graded, "a") == ("stale", "")
    assert graded.run("grade") == 1
    assert "band_width_test is at fault" in graded.exported()["a"]["note"]
    assert "grades" not in graded.feedback("a")
    with graded.editing_source() as source:
        find(source, "band_width_test")["source"] = right
    assert graded.run("grade") == 0
    assert score(graded, "a") == ("final", "30.0")


def test_an_exercise_can_be_added_after_grading_and_none_removed(graded, capsys):
    graded.mark("a", WRITTEN[0], 1, comment="Clear.")
    hidden = "### BEGIN HIDDEN TESTS\nassert band_width(np.ones(4)) == 1\n### END HIDDEN TESTS"
    with graded.editing_source() as source:
        source["cells"].remove(find(source, "summary"))
        source["cells"] += [nbgrader_cell("extra", "x = 1"), nbgrader_cell("extra_test", hidden, 3)]
    assert graded.run("grade") == 2
    assert "Run `marginlab generate" in capsys.readouterr().err
    assert (graded.run("generate"), graded.run("grade")) == (0, 0)
    assert score(graded, "a") == ("final", "33.0")
    assert "Clear." in graded.feedback("a")

    with graded.editing_source() as source:
        source["cells"].remove(find(source, WRITTEN[0]))
    before = (graded.root / "gradebook.db").read_bytes()
    assert graded.run("generate") == 2
    assert WRITTEN[0] in capsys.readouterr().err
    assert (graded.root / "gradebook.db").read_bytes() == before


def test_a_lost_or_forged_result_counts_as_not_graded(room):
    room.hand_in("a", room.assignment.handout)
    room.run("grade")
    assert score(room, "a") == ("final", "0.0")
    path = room.assignment.path("autograded", "a") / "result.json"
    for content in "", "[]", '{"version": 1, "fingerprint": "mine", "marks": []}':
        path.write_text(content)
        assert score(room, "a") == ("stale", "")


def test_under_an_ascii_locale(room):
    folder = room.hand_in("a", room.assignment.handout)
    notebook = json.dumps(room.solved(**{WRITTEN[0]: "间隔 ≤ 1"}), ensure_ascii=False)
    (folder / "作业1.ipynb").write_text(notebook, "utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in "grade", "feedback":
        said = room.start("marginlab", command, room.name, env=ascii_only).communicate()[0]
        assert "1 awaiting manual marks: a" in said
    page = (room.assignment.path("feedback", "a") / "margins.html").read_text("utf-8")
    assert "间隔 ≤ 1" in page
    assert ">28</span> of 30 so far" in page


def test_retired_exercises_count_for_nothing_and_still_cost_once(room):
    room.hand_in("a", room.solved(functional_margins=""))
    room.run("grade")
    room.mark("a", WRITTEN[0], 1)
    with room.editing_source() as source:
        for id in "functional_margins_test", *WRITTEN:
            find(source, id)["metadata"]["nbgrader"]["points"] = 0
    assert (room.run("generate"), room.run("grade")) == (0, 0)
    assert score(room, "a") == ("final", "26.0")


def test_work_on_an_earlier_hand_out_is_marked_alike(room):
    room.hand_in("a", room.assignment.handout)
    with room.editing_source() as source:
        for cell in source["cells"]:
            if cell["cell_type"] == "markdown" and not cell["metadata"]:
                cell["source"] = "Reworded. " + text(cell).lower()
    assert (room.run("generate"), room.run("grade")) == (0, 0)
    assert score(room, "a") == ("final", "0.0")
