"""The class's mistakes, each with the students who made it and their code."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from marginkit.sentences import Finding, mistakes_in
from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.marks.standing import Standing

LONGEST_CODE = 3000  # characters of one answer
ROOM = 1_000_000  # characters of code on the whole page


@dataclass
class Mistake:
    exercise: str
    finding: Finding | None  # None for the wrong answers that fit no known mistake
    by_code: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    others: list[str] = field(default_factory=list)  # the students whose code found no room

    @property
    def count(self) -> int:
        return len(self.others) + sum(map(len, self.by_code.values()))

    @property
    def size(self) -> int:
        return sum(map(len, self.by_code))

    def shorten(self, room: float) -> None:
        """Keep the commonest versions of the code that fit into `room`, and always the first."""
        versions = sorted(self.by_code.items(), key=lambda version: -len(version[1]))
        self.by_code = {}
        for code, students in versions:
            if self.by_code and len(code) > room:
                self.others += students
            else:
                self.by_code[code], room = students, room - len(code)
        self.others.sort()


class Mistakes:
    """Takes in one standing after another."""

    def __init__(self, plan: AssignmentPlan) -> None:
        self._answers = {cell.id: answers for cell, answers in plan.sections if cell.is_test}
        self._found: dict[tuple[str, str | None], Mistake] = {}

    def add(self, standing: Standing) -> None:
        if standing.result is None:
            return
        for mark in standing.result.marks:
            found: dict[str | None, Finding | None]
            found = {str(one.values["id"]): one for one in mistakes_in(mark.findings)}
            score = standing.scores[mark.id]
            is_wrong = score is not None and score < mark.points and not mark.blank
            if not found and is_wrong and mark.id in self._answers:
                found[None] = None
            for id, finding in found.items():
                texts = (standing.result.answers.get(c.id, "") for c in self._answers[mark.id])
                mistake = self._found.setdefault((mark.name, id), Mistake(mark.name, finding))
                mistake.by_code[_cut("\n\n".join(texts).strip())].append(standing.student)

    def commonest_first(self) -> list[Mistake]:
        """Return the mistakes, with as much code as the page has room for."""
        mistakes = list(self._found.values())
        _share_the_room(mistakes)
        return sorted(mistakes, key=lambda mistake: -mistake.count)


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_CODE else f"{text[:LONGEST_CODE]}\n[cut short here]"


def _share_the_room(mistakes: Iterable[Mistake]) -> None:
    """Give each mistake an equal share. What a small one leaves over goes to the larger ones."""
    waiting, room = sorted(mistakes, key=lambda mistake: -mistake.size), ROOM
    while waiting:
        waiting[-1].shorten(room / len(waiting))
        room -= waiting.pop().size
