"""An assignment with three notebooks. Two have the same cell ids and names, and one is ungraded."""

import json
import shutil
import subprocess
import sys
import zipfile
from datetime import datetime
from types import SimpleNamespace

import pytest

from classroom import Classroom, cell, nbgrader_cell
from marginlab.course.rubric import change_wording, rubric_of
from marginlab.errors import Held, Refused
from marginlab.files import FEEDBACK_KEY
from marginlab.judge import choice
from marginlab.judge.submission import Submission, notebooks_in
from marginlab.lms.belonging import Exercises
from marginlab.marks import hand_marks
from marginlab.marks.gradebook import Book
from marginlab.marks.standing import standings
from marginlab.marks.workbook import saving, shares
from marginlab.pages import overview
from marginlab.plugins.exchange import Collect

TEST = """check("f")
### BEGIN HIDDEN TESTS
from marginlab.exercises import Exercise

Exercise(
    "f", lambda x: {factor} * x, {{"all": lambda rng: (float(rng.integers(1, 99)),)}}, [(1.5,)]
).grade()
### END HIDDEN TESTS"""
DOUBLE, TRIPLE = "def f(x):\n    return x + x", "def f(x):\n    return x + x + x"


def part(title, factor, points):
    body = f"    ### BEGIN SOLUTION\n    return {factor} * x\n    ### END SOLUTION"
    setup = nbgrader_cell("setup", "from marginkit.checks import check")
    setup["metadata"]["nbgrader"] |= {"solution": False, "locked": True}
    why = nbgrader_cell("why", f"Because {title} scales it.")["metadata"]["nbgrader"]
    rubric = f"*Rubric: ½ for the factor {factor}; ½ for a reason.*"
    return [
        cell(f"# {title}\n\nWrite `f`, which returns {factor} times x.", "markdown"),
        setup,
        nbgrader_cell("f", f"def f(x):\n{body}"),
        nbgrader_cell("f_test", TEST.format(factor=factor), points),
        cell(f"## Why is {title} linear?\n\n{rubric}", "markdown"),
        cell(f"It scales each x, and {factor} is fixed.", "markdown",
             nbgrader=why | {"grade": True, "points": 1}) | {"id": "why"},
    ]  # fmt: skip


def write_source(room, name, cells):
    cells = [{"id": f"cell-{place}"} | one for place, one in enumerate(cells)]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (room.root / "source/hw").mkdir(exist_ok=True)
    (room.root / f"source/hw/{name}.ipynb").write_text(json.dumps(notebook))


def filled(room, name, *more, **answers):
    """A hand-out with these answers, and more cells at its end."""
    notebook = json.loads((room.root / f"release/hw/{name}.ipynb").read_bytes())
    for one in notebook["cells"]:
        one["source"] = answers.get(one["id"], one["source"])
    notebook["cells"] += more
    return notebook


def double(room, *more):
    return filled(room, "double", *more, f=DOUBLE, why="It doubles.")


def triple(room, *more):
    return filled(room, "triple", *more, f=TRIPLE, why="It triples.")


