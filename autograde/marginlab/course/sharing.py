"""Which of a course's assignments marginlab grades, and which stay with stock nbgrader."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from glob import escape
from pathlib import Path
from urllib.parse import unquote

import sqlalchemy as sql
from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from marginlab.errors import Refused
from marginlab.files import RESULT

from .literal_paths import CONFIG, glob_in_course
from .notebook import Cell, read_cells

OUR_IMPORT = re.compile(r"(?m)^[ \t]*(from|import) +(marginkit|marginlab)\b")


def is_shared(config: Config) -> bool:
    """Return whether marginlab was added to a course that nbgrader had before."""
    return "moved" in config.get("Marginlab", {})


def gradebook_engine(folders: CourseDirectory) -> sql.Engine | None:
    """Return a way into the gradebook, if there is one. nbgrader's own way writes to it."""
    url = sql.make_url(folders.db_url)
    if url.get_backend_name() == "sqlite":
        name = url.database or ""
        if not Path(unquote(name.removeprefix("file:")) if "uri" in url.query else name).is_file():
            return None
    engine = sql.create_engine(url, poolclass=sql.NullPool)
    return engine if sql.inspect(engine).has_table(api.Grade.__tablename__) else None


def names_in_gradebook(folders: CourseDirectory) -> list[str]:
    """Return the names of the assignments that the gradebook knows."""
    if (engine := gradebook_engine(folders)) is None:
        return []
    with engine.connect() as db:
        return sorted(db.scalars(sql.select(api.Assignment.__table__.c.name)))


class Sharing:
    """The course's assignments as they are now. Make a new one for each command."""

    def __init__(self, folders: CourseDirectory, config: Config) -> None:
        self.folders, self.config = folders, config
        self._reasons: dict[str, str] = {}

    def source(self, name: str) -> Path:
        return Path(self.folders.format_path(self.folders.source_directory, ".", name))

    def in_source(self) -> list[str]:
        """Return the names of all assignments in source/, whichever program grades them."""
        notebooks = self.source(".").glob("[!.]*/[!.]*.ipynb")
        return sorted({notebook.parent.name for notebook in notebooks})

    def stock(self) -> list[str]:
        """Return the gradebook's assignments that stay with nbgrader, less any that was dropped."""
        names, present = filter(self.why_stock, names_in_gradebook(self.folders)), self.in_source()
        return [name for name in names if name in present or self._has_marks(name)]

    def why_stock(self, name: str) -> str:
        """Return why this assignment stays with stock nbgrader, or "" if marginlab grades it."""
        if name not in self._reasons:
            self._reasons[name] = self._find_reason(name)
        return self._reasons[name]

    def _find_reason(self, name: str) -> str:
        # Marks stay with the program that gave them, so that no setting can have them replaced.
        if self._is_graded_by_marginlab(name):
            return ""
        if self._has_marks(name):
            return (
                f"nbgrader has already graded work for {name}, so it stays with nbgrader and keeps"
                f" its marks. Use nbgrader's commands or the formgrader. `marginlab export {name}`"
                " works too."
            )
        if language := self._other_language(name):
            return (
                f"{name} is in {language}, so it stays with nbgrader: marginlab runs only Python."
            )
        if not is_shared(self.config) or name in self._moved() or self.uses_marginlab(name):
            return ""
        moved = json.dumps([*self._listed("Marginlab", "moved"), name], ensure_ascii=False)
        return (
            f"{name} is still handled by nbgrader. To move it to marginlab, name it in this line of"
            f" {CONFIG}:\n  add_to_course(c, moved={moved})"
        )

    def uses_marginlab(self, name: str) -> bool:
        """Return whether the assignment imports our kit or our exercises, as each of ours does."""
        return any(cell.is_code and OUR_IMPORT.search(cell.text) for cell in self.cells(name))

    def cells(self, name: str) -> Iterator[Cell]:
        """Yield the cells of those of an assignment's source notebooks that can be read."""
        for path in self._notebooks(name):
            with suppress(ValueError):
                yield from read_cells(path)

    def _moved(self) -> list[str]:
        return self._listed("Marginlab", "moved") + self._listed("Tests", "live_objects")

    def _listed(self, section: str, setting: str) -> list[str]:
        names = self.config.get(section, {}).get(setting, [])
        if not isinstance(names, list | tuple | set) or not all(isinstance(n, str) for n in names):
            raise Refused(f'In {CONFIG}, {setting} must be a list such as ["hw3"], not {names!r}.')
        return list(names)

    def _notebooks(self, name: str) -> list[Path]:
        return sorted(path for path in self.source(name).glob("[!.]*.ipynb") if path.is_file())

    def _other_language(self, name: str) -> str:
        for path in self._notebooks(name):
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                language = json.loads(path.read_bytes())["metadata"]["kernelspec"]["language"]
                if not language.lower().startswith(("python", "ipython")):
                    return language
        return ""

    @cached_property
    def _engine(self) -> sql.Engine | None:
        return gradebook_engine(self.folders)

    def _is_graded_by_marginlab(self, name: str) -> bool:
        states = sql.table("marginlab_state", sql.column("notebook_id"))
        if self._engine is None or not sql.inspect(self._engine).has_table(states.name):
            return False
        work = api.SubmittedNotebook.__table__
        is_ours = work.c.notebook_id.in_(_notebook_ids(name)), work.c.id == states.c.notebook_id
        return self._exists(*is_ours)

    def _has_marks(self, name: str) -> bool:
        grades, cells = api.Grade.__table__, api.BaseCell.__table__
        ids = sql.select(cells.c.id).where(cells.c.notebook_id.in_(_notebook_ids(name)))
        if self._exists(grades.c.cell_id.in_(ids), grades.c.auto_score.is_not(None)):
            return True
        # Written answers alone get no automatic mark. But a script may enter marks for work that
        # nothing has graded yet, and marginlab keeps those.
        if not self._exists(grades.c.cell_id.in_(ids), grades.c.manual_score.is_not(None)):
            return False
        folders = self.folders.format_path(self.folders.autograded_directory, "*", escape(name))
        return any(not Path(folder, RESULT).exists() for folder in glob_in_course(folders))

    def _exists(self, *conditions: sql.ColumnElement[bool]) -> bool:
        if self._engine is None:
            return False
        with self._engine.connect() as db:
            return db.scalar(sql.select(sql.literal(1)).where(*conditions).limit(1)) is not None


def _notebook_ids(name: str) -> sql.Select:
    notebooks, assignments = api.Notebook.__table__, api.Assignment.__table__
    return sql.select(notebooks.c.id).join(assignments).where(assignments.c.name == name)
