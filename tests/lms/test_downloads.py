"""Each system's names lead to the right student."""

from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marginlab.errors import Refused
from marginlab.lms import read_receipt

quick = settings(derandomize=True, database=None, deadline=None, max_examples=40)
NEW_YORK = ZoneInfo("America/New_York")
STAMP = "attempt_2027-01-03-23-30-00"


def blackboard_receipt(name, username, when="Sunday, January 3, 2027 11:30:00 PM EST"):
    return f"Name: {name} ({username})\nAssignment: PS 1\nDate Submitted: {when}\n"


def test_canvas(course):
    result = course.collect(
        {
            "sampleann_101_9001_margins.ipynb": "ann",
            "samplebo_LATE_102_9002_2027_01_margins-1.ipynb": "bo",
            "20270003_103_9003_my_LATE_report.pdf": "pdf",
            "sampledi_104_text.html": "typed",
            "__MACOSX/._sampleann_101_9001_margins.ipynb": "",
            ".DS_Store": "",
            "notes.txt": "",
        }
    )
    assert (result.system, result.new) == ("Canvas", ["101", "102", "103", "104"])
    assert [file for file, _ in result.unplaced] == ["notes.txt"]
    assert course.work("102") == {"2027_01_margins-1.ipynb": "bo"}
    assert course.work("103") == {"my_LATE_report.pdf": "pdf"}
    assert [read_receipt(course.folder(s)).late for s in result.new] == [False, True, False, False]
    assert read_receipt(course.folder("101")).name == "sampleann"
    assert not list(course.root.rglob("timestamp.txt"))


@pytest.mark.parametrize(
    "others", [{}, {"alpha_103_9003_m.ipynb": "", "bo_104_9004_2027_m.ipynb": ""}]
)
def test_a_canvas_group_whose_name_ends_in_a_number(course, others):
    groups = {"team_1_101_9001_m.ipynb": "one", "team_2_LATE_102_9002_m.ipynb": "two"}
    result = course.collect(groups | others | {"team_3_105_9005_7_m.ipynb": "three"})
    assert result.new == sorted(["101", "102", "105", *(name.split("_")[1] for name in others)])
    assert (course.work("101"), course.work("105")) == ({"m.ipynb": "one"}, {"7_m.ipynb": "three"})
    assert read_receipt(course.folder("101")).name == "team_1"


@pytest.mark.parametrize("joint", ["_file/", "_file_/", "_file_"])
@pytest.mark.parametrize("wrapper", ["", "SVM-PS 1-77/"])
def test_moodle(course, joint, wrapper):
    result = course.collect(
        {
            f"{wrapper}Ann Sample_31_assignsubmission{joint}a_1_2_b.ipynb": "ann",
            f"{wrapper}Ann Sample_31_assignsubmission_onlinetext/onlinetext.html": "hello",
            f"{wrapper}Ann Sample_32_assignsubmission{joint}作业1.ipynb": "namesake",
        }
    )
    assert (result.system, result.new, result.unplaced) == ("Moodle", ["31", "32"], [])
    assert course.work("31") == {"a_1_2_b.ipynb": "ann", "onlinetext.html": "hello"}
    assert course.work("32") == {"作业1.ipynb": "namesake"}
    assert read_receipt(course.folder("31")).name == "Ann Sample"
    assert not list(course.root.rglob("timestamp.txt"))


def test_a_name_that_starts_with_a_dot_is_no_clutter(course):
    assert course.collect({". Sample_31_assignsubmission_file/m.ipynb": ""}).new == ["31"]


def test_blackboard_receipts_tell_the_username_from_the_title(course):
    result = course.collect(
        {
            f"PS_1_s_ann_{STAMP}.txt": blackboard_receipt("Ann Sample", "s_ann"),
            f"PS_1_s_ann_{STAMP}_margins.ipynb": "ann",
            f"PS_1_s_bo_{STAMP}_margins.ipynb": "bo",
            f"PS_1_s_cy_{STAMP}.txt": blackboard_receipt("Cy Sample", "s_cy"),
        },
        zone=NEW_YORK,
    )
    assert (result.system, result.new) == ("Blackboard", ["s_ann", "s_bo", "s_cy"])
    assert (course.work("s_ann"), course.work("s_cy")) == ({"margins.ipynb": "ann"}, {})
    assert read_receipt(course.folder("s_ann")).name == "Ann Sample"
    for student in result.new:
        timestamp = (course.folder(student) / "timestamp.txt").read_text()
        assert timestamp == "2027-01-04 04:30:00.000000 UTC"


