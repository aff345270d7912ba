"""`nbgrader autograde`, `generate_feedback` and `export`, and the formgrader's buttons for them."""

import html
from collections.abc import Iterable, Iterator
from contextlib import closing
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbconvert.preprocessors import Preprocessor
from nbgrader.converters import NbGraderException
from nbgrader.plugins import ExportPlugin

from marginlab import files
from marginlab.course.folders import Assignment, Course
from marginlab.errors import Refused
from marginlab.marks import export, freshness, grading, stock, teams
from marginlab.marks.gradebook import Book
from marginlab.marks.standing import Standing, standings
from marginlab.pages import feedback
from marginlab.sheets.writing import to_csv


def chosen(command: Any) -> Iterator[tuple[Assignment, Book, list[str]]]:
    """Yield each assignment that an nbgrader command names, with the students that it names."""
    course = Course(command.coursedir, command.config)
    pattern = command.coursedir.assignment_id
    for name in _matching(course.assignments(), pattern) or [pattern]:
        assignment = course.assignment(name)
        students = _matching(assignment.students(), command.coursedir.student_id or "*")
        if not students:
            folder = assignment.path("submitted", command.coursedir.student_id)
            raise Refused(f"There is nothing in {folder}. Collect first.")
        yield assignment, Book(assignment), students


def _matching(names: list[str], pattern: str) -> list[str]:
    return [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]


def reported(log: Any, assignment: Assignment, book: Book, students: list[str]) -> list[Standing]:
    """Return the standings of these students, and log which of them need a person."""
    only = students[0] if len(students) == 1 else None
    found = [one for one in standings(assignment, book, only) if one.student in students]
    for standing in found:
        if standing.why:
            log.warning("%s: %s. %s", standing.student, standing.status, standing.why)
    return found


class CourseExporter(Exporter):
    """Does the whole of a converter's work, in place of the converter's own loop.

    That loop deletes a student's folder before it starts and after any failure, and gives up on a
    renamed notebook. The exporter is the only part of a converter that a course can replace.
    """

    parent: Any

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.parent.convert_notebooks = self.convert_all

    def convert_all(self) -> None:
        try:
            for assignment, book, students in chosen(self.parent):
                self.parent.run_pre_convert_hook()
                for student in self.convert(assignment, book, students):
                    self.parent.set_permissions(assignment.name, student)
                self.parent.run_post_convert_hook()
        except Refused as cause:
            self.parent.log.error("%s", cause)
            raise NbGraderException(str(cause)) from None

    def convert(self, assignment: Assignment, book: Book, students: list[str]) -> Iterable[str]:
        """Yield each student once their files are written."""
        raise NotImplementedError


class Autograder(CourseExporter):
    def convert(self, assignment: Assignment, book: Book, students: list[str]) -> Iterator[str]:
        due = students
        if not self.parent.force:
            due = sorted(set(students).intersection(freshness.waiting(assignment, book)))
        with closing(grading.grade(assignment, book, due, jobs=1)) as graded:
            for student, _ in graded:
                self.parent.log.info("Graded %s for %s", assignment.name, student)
                yield student
        reported(self.parent.log, assignment, book, students)


class FeedbackPage(CourseExporter):
    def convert(self, assignment: Assignment, book: Book, students: list[str]) -> Iterator[str]:
        """A page is written again even without --force, as the marks may have changed."""
        found = reported(self.parent.log, assignment, book, students)
        for standing in found:
            if page := feedback.write(assignment, standing):
                self.parent.log.info("Wrote %s", page)
                yield standing.student
        if ungraded := [standing.student for standing in found if standing.result is None]:
            raise Refused(f"There is no page for work that is not graded: {', '.join(ungraded)}.")


class Export(ExportPlugin):
    def export(self, gradebook: Any) -> None:
        try:
            self._export(gradebook)
        except Refused as cause:
            self.parent.fail("%s", cause)

    def _export(self, gradebook: Any) -> None:
        course = Course(self.parent.coursedir, self.config)
        known = {assignment.name for assignment in gradebook.assignments}
        rows = []
        with_nbgrader = course.stock_assignments()
        everything = sorted(known.intersection(course.assignments()).union(with_nbgrader))
        for name in map(str, self.assignment or everything):
            everyone: Iterable[Standing]
            if name in with_nbgrader:
                marks = stock.read(course, name)
                everyone, row = marks.standings, partial(export.stock_row, marks)
            else:
                assignment = course.assignment(name)
                everyone = teams.by_member(assignment, standings(assignment, Book(assignment)))
                row = partial(export.row, assignment)
            for standing in everyone:
                if self.student and standing.student not in map(str, self.student):
                    continue
                rows.append(row(standing))
                if standing.needs_a_person:
                    self.log.warning("%s, %s: %s", name, standing.student, standing.status)
        files.write(Path(self.to or "grades.csv"), to_csv(rows))


class EscapeNames(Preprocessor):
    """The formgrader puts these into its page as they are."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        for key in "student", "first_name", "last_name", "notebook_path":
            if isinstance(resources.get(key), str):
                resources[key] = html.escape(resources[key])
        return nb, resources
