"""Work that came by mail, from a class representative or from Chaoxing, sorted by the class list.

A *piece* is a file or a folder whose name says whose it is. A student's pieces are their attempts,
or, like a report beside a notebook, parts of each attempt.
"""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, cmp_to_key, partial
from pathlib import PurePosixPath

from marginlab.errors import Refused

from .archive import DOWNLOAD_LIMIT, Member, closed_kind, open_zip, within
from .attempt import Attempt
from .clues import Clue, Reader
from .unpack import ATTEMPT_LIMIT, DEEPEST, unpack
from .versions import Order, Version, exercises_in, may_be_work, order

Stray = tuple[Member, str]  # a file, and why it is nobody's


@dataclass(frozen=True)
class Piece:
    student: str
    version: Version
    files: list[tuple[str, Member]]
    encoding: str | None

    @cached_property
    def _content(self) -> tuple[bool, set[bytes], int]:
        files = unpack(Attempt(self.student, "", self.files, 0), self.encoding).files
        may_hold_a_notebook = any(map(may_be_work, files))
        return may_hold_a_notebook, exercises_in(files.items()), hash(frozenset(files.values()))

    @property
    def is_work(self) -> bool:
        return self._content[0]

    @property
    def exercises(self) -> set[bytes]:
        return self._content[1]

    def is_copy_of(self, other: "Piece") -> bool:
        return self._content == other._content

    def is_version_of(self, other: "Piece") -> bool:
        """Return False for the notebooks of an assignment that has several."""
        shared = self.exercises & other.exercises
        fewest = min(len(self.exercises), len(other.exercises))
        return 2 * len(shared) >= fewest


def attempts(
    members: list[Member], reader: Reader, download: str, encoding: str | None
) -> tuple[list[Attempt], list[Stray]]:
    """Return the attempts, each student's earliest first, and the files that are nobody's.

    `download` is the name of the zip or folder, which may be one student's own.
    """
    sorter = _Sorter(reader, encoding)
    sorter.sort(download, [(tuple(one.path.split("/")), one) for one in members], is_top=True)
    by_student = defaultdict(list)
    for piece in sorter.pieces:
        by_student[piece.student].append(piece)
    people = reader.class_list.people
    found = [one for id, own in by_student.items() for one in _attempts(own, people[id].name)]
    return found, sorter.strays


Entry = tuple[tuple[str, ...], Member]  # a file, and its path below the folder in question


class _Sorter:
    def __init__(self, reader: Reader, encoding: str | None) -> None:
        self.reader, self.encoding = reader, encoding
        self.pieces: list[Piece] = []
        self.strays: list[Stray] = []
        self._opened: list[Member] = []

    def sort(self, name: str, entries: list[Entry], is_top: bool = False, depth: int = 0) -> None:
        """Sort a folder: it is one student's, or else each thing in it is sorted on its own."""
        own, inner = self._clues(name, entries), self._clues_inside(entries)
        is_named = any(clue.is_sure for clue in own) if is_top else bool(own)
        has_one_work = sum(may_be_work(parts[-1]) for parts, _ in entries) == 1
        if is_named and not _is_a_class(own, inner):
            self._place(name, own + inner, [("/".join(parts), one) for parts, one in entries])
        elif inner and has_one_work and not is_top and self._names_one_student(entries):
            self._place(name, inner, [("/".join(parts), one) for parts, one in entries])
        else:
            folders = defaultdict(list)
            for (first, *rest), member in entries:
                if rest:
                    folders[first].append((tuple(rest), member))
                else:
                    self._sort_file(first, member, depth)
            for folder, below in folders.items():
                self.sort(folder, below, depth=depth)

    def _sort_file(self, name: str, member: Member, depth: int) -> None:
        stem = PurePosixPath(name).stem
        own = self.reader.clues(stem, member.modified)
        is_zip = name.casefold().endswith(".zip") and depth < DEEPEST
        entries = self._inside(member) if is_zip else []
        inner = self._clues_inside(entries)
        if entries and (_is_a_class(own, inner) or not own):
            self._opened = within(DOWNLOAD_LIMIT, [*self._opened, *(one for _, one in entries)])
            self.sort(stem, entries, depth=depth + 1)
        elif (kind := closed_kind(name)) and not own:
            self.strays.append((member, f"it is {kind}. Unpack it, and collect the folder"))
        else:
            self._place(stem, own + inner, [(name, member)])

    def _place(self, label: str, clues: list[Clue], files: list[tuple[str, Member]]) -> None:
        owner = self.reader.owner(clues)
        if owner.student is None:
            self.strays += [(member, owner.why_not) for _, member in files]
            return
        # A report that was saved later does not make the notebook beside it newer.
        works = [member for name, member in files if may_be_work(name)] or [files[0][1]]
        version = Version(label, max(member.modified for member in works))
        self.pieces.append(Piece(owner.student, version, files, self.encoding))

    def _clues(self, name: str, entries: list[Entry]) -> list[Clue]:
        return self.reader.clues(name, max(member.modified for _, member in entries))

    def _clues_inside(self, entries: list[Entry], only_work: bool = True) -> list[Clue]:
        """Return the sure clues on the way to each notebook or archive."""
        return [
            clue
            for parts, member in entries
            if may_be_work(parts[-1]) or not only_work
            for part in (*parts[:-1], PurePosixPath(parts[-1]).stem)
            for clue in self.reader.clues(part, member.modified)
            # "1.ipynb" in a student's folder is the first notebook, and not student 1's.
            if clue.is_sure and not (clue.is_id and len(clue.text) < 4)
        ]

    def _names_one_student(self, entries: list[Entry]) -> bool:
        return bool(self.reader.owner(self._clues_inside(entries, only_work=False)).student)

    def _inside(self, archive: Member) -> list[Entry]:
        """Return the files of a zip, or none if it cannot be read: `unpack` will say why."""
        if archive.size > ATTEMPT_LIMIT.size:
            return []
        try:
            data = io.BytesIO(archive.read())
            with open_zip(data, ATTEMPT_LIMIT, self.encoding, errors="replace") as members:
                return [(tuple(one.path.split("/")), _read(archive, one)) for one in members]
        except Refused:
            return []