def put(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def hand_in(room, student, files):
    return put(room.root / "submitted" / student / "hw", files)


def mark(room, student, key, **facts):
    assignment = room.assignment
    book = Book(assignment)
    (answer,) = hand_marks.read(assignment, book, key, student)
    change = hand_marks.Change(student, key, answer.version, **facts)
    assert not hand_marks.save(assignment, book, [change], "AB")[0].refusal


def standing(room, student):
    assignment = room.assignment
    return next(standings(assignment, Book(assignment), student))


@pytest.fixture(scope="module")
def graded(new_short_room):
    """It starts with one notebook, and gets the others after "early" has been marked."""
    room = Classroom(new_short_room().root, "hw")
    room.configure("c.LatePolicy.per_day = 0.1")
    write_source(room, "double", part("Doubling", 2, 2))
    assert room.run("generate") == 0
    hand_in(room, "early", {"double.ipynb": double(room)})
    room.run("grade")
    item, _ = rubric_of(room.assignment.plan, "why")
    change_wording(room.assignment.plan, "why", item.id, "naming two")
    mark(room, "early", "why", ticks=[item.id], comment="Say why.")

    write_source(room, "triple", part("Tripling", 3, 5))
    write_source(room, "a-lecture", [cell("# Read this first", "markdown"), cell("x = 1")])
    assert room.run("generate") == 0
    with room.assignment.course.gradebook() as book:
        book.update_or_create_assignment("hw", duedate=datetime(2027, 1, 3))
    both = {"double.ipynb": double(room), "triple.ipynb": triple(room)}
    hand_in(room, "late", both | {"timestamp.txt": "2027-01-03 09:00:00 UTC"})
    hand_in(room, "swapped", {"double.ipynb": triple(room), "my work.ipynb": double(room)})
    hand_in(room, "same", both | {"triple.ipynb": filled(room, "triple", f=DOUBLE)})
    hand_in(room, "damaged", both | {"triple.ipynb": "{"})
    hand_in(room, "in-turns", {"triple.ipynb": triple(room)})
    put(room.assignment.path("attempts", "in-turns") / "1", {"double.ipynb": double(room)})
    note = cell("Tripling is linear too.", "markdown")
    noted = {"double.ipynb": double(room, note), "triple.ipynb": filled(room, "triple", f=TRIPLE)}
    hand_in(room, "noted", noted)
    assert room.run("grade") == 1
    return room


@pytest.fixture
def hw(graded, tmp_path):
    return Classroom(shutil.copytree(graded.root, tmp_path / "course"), "hw")


KEYS = "double:f_test", "double:why", "triple:f_test", "triple:why"


@pytest.mark.parametrize(
    ("student", "scores", "status"),
    [
        ("late", [2, None, 5, None], "awaiting manual marks"),
        ("swapped", [2, None, 5, None], "awaiting manual marks"),
        ("same", [2, None, 0, 0], "awaiting manual marks"),
        ("noted", [2, None, 5, None], "awaiting manual marks"),
        ("damaged", [2, None, None, None], "held"),
        ("in-turns", [None, None, 5, None], "held"),
        ("early", [2, 0.5, 0, 0], "final"),
    ],
)
def test_each_notebook_is_marked_on_its_own(graded, student, scores, status):
    found = standing(graded, student)
    assert (found.scores, found.status) == (dict(zip(KEYS, scores, strict=True)), status)


def test_a_hold_names_its_notebook(graded):
    assert standing(graded, "damaged").why.startswith("For triple.ipynb: triple.ipynb cannot")
    assert "but attempt 1 has it" in standing(graded, "in-turns").why


def test_an_earlier_submission_on_the_hub_takes_back_the_zero_of_a_missing_notebook(hw, tmp_path):
    first, last = "2027-01-01 09:00:00.000000 UTC", "2027-01-02 09:00:00.000000 UTC"
    paperwork = {"timestamp.txt": last, FEEDBACK_KEY: "key"}
    hand_in(hw, "early", paperwork)
    hw.run("grade")
    assert standing(hw, "early").status == "final"
    inbound = tmp_path / "exchange/course/inbound"
    put(inbound / f"early+hw+{first}+a", {"triple.ipynb": triple(hw), "timestamp.txt": first})
    put(inbound / f"early+hw+{last}+b", {"double.ipynb": double(hw), **paperwork})
    folders = hw.assignment.course.folders
    folders.course_id, folders.assignment_id = "course", "hw"
    for _ in range(2):
        Collect(coursedir=folders, root=str(tmp_path / "exchange"), check_owner=False).start()
    assert [path.name for path in hw.assignment.path("attempts", "early").iterdir()] == ["1"]
    assert standing(hw, "early").status == "stale"
    hw.run("grade")
    assert "but attempt 1 has it" in standing(hw, "early").why


def test_a_hand_mark_outlasts_a_new_notebook(graded):
    entry, (item, _) = standing(graded, "early").entry, rubric_of(graded.assignment.plan, KEYS[1])
    assert (item.text, entry.grades[KEYS[1]].ticks) == ("naming two", (item.id,))
    assert entry.comments == {"double:why": "Say why."}


def test_the_totals_and_the_penalty_agree_with_nbgraders(hw):
    mark(hw, "late", "double:why", score=1)
    mark(hw, "late", "triple:why", score=0.5)
    row = hw.exported()["late"]
    assert [row[name] for name in ("double:f", "triple:why", "score")] == ["2.0", "0.5", "7.65"]
    with hw.assignment.course.gradebook() as book:
        work = book.find_submission("hw", "late")
        found = {one.name: (one.score, one.late_submission_penalty or 0) for one in work.notebooks}
        assert found == {"a-lecture": (0, 0), "double": (3, 0.3), "triple": (5.5, 0.55)}
        assert work.score - work.late_submission_penalty == pytest.approx(7.65)


def test_the_formgrader_has_each_notebook_with_its_own_answers(graded):
    def shown(student, name):
        return (graded.assignment.path("autograded", student) / f"{name}.ipynb").read_text()

    assert "It triples." in shown("swapped", "triple")
    assert "It triples." not in shown("swapped", "double")
    assert "is held" in shown("damaged", "triple") and "is held" not in shown("damaged", "double")
    assert "did not hand in" in shown("early", "triple")
    assert "did not hand in" not in shown("early", "a-lecture")


def test_a_changed_answer_sends_back_only_its_own_mark(hw):
    for key in KEYS[1], KEYS[3]:
        mark(hw, "late", key, score=0.5)
    hand_in(hw, "late", {"triple.ipynb": filled(hw, "triple", f=TRIPLE, why="I am not sure.")})
    hw.run("grade")
    assert list(standing(hw, "late").scores.values()) == [2, 0.5, 5, None]


def test_a_rubric_is_edited_in_its_own_notebook(hw):
    item, _ = rubric_of(hw.assignment.plan, KEYS[3])
    change_wording(hw.assignment.plan, KEYS[3], item.id, "naming three")
    texts = [rubric_of(hw.assignment.plan, key)[0].text for key in (KEYS[1], KEYS[3])]
    assert texts == ["naming two", "naming three"]


def test_a_workbook_keeps_questions_of_one_id_apart(graded):
    rows, left_out = shares.waiting(graded.assignment, Book(graded.assignment))
    found = {(row.cell, row.text) for row in rows}
    assert found == {("double:why", "It doubles."), ("triple:why", "It triples.")}
    assert left_out == {"in held work": 2, "with pictures or files": 2}


def test_a_workbook_from_before_a_second_notebook_keeps_its_questions_where_that_is_clear():
    rows = [shares.Row(id, id, "", "", "", {}) for id in ("how", "why")]
    old = shares.Share("AB", rows, {"how": [], "why": []}, {"how": 1, "why": 1})
    book = SimpleNamespace(points={"a:how": 1, "a:why": 1, "b:why": 1})
    new = saving._with_todays_keys(book, old)
    assert [row.cell for row in new.rows] == [*new.items] == [*new.points] == ["a:how", "why"]


def test_the_feedback_says_which_notebook_is_missing_or_held(hw):
    page = hw.feedback("early")
    assert "You did not hand in triple.ipynb" in page and "a-lecture" not in page
    assert "Why is Doubling linear?" in page and "Say why." in page
    page = (hw.assignment.path("feedback", "damaged") / "hw.html").read_text("utf-8")
    assert "triple.ipynb cannot be read" in page and "It doubles." in page


def test_explain_asks_which_notebook_is_meant(graded, capsys):
    assert graded.run("explain", "same", "f") == 2
    assert "Write double:f or triple:f." in "".join(capsys.readouterr())
    assert graded.run("explain", "same", "triple:f") == 0
    assert "return x + x\n" in capsys.readouterr().out
    assert graded.run("explain", "early", "triple:f") == 0
    assert "triple.ipynb was not handed in." in capsys.readouterr().out


@pytest.mark.parametrize("new_name", ["thrice.ipynb", "triple.txt"])
def test_a_notebook_with_marks_cannot_be_renamed_or_removed(hw, capsys, new_name):
    source, before = hw.root / "source/hw", hw.exported()
    (source / "triple.ipynb").rename(source / new_name)
    assert hw.run("generate") == 2
    assert "would go with triple.ipynb" in " ".join("".join(capsys.readouterr()).split())
    with pytest.raises(Refused, match="marginlab generate hw"):
        Book(hw.assignment)
    (source / new_name).rename(source / "triple.ipynb")
    assert hw.exported() == before


def test_each_hand_out_has_its_own_checks(graded, tmp_path):
    with zipfile.ZipFile(graded.assignment.outbox(".zip")) as archive:
        archive.extractall(tmp_path)
    packed = {path.stem for path in graded.assignment.outbox("-notebooks").iterdir()}
    assert packed == {"a-lecture", "double", "triple"}
    assert not graded.assignment.outbox(".ipynb").exists()
    notebooks = double(graded), filled(graded, "triple", f=DOUBLE)
    cells = [one for notebook in notebooks for one in notebook["cells"]]
    code = ["".join(one["source"]) for one in cells if one["cell_type"] == "code"]
    script = "\nprint('-----')\n".join([*code[1:4], *code])
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path / "hw", capture_output=True)
    unnamed, right, wrong = filter(str.strip, done.stdout.decode().split("-----\n"))
    assert "one of 'double', 'triple'" in unnamed
    assert "✓" in right and "✗" in wrong and "4.5" in wrong


