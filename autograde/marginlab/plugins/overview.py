"""The overview and the report, among marginlab's own pages."""

import asyncio
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock
from tornado.web import HTTPError

from marginlab.course import rubric_line
from marginlab.errors import Refused
from marginlab.files import LOCK
from marginlab.marks import attachments, hand_marks, settling
from marginlab.marks.gradebook import Entry
from marginlab.marks.standing import standings
from marginlab.pages import overview, report, templates

from .frame import Page, send_file

LOOK_AGAIN = "Load the page again to see it."


class Overview(Page):
    async def get(self, name: str) -> None:
        def facts() -> dict[str, Any]:
            return overview.of_the_class(
                self.assignment, self.book, "all" in self.request.arguments
            )

        await self.show("overview.html", facts)


class HeldMarks(Page):
    async def get(self, name: str) -> None:
        def facts() -> dict[str, Any]:
            return overview.of_held_marks(self.assignment, self.book) | {"files_of": self.files_of}

        await self.show("overview_held.html", facts)


class StudentsWork(Page):
    async def get(self, name: str, student: str, refusal: str = "") -> None:
        def facts() -> dict[str, Any]:
            found = overview.of_a_student(self.assignment, self.book, student)
            return found | {"files_of": self.files_of, "refusal": refusal}

        await self.show("overview_student.html", facts)

    async def post(self, name: str, student: str) -> None:
        form = [self.get_body_argument(key, strip=False) for key in ("action", "value", "version")]
        try:
            await asyncio.to_thread(self._act_in_turn, student, *form)
        except (Refused, OSError) as refusal:
            self.set_status(409)
            await self.get(name, student, str(refusal))
        else:
            self.redirect(f"{self.home}/overview/student/{quote(student, safe='')}", status=303)

    def _act_in_turn(self, student: str, action: str, value: str, version: str) -> None:
        overview.standing_of(self.assignment, self.book, student)
        lock = FileLock(self.course.root / LOCK)
        try:
            lock.acquire(timeout=5)
        except TimeoutError:
            raise Refused("A marginlab command is using the course. Try again after it.") from None
        try:
            if version != settling.version(self.assignment, self.book, student):
                raise Refused("Nothing was done, as the work has changed. This is how it is now.")
            self._act(student, action, value)
        finally:
            lock.release()

    def _act(self, student: str, action: str, value: str) -> None:
        assignment, book = self.assignment, self.book
        if action == "accept":
            settling.accept(assignment, student, settling.open_doubts(assignment, book, student))
        elif notebook := {one.key("choose"): one for one in assignment.plan.graded}.get(action):
            settling.choose_notebook(assignment, book, student, value, notebook)
        elif action == "attempt" and value.isdecimal():
            settling.count_attempt(assignment, student, int(value))
            settling.regrade(assignment, book, student)
        elif action == "grade":
            settling.regrade(assignment, book, student)
        else:
            raise HTTPError(400)


class AttemptsFile(Page):
    def get(self, name: str, student: str, number: str, address: str) -> None:
        if Path(student).name != student or student.startswith("."):
            raise HTTPError(404)
        try:
            folder = self.assignment.path("attempts", student) / number
        except Refused:
            raise HTTPError(404) from None
        self.clear_header("Content-Security-Policy")  # it would stop the browser's PDF viewer
        send_file(self, attachments.find(address, folder, folder, folder))


class SaveMark(Page):
    async def post(self, name: str) -> None:
        await self.reply(self._save)

    def _save(self) -> dict[str, Any]:
        match self.body:
            case {
                "student": str(student),
                "cell": str(id),
                "version": str(version),
                "score": str() | None as typed,  # None if the box was not edited
                "comment": str() | None as comment,
                "marker": str(marker),
            }:
                score = _number(typed or "")
            case _:
                raise HTTPError(400)
        keeps_mark = typed is None or self._is_stored(student, id, score)
        change = hand_marks.Change(student, id, version, None, score, comment, keeps_mark)
        (saved,) = hand_marks.save(self.assignment, self.book, [change], marker)
        if saved.refusal or saved.answer is None:
            is_outdated = saved.answer is None or saved.answer.version != version
            raise Refused(f"{saved.refusal} {LOOK_AGAIN}" if is_outdated else saved.refusal)
        plan, grade = self.assignment.plan, saved.answer.grade
        card = overview.Card(next(cell for cell, _ in plan.sections if cell.id == id), saved.answer)
        row = overview.Row.of(overview.standing_of(self.assignment, self.book, student))
        summary = templates.get_template("overview_summary.html")
        return {
            "version": saved.answer.version,
            "score": None if grade.score is None else f"{grade.score:g}",
            "typed": "" if grade.manual is None or grade.returned else f"{grade.manual:g}",
            "is_manual": grade.manual is not None,
            "state": card.state,
            "by": card.by,
            "summary": summary.render(row=row, points=plan.points),
        }

    def _is_stored(self, student: str, cell: str, score: float | None) -> bool:
        """Whether this very mark counts already. Typing it again should not drop its ticks."""
        grade = self.book.entries(student).get(student, Entry()).grades.get(cell)
        return grade is not None and not grade.returned and grade.manual == score


def _number(typed: str) -> float | None:
    """Return a typed mark, such as 0.5, 0,5, 1/2 or ½, or None for an empty box."""
    try:
        return rubric_line.number(typed.strip()) if typed.strip() else None
    except (ValueError, ArithmeticError):
        raise Refused(f"{typed!r} is not a number.") from None


class Report(Page):
    async def get(self, name: str) -> None:
        await self.show("overview_report.html", dict)


class ReportPage(Page):
    async def get(self, name: str) -> None:
        def facts() -> dict[str, Any]:
            return report.facts(self.assignment, standings(self.assignment, self.book))

        await self.show("report.html", facts)


# Each path is below /marginlab/<assignment>/.
HANDLERS: list[tuple[str, type[Page]]] = [
    ("overview/?", Overview),
    ("overview/held", HeldMarks),
    ("overview/save", SaveMark),
    ("overview/student/([^/]+)", StudentsWork),
    (r"overview/student/([^/]+)/attempts/(\d+)/(submitted/.+)", AttemptsFile),
    ("report/?", Report),
    ("report/page", ReportPage),
]
