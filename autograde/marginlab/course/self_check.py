"""Written answers that carry no marks: students compare them with the model answer themselves."""

import re
from dataclasses import dataclass

from . import rubric_line
from .notebook import Cell

NOTICE = "This answer carries no marks. Your feedback helps you to check it yourself."
NUMBER = r"(?P<number>\d*½|\d+(?:\.\d+)?)"
# As in "(2 marks)" and "（2 分）". 分 also begins other words, such as that for minutes.
STATED = re.compile(rf"(?i)(?P<bracket>[(\[（【]){NUMBER}(?: (?P<unit>mark|point|pt)s?| ?分)\b")
# As in "30 marks" and "满分 30 分".
TOTAL = re.compile(
    rf"(?i)(?P<chinese>(?:满分|总分|共计?)[:：为 ]*)?(?<![(\[（【\d.]){NUMBER}"
    r"(?(chinese) ?分| (?:marks|points in (?:all|total)))\b"
)


@dataclass(frozen=True)
class Written:
    """The settings in `c.Written`."""

    self_check: bool = False


def without_marks(question: str) -> str:
    """Return a question whose heading promises no marks."""

    def none(found: re.Match[str]) -> str:
        return found["bracket"] + (f"no {found['unit']}s" if found["unit"] else "不计分")

    return STATED.sub(none, question)


def with_notice(question: str, points: float) -> str:
    """Return a question that says that it has no marks, with its rubric as a list of aims."""
    if items := rubric_line.read(question, points):
        aims = "; ".join(item.text for item in items)
        return rubric_line.LINE.sub(lambda _: f"*{NOTICE} It should cover: {aims}.*", question, 1)
    return f"{question}\n\n*{NOTICE}*"


def is_announced(handout: list[Cell]) -> bool:
    """Whether this hand-out tells students that written answers carry no marks."""
    return any(NOTICE in cell.text for cell in handout)
