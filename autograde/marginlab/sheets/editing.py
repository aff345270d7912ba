"""Change some cells of an .xlsx file, and leave every other byte of its content as it is.

openpyxl writes a workbook anew from what it understood of it. That loses shapes, sparklines,
slicers, the stored results of formulas and much of each chart. So the new cells are put into the
worksheet's own XML.
"""

import io
import re
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from marginlab.errors import Refused

from .cells import Value, Worksheet, letter
from .formulas import Place
from .workbooks import SAVE_AS, storable

NEW_WIDTH = 16  # characters
Splice = tuple[int, int, bytes]  # from, to, and what takes the place of those bytes


@dataclass
class _Cell:
    start: int
    style: str
    end: int = 0


@dataclass
class _Row:
    cells: dict[int, _Cell] = field(default_factory=dict)
    end: int = 0  # where a cell after the last one would go


class _Map:
    """Where a worksheet's rows and cells are in its XML."""

    def __init__(self, xml: bytes) -> None:
        self.rows: dict[int, _Row] = {}
        self.merged: list[str] = []
        self.sized = 0  # the columns before this one may have a width of their own
        self.widths_end = self.data_start = 0  # where </cols> and <sheetData> are
        self.prefix = ""  # of the tags, such as x: in <x:row>
        self._path: list[str] = []
        self._number, self._column = 0, -1
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._open, self._close
        self._parser.Parse(xml, True)

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        self._path.append(name := tag.rpartition(":")[2])
        if self._path[1:] == ["sheetData", "row"]:
            # A row or a cell without an address follows the one before it.
            self._number, self._column = int(attributes.get("r", self._number + 1)), -1
            self.rows[self._number], self.prefix = _Row(), tag.removesuffix(name)
        elif self._path[1:] == ["sheetData", "row", "c"]:
            self._end_the_cell()
            address = attributes.get("r")
            self._column = coordinate_to_tuple(address)[1] - 1 if address else self._column + 1
            cell = _Cell(self._parser.CurrentByteIndex, attributes.get("s", ""))
            self.rows[self._number].cells[self._column] = cell
        elif name == "col":
            self.sized = max(self.sized, int(attributes["max"]))
        elif name == "sheetData":
            self.data_start = self._parser.CurrentByteIndex
        elif name == "mergeCell":
            self.merged.append(attributes["ref"])

    def _close(self, _: str) -> None:
        if self._path[1:] == ["sheetData", "row"]:
            self._end_the_cell()
        if self._path.pop() == "cols":
            self.widths_end = self._parser.CurrentByteIndex

    def _end_the_cell(self) -> None:
        row = self.rows[self._number]
        row.end = self._parser.CurrentByteIndex
        if self._column in row.cells:
            row.cells[self._column].end = row.end


def edited(
    data: bytes,
    sheet: Worksheet,
    values: Mapping[Place, Value],
    outdated: Mapping[str, Collection[Place]],
) -> bytes:
    """Return the workbook with `values` in the worksheet `sheet`, in rows that it already has.

    The `outdated` formulas lose their stored results, so that no program shows an old total.
    """
    main, parts = _parts(data)
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        new = {parts[sheet.name]: _with_values(old.read(parts[sheet.name]), sheet, values)}
        for name, places in outdated.items():
            new[parts[name]] = _without_results(
                new.get(parts[name]) or old.read(parts[name]), places
            )
        if outdated:
            new[main] = _calculating_on_load(old.read(main))
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for part in old.infolist():
                archive.writestr(part, new.get(part.filename) or old.read(part))
    return file.getvalue()


def _parts(data: bytes) -> tuple[str, dict[str, str]]:
    """Return the path in the zip of the workbook's main part, and of each worksheet by its name."""
    reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_workbook()
    paths = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    return reader.parser.workbook_part_name, paths


