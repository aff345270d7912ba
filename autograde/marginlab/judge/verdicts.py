"""From the way in which a test cell ended to its mark."""

from collections.abc import Collection
from typing import Any

import numpy as np

from marginkit.sentences import Finding, Say
from marginkit.wording import clip, show
from marginlab.course.notebook import Cell
from marginlab.exercises.record import BLANK, Verdict
from marginlab.sandbox.process import Stopped

from .answers import Raised, Trace
from .result import Mark

# What code raises when it is handed None or a wrong shape, and did not expect that.
MISFITS = TypeError, ValueError, LookupError, AttributeError, ArithmeticError


def at_fault(cell: Cell, cause: str) -> Mark:
    return Mark(cell.id, cell.points, None, held=f"The test {cell.id} is at fault: {cause}")


def of_a_value(cell: Cell, trace: Trace, value: Any) -> Mark:
    """A test that raises nothing gives full marks, unless its last line is a number or a bool."""
    if isinstance(value, bool) or (isinstance(value, np.ndarray) and value.dtype == bool):
        share = float(np.all(value))
    elif not isinstance(value, int | float):
        share = 1.0
    elif 0 <= value <= cell.points * (1 + 1e-9):
        share = value / cell.points if cell.points else 1.0
    else:
        return at_fault(cell, f"it ends in {show(value)}, which is no mark out of {cell.points:g}")
    if not trace.verdicts:
        found = [trace.last, Say.NOT_ACCEPTED()] if share < 1 else []
        return _mark(cell, share, [_of_plain_asserts(share, trace, found)])
    # A `grade()` counts also where it is not the last line. Several share the marks equally.
    mean = sum(verdict.share for verdict in trace.verdicts) / len(trace.verdicts)
    return _mark(cell, mean if len(trace.verdicts) > 1 else min(share, mean), trace.verdicts)


def of_an_error(
    cell: Cell, trace: Trace, model: Trace, model_names: Collection[str], error: BaseException
) -> Mark:
    """Decide whether the student or the test is at fault. The model passed this very test."""
    kind = type(error).__name__
    calls_a_stub = kind == "NotImplementedError" and isinstance(error, Raised)
    lacking = error.name if isinstance(error, NameError) else None
    if calls_a_stub or (lacking in trace.missing and lacking in model_names):
        return _mark(cell, 0.0, [BLANK])
    found: list[Finding | None]
    if isinstance(error, Stopped):
        found = [Say.CODE_STOPPED(cause=error.cause)]
    elif isinstance(error, Raised):
        found = [trace.last]
    elif isinstance(error, AssertionError) or kind == "Failed":  # the latter is pytest's
        message = clip(str(error).strip().partition("\n")[0])
        found = [trace.last, Say.TEXT(words=message) if message else Say.NOT_ACCEPTED()]
    elif isinstance(error, MISFITS) and not trace.records and _has_a_new_form(trace, model):
        found = [trace.last, Say.UNEXPECTED_FORM()]
    else:
        return at_fault(cell, clip(f"it raised {kind}: {error}"))
    return _mark(cell, 0.0, [*trace.verdicts, _of_plain_asserts(0.0, trace, found)])


def _of_plain_asserts(share: float, trace: Trace, found: list[Finding | None]) -> Verdict:
    remarks = [Say.CHANGES_ARGUMENTS()] if trace.changed_an_argument else []
    return Verdict(share, [finding for finding in found if finding] + remarks)


def _mark(cell: Cell, share: float, verdicts: list[Verdict]) -> Mark:
    full, said = share > 1 - 1e-9, Verdict.joined(share, verdicts)
    score = cell.points if full else round(share * cell.points, 6)
    return Mark(cell.id, cell.points, score, said.findings, said.sketch, said.blank, full)


def _has_a_new_form(trace: Trace, model: Trace) -> bool:
    """Whether the test met a form, or a kind of name, that it did not meet in the model."""
    has_a_new_function = not trace.functions <= model.functions
    has_a_value_for_a_function = not model.functions.isdisjoint(trace.values)
    return has_a_new_function or has_a_value_for_a_function or not trace.forms <= model.forms
