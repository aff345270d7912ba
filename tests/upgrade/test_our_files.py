"""Which of marginlab's files `upgrade` adds, replaces and leaves."""

import json
import shutil

import pytest

from classroom import CHECKOUT
from marginlab import __version__, cli
from marginlab.course import starter, version

SMO = "source/ps4-smo/smo.ipynb"


def append(path, text="\n# changed\n"):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def is_ours(root, name):
    return (root / name).read_bytes() == (starter.STARTER / name).read_bytes()


def test_an_old_course_gets_the_exercises_and_the_assignments_that_it_has_not_used(old):
    assert not is_ours(old.root, SMO)
    (old.root / SMO).chmod(0o600)
    cli.main(["upgrade"])
    used = ("source/ps1", "source/ps2")
    assert all(is_ours(old.root, n) for n in starter.our_files() if not n.startswith(used))
    assert (old.root / SMO).stat().st_mode & 0o777 == 0o600


def run_in_jupyter(notebook):
    notebook["metadata"]["language_info"] = {"name": "python", "version": "3.13.1"}
    next(cell for cell in notebook["cells"] if "outputs" in cell)["execution_count"] = 1


def reword(notebook):
    notebook["cells"][0]["source"] = "# Our own title"


@pytest.mark.parametrize(("change", "is_replaced"), [(run_in_jupyter, True), (reword, False)])
def test_an_edit_is_kept_and_a_run_is_no_edit(old, capsys, change, is_replaced):
    notebook = json.loads((old.root / SMO).read_bytes())
    change(notebook)
    (old.root / SMO).write_bytes(saved := json.dumps(notebook, indent=2).encode())
    cli.main(["upgrade"])
    said = capsys.readouterr().out
    assert ((old.root / SMO).read_bytes() != saved) == is_replaced
    edited = [line for line in said.splitlines() if "you have edited them" in line]
    assert any(str(SMO) in line for line in edited) != is_replaced


@pytest.mark.parametrize("trace", ["release/ps4-smo", "submitted/a/ps4-smo"])
def test_an_assignment_that_students_may_have_stays(old, capsys, trace):
    (old.root / trace).mkdir(parents=True)
    before = (old.root / SMO).read_bytes()
    cli.main(["upgrade"])
    said = capsys.readouterr().out
    assert "may have been handed out" in said and "`marginlab init`" in said
    assert (old.root / SMO).read_bytes() == before
    (old.root / trace).rmdir()
    cli.main(["upgrade"])
    assert is_ours(old.root, SMO)


def test_a_deleted_assignment_does_not_come_back(old):
    shutil.rmtree(old.root / "source/ps4-smo")
    for _ in range(2):
        cli.main(["upgrade"])
        assert not (old.root / "source/ps4-smo").exists()


def test_a_source_folder_of_another_name(old):
    old.configure("c.CourseDirectory.source_directory = 'master'")
    (old.root / "source").rename(old.root / "master")
    cli.main(["upgrade"])
    assert (old.root / "master/ps4-smo/smo.ipynb").read_bytes() == (CHECKOUT / SMO).read_bytes()
    assert not (old.root / "source").exists()


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A new course, after which the starter is a copy that stands for the next release's."""
    assert cli.main(["init", str(root := tmp_path / "course")]) == 0
    monkeypatch.setattr(starter, "STARTER", shutil.copytree(root, tmp_path / "next"))
    monkeypatch.chdir(root)
    return root


def test_a_new_course_has_nothing_to_upgrade(course, capsys):
    record = (course / version.FILE).read_bytes()
    readme = course / "source/ps4-smo/README.md"
    append(readme)
    capsys.readouterr()
    assert cli.main(["upgrade"]) == 0
    assert capsys.readouterr().out == f"The course is up to date for marginlab {__version__}.\n"
    assert (course / version.FILE).read_bytes() == record


def test_the_next_release_changes_only_the_exercises_of_unused_assignments(course):
    (course / "release/ps2-scan").mkdir(parents=True)
    names = [f"exercises/{name}.py" for name in ("ps2/__init__", "ps4/__init__")]
    for name in names:
        append(starter.STARTER / name)
    assert cli.main(["upgrade"]) == 0
    assert [is_ours(course, name) for name in names] == [False, True]
    append(starter.STARTER / "exercises/draws.py")  # ps2's exercises import it
    assert cli.main(["upgrade"]) == 0
    assert not is_ours(course, "exercises/draws.py")


def test_an_edited_exercise_holds_back_the_files_that_go_with_it(course):
    edited, new = "exercises/ps4/__init__.py", "exercises/ps4/new.py"
    readmes = "source/ps4-smo/README.md", "source/ps1-margins/README.md"
    append(course / edited, "# the instructor's\n")
    (starter.STARTER / new).write_text("")
    for name in edited, *readmes:
        append(starter.STARTER / name)
    cli.main(["upgrade"])
    assert (course / edited).read_text("utf-8").endswith("# the instructor's\n")
    assert not (course / new).exists()
    assert [is_ours(course, name) for name in readmes] == [False, True]


def test_a_catalogue_is_refreshed_unless_the_english_that_it_translates_stays(course):
    names = [f"languages/zh/{name}.po" for name in ("ps1-margins", "ps2-scan", "ps4-smo")]
    for assignment in "ps1-margins", "ps2-scan":
        (course / "release" / assignment).mkdir(parents=True)
    append(course / names[2], "# the instructor's\n")
    for name in *names, "source/ps2-scan/README.md":
        append(starter.STARTER / name)
    assert cli.main(["upgrade"]) == 0
    assert [is_ours(course, name) for name in names] == [True, False, False]
    assert (course / names[2]).read_text("utf-8").endswith("# the instructor's\n")


def test_a_file_that_the_next_release_drops_goes_unless_it_was_edited(course):
    names = "source/ps4-smo/README.md", "source/ps1-margins/README.md"
    append(course / names[0])
    for name in names:
        (starter.STARTER / name).unlink()
    cli.main(["upgrade"])
    assert [(course / name).exists() for name in names] == [True, False]


def test_the_checkout_is_current_and_records_no_files():
    assert json.loads((CHECKOUT / version.FILE).read_bytes()) == {"version": __version__}
