"""The overview in a browser. One server serves all the steps, as it is slow to start."""

import json
from datetime import datetime

from playwright.sync_api import expect

from classroom import PS1, WRITTEN
from marginlab.course.rubric import change_worth
from marginlab.lms.receipt import Receipt, Report, write_receipt
from marginlab.marks import hand_marks
from marginlab.marks.gradebook import Book
from marginlab.pages.overview import LARGE_CLASS

TEST = "band_width_test"
HALF = "def band_width(w):\n    return 1 / np.linalg.norm(w)"
MARKUP = "<img src=x onerror=planted=1>"
ODD = "张 #1?"
HOME = f"marginlab/{PS1}/"


def hand_in_the_class(room):
    room.configure("c.LatePolicy.per_day = 0.1")
    with room.assignment.course.gradebook() as book:
        book.update_or_create_assignment(PS1, duedate=datetime(2027, 1, 3))
        book.add_student("absent", last_name=MARKUP)
    for student in "late", "draft", "held-1", "held-2", ODD, "two", "versions", "broken":
        folder = room.hand_in(student, time="2027-01-03 09:00 UTC" if student == "late" else None)
        facts = {"answers": {"band_width": f"# {MARKUP}\n{HALF}"}}
        if student == "two":
            (folder / "copy.ipynb").write_text(json.dumps(room.solved(band_width=HALF)))
        if student in ("two", "broken"):
            facts = {"held": "It cannot be marked."}
        if student == "draft":
            draft = Report("Draft (not submitted)", False, False, "-", None, [])
            write_receipt(folder, Receipt("", False, "Moodle", report=draft))
        if student == "versions":
            write_receipt(folder, Receipt("", False, rival=1))
            (other := room.assignment.path("attempts", student) / "1").mkdir(parents=True)
            (other / "mailed.ipynb").write_text(json.dumps(room.solved(band_width=HALF)))
        held = {TEST: {"score": None, "held": "An answer needs scipy."}}
        room.record(student, held if student in ("held-1", "held-2", ODD) else {}, **facts)
    room.mark_written("late", "draft", "held-1", "held-2")
    with room.assignment.course.gradebook() as book:
        book.find_submission(PS1, "two").timestamp = datetime(2027, 1, 3, 9)
        book.db.commit()
    room.hand_in("new")


def card(page, name):
    return page.locator(".card", has=page.locator(f'[data-cell="{name}"]'))


def the_list_agrees_with_the_export(server, page, room):
    server.open(page, HOME + "overview")
    shown = page.eval_on_selector_all(
        "#class tbody tr",
        "rows => rows.map(r => ['a', '.status', 'b'].map(s => r.querySelector(s)?.textContent))",
    )
    assert [(id, status, total and float(total)) for id, status, total in shown] == [
        (id, row["status"], float(row["score"]) if row["score"] else None)
        for id, row in room.exported().items()
    ]
    return {id: (status, total) for id, status, total in shown}


def it_filters(page):
    page.get_by_role("button", name="1 stale").click()
    expect(page.locator("#class tbody tr:visible a")).to_have_text(["new"])
    page.get_by_role("button", name="10 students").click()
    page.locator("#search").fill("HELD-")
    expect(page.locator("#class tbody tr:visible a")).to_have_text(["held-1", "held-2"])
    page.get_by_role("link", name="held-1").click()
    page.get_by_role("link", name="Next in your list (2 of 2)").click()
    expect(page.locator("h1")).to_have_text("held-2")
    page.get_by_role("link", name="Back to the overview").click()


def held_marks_take_few_keys(page, room):
    page.locator("#marker").fill("AB")
    page.get_by_role("link", name="Read the code and enter them").click()
    expect(page.locator(".card").first).to_contain_text("needs scipy")
    expect(page.locator(".card pre").first).to_contain_text(MARKUP)
    expect(page.locator("[name=score]").first).to_be_focused()
    page.keyboard.type("f0,5\n7\n")
    expect(page.locator("output")).to_have_text(
        ["Saved.", "Saved.", "Not saved. The mark must be from 0 to 2, and it is 7."]
    )
    page.context.set_offline(True)
    page.keyboard.press("n")
    expect(page.locator("output").last).to_have_text("Not saved. The server does not answer.")
    page.context.set_offline(False)
    page.keyboard.press("Enter")
    expect(page.locator("output").last).to_have_text("Saved.")
    entries = Book(room.assignment).entries()
    grades = [entries[id].grades[TEST] for id in ("held-1", "held-2", ODD)]
    assert [(grade.score, grade.marker) for grade in grades] == [(2, "AB"), (0.5, "AB"), (0, "AB")]
    page.get_by_role("link", name=ODD).click()
    expect(page.locator("h1")).to_have_text(ODD)