def _read(archive: Member, inner: Member) -> Member:
    """Return a file of a zip in the download, such that it can be read after the zip is closed."""
    path = f"{archive.path}/{inner.path}"
    return replace(inner, path=path, open=partial(io.BytesIO, inner.read()))


def _is_a_class(own: list[Clue], inner: list[Clue]) -> bool:
    """Return whether a folder has several students' work, as one named after its sender may."""
    named = {clue.students for clue in inner if len(clue.students) == 1}
    others = {one for one in named if not any(one <= clue.students for clue in own)}
    return len(others) > 1 or (len(named) > 1 and not own)


def _attempts(pieces: list[Piece], name: str) -> Iterator[Attempt]:
    """Yield one student's attempts. The last has the latest version of each notebook."""
    works = [piece for piece in pieces if piece.is_work]
    extras = [piece for piece in pieces if not piece.is_work]
    series: list[list[Piece]] = []
    for piece in sorted(works, key=lambda piece: -len(piece.exercises)):
        same = next((one for one in series if piece.is_version_of(one[0])), None)
        if same is None:
            series.append([piece])
        else:
            same.append(piece)
    series = [_in_order(one) for one in series]
    latest = [one[-1] for one in series]
    earlier, rivals = list[list[Piece]](), list[list[Piece]]()
    for *versions, last in series:
        others = [piece for piece in latest if piece is not last]
        for piece in versions:
            is_earlier = order(piece.version, last.version) is Order.EARLIER
            # A later notebook without the exercises may be a sheet of notes.
            is_replaced = is_earlier and bool(last.exercises or not piece.exercises)
            (earlier if is_replaced else rivals).append([piece, *others])
    for own in earlier:
        yield _attempt(own, extras, name)
    for own in [*rivals, latest]:
        yield replace(_attempt(own, extras, name), is_in_doubt=bool(rivals))


def _in_order(versions: list[Piece]) -> list[Piece]:
    """Return versions from the earliest to the latest, as far as is known, and without copies."""

    def compare(one: Piece, other: Piece) -> int:
        return {Order.EARLIER: -1, Order.LATER: 1}.get(order(one.version, other.version), 0)

    by_date = sorted(versions, key=lambda piece: (piece.version.dated, piece.version.label))
    ordered = sorted(by_date, key=cmp_to_key(compare))
    return [
        piece
        for place, piece in enumerate(ordered)
        if not any(piece.is_copy_of(later) for later in ordered[place + 1 :])
    ]


def _attempt(works: list[Piece], extras: list[Piece], name: str) -> Attempt:
    pieces = works + extras
    newest = max(works or extras, key=lambda piece: piece.version.dated)
    files = [file for piece in pieces for file in piece.files]
    return Attempt(newest.student, name, files, newest.version.dated, label=newest.version.label)
