"""What the formgrader shows of work that needs a person. The results are made by hand."""

import base64
import io
import json

from PIL import Image
from playwright.sync_api import expect

from classroom import PS1, WRITTEN, cell
from marginlab.marks import hand_marks
from marginlab.marks.gradebook import Book

TEST = "band_width_test"
SCRIPT = "<script>window.planted = 1</script>"
DRAWING = f'<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40">{SCRIPT}</svg>'
# The formgrader sets up its keys only if MathJax has loaded, and that comes from the internet.
MATHJAX = """window.MathJax = {Hub: {Config() {}, Queue() {},
    Startup: {signal: {Interest: (tell) => setTimeout(() => tell("End"))}}}}"""


def picture(kind):
    Image.effect_mandelbrot((900, 500), (-2, -1, 1, 1), 30).save(data := io.BytesIO(), kind)
    return data.getvalue()


def opened(server, page, room, student):
    id = Book(room.assignment).entries()[student].notebook_ids["margins"]
    server.open(page, f"formgrader/submissions/{id}/")
    page.wait_for_function("window.formgrader?.loaded && formgrader.grades.loaded")
    return f"{server.url}formgrader/submissions/{id}/"


def box(page, id):
    return page.locator(".nbgrader_cell", has=page.locator(f"#{id}"))


def after(page, id):
    return page.locator(f"#notebook-container > .cell:has(#{id}) + .cell")


def notes_pictures_and_files_stand_at_each_mark(server, page, room):
    folder = room.hand_in("files")
    sent = {
        "答案 #1 $a$.pdf": (b"%PDF-1.4", "application/pdf", "inline"),
        "scans/photo.JPG": (picture("JPEG"), "image/jpeg", "inline"),
        "page.html": (SCRIPT.encode(), "text/plain; charset=utf-8", "inline"),
        "drawing.svg": (DRAWING.encode(), "image/svg+xml", "attachment"),
        "report.docx": (b"PK", "application/octet-stream", "attachment"),
        "<img src=x onerror=planted=1>.py": (b"x = 1", "text/plain; charset=utf-8", "inline"),
    }
    (folder / "scans").mkdir()
    for name, (content, _, _) in sent.items():
        (folder / name).write_bytes(content)
    (folder / "Untitled.ipynb").write_text(json.dumps({"cells": [cell("# 间隔\nb = 2")]}))
    (folder / "link.txt").symlink_to(room.assignment.notebook)
    pasted = base64.b64encode(picture("PNG")).decode()
    room.record(
        "files",
        {TEST: {"score": None, "held": "It is blank, and there is a PDF beside it."}},
        notes=[f"A note.\n\n{SCRIPT}"],
        note_images=[f"data:image/png;base64,{pasted}"],
        unread_files=[*sent, "Untitled.ipynb", "link.txt"],
    )
    address = opened(server, page, room, "files")
    expect(page.get_by_text("It is blank, and there is a PDF beside it.")).to_be_visible()
    heights = []
    for id in TEST, *WRITTEN:
        expect(after(page, id)).to_contain_text(f"A note. {SCRIPT}")
        pictures = after(page, id).locator("img")
        assert pictures.evaluate_all("all => all.map(one => one.naturalWidth)") == [900, 900, 60]
        heights.append(pictures.first.bounding_box()["height"])
    assert sum(height > 200 for height in heights) == 1
    assert pasted[:200] not in page.content()
    assert page.evaluate("window.planted") is None

    def follow(name):
        link = after(page, WRITTEN[1]).get_by_role("link", name=name, exact=True)
        return page.request.get(address + link.get_attribute("href"))

    for name, expected in sent.items():
        got = follow(name)
        how = got.headers["content-disposition"].partition(";")[0]
        assert (got.body(), got.headers["content-type"], how) == expected
    assert follow("Untitled.ipynb").text().endswith("# 间隔\nb = 2")
    assert follow("link.txt").status == 404
    source = f"submitted/..%2F..%2F..%2Fsource%2F{PS1}%2Fmargins.ipynb"
    assert page.request.get(address + source).status == 404
    # Version 0.1.0 let `nbgrader autograde` copy the student's files to here.
    (room.assignment.path("autograded", "files") / "old.html").write_text(SCRIPT)
    assert page.request.get(address + "old.html").headers["content-type"].startswith("text/plain")
    page.context.clear_cookies()
    assert page.request.get(address + "submitted/page.html", max_redirects=0).status == 302


