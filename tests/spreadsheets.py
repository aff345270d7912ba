"""Sheets for tests, as CSV or as workbooks."""

import csv
import zipfile

import openpyxl


def save(path, rows, **more_worksheets):
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return path
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in {"Sheet1": rows, **more_worksheets}.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(path)
    return path


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_part(path, old, new, part="xl/worksheets/sheet1.xml"):
    """Change a workbook's XML, to get what other programs write and openpyxl does not."""
    parts = parts_of(path)
    assert old in parts.setdefault(part, b"")
    parts[part] = parts[part].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return path
