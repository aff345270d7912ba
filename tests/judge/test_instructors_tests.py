"""Test cells with plain asserts, and test cells with bugs."""

import pytest

from classroom import cell, nbgrader_cell

MODEL = """
def double(x, times=2):
    if x is None:
        raise ValueError("nothing")
    return np.asarray(x) * times
"""
TESTS = {
    "asserts": "assert double(2) == 4, 'Two doubled is four.'\nassert double(1, times=3) == 3",
    "arrays": "assert np.allclose(double([1.0, 2.0]) - [2, 4], 0)",
    "raises": "try:\n    double(None)\nexcept ValueError:\n    pass\nelse:\n    assert False",
    "partial": "np.float64(1 + int(np.all(double(3) == 6)))",
    "boolean": "np.array_equal(double([3]), [6])",
    "variable": "assert typed == 42",
    "bug_on_wrong_answers": "if not np.array_equal(double(5), 10):\n    misspelt()",
    "nan_on_wrong_answers": "2 if np.array_equal(double(5), 10) else np.nan",
    "pytest": "import pytest\nwith pytest.raises(ValueError):\n    double(None)",
    "free": "assert np.all(double(0) == 0)",
}
MORE = """
def middle(): return sorted(scores)[1]
def upto(n): return list(range(n))
def noise(seed): return np.random.rand() if seed is None else np.random.default_rng(seed).random()
"""
HEAD = "from marginlab.exercises import *\n"
OTHER_TESTS = {
    "of_a_module": "import cases\nassert double(cases.X).tolist() == [2, 4]",
    "no_view": "x = np.ones(3)\ndouble(x, 1)[:] = 0\nassert x.all()",
    "our_list": "assert middle() == 2\nassert scores == [3, 1, 2]",
    "a_list": "assert isinstance(upto(2), list)",
    "any_iterable": "assert list(upto(2)) == [0, 1]",
    "own_seed": "assert noise(1) == noise(1) != noise(2)",
    "our_seed": "np.random.seed(0)\nassert abs(noise(None) - 0.5488) < 1e-4",
    "unchanged": "x = np.ones(2)\ndouble(x=x)\nassert x.tolist() == [1, 1]",
    "new_array": "x = np.ones(2)\nassert double(x, 1) is not x",
    "leaves_a_name": "kept = double(4)\nassert kept > 0",
    "uses_that_name": "assert kept == 8",
    "own_choice": HEAD + "Typed('own_choice', [Part('twice', 2 * chosen)]).grade()",
    "one_name": HEAD
    + "Exercise('double', lambda x: 2 * x, {'large': lambda rng: rng.uniform(1, 2)}).grade()\n"
    + "Exercise('double', lambda x: 2 * x, {'small': lambda rng: rng.uniform(-2, -1)}).grade()",
}
BROKEN = {
    "zero": "np.float64(0.0)",
    "false": "False",
    "nan": "float('nan')",
    "negative": "-1",
    "too_much": "7",
    "typo": "assert doubel(2) == 4",
    "syntax": "assert (",
    "crash": "1 / 0",
    "wrong": "assert double(2) == 5",
    "leaves": "raise SystemExit",
}


@pytest.fixture(scope="module")
def own(new_short_room, bench_for):
    room = new_short_room()
    with room.editing_source() as source:
        ours = nbgrader_cell("scores", "scores = [3, 1, 2]")
        ours["metadata"]["nbgrader"] |= {"solution": False, "locked": True}
        source["cells"] += [
            ours,
            nbgrader_cell("double", MODEL + MORE + "typed = 42\nchosen, twice = 1, 2"),
        ]
        for name, code in (TESTS | OTHER_TESTS | BROKEN).items():
            source["cells"] += [nbgrader_cell(f"{name}_test", code, 2 * (name != "free"))]
    (room.assignment.path("source") / "cases.py").write_text(
        "import numpy\nX = numpy.array([1, 2])"
    )
    bench = bench_for(room)

    def marks(answer, *later):
        notebook = bench.solved()
        notebook["cells"] += [ours, nbgrader_cell("double", answer), *later]
        return {mark.name: mark for mark in bench.judge(notebook).marks}

    return marks