def held_work_says_so_in_every_box(server, page, room):
    folder = room.assignment.path("submitted", "held")
    folder.mkdir(parents=True)
    (folder / "work.pdf").write_bytes(b"%PDF-1.4")
    server.open(page, f"formgrader/manage_submissions/{PS1}")
    page.get_by_role("row").filter(has_text="held").locator(".autograde a").click()
    assert "Successfully" in page.locator(".modal-body").text_content()
    opened(server, page, room, "held")
    boxes = page.locator(".cell:has(.nbgrader_cell)").all_text_contents()
    assert len(boxes) > len(room.assignment.plan.sections)
    assert [text for text in boxes if "is held" not in text or "work.pdf" not in text] == []
    expect(after(page, TEST).get_by_role("link", name="work.pdf")).to_be_visible()


def moving_on_does_not_confirm_an_old_mark(server, page, room):
    folder = room.hand_in("changed")
    room.record("changed", answers=dict.fromkeys(WRITTEN, "At first."))
    room.mark_written("changed")
    opened(server, page, room, "changed")  # the server must not go on showing these rows
    expect(page.get_by_role("status")).to_have_count(0)
    (folder / "again.txt").touch()
    room.record("changed", answers=dict.fromkeys(WRITTEN, "Later."))

    def scores():
        grades = Book(room.assignment).entries()["changed"].grades
        return [grades[id].score for id in WRITTEN]

    def move_on_from(id, typed=""):
        address = opened(server, page, room, "changed")
        expect(box(page, id)).to_contain_text("has changed since it was marked")
        page.locator(f"#{id}").select_text()
        page.keyboard.type(typed)
        page.keyboard.press("Control+.")
        page.wait_for_url(lambda url: not url.startswith(address))

    move_on_from(WRITTEN[0])
    assert scores() == [None, None]
    move_on_from(WRITTEN[0], typed="1")
    assert scores() == [1, None]
    opened(server, page, room, "changed")
    expect(page.get_by_role("status")).to_have_count(1)
    box(page, WRITTEN[1]).get_by_role("button", name="Resolve").click()
    expect(page.get_by_role("status")).to_have_count(0)
    assert scores() == [1, 1]


def an_old_tab_erases_nothing(server, page, room):
    why = WRITTEN[0]

    def stored(student):
        (answer,) = hand_marks.read(room.assignment, Book(room.assignment), why, student)
        return answer

    for student, id, typed, expected in [
        ("tab-1", f"{why}-comment", "", 1),
        ("tab-2", why, "", 1),
        ("tab-3", f"{why}_extra_credit", "0.5", 1.5),
    ]:
        room.hand_in(student)
        room.record(student)
        address = opened(server, page, room, student)
        change = hand_marks.Change(student, why, stored(student).version, score=1, comment="Good.")
        hand_marks.save(room.assignment, Book(room.assignment), [change], "AB")
        page.request.get(address)  # the server reads its rows again, as for any other tab
        page.locator(f"#{id}").focus()
        page.keyboard.type(typed)
        with page.expect_navigation(url=lambda url, old=address: not url.startswith(old)):
            page.keyboard.press("Control+.")
        assert (stored(student).grade.score, stored(student).comment) == (expected, "Good.")


def the_autograde_button_takes_a_renamed_notebook(server, page, room):
    folder = room.hand_in("renamed")
    (folder / room.assignment.notebook.name).rename(folder / "mine.ipynb")
    room.record("renamed")
    server.open(page, f"formgrader/manage_submissions/{PS1}")
    page.get_by_role("row").filter(has_text="renamed").locator(".autograde a").click()
    assert "Successfully" in page.locator(".modal-body").text_content()
    row = room.exported()["renamed"]
    assert (row["status"], row["band_width"]) == ("awaiting manual marks", "2.0")


def test_the_marking_page(serve, page, short_room):
    """One test, as a server and a browser are slow to start."""
    room = short_room
    page.add_init_script(MATHJAX)
    server = serve(room.root)
    notes_pictures_and_files_stand_at_each_mark(server, page, room)
    held_work_says_so_in_every_box(server, page, room)
    moving_on_does_not_confirm_an_old_mark(server, page, room)
    an_old_tab_erases_nothing(server, page, room)
    the_autograde_button_takes_a_renamed_notebook(server, page, room)
