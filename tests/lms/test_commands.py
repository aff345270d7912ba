"""From a download to an upload, with the real commands. The students are simulated."""

import csv
import json
import shutil

import pytest

from classroom import CHECKOUT

HEADER = (
    '\ufeffIdentifier,"Full name",Status,Grade,"Maximum grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
)
WEDNESDAY, SATURDAY = "Wednesday, 30 December 2026, 7:48 PM", "Saturday, 2 January 2027, 7:49 PM"
PEOPLE = {
    "4": ("伟 王", "Submitted for grading -  - ", WEDNESDAY),
    "5": ("Dora Draft", "Draft (not submitted) -  - ", WEDNESDAY),
    "7": ("Larry Late", "Submitted for grading - 1 day late -  - ", SATURDAY),
}


@pytest.fixture
def room(short_room):
    return short_room


@pytest.fixture
def collect(room, packed):
    def run(files, *options, day=1):
        (room.root / "download.zip").write_bytes(packed(files, day=day))
        return room.run("collect", "download.zip", *options)

    return run


@pytest.fixture
def moodle(room):
    """The files of a download in which all work is right. Its worksheet is sheet.csv."""
    rows = [
        f'"Participant {id}","{name}","{status}",,100.00,Yes,"{when}",-,\n'
        for id, (name, status, when) in PEOPLE.items()
    ]
    (room.root / "sheet.csv").write_text(HEADER + "".join(rows), "utf-8")
    work = json.dumps(room.solved())
    return {f"{row[0]}_{id}_assignsubmission_file/m.ipynb": work for id, row in PEOPLE.items()}


def give_full_marks(room):
    for student in PEOPLE:
        room.record(student)
    room.mark_written(*PEOPLE)


def uploaded(room):
    assert room.run("export", "--into", "sheet.csv") in (0, 1)
    with room.assignment.outbox("-sheet.csv").open(encoding="utf-8-sig") as file:
        return {row["Identifier"].split()[1]: row["Grade"] for row in csv.DictReader(file)}


def test_a_moodle_draft_is_held_and_late_work_meets_the_policy(room, collect, moodle, capsys):
    collect(moodle)
    give_full_marks(room)
    assert all("worksheet" in row["note"] and not row["score"] for row in room.exported().values())
    assert uploaded(room) == {"4": "100", "7": "100"}
    assert 'tick "Allow updating records' in capsys.readouterr().out
    assert "'Draft (not submitted)'" in room.exported()["5"]["note"]

    room.configure("c.LatePolicy.per_day = 0.1")
    assert uploaded(room) == {"4": "100"}
    assert room.run("accept", "5,", "7") == 1
    assert "Set the deadline" in capsys.readouterr().out
    room.run("deadline", "2027-01-01 19:48 +08:00")
    assert "c.LatePolicy.timezone" in room.exported()["7"]["note"]
    room.configure("c.LatePolicy.timezone = 'Asia/Shanghai'")
    assert uploaded(room) == {"4": "100", "5": "100", "7": "80"}
    assert "late penalty of 6 (20%)" in room.feedback("7")
    room.run("deadline", "2027-01-03 12:00", "--student", "7")
    assert uploaded(room)["7"] == "100"

    # Moodle calls 4 and 5 on time, so this deadline or the zone is wrong, or they had extensions.
    room.run("deadline", "2026-12-30 12:00")
    assert "does not call it late" in room.exported()["4"]["note"]
    assert room.run("accept", "4") == 0
    assert room.exported()["4"]["score"] == "27.0"


def test_a_worksheet_from_before_a_resubmission_is_not_believed(collect, moodle, capsys):
    assert collect(moodle, "--sheet", "sheet.csv") == 1
    assert "1 held: 5" in capsys.readouterr().out
    again = {name: work + "\n" for name, work in moodle.items() if "_4_" in name}
    assert collect(again, "--sheet", "sheet.csv", day=2) == 1
    assert "Download the worksheet again" in capsys.readouterr().out


@pytest.mark.parametrize(("choice", "mark"), [([], "0.0"), (["--attempt", "1"], "2.0")])
def test_a_person_chooses_between_mailed_work_and_a_download(room, collect, choice, mark):
    draft = {"simulated_7_9_margins.ipynb": json.dumps(room.assignment.handout)}
    assert collect({"7.ipynb": json.dumps(room.solved())}) == 0
    assert collect(draft) == 1
    room.run("grade")
    row = room.exported()["7"]
    assert (row["status"], row["score"]) == ("held", "")
    for named in "margins.ipynb; from Canvas", "7.ipynb", f"accept {room.name} 7 --attempt 1":
        assert named in row["note"]
    assert [room.run("accept", *wrong) for wrong in (["8"], ["7", "--attempt", "9"])] == [2, 2]
    assert room.run("accept", "7", *choice) == 0
    assert collect(draft, day=2) == 0
    room.run("grade")
    row = room.exported()["7"]
    assert (row["status"] == "held", row["band_width"]) == (False, mark)


def test_another_assignments_download_is_refused(room, collect, capsys):
    def download(first_id, *texts):
        return {f"s{i}x_{i}_{first_id + i}_m.ipynb": text for i, text in enumerate(texts, 1)}

    shutil.copytree(CHECKOUT / "source/ps2-scan", room.root / "source/ps2-scan")
    ps1 = json.dumps(room.assignment.handout)
    ps2 = (room.root / "source/ps2-scan/scan.ipynb").read_text("utf-8")
    assert collect(download(10, ps1, ps1, ps2)) == 0
    assert collect(download(20, ps2, ps2, ps1), day=2) == 2
    assert "is for ps2-scan" in capsys.readouterr().err
    assert collect(download(20, "an essay", "another", "a third"), day=2) == 2
    assert not list(room.root.glob("attempts/*/*/*"))


def test_a_helper_file_is_found_wherever_it_was_put(room, collect, packed):
    notebook = json.dumps(room.solved(band_width="from helpers import band_width"))
    helper = "import numpy as np\ndef band_width(w):\n    return 2 / np.linalg.norm(w)\n"
    zipped = packed({"code/x.ipynb": notebook, "code/helpers.py": helper, "report.pdf": "%PDF"})
    collect({"a_1_8_m-1.ipynb": notebook, "a_1_9_helpers-1.py": helper, "b_2_7_a.zip": zipped})
    room.run("grade")
    assert [row["band_width"] for row in room.exported().values()] == ["2.0", "2.0"]


def test_work_that_changed_in_moodle_after_it_was_collected_is_held(room, collect, moodle):
    collect(moodle, "--sheet", "sheet.csv")
    give_full_marks(room)
    sheet = room.root / "sheet.csv"
    sheet.write_text(sheet.read_text("utf-8").replace(WEDNESDAY, SATURDAY), "utf-8")
    assert [uploaded(room), uploaded(room)] == [{"7": "100"}] * 2
    assert "has changed in Moodle" in room.exported()["4"]["note"]
    assert room.run("accept", "4") == 0
    assert uploaded(room) == {"4": "100", "7": "100"}
    collect(moodle, "--sheet", "sheet.csv", day=2)
    assert "Draft" in room.exported()["5"]["note"]


def test_moodles_numbers_from_another_assignment_replace_nobodys_work(
    room, collect, moodle, capsys
):
    collect(moodle)
    groups = {f"Team {id}_{id}_assignsubmission_file/m.ipynb": moodle.popitem()[1] for id in "45"}
    assert collect(groups, day=2) == 2
    assert "number 4 is 'Team 4'" in capsys.readouterr().err
    assert not list(room.root.glob("attempts/*/*/*"))
