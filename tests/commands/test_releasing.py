"""What `generate` and the Generate button make of an instructor's own assignment."""

import json
import shutil
import zipfile
from contextlib import chdir

import pytest
from nbgrader.apps import NbGraderAPI

from classroom import CHECKOUT, Classroom, cell, find, nbgrader_cell, text
from marginlab.course.notebook import Cell, read_cells
from marginlab.publish import stated_marks

API = "from marginlab.exercises import *\nfrom functools import partial"


def marked(id, source, kind, **marks):
    flags = nbgrader_cell(id, "")["metadata"]["nbgrader"] | marks
    return cell(source, kind, nbgrader=flags) | {"id": id}


def question(name, model, record, points=2):
    answer = f"### BEGIN SOLUTION\n{model}\n### END SOLUTION"
    test = f'check("{name}")\n### BEGIN HIDDEN TESTS\n{API}\n{record}.grade()\n### END HIDDEN TESTS'
    heading = cell(f"## {name} ({points} marks)", "markdown") | {"id": f"{name}_text"}
    return [heading, nbgrader_cell(name, answer), nbgrader_cell(f"{name}_test", test, points)]


def pictures(*names):
    return {"attachments": {name: {"image/png": f"{name[:5]}AAA"} for name in names}}


ESSAY = """![](attachment:the%20axes.png) ![](attachment:image.png.png)
### BEGIN SOLUTION
![](attachment:image.png)
### END SOLUTION"""
CELLS = [
    cell("This is worth 11 marks.", "markdown") | {"id": "title"},
    marked("setup", "import numpy as np\nfrom marginkit import check", "code", solution=False,
           locked=True),
    *question(
        "tokens",
        "def tokens(text): return text.lower().split()",
        """Exercise("tokens", lambda s: s.lower().split(),
            {"all": Cases(lambda rng: "", lambda rng: f"A  b{rng.integers(99)} 梨")},
            mistakes=[Mistake(str.split, "Look again."), Mistake(list, "Look again.")])""",
    ),
    *question(
        "pairs",
        "def pairs(names): return [(name, len(name)) for name in set(names)]",
        """Exercise("pairs", lambda a: [(x, len(x)) for x in np.unique(a)],
            {"all": lambda rng: rng.choice(["a", "bb", "ccc"], 9)}, compare=in_any_order)""",
    ),
    *question(
        "chance",
        "def chance(n): return (0.5**n, 2**n) if n > 0 else None",
        """Exercise("chance", lambda n: (0.5**n, 2**n) if n > 0 else None,
            {"all": Cases(lambda rng: int(rng.integers(70, 99)), lambda rng: 0)},
            compare=partial(close, atol=0))""",
    ),
    *question(
        "square",
        "side, area, shape = 3, 9, 'square'",
        """Typed("square", [Part("side", 3), Part("area", 9, follows=lambda side: side**2),
            Part("shape", "square", share=2)])""",
        4,
    ),
    marked("essay", ESSAY, "markdown", grade=True, points=1)
    | pictures("the axes.png", "image.png", "image.png.png", "deleted.png"),
]  # fmt: skip


