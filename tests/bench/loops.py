"""What a submission with an endless loop costs, on the clock that the limits use.

`SCALE=0.2` shrinks the limits and the slow solver's calls, for a quick look.
"""

import json
import os
import shutil
from contextlib import chdir, closing, redirect_stdout

from classroom import PS1, Classroom
from marginlab import simulated
from marginlab.course.limits import Limits
from marginlab.exercises.course_folder import use_course
from marginlab.judge.joining import Judges
from marginlab.sandbox.process import Sandbox, Setup

SCALE = float(os.environ.get("SCALE", 1))
TARGET = 5
PS2, PS4 = "ps2-scan", "ps4-smo"
SOLVER = """
def svm_fit(X, y, C, max_steps=1000):
    alpha, n_iter, history = np.zeros(len(y)), 0, []
    while True:
        floors, ceilings = intercept_limits(X, y, alpha, C)
        i, j = floors.argmax(), ceilings.argmin()
        if floors[i] - ceilings[j] <= 0.001:
            break
        {step}
        n_iter += 1
    return alpha, intercept(X, y, alpha, C), n_iter
"""
STEP = "alpha = pair_update(X, y, alpha, i, j, C)"
LOST_STEP = "pair_update(X, y, alpha, i, j, C)"
RANDOM_STEP = f"i, j = np.random.choice(len(y), 2, replace=False); {LOST_STEP}"
TRIAL = "svm_fit(np.array([[0.0, 0], [1, 1]]), np.array([-1.0, 1]), 1.0)"
WEIGHTS = """
def weights(X, y, alpha):
    w, k = np.zeros(X.shape[1]), 0
    while k < len(y):
        w += alpha[k] * y[k] * X[k]
    return w
"""
COUNT_ERRORS = """
def count_errors(X, y, w, b):
    errors, i = 0, 0
    while i < len(y):
        if y[i] * (X[i] @ w + b) <= 0:
            errors = errors + 1
            continue
        i += 1
    return errors
"""
DIRECTIONS = """
def directions(n):
    rows, angle = [], 0.0
    while {test}:
        rows.append([np.cos(angle), np.sin(angle)])
        {step}
    return np.array(rows)
"""
SLOW = """
import time
quick_fit = svm_fit
def svm_fit(X, y, C):
    until = time.process_time() + {seconds}
    while time.process_time() < until:
        pass
    return quick_fit(X, y, C)
"""


def solver(step):
    return SOLVER.format(step=step)


# For each kind: the answer that holds the loop, its code, and the marks that it should lose, or
# None for all.
# "{model}" stands for the model answer.
KINDS = {
    PS4: {
        "`svm_fit` never converges": ("svm_fit", solver(LOST_STEP), 8),
        "only where η = 0": ("svm_fit", solver(f"if (X[i] != X[j]).any(): {STEP}"), 2),
        "never, with a trial call in its cell": ("svm_fit", solver(LOST_STEP) + TRIAL, 8),
        "never, and it prints": ("svm_fit", solver("print(f'step {n_iter}', alpha)"), 8),
        "never, and a list grows": ("svm_fit", solver("history.append(alpha.copy())"), 8),
        "`weights`, which later answers call": ("weights", WEIGHTS, None),
        "at the top of a cell": ("svm_fit", "k = 0\nwhile k < 3:\n    print(k)\n{model}", 0),
        "`svm_fit` draws its pairs at random": ("svm_fit", solver(RANDOM_STEP), 8),
    },
    PS1: {
        "`count_errors` forgets a step": ("count_errors", COUNT_ERRORS, None),
        "`functional_margins`, which later answers call": (
            "functional_margins",
            "def functional_margins(X, y, w, b):\n    while True:\n        pass",
            None,
        ),
    },
    PS2: {
        "`directions` forgets its step": (
            "directions",
            DIRECTIONS.format(test="angle < 2 * np.pi", step="angle + 2 * np.pi / n"),
            None,
        ),
        "`directions` counts past its end": (
            "directions",
            DIRECTIONS.format(test="angle != 360", step="angle += 2 * np.pi / n"),
            None,
        ),
    },
}


class Class:
    """One judge in this process, whose sandbox's clock can be read."""

    def __init__(self, room):
        self.assignment = room.assignment
        self.model, plan = simulated.model_answers(self.assignment), self.assignment.plan
        preload = tuple(name for notebook in plan.graded for name in notebook.setup_imports)
        self.sandbox = Sandbox(Setup(plan.course, plan.limits, plan.requirements, preload))
        use_course(plan.course)
        with redirect_stdout(None):  # the tests' own checks print
            self.judges, self.close = Judges(plan, self.sandbox), self.sandbox.close

    def judge(self, name, code):
        """Return the seconds, the mark of `name`, and whether all other answers keep theirs."""
        answers = self.model | {name: code.replace("{model}", self.model[name])}
        folder = self.assignment.path("submitted", "simulated")
        folder.mkdir(parents=True, exist_ok=True)
        notebook = simulated.filled(self.assignment, answers)
        (folder / self.assignment.notebook.name).write_text(json.dumps(notebook))
        began = self.sandbox.spent
        with redirect_stdout(None):
            marks = self.judges.judge(folder, None).marks
        (own,) = [mark for mark in marks if mark.name == name]
        others = [m for m in marks if m is not own and (m.held or m.score is not None)]
        return self.sandbox.spent - began, own, all(mark.full for mark in others)


def rows(work):
    root = shutil.copytree(work / "course", work / "loops")
    for limit in "cell_seconds", "exercise_seconds", "submission_seconds":
        Classroom(root).configure(f"c.Limits.{limit} = {getattr(Limits, limit) * SCALE}")
    for assignment, kinds in KINDS.items():
        with chdir(root), closing(Class(Classroom(root, assignment))) as judge:
            for what, (name, code, loss) in kinds.items():
                seconds, mark, costs_once = judge.judge(name, code)
                is_right = costs_once and mark.score == (0 if loss is None else mark.points - loss)
                measured = f"{seconds:.1f} s" + ("" if is_right else f", WRONG MARKS: {mark.score}")
                met = is_right and seconds <= TARGET * SCALE
                yield f"an endless loop in {assignment[:3]}: {what}", f"{TARGET} s", measured, met
            if assignment == PS4:
                _, mark, _ = judge.judge("svm_fit", "{model}" + SLOW.format(seconds=0.7 * SCALE))
                measured = f"{mark.score} of {mark.points}"
                yield "a right `svm_fit` that takes 0.7 s a call", "all marks", measured, mark.full
