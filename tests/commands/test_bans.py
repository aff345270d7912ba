"""A test that tries to change what the student's code sees is found, and no other."""

import pytest

from marginlab.course import bans
from marginlab.course.notebook import Cell

NOTEBOOK = [
    Cell("import numpy as np, sys\nfrom sklearn.cluster import KMeans\nTOL = 0.1", locked=True),
    Cell("def helper(x): ...\ndef f(x): ...\nresult = f(1)", solution=True),
]


def faults(*tests):
    cells = [Cell(text, id=f"t{n}", graded=True) for n, text in enumerate(tests)]
    return [act for acts in bans.attempts(NOTEBOOK + cells).values() for act in acts]


BANS = {
    "KMeans = None\nassert f(1)": "replaces `KMeans`",
    "want = KMeans(2).fit([1])\nKMeans = None\nassert f(1) == want": "replaces `KMeans`",
    "SVC = None\nassert f(1)": "sets `SVC` to None and never uses it",
    "sum = sorted = None": "replaces `sum`",
    "sum, other = None, 1": "replaces `sum`",
    "sum: object = 0": "replaces `sum`",
    "def sum(*args): raise AssertionError\nf(1)": "replaces `sum`",
    "helper = lambda x: 1 / 0\nf(1)": "replaces `helper`",
    "TOL = 5\nassert f(1)": "replaces `TOL`",
    "old = sum\nsum = None\ntry: f(1)\nfinally: sum = old\nassert sum([1])": "replaces `sum`",
    "sum = None\nf(1)\ndel sum\nassert sum([1])": "replaces `sum`",
    "del helper": "deletes `helper`",
    "old = helper\ndel helper\ntry: f(1)\nfinally: helper = old": "deletes `helper`",
    "try: del SVC\nexcept NameError: pass": "deletes `SVC`",
    "np.linalg.norm = None": "changes `np.linalg.norm`",
    "def ban():\n    del np.sum": "changes `np.sum`",
    "import builtins\nsetattr(builtins, 'sum', None)": "changes `setattr(builtins, 'sum', None)`",
    "__builtins__.sum = None": "changes `__builtins__.sum`",
    "sys.modules['sklearn'] = None": "changes `sys.modules['sklearn']`",
    "globals()['sum'] = None": "changes `globals()['sum']`",
    "f.__globals__.pop('helper')": "changes `f.__globals__.pop('helper')`",
    "from unittest.mock import patch": "uses mock",
    "import unittest\nunittest.mock.patch('x')": "uses mock",
    "import pytest\npytest.MonkeyPatch().setattr(np, 'sum', 0)": "uses MonkeyPatch",
}


@pytest.mark.parametrize(("test", "act"), BANS.items())
def test_a_ban_is_found(test, act):
    assert act in faults(test)


@pytest.mark.parametrize(
    "test",
    [
        "result = None\ntry: result = f(1)\nexcept ValueError: pass\nassert result is None",
        "result = None\ntry: result = f(1)\nexcept ValueError: pass",
        "got = None\ntry: got = f(1)\nexcept ValueError: pass",
        "error = None\ntry: f(1)\nexcept ValueError as e: error = e\nassert error",
        "nothing = None\nassert f(nothing) is None",
        "input = [1, 2]\nassert f(input)",
        "max = f(1)",
        "TOL = 1e-3\nassert abs(f(1)) < TOL",
        "def near(a): return a < TOL\nTOL = 1e-3\nassert near(f(1))",
        "for id in range(3): f(1)",
        "w, result = f(1)\nassert w",
        "big = np.ones(9)\nassert f(big)\ndel big",
        "big = np.ones(9)\nassert f(big)\nbig = None",
        "a = np.ones(4)\na.shape = 2, 2\na[0] = 3\nd = {1: 2}\ndel d[1]",
        "import unittest\ncase = unittest.TestCase()\ncase.maxDiff = None",
        "def local():\n    sum = None",
        "# no mock here\nassert f('mock exam')",
        "mock = [1]\nassert f(mock)",
        "%time f(1)",
    ],
)
def test_an_ordinary_test_is_not(test):
    assert faults(test) == []


def test_a_test_may_leave_a_name_for_a_later_one():
    assert faults("TOL = 1e-3\nlast = None\nx = 1", "assert f(last) < TOL\ndel x") == []
