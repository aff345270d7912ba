import shutil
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


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A course with ps1 generated. Tests that change anything take `room`, a copy."""
    room = Classroom(tmp_path_factory.mktemp("template") / "course")
    assert cli.main(["init", str(room.root)]) == 0
    (room.root / secret.FILE).write_text("a secret for the tests")
    if why_unconfined():
        room.configure("c.Limits.confined = False")
    assert room.run("generate") == 0
    return room


@pytest.fixture(scope="session")
def new_room(template, tmp_path_factory):
    def copy():
        return Classroom(shutil.copytree(template.root, tmp_path_factory.mktemp("room") / "course"))

    return copy


@pytest.fixture
def room(new_room):
    return new_room()
