"""From an LMS's download to `submitted/`, and from marks and feedback back to its uploads.

inbox                    collects a download into one folder for each student
archive                  reads a zip or a folder, and trusts nothing in it
download                 tells which system a download came from
belonging                refuses a download that was made for another assignment
attempt                  one student's one attempt, as every download is read
unpack                   lays out an attempt's files as a submission folder
receipt                  what is known about an attempt
shelf                    one student's attempts on disk
versions                 tells which of two pieces of work is the later one
systems                  what the module for each LMS must provide
blackboard, brightspace  two of those modules
canvas, moodle           the other two; `moodle_words` reads Moodle's translated words
plain                    a download from no LMS, named by students' ids
mailed                   work that came by mail; `clues` reads its files' names
roster                   reads a class list from a table
class_list               finds a student on that list by an id or a name
sheet                    reads an LMS's grade sheet into a `layout`
matching                 finds each student's row in that sheet
reports                  notes in the receipts what the sheet says about the work
upload                   makes the sheet to upload
outbox                   packs the feedback pages for an upload
"""

from .inbox import Collected, collect
from .outbox import feedback_zip
from .receipt import Receipt, read_receipt
from .reports import note_reports
from .sheet import Sheet, read_sheet
from .upload import Filled, fill_sheet

__all__ = [
    "Collected",
    "Filled",
    "Receipt",
    "Sheet",
    "collect",
    "feedback_zip",
    "fill_sheet",
    "note_reports",
    "read_receipt",
    "read_sheet",
]
