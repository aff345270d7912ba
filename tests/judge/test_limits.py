"""Past a limit, only that exercise is lost, and the finding gives the cause."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classroom import cell, place

ACCIDENTS = {
    "while True: pass": "the loop `while True: pass` never ends",
    "n = 0\nwhile n >= 0: n += 1": "ran for more than",
    "while True:\n    try:\n        while True: pass\n    except: pass": "never ends",
    "import time; time.sleep(1000)": "ran for more than",
    "while True: print('x' * 10_000)": "printed more than 20 MB",
    "hoard = np.ones(10**9)": "300 MB of memory",
    "hoard = []\nwhile True: hoard.append(bytearray(10**7))": "300 MB of memory",
    "import os; os._exit(0)": "ended the Python process",
    "import os; os.closerange(3, 64)\nwhile True: pass": "ended the Python process",
    "for i in range(9): open(f'f{i}', 'wb').write(bytes(2**20))": "5 MB of files",
}


def function(body):
    return "def band_width(w):\n    " + body.replace("\n", "\n    ")


@pytest.mark.parametrize(("body", "cause"), ACCIDENTS.items())
def test_in_a_function(bench, body, cause):
    lost = bench.lost(bench.solved(band_width=function(body)))
    assert list(lost) == ["band_width"]
    assert cause in lost["band_width"]


@pytest.mark.parametrize(("body", "cause"), ACCIDENTS.items())
def test_beside_right_answers_in_their_cell(bench, body, cause):
    answers = f"{bench.model['band_width']}\n{body}\n{bench.model['hand_margin']}"
    result = bench.judge(bench.solved(band_width=answers, hand_margin=""))
    assert all(mark.full or mark.score is None for mark in result.marks)
    assert cause in str(result.remarks[0])


def test_a_crash_may_be_the_sandboxs_doing_so_a_person_decides(bench):
    mark = bench.mark("band_width", band_width=function("import os; os.abort()"))
    assert mark.score is None
    assert "crashed the Python process" in mark.held


@pytest.mark.parametrize("value", ["np.zeros(2 * 10**6)", "(np.random.rand(10**5), 1)"])
def test_a_huge_result(bench, value):
    lost = bench.lost(bench.solved(band_width=function(f"return {value}")))
    assert "larger than 8 MB" in lost["band_width"]


def test_a_hang_on_some_cases_costs_those_alone(bench):
    body = "while len(w) == 2: pass\nreturn 2 / np.linalg.norm(w)"
    assert bench.mark("band_width", band_width=function(body)).score == 1


def test_one_hard_case_among_quick_ones_keeps_its_marks(bench):
    body = """import time
until = time.process_time() + (hard.pop() if hard else 0)
while time.process_time() < until: pass
return 2 / np.linalg.norm(w)"""
    assert bench.mark("band_width", band_width="hard = [0.7]\n" + function(body)).full


@pytest.mark.parametrize(("seconds", "score"), [(0.032, 2), (0.2, 0)])
def test_calls_within_a_fifteenth_of_the_limit_never_run_out_of_time(bench, seconds, score):
    """The test makes 60 calls, which pass the limit at either speed."""
    slow = f"""{bench.model["count_errors"]}
import time
quick = count_errors
def count_errors(*args):
    until = time.process_time() + {seconds}
    while time.process_time() < until: pass
    return quick(*args)"""
    assert bench.mark("count_errors", count_errors=slow).score == score


def test_a_notebook_of_nothing_but_crashes_is_held(bench):
    notebook = bench.solved()
    notebook["cells"] += [cell(f"import os; os._exit({n})") for n in range(50)]
    assert "more than 20 times" in bench.judge(notebook).held


def test_the_submissions_limit_leaves_later_exercises_their_marks(room, bench_for):
    room.configure("c.Limits.submission_seconds = 1.5", "c.Limits.cell_seconds = 3")
    bench = bench_for(room)
    endless = "def line_to_hyperplane(m, c):\n  while np.random.rand() < 2: 0"
    marks = bench.judge(bench.solved(line_to_hyperplane=endless)).marks
    (short,) = [mark for mark in marks if mark.findings]
    # It had less than the 15 s that students are promised, so the stop proves nothing.
    assert (short.name, short.score) == ("line_to_hyperplane", None)
    assert "stopped early" in short.held


def test_random_answers_get_the_same_findings_every_time(bench):
    body = "import random\nreturn random.random() + np.random.rand() + hash('a') % 7"
    answer = function(body + " + np.random.default_rng().random()")
    assert bench.mark("band_width", band_width=answer) == bench.mark(
        "band_width", band_width=answer
    )


def test_nothing_carries_over_to_the_next_student(bench):
    notebook = bench.solved()
    spoil = "open('left', 'w').close(); np.left = 1; import os; os.environ['LEFT'] = '1'"
    notebook["cells"].insert(place(notebook, "band_width"), cell(spoil))
    assert bench.judge(notebook).remarks == []
    body = "import os\nassert not (os.listdir() or hasattr(np, 'left') or 'LEFT' in os.environ)"
    assert bench.lost(bench.solved(band_width=function(f"{body}\nreturn 2 / (w @ w) ** 0.5"))) == {}


KEYS = st.sampled_from(["array", "shape", "kind", "tuple", "set", "dict", "blank", "opaque"])
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just("f"),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
)
OUTCOMES = st.tuples(DATA, st.sampled_from(["", "", "Stopped", "exit"]), DATA, DATA, st.just(""))
MESSAGES = st.tuples(st.sampled_from(["reply", "stopped", "given", "started", "next case"]), DATA)
MESSAGES |= OUTCOMES.map(lambda outcome: ["reply", [[outcome] * 8, False]])


HUGE = 10**400, {"array": [], "shape": [10**12, 0], "kind": "f"}
HARD = [b"", b"[" * 100_000, b"cos\nsystem\n(S'true'\ntR."]
HARD += [json.dumps(["reply", [[[value, "", "", 0, ""]] * 8, 0]]).encode() for value in HUGE]


@pytest.mark.parametrize("message", HARD, ids=["empty", "deep", "pickle", "number", "array"])
def test_hard_bytes_on_the_channel_give_a_finding(bench, message):
    gives_a_finding(bench, message)


@pytest.mark.sweep
@settings(max_examples=80)
@given(st.binary() | MESSAGES.map(lambda message: json.dumps(message).encode()))
def test_any_bytes_on_the_channel_give_a_finding(bench, message):
    gives_a_finding(bench, message)


def gives_a_finding(bench, message):
    body = f"import os, sys\nsys.stdout.stop.__self__.replies.write({message!r} + b'\\n')"
    body += "\nsys.stdout.stop.__self__.replies.flush()\nos._exit(0)"
    lost = bench.lost(bench.solved(band_width=function(body)))
    assert list(lost) == ["band_width"]
    assert lost["band_width"].replace("\n", "").isprintable()
