"""A class whose lists, mails and sheets are untidy. All students are simulated."""

import json
import os
import shutil

import pytest

from class_work import collect, mark, run, worksheet
from classroom import CHECKOUT, PS1, Classroom, rows
from marginlab.lms.roster import read_roster
from marginlab.marks.gradebook import Book
from marginlab.marks.standing import standings
from marginlab.pages import overview, report
from spreadsheets import save

ZHANG, LI, WANG, NAMESAKE = "2021012345", "2021012347", "2021012348", "2021012349"
CLASS = [["学号", "姓名"], [ZHANG, "张三"], [LI, "李四"], [WANG, "王伟"]]
TWO_WANGS = [*CLASS, [NAMESAKE, "王伟"]]
CANVAS = [["Student", "ID", "SIS User ID", "Section", "PS1 (7)", "Term (8)"]]
CANVAS += [["Points Possible", "", "", "", 30, 30]]


@pytest.fixture(scope="module")
def overdue(new_short_room):
    room = new_short_room()
    room.run("deadline", "2020-01-01 09:00 UTC")
    room.configure(f"c.Term.weights = {{{PS1!r}: 30}}")
    return room


@pytest.fixture
def room(overdue, tmp_path):
    return Classroom(shutil.copytree(overdue.root, tmp_path / "course"))


def enrol(room, lines, *options):
    return run(room, "roster", save(room.root / "class.xlsx", lines), *options)


def totals(room):
    assert run(room, "export") in (0, 1)
    return {id: row["total"] for id, row in rows(room.root / "outbox/term-marks.csv").items()}


def mail(room, name, text, day=1):
    (folder := room.root / "mail" / f"{day}-{len(name)}").mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    os.utime(folder / name, (1.8e9 + day * 86400,) * 2)
    return room.run("collect", folder)


def everyone(room):
    return standings(room.assignment, Book(room.assignment))


def work(room, student):
    folder = room.assignment.path("submitted", student)
    return sorted(path.name for path in folder.iterdir() if path.name != "receipt.json")


@pytest.mark.parametrize("known", [[], [ZHANG, LI]])
@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
def test_a_list_that_is_printed_in_two_blocks(tmp_path, known, order):
    left = [["序号", "学号", "姓名"], [1, ZHANG, "张三"], [2, LI, "李四"]]
    right = [left[0], [3, WANG, "王伟"], [None] * 3]
    lines = [[half[i] for half in pair for i in order] for pair in zip(left, right, strict=True)]
    people = read_roster(save(tmp_path / "a.xlsx", [["名单"], *lines]), known=known).people
    assert [(one.ids, one.name) for one in people] == [([id], name) for id, name in CLASS[1:]]


def test_a_student_whose_id_has_a_remark_is_not_dropped_in_silence(tmp_path):
    listed = read_roster(save(tmp_path / "a.csv", [*CLASS, [f"{NAMESAKE}（重修）", "赵六"]]))
    assert ["赵六" in row for row in listed.passed_over] == [True]


def test_ids_with_slashes_find_their_row(room):
    enrol(room, [["Student ID", "Name"], ["CS/21/001", "Ann Sample"]])
    collect(room, ["Ann Sample.ipynb"])
    mark(room, CS_21_001=1)
    assert room.run("export", "--into", "class.xlsx") == 0


def test_no_zero_while_a_file_is_not_placed(room, capsys):
    enrol(room, TWO_WANGS)
    collect(room, ["张三.ipynb", "王伟.ipynb", "名单.xlsx"])
    mark(room, **{ZHANG: 1})
    assert totals(room) == {ZHANG: "30.0", LI: "", WANG: "", NAMESAKE: ""}
    assert "name of 王伟.ipynb" in capsys.readouterr().out
    assert "is theirs:</b> 王伟.ipynb" in report.page(room.assignment, everyone(room))
    mail(room, f"{WANG}.ipynb", json.dumps(room.solved()) + " " * len("王伟.ipynb"))
    assert totals(room)[NAMESAKE] == "0.0"
    collect(room, ["张三.ipynb", "王伟.ipynb"])
    assert totals(room)[NAMESAKE] == "0.0"


def test_a_later_list_with_a_namesake_holds_work_that_went_by_the_name(room):
    enrol(room, CLASS)
    collect(room, ["王伟.ipynb", f"{LI}_李四.ipynb"])
    mark(room, **{WANG: 1, LI: 1})
    assert enrol(room, [*TWO_WANGS, ["2021012350", "李四"]]) == 1
    assert [totals(room)[id] for id in (WANG, NAMESAKE, LI)] == ["", "", "30.0"]
    assert room.run("accept", WANG, "--as", NAMESAKE) == 0
    assert [totals(room)[id] for id in (WANG, NAMESAKE)] == ["0.0", "30.0"]


def test_a_later_list_that_corrects_names_or_an_id(room):
    enrol(room, [CLASS[0], [ZHANG, "李四"], [LI, "张三"]])
    collect(room, ["张三.ipynb"])
    mark(room, **{LI: 1})
    enrol(room, CLASS[:3])
    assert totals(room) == {ZHANG: "", LI: ""}
    room.run("accept", LI, "--as", ZHANG)
    corrected = [CLASS[0], [WANG, "张三"], CLASS[2]]
    assert [enrol(room, corrected), enrol(room, corrected, "--add")] == [2, 0]
    room.run("accept", ZHANG, "--as", WANG)
    assert enrol(room, corrected) == 0
    assert totals(room) == {WANG: "30.0", LI: "0.0"}


