"""What a marker sees of a manually graded code cell, and of a task."""

import base64
import io
import json
import struct

import pytest
from PIL import Image
from playwright.sync_api import expect

from classroom import Classroom, cell, find, nbgrader_cell
from marginlab import cli
from marginlab.judge.result import read_result
from marginlab.sandbox import outputs
from marginlab.sandbox.outputs import PICTURE, TEXT, Outputs

SCHEME = "Give 2 marks if the axes have labels."
PLOT = """print("<b>squares</b>", square(3))
plt.plot([square(x) for x in range(5)])
plt.show()
print("after")
plt.bar([1, 2], [3, 4])"""


def manual(id, source, task=False):
    made = nbgrader_cell(id, source, 2)
    made["metadata"]["nbgrader"] |= {"grade": not task, "solution": not task}
    made["metadata"]["nbgrader"] |= {"task": task, "locked": task}
    return cell(source, "markdown", **made["metadata"]) | {"id": id} if task else made


def answers(room, square="x * x", plot=PLOT, task=None):
    work = json.loads(json.dumps(room.assignment.handout))
    find(work, "square")["source"] = f"def square(x):\n    return {square}"
    pasted = {"output_type": "stream", "name": "stdout", "text": "pasted"}
    find(work, "plot").update(source=plot, outputs=[pasted])
    work["cells"] += [cell(task) | {"id": "mine"}] if task else []
    return work


@pytest.fixture(scope="module")
def graded(tmp_path_factory, confinement):
    room = Classroom(tmp_path_factory.mktemp("outputs") / "course", "lab")
    assert cli.main(["init", str(room.root)]) == 0
    cells = [
        cell("import matplotlib.pyplot as plt") | {"id": "imports"},
        nbgrader_cell("square", "def square(x):\n    return x**2"),
        nbgrader_cell("square_test", "assert square(3) == 9", 1),
        cell("## Plot the squares", "markdown") | {"id": "question"},
        manual("plot", "plt.plot([0, 1, 4, 9, 16], 'o')"),
        manual("task", f"Explore.\n\nBEGIN MARK SCHEME\n{SCHEME}\nEND MARK SCHEME", task=True),
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (room.root / "source/lab").mkdir()
    (room.root / "source/lab/lab.ipynb").write_text(json.dumps(notebook))
    assert room.run("generate") == 0
    task = "# my own try\nfrom IPython.display import HTML\ndisplay(HTML('<script>'))\n6 * 7"
    room.hand_in("right", answers(room, task=task))
    room.hand_in("cubes", answers(room, square="x**3"))
    room.hand_in("noisy", answers(room, plot="print('x' * 10**6)\n1 / 0"))
    assert room.run("grade", "-j", 1) == 1
    return room


def shown(room, student):
    return read_result(room.assignment.path("autograded", student)).outputs


def test_the_outputs_are_from_our_own_run_and_in_order(graded):
    found = shown(graded, "right")
    assert [kind for kind, _ in found["plot"]] == [TEXT, PICTURE, TEXT, PICTURE]
    assert found["plot"][0][1] == "<b>squares</b> 9\n"
    assert Image.open(io.BytesIO(base64.b64decode(found["plot"][1][1]))).width > 300
    assert found["task"] == [[TEXT, "<IPython.core.display.HTML object>\n42\n"]]
    assert shown(graded, "cubes")["plot"][1] != found["plot"][1]
    assert "<code># my own try" in graded.feedback("right")


def test_long_text_is_cut_and_the_error_after_it_is_kept(graded):
    (_, text), (_, error) = shown(graded, "noisy")["plot"]
    assert text.split() == ["x" * outputs.MOST_TEXT, *outputs.TEXT_IS_CUT.split()]
    assert "ZeroDivisionError" in error


def test_only_small_png_files_count_as_pictures():
    def png(side, padding=0):
        data = outputs.PNG + struct.pack(">II", side, side) + bytes(padding)
        return base64.b64encode(data).decode()

    svg = base64.b64encode(b"<svg onload='alert(1)'>" * 3).decode()
    for content in svg, '"><script>', png(50_000), png(10, outputs.MOST_BYTES):
        kept = Outputs()
        kept.add(PICTURE, content)
        assert kept.items == [[TEXT, f"{outputs.PICTURE_IS_CUT}\n"]]
    for _ in range(50):
        kept.add(PICTURE, png(10))
    assert len(kept.items) == outputs.MOST_PICTURES + 2


def test_no_student_sees_the_mark_scheme(graded):
    graded.mark("right", "plot", 2)
    graded.mark("right", "task", 2)
    assert "Explore." in graded.feedback("right")
    for folder in "release", "feedback", "autograded", "outbox":
        paths = (path for path in (graded.root / folder).rglob("*") if path.is_file())
        assert not any(SCHEME.encode() in path.read_bytes() for path in paths)


def test_a_mark_goes_back_when_the_same_code_shows_something_else(graded):
    graded.mark("cubes", "plot", 1)
    graded.hand_in("cubes", answers(graded))
    graded.run("grade", "-j", 1)
    assert "plot (changed since it was marked)" in graded.exported()["cubes"]["note"]


def test_both_pages_show_outputs_and_the_mark_scheme(graded, serve, page):
    server = serve(graded.root)
    server.open(page, "marginlab/lab/mark/task")
    expect(page.locator(".model")).to_contain_text(f"Mark scheme{SCHEME}")
    with graded.assignment.course.gradebook() as book:
        for student in "noisy", "right":
            grade = book.find_grade("plot", "lab", "lab", student)
            grade.manual_score = 0 if student == "noisy" else None
        book.db.commit()
        id = book.find_submission_notebook("lab", "lab", "right").id
    server.open(page, "marginlab/lab/mark/plot")
    expect(page.locator(".outputs img")).to_have_count(2)
    expect(page.locator(".outputs pre").first).to_contain_text("<b>squares</b>")
    server.open(page, f"formgrader/submissions/{id}/")
    expect(page.locator(".nbgrader_cell .marginlab-scheme")).to_contain_text(SCHEME)
    expect(page.locator("img[src^='data:image/png']")).to_have_count(2)
    expect(page.get_by_text("<b>squares</b> 9")).to_be_visible()
