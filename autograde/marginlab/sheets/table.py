"""Find the table of students in a file: its worksheet, its header and its column of ids."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from marginkit.wording import clip
from marginlab.errors import Refused

from .cells import EMPTY, Cell, Line, Worksheet, letter, title_key, title_keys
from .delimited import read_delimited
from .ids import damage, id_key, id_text
from .workbooks import is_workbook, read_bytes, read_workbook

HEADER_WITHIN = 20  # rows that are not empty
# A title of the first kind is preferred, as a list often has a login or a row's number as well.
ID_TITLES = (
    "学号, 學號, 学生学号, 学生编号, 学员号, 学籍号, 学工号, student id, student number, "
    "student no, student id number, id number, matriculation number, matric no, "
    "registration number, roll number, roll no, OrgDefinedId, SIS user id, sid",
    "id, user id, username, login, NetID, 账号, 帐号, 用户名, 工号",
)
SUMMARIES = {"total", "sum", "average", "mean", "median", "count", "max", "min"}


@dataclass(frozen=True)
class Row:
    number: int  # as the spreadsheet shows it
    id: str  # empty in a row that is no student's
    cells: Line

    def cell(self, column: int | None) -> Cell:
        return EMPTY if column is None else self.cells.get(column, EMPTY)

    def text(self, column: int | None) -> str:
        return self.cell(column).text


@dataclass(frozen=True)
class Table:
    file: str
    worksheet: Worksheet
    header: int  # the number of the header's row, or 0 if there is none
    titles: dict[int, str]  # by column. Column A is 0.
    id_column: int
    rows: list[Row]  # those with an id. An id can be in several.
    others: list[Row]  # those below the header with no id, such as a total or a signature

    @property
    def name(self) -> str:
        return _name(self.file, self.worksheet)

    def where(self, row: Row) -> str:
        return f"{self.name}, row {row.number}"

    def label(self, column: int) -> str:
        return _label(column, self.titles.get(column, ""))

    def find(self, *titles: str) -> list[int]:
        """Return the columns that have one of these titles, however it is spaced or capitalised."""
        wanted = set(map(title_key, titles))
        return [column for column, title in self.titles.items() if title_keys(title) & wanted]

    def column(self, asked: str) -> int:
        """Return the column that an option names, by its title or its letter."""
        found = [c for c, title in self.titles.items() if title_key(title) == title_key(asked)]
        found = found or self.find(asked) or _lettered(self.worksheet, asked)
        if len(found) != 1:
            raise Refused(
                f"{self.name} has {'more than one' if found else 'no'} column {asked!r}. Give the"
                f" title or the letter of one: {', '.join(map(self.label, found or self.titles))}."
            )
        return found[0]


def read_table(
    path: Path,
    *,
    id_column: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    known: Collection[str] = (),
) -> Table:
    """Return the one table of students in a file. The arguments are those of `read_tables`."""
    tables = read_tables(
        path, id_column=id_column, worksheet=worksheet, encoding=encoding, known=known
    )
    if len(tables) > 1:
        names = ", ".join(repr(table.worksheet.name) for table in tables)
        raise Refused(
            f"{path.name} has students in several worksheets. Name one with --worksheet: {names}."
        )
    return tables[0]


def read_tables(
    path: Path,
    *,
    id_column: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    known: Collection[str] = (),
    side_by_side: bool = False,
) -> list[Table]:
    """Return a table for each worksheet with a column of ids. Raises Refused if none has one.

    `id_column` is a title or a letter. Without it, the column is the one that holds the most of
    the `known` ids, or else the one whose title says so. With `side_by_side`, a list that is
    printed in several blocks next to each other gives a table for each block.
    """
    sheets = _chosen(read_worksheets(path, encoding), worksheet, path.name)
    keys = set(map(id_key, known))
    if not (sheets := [sheet for sheet in sheets if sheet.lines]):
        raise Refused(f"{path.name} is empty.")
    if side_by_side:
        sheets = [block for sheet in sheets for block in _blocks(sheet, id_column)]
    places = [(sheet, _place(sheet, id_column, keys, path.name)) for sheet in sheets]
    tables = [_table(path.name, sheet, *place) for sheet, place in places if place]
    if not tables:
        top = max(_top(sheets[0]).values(), key=len)
        which = repr(id_column) if id_column else "whose title says that it holds ids"
        raise Refused(
            f"{path.name} has no column {which}. Give the title or the letter of the column of "
            "students' ids with --id-column: "
            f"{', '.join(_label(column, cell.text) for column, cell in top.items())}."
        )
    if not (filled := [table for table in tables if table.rows]):
        raise Refused(
            f"{tables[0].name} has no ids in column {tables[0].label(tables[0].id_column)}."
        )
    return [table for table in filled if any(id_key(r.id) in keys for r in table.rows)] or filled


def read_worksheets(path: Path, encoding: str | None) -> list[Worksheet]:
    """Return a workbook's worksheets, or the one that a CSV file is."""
    if is_workbook(data := read_bytes(path)):
        return read_workbook(data, path.name)
    return [read_delimited(data, encoding, path.name).worksheet()]


