"""An assignment's proofs as pytest's tests. A failure is shown as advice, with no traceback."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from marginlab.course import secret
from marginlab.course.folders import Assignment
from marginlab.errors import Refused
from marginlab.exercises import use_course

from .fairness import Claim, ModelFails, claims_about
from .questions import Question, questions_in
from .right_answers import RightAnswers


class Unfair(Exception):
    """The text tells the instructor what is wrong, and what to do."""


class SourceNotebook(pytest.File):
    def __init__(self, *, assignment: Assignment, **options: Any) -> None:
        super().__init__(**options)
        self.assignment = assignment

    def setup(self) -> None:
        use_course(self.assignment.course.root)  # a test before this one may have used another

    def collect(self) -> Iterator[pytest.Item]:
        try:
            secrets = self.config.getini("marginlab_secrets") or [self._own_secret()]
            questions = self._questions()
            listed = RightAnswers.of(self.assignment)
        except Refused as refusal:
            # An error in collecting would stop the proofs of every other assignment too.
            faults = [str(refusal)]
            yield Proof.from_parent(self, name="can_be_read", claim=lambda: faults)
            return
        # The list of right answers serves all of the notebooks, so one of them reports on it.
        if self.path.name == self.assignment.notebooks[0].name:
            for sentence in listed.unused([one for own in questions.values() for one in own]):
                self.warn(pytest.PytestWarning(sentence))
        for question in questions[self.path.name]:
            for title, claim in claims_about(question, listed, secrets).items():
                name = f"{question.name}[{title}]"
                yield Proof.from_parent(self, name=name, claim=claim, question=question)

    def _questions(self) -> dict[str, list[Question]]:
        """Return this notebook's questions, by its name. The first also runs the others."""
        paths = self.assignment.notebooks
        if self.path.name != paths[0].name:
            paths = [path for path in paths if path.name == self.path.name]
        return {path.name: questions_in(self.assignment, path) for path in paths}

    def _own_secret(self) -> str:
        """Return the secret that marks are given under. A proof does not make one."""
        course = self.assignment.course
        return course.read_secret() if (course.root / secret.FILE).exists() else "no secret yet"


class Proof(pytest.Item):
    def __init__(self, *, claim: Claim, question: Question | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.claim = claim
        if question:  # so that -k finds a function whose cells have ids such as cell-4f2a
            self.extra_keyword_matches.update(question.graded_names)

    def runtest(self) -> None:
        try:
            faults = list(dict.fromkeys(self.claim()))
        except ModelFails as reason:
            raise pytest.skip.Exception(str(reason), _use_item_location=True) from None
        if faults:
            raise Unfair("\n\n".join(faults))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, Unfair | Refused):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.parent.name}: {self.name}"
