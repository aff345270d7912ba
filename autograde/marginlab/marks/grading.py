"""From submitted/ to autograded/ and the gradebook."""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from marginlab import files
from marginlab.course.folders import Assignment
from marginlab.course.lateness import read_time, stored
from marginlab.course.plan import files_in
from marginlab.errors import Refused
from marginlab.judge import result as results
from marginlab.judge.result import Result
from marginlab.judge.worker import Worker
from marginlab.lms import read_receipt

from . import autograded
from .basis import Bases
from .gradebook import Book
from .recording import Moves, record


def grade(
    assignment: Assignment, book: Book, students: Sequence[str], jobs: int
) -> Generator[tuple[str, Moves], None, None]:
    """Judges in `jobs` processes, and writes in this one. Yields each student when recorded."""
    workers = [Worker(assignment.plan) for _ in students[:jobs]]
    queue = iter(students)
    busy: dict[Future[Result], tuple[Worker, str]] = {}

    def feed(worker: Worker) -> None:
        if (student := next(queue, None)) is not None:
            folders = assignment.path("submitted", student), assignment.path("attempts", student)
            busy[threads.submit(worker.judge, *folders)] = worker, student

    with ThreadPoolExecutor(jobs) as threads:
        try:
            for worker in workers:
                feed(worker)
            while busy:
                for done in wait(busy, return_when=FIRST_COMPLETED).done:
                    worker, student = busy.pop(done)
                    result = done.result()
                    feed(worker)
                    yield student, save(assignment, book, student, result)
        finally:
            for worker in workers:
                worker.close()


def save(assignment: Assignment, book: Book, student: str, result: Result) -> Moves:
    """The gradebook comes last. Until it has the fingerprint, the files count for nothing."""
    submitted, folder = (
        assignment.path("submitted", student),
        assignment.path("autograded", student),
    )
    bases = Bases(assignment.plan, result, submitted, results.read_result(folder))
    for plan in assignment.plan.notebooks:
        is_held = result.seen_from(plan.name).held
        shown = replace(result, unread_files=_all_files(submitted)) if is_held else result
        files.write(folder / plan.notebook.name, autograded.notebook(assignment, plan, shown))
    files.copy_timestamp(submitted, folder)
    files.write(folder / files.RESULT, result.to_json())
    receipt, time = read_receipt(submitted), None
    with suppress(Refused):  # reported whenever the marks are read
        time = handed_in(submitted)
    return record(book, student, receipt.name if receipt else "", time, result, bases)


def _all_files(submitted: Path) -> list[str]:
    """Return the names of the student's files. Of held work, a marker has to read them all."""
    with suppress(OSError):  # the work is then held with that cause
        return [name for name, _ in files_in(submitted) if name not in files.PAPERWORK]
    return []


def handed_in(submitted: Path) -> datetime | None:
    path = submitted / files.TIMESTAMP
    text = path.read_text("utf-8-sig", errors="replace").strip() if path.is_file() else ""
    return stored(read_time(text, default_zone="UTC")) if text else None
