"""Work that several students have word for word. It is a fact for a person, and changes no mark."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass

from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.judge.result import Result

# Below these numbers of a student's own words, two people can agree by chance.
LONG_ANSWER, LONG_NOTEBOOK = 25, 80
# Chinese and Japanese have no spaces, and about two signs to a word. A formula is one word.
WORD = re.compile(r"\$[^$]+\$|[\u3040-\u9fff]{1,2}|[^\W\u3040-\u9fff]+")


@dataclass(frozen=True)
class SameAnswer:
    question: str
    text: str
    students: list[str]


class Identical:
    """Takes in one result after another, and groups the students whose text is the same."""

    def __init__(self, plan: AssignmentPlan) -> None:
        self._questions = [cell.id for cell, _ in plan.sections if cell.is_manual]
        self._our_lines = {line.strip() for line in plan.handout_text.splitlines()}
        self._our_text = " ".join(plan.handout_text.split())
        self._notebooks: dict[bytes, list[str]] = defaultdict(list)
        self._answers: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, student: str, result: Result) -> None:
        texts = [*result.answers.values(), *result.other_cells, *result.notes]
        digest = hashlib.sha256(ascii([text.split() for text in texts]).encode()).digest()
        if self._has_words("\n".join(texts), LONG_NOTEBOOK):
            self._notebooks[digest].append(student)
        for id in self._questions:
            text = result.answers.get(id, "")
            if self._has_words(text, LONG_ANSWER):
                self._answers[id, " ".join(text.split())].append(student)

    def notebooks(self) -> list[list[str]]:
        """Return each group of students with the same text in every cell, the largest first."""
        groups = (students for students in self._notebooks.values() if len(students) > 1)
        return sorted(groups, key=len, reverse=True)

    def answers(self) -> list[SameAnswer]:
        """Return the shared written answers, less those that `notebooks` already tells of."""
        told = set(map(tuple, self.notebooks()))
        shared = [
            SameAnswer(question, text, students)
            for (question, text), students in self._answers.items()
            if len(students) > 1 and tuple(students) not in told and text not in self._our_text
        ]
        return sorted(shared, key=lambda one: len(one.students), reverse=True)

    def _has_words(self, text: str, count: int) -> bool:
        """Whether a text has that many words outside the lines that were handed out."""
        for line in text.splitlines():
            if line.strip() not in self._our_lines:
                count -= len(WORD.findall(line))
            if count <= 0:
                return True
        return False
