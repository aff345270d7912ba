"""`upgrade` on a course that 0.1.0 really made. make_course_0_1_0.py says who did what in it."""

import csv
import itertools
import json
import os
import re
import shutil
import sqlite3
import zipfile
from contextlib import chdir, closing
from pathlib import Path

import pytest

from classroom import PS1, WRITTEN, Classroom, find, rows, text
from marginlab import __version__, cli
from marginlab.course import secret, version
from marginlab.judge.fingerprint import fingerprint
from marginlab.judge.result import Result
from marginlab.marks import freshness, grading
from marginlab.marks.gradebook import Book

STALE = {"sim-changed", "sim-other-limits", "sim-other-secret"}


def upgrade():
    return cli.main(["upgrade"])


@pytest.fixture(scope="module")
def upgraded_once(unpack):
    room = unpack()
    with chdir(room.root):
        upgrade()
    return room


@pytest.fixture
def upgraded(upgraded_once, tmp_path, monkeypatch):
    """A copy of the upgraded course, with the downloads and exports that lie beside it."""
    room = Classroom(shutil.copytree(upgraded_once.root.parent, tmp_path / "copy") / "course")
    monkeypatch.chdir(room.root)
    return room


def marks(table):
    """Return every column of an export but the note, whose wording may change."""
    return {student: row | {"note": ""} for student, row in table.items()}


def exported_by_0_1_0(room):
    return marks(rows(room.root.parent / "exported" / f"{room.name}.csv"))


def statuses(room):
    return {row["status"] for row in room.exported().values()} - {"not submitted"}


def everything(root):
    paths = (path for path in root.rglob("*") if path.is_file() and path.name != ".marginlab-lock")
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def gradebook_rows(room):
    with closing(sqlite3.connect(room.root / "gradebook.db")) as db:
        return [line for line in db.iterdump() if not re.match(r'[A-Z ]+"?marginlab_', line)]


def test_the_same_marks_are_exported_with_no_regrade(old, capsys):
    assert upgrade() == 1
    said = capsys.readouterr().out
    assert "the marks stand for 12 students" in said
    assert f"stale for 3 students: {', '.join(sorted(STALE))}" in said
    for room in old, Classroom(old.root, "ps2-scan"):
        assert marks(room.exported()) == exported_by_0_1_0(room)
    assert statuses(old) == {"final", "held", "stale", "awaiting manual marks"}


