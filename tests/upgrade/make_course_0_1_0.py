"""Has marginlab 0.1.0 make and grade a course of simulated students, and packs it for the tests.

Run it with the Python of an installation of 0.1.0:

    git worktree add ../marginlab-0.1.0 f50b0a7
    python -m venv ../marginlab-0.1.0/.venv
    ../marginlab-0.1.0/.venv/bin/pip install ../marginlab-0.1.0
    ../marginlab-0.1.0/.venv/bin/python tests/upgrade/make_course_0_1_0.py

It writes two files. `course-0.1.0.tar.xz`, beside this script, holds the course, the downloads and
sheets that went in, and the marks that 0.1.0 exported. `code-0.1.0.xz`, in marginlab/marks/, holds
the bytes of 0.1.0's own code that went into its fingerprints.
"""

import json
import lzma
import shutil
import tarfile
import tempfile
import zipfile
from contextlib import chdir, contextmanager
from importlib import metadata
from pathlib import Path

import marginkit
import marginlab
import maxmargin
from marginlab import cli, simulated
from marginlab import course as courses

HERE = Path(__file__).resolve().parent
PS1, PS2 = "ps1-margins", "ps2-scan"
WRITTEN = ("why_plus_minus_one", "why_at_least_one")
SETTINGS = """
c.LatePolicy.per_day = 0.1
c.LatePolicy.timezone = "UTC"
c.Limits.exercise_seconds = 20
"""
SHEETS = {
    "canvas.csv": """\
Student,ID,SIS User ID,SIS Login ID,Section,ps1-margins (55)
    Points Possible,,,,,30.00
"One, Simulated",101,,,A,
"Two, Simulated",102,,,A,
"Three, Simulated",103,,,A,
""",
    "moodle.csv": """\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 201,Simulated Four,Submitted for grading,,30.00,Yes,"2 January 2027, 7:49 PM",-,
Participant 202,Simulated Five,Submitted for grading - 1 day late,,30.00,Yes,\
"4 January 2027, 7:49 PM",-,
Participant 203,Simulated Six,Draft (not submitted),,30.00,Yes,"2 January 2027, 7:49 PM",-,
""",
    "blackboard.csv": """\
"Last Name","First Name","Username","ps1-margins [Total Pts: 30 Score] |2"
"Late","Simulated","sim-late",""
"Extended","Simulated","sim-extended",""
""",
}


def run(*arguments):
    assert cli.main(list(map(str, arguments))) in (0, 1), arguments


def assignment(name=PS1):
    return courses.Course.open(Path.cwd()).assignment(name)


def work(name=PS1, **changes):
    """Return a notebook with the model answers. A change is (the model's text, the student's)."""
    answers = simulated.model_answers(assignment(name))
    for id, (old, new) in changes.items():
        assert old in answers[id]
        answers[id] = answers[id].replace(old, new, 1)
    return json.dumps(simulated.filled(assignment(name), answers), indent=1)


