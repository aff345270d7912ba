"""What a student is told about a mark, beyond the findings of its test."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from marginkit import full_width
from marginkit.sentences import Finding, Say, Words, listed
from marginlab.sandbox.messages import Statement

from .attempts import Attempt
from .result import Mark

MOST_FINDINGS = 12


def explained(best: Attempt, attempts: Sequence[Attempt], failed: Collection[str]) -> Mark:
    """Return the mark of a test's best attempt. `failed` are earlier functions that lost marks."""
    if best.replaced:
        # Only the score is kept from that run: its findings could quote the model answer.
        return replace(best.mark, findings=_with_our_version(best, failed), sketch=None)
    mark = best.mark
    if mark.held:
        return mark
    if errors := _errors_behind(best, attempts):
        # A part whose line has an error was attempted.
        failed_lines = (one for one in _own_statements(best, attempts) if one.failure)
        broken = {name for one in failed_lines for name in one.binds}
        kept = [one for one in mark.findings if not _calls_blank(one, broken)]
        findings = errors if mark.blank else kept + errors
        mark = replace(mark, findings=findings[:MOST_FINDINGS], blank=False)
    tried = {name for attempt in attempts for name in attempt.replaced if name in failed}
    if tried:
        tried &= best.answers.student.history(best.answers.place).named_by(best.test.names)
    if tried and not mark.blank:
        mark = replace(mark, findings=[*mark.findings, Say.NO_MORE_WITH_OURS(names=_listed(tried))])
    return mark


def errors_in(statements: Iterable[Statement]) -> list[Finding]:
    """Return a finding for each different error. The `raise` of a stub is no error."""
    found: list[Finding | None] = []
    unreadable = []
    for one in statements:
        if one.failure and one.stopped:
            found.append(Say.CELL_STOPPED(cause=one.failure.text))
        elif one.failure and one.failure.error != "NotImplementedError":
            found.append(Say.CELL_RAISED(error=one.failure.text))
            if one.failure.error == "SyntaxError":
                unreadable.append(one.source)
    found.append(full_width.slip_in(*unreadable))
    return list({repr(finding): finding for finding in found if finding}.values())


def _with_our_version(attempt: Attempt, failed: Collection[str]) -> list[Finding]:
    lost = attempt.replaced.intersection(failed)
    names = _listed(lost or attempt.replaced)
    findings = [Say.WITH_OUR_VERSION(names=names)]
    if not lost:
        findings.append(Say.DOES_NOT_WORK_WITH(names=names))
    if not attempt.mark.full:
        findings.append(Say.STILL_WRONG(names=names))
    return findings


def _errors_behind(best: Attempt, attempts: Sequence[Attempt]) -> list[Finding]:
    """Return the errors of the statements that should have defined what the test needed."""
    if not (best.trace.missing or best.trace.errors):
        return []
    return errors_in(_own_statements(best, attempts))


def _own_statements(best: Attempt, attempts: Sequence[Attempt]) -> list[Statement]:
    return next(attempt for attempt in [*attempts, best] if not attempt.replaced).statements()


def _calls_blank(finding: Finding, names: set[str]) -> bool:
    is_blank_part = finding.says(Say.PART_NOT_ATTEMPTED)
    return is_blank_part and not names.isdisjoint(str(finding.values["names"]).split(", "))


def _listed(names: Iterable[str]) -> Words:
    return listed(sorted(names))
