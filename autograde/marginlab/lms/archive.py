"""List and read the files of a zip or a folder, trusting nothing about either."""

import io
import os
import re
import stat
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from marginlab.course.limits import MB
from marginlab.errors import Refused

# Not every name with a leading dot: a student with one name is often enrolled as ". Name".
CLUTTER = re.compile(
    r"(\._|\.~|~\$).*|\.[a-z_.-]+\d*|__macosx|__pycache__|site-packages|thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)
# The archives that we cannot open: their endings, and how their files start.
CLOSED = {
    "RAR": ((".rar",), b"Rar!\x1a\x07"),
    "7-Zip": ((".7z",), b"7z\xbc\xaf\x27\x1c"),
    "tar": ((".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2"), b"\x1f\x8b"),
}
UTF8_FLAG = 0x800
# What zipfile lets through from a damaged archive. A password gives the RuntimeError.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Limit:
    size: int
    files: int


DOWNLOAD_LIMIT = Limit(size=4096 * MB, files=200_000)


@dataclass(frozen=True)
class Member:
    path: str
    size: int
    modified: float
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        try:
            with self.open() as file:
                # Asking for a length keeps a zip that understates it from filling the memory.
                return file.read(self.size + 1)
        except DAMAGE as error:
            raise Refused(f"{self.path} cannot be read: {error}") from error


def closed_kind(name: str, start: bytes = b"") -> str:
    """Return words for an archive that we cannot open, known by its name or first bytes, or ""."""
    for kind, (endings, magic) in CLOSED.items():
        if name.casefold().endswith(endings) or start.startswith(magic):
            return f"a {kind} archive, which marginlab cannot open"
    return ""


@contextmanager
def open_download(download: Path, encoding: str | None) -> Iterator[list[Member]]:
    """Yield the files of a zip or a folder, or the one notebook that `download` is.

    `encoding` is that of an archive whose names are not UTF-8.
    """
    if download.is_dir():
        names = (os.fsencode(path.relative_to(download)) for path in download.rglob("*"))
        yield within(DOWNLOAD_LIMIT, _walk(download, download, _encoding_of(names, encoding)))
    elif download.suffix.casefold() == ".ipynb":
        status, name = download.stat(), _decode(os.fsencode(download.name), None, "replace")
        yield [Member(name, status.st_size, status.st_mtime, partial(io.FileIO, download))]
    else:
        with download.open("rb") as file:
            if kind := closed_kind(download.name, file.read(8)):
                raise Refused(f"{download} is {kind}. Unpack it, and collect the folder.")
        with open_zip(download, DOWNLOAD_LIMIT, encoding) as members:
            yield members


@contextmanager
def open_zip(
    file: Path | IO[bytes], limit: Limit, encoding: str | None, errors: str = "strict"
) -> Iterator[list[Member]]:
    try:
        archive = zipfile.ZipFile(file)
    except DAMAGE as error:
        raise Refused(
            f"The archive cannot be read as a zip: {error}. A folder works too."
        ) from error
    with archive:
        yield within(limit, _entries(archive, encoding, errors))


def _entries(archive: zipfile.ZipFile, encoding: str | None, errors: str) -> Iterator[Member]:
    # zipfile reads a name that is not marked as UTF-8 as cp437, which gives its bytes back.
    unmarked = {
        info: info.orig_filename.encode("cp437")
        for info in archive.infolist()
        if not info.flag_bits & UTF8_FLAG
    }
    encoding = _encoding_of(unmarked.values(), encoding)
    for info in archive.infolist():
        name = _decode(unmarked[info], encoding, errors) if info in unmarked else info.orig_filename
        name = name.replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
            raise Refused(f"The path {name!r} leads out of the archive.")
        if name.endswith("/") or not parts or any(map(CLUTTER.fullmatch, parts)):
            continue
        if stat.S_ISLNK(info.external_attr >> 16):
            raise Refused(f"{name!r} is a link, not a file.")
        # zipfile puts no bound on what the other methods expand to.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused(f"{name!r} is packed with a method other than Deflate.")
        modified = time.mktime((*info.date_time, 0, 0, -1))
        yield Member("/".join(parts), info.file_size, modified, partial(archive.open, info))


def _walk(folder: Path, root: Path, encoding: str | None) -> Iterator[Member]:
    try:
        found = [(path, path.lstat()) for path in sorted(folder.iterdir())]
    except OSError as error:
        raise Refused(f"{folder} cannot be read: {error}") from error
    for path, status in found:
        if CLUTTER.fullmatch(path.name):
            continue
        name = _decode(os.fsencode(path.relative_to(root).as_posix()), encoding, "strict")
        if stat.S_ISDIR(status.st_mode):
            yield from _walk(path, root, encoding)
        elif stat.S_ISREG(status.st_mode):
            yield Member(name, status.st_size, status.st_mtime, partial(io.FileIO, path))
        else:
            raise Refused(f"{name!r} is a link or a device, not a file.")


def _encoding_of(names: Iterable[bytes], other: str | None) -> str | None:
    """Return `other` unless all names are UTF-8. One download has zips from Macs and from PCs."""
    try:
        b"/".join(names).decode()
    except UnicodeError:
        return other
    return None


def _decode(name: bytes, encoding: str | None, errors: str) -> str:
    try:
        return unicodedata.normalize("NFC", name.decode(encoding or "utf-8", errors))
    except UnicodeError as error:
        raise Refused(
            f"The file name {name.decode('ascii', 'replace')!r} is not {encoding or 'UTF-8'}. "
            "Name its encoding with --encoding, such as gbk, shift_jis or cp437."
        ) from error
    except LookupError as error:
        raise Refused(f"--encoding {encoding} is not a known encoding.") from error


def within(limit: Limit, members: Iterable[Member]) -> list[Member]:
    listed, size = [], 0
    for member in members:
        listed.append(member)
        size += member.size
        if size > limit.size:
            raise Refused(f"The archive unpacks to more than the limit of {limit.size // MB:,} MB.")
        if len(listed) > limit.files:
            raise Refused(f"The archive holds more than the limit of {limit.files:,} files.")
    return listed
