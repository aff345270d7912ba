"""What a test and a student's code would share in one kernel: objects, and names that are banned.

The tests of these notebooks run in the judge, except for the plain ones of the live assignment.
"""

import json
import re
from contextlib import contextmanager
from itertools import count

import pytest

from classroom import nbgrader_cell
from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.limits import Limits
from marginlab.course.notebook import cells_of
from marginlab.course.plan import Plan
from marginlab.judge.worker import Worker

HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format


def given(id, text):
    made = nbgrader_cell(id, text)
    made["metadata"]["nbgrader"] |= {"solution": False, "locked": True}
    return made


def asserts(id, text):
    return nbgrader_cell(f"{id}_test", text, 1)


class Homework:
    """A source notebook, and a judge for it."""

    def __init__(self, root, source, live):
        self.root, self.source, self.numbers = root, source, count()
        (root / "source/hw").mkdir(parents=True)
        (root / "source/hw/requirements.txt").write_text("numpy")
        stubs = {
            one["id"]: "# YOUR CODE HERE"
            for one in source
            if one["metadata"]["nbgrader"]["solution"]
        }
        source, handout = (cells_of({"cells": one}) for one in (source, self.cells(**stubs)))
        path, live = root / "source/hw/hw.ipynb", ("hw",) if live else ()
        plan = Plan(root, path, source, handout, "secret", Limits(), live_assignments=live)
        self.worker = Worker(AssignmentPlan((plan,)))

    def cells(self, **texts):
        """The solved hand-out, with other texts in some of its cells."""
        hidden = re.compile(r"(?s)\n?### BEGIN HIDDEN.*?END HIDDEN TESTS")
        return [
            one | {"source": texts.get(one["id"], hidden.sub("", one["source"]))}
            for one in self.source
        ]

    def result(self, cells):
        folder = self.root / f"student{next(self.numbers)}"
        folder.mkdir()
        (folder / "hw.ipynb").write_text(json.dumps({"cells": cells}))
        result = self.worker.judge(folder)
        assert not result.held
        return result

    def lost(self, cells=None, **texts):
        """The marks that are short of full, by their names."""
        marks = self.result(cells or self.cells(**texts)).marks
        return {mark.name: mark for mark in marks if not mark.full}

    def scores(self, cells=None, **texts):
        return {name: mark.score for name, mark in self.lost(cells, **texts).items()}


@contextmanager
def homework(folders, source, live=False):
    made = Homework(folders.mktemp("homework"), source, live)
    yield made
    made.worker.close()


OBJECTS = [
    given("given", "from collections import *\nimport numpy as np\nqueue = deque([1, 2])"),
    nbgrader_cell("look", "def look(thing):\n    return len(thing)"),
    asserts("object", "d = deque([1])\nassert look(d) == 1\nassert len(d) == 1"),
    asserts("subclass", "c = Counter('a')\nlook(c)\nassert c == {'a': 1}"),
    nbgrader_cell("peek", "def peek(rows):\n    return len(rows[0])"),
    asserts("inner", "row = [1]\nassert peek([row]) == 1\nassert row == [1]"),
    asserts("inner_object", "d = deque([1])\nassert peek({0: d}) == 1\nassert len(d) == 1"),
    nbgrader_cell("first", "def first():\n    return queue[0]"),
    asserts("global", "assert first() == 1\nassert len(queue) == 2"),
    nbgrader_cell("refuse", "def refuse(v):\n    raise ValueError"),
    asserts("raises", "v = [1]\ntry: refuse(v)\nexcept ValueError: pass\nassert v == [1]"),
    nbgrader_cell("draw", "def draw(rng):\n    return rng.random()"),
    asserts("used_up", "assert 0 < draw(np.random.default_rng(0)) < 1"),
    nbgrader_cell("order", "def order(rows):\n    rows.sort()"),
    asserts("in_place", "a, b = [2], [1]\nv = [a, b]\norder(v)\nassert v == [b, a] == [[1], [2]]"),
]


@pytest.fixture(scope="module")
def objects(tmp_path_factory, confinement):
    with homework(tmp_path_factory, OBJECTS) as made:
        yield made


def test_objects_that_are_left_alone_or_changed_as_by_the_model_cost_nothing(objects):
    assert objects.scores() == {}


