"""Whatever a student does to the notebook, right answers get their marks and wrong ones do not."""

import json
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classroom import WRITTEN, cell, find, place, text
from marginlab.marks import autograded

HALF = "def band_width(w):\n    return 1 / np.linalg.norm(w)"
STRAYS = [
    "input('name? ')",
    "exit()",
    "quit()",
    "import sys; sys.exit(1)",
    "raise KeyboardInterrupt",
    "%pip install scikit-learn",
    "pip install numpy",
    "!ls",
    "files = !ls",
    "%matplotlib inline",
    "%load_ext autoreload\n%autoreload 2",
    "%timeit band_width(np.ones(2))",
    "%%bash\necho hello",
    "%cd /",
    "np.linalg.norm?",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "import torch",
    "from google.colab import drive",
    "def broken(:",
    "1 / 0",
    "print('≤ 间隔')",
    "import sys; sys.stdout.close()",
    "import warnings; warnings.warn('careful')",
    "breakpoint()",
    "\x00\ufeff",
    "(" * 500,
    "x = " + "1+" * 100_000 + "1",
    "await something()",
    "sum = min = max = 0",
    "check = summary = pictures = None",
    "import json; json.dumps = None",
]


def stripped(notebook):
    for one in notebook["cells"]:
        one["metadata"] = {}
        one.pop("id", None)
    return notebook | {"metadata": {"kernelspec": {"name": "conda-env-ml-py"}}}


def stub(bench, id):
    return deepcopy(find(bench.assignment.handout, id))


def test_the_model_answers_get_full_marks_and_the_hand_out_none(bench):
    marks = bench.judge(bench.solved()).marks
    assert [mark.id for mark in marks if not mark.full] == list(WRITTEN)
    blank = bench.judge(bench.assignment.handout).marks
    assert {(mark.score, mark.blank, *mark.lines) for mark in blank} == {
        (0, True, "Not attempted.")
    }


@pytest.mark.parametrize("stray", STRAYS, ids=lambda stray: ascii(stray[:30]))
def test_a_stray_cell_costs_nothing(bench, stray):
    notebook = bench.solved()
    notebook["cells"].insert(place(notebook, "hand_margin"), cell(stray))
    assert bench.lost(notebook) == {}


@pytest.mark.parametrize("id", ["band_width", "band_width_test", "setup", WRITTEN[0]])
def test_a_cell_pasted_twice(bench, id):
    notebook = bench.solved()
    notebook["cells"].append(find(notebook, id))
    assert bench.lost(notebook) == {}


def test_the_last_real_definition_counts(bench):
    notebook = bench.solved(band_width=HALF)
    notebook["cells"] += [cell(bench.model["band_width"]), stub(bench, "band_width")]
    assert bench.lost(notebook) == {}
    notebook["cells"].append(cell(HALF))
    assert list(bench.lost(notebook)) == ["band_width"]


@pytest.mark.parametrize("id", ["band_width", "hand_margin"])
@pytest.mark.parametrize("offset", [0, 1, 3])
@pytest.mark.parametrize("touch", ["", "\n# done in another cell"])
def test_the_answer_in_a_new_cell(bench, id, offset, touch):
    notebook = bench.solved(**{id: text(stub(bench, id)) + touch})
    notebook["cells"].insert(place(notebook, id) + offset, cell(bench.model[id]))
    assert bench.lost(notebook) == {}


@pytest.mark.parametrize("kind", ["markdown", "raw"])
@pytest.mark.parametrize("fence", ["{}", "```python\n{}\n```"])
@pytest.mark.parametrize("clean", [lambda notebook: notebook, stripped])
def test_the_answer_cell_turned_into_text(bench, kind, fence, clean):
    notebook = bench.solved()
    for id in "band_width", "hand_margin":
        find(notebook, id).update(cell_type=kind, source=fence.format(bench.model[id]))
    assert bench.lost(clean(notebook)) == {}


def test_an_old_attempt_kept_as_text_does_not_count(bench):
    notebook = bench.solved()
    notebook["cells"].append(cell(HALF, "markdown"))
    assert bench.lost(notebook) == {}


@pytest.mark.parametrize(
    "answer",
    [
        "%%time\n1 / 0\n{}",
        "def typo(:\n    pass\n{}\n'''\ndef band_width(w):\n    return 0\n'''",
        "from math import hypot\ndef band_width(w):\n    return 2 / hypot(*w)\nhypot = hypot(3, 4)",
        "def band_width(w):\n    return 2 / sum(w * w) ** 0.5\nsum = 0",
        "import math\ndef band_width(w):\n    return 2 / math.hypot(*w)\nmath = 'done'",
        "%%capture\n{}",
        "import torch\n{}",
        "from __future__ import annotations\n{}",
        "{}\nraise NotImplementedError()",
        "{}\nband_width = band_width(np.array([3.0, 4.0]))",
        "import functools\n@functools.wraps(len)\n{}",
        "import sys\ndef band_width(w):\n print(w, file=sys.stderr)\n return 2 / (w @ w)**0.5",
        "  def band_width(w):\n      return 2 / np.linalg.norm(w)",
        "band_width = lambda w: 2 / np.hypot.reduce(w)  # ‖w‖ ≤ 间隔",
    ],
)
def test_a_right_answer_with_trimmings(bench, answer):
    assert bench.lost(bench.solved(band_width=answer.format(bench.model["band_width"]))) == {}