def _chosen(sheets: list[Worksheet], asked: str | None, file: str) -> list[Worksheet]:
    if asked is None:
        return [sheet for sheet in sheets if not sheet.is_hidden]
    if not any(sheet.name for sheet in sheets):
        raise Refused(f"{file} is no workbook, so leave out --worksheet.")
    if found := [s for s in sheets if s.name.strip().casefold() == asked.strip().casefold()]:
        return found
    names = ", ".join(repr(sheet.name) for sheet in sheets)
    raise Refused(f"{file} has no worksheet {asked!r}. It has {names}.")


def _blocks(sheet: Worksheet, asked: str | None) -> list[Worksheet]:
    """Cut a worksheet where its header starts again. Each cell keeps its place."""
    kinds = [[asked]] if asked and not _lettered(sheet, asked) else []
    kinds += [titles.split(", ") for titles in ID_TITLES]
    titled = next(filter(None, (_titled(sheet, titles) for titles in kinds)), {})
    if not titled:
        return [sheet]
    header, first = sheet.lines[min(titled.values())], min(titled)
    same = [c for c in sorted(titled) if title_key(header[c].text) == title_key(header[first].text)]
    # The columns before the first block's ids, such as a name, stand before each block's.
    starts = [0, *(_start(header, first, column) for column in same[1:])]
    blocks = []
    for start, stop in pairwise([*starts, sheet.width]):
        lines = {
            number: {column: cell for column, cell in line.items() if start <= column < stop}
            for number, line in sheet.lines.items()
        }
        blocks.append(replace(sheet, lines={n: line for n, line in lines.items() if line}))
    return blocks


def _start(header: Line, first: int, column: int) -> int:
    """Return where the block starts whose ids are in `column`. The first block's are in `first`."""
    back = 1
    while column - back > first and back <= first:
        if header.get(column - back, EMPTY).text != header.get(first - back, EMPTY).text:
            break
        back += 1
    return column - back + 1


def _place(
    sheet: Worksheet, asked: str | None, known: set[str], file: str
) -> tuple[int, int] | None:
    """Return the header's row and the column of ids, or None if the worksheet shows neither."""
    by_kind = [_titled(sheet, titles.split(", ")) for titles in ID_TITLES]
    titled = by_kind[0] | by_kind[1]
    if asked:
        # A letter comes first: a cell that says "A" is more likely a group or a grade than a title.
        named = {} if _lettered(sheet, asked) else _titled(sheet, [asked])
        titled |= named
        columns = list(named) or _lettered(sheet, asked)
        columns = [c for c in columns if any(c in line for line in sheet.lines.values())]
    else:
        columns = _with_known_ids(sheet, known, titled) or list(by_kind[0])
        columns = columns or [c for c in by_kind[1] if not _counts_rows(sheet, c)]
    if len(columns) > 1:
        header = sheet.lines.get(_header(sheet, columns[0], titled, known), {})
        choices = ", ".join(_label(column, header.get(column, EMPTY).text) for column in columns)
        raise Refused(
            f"More than one column of {_name(file, sheet)} could hold the students' ids. "
            f"Give the letter of one with --id-column: {choices}."
        )
    return (_header(sheet, columns[0], titled, known), columns[0]) if columns else None


def _top(sheet: Worksheet) -> dict[int, Line]:
    return dict(list(sheet.lines.items())[:HEADER_WITHIN])


