"""What the marking page shows of a question, and of each pile of answers to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.folders import Assignment
from marginlab.course.names import full_name
from marginlab.course.rubric import rubric_of, without_stub
from marginlab.marks import attachments, hand_marks
from marginlab.marks.autograded import MOST_FILES
from marginlab.marks.dealing import Pile
from marginlab.marks.gradebook import Book, students
from marginlab.marks.hand_marks import Answer
from marginlab.marks.pictures import illustrated, named_in

from . import prose, templates

MOST_COMMENTS = 200
SHOWN, SEARCHED = 400, 5000  # characters of each answer, in the list of all answers


def questions(plan: AssignmentPlan) -> list[str]:
    """Return the ids of the written questions that carry marks."""
    written = (cell for cell, _ in plan.sections if cell.is_manual and cell.points)
    return [cell.id for cell in written if cell.id not in plan.self_checked]


@dataclass(frozen=True)
class Question:
    assignment: Assignment
    book: Book
    cell: str
    files_of: Callable[[str], str]  # the address of a student's files

    def rubric(self) -> list[dict[str, Any]]:
        items = rubric_of(self.assignment.plan, self.cell)
        return [vars(item) | {"html": prose.inline(item.text)} for item in items]

    def comments(self) -> list[dict[str, str]]:
        texts = hand_marks.comments_on(self.book, self.cell)[:MOST_COMMENTS]
        return [{"text": text, "html": prose.inline(text)} for text in texts]

    def card(self, pile: Pile) -> dict[str, Any]:
        """Return all that the page needs to show a pile and to save its mark."""
        answer = pile[0]
        old = None
        if answer.old_text not in (None, answer.text):
            old = prose.anyones(
                without_stub(self.assignment.plan, self.cell, answer.old_text or "")
            )
        return self._facts(pile) | {"html": self._html(answer), "oldHtml": old}

    def row(self, pile: Pile) -> dict[str, Any]:
        """Return a pile's line in the list of all answers."""
        text = illustrated(pile[0].text).text
        shown = {"html": prose.inline(text[:SHOWN]), "commentHtml": prose.inline(pile[0].comment)}
        return self._facts(pile) | shown | {"text": text[:SEARCHED]}

    def _facts(self, pile: Pile) -> dict[str, Any]:
        answer, grade = pile[0], pile[0].grade
        worths = self.book.worths(self.cell)
        ticks = None if grade.ticks is None else [id for id in grade.ticks if id in worths]
        score = grade.auto if grade.manual is None else grade.manual
        return {
            "students": [one.student for one in pile],
            "names": [self._names.get(one.student) or one.student for one in pile],
            "version": answer.version,
            "waits": grade.score is None,
            "returned": grade.returned,
            "isBackForRubric": answer.is_back_for_rubric,
            "oldScore": grade.manual,  # of a returned mark, whose ticks may have another worth now
            "held": bool(answer.result.held),
            "marker": grade.marker,
            "extra": grade.extra,
            "mark": {
                "ticks": ticks,
                "score": None if answer.is_by_ticks else score,
                "comment": answer.comment,
            },
        }

    @cached_property
    def _names(self) -> dict[str, str]:
        with self.book.engine.connect() as db:
            people = db.execute(students.select()).all()
        return {one.id: full_name(one.first_name, one.last_name) for one in people}

    def _html(self, answer: Answer) -> str:
        result, files = answer.result, self.files_of(answer.student)

        def address(name: str) -> str:
            return files + attachments.address(name)

        written = prose.answer(self.assignment, answer.student, result, self.cell, address)
        names = result.unread_files[:MOST_FILES]
        pictures = [name for name in names if attachments.ending(name) in attachments.PICTURES]
        in_the_answer = named_in(answer.text, pictures)
        return templates.get_template("answer.html").render(
            written=written,
            outputs=result.outputs.get(self.cell),
            held=result.held,
            notes=prose.anyones("\n\n".join(result.notes), result.note_images),
            files={name: address(name) for name in names},
            more_files=len(result.unread_files) - len(names),
            pictures=[address(name) for name in pictures if name not in in_the_answer],
            notebook=files + quote(self.assignment.plan.notebook_of(self.cell).notebook.name),
        )
