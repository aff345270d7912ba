"""`pytest` in an instructor's course, with a planted fault of each kind."""

import json
import re
import shutil
import subprocess
import sys
from textwrap import dedent, indent
from xml.etree import ElementTree

import pytest

from classroom import CHECKOUT, cell, nbgrader_cell
from marginlab import cli
from marginlab.publish.apart import try_apart

PLUGIN = "marginlab.publish.pytest_plugin"
TRAP = "open({!r}, 'w').close()\ndef test_trap(): pass"
HINGE = "max(0.0, 1 - x)"
ONE_SHOWN = '{"all": Cases(lambda rng: -rng.random(), lambda rng: 1 + rng.random(), shown=[-2])}'
MIXED = '{"any": Cases(lambda rng: rng.uniform(-3, 1), lambda rng: rng.uniform(1, 3))}'


def answer(name, body, arguments="x"):
    region = indent(f"### BEGIN SOLUTION\n{body}\n### END SOLUTION", "    ")
    return nbgrader_cell(name, f"def {name}({arguments}):\n{region}")


def hidden(name, code, visible="", points=2):
    region = f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"
    return nbgrader_cell(f"{name}_test", f"{visible}\n{region}", points)


def hinge(name, more="", model=HINGE, cases=MIXED):
    record = f"Exercise({name!r}, lambda x: {HINGE}, {cases}, {more}).grade()"
    return [answer(name, f"return {model}"), hidden(name, record, f"check({name!r})")]


def typed(name, values, parts):
    solution = f"### BEGIN SOLUTION\n{values}\n### END SOLUTION"
    return [nbgrader_cell(name, solution), hidden(name, f"Typed({name!r}, [{parts}]).grade()")]


SETUP = cell("from marginkit import check\nfrom marginlab.exercises import *")
UNCLIPPED = 'Mistake(lambda x: 1 - x, Advice("unclipped", "No floor", "Stop at 0."))'
COUNT = "n = 0\nwhile x > 0:\n    x -= 1\n    n += 1\nreturn n"
SOUND = [
    *hinge("inline", f"mistakes=[{UNCLIPPED}]"),
    answer("filed", f"return {HINGE}"),
    hidden("filed", "from marginlab.exercises import sound\nsound.filed.grade()"),
    *typed("square", "side = 3", 'Part("side", 3, [Mistake(6, "Two sides.")])'),
    # The record is made of the student's own value.
    *typed("free", "a = 2\nb = 4", 'Part("b", 2 * a)'),
    # Its mutants include endless ones, and only the second test of it catches `x > 1`.
    answer("count", COUNT),
    hidden("count", "assert count(0) == 0 and count(2) > 0"),
    hidden("count_more", "assert count(1) == 1 and count(3) == 3"),
    cell("import tools\nopen('written.txt', 'w').close()"),
    answer("scaled", "return x * tools.FACTOR"),
    hidden("scaled", "assert scaled(2) == 6 and scaled(5) == 15", "assert scaled(1) == 3"),
    answer("floor", "return x if x > 0 else 0"),
    hidden("floor", "assert [floor(x) for x in (-1, 0, 0.5, 2)] == [0, 0, 0.5, 2]"),
    hidden("retired", "assert False", points=0),
]
SOUND_FILES = {
    "exercises/sound.py": f"""
        from marginlab.exercises import Advice, Cases, Exercise, Mistake
        filed = Exercise("filed", lambda x: {HINGE}, {MIXED}, mistakes=[{UNCLIPPED}])
    """,
    "exercises/sound/right_answers.py": """
        EQUIVALENT = {"floor": {"return x if x >= 0 else 0": "both give 0 at 0"}}
        def inline__branch(x): return 1 - x if x < 1 else 0
        def count__itself(x): return x
        square__float = {"side": 3.0}
        free__other = {"a": 5, "b": 10}
    """,
    "source/sound-1/tools.py": "FACTOR = 3",
}
FAULTY = [
    *hinge("wrong_model", model="1 - x"),
    *hinge("harmless", f'mistakes=[Mistake(lambda x: {HINGE} + 0, "Nothing wrong.")]'),
    *hinge("twins", f'mistakes=[{UNCLIPPED}, Mistake(lambda x: -x + 1, "The same.")]'),
    *hinge("unseen", f"examples=[-1, 0], mistakes=[{UNCLIPPED}]", cases=ONE_SHOWN),
    *hinge("strict"),
    *hinge("flat", cases='{"in": lambda rng: -rng.random(), "out": lambda rng: 1 + rng.random()}'),
    *hinge("known", "examples=[-1, 2]", cases='{"all": Cases(lambda rng: -1, lambda rng: 2)}'),
    *hinge("one_sided", cases='{"inside": lambda rng: rng.uniform(-3, 0)}'),
    *hinge("stale"),
    *hinge("spins", 'mistakes=[Mistake(lambda x: [0 for _ in iter(int, 1) if _], "No end.")]'),
    *hinge("own_compare", "compare=lambda a, b: a == b"),
    *typed("same_value", "v = 3", 'Part("v", 3, [Mistake(3.0, "Also right.")])'),
    *typed("misspelt", "u = 3", 'Part("u", 3)'),
    nbgrader_cell("given_away", "t = 3\n### BEGIN SOLUTION\nt = 3\n### END SOLUTION"),
    hidden("given_away", "assert t == 3"),
    answer("lax", "return x + 2"),
    hidden("lax", "assert lax(1) == 3"),
    answer("shown", "return x + 2"),
    hidden("shown", "pass", "assert shown(1) == 3 and shown(2) == 4"),
    answer("helper", "y = x\nreturn y * y"),
    answer("caller", "return helper(x)"),
    hidden("caller", "assert caller(2) == 4 and caller(0) == 0"),
    cell("import tools"),
    answer("crashes", "return x / (tools.FACTOR - 7)"),
    hidden("crashes", "assert crashes(1)"),
    answer("loops", "while True: pass"),
    hidden("loops", "assert loops(1)"),
]
FAULTY_FILES = {
    "exercises/faulty/right_answers.py": """
        EQUIVALENT = {"stale": {"return max(0.0, 1 + x)": "it is not"}}
        def strict__rounded(x): return round(max(0, 1 - x), 2)
        def no_such__exercise(x): return x
        misspelt__name = {"uu": 3}
    """,
    "source/faulty/tools.py": "FACTOR = 7",
    "source/damaged/damaged.ipynb": "{",
    "exercises/no_reason/right_answers.py": 'EQUIVALENT = {"f": {"return x": ""}}',
    "exercises/broken/right_answers.py": "x = 1\ndef f(:",
}
FAULTS = {
    "wrong_model[model]": "The model answer earns only 0 of the 2 marks of wrong_model_test.",
    "harmless[mistakes]": "keeps full marks",
    "twins[mistakes]": "Mistake 2 of twins",
    "unseen[mistakes]": '("No floor") is not named by the visible check',
    "strict[right_answers]": "strict__rounded in exercises/faulty/right_answers.py earns only 0",
    "flat[shortcuts]": "always returns 0 earns 1 of the 2 marks",
    "known[shortcuts]": "only knows the visible cases earns 2",
    "one_sided[mutants]": "changed: return max(1.0, 1 - x)",
    "stale[mutants]": "calls this line of stale equivalent",
    "spins[model]": "It does not end (cell spins_test, line 3)",
    "own_compare[model]": "The visible check cannot be made",
    "same_value[mistakes]": "keeps full marks",
    "misspelt[right_answers]": "sets uu, which the notebook does not have",
    "given_away[blank]": "A blank answer earns 2 of the 2 marks",
    "given_away[mutants]": "Cell given_away, line 1",
    "lax[shortcuts]": "always returns 3 earns 2",
    "shown[shortcuts]": "only knows the visible cases",
    "caller[mutants]": "Cell helper, line 4: a changed answer keeps its marks.\n"
    "    model:   return y * y\n    changed: return y + y",
    "crashes[model]": "ZeroDivisionError: division by zero (cell crashes, line 3)",
    "loops[model]": "It does not end (cell loops, line 3)",
}


