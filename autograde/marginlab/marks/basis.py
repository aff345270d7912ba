"""What each mark is based on, so that a manual mark goes back to the marker when that changes."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.notebook import Cell
from marginlab.files import is_plain_file
from marginlab.judge.result import Result

from .pictures import named_in


@dataclass(frozen=True)
class Basis:
    files: str  # a digest of the whole submission
    points: float | None  # None where they are not known
    answer: str  # a digest of the answer's text
    beyond: str = ""  # a digest of the other code, notes and files that belong to the answer
    around: str = ""  # a digest of all the notes and files that are shown with a written answer

    def keeps(self, mark: float, now: "Basis") -> bool:
        """Return whether a mark that was given on this basis is right for the present one."""
        if self.points != now.points:
            return False
        is_full = self.points is not None and mark >= self.points  # a new note cannot raise it
        return self.is_same_answer(replace(now, around=self.around) if is_full else now)

    def is_same_answer(self, other: "Basis") -> bool:
        """Return whether a marker is shown the same for both.

        Equal files settle it, as two versions of marginlab may read other text from them.
        """
        mine, theirs = ((one.answer, one.beyond, one.around) for one in (self, other))
        return self.files == other.files or mine == theirs


class Bases:
    """The basis of each mark in a new result, and of the marks that the gradebook has already."""

    def __init__(
        self, plan: AssignmentPlan, result: Result, submitted: Path, earlier: Result | None
    ) -> None:
        """`earlier` is the stored result that the new one replaces."""
        unread = {name: _file_digest(submitted / name) for name in result.unread_files}
        self.now = {
            cell.id: Basis(
                files_part(result.fingerprint),
                cell.points,
                _digest(_answer(plan, cell, answers, result)),
                _beyond(cell, result, unread),
                _around(result, unread) if cell.is_manual else "",
            )
            for cell, answers in plan.sections
        }
        self._plan, self._result, self._earlier = plan, result, earlier

    def earlier_text(self, id: str, files: str) -> str | None:
        """Return an answer as it was in the submission `files`, if the stored result has that."""
        if self._earlier is None or files_part(self._earlier.fingerprint) != files:
            return None
        was_marked = self._earlier.held or any(mark.id == id for mark in self._earlier.marks)
        return text_of(self._plan, id, self._earlier) if was_marked else None

    def read(self, id: str, stored: dict[str, Any] | str, files: str) -> Basis:
        """Return a basis from the gradebook. `files` is the submission that it was stored for.

        Version 0.1.0 stored the digest of the answer alone, with the points mixed in. If today's
        points give the same digest, they have not changed.
        """
        if isinstance(stored, dict):
            return Basis(**stored)
        cell, answers = next(part for part in self._plan.sections if part[0].id == id)
        for result in filter(None, (self._result, self._earlier)):
            answer = _answer(self._plan, cell, answers, result)
            if stored == _digest((answer, cell.points)):
                return Basis(files, cell.points, _digest(answer))
        return Basis(files, None, stored)


def answer_ids(plan: AssignmentPlan, id: str) -> list[str]:
    """Return the ids of the answer cells that a graded cell's mark is about."""
    return next([one.id for one in answers] for cell, answers in plan.sections if cell.id == id)


def text_of(plan: AssignmentPlan, id: str, result: Result) -> str:
    return "\n\n".join(result.answers.get(one, "") for one in answer_ids(plan, id)).strip()


def files_part(fingerprint: str) -> str:
    """Return the part of a fingerprint that is about the student's files."""
    return fingerprint.partition("/")[2]


def _answer(plan: AssignmentPlan, cell: Cell, answers: list[Cell], result: Result) -> Any:
    """Return what an answer consists of. Gradebooks hold its digest, so its form must stay."""
    about: Any = [result.answers.get(answer.id, "").strip() for answer in answers]
    if result.seen_from(plan.notebook_of(cell.id).name).held or cell.task:
        about = files_part(result.fingerprint)
    elif cell.is_manual:
        about = (about, result.images.get(cell.id)) if any(about) else result.notes
    return about


def _beyond(cell: Cell, result: Result, unread: dict[str, str]) -> str:
    """Return a digest of what else the mark rests on, or "" if there is nothing."""
    mark = next((mark for mark in result.marks if mark.id == cell.id), None)
    text = result.answers.get(cell.id, "").strip() if cell.is_manual else ""
    parts: list[Any] = [mark.relies_on if mark else ""]
    if text:
        parts.append({name: unread[name] for name in named_in(text, unread)})
        # The same code may show something else, after a change to a function that it calls.
        parts += result.outputs.get(cell.id, [])
    elif cell.is_manual:
        parts += [result.images.get(cell.id), result.note_images, unread]
    elif mark and mark.held:
        parts += [result.notes, result.note_images, unread]
    return _digest(parts) if any(parts) else ""


def _around(result: Result, unread: dict[str, str]) -> str:
    """Return a digest of the notes and files, or "" if there are none. Any may hold the answer."""
    parts = [result.notes, result.note_images, unread]
    return _digest(parts) if any(parts) else ""


def _digest(facts: Any) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _file_digest(path: Path) -> str:
    if not is_plain_file(path):
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
