"""Writing a file so that a reader, or a run after a crash, finds it whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# What the exchange and `collect` put into a submission's folder.
TIMESTAMP, FEEDBACK_KEY, RECEIPT = "timestamp.txt", "submission_secret.txt", "receipt.json"
LOCK = ".marginlab-lock"  # in the course's folder
RESULT = "result.json"  # in autograded/
PAPERWORK = {TIMESTAMP, FEEDBACK_KEY, RECEIPT}
NOTEBOOK = re.compile(r"(?i)\.ipynb(\.json|\.txt| ?\(\d+\))?$")  # browsers add these endings


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` if nothing goes wrong."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def copy_timestamp(submitted: Path, to: Path) -> None:
    """Copy the time stamp, by which the formgrader tells which attempt a folder is about."""
    if is_plain_file(submitted / TIMESTAMP):
        write(to / TIMESTAMP, (submitted / TIMESTAMP).read_bytes())
    else:
        (to / TIMESTAMP).unlink(missing_ok=True)
