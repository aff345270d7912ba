"""`marginlab workbook`: markers' shares go out as Excel files, and their marks come back."""

import datetime
import shutil
import zipfile

import openpyxl
import pytest

from classroom import WRITTEN, Classroom, find, place, text
from marginlab.course import rubric
from marginlab.marks.gradebook import Book
from marginlab.sheets import workbooks

WHY = WRITTEN[0]
FORMULA = '=HYPERLINK("http://example.org")\x07 _x0041_'
ANSWERS = {"s101": "Alpha.", "s102": "Beta  is\nright.", "s103": "Beta is right.", "s104": FORMULA}


@pytest.fixture(scope="module")
def sent(new_short_room):
    """Ann has the first question's answers in her workbook, and Bo the second's."""
    room = new_short_room()
    for number, (student, answer) in enumerate(ANSWERS.items()):
        room.hand_in(student)
        room.record(student, answers={WHY: answer, WRITTEN[1]: f"Scale {number % 3}."})
    assert room.run("workbook", "--markers", "Ann", "Bo") == 0
    return room


@pytest.fixture
def room(sent, tmp_path):
    return Classroom(shutil.copytree(sent.root, tmp_path / "course"))


def fill(room, name="filled.xlsx", then=lambda sheet: None, **cells):
    book = openpyxl.load_workbook(room.assignment.outbox("-Ann.xlsx"))
    for address, value in cells.items():
        book.worksheets[0][address] = value
    then(book.worksheets[0])
    book.save(room.root / name)
    return room.root / name


def marks(room):
    entries = Book(room.assignment).entries()
    scores = {student: entry.grades[WHY].score for student, entry in entries.items()}
    return {student: score for student, score in scores.items() if score is not None}


def answers_in(room, ending):
    book = openpyxl.load_workbook(room.assignment.outbox(ending))
    return [cell.value for sheet in book for cell in sheet["B"][4:]]


def test_the_shares_are_apart_and_hold_no_names_or_formulas(sent):
    assert answers_in(sent, "-Ann.xlsx")[1:] == ["Alpha.", "Beta  is\nright."]
    assert answers_in(sent, "-Bo.xlsx") == ["Scale 0.", "Scale 1.", "Scale 2."]
    with zipfile.ZipFile(sent.assignment.outbox("-Ann.xlsx")) as archive:
        whole = "".join(archive.read(name).decode() for name in archive.namelist())
    assert "s10" not in whole and "<f>" not in whole
    for wanted in "HYPERLINK", "explain why", "A label of 0", "½ for what is lost", "2 students":
        assert wanted in whole


def test_marks_come_back_and_reading_twice_changes_nothing(room, capsys):
    path = fill(room, C5="n", D5="N ", C6="y", D6=0, F6="- See $w$.", C7=1, D7=True, E7=1)
    assert room.run("workbook", "--read", path) == 0
    assert marks(room) == {"s101": 0.5, "s102": 1, "s103": 1, "s104": 0}
    before = Book(room.assignment).entries()
    assert (before["s101"].comments, before["s101"].grades[WHY].marker) == (
        {WHY: "- See $w$."},
        "Ann",
    )
    assert room.run("workbook", "--read", path, path) == 0
    assert Book(room.assignment).entries() == before
    assert "Marks saved: 0. In place already: 4." in capsys.readouterr().out
    plan = room.assignment.plan
    rubric.change_worth(plan, WHY, rubric.rubric_of(plan, WHY)[0].id, 0.25)
    assert marks(room) == {"s101": 0.25, "s102": 0.75, "s103": 0.75, "s104": 0}


def test_sorted_rows_moved_columns_and_numbers_as_text(room):
    def rearrange(sheet):
        sheet.move_range("A5:G5", rows=4)
        sheet.move_range("C4:C9", cols=7)
        sheet.title = "mine"

    path = fill(room, then=rearrange, E5=" 0,25", C6="y", D6="n", E7="3/4")
    assert room.run("workbook", "--read", path) == 0
    assert marks(room) == {"s101": 0.5, "s102": 0.75, "s103": 0.75, "s104": 0.25}


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"C6": "y"}, "row 6: D6 is empty"),
        ({"C6": "x", "D6": "y"}, "row 6: C6 has 'x'"),
        ({"E6": "good"}, "row 6: E6 has 'good'"),
        ({"E6": -1}, "row 6: E6 has '-1'"),
        ({"E6": 5}, "row 6: the mark must be from 0 to 1"),
        ({"E6": "=1/2"}, "row 6: E6 is a formula"),
        ({"E6": datetime.date(2027, 1, 2)}, "row 6: E6 has become a date"),
        ({"F6": "Why?"}, "row 6: it has a comment, but no mark"),
        ({"E6": 1, "F6": "a" * 5001}, "row 6: F6 has more than"),
        ({"E6": 1, "B6": "Beta is right."}, "row 6: B6 is not this key's answer"),
        ({"E6": 1, "A6": None}, "row 6: A6 has no key"),
    ],
)
def test_a_bad_cell_is_named_and_the_other_rows_are_saved(room, capsys, cells, said):
    assert room.run("workbook", "--read", fill(room, E5=1, **cells)) == 1
    assert f"filled.xlsx, sheet {WHY}, {said}" in capsys.readouterr().out
    assert marks(room) == {"s104": 1}


