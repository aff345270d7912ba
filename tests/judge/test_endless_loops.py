"""A loop whose state repeats is stopped at once, and no loop that ends is ever taken for one."""

import sys
import textwrap
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench import loops
from marginkit.sentences import Say
from marginlab.sandbox.endless import Tracer, loops_in
from marginlab.sandbox.process import Sandbox, Stopped


class Halt(BaseException):
    pass


def run(code, proves=True, most_lines=2000):
    """Run code with all its loops watched. Return "ended", "proved" or "ran on"."""
    lines = 0

    def stop(cause):
        raise Halt("proved")

    def on_call(frame, event, arg):
        tracers = {}

        def on_line(frame, event, arg):
            nonlocal lines
            if (lines := lines + 1) > most_lines:
                raise Halt("ran on")
            for loop in loops_in(code) if proves else ():
                if frame.f_lineno in loop.lines and loop not in tracers:
                    tracers[loop] = Tracer([loop], stop)
            for loop, tracer in list(tracers.items()):
                tracer(frame, event, arg)
                if not tracer.seen:
                    del tracers[loop]
            return on_line

        return on_line if frame.f_code.co_filename == "<loops>" else None

    compiled, before = compile(code, "<loops>", "exec"), sys.gettrace()
    sys.settrace(on_call)
    try:
        with suppress(Exception):
            exec(compiled, {"np": np})
    except Halt as halt:
        return str(halt)
    finally:
        sys.settrace(before)
    return "ended"


@pytest.fixture(autouse=True)
def undisturbed(monkeypatch):
    """The test run has threads of its own."""
    monkeypatch.setattr("marginlab.sandbox.endless._may_be_interrupted", lambda: False)


ENDLESS = [
    "while True:\n    pass",
    "x = 1\nwhile x: pass",
    "while True:\n    continue",
    "x = float('nan')\nwhile x != 0: x = x + x",
    "a = np.ones(3)\nwhile a.any(): a = -a",
    "n, xs = 0, []\nwhile True:\n    n = n + 1\n    xs.append(0)\n    print(f'{n}', len(xs))",
    "n = 0\nwhile True:\n    n += 1\n    if n % 10 == 0: print(n)",
    "def f(x):\n    import math\n    return math.sqrt(x)\nx = 1\nwhile x: x = f(x)",
    "def f(x):\n    n = 0\n    while True:\n        n += 1\n        if x: return x, n + 1\nf(0)",
]
ENDING = [
    "n = 0\nwhile n < 50: n += 1",
    "xs = []\nwhile len(xs) < 50: xs.append(0)",
    "xs = ys = []\nwhile len(ys) < 50: xs.append(0)",
    "a = np.zeros(2)\nview = a[:1]\nwhile a[0] < 50: view += 1",
    "n, xs = 0, []\nwhile True:\n    n += 1\n    xs.append(n)\n    if xs.pop() > 50: break",
    "it = iter(range(50))\nwhile next(it, None) is not None: pass",
    "pop = list(range(50)).pop\nwhile pop(): pass",
    "np.random.seed(0)\nwhile np.random.rand() > 0.01: pass",
    "from numpy.random import rand, seed\nseed(0)\nwhile rand() > 0.01: pass",
    "rng = np.random.default_rng(0)\nwhile rng.uniform() > 0.01: pass",
    "def f():\n    from random import uniform\n    return uniform(0, 1)\nwhile f() > 0.05: pass",
    "n = 0\ndef done(): return n > 50\nwhile not done(): n += 1",
    "n = 0\nwhile globals()['n'] < 50: n += 1",
    "def f(xs=[]):\n    xs.append(0)\n    return len(xs)\nwhile f() < 50: pass",
    "def f():\n    f.n += 1\n    return f.n\nf.n = 0\nwhile f() < 50: pass",
    "def f():\n    n = 0\n    done = lambda: n > 50\n    while not done(): n += 1\nf()",
    "class A: n = 0\na = A()\nwhile a.n < 50: a.n += 1",
    "def ones():\n    while True: yield 1\nlist(zip(range(50), ones()))",
    "for _ in range(50):\n    go = True\n    while go: go = False",
    "while sum([0 for _ in [0] * 50]): pass",
    "xs, k = [0] * 50, 0\nwhile True:\n    print(xs[k])\n    k += 1",
    """
    def f():
        n = 0
        while True:
            try:
                return 1 / (n // 50)
            except ZeroDivisionError:
                n += 1
    f()
    """,
]


@pytest.mark.parametrize("code", ENDLESS)
def test_a_loop_whose_state_repeats_is_proved_endless(code):
    assert run(code) == "proved"


@pytest.mark.parametrize("code", ENDING)
def test_a_loop_with_a_hidden_state_is_left_to_end(code):
    assert run(textwrap.dedent(code), most_lines=10**5) == "ended"


LINES = """
    a += 1 | a = a + 1 | b = (b + 1) % 3 | b = a // 9 | a = 0 | xs.append(a) | xs.append(0)
    print(a, len(xs)) | if a % 2 == 0: print(b) | if a > 20: break | if b == 2: break
    if len(ys) > 20: break | ys = xs | ys = list(xs) | xs = [] | b = peek() | if b: continue
    if xs and xs.pop() > 20: break | print(1 / (a - 20)) | if a == 20: return b, a
"""


@settings(max_examples=200)
@given(st.lists(st.sampled_from(LINES.strip().replace("\n", "|").split("|")), min_size=1))
def test_no_loop_that_ends_is_proved_endless(lines):
    start = "def f():\n a, b, xs, ys = 0, 0, [], []\n peek = lambda: a // 9\n while True:\n"
    code = start + "".join(f"  {line.strip()}\n" for line in lines[:6]) + "f()"
    if run(code, proves=False, most_lines=500) == "ended":
        assert run(code, most_lines=500) == "ended"


def test_an_alarm_may_end_a_loop(bench):
    body = """import signal
    def ring(*args): raise TimeoutError
    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        while True:
            pass
    except TimeoutError: pass"""
    code = f"def wait():\n    {body}\nwait()\n{bench.model['band_width']}"
    assert bench.judge(bench.solved(band_width=code)).remarks == []


def test_loops_that_are_proved_endless_wait_for_no_limit(room, monkeypatch):
    causes, ask = [], Sandbox.ask

    def noting(*args):
        try:
            return ask(*args)
        except Stopped as stop:
            causes.append(stop.cause)
            raise

    monkeypatch.setattr(Sandbox, "ask", noting)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.chdir(room.root)
    trial = "count_errors(np.eye(2), np.ones(2), -np.ones(2), 0)"
    answers = [(name, code) for name, code, _ in loops.KINDS[room.name].values()]
    with closing(loops.Class(room)) as judge:
        for name, code in [*answers, ("count_errors", loops.COUNT_ERRORS + trial)]:
            _, mark, costs_once = judge.judge(name, code)
            assert (mark.score, costs_once) == (0, True)
            assert "never ends" in mark.lines[0]
    assert all(cause.says(Say.ENDLESS_LOOP) for cause in causes)
