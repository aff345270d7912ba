"""Shares a question's waiting answers among the markers who are at work, a few piles at a time.

A *pile* is the answers that one mark can serve: they have the same text and pictures, the same
mark so far, and nothing beside them. A marker's page *claims* the answers that it is dealt, and
renews the claims while the marker is there. Claims only save work. It is the versions in
`hand_marks` that keep one mark from overwriting another.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import sqlalchemy as sql

from marginlab.course.folders import Assignment

from . import hand_marks
from .gradebook import Book, claims
from .hand_marks import Answer

Pile = list[Answer]
CLAIM_SECONDS = 180
# A page takes no more than this share of what is free, which leaves some for a second marker.
SHARE = 4
FEWEST, MOST = 3, 12  # piles that a page has before it


@dataclass(frozen=True)
class Deal:
    piles: list[Pile]
    has_more: bool  # whether another deal may bring more
    waiting: list[str]  # all the students whose answer waits for a mark
    with_others: list[str]  # those of them whom another page has claimed
    held: list[str]  # those met whose whole submission is held; the overview deals with them
    graded: list[str]  # all the students in the gradebook


def deal(
    assignment: Assignment, book: Book, cell: str, page: str, has: Collection[str], ahead: int
) -> Deal:
    """Renew a page's claims on the students that it `has`, and deal it some more piles.

    `ahead` counts the piles that the page has yet to show.
    """
    census = hand_marks.census(book, cell)
    waiting = {student for student, (_, grade) in census.items() if grade.score is None}
    taken = claim(book, cell, page, waiting.intersection(has))
    alike = defaultdict(list)
    for student in sorted(waiting - taken - set(has)):
        alike[census[student][0]].append(student)
    # The largest piles come first. The order of the others says nothing of who wrote them.
    versions = sorted(alike, key=lambda version: (-len(alike[version]), version))
    count = min(MOST, max(FEWEST, (ahead + len(versions)) // SHARE)) - ahead
    dealt: list[Pile] = []
    held = []
    while versions and len(dealt) < count:
        answers = answers_of(assignment, book, cell, alike[versions.pop(0)])
        held += [answer.student for answer in answers if answer.result.held]
        answers = [one for one in answers if one.grade.score is None and not one.result.held]
        if answers:
            taken = claim(book, cell, page, [answer.student for answer in answers])
            dealt += piles(answer for answer in answers if answer.student not in taken)
    return Deal(dealt, bool(versions), sorted(waiting), sorted(waiting & taken), held, list(census))


def answers_of(
    assignment: Assignment, book: Book, cell: str, students: Iterable[str]
) -> list[Answer]:
    return [one for student in students for one in hand_marks.read(assignment, book, cell, student)]


def piles(answers: Iterable[Answer]) -> list[Pile]:
    found = defaultdict(list)
    for answer in answers:
        result = answer.result
        is_alone = result.held or result.notes or result.note_images or result.unread_files
        alike = answer.version, answer.text, answer.old_text, str(result.outputs.get(answer.cell))
        found[answer.student if is_alone else alike].append(answer)
    return list(found.values())


def claim(book: Book, cell: str, page: str, students: Collection[str]) -> set[str]:
    """Claim those of the students who are free. Return all whom other pages have claimed."""
    now, of_the_cell = time.time(), claims.c.cell_id == book.grade_ids[cell]
    with book.writing() as db:
        db.execute(claims.delete().where(claims.c.until < now))
        owners = db.execute(sql.select(claims.c.student, claims.c.page).where(of_the_cell)).all()
        taken = {student for student, owner in owners if owner != page}
        ours = {"cell_id": book.grade_ids[cell], "page": page, "until": now + CLAIM_SECONDS}
        if rows := [ours | {"student": student} for student in students if student not in taken]:
            same = of_the_cell & (claims.c.student == sql.bindparam("who"))
            db.execute(claims.delete().where(same), [{"who": row["student"]} for row in rows])
            db.execute(claims.insert(), rows)
    return taken


def release(book: Book, page: str) -> None:
    with book.writing() as db:
        db.execute(claims.delete().filter_by(page=page))