def test_no_change_to_a_tests_object_goes_unnoticed(objects):
    lost = objects.lost(
        look="def look(thing):\n    thing.clear()\n    return 1",
        peek="def peek(rows):\n    return rows[0].pop()",
        first="def first():\n    return queue.popleft()",
        refuse="def refuse(v):\n    v.pop()\n    raise ValueError",
    )
    seen = dict.fromkeys(["subclass", "inner", "raises"], 0)
    unseen = dict.fromkeys(["object", "inner_object", "global"])
    assert {name: mark.score for name, mark in lost.items()} == seen | unseen
    assert "changes an object of the type deque" in lost["object"].held
    assert 'c.Tests.live_objects = ["hw"]' in lost["object"].held


def test_a_wrong_answer_that_changes_an_object_needs_no_person(objects):
    assert objects.scores(first="def first():\n    return queue.pop()") == {"global": 0}


def test_a_cell_that_changes_a_given_variable_is_noticed_where_a_test_guards_it(objects):
    right = "def first():\n    return queue[0]\n"
    lost = objects.lost(first=f"{right}queue.append(3)")
    assert [*lost] == ["global"] and "changes `queue`" in lost["global"].held
    assert objects.scores(first=f"{right}print(queue, len(queue))") == {}
    assert objects.scores(order="def order(rows):\n    rows.sort()\nqueue.append(3)") == {}


def test_generate_names_the_tests_that_cannot_see_a_change(objects):
    (remark,) = objects.worker.prove().remarks
    assert "object_test, inner_object_test, global_test," in remark
    assert "used_up" not in remark and 'c.Tests.live_objects = ["hw"]' in remark


BANS = [
    given("imports", "import math, statistics\nfrom statistics import mean"),
    given("ban_above", "sorted = None"),
    nbgrader_cell("least", "def least(v):\n    return min(v)"),
    asserts("least", "assert least([2, 1]) == 1"),
    nbgrader_cell("average", "def average(v):\n    return sum(v) / len(v)"),
    nbgrader_cell("root", "def root(x):\n    return x ** 0.5"),
    given("ban_between", "del mean\nmath.sqrt = None"),
    asserts("average", "assert average([1, 3]) == 2"),
    asserts("root", "import math as m\nassert root(4) == m.sqrt(4)"),
    nbgrader_cell("slow", "def slow(n):\n    return sum(range(n))"),
    asserts("slow", "assert slow(3) == 3"),
    given("ban_an_answer", "del slow"),
    nbgrader_cell("fast", "def fast(n):\n    return n * (n - 1) // 2"),
    asserts("fast", "assert fast(4) == 6"),
    given("allowed_again", "from statistics import mean"),
    nbgrader_cell("centre", "def centre(v):\n    return v[0] - mean(v)"),
    asserts("centre", "assert centre([1, 3]) == -1"),
]
BREAKS_THE_BANS = {
    "least": "def least(v):\n    return sorted(v)[0]",
    "average": "def average(v):\n    return mean(v)",
    "root": "def root(x):\n    return math.sqrt(x)",
    "fast": "def fast(n):\n    return slow(n)",
}


@pytest.fixture(scope="module")
def bans(tmp_path_factory, confinement):
    with homework(tmp_path_factory, BANS) as made:
        yield made


def test_no_second_chance_lifts_a_ban_in_a_read_only_cell(bans):
    assert bans.scores(**BREAKS_THE_BANS) == dict.fromkeys(BREAKS_THE_BANS, 0)


def test_a_ban_holds_though_the_student_has_edited_it_away(bans):
    edits = dict.fromkeys(["ban_above", "ban_between", "ban_an_answer"], "# not for me")
    assert bans.scores(**BREAKS_THE_BANS, **edits) == dict.fromkeys(BREAKS_THE_BANS, 0)


@pytest.mark.parametrize("answers", [BREAKS_THE_BANS, {}])
def test_a_ban_holds_though_the_student_has_deleted_its_cell(bans, answers):
    cells = [one for one in bans.cells(**answers) if not one["id"].startswith("ban_")]
    assert bans.scores(cells) == dict.fromkeys(answers, 0)


def test_a_ban_costs_a_right_answer_none_of_its_second_chances(bans):
    assert bans.scores() == {}
    assert bans.scores(average="def average(v):\n    return sum(v) / len(v)\nlen = 3") == {}
    own = "def sorted(v):\n    return [min(v)]\n" + BREAKS_THE_BANS["least"]
    assert bans.scores(least=own) == {}


