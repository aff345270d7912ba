"""A course that is run with nbgrader's own commands."""

import codecs
import json
import re
import shutil

import pytest

from classroom import PS1, WRITTEN, find, place, rows, text
from marginlab.judge.result import read_result
from workflow.jupyter import nbgrader, printed, run_all

HALF_WIDTH = "def band_width(w):\n    return 1 / np.linalg.norm(w)"
HIDDEN = re.compile(r"HIDDEN TESTS|marginlab\.exercises|\.grade\(\)")


def marks(room, student):
    return read_result(room.assignment.path("autograded", student)).marks


def test_from_generate_assignment_to_export(room, home, tmp_path, capsys):
    shutil.rmtree(room.root / "release")
    (room.root / "gradebook.db").unlink()
    nbgrader(room.root, "generate_assignment", PS1)
    nbgrader(room.root, "release_assignment", PS1)

    nbgrader(home, "fetch_assignment", PS1)
    notebook = home / PS1 / room.assignment.notebook.name
    assert not HIDDEN.search(notebook.read_text("utf-8"))
    assert (home / PS1 / "marginkit/checks.json").exists()
    blank = nbgrader(home, "validate", notebook)
    assert "VALIDATION FAILED" in blank
    assert "band_width: not attempted yet" in blank
    notebook.write_text(json.dumps(room.solved()))
    assert "Success! Your notebook passes all the tests." in nbgrader(home, "validate", notebook)
    notebook.write_text(json.dumps(room.solved(band_width=HALF_WIDTH)))
    nbgrader(home, "submit", PS1, "--student=ada")
    nbgrader(room.root, "collect", PS1)

    pasted = room.solved()
    pasted["cells"].insert(place(pasted, "band_width"), find(pasted, "band_width"))
    room.hand_in("bom", codecs.BOM_UTF8 + json.dumps(room.solved()).encode())
    room.hand_in("cut", json.dumps(room.solved()).encode()[:5000])
    room.hand_in("pasted", pasted)
    students = ["ada", "bom", "cut", "pasted"]
    twin = room.copy(tmp_path / "twin")
    assert "cut: held" in nbgrader(room.root, "autograde", PS1)
    assert twin.run("grade") == 1
    assert [marks(room, one) for one in students] == [marks(twin, one) for one in students]
    capsys.readouterr()
    room.run("grade")
    assert "0 graded, 4 unchanged" in capsys.readouterr().out

    for course in room, twin:
        course.mark_written("ada", "bom")
    nbgrader(room.root, "generate_feedback", PS1)
    nbgrader(room.root, "release_feedback", PS1, "--student=ada")
    nbgrader(home, "fetch_feedback", PS1, "--student=ada")
    (fetched,) = home.glob(f"{PS1}/feedback/*/*.html")
    (halved,) = [mark for mark in marks(room, "ada") if mark.mistakes]
    assert halved.name == "band_width"
    assert halved.lines[1] in fetched.read_text("utf-8")
    # The result says why a test is at fault, and may quote it.
    assert list(room.root.glob("feedback/**/result.json")) == []
    for page in fetched, *room.root.glob("autograded/*/*/*.ipynb"):
        assert not HIDDEN.search(page.read_text("utf-8"))

    nbgrader(room.root, "export")
    exported, points = rows(room.root / "grades.csv"), room.assignment.plan.points
    assert exported == twin.exported()
    assert {student: (row["status"], row["score"]) for student, row in exported.items()} == {
        "ada": ("final", str(points - halved.points + halved.score)),
        "bom": ("final", str(points)),
        "cut": ("held", ""),
        "pasted": ("awaiting manual marks", ""),
    }
    assert exported["cut"]["band_width"] == exported["pasted"][WRITTEN[0]] == ""
    assert float(exported["pasted"]["band_width"]) == halved.points


def test_autograding_by_force_keeps_what_a_marker_entered(short_template, tmp_path):
    room = short_template.copy(tmp_path / "course [2027]?")
    folder = room.hand_in("ada", room.solved(band_width=HALF_WIDTH))
    (folder / "page.html").write_text("<p>Not for the formgrader to serve.</p>")
    room.run("grade")
    room.mark_written("ada")
    room.mark("ada", WRITTEN[0], 0.5, "Say what happens to label 0.")
    room.mark("ada", "band_width_test", 1.5)
    before = room.exported()
    assert "Graded" not in nbgrader(room.root, "autograde", PS1)
    (folder / room.assignment.notebook.name).rename(folder / "mine.ipynb")
    assert "Graded" in nbgrader(room.root, "autograde", PS1, "--force")
    assert not (room.assignment.path("autograded", "ada") / "page.html").exists()
    assert room.exported() == before
    assert [before["ada"][key] for key in ("status", WRITTEN[0], "band_width")] == [
        "final",
        "0.5",
        "1.5",
    ]
    assert "Say what happens to label 0." in room.feedback("ada")


def test_a_forced_command_that_cannot_run_deletes_nothing(short_room):
    room = short_room
    room.hand_in("ada")
    room.record("ada")
    room.feedback("ada")

    def stored():
        paths = [*room.root.glob("autograded/*/*/*"), *room.root.glob("feedback/*/*/*")]
        return {path: path.read_bytes() for path in paths}

    before = stored()
    with room.editing_source() as source:
        find(source, "band_width_test")["metadata"]["nbgrader"]["points"] = 5
    for command in "autograde", "generate_feedback":
        said = nbgrader(room.root, command, PS1, "--force", status=1)
        assert "Run `marginlab generate" in said
        assert "Traceback" not in said
    assert stored() == before


def test_a_test_cell_gives_the_same_mark_in_a_plain_kernel(room):
    # Nothing calls these, as only the judge forgives a mistake that is carried forward.
    source = json.loads(room.assignment.notebook.read_bytes())
    answers = {
        "band_width": HALF_WIDTH,
        "canonical_scale": text(find(source, "canonical_scale")).replace("<= 0", "< 0"),
        "hand_margin": text(find(source, "hand_margin")).replace("= 0.4", "= 0.2"),
        "step_across": "def step_across(x1, w):\n    raise NotImplementedError()",
    }
    room.hand_in("ada", room.solved(**answers))
    room.run("grade")
    judged = {mark.id: mark for mark in marks(room, "ada") if mark.id not in WRITTEN}
    assert {mark.name for mark in judged.values() if not mark.full} == set(answers)
    assert 0 < judged["canonical_scale_test"].score < judged["canonical_scale_test"].points

    for id, answer in answers.items():
        find(source, id)["source"] = answer
    source["cells"] = [c for c in source["cells"] if "picture" not in c["metadata"].get("tags", [])]
    ran = run_all(source, room.assignment.notebook.parent)
    for id, mark in judged.items():
        cell = find(ran, id)
        assert float(cell.outputs[-1].data["text/plain"]) == pytest.approx(mark.score), id
        assert all(line in printed(cell) for line in mark.lines), id