@pytest.mark.parametrize(
    ("sheet", "column"),
    [
        ("canvas.csv", "ps1-margins (55)"),
        ("moodle.csv", "Grade"),  # it calls 202 late, which 0.1.0 did not see
        ("blackboard.csv", "ps1-margins [Total Pts: 30 Score] |2"),
    ],
)
def test_the_same_marks_go_into_an_lms_sheet(upgraded, sheet, column):
    def filled(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {[*row.values()][0]: row[column] for row in csv.DictReader(file) if row[column]}

    upgraded.run("export", "--into", f"../downloads/{sheet}")
    before = filled(upgraded.root.parent / "exported" / sheet)
    assert len(before) >= 2
    assert filled(upgraded.assignment.outbox(f"-{sheet}")) == before


def test_moodle_work_that_was_not_final_follows_the_new_rules(upgraded):
    upgraded.mark_written("203")
    assert upgrade() == 1
    assert upgraded.exported()["203"]["status"] == "held"
    upgraded.run("export", "--into", "../downloads/moodle.csv")
    assert "Draft" in upgraded.exported()["203"]["note"]


def test_the_feedback_zip_for_moodle_has_its_folders(upgraded):
    upgraded.run("export", "--into", "../downloads/moodle.csv")
    upgraded.run("feedback")
    with zipfile.ZipFile(upgraded.assignment.outbox("-feedback.zip")) as archive:
        assert "Simulated Four_201_assignsubmission_file_/feedback.html" in archive.namelist()


def test_work_that_the_machine_has_held_is_not_taken_for_an_old_mark(short_room, monkeypatch):
    room = short_room
    result = Result(fingerprint(room.assignment.plan, room.hand_in("a")), "No disk.", retry=True)
    grading.save(room.assignment, Book(room.assignment), "a", result)
    monkeypatch.chdir(room.root)
    assert upgrade() == 0


def test_nothing_is_lost_and_a_second_run_changes_nothing(old):
    before, entered = everything(old.root), gradebook_rows(old)
    upgrade()
    after = everything(old.root)
    assert gradebook_rows(old) == entered
    for name, content in before.items():
        if name.endswith(("result.json", "receipt.json")):
            facts = json.loads(content)
            same = facts.keys() - {"fingerprint", "version"}
            assert all(json.loads(after[name])[key] == facts[key] for key in same)
        elif name != "gradebook.db" and not name.startswith(("source/ps3", "source/ps4")):
            assert after[name] == content, name
    upgrade()
    assert everything(old.root) == after


def test_collecting_the_same_downloads_again_changes_no_mark(upgraded):
    for download in "canvas", "moodle", "blackboard", "third":
        upgraded.run("collect", f"../downloads/{download}.zip")
    assert marks(upgraded.exported()) == exported_by_0_1_0(upgraded)


def test_the_pages_show_the_old_results(upgraded):
    result = json.loads((upgraded.root / "autograded/102" / PS1 / "result.json").read_bytes())
    [advice] = [advice for mark in result["marks"] for advice in mark["mistakes"]]
    words = " ".join(advice.split()[:4])
    page = upgraded.feedback("102")
    assert words in page and "<em>sign</em>" in page
    assert upgraded.run("report") in (0, 1)
    assert words in upgraded.assignment.outbox("-report.html").read_text("utf-8")


def test_a_regrade_keeps_the_marks_and_what_markers_entered(upgraded, confinement):
    for student in "103", "201", "203", "sim-extended", "sim-other-limits":  # to save time
        shutil.rmtree(upgraded.root / "submitted" / student)
    assignment = upgraded.assignment
    students, entered = assignment.students(), Book(assignment).entries()
    assert freshness.waiting(assignment, Book(assignment)) == students
    assert upgraded.run("generate") == 0
    assert marks(upgraded.exported())["101"] == exported_by_0_1_0(upgraded)["101"]
    upgraded.run("grade")
    before, after = exported_by_0_1_0(upgraded), marks(upgraded.exported())
    for student, entry in Book(upgraded.assignment).entries().items():
        assert entry.comments == entered[student].comments
        if student in set(students) - STALE:
            assert after[student] == before[student]
    assert after["sim-other-secret"]["score"] == "30.0"
    assert (after["sim-changed"]["band_width"], after["sim-changed"]["score"]) == ("0.0", "27.5")
    assert f"{WRITTEN[0]} (changed since" in upgraded.exported()["sim-returned"]["note"]


def change_the_source(room):
    path = room.root / "source" / PS1 / "margins.ipynb"
    notebook = json.loads(path.read_bytes())
    test = find(notebook, "band_width_test")
    test["source"] = f"{text(test)}\n"
    path.write_text(json.dumps(notebook))


CHANGES = {
    "source": change_the_source,
    "data": lambda room: (room.root / "source" / PS1 / "data.csv").write_text("1"),
    "packages": lambda room: (room.root / "source" / PS1 / "requirements.txt").write_text("scipy"),
    "secret": lambda room: (room.root / secret.FILE).write_text("a third secret"),
    "limits": lambda room: room.configure("c.Limits.memory_mb = 2048"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_marks_that_were_stale_stay_stale(old, change):
    CHANGES[change](old)
    upgrade()
    assert statuses(old) == {"stale"}


def test_a_result_that_the_gradebook_never_got_stays_stale(old):
    graded = old.root / "autograded"
    shutil.copy(graded / "102" / PS1 / "result.json", graded / "101" / PS1)
    upgrade()
    assert old.exported()["101"]["status"] == "stale"


def test_marks_come_back_with_the_secret(old, capsys):
    backup = (old.root / secret.FILE).rename(old.root.parent / "backup")
    assert upgrade() == 2
    assert cli.main(["new-secret"]) == 0
    upgrade()
    assert statuses(old) == {"stale"}
    backup.replace(old.root / secret.FILE)
    capsys.readouterr()
    assert old.run("export") == 2
    assert "`marginlab upgrade`" in capsys.readouterr().err
    upgrade()
    assert marks(old.exported()) == exported_by_0_1_0(old)


def test_a_lost_release_does_not_block_the_upgrade(old, capsys):
    backup = (old.root / "release").rename(old.root.parent / "backup")
    assert upgrade() == 1
    assert "marks could not be checked" in capsys.readouterr().out
    version.check(old.root)
    backup.rename(old.root / "release")
    upgrade()
    assert marks(old.exported()) == exported_by_0_1_0(old)


@pytest.mark.parametrize(
    ("file", "is_stale"),
    [("ps1/__init__.py", True), ("draws.py", True), ("ps4/__init__.py", False)],
)
def test_an_edit_to_its_exercises_makes_an_old_mark_stale(upgraded, file, is_stale):
    with (upgraded.root / "exercises" / file).open("a") as module:
        module.write("EDITED = True\n")
    assert (statuses(upgraded) == {"stale"}) == is_stale


@pytest.mark.parametrize("last", ["draws.py", "receipt.json", "result.json", version.FILE])
@pytest.mark.parametrize("is_written", [False, True])
def test_a_run_that_is_stopped_can_be_repeated(old, monkeypatch, last, is_written):
    def stopping(rename):
        def stop(draft, path):
            is_last = Path(path).name == last and next(calls) == 0
            if is_written or not is_last:
                rename(draft, path)
            if is_last:
                raise KeyboardInterrupt

        return stop

    calls = itertools.count()
    for name in "rename", "replace":
        monkeypatch.setattr(os, name, stopping(getattr(os, name)))
    assert upgrade() == 2
    assert old.run("export") == (1 if (last, is_written) == (version.FILE, True) else 2)
    upgrade()
    assert marks(old.exported()) == exported_by_0_1_0(old)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (None, "Run `marginlab upgrade`"),
        ('{"version": "9.0.0", "files": 1}', "Install 9.0.0 or later"),
        ("<<<<<<< HEAD", "marginlab.json is damaged"),
    ],
)
def test_our_commands_refuse_and_change_nothing(old, capsys, record, message):
    if record:
        (old.root / version.FILE).write_text(record)
    before = everything(old.root)
    commands = [[name, PS1] for name in ("generate", "deadline", "grade", "feedback", "export")]
    commands += [["collect", PS1, "../downloads/plain.zip"], ["accept", PS1, "101"]]
    for command in commands + ([["upgrade"], ["new-secret"]] if record else []):
        assert cli.main(command) == 2
        assert message in capsys.readouterr().err
    assert everything(old.root) == before


def test_the_version_is_printed_without_loading_nbgrader(old):
    said = old.start("marginlab", "--version", env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()[
        0
    ]
    assert f"marginlab {__version__}\n" in said
    assert "argparse" in said and "nbgrader" not in said


@pytest.mark.filterwarnings("ignore")
def test_nbgraders_commands_and_buttons_refuse_and_change_nothing(old, tmp_path):
    from nbgrader.apps import NbGraderAPI

    from marginlab.course.folders import Course

    old.configure(f"c.Exchange.root = {str(tmp_path)!r}")
    before = everything(old.root)
    course = Course.open(old.root, upgrading=True)
    api = NbGraderAPI(course.folders, config=course.config)
    for answer in (
        api.generate_assignment(PS1),
        api.release_assignment(PS1),
        api.collect(PS1),
        api.autograde(PS1, "101"),
        api.generate_feedback(PS1),
        api.release_feedback(PS1),
    ):
        assert not answer["success"]
        assert "Run `marginlab upgrade`" in answer.get("log", "") + answer["error"]
    process = old.start("nbgrader", "export")
    assert "Run `marginlab upgrade`" in process.communicate()[0]
    assert process.returncode == 1
    assert everything(old.root) == before
