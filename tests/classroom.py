"""What the tests do as an instructor and as a student."""

import csv
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from marginlab import cli, simulated
from marginlab.course.folders import Course
from marginlab.judge.fingerprint import fingerprint, stamped
from marginlab.judge.result import Mark, Result
from marginlab.marks import grading
from marginlab.marks.gradebook import Book

CHECKOUT = Path(__file__).parents[1]
PS1 = "ps1-margins"
WRITTEN = ("why_plus_minus_one", "why_at_least_one")
PATH = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
# nbgrader's own program, without a package that takes two seconds to load: see marginlab.startup.
NBGRADER = "import sys; sys.modules['rfc3987_syntax'] = None; import nbgrader.__main__"


def cell(source, kind="code", **metadata):
    code = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": source, **code}


def nbgrader_cell(id, source, points=None):
    """An answer cell, or with `points` a test cell."""
    test = points is not None
    marks = {"grade": test, "locked": test, "solution": not test, "task": False}
    marks |= {"grade_id": id, "schema_version": 3} | ({"points": points} if test else {})
    return cell(source, nbgrader=marks) | {"id": id}


def find(notebook, id):
    return next(cell for cell in notebook["cells"] if cell.get("id") == id)


def place(notebook, id):
    return notebook["cells"].index(find(notebook, id))


def text(cell):
    return "".join(cell["source"])


@dataclass
class Classroom:
    root: Path
    name: str = PS1

    @property
    def assignment(self):
        return Course.open(self.root).assignment(self.name)

    def run(self, command, *options):
        """A command on this assignment, in this process. Returns the exit status."""
        if command == "grade":  # each judge takes over a second to start
            options = "--jobs", 1, *options
        with chdir(self.root):
            return cli.main([command, self.name, *map(str, options)])

    def start(self, *arguments, **options):
        """A command in a process of its own."""
        module, *rest = arguments
        program = ["-c", NBGRADER] if module == "nbgrader" else ["-m", module]
        command = [sys.executable, *program, *rest]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        options = {"cwd": self.root, "env": os.environ | {"PATH": PATH}} | pipes | options
        return subprocess.Popen(command, **options)

    def copy(self, folder):
        return replace(self, root=shutil.copytree(self.root, folder))

    def configure(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as config:
            print(*lines, sep="\n", file=config)

    def solved(self, **answers):
        assignment = self.assignment
        return simulated.filled(assignment, simulated.model_answers(assignment) | answers)

    def hand_in(self, student, notebook=None, time=None):
        assignment = self.assignment
        folder = assignment.path("submitted", student)
        folder.mkdir(parents=True, exist_ok=True)
        notebook = self.solved() if notebook is None else notebook
        data = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
        (folder / assignment.notebook.name).write_bytes(data)
        if time:
            (folder / "timestamp.txt").write_text(time)
        return folder

    def record(self, student, marks=None, **facts):
        """Stores a result that no judge made: full marks, except for the changes in `marks`."""
        assignment = self.assignment
        plan, folder = assignment.plan, assignment.path("submitted", student)
        full = [Mark(c.id, c.points, c.points if c.is_test else None) for c, _ in plan.sections]
        made = [replace(mark, **(marks or {}).get(mark.id, {})) for mark in full]
        result = Result(marks=[] if "held" in facts else made, **facts)
        result = stamped(result, plan, fingerprint(plan, folder))
        grading.save(assignment, Book(assignment), student, result)

    @contextmanager
    def editing_source(self):
        path = self.assignment.notebook
        notebook = json.loads(path.read_bytes())
        yield notebook
        path.write_text(json.dumps(notebook))

    def shorten(self, *also):
        """Cut the course down to ps1, and that to four functions and its written questions.

        Without the exercises in `also` it is still worth 30 marks: `geometric_margin` has 22, the
        other functions 2 each, and the written questions 1 each. It has no pictures, so no judge
        has to load Matplotlib.
        """
        for folder in (self.root / "source").iterdir():
            if folder.name != PS1:
                shutil.rmtree(folder)
        (self.assignment.path("source") / "requirements.txt").write_text("numpy\n")
        with self.editing_source() as source:
            cells, setup = source["cells"], find(source, "setup")
            setup["source"] = "import numpy as np\n\nfrom marginkit import check, summary"
            find(source, "geometric_margin_test")["metadata"]["nbgrader"]["points"] = 22
            cells[place(source, "geometric_margin") - 1]["source"] = "### Distance (22 marks)"
            kept = [cells[0], setup]
            functions = "functional_margins", "count_errors", "geometric_margin", "band_width"
            for id in *functions, *also, *WRITTEN:
                question = place(source, id) - 1
                kept += cells[question : question + (2 if id in WRITTEN else 3)]
            source["cells"] = [*kept, find(source, "summary")]

    def mark(self, student, id, score, comment=None):
        """What the formgrader does when a marker enters a score."""
        assignment = self.assignment
        where = assignment.notebook.stem, self.name, student
        with assignment.course.gradebook() as book:
            grade = book.find_grade(id, *where)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                book.find_comment(id, *where).manual_comment = comment
            book.db.commit()

    def mark_written(self, *students):
        for student in students:
            for id in WRITTEN:
                self.mark(student, id, 1)

    def exported(self):
        assert self.run("export") in (0, 1)
        return rows(self.assignment.outbox("-marks.csv"))

    def feedback(self, student):
        self.run("feedback")
        (page,) = self.assignment.path("feedback", student).glob("*.html")
        return page.read_text("utf-8")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}
