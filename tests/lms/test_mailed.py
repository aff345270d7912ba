"""Mailed work goes to the student whom its name points to, or to nobody. All are simulated."""

import itertools
import json
import os
import re
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marginlab.course.names import split_name
from marginlab.errors import Refused
from marginlab.lms import read_receipt
from marginlab.lms.class_list import ClassList, Person
from marginlab.lms.clues import Reader

ZHANG, FENG, LI = "2021012345", "2021012346", "2021012347"
NAMES = {
    ZHANG: "张三",
    FENG: "张三丰",
    LI: "李四",
    "2021012348": "王伟",
    "2021012349": "王伟",
    "0012345": "José Núñez",
    "PB21000007": "Ann Lee",
    "20270103": "赵六",
    "20210101": "孙七",
    "2027": "周八",
    "07": "吴九",
    "1": "郑伟",
}
READER = Reader(ClassList(Person(id, *split_name(n)) for id, n in NAMES.items()), ["ps1-margins"])
TODAY = datetime(2027, 1, 3).timestamp()


def owner(name):
    return READER.owner(READER.clues(name, TODAY))


def notebook(text, exercises=("a", "b")):
    return json.dumps([text, *({"grade_id": id} for id in exercises)])


@pytest.fixture
def collect(course):
    return lambda files, **packing: course.collect(files, reader=READER, **packing)


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("2021012345_张三_作业1", ZHANG),
        ("作业1-张三-2021012345_修改版", ZHANG),
        ("计算机1班张三２０２１０１２３４５作业一", ZHANG),
        ("hw2021012345", ZHANG),
        ("张三作业1", ZHANG),
        ("张 三 (1)", ZHANG),
        ("张三_2027-01-03", ZHANG),
        ("张三_2027年1月7日", ZHANG),
        ("张三_2027010318", ZHANG),
        ("张三丰_作业1", FENG),
        ("2021012349_王伟", "2021012349"),
        ("12345_hw1", "0012345"),
        ("nunez_jose_hw1", "0012345"),
        ("pb21000007", "PB21000007"),
        ("AnnLee margins", "PB21000007"),
        ("Lee, Ann - maximum margin", "PB21000007"),
        ("20210101_作业", "20210101"),
        ("20270103", "20270103"),
        ("20270103_赵六", "20270103"),
        ("07_吴九_作业_1", "07"),
        ("7", "07"),
    ],
)
def test_a_name_that_tells(name, student):
    assert owner(name).student == student


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("作业1", "no id or name"),
        ("120210123456", "no id or name"),
        ("20210_12347", "no id or name"),
        ("hw_2027-01-03", "no id or name"),
        ("hw_2027", "may be a date"),
        ("作业_20270103", "may be a date"),
        ("hw_1", "another number"),
        ("2021012345_李四", "different students.*张三.*李四"),
        ("2021012345_张三丰", "different students"),
        ("2021012346_张三", "different students"),
        ("07_张三", "different students"),
        ("张三_李四", "different students"),
        ("2021012345_2021012347", "different students"),
        ("王伟_作业1", "2021012348 王伟 and 2021012349 王伟"),
        ("李四光_作业1", "part of another name"),
        ("Mary Ann Lee", "part of another name"),
        ("Ann_Lee_Smith", "part of another name"),
        ("2021019999_张三", "2021019999 is not on the class list"),
        ("SA21000007", "SA21000007 is not on the class list"),
    ],
)
def test_a_name_that_does_not_tell(name, why):
    assert owner(name).student is None
    assert re.search(why, owner(name).why_not)


@settings(max_examples=150)
@given(
    student=st.sampled_from([ZHANG, FENG, LI, "2021012349", "0012345", "PB21000007"]),
    noise=st.lists(st.sampled_from(["作业1", "ps1", "修改版", "2027-01-07", "(2)", "1班", "v2"])),
    joint=st.sampled_from(["_", " ", "+", " - "]),
    order=st.randoms(),
)
def test_the_parts_come_in_any_order(student, noise, joint, order):
    parts = [student, NAMES[student], *noise[:4]]
    order.shuffle(parts)
    assert owner(joint.join(parts)).student == student


