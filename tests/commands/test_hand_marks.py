"""The store of the marks that people give. The results are made by hand, without a judge."""

import time

import pytest
import sqlalchemy as sql

from classroom import WRITTEN, place, text
from marginlab.course.rubric import change_worth, rubric_of
from marginlab.marks import dealing, hand_marks
from marginlab.marks.gradebook import Book
from marginlab.marks.hand_marks import Change

WHY = WRITTEN[0]
AUTOMATIC = "count_errors_test"


@pytest.fixture
def room(short_room):
    return short_room


def hand_in(room, student, answer="Signs.", **others):
    answers = {WHY: answer, **others}
    room.hand_in(student, room.solved(**answers))
    room.record(student, answers=answers)


def seen(room, student, cell=WHY):
    assignment = room.assignment
    (answer,) = hand_marks.read(assignment, Book(assignment), cell, student)
    return answer


def save(room, answer, marker="A", **mark):
    assignment, change = (
        room.assignment,
        Change(answer.student, answer.cell, answer.version, **mark),
    )
    return hand_marks.save(assignment, Book(assignment), [change], marker)[0]


def undo(room, answer, marker="A"):
    assignment, change = room.assignment, Change(answer.student, answer.cell, answer.version)
    return hand_marks.undo(assignment, Book(assignment), [change], marker)[0]


def exported(room, student="s1", column=WHY):
    return room.exported()[student][column]


def ticks(room, student="s1"):
    return hand_marks.ticks_of(Book(room.assignment).entries()[student])


@pytest.fixture
def items(room):
    hand_in(room, "s1")
    return [item.id for item in rubric_of(room.assignment.plan, WHY)]


def test_a_mark_reaches_nbgrader_and_the_export_until_the_formgrader_changes_it(room, items):
    assert not save(room, seen(room, "s1"), ticks=items[:1], comment="Nearly.").refusal
    with room.assignment.course.gradebook() as book:
        where = WHY, "margins", room.name, "s1"
        assert book.find_grade(*where).score == 0.5
        assert not book.find_grade(*where).needs_manual_grade
        assert book.find_comment(*where).comment == "Nearly."
    assert (exported(room), ticks(room)) == ("0.5", {WHY: (items[0],)})

    before = seen(room, "s1")
    room.mark("s1", WHY, 0.75)
    assert "has changed" in save(room, before, ticks=items).refusal
    change_worth(room.assignment.plan, WHY, items[0], 0.25)
    assert (exported(room), ticks(room)) == ("0.75", {})


def test_the_second_of_two_markers_is_refused_and_a_repeated_save_is_not(room, items):
    answer = seen(room, "s1")
    save(room, answer, "AB", ticks=items)
    assert "by AB" in save(room, answer, "CD", ticks=[]).refusal
    again = save(room, answer, "AB", ticks=items)
    assert (again.refusal, again.answer.grade.score) == ("", 1)
    assert undo(room, again.answer, "AB").answer.version == answer.version
    assert undo(room, answer).refusal == "There is nothing to undo."


def test_undo_after_the_same_mark_leaves_the_first_markers(room, items):
    answer = seen(room, "s1")
    save(room, answer, "AB", ticks=items)
    same = save(room, answer, "CD", ticks=items).answer
    assert undo(room, same, "CD").refusal == "AB gave this mark, so it stays."
    assert exported(room) == "1.0"


def test_ticks_give_no_mark_while_the_items_do_not_add_up(room, items):
    change_worth(room.assignment.plan, WHY, items[0], 0.25)
    refusal = save(room, seen(room, "s1"), ticks=items).refusal
    assert f"The rubric of {WHY} adds up to 0.75, but the cell gives 1." in refusal
    assert exported(room) == ""
    assert not save(room, seen(room, "s1"), ticks=items, score=1).refusal
    assert not save(room, seen(room, "s1", WRITTEN[1]), ticks=[]).refusal


@pytest.mark.parametrize(("typed", "expected"), [(None, 0.75), (0.6, 0.6)])
def test_a_comment_alone_leaves_the_mark_as_it_is_stored(room, items, typed, expected):
    before = save(room, seen(room, "s1"), "AB", ticks=items[:1], score=typed).answer
    change_worth(room.assignment.plan, WHY, items[0], 0.75)
    after = save(room, before, "CD", comment="Nice.", keeps_mark=True).answer
    assert (after.comment, after.grade.marker) == ("Nice.", "AB")
    assert (after.grade.score, after.grade.ticks) == (expected, (items[0],))


