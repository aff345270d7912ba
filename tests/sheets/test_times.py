"""Times as people write them give the right moment, or a refusal that says what is open."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marginlab.course.lateness import stored
from marginlab.errors import Refused
from marginlab.sheets import Cell
from marginlab.sheets.times import Defaults, read_length, read_moment


def in_beijing(value, format="", **defaults):
    moment = read_moment(Cell(value, format), Defaults(**{"zone": "+08:00"} | defaults))
    return stored(moment) + timedelta(hours=8)


@pytest.mark.parametrize(
    "value",
    [
        *["2027-01-16 23:30", "2027/1/16 23:30:00", "2027.1.16  23:30", "20270116 23:30"],
        *[
            "2027年1月16日 23时30分",
            "2027年1月16日（周六）晚上11点半",
            "２０２７/１/１６ ２３：３０",
        ],
        *["2027/1/16 下午11:30:00", "2027年01月16号 星期六 23:30前", "2027-01-16 23:30 (北京时间)"],
        *["16/01/2027 23:30", "1/16/2027 11:30 PM", "16-Jan-2027 23:30", "16.01.2027, 23:30"],
        *["Saturday, January 16th, 2027 at 11:30 p.m.", "2027/01/16 11:30:00 PM GMT+8"],
        *["2027-01-16T15:30:00Z", "2027-01-16 15:30 UTC", "2027-01-16T10:30:00.000-05:00"],
        *["2027-01-16 21:00 +0530", "2027-01-16 16:30 Europe/Berlin"],
        datetime(2027, 1, 16, 23, 29, 59, 999000),
    ],
)
def test_one_moment_in_many_forms(value):
    assert in_beijing(value) == datetime(2027, 1, 16, 23, 30)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("03/01/2027 12:00", "--date-order"),
        ("27/01/16 12:00", "four digits"),
        ("1月16日 12:00", "with a year"),
        ("2027-01-16", "--time-of-day"),
        (datetime(2027, 1, 16), "--time-of-day"),
        ("2027-02-30 12:00", "has no day 30"),
        ("2027-01-16 25:00", "that exists"),
        ("2027年1月16日 晚上12点", "two times"),
        ("2027/1/16 上午12:10", "two times"),
        ("2027-01-16 23:30 CST", "is no date"),
        ("2027-10-31 02:30 Europe/Berlin", "clocks change"),
        (46403.5, "lost its format"),
    ],
)
def test_what_is_open_is_refused(value, cause):
    with pytest.raises(Refused, match=cause):
        in_beijing(value, "yyyy-mm-dd")


def test_the_options_settle_it():
    assert in_beijing("2027-01-16", time_of_day="24:00") == datetime(2027, 1, 17)
    assert in_beijing(datetime(2027, 1, 16), "m/d/yy h:mm") == datetime(2027, 1, 16)
    assert in_beijing("2027-01-16 12:05 AM") == datetime(2027, 1, 16, 0, 5)
    assert read_length("2天") == read_length("+2 days") == read_length("48 h") == timedelta(days=2)
    with pytest.raises(Refused, match="--timezone"):
        in_beijing("2027-01-16 12:00", zone="")


@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)))
def test_any_moment_reads_back(moment):
    moment = moment.replace(microsecond=0)
    assert in_beijing(f"{moment:%d/%m/%Y %H:%M:%S}", date_order="dmy") == moment
    assert in_beijing(f"{moment:%m/%d/%Y %I:%M:%S %p}", date_order="mdy") == moment
    assert in_beijing(f"{moment:%Y年%m月%d日%H时%M分%S秒}") == moment


@given(
    st.lists(st.sampled_from([*"0129 :/-+年点²", "2027", "12", "May", "PM", "UTC"])).map("".join)
)
def test_any_text_is_read_or_refused(text):
    try:
        assert 1999 <= in_beijing(text, time_of_day="12:00").year <= 2200
    except Refused as cause:
        assert str(cause)
