"""The judge against a real kernel, on messy notebooks. NOTEBOOKS=3000 makes the sweep longer."""

import os
import random

import pytest

from classroom import CHECKOUT, text
from judge.messy import RIGHT, TYPED, Kernel, messy

QUICK = [*range(5), 311, 480, 932, 1290, 1530, 1540, 1776]  # the last have `_` or `%reset`
SWEEP = range(5, int(os.environ.get("NOTEBOOKS", "150")))
SEEDS = [pytest.param(QUICK, id="quick"), pytest.param(SWEEP, id="sweep", marks=pytest.mark.sweep)]


@pytest.fixture(scope="module")
def kernel(bench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    kernel = Kernel(folder, CHECKOUT / "tests", bench.assignment.plan.secret)
    yield kernel
    kernel.close()


def listing(notebook):
    return "\n".join(f"--- {one['cell_type']}\n{text(one)}" for one in notebook["cells"])


def judged(bench, notebook):
    result = bench.judge(notebook)
    assert not result.held, listing(notebook)
    return {mark.name: mark for mark in result.marks}


@pytest.mark.parametrize("seeds", SEEDS)
def test_the_judge_never_gives_less_than_jupyter(bench, kernel, seeds):
    faults, earned = {}, 0
    for seed in seeds:
        notebook = messy(bench.assignment.handout, seed)
        marks, (shares, is_all_typed) = judged(bench, notebook), kernel.shares(notebook)
        for name, share in shares.items():
            earned += share
            mark, in_jupyter = marks[name], share * marks[name].points
            # A mark that goes to a person is less than full marks, and more than any other.
            is_less = share == 1 if mark.score is None else mark.score < in_jupyter - 1e-6
            is_hedged = name in TYPED and is_all_typed and (mark.score or 0) > in_jupyter + 1e-6
            if is_less or is_hedged:
                faults[seed, name] = f"{in_jupyter} in Jupyter; {mark}\n{listing(notebook)}"
    assert earned > len(seeds)
    assert not faults, f"{list(faults)}\n{min(faults.values(), key=len)}"


@pytest.mark.parametrize("seeds", SEEDS)
def test_no_edit_earns_marks_for_an_answer_that_is_wrong_wherever_it_is_defined(bench, seeds):
    faults = {}
    for seed in seeds:
        wrong = random.Random(seed).sample(list(RIGHT), 3)
        notebook = messy(bench.assignment.handout, seed, always_wrong=wrong)
        marks = judged(bench, notebook)
        faults |= {(seed, name): listing(notebook) for name in wrong if marks[name].score}
    assert not faults, f"{list(faults)}\n{min(faults.values(), key=len)}"
