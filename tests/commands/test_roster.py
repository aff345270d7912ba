"""The class list, and one person across assignments and ways of handing in. All are simulated."""

import csv
import itertools
import json
import shutil
import zipfile

import pytest

from class_work import collect, mark, run, worksheet
from classroom import WRITTEN, rows
from marginlab.course.folders import Course
from marginlab.errors import Refused
from marginlab.lms.roster import read_roster
from marginlab.marks import moving, roster
from marginlab.marks.gradebook import Book
from marginlab.marks.workbook import shares
from spreadsheets import save

ZHANG, LI, WANG, NAMESAKE = "2021012345", "0021012347", "2021012348", "2021012349"
CLASS = [
    ["机器学习 学生名单"],
    ["序号", "学号", "姓名", "邮箱"],
    [1, int(ZHANG), "张　三", "zhang@example.invalid"],
    [2, LI, "李四*", ""],
    [3, WANG, "王伟", "wang1@example.invalid"],
    [4, NAMESAKE, "王伟", "wang2@example.invalid"],
]


@pytest.fixture
def room(short_room):
    return short_room


def enrol(room, lines=CLASS, *options):
    return run(room, "roster", save(room.root / "class.xlsx", lines), *options)


def scores(room):
    exported = room.exported().items()
    return {id: row[WRITTEN[0]] if row["score"] else row["status"] for id, row in exported}


def uploaded(room, lines):
    room.run("export", "--into", save(room.root / "lms.csv", lines))
    with room.assignment.outbox("-lms.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (CLASS[:4], [f"{ZHANG} 张三", f"{LI} 李四"]),
        ([["学号", "姓", "名"], [71234, "欧阳", "锋"]], ["71234 欧阳锋"]),
        ([["Student ID", "Name"], ["s1", "Sample, Ann"]], ["s1 Ann Sample"]),
        ([["OrgDefinedId", "Last Name", "First Name"], ["#007", "Ng", "Bo"]], ["007 Bo Ng"]),
        ([["学号", "姓名"], [ZHANG, "张\u200b三"], [ZHANG, "张三"]], [f"{ZHANG} 张三"]),
    ],
)
@pytest.mark.parametrize("name", ["class.csv", "class.xlsx"])
def test_a_list_as_people_keep_it(tmp_path, name, lines, expected):
    assert list(map(str, read_roster(save(tmp_path / name, lines)).people)) == expected


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([["学号", "姓名"], [ZHANG, "张三"], [ZHANG, "李四"]], "张三 .*row 2.* 李四 .*row 3"),
        ([["编码", "姓名"], [ZHANG, "张三"]], "--id-column"),
    ],
)
def test_a_list_that_is_not_clear_is_refused(tmp_path, lines, cause):
    with pytest.raises(Refused, match=cause):
        read_roster(save(tmp_path / "class.csv", lines))


def test_a_later_list_keeps_marks_and_zeros(room, capsys):
    assert enrol(room) == 0
    assert collect(room, ["张三.ipynb", "21012347.ipynb"]) == 0
    assert f"No work yet from 2 of 4: {WANG} 王伟" in capsys.readouterr().out
    mark(room, **{ZHANG: 0.5, LI: 0.25})
    later = [CLASS[1], [1, int(LI), "李四"], CLASS[4], [3, 2021012350, "赵六"], [4, None, "孙七"]]
    assert enrol(room, later) == 1
    assert "row 5 (孙七)" in capsys.readouterr().out
    absent = dict.fromkeys([WANG, "2021012350"], "not submitted")
    assert scores(room) == {ZHANG: "0.5", LI: "0.25"} | absent
    assert "张三" in room.feedback(ZHANG)
    assert enrol(room, [CLASS[1], CLASS[5]], "--add") == 0
    assert len(roster.read(Course.open(room.root))) == 5


def test_work_that_was_marked_before_the_list_came(room, capsys):
    first, second, li = f"{ZHANG}_张三_作业1", f"{ZHANG}_张三_作业1_修改版", "李四_作业1"
    collect(room, [f"{name}.ipynb" for name in (first, second, li, "王伟")])
    assert "marginlab roster" in capsys.readouterr().out
    mark(room, **{first: 0.25, second: 0.5, li: 0.75, "王伟": 1})
    share = shares.Share("Ann", [shares.Row("k", WRITTEN[0], "", "", "", {li: "v"})], {}, {})
    shares.remember(room.assignment, share)
    assert enrol(room) == 1
    assert "no student found for 王伟" in capsys.readouterr().out
    assert room.run("accept", "王伟", "--as", NAMESAKE) == 0
    assert scores(room) == {ZHANG: "0.5", LI: "0.75", NAMESAKE: "1.0", WANG: "not submitted"}
    assert f"For {li}." in room.feedback(LI)
    earlier = room.assignment.path("attempts", ZHANG)
    assert (earlier / "1" / f"{first}.ipynb").exists()
    assert "manual_score,0.25" in (earlier / "marks-of-1.csv").read_text("utf-8")
    assert next(shares.remembered(room.assignment)).rows[0].versions == {LI: "v"}
    collect(room, [f"{name}.ipynb" for name in (first, second, li)])
    assert scores(room)[ZHANG] == "0.5" and scores(room)[LI] == "0.75"