def from_the_manual():
    """Return the files of an assignment that is made of the examples in docs/exercises.md."""
    page = (CHECKOUT / "docs/exercises.md").read_text("utf-8")
    model, test, square, *_, listed = re.findall(r"(?s)```py(?:thon)?\n(.*?)```", page)
    cells = [nbgrader_cell("hinge", model), nbgrader_cell("hinge_test", test, 2)]
    cells += [nbgrader_cell("square", "side, area = 3, 9"), hidden("square", square)]
    cells += [answer("relu", "return x if x > 0 else 0")]
    cells += [hidden("relu", "assert [relu(x) for x in (-1, 0, 0.5, 2)] == [0, 0, 0.5, 2]")]
    return {
        "source/manual/manual.ipynb": notebook(cells),
        "exercises/manual/right_answers.py": listed,
    }


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(dedent(text))


def notebook(cells):
    return json.dumps({"cells": [SETUP, *cells], "metadata": {}, "nbformat": 4})


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", PLUGIN, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def contents(root):
    files = [path for path in root.rglob("*") if path.is_file()]
    kept = [path for path in files if not {"__pycache__", ".pytest_cache"} & set(path.parts)]
    return {path: path.read_bytes() for path in kept}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("plugin") / "a course"
    config = (CHECKOUT / "nbgrader_config.py").read_text("utf-8")
    config += "c.Limits.submission_seconds = 1\nc.CourseDirectory.feedback_directory = 'notes'\n"
    notebooks = {"sound-1": SOUND, "faulty": FAULTY, "no_reason": [], "broken": []}
    write(root, {f"source/{name}/{name}.ipynb": notebook(c) for name, c in notebooks.items()})
    write(root, {"nbgrader_config.py": config, **SOUND_FILES, **FAULTY_FILES, **from_the_manual()})
    shutil.copy(CHECKOUT / "marginlab.json", root)
    write(root, {"tests/test_own.py": "def test_own(): pass"})
    trap = TRAP.format(str(root / "sprung"))
    for folder in "submitted/a/sound-1", "release/sound-1", "notes/a", "unzipped/a":
        write(root, {f"{folder}/conftest.py": trap, f"{folder}/test_it.py": trap})
        write(root, {f"{folder}/sound-1.ipynb": notebook([cell(trap)])})
    write(root, {"source/sound-1/test_for_students.py": trap})
    return root


