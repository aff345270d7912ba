"""Runs a live test among the notebook's names, and says how it ended."""

import dis
import numbers
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from marginkit.outcome import Outcome, failure
from marginlab.course.parsing import Unparsed

from .complaints import CELL
from .messages import WHOLE_CELL, RunTest, Tested
from .shell import Notebook, is_displayed


def run_test(notebook: Notebook, test: RunTest, started: Callable[[int], None]) -> Tested:
    """Run a test up to its first failure. What it did until then stays, as in Jupyter.

    Its text goes neither into `In` nor into `linecache`, so no traceback can quote a hidden line.
    """
    notebook.begin_cell("", test.number)
    if WHOLE_CELL in test.skip:
        return Tested(Outcome(text=test.skip[WHOLE_CELL]), stopped=True)
    filename, lines, parts = notebook.parse(test.text, reads_on=False)
    shown = None
    with notebook.complaints.listening() as complaints:
        for part in parts:
            if isinstance(part, Unparsed):
                return Tested(Outcome(error="SyntaxError", text=part.error), kind="SyntaxError")
            if part.lineno in test.skip:
                return Tested(Outcome(text=test.skip[part.lineno]), stopped=True, line=part.lineno)
            started(part.lineno)
            try:
                value = notebook.evaluate(notebook.compile(part, filename))
            except MemoryError:
                raise
            except BaseException as error:
                return _of_an_error(error, filename, notebook)
            shown = value if is_displayed(part, lines) else None
    if complaints:
        return Tested(stderr=_first_line("".join(complaints)))
    return _of_a_value(shown)


def _of_an_error(error: BaseException, filename: str, notebook: Notebook) -> Tested:
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    # A name that the student's function lacks may be one that the test has banned.
    is_missing = isinstance(error, NameError) and places[-1][0] not in notebook.own_cells
    return Tested(
        failure=failure(error),
        kind=type(error).__name__,
        is_a_verdict=_is_a_verdict(error, notebook),
        message=_first_line(str(error)),
        line=next((line for file, line in places if file == filename), WHOLE_CELL),
        missing=getattr(error, "name", None) or "" if is_missing else "",
    )


def _is_a_verdict(error: BaseException, notebook: Notebook) -> bool:
    """Whether this is a failed assertion, or comes from a `raise` in the instructor's code."""
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":  # as in pytest
        return True
    last = error.__traceback__
    assert last
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    is_in_the_notebook = code.co_filename.startswith((CELL, notebook.home))
    is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return is_raise and is_in_the_notebook and code.co_filename not in notebook.own_cells


def _of_a_value(value: Any) -> Tested:
    if isinstance(value, bool | np.bool_) or (type(value) is np.ndarray and value.dtype == bool):
        return Tested(value=bool(np.all(value)))
    if isinstance(value, numbers.Real):
        with suppress(ValueError):  # nbgrader reads the text that Jupyter shows
            number = float(repr(value))
            return Tested(value=number, is_partial_credit=number >= 0)
        return Tested(value=float(value))
    return Tested()


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0]