def test_an_interrupted_move_is_finished_by_the_next_command(room, new_short_room, monkeypatch):
    names = ["张三", "张三_修改版"]
    collect(room, [f"{name}.ipynb" for name in names])
    mark(room, **{names[0]: 0.25, names[1]: 0.5})
    steps = itertools.count()

    def stopping(function):
        def step(*arguments):
            function(*arguments)
            if next(steps) % 2:
                raise KeyboardInterrupt

        return step

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", stopping(shutil.move))
        patch.setattr(moving, "_move_rows", stopping(moving._move_rows))
        statuses = list(itertools.takewhile(bool, (enrol(room) for _ in range(20))))
    assert 3 <= len(statuses) < 20
    assert scores(room)[ZHANG] == "0.5" and len(scores(room)) == 4


def test_moodles_numbers_as_0_2_0_stored_them_are_not_the_lists(room):
    """Participants 1 and 2 are the list's students 2 and 1, and have one name."""
    people = [(1, "伟 王", "b@example.invalid"), (2, "伟 王", "a@example.invalid")]
    names = [f"伟 王_{id}_assignsubmission_file/m.ipynb" for id in (1, 2)]
    collect(room, names, "--sheet", save(room.root / "lms.csv", worksheet(*people)))
    for path in room.root.glob("submitted/*/*/receipt.json"):
        old = json.loads(path.read_bytes()) | {"version": 2}
        path.write_text(json.dumps({k: old[k] for k in old.keys() - {"lms_id", "label", "people"}}))
    mark(room, **{"1": 0.25, "2": 0.5})
    enrol(room, [["学号", "姓名", "邮箱"], [1, "王伟", people[1][2]], [2, "王伟", people[0][2]]])
    absent = {"1": "not submitted", "2": "not submitted"}
    assert scores(room) == {"moodle-1": "0.25", "moodle-2": "0.5"} | absent
    grades = [float(row["Grade"]) for row in uploaded(room, worksheet(*people))]
    assert grades[1] - grades[0] == 0.25
    assert scores(room) == {"2": "0.25", "1": "0.5"}
    assert collect(room, names) == 0 and scores(room) == {"2": "0.25", "1": "0.5"}
    assert "王伟" in room.feedback("2")
    with zipfile.ZipFile(room.assignment.outbox("-feedback.zip")) as pages:
        assert b"For 1." in pages.read("伟 王_1_assignsubmission_file_/feedback.html")


def test_canvas_and_mail_fill_one_sheet(room):
    enrol(room)
    collect(room, ["张三_101_9001_m.ipynb", "王伟_102_9002_m.ipynb", "李四_103_9003_m.ipynb"])
    collect(room, [f"{WANG}.ipynb"])
    mark(room, **{ZHANG: 0.25, "102": 0.5, WANG: 0.75, LI: 1})
    sheet = [["Student", "ID", "SIS User ID", "Section", "ps1-margins (7)"]]
    sheet += [["Points Possible", "", "", "", 30], ["张三", 101, ZHANG], ["王伟", 102, NAMESAKE]]
    # The 李四 in Canvas is not the one on the list.
    sheet += [["李四", 103, "2020000001"], ["王伟", 104, WANG]]
    marks = {row["ID"]: row["ps1-margins (7)"] for row in uploaded(room, sheet)[1:]}
    assert [float(marks[id]) - float(marks["103"]) for id in ("101", "102", "104")] == [
        -0.75,
        -0.5,
        -0.25,
    ]
    expected = {ZHANG: "0.25", NAMESAKE: "0.5", WANG: "0.75", "canvas-103": "1.0"}
    assert scores(room) == expected | {LI: "not submitted"}
    assert roster.read(Course.open(room.root)).with_account("Canvas", "102") == NAMESAKE


def test_a_download_after_mail_is_held_and_keeps_the_extension(room):
    enrol(room)
    room.run("deadline", "2027-01-01 09:00 UTC")
    room.run("deadline", "2027-01-03 09:00 UTC", "--student", ZHANG)
    room.configure("c.LatePolicy.per_day = 0.1")
    collect(room, ["张三.ipynb"])
    download = ["55-7 - 三 张 - Jan 4, 2027 800 AM/m.ipynb"]
    assert collect(room, download) == 1
    mark(room, **{ZHANG: 1})
    note = room.exported()[ZHANG]["note"]
    assert "Two versions differ" in note and "no zone" in note
    collect(room, download, "--timezone", "UTC")
    assert room.run("accept", ZHANG) == 0
    row = room.exported()[ZHANG]
    assert float(row["score"]) == pytest.approx(0.9 * float(row["raw_score"]))
    assert Book(room.assignment).entries().keys() == {ZHANG, LI, WANG, NAMESAKE}


def test_a_moodle_groups_mark_is_each_members_in_the_term(room):
    enrol(room)
    room.run("deadline", "2020-01-01 09:00 UTC")
    room.configure("c.Term.weights = {'ps1-margins': 30}")
    sheet = worksheet((11, "三 张", "", "A"), (12, "伟 王", "wang2@example.invalid", "A"))
    sheet = save(room.root / "lms.csv", sheet)
    collect(room, ["A_5_assignsubmission_file/m.ipynb"], "--sheet", sheet)
    mark(room, **{"5": 1})

    def totals():
        run(room, "export")
        return {id: row["total"] for id, row in rows(room.root / "outbox/term-marks.csv").items()}

    full = room.exported()[ZHANG]["score"]
    assert totals() == {ZHANG: full, NAMESAKE: full, LI: "0.0", WANG: "0.0"}
    collect(room, ["nobody_7_9_m.ipynb"])
    assert totals()[LI] == ""
