"""Brightspace's download, grades export and feedback names. The students are simulated."""

import zipfile
from zoneinfo import ZoneInfo

import pytest

from marginlab.errors import Refused
from marginlab.lms import feedback_zip, fill_sheet, read_receipt, read_sheet
from marginlab.lms.matching import Senders

ANN = "202020-29393 - Ann Sample - Sep 20, 2027 1035 PM"
SHEET = (
    "OrgDefinedId,Username,Last Name,First Name,"
    "PS1 Points Grade <Numeric MaxPoints:10 Weight:5 Category:Sets CategoryWeight:20>,"
    "Quiz Points Grade <Numeric MaxPoints:5>,Final Grade Numerator,End-of-Line Indicator\r\n"
    "#0071,#asample,Sample,Ann,,4,4,#\r\n"
    "#202020,#bo1,Twin,Bo,,,,#\r\n"
    "#0073,#bo2,Twin,Bo,,,,#\r\n"
)


@pytest.mark.parametrize("joint", ["/", " - "])
def test_the_latest_attempt_counts(course, joint, tmp_path):
    files = {
        f"{ANN}{joint}m - 2027 1200 - x.ipynb": "late",
        f"202020-29393 - Ann Sample - Sep 20, 2027 935 PM{joint}m.ipynb": "early",
        f"31-29393 - Mary-Jo Sample- 3 October, 2027 1205 AM{joint}m.ipynb": "jo",
        "index.html": "",
    }
    result = course.collect(files, zone=ZoneInfo("America/New_York"))
    assert (result.system, result.new, result.unplaced) == ("Brightspace", ["202020", "31"], [])
    assert course.work("202020") == {"m - 2027 1200 - x.ipynb": "late"}
    assert course.kept("202020") == ["early"]
    times = [read_receipt(course.folder(student)).submitted[:16] for student in result.new]
    assert times == ["2027-09-21 02:35", "2027-10-03 04:05"]

    (page := tmp_path / "page.html").write_text("feedback")
    feedback_zip([("202020", course.folder("202020"), page)], tmp_path / "feedback.zip")
    assert zipfile.ZipFile(tmp_path / "feedback.zip").namelist() == [f"{ANN}/feedback.html"]


@pytest.mark.parametrize(
    ("other", "cause"),
    [(ANN.replace("29393", "29394"), "mixes assignments"), (ANN.replace("Sep", "Syys"), "English")],
)
def test_a_download_without_a_clear_order_is_refused(course, other, cause):
    with pytest.raises(Refused, match=cause):
        course.collect({f"{ANN}/m.ipynb": "", f"{other}/m.ipynb": ""})


def test_rows_are_found_by_name_or_username_and_never_by_the_downloads_number():
    names = {"202020": "Ann Sample", "5": "Bo Twin", "6": "bo2 Bo Twin"}
    filled = fill_sheet(
        read_sheet(SHEET.encode()),
        {"202020": 30, "5": 15, "6": 3},
        assignment="ps1-margins",
        out_of=30,
        names=names,
        senders=Senders("Brightspace", lms_ids={id: id for id in names}),
    )
    header, *rows = filled.data.decode().splitlines()
    assert header.startswith("OrgDefinedId,Username,PS1 Points") and "Quiz" not in header
    assert (rows, filled.missing) == (["#0071,#asample,10,#", "#0073,#bo2,1,#"], ["5"])
