"""Gives each rubric item an id that lasts, as the notebook's line has no place for one.

The course remembers every wording that an item has had. A wording that it knows keeps its id
wherever it stands. A new wording takes over an id only from an item that stood in the same place
and had most of the same words. Any other is a new item, which nobody has ticked.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from filelock import FileLock

from marginlab import files
from marginlab.errors import Refused

from .assignment_plan import AssignmentPlan, id_in

FOLDER = ".marginlab-rubrics"
SAME_WORDS = 0.5  # a new wording shares more than this part of its words with the old one


@dataclass
class Known:
    """What the course remembers of one question's rubric."""

    latest: list[str] = field(default_factory=list)  # the wordings when it was last read
    ids: dict[str, str] = field(default_factory=dict)  # by every wording so far


def ids_of(plan: AssignmentPlan, cell_id: str, texts: list[str]) -> list[str]:
    """Return the id of each of a question's items, and remember them."""
    texts = _told_apart(texts)
    known = _read(plan).get(cell_id, Known())
    if known.latest != texts:
        with remembering(plan, cell_id) as known:
            learn(known, texts)
    return [known.ids[text] for text in texts]


@contextmanager
def remembering(plan: AssignmentPlan, cell_id: str) -> Iterator[Known]:
    """Yield what is known of a question, to change it. Other processes wait meanwhile."""
    path = _path(plan)
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.parent / ".lock"):
        questions = _read(plan)
        # A question keeps its items' ids when a second notebook comes and its key changes.
        alike = (known for key, known in questions.items() if id_in(key) == id_in(cell_id))
        yield questions.setdefault(cell_id, deepcopy(next(alike, Known())))
        stored = {id: asdict(known) for id, known in questions.items()}
        files.write(path, json.dumps(stored, indent=1))


def learn(known: Known, texts: list[str]) -> None:
    """Give an id to each new wording, and make `texts` the latest."""
    texts = _told_apart(texts)
    taken: set[str] = set()
    for text in texts:
        # Two wordings of one item may come to stand side by side. They are then two items.
        if known.ids.get(text) in taken:
            del known.ids[text]
        elif text in known.ids:
            taken.add(known.ids[text])
    for change, start, end, first, last in SequenceMatcher(None, known.latest, texts).get_opcodes():
        if change == "replace":
            old = [t for t in known.latest[start:end] if t in known.ids]
            gone = [text for text in old if known.ids[text] not in taken]
            new = [text for text in texts[first:last] if text not in known.ids]
            known.ids |= {text: known.ids[before] for before, text in _rewordings(gone, new)}
    for text in texts:
        if text not in known.ids:
            known.ids[text] = _new_id(text, set(known.ids.values()))
    known.latest = texts


def _rewordings(gone: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the pairs in which each is clearly the most like the other."""
    for before in gone:
        for text in new:
            rivals = [_likeness(other, text) for other in gone if other != before]
            rivals += [_likeness(before, other) for other in new if other != text]
            if _likeness(before, text) > max([SAME_WORDS, *rivals]):
                yield before, text


def _likeness(before: str, text: str) -> float:
    return SequenceMatcher(None, before.lower().split(), text.lower().split()).ratio()


def _new_id(text: str, used: set[str]) -> str:
    """Return an id made from the text, so that a copy of the course arrives at the same one."""
    id = hashlib.sha256(text.encode()).hexdigest()[:8]
    return _new_id(id, used) if id in used else id


def _told_apart(texts: list[str]) -> list[str]:
    """Return the texts with a count after any that repeats an earlier one."""
    counts = [texts[:place].count(text) for place, text in enumerate(texts)]
    return [f"{text} #{n + 1}" if n else text for text, n in zip(texts, counts, strict=True)]


def _path(plan: AssignmentPlan) -> Path:
    return plan.course / FOLDER / f"{plan.folder.name}.json"


def _read(plan: AssignmentPlan) -> dict[str, Known]:
    if not (path := _path(plan)).exists():
        return {}
    try:
        return {id: Known(**known) for id, known in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError):
        raise Refused(f"{path} is damaged. Restore it from a copy of the course.") from None
