"""Tables as people keep them, in CSV or .xlsx: class lists, grade sheets and sheets of times.

cells      a cell, and a worksheet of them
delimited  CSV text, read and written in the file's own manner
workbooks  the worksheets of an .xlsx file, within limits on its size
ids        a student's id as a spreadsheet holds it
table      finding the header and the column of ids
"""

from .cells import Cell
from .ids import id_key, student_id
from .table import Row, Table, read_table, read_tables

__all__ = ["Cell", "Row", "Table", "id_key", "read_table", "read_tables", "student_id"]
