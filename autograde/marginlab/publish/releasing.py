"""Putting a new release, its zip and its one-file notebooks in place: all of them, or none."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.converters import NbGraderException

from marginlab import files
from marginlab.course import editions, kit_cell
from marginlab.course.editions import Editions
from marginlab.course.folders import Assignment, Course
from marginlab.errors import Refused

from . import edition, one_file


def convert_aside(converter: Any) -> None:
    """Do the work of `GenerateAssignment.convert_notebooks`, one assignment at a time."""
    try:
        course = Course(converter.coursedir, converter.config)
    except Refused as cause:
        converter.log.error("%s", cause)
        raise NbGraderException(str(cause)) from None
    failures = []
    for folder in sorted(converter.assignments):
        assignment = Assignment(course, Path(folder).name)
        # The release is replaced as a whole, so it needs every notebook, even under --notebook.
        converter.assignments = {folder: [f"{folder}/{one.name}" for one in assignment.notebooks]}
        if assignment.path("release").exists() and not converter.force:
            converter.log.info("Skipping existing assignment: %s", assignment.path("release"))
            continue
        try:
            _release(converter, assignment)
        except NbGraderException as error:  # as nbgrader does, go on with the others
            failures.append(error)
        except Refused as cause:
            converter.log.error("%s", cause)
            converter.failure = cause
            failures.append(NbGraderException(str(cause)))
    if failures:
        raise failures[0]


def _release(converter: Any, assignment: Assignment) -> None:
    release = assignment.path("release")
    edition.require_catalogues(assignment)
    if not converter.no_database:
        _admit_notebooks(assignment)
    # The folder in which a course's layout puts the steps, such as release/, may not be its top.
    parts = assignment.path("\0").parts
    (steps := Path(*parts[: parts.index("\0")])).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=steps, prefix=".marginlab-") as aside:
        folders, usual = converter.coursedir, converter.coursedir.release_directory
        folders.release_directory = Path(aside).name
        try:
            type(converter).convert_notebooks(converter)
            fresh = assignment.path("release")
        finally:  # the formgrader goes on using this object
            folders.release_directory = usual
        made, record = edition.make(assignment, fresh, Path(aside, ".editions"))
        outbox = _for_the_outbox(assignment, made)
        for other in made[1:]:  # a hub hands out one folder
            other.folder.rename(made[0].folder / other.language)
        if record.texts:
            _remember(assignment, record, fresh)
        _clear_outbox(assignment, record)  # a run that is killed must not leave the old files
        release.parent.mkdir(parents=True, exist_ok=True)
        if release.exists():
            release.rename(Path(aside, ".old"))
        made[0].folder.rename(release)
        for path, content in outbox.items():
            files.write(path, content)
        for source in assignment.notebooks:
            if one_file.path_of(assignment, source) not in outbox:
                converter.log.warning("%s", one_file.too_large(assignment, source))


def _for_the_outbox(assignment: Assignment, made: list[edition.Edition]) -> dict[Path, bytes]:
    """Return each edition's zip and its one-file notebooks, by their places."""
    outbox, endings = {}, edition.endings(assignment)
    for one in made:
        ending, above = endings[one.language], one.folder.parent
        zipped = shutil.make_archive(f"{above}/.zipped", "zip", above, one.folder.name)
        outbox[assignment.outbox(f"{ending}.zip")] = Path(zipped).read_bytes()
        for source in assignment.notebooks:
            title = one.phrases.get(kit_cell.TITLE)
            if packed := one_file.build(assignment, one.folder, source, title):
                outbox[one_file.path_of(assignment, source, ending)] = packed
    return outbox


def _remember(assignment: Assignment, record: Editions, english: Path) -> None:
    """Keep what the judge needs to read a notebook in another language."""
    root = assignment.course.root
    record.write(root, assignment.name)
    for source in assignment.notebooks:
        copy = editions.kept_in(root, assignment.name) / source.name
        files.write(copy, (english / source.name).read_bytes())


def _clear_outbox(assignment: Assignment, record: Editions) -> None:
    """Delete the hand-outs in outbox/, also those of a language that the course has dropped."""
    languages = [editions.ENGLISH, *record.texts] if record.texts else []
    for ending in "", *(f"-{language}" for language in languages):
        whole = assignment.outbox(f"{ending}.zip"), assignment.outbox(f"{ending}.ipynb")
        for path in *whole, *assignment.outbox(f"{ending}-notebooks").glob("*.ipynb"):
            path.unlink(missing_ok=True)


def _admit_notebooks(assignment: Assignment) -> None:
    """Bring the gradebook's notebooks up to date. nbgrader refuses that once work is graded.

    Raises Refused if one that has marks has gone from source/.
    """
    names = {path.stem for path in assignment.notebooks}
    with assignment.course.gradebook() as gradebook:
        try:
            known = {one.name: one for one in gradebook.find_assignment(assignment.name).notebooks}
        except MissingEntry:
            return
        gone = [one for name, one in sorted(known.items()) if name not in names]
        for notebook in gone:
            if notebook.submissions and (notebook.grade_cells or notebook.task_cells):
                raise would_lose_marks(assignment, f"{notebook.name}.ipynb")
        for notebook in gone:
            gradebook.remove_notebook(notebook.name, assignment.name)
        for name in sorted(names - known.keys()):
            gradebook.add_notebook(name, assignment.name)


def would_lose_marks(assignment: Assignment, gone: str) -> Refused:
    """Return the refusal for a source that has lost a notebook or cells with graded work."""
    return Refused(
        f"{assignment.name} has graded work, whose marks and comments would go with {gone}."
        " Put that back as it was named. To stop counting a test, give it 0 points."
    )
