"""What the visible check tells a student who is stuck."""

import json
import subprocess
import sys
import zipfile
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from exercises.course_material import ITEMS, SECRETS
from marginkit import checks, guard, panels, trying, yours
from marginkit.checks import examine
from marginkit.report import State
from marginkit.sentences import Say
from marginlab.course.notebook import Cell
from marginlab.exercises import Exercise
from marginlab.publish import handout

BY_NAME = {item.record.name: item for item in ITEMS}
NAMES = "functional_margins", "count_errors", "band_width", "rewrite_line", "hand_margin"
STUB = 'def band_width(w):\n    """The width."""\n{}    raise NotImplementedError()\n'
MARGINS = "def functional_margins(X, y, w, b): return y * (X @ w + b)"
ERRORS = """
def count_errors(X, y, w, b):
    return len([k for k in range(len(y)) if functional_margins(X, y, w, b)[k] <= 0])
"""
ENDLESS = "def functional_margins(X, y, w, b):\n    calls.append(1)\n    while True: pass"


@pytest.fixture
def run(monkeypatch, capsys):
    """Run cells in a fresh notebook, and return what the last one printed."""
    limits = {"seconds": 5, "packages": ["numpy", "matplotlib"]}
    baked = {name: BY_NAME[name].record.visible() | limits for name in NAMES}
    monkeypatch.setattr(checks, "baked", lambda: baked | {"why": {"written": "Why ±1?"}})
    monkeypatch.setattr(checks, "_last", {})
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))

    def run(*cells):
        for cell in cells:
            capsys.readouterr()
            shell.run_cell(cell, store_history=True).raise_error()
        return capsys.readouterr().out

    run("import numpy as np\nfrom marginkit import check, summary\ncalls = []")
    return run


def report(name, function):
    return examine(name, BY_NAME[name].record.visible(), {name: function})


def test_an_untouched_exercise_is_calm_and_says_to_run_the_cell(run):
    said = run(STUB.format(""), "check('band_width')")
    assert said == f"· band_width: not attempted yet\n  {Say.WRITE_AND_RUN()}\n"


@pytest.mark.parametrize(
    ("cell", "sentence"),
    [
        (STUB.format("    width = 2 / np.linalg.norm(w)\n"), Say.RETURN_INSTEAD()),
        (STUB.format("    if w[0] > 0: return 2 / np.linalg.norm(w)\n"), Say.RETURN_INSTEAD()),
        (STUB.format("") + "    return 2 / w", Say.DELETE_THE_RAISE()),
        ("def f(): raise NotImplementedError()\ndef band_width(w): return f()", Say.CALLS_A_STUB()),
        ("band_width = 0.4", Say.OVERWRITTEN()),
        ("def band_widht(w): pass", Say.MISSPELT(found="band_widht", name="band_width")),
        (STUB.format("") + "def Band_Width(w): pass", "You defined `Band_Width`"),
        ("def band_width(w): return '0.2'", "Leave out the quotes"),
    ],
)
def test_a_slip_in_a_function_gets_its_remedy(run, cell, sentence):
    assert str(sentence) in run(cell, "check('band_width')")


def test_a_misspelt_variable_is_named_but_another_answer_is_not(run):
    blank = "line_w = line_b = line_direction = ..."
    assert "not attempted yet" in run(blank, "check('rewrite_line')")
    assert "You defined" not in run("line_b = 2", "check('rewrite_line')")
    said = run("line_W = [1, 2]", "check('rewrite_line')")
    assert str(Say.MISSPELT(found="line_W", name="line_w")) in said


def test_the_form_of_typed_answers(run):
    cell = "hand_width, hand_y1, hand_lambda, hand_x2 = '0.4', ..., 1, [1, 2, 3]"
    said = run(cell, "check('hand_margin')")
    assert "hand_width is the text '0.4', but it should be one number. Remove the quotes." in said
    assert "hand_y1 is still blank." in said
    assert "hand_lambda" not in said
    assert "should be an array of shape (2,)" in said


def test_a_typed_answer_has_a_sign_and_a_count_of_its_own(run):
    cell = "hand_width, hand_y1, hand_lambda, hand_x2 = 9, 9, 9, [9, 9]"
    assert run(cell, "check('hand_margin')").startswith("◇ hand_margin")
    said = run(MARGINS, "summary()")
    assert "Functions: 1 of 3 pass." in said
    assert "Typed answers: 1 of 2 have the right form." in said
    assert "✎ why: written answer: Why ±1?" in said


