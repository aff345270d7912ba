"""The hub's exchange: with nbgrader's commands, and as three Unix users."""

import json
import logging
import multiprocessing
import os
import pwd
import shutil
import tempfile
import traceback
from dataclasses import dataclass
from pathlib import Path

import pytest
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from traitlets.config import Config

import marginlab
from classroom import PS1, WRITTEN
from marginlab.course.folders import Course
from marginlab.marks.gradebook import Book
from workflow.jupyter import nbgrader

UIDS = {"instructor": 61000, "ada": 61001, "ben": 61002}
EVERYONE = 61000  # the group of all three, as on a hub whose users share one


@pytest.fixture
def room(short_room):
    return short_room


def test_feedback_is_current_and_shows_in_each_students_list(room, home, tmp_path):
    nbgrader(room.root, "release_assignment", PS1)
    hub = Hub(home, room.assignment.course.config.Exchange.root, room.root)
    hub.student("FetchAssignment", "ada")
    (home / PS1 / "margins.ipynb").rename(home / PS1 / "mine.ipynb")
    for name in "Untitled.ipynb", "draft.ipynb":
        (home / PS1 / name).write_text("{}")
    for student in "ada", "mailed":
        hub.student("Submit", student)
    mailed = room.hand_in("mailed") / "margins.ipynb"
    said = nbgrader(room.root, "collect", PS1, "--update")
    assert "did not come through the hub" in said
    assert json.loads(mailed.read_bytes()) == room.solved()

    (room.assignment.path("submitted", "ada") / "draft.ipynb").unlink()
    for student in "ada", "mailed":
        room.record(student)
        room.mark_written(student)
    room.hand_in("ungraded")
    room.feedback("ada")
    room.mark("ada", WRITTEN[0], 0.5)
    said = nbgrader(room.root, "release_feedback", PS1)
    assert "mailed did not submit through the hub" in said
    assert "ungraded: nothing is released" in said
    (listed,) = hub.student("List", "ada", cached=True)
    assert listed["submissions"][0]["has_exchange_feedback"]
    hub.student("FetchFeedback", "ada")
    (page,) = home.glob(f"{PS1}/feedback/*/mine.html")
    assert ">29.5</span> of 30" in page.read_text("utf-8")


@dataclass
class Hub:
    """nbgrader's exchange in this process, with the settings of a student or of the course."""

    home: Path
    exchange: str
    course: Path

    def student(self, action, name, **options):
        places = {"root": self.exchange, "assignment_dir": str(self.home)}
        config = Config({"Exchange": places | {"cache": str(self.home / "cache")}})
        folders = CourseDirectory(course_id=self.course.name, student_id=name, root=str(self.home))
        return self._run(action, config, folders, options)

    def instructor(self, action, **options):
        course = Course.open(self.course)
        return self._run(action, course.config, course.folders, options)

    def _run(self, action, config, folders, options):
        folders.assignment_id = PS1
        parts = {"coursedir": folders, "authenticator": Authenticator(config=config)}
        log = logging.getLogger("exchange")
        return getattr(ExchangeFactory(config=config), action)(**parts, **options, log=log).start()


def as_user(name, function, *arguments, umask=0o022, **options):
    """Returns what a function returns in a fork of this process that is only that user.

    This Python may lie where they cannot start it, so everything has to be imported already.
    """
    ours, theirs = multiprocessing.Pipe()

    def run():
        names = {uid: name for name, uid in UIDS.items()}  # they have no accounts
        pwd.getpwuid = lambda uid: pwd.struct_passwd((names[uid], "", uid, EVERYONE, "", "/", ""))
        os.setgroups([])
        os.setgid(EVERYONE)
        os.setuid(UIDS[name])
        os.umask(umask)
        try:
            theirs.send((function(*arguments, **options), None))
        except Exception:
            theirs.send((None, traceback.format_exc()))

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    theirs.close()
    value, error = ours.recv()
    process.join()
    assert error is None, error
    return value


def give(folder, name):
    for path in folder, *folder.rglob("*"):
        os.lchown(path, UIDS[name], EVERYONE)


def readable(folder, known):
    """All the bytes that this user can find below `folder`, or open at a path in `known`."""
    paths = [Path(top, name) for top, _, names in os.walk(folder) for name in names]
    return b"".join(path.read_bytes() for path in [*paths, *known] if os.access(path, os.R_OK))


@pytest.fixture
def machine(monkeypatch):
    """A folder that every user can enter, which pytest's own are not."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as other users")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for name in "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "HOME":
            monkeypatch.setenv(name, folder)
        monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
        monkeypatch.chdir(folder)
        if not as_user("instructor", os.access, marginlab.__file__, os.R_OK):
            pytest.skip("other users cannot read this installation of marginlab")
        yield Path(folder)


def test_neither_student_can_read_the_others_work_or_feedback(short_template, machine):
    import marginlab.plugins.exchange  # noqa: F401

    (exchange := machine / "exchange").mkdir()
    exchange.chmod(0o1777)
    room = short_template.copy(machine / "instructor/course")
    room.configure(f"c.Exchange.root = {str(exchange)!r}")
    hubs = {name: Hub(machine / name, str(exchange), room.root) for name in UIDS}
    students = "ada", "ben"
    for name, hub in hubs.items():
        hub.home.mkdir(exist_ok=True)
        hub.home.chmod(0o700 if name in students else 0o755)
        give(hub.home, name)
    give(exchange, "instructor")
    Book(room.assignment)  # for what it imports

    def instructor(action):
        as_user("instructor", hubs["instructor"].instructor, action, umask=0o077)

    def student(name, action, **options):
        return as_user(name, hubs[name].student, action, "*", **options)

    instructor("ReleaseAssignment")
    for name in students:
        student(name, "FetchAssignment")
        work = json.dumps(room.solved(**{WRITTEN[0]: f"The words of {name}."}))
        as_user(name, (machine / name / PS1 / "margins.ipynb").write_text, work)
        student(name, "Submit")
    instructor("Collect")
    # The judge is a new Python, which only root may be able to start.
    assert room.run("grade") == 1
    for name in students:
        room.mark(name, WRITTEN[0], 1, f"A comment for {name}.")
    give(room.root, "instructor")
    instructor("ReleaseFeedback")

    # The course's paths are easy to guess, so it is not enough that they cannot be listed.
    course = [path for path in room.root.rglob("*") if path.is_file()]
    for name, other in students, students[::-1]:
        student(name, "FetchFeedback")
        seen = as_user(name, readable, machine, course)
        for private in "The words of {}.", "A comment for {}.":
            assert private.format(name).encode() in seen
            assert private.format(other).encode() not in seen
        assert b"BEGIN HIDDEN TESTS" not in seen

    # `collect` has the instructor's rights, and must not lend them to a link.
    (submission,) = exchange.glob("course/inbound/ben+*")
    link = submission / "notes.txt"
    as_user("ben", link.symlink_to, room.assignment.path("submitted", "ada") / "margins.ipynb")
    shutil.rmtree(room.assignment.path("submitted", "ben"))
    instructor("Collect")
    assert room.assignment.students() == ["ada"]
