"""What a result is about, so that a later command can tell whether it still holds.

A fingerprint is a digest of the tests, a slash, and a digest of the student's files. It says
nothing of marginlab or its libraries: a result names those apart, as its `engine`.
"""

import hashlib
import re
import site
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache, lru_cache
from pathlib import Path

from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.limits import MB, Limits
from marginlab.course.notebook import Cell
from marginlab.course.plan import Plan, files_in
from marginlab.course.rubric_line import without_rubric
from marginlab.files import PAPERWORK, is_plain_file

from . import imported
from .result import Result


def fingerprint(plan: AssignmentPlan, folder: Path) -> str:
    """That of the plan, a slash, and that of the student's files."""
    digest = hashlib.sha256()
    with suppress(OSError):  # reading the work fails too, and holds it with the cause
        for name, path in files_in(folder):
            if name not in PAPERWORK:
                digest.update(ascii((name, size := path.lstat().st_size)).encode())
                if is_plain_file(path) and size <= plan.limits.notebook_mb * MB:
                    digest.update(path.read_bytes())
    return f"{of_the_tests(plan)}/{digest.hexdigest()}"


def stamped(result: Result, plan: AssignmentPlan, fingerprint: str) -> Result:
    """`result`, with what it is about. The judge calls this once the tests have run."""
    modules = imported.so_far(plan.course)
    # A module that was not found has no file to watch, so the next `grade` has to look again.
    lacks_a_module = any("No module named" in mark.held for mark in result.marks)
    marked_by = "" if lacks_a_module else engine()
    fingerprint = with_stamp(fingerprint, marked_by, modules)
    return replace(result, fingerprint=fingerprint, engine=marked_by, modules=modules)


def with_stamp(fingerprint: str, marked_by: str, modules: dict[str, str]) -> str:
    """Return the fingerprint with a digest of the engine and the modules put in.

    The gradebook keeps the fingerprint alone. Without the stamp, its old marks would pass for
    those of a new result.json, when a run is killed between writing the two.
    """
    stamp = hashlib.sha256(ascii((marked_by, modules)).encode()).hexdigest()[:16]
    return fingerprint.replace("/", f"+{stamp}/")


def is_current(result: Result, plan: AssignmentPlan, folder: Path) -> bool:
    """Whether the work in `folder`, the tests and their modules are as they were for `result`."""
    if any(_of_a_module(plan, name) != digest for name, digest in result.modules.items()):
        return False
    return re.sub(r"\+\w+/", "/", result.fingerprint) == fingerprint(plan, folder)


@cache
def engine() -> str:
    """A digest of marginlab's code, and of the versions of Python and the installed libraries."""
    folders = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    versions = sorted({path.name for folder in folders for path in folder.glob("*.*-info")})
    digest = hashlib.sha256(ascii((sys.version_info[:3], versions)).encode())
    for package in imported.ENGINE:
        for path in sorted(package.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def of_the_tests(plan: AssignmentPlan) -> str:
    if not plan.has_several:
        return of_a_notebook(plan.notebooks[0])
    parts = [(one.name, of_a_notebook(one) if one.sections else "") for one in plan.notebooks]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


@lru_cache(maxsize=128)
def of_a_notebook(plan: Plan) -> str:
    """A digest of the instructor's part: the source's code and data, the secret and the limits.

    It names its facts one by one, so that a new field or default in marginlab changes nothing.
    """
    cells = [
        (cell.id, _text(cell), cell.points, cell.graded, cell.solution, cell.task, cell.locked)
        for cell in plan.source
        if cell.is_manual or (cell.is_code and not cell.picture)
    ]
    limits = asdict(replace(plan.limits, confined=True)).items() - asdict(Limits()).items()
    data = {name: hashlib.sha256(file.read_bytes()).digest() for name, file in plan.files.items()}
    facts = cells, plan.secret, sorted(limits), sorted(plan.requirements), data
    live = ["live objects"] if plan.live_objects else []
    # A translation counts only where its correction has changed what a typed choice means.
    return hashlib.sha256(ascii((*facts, *live, *plan.editions.reassigned)).encode()).hexdigest()


def _text(cell: Cell) -> str:
    """Return a cell's text. A task holds its own rubric, and a change to that moves no test."""
    return without_rubric(cell.text) if cell.task else cell.text


@lru_cache(maxsize=4096)
def _of_a_module(plan: AssignmentPlan, name: str) -> str | None:
    """The digest of a module, or None if it has gone. Each command has a plan of its own."""
    try:
        return imported.digest_of_file(plan.course / name)
    except OSError:
        return None
