"""Lay an attempt's files out as a submission folder."""

import io
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from marginlab.course.limits import MB
from marginlab.errors import Refused
from marginlab.files import RECEIPT, TIMESTAMP

from .archive import Limit, Member, closed_kind, open_zip
from .attempt import Attempt

ATTEMPT_LIMIT = Limit(size=100 * MB, files=2000)
PATH_BYTES = 200
DEEPEST = 3  # zips within zips. Chaoxing packs the zip that a student uploads into its own
# Canvas calls a second upload of helpers.py "helpers-1.py", and a browser "helpers (1).py".
NUMBERED = re.compile(r"(?P<stem>.+?)(?:-| ?\()(?P<number>[0-9]{1,2})\)?")

File = tuple[PurePosixPath, bytes]


@dataclass(frozen=True)
class Unpacked:
    files: dict[str, bytes]
    unplaced: list[tuple[str, str]]
    notes: list[str]


def unpack(attempt: Attempt, encoding: str | None) -> Unpacked:
    """Whatever is wrong here is one student's trouble, so it is listed and stops nobody else."""
    files: list[File] = []
    unplaced, notes = [], []
    room = ATTEMPT_LIMIT.size
    # Smallest first, so that a video does not crowd out the notebook.
    for path, member in sorted(_rooted(attempt.files), key=lambda file: (file[1].size, file[0])):
        if member.size > room:
            limit = f"{ATTEMPT_LIMIT.size // MB} MB"
            unplaced.append((member.path, f"takes {attempt.student} past the limit of {limit}"))
            continue
        found, packed = _opened((path, member.read()), member.path, room, encoding, DEEPEST)
        unplaced += [
            (at, f"left packed in {attempt.student}'s folder. {why}") for at, why in packed
        ]
        if any("\ufffd" in str(inner) for inner, _ in found if inner != path):
            notes.append(f"{member.path} is unpacked, but its file names need --encoding.")
        files += found
        room -= sum(len(data) for _, data in found)
    return Unpacked(_placed(_unnumbered(_around_the_notebook(files))), unplaced, notes)


def _opened(
    file: File, where: str, room: int, encoding: str | None, depth: int
) -> tuple[list[File], list[tuple[str, str]]]:
    """Return a file, or what is in it if it is a zip, and the archives that stay packed and why."""
    path, data = file
    is_zip = path.suffix.casefold() == ".zip"
    if kind := closed_kind(path.name, data if is_zip else b""):
        return [file], [(where, f"It is {kind}. Unpack it there, or ask for a zip.")]
    if not is_zip or not depth:
        return [file], []
    try:
        inner = _unzip(data, Limit(room, ATTEMPT_LIMIT.files), encoding)
    except Refused as error:
        return [file], [(where, str(error))]
    # A zip beside a notebook is its data.
    depth = 0 if any(_is_notebook(path) for path, _ in inner) else depth - 1
    files, packed = [], []
    room -= sum(len(data) for _, data in inner)
    for path, data in inner:
        found, left = _opened((path, data), f"{where}/{path}", room + len(data), encoding, depth)
        room -= sum(len(content) for _, content in found) - len(data)
        files += found
        packed += left
    return files, packed


def _unzip(data: bytes, limit: Limit, encoding: str | None) -> list[File]:
    # Each student's zip has the encoding of their own laptop, and no mark depends on a name.
    with open_zip(io.BytesIO(data), limit, encoding, errors="replace") as members:
        named = [(member.path, member) for member in members]
        return [(path, member.read()) for path, member in _rooted(named)]


def _rooted(files: list[tuple[str, Member]]) -> list[tuple[PurePosixPath, Member]]:
    """Harmless relative paths, without the folders that enclose them all."""
    paths = [
        [re.sub(r"^\.|^$|[\x00-\x1f\\]", "_", part) for part in name.split("/")]
        for name, _ in files
    ]
    while paths and all(len(parts) > 1 and parts[0] == paths[0][0] for parts in paths):
        paths = [parts[1:] for parts in paths]
    return [(PurePosixPath(*parts), file[1]) for parts, file in zip(paths, files, strict=True)]


def _is_notebook(path: PurePosixPath) -> bool:
    return path.suffix.casefold() == ".ipynb"


def _around_the_notebook(files: list[File]) -> list[File]:
    """Move what is in the notebook's folder to the top, where nbgrader looks for a notebook.

    Notebooks in different folders stay there, each beside its own files.
    """
    folders = {path.parent for path, _ in files if _is_notebook(path)}
    if len(folders) != 1:
        return files
    [folder] = folders
    # These come first, and so keep their names where another file has the same.
    moved = [(path.relative_to(folder), data) for path, data in files if folder in path.parents]
    return moved + [(path, data) for path, data in files if folder not in path.parents]


def _unnumbered(files: list[File]) -> list[File]:
    """Give a numbered file its first name back, if that is the name which the code uses."""
    code = b"".join(data for path, data in files if _is_notebook(path) or path.suffix == ".py")
    taken = {path for path, _ in files}
    matches = [(path, match) for path, _ in files if (match := NUMBERED.fullmatch(path.stem))]
    latest = {}
    for path, match in sorted(matches, key=lambda pair: int(pair[1]["number"])):
        first = path.with_name(match["stem"] + path.suffix)
        used = first.stem if path.suffix == ".py" else first.name
        is_wanted = used.encode() in code and path.name.encode() not in code
        if is_wanted and first not in taken and not _is_notebook(path):
            latest[first] = path
    renamed = {path: first for first, path in latest.items()}
    return [(renamed.get(path, path), data) for path, data in files]


def _placed(files: list[File]) -> dict[str, bytes]:
    """No file takes the place of another, or of ours, even where the disk ignores case."""
    placed = {}
    taken, folders = {RECEIPT, TIMESTAMP}, set()
    copies = 1
    for path, data in files:
        if len(str(path).encode()) > PATH_BYTES:
            path = _at_top(path, "")
        wanted = path
        while True:
            key = PurePosixPath(str(path).casefold())
            parents = {str(parent) for parent in key.parents}
            if str(key) not in taken and str(key) not in folders and taken.isdisjoint(parents):
                break
            copies += 1
            path = _at_top(wanted, f" ({copies})")
        taken.add(str(key))
        folders |= parents
        placed[str(path)] = data
    return placed


def _at_top(path: PurePosixPath, tag: str) -> PurePosixPath:
    stem = path.stem.encode()[: PATH_BYTES - 50].decode(errors="ignore")
    return PurePosixPath(stem + tag + path.suffix[:10])
