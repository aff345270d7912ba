"""An instructor who writes their own source in Chinese."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from babel.messages import Catalog

from classroom import cell, nbgrader_cell
from marginlab import cli
from marginlab.commands import translate
from marginlab.course import rubric_line
from marginlab.course.notebook import Cell, cells_of
from marginlab.errors import Refused
from marginlab.languages import code, markdown, speech
from marginlab.publish import edition, handout, stated_marks
from marginlab.publish.messages import Collector

RUBRIC = "*评分标准：说明分界线不变（½ 分）；说明间隔会变（1½ 分）。*"
ITEMS = [(0.5, "说明分界线不变"), (1.5, "说明间隔会变")]


def notebook(points=2, rubric=RUBRIC):
    written = nbgrader_cell("why", "因为。") | {"cell_type": "markdown"}
    written["metadata"]["nbgrader"] |= {"grade": True, "solution": True, "points": points}
    opening = cell("# 作业（5 分钟）\n\n约需 85 分钟，满分 3 分。\n\n## 缩放（3分）", "markdown")
    question = cell(f"### 为什么？（2 分，简答题）\n\n{rubric}", "markdown")
    test = nbgrader_cell("test", "assert x", points=1)
    return cells_of({"cells": [opening, test, question, written]})


@pytest.mark.parametrize(
    "line",
    [
        RUBRIC,
        "**评分标准**: 说明分界线不变(0.5分)，说明间隔会变 (1.5 分)",
        "评分标准：\n- 说明分界线不变（1/2 分）\n- 说明间隔会变（1.5 分）。",
        "*Rubric：½ for 说明分界线不变；1½ for 说明间隔会变。*",
    ],
)
def test_a_chinese_rubric_has_items(line):
    assert rubric_line.read(f"问题。\n\n{line}\n\n提示。", 2) == ITEMS
    assert not [*stated_marks.disagreements(notebook(rubric=line))]


@pytest.mark.parametrize(
    "line",
    ["评分标准：言之有理即可。", "评分标准：答对（2 分），否则酌情给分。", "评分标准：（满分）"],
)
def test_a_rubric_in_free_words_is_left_alone(line):
    assert rubric_line.without_rubric(line) == line
    assert not [*stated_marks.disagreements(notebook(rubric=line))]


def test_a_rubric_stays_chinese_when_a_marker_changes_it():
    items = rubric_line.read("评分标准：每个结果（1 分）", 2)
    line = "*评分标准：第 1 项：每个结果（1 分）；第 2 项：每个结果（1 分）。*"
    assert rubric_line.rewritten(RUBRIC, items) == line
    assert rubric_line.read(line, 2) == items


def test_marks_that_the_cells_do_not_give_are_named():
    said = [*stated_marks.disagreements(notebook(points=3))]
    expected = "adds up to 2", "缩放（3分）", "为什么？（2 分", "满分 3 分"
    assert all(words in one for words, one in zip(expected, said, strict=True))


def test_under_self_check_no_chinese_text_promises_marks_for_writing(template):
    cells = notebook()
    texts = stated_marks.for_self_check(cells)
    assert texts[0] == "# 作业（5 分钟）\n\n约需 85 分钟，满分 1 分。\n\n## 缩放（1分）"
    shown = markdown.translated(texts[2], speech.phrases_of(template.root, "zh", "ps1-margins"))
    assert shown.startswith("### 为什么？（不计分，简答题）") and "说明间隔会变" in shown
    assert "½" not in shown and "marks" not in shown
    restated = [replace(one, text=texts.get(at, one.text)) for at, one in enumerate(cells)]
    assert not [*stated_marks.disagreements(restated)]


def test_it_is_shown_as_written_and_not_called_english(template, tmp_path, capsys):
    text = "### `line_to_hyperplane_again`（2 分）\n\n**评分标准**：说明分界线不变(2分)"
    phrases = speech.phrases_of(template.root, "zh", "ps1-margins")
    assert markdown.translated(text, phrases) == text
    plan = SimpleNamespace(handout=[Cell(text, is_code=False)])
    course = SimpleNamespace(root=tmp_path, config={"Languages": {"hand_out": ["zh"]}})
    assert not [*edition.untranslated(SimpleNamespace(name="own", plan=plan, course=course))]
    (entries := Catalog()).add(text)
    translate._update(tmp_path / "own.po", "zh", entries, {})
    assert "all translated, apart from 1" in capsys.readouterr().out


def test_no_label_is_translated_as_there_may_be_no_font_for_it():
    code.translated('plt.title("The band")\nprint("The width")', found := Collector(), True)
    assert [entry.id for entry in found.template if entry.id] == ["The width"]


def test_advice_that_quotes_a_chinese_model_answer_is_a_leak(template, monkeypatch):
    answer = "因为缩放不会移动分界线，却能让最小的函数间隔等于一"
    (plan,) = template.assignment.plan.notebooks
    proof = SimpleNamespace(faults=[], checks={"width": {"mistakes": [f"提示：{answer}。"]}})
    monkeypatch.setattr(handout, "prove_tests", lambda plan: proof)
    with pytest.raises(Refused, match=r"checks\.json holds the model answer of why"):
        handout.prove(plan, [replace(notebook()[-1], text=answer)], [])


def test_the_language_may_come_before_the_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for words in [], ["--language", "zh"], ["--language", "zh", "en"]:
        assert cli.main(["init", *words]) == 2
        assert "Name the course's folder" in capsys.readouterr().err
    assert cli.main(["init", "--language", "zh", "en", "课程"]) == 0
    assert '["zh", "en"]' in (tmp_path / "课程/nbgrader_config.py").read_text("utf-8")
