"""Whole processes timed, and stock nbgrader on a sample of the same submissions."""

import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

from classroom import PATH, Classroom
from marginlab.course.folders import Assignment, Course
from marginlab.judge.result import read_result

# A small go-between: a process that this large one forked would start with its peak memory.
STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(done.returncode)
"""
BUTTON = """
import sys, time
from nbgrader.apps import NbGraderAPI
from traitlets.config import PyFileConfigLoader
api = NbGraderAPI(config=PyFileConfigLoader("nbgrader_config.py").load_config())
for _ in range(3):
    began = time.perf_counter()
    assert api.autograde(*sys.argv[1:])["success"]
    print(time.perf_counter() - began)
"""


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def python(folder, *arguments, passing=(0,)):
    options = {"cwd": folder, "env": os.environ | {"PATH": PATH}, "capture_output": True}
    done = subprocess.run([sys.executable, *map(str, arguments)], text=True, **options)
    assert done.returncode in passing, done.stderr[-3000:]
    return done.stdout


def timed(folder, *command):
    passing = (0, 1) if command[0] == "marginlab" else (0,)
    seconds, peak = python(folder, "-c", STOPWATCH, *command, passing=passing).split()
    return Cost(float(seconds), int(peak) / 1024)


def button(room):
    """What the formgrader's button calls, in a server that is already up. The median of three."""
    said = python(room.root, "-c", BUTTON, room.name, room.assignment.students()[0])
    return sorted(map(float, said.split()))[1]


class Sample(Classroom):
    @property
    def assignment(self):
        """The course would refuse to give it, once stock nbgrader has graded it."""
        return Assignment(Course.open(self.root), self.name)


def sample(room, to, count, stock=True, pictures=False):
    """A copy of an ungraded course with its first students, and perhaps without our plug-ins."""
    left_out = set(room.assignment.students()[count:])
    copy = Sample(shutil.copytree(room.root, to, ignore=lambda *_: left_out), room.name)
    if stock:
        (to / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'course'")
    for path in to.glob("submitted/*/*/*.ipynb") if not pictures else ():
        notebook = json.loads(path.read_bytes())
        cells = [c for c in notebook["cells"] if "picture" not in c["metadata"].get("tags", ())]
        path.write_text(json.dumps(notebook | {"cells": cells}))
    return copy


def extended(room, command, count):
    """Seconds for `count` students: the start-up once, and the sample's cost for each."""
    students = room.assignment.students()
    whole = timed(room.root, "nbgrader", command, room.name, "--force").seconds
    start = timed(room.root, "nbgrader", command, room.name, "--student", students[0]).seconds
    return start + (whole - start) / len(students) * count, whole


def agreement(ours, theirs):
    """Marks that are equal, that are higher because a mistake costs once, and that are held."""
    equal = forgiven = held = 0
    with theirs.assignment.course.gradebook() as book:
        for student in theirs.assignment.students():
            tests = {cell.id for cell in ours.assignment.plan.source if cell.is_test}
            where = ours.assignment.notebook.stem, ours.name, student
            for mark in read_result(ours.assignment.path("autograded", student)).marks:
                if mark.id in tests:
                    stock = book.find_grade(mark.id, *where).auto_score
                    if mark.score is None:
                        assert stock < mark.points and "looks blank" in mark.held, (student, mark)
                        held += 1
                    elif abs(mark.score - stock) < 1e-5:
                        equal += 1
                    else:
                        assert mark.score > stock, (student, mark, stock)
                        assert "only once" in " ".join(mark.lines), (student, mark, stock)
                        forgiven += 1
    higher = f"{forgiven} are higher because a mistake costs once"
    return f"{equal} marks agree; {higher}; {held} blank answers go to a person"
