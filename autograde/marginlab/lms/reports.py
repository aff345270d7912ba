"""Note in each receipt what a grade sheet says: whose the work is, and if it is a draft or late."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from .matching import Senders, download_names, rows_of, school_ids
from .receipt import Receipt, Report, read_receipt, write_receipt
from .sheet import Sheet


def note_reports(
    sheet: Sheet,
    folders: Mapping[str, Path],
    with_files: bool = False,
    senders: Senders | None = None,
) -> list[str]:
    """Update the receipts in the students' `folders`, and return notes for the instructor.

    `with_files` says that the sheet came together with the files in those folders.
    """
    layout = sheet.layout
    receipts = {
        student: receipt
        for student, folder in folders.items()
        # The sheet says nothing about work that came by mail.
        if (receipt := read_receipt(folder)) and receipt.system == sheet.system
    }
    found = rows_of(receipts, layout, download_names(receipts), senders).rows
    for student, rows in found.items():
        people = [[layout.full_names.get(row, ""), *school_ids(layout, row)] for row in rows]
        new = replace(receipts[student], people=people)
        if layout.report:
            new = _with_report(new, layout.report(rows), with_files)
        if new != receipts[student]:
            write_receipt(folders[student], new)
    if layout.report and receipts and not found:
        return ["No row of the worksheet fits any of this work. Is it this assignment's worksheet?"]
    return []


def _with_report(receipt: Receipt, new: Report, with_files: bool) -> Receipt:
    """Return the receipt with the new report, unless the one that it has is the better one."""
    if (old := receipt.report) is None:
        return replace(receipt, report=new)
    if new.modified in receipt.outdated and new.modified != old.modified:
        return receipt
    latest = (receipt.newer or old).clock
    if latest and (new.clock or "") < latest:  # an older sheet, or an unknown language
        return receipt
    if old.clock and new.clock != old.clock and not with_files:
        return replace(receipt, newer=new)
    return replace(receipt, report=new, newer=None)