def test_a_representatives_zip_from_chinese_windows(course, collect, packed):
    inner = packed(
        {"2021012347李四/作业.ipynb": "li", "2021012347李四/tools.py": "tools"}, names="gbk"
    )
    files = {
        "2021012345_张三.ipynb": "zhang",
        "张三_报告.pdf": "report",
        "张三丰/margins.ipynb": "feng",
        "张三丰/1.png": "picture",
        "2班.zip": inner,
        "王伟.ipynb": "either",
        "孙七/2021012347.ipynb": "copied",
        "孙七/data.csv": "data",
        "名单.xlsx": "",
    }
    result = collect(
        {f"张三收的作业_张三/{name}": data for name, data in files.items()}, names="gbk"
    )
    assert {student: course.work(student) for student in result.new} == {
        ZHANG: {"2021012345_张三.ipynb": "zhang", "张三_报告.pdf": "report"},
        FENG: {"margins.ipynb": "feng", "1.png": "picture"},
        LI: {"作业.ipynb": "li", "tools.py": "tools"},
    }
    unplaced = {file.partition("/")[2] for file, _ in result.unplaced}
    assert unplaced == {"王伟.ipynb", "孙七/2021012347.ipynb", "孙七/data.csv", "名单.xlsx"}


def test_a_gbk_name_that_is_also_utf_8(course, collect):
    assert "郑伟".encode("gbk").decode()
    assert collect({"郑伟.ipynb": "", "李四.ipynb": ""}, names="gbk").new == ["1", LI]


def test_chaoxing(course, collect, packed):
    own = packed({"作业/m.ipynb": "zhang", "作业/data.zip": packed({"x.csv": ""})})
    result = collect(
        {
            f"{ZHANG}-张三.zip": packed({"answer.doc": "doc", "上传.zip": own}, names="gbk"),
            f"{LI}-李四.zip": packed({"answer.doc": "doc", "作业.rar": "Rar!"}),
            f"{FENG}-张三丰.zip": b"7z\xbc\xaf\x27\x1c",
            "2班.7z": "",
        }
    )
    assert sorted(course.work(ZHANG)) == ["answer.doc", "data.zip", "m.ipynb"]
    assert sorted(course.work(LI)) == ["answer.doc", "作业.rar"]
    assert {file: re.search(r"(\S+) archive", why)[1] for file, why in result.unplaced} == {
        f"{LI}-李四.zip/作业.rar": "RAR",
        f"{FENG}-张三丰.zip": "7-Zip",
        "2班.7z": "7-Zip",
    }


def test_a_download_that_is_a_rar_is_named(collect):
    with pytest.raises(Refused, match="RAR archive.*Unpack it"):
        collect(b"Rar!\x1a\x07\x01\x00")


def test_one_students_own_file_or_zip(course, collect, packed, tmp_path):
    (tmp_path / "张三.ipynb").write_text("zhang")
    (tmp_path / "李四.zip").write_bytes(packed({"m.ipynb": "li", "tools.py": "tools"}))
    assert [collect(tmp_path / name).new for name in ("张三.ipynb", "李四.zip")] == [[ZHANG], [LI]]
    assert course.work(LI) == {"m.ipynb": "li", "tools.py": "tools"}


@pytest.mark.parametrize("pattern", ["hw_1_{}_final.ipynb", "hw_{}_1_final.ipynb"])
def test_mailed_names_that_look_like_canvass(collect, pattern):
    assert collect({pattern.format(id): id for id in (ZHANG, LI)}).new == [ZHANG, LI]


def test_work_that_was_collected_before_the_list_is_not_new(course, collect):
    course.collect({f"{ZHANG}.ipynb": "zhang"})
    assert collect({f"{ZHANG}.ipynb": "zhang"}).unchanged == [ZHANG]


def save(folder, name, text, hours):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    os.utime(folder / name, (TODAY + hours * 3600,) * 2)
    return folder


def versions(course):
    """The work that counts, and the one that a person must compare it with."""
    rival = read_receipt(course.folder(ZHANG)).rival
    folders = [course.folder(ZHANG), *([course.attempts(ZHANG) / str(rival)] if rival else [])]
    return [path.read_text() for folder in folders for path in sorted(folder.glob("*.ipynb"))]


