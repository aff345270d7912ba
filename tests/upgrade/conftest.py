import tarfile
from pathlib import Path

import pytest

from classroom import Classroom


@pytest.fixture(scope="session")
def unpack(tmp_path_factory):
    """Return a function that gives a fresh copy of the course that a release made and graded."""

    def copy(release="0.1.0"):
        top = tmp_path_factory.mktemp("old")
        with tarfile.open(Path(__file__).with_name(f"course-{release}.tar.xz")) as packed:
            packed.extractall(top, filter="data")
        return Classroom(top / "course")

    return copy


@pytest.fixture
def old(unpack, monkeypatch):
    room = unpack()
    monkeypatch.chdir(room.root)
    return room
