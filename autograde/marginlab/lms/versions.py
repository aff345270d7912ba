"""Tell which of two pieces of work is the later one, where no LMS has kept their order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from marginlab.files import is_plain_file

from .class_list import folded

# Someone who saves a class's mail in one sitting gives the files dates in any order.
ONE_SITTING = 6 * 3600
REVISED = re.compile(
    r"修改|修订|修訂|修正|更正|订正|改正|更新|重交|重新提交|新版|最终|最終|终版"
    r"|(?<![a-z])(?:revised|revision|resubmit(?:ted)?|resubmission|corrected|fixed|updated|final)"
    r"(?![a-z])"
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
    if says_later == says_earlier:
        return Order.UNKNOWN
    return Order.LATER if says_later else Order.EARLIER


def _revision(label: str) -> tuple[bool, int]:
    """Return whether a name says that the work was revised, and its version's number."""
    text = folded(label)
    return bool(REVISED.search(text)), max(map(int, NUMBERED.findall(text)), default=1)


def exercises_in(files: Iterable[tuple[str, bytes]]) -> set[bytes]:
    """Return the ids of nbgrader's cells in the notebooks among these files."""
    notebooks = (data for name, data in files if name.casefold().endswith(".ipynb"))
    return {id for data in notebooks for id in EXERCISE.findall(data)}


def files_of(folder: Path) -> dict[str, bytes]:
    paths = filter(is_plain_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def leaves_out_exercises(new: dict[str, bytes], old: dict[str, bytes]) -> bool:
    """Return whether `new` cannot replace `old`, as it is only a report or another notebook."""
    had = exercises_in(old.items())
    return 4 * len(had - exercises_in(new.items())) > len(had)
