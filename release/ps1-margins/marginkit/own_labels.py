"""Finds a font for Chinese labels in the pictures that a notebook's own code draws."""

import sys
from contextlib import suppress
from typing import Any

from .full_width import wide_letters


def prepare_for(cell: str) -> None:
    """Give Matplotlib a font for the Chinese in a cell that is about to run."""
    if cell.isascii() or not ("matplotlib" in sys.modules or "matplotlib" in cell):
        return
    with suppress(Exception):  # Matplotlib may be missing, and a font is never worth an error
        from .lettering import add_font_for

        add_font_for(wide_letters(cell))


def prepare_for_each_cell() -> None:
    """In a notebook, call `prepare_for` before each cell. Elsewhere, do nothing."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell and hasattr(shell, "kernel"):
        shell.events.register("pre_run_cell", _before_a_cell)


def _before_a_cell(cell: Any) -> None:
    prepare_for(cell.raw_cell)
