"""The plans of an assignment's notebooks, side by side.

The judge marks one notebook at a time, and knows a cell by its id. Everything above the judge sees
one list of cells, in which each id is a *key*: `part1:width` where there are several notebooks,
and plain `width` where there is one. nbgrader allows no colon in an id.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from marginlab.errors import Refused

from .editions import Editions
from .limits import Limits
from .notebook import Cell
from .plan import Plan


@dataclass(frozen=True, eq=False)
class AssignmentPlan:
    notebooks: tuple[Plan, ...]  # in the order of their names

    @property
    def has_several(self) -> bool:
        return len(self.notebooks) > 1

    @cached_property
    def graded(self) -> list[Plan]:
        """The notebooks that have a graded cell."""
        return [notebook for notebook in self.notebooks if notebook.sections]

    def notebook_of(self, key: str) -> Plan:
        """Return the notebook in which a cell stands."""
        for notebook in self.notebooks:
            if notebook.key(id_in(key)) == key:
                return notebook
        raise Refused(f"{self.folder.name} has no cell {key!r}.")

    @cached_property
    def source(self) -> list[Cell]:
        return [cell for notebook in self.notebooks for cell in notebook.keyed_source]

    @cached_property
    def handout(self) -> list[Cell]:
        return [cell for notebook in self.notebooks for cell in notebook.keyed_handout]

    @cached_property
    def handout_text(self) -> str:
        return "\n".join(notebook.handout_text for notebook in self.notebooks)

    @cached_property
    def sections(self) -> list[tuple[Cell, list[Cell]]]:
        """Each graded cell, with the answer cells that its mark is about."""
        return [section for notebook in self.notebooks for section in notebook.keyed_sections]

    @cached_property
    def self_checked(self) -> set[str]:
        return {one.key(id) for one in self.notebooks for id in one.self_checked}

    @cached_property
    def points(self) -> float:
        """The most that a student can earn."""
        return round(sum(notebook.points for notebook in self.notebooks), 6)

    # These are the same for all of the notebooks.

    @property
    def course(self) -> Path:
        return self.notebooks[0].course

    @property
    def folder(self) -> Path:
        return self.notebooks[0].folder

    @property
    def files(self) -> dict[str, Path]:
        return self.notebooks[0].files

    @property
    def editions(self) -> Editions:
        return self.notebooks[0].editions

    @property
    def requirements(self) -> tuple[str, ...]:
        return self.notebooks[0].requirements

    @property
    def secret(self) -> str:
        return self.notebooks[0].secret

    @property
    def limits(self) -> Limits:
        return self.notebooks[0].limits

    @property
    def self_check(self) -> bool:
        return self.notebooks[0].self_check


def id_in(key: str) -> str:
    """Return a cell's id within its own notebook."""
    return key.rpartition(":")[2]
