from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from marginkit.wording import clip
from marginlab.course.folders import Assignment
from marginlab.course.notebook import exercise_of
from marginlab.marks import freshness, grading
from marginlab.marks.gradebook import Book
from marginlab.marks.recording import Moves
from marginlab.marks.standing import Standing, Status, standings

from .terminal import Attention, book_with_work, console, opened, say

LONGEST_TABLE = 60


def run(name: str, jobs: int, force: bool = False, unconfined: bool = False) -> int:
    with opened(name) as assignment:
        if unconfined:
            assignment.course.limits = replace(assignment.course.limits, confined=False)
        book, everyone = book_with_work(assignment), assignment.students()
        students = everyone if force else freshness.waiting(assignment, book)
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with (
            Progress(
                *columns, console=console, transient=True, disable=not console.is_terminal
            ) as bar,
            closing(grading.grade(assignment, book, students, jobs)) as graded,
        ):
            moves = dict(bar.track(graded, len(students), description="Grading"))
        return _tell(assignment, book, moves, len(everyone))


def _tell(assignment: Assignment, book: Book, moves: Mapping[str, Moves], count: int) -> int:
    attention, marks = Attention(), Column(f"of {assignment.plan.points:g}", justify="right")
    table = Table("student", marks, "status", "marks lost on", box=None, pad_edge=False)
    for standing in attention.watch(standings(assignment, book)):
        if standing.student in moves and len(moves) <= LONGEST_TABLE:
            table.add_row(*_row(standing))
    if table.rows:
        console.print(table, "")
    say(f"{assignment.name}: {len(moves)} graded, {count - len(moves)} unchanged.", "bold")
    if len(moves) > LONGEST_TABLE:
        say("`marginlab report` and `marginlab export` show the marks.")
    for student, moved in sorted(moves.items()):
        changes = [f"{exercise_of(id)} {_mark(a)} → {_mark(b)}" for id, (a, b) in moved.items()]
        if changes:
            say(f"Moved for {student}: {clip(', '.join(changes), 200)}")
    return attention.tell()


def _row(standing: Standing) -> list[str]:
    marks = standing.result.marks if standing.result else []
    lost = [mark.name for mark in marks if mark.score is not None and not mark.full]
    lost = lost if len(lost) <= 3 else [f"{len(lost)} exercises"]
    if standing.penalty:
        lost.append(f"lateness ({standing.penalty:g})")
    total = "" if standing.total is None else f"{standing.total:.4g}"
    if standing.status is Status.AWAITING:
        total = f"so far {standing.so_far:.4g}"
    # Without a class list, the id may be all that is known of the name.
    who = " ".join(dict.fromkeys([standing.student, standing.name])).strip()
    return [clip(who, 50), total, standing.status, ", ".join(lost)]


def _mark(score: float | None) -> str:
    return "no mark" if score is None else f"{score:g}"
