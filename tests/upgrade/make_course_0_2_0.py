"""Has marginlab 0.2.0 make and grade a course of simulated students, and packs it for the tests.

Run it with the Python of an installation of 0.2.0:

    git worktree add ../marginlab-0.2.0 821519b
    python -m venv ../marginlab-0.2.0/.venv
    ../marginlab-0.2.0/.venv/bin/pip install ../marginlab-0.2.0
    ../marginlab-0.2.0/.venv/bin/python tests/upgrade/make_course_0_2_0.py

It writes `course-0.2.0.tar.xz` beside this script. That holds the course, what went in, and the
marks that 0.2.0 exported. The course has something in every place where 0.2.0 stored anything.
"""

import json
import shutil
import tarfile
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

import marginlab
from marginlab import cli, simulated
from marginlab.course.folders import Course
from marginlab.course.rubric import rubric_of
from marginlab.judge import choice, submission
from marginlab.marks import hand_marks
from marginlab.marks.gradebook import Book

PS1 = "ps1-margins"
WRITTEN = ("why_plus_minus_one", "why_at_least_one")
SETTINGS = "c.LatePolicy.per_day = 0.1\nc.Limits.exercise_seconds = 1\n"
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 201,Simulated One,one@example.org,Submitted for grading,,30.00,Yes,\
"2 January 2027, 7:49 PM",-,
Participant 202,Simulated Two,two@example.org,Draft (not submitted),,30.00,Yes,\
"2 January 2027, 7:49 PM",-,
"""


def run(*arguments):
    assert cli.main(list(map(str, arguments))) in (0, 1), arguments


def assignment():
    return Course.open(Path.cwd()).assignment(PS1)


def work(**answers):
    answers = simulated.model_answers(assignment()) | answers
    return json.dumps(simulated.filled(assignment(), answers), indent=1)


def collect(download, files, *options):
    with zipfile.ZipFile(path := f"../downloads/{download}.zip", "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
    run("collect", PS1, path, *options)


def tick_the_first_items(student):
    """Do what the marking page does."""
    ps1 = assignment()
    for id in WRITTEN:
        (answer,) = hand_marks.read(ps1, Book(ps1), id, student)
        ticks = [rubric_of(ps1.plan, id)[0].id]
        change = hand_marks.Change(student, id, answer.version, ticks=ticks, comment="Say *why*.")
        assert not hand_marks.save(ps1, Book(ps1), [change], "Marker")[0].refusal


def collect_the_class():
    half_width = "def band_width(w):\n    return 1 / np.linalg.norm(w)"
    Path("../downloads/moodle.csv").write_text(WORKSHEET)
    moodle = "Simulated {}_assignsubmission_file/margins.ipynb".format
    files = {moodle(name): work(band_width=half_width) for name in ("One_201", "Two_202")}
    collect("moodle", files, "--sheet", "../downloads/moodle.csv")
    collect(
        "plain",
        {
            "sim-late.ipynb": work(),
            "sim-endless.ipynb": work(band_width="def band_width(w):\n    while True: pass"),
            "sim-chosen/first.ipynb": work(band_width=half_width),
            "sim-chosen/second.ipynb": work(),
            "sim-returned.ipynb": work(),
            "sim-held.ipynb": work()[:5000],
            "sim-in-a-workbook.ipynb": work(why_plus_minus_one="Because of the sign."),
        },
    )
    folder = assignment().path("submitted", "sim-chosen")
    choice.write(folder, submission.notebooks_in(folder), "second.ipynb")


def teach():
    run("generate", PS1)
    run("deadline", PS1, "2027-01-03 23:59 UTC")
    collect_the_class()
    run("grade", PS1)
    run("deadline", PS1, "2027-01-04 08:00 UTC", "--student", "sim-late", "--handed-in")
    for student in set(assignment().students()) - {"sim-held", "sim-in-a-workbook"}:
        tick_the_first_items(student)
    run("workbook", PS1, "--markers", "Marker")
    shutil.copy(assignment().outbox("-Marker.xlsx"), "../downloads/workbook.xlsx")
    collect("second", {"sim-returned.ipynb": work(why_plus_minus_one="On second thoughts.")})
    run("grade", PS1)
    run("export", PS1, "--to", f"../exported/{PS1}.csv")


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    assert marginlab.__version__ == "0.2.0"
    with tempfile.TemporaryDirectory() as top:
        for name in "downloads", "exported":
            Path(top, name).mkdir()
        run("init", Path(top, "course"))
        with chdir(Path(top, "course")):
            with Path("nbgrader_config.py").open("a") as config:
                config.write(SETTINGS)
            teach()
            shutil.rmtree("outbox")  # zips of release/, which would not compress
        with tarfile.open(Path(__file__).with_name("course-0.2.0.tar.xz"), "w:xz") as packed:
            for name in "course", "downloads", "exported":
                packed.add(Path(top, name), name, filter=without_owner)
