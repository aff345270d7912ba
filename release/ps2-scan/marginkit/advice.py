"""What a student is told about a known mistake."""

import textwrap
from dataclasses import dataclass

from .sentences import Finding, Say


@dataclass(frozen=True)
class Advice:
    id: str  # is stored with the marks, so keep it when you reword the rest
    name: str  # a few words, for the class report
    text: str  # helps the student to find the mistake, and does not give the code

    def finding(self, exercise: str) -> Finding:
        """The finding keeps today's words too, for the day when this advice has been deleted."""
        return Say.MISTAKE(exercise=exercise, id=self.id, name=self.name, text=self.text)


def as_finding(reason: Advice | str, exercise: str) -> Finding:
    return reason.finding(exercise) if isinstance(reason, Advice) else Say.TEXT(words=reason)


def text_of(reason: Advice | str) -> str:
    """Return a reason as the instructor wrote it."""
    return reason.text if isinstance(reason, Advice) else reason


def short_name(text: str) -> str:
    """Return a name for advice that was given none."""
    return textwrap.shorten(text, 40, placeholder=" …")
