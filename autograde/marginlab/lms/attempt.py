"""What every kind of download is read into: one student's one attempt."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from .archive import Member

# A file of a download, and its name as the system's pattern took it apart.
Named = tuple[Member, re.Match[str]]


class Ids(Enum):
    """What the ids in a system's download are."""

    OF_THE_SCHOOL = auto()  # such as usernames, which a class list may have
    LASTING = auto()  # the system's own numbers, which a student keeps
    OF_THE_ASSIGNMENT = auto()  # the system's own numbers, which change with each assignment


@dataclass(frozen=True)
class Attempt:
    student: str
    name: str
    files: list[tuple[str, Member]]  # under the names that the student gave them
    dated: float  # the latest of its files' times: it orders downloads, and is no submission time
    sequence: int | None = None  # the system's own order of attempts, where it shows one
    submitted: datetime | None = None
    late: bool = False
    label: str = ""  # the name of its file or folder in the download, where that matters later
    is_in_doubt: bool = False  # another attempt in the download may be the later one


def newest(files: list[Named]) -> float:
    return max(member.modified for member, _ in files)
