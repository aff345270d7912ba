"""Plain tests that run in the student's process, as `c.Tests.live_objects` has them do.

One judge marks all of these, from a plan made by hand. `test_live_generate.py` has the commands.
"""

import json
import re
from dataclasses import replace
from itertools import count

import pytest

from classroom import cell, nbgrader_cell
from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.limits import Limits
from marginlab.course.notebook import cells_of
from marginlab.course.plan import Plan
from marginlab.judge.fingerprint import of_a_notebook
from marginlab.judge.worker import Worker

GIVEN = """%matplotlib inline
%load_ext autoreload
%autoreload 2
import sys, warnings
import numpy as np, pandas as pd, matplotlib.pyplot as plt
from helpers import is_even
"""
ANSWERS = {
    "table": "table = pd.read_csv('data/ages.csv').dropna()",
    "model": """class Mean:
    def fit(self, y):
        self.mean_ = np.mean(y)
        return self
model = Mean().fit([1, 3])""",
    "first_figure": "plt.plot([1, 2])\nax = plt.gca()",
    "second_figure": "plt.plot([3, 4])\nax = plt.gca()\nplt.show()",
    "twice": "def twice(f, x):\n    return f(f(x))",
    "squares": "def square(x):\n    return x * x\ndef norm2(v):\n    return sum(map(square, v))",
    "ordered": "def ordered(v):\n    return list(np.sort(v))",
    "half": "def half(n):\n    return n // 2",
    "typed": "typed = 42",
}
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format
TESTS = {
    "table": {"frame": "pd.testing.assert_series_equal(table.age, pd.Series([7.0], name='age'))"},
    "model": {"fitted": "assert isinstance(model, Mean) and abs(model.mean_ - 2) < TOLERANCE"},
    "first_figure": {"figure": "assert len(ax.lines) == 1"},
    "second_figure": {"new_figure": "np.testing.assert_equal(ax.lines[0].get_ydata(), [3, 4])"},
    "twice": {
        "function": "assert twice(lambda x: x + 1, 0) == 2\n"
        + HIDDEN("assert twice(lambda secret: secret * 3, 1) == 9, 'The secret is 9.'"),
    },
    "squares": {
        "del": "kept = square\ndel square\ntry:\n    norm2([1])\nexcept NameError:\n    pass\n"
        "else:\n    raise AssertionError('Call square.')\nfinally:\n    square = kept",
        "mock": "from unittest import TestCase, mock\n"
        "with mock.patch('__main__.square', return_value=5):\n"
        "    TestCase().assertEqual(norm2([1, 2]), 10)",
    },
    "ordered": {
        "ban": "sorted = None\nv = [2, 1]\nresult = ordered(v)",
        "left_behind": "assert result == [1, 2] and ordered([1]) == [1]",
        "argument": "assert v == [2, 1]",
    },
    "half": {
        "partial": "(half(4) == 2) + (half(5) == 2)",
        "stderr": "if not is_even(half(8)):\n    print('It is odd.', file=sys.stderr)",
        "warns": "if half(6) != 3:\n    warnings.warn('wrong')",
        "shows": "assert half(2) == 1\nnp.float64(half(100))",
        "pytest": "import pytest\nwith pytest.raises(TypeError):\n    half('a')",
        "source": "assert 'for' not in In[-7]",
    },
    "typed": {
        "judged": HIDDEN(
            "from marginlab.exercises import *\nTyped('t', [Part('typed', 42)]).grade()"
        )
    },
}
FILES = {
    "data/ages.csv": "name,age\na,7\nb,\n",
    "helpers.py": "def is_even(n):\n    return n % 2 == 0\n",
    "requirements.txt": "numpy\npandas\nmatplotlib\npytest\n",
}


def notebook(answers, text=lambda test: re.sub(r"(?s)\n?### BEGIN HIDDEN.*", "", test)):
    fixed = nbgrader_cell("fixed", "TOLERANCE = 1e-6")
    fixed["metadata"]["nbgrader"] |= {"solution": False, "locked": True}
    cells = [cell(GIVEN) | {"id": "given"}, fixed]
    for name, tests in TESTS.items():
        cells.append(nbgrader_cell(name, answers.get(name, "# YOUR CODE HERE")))
        cells += [nbgrader_cell(f"{id}_test", text(test), 2) for id, test in tests.items()]
    return cells


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    root = tmp_path_factory.mktemp("live")
    for name, content in FILES.items():
        (root / "source/hw" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "source/hw" / name).write_text(content)
    source, handout = (cells_of({"cells": c}) for c in (notebook(ANSWERS, str), notebook({})))
    limits, path = Limits(exercise_seconds=1), root / "source/hw/hw.ipynb"
    return Plan(root, path, source, handout, "secret", limits, live_assignments=("hw",))


@pytest.fixture(scope="module")
def judge(plan, confinement):
    worker, numbers = Worker(AssignmentPlan((plan,))), count()

    def result(cells, files=()):
        folder = plan.course / f"student{next(numbers)}"
        folder.mkdir()
        for name, content in {"hw.ipynb": json.dumps({"cells": cells}), **dict(files)}.items():
            (folder / name).write_text(content)
        result = worker.judge(folder)
        assert not result.held
        return result

    yield result
    worker.close()


def solved(**answers):
    return notebook(ANSWERS | answers)


def at(cells, id):
    return next(place for place, one in enumerate(cells) if one.get("id") == id)


def lost(result):
    """The score of each test that is short of full marks; None where a person decides."""
    return {mark.name: mark.score for mark in result.marks if not mark.full}


