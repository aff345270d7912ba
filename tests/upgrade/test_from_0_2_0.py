"""`upgrade` on a course that 0.2.0 really made. make_course_0_2_0.py says who did what in it."""

import openpyxl
import pytest

from classroom import WRITTEN, rows
from marginlab import cli
from marginlab.marks import hand_marks
from marginlab.marks.gradebook import Book


@pytest.fixture
def old(unpack, monkeypatch):
    room = unpack("0.2.0")
    monkeypatch.chdir(room.root)
    assert cli.main(["upgrade"]) == 0
    return room


def assert_exports_as_before(room):
    before, now = rows(room.root.parent / "exported" / f"{room.name}.csv"), room.exported()
    assert {row["status"] for row in before.values()} == {"final", "held", "awaiting manual marks"}
    assert now.keys() == before.keys()
    for student, row in before.items():
        assert now[student] | {"note": ""} == row | {"note": ""}


def test_marks_ticks_comments_and_findings_stand_with_no_regrade(old):
    assert_exports_as_before(old)
    ticks = hand_marks.ticks_of(Book(old.assignment).entries()["sim-chosen"])
    assert [len(ticks[id]) for id in WRITTEN] == [1, 1]
    page = old.feedback("sim-endless")
    assert "so a loop is endless" in page and "<em>why</em>" in page


def test_a_workbook_that_was_with_a_marker_comes_back(old):
    book = openpyxl.load_workbook("../downloads/workbook.xlsx")
    sheet = book.worksheets[0]
    sheet["C5"] = sheet["D5"] = "y"
    book.save("filled.xlsx")
    assert old.run("workbook", "--read", "filled.xlsx") == 0
    assert old.exported()["sim-in-a-workbook"][WRITTEN[0]] == "1.0"


def test_a_class_list_takes_the_marks_along(old):
    (old.root / "class.csv").write_text("Student ID,Name,Email\n0071,Simulated One,one@example.org")
    assert cli.main(["roster", "class.csv"]) in (0, 1)
    marks = old.exported()
    assert marks["0071"]["score"] == "27.0" and "201" not in marks


def test_the_old_exercises_give_the_same_marks_again_and_chinese_can_be_added(old, capsys):
    old.configure('c.Languages.hand_out = ["en", "zh"]')
    assert old.run("generate") == 0
    assert old.assignment.outbox("-zh.zip").exists()
    assert_exports_as_before(old)
    old.run("grade", "--force", "--jobs", 1)
    assert "8 graded" in capsys.readouterr().out
    assert_exports_as_before(old)
