"""When a manual mark stays, and when it goes back to the marker. The results are made by hand."""

import hashlib
import json
from itertools import count

import pytest

from classroom import WRITTEN, find
from marginkit.sentences import Say
from marginlab.marks.gradebook import Book, states
from marginlab.marks.workbook import shares

TEST, QUESTION = "band_width_test", WRITTEN[0]
ANSWERS = {"band_width": "def band_width(w): ...", QUESTION: "Because."}
REWORDED = {id: f"{text} Read in another way." for id, text in ANSWERS.items()}
PICTURE = "data:image/png;base64,"
edits = count()


@pytest.fixture
def room(short_room):
    return short_room


@pytest.fixture
def folder(room):
    return room.hand_in("a")


def resubmit(folder):
    (folder / "scratch.txt").write_text(str(next(edits)))


def mark_both(room):
    room.mark("a", TEST, 1)
    room.mark("a", QUESTION, 0.5)


def returned(room):
    grades = Book(room.assignment).entries()["a"].grades
    assert (grades[TEST].manual, grades[QUESTION].manual) == (1, 0.5)
    return {id for id, grade in grades.items() if grade.returned}


def relying_on(digest):
    return {TEST: {"relies_on": digest}}


def change_points(room):
    with room.editing_source() as source:
        for id in TEST, QUESTION:
            find(source, id)["metadata"]["nbgrader"]["points"] = 4
    assert room.run("generate") == 0


def as_the_first_release_stored_it(room, pending=None):
    """Turns the state's row and result.json into what version 0.1.0 wrote for ANSWERS."""

    def digest(about, points):
        return hashlib.sha256(ascii((about, points)).encode()).hexdigest()[:16]

    answers = {
        TEST: digest([ANSWERS["band_width"]], 2.0),
        QUESTION: digest(([ANSWERS[QUESTION]], None), 1.0),
    }
    with Book(room.assignment).engine.begin() as db:
        db.execute(states.update().values(answers=answers, returned=pending or {}))
    path = room.assignment.path("autograded", "a") / "result.json"
    data = json.loads(path.read_bytes()) | {"version": 1}
    del data["note_images"], data["unread_files"]
    for mark in data["marks"]:
        mark |= {"held": False, "lines": [], "mistakes": []}
        del mark["relies_on"], mark["findings"]
    path.write_text(json.dumps(data))


def test_part_credit_goes_back_when_a_helper_changes_and_returns_with_it(room, folder):
    room.record("a", relying_on("one"), answers=ANSWERS)
    mark_both(room)
    for helper, expected in ("one", set()), ("two", {TEST}), ("two", {TEST}), ("one", set()):
        resubmit(folder)
        room.record("a", relying_on(helper), answers=ANSWERS)
        assert returned(room) == expected


def test_reading_the_same_files_in_another_way_keeps_every_mark(room, folder):
    room.record("a", answers=ANSWERS)
    mark_both(room)
    room.record("a", relying_on("new"), answers=REWORDED, notes=["Found at last."])
    assert returned(room) == set()
    resubmit(folder)
    room.record("a", relying_on("new"), answers=REWORDED, notes=["Found at last."])
    assert returned(room) == set()
    change_points(room)
    room.record("a", relying_on("new"), answers=REWORDED)
    assert returned(room) == {TEST, QUESTION}


@pytest.mark.parametrize(
    ("written", "change", "goes_back"),
    [
        ("", "file", True),
        ("", "notes", True),
        ("", "note_images", True),
        ("", "nothing", False),
        ("See the attached PDF.", "file", True),
        ("See the end of the notebook.", "notes", True),
        ("See the end of the notebook.", "note_images", True),
        ("Because.", "nothing", False),
        ("It is in answers.pdf.", "file", True),
    ],
)
def test_a_written_answer_is_about_what_is_shown_with_it(room, folder, written, change, goes_back):
    (pdf := folder / "answers.pdf").write_bytes(b"%PDF one")
    held = {TEST: {"score": None, "held": "It is blank, and there is a PDF."}}
    facts = {"notes": ["A note."], "note_images": [PICTURE + "AAAA"], "unread_files": [pdf.name]}
    room.record("a", held, answers={QUESTION: written}, **facts)
    mark_both(room)
    resubmit(folder)
    if change == "file":
        pdf.write_bytes(b"%PDF two")
    elif change != "nothing":
        facts[change] = [facts[change][0] + "BBBB"]
    room.record("a", held, answers={QUESTION: written}, **facts)
    assert (QUESTION in returned(room)) == goes_back
    assert (TEST in returned(room)) == (change != "nothing")


