"""`marginlab init` in a course that stock nbgrader has run. nbgrader itself is the oracle."""

import csv
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import chdir, closing

import pytest
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory

from classroom import PATH, PS1, Classroom, cell, nbgrader_cell, rows
from marginlab import cli
from marginlab.course import starter
from marginlab.course.folders import Course, read_config
from marginlab.errors import Refused
from marginlab.marks import stock
from marginlab.marks.standing import Status
from workflow.jupyter import nbgrader

CONFIG = """import house_rules  # a module beside this file
c = get_config()
c.CourseDirectory.course_id = "stats101"
c.CourseDirectory.source_directory = "master"
c.CourseDirectory.directory_structure = "work/{nbgrader_step}/{student_id}/{assignment_id}"
c.CourseDirectory.db_url = "sqlite:///marks.sqlite"
c.Exchange.root = "exchange"
c.IncludeHeaderFooter.header = "header.ipynb"
c.ClearSolutions.begin_solution_delimeter = "ANFANG"
c.ClearSolutions.end_solution_delimeter = "ENDE"
c.ClearSolutions.code_stub = {"python": "pass  # hier"}
c.ClearHiddenTests.begin_test_delimeter = "GEHEIM AN"
c.ClearHiddenTests.end_test_delimeter = "GEHEIM AUS"
c.AssignLatePenalties.plugin_class = "house_rules.OneOff"
# Gebühr für Verspätung"""
PLUGINS = """from nbgrader.plugins import BasePlugin, ExportPlugin

class OneOff(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 1

class Count(ExportPlugin):
    def export(self, gradebook):
        open("count.txt", "w").write(str(len(gradebook.assignments)))
"""
LATE = "2020-01-02 00:00:00 UTC"


def notebook(*cells, language="python"):
    kernel = {"name": "python3", "display_name": language, "language": language}
    cells = [{"id": f"c{number}"} | one for number, one in enumerate(cells)]
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def homework(language="python"):
    essay = nbgrader_cell("why", "Because of Pythagoras.", 3) | {"cell_type": "markdown"}
    essay["metadata"]["nbgrader"] |= {"solution": True, "locked": False}
    del essay["outputs"], essay["execution_count"]
    return notebook(
        nbgrader_cell("double", "def double(x):\n    # ANFANG\n    return 2 * x\n    # ENDE"),
        nbgrader_cell("test", "# GEHEIM AN\nassert double(21) == 42\n# GEHEIM AUS", 2),
        essay,
        language=language,
    )


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def api(root):
    """What the formgrader's buttons call."""
    config = read_config(root)
    return NbGraderAPI(CourseDirectory(config=config), config=config)


def press(root, button, *arguments):
    with chdir(root), pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)  # as nbgrader's commands do
        result = getattr(api(root), button)(*arguments)
    assert result["success"], result
    return result["log"]


def hand_in(root, name, student, answer=None, time="2019-12-31 00:00:00 UTC"):
    work = json.loads((root / f"work/release/{name}/hw.ipynb").read_text())
    work["cells"][1]["source"] = answer or "def double(x):\n    return x + x"
    work["cells"][3]["source"] = "My reasons."
    save(root / f"work/submitted/{student}/{name}/hw.ipynb", work)
    (root / f"work/submitted/{student}/{name}/timestamp.txt").write_text(time)


def gradebook(root):
    return Gradebook(f"sqlite:///{root}/marks.sqlite", "stats101")


