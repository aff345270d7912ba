"""A hand-out as one notebook that runs alone, as on Colab: its files travel in a folded cell."""

import inspect
import io
import json
from collections.abc import Collection, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from packaging.utils import canonicalize_name

from marginlab.course import kit_cell
from marginlab.course.folders import Assignment
from marginlab.course.limits import MB
from marginlab.course.notebook import Cell, cells_of
from marginlab.course.plan import FOR_READING, Plan
from marginlab.errors import Refused
from marginlab.sandbox.allowed import top_level_paths

from . import handout, unpacking

MOST_MB = 10  # an editor has to hold the files as one line, and saves them with every change
FOLDED = {
    "cellView": "form",  # for Colab
    "jupyter": {"source_hidden": True},
    "editable": False,
    "deletable": False,
}


def path_of(assignment: Assignment, source: Path, ending: str = "") -> Path:
    """Return the place of a source notebook's one-file hand-out. `ending` tells its language."""
    if len(assignment.notebooks) == 1:
        return assignment.outbox(f"{ending}.ipynb")
    return assignment.outbox(f"{ending}-notebooks") / source.name


def build(
    assignment: Assignment, release: Path, source: Path, title: str = kit_cell.TITLE
) -> bytes | None:
    """Return a notebook of the folder `release` with the files in it, or None if that is too large.

    Raises Refused if anything in it gives an answer away.
    """
    path = release / source.name
    notebook = json.loads(path.read_bytes())
    plan = assignment.plan_for(source, cells_of(notebook))
    cell: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    cell |= {"metadata": FOLDED, "source": kit_cell.text_for(_archive(plan, path), title)}
    if notebook["nbformat_minor"] >= 5:  # earlier formats allow no id
        cell["id"] = "marginlab-kit"
    notebook["cells"].insert(0 if plan.handout[0].is_code else 1, cell)
    content = json.dumps(notebook, indent=1).encode() + b"\n"
    if len(content) > _most_mb(assignment) * MB:
        return None
    if faults := [
        one for one in leaks(plan.source, content) if not handout.may_be_meant(plan, one)
    ]:
        raise Refused("\n  ".join([f"{assignment.name} is not fit to hand out.", *faults]))
    return content


def too_large(assignment: Assignment, source: Path) -> str:
    """Return the sentence for a released assignment of which `build` made no notebook."""
    release = assignment.path("release")
    largest = max(_files_in(release).items(), key=lambda item: item[1].stat().st_size)[0]
    return (
        f"There is no {path_of(assignment, source).name} for Colab, as it would be larger than"
        f" {_most_mb(assignment):g} MB. Post the zip, or make the files smaller."
        f" The largest is {largest}."
    )


def leaks(source: list[Cell], content: bytes) -> Iterator[str]:
    """Yield a sentence for each leak in a one-file notebook, or in a file that it carries."""
    notebook, texts = json.loads(content), {}
    for number, (raw, cell) in enumerate(zip(notebook["cells"], cells_of(notebook), strict=True)):
        texts[f"The cell {cell.id or number}"] = cell.text
        if packed := kit_cell.archive_in("".join(raw["source"])):
            with ZipFile(io.BytesIO(packed)) as archive:
                texts |= {n: archive.read(n).decode(errors="replace") for n in archive.namelist()}
    return handout.leaks(source, texts)


def _most_mb(assignment: Assignment) -> float:
    """Return the size limit. A notebook comes back with outputs, and the grader must accept it."""
    return min(MOST_MB, assignment.course.limits.notebook_mb / 2)


def _archive(plan: Plan, notebook: Path) -> bytes:
    """Return a zip of the files beside a released notebook, and of the script that unpacks them."""
    files = _files_in(notebook.parent)
    for source in plan.folder.glob("*.ipynb"):
        files.pop(source.name, None)
    # These two say how to set up a computer for the zip, unless the notebook has a use for them.
    for name in FOR_READING:
        if not any(handout.mentions(cell.text, name) for cell in plan.handout):
            files.pop(name, None)
    arguments = plan.folder.name, list(files), _modules_of(plan.requirements)
    script = f"{inspect.getsource(unpacking)}\n\nstart(archive, *{arguments!r})\n"
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:  # a bare ZipInfo has a fixed date, so builds are equal
        archive.writestr(ZipInfo(kit_cell.START), script, ZIP_DEFLATED)
        for name, path in files.items():
            archive.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED)
    return buffer.getvalue()


def _files_in(folder: Path) -> dict[str, Path]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _modules_of(requirements: Collection[str]) -> dict[str, str]:
    """Return the required package that provides each module, such as scikit-learn for sklearn."""
    return {
        module: canonicalize_name(package)
        for package in sorted(requirements)
        for installed in metadata.distributions(name=package)
        for module in sorted(path.name.removesuffix(".py") for path in top_level_paths(installed))
        if module.isidentifier() and not module.startswith("_")
    }