@pytest.mark.parametrize(
    ("when", "zone", "utc"),
    [
        ("Sunday, November 7, 2027 1:30:00 AM EST", NEW_YORK, "2027-11-07 06:30:00"),
        ("Sunday, November 7, 2027 1:30:00 AM EDT", NEW_YORK, "2027-11-07 05:30:00"),
        (
            "Monday, 5 July 2027 14:00:05 o'clock BST",
            ZoneInfo("Europe/London"),
            "2027-07-05 13:00:05",
        ),
        (
            "Sunday, January 3, 2027 11:59:00 PM CST",
            timezone(timedelta(hours=8)),
            "2027-01-03 15:59",
        ),
        ("Sunday, January 3, 2027 11:59:00 PM UTC", NEW_YORK, "2027-01-03 23:59:00"),
        ("2027年1月3日 下午11时30分00秒 CST", ZoneInfo("Asia/Shanghai"), "2027-01-03 15:30:00"),
    ],
)
def test_blackboard_times(course, when, zone, utc):
    course.collect({f"PS1_ann_{STAMP}.txt": blackboard_receipt("Ann", "ann", when)}, zone=zone)
    assert (course.folder("ann") / "timestamp.txt").read_text().startswith(utc)


@pytest.mark.parametrize("wrapper", ["", "class/", "a/b/"])
def test_plain(course, wrapper):
    files = {
        "ann.ipynb": "ann",
        "ann (1).ipynb": "ann again",
        "bo/ps1/margins.ipynb": "bo",
        "bo/ps1/.ipynb_checkpoints/margins-checkpoint.ipynb": "old",
        "cy.pdf": "pdf",
        "di/hw_12_3_final.ipynb": "di",
        "Sample, Jr..ipynb": "jr",
        "=1+1.ipynb": "formula",
        "README.txt": "",
    }
    result = course.collect({wrapper + name: text for name, text in files.items()})
    assert (result.system, result.new) == ("plain", ["Sample_Jr_", "_1_1", "ann", "bo", "cy", "di"])
    assert [file for file, _ in result.unplaced] == [wrapper + "README.txt"]
    assert course.work("ann") == {"ann.ipynb": "ann", "ann (1).ipynb": "ann again"}
    assert course.work("bo") == {"margins.ipynb": "bo"}
    assert read_receipt(course.folder("_1_1")).name == "=1+1"


def test_one_students_folder_is_not_taken_for_a_wrapper(course):
    assert course.collect({"ann/margins.ipynb": "", "ann/marginkit/data.py": ""}).new == ["ann"]


def test_plain_folders_whose_files_look_like_canvass(course):
    result = course.collect({"ann/hw_1_2_x.ipynb": "ann", "bo/hw_1_2_x.ipynb": "bo"})
    assert (result.system, result.new) == ("plain", ["ann", "bo"])


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["anon_aB3dE_9001_m.ipynb", "LATE_anon_12345_9002_m.ipynb"], "anonymous"),
        (["ann_2027_1_m.ipynb", "bo_2027_1_m.ipynb"], "ann and bo share the id 2027"),
        ([f"PS1_ann_{STAMP}_m.ipynb", f"PS2_ann_{STAMP}_m.ipynb"], "mixes assignments"),
        (["Ann.ipynb", "ann.ipynb"], "one student or two"),
        (["a b.ipynb", "a,b.ipynb"], "one student or two"),
        ([f"{d}/s_{n}_9{n}_m.ipynb" for d in "ab" for n in (1, 2)], "several Canvas downloads"),
        (["grades.csv"], "No file .* grades.csv"),
        ([".DS_Store"], "holds no files"),
    ],
)
def test_a_download_that_could_mix_students_up_is_refused(course, names, cause):
    with pytest.raises(Refused, match=cause):
        course.collect(dict.fromkeys(names, "x"))
    assert not course.root.exists()


def test_a_zone_that_the_receipts_contradict_is_refused(course):
    with pytest.raises(Refused, match="EST.*--timezone"):
        course.collect({f"PS1_ann_{STAMP}.txt": blackboard_receipt("Ann", "ann")})


misleading = st.lists(
    st.sampled_from(
        ["_", "7", "_8_9_", "LATE", "a", "作", " ", ".", "-1", f"_zed_{STAMP}", ".txt", "\n"]
        + ["_5_assignsubmission_file_", "receipt.json", "text.html", "anon_abcde_1_"]
    ),
    min_size=1,
    max_size=6,
).map("".join)


@quick
@given(
    pattern=st.sampled_from(
        [
            "sample_{0}_9{0}_{1}",
            "sample_LATE_{0}_9{0}_{1}",
            "A Sample_{0}_assignsubmission_file/x{1}",
            "A Sample_{0}_assignsubmission_file_{1}",
            f"PS 1_{{0}}_{STAMP}_{{1}}",
        ]
    ),
    students=st.lists(st.integers(1, 10**6).map(str), min_size=2, max_size=3, unique=True),
    original=misleading,
)
def test_no_file_name_moves_work_to_another_student(new_course, pattern, students, original):
    course = new_course()
    originals = [original] + ["margins.ipynb"] * 2
    result = course.collect(
        {pattern.format(s, name): s for s, name in zip(students, originals, strict=False)}
    )
    assert result.new == sorted(students)
    assert all(list(course.work(student).values()) == [student] for student in students)