def test_a_second_check_of_the_same_code_says_to_run_the_cell(run):
    wrong, check = "def band_width(w): return 1", "check('band_width')"
    assert str(Say.SAME_CODE()) not in run(wrong, check)
    assert str(Say.SAME_CODE()) in run(check)
    assert str(Say.SAME_CODE()) not in run(wrong, check)


@pytest.mark.parametrize(
    "caller",
    [
        ERRORS,
        "def m(*a): return functional_margins(*a)\ndef count_errors(*a): return sum(m(*a) <= 0)",
    ],
    ids=["in a comprehension", "through a function of their own"],
)
def test_a_fault_in_an_earlier_function_is_laid_at_its_door(run, caller):
    said = run(MARGINS.replace("y * ", ""), caller, "check('count_errors')")
    assert said.splitlines()[1:] == [f"  {Say.START_EARLIER(name='functional_margins')}"]


def test_an_endless_loop_is_stopped_once_for_the_whole_notebook(run):
    title, line = run(ENDLESS, ERRORS, "check('functional_margins')").splitlines()
    assert title == "✗ functional_margins: stopped before it ended"
    assert "still running" in line
    assert "functional_margins(X=np.array([[2.0, 1.0]," in line
    assert "It calls functional_margins" in run("check('count_errors')")
    assert "✗ count_errors" in run("summary()")
    assert run("print(len(calls))") == "1\n"
    assert run(MARGINS, "check('count_errors')").startswith("✓")


@pytest.mark.parametrize(
    "body",
    [
        "raise SystemExit",
        "raise KeyboardInterrupt",
        "raise GeneratorExit",
        "return band_width(w)",
        "a = []; a.append(a); return a",
        "return (x for x in w)",
        "return np.array(None)",
        "return [[1], [1, 2]]",
        "return 10**400",
        "return 1j",
        "np.seterr(all='raise'); return np.inf",
        "raise type('Odd', (Exception,), {'__str__': None})()",
    ],
)
def test_whatever_a_function_does_the_check_and_the_summary_end(run, body):
    with np.errstate():
        assert run(f"def band_width(w): {body}", "check('band_width')").startswith("✗")
        assert "✗ band_width" in run("summary()")


@pytest.mark.parametrize("value", ["np", "[]; hand_y1.append(hand_y1)", "{1: [2]}", "10**5000"])
def test_whatever_is_typed_the_check_ends(run, value):
    assert "hand_y1 is " in run(f"hand_y1 = {value}", "check('hand_margin')")


def test_a_print_in_a_function_gives_a_few_lines_and_none_in_the_summary(run):
    cell = "def band_width(w): print('here'); return 2 / np.linalg.norm(w)"
    assert run(cell, "check('band_width')").count("here") == 5
    assert "here\n" not in run("summary()").replace("checked here", "")


@pytest.mark.parametrize(
    ("cell", "passes"),
    [
        ("from scipy.linalg import norm\ndef band_width(w): return 2 / norm(w)", False),
        ("import scipy.linalg as la\ndef band_width(w): return 2 / la.norm(w)", False),
        ("def band_width(w):\n from scipy import linalg\n return 2 / linalg.norm(w)", False),
        (
            "class Band:\n @staticmethod\n def width(w):\n  from scipy.linalg import norm\n"
            "  return 2 / norm(w)\ndef band_width(w): return Band().width(w)",
            False,
        ),
        (
            "import functools, scipy.linalg\n@functools.lru_cache\n"
            "def length(w): return scipy.linalg.norm(w)\n"
            "def band_width(w): return 2 / length(tuple(w))",
            False,
        ),
        ("import scipy.linalg\ndef band_width(w, f=scipy.linalg.norm): return 2 / f(w)", False),
        (
            "def band_width(w):\n try:\n  from scipy.linalg import norm\n  return 2 / norm(w)\n"
            " except Exception as error: print(error)",
            False,
        ),
        (
            "def band_width(w):\n try:\n  from scipy.linalg import norm\n  return 2 / norm(w)\n"
            " except Exception: return 2 / np.linalg.norm(w)",
            True,
        ),
        (
            "import scipy.linalg\nw = scipy.linalg.norm([1])\n"
            "band_width = lambda w: 2 / np.linalg.norm(w)",
            True,
        ),
        ("import scipy, math\ndef band_width(w): return 2 / math.hypot(*w)", True),
        ("import PIL\ndef band_width(w): return PIL and 2 / np.linalg.norm(w)", True),
        (
            "try: from scipy.linalg import norm\nexcept ImportError: norm = np.linalg.norm\n"
            "def band_width(w): return 2 / norm(w)",
            True,
        ),
    ],
)
def test_a_package_that_the_grader_lacks_is_named(run, cell, passes):
    said = run(cell, "check('band_width')")
    assert said.startswith("✓" if passes else "✗ band_width: uses scipy, which the grader")