@pytest.fixture(scope="module")
def proved(course):
    """The output of a run on the whole course, and what each test said, by notebook and name."""
    before, report = contents(course), course.parent / "report.xml"
    run = run_pytest(course, "-n2", f"--junitxml={report}")
    assert contents(course) == before
    results = {}
    for case in ElementTree.parse(report).iter("testcase"):
        said = "".join(f"{child.tag}: {child.text}" for child in case)
        results.setdefault(case.get("classname").split(".")[1], {})[case.get("name")] = said
    return run.stdout, results


def test_a_sound_assignment_passes_each_kind_of_proof(proved):
    sound = proved[1]["sound-1"]
    assert {name: said for name, said in sound.items() if said} == {}
    kinds = "model", "blank", "mistakes", "right_answers", "shortcuts", "mutants"
    assert {f"inline[{kind}]" for kind in kinds} <= sound.keys()
    assert {f"count[{kind}]" for kind in kinds if kind != "mistakes"} <= sound.keys()
    assert {"filed[mistakes]", "square[mistakes]", "free[right_answers]"} <= sound.keys()
    assert "retired[model]" not in sound


def test_the_examples_in_the_manual_pass(proved):
    manual = proved[1]["manual"]
    assert {name: said for name, said in manual.items() if said} == {}
    assert {"hinge[right_answers]", "square[right_answers]", "relu[mutants]"} <= manual.keys()


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_reported(proved, name):
    assert FAULTS[name] in proved[1]["faulty"][name]


def test_nothing_else_is_reported(proved):
    faulty = proved[1]["faulty"]
    assert {name for name, said in faulty.items() if said.startswith("failure")} == set(FAULTS)
    assert faulty["wrong_model[mutants]"].startswith("skipped")


def test_failures_come_without_tracebacks(proved):
    assert "Traceback" not in proved[0]
    assert "marginlab/publish" not in proved[0]


def test_a_file_that_cannot_be_read_fails_its_own_assignment_alone(proved):
    said = {name: tests.get("can_be_read") for name, tests in proved[1].items()}
    assert "cannot be read as a notebook" in said["damaged"]
    assert "must give a reason" in said["no_reason"]
    assert "right_answers.py, line 2" in said["broken"]


def test_a_right_answer_that_fits_no_test_is_named(proved):
    assert "exercises/faulty/right_answers.py: no_such__exercise." in proved[0]


def test_only_the_instructors_own_files_are_run(course, proved):
    assignments = {folder.name for folder in (course / "source").iterdir()}
    assert set(proved[1]) == assignments | {"test_own"}
    assert not (course / "sprung").exists()


@pytest.mark.parametrize(("folder", "path"), [(".", "notes/a/test_it.py"), ("submitted/a", ".")])
def test_a_students_folder_is_refused(course, folder, path):
    run = run_pytest(course / folder, path)
    assert run.returncode == pytest.ExitCode.USAGE_ERROR
    assert "a place for students' files" in run.stderr
    assert not (course / "sprung").exists()


def test_one_exercise_of_a_fresh_course(tmp_path):
    assert cli.main(["init", str(tmp_path / "new")]) == 0
    run = run_pytest(tmp_path, "new/source/ps1-margins/margins.ipynb", "-k", "band_width")
    assert "6 passed" in run.stdout
    assert run.returncode == 0
    assert not (tmp_path / "new/gradebook.db").exists()


def test_a_course_of_plain_nbgrader_is_left_alone(tmp_path):
    light = ["marginlab", "marginlab.publish", PLUGIN, "marginlab.startup"]
    test = f"""
        import sys
        def test_imports():
            ours = [name for name in sys.modules if name.startswith(("margin", "nbgrader"))]
            assert sorted(ours) == {light}
    """
    files = {"nbgrader_config.py": "c = get_config()", "source/a/a.ipynb": notebook(SOUND)}
    write(tmp_path, files | {"release/test_it.py": test})
    assert "= 1 passed" in run_pytest(tmp_path).stdout


def test_a_trial_that_passes_a_limit_is_false_and_the_rest_go_on():
    def stubborn():
        while True:
            try:
                sum(range(10**12))
            except BaseException:
                continue

    trials = [lambda: True, stubborn, lambda: bool(bytearray(2**30)), lambda: False, lambda: True]
    assert try_apart(trials, 0.2, 100) == [True, False, False, False, True]