def files(root):
    found = (path for path in root.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {str(path.relative_to(root)): path.read_bytes() for path in found}


def marks(root):
    with closing(sqlite3.connect(root / "marks.sqlite")) as db:
        tables = "grade", "comment", "submitted_notebook", "submitted_assignment"
        return {row for table in tables for row in db.execute(f"SELECT * FROM {table}")}


def export(root, *options):
    """Run `nbgrader export`, and return its rows by assignment and student."""
    nbgrader(root, "export", *options)
    with (root / "grades.csv").open() as file:
        return {(row["assignment"], row["student_id"]): row for row in csv.DictReader(file)}


def run(root, *arguments):
    with chdir(root):
        return cli.main(list(arguments))


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    """hw1 is graded and partly marked, hw2 is handed out, and hw-r is in R."""
    root = tmp_path_factory.mktemp("stock") / "course"
    for name in "hw1", "hw2", "hw-r":
        save(root / f"work/master/{name}/hw.ipynb", homework("R" if name == "hw-r" else "python"))
    save(root / "header.ipynb", notebook(cell("Statistics 101", "markdown")))
    (root / "nbgrader_config.py").write_bytes(CONFIG.replace("\n", "\r\n").encode())
    (root / "house_rules.py").write_text(PLUGINS)
    (root / "exchange").mkdir(mode=0o777)
    (root / "exchange").chmod(0o777)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", PATH)  # nbgrader runs `alembic` for a new gradebook
        gradebook(root).close()
    for name in "hw1", "hw2":
        press(root, "generate_assignment", name)
    with gradebook(root) as book:
        for name in "hw1", "hw2":
            book.update_or_create_assignment(name, duedate="2020-01-01 00:00:00 UTC")
        book.add_student("absent", last_name="Müller")
    hand_in(root, "hw1", "late", time=LATE)
    hand_in(root, "hw1", "unmarked")
    press(root, "autograde", "hw1", "*")
    with gradebook(root) as book:
        grade = book.find_grade("why", "hw", "hw1", "late")
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = 2.5, 0.25, False
        book.find_comment("why", "hw", "hw1", "late").manual_comment = "Nearly."
        book.db.commit()
    return root


@pytest.fixture
def theirs(before, tmp_path):
    return shutil.copytree(before, tmp_path / "course")


@pytest.fixture
def root(theirs):
    assert cli.main(["init", str(theirs)]) == 0
    return theirs


def move(root, *names):
    path = root / "nbgrader_config.py"
    path.write_bytes(path.read_bytes().replace(b"moved=[])", f"moved={list(names)})".encode()))


def test_init_only_adds_and_a_second_run_changes_nothing(before, root):
    old, new = files(before), files(root)
    config = new.pop("nbgrader_config.py")
    assert config.startswith(old.pop("nbgrader_config.py") + b"\r\n")
    assert config.count(b"\n") == config.count(b"\r\n")
    assert old.items() <= new.items()
    assert f"work/master/{PS1}/margins.ipynb" in new and "exercises/draws.py" in new
    assert "submitted" not in (root / ".gitignore").read_text()
    new = files(root)
    assert cli.main(["init", str(root)]) == 2
    assert files(root) == new


@pytest.mark.parametrize(
    "taken", ["exercises/week1.py", f"work/master/{PS1}/mine.ipynb", "work/release/ps4-smo/a.ipynb"]
)
def test_a_name_that_is_taken_is_refused_with_nothing_changed(theirs, taken, capsys):
    save(theirs / taken, {})
    old = files(theirs)
    assert cli.main(["init", str(theirs)]) == 2
    assert str((theirs / taken).parent) in capsys.readouterr().err
    assert files(theirs) == old


def test_a_name_in_the_gradebook_is_taken_too(theirs, capsys):
    with gradebook(theirs) as book:
        book.add_assignment("ps2-scan")
    assert cli.main(["init", str(theirs)]) == 2
    assert "ps2-scan in the gradebook" in capsys.readouterr().err


def test_an_interrupted_init_can_be_repeated(theirs):
    (theirs / "exercises").mkdir()
    shutil.copy(starter.STARTER / "exercises/draws.py", theirs / "exercises")
    assert cli.main(["init", str(theirs)]) == 0


def test_a_course_needs_no_file_of_settings(tmp_path):
    save(tmp_path / "source/hw1/hw.ipynb", homework())
    assert cli.main(["init", str(tmp_path)]) == 0
    assert PS1 in (names := Course.open(tmp_path).assignments()) and "hw1" not in names
    assert not (tmp_path / "gradebook.db").exists()


def test_the_settings_load_where_marginlab_is_not_installed(root):
    code = "import sys; sys.modules['marginlab'] = None\n"
    code += "from traitlets.config import PyFileConfigLoader as Loader\n"
    code += "print(Loader('nbgrader_config.py').load_config().CourseDirectory.course_id)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"stats101"


def test_marks_from_stock_are_read_as_nbgrader_has_them(root):
    hand_in(root, "hw1", "new")
    with chdir(root), gradebook(root) as book:
        book.update_or_create_student("extended")
        book.update_or_create_submission("hw1", "extended")
        late = book.find_submission("hw1", "late")
        course = Course.open(root)
        assert course.stock_assignments() == ["hw1", "hw2"]
        read = stock.read(course, "hw1")
        found = {standing.student: standing for standing in read.standings}
        assert found["late"].total == late.score - late.late_submission_penalty == 3.75
        assert read.points == late.max_score
        assert {id: one.status for id, one in found.items() if one.total is None} == {
            "absent": Status.ABSENT,
            "extended": Status.ABSENT,
            "new": Status.STALE,
            "unmarked": Status.AWAITING,
        }
        hand_in(root, "hw1", "late", time="2020-02-01 00:00:00 UTC")
        again = {one.student: one.status for one in stock.read(course, "hw1").standings}
        assert again["late"] is Status.STALE


def test_marks_from_stock_are_exported_alone_and_with_the_term(root):
    assert run(root, "export", "hw1") == 1
    found = rows(root / "outbox/hw1-marks.csv")
    assert {id: row["score"] for id, row in found.items()} == {
        "absent": "",
        "late": "3.75",
        "unmarked": "",
    }
    assert (found["late"]["why"], found["late"]["late_submission_penalty"]) == ("2.75", "1.0")
    (root / "list.csv").write_text("student_id,name\nlate,A\nunmarked,B\n")
    assert run(root, "export", "hw1", "--into", "list.csv", "--to", "filled.csv") == 1
    assert [row["hw1"] for row in rows(root / "filled.csv").values()] == ["3.75", ""]
    assert run(root, "export", "--to", "term.csv") == 1
    term = rows(root / "term.csv")
    assert (term["late"]["hw1"], term["unmarked"]["hw1"]) == ("3.75", "")


def test_marks_from_stock_follow_the_class_list(root):
    (root / "class.csv").write_text(
        "student id,name,username\n1042,Sim One,late\n1043,Sim Two,unmarked\n"
    )
    old = marks(root), files(root / "work")
    assert run(root, "roster", "class.csv", "--id-column", "student id") in (0, 1)
    assert (marks(root), files(root / "work")) == old
    run(root, "export", "--to", "term.csv")
    term = rows(root / "term.csv")
    assert term["1042"]["hw1"] == "3.75" and "late" not in term


def test_hand_marks_alone_keep_an_assignment_with_nbgrader(root):
    move(root, "hw1")
    with closing(sqlite3.connect(root / "marks.sqlite")) as db, db:
        db.execute("UPDATE grade SET auto_score = NULL")
    with chdir(root):
        assert "hw1" not in Course.open(root).assignments()


@pytest.mark.parametrize("setting", ["", "moved", "configure"])
def test_no_command_touches_marks_that_stock_gave(root, setting, capsys):
    if setting == "moved":
        move(root, "hw1")
    elif setting == "configure":
        Classroom(root).configure("del c['Marginlab']", "from marginlab.plugins import configure")
        Classroom(root).configure("configure(c)")
    (root / ".marginlab-lock").touch()
    old = files(root)
    for command in ["generate"], ["grade", "--force"], ["feedback"], ["deadline"]:
        assert run(root, command[0], "hw1", *command[1:]) == 2
        assert "nbgrader has already graded" in capsys.readouterr().err
    if setting == "configure":
        with chdir(root):
            assert not api(root).autograde("hw1", "late")["success"]
    assert {name: files(root).get(name, b"") for name in old} == old


def test_a_deleted_assignment_counts_only_if_it_has_marks(root):
    for name in "hw1", "hw2":
        shutil.rmtree(root / "work/master" / name)
    with chdir(root):
        assert Course.open(root).stock_assignments() == ["hw1"]


def test_an_assignment_in_r_never_moves(root):
    move(root, "hw-r")
    with chdir(root), pytest.raises(Refused, match="is in R"):
        Course.open(root).assignment("hw-r")


def test_only_an_import_in_code_makes_an_assignment_ours(root):
    work = homework()
    work["cells"].append(cell("The next homework is\nfrom marginlab.", "markdown"))
    save(root / "work/master/hw2/hw.ipynb", work)
    assert "hw2" not in Course.open(root).assignments()
    work["cells"].append(cell("import math\nimport marginkit"))
    save(root / "work/master/hw2/hw.ipynb", work)
    assert "hw2" in Course.open(root).assignments()


def test_the_courses_own_delimiters_still_hide_a_test_beside_our_kit(root, capsys):
    cells = [*homework()["cells"], cell("import marginkit")]
    save(root / "work/master/hw2/hw.ipynb", notebook(*cells))
    assert run(root, "generate", "hw2") == 0
    assert "double(21)" not in (root / "work/release/hw2/hw.ipynb").read_text()
    usual = "### BEGIN HIDDEN TESTS\nassert double(1) == 2\n### END HIDDEN TESTS"
    save(root / "work/master/hw2/hw.ipynb", notebook(*cells, nbgrader_cell("more", usual, 1)))
    assert run(root, "generate", "hw2") == 2
    assert "has both `GEHEIM AN` and `BEGIN HIDDEN TESTS`" in "".join(capsys.readouterr())


def test_the_refusal_gives_the_line_that_moves_an_assignment(root, capsys):
    assert run(root, "generate", "hw2") == 2
    Classroom(root).configure(capsys.readouterr().err.splitlines()[-1].strip())
    with chdir(root):
        assert "hw2" in Course.open(root).assignments()


def test_other_homework_goes_on_as_before(before, root):
    for name in "hw1", "hw2":
        press(root, "generate_assignment", name)
    assert files(root / "work/release") == files(before / "work/release")
    old = marks(root)
    press(root, "release_assignment", "hw2")
    assert root.stat().st_mode == before.stat().st_mode
    hand_in(root, "hw2", "late", time=LATE)
    assert "Sanitizing" in press(root, "autograde", "hw2", "late")
    press(root, "generate_feedback", "hw1", "late")
    assert "Nearly." in (root / "work/feedback/late/hw1/hw.html").read_text("utf-8")
    assert not list(root.rglob("result.json")) and not (root / "outbox").exists()
    assert old < marks(root)
    with gradebook(root) as book:
        work = book.find_submission("hw2", "late")
        assert (work.score, work.late_submission_penalty) == (2, 1)


def test_ours_and_a_moved_one_work_beside_it(before, root, confinement):
    move(root, "hw2")
    press(root, "generate_assignment", PS1)
    handout = (root / f"work/release/{PS1}/margins.ipynb").read_text("utf-8")
    assert "Statistics 101" in handout and "SOLUTION" not in handout and "hier" not in handout
    assert run(root, "generate", "hw2") == 0
    handout = (root / "work/release/hw2/hw.ipynb").read_text("utf-8")
    assert "hier" in handout and "2 * x" not in handout and "== 42" not in handout
    assert not list((root / "work").glob(".marginlab-*"))
    old, theirs = marks(root), export(root, "--assignment=hw1")
    hand_in(root, "hw2", "late", time=LATE)
    hand_in(root, "hw2", "unmarked")
    with chdir(root):
        assert api(root).autograde("hw*", "*", force=False)["success"]
    assert old < marks(root) and len(list(root.rglob("result.json"))) == 2
    with gradebook(root) as book:
        grade = book.find_grade("why", "hw", "hw2", "late")
        grade.manual_score, grade.needs_manual_grade = 3, False
        book.db.commit()
    found = export(root)
    assert theirs.items() < found.items() and theirs["hw1", "late"]["score"] == "3.75"
    assert (found["hw2", "late"]["score"], found["hw2", "unmarked"]["score"]) == ("4.0", "")
    assert "did not submit through the hub" in press(root, "release_feedback", "hw2")

    # The marks are now marginlab's, whatever the line says.
    path = root / "nbgrader_config.py"
    path.write_bytes(path.read_bytes().replace(b"['hw2']", b"[]"))
    with chdir(root):
        assert Course.open(root).stock_assignments() == ["hw1"]
