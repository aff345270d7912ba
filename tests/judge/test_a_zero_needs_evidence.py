"""A loss is final only when the work was seen and is wrong, or nothing is there."""

import re

import pytest

from classroom import WRITTEN, cell, find, place, text

NOT_WRITTEN = dict.fromkeys(WRITTEN, "YOUR ANSWER HERE")


def scores(result, *names):
    return [mark.score for mark in result.marks if mark.name in names]


def stub(bench, id):
    return text(find(bench.assignment.handout, id))


@pytest.mark.parametrize(
    "code",
    [
        "# 标签为0时乘积恒为0",
        "# 0 kills it",
        'print("""With a label of 0\nthe product is 0.""")',
        "answer = '乘积恒为零'",
        "With a label of 0, the product is always 0.",
    ],
)
def test_a_comment_or_a_string_may_be_a_written_answer(bench, code):
    notebook = bench.solved(**NOT_WRITTEN)
    notebook["cells"].append(cell(code))
    result = bench.judge(notebook)
    assert scores(result, *WRITTEN) == [None, None]
    (note,) = result.notes
    assert note in code


def test_code_alone_leaves_a_blank_written_answer_at_0(bench):
    notebook = bench.solved(**NOT_WRITTEN, band_width="from mine import band_width")
    notebook["cells"].append(cell("print('w', np.ones(2))  # test\nassert hand_y1, 'it is not 0'"))
    readme = (bench.assignment.path("source") / "README.md").read_bytes()
    files = {"mine.py": b"def band_width(w): return 1", "README.md": readme.replace(b"\n", b"\r\n")}
    assert scores(bench.judge(notebook, files), *WRITTEN) == [0, 0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("answers.pdf", b"%PDF"),
        ("photos/IMG_1.jpg", b"\xff\xd8"),
        ("README.md", b"The product is 0."),
        ("answers.py", b"hand_y1 = -2.25"),
        ("notes.ipynb", {"cells": [cell("The product is 0.", "markdown")]}),
    ],
)
def test_a_file_that_nobody_has_read_may_hold_any_blank_answer(bench, name, content):
    typed = bench.model["hand_margin"].replace("-2.25", "...")
    wrong = "def band_width(w): return 1"
    notebook = bench.solved(**NOT_WRITTEN, lagrangian="", hand_margin=typed, band_width=wrong)
    result = bench.judge(notebook, {name: content})
    assert result.unread_files == [name]
    assert scores(result, *WRITTEN, "lagrangian", "hand_margin") == [None] * 4
    assert scores(result, "band_width", "step_across") == [0, 2]


@pytest.mark.parametrize(
    ("id", "change"),
    [
        ("band_width", lambda stub: f"{stub}\n    return 2 / np.linalg.norm(w)"),
        ("band_width", lambda stub: "def band_widht(w):\n    return 2 / np.linalg.norm(w)"),
        ("hand_margin", lambda stub: stub.replace("y1 = ...", "y1 = ...  # -2.25")),
        ("rewrite_line", lambda stub: "line_W = [1, 2]\nline_b = -2\nline_direction = [2, -1]"),
    ],
)
def test_work_that_the_test_did_not_see_goes_to_a_person(bench, id, change):
    mark = bench.mark(id, **{id: change(stub(bench, id))})
    assert (mark.score, "looks blank" in mark.held) == (None, True)


def test_a_sentence_under_a_blank_typed_answer_goes_to_a_person(bench):
    notebook = bench.solved(
        which_side=stub(bench, "which_side"), band_width=stub(bench, "band_width")
    )
    notebook["cells"].insert(place(notebook, "which_side") + 1, cell("Below; above.", "markdown"))
    assert scores(bench.judge(notebook), "which_side", "band_width") == [None, 0]


@pytest.mark.parametrize(
    "answer",
    [
        "from scipy.linalg import norm\ndef band_width(w):\n    return 2 / norm(w)",
        "from scipy.linalg import *\ndef band_width(w):\n    return 2 / norm(w)",
        "import scipy\nnorm = scipy.linalg.norm\ndef band_width(w):\n    return 2 / norm(w)",
        "def band_width(w):\n    import scipy.linalg\n    return 2 / scipy.linalg.norm(w)",
        "def band_width(w):\n    try: import scipy\n    except Exception: return 0",
    ],
)
def test_an_answer_that_needs_a_package_which_is_not_allowed(bench, answer):
    result = bench.judge(bench.solved(band_width=answer, step_across="def step_across(x, w): 0"))
    (held,) = [mark for mark in result.marks if mark.held]
    assert (held.name, held.score) == ("band_width", None)
    assert "needs scipy" in held.held


