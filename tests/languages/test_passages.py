"""What a catalogue can do to a notebook's text, and what it cannot."""

import ast

import pytest
from babel.messages import Message
from hypothesis import given
from hypothesis import strategies as st

from classroom import CHECKOUT
from marginlab.course.notebook import read_cells
from marginlab.errors import Refused
from marginlab.languages import code, markdown
from marginlab.languages.phrasebook import Phrasebook
from marginlab.publish.messages import Collector

CELL = '''import numpy as np  # noqa: F401
%matplotlib inline
def width(w, unit="the metre"):  # ‖w‖ is "positive"
    """The width.

    It is never negative.
    """
    return 2 / w
print("é", f"The width is {width(4):.2f}", sep="a dash")
answer = "not shown"'''


def phrases(**translations):
    pairs = enumerate(translations.items(), start=1)
    return Phrasebook(
        messages=[Message(english, ours, lineno=line) for line, (english, ours) in pairs]
    )


def entries(translate, text, **options):
    translate(text, collector := Collector(), **options)
    return [message.id for message in collector.template if message.id]


def test_a_passage_is_a_block_with_words_in_it():
    text = (
        "### `width` (1½ marks)\nRead this\ntwice.\n\n$$w = 2$$\n\n- one\n- two\n\n"
        "    pip install numpy\n\n</details>\n\n    a command\n\n```python\nx = 1\n\n# a step\n```"
    )
    assert entries(markdown.translated, text) == [
        "### `width` ({marks} marks)",
        "Read this\ntwice.",
        "- one\n- two\n\n    pip install numpy",
        "a step",
    ]


def test_an_edited_paragraph_shows_as_written_and_the_rest_stays_translated():
    known = phrases(**{"First.": "一。", "Second.": "二。", "Third.": "三。"})
    assert (
        markdown.translated("First.\n\nMy own.\n\n\nThird.", known) == "一。\n\nMy own.\n\n\n三。"
    )


def test_marks_come_from_the_source():
    known = phrases(
        **{
            "## Width ({marks} marks)": "## 宽度（{marks} 分）$\\frac{a}{b}$",
            "*Rubric: {items}.*": "*评分：{items}。*",
            "{worth} for {item}": "{item} {worth} 分",
            "{first}; {next}": "{first}；{next}",
            "the sign": "符号",
        }
    )
    text = "## Width (7 marks)\n\n*Rubric: 1½ for the sign; 5½ for a {item} of my own.*"
    expected = "## 宽度（7 分）$\\frac{a}{b}$\n\n*评分：符号 1½ 分；a {item} of my own 5½ 分。*"
    assert markdown.translated(text, known) == expected


def test_a_translation_cannot_state_marks_of_its_own():
    with pytest.raises(Refused, match=r"line 1: the translation has to keep \{marks\}"):
        markdown.translated(
            "## Width (2 marks)", phrases(**{"## Width ({marks} marks)": "宽（3 分）"})
        )


def test_only_what_a_reader_sees_of_the_code_is_an_entry():
    for_readers = ['‖w‖ is "positive"', "The width.\n\nIt is never negative."]
    assert entries(code.translated, CELL) == for_readers
    printed = "The width is {width(4):.2f}"
    assert entries(code.translated, CELL, is_given=True) == [*for_readers, printed]


@given(st.lists(st.sampled_from([*"\"'\\\n\r#{} 宽\u2028", '"""', "x = 1", "\n%ls"]), min_size=1))
def test_no_translation_changes_what_a_cell_does(pieces):
    ours = "".join(pieces)
    known = phrases(**dict.fromkeys(entries(code.translated, CELL), ours))
    try:
        text = code.translated(CELL, known)
    except Refused:
        return
    trees = [ast.parse(one.replace("%matplotlib inline", "")) for one in (CELL, text)]
    for tree in trees:
        del tree.body[1].body[0]
    assert ast.dump(trees[0]) == ast.dump(trees[1])


def test_a_printed_text_keeps_its_values():
    english = "The width is {width(4):.2f}"
    text = code.translated(CELL, phrases(**{english: '"宽"是 {width(4):.2f}'}), is_given=True)
    assert 'print("é", f"\\"宽\\"是 {width(4):.2f}", sep="a dash")' in text
    for wrong in "宽是 {width(5):.2f}", "宽是", "宽是 {width(4):.2f}{exit()}", "宽是 {":
        with pytest.raises(Refused, match="line 1: the translation would change the code"):
            code.translated(CELL, phrases(**{english: wrong}), is_given=True)


def test_a_docstring_keeps_its_place():
    known = phrases(**{"The width.\n\nIt is never negative.": "宽度。\n\n不为负。"})
    assert '    """宽度。\n\n    不为负。\n    """\n    return' in code.translated(CELL, known)


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("source/*/*.ipynb")), ids=lambda p: p.stem)
def test_without_a_translation_nothing_changes(path):
    for cell in read_cells(path):
        translate = code.translated if cell.is_code else markdown.translated
        assert translate(cell.text, Phrasebook()) == cell.text