def an_override_is_given_and_taken_back(server, page, room):
    server.open(page, HOME + "overview/student/late")
    mark, total = card(page, TEST), page.locator("#summary .total")
    mark.locator("summary").first.click()
    mark.locator("[name=score]").press("n")
    expect(total).to_have_text("25.2")
    expect(mark.locator(".by")).to_have_text("given by AB in place of the tests' 2")
    mark.get_by_role("button", name="Take back").click()
    expect(total).to_have_text("27")
    room.mark("late", TEST, 1)
    mark.locator("[name=score]").press("n")
    expect(mark.locator("output")).to_contain_text("has changed since you saw it")
    assert room.exported()["late"]["band_width"] == "1.0"


def a_new_comment_keeps_the_ticks(server, page, room):
    assignment, book = room.assignment, Book(room.assignment)
    (answer,) = hand_marks.read(assignment, book, WRITTEN[0], "draft")
    ticks = tuple(book.worths(WRITTEN[0]))[:1]
    change = hand_marks.Change("draft", WRITTEN[0], answer.version, ticks)
    hand_marks.save(assignment, book, [change], "CD")
    server.open(page, HOME + "overview/student/draft")
    change_worth(room.assignment.plan, WRITTEN[0], ticks[0], 0.25)
    mark = card(page, WRITTEN[0])
    mark.locator("summary").first.click()
    mark.locator("[name=comment]").press_sequentially("Why?\n")
    expect(mark.locator("output")).to_have_text("Saved.")
    (answer,) = hand_marks.read(assignment, book, WRITTEN[0], "draft")
    assert (answer.comment, answer.grade.ticks, answer.grade.score) == ("Why?", ticks, 0.25)
    expect(mark.locator("[name=score]")).to_have_value("0.25")
    change_worth(room.assignment.plan, WRITTEN[0], ticks[0], 0.5)
    mark.locator("[name=score]").fill("3/4")
    mark.locator("[name=score]").press("Enter")
    expect(mark.locator(".score")).to_have_text("0.75")


def a_draft_is_accepted_only_as_it_was_seen(page, room):
    late_file = room.assignment.path("submitted", "draft") / "more.txt"
    late_file.write_text("It came after the page was shown.")
    page.get_by_role("button", name="Count these files").click()
    expect(page.get_by_role("alert")).to_contain_text("the work has changed")
    late_file.unlink()
    page.goto(page.url)
    page.get_by_role("button", name="Count these files").click()
    expect(page.locator("#summary .status")).to_have_text("final")


def one_of_two_notebooks_is_chosen(server, page, room):
    folder = room.assignment.path("submitted", "two")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    server.open(page, HOME + "overview/student/two")
    expect(page.locator(".comparison pre .first").last).to_contain_text("return 1 / np.linalg")
    page.locator("li", has_text="copy.ipynb").get_by_role("button").click()
    expect(card(page, TEST).locator(".score")).to_have_text("0")
    assert {path: path.read_bytes() for path in before} == before
    expect(page.locator("#summary")).to_contain_text("late penalty of 2.6")


def the_other_version_is_read_and_counted(server, page, room):
    server.open(page, HOME + "overview/student/versions")
    address = page.get_by_role("link", name="mailed.ipynb").get_attribute("href")
    assert HALF in page.request.get(server.url + address.lstrip("/")).text()
    page.get_by_role("button", name="Count this one instead").click()
    expect(card(page, TEST).locator(".score")).to_have_text("0")
    assert list(room.assignment.path("attempts", "versions").glob("*/margins.ipynb"))


def unreadable_work_is_marked_by_hand(server, page, room):
    server.open(page, HOME + "overview/student/broken")
    page.locator("[name=score]").first.focus()
    page.keyboard.type("f" * len(room.assignment.plan.sections))
    expect(page.locator("#summary")).to_have_text("final 30 of 30")


def a_large_class_comes_in_two_steps(server, page, room):
    for number in range(LARGE_CLASS):
        room.assignment.path("submitted", f"more-{number}").mkdir(parents=True)
    server.open(page, HOME + "overview#final")
    expect(page.get_by_role("button", name=f"{LARGE_CLASS + 10} students")).to_be_visible()
    expect(page.locator("#class tbody tr:visible a")).to_have_count(5)
    assert "These are the first" in page.request.get(page.url).text()


def test_the_overview(short_room, serve, page):
    room = short_room
    hand_in_the_class(room)
    server, errors = serve(room.root), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: dialog.accept())
    shown = the_list_agrees_with_the_export(server, page, room)
    assert (shown["late"], shown["draft"]) == (("final", "27"), ("held", None))
    assert not page.locator("img").count()
    it_filters(page)
    held_marks_take_few_keys(page, room)
    an_override_is_given_and_taken_back(server, page, room)
    a_new_comment_keeps_the_ticks(server, page, room)
    a_draft_is_accepted_only_as_it_was_seen(page, room)
    one_of_two_notebooks_is_chosen(server, page, room)
    the_other_version_is_read_and_counted(server, page, room)
    unreadable_work_is_marked_by_hand(server, page, room)
    assert the_list_agrees_with_the_export(server, page, room)["held-2"] == ("final", "28.5")
    page.get_by_role("link", name="Report").click()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("What to teach again")
    a_large_class_comes_in_two_steps(server, page, room)
    assert not errors
