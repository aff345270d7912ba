"""Markers at `marginlab mark`, in a real browser. The results are made by hand, without a judge."""

import shutil
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from classroom import CHECKOUT, PS1, WRITTEN, place, text
from marginlab.course.rubric import rubric_of
from marginlab.marks.gradebook import Book
from workflow.marker import Marker, marking

WHY, SECOND = WRITTEN
MARKUP = '"><img class=planted src=x onerror=window.planted=1>'


def hand_in(room, student, answer, **facts):
    room.hand_in(student, room.solved(**{WHY: answer}))
    room.record(student, answers={WHY: answer, SECOND: f"Second, by {student}."}, **facts)


def grades(room, cell=WHY):
    return {id: entry.grades[cell] for id, entry in Book(room.assignment).entries().items()}


def scores(room, cell=WHY):
    return {student: grade.score for student, grade in grades(room, cell).items()}


@pytest.fixture(scope="module")
def served(new_short_room, tmp_path_factory, chromium):
    """One server for all of these tests. It reads the course afresh for each request."""
    room = new_short_room()
    empty = shutil.copytree(room.root, tmp_path_factory.mktemp("empty") / "course")
    hand_in(room, "first", "The command wants some work.")
    with pytest.MonkeyPatch.context() as patch:
        for name in "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR":
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        with marking(room) as address:
            yield room, empty, address


@pytest.fixture
def room(served):
    room, empty, _ = served
    for step in "submitted", "autograded":
        shutil.rmtree(room.root / step)
    shutil.copytree(empty, room.root, dirs_exist_ok=True)
    return room


@pytest.fixture
def arrive(served, browser):
    markers = []

    def arrive(name):
        markers.append(Marker(browser, served[2], name))
        return markers[-1]

    yield arrive
    for marker in markers:
        marker.page.context.close()
    assert [error for marker in markers for error in marker.errors] == []


def test_keys_piles_comments_undo_and_a_new_worth(room, arrive):
    for count, answer in enumerate(["Zero.", "Second item.", r"Same $\pm 1$."], 1):
        for number in range(count):
            hand_in(room, f"s{count}{number}", answer)
    one = arrive("AB")
    one.sees("3 students wrote this")
    for always_in_view in "In two or three sentences", "A label of 0 removes", "what is lost":
        expect(one.page.get_by_text(always_in_view)).to_be_in_viewport()
    assert one.answer.locator("math").count() == 1
    assert "s30" not in one.page.locator("body").inner_text()
    one.press("n")
    one.sees("s30, s31, s32")

    one.press("Enter")
    one.sees("Tick an item first")
    one.press("f", "2", "c", *"Of 0.", "Enter", "Enter")
    assert one.reads() == "Zero."
    one.press("f", "u")
    assert one.reads() == "Zero."
    one.waits_until_saved()
    assert scores(room)["s10"] is None
    one.press("q", "s", *"7", "Enter")
    one.sees("from 0 to 1")
    one.press("s", *"0,1", "Enter")
    one.sees("Every answer to this question is marked")
    one.waits_until_saved()
    assert list(scores(room).values()) == [0.1, 0.5, 0.5, 1, 1, 1]
    entries = Book(room.assignment).entries()
    assert [entries[id].comments.get(WHY) for id in ("s10", "s21", "s30")] == ["Of 0."] * 2 + [None]

    one.press("a")
    one.page.get_by_label("Show").select_option("Without item 1")
    one.page.locator("#list .rows button").click()
    one.sees("2 students wrote this")
    one.page.get_by_role("button", name="Edit the rubric").click()
    one.page.get_by_label("Worth of item 2").fill("¾")
    one.press("Enter")
    one.sees("must add up to 1")
    one.page.get_by_label("Worth of item 1").fill("1/4")
    one.press("Enter")
    expect(one.page.locator("#score")).to_have_value("0.75")
    assert [row[WHY] for row in room.exported().values()] == ["0.1", *["0.75"] * 2, *["1.0"] * 3]
    assert [item.worth for item in rubric_of(room.assignment.plan, WHY)] == [0.25, 0.75]


