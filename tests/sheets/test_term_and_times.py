"""`export` and `deadline --sheet` on a course with marks."""

import json
import shutil
from contextlib import chdir
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from classroom import PS1, WRITTEN, Classroom, rows
from marginlab import cli
from marginlab.lms.class_list import ClassList, Person
from marginlab.lms.receipt import Receipt, write_receipt
from marginlab.marks import roster
from marginlab.marks.gradebook import Book
from marginlab.marks.term import Part, Score, Term
from spreadsheets import save

FINAL, WAITING, ABSENT, EXTENDED = IDS = "0101", "0102", "0103", "0104"
PAST, FUTURE = "2001-01-03 12:00 UTC", "2101-01-03 12:00 UTC"
ONLY_PS1 = f"c.Term.weights = {{{PS1!r}: 60}}"


@pytest.fixture(scope="module")
def marked(new_room):
    room = new_room()
    people = [Person(id, "Simulated", f"Student{id}", f"{id}@example.org") for id in IDS]
    roster.save(room.assignment.course, ClassList(people))
    for student in FINAL, WAITING:
        room.hand_in(student)
        room.record(student)
    room.mark(FINAL, WRITTEN[0], 1)
    room.mark(FINAL, WRITTEN[1], 0)
    assert room.run("deadline", PAST) == room.run("deadline", FUTURE, "--student", EXTENDED) == 0
    return room


@pytest.fixture
def room(marked, tmp_path):
    return Classroom(shutil.copytree(marked.root, tmp_path / "course"))


def export(room, *options):
    with chdir(room.root):
        return cli.main(["export", *map(str, options)])


def term(room):
    assert export(room) in (0, 1)
    return rows(room.root / "outbox" / "term-marks.csv")


def totals(room):
    return [row["total"] for row in term(room).values()]


