import zipfile

import pytest

from classroom import CHECKOUT, Classroom, cell, find, nbgrader_cell, text
from marginlab import cli
from marginlab.course import secret
from marginlab.course.folders import Course
from marginlab.course.notebook import read_cells
from marginlab.publish import handout


@pytest.fixture
def room(short_room):
    return short_room


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder): p.read_bytes() for p in found if "__pycache__" not in p.parts}


def change(id, old, new):
    def apply(notebook, room):
        assert old in text(find(notebook, id))
        find(notebook, id)["source"] = text(find(notebook, id)).replace(old, new)

    return apply


def add(*cells):
    return lambda notebook, room: notebook["cells"].extend(cells)


def leave_file(name, content):
    return lambda notebook, room: (room.assignment.path("source") / name).write_text(content)


ASSERT = "assert band_width(np.ones(4)) == 1"
FAULTS = {
    "band_width_test is at fault: it gives the model answer 0 of 2": change(
        "band_width", "2 /", "1 /"
    ),
    "gift_test gives the blank hand-out 1 marks": add(nbgrader_cell("gift_test", "pass", 1)),
    "band_width_test still has a solution or a hidden test": change(
        "band_width_test", " HIDDEN TESTS", " HIDDEN TEST"
    ),
    "uses mock": add(nbgrader_cell("m_test", f"from unittest import mock\n{ASSERT}", 1)),
    "ban_test sets `KMeans` to None": add(nbgrader_cell("ban_test", f"KMeans = None\n{ASSERT}", 1)),
    "imports the grader or the reference": add(cell("import maxmargin", "markdown") | {"id": "a"}),
    "notes.txt holds the model answer of band_width": leave_file(
        "notes.txt", "return 2/np.linalg.norm(w)"
    ),
    "old.ipynb cannot be read as a notebook": leave_file("old.ipynb", "{}"),
    'check("band_widht") has no hidden test': change(
        "band_width_test", '("band_width")', '("band_widht")'
    ),
    "no end solution statement": change("band_width", "### END SOLUTION", ""),
    "no-such-package is not installed": leave_file("requirements.txt", "numpy\nno-such-package"),
}


@pytest.mark.parametrize(("message", "spoil"), FAULTS.items(), ids=list(FAULTS))
def test_a_fault_is_named_and_leaves_the_release_as_it_was(room, capsys, message, spoil):
    before = contents(room.root / "release")
    with room.editing_source() as notebook:
        spoil(notebook, room)
    assert room.run("generate") == 2
    assert message in capsys.readouterr().err
    assert contents(room.root / "release") == before


@pytest.fixture(scope="module")
def whole_course(new_room):
    room = new_room()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(room.root)
        assert cli.main(["generate"]) == 0
    return Course.open(room.root)


def test_the_committed_release_is_what_the_source_gives(whole_course):
    fresh, committed = contents(whole_course.root / "release"), contents(CHECKOUT / "release")
    drifted = {str(name) for name in fresh | committed if fresh.get(name) != committed.get(name)}
    assert not drifted, "Run `marginlab generate` in the checkout, and commit release/."


def test_no_hand_out_holds_a_model_answer_of_another(whole_course):
    assignments = [whole_course.assignment(name) for name in whole_course.assignments()]
    assert len(assignments) == 4
    for one in assignments:
        texts = {str(name): data.decode() for name, data in contents(one.path("release")).items()}
        texts["notebook"] = "\n".join(cell.text for cell in one.plan.handout)
        assert ("marginkit/solver.py" in texts) == (one.name == "ps3-experiments")
        for other in assignments:
            assert not list(handout.leaks(other.plan.source, texts))


def test_written_answers_carry_a_tenth_at_most(whole_course):
    for name in whole_course.assignments():
        plan = whole_course.assignment(name).plan
        assert sum(cell.points for cell in plan.source if cell.is_manual) <= plan.points / 10


def test_another_assignments_notebook_is_held(whole_course):
    rooms = [Classroom(whole_course.root, name) for name in whole_course.assignments()]
    for room in rooms:
        for author in rooms:
            room.hand_in(author.name, author.solved())
        assert room.run("grade") in (0, 1)
        for student, row in room.exported().items():
            if student == room.name:
                tests = [cell for cell in room.assignment.plan.source if cell.is_test]
                assert [float(row[c.id.removesuffix("_test")]) for c in tests] == [
                    c.points for c in tests
                ]
            else:
                assert (row["status"], f"belongs to {student}" in row["note"]) == ("held", True)


def test_the_zip_is_the_release(template):
    with zipfile.ZipFile(template.assignment.outbox(".zip")) as archive:
        zipped = {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}
    assert zipped == {str(name): data for name, data in contents(template.root / "release").items()}


def test_the_source_notebooks_have_no_outputs():
    for path in CHECKOUT.glob("source/*/*.ipynb"):
        assert read_cells(path)
        assert '"output_type"' not in path.read_text("utf-8")


def test_init_gives_each_course_its_own_secret_and_overwrites_none(tmp_path, capsys):
    assert [cli.main(["init", str(tmp_path / name)]) for name in "aba"] == [0, 0, 2]
    assert "already" in capsys.readouterr().err
    assert secret.read(tmp_path / "a") != secret.read(tmp_path / "b")
    assert (tmp_path / "a" / secret.FILE).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("c.Limits.exercise_second = 3", "is no setting"),
        ("c.Limits.memory_mb = '2 GB'", "must be a positive number"),
        ("c.Limits.confined = 'False'", "must be a bool"),
        ("c.LatePolicy.per_day = 10", "write 0.1 for 10%"),
        ("c.LatePolicy.timezone = 'CST'", "no time zone"),
        ("c.LatePolicy.per_day = 10%", "has an error"),
    ],
)
def test_a_wrong_setting_is_refused(room, capsys, line, message):
    room.configure(line)
    assert room.run("export") == 2
    assert message in capsys.readouterr().err
