"""A course folder: its settings, and where an assignment's things lie."""

import difflib
import glob
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from marginlab import files
from marginlab.errors import Refused

from . import autotests, editions, secret, version
from .assignment_plan import AssignmentPlan
from .database import open_gradebook
from .lateness import LatePolicy
from .limits import Limits
from .literal_paths import CONFIG, take_literally
from .live import Tests
from .notebook import Cell, read_cells
from .own_plugins import importing_from, late_plugin
from .plan import Plan
from .self_check import Written
from .settings import read_settings
from .sharing import Sharing, is_shared


def read_config(root: Path) -> Config:
    """Read the files that nbgrader would. It goes on after an error in one, and we do not."""
    config = Config({"CourseDirectory": {"root": str(root.resolve())}})
    for folder in [*reversed(jupyter_config_path()), str(root)]:
        if (path := Path(folder, CONFIG)).exists():
            try:
                with importing_from(root):
                    config.merge(PyFileConfigLoader(str(path)).load_config())
            except Exception as error:
                raise Refused(f"{path} has an error: {error!r}") from None
    return config


class Course:
    def __init__(self, folders: CourseDirectory, config: Config, upgrading: bool = False) -> None:
        """Raises Refused for a course from a later release, or an earlier unless `upgrading`."""
        take_literally()
        self.folders, self.config, self.root = folders, config, Path(folders.root).resolve()
        version.check(self.root, upgrading)
        self.limits: Limits = read_settings(Limits, config)
        self.late_policy: LatePolicy = read_settings(LatePolicy, config)
        self.written: Written = read_settings(Written, config)
        self.sharing = Sharing(folders, config)
        self.tests: Tests = read_settings(Tests, config)
        self.tests.check(self.sharing.in_source())

    @classmethod
    def open(cls, root: Path, upgrading: bool = False) -> "Course":
        """Return the course in this folder. Raises Refused if there is none."""
        if not (root / CONFIG).exists():
            advice = "Change to the course's top folder, or make one with `marginlab init`."
            raise Refused(f"{root} is no course: it has no {CONFIG}. {advice}")
        config = read_config(root)
        return cls(CourseDirectory(config=config), config, upgrading)

    def path(self, step: str, student: str, assignment: str) -> Path:
        """`step` is one of nbgrader's, such as "submitted", or a folder's own name."""
        name = getattr(self.folders, f"{step}_directory", step)
        return Path(self.folders.format_path(name, student, assignment))

    def folders_of(self, step: str, assignment: str) -> dict[str, Path]:
        """Each student's folder for one step of an assignment, by the student's id."""
        anyone = "\0"  # no path has this in it, and one may well have a *
        parts = self.path(step, anyone, assignment).parts
        at = parts.index(anyone)
        pattern = "/".join(["*", *map(glob.escape, parts[at + 1 :])])
        return {path.parts[at]: path for path in Path(*parts[:at]).glob(pattern) if path.is_dir()}

    def read_secret(self) -> str:
        """The secret. Raises Refused if it is lost, as a new one could move marks."""
        graded = (self.folders_of("autograded", name).values() for name in self.assignments())
        results = (folder / files.RESULT for folders in graded for folder in folders)
        is_missing = not (self.root / secret.FILE).exists()
        return secret.read(self.root, is_missing and any(path.exists() for path in results))

    def assignments(self) -> list[str]:
        """Return the names of the assignments that marginlab grades."""
        return [name for name in self.sharing.in_source() if not self.sharing.why_stock(name)]

    def stock_assignments(self) -> list[str]:
        """Return the names of the gradebook's assignments that stay with stock nbgrader."""
        return self.sharing.stock()

    def assignment(self, name: str) -> "Assignment":
        name, known = Path(name).name, self.sharing.in_source()  # a shell completes to source/ps1/
        if name not in known:
            near = difflib.get_close_matches(name, known, 1) or known
            raise Refused(f"There is no assignment {name!r}. Did you mean {' or '.join(near)}?")
        if why := self.sharing.why_stock(name):
            raise Refused(why)
        return Assignment(self, name)

    def answer_ids(self) -> dict[Path, set[str]]:
        """Return the ids of the answer cells in each source notebook of the course."""
        ids = {}
        for name in self.assignments():
            for path in Assignment(self, name).notebooks:
                with suppress(Refused):  # one that is being written must not stop the others
                    ids[path] = {cell.id for cell in cells_in(path) if cell.solution}
        return ids

    @cached_property
    def late_plugin(self) -> Any:
        """The late policy that a shared course had, which holds until it sets one of ours."""
        applies = is_shared(self.config) and "per_day" not in self.config.get("LatePolicy", {})
        return late_plugin(self.config, self.root) if applies else None

    def gradebook(self) -> Gradebook:
        return open_gradebook(self.folders.db_url, self.folders.course_id)


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    def path(self, step: str, student: str = ".") -> Path:
        return self.course.path(step, student, self.name)

    def outbox(self, ending: str) -> Path:
        return self.course.root / "outbox" / f"{self.name}{ending}"

    @cached_property
    def notebooks(self) -> list[Path]:
        """The source notebooks, in the order of their names."""
        return sorted(self.path("source").glob("[!.]*.ipynb"), key=lambda path: path.stem)

    @property
    def notebook(self) -> Path:
        """The source notebook of an assignment that is known to have only one, as the demo's is."""
        (only,) = self.notebooks
        return only

    @cached_property
    def handouts(self) -> dict[Path, dict[str, Any]]:
        """The released notebooks as JSON, by their source notebooks."""
        return {path: json.loads(self._released(path).read_bytes()) for path in self.notebooks}

    @property
    def handout(self) -> dict[str, Any]:
        return self.handouts[self.notebook]

    @cached_property
    def plan(self) -> AssignmentPlan:
        plans = (self.plan_for(path, cells_in(self._released(path))) for path in self.notebooks)
        return AssignmentPlan(tuple(plans))

    def _released(self, notebook: Path) -> Path:
        """Return the English hand-out of a source notebook."""
        if not (path := self.path("release") / notebook.name).exists():
            what = f"{notebook.name} of {self.name}" if path.parent.exists() else self.name
            raise Refused(f"{what} has no hand-out yet. Run `marginlab generate {self.name}`.")
        return editions.in_english(self.course.root, path)

    def plan_for(self, notebook: Path, handout: list[Cell]) -> Plan:
        """Return the plan of one source notebook, with these cells as its hand-out."""
        course, source = self.course, cells_in(notebook)
        if self.name in course.tests.live_objects:
            source = autotests.written_out(source, notebook, course.root, course.config)
        return Plan(
            course.root,
            notebook,
            source,
            handout,
            course.read_secret(),
            course.limits,
            self._others,
            self._earlier,
            course.written.self_check,
            is_alone=len(self.notebooks) == 1,
            live_assignments=tuple(course.tests.live_objects),
        )

    @cached_property
    def _others(self) -> list[tuple[str, set[str]]]:
        found = ((path.parent.name, ids) for path, ids in self.course.answer_ids().items())
        return [(name, ids) for name, ids in found if name != self.name]

    def remember(self, handout: list[Cell]) -> None:
        """A question that you reword later must not pass for the student's own text."""
        texts = self._earlier | {cell.text.strip() for cell in handout}
        files.write(self._history, json.dumps(sorted(texts)))

    @property
    def _history(self) -> Path:
        return self.course.root / editions.HISTORY / f"{self.name}.json"

    @property
    def _earlier(self) -> frozenset[str]:
        return frozenset(json.loads(self._history.read_bytes()) if self._history.exists() else ())

    def may_be_handed_out(self) -> bool:
        """Return whether a hand-out was ever made, or work has come in."""
        has_work = any(self.course.folders_of(s, self.name) for s in ("submitted", "autograded"))
        traces = self.path("release"), self.outbox(".zip"), self._history
        return has_work or any(path.exists() for path in traces)

    def students(self) -> list[str]:
        """Those who have handed something in."""
        found = set(self.course.folders_of("submitted", self.name))
        found -= set(self.course.folders.student_id_exclude.split(","))
        return sorted(student for student in found if not student.startswith("."))


def cells_in(path: Path) -> list[Cell]:
    try:
        return read_cells(path)
    except ValueError as error:
        raise Refused(f"{path} cannot be read as a notebook: {error}") from None
