"""Tables as people keep them, in CSV or .xlsx: class lists, grade sheets and sheets of times.

cells      a cell, and a worksheet of them
delimited  CSV text, read and written in the file's own manner
workbooks  the worksheets of an .xlsx file, within limits on its size
ids        a student's id as a spreadsheet holds it
table      finding the header and the column of ids
students   tells whose each row is
times      reads a time as people and spreadsheets write it
filling    puts marks into a copy of the instructor's own sheet
editing    changes some cells of an .xlsx file, and nothing else in it
formulas   which of a workbook's formulas depend on those cells
writing    writes a new CSV file or workbook
"""

from .cells import Cell
from .ids import id_key, student_id
from .table import Row, Table, read_table, read_tables

__all__ = ["Cell", "Row", "Table", "id_key", "read_table", "read_tables", "student_id"]