def scores(marks):
    return [marks[name].score for name in TESTS]


def test_a_right_answer(own):
    assert scores(own(MODEL + "typed = 42.0")) == [2, 2, 2, 2, 2, 2, 2, 2, 2, 0]


def test_a_wrong_answer_gets_the_tests_message_and_none_of_its_code(own):
    marks = own("def double(x, times=2): return np.asarray(x or 0) * 3\ntyped = 41")
    assert scores(marks) == [0, 0, 0, 1, 0, 0, None, None, 0, 0]
    assert marks["asserts"].lines == ["double(2) returned 6.", "Two doubled is four."]
    assert "bug_on_wrong_answers_test is at fault" in marks["bug_on_wrong_answers"].held


def test_none_and_exceptions_are_the_students_fault(own):
    assert own("def double(x, times=2): print(x)")["arrays"].score == 0
    assert own("def double(x, times=2): return [x, x, x]")["arrays"].score == 0
    raising = own("def double(x, times=2):\n    return {}[x[0]]")["arrays"]
    assert raising.lines == [
        "double([1.0, 2.0]) raised KeyError: 1.0 (in your line `return {}[x[0]]`)."
    ]


def test_a_blank_never_falls_back_on_the_model_answer(own):
    marks = own("")
    assert scores(marks) == [0] * len(TESTS)
    assert marks["asserts"].lines == ["Not attempted."]


def test_a_broken_test_holds_its_own_mark_and_no_other(own):
    marks = own(MODEL)
    for name in BROKEN:
        assert marks[name].score is None
        assert f"{name}_test is at fault" in marks[name].held
    assert marks["band_width"].full


def test_a_test_sees_what_a_function_does_to_its_arguments(own):
    assert own(MODEL)["unchanged"].full
    marks = own("def double(x, times=2):\n    x *= times\n    return x")
    assert (marks["unchanged"].score, marks["new_array"].score) == (0, 0)
    assert "changes its arguments" in marks["unchanged"].lines[-1]


def test_a_name_that_one_test_leaves_for_another_comes_from_this_student(own):
    assert own(MODEL)["uses_that_name"].full
    marks = own("def double(x, times=2): return x * 3")
    assert (marks["leaves_a_name"].score, marks["uses_that_name"].score) == (2, 0)


def test_a_record_may_hold_a_value_that_the_student_chose(own):
    assert own("chosen, twice = 5, 10")["own_choice"].full
    assert own("chosen, twice = 5, 2")["own_choice"].score == 0
    assert own("twice = 2")["own_choice"].lines == ["Not attempted."]


def test_two_exercises_of_one_name_each_have_their_own_cases(own):
    assert own(MODEL)["one_name"].full
    assert own("def double(x, times=2): return abs(x) * 2")["one_name"].score == 1


def test_one_students_changes_to_a_tests_data_do_not_reach_the_next(own):
    assert own("def double(x, times=2):\n    x *= times\n    return x")["of_a_module"].full
    assert own(MODEL)["of_a_module"].full


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("no_view", "def double(x, times=2): return x[1:]"),
        ("our_list", "def middle():\n    scores.sort()\n    return scores[1]"),
        ("a_list", "def upto(n): return range(n)"),
        ("own_seed", "def noise(seed): return np.random.default_rng().random() + (seed or 0)"),
        ("own_seed", "def noise(seed): return np.random.rand() + (seed or 0)"),
        ("our_seed", "def noise(seed): return np.random.default_rng(seed).random()"),
    ],
)
def test_a_test_notices_what_it_would_in_a_kernel(own, name, wrong):
    assert own(MODEL + MORE)[name].full
    assert own(MODEL + MORE + wrong)[name].score == 0


def test_an_object_that_a_test_cannot_look_into_goes_to_a_person(own):
    mark = own("def upto(n): yield from range(n)")["any_iterable"]
    assert (mark.score, "cannot look into" in mark.held) == (None, True)


def test_a_name_that_is_reused_after_its_test_goes_to_a_person(own):
    mark = own("typed = 42", nbgrader_cell("variable_test", "", 2), cell("typed = 7"))["variable"]
    assert (mark.score, "two values: 7, and 42" in mark.held) == (None, True)