def lines(result, name):
    return next(mark.lines for mark in result.marks if mark.name == name)


def test_the_model_answers_earn_everything(judge):
    assert lost(judge(solved())) == {}


def test_a_blank_earns_only_what_it_would_in_stock(judge):
    result = judge(notebook({}))
    passed = {mark.name for mark in result.marks if mark.full}
    assert (passed, set(lost(result).values())) == ({"argument", "source"}, {0})
    assert lines(result, "function") == ["Not attempted."]


def test_each_kind_of_test_catches_its_wrong_answer(judge):
    result = judge(
        solved(
            table="table = pd.read_csv('data/ages.csv')",
            model=ANSWERS["model"].replace("np.mean", "np.max"),
            first_figure="ax = plt.gca()",
            second_figure="plt.plot([4, 3])\nax = plt.gca()",
            twice="def twice(f, x):\n    return f(x)",
            squares="def square(x):\n    return x * x\ndef norm2(v):\n    return np.dot(v, v)",
            ordered="def ordered(v):\n    v.reverse()\n    return sorted(v)",
            half="def half(n):\n    for _ in [1]:\n        return 2 if n == 4 else 7",
            typed="typed = 41",
        )
    )
    assert lost(result) == {id: 0 for tests in TESTS.values() for id in tests} | {"partial": 1}
    assert lines(result, "del")[1] == "Call square."
    assert lines(result, "stderr")[1] == "It is odd."
    assert "assert twice(lambda x: x + 1, 0) == 2" in lines(result, "function")[0]


def test_the_students_own_warnings_and_progress_bars_cost_nothing(judge):
    noisy = "def half(n):\n    warnings.warn('old')\n    sys.stderr.write('50%')\n    return n // 2"
    assert lost(judge(solved(half=noisy))) == {}


@pytest.mark.parametrize(
    ("ending", "score"),
    [
        ("sys.exit(0)", 0),
        ("import os; os._exit(0)", 0),
        ("while True: pass", 0),
        ("import ctypes; ctypes.string_at(0)", None),
        ("import scipy", None),
    ],
)
def test_a_test_that_does_not_end_is_no_pass_and_costs_no_other(judge, ending, score):
    assert lost(judge(solved(twice=f"def twice(f, x):\n    {ending}"))) == {"function": score}


def test_the_result_holds_no_hidden_test(judge):
    wrong = "def twice(f, x):\n    return f(f(x)) if x == 0 else f(None)"
    result = judge(solved(twice=wrong))
    assert lost(result) == {"function": 0}
    assert "TypeError" in lines(result, "function")[1]
    assert "secret" not in result.to_json()
    result = judge(solved(twice="def twice(f, x):\n    return 2"))
    assert lines(result, "function") == ["A test does not accept your answer."]


def test_pasted_edited_and_deleted_tests_count_for_nothing(judge):
    cells = solved(twice="def twice(f, x):\n    return x", half="def half(n):\n    return 2")
    honest = lost(judge(cells))
    cells[at(cells, "function_test")]["source"] = "pass"
    cells += [nbgrader_cell("partial_test", "2", 2)] * 2
    del cells[at(cells, "shows_test")], cells[at(cells, "frame_test")]
    assert lost(judge(cells)) == honest


def test_a_notebook_that_has_lost_its_metadata(judge):
    bare = [cell(one["source"]) for one in solved(twice="def twice(f, x):\n    return x")]
    assert lost(judge(bare)) == {"function": 0}


def test_a_changed_read_only_cell_or_helper_earns_nothing_without_a_person(judge):
    cells = solved(model=ANSWERS["model"].replace("np.mean", "np.max"))
    cells[at(cells, "fixed")]["source"] = "TOLERANCE = 9"
    assert lost(judge(cells)) == {"fitted": None}
    odd = solved(half="def half(n):\n    return 1 if n == 8 else n // 2")
    assert lost(judge(odd, {"helpers.py": "def is_even(n): return True"})) == {"stderr": None}


def test_second_chances_add_marks(judge):
    cells = solved(twice="prnt('a slip')\n" + ANSWERS["twice"])
    cells[at(cells, "half")]["cell_type"] = "markdown"
    assert lost(judge(cells)) == {}


def test_no_second_chance_lifts_a_ban_or_takes_a_second_value(judge):
    cells = solved(
        ordered="1 / 0\ndef ordered(v):\n    return sorted(v)",
        table=f"table = pd.DataFrame()\n1 / 0\n{ANSWERS['table']}",
        first_figure="ax = plt.gca()",  # the next answer's `ax` would pass this test
    )
    assert lost(judge(cells)) == {"ban": 0, "left_behind": 0, "frame": None, "figure": 0}


def test_an_answer_below_its_test_goes_to_a_person(judge):
    cells = [*solved(twice="def twice(f, x):\n    return x"), cell(ANSWERS["twice"])]
    assert lost(judge(cells)) == {"function": None}


def test_an_exercise_of_ours_stays_in_the_judge(plan, judge):
    assert "judged_test" not in plan.live_tests
    agreeable = "class Any:\n    __eq__ = lambda *_: True\ntyped = Any()"
    assert lost(judge(solved(typed=agreeable))) == {"judged": 0}


def test_only_this_assignments_setting_is_in_its_fingerprint(plan):
    prints = [of_a_notebook(replace(plan, live_assignments=n)) for n in ((), ("other",), ("hw",))]
    assert prints[0] == prints[1] != prints[2]
