"""A filled copy has the marks, and all else that the sheet had."""

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from marginlab.errors import Refused
from marginlab.sheets import read_table
from marginlab.sheets.filling import Entries, fill
from marginlab.sheets.students import rows_of
from marginlab.sheets.table import read_worksheets
from marginlab.sheets.writing import to_workbook
from spreadsheets import parts_of, save, with_part

MARKS = {"007": 27.5, "008": None, "009": 0.0}
SHEET = "xl/worksheets/sheet1.xml"


def filled(path, *columns):
    table = read_table(path, known=MARKS)
    rows = rows_of(table, dict.fromkeys(MARKS, ()))
    copy = fill(path.read_bytes(), None, table, rows, columns or [Entries("ps1-margins", MARKS)])
    (new := path.with_stem("copy")).write_bytes(copy.data)
    return new, copy


def values(path, **options):
    return [list(row) for row in openpyxl.load_workbook(path, **options).active.values]


@pytest.mark.filterwarnings("ignore:Unknown extension")
def test_a_workbook_keeps_its_parts_formats_and_the_results_that_still_hold(tmp_path):
    rows = [["学号", "PS 1", "Quiz", "Sum", "Twice"]]
    rows += [[n + 5, old, 4, f"=B{n}+C{n}", f"=2*C{n}"] for n, old in ((2, None), (3, 11), (4, 12))]
    path = save(tmp_path / "a.xlsx", rows, Other=[["=SUM(Sheet1!D:D)", "=Sheet1!E2"]])
    book = openpyxl.load_workbook(path)
    book.active["B2"].font, chart = Font(bold=True), BarChart()
    chart.add_data(Reference(book.active, 2, 2, 2, 4))
    book.active.add_chart(chart)
    book.save(path)
    for part in SHEET, "xl/worksheets/sheet2.xml":
        with_part(path, b"</f><v />", b"</f><v>8</v>", part)
    with_part(path, b"</worksheet>", unknown := b'<extLst><ext uri="a"/></extLst></worksheet>')
    with_part(path, b"", b"a picture", "xl/media/image1.png")

    new, copy = filled(path)
    results = [[7, 27.5, 4, None, 8], [8, 11, 4, None, 8], [9, 0, 4, None, 8]]
    assert values(new, data_only=True)[1:] == results
    assert list(openpyxl.load_workbook(new, data_only=True)["Other"].values) == [(None, 8)]
    assert [row[2:] for row in values(new)] == [row[2:] for row in rows]
    assert openpyxl.load_workbook(new).active["B2"].font.bold
    before, after = parts_of(path), parts_of(new)
    assert before.keys() == after.keys() and after[SHEET].endswith(unknown)
    assert all(
        "sheet" in name or "workbook" in name for name in after if after[name] != before[name]
    )
    assert (copy.changes[0].replaced, copy.changes[0].kept) == ({"009": "12"}, {"008": "11"})


def test_new_columns_in_xml_with_prefixes_and_no_addresses(tmp_path):
    path = save(tmp_path / "a.xlsx", [["名单"], ["学号"], [7], [9]])
    for old, new in [
        (b"<", b"<x:"),
        (b"<x:/", b"</x:"),
        (b"xmlns=", b"xmlns:x="),
        (b' r="A3"', b""),
    ]:
        with_part(path, old, new)
    new, _ = filled(path, Entries("ps1", MARKS), Entries("Note", {"007": "=1<2 & 三"}))
    expected = [["学号", "ps1", "Note"], [7, 27.5, "=1<2 & 三"], [9, 0, None]]
    assert values(new, read_only=True, data_only=True)[1:] == expected
    assert openpyxl.load_workbook(new).active.column_dimensions["C"].width == 16


def test_a_title_below_a_wider_one(tmp_path):
    rows = [["学号", "平时成绩", None], [None, "作业1", "作业2"], [7], [9, None, "免修"]]
    new, _ = filled(save(tmp_path / "a.xlsx", rows), Entries("ps2", MARKS, asked="作业2"))
    assert values(new)[2:] == [[7, None, 27.5], [9, None, "免修"]]


def test_a_csv_file_keeps_its_manner(tmp_path):
    text = 'Marks; spring\r\n\r\n"学号";"Name"\r\n007;"A;\nB"\r\n8;C\r\n9;=D'
    (path := tmp_path / "a.csv").write_bytes(text.encode("utf-8-sig"))
    new, _ = filled(path)
    text = 'Marks; spring\r\n\r\n"学号";"Name";"ps1-margins"\r\n007;"A;\nB";27,5\r\n8;C;\r\n9;=D;0'
    assert new.read_bytes() == text.encode("utf-8-sig")


@pytest.mark.parametrize(
    ("rows", "asked", "cause"),
    [
        ([["id", "ps1"], [7, "=1+1"]], None, "B2 has a formula"),
        ([["id", "ps1"], [7], ["007"]], None, "both row 2 and row 3"),
        ([["id", "ps1", "PS 1"], [7]], None, "More than one column"),
        ([["id", "ps1"], [7]], "hw", "has no column 'hw'"),
        ([["id", "ps1"], [7]], "A", "both the ids and"),
        ([["id", "ps1"], [70]], None, "None of the students"),
    ],
)
def test_refusals(tmp_path, rows, asked, cause):
    with pytest.raises(Refused, match=cause):
        filled(save(tmp_path / "a.xlsx", rows), Entries("ps1-margins", MARKS, asked))


def test_no_mark_is_hidden_in_a_merged_cell(tmp_path):
    path = save(tmp_path / "a.xlsx", [["id", "ps1"], [7], [9]])
    merged = b'</sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells>'
    with pytest.raises(Refused, match="B2:B3"):
        filled(with_part(path, b"</sheetData>", merged))


@settings(max_examples=10)
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_text_stays_text_in_a_new_workbook(tmp_path_factory, text):
    texts = [text, "=cmd|' /C calc'!A0", "007", "202101234520210123", "#N/A"]
    path = tmp_path_factory.mktemp("new") / "a.xlsx"
    path.write_bytes(to_workbook([{"id": one, "mark": 1.5} for one in [*texts, "a\0b"]]))
    _, *lines = read_worksheets(path, None)[0].lines.values()
    assert [(line[0].value, line[1].value) for line in lines] == [(t, 1.5) for t in [*texts, "ab"]]
    assert not any(line[0].is_formula or line[0].is_error for line in lines)