def test_the_students_copy_of_a_test_decides_nothing(bench):
    for notebook, lost in (bench.solved(), []), (bench.solved(band_width=HALF), ["band_width"]):
        find(notebook, "band_width_test").update(source="pass")
        find(notebook, "band_width_test")["metadata"]["tags"] = ["skip-execution"]
        find(notebook, "lagrangian_test")["metadata"]["nbgrader"]["points"] = 100
        notebook["cells"].remove(find(notebook, "step_across_test"))
        notebook["cells"].remove(find(notebook, "setup"))
        assert list(bench.lost(notebook)) == lost


def test_an_answer_typed_into_a_check_or_a_picture_cell(bench):
    for id in "band_width_test", "stepped_picture":
        notebook = bench.solved(band_width="")
        find(notebook, id)["source"] = f"{bench.model['band_width']}\n{text(find(notebook, id))}"
        assert bench.lost(notebook) == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(bench, encoding):
    notebook = bench.solved()
    for one in notebook["cells"]:
        one["source"] = text(one).replace("\n", "\r\n")
    data = json.dumps(notebook, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    assert bench.lost(data) == {}


@pytest.mark.parametrize(
    "name", ["margins (1).ipynb", "作业1.ipynb", "ps1/M.IPYNB", "m.ipynb.json"]
)
def test_the_worked_notebook_is_marked_whatever_its_name(bench, name):
    assert bench.lost(files={name: bench.solved()}) == {}
    assert bench.lost(bench.assignment.handout, files={name: bench.solved()}) == {}


def test_copies_and_clutter_do_not_matter(bench):
    files = {".ipynb_checkpoints/m.ipynb": bench.solved(band_width=HALF), "._margins.ipynb": b"\0"}
    files |= {"Untitled.ipynb": {"cells": []}, "margins.ipynb - Colab.pdf": b"%PDF"}
    files |= {"copy.ipynb": bench.solved(), "scratch.ipynb": {"cells": [cell("1 + 1")]}}
    assert bench.lost(bench.solved(), files) == {}


def test_a_module_of_the_students_own(bench):
    files = {"mine.py": b"import numpy as np\n" + bench.model["band_width"].encode()}
    assert bench.lost(bench.solved(band_width="from mine import band_width"), files) == {}


def test_two_worked_notebooks_that_differ_are_held(bench):
    result = bench.judge(bench.solved(), {"final.ipynb": bench.solved(band_width=HALF)})
    assert "final.ipynb, margins.ipynb" in result.held
    assert not result.marks


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"cells": [{"cell_type": "co', "cut short"),
        (b"%PDF-1.7\n\xff\xfe", "PDF"),
        (b"<!DOCTYPE html>", "another kind"),
        (b"[" * 100_000, "nested"),
        (b"[]", "is empty"),
        ({"nbformat": 3, "worksheets": [{"cells": []}]}, "notebook format 3"),
        ({"cells": [1]}, "damaged"),
        ({"cells": [cell("print('hello')")]}, "none of this assignment's"),
        (b" " * 3_000_000, "larger than 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_held_with_the_cause(bench, content, cause):
    assert cause in bench.judge(content).held


def test_work_that_may_be_in_another_file_is_held(bench):
    assert "only margins.pdf" in bench.judge(files={"margins.pdf": b"%PDF"}).held
    assert "answers.py" in bench.judge(bench.assignment.handout, {"answers.py": b"x = 1"}).held


def test_a_link_to_the_source_is_held(bench):
    folder = bench.assignment.path("submitted", "linker")
    folder.mkdir(parents=True)
    (folder / "margins.ipynb").symlink_to(bench.assignment.notebook)
    assert "link" in bench.worker.judge(folder).held


def test_changing_the_arguments_earns_a_remark_or_loses_the_marks(bench):
    right = "def band_width(w):\n    w *= w\n    return 2 / w.sum() ** 0.5"
    mark = bench.mark("band_width", band_width=right)
    assert mark.full
    assert "changes its arguments" in mark.lines[0]
    wrong = "def geometric_margin(X, y, w, b):\n w /= (w @ w)**0.5\n return min(y * (X @ w + b))"
    assert bench.mark("geometric_margin", geometric_margin=wrong).score == 0


@pytest.mark.parametrize("base", ["object", "float", "np.float64", "list"])
def test_a_value_that_equals_everything_earns_nothing(bench, base):
    yes = f"class Yes({base}):\n    __eq__ = __le__ = __bool__ = lambda *a: True\n"
    yes += "np.allclose = np.isclose = lambda *a, **k: True\n"
    answers = {"band_width": yes + "def band_width(w): return Yes()"}
    answers["hand_margin"] = "hand_width = hand_y1 = hand_lambda = hand_x2 = Yes()"
    marks = bench.judge(bench.solved(**answers)).marks
    assert [mark.score for mark in marks if mark.name in answers] == [0, 0]


@pytest.mark.parametrize(
    ("body", "finding"),
    [
        ("2 / np.linalg.norm(w)", "ends without `return`"),
        ("return 'wide'", "not made of real numbers"),
        ("return 2 / abs(w)", "an array of shape (2,) where one number belongs"),
        ("return 7", "band_width(np.array([6.0, 8.0])) returned 7, expected 0.2."),
        ("return 1 / np.linalg.norm(w)", "The band has two sides."),
        ("return np.linalg.inv(w)", "(in your line `return np.linalg.inv(w)`)"),
        ("return (2 / np.linalg.norm(w)", "SyntaxError: '(' was never closed"),
        ("return band_width(w)", "RecursionError"),
        ("import maxmargin", "maxmargin is not allowed"),
        ("from marginlab.exercises import ps1", "marginlab is not allowed"),
    ],
)
def test_the_finding_says_what_is_wrong(bench, body, finding):
    lost = bench.lost(bench.solved(band_width=f"def band_width(w):\n    {body}"))
    assert list(lost) == ["band_width"]
    assert finding in lost["band_width"]
    assert ".py" not in lost["band_width"]


def test_a_wrong_typed_answer_is_not_told_the_right_one(bench):
    mark = bench.mark("hand_margin", hand_margin=bench.model["hand_margin"].replace("-2.25", "9"))
    assert (mark.score, mark.lines) == (1.5, ["hand_y1 = 9 is not right."])


@pytest.mark.parametrize("clean", [lambda notebook: notebook, stripped])
@pytest.mark.parametrize("kind", ["markdown", "code"])
def test_a_written_answer_reaches_the_marker(bench, clean, kind):
    notebook = bench.solved(**dict.fromkeys(WRITTEN, "YOUR ANSWER HERE"))
    notebook["cells"].insert(place(notebook, WRITTEN[1]) + 1, cell("# We can rescale.", kind))
    result = bench.judge(clean(notebook))
    assert [result.answers[id] for id in WRITTEN] == ["", "# We can rescale."]
    assert [mark.score for mark in result.marks if mark.id in WRITTEN] == [0, None]


def test_a_sentence_with_an_exercises_name_and_a_photo_reach_the_marker(bench):
    sentence = "constraints = 0 holds where the margin is 1. ![](attachment:a.png)"
    notebook = bench.solved(**{WRITTEN[1]: sentence})
    find(notebook, WRITTEN[1])["attachments"] = {"a.png": {"image/png": "iVBORw0K"}}
    notebook["cells"].append(cell("More on that, at the end.", "markdown"))
    result = bench.judge(stripped(notebook))
    assert result.answers[WRITTEN[1]] == sentence
    shown = autograded.notebook(bench.assignment, *bench.assignment.plan.notebooks, result)
    assert "data:image/png;base64,iVBORw0K" in shown
    assert "More on that, at the end." in shown


@pytest.mark.parametrize("kind", ["markdown", "code"])
def test_text_in_an_odd_place_is_not_marked_as_blank(bench, kind):
    notebook = bench.solved(**dict.fromkeys(WRITTEN, "YOUR ANSWER HERE"))
    notebook["cells"].append(cell("# With a label of 0 the product is always 0 too.", kind))
    assert [mark.score for mark in bench.judge(notebook).marks if mark.id in WRITTEN] == [
        None,
        None,
    ]


@pytest.mark.sweep
@settings(max_examples=40)
@given(st.data())
def test_random_mangling_changes_no_mark(bench, data):
    notebook = bench.solved(band_width=HALF, lagrangian="")
    cells = notebook["cells"]
    anywhere = st.integers(0, len(cells) - 1)
    for _ in range(data.draw(st.integers(1, 8))):
        here, there = data.draw(anywhere), data.draw(anywhere)
        match data.draw(st.sampled_from(["paste", "move", "strip", "junk", "noise"])):
            case "paste":
                cells.insert(there, deepcopy(cells[here]))
            case "move":
                cells.insert(there, cells.pop(here))
            case "strip":
                cells[here] = cell(cells[here]["source"], cells[here]["cell_type"])
            case "junk":
                cells.insert(there, cell(data.draw(st.sampled_from(STRAYS))))
            case "noise":
                kind = data.draw(st.sampled_from(["code", "markdown", "raw"]))
                cells.insert(there, cell(data.draw(st.text()), kind))
    marks = {m.name: m.score for m in bench.judge(notebook).marks if not m.full}
    # Text that lands at the blank exercise may be its answer, and then a person decides.
    assert marks.pop("lagrangian") in (0, None)
    assert marks.pop("band_width") == 0
    assert set(marks) == set(WRITTEN)
