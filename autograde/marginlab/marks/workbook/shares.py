"""Which written answers go into whose workbook, and what the course remembers of each.

A workbook holds no name or id. Each row has a random key, and only the course knows whose it is.
"""

import json
import math
import re
import secrets
import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from marginlab import files
from marginlab.course import rubric
from marginlab.course.folders import Assignment
from marginlab.course.notebook import Cell
from marginlab.course.rubric_line import in_print
from marginlab.errors import Refused

from .. import hand_marks
from ..gradebook import Book
from ..hand_marks import Answer
from ..recording import changed_answers

PICTURE = re.compile(r"(?i)!\[|<img\b|data:image/")
WIDTH, MOST_LINES = 80, 26  # of an answer's cell. Excel has no taller rows
# XML cannot hold the first of these, and Excel would read the last as one character's code.
UNFIT = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@dataclass(frozen=True)
class Row:
    """One answer, for all the students who gave it."""

    key: str
    cell: str
    text: str
    note: str  # for the marker
    comment: str  # the one that the answer has already
    versions: dict[str, str]  # by student


@dataclass(frozen=True)
class Column:
    """One item of a rubric, as it was when the workbook was written."""

    id: str
    worth: float
    title: str


@dataclass(frozen=True)
class Share:
    marker: str
    rows: list[Row]
    items: dict[str, list[Column]]  # by question
    points: dict[str, float]  # by question


def waiting(assignment: Assignment, book: Book) -> tuple[list[Row], Counter[str]]:
    """Return the unmarked answers that a workbook can show whole, and why it leaves out others."""
    rows: list[Row] = []
    left_out: Counter[str] = Counter()
    for cell in (cell for cell in assignment.plan.source if cell.is_manual and cell.points):
        alike: dict[tuple[str, ...], list[Answer]] = defaultdict(list)
        for answer in hand_marks.read(assignment, book, cell.id):
            if answer.grade.score is None:
                text, note, comment = _shown(assignment, book, answer)
                if why := _why_left_out(cell, answer, text):
                    left_out[why] += 1
                else:
                    # In code, the spaces at the start of a line are part of the answer.
                    same = text if cell.is_code else " ".join(text.split())
                    alike[same, note, comment].append(answer)
        for _, answers in sorted(alike.items()):  # by text, as the order of ids would tell names
            key, first = f"k{secrets.token_hex(5)}", answers[0]
            versions = {answer.student: answer.version for answer in answers}
            rows.append(Row(key, cell.id, *_shown(assignment, book, first), versions))
    return rows, left_out


def share_out(assignment: Assignment, rows: list[Row], markers: Sequence[str]) -> list[Share]:
    """Give each row to one marker. It stays with one who has it in an earlier workbook.

    The rest go out in runs, so that a marker meets as few questions as possible.
    """
    holders = {
        (row.cell, student): share.marker
        for share in remembered(assignment)
        for row in share.rows
        for student in row.versions
    }
    dealt: dict[str, list[Row]] = {marker: [] for marker in markers}
    free: list[Row] = []
    for row in rows:
        had_it = (holders.get((row.cell, student)) for student in row.versions)
        holder = next((marker for marker in had_it if marker in dealt), None)
        (dealt[holder] if holder else free).append(row)
    sizes = {marker: len(dealt[marker]) for marker in markers}
    for _ in free:
        sizes[min(sizes, key=sizes.__getitem__)] += 1
    rest = iter(free)
    for marker, own in dealt.items():
        own += [next(rest) for _ in range(sizes[marker] - len(own))]
    points = {cell.id: cell.points for cell in assignment.plan.source if cell.is_manual}
    return [Share(marker, own, _items(assignment, own), points) for marker, own in dealt.items()]


def remember(assignment: Assignment, share: Share) -> None:
    folder = _folder(assignment)
    number = max((int(path.stem) for path in _records(assignment)), default=0) + 1
    files.write(folder / f"{number:04}.json", json.dumps(asdict(share)))


def remembered(assignment: Assignment) -> Iterator[Share]:
    """Yield the share of each workbook that was written, the oldest first."""
    for path in _records(assignment):
        try:
            data = json.loads(path.read_bytes())
            items = {id: [Column(**one) for one in own] for id, own in data["items"].items()}
            yield Share(data["marker"], [Row(**row) for row in data["rows"]], items, data["points"])
        except (ValueError, TypeError, KeyError):
            raise Refused(f"{path} is damaged. Restore it from a copy of the course.") from None


def rename(assignment: Assignment, old: str, new: str) -> None:
    """Let the workbooks that are still with markers count for a student who has a new id."""
    for path, share in zip(_records(assignment), remembered(assignment), strict=True):
        if rows := [row for row in share.rows if old in row.versions]:
            for row in rows:
                row.versions.setdefault(new, row.versions.pop(old))
            files.write(path, json.dumps(asdict(share)))


def fit(text: str) -> str:
    """Return text that a spreadsheet gives back as it got it."""
    return UNFIT.sub(lambda sign: "＿" if sign[0] == "_" else "\ufffd", text)


def lines_of(text: str, width: int) -> int:
    """Return about how many lines a text takes in a cell. A Chinese sign is twice as wide."""
    wide = "".join("mm" if unicodedata.east_asian_width(s) in "WF" else s for s in text[:40_000])
    wrapped = (max(1, len(textwrap.wrap(line, width))) for line in wide.splitlines())
    return max(1, sum(wrapped), math.ceil(len(text) / width))


def _shown(assignment: Assignment, book: Book, answer: Answer) -> tuple[str, str, str]:
    """Return the text to mark, what the marker should know about it, and its comment."""
    text, notes = rubric.without_stub(assignment.plan, answer.cell, answer.text), []
    if not text:
        text = "\n\n".join(answer.result.notes)
        notes.append("The answer's cell is empty. This is the other text in the notebook.")
    if answer.grade.returned:
        notes.append(f"It had the mark {answer.grade.manual:g}. Then it or the rubric changed.")
    if answer.old_text and answer.old_text != answer.text:
        old = rubric.without_stub(assignment.plan, answer.cell, answer.old_text)
        notes.append(f"It was: {textwrap.shorten(old, 600, placeholder=' …')}")
    comment = answer.comment
    if comment and answer.cell in changed_answers(book, answer.student):
        notes.append(f"The comment was: {textwrap.shorten(comment, 600, placeholder=' …')}")
        comment = ""
    return fit(text), fit("\n".join(notes)), fit(comment)


def _why_left_out(cell: Cell, answer: Answer, text: str) -> str:
    result = answer.result
    if result.held:
        return "in held work"
    if cell.task:
        return "for a task, which may be about the whole notebook"
    has_pictures = result.images.get(cell.id) or result.note_images or PICTURE.search(text)
    if has_pictures or result.unread_files:
        return "with pictures or files"
    return "too long for a cell" if lines_of(text, WIDTH) > MOST_LINES else ""


def _items(assignment: Assignment, rows: list[Row]) -> dict[str, list[Column]]:
    return {
        cell: [
            Column(item.id, item.worth, fit(f"Item {n}: {in_print(item.worth)} for {item.text}"))
            for n, item in enumerate(rubric.rubric_of(assignment.plan, cell), 1)
        ]
        for cell in dict.fromkeys(row.cell for row in rows)
    }


def _folder(assignment: Assignment) -> Path:
    return assignment.course.root / ".marginlab-workbooks" / assignment.name


def _records(assignment: Assignment) -> list[Path]:
    return sorted(_folder(assignment).glob("[0-9][0-9][0-9][0-9].json"))