def test_a_typed_answer_that_needs_such_a_package_is_named_too(run):
    cell = "from scipy.linalg import norm\nhand_y1 = hand_lambda = 1\nhand_x2 = 1, 2"
    assert "uses scipy" in run(cell, "hand_width = 2 / norm([3, 4])", "check('hand_margin')")
    assert "uses scipy" in run("n = norm([3, 4])\nhand_width = 2 / n", "check('hand_margin')")
    assert run("n = 5\nhand_width = 2 / n\nn = norm([1])", "check('hand_margin')").startswith("◇")


def test_under_validate_a_failure_raises_without_a_traceback(run, monkeypatch):
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    assert run(MARGINS, "check('functional_margins')").startswith("✓")
    with pytest.raises(AssertionError) as raised:
        run("check('band_width')")
    assert raised.value._render_traceback_()[0] == "· band_width: not attempted yet"


def test_a_picture_hardly_waits_for_a_function_that_the_check_has_stopped(run, monkeypatch):
    run(ENDLESS, ERRORS, "check('functional_margins')", "from marginkit.yours import look_up")
    limits, within = [], guard.within
    monkeypatch.setattr(guard, "within", lambda *call: limits.append(call[0]) or within(*call))
    call = "look_up('count_errors', globals())(np.eye(2), np.ones(2), np.ones(2), 0)"
    with pytest.raises(yours.Waiting, match="The check above had to stop it"):
        run(call)
    run(MARGINS, call)
    assert limits == [yours.SECONDS_IF_STOPPED, yours.SECONDS]


@pytest.mark.parametrize(("calls", "ends"), [([0.9] * 30, True), ([2] + [0.9] * 29, False)])
def test_the_check_like_the_grader_lets_quick_calls_pass_the_total(monkeypatch, calls, ends):
    clock = []
    monkeypatch.setattr(trying, "time", SimpleNamespace(monotonic=lambda: sum(clock)))

    def within(seconds, function):
        function()
        if clock[-1] > seconds:
            raise guard.TooSlow

    monkeypatch.setattr(guard, "within", within)
    outcomes = trying.outcomes_of(clock.append, [(one,) for one in calls], 3, 15, quick=1)
    assert (not outcomes[-1].error) == ends


def test_under_validate_no_later_cell_waits_for_an_endless_function(run, monkeypatch):
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    with pytest.raises(AssertionError, match="still running"):
        run(ENDLESS, ERRORS, "check('functional_margins')")
    with pytest.raises(AssertionError, match="It calls functional_margins"):
        run("check('count_errors')")
    with pytest.raises(TimeoutError):
        run("functional_margins(1, 2, 3, 4)")
    assert run("print(len(calls))") == "1\n"


def model(name):
    return BY_NAME[name].names[name]


def into_integers(X, y, w, b):
    margins = np.zeros(len(y), dtype=int)
    margins[:] = y * (X @ w + b)
    return margins


def on_a_grid(X, y, u):
    tried = np.linspace(-10, 10, 2001)
    margins = (y * (X @ u + tried[:, None])).min(axis=1)
    return margins.max(), tried[margins.argmax()]


def with_any_exception(*args):
    try:
        return model("canonical_scale")(*args)
    except ValueError:
        raise Exception("it does not separate") from None


def starting_from_none(*args):
    found = model("scan")(*args)
    return found if found[0] > 0 else (0, None, None)


@pytest.mark.parametrize(
    ("name", "function", "sentence"),
    [
        ("functional_margins", into_integers, Say.WHOLE_NUMBERS()),
        ("functional_margins", lambda *a: model("functional_margins")(*a).round(2), Say.ROUNDED()),
        ("band_width", lambda w: round(model("band_width")(w), 4), Say.ROUNDED()),
        ("best_intercept", on_a_grid, Say.ONLY_NEAR()),
        ("canonical_scale", with_any_exception, Say.WRONG_ERROR(error="ValueError")),
        ("step_across", lambda *a: model("step_across")(*a)[1], Say.ONLY_ONE_PART(count="2")),
        ("scan", starting_from_none, Say.PART_IS_NONE(number="2", count="3")),
    ],
)
def test_the_check_and_the_grader_give_the_same_remedy(name, function, sentence):
    assert str(sentence) in " ".join(report(name, function).lines)
    assert str(sentence) in " ".join(BY_NAME[name].scorer(SECRETS[0])({name: function}).lines)