@pytest.fixture(scope="module")
def generated(new_short_room):
    room = Classroom(new_short_room().root, "own")
    (folder := room.root / "source/own").mkdir()
    notebook = {"cells": CELLS, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (folder / "own.ipynb").write_text(json.dumps(notebook))
    (folder / "requirements.txt").write_text("numpy")
    with room.editing_source() as source:
        source["metadata"]["widgets"] = {"state": "TRACE"}
        output = {"output_type": "stream", "name": "stdout", "text": "TRACE"}
        find(source, "tokens")["outputs"] = [output]
        for id in "tokens", "tokens_test", "essay":
            find(source, id)["metadata"] |= {"colab": {"output": "TRACE"}, "tags": ["kept"]}
    assert room.run("generate") == 0
    return room


@pytest.fixture
def own(generated, tmp_path):
    return Classroom(shutil.copytree(generated.root, tmp_path / "course"), "own")


def zipped(room):
    with zipfile.ZipFile(room.assignment.outbox(".zip")) as archive:
        return archive.read("own/own.ipynb").decode()


def press_generate(room, force=True):
    course = room.assignment.course
    with chdir(room.root):
        api = NbGraderAPI(course.folders, config=course.config)
        result = api.generate_assignment("own", force)
    assert course.folders.release_directory == "release"
    return result


def test_exercises_unlike_ours_are_graded(own):
    right = {
        "tokens": "def tokens(text): return np.array([w.lower() for w in text.split()])",
        "pairs": "def pairs(a): return [[x, len(x)] for x in sorted(set(a.tolist()))[::-1]]",
        "chance": "def chance(n): return [1 / 2**n, 1 << n] if n else None",
    }
    wrong = {
        "tokens": "def tokens(text): return text.split()",
        "pairs": "def pairs(a): return [(len(x), x) for x in set(a)]",
        "chance": "def chance(n): return (0, 2**n) if n else None",
        "square": "side, area, shape = 4, 16, 'round'",
    }
    own.hand_in("right", own.solved(**right))
    own.hand_in("wrong", own.solved(**wrong))
    own.run("grade")
    marks = {who: [float(row[name]) for name in wrong] for who, row in own.exported().items()}
    assert marks == {"right": [2, 2, 2, 4], "wrong": [0, 0, 0, 1]}
    assert "Look again." in own.feedback("wrong")


def test_nothing_of_a_removed_region_goes_to_students(generated):
    assert "TRACE" not in zipped(generated)
    essay = find(json.loads(zipped(generated)), "essay")
    assert set(essay["attachments"]) == {"the axes.png", "image.png.png"}
    assert essay["metadata"]["tags"] == ["kept"]


def test_a_picture_file_that_only_the_model_answer_shows_is_refused(own, capsys):
    for name in "my plot.png", "plot.png":
        (own.assignment.path("source") / name).write_bytes(b"")
    with own.editing_source() as source:
        find(source, "essay")["source"] = "![](my%20plot.png)"
    assert own.run("generate") == 2
    said = capsys.readouterr().err
    assert "my plot.png is a picture of the answer to essay" in said


def test_the_generate_button_renews_the_zip_and_a_failure_destroys_nothing(own):
    with own.editing_source() as source:
        find(source, "title")["source"] = "A new title, for 12 marks."
    result = press_generate(own)
    assert result["success"]
    assert 'says "12 marks", but the cells give 11' in result["log"]
    before = zipped(own)
    assert "A new title" in before

    with own.editing_source() as source:
        find(source, "square")["source"] = "side, area, shape = 4, 9, 'square'"
    result = press_generate(own)
    assert not result["success"]
    assert "square_test is at fault" in result["log"]
    assert (
        zipped(own) == before == (own.assignment.path("release") / "own.ipynb").read_text("utf-8")
    )


def test_nbgraders_command_replaces_a_release_only_when_forced(own):
    with own.editing_source() as source:
        find(source, "title")["source"] = "A new title."
    assert press_generate(own, force=False)["success"]
    assert "A new title" not in zipped(own)
    said = own.start("nbgrader", "generate_assignment", "own", "--force").communicate()[0]
    assert "A new title" in zipped(own), said


def test_generate_says_where_the_text_and_the_points_disagree(own, capsys):
    with own.editing_source() as source:
        find(source, "pairs_test")["metadata"]["nbgrader"]["points"] = 3
    assert own.run("generate") == 0
    said = capsys.readouterr().out
    assert 'The heading "pairs (2 marks)" does not agree with the 3 of pairs_test.' in said
    assert 'The first text cell says "11 marks", but the cells give 12.' in said


def test_marks_are_added_up_under_each_heading():
    def said(*texts):
        cells = [
            Cell(one, is_code=False) if isinstance(one, str) else Cell("", points=one, graded=True)
            for one in texts
        ]
        return len(list(stated_marks.disagreements(cells)))

    assert said("# Part (3½ marks)", "**a [1 point]**", 1, "### b (2.5 pts)", 2, 0.5, "# c", 1) == 0
    assert said("# Part (3 marks)", "**a [2 points]**", 1, "```\n# code\n```", "## b", 2) == 1
    assert said("# Part (4 marks)", "## a (1 mark)", 1, "## b (2 marks)", 2) == 1
    assert said("Use 48 points.\n# Data (48 points)", "# Question", 2) == 0
    for notebook in CHECKOUT.glob("source/*/*.ipynb"):
        assert not list(stated_marks.disagreements(read_cells(notebook)))


def test_validate_passes_right_code_that_warns_and_fails_wrong_code(generated, tmp_path):
    folder = shutil.copytree(generated.assignment.path("release"), tmp_path / "own")
    noisy = """import logging, sys, warnings
logging.basicConfig()
def tokens(text):
    warnings.warn("careful")
    logging.warning("careful")
    print("careful", file=sys.stderr)
    return text.lower().split()"""
    notebook = generated.solved(tokens=noisy, chance="def chance(n): return 0")
    (folder / "own.ipynb").write_text(json.dumps(notebook))
    said = generated.start("nbgrader", "validate", "own.ipynb", cwd=folder).communicate()[0]
    assert "VALIDATION FAILED ON 1 CELL" in said
    assert text(find(notebook, "chance_test")).strip() in said
