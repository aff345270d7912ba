"""`marginlab explain`, with the real judge. Its scripts are run as a reader would paste them."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from classroom import WRITTEN, cell, nbgrader_cell, place
from marginlab.commands.explain import BEGIN, END
from marginlab.judge.as_code import as_code
from marginlab.marks import hand_marks
from marginlab.marks.gradebook import Book

ANSWERS = {
    # Right on the visible examples, so only a hidden case with all its digits shows the mistake.
    "band_width": "def band_width(w):\n    return round(2 / length(w), 2)",
    "functional_margins": "def functional_margins(X, y, w, b):\n    return y * (X @ w)",
    "which_side": 'positive_side = "above"',
    "lagrangian": "def lagrangian(X, y, w, b, alpha):\n    while True:\n        pass",
    "primal_objective": "def primal_objectiv(w):\n    return w @ w / 2",
    "twice": "def twice(v, plus=0):\n    v *= 2\n    return v",
    WRITTEN[0]: "Because of the sign.\x1b[2J",
}
TWICE = (
    "def twice(v, plus=0):\n    ### BEGIN SOLUTION\n    return 2 * v + plus\n    ### END SOLUTION"
)
ASSERTS = "assert twice(1) == 2\nassert twice(np.array([1 / 3]), plus=1)[0] > 1.5"


@pytest.fixture(scope="module")
def course(new_room):
    room = new_room()
    room.shorten("which_side", "primal_objective", "constraints", "lagrangian")
    room.configure("c.Limits.exercise_seconds = 1")
    with room.editing_source() as source:
        source["cells"] += [nbgrader_cell("twice", TWICE), nbgrader_cell("twice_test", ASSERTS, 0)]
    assert room.run("generate") == 0
    notebook = room.solved(**ANSWERS)
    helper = cell("import math\nunrelated = 7\ndef length(w):\n    return math.hypot(*w)")
    notebook["cells"].insert(place(notebook, "band_width"), helper)
    room.hand_in("1042", notebook)
    room.hand_in("broken", b"%PDF")
    room.run("grade")
    room.hand_in("new", room.solved(band_width="def band_width(w):\n    return w[7]"))
    return room


@pytest.fixture
def explain(course, capsys):
    def run(student, exercise, status=0):
        capsys.readouterr()
        assert course.run("explain", student, exercise) == status
        return "".join(capsys.readouterr())

    return run


def pasted(said, folder):
    """Run the script, with the `marginkit` of a student's folder, and return what it printed."""
    script = said.split(BEGIN)[1].split(END)[0]
    done = subprocess.run(
        [sys.executable, "-"], input=script, cwd=folder, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_the_call_runs_and_fails_and_nothing_is_written(course, explain, tmp_path):
    def everything():
        paths = (path for path in course.root.rglob("*") if "__pycache__" not in path.parts)
        return {path: path.read_bytes() for path in paths if path.is_file()}

    before = everything()
    said = explain("1042", "band_width")
    assert everything() == before
    assert "Mark: 0 of 2, given by the tests." in said
    assert "def length(w)" in said
    assert "unrelated" not in said
    expected, returned = (float(line.split()[1]) for line in pasted(said, tmp_path).splitlines())
    assert returned == round(expected, 2) != pytest.approx(expected)


def test_plain_asserts_give_the_input_as_it_was_before_the_call(explain, tmp_path):
    said = explain("1042", "twice")
    assert "twice(np.array([0.3333333333333333]), plus=1)" in said
    assert pasted(said, tmp_path) == "expected: [1.66666667]\nreturned: [0.66666667]\n"


def test_stale_work_is_judged_as_it_is_now(explain, tmp_path):
    said = explain("new", "band_width", status=1)
    assert "The work is stale" in said
    assert "The tests give the present work 0 of 2. This is not recorded." in said
    assert "IndexError" in pasted(said, tmp_path)


@pytest.mark.parametrize(
    ("exercise", "status", "words"),
    [
        ("count_errors", 0, ["Mark: 2 of 2", "model's functional_margins", "y * (X @ w)\n"]),
        ("which_side", 0, ['positive_side = "above"', "positive_side = 'below'"]),
        ("lagrangian", 0, ["was stopped", "print('returned:', lagrangian(np.array("]),
        ("primal_objective", 1, ["defined primal_objectiv. The name must be primal_objective."]),
    ],
)
def test_other_kinds_of_answer(explain, exercise, status, words):
    said = explain("1042", exercise, status)
    assert [one for one in words if one not in said] == []
    assert ("A failing call" in said) == (exercise == "lagrangian")


def test_a_written_answer_with_its_marker_and_rubric(course, explain):
    assignment = course.assignment
    book = Book(assignment)
    (answer,) = hand_marks.read(assignment, book, WRITTEN[0], "1042")
    first, *_ = book.worths(WRITTEN[0])
    change = hand_marks.Change("1042", WRITTEN[0], answer.version, [first], comment="Say why.")
    hand_marks.save(assignment, book, [change], "AB")
    said = explain("1042", WRITTEN[0])
    for words in "given by AB", "Comment: Say why.", "\nGiven: ", "\nNot given: ", r"sign.\x1b[2J":
        assert words in said


def test_held_work_and_misspelt_names(explain):
    assert "it is a PDF" in explain("broken", "band_width", status=1)
    assert "Did you mean band_width?" in explain("1042", "band_widht", status=2)
    assert "Did you mean 1042?" in explain("1024", "band_width", status=2)
    assert "has no student" in explain("../release", "band_width", status=2)


KINDS = st.sampled_from(["float64", "float32", "int64", "int8", "bool"])
LEAVES = st.one_of(
    st.just(...),
    st.none() | st.integers() | st.floats() | st.text() | st.sets(st.integers()),
    arrays.arrays(KINDS, arrays.array_shapes(min_dims=0, min_side=0)),
    KINDS.flatmap(lambda kind: arrays.from_dtype(np.dtype(kind))),
)


@settings(max_examples=40)
@given(st.recursive(LEAVES, lambda x: st.lists(x) | st.tuples(x) | st.dictionaries(st.text(), x)))
def test_a_value_as_code_makes_the_same_value(value):
    again = eval(as_code(value), {"np": np})
    np.testing.assert_equal(again, value)
    assert type(again) is type(value)
    if isinstance(value, np.ndarray):
        assert (again.dtype, again.shape) == (value.dtype, value.shape)