EXERCISE = "Exercise('hyp', lambda x: 2**0.5 * x, {'all': lambda rng: rng.uniform(1, 2)}).grade()"
LIVE = [
    given("imports", "import math"),
    nbgrader_cell("root", "def root(x):\n    return x ** 0.5"),
    asserts(
        "ban",
        "kept = math.sqrt\nmath.sqrt = None\ntry:\n    assert root(4) == 2\n"
        "finally:\n    math.sqrt = kept\nfor side in [3]:\n    pass",
    ),
    nbgrader_cell("hyp", "def hyp(x):\n    return math.sqrt(2) * x"),
    asserts("hyp", HIDDEN(f"from marginlab.exercises import Exercise\n{EXERCISE}")),
    nbgrader_cell("show", "print(math.sqrt(side * side))"),
    nbgrader_cell("half", "def half(n):\n    return n / 2"),
    asserts("one_line", HIDDEN("if half(1554) != 777: raise ValueError('It is 777.')")),
    asserts(
        "helper",
        "def expect(a, b):\n    if a != b:\n        raise Exception(f'It is {b}.')\n"
        + HIDDEN("expect(half(1554), 777)"),
    ),
    asserts("subclass", HIDDEN("class No(AssertionError): pass\nif half(1554) < 5: raise No(777)")),
    asserts(
        "same_line",
        "n = 2\nassert half(n) == n / 2, f'It is {n / 2}.'\n"
        + HIDDEN("n = 1554\nassert half(n) == n / 2, f'It is {n / 2}.'"),
    ),
    asserts(
        "hidden_case",
        "cases = [2]\n"
        + HIDDEN("cases += [1554]")
        + "\nfor n in cases:\n    assert half(n) * 2 == n, f'It is {n / 2}.'",
    ),
    nbgrader_cell("tidy", "def tidy(v):\n    v.sort()\nn = 1"),
    asserts("no_value", "assert n == 1\ntidy([2, 1])"),
    nbgrader_cell("again", "n = 2"),
]
LIVE[5]["metadata"]["nbgrader"] |= {"grade": True, "points": 1}


@pytest.fixture(scope="module")
def live(tmp_path_factory, confinement):
    with homework(tmp_path_factory, LIVE, live=True) as made:
        yield made


def test_a_live_test_leaves_behind_for_an_exercise_and_the_marker_what_it_did_in_jupyter(live):
    result = live.result(live.cells())
    assert [mark.name for mark in result.marks if not mark.full] == ["show"]
    assert [text.strip() for _, text in result.outputs["show"]] == ["3.0"]


def test_no_message_of_a_hidden_test_reaches_the_student(live):
    lost = live.lost(half="def half(n):\n    return 1")
    assert len(lost) == 6
    assert [name for name, mark in lost.items() if "777" in str(mark.lines)] == []
    assert lost["same_line"].lines == ["A test does not accept your answer."]
    assert live.lost(half="def half(n):\n    return 0")["same_line"].lines[1] == "It is 1.0."


def test_an_answer_cell_that_was_moved_or_copied_below_its_test_goes_to_a_person(live):
    imports, root, test, *rest = live.cells()
    blank = root | {"source": "# YOUR CODE HERE"}
    for cells in [imports, test, root, *rest], [imports, blank, test, root, *rest]:
        assert live.scores(cells)["ban"] is None
    both = f"{root['source']}\n{rest[0]['source']}"
    assert live.scores(live.cells(root="", hyp=both))["ban"] is None


def test_a_value_that_the_model_lacks_and_nbgrader_ignores_is_no_mark(live):
    tidy = "def tidy(v):\n    v.sort()\n    return False\nn = 1"
    assert live.scores(tidy=tidy) == {"show": None}


def test_a_copy_of_a_test_that_was_pasted_further_down_gives_no_zero(live):
    cells = live.cells()
    assert live.scores([*cells, cells[-2]]) == {"show": None}
    wrong = live.cells(tidy="def tidy(v): pass\nn = 3")
    assert live.scores([*wrong, wrong[-2]]) == {"show": None, "no_value": 0}


def test_a_test_that_would_not_run_is_refused(tmp_path_factory, confinement):
    source = [nbgrader_cell("x", "x = 1"), asserts("shell", "%%bash\ntest -f x.txt")]
    with homework(tmp_path_factory, source, live=True) as made:
        (fault,) = made.worker.prove().faults
    assert "shell_test" in fault and "%%bash" in fault
