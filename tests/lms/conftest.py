"""A course folder to collect into, and downloads of simulated students."""

import io
import itertools
import warnings
import zipfile
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

import pytest

from marginlab.lms import collect


def packed(files, *, day=1, names="utf-8"):
    """A zip's bytes. Names in another encoding go unmarked, as Windows writes them."""
    data = io.BytesIO()
    pairs = list(files.items() if isinstance(files, dict) else files)
    raw = {f"@{i}".ljust(len(name.encode(names)), "@"): name for i, (name, _) in enumerate(pairs)}
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(data, "w") as archive:
        for stand_in, (name, content) in zip(raw, pairs, strict=True):
            info = zipfile.ZipInfo(name if names == "utf-8" else stand_in, (2027, 1, day, 9, 0, 0))
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    result = data.getvalue()
    for stand_in, name in raw.items() if names != "utf-8" else ():
        result = result.replace(stand_in.encode(), name.encode(names))
    return result


@dataclass(frozen=True)
class Course:
    root: Path

    def folder(self, student):
        return self.root / "submitted" / student / "ps1"

    def attempts(self, student):
        return self.root / "attempts" / student / "ps1"

    def collect(self, download, *, zone=UTC, encoding=None, reader=None, **packing):
        if not isinstance(download, Path):
            data = download if isinstance(download, bytes) else packed(download, **packing)
            download = self.root.with_suffix(".zip")
            download.write_bytes(data)
        return collect(
            download, self.folder, self.attempts, zone=zone, encoding=encoding, reader=reader
        )

    def work(self, student):
        """The student's own files in the folder that counts."""
        files = self.tree(self.folder(student))
        return {name: files[name] for name in files.keys() - {"receipt.json", "timestamp.txt"}}

    def kept(self, student):
        return sorted(path.read_text() for path in self.attempts(student).rglob("*.ipynb"))

    def tree(self, folder=None):
        folder = folder or self.root
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_text("latin-1") for path in files}


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    root, numbers = tmp_path_factory.mktemp("courses"), itertools.count()
    return lambda: Course(root / f"course-{next(numbers)}")


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session", name="packed")
def packed_fixture():
    return packed