@pytest.mark.parametrize(
    ("first", "second", "hours", "is_clear"),
    [
        ("张三", "张三_修改版", 0, True),
        ("张三", "张三_修改版", -1, True),
        ("张三_v2", "张三_v10", 0, True),
        ("张三", ZHANG, 24, True),
        ("张三_修改前", "张三", 0, True),
        ("张三", "张三_草稿", 24, False),
        ("张三", ZHANG, 1, False),
        (f"{ZHANG}_张三_作业1", f"{ZHANG}_zhaojiu_hw1", 24, False),
        (f"{ZHANG}_张三_作业一", f"{ZHANG}张三 margins 修改版", 0, True),
        ("张三", "张三 (1)", 0, False),
        ("张三_修改版", "张三", 24, False),
        ("张三_修改版", "张三_最终版", 0, False),
    ],
)
def test_two_versions_in_one_download(course, collect, tmp_path, first, second, hours, is_clear):
    save(tmp_path, f"{first}.ipynb", "first", 0)
    save(tmp_path, f"{second}.ipynb", "second", hours)
    collect(tmp_path)
    before = course.tree()
    assert sorted(versions(course)) == (["second"] if is_clear else ["first", "second"])
    assert (collect(tmp_path).new, course.tree()) == ([], before)


@pytest.mark.parametrize(
    ("name", "text", "hours", "expected"),
    [
        ("张三_v2", notebook("new"), 0.1, ["new"]),
        ("张三_v3", notebook("new"), 0, ["new"]),
        ("张三_v2", notebook("new"), -1, ["old"]),
        ("张三_v2", notebook("new"), 0, ["new", "old"]),
        ("张三_v1", notebook("new"), 24, ["new", "old"]),
        ("张三_v3", notebook("new", exercises=()), 24, ["new", "old"]),
    ],
)
def test_a_second_mail(course, collect, tmp_path, name, text, hours, expected):
    collect(save(tmp_path / "a", "张三_v2.ipynb", notebook("old"), 0))
    collect(save(tmp_path / "b", f"{name}.ipynb", text, hours))
    assert [json.loads(text)[0] for text in versions(course)] == expected


def test_a_later_archive_that_cannot_be_opened_is_not_passed_over(course, collect):
    collect({"张三.ipynb": notebook("old"), "张三_修改版.rar": "Rar!"})
    assert read_receipt(course.folder(ZHANG)).rival


def test_two_notebooks_of_one_assignment_and_a_copy_are_one_attempt(course, collect):
    one, two, better = notebook("one"), notebook("two", "cd"), notebook("better", "cd")
    collect(
        {
            "张三_a.ipynb": one,
            "张三_a (1).ipynb": one,
            "张三_b.ipynb": two,
            "张三_b_v2.ipynb": better,
        }
    )
    assert versions(course) == [one, better]


MAILS = {
    "张三_a.ipynb": notebook("one"),
    "张三_报告.pdf": "report",
    "张三_b.ipynb": notebook("two", "cd"),
    "张三_a_v2.ipynb": notebook("better"),
}


@pytest.mark.parametrize("order", list(itertools.permutations(MAILS)))
def test_mails_add_up_in_whatever_order_they_are_collected(course, collect, tmp_path, order):
    folders = [save(tmp_path / f"mail{n}", name, MAILS[name], 0) for n, name in enumerate(order)]
    for folder in folders:
        collect(folder)
    assert set(course.work(ZHANG)) == set(MAILS) - {"张三_a.ipynb"}
    assert read_receipt(course.folder(ZHANG)).rival is None
    before = course.tree()
    assert not any(collect(folder).new for folder in folders)
    assert course.tree() == before


@pytest.mark.parametrize("together", [True, False])
def test_a_revised_notebook_keeps_the_helper_of_the_first_mail(course, collect, packed, together):
    first = {"张三.zip": packed({"m.ipynb": notebook("old"), "tools.py": "tools"})}
    second = {"张三_修改版.ipynb": notebook("new")}
    for download in [first | second] if together else [first, second]:
        collect(download)
    assert course.work(ZHANG) == second | {"tools.py": "tools"}


def test_a_second_helper_file_takes_the_name_and_the_first_is_kept(course, collect):
    collect({"张三/m.ipynb": notebook("one"), "张三/tools.py": "old"})
    collect({"张三/tools.py": "new"}, day=2)
    expected = {"m.ipynb": notebook("one"), "tools.py": "new", "tools (2).py": "old"}
    assert course.work(ZHANG) == expected


def test_a_revision_that_was_saved_as_a_script_is_not_passed_over(course, collect):
    collect({"张三.ipynb": notebook("old"), "张三_修改版.py": "new"})
    assert read_receipt(course.folder(ZHANG)).rival