def sorted_out(room, folder):
    """The file that counts for each notebook, or why it is held."""
    plan = room.assignment.plan
    submission, found = Submission(plan, folder, dict.fromkeys(plan.graded, {"f"})), []
    for notebook in plan.graded:
        try:
            found.append(submission.file_for(notebook))
        except Held as cause:
            found.append(cause.cause.id)
    return found


def bare(*texts):
    return {"cells": [cell(text) for text in texts]}


def without_ids(notebook):
    return {"cells": [cell(one["source"], one["cell_type"]) for one in notebook["cells"]]}


def merged(room):
    return double(room, *triple(room)["cells"])


A, B, ELSEWHERE, WHICH = "double.ipynb", "triple.ipynb", "may_be_elsewhere", "which_notebook"
FOLDERS = {
    "only one": (lambda r: {"x.ipynb": triple(r)}, [None, "x.ipynb"]),
    "no ids": (lambda r: {"1.ipynb": without_ids(triple(r)), A: double(r)}, [A, "1.ipynb"]),
    "equal copies": (lambda r: {A: double(r), B: double(r)}, [A, None]),
    "a blank copy": (lambda r: {A: filled(r, "double"), "z.ipynb": double(r)}, ["z.ipynb", None]),
    "copies that differ": (
        lambda r: {A: double(r), B: triple(r), "z.ipynb": filled(r, "triple", f=DOUBLE)},
        [A, "notebooks_differ"],
    ),
    "an empty notebook": (lambda r: {A: double(r), "Untitled.ipynb": bare("")}, [A, None]),
    "scratch code": (lambda r: {A: double(r, cell("print(f(2))"))}, [A, None]),
    "a used helper": (lambda r: {A: double(r, cell("import mine")), "mine.py": ""}, [A, None]),
    "a lecture that was run": (
        lambda r: {A: double(r), "a-lecture.ipynb": filled(r, "a-lecture", cell("x + 1"))},
        [A, None],
    ),
    "only the lecture": (lambda r: {"a-lecture.ipynb": filled(r, "a-lecture")}, [None, None]),
    "a PDF": (lambda r: {A: double(r), "rest.pdf": "%PDF"}, [A, ELSEWHERE]),
    "a strange notebook": (lambda r: {A: double(r), "z.ipynb": bare("g = 3")}, [A, ELSEWHERE]),
    "code in the other": (lambda r: {A: double(r, cell(TRIPLE))}, [A, ELSEWHERE]),
    "a note in the other": (lambda r: {A: double(r, cell("3x", "markdown"))}, [A, ELSEWHERE]),
    "an untouched one": (
        lambda r: {A: double(r, cell(TRIPLE)), B: filled(r, "triple")},
        [A, "untouched"],
    ),
    "pasted together": (lambda r: {A: merged(r)}, [WHICH, WHICH]),
    "bare code with no name": (lambda r: {"z.ipynb": bare(TRIPLE)}, [WHICH, WHICH]),
    "bare code with names": (
        lambda r: {"Copy of Double (2).ipynb": bare(DOUBLE), "triple-1.ipynb": bare(TRIPLE)},
        ["Copy of Double (2).ipynb", "triple-1.ipynb"],
    ),
    "damaged with no name": (lambda r: {A: double(r), "z.ipynb": "{"}, ["is_damaged"] * 2),
    "no notebook": (lambda r: {"all.pdf": "%PDF"}, ["no_notebook"] * 2),
}


