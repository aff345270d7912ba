"""What `generate` says of homework that was written for stock nbgrader."""

import json
import re
import shutil
from pathlib import Path

import nbgrader
import pytest

from classroom import Classroom, cell, find, nbgrader_cell, text
from marginlab import cli
from marginlab.course.folders import Course
from marginlab.course.limits import Limits
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan
from marginlab.errors import Refused
from marginlab.judge.result import read_result
from marginlab.publish import handout, requirements

MODEL = "class Box:\n    size = 3\nbox = Box()\ndef apply(f):\n    return f(2)"
TESTS = {
    "size": "assert box.size == 3",
    "apply": "assert apply(lambda x: -x) == -2",
    "ban": "abs = None\nassert apply(str) == '2'",
    "auto": "### AUTOTEST apply(str)\n### BEGIN HIDDEN TESTS\n### HASHED AUTOTEST box.size + 17\n"
    "### END HIDDEN TESTS",
    "plain": "assert apply(float) == 2",
}


def write_source(root, name, *cells):
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (root / "source" / name).mkdir()
    (root / "source" / name / "hw.ipynb").write_text(json.dumps(notebook))


@pytest.fixture
def homework(tmp_path):
    root = tmp_path / "course"
    assert cli.main(["init", str(root)]) == 0
    for folder in (root / "source").iterdir():
        shutil.rmtree(folder)
    tests = [nbgrader_cell(f"{id}_test", test, 1) for id, test in TESTS.items()]
    write_source(root, "hw3", nbgrader_cell("box", MODEL), *tests)
    (root / "source/hw3/requirements.txt").write_text("numpy")
    shutil.copy(next(Path(nbgrader.__file__).parent.rglob("autotests.yml")), root)
    return Classroom(root, "hw3")


def test_from_the_refusal_to_the_marks(homework, confinement, capsys, monkeypatch):
    answer, test = nbgrader_cell("x", "x = 1"), nbgrader_cell("x_test", "assert x == 1", 1)
    write_source(homework.root, "hw4", cell("import numpy") | {"id": "given"}, answer, test)
    (homework.root / "source/hw4/requirements.txt").write_text("numpy")
    monkeypatch.chdir(homework.root)
    assert cli.main(["generate"]) == 2
    said, summary = capsys.readouterr()
    assert "1 of 2 assignments were generated" in summary and summary.endswith(": hw3.\n")
    assert Path("release/hw4").exists() and not Path("release/hw3").exists()
    assert re.findall(r"(?m)^    (\w+_test .*)", said) == [
        "size_test looks into an object of the type Box.",
        "apply_test passes a function or an object to the student's code.",
        "ban_test replaces `abs`.",
        "auto_test uses AUTOTEST.",
    ]
    assert "forges" in said and not re.search("Opaque|Pickl", said)

    homework.configure(re.search(r"c\.Tests\..*", said)[0])
    with homework.editing_source() as source:
        source["cells"].append(cell(f"An example:\n{MODEL}", "markdown") | {"id": "example"})
    assert homework.run("generate") == 0
    assert "The cell example holds the model answer of box." in capsys.readouterr().out
    released = text(find(homework.assignment.handout, "auto_test"))
    assert 'assert str(apply(str)) == "2"' in released and "17" not in released
    homework.hand_in("right")
    homework.hand_in("wrong", homework.solved(box=MODEL.replace("3", "4")))
    assert homework.run("grade", "-j", 1) == 0
    results = (read_result(homework.assignment.path("autograded", s)) for s in ("right", "wrong"))
    assert [[mark.score for mark in one.marks] for one in results] == [[1] * 5, [0, 1, 1, 0, 1]]
    assert "17" not in re.sub(r"(?s)<style.*?</style>", "", homework.feedback("wrong"))


@pytest.mark.parametrize(
    ("value", "message"), [('["hw33"]', "Did you mean hw3?"), ('"hw3"', "must be a list")]
)
def test_a_wrong_setting_is_refused(homework, value, message):
    homework.configure(f"c.Tests.live_objects = {value}")
    with pytest.raises(Refused, match=message):
        Course.open(homework.root)


def lacking(folder, given, test="", live=(), **files):
    (folder / "hw").mkdir()
    for name, content in files.items():
        (folder / "hw" / name.replace("_", ".")).write_text(content)
    source = [Cell(given), Cell(test, id="t", graded=True)]
    notebook = folder / "hw" / "hw.ipynb"
    return requirements.faults(
        Plan(folder, notebook, source, [], "", Limits(), live_assignments=live)
    )


def test_one_missing_requirement(tmp_path):
    assert lacking(tmp_path, "%time 1\nimport os, pandas as pd", requirements_txt="numpy") == [
        "This imports pandas: add it to source/hw/requirements.txt."
    ]


def test_all_are_named_at_once_and_not_installed_is_told_from_not_listed(tmp_path):
    given = "from sklearn import svm\nimport tools\ntry: import optional\nexcept ImportError: pass"
    assert lacking(tmp_path, given, tools_py="import cv2", requirements_txt="numpy\nabsent") == [
        "This imports cv2 and sklearn: add opencv-python and scikit-learn to"
        " source/hw/requirements.txt, one on each line.",
        "absent and opencv-python are not installed here. Run `pip install absent opencv-python`.",
    ]


def test_a_module_that_a_cell_writes_is_no_package(tmp_path):
    given = "%%writefile -a tools/mine.py\nsize = 1"
    assert lacking(tmp_path, given, "import tools.mine, mine", ("hw",)) == []


@pytest.mark.parametrize("marker", ["=== BEGIN MARKING SCHEME ===", "begin mark scheme"])
def test_a_mark_scheme_with_a_misspelt_marker_does_not_go_out(marker):
    (leak,) = handout.leaks([], {"The cell task": f"Plot it.\n{marker}\nThe peak is at 3."})
    assert "still has a mark scheme" in leak
    assert not any(handout.leaks([], {"README.md": "We will send mark schemes later."}))


def test_a_new_file_has_to_list_what_was_allowed_without_one(tmp_path):
    (sentence,) = lacking(tmp_path, "import numpy, pandas")
    assert "make the file source/hw/requirements.txt with numpy, matplotlib and pandas" in sentence


@pytest.mark.parametrize(("live", "count"), [((), 0), (("hw",), 1)])
def test_only_a_live_test_needs_its_imports_listed(tmp_path, live, count):
    assert len(lacking(tmp_path, "", "import pytest", live, requirements_txt="numpy")) == count