def test_a_package_in_an_earlier_function_holds_that_function_alone(bench):
    earlier = "def functional_margins(X, y, w, b):\n    import scipy"
    wrong = bench.model["count_errors"].replace("<=", "<")
    result = bench.judge(bench.solved(functional_margins=earlier, count_errors=wrong))
    assert scores(result, "functional_margins", "count_errors", "constraints") == [None, 1, 1]


def test_grade_and_the_report_name_the_package_the_students_and_the_line(short_room, capsys):
    room = short_room
    answer = "from sklearn.preprocessing import normalize\n"
    answer += "def band_width(w):\n    return 2 / (normalize([w])[0] @ w)"
    for student in "a", "b":
        room.hand_in(student, room.solved(band_width=answer))
    assert (room.run("grade"), room.run("report")) == (1, 1)
    report = room.assignment.outbox("-report.html").read_text("utf-8")
    for said in capsys.readouterr().out, re.sub("</?code>", "`", report):
        assert "a, b" in said
        assert "needs sklearn" in said
        assert "add the line `scikit-learn` to source/ps1-margins/requirements.txt" in said
    with (room.assignment.path("source") / "requirements.txt").open("a") as listing:
        print("scikit-learn", file=listing)
    room.run("grade")
    assert room.exported()["a"]["band_width"] == "2.0"


@pytest.mark.usefixtures("confinement")
def test_a_call_that_the_sandbox_refuses_goes_to_a_person(bench):
    answer = "def band_width(w):\n    import multiprocessing\n    multiprocessing.Pool(2)"
    assert "The sandbox refused" in bench.mark("band_width", band_width=answer).held


def test_a_typed_answer_behind_a_line_that_was_stopped_goes_to_a_person(bench):
    typed = bench.model["hand_margin"].replace("0.4", "0.4 + sum(iter(int, 1))")
    assert "was stopped" in bench.mark("hand_margin", hand_margin=typed).held


def test_a_marks_digest_follows_the_helpers_of_its_answer(bench):
    def digests(helper):
        notebook = bench.solved(band_width="def band_width(w):\n    return 2 / size(w)")
        notebook["cells"].insert(2, cell(f"def size(w):\n    return {helper}"))
        return {mark.name: mark.relies_on for mark in bench.judge(notebook).marks}

    before, after = digests("w @ w"), digests("sum(w)")
    assert [name for name in before if before[name] != after[name]] == ["band_width"]


@pytest.mark.parametrize(
    "loop",
    [
        "from tqdm import tqdm\nhand_width = 0\nfor _ in tqdm(range(4)):\n    hand_width += 0.1",
        "steps = []\nwhile steps != [0.4]:\n    steps.sort()\nhand_width = sum(steps)",
    ],
)
def test_a_starting_value_is_no_evidence_when_our_rules_broke_the_loop(bench, loop):
    others = bench.model["hand_margin"].replace("hand_width = 0.4", "")
    assert bench.mark("hand_margin", hand_margin=f"{others}\n{loop}").held


def test_a_slow_cell_that_an_answer_does_not_need_holds_nothing(bench):
    wrong = "widest_line = 'A'\nwidest_width = len(X4)\nwhile len(X4):\n    pass"
    assert bench.mark("widest_line", widest_line=wrong).score == 0.5


@pytest.mark.parametrize(
    ("code", "name"),
    [("%run helpers.py", "helpers (1).py"), ("two = np.loadtxt(r'data\\two.csv')", "data/two.csv")],
)
def test_a_file_that_was_handed_in_and_is_not_found_goes_to_a_person(bench, code, name):
    notebook = bench.solved(
        band_width=f"{code}\ndef band_width(w): return two / np.hypot.reduce(w)"
    )
    assert scores(bench.judge(notebook, {name: b"2"}), "band_width") == [None]


def test_ordinary_comments_and_names_do_not_hold_a_blank(bench):
    typed = "hand_width = 0.4  # 2 / 5\nhand_x3 = [1, 2]\nhand_y1 = hand_lambda = hand_x2 = ..."
    notebook = bench.solved(hand_margin=typed, constraints=stub(bench, "constraints"))
    notebook["cells"].append(cell("# the constraints come later"))
    assert scores(bench.judge(notebook), "hand_margin", "constraints") == [0.5, 0]


def test_a_part_with_a_typo_is_not_called_blank(bench):
    typed = bench.model["rewrite_line"].replace("[1, 2]", "[1，2]")
    error, hint = bench.mark("rewrite_line", rewrite_line=typed).lines
    assert "SyntaxError" in error and "full-width" in hint