@pytest.mark.parametrize("case", FOLDERS)
def test_which_file_is_which_notebook(graded, tmp_path, case):
    files, expected = FOLDERS[case]
    assert sorted_out(graded, put(tmp_path, files(graded))) == expected


def test_a_download_with_only_one_of_the_notebooks_belongs_to_the_assignment():
    ids = {"hw": [{"width"}, {"slope", "kernel"}], "other": [{"hinge"}]}
    download = [{"mine.ipynb": b'"grade_id": "width"'}] * 3
    Exercises("hw", ids).check(download, already_collected=3)
    with pytest.raises(Refused, match="This download is for hw"):
        Exercises("other", ids).check(download, already_collected=0)


def test_a_person_says_which_file_is_which(graded, tmp_path):
    folder = put(tmp_path, {"y.ipynb": bare(DOUBLE), "z.ipynb": bare(TRIPLE)})
    first, second = graded.assignment.plan.graded
    choice.write(folder, notebooks_in(folder), "z.ipynb", second)
    assert sorted_out(graded, folder) == [WHICH, "z.ipynb"]
    choice.write(folder, notebooks_in(folder), "y.ipynb", first)
    assert sorted_out(graded, folder) == ["y.ipynb", "z.ipynb"]


def test_the_overview_offers_a_choice_only_for_a_held_notebook(graded):
    assignment = graded.assignment
    swapped, damaged = (
        overview.of_a_student(assignment, Book(assignment), id) for id in ("swapped", "damaged")
    )
    assert swapped["counts_as"][A] == "It was graded as triple.ipynb."
    assert not any(swapped["choices"].values()) and not swapped["comparisons"]
    assert [notebook.name for notebook in damaged["choices"][A]] == ["triple"]
