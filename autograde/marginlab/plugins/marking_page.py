"""The marking page, and the requests that its script makes."""

import hashlib
import math
from functools import cached_property
from typing import Any
from urllib.parse import quote

from tornado.web import HTTPError

from marginlab.course import rubric
from marginlab.course.folders import Assignment
from marginlab.errors import Refused
from marginlab.marks import dealing, hand_marks
from marginlab.marks.gradebook import Book
from marginlab.marks.hand_marks import Change, Saved
from marginlab.pages import prose
from marginlab.pages.marking import Question, questions

from .frame import Page

AT_ONCE = 100  # saves in one transaction; a large pile must not keep other markers waiting
RUBRIC_CHANGED = "The rubric has changed since you saw it."


class Start(Page):
    def get(self, name: str) -> None:
        self.redirect(f"{self.home}/mark")


class Marking(Page):
    async def get(self, name: str, cell: str | None = None) -> None:
        await self.show("marking.html", lambda: self._facts(cell))

    def _facts(self, cell: str | None) -> dict[str, Any]:
        plan, waiting = self.assignment.plan, {}
        for id in questions(plan):
            census = hand_marks.census(self.book, id)
            waiting[id] = sum(grade.score is None for _, grade in census.values())
        if not waiting:
            why = ", as students check their own" if plan.self_check else ""
            raise Refused(f"{self.assignment.name} has no written answers to mark{why}.")
        cell = cell or next((id for id in waiting if waiting[id]), next(iter(waiting)))
        if cell not in waiting:
            raise Refused(f"{self.assignment.name} has no written question {cell!r} to mark.")
        question = Question(self.assignment, self.book, cell, self.files_of)
        # One address may serve another course tomorrow, with the same browser's storage.
        course = hashlib.sha256(bytes(self.course.root)).hexdigest()[:12]
        return {
            "cell": cell,
            "waiting": waiting,
            "question": prose.question(plan, cell),
            "model": prose.model_answer(plan, cell),
            "is_task": any(one.task for one in plan.source if one.id == cell),
            "data": {
                "path": f"mark/{quote(cell, safe='')}",
                "storage": f"marginlab/{course}/{self.assignment.name}/",
                "cell": cell,
                "assignment": self.assignment.name,
                "points": self.book.points[cell],
                "rubric": question.rubric(),
            },
        }


class Request(Page):
    """Each method named do_… answers a POST to mark/<question>/…, and returns the reply."""

    async def post(self, name: str, cell: str, action: str) -> None:
        if not (work := getattr(self, f"do_{action}", None)):
            raise HTTPError(404)
        await self.reply(work)

    @cached_property
    def question(self) -> Question:
        if (cell := self.path_args[1]) not in self.book.grade_ids:
            raise Refused(f"{self.assignment.name} no longer has the question {cell}.")
        return Question(self.assignment, self.book, cell, self.files_of)

    @property
    def where(self) -> tuple[Assignment, Book, str]:
        return self.assignment, self.book, self.question.cell

    def do_deal(self) -> dict[str, Any]:
        deal = dealing.deal(*self.where, self.body["page"], self.body["has"], self.body["ahead"])
        return {
            "cards": [self.question.card(pile) for pile in deal.piles],
            "hasMore": deal.has_more,
            "waiting": deal.waiting,
            "withOthers": deal.with_others,
            "held": deal.held,
            "total": len(deal.graded),
            "ungraded": len(set(self.assignment.students()) - set(deal.graded)),
            "rubric": self.question.rubric(),
            "comments": self.question.comments(),
        }

    def do_release(self) -> None:
        dealing.release(self.book, self.body["page"])

    def do_open(self) -> list[dict[str, Any]]:
        answers = dealing.answers_of(*self.where, self.body["students"])
        if not answers:
            raise Refused(hand_marks.NOT_GRADED)
        waiting = [answer.student for answer in answers if answer.grade.score is None]
        dealing.claim(self.book, self.question.cell, self.body["page"], waiting)
        return [self.question.card(pile) for pile in dealing.piles(answers)]

    def do_list(self) -> list[dict[str, Any]]:
        piles = dealing.piles(hand_marks.read(*self.where))
        return [self.question.row(pile) for pile in sorted(piles, key=lambda p: p[0].version)]

    def do_save(self) -> dict[str, Any]:
        """Save one mark for several students, or undo their last save if there is no mark."""
        body, cell = self.body, self.question.cell
        mark = body["mark"] or {}
        changes = [Change(id, cell, version, **mark) for id, version in body["versions"].items()]
        saved: list[Saved] = []
        for start in range(0, len(changes), AT_ONCE):
            part = changes[start : start + AT_ONCE]
            if not mark:
                saved += hand_marks.undo(self.assignment, self.book, part, body["marker"])
            elif mark["ticks"] is not None and set(body["items"]) != set(self.book.worths(cell)):
                saved += [Saved(None, RUBRIC_CHANGED)] * len(part)
            else:
                saved += hand_marks.save(self.assignment, self.book, part, body["marker"])
        outcomes = list(zip(body["versions"], saved, strict=True))
        return {
            "versions": {
                id: one.answer.version for id, one in outcomes if one.answer and not one.refusal
            },
            "refusals": {id: one.refusal for id, one in outcomes if one.refusal},
        }

    def do_rubric(self) -> list[dict[str, Any]]:
        """Write the items' new worths and wordings into the source notebook."""
        cell, points = self.question.cell, self.book.points[self.question.cell]
        was, items = self.body["was"], self.body["items"]
        if was != self.question.rubric():
            raise Refused(RUBRIC_CHANGED)
        total = sum(item["worth"] for item in items)
        if min(item["worth"] for item in items) < 0 or not math.isclose(total, points):
            raise Refused(f"The items must add up to {points:g}, and none can be below 0.")
        name = self.assignment.name
        # The wordings go first: one can be refused, and the worths must change all or none.
        for change, part in (rubric.change_wording, "text"), (rubric.change_worth, "worth"):
            for old, new in zip(was, items, strict=True):
                if old[part] != new[part]:
                    change(self.course.assignment(name).plan, cell, old["id"], new[part])
        del self.assignment, self.book, self.question  # a new book makes the marks follow
        return self.question.rubric()


HANDLERS: list[tuple[str, type[Page]]] = [
    ("?", Start),
    ("mark/?", Marking),
    ("mark/([^/]+)", Marking),
    ("mark/([^/]+)/([a-z]+)", Request),
]
