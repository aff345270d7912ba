"""Where an export goes: its options, and the rule that it replaces nobody's work."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marginlab import files
from marginlab.errors import Refused
from marginlab.lms import Filled, Sheet
from marginlab.lms.sheet import lms_sheet
from marginlab.sheets.cells import Worksheet
from marginlab.sheets.table import read_worksheets
from marginlab.sheets.workbooks import is_workbook, read_bytes
from marginlab.sheets.writing import to_csv, to_workbook

from .terminal import near, say

WORKBOOKS = (".xlsx", ".xlsm")
NOT_WRITTEN = (".xls", ".xlsb", ".ods", ".numbers", ".et")


@dataclass(frozen=True)
class Target:
    """The options of `export`, which say where the marks go."""

    into: Path | None = None
    to: Path | None = None
    column: str | None = None
    encoding: str | None = None
    id_column: str | None = None
    worksheet: str | None = None

    def __post_init__(self) -> None:
        into, to = self.into, self.to
        if not into and any([self.column, self.encoding, self.id_column, self.worksheet]):
            raise Refused(
                "--column, --id-column, --worksheet and --encoding are about the sheet that you "
                "give with --into."
            )
        ending = to.suffix.lower() if to else ""
        if ending in NOT_WRITTEN or (ending == ".xlsm" and not into):
            raise Refused(f"marginlab does not write {ending} files. End --to with .xlsx or .csv.")
        if into is None:
            return
        is_a_workbook = is_workbook(read_bytes(into))
        if to and to.exists() and to.samefile(into):
            raise Refused(f"{into} is never changed, so --to must be another file.")
        if to and ending != into.suffix.lower() and (is_a_workbook or ending in WORKBOOKS):
            raise Refused(f"The result is a copy of {into.name}, so end --to with {into.suffix}.")

    def lms_sheet(self) -> Sheet | None:
        """Return the sheet if it is an LMS's. --id-column says that it is not."""
        if self.into is None or self.id_column:
            return None
        return lms_sheet(read_bytes(self.into), self.encoding, self.into.name)

    def write(self, data: bytes, default: Path, is_earlier: Callable[[Path], bool]) -> Path:
        """Write the export, and return its path.

        `--to` is easily typed for `--into`, so it replaces only an earlier export.
        """
        to = self.to
        if to and to.exists() and not (to.is_file() and (not to.stat().st_size or is_earlier(to))):
            raise Refused(
                f"{to} is no earlier export, or it has been edited since, so it is not replaced. "
                "Choose another name. To fill in a sheet, use --into."
            )
        if not to and self.into and default.exists() and default.samefile(self.into):
            raise Refused(f"{self.into} is never changed, so name another file with --to.")
        files.write(to.resolve() if to else default, data)
        return to or default


def write_table(
    target: Target, rows: Iterable[dict[str, Any]], default: Path, telltale: set[str]
) -> None:
    """Write a new table. An earlier one is known by the `telltale` titles in its first row."""

    def is_earlier(path: Path) -> bool:
        sheets = worksheets_if_any(path, None)
        titles = sheets[0].lines.get(1, {}).values() if len(sheets) == 1 else []
        return telltale <= {cell.text for cell in titles}

    as_workbook = target.to and target.to.suffix.lower() in WORKBOOKS
    path = target.write((to_workbook if as_workbook else to_csv)(rows), default, is_earlier)
    say(f"The marks are in {near(path)}.")


def write_upload(target: Target, sheet: Sheet, filled: Filled, default: Path) -> int:
    """Write the sheet for the LMS, and say what it has. Return 1 if some work has no row in it."""
    header = filled.data.removeprefix(BOM_UTF8).splitlines(keepends=True)[0]

    def is_earlier(path: Path) -> bool:
        return path.read_bytes().removeprefix(BOM_UTF8).startswith(header)

    path = target.write(filled.data, default, is_earlier)
    _tell(filled, sheet.system)
    say(f"The marks are in {near(path)}. {sheet.layout.advice}".strip())
    return int(bool(filled.missing or filled.unsafe))


def _tell(filled: Filled, system: str) -> None:
    say(f"Marks filled in under {filled.column!r}: {len(filled.filled)}.")
    for note in filled.notes:
        say(note)
    if filled.shared:
        say(f"The download seems to name groups. {system} gives each mark to the whole group.")
    if filled.unsafe:
        say(
            f"Left out, as their mark could replace their group's: {', '.join(filled.unsafe)}. "
            f"Enter it in {system} by hand.",
            "yellow",
        )
    if filled.without_work:
        say(f"No work of their own, so not in the upload: {', '.join(filled.without_work)}")
    if filled.old_marks:
        marks = ", ".join(f"{id} ({mark})" for id, mark in filled.old_marks.items())
        unless = ", unless their group gets a new one" if filled.shared else ""
        say(f"Not in the upload, so their old mark stays in {system}{unless}: {marks}", "yellow")
    if filled.missing:
        say(f"The sheet has no row for: {', '.join(filled.missing)}", "yellow")


def worksheets_if_any(path: Path, encoding: str | None) -> list[Worksheet]:
    """Return a file's worksheets, or none if it is no sheet."""
    try:
        return read_worksheets(path, encoding)
    except Refused:
        return []
