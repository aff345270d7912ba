"""One exercise of one submission, judged again to find a call that shows why it lost marks.

A call counts only if it fails in a new child that has run nothing but the code that is shown.
"""

import difflib
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from marginkit.advice import Advice
from marginkit.compare import close
from marginkit.outcome import STOPPED, Outcome, agree
from marginkit.own_numbers import ID, id_as_text
from marginkit.plain import plain
from marginlab.course.notebook import Cell
from marginlab.errors import Held
from marginlab.exercises.function import Exercise, Group
from marginlab.exercises.personal import Personal
from marginlab.exercises.record import Reason
from marginlab.exercises.typed import Typed
from marginlab.sandbox.messages import CallOnce, StandIns, Statement
from marginlab.sandbox.process import Stopped
from marginlab.sandbox.seeding import take_streams

from .answers import Call
from .as_code import as_code, call_as_code
from .attempts import Attempt
from .explanation import Explanation, FailingCall
from .marking import Judge
from .readings import Reading, Step, Work
from .scoring import Scoring
from .student import Account, Student

MOST_TRIES = 30


@dataclass(frozen=True)
class WrongCall:
    call: Call
    expected: Outcome
    exercise: Exercise | None = None  # a test of plain asserts has none

    @property
    def has_other_answers(self) -> bool:
        if self.exercise is None:
            return False
        return bool(self.exercise.accept or self.exercise.rules)

    def assess(self, got: Outcome) -> bool | Reason:
        """Return True for a right outcome. Otherwise return False, or the reason."""
        if self.exercise is None:
            return agree(got, self.expected, close)
        return self.exercise.assess(tuple(self.call.args), got, self.expected)


def replay(judge: Judge, work: Work, test_id: str) -> Explanation:
    """Return the mark that a test gives now, with the code and the call behind it."""
    judge.sandbox.clear_desk(judge.plan.files)
    scoring = Scoring(judge.tests, judge.sandbox, work, keeps_calls=True)
    mark, test = scoring.marks()[test_id], judge.tests.by_id[test_id]
    if test.fault:
        return Explanation(mark)
    return _with_evidence(Explanation(mark), scoring, scoring.best[test])


def _with_evidence(found: Explanation, scoring: Scoring, best: Attempt) -> Explanation:
    test, answers = best.test, best.answers
    students = [*scoring.students, answers.student]  # the last is for a live test
    reading = next(one for one in students if one.reading is answers.student.reading)
    history = reading.history(answers.place)
    statements = _once_each(history.behind(test.names))
    code = "\n".join(map(_as_it_ran, statements)).strip()
    known = {name for one in history.statements for name in one.binds} - scoring.tests.model_names
    files = [name for name in scoring.work.files if Path(name).stem in code]
    found = replace(
        found,
        code=code,
        files=files,
        replaced=sorted(best.replaced),
        near_names={
            name: near[0]
            for name in (test.names if best.mark.blank else best.trace.missing)
            if (near := difflib.get_close_matches(name, known, 1, 0.8))
        },
    )
    if best.mark.full:
        return found
    found = replace(found, right_values=_right_values(best))
    if not test.model.records:
        found = replace(found, test=test.cell.text)
    if best.mark.blank:
        return found
    wrong = [*(_of_records(best) if best.trace.records else _of_plain_asserts(scoring, best))]
    alone = Reading([Step(code, Cell(code))], reading.reading.files)
    return replace(found, had_wrong_calls=bool(wrong), call=_failing_call(scoring, wrong, alone))


def _once_each(statements: list[Statement]) -> list[Statement]:
    """Statements that share a line each have the whole line as their source."""
    before = [None, *((one.source, one.line) for one in statements)]
    return [one for one, b in zip(statements, before, strict=False) if (one.source, one.line) != b]


def _as_it_ran(statement: Statement) -> str:
    """Return a statement's code. One that failed becomes a comment, so that the rest can run."""
    source = statement.source.strip("\n")
    if statement.failure:
        return textwrap.indent(f"This failed: {statement.error}\n{source}\n", "# ")
    return f"{source}\n" if "\n" in source else source


def _right_values(best: Attempt) -> dict[str, str]:
    typed = [record for record in best.trace.records if isinstance(record, Typed)]
    for record in best.trace.records:
        if isinstance(record, Personal) and (id := id_as_text(best.trace.values.get(ID))):
            typed.append(record.question(record.variant_for(id)))
    return {part.names: as_code(plain(part.right)) for record in typed for part in record.parts}


def _failing_call(scoring: Scoring, wrong: list[WrongCall], alone: Reading) -> FailingCall | None:
    """Return the shortest of the wrong calls that is wrong again when it is made alone."""
    by_code = {}
    for one in wrong:
        with suppress(TypeError):
            by_code[call_as_code(one.call.name, one.call.args, one.call.keywords)] = one
    account = Account(scoring.sandbox.spent)
    with suppress(Held):  # the time has run out
        for code in sorted(by_code, key=len)[:MOST_TRIES]:
            one, student = by_code[code], Student(scoring.sandbox, alone, account)
            if student.look_up(one.call.name, student.end).is_function:
                got = _outcome(student, student.end, one.call)
                if (verdict := one.assess(got)) is not True:
                    reason = verdict.text if isinstance(verdict, Advice) else verdict or ""
                    return FailingCall(code, got, one.expected, one.has_other_answers, reason)
    return None


def _of_records(best: Attempt) -> Iterator[WrongCall]:
    """Yield each call that an exercise turned down."""
    for record in best.trace.records:
        for call in best.trace.calls or ():
            if isinstance(record, Exercise) and call.name == record.name and call.is_a_case:
                (expected,) = Group(record, "", 0, [tuple(call.args)]).expected
                if (one := WrongCall(call, expected, record)).assess(call.outcome) is not True:
                    yield one


def _of_plain_asserts(scoring: Scoring, best: Attempt) -> Iterator[WrongCall]:
    """Yield the last call whose outcome is not the model's. A test ends at its first failure."""
    for call in reversed((best.trace.calls or [])[-MOST_TRIES:]):
        one = WrongCall(call, _outcome(scoring.tests.model, best.test.model_place, call))
        if one.assess(call.outcome) is not True:
            yield one
            return


def _outcome(student: Student, place: int, call: Call) -> Outcome:
    student.go_to(place)
    request = CallOnce(call.name, call.args, call.keywords, StandIns(), [], take_streams(), 1)
    try:
        return student.call(request, used=0).outcomes[0]
    except Stopped as cause:
        return Outcome(error=STOPPED, text=str(cause))
