"""However a run ends, the next one ends with the gradebook of an undisturbed run."""

import os
import resource
import signal
import time
from contextlib import suppress

import psutil
import pytest

STUDENTS = 10


@pytest.fixture
def room(short_room):
    return short_room


def enrol(room):
    for number in range(STUDENTS):
        slow = "import time; time.sleep(0.1)\n"
        answer = f"{slow}def band_width(w):\n    return {number % 3} / np.linalg.norm(w)"
        room.hand_in(f"s{number}", room.solved(band_width=answer))
    return room


def snapshot(room):
    files = (path for path in (room.root / "submitted").rglob("*"))
    return {path: (path.stat().st_mtime_ns, path.stat().st_mode) for path in files}


def outcome(room):
    results = sorted(room.root.glob("autograded/*/*/result.json"))
    return room.exported(), [path.read_text() for path in results]


def grade(room, **options):
    return room.start("marginlab", "grade", room.name, "--jobs", "2", **options)


def heed_ctrl_c():
    """A shell that runs the tests in the background makes them and their children ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def until_some_are_graded(room, process):
    while len(list(room.root.glob("autograded/*/*/result.json"))) < 2:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)
    return psutil.Process(process.pid).children(recursive=True)


def are_gone(processes):
    def lives(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(lives, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not any(map(lives, processes))


@pytest.fixture(scope="module")
def undisturbed(new_short_room):
    room = enrol(new_short_room())
    room.run("grade")
    return outcome(room)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_killed_or_interrupted(room, undisturbed, how, tmp_path):
    before = snapshot(enrol(room))
    env = os.environ | {"TMPDIR": str(tmp_path)}
    process = grade(room, env=env, start_new_session=True, preexec_fn=heed_ctrl_c)
    family = until_some_are_graded(room, process)
    os.killpg(process.pid, how)
    said = process.communicate()[0]
    assert "Traceback" not in said
    assert how == signal.SIGKILL or (process.returncode, "stopped" in said) == (2, True)
    assert are_gone(family)
    assert not list(tmp_path.iterdir())
    room.run("grade", "--jobs", "3")
    assert outcome(room) == undisturbed
    assert snapshot(room) == before


def test_its_processes_killed_from_outside_cost_no_marks(room, undisturbed, tmp_path):
    process = grade(enrol(room), env=os.environ | {"TMPDIR": str(tmp_path)})
    for victim in reversed(until_some_are_graded(room, process)[1:]):
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    process.communicate()
    room.run("grade")
    assert outcome(room) == undisturbed


def test_no_room_on_the_disk(room, undisturbed):
    room.hand_in("s0")
    room.record("s0")
    size = (room.root / "gradebook.db").stat().st_size

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 8192, size + 8192))

    process = grade(enrol(room), preexec_fn=fill_disk)
    said = process.communicate()[0]
    assert (process.returncode, "Traceback" in said) == (2, False), said
    room.run("grade")
    assert outcome(room) == undisturbed


def test_two_runs_at_once_with_a_marker_beside_them(room, undisturbed):
    runs = grade(enrol(room)), grade(room)
    while not all(run.poll() is not None for run in runs):
        with room.assignment.course.gradebook() as book:
            book.update_or_create_assignment(room.name, duedate=None)
        time.sleep(0.2)
    said = [run.communicate()[0] for run in runs]
    assert sorted(f": {STUDENTS} graded" in text for text in said) == [False, True], said
    assert outcome(room) == undisturbed
