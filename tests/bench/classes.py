"""Simulated classes in which no two submissions are alike."""

import json
import random
import time
import zipfile

import numpy as np

from exercises.course_material import ITEMS
from marginlab import simulated
from marginlab.publish.mutants import mutants
from spreadsheets import save
from workflow.jupyter import run_all

RIGHT, WRONG = 0.75, 0.17  # of the answers; the rest are blank
_ran = {}  # by the assignment's name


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


def after_run_all(assignment):
    """Return the solved hand-out as Jupyter saves it, with its outputs and pictures."""
    if assignment.name not in _ran:
        solved = simulated.filled(assignment, simulated.model_answers(assignment))
        _ran[assignment.name] = run_all(solved, assignment.path("release"))
    return _ran[assignment.name]


def write_zip(assignment, count, path, seed):
    """Write a download. Every student's notebook has the outputs of the solved one."""
    ran = after_run_all(assignment)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for student, own in answers(assignment, count, seed):
            filled = simulated.filled(assignment, own)["cells"]
            pairs = zip(ran["cells"], filled, strict=True)
            cells = [{**saved, "source": cell["source"]} for saved, cell in pairs]
            notebook = json.dumps({**ran, "cells": cells}, indent=1)
            archive.writestr(f"{student}/{assignment.notebook.name}", notebook)
    return path


def write_class_list(count, path):
    rows = [[f"s{number:04}", f"Simulated Student {number}"] for number in range(count)]
    return save(path, [["A simulated class"], ["Student ID", "Name"], *rows])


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
