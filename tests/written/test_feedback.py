"""Written answers on the feedback page and in the exports, with marking and with self-check."""

import csv
import re
from dataclasses import replace
from html import unescape

import pytest

from classroom import CHECKOUT, WRITTEN
from marginlab.course import self_check
from marginlab.course.notebook import read_cells
from marginlab.course.rubric import rubric_of
from marginlab.marks import freshness, hand_marks
from marginlab.marks.gradebook import Book
from marginlab.publish import stated_marks

MODEL = "every point of that class gets 0"
ON, OFF = "c.Written.self_check = True", "c.Written.self_check = False"
PICTURE = "data:image/gif;base64,R0lGODlh"


def words(page):
    return " ".join(unescape(re.sub(r"(?s)<style.*</style>|<[^>]*>", " ", page)).split())


@pytest.fixture
def room(short_room):
    """101 has half a mark and an unmarked answer, 102 left both blank, and 103 is held."""
    room = short_room
    for student in "101", "102", "103":
        room.hand_in(student)
    room.record("101", answers=dict.fromkeys(WRITTEN, "My words."), images={WRITTEN[0]: [PICTURE]})
    room.record("102", marks={id: {"score": 0.0, "blank": True} for id in WRITTEN})
    room.record("103", held="It is empty.")
    assignment = room.assignment
    book, (first, _) = Book(assignment), rubric_of(assignment.plan, WRITTEN[0])
    (answer,) = hand_marks.read(assignment, book, WRITTEN[0], "101")
    change = hand_marks.Change("101", WRITTEN[0], answer.version, ticks=[first.id])
    hand_marks.save(assignment, book, [change], "A")
    return room


def test_an_unticked_item_says_what_was_missing(room):
    page = room.feedback("101")
    assert "✓ the sign of the product in each class with ±1 0.5 of 0.5" in words(page)
    assert "✗ Missing: what is lost with 0 and 1 0 of 0.5" in words(page)
    assert words(page).count("Missing") == 1 and PICTURE in page and MODEL not in page


def test_a_mark_without_ticks_has_the_rubric_in_view_and_claims_nothing(room):
    room.mark("101", WRITTEN[0], 0.25)
    unfolded = re.sub(r"(?s)<details>.*?</details>", "", room.feedback("101"))
    assert "what is lost with 0 and 1 worth 0.5" in words(unfolded)
    assert "Missing" not in unfolded


def test_a_comment_on_held_work_reaches_the_student(room):
    room.mark("103", WRITTEN[0], None, comment="Please send it again.")
    assert "From your marker Please send it again." in words(room.feedback("103"))


def test_self_check_needs_no_regrade_and_switching_it_off_loses_nothing(room, tmp_path, capsys):
    before = room.exported(), room.feedback("101")
    room.configure(ON)
    rows = room.exported()
    assert [(row["status"], row["score"], row["max_score"]) for row in rows.values()] == [
        ("final", "28.0", "28.0"),
        ("final", "28.0", "28.0"),
        ("held", "", "28.0"),
    ]
    assert WRITTEN[0] not in rows["101"]
    assert "The hand-out says that they carry marks" in capsys.readouterr().out
    assert freshness.waiting(room.assignment, Book(room.assignment)) == []
    page = words(room.feedback("101"))
    assert "28 of 28" in page and "(no marks, written)" in page and "Missing" not in page
    assert re.search(f"My words. A model answer .*{MODEL}.* covers the sign of the product", page)
    sheet = tmp_path / "grades.csv"
    sheet.write_text("Student,ID,Section,ps1-margins (7)\nPoints Possible,,,30\nSimulated,101,A,")
    room.run("export", "--into", sheet, "--to", tmp_path / "filled.csv")
    assert list(csv.reader((tmp_path / "filled.csv").read_text().splitlines()))[-1][-1] == "30"
    room.run("report")
    assert "28 of 28" in words(room.assignment.outbox("-report.html").read_text("utf-8"))
    room.configure(OFF)
    assert (room.exported(), room.feedback("101")) == before


def test_switching_self_check_off_withdraws_the_model_answers(room):
    page = room.assignment.path("feedback", "101") / "margins.html"
    zipped = room.assignment.outbox("-feedback.zip")
    for setting in OFF, ON:
        room.configure(setting)
        room.run("feedback")
        room.run("export")
        assert page.exists() and zipped.exists()
    room.configure(OFF)
    room.run("export")
    assert not page.exists() and not zipped.exists()


def test_explain_needs_no_person_for_a_self_checked_question(room):
    room.configure(ON)
    assert [room.run("explain", student, WRITTEN[1]) for student in ("101", "103")] == [0, 1]


def test_a_misspelt_setting_is_refused(room, capsys):
    room.configure("c.Written.self_check = 'no'")
    assert room.run("export") == 2
    assert "c.Written.self_check must be a bool" in capsys.readouterr().err


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("source/*/*.ipynb")), ids=lambda p: p.stem)
def test_a_handout_for_self_check_promises_only_the_marks_that_count(path):
    cells = read_cells(path)
    texts = stated_marks.for_self_check(cells)
    restated = [replace(cell, text=texts.get(at, cell.text)) for at, cell in enumerate(cells)]
    text = "\n".join(cell.text for cell in restated)
    written = sum(cell.is_manual for cell in cells)
    assert text.count("(no marks, written)") == text.count(self_check.NOTICE) == written
    assert f" {sum(cell.points for cell in cells if cell.is_test):g} marks.**" in text
    assert "Rubric" not in text and not list(stated_marks.disagreements(restated))


def test_generate_under_self_check_restates_the_handout_and_moves_no_mark(room, capsys):
    room.configure(ON)
    source, before = room.assignment.notebook.read_bytes(), room.exported()
    capsys.readouterr()
    assert room.run("generate") == 0
    assert (room.assignment.notebook.read_bytes(), room.exported()) == (source, before)
    said, handout = capsys.readouterr().out, room.assignment.plan.handout_text
    assert "hand-out says" not in said and "agree" not in said and "first text cell" not in said
    assert "28 marks" in room.assignment.plan.handout[0].text and self_check.NOTICE in handout
    room.configure(OFF)
    assert room.exported()["101"][WRITTEN[0]] == "0.5"
    assert "The hand-out says that they carry no marks" in capsys.readouterr().out
