"""What the judge stores for a student can be put into another language afterwards."""

from classroom import CHECKOUT, PS1
from marginkit import language
from marginlab.files import RESULT
from marginlab.judge.result import read_result
from marginlab.languages import speech

CHINESE = speech.translations(CHECKOUT, "zh", PS1)


def stored(result, folder):
    (folder / RESULT).write_text(result.to_json())
    return read_result(folder)


def test_stops_errors_and_full_width_characters(bench, tmp_path):
    notebook = bench.solved(
        primal_objective="def primal_objective(w):\n    print('x' * 10**8)",
        line_to_hyperplane="def line_to_hyperplane(slope, intercept):\n    return 1 / 0",
        step_across="def\u3000step_across(x1，w):\n    return '，'  # （注释）",
    )
    marks = {mark.name: mark for mark in stored(bench.judge(notebook), tmp_path).marks}
    assert marks["step_across"].score == 0
    assert marks["step_across"].lines[-1].endswith("with an ordinary space; `，` with `,`.")
    assert "was stopped: it printed more than" in marks["primal_objective"].lines[0]
    with language.speaking(CHINESE):
        assert marks["step_across"].lines[-1].endswith("改成普通空格；把 `，` 改成英文的 `,`。")
        assert "被中止了：打印的内容超过了" in marks["primal_objective"].lines[0]
        assert "（出错的是这一行：`return 1 / 0`）" in marks["line_to_hyperplane"].lines[0]


def test_why_work_is_held(bench, tmp_path):
    result = stored(bench.judge(b"%PDF-1.7"), tmp_path)
    with language.speaking(CHINESE):
        assert result.held == "margins.ipynb cannot be read as a notebook: it is a PDF."
        assert str(result.why_held) == "无法把 margins.ipynb 当作笔记本读取：它是 PDF 文件。"
