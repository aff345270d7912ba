import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from logging.handlers import BufferingHandler

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import ValidationError

from marginlab.course.folders import Assignment
from marginlab.course.sharing import is_shared
from marginlab.errors import Refused
from marginlab.publish import edition, one_file, stated_marks
from marginlab.publish.proving import REMARKS

from .terminal import course_alone, near, say


def run(name: str | None) -> int:
    with course_alone() as course:
        course.gradebook().close()  # makes a new one our way, before nbgrader tries to
        if name:
            _generate_and_tell(course.assignment(name))
            return 0
        names, failed = course.assignments(), []
        for one in names:
            try:
                _generate_and_tell(course.assignment(one))
            except Refused as cause:
                for line in str(cause).split("\n"):
                    say(line, "red")
                failed.append(one)
    if failed:
        raise Refused(
            f"{len(names) - len(failed)} of {len(names)} assignments were generated. Not generated,"
            f" for the reasons above: {', '.join(failed)}."
        )
    return 0


def _generate_and_tell(assignment: Assignment) -> None:
    with _remarks() as remarks:
        generate(assignment)
    plans = assignment.plan.notebooks
    more = ", with live objects" if plans[0].live_objects else ", and a blank 0"
    say(f"{assignment.name}: the model earns {assignment.plan.points:g}{more}.")
    packed = {path: one_file.path_of(assignment, path) for path in assignment.notebooks}
    for language, ending in edition.endings(assignment).items():
        made = [assignment.path("release") / (language if ending else "")]
        made += [assignment.outbox(f"{ending}.zip")]
        made += [one_file.path_of(assignment, path, ending) for path in assignment.notebooks]
        say("  " + ", ".join(str(near(path)) for path in made if path.exists()))
    for plan in plans:
        if not packed[plan.notebook].exists():
            say(f"  {one_file.too_large(assignment, plan.notebook)}", "yellow")
        where = "" if plan.is_alone else f"{plan.notebook.name}: "
        for sentence in stated_marks.disagreements(plan.handout):
            say(f"  {where}{sentence}", "yellow")
    for remark in *remarks, *edition.untranslated(assignment):
        say(f"  {remark}", "yellow")


@contextmanager
def _remarks() -> Iterator[list[str]]:
    """Collect the remarks of the proof, which runs inside nbgrader's converter."""
    remarks: list[str] = []
    handler = BufferingHandler(capacity=10**6)
    REMARKS.addHandler(handler)
    try:
        yield remarks
        remarks += dict.fromkeys(record.getMessage() for record in handler.buffer)
    finally:
        REMARKS.removeHandler(handler)


class Generate(GenerateAssignment):
    """nbgrader logs a failure as a traceback and goes on. This keeps the cause for the user."""

    failure: Exception | None = None

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:
            self.failure = error
            raise


def generate(assignment: Assignment) -> None:
    """Make the release, its zip and its one file, or raise Refused and leave them as they were."""
    config = assignment.course.config
    if is_shared(config):  # the settings may have been read before nbgrader's converters loaded
        import_module("marginlab.plugins.sharing").install()
    folders = CourseDirectory(config=config, assignment_id=assignment.name)
    quiet = logging.Logger("generate", logging.CRITICAL)
    converter = Generate(coursedir=folders, config=config, log=quiet, force=True)
    try:
        converter.start()
    except Exception as error:
        cause = converter.failure or error
        if isinstance(cause, Refused):
            raise cause from None
        kind = "has a cell with wrong metadata" if isinstance(cause, ValidationError) else "failed"
        raise Refused(f"{assignment.name} {kind}: {cause}") from None