def cells(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


def test_a_total_needs_every_part_and_a_zero_needs_a_deadline_that_has_passed(room):
    assert totals(room) == [""] * 4
    assert "ps2-scan: not generated yet" in term(room)[FINAL]["note"]
    room.configure(ONLY_PS1)
    assert [(row[PS1], row["total"], row["note"]) for row in term(room).values()] == [
        ("29.0", "58.0", ""),
        ("", "", f"{PS1}: awaiting manual marks"),
        ("0.0", "0.0", f"{PS1}: not submitted, so it counts as 0"),
        ("", "", f"{PS1}: not submitted, and not due yet"),
    ]
    with room.assignment.course.gradebook() as book:
        book.update_or_create_assignment(PS1, duedate=None)
    assert totals(room) == ["58.0", "", "", ""]


def test_a_broken_assignment_or_work_that_was_not_collected_gives_no_total(room):
    room.configure(ONLY_PS1)
    shutil.rmtree(room.root / "submitted")
    with room.assignment.course.gradebook() as book:
        for student in FINAL, WAITING:
            book.remove_submission(PS1, student)
    assert totals(room) == [""] * 4
    assert term(room)[ABSENT]["note"] == f"{PS1}: nothing has been collected"
    (room.assignment.path("release") / room.assignment.notebook.name).write_text("{")
    assert totals(room) == [""] * 4


def test_a_damaged_file_of_one_assignment_does_not_stop_the_export(room):
    (room.root / ".marginlab-handouts" / f"{PS1}.json").write_text("{")
    assert f"{PS1}: its marks cannot be read" in term(room)[FINAL]["note"]


def test_no_zero_for_those_whose_group_may_have_handed_in(room):
    room.configure(ONLY_PS1)
    for student in FINAL, WAITING:
        receipt = Receipt(name="team7", late=False, system="Canvas")
        write_receipt(room.assignment.path("submitted", student), receipt)
    assert "by groups" in term(room)[ABSENT]["note"]
    assert term(room)[ABSENT]["total"] == ""


def test_what_a_weight_means():
    parts = [Part("a", 30, {"s": Score(15)}), Part("b", 10, {"s": Score(10)})]
    plain, weighted = (Term(parts, weights, {}) for weights in (None, {"a": 20, "b": 80}))
    assert (plain.total("s"), plain.out_of) == (25, 40)
    assert (weighted.total("s"), weighted.out_of) == (90, 100)
    assert Term([*parts, Part("c", 5)], None, {}).total("s") is None
    assert Term([*parts, Part("c", 5)], {"a": 1, "c": 0}, {}).total("s") == 0.5


def test_bad_weights_are_refused(room, capsys):
    for weights, cause in [
        ({"ps1-margin": 1}, "Did you mean ps1-margins?"),
        ({PS1: "20%"}, "a number of 0 or more"),
        ({PS1: 0}, "above 0"),
        ([1, 2], "Write c.Term.weights as"),
    ]:
        room.configure(f"c.Term.weights = {json.dumps(weights)}")
        assert export(room) == 2
        assert cause in capsys.readouterr().err


def test_a_new_workbook_replaces_only_an_earlier_one(room):
    room.configure(ONLY_PS1)
    assert export(room, "--to", "t.xlsx") == export(room, "--to", "t.xlsx") == 1
    assert cells(room.root / "t.xlsx")[1][:4] == [
        FINAL,
        "Simulated Student0101",
        f"{FINAL}@example.org",
        29,
    ]
    assert room.run("export", "--to", "a.xlsx") == 1
    assert cells(room.root / "a.xlsx")[1][1:4] == [datetime(2001, 1, 3, 12), None, FINAL]
    mine = save(room.root / "mine.xlsx", [["student_id"], [101]])
    assert export(room, "--to", mine) == export(room, "--to", "a.xls") == 2
    assert cells(mine) == [["student_id"], [101]]


def test_into_an_own_sheet(room, capsys):
    lines = [["Student", "ID", "作业1"], ["A", 101, 3], ["B", "0102@example.org", 4], ["C", 103, 5]]
    mine, copy = save(room.root / "mine.xlsx", lines), room.root / "copy.xlsx"
    options = "export", "--into", mine, "--column", "作业1", "--to"
    assert [room.run(*options, to) for to in (copy, copy, mine, "a.csv")] == [1, 1, 2, 2]
    assert [row[2] for row in cells(copy)] == ["作业1", 29, 4, 5]
    said = capsys.readouterr().out
    assert "Replaced: 0101 (3)" in said and "Left as they were: 0102 (4), 0103 (5)" in said
    save(copy, [*lines, ["A remark"]])
    assert room.run(*options, copy) == 2
    assert cells(mine) == lines


def test_the_term_into_an_own_sheet(room):
    room.configure(ONLY_PS1)
    lines = [["学号", "PS1", "平时"], [101], [102, None, 50], [103, "免修", 40], [104]]
    assert export(room, "--into", save(room.root / "a.xlsx", lines), "--column", "平时") == 1
    new = cells(room.root / "outbox" / "term-a.xlsx")
    assert [row[1:3] for row in new[1:]] == [[29, 58], [None, None], ["免修", 40], [None, None]]
    assert (new[0][3], new[2][3]) == ("Term note", f"{PS1}: awaiting manual marks")


def test_an_lms_gets_only_the_column_and_the_rows_with_a_total(room, capsys):
    room.configure(ONLY_PS1)
    lines = [["Student", "ID", "SIS User ID", "Section", "Quiz (7)", "Homework (8)"]]
    lines += [["Points Possible", "", "", "", 5, 30]]
    lines += [["Simulated", f"9{id}", id, "A", 1, 2] for id in IDS]
    sheet = save(room.root / "a.csv", lines)
    assert export(room, "--into", sheet) == 2
    assert export(room, "--into", sheet, "--column", "Homework") == 1
    upload = (room.root / "outbox" / "term-a.csv").read_text().splitlines()
    assert upload[2:] == ["Simulated,90101,0101,A,29", "Simulated,90103,0103,A,0"]
    assert room.run("export", "--into", save(room.root / "a.xlsx", lines)) == 2
    assert "an LMS's sheet that was saved as a workbook" in capsys.readouterr().err


def test_extensions_from_a_sheet_are_all_or_nothing(room, capsys):
    def extensions():
        return {id: entry.extension for id, entry in Book(room.assignment).entries().items()}

    before = extensions()
    lines = [["学号", "提交时间", "延期至"], [101, "2001-01-01 08:00", datetime(2001, 1, 4, 20)]]
    lines += [[102, None, None], [103, None, "2天"]]
    bad = [[999, None, "2天"], [104, None, "04/01/2001 20:00"], [101, None, "3天"]]
    bad += [[102, None, "2000-01-01 08:00"], [None, None, "1天"]]
    options = "--timezone", "Asia/Shanghai", "--sheet"
    assert room.run("deadline", *options, save(room.root / "a.xlsx", lines + bad)) == 2
    said = capsys.readouterr().err
    assert [line.split(":")[0] for line in said.splitlines()[1:]] == [
        f"  Row {n}" for n in range(5, 10)
    ]
    assert extensions() == before
    assert room.run("deadline", *options, save(room.root / "a.xlsx", lines)) == 0
    assert extensions() == before | {FINAL: timedelta(days=1), ABSENT: timedelta(days=2)}


def test_times_of_handing_in_from_a_sheet(room, capsys):
    room.configure("c.LatePolicy.per_day = 0.1", "c.LatePolicy.timezone = 'UTC'")
    lines = [["id", "Submitted", "Time", "Time zone"], [101, "2001-01-04", time(19, 59), "+08:00"]]
    sheet = save(room.root / "a.xlsx", lines)
    assert room.run("deadline", "--sheet", sheet) == 2
    assert "add --handed-in" in capsys.readouterr().err
    assert room.run("deadline", "--sheet", sheet, "--handed-in") == 0
    assert room.exported()[FINAL]["score"] == "26.1"


def test_an_assignment_whose_source_has_gone_is_not_left_out(room, capsys):
    shutil.rmtree(room.assignment.path("source"))
    assert f"{PS1}: its marks cannot be read" in term(room)[FINAL]["note"]
    assert "its notebook has gone from source/" in capsys.readouterr().out


def test_the_term_has_what_stock_nbgrader_graded(room):
    with room.assignment.course.gradebook() as book:
        book.add_assignment("hw", duedate="2001-01-01 12:00:00 UTC")
        book.add_notebook("a", "hw")
        book.add_grade_cell("q", "a", "hw", max_score=4, cell_type="code")
        book.add_submission("hw", FINAL)
        grade = book.find_grade("q", "a", "hw", FINAL)
        grade.auto_score, grade.needs_manual_grade = 3, False
        book.db.commit()
    room.configure(f"c.Term.weights = {{{PS1!r}: 60, 'hw': 40}}")
    assert totals(room) == ["88.0", "", "0.0", ""]