@pytest.mark.parametrize(
    ("change", "answers", "relies_on", "expected"),
    [
        ("nothing", REWORDED, "new", set()),
        ("lost result", ANSWERS, "new", set()),
        ("points", ANSWERS, "new", {TEST, QUESTION}),
        ("files", REWORDED, "", {TEST, QUESTION}),
        ("files", ANSWERS, "", set()),
        ("files", ANSWERS, "new", {TEST}),  # nothing says that its helpers are the same
    ],
)
def test_marks_that_the_first_release_stored(room, folder, change, answers, relies_on, expected):
    room.record("a", answers=ANSWERS)
    mark_both(room)
    as_the_first_release_stored_it(room)
    if change == "points":
        change_points(room)
    elif change == "files":
        resubmit(folder)
    elif change == "lost result":
        (room.assignment.path("autograded", "a") / "result.json").unlink()
    for _ in range(2):
        room.record("a", relying_on(relies_on), answers=answers)
        assert returned(room) == expected


@pytest.mark.parametrize(
    ("written", "mark", "goes_back"),
    [("See the photo.", 0, True), ("Because.", 1, False), ("![](My%20photo.png)", 1, True)],
)
def test_a_new_file_spares_only_a_full_mark_that_does_not_name_it(
    room, folder, written, mark, goes_back
):
    room.record("a", answers={QUESTION: written})
    room.mark("a", QUESTION, mark)
    (folder / "my photo.png").write_bytes(b"new")
    room.record("a", answers={QUESTION: written}, unread_files=["my photo.png"])
    assert Book(room.assignment).entries()["a"].grades[QUESTION].returned == goes_back


@pytest.mark.parametrize("is_rewritten", [True, False])
def test_a_comment_is_shown_only_with_the_answer_that_it_is_about(room, folder, is_rewritten):
    room.record("a", answers=ANSWERS)
    room.mark("a", QUESTION, 0, comment="I found no answer.")
    change_points(room)
    resubmit(folder)
    room.record("a", answers=REWORDED if is_rewritten else ANSWERS)
    assert ("I found no answer." in room.feedback("a")) != is_rewritten
    rows, _ = shares.waiting(room.assignment, Book(room.assignment))
    (row,) = (row for row in rows if row.cell == QUESTION)
    assert (row.comment, "I found no answer." in row.note) == (
        ("", True) if is_rewritten else ("I found no answer.", False)
    )


def test_a_mark_that_the_first_release_sent_back_stays_with_the_marker(room, folder):
    room.record("a", answers=REWORDED)
    mark_both(room)
    resubmit(folder)
    room.record("a", answers=ANSWERS)
    as_the_first_release_stored_it(room, {TEST: ["0" * 16, 1], QUESTION: ["1" * 16, 0.5]})
    room.record("a", answers=ANSWERS)
    assert returned(room) == {TEST, QUESTION}


def test_the_feedback_page_on_one_held_mark(room, folder):
    held = {"score": None, "held": "For the instructor.", "findings": [Say.TEXT(words="No tqdm.")]}
    room.record("a", {TEST: held})
    page = room.feedback("a")
    assert page.count("This is not a mark of 0.") == 1
    assert "No tqdm." in page
    assert held["held"] not in page
    room.mark("a", TEST, 2)
    page = room.feedback("a")
    assert "A marker looked at your work and gave this mark." in page
    assert "not a mark of 0" not in page
    assert "in place of the automatic one" not in page