def test_a_report_that_was_collected_before_the_list_joins_its_notebook(room):
    mail(room, "张三_作业1.ipynb", json.dumps(room.solved()))
    mail(room, "张三_报告.pdf", "report", day=2)
    assert enrol(room, CLASS) == 0
    assert work(room, ZHANG) == ["张三_作业1.ipynb", "张三_报告.pdf"]
    assert not overview.of_a_student(room.assignment, Book(room.assignment), ZHANG)["attempts"]


def test_late_work_does_not_become_punctual_with_a_second_mail(room):
    room.configure("c.LatePolicy.per_day = 0.1")
    enrol(room, CLASS)
    came = "deadline", "2020-01-01 10:00 UTC", "--student", ZHANG, "--handed-in"
    mail(room, "张三.ipynb", json.dumps(room.solved()))
    mark(room, **{ZHANG: 1})
    room.run(*came)
    mail(room, "张三_修改版.ipynb", json.dumps(room.solved()) + " ", day=2)
    mark(room, **{ZHANG: 1})
    assert totals(room)[ZHANG] == ""
    room.run(*came)
    assert totals(room)[ZHANG] == "27.0"


def test_a_row_with_one_students_id_and_anothers_name_is_refused(room, capsys):
    enrol(room, CLASS)
    collect(room, ["张三.ipynb"])
    sheet = save(room.root / "a.csv", [["学号", "姓名", "延期至"], [LI, "张三", "2天"]])
    assert room.run("deadline", "--sheet", sheet) == room.run("export", "--into", sheet) == 2
    assert capsys.readouterr().err.count(f"id of {LI} 李四, but the name of {ZHANG} 张三") == 2


def test_an_lmss_number_is_not_taken_for_the_sheets(room):
    collect(room, ["sampleann_12_9001_m.ipynb"])
    mark(room, **{"12": 1})
    for name, status in ("Bo Other", 2), ("Ann Sample", 0):
        sheet = save(room.root / "a.csv", [["Roll no", "Name"], [12, name]])
        assert room.run("export", "--into", sheet) == status


def test_a_zero_does_not_replace_a_mark_that_the_sheet_has(room):
    enrol(room, CLASS)
    collect(room, ["张三.ipynb"])
    mark(room, **{ZHANG: 1})
    lines = [["student_id", "PS1"], [ZHANG, 5], [LI, 25], [WANG, "缺"]]
    assert run(room, "export", "--into", save(room.root / "a.csv", lines)) == 1
    filled = rows(room.root / "outbox/term-a.csv").values()
    assert [(r["PS1"], r["Term total"]) for r in filled] == [("30", "30"), ("25", ""), ("0", "0")]
    lines = [["a", 1, ZHANG, "", 5, ""], ["b", 2, LI, "", 25, ""], ["c", 3, WANG, "", "EX", ""]]
    run(room, "export", "--into", save(room.root / "b.csv", CANVAS + lines), "--column", "Term")
    assert (room.root / "outbox/term-b.csv").read_text().splitlines()[2:] == [f"a,1,{ZHANG},,30"]


@pytest.mark.parametrize(("third", "total"), [("王伟", "0.0"), ("team1", "")])
def test_one_group_in_canvas_is_enough_for_no_zero(room, third, total):
    enrol(room, [*CLASS, [NAMESAKE, "赵六"]])
    names = ["张三", "李四", third]
    collect(room, [f"{name}_10{n}_900{n}_m.ipynb" for n, name in enumerate(names)])
    lines = [[name, f"10{n}", id, "", "", ""] for n, (id, name) in enumerate(CLASS[1:])]
    room.run("export", "--into", save(room.root / "lms.csv", CANVAS + lines))
    assert totals(room)[NAMESAKE] == total


@pytest.mark.parametrize("name", ["team_101_9001_m.ipynb", "ann_homework1.ipynb"])
def test_without_a_list_no_zero_where_work_may_be_under_another_id(room, name):
    collect(room, [name])
    with room.assignment.course.gradebook() as book:
        book.add_student("102")
    assert totals(room)["102"] == ""


def test_work_that_has_no_weight_is_not_left_out_in_silence(room, capsys):
    collect(room, ["ann.ipynb"])
    shutil.copytree(CHECKOUT / "source/ps2-scan", room.root / "source/ps2-scan")
    room.configure("c.Term.weights = {'ps2-scan': 1}")
    assert run(room, "export") == 2
    assert f"{PS1} has students' work, but no weight" in capsys.readouterr().err


def test_a_groups_members_are_not_absent_on_the_pages(room):
    enrol(room, CLASS)
    sheet = save(room.root / "lms.csv", worksheet((11, "三 张", "", "A"), (12, "四 李", "", "A")))
    collect(room, ["A_5_assignsubmission_file/m.ipynb"], "--sheet", sheet)
    mark(room, **{"5": 1})
    assignment = room.assignment
    lines = overview.of_the_class(assignment, Book(assignment), True)["rows"]
    assert {row.student: row.total for row in lines} == {ZHANG: 30, LI: 30, WANG: None}
    assert report.facts(assignment, everyone(room))["absent"] == [WANG]


def test_a_members_extension_is_not_passed_over(room):
    room.configure("c.LatePolicy.per_day = 0.1", "c.LatePolicy.timezone = 'UTC'")
    enrol(room, CLASS)
    room.run("deadline", "2027-01-02 09:00", "--student", f"0{LI}")
    lines = worksheet((11, "三 张", "", "A"), (12, "四 李", "", "A"))
    for line in lines[1:]:
        line[3] += " - 7 years late"
    sheet = save(room.root / "lms.csv", lines)
    collect(room, ["A_5_assignsubmission_file/m.ipynb"], "--sheet", sheet)
    mark(room, **{"5": 1})
    assert f"{LI} 李四 has an extension" in room.exported()[ZHANG]["note"]
    room.run("deadline", "2027-01-02 09:00", "--student", "5")
    assert totals(room)[LI] == "30.0"