def test_a_changed_answer_refuses_the_save_and_shows_the_text_that_was_marked(room, items):
    marked = save(room, seen(room, "s1"), ticks=items).answer
    hand_in(room, "s1", **{WRITTEN[1]: "Another answer changes nothing here."})
    assert seen(room, "s1").version == marked.version

    room.hand_in("s1", room.solved(**{WHY: "Second."}))
    assert save(room, marked, ticks=[]).refusal == hand_marks.NOT_GRADED
    hand_in(room, "s1", "Second.")
    hand_in(room, "s1", "Third.")
    assert save(room, marked, ticks=items).refusal == hand_marks.ANSWER_CHANGED
    back = seen(room, "s1")
    assert (back.old_text, back.text, back.grade.manual) == ("Signs.", "Third.", 1)
    assert not back.is_back_for_rubric
    assert (exported(room), ticks(room)) == ("", {})
    assert undo(room, back).refusal == "There is nothing to undo."

    kept = save(room, back, ticks=items).answer
    assert exported(room) == "1.0"
    hand_in(room, "s1", "Third.")
    assert undo(room, kept).answer.old_text == "Signs."
    assert exported(room) == ""


def test_the_text_is_kept_for_a_mark_from_the_formgrader_too(room, items):
    save(room, seen(room, "s1"), ticks=items)
    hand_in(room, "s1", "Second.")
    room.mark("s1", WHY, 1)  # as Resolve does
    hand_in(room, "s1", "Third.")
    assert seen(room, "s1").old_text == "Second."


def test_claims_end_when_a_page_closes_or_falls_silent(room, items, monkeypatch):
    assignment = room.assignment
    book = Book(assignment)

    def dealt(page):
        return len(dealing.deal(assignment, book, WHY, page, has=[], ahead=0).piles)

    assert (dealt("first"), dealt("second")) == (1, 0)
    dealing.release(book, "first")
    assert (dealt("second"), dealt("first")) == (1, 0)
    later = time.time() + dealing.CLAIM_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert dealt("first") == 1


def test_ticked_marks_follow_a_worth_and_others_do_not(room, items):
    for student, mark in {"s2": {"ticks": items[1:]}, "s3": {"score": 0.5}, "s4": {}}.items():
        hand_in(room, student)
        save(room, seen(room, student), **mark or {"ticks": items[:1]})
    hand_in(room, "s4", "Changed, so that its mark waits.")
    save(room, seen(room, "s1"), ticks=items[:1])
    change_worth(room.assignment.plan, WHY, items[0], 0.25)
    assert [row[WHY] for row in room.exported().values()] == ["0.25", "0.5", "0.5", ""]

    other = save(room, seen(room, "s1"), score=0).answer
    change_worth(room.assignment.plan, WHY, items[0], 0.4)
    assert undo(room, other).answer.grade.score == 0.4


def test_a_new_item_sends_ticked_marks_back(room, items):
    save(room, seen(room, "s1"), ticks=items)
    with room.editing_source() as notebook:
        question = notebook["cells"][place(notebook, WHY) - 1]
        question["source"] = text(question).replace("Rubric: ½", "Rubric: ¼ for an example; ¼")
    assert exported(room) == ""
    assert seen(room, "s1").is_back_for_rubric
    assert not save(room, seen(room, "s1"), ticks=items).refusal
    assert exported(room) == "0.75"


def test_new_points_send_a_mark_back_without_a_new_answer(room, items):
    save(room, seen(room, "s1"), ticks=items)
    with room.editing_source() as notebook:
        notebook["cells"][place(notebook, WHY)]["metadata"]["nbgrader"]["points"] = 2
    assert room.run("generate") == 0
    room.record("s1", answers={WHY: "Signs."})
    assert seen(room, "s1").is_back_for_rubric


def test_an_automatic_mark_is_overridden_and_restored(room, items):
    answer = seen(room, "s1", AUTOMATIC)
    lower = save(room, answer, score=0.5, comment="Copied.").answer
    assert exported(room, column="count_errors") == "0.5"
    assert "Copied." in room.feedback("s1")
    assert save(room, lower).answer.grade.score == answer.grade.auto


@pytest.mark.parametrize(
    "mark", [{"score": 1.5}, {"score": -1}, {"score": float("nan")}, {"ticks": ["no such"]}]
)
def test_a_mark_that_cannot_be_is_refused(room, items, mark):
    answer = seen(room, "s1")
    saved = save(room, answer, comment="Lost?", **mark)
    assert saved.refusal and seen(room, "s1").version == answer.version


def test_a_gradebook_without_our_table_opens(room, items):
    room.mark("s1", WHY, 1)
    with Book(room.assignment).engine.begin() as db:
        db.execute(sql.text("DROP TABLE marginlab_marks"))
    assert seen(room, "s1").grade.score == 1