def test_a_changed_answer_or_mark_is_refused_by_row(room, capsys):
    room.mark("s101", WHY, 0.25)
    room.hand_in("s102", room.solved(**{WHY: "New."}))
    room.record("s102", answers={WHY: "New."})
    assert room.run("workbook", "--read", fill(room, E6=1, E7=1)) == 1
    assert marks(room) == {"s101": 0.25, "s103": 1}
    said = capsys.readouterr().out
    assert "row 6 (for s101): The mark or its comment has changed" in said
    assert "row 7 (for s102): The answer has changed" in said


def test_two_copies_that_disagree_and_a_rubric_with_a_new_item(room, capsys):
    paths = fill(room, "a.xlsx", E6=1), fill(room, "b.xlsx", E6=0)
    assert room.run("workbook", "--read", *paths) == 1
    assert "marked differently in b.xlsx" in capsys.readouterr().out
    with room.editing_source() as notebook:
        question = notebook["cells"][place(notebook, WHY) - 1]
        question["source"] = text(question).replace("Rubric: ", "Rubric: 0 for style; ")
    assert room.run("workbook", "--read", fill(room, C6="y", D6="y")) == 1
    assert "added or removed" in capsys.readouterr().out and not marks(room)


def test_new_points_are_named_as_the_cause(room, capsys):
    with room.editing_source() as notebook:
        find(notebook, WHY)["metadata"]["nbgrader"]["points"] = 2
    room.run("generate")
    room.record("s101", answers={WHY: ANSWERS["s101"]})
    assert room.run("workbook", "--read", fill(room, E6=1)) == 1
    assert "row 6: the question's points have changed" in capsys.readouterr().out
    assert not marks(room)


def test_files_that_cannot_be_read(room, monkeypatch, capsys):
    (room.root / "marks.csv").write_text("Key,Answer\n")
    openpyxl.Workbook().save(room.root / "other.xlsx")
    no_column = fill(room, E6=1, D4="mine")
    assert room.run("workbook", "--read", "marks.csv", "other.xlsx", "gone.xlsx", no_column) == 1
    monkeypatch.setattr(workbooks, "LARGEST_UNPACKED_MB", 0.001)
    assert room.run("workbook", "--read", fill(room, E6=1)) == 1
    said = capsys.readouterr().out
    for cause in "(.xlsx)", "has no row", "no gone.xlsx", "title 'Item 2: ½", "unpacks to more":
        assert cause in said
    assert not marks(room)


def test_a_second_round_spares_the_files_and_sends_nothing_out_blind(room, capsys):
    first = room.assignment.outbox("-Ann.xlsx").read_bytes()
    unseen = {
        "pasted": {"images": {WHY: ["data:image/png;base64,AA"]}},
        "pdf": {"unread_files": ["answers.pdf"]},
        "colab": {"answers": {WHY: "![a](data:image/png;base64,AA)"}},
        "long": {"answers": {WHY: "word " * 900}},
        "held": {"held": "It is empty."},
        "noted": {"answers": {}, "notes": ["Zeta, in a comment."]},
    }
    for student, facts in unseen.items():
        room.hand_in(student)
        marked = {WRITTEN[1]: {"score": 0.0}}
        room.record(student, marked, **{"answers": {WHY: "See there."}} | facts)
    assert room.run("workbook", "--markers", "Bo", "Ann") == 1
    assert room.assignment.outbox("-Ann.xlsx").read_bytes() == first
    assert answers_in(room, "-Ann-2.xlsx") == answers_in(room, "-Ann.xlsx")
    assert answers_in(room, "-Bo-2.xlsx") == [*answers_in(room, "-Bo.xlsx"), "Zeta, in a comment."]
    said = capsys.readouterr().out
    assert "with pictures or files: 3" in said and "too long for a cell: 1" in said
    assert room.run("workbook", "--read", fill(room, E6=1)) == 0


@pytest.mark.parametrize("options", [[], ["--markers", "../A"], ["--markers", "a", "A"]])
def test_bad_options(sent, options):
    assert sent.run("workbook", *options) == 2
