import json
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classroom import WRITTEN
from marginlab.course.lateness import LatePolicy, read_time, stored
from marginlab.errors import Refused


@pytest.fixture
def room(short_room):
    return short_room


@pytest.mark.parametrize("zone", [" +0800", " +08:00", "+08", " Asia/Shanghai", ""])
def test_a_zone_or_an_offset(zone):
    assert stored(read_time(f"2027-01-03 23:59{zone}", "Asia/Taipei")) == datetime(
        2027, 1, 3, 15, 59
    )


@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)), st.integers(-720, 840))
def test_any_iso_time_reads_back(clock, minutes):
    moment = clock.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    assert read_time(moment.isoformat(), "") == moment


@pytest.mark.parametrize(
    "text",
    ["2027-01-03 23:59", "2027-01-03", "03/01/2027 12:00 UTC", "2027-02-30 12:00 UTC"]
    + ["2027-01-03 23:59 CST", "2027-01-03 23:59 UTC+8", "2027-10-31 02:30 Europe/Berlin"],
)
def test_an_ambiguous_time_is_refused(text):
    with pytest.raises(Refused):
        read_time(text, "")


def test_the_policy():
    policy = LatePolicy(grace_minutes=15, per_day=0.2, cap=0.5)
    minutes = [-5, 15, 16, 24 * 60, 24 * 60 + 1, 10**5]
    assert [policy.share(timedelta(minutes=m)) for m in minutes] == [0, 0, 0.2, 0.2, 0.4, 0.5]


def test_the_penalty_follows_the_deadline_an_extension_and_a_manual_mark(room, capsys):
    def marks():
        row = room.exported()["a"]
        with room.assignment.course.gradebook() as book:
            in_gradebook = book.find_submission(room.name, "a").late_submission_penalty
        assert in_gradebook == float(row["late_submission_penalty"])
        return float(row["score"])

    room.configure("c.LatePolicy.per_day = 0.1")
    room.hand_in("a", time="2027-01-05 00:00:00.000000 +0800")
    room.record("a")
    room.mark_written("a")
    assert marks() == 30
    assert room.run("deadline", "2027-01-03 23:59 +0800") == 0
    assert "2027-01-03 23:59 +0800 (2027-01-03 15:59 UTC)" in capsys.readouterr().out
    assert marks() == 24
    assert "late penalty of 6 (20%)" in room.feedback("a")
    room.mark("a", WRITTEN[0], 0)
    assert marks() == 23.2
    assert room.run("deadline", "2027-01-04 12:00 +08:00", "--student", "a") == 0
    assert marks() == 26.1
    room.run("deadline", "2027-01-04 23:59 +08:00")
    assert marks() == 29
    assert room.run("deadline", "2027-01-04 12:00 +08:00", "--student", "nobody") == 2
    assert room.run("deadline", "2026-01-09 12:00 +08:00", "--student", "a") == 2


def test_canvas_says_late_but_not_how_late(room, tmp_path):
    (tmp_path / "simone_LATE_101_9001_margins.ipynb").write_text(json.dumps(room.solved()))
    assert room.run("collect", tmp_path) == 0
    room.record("101")
    room.mark_written("101")
    row = room.exported()["101"]
    assert (row["score"], row["note"]) == ("30.0", "The LMS calls it late.")
    room.configure("c.LatePolicy.per_day = 0.1")
    room.run("deadline", "2027-01-03 12:00 UTC")
    assert room.exported()["101"]["status"] == "held"
    room.run("deadline", "2027-01-03 13:00 UTC", "--student", "101", "--handed-in")
    assert room.run("grade", "--force") == 0
    assert room.exported()["101"]["score"] == "27.0"


def test_an_extension_before_any_work_is_no_submission(room):
    with room.assignment.course.gradebook() as book:
        book.add_student("ill")
    room.run("deadline", "2027-01-03 12:00 UTC")
    assert room.run("deadline", "2027-01-09 12:00 UTC", "--student", "ill") == 0
    room.hand_in("another")
    assert room.exported()["ill"]["status"] == "not submitted"
    room.hand_in("ill", room.assignment.handout, time="2027-01-08 12:00:00 UTC")
    room.record("ill")
    assert room.exported()["ill"]["duedate"] == "2027-01-09 12:00:00"
