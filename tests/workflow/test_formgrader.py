"""A marker's work in nbgrader's formgrader, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from classroom import PS1, WRITTEN, cell
from marginlab.exercises.ps1.section4_band import HALF

MARKUP = '"><img class=planted src=x onerror=window.planted=1>'
ODD_ID = f"id{MARKUP}"  # the exchange takes any id that a student names


@pytest.fixture
def room(short_room):
    return short_room


def marked_up(room):
    written = f"written</pre>\n\n{MARKUP}\n\n![a](b) `c` $d$"
    notebook = room.solved(
        band_width=f"def band_width(w):  # comment{MARKUP}\n    return 1 / np.linalg.norm(w)",
        count_errors=f"def count_errors(*_):\n    raise ValueError('rai' + {'sed' + MARKUP!r})",
        **{WRITTEN[0]: written},
    )
    notebook["cells"].append(cell(f"raise ValueError('ex' + {'tra' + MARKUP!r})"))
    return notebook, written


def shows_as_text(page, *texts):
    for text in texts:
        expect(page.locator("body")).to_contain_text(text)
    assert page.locator(".planted").count() == 0
    assert page.evaluate("window.planted") is None


def enter(page, id, value):
    with page.expect_response(lambda response: response.request.method != "GET") as saved:
        page.locator(f"#{id}").fill(value)
        page.locator(f"#{id}").blur()
    assert saved.value.ok


def test_a_marker_autogrades_reads_the_findings_and_marks(serve, page, room, home, tmp_path):
    notebook, written = marked_up(room)
    (download := tmp_path / "download").mkdir()
    (download / f"lms{MARKUP}.ipynb").write_text(json.dumps(room.solved()))
    assert room.run("collect", download) == 0
    (from_lms,) = room.assignment.students()
    room.run("grade")
    with room.assignment.course.gradebook() as book:
        book.update_or_create_student(from_lms, first_name=f"a{MARKUP}", last_name=f"z{MARKUP}")
    name = f"z{MARKUP}, a{MARKUP}"
    room.hand_in(ODD_ID, notebook)

    server = serve(room.root)

    def press(student, button):
        server.open(page, f"formgrader/manage_submissions/{PS1}")
        page.get_by_role("row").filter(has_text=student).locator(f"{button} a").click()
        assert "Successfully" in page.locator(".modal-body").text_content()

    press(ODD_ID, ".autograde")
    assert server.process.children(recursive=True) == []
    expect(page.locator("#main-table .label")).to_have_text(["needs manual grading"] * 2)
    shows_as_text(page, ODD_ID, name)

    submissions = f"formgrader/gradebook/{PS1}/{room.assignment.notebook.stem}"
    for path, texts in {
        "formgrader/manage_students": [ODD_ID, name],
        f"formgrader/manage_students/{from_lms}": [from_lms, PS1],
        f"formgrader/manage_students/{from_lms}/{PS1}": [from_lms, "Flagged"],
        f"formgrader/manage_students/{ODD_ID}": ["has markup in it"],
        f"formgrader/manage_students/{ODD_ID}/{PS1}": ["has markup in it"],
        submissions: [ODD_ID, name],
    }.items():
        server.open(page, path)
        shows_as_text(page, *texts)

    def open_work_of(student):
        server.open(page, submissions)
        page.get_by_role("row").filter(has_text=student).get_by_text("Submission #").click()
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")

    open_work_of(name)
    shows_as_text(page, name)
    open_work_of(ODD_ID)
    shows_as_text(page, *(start + MARKUP for start in ("id", "comment", "raised", "extra")))
    expect(page.get_by_text(HALF.text)).to_be_visible()
    findings = page.locator(".output_stream pre").all_text_contents()
    assert max(len(line) for text in findings for line in text.splitlines()) <= 100
    assert page.locator(".nbgrader_cell pre", has_text="written<").text_content() == written
    expect(page.locator("#functional_margins_test")).to_have_attribute("placeholder", "2")

    enter(page, WRITTEN[0], "0.5")
    assert room.exported()[ODD_ID]["score"] == ""
    enter(page, WRITTEN[1], "1")
    enter(page, f"{WRITTEN[0]}-comment", "Say what happens to label 0.")
    row = room.exported()[ODD_ID]
    assert (row["status"], row[WRITTEN[0]], row[WRITTEN[1]]) == ("final", "0.5", "1.0")

    press(ODD_ID, ".generate-feedback")
    (feedback,) = room.assignment.path("feedback", ODD_ID).glob("*.html")
    assert "Say what happens to label 0." in feedback.read_text("utf-8")
