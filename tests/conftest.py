import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from marginlab.startup import skip_unused_imports

skip_unused_imports()

from classroom import Classroom  # noqa: E402
from marginlab import cli  # noqa: E402
from marginlab.course import secret  # noqa: E402
from marginlab.course.limits import Limits  # noqa: E402
from marginlab.errors import CannotConfine  # noqa: E402
from marginlab.sandbox.process import Sandbox, Setup  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@cache
def why_unconfined():
    with tempfile.TemporaryDirectory() as course:
        sandbox = Sandbox(Setup(Path(course), Limits(), ("numpy",), ()))
        try:
            sandbox.start(None, {})
        except CannotConfine as error:
            return f"this system cannot confine: {error.args[0]}"
        finally:
            sandbox.close()
    return None


@pytest.fixture(scope="session")
def confinement():
    if reason := why_unconfined():
        pytest.skip(reason)


def new_course(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("template") / "course")
    assert cli.main(["init", str(room.root)]) == 0
    (room.root / secret.FILE).write_text("a secret for the tests")
    if why_unconfined():
        room.configure("c.Limits.confined = False")
    return room


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A course with ps1 generated. Tests that change anything take `room`, a copy."""
    room = new_course(tmp_path_factory)
    assert room.run("generate") == 0
    return room


@pytest.fixture(scope="session")
def new_room(template, tmp_path_factory):
    return lambda: template.copy(tmp_path_factory.mktemp("room") / "course")


@pytest.fixture
def room(new_room):
    return new_room()


@pytest.fixture(scope="session")
def short_template(tmp_path_factory):
    """A course with only a short ps1. It is generated and graded in half of the time."""
    room = new_course(tmp_path_factory)
    room.shorten()
    assert room.run("generate") == 0
    return room


@pytest.fixture(scope="session")
def new_short_room(short_template, tmp_path_factory):
    return lambda: short_template.copy(tmp_path_factory.mktemp("room") / "course")


@pytest.fixture
def short_room(new_short_room):
    return new_short_room()


@pytest.fixture(scope="session")
def graded_template(new_short_room):
    room = new_short_room()
    room.hand_in("a")
    room.run("grade")
    return room


@pytest.fixture
def graded_room(graded_template, tmp_path_factory):
    """The short course, in which the judge has graded the right answers of the student "a"."""
    return graded_template.copy(tmp_path_factory.mktemp("room") / "course")
