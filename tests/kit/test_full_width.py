"""Punctuation from a Chinese keyboard is named where it breaks code, and nowhere else."""

import ast
import io
import tokenize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classroom import CHECKOUT
from marginkit.full_width import slip_in
from marginkit.reading import seems_to_bind
from marginlab.course.notebook import read_cells

WIDE = dict(zip("()[],:=;.*+-<>", "（）【】，：＝；。＊＋－《》", strict=True))
ANSWERS = [
    cell.text
    for path in sorted(CHECKOUT.glob("source/*/[!.]*.ipynb"))
    for cell in read_cells(path)
    if cell.is_code and cell.solution
]


def changes(code):
    return str(slip_in(code).values["changes"])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f（x）：\n    pass", "`（` with `(`; `）` with `)`; `：` with `:`"),
        ("w = [1，2]  # 法向量（w）。", "`，` with `,`"),
        ("side = “上方，左边”", '`“` with `"`; `”` with `"`'),
        ("side = ‘above’", "`‘` with `'`; `’` with `'`"),
        ('side = "above”', '`”` with `"`'),
        ('print("a”, "b")', '`”` with `"`'),
        ("b = 0。5", "`。` with `.`"),
        ("b = １２", "`１` with `1`; `２` with `2`"),
        ("b = −3", "`−` with `-`"),
        ("w = 【1、2】", "`【` with `[`; `、` with `,`; `】` with `]`"),
        ("＃ 注释，不是代码", "`＃` with `#`"),
        ('print(f"间距（{width：.2f}）")', "`：` with `:`"),
        ("if b:\n\u3000\u3000pass", "each full-width or non-breaking space with an ordinary space"),
    ],
)
def test_each_character_is_named_with_its_replacement(code, expected):
    with pytest.raises(SyntaxError):
        ast.parse(code)
    assert changes(code) == expected


@pytest.mark.parametrize(
    "code",
    [
        'x = ("（，）：“”\u3000"  # 间隔（margin）：it\'s “wide”',
        'def f()\n    """间距，\n    即 2/‖w‖。"""',
        r"x = ('it\'s，', f'{{，}}{x}'",
        "间距 = (ｗ１ + x²",
    ],
)
def test_strings_comments_and_names_are_not_blamed_for_another_error(code):
    assert slip_in(code) is None


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("class 点（object）：\n    pass", {"点"}),
        ("a ＝ 1；b = 2  # c = 3; d = 4\n\u3000e = 5", {"a", "b", "e"}),
        ("class labels: they are signs\n取 w 为 1；b = 2", set()),
    ],
)
def test_what_a_broken_cell_was_meant_to_define(code, names):
    assert seems_to_bind(code) == names


@given(st.sampled_from(ANSWERS), st.data())
def test_any_one_sign_of_a_model_answer_is_found(answer, data):
    assert slip_in(answer) is None
    tokens = tokenize.generate_tokens(io.StringIO(answer).readline)
    sign = data.draw(st.sampled_from([one for one in tokens if one.string in WIDE]))
    (row, column), lines = sign.start, answer.split("\n")
    line = lines[row - 1]
    lines[row - 1] = line[:column] + WIDE[sign.string] + line[column + 1 :]
    assert changes("\n".join(lines)) == f"`{WIDE[sign.string]}` with `{sign.string}`"
