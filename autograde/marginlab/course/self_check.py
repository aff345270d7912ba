"""Written answers that carry no marks: students compare them with the model answer themselves."""

import re
from dataclasses import dataclass

from . import rubric_line
from .notebook import Cell

NOTICE = "This answer carries no marks. Your feedback helps you to check it yourself."
STATED = re.compile(r"(?i)([(\[])(\d*½|\d+(?:\.\d+)?) (mark|point|pt)s?\b")  # as in "(2 marks)"
TOTAL = re.compile(r"(?i)(?<![(\[\d.])(\d*½|\d+(?:\.\d+)?)( (?:marks|points in (?:all|total)))\b")


@dataclass(frozen=True)
class Written:
    """The settings in `c.Written`."""

    self_check: bool = False


def without_marks(question: str) -> str:
    """Return a question whose heading promises no marks."""
    return STATED.sub(r"\1no \3s", question)


def with_notice(question: str, points: float) -> str:
    """Return a question that says that it has no marks, with its rubric as a list of aims."""
    if items := rubric_line.read(question, points):
        aims = "; ".join(item.text for item in items)
        return rubric_line.LINE.sub(lambda _: f"*{NOTICE} It should cover: {aims}.*", question, 1)
    return f"{question}\n\n*{NOTICE}*"


def is_announced(handout: list[Cell]) -> bool:
    """Whether this hand-out tells students that written answers carry no marks."""
    return any(NOTICE in cell.text for cell in handout)
