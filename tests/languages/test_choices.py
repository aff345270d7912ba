"""A choice may be typed in any language that was handed out."""

import pytest

from marginkit.findings import choice
from marginlab.course.editions import Editions

SIDES = "above", "below", "both sides"


@pytest.mark.parametrize(
    ("typed", "index"),
    [
        ("below", 1),
        ("下方", 1),
        ("\u3000下方 ", 1),
        ("Ｂｅｌｏｗ", 1),
        ("ｂｏｔｈ\u3000ｓｉｄｅｓ", 2),
        ("方", None),
        ("上方下方", None),
    ],
)
def test_what_a_student_may_type(typed, index):
    assert choice(typed, SIDES, {"above": ["上方"], "below": ["下方"]}) == index


def test_letters_that_differ_only_in_width_can_be_two_choices():
    assert [choice(typed, ["a", "ａ", "A"]) for typed in ("a", "ａ", "A")] == [0, 1, 2]


def test_an_earlier_spelling_still_counts_unless_it_was_given_to_another_choice():
    first = Editions().with_choices({"above": "上方", "below": "下方", "A": "A"})
    reworded = first.with_choices({"above": "上侧", "below": "下方"})
    assert reworded.spellings == {"above": ["上方", "上侧"], "below": ["下方"]}
    assert not reworded.reassigned
    swapped = first.with_choices({"above": "下方", "below": "上方"})
    assert choice("上方", SIDES, swapped.spellings) == 1
    assert swapped.reassigned
    assert swapped.with_choices({"above": "下方", "below": "上方"}).reassigned == swapped.reassigned
