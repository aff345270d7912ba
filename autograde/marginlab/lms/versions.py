"""Tell which of two pieces of work is the later one, where no LMS has kept their order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from marginlab.course.names import EAST_ASIAN
from marginlab.files import NOTEBOOK, PAPERWORK, is_plain_file

from .archive import closed_kind
from .class_list import folded, name_key
from .clues import USUAL, USUAL_AFTER

# Someone who saves a class's mail in one sitting gives the files dates in any order.
ONE_SITTING = 6 * 3600
REVISED = re.compile(
    r"修改|修订|修訂|修正|更正|订正|改正|更新|重交|重新提交|新版|最终|最終|终版"
    r"|(?<![a-z])(?:revised|revision|resubmit(?:ted)?|resubmission|corrected|fixed|updated|final)"
    r"(?![a-z])"
)
UNFINISHED = re.compile(
    r"[未没沒待]修[改订訂正]|修[改订訂正]前|草稿|初稿|旧版|舊版"
    r"|(?<![a-z])(?:draft|old|not[ _-]final)(?![a-z])"
)
NUMBERED = re.compile(r"(?:(?<![a-z])(?:v|version ?)|版本?)([0-9]{1,2})(?![0-9])")
EXERCISE = re.compile(rb'"grade_id":\s*"([^"]+)"')


class Order(Enum):
    """How an attempt stands to the one that counts."""

    EARLIER = auto()
    LATER = auto()
    UNKNOWN = auto()  # it takes the other's place, and is held until a person chooses


@dataclass(frozen=True)
class Version:
    label: str  # the name of its file or folder
    dated: float


def order(new: Version, old: Version, margin: float = ONE_SITTING) -> Order:
    """Go by the names and by dates that differ by more than `margin`, unless they disagree."""
    (new_word, new_number), (old_word, old_number) = _revision(new.label), _revision(old.label)
    gap = new.dated - old.dated
    signs = [new_word - old_word, new_number - old_number, gap if abs(gap) > margin else 0]
    says_later, says_earlier = max(signs) > 0, min(signs) < 0
    if says_later == says_earlier or _may_be_two_people(new.label, old.label):
        return Order.UNKNOWN
    return Order.LATER if says_later else Order.EARLIER


def _may_be_two_people(first: str, second: str) -> bool:
    """Return whether each name has a word that the other lacks, and that may be a person's name.

    Student numbers follow each other, so one that is mistyped is often a classmate's.
    """

    def has_more(label: str, other: str) -> bool:
        text = folded(label)
        for usual in REVISED, UNFINISHED, NUMBERED, USUAL_AFTER:
            text = usual.sub(" ", text)
        words = re.findall(rf"[{EAST_ASIAN}]{{2,}}|[^\W\d_{EAST_ASIAN}]{{2,}}", text)
        return any(word not in name_key(other) and not USUAL.fullmatch(word) for word in words)

    return has_more(first, second) and has_more(second, first)


def _revision(label: str) -> tuple[int, int]:
    """Return 1 for a name that says "revised", -1 for a draft or else 0, and its version."""
    text, drafts = UNFINISHED.subn(" ", folded(label))
    number = max(map(int, NUMBERED.findall(text)), default=1)
    return bool(REVISED.search(text)) - bool(drafts), number


def exercises_in(files: Iterable[tuple[str, bytes]]) -> set[bytes]:
    """Return the ids of nbgrader's cells in the notebooks among these files."""
    notebooks = (data for name, data in files if NOTEBOOK.search(name))
    return {id for data in notebooks for id in EXERCISE.findall(data)}


def files_of(folder: Path) -> dict[str, bytes]:
    paths = filter(is_plain_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def leaves_out_exercises(new: dict[str, bytes], old: dict[str, bytes]) -> bool:
    """Return whether `new` cannot replace `old`, as it is only a report or another notebook."""
    had = exercises_in(old.items())
    return 4 * len(had - exercises_in(new.items())) > len(had)


def may_be_work(name: str) -> bool:
    """Return whether a file is a notebook, or may be one in an archive or in another format."""
    name = name.casefold()
    is_a_revised_export = name.endswith((".py", ".html")) and REVISED.search(name)
    is_an_archive = name.endswith(".zip") or closed_kind(name)
    return bool(NOTEBOOK.search(name) or is_an_archive or is_a_revised_export)


def is_an_addition(new: dict[str, bytes], old: dict[str, bytes]) -> bool:
    """Return whether `new` has no version of a notebook in `old`, as a report has none."""
    works = {name: data for name, data in new.items() if may_be_work(name)}
    if not works:
        return any(map(may_be_work, old))
    return len(lacking(old, works)) == len(works) and bool(exercises_in(old.items()))


def lacking(files: dict[str, bytes], other: dict[str, bytes]) -> dict[str, bytes]:
    """Return what another mail has and `files` lacks: reports, helpers and further notebooks."""
    names, exercises = {name.casefold() for name in files}, exercises_in(files.items())

    def is_lacking(name: str, data: bytes) -> bool:
        if name in PAPERWORK or name.casefold() in names or data in files.values():
            return False
        if not NOTEBOOK.search(name):
            # A zip beside a notebook is its data. On its own it is a version that is still packed.
            return not may_be_work(name) or bool(exercises_in(other.items()))
        own = exercises_in([(name, data)])
        return bool(own and exercises) and own.isdisjoint(exercises)

    return {name: data for name, data in other.items() if is_lacking(name, data)}
