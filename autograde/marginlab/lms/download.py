"""Tell which system a download came from, and whose each file is."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import tzinfo

from marginlab.errors import Refused

from . import canvas, mailed, plain
from .archive import Member
from .attempt import Attempt, Named
from .class_list import ClassList
from .clues import Reader
from .receipt import PLAIN
from .systems import SYSTEMS


@dataclass(frozen=True)
class Download:
    system: str
    attempts: list[Attempt]
    strays: list[mailed.Stray]


def recognise(
    name: str, members: list[Member], zone: tzinfo | None, reader: Reader, encoding: str | None
) -> Download:
    """`name` is that of the download's zip or folder."""
    if found := _of_a_system(members, zone, reader.class_list):
        return found
    if reader.class_list:
        return Download(PLAIN, *mailed.attempts(members, reader, name, encoding))
    attempts, strays = plain.attempts(members)
    return Download(PLAIN, attempts, _nobodys(strays))


def _nobodys(files: list[Member]) -> list[mailed.Stray]:
    return [(member, "its name does not say whose it is") for member in files]


def _of_a_system(
    members: list[Member], zone: tzinfo | None, class_list: ClassList
) -> Download | None:
    found = [(system, _by_folder(system.FILE, members)) for system in SYSTEMS]
    system, folders = max(found, key=lambda pair: sum(map(len, pair[1].values())))
    named_files = [file for files in folders.values() for file in files]
    if system is canvas and canvas.is_lookalike(named_files, class_list):
        return None
    if len(folders) == 1:
        [(folder, files)] = folders.items()
        named = {member.path for member, _ in files} | {folder + own for own in system.OWN_FILES}
        strays = [member for member in members if member.path not in named]
        others = sum(plain.is_work(member.path) for member in strays)
        # One student of a plain download may happen to name a file as a system would.
        if others < len(files) or (others == len(files) and not folder):
            return Download(system.NAME, system.attempts(files, zone), _nobodys(strays))
    elif 2 * sum(len(files) for files in folders.values() if _is_class(files)) > len(members):
        first, second = sorted(folders)[:2]
        raise Refused(
            f"This holds several {system.NAME} downloads, such as ./{first} and ./{second}. "
            "Collect each on its own."
        )
    return None


def _by_folder(pattern: re.Pattern[str], members: list[Member]) -> dict[str, list[Named]]:
    """The files that bear a system's names, by the folder that someone unpacked them into."""
    folders = defaultdict(list)
    for member in members:
        for start in [0, *(slash.end() for slash in re.finditer("/", member.path))]:
            if match := pattern.fullmatch(member.path, start):
                folders[member.path[:start]].append((member, match))
                break
    return folders


def _is_class(files: list[Named]) -> bool:
    return len({match["student"] for _, match in files}) > 1