def _with_values(xml: bytes, sheet: Worksheet, values: Mapping[Place, Value]) -> bytes:
    if b"\0" in xml[:4]:
        raise Refused(f"The worksheet {sheet.name} is stored as UTF-16. {SAVE_AS}")
    found = _Map(xml)
    splices = [_widths(found, sheet, values)]
    _check_merged(found.merged, values, sheet.name)
    for (number, column), value in sorted(values.items()):
        row = found.rows[number]
        if not (cell := row.cells.get(column)):
            start = next((one.start for at, one in row.cells.items() if at > column), row.end)
            # A new cell looks like its nearest neighbour that would show a mark as it is.
            plain = [at for at, one in sheet.lines[number].items() if one.format == "General"]
            like = min(plain, key=lambda at: abs(at - column), default=None)
            cell = _Cell(start, "" if like is None else row.cells[like].style, start)
        text = _cell_xml(f"{letter(column)}{number}", cell.style, value, found.prefix)
        splices.append((cell.start, cell.end, text.encode()))
    return _widened(_spliced(xml, splices), max((column for _, column in values), default=0))


def _widths(found: _Map, sheet: Worksheet, values: Mapping[Place, Value]) -> Splice:
    """Return the change that gives each new column room for its title, unless it has a width."""
    x, first_new = found.prefix, max(found.sized, sheet.width)
    columns = sorted({column + 1 for _, column in values if column >= first_new})
    xml = "".join(
        f'<{x}col min="{n}" max="{n}" width="{NEW_WIDTH}" customWidth="1"/>' for n in columns
    )
    if xml and not found.sized:
        return found.data_start, found.data_start, f"<{x}cols>{xml}</{x}cols>".encode()
    return found.widths_end, found.widths_end, xml.encode()


def _check_merged(areas: list[str], places: Collection[Place], name: str) -> None:
    """Refuse to write where a merged cell would hide the value, or show it for two students."""
    columns = {column + 1 for _, column in places}
    for area in areas:
        left, top, right, bottom = (edge or 0 for edge in range_boundaries(area))
        if any(left <= column <= right for column in columns) and any(
            top <= number <= bottom and left <= column + 1 <= right for number, column in places
        ):
            raise Refused(
                f"The cells {area} of worksheet {name} are merged, and a mark has to go there. "
                "Unmerge them, or name another column with --column."
            )


def _cell_xml(address: str, style: str, value: Value, x: str) -> str:
    """Return a cell's XML. `x` is the prefix of the tags."""
    start = f'<{x}c r="{address}"' + (f' s="{int(style)}"' if style else "")
    if value is None or value == "":
        return f"{start}/>"
    if isinstance(value, str):
        text = f'<{x}t xml:space="preserve">{escape(storable(value))}</{x}t>'
        return f'{start} t="inlineStr"><{x}is>{text}</{x}is></{x}c>'
    return f"{start}><{x}v>{value:z.15g}</{x}v></{x}c>"


def _widened(xml: bytes, column: int) -> bytes:
    """Make the worksheet's stated size reach this column, as some programs read no further."""

    def wider(size: re.Match[bytes]) -> bytes:
        _, _, right, bottom = range_boundaries(size[2].decode())
        if right is None or right > column:
            return size[0]
        return size[1] + f"A1:{letter(column)}{bottom}".encode()

    return re.sub(rb"""(<(?:\w+:)?dimension ref=["'])([A-Z\d:]+)""", wider, xml, count=1)


def _without_results(xml: bytes, places: Collection[Place]) -> bytes:
    rows, splices = _Map(xml).rows, []
    for number, column in sorted(places):
        cell = rows[number].cells[column]
        bare = re.sub(rb"<(\w+:)?v( [^>/]*)?>[^<]*</(\w+:)?v>", b"", xml[cell.start : cell.end])
        splices.append((cell.start, cell.end, bare))
    return _spliced(xml, splices)


def _calculating_on_load(xml: bytes) -> bytes:
    """Ask Excel to calculate when it opens the file. It does so anyway if there is no calcPr."""
    xml = re.sub(rb"""\sfullCalcOnLoad=["']\w*["']""", b"", xml)
    return re.sub(rb"<(\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"', xml)


def _spliced(xml: bytes, splices: list[Splice]) -> bytes:
    pieces, done = [], 0
    for start, end, new in splices:
        pieces += [xml[done:start], new]
        done = end
    return b"".join([*pieces, xml[done:]])
