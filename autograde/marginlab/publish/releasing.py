"""Putting a new release, its zip and its one-file notebooks in place: all of them, or none."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.converters import NbGraderException

from marginlab import files
from marginlab.course.folders import Assignment, Course
from marginlab.errors import Refused

from . import one_file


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
    release, archive = assignment.path("release"), assignment.outbox(".zip")
    if not converter.no_database:
        _admit_notebooks(assignment)
    with tempfile.TemporaryDirectory(dir=assignment.course.root, prefix=".marginlab-") as aside:
        folders, usual = converter.coursedir, converter.coursedir.release_directory
        folders.release_directory = Path(aside).name
        try:
            type(converter).convert_notebooks(converter)
            fresh = assignment.path("release")
        finally:  # the formgrader goes on using this object
            folders.release_directory = usual
        zipped = shutil.make_archive(f"{aside}/.zipped", "zip", fresh.parent, fresh.name)
        packed = {one: one_file.build(assignment, fresh, one) for one in assignment.notebooks}
        for path in release, archive:
            path.parent.mkdir(parents=True, exist_ok=True)
        old = archive, assignment.outbox(".ipynb"), *assignment.outbox("-notebooks").glob("*.ipynb")
        for path in old:  # a run that is killed must not leave them
            path.unlink(missing_ok=True)
        if release.exists():
            release.rename(Path(aside, ".old"))
        fresh.rename(release)
        shutil.move(zipped, archive)
        for source, content in packed.items():
            if content:
                files.write(one_file.path_of(assignment, source), content)
            else:
                converter.log.warning("%s", one_file.too_large(assignment, source))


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
                raise Refused(
                    f"{assignment.name} has graded work, whose marks and comments would go with"
                    f" {notebook.name}.ipynb. Put that notebook back under that name;"
                    " 0 points retires a test."
                )
        for notebook in gone:
            gradebook.remove_notebook(notebook.name, assignment.name)
        for name in sorted(names - known.keys()):
            gradebook.add_notebook(name, assignment.name)
