"""Which of a student's notebooks a person has chosen. No file is moved or changed for it.

The choice is a file among the student's, so it makes their result stale, and goes with their
attempt. It lapses when any of the notebooks changes.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from marginlab import files
from marginlab.course.plan import Plan

CHOICE = "marginlab-choice.json"


def write(folder: Path, notebooks: Mapping[str, Path], name: str, of: Plan) -> None:
    """Choose the file `name` for one of the assignment's notebooks."""
    chosen = _stored(folder, notebooks) | {of.key("notebook"): name, "among": _digest(notebooks)}
    files.write(folder / CHOICE, json.dumps(chosen))


def read(folder: Path, notebooks: Mapping[str, Path], of: Plan) -> str | None:
    """Return the name of the chosen file, if a choice was made among these very ones."""
    name = _stored(folder, notebooks).get(of.key("notebook"))
    return name if isinstance(name, str) and name in notebooks else None


def _stored(folder: Path, notebooks: Mapping[str, Path]) -> dict[str, Any]:
    path = folder / CHOICE
    if not files.is_plain_file(path):
        return {}
    try:
        stored = json.loads(path.read_bytes())
        return stored if stored["among"] == _digest(notebooks) else {}
    except (ValueError, TypeError, KeyError, RecursionError):
        return {}


def _digest(notebooks: Mapping[str, Path]) -> str:
    digest = hashlib.sha256(ascii(list(notebooks)).encode())
    for path in filter(files.is_plain_file, notebooks.values()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