def test_two_markers_share_the_class_and_overwrite_nothing(room, arrive):
    for number in range(8):
        hand_in(room, f"s{number}", f"s{number}")
    markers = {"f": arrive("AB"), "0": arrive("CD")}
    met = {key: [] for key in markers}
    while any(answers := {key: marker.reads() for key, marker in markers.items()}.values()):
        for (key, marker), answer in zip(markers.items(), answers, strict=True):
            if answer:
                met[key].append(answer)
                marker.press(key)
    one, other = markers.values()
    one.waits_until_saved()
    other.waits_until_saved()
    assert min(map(len, met.values())) >= 3 and len(met["f"] + met["0"]) == 8
    assert scores(room) == dict.fromkeys(met["f"], 1) | dict.fromkeys(met["0"], 0)

    student = met["f"][0]
    one.opens(student)
    other.opens(student)
    one.press("2", "Enter")
    one.waits_until_saved()
    other.press("c", *"Mine.", "Enter", "0")
    other.sees("The mark is now by AB", "#refused")
    assert scores(room)[student] == 0.5
    other.page.get_by_role("button", name="Look again").click()
    other.sees("Your mark of 0 / 1 was not saved")
    expect(other.page.locator("#comment")).to_have_value("Mine.")
    other.press("0")
    other.waits_until_saved()
    assert (grades(room)[student].score, grades(room)[student].marker) == (0, "CD")


def test_a_dropped_connection_is_plain_to_see_and_loses_nothing(room, arrive):
    for number in range(3):
        hand_in(room, f"s{number}", f"s{number}")
    one, expected = arrive("AB"), {}
    one.reads()

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    one.page.route("**/save", lose_the_reply)
    expected[one.reads()] = 1
    one.press("f")
    one.sees("1 mark is not saved yet", "#trouble")
    one.page.unroute_all(behavior="wait")
    one.page.route("**/save", lambda route: route.abort())
    expected[one.reads()] = 0.5
    one.press("0", "u", "1", "Enter")
    one.sees("Not saved", "#saving")
    assert sorted(scores(room).values(), key=str) == [1, None, None]

    address, browser = one.page.url, one.page.context
    one.page.close()
    one.page = browser.new_page()
    one.page.goto(address)
    one.waits_until_saved()
    assert {id: score for id, score in scores(room).items() if score is not None} == expected


def test_a_resubmission_comes_back_with_its_old_text_and_mark(room, arrive):
    hand_in(room, "s1", "First try.")
    one = arrive("AB")
    assert one.reads() == "First try."
    hand_in(room, "s1", "Second try.")
    one.press("f")
    one.sees("The answer has changed", "#refused")
    assert scores(room) == {"s1": None}
    one.sees("Second try.", "#new")
    one.sees("First try.", "#old")
    one.press("1", "c", *"Half.", "Enter", "Enter")
    one.waits_until_saved()
    one.sees("Every answer to this question is marked")

    hand_in(room, "s1", "Third try.")
    one.press("ArrowRight")
    one.sees("Third try.", "#new")
    one.sees("Before: 0.5 / 1, for item 1 Second try.", "#old")
    expect(one.page.locator("#comment")).to_have_value("")
    one.press("Enter")
    one.sees("Tick an item first")
    assert room.exported()["s1"][WHY] == ""
    one.press("k")
    one.waits_until_saved()
    assert room.exported()["s1"][WHY] == "0.5"
    assert "Half." in room.feedback("s1")


def test_a_new_item_keeps_the_comments_and_k_gives_the_ticks_their_new_worth(room, arrive):
    for student in "s1", "s2":
        hand_in(room, student, student)
    one = arrive("AB")
    for _ in range(2):
        one.reads()
        one.press("1", "c", *"Why?", "Enter", "Enter")
    one.waits_until_saved()
    with room.editing_source() as notebook:
        question = notebook["cells"][place(notebook, WHY) - 1]
        question["source"] = text(question).replace("Rubric: ½", "Rubric: ¼ for an example; ¼")
    for student, keys in ("s1", ["1", "3", "Enter"]), ("s2", ["k"]):
        one.opens(student)
        one.sees("The rubric's items or the question's points have changed", "#notices")
        one.sees("since this answer got 0.5", "#notices")
        one.sees("K keeps its ticks, which now give 0.25", "#notices")
        one.press(*keys)
        one.waits_until_saved()
    assert scores(room) == {"s1": 0.75, "s2": 0.25}
    entries = Book(room.assignment).entries()
    assert [entry.comments.get(WHY) for entry in entries.values()] == ["Why?"] * 2