def _titled(sheet: Worksheet, titles: Iterable[str]) -> dict[int, int]:
    """Return the columns that have one of these titles near the top, each with the title's row."""
    wanted, found = set(map(title_key, titles)), {}
    # From the fullest row to the emptiest, as a note above the header may use the same word.
    for number, line in sorted(_top(sheet).items(), key=lambda item: -len(item[1])):
        if found := {c: number for c, cell in line.items() if title_keys(cell.text) & wanted}:
            break
    return found


def _lettered(sheet: Worksheet, asked: str) -> list[int]:
    return [column for column in range(sheet.width) if letter(column) == asked.strip().upper()]


def _with_known_ids(sheet: Worksheet, known: set[str], titled: dict[int, int]) -> list[int]:
    """Return the columns with the most known ids. Marks and rows' numbers can match by chance."""
    if not known:
        return []
    cells = ((column, cell) for line in sheet.lines.values() for column, cell in line.items())
    matches = {(column, key) for column, cell in cells if (key := id_key(id_text(cell))) in known}
    counts = Counter(c for c, key in matches if c in titled or not re.fullmatch(r"\d{1,3}", key))
    most = max(counts.values(), default=0)
    best = sorted(column for column, count in counts.items() if count == most)
    return [column for column in best if column in titled] or best


def _counts_rows(sheet: Worksheet, column: int) -> bool:
    texts = [line.get(column, EMPTY).text for line in sheet.lines.values()]
    numbers = [text for text in texts if text.isdecimal()]
    return bool(numbers) and numbers == [str(n + 1) for n in range(len(numbers))]


def _header(sheet: Worksheet, column: int, titled: dict[int, int], known: set[str]) -> int:
    """Return the row of the column's title, or else the fullest row above the first id."""
    if titled:
        return titled.get(column, min(titled.values()))
    above: dict[int, int] = {}
    for number, line in _top(sheet).items():
        id = id_text(line.get(column, EMPTY))
        if id_key(id) in known or (_is_plain(id) and re.search(r"\d\d|@", id)):
            break
        above[number] = len(line)
    return max(above, key=lambda number: above[number], default=0)


def _table(file: str, sheet: Worksheet, header: int, column: int) -> Table:
    titles = {at: cell.text for at, cell in sheet.lines.get(header, {}).items()}
    lines = {number: line for number, line in sheet.lines.items() if number > header}
    below = lines.get(header + 1, {})
    if header and column not in below and below.keys() - titles.keys() and _are_words(below):
        # A title that spans several columns has each column's own title in the row below it.
        for at, cell in lines.pop(header + 1).items():
            titles[at] = f"{titles.get(at, '')}\n{cell.text}".strip()
        titles = dict(sorted(titles.items()))
    ids = {number: id_text(line.get(column, EMPTY)) for number, line in lines.items()}
    most_are_plain = 2 * sum(map(_is_plain, ids.values())) >= sum(map(bool, ids.values()))
    rows, others = [], []
    for number, line in lines.items():
        id, cell = ids[number], line.get(column, EMPTY)
        if lost := damage(cell):
            raise Refused(f"{_name(file, sheet)}: cell {letter(column)}{number} {lost}")
        if id and cell.text == titles.get(column):
            continue  # a list for printing repeats its header on each page
        if id and id.casefold() not in SUMMARIES and (_is_plain(id) or not most_are_plain):
            rows.append(Row(number, id, line))
        else:
            others.append(Row(number, "", line))
    return Table(file, sheet, header, titles, column, rows, others)


def _are_words(line: Line) -> bool:
    return all(any(map(str.isalpha, cell.text)) for cell in line.values())


def _is_plain(id: str) -> bool:
    """Return whether a text looks like a number, a login or an address, and not like a remark."""
    return bool(re.fullmatch(r"#?\w[\w.@+'/-]*", id)) and not re.search("[一-鿿]", id)


def _name(file: str, sheet: Worksheet) -> str:
    return f"{file}, worksheet {sheet.name}" if sheet.name else file


def _label(column: int, title: str) -> str:
    return f"{letter(column)} ({clip(' '.join(title.split()), 40)})" if title else letter(column)
