"""What the commands share: opening the course, and talking to the instructor."""

import io
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from rich.console import Console

from marginkit.wording import clip
from marginlab.course.folders import Assignment, Course
from marginlab.errors import Refused
from marginlab.files import LOCK
from marginlab.marks import moving
from marginlab.marks.gradebook import Book
from marginlab.marks.standing import Standing, Status

if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="replace")  # a name may not fit the terminal's encoding

console = Console(markup=False, highlight=False, emoji=False)


def say(text: str, style: str | None = None) -> None:
    console.print(clip(text, 100_000), style=style, soft_wrap=True)


def near(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


@contextmanager
def course_alone(upgrading: bool = False) -> Iterator[Course]:
    """The course in this folder, once no other command is using it."""
    course = Course.open(Path.cwd(), upgrading)
    with taking_turns(course):
        course.read_secret()  # a command that would meet its loss halfway stops here
        moving.finish(course)
        yield course


@contextmanager
def taking_turns(course: Course) -> Iterator[None]:
    """Wait until no other command is using the course, and keep the others waiting."""
    lock = FileLock(course.root / LOCK)
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        say("Waiting for another marginlab command to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def opened(name: str) -> Iterator[Assignment]:
    with course_alone() as course:
        yield course.assignment(name)


def book_with_work(assignment: Assignment) -> Book:
    book = Book(assignment)
    if not assignment.students():
        folders = near(assignment.path("submitted", "*"))
        raise Refused(f"There is nothing in {folders}. Collect first.")
    return book


class Attention:
    """Notes who needs a person while the standings pass through, and says so at the end."""

    def __init__(self) -> None:
        self.students: dict[tuple[Status, str], list[str]] = defaultdict(list)

    def watch(self, standings: Iterable[Standing]) -> Iterator[Standing]:
        for standing in standings:
            if standing.needs_a_person:
                self.students[standing.status, standing.why].append(standing.student)
            yield standing

    def tell(self) -> int:
        for (status, why), students in sorted(self.students.items()):
            say(f"{len(students)} {status}: {', '.join(students)}", "yellow")
            say(f"  {why}")
        return int(bool(self.students))