def test_what_lies_beside_an_answer_is_shown_and_markup_stays_text(room, arrive, served, page):
    student = "a b#?%"
    folder = room.hand_in(student)
    shutil.copy(CHECKOUT / "docs/images/report.png", folder / "my photo.png")
    (folder / "notes.html").write_text(MARKUP)
    hand_in(room, student, "", notes=[MARKUP], unread_files=["my photo.png", "notes.html"])
    for id, note in ("s1", "Right."), ("s2", "Wrong."):
        hand_in(room, id, f"See below. {MARKUP}", notes=[note])
    room.hand_in("s3", b"{")
    room.record("s3", held="It is cut short.")
    room.hand_in("s4")
    one = arrive(MARKUP)
    for _ in range(3):
        one.reads()
        one.sees(MARKUP, "#answer")
        expect(one.page.locator("#pile")).to_be_hidden()
        if "blank" in one.reads():
            assert one.answer.locator("img").evaluate("i => i.decode().then(() => i.naturalWidth)")
            link = one.answer.get_by_role("link", name="notes.html").get_attribute("href")
        one.press("c", *"<b>", "Enter", "f")
    one.sees("1 submission is held")
    one.sees(f"1 submission waits for marginlab grade {PS1}")
    one.waits_until_saved()
    one.press("a")
    one.sees(f"Marked by {MARKUP}. <b>", "#list")
    assert one.page.locator(".planted").count() == 0

    link = urljoin(served[2], link)
    assert one.page.request.get(link).headers["content-type"].startswith("text/plain")
    assert (
        one.page.request.get(link.replace("notes.html", "..%2f" * 3 + "gradebook.db")).status == 404
    )
    assert "/login" in page.request.get(link, max_redirects=0).headers["location"]
    for without_a_token in page, one.page:
        assert without_a_token.request.post(f"{one.page.url}/list", data={}).status == 403


def test_any_ticks_of_a_long_rubric_take_three_keys_and_no_rubric_takes_a_score(room, arrive):
    with room.editing_source() as notebook:
        first, second = (notebook["cells"][place(notebook, id) - 1] for id in WRITTEN)
        items = "; ".join(f"0.2 for {word}" for word in ["one", "two", "three", "four", "five"])
        first["source"] = text(first).partition("*Rubric")[0] + f"*Rubric: {items}.*"
        second["source"] = text(second).partition("*Rubric")[0]
    hand_in(room, "s1", "An answer.")
    one = arrive("AB")
    one.reads()
    one.press("2", "5", "x")
    one.sees("Mark the next question")
    one.press("Enter")
    one.sees("Second, by s1.")
    one.press("f")
    one.waits_until_saved()
    ids = [item.id for item in rubric_of(room.assignment.plan, WHY)]
    assert grades(room)["s1"].ticks == (ids[0], ids[2], ids[3])
    assert (scores(room), scores(room, SECOND)) == ({"s1": 0.6}, {"s1": 1})


def test_with_self_check_there_is_nothing_to_mark(room, served, page):
    hand_in(room, "s1", "An answer.")
    room.configure("c.Written.self_check = True")
    page.goto(served[2])
    expect(page.get_by_role("alert")).to_contain_text("students check their own")


def test_jupyterlab_leads_to_the_page(new_short_room, serve, page):
    room = new_short_room()
    hand_in(room, "s1", "An answer.")
    serve(room.root).open(page, "lab")
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name="Formgrader").click()
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Mark with marginlab").click()
    opened.value.get_by_role("row", name=PS1).get_by_role("link", name="Marking").click()
    expect(opened.value.locator("#answer")).to_contain_text("An answer.")


def test_the_command_says_when_there_is_nothing_to_mark(new_short_room, capsys):
    room = new_short_room()
    room.hand_in("s1")
    assert room.run("mark") == 2
    assert f"marginlab grade {PS1}" in capsys.readouterr().err
