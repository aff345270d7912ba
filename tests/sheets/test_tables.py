"""Tables as people keep them give the same students as a clean one, or a refusal with the cause."""

import io
import zipfile
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marginlab.errors import Refused
from marginlab.sheets import Cell, id_key, read_table, read_tables
from marginlab.sheets.ids import id_text
from spreadsheets import save, with_part

CLEAN = [["学号", "姓名"], ["2021012345", "张三"], ["2021012346", "李四"]]
IDS = ["2021012345", "2021012346"]


def ids(path, **options):
    return [row.id for row in read_table(path, **options).rows]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        CLEAN,
        [["机器学习 2027 春, 学生名单"], [], *CLEAN, [], ["合计", 2], ["任课教师签字："]],
        [["序号", "学 号", "ID"], [1, 2021012345, 7], [2, 2021012346.0, 9]],
        [
            ["Name", "Student_ID"],
            ["Li, A", " 2021012345\t"],
            ["B", "２０２１０１２３４６\u200b"],
            ["", "Total"],
        ],
        [["学号（Student No.）"], ["'2021012345"], ["学号（Student No.）"], ["2,021,012,346"]],
    ],
)
def test_the_ids_are_found(tmp_path, name, rows):
    assert ids(save(tmp_path / name, rows)) == IDS


@pytest.mark.parametrize("delimiter", ",;\t，")
def test_delimiters_and_encodings(tmp_path, delimiter):
    text = "".join(delimiter.join(row) + "\r\n" for row in CLEAN)
    (path := tmp_path / "a.csv").write_bytes(text.encode("utf-16"))
    table = read_table(path)
    assert [row.text(*table.find("姓名")) for row in table.rows] == ["张三", "李四"]
    path.write_bytes(text.encode("gbk"))
    assert ids(path, encoding="gbk") == IDS
    with pytest.raises(Refused, match="--encoding"):
        ids(path)


@settings(max_examples=50, derandomize=True)
@given(st.integers(0, 10**14), st.integers(1, 15))
def test_an_id_is_the_same_however_a_spreadsheet_holds_it(number, width):
    id = str(number).zfill(width)
    kept = Cell(id), Cell(f'="{id}"'), Cell(number, "0" * width), Cell(float(number), "0" * width)
    assert {id_text(cell) for cell in kept} == {id}
    assert id_key(id) == id_key(f"{number}.0") != id_key(str(number + 1))


@pytest.mark.parametrize(
    "lost", ["2.02E+09", "2,02101E+09", 202101234520210123, date(2027, 1, 2), "#N/A"]
)
def test_a_damaged_id_is_refused(tmp_path, lost):
    with pytest.raises(Refused, match="cell A4 has"):
        ids(save(tmp_path / "a.xlsx", [*CLEAN, [lost, "王五"]]))


@pytest.mark.parametrize("header", [[], [["ID", "Nummer"]], [["学号", "学号"]]])
def test_a_column_that_cannot_be_told_is_asked_for(tmp_path, header):
    path = save(tmp_path / "a.csv", [*header, [1, IDS[0]], [2, IDS[1]]])
    with pytest.raises(Refused, match="--id-column: A"):
        ids(path)
    assert ids(path, id_column="b") == ids(path, known=IDS[1:]) == IDS


def test_marks_are_not_taken_for_short_ids(tmp_path):
    path = save(tmp_path / "a.csv", [["学号", "Quiz"], [7, 8], [30, 9], [31, 7]])
    assert ids(path, known=["7", "8", "9"]) == ["7", "30", "31"]


def test_several_worksheets(tmp_path):
    path = save(tmp_path / "a.xlsx", [["Notes"]], 一班=CLEAN, 二班=[CLEAN[0], ["77001", "王五"]])
    with pytest.raises(Refused, match="--worksheet: '一班', '二班'"):
        ids(path)
    assert ids(path, worksheet="一班") == ids(path, known=IDS) == IDS
    assert len(read_tables(path)) == 2


def test_a_wrong_stated_size_cuts_nothing_off(tmp_path):
    assert ids(with_part(save(tmp_path / "a.xlsx", CLEAN), b'ref="A1:B3"', b'ref="A1"')) == IDS


def zipped(name, data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip:
        zip.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize(
    ("cause", "make"),
    [
        ("old format", lambda: b"\xd0\xcf\x11\xe0" + bytes(600)),
        ("by a password", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")),
        ("web page", lambda: b"<html><table>"),
        ("OpenDocument", lambda: zipped("content.xml", "")),
        ("cannot be read", lambda: zipped("a.txt", "")[:30]),
        ("unpacks to more", lambda: zipped("a.xml", bytes(61 * 2**20))),
        ("100,000 rows", lambda: zipped("a.xml", b'<row s="1" customFormat="1"/>' * 10**6)),
        ("100,000 rows", lambda: b",,\n" * 10**6),
        ("do not pair up", lambda: b'id,name\n1,"A\n2,B\n'),
        ("is empty", lambda: b""),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, cause, make):
    (path := tmp_path / "a.xlsx").write_bytes(make())
    with pytest.raises(Refused, match=cause):
        ids(path)


def test_a_letter_names_its_column_though_a_cell_holds_that_letter(tmp_path):
    rows = [["Code", "Name", "Group"], [IDS[0], "张三", "A"], [IDS[1], "李四", "B"]]
    assert ids(save(tmp_path / "a.csv", rows), id_column="A") == IDS