def collect(download, files, name=PS1):
    with zipfile.ZipFile(path := f"../downloads/{download}.zip", "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
    run("collect", name, path)


def mark(student, id, score, comment=None, extra=None):
    """Do what the formgrader does when a marker enters a score."""
    with assignment().course.gradebook() as book:
        grade = book.find_grade(id, "margins", PS1, student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False
        if comment:
            book.find_comment(id, "margins", PS1, student).manual_comment = comment
        book.db.commit()


@contextmanager
def changed(file, ending):
    text = Path(file).read_text()
    Path(file).write_text(text + ending)
    yield
    Path(file).write_text(text)


def grade_alone(student):
    """Grade one student, and put their work aside so that later runs leave their marks."""
    collect(student, {f"{student}.ipynb": work()})
    run("grade", PS1)
    for id in WRITTEN:
        mark(student, id, 1)
    shutil.move(f"submitted/{student}", "../aside")


def collect_the_class():
    half_width = {"band_width": ("2 /", "1 /")}
    collect(
        "canvas",
        {
            "onesimulated_101_7001_margins.ipynb": work(),
            "twosimulated_LATE_102_7002_margins.ipynb": work(**half_width),
            "threesimulated_LATE_103_7003_margins.ipynb": work(),
        },
    )
    moodle = "Simulated {}_assignsubmission_file/margins.ipynb".format
    names = "Four_201", "Five_202", "Six_203"
    collect("moodle", {moodle(name): work(**half_width) for name in names})
    blackboard = "ps1_{}_attempt_2027-01-04-09-30-00_margins.ipynb".format
    collect("blackboard", {blackboard(id): work() for id in ("sim-late", "sim-extended")})
    collect(
        "plain",
        {
            "sim-part-credit.ipynb": work(**half_width),
            "sim-returned.ipynb": work(),
            "sim-changed.ipynb": work(),
            "sim-held.ipynb": work()[:5000],
            "sim-held-and-marked.ipynb": work()[:6000],
        },
    )


def teach_ps1():
    run("deadline", PS1, "2027-01-03 23:59 UTC")
    with changed("nbgrader_config.py", "c.Limits.cell_seconds = 5\n"):
        grade_alone("sim-other-limits")
    with changed(".marginlab-secret", "another"):
        grade_alone("sim-other-secret")
    collect_the_class()
    run("grade", PS1)
    run("deadline", PS1, "2027-01-06 23:59 UTC", "--student", "sim-extended")
    run("deadline", PS1, "2027-01-05 08:00 UTC", "--student", "102", "--handed-in")
    for student in set(assignment().students()) - {"203", "sim-held"}:
        mark(student, WRITTEN[0], 0.5, "Say why the *sign* matters.")
        mark(student, WRITTEN[1], 1)
    mark("sim-part-credit", "band_width_test", 1, extra=0.25)
    for cell, _ in assignment().plan.sections:
        mark("sim-held-and-marked", cell.id, cell.points / 2)
    rewritten = {WRITTEN[0]: ("", "On second thoughts: ")}
    collect("second", {"sim-returned.ipynb": work(**rewritten)})
    run("grade", PS1)
    collect("third", {"sim-changed.ipynb": work(band_width=("2 /", "3 /"))})
    for folder in Path("../aside").iterdir():
        shutil.move(folder, "submitted")


def teach_ps2():
    """Grade it, and then edit a hidden test."""
    collect("ps2", {"sim-other-source.ipynb": work(PS2)}, PS2)
    run("grade", PS2)
    source = assignment(PS2).notebook
    end = "### END HIDDEN TESTS"
    source.write_text(source.read_text().replace(end, f"assert True\\n{end}", 1))


def make_the_course(top):
    for name in "downloads", "exported", "aside":
        (top / name).mkdir()
    run("init", top / "course")
    with chdir(top / "course"):
        with Path("nbgrader_config.py").open("a") as config:
            config.write(SETTINGS)
        run("generate", PS1)
        run("generate", PS2)
        teach_ps1()
        teach_ps2()
        for name in PS1, PS2:
            run("export", name, "--to", top / "exported" / f"{name}.csv")
        for name, text in SHEETS.items():
            (sheet := top / "downloads" / name).write_text(text)
            run("export", PS1, "--into", sheet, "--to", top / "exported" / name)
    shutil.rmtree(top / "course/outbox")  # zips of release/, which would not compress


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def code():
    """Return the bytes of the code, as `Plan.fingerprint` reads them."""
    folders = [Path(package.__path__[0]) for package in (marginkit, maxmargin)]
    folders += [Path(marginlab.__path__[0], name) for name in ("exercises", "judge", "sandbox")]
    return b"".join(path.read_bytes() for one in folders for path in sorted(one.glob("*.py")))


if __name__ == "__main__":
    assert metadata.version("marginlab") == "0.1.0"
    (HERE.parents[1] / "autograde/marginlab/marks/code-0.1.0.xz").write_bytes(lzma.compress(code()))
    with tempfile.TemporaryDirectory() as top:
        make_the_course(Path(top))
        with tarfile.open(HERE / "course-0.1.0.tar.xz", "w:xz") as packed:
            for name in "course", "downloads", "exported":
                packed.add(Path(top, name), name, filter=without_owner)
