"""The docs' commands and code, run as they stand."""

import json
import re
import shlex
import subprocess
import zipfile

import openpyxl
import pytest

from classroom import CHECKOUT, PS1, Classroom, find, nbgrader_cell, place, rows, text
from marginlab import cli
from marginlab.course import secret
from marginlab.publish import pytest_plugin
from spreadsheets import save

GUIDE = (CHECKOUT / "docs" / "guide.md").read_text("utf-8")
BY_MAIL = GUIDE.partition("\n## By mail")[2].partition("\n## ")[0]


def blocks_in(markdown, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", markdown)


def blocks(page, language):
    return blocks_in((CHECKOUT / "docs" / page).read_text("utf-8"), language)


def test_the_instructors_guide(template, tmp_path, monkeypatch):
    room, exchange, laptop = (
        Classroom(tmp_path / "my-course"),
        tmp_path / "hub",
        tmp_path / "laptop",
    )
    monkeypatch.chdir(tmp_path)

    def nbgrader(*arguments, **options):
        process = room.start("nbgrader", *arguments, **options)
        said = process.communicate()[0]
        assert process.returncode == 0, said

    def enter_the_course():
        monkeypatch.chdir(room.root)
        exchange.mkdir()
        room.configure(f"c.Exchange.root = {str(exchange)!r}", *blocks("guide.md", "python"))
        room.configure(f"c.Limits.confined = {template.assignment.course.limits.confined}")

    def download_from_canvas():
        with zipfile.ZipFile("submissions.zip", "w") as archive:
            blank = json.dumps(room.assignment.handout)
            archive.writestr("simulated_1042_7001_margins.ipynb", blank)
        sheet = "Student,ID,Section,ps1-margins (7)\nPoints Possible,,,30\nSimulated,1042,A,\n"
        (room.root / "grades.csv").write_text(sheet)

    def work_on_the_hub():
        laptop.mkdir()
        hub = PS1, "--course=my-course", f"--Exchange.root={exchange}"
        nbgrader("fetch_assignment", *hub, cwd=laptop)
        (laptop / PS1 / "margins.ipynb").write_text(json.dumps(room.solved()))
        nbgrader("submit", *hub, f"--Exchange.cache={laptop / 'cache'}", cwd=laptop)

    before = {"marginlab collect": download_from_canvas, "nbgrader collect": work_on_the_hub}
    steps = GUIDE.partition("## Change the course")[0].replace(BY_MAIL, "")
    for line in "".join(blocks_in(steps, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        before.get(f"{program} {arguments[0]}", lambda: None)()
        if program == "cd":
            enter_the_course()
        elif program == "nbgrader":
            nbgrader(*arguments)
        else:
            assert cli.main(arguments) in (0, 1), line
    assert room.assignment.outbox("-grades.csv").read_text().endswith("Simulated,1042,A,0\n")
    assert "2.0" in [
        row["band_width"] for row in rows(room.assignment.outbox("-marks.csv")).values()
    ]
    assert len(list(exchange.glob("my-course/feedback/*.html"))) == 1


def mail_from_a_simulated_class(room):
    names = {2021012345: "张三", 2021012347: "李四", 2021012348: "王伟", 2021012349: "王伟"}
    people = [[number, *person] for number, person in enumerate(names.items(), 1)]
    save(room.root / "class.xlsx", [["学生名单"], ["序号", "学号", "姓名"], *people])
    blank = (room.assignment.path("release") / "margins.ipynb").read_text("utf-8")
    solved, model = json.loads(blank), room.solved()
    for cell in solved["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = find(model, cell["id"])["source"]
    with zipfile.ZipFile("homework.zip", "w") as archive:
        archive.writestr("2021012345_张三_作业1_修改版.ipynb", json.dumps(solved))
        archive.writestr("2021012345_张三_作业1.ipynb", blank)
        archive.writestr("李四作业1.ipynb", blank)
        archive.writestr("王伟_作业1.ipynb", blank)
    (room.root / "2021012349_王伟_作业1.ipynb").write_text(blank, "utf-8")


def test_the_chinese_page_and_the_guides_section_on_mail(template, tmp_path, monkeypatch, capsys):
    """One run serves both, as the page has all of that section's commands, in their order."""
    room = Classroom(tmp_path / "my-course")
    monkeypatch.chdir(tmp_path)
    _installing, *steps = blocks("zh.md", "sh")
    lines = "".join(steps).splitlines()
    in_the_guide = "".join(blocks_in(BY_MAIL, "sh")).splitlines()
    assert [line for line in lines if line in in_the_guide] == in_the_guide

    for line in lines:
        program, command, *arguments = shlex.split(line)
        if program == "cd":
            monkeypatch.chdir(command)
            room.configure(*blocks("zh.md", "python"))
            room.configure(f"c.Limits.confined = {template.assignment.course.limits.confined}")
        elif command == "mark":  # it would wait for a person in a browser
            room.mark_written("2021012345")
        else:
            if command == "roster":
                mail_from_a_simulated_class(room)
            needs_a_person = "homework.zip" in arguments or command == "grade"
            assert cli.main([command, *arguments]) == needs_a_person, line

    said = re.sub(r" +\n", "\n", capsys.readouterr().out)
    for output in blocks("zh.md", "text") + blocks_in(BY_MAIL, "text"):
        assert output in said
    filled = openpyxl.load_workbook(room.assignment.outbox("-class.xlsx")).active
    assert [row[3] for row in filled.values][2:] == [30, 0, None, 0]
    page = room.root / "feedback" / "2021012345" / PS1 / "margins.html"
    assert "作业反馈" in page.read_text("utf-8")
    (entry,) = blocks("zh.md", "po")
    assert entry in (room.root / "languages" / "zh" / f"{PS1}.po").read_text("utf-8")


def recipe(heading, language):
    section = GUIDE.split(f"\n### {heading}\n")[1].partition("\n##")[0]
    return blocks_in(section, language)


def apply(diff, room):
    header, *lines = diff.splitlines()
    path = room.root / header.removeprefix("--- ")
    content = path.read_text("utf-8")
    for old, new in zip(lines[::2], lines[1::2], strict=True):
        assert content.count(old[1:]) == 1, old
        content = content.replace(old[1:], new[1:])
    path.write_text(content, "utf-8")


def test_changing_a_number(room, capsys):
    in_the_exercise, in_the_notebook = recipe("Change a number", "diff")
    apply(in_the_exercise, room)
    assert room.run("generate") == 2
    said = " ".join(capsys.readouterr().err.split())
    assert "model answer does not agree" in said and "hand_width = 0.4 is not right" in said
    apply(in_the_notebook, room)
    assert room.run("generate") == 0
    proofs = room.start(
        "pytest", "-p", pytest_plugin.__name__, "source/ps1-margins", "-k", "hand_margin"
    )
    said = proofs.communicate()[0]
    assert proofs.returncode == 0, said
    slips = "hand_width, hand_y1, hand_lambda, hand_x2 = 0.1, -1.375, 0.02, [1.12, -1.215]"
    room.hand_in("slips", room.solved(hand_margin=slips))
    room.run("grade")
    room.mark_written("slips")
    assert room.exported()["slips"]["hand_margin"] == "1.0"
    page = room.feedback("slips")
    assert "The band has two sides." in page and "on the middle line" in page


def test_rewording_advice_and_running_the_course_next_year(short_room):
    room = short_room
    room.hand_in("half", room.solved(band_width="band_width = lambda w: 1 / np.linalg.norm(w)"))
    room.run("grade")
    apply(*recipe("Reword advice", "diff"), room)
    assert room.run("generate") == 0
    room.mark_written("half")
    assert room.exported()["half"]["status"] == "final"
    assert "That is half of the band." in room.feedback("half")

    room.configure('c.CourseDirectory.course_id = "my-course"')
    copy, generate = recipe("Run the course again next year", "sh")
    subprocess.run(["sh", "-ec", copy], cwd=room.root, check=True)
    new = Classroom(room.root.with_name("my-course-2028"))
    apply(*recipe("Run the course again next year", "diff"), new)
    assert new.start(*shlex.split(generate), stdout=None).wait() == 0
    assert secret.read(new.root) != secret.read(room.root)
    with new.assignment.course.gradebook() as gradebook:
        assert not gradebook.students
    checks = new.assignment.path("release") / "marginkit" / "checks.json"
    assert "That is half of the band." in checks.read_text("utf-8")


def drop_lagrangian(notebook):
    start = place(notebook, "lagrangian") - 1
    del notebook["cells"][start : start + 3]


def keep_three_sections(notebook):
    texts = [text(cell) for cell in notebook["cells"]]
    start, end = (
        next(index for index, one in enumerate(texts) if one.startswith(heading))
        for heading in ("## 4. The band", "## Before you submit")
    )
    del notebook["cells"][start:end]


@pytest.mark.parametrize(("cut", "marks"), [(drop_lagrangian, 28), (keep_three_sections, 11)])
def test_dropping_exercises(room, capsys, cut, marks):
    with room.editing_source() as notebook:
        cut(notebook)
    assert room.run("generate") == 0
    said = " ".join(capsys.readouterr().out.split())
    assert f'says "30 marks", but the cells give {marks}.' in said
    room.hand_in("right")
    room.run("grade")
    for cell in room.assignment.plan.source:
        if cell.is_manual:
            room.mark("right", cell.id, 1)
    row = room.exported()["right"]
    assert (row["status"], float(row["score"])) == ("final", marks)


def test_writing_an_exercise(short_room):
    room = short_room
    answer, test, typed, *_ = blocks("exercises.md", "python")
    assert len((answer + test).splitlines()) < 20
    with room.editing_source() as source:
        source["cells"] += [nbgrader_cell("hinge", answer), nbgrader_cell("hinge_test", test, 2)]
        square = "side = ...\narea = ...\n### BEGIN SOLUTION\nside, area = 3, 9\n### END SOLUTION"
        typed = f"from marginlab.exercises import Mistake, Part, Typed\n{typed}"
        hidden = f"### BEGIN HIDDEN TESTS\n{typed}### END HIDDEN TESTS"
        source["cells"] += [
            nbgrader_cell("square", square),
            nbgrader_cell("square_test", hidden, 2),
        ]
    assert room.run("generate") == 0
    wrong = "def hinge(margin):\n    return 1 - margin"
    room.hand_in("right")
    room.hand_in("wrong", room.solved(hinge=wrong, square="side, area = 4, 16"))
    room.run("grade")
    marks = [(row["hinge"], row["square"]) for row in room.exported().values()]
    assert marks == [("2.0", "2.0"), ("0.0", "1.0")]
    assert "Beyond the edge, the loss is 0." in room.feedback("wrong")

    check = text(find(room.assignment.handout, "hinge_test"))
    (room.assignment.path("release") / "try_it.py").write_text(
        f"from marginkit import check\n{wrong}\n{check}"
    )
    said = room.start("try_it", cwd=room.assignment.path("release")).communicate()[0]
    assert "Beyond the edge, the loss is 0." in said


def test_numbers_of_ones_own(short_room, capsys):
    room = short_room
    personal, id_cell = blocks("exercises.md", "python")[3:5]
    personal = f"from marginlab.exercises import Mistake, Part, Personal\n{personal}"
    with room.editing_source() as source:
        source["cells"] = [
            nbgrader_cell("student_id", id_cell),
            nbgrader_cell(
                "rectangle", "area = ...\n### BEGIN SOLUTION\narea = 1\n### END SOLUTION"
            ),
            nbgrader_cell(
                "area_test", f"### BEGIN HIDDEN TESTS\n{personal}### END HIDDEN TESTS", 2
            ),
        ]
    assert room.run("generate") != 0
    said = " ".join("".join(capsys.readouterr()).split())
    width, height = re.search(r"width = (\d+); height = (\d+)", said).groups()
    with room.editing_source() as source:
        answer = find(source, "rectangle")
        answer["source"] = text(answer).replace("area = 1", f"area = {width} * {height}")
    assert room.run("generate") == 0

    typed = text(find(room.assignment.handout, "student_id")).replace("...", "'MODEL'")
    (room.assignment.path("release") / "try_it.py").write_text(typed)
    said = room.start("try_it", cwd=room.assignment.path("release")).communicate()[0]
    assert said.split()[-6:] == f"width = {width} height = {height}".split()


def test_the_docs_links_lead_somewhere():
    for page in [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        for file, anchor in links:
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            assert not anchor or anchor in anchors_in(target), (page, file, anchor)


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
