"""The exercises of a course: how they are found, who can read them, and what an edit does."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from classroom import CHECKOUT, Classroom, cell
from marginlab import cli
from marginlab.commands.init import STARTER
from marginlab.course.notebook import Cell
from marginlab.publish import handout

BAND = "exercises/ps1/section4_band.py"
WHERE = "from marginlab.exercises import ps1; print(ps1.__file__)"


@pytest.fixture
def room(short_room):
    return short_room


def python(code, folder):
    ran = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    return ran.stdout + ran.stderr


def append(path, line):
    with path.open("a") as file:
        print(line, file=file)


def refusal(room, capsys, command="generate"):
    capsys.readouterr()
    assert room.run(command) == 2
    return " ".join(capsys.readouterr().err.split())


def test_init_copies_every_file(template):
    def names(root):
        return {path.relative_to(root) for path in (root / "exercises").rglob("*.py")}

    assert names(template.root) == names(CHECKOUT) != set()


def test_init_leaves_an_existing_folder_alone(tmp_path):
    (tmp_path / "exercises").mkdir()
    assert cli.main(["init", str(tmp_path)]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["exercises"]


def test_a_kernel_finds_the_course_around_it(template):
    said = python(WHERE, template.assignment.path("source"))
    assert said == f"{template.root / 'exercises/ps1/__init__.py'}\n"


def test_outside_a_course_the_error_says_so(tmp_path):
    assert "was not started in one" in python(WHERE, tmp_path)


def test_another_course_replaces_the_first(template):
    switch = f"from marginlab.exercises import use_course; use_course({str(template.root)!r})"
    said = python(f"{WHERE}; {switch}; {WHERE}", CHECKOUT).splitlines()
    assert said == [str(root / "exercises/ps1/__init__.py") for root in (CHECKOUT, template.root)]


@pytest.mark.parametrize("gone", ["exercises", "exercises/ps1"])
def test_what_is_missing_is_named_once_and_nothing_is_graded(room, capsys, gone):
    room.hand_in("a")
    shutil.rmtree(room.root / gone)
    assert refusal(room, capsys, "grade").count("`marginlab upgrade`") == 1
    assert not room.assignment.path("autograded", "a").exists()


@pytest.mark.parametrize(("line", "error"), [("x = (", "SyntaxError"), ("x = y", "NameError")])
def test_a_slip_in_an_edit_is_named_once_with_its_line(room, capsys, line, error):
    append(room.root / BAND, line)
    number = len((room.root / BAND).read_text("utf-8").splitlines())
    assert refusal(room, capsys).count(f"{BAND}, line {number}: {error}") == 1


@pytest.mark.parametrize("name", ["typed.py", "record/mine.py", "close.py"])
def test_a_name_of_the_api_is_refused(room, capsys, name):
    path = room.root / "exercises" / name
    path.parent.mkdir(exist_ok=True)
    path.touch()
    assert "Rename yours" in refusal(room, capsys)
    assert "Rename yours" in python(WHERE, room.root)


def test_no_file_of_the_exercises_is_handed_out(template):
    private = {path.read_bytes() for path in (template.root / "exercises").rglob("*.py")}
    with zipfile.ZipFile(template.assignment.outbox(".zip")) as archive:
        handed_out = [archive.read(name) for name in archive.namelist()]
    release = template.assignment.path("release")
    handed_out += [path.read_bytes() for path in release.rglob("*") if path.is_file()]
    assert private and handed_out and private.isdisjoint(handed_out)
    for content in handed_out:
        assert b"HAND_W" not in content and b"marginlab.exercises" not in content


@pytest.mark.usefixtures("confinement")
def test_a_students_code_cannot_read_them(room):
    files = [root / BAND for root in (room.root, STARTER)]
    assert all(path.exists() for path in files)
    attempts = [f"open({str(path)!r})" for path in files]
    for number, code in enumerate(attempts):
        notebook = room.solved()
        notebook["cells"].append(cell(code))
        room.hand_in(str(number), notebook)
    room.run("grade")
    for number in range(len(attempts)):
        result = room.assignment.path("autograded", str(number)) / "result.json"
        assert "PermissionError" in result.read_text("utf-8")


@pytest.fixture(scope="module")
def graded(new_short_room):
    room = new_short_room()
    (room.root / "exercises/ps1/widths.csv").write_text("0.4\n")
    room.hand_in("a")
    room.run("grade")
    room.mark_written("a")
    return room


@pytest.mark.parametrize(
    ("changed", "status"),
    [
        ("exercises/ps2/section5_scan.py", "final"),
        ("exercises/ps2/points.csv", "final"),
        (BAND, "stale"),
        ("exercises/ps1/widths.csv", "stale"),
        ("exercises/ps1/shared.py", "stale"),
        ("exercises/draws.py", "stale"),
    ],
)
def test_an_edit_makes_only_its_own_assignment_stale(graded, tmp_path, changed, status):
    room = Classroom(shutil.copytree(graded.root, tmp_path / "copy"))
    append(room.root / changed, "changed = True")
    assert room.exported()["a"]["status"] == status


def test_no_assignment_imports_another():
    """An edit in one would make the other's marks stale, and deleting one would break the other."""
    files = list(CHECKOUT.glob("exercises/ps*/*.py"))
    assert files
    for path in files:
        others = {"ps1", "ps2", "ps3", "ps4"} - {path.parent.name}
        assert not any(f"exercises.{other}" in path.read_text("utf-8") for other in others), path


def test_the_kit_is_copied_with_its_subfolders(tmp_path, monkeypatch):
    needed = {"__init__.py": "", "draw.py": "", "pictures/__init__.py": "", "pictures/axes.py": ""}
    needed["pictures/band.py"] = "from . import axes\nfrom ..draw import line"
    for name, code in (needed | {"pictures/unused.py": ""}).items():
        path = tmp_path / "marginkit" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    monkeypatch.setattr("marginkit.__file__", str(tmp_path / "marginkit/__init__.py"))
    files = handout.kit([Cell("from marginkit.pictures import band")], {})
    assert set(files) == {f"marginkit/{name}" for name in [*needed, "checks.json"]}