FUNCTIONS = [name for name, item in BY_NAME.items() if isinstance(item.record, Exercise)]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_failing_call_can_be_pasted(name):
    seen = []
    found = report(name, lambda *args: seen.append(args))
    pasted = eval(found.case.call, {"np": np, name: lambda *args: args})
    assert repr(pasted) in map(repr, seen)
    assert found.case.call in found.lines[0]


def test_a_function_that_is_right_by_chance_is_run_again():
    calls = []

    def wearing_out(w):
        calls.append(w)
        return model("band_width")(w) * (1 + 1e-9 * len(calls)) * (len(calls) < 50)

    assert str(Say.BY_CHANCE()) in report("band_width", wearing_out).lines


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_the_html_has_arguments_by_name_and_yours_beside_the_expected():
    found = report("band_width", lambda w: 1 / np.linalg.norm(w))
    texts = Page(panels.check_html("band_width", found)).texts
    assert " | w | [6, 8] | Yours | Expected | 0.1 | 0.2 | " in " | ".join(texts)
    assert found.lines[-1] in texts
    assert len(set(panels.COLOURS.values())) == len(State)


def test_a_students_text_stays_text_in_the_html():
    text = "<img src=x>`<i>`"

    def raising(w):
        raise ValueError(text)

    typed = examine("t", BY_NAME["hand_margin"].record.visible(), {"hand_y1": text})
    for found in report("band_width", raising), report("band_width", lambda w: text), typed:
        page = Page(panels.check_html("band_width", found))
        assert page.tags.isdisjoint({"img", "i"})
        assert "<img src=x>" in "".join(page.texts)


def test_the_summary_takes_a_written_question_from_its_heading():
    answer = Cell("", is_code=False, id="why", graded=True, solution=True)
    cells = [Cell("# Title\n\n### Why $\\pm 1$? (1 mark)\n\nSay why.", is_code=False), answer]
    assert handout.written_questions(cells) == {"why": {"written": "Why ±1? (1 mark)"}}


def test_the_kit_works_from_a_zip_and_without_ipython(tmp_path):
    data = json.loads(json.dumps({"band_width": BY_NAME["band_width"].record.visible()}))
    with zipfile.ZipFile(tmp_path / "kit.zip", "w") as archive:
        for name, content in handout.kit([Cell("import marginkit")], data).items():
            archive.writestr(name, content)
    code = """
import math, sys
sys.path.insert(0, "kit.zip")
sys.modules["IPython"] = None
from marginkit import check
def band_width(w): return 2 / math.hypot(*w)
check("band_width")
"""
    command = [sys.executable, "-X", "utf8", "-c", code]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.stdout.startswith("✓ band_width"), done.stderr


@pytest.mark.parametrize(
    ("name", "right", "broken"),
    [
        ("functional_margins", MARGINS, MARGINS.replace("X, y", "X，y")),
        ("rewrite_line", "line_w, line_b, line_direction = [1, 2], 3, [4, 5]", "line_w，b = 1, 2"),
    ],
)
def test_a_cell_that_full_width_characters_broke_is_named_until_it_is_fixed(
    run, name, right, broken
):
    def after_the_broken_cell():
        with pytest.raises(SyntaxError):
            run(broken)
        return run(f"check({name!r})")

    said = after_the_broken_cell()
    assert said.startswith(f"✗ {name}: not ready") and said.endswith("replace `，` with `,`.\n")
    fixed = run(f"{right}  # 对，就这样", f"check({name!r})")
    assert "full-width" not in fixed and "✗" not in fixed
    said = (
        after_the_broken_cell()
    )  # the earlier version still passes, and that is not what is saved
    assert said.startswith(fixed) and said.endswith("replace `，` with `,`.\n")


@pytest.mark.parametrize(("word", "is_named"), [("below", True), ("下方", True), ("typo", False)])
def test_a_choice_without_quotes_is_not_called_unattempted(word, is_named):
    data = {"forms": {"side": {"choices": ["above", "below"], "spellings": {"below": ["下方"]}}}}
    said = examine("side", data, {"side": ..., "_ih": ["side = ...", f"side = {word}"]}).lines
    assert (f'Write `side = "{word}"`' in said[0]) == is_named
