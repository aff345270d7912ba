"""Simulated classes in which no two submissions are alike."""

import json
import random
import time
import zipfile

import numpy as np

from exercises.course_material import ITEMS
from marginlab import simulated
from marginlab.publish.mutants import mutants

RIGHT, WRONG = 0.75, 0.17  # of the answers; the rest are blank


def answers(assignment, count, seed):
    model = simulated.model_answers(assignment)
    wrong = {
        cell.id: [mutant.code for mutant in mutants(model[cell.id])]
        for cell in assignment.plan.notebooks[0].model
        if cell.solution
    }
    rng = random.Random(seed)
    for number in range(count):
        own = {}
        for id, text in model.items():
            luck = rng.random()
            if luck < RIGHT + WRONG:
                text = rng.choice(wrong[id]) if luck > RIGHT and wrong.get(id) else text
                own[id] = f"# Student {number}, {rng.random()}\n{text}"
        yield f"s{number:04}", own


def write_zip(assignment, count, path, seed):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, own in answers(assignment, count, seed):
            notebook = json.dumps(simulated.filled(assignment, own), indent=1)
            archive.writestr(f"{student}/{assignment.notebook.name}", notebook)
    return path


def own_compute(assignment, count, seed):
    """Mean seconds that a submission's own code takes: its cells, and the hidden cases."""
    items = [item for item in ITEMS if assignment.name.startswith(item.assignment)]
    spent = 0.0

    class Timed:
        def __init__(self, function):
            self.function, self.__globals__ = function, getattr(function, "__globals__", {})

        def __call__(self, *args):
            nonlocal spent
            began = time.process_time()
            try:
                return self.function(*args)
            finally:
                spent += time.process_time() - began

    for _, own in answers(assignment, count, seed):
        names = {}
        for cell in assignment.plan.notebooks[0].model:
            try:
                with np.errstate(all="ignore"):
                    Timed(exec)(own.get(cell.id, "") if cell.solution else cell.text, names)
            except Exception:  # a wrong answer's
                continue
        for item in items:
            if callable(function := names.get(item.record.name)):
                item.scorer(assignment.plan.secret)({item.record.name: Timed(function)})
    return spent / count
