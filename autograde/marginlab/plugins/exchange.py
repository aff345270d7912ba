"""The instructor's side of the hub's exchange. Students use nbgrader's own classes."""

import glob
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.exchange import default
from nbgrader.utils import notebook_hash

from marginlab import files
from marginlab.course import version
from marginlab.course.folders import Assignment
from marginlab.errors import Refused
from marginlab.judge.submission import notebooks_in
from marginlab.lms.shelf import Shelf
from marginlab.pages import feedback

from .marking import chosen, reported


class PrivateCourse(default.Exchange):
    def start(self) -> Any:
        """Close the course's folder to other users first. On a hub, students are among them."""
        root = Path(self.coursedir.root)
        try:
            version.check(root)
        except Refused as cause:
            self.fail(str(cause))
        others = stat.S_IRWXO if self.coursedir.groupshared else stat.S_IRWXO | stat.S_IRWXG
        if (mode := stat.S_IMODE(root.stat().st_mode)) & others:
            if root.stat().st_uid == os.geteuid():
                root.chmod(mode & ~others)
                self.log.info("Closed %s to other users: it holds solutions and marks.", root)
            else:
                self.log.warning("Other users can enter %s, and only its owner can close it.", root)
        return super().start()


class ReleaseAssignment(PrivateCourse, default.ExchangeReleaseAssignment):
    """nbgrader's own, from a course that students cannot enter."""


class Collect(PrivateCourse, default.ExchangeCollect):
    src_records: list[dict[str, Any]]

    def init_src(self) -> None:
        super().init_src()
        records, self.src_records = self.src_records, []
        for record in records:
            if why := self._why_not(record["username"], record["filename"]):
                self.log.warning("Not collected: %s. %s", record["filename"], why)
            else:
                self.src_records.append(record)

    def copy_files(self) -> None:
        """nbgrader takes one submission. Keep the earlier ones that have a notebook which it lacks.

        The judge then holds that notebook, where it would have given 0.
        """
        super().copy_files()
        course, name = self.coursedir, self.coursedir.assignment_id
        source = Path(course.format_path(course.source_directory, ".", name))
        if len([*source.glob("[!.]*.ipynb")]) < 2:
            return
        for student in (record["username"] for record in self.src_records):
            steps = course.submitted_directory, "attempts"
            shelf = Shelf(*(Path(course.format_path(step, student, name)) for step in steps))
            for folder in self._submitted_before(student, shelf.current):
                if notebooks_in(folder).keys() - notebooks_in(shelf.current).keys():
                    shelf.keep_folder(folder)

    def _submitted_before(self, student: str, collected: Path) -> Iterator[Path]:
        """Yield a student's folders in the exchange that are older than the collected one."""
        time = self.coursedir.get_existing_timestamp(str(collected))
        start = glob.escape(f"{student}+{self.coursedir.assignment_id}+")
        for folder in sorted(Path(self.inbound_path).glob(f"{start}*/")):
            is_older = time and self._path_to_record(str(folder))["timestamp"] < time
            if is_older and not _has_a_link(folder):
                yield folder

    def _why_not(self, student: str, name: str) -> str:
        """Return why collecting this submission would leak or destroy something, if it would."""
        folder, course = Path(self.inbound_path, name), self.coursedir
        if _has_a_link(folder):
            return "It has a link in it, which may lead to files that are not the student's."
        have = Path(course.format_path(course.submitted_directory, student, course.assignment_id))
        if have.is_dir() and not (have / files.FEEDBACK_KEY).exists():
            return (
                f"It would replace {have}, which did not come through the hub."
                " If the hub's work is the one to mark, move that folder away and collect again."
            )
        return ""


class ReleaseFeedback(PrivateCourse, default.ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        """Write each page anew, so that it has the current marks, and release it."""
        try:
            for assignment, book, students in chosen(self):
                for standing in reported(self.log, assignment, book, students):
                    if page := feedback.write(assignment, standing):
                        self._release(assignment, standing.student, page)
                    else:
                        self.log.warning("%s: nothing is released.", standing.student)
        except Refused as cause:
            self.fail(str(cause))

    def _release(self, assignment: Assignment, student: str, page: Path) -> None:
        submitted = assignment.path("submitted", student)
        if not (key := _paperwork(submitted / files.FEEDBACK_KEY)):
            self.log.warning("%s did not submit through the hub. Send them %s.", student, page)
            return
        # The student's list shows feedback only if each notebook that they submitted has a page.
        folders = [submitted, *self._originals(assignment, student, submitted)]
        for name in {path.stem for folder in folders for path in folder.glob("*.ipynb")}:
            released = Path(self.dest_path, f"{notebook_hash(secret=key, notebook_id=name)}.html")
            with files.replacing(released) as draft:
                draft.write_bytes(page.read_bytes())
                draft.chmod(0o644)  # whatever the umask; only the student can work out its name
        self.log.info("Released feedback on %s for %s", assignment.name, student)

    def _originals(self, assignment: Assignment, student: str, submitted: Path) -> Iterator[Path]:
        """Yield the submission in the exchange. A notebook may have been taken out of our copy."""
        name = f"{student}+{assignment.name}+{_paperwork(submitted / files.TIMESTAMP)}"
        inbound = Path(self.course_path, "inbound")
        return (folder for folder in inbound.glob("*") if folder.name.startswith(name))


def _has_a_link(folder: Path) -> bool:
    """`nbgrader submit` leaves no link, and `collect` would follow one with our rights."""
    return folder.is_symlink() or any(path.is_symlink() for path in folder.rglob("*"))


def _paperwork(path: Path) -> str:
    return path.read_text("utf-8", errors="replace") if files.is_plain_file(path) else ""
