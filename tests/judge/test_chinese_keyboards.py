"""What a Chinese keyboard puts into code cells: full-width signs, and sentences without spaces."""

import pytest

from classroom import WRITTEN, cell


def blank_written(bench, **answers):
    return bench.solved(**dict.fromkeys(WRITTEN, ""), **answers)


@pytest.mark.parametrize(
    ("name", "code", "score", "sign"),
    [
        ("rewrite_line", "line_w ＝ [1, 2]\nline_b = 3\nline_direction = 【2，-1】", 0, "＝"),
        ("rewrite_line", "line_w = [1，2]\nline_b = ...\nline_direction = ...", 0, "，"),
        (
            "hand_margin",
            "hand_width = 0.4\nhand_y1 = -2.25\nhand_lambda = 0.08；hand_x2 = [1.24, -1.93]",
            1,
            "；",
        ),
    ],
)
def test_a_line_with_a_full_width_sign_is_no_blank(bench, name, code, score, sign):
    mark = bench.mark(name, **{name: code})
    assert (mark.score, mark.held) == (score, "")
    assert f"`{sign}` with" in "".join(mark.lines) and "attempted" not in "".join(mark.lines)


@pytest.mark.parametrize(
    "sentence",
    ["标签为0时乘积恒为0", "m = y*f(x)，标签取 0 的时候乘积总是 0", "k = 1  ＃ 乘积为零"],
)
def test_a_sentence_that_looks_like_code_may_be_a_written_answer(bench, sentence):
    notebook = blank_written(bench)
    notebook["cells"].append(cell(sentence))
    result = bench.judge(notebook)
    assert [mark.score for mark in result.marks if mark.name in WRITTEN] == [None, None]
    assert result.notes and all(note in sentence for note in result.notes)


def test_chinese_names_are_code(bench):
    code = "def band_width(w):\n    法向量的长度 = np.linalg.norm(w)\n    return 2 / 法向量的长度"
    result = bench.judge(blank_written(bench, band_width=f"{code}\n间距 = band_width([3, 4])"))
    assert [mark.score for mark in result.marks if not mark.full] == [0, 0]
    assert not result.notes


def test_a_readme_that_notepad_has_saved_again_is_still_ours(bench):
    readme = (bench.assignment.path("source") / "README.md").read_text("utf-8")
    assert not bench.judge(bench.solved(), {"README.md": readme.encode("utf-8-sig")}).unread_files
