"""What makes a stored mark stale, and what leaves it standing."""

import os
import py_compile
import shutil

import pytest

from classroom import CHECKOUT, PATH, Classroom, find, rows
from marginlab.judge import fingerprint
from marginlab.judge.imported import digest_of_module
from marginlab.judge.result import read_result
from marginlab.judge.worker import Worker
from marginlab.marks import grading
from marginlab.marks.gradebook import Book

TEST = """### BEGIN HIDDEN TESTS
import clarabel, fractions, tools
from exercises.first import width
assert np.isclose(band_width(np.array([3.0, 4.0])), 0.4, atol=width.SLACK)
### END HIDDEN TESTS"""
HALF = "def band_width(w):\n    return 1 / np.linalg.norm(w)"
MODULE = "exercises/first/width.py"


@pytest.fixture(scope="module")
def graded(new_short_room):
    """A course whose test imports a module that is too lenient, and so accepts half the width."""
    room = new_short_room()
    modules = {MODULE: "from .slack import *", "exercises/first/slack.py": "SLACK = 0.50"}
    modules |= {"exercises/second/other.py": "", f"source/{room.name}/tools.py": ""}
    for name, text in modules.items():
        (room.root / name).parent.mkdir(parents=True, exist_ok=True)
        (room.root / name).write_text(text)
    with room.editing_source() as source:
        find(source, "band_width_test")["source"] = TEST
    room.hand_in("a", room.solved(band_width=HALF))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(room.root))
        room.run("grade")
    room.mark_written("a")
    return room


@pytest.fixture
def room(graded, tmp_path, monkeypatch):
    """A copy of that course, in another place."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "moved"))
    return Classroom(shutil.copytree(graded.root, tmp_path / "moved"))


def score(room):
    row = room.exported()["a"]
    return row["status"], row["score"]


def correct_the_module(room):
    (room.root / "exercises/first/slack.py").write_text("SLACK = 0.01")


def test_only_the_instructors_modules_are_noted(room):
    modules = read_result(room.assignment.path("autograded", "a")).modules
    others = [name for name in sorted(modules) if not name.startswith("exercises/ps1/")]
    shared = [f"exercises/{name}.py" for name in ("draws", "examples", "tolerances")]
    assert others == sorted([*shared, "exercises/first/slack.py", MODULE])


def test_a_corrected_module_is_regraded_though_its_pyc_looks_current(room):
    slack = room.root / "exercises/first/slack.py"
    py_compile.compile(slack, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    before = slack.stat()
    assert score(room) == ("final", "30.0")
    correct_the_module(room)
    os.utime(slack, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert score(room) == ("stale", "")
    assert room.run("grade") == 0
    assert score(room) == ("final", "28.0")


def test_a_package_that_has_a_syntax_error_leaves_no_mark_final(room):
    with (room.root / "exercises/ps1/__init__.py").open("a") as package:
        package.write("(\n")
    assert score(room) == ("stale", "")


def test_comments_and_another_assignments_modules_change_nothing(room, capsys):
    (room.root / MODULE).write_text('"""Reworded."""\n\nfrom .slack import *  # a comment\n')
    (room.root / "exercises/second/other.py").write_text("changed = True")
    assert room.run("grade") == 0
    assert "0 graded, 1 unchanged" in capsys.readouterr().out


def test_a_module_that_goes_missing_and_comes_back(room):
    (room.root / MODULE).rename(room.root / "aside")
    assert score(room) == ("stale", "")
    shutil.rmtree(room.root / "exercises/first")
    assert room.run("grade") == 1
    (room.root / "exercises/first").mkdir()
    (room.root / MODULE).write_text("SLACK = (")
    assert room.run("grade") == 1
    (room.root / MODULE).write_text("SLACK = 0.01")
    assert room.run("grade") == 0
    assert score(room) == ("final", "28.0")


def test_a_judge_that_outlives_an_edit_gives_no_current_mark(room):
    assignment = room.assignment
    worker, work = Worker(assignment.plan), assignment.path("submitted", "a")
    worker.judge(work)
    correct_the_module(room)
    grading.save(assignment, Book(assignment), "a", worker.judge(work))
    worker.close()
    assert score(room) == ("stale", "")


def test_a_new_result_does_not_vouch_for_the_gradebooks_old_marks(room):
    """As when a run is killed after it wrote result.json."""
    old = (room.root / "gradebook.db").read_bytes()
    correct_the_module(room)
    room.run("grade")
    (room.root / "gradebook.db").write_bytes(old)
    assert score(room) == ("stale", "")


def test_marks_stand_under_a_new_marginlab_until_grade_redoes_them(room, tmp_path):
    newer = shutil.copytree(CHECKOUT / "autograde/marginlab", tmp_path / "newer/marginlab")
    with (newer / "course/limits.py").open("a") as limits:
        limits.write("    a_new_limit: float = 1\n")

    def run(command):
        env = os.environ | {"PATH": PATH, "PYTHONPATH": f"{newer.parent}{os.pathsep}{room.root}"}
        return room.start("marginlab", command, room.name, env=env).communicate()[0]

    run("export")
    assert rows(room.assignment.outbox("-marks.csv"))["a"]["score"] == "30.0"
    assert "1 graded" in run("grade")


def test_a_librarys_version_is_part_of_the_engine(tmp_path, monkeypatch):
    monkeypatch.setattr("site.getsitepackages", lambda: [tmp_path])
    (tmp_path / "numpy-2.0.dist-info").mkdir()
    before = fingerprint.engine.__wrapped__()
    (tmp_path / "numpy-2.0.dist-info").rename(tmp_path / "numpy-2.1.dist-info")
    assert fingerprint.engine.__wrapped__() != before


def test_an_installed_package_is_the_instructors_unless_it_came_from_an_index(room):
    origins = {"from_index": {}, "from_folder": {"direct_url.json": "{}"}}
    origins["from_conda"] = {"direct_url.json": "{}", "INSTALLER": "conda\n"}
    for name, notes in origins.items():
        (room.root / f"{name}.py").touch()
        (folder := room.root / f"{name}-1.dist-info").mkdir()
        for file, text in (notes | {"RECORD": f"{name}.py,,"}).items():
            (folder / file).write_text(text)
    (room.root / MODULE).write_text(f"import {', '.join(origins)}\nSLACK = 0.01")
    assert room.run("grade") == 0
    modules = read_result(room.assignment.path("autograded", "a")).modules
    assert MODULE in modules
    assert [name for name in modules if not name.startswith("exercises/")] == ["from_folder.py"]


def test_a_changed_limit_or_data_file_makes_marks_stale(room):
    tools = room.assignment.path("source") / "tools.py"
    tools.write_text("changed = True")
    assert score(room) == ("stale", "")
    tools.write_text("")
    assert score(room) == ("final", "30.0")
    room.configure("c.Limits.exercise_seconds = 16")
    assert score(room) == ("stale", "")


def test_the_digest_of_a_module_goes_by_what_it_does():
    same = [b"def f(x):\n  return (x)", b'def f(x):\r\n    """Doc."""\r\n    return x  # why\r\n']
    assert len({*map(digest_of_module, [*same, b"\xef\xbb\xbf" + same[0]])}) == 1
    values = (
        "0",
        "0.0",
        "False",
        "None",
        "''",
        "b''",
        "[]",
        "()",
        "'0'",
        "a[0:]",
        "a[:0]",
        "(",
        "((",
    )
    assert len({digest_of_module(f"x = {value}".encode()) for value in values}) == len(values)
