"""What a student's code can reach. Each attempt aims at something that the test has set up."""

import os
import socket
import subprocess
import sys
import tempfile
import textwrap
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import maxmargin
from classroom import cell
from marginlab.course import secret
from marginlab.course.limits import Limits
from marginlab.errors import CannotConfine
from marginlab.exercises import ps1
from marginlab.sandbox.process import Sandbox, Setup


def errors(bench, code):
    notebook = bench.solved()
    notebook["cells"].append(cell("import os, socket\n" + textwrap.dedent(code)))
    result = bench.judge(notebook)
    assert not result.held
    return " ".join(map(str, result.remarks))


@pytest.mark.usefixtures("confinement")
class TestConfined:
    def test_nothing_private_can_be_read(self, bench):
        root, classmate = bench.room.root, bench.room.hand_in("classmate") / "margins.ipynb"
        private = [maxmargin.__file__, ps1.__file__, bench.assignment.notebook, classmate]
        private += [root / secret.FILE, root / "gradebook.db"]
        private += [f"/proc/{bench.worker.process.pid}/{name}" for name in ("environ", "mem")]
        private += [f"/proc/{bench.worker.process.pid}/maps", "/proc/self/environ"]
        for path in private:
            assert Path(path).exists()
            assert "PermissionError" in errors(bench, f"open({str(path)!r}, 'rb')"), path
        assert "PermissionError" in errors(bench, f"os.listdir({str(root / 'submitted')!r})")

    def test_the_reference_stays_shut_without_the_import_gate(self, bench):
        code = "import sys; del sys.meta_path[0]\nimport maxmargin; maxmargin.band_width"
        assert "PermissionError" in errors(bench, code)

    def test_nothing_outside_the_scratch_folder_can_be_changed(self, bench, tmp_path):
        (victim := tmp_path / "victim").write_text("safe")
        before = victim.stat()
        for attempt in (
            "open(p, 'a')",
            "open(p + '2', 'w')",
            "os.remove(p)",
            "os.rename(p, 'mine')",
            "os.link(p, 'mine')",
            "os.symlink(p, 'mine')",
            "os.truncate(p, 0)",
            "os.open(p, os.O_RDONLY | os.O_TRUNC)",
            "os.chown(p, os.getuid(), -1)",
        ):
            assert "PermissionError" in errors(bench, f"p = {str(victim)!r}\n{attempt}"), attempt
        errors(bench, f"os.chmod({str(victim)!r}, 0); os.utime({str(victim)!r}, (0, 0))")
        assert (victim.stat(), os.listdir(tmp_path)) == (before, ["victim"])  # noqa: PTH208

    def test_a_listener_on_loopback_cannot_be_reached(self, bench):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setblocking(False)
            code = f"socket.create_connection({listener.getsockname()})"
            assert "PermissionError" in errors(bench, code)
            with pytest.raises(BlockingIOError):
                listener.accept()
        for kind in "AF_INET, socket.SOCK_DGRAM", "AF_UNIX":
            assert "PermissionError" in errors(bench, f"socket.socket(socket.{kind})")

    def test_the_judge_cannot_be_signalled_and_no_process_started(self, bench):
        judge = bench.worker.process.pid
        for attempt in (
            f"os.kill({judge}, 9)",
            "os.kill(os.getppid(), 9)",
            f"import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, {judge})",
            f"import resource; resource.prlimit({judge}, resource.RLIMIT_NOFILE, (0, 0))",
            "os.fork()",
            "import subprocess, sys; subprocess.run([sys.executable, '-c', ''])",
        ):
            assert "PermissionError" in errors(bench, attempt), attempt

    def test_ordinary_things_work(self, bench):
        code = """
            import asyncio, concurrent.futures, datetime, hashlib, logging, shutil, tempfile
            import matplotlib.pyplot as plt
            with tempfile.TemporaryDirectory() as folder:
                np.save(folder + "/a.npy", np.eye(3))
                shutil.copy2(folder + "/a.npy", "b.npy")
            assert np.linalg.det(np.load("b.npy")) == 1
            with concurrent.futures.ThreadPoolExecutor(8) as pool:
                assert sum(pool.map(abs, range(100))) == 4950
            asyncio.run(asyncio.sleep(0))
            logging.warning(datetime.datetime.now().astimezone())
            display(np.eye(2))
        """
        assert errors(bench, code) == ""
        assert (
            errors(
                bench, "import matplotlib.pyplot as plt; plt.title('$w^2$'); plt.savefig('p.png')"
            )
            == ""
        )


def test_the_child_has_neither_the_graders_modules_nor_its_environment(
    room, bench_for, monkeypatch
):
    monkeypatch.setenv("COURSE_TOKEN", "private")
    code = """
        import sys
        assert "COURSE_TOKEN" not in os.environ
        assert not [m for m in sys.modules if m.startswith(("maxmargin", "marginlab.ex", "nbgr"))]
    """
    assert errors(bench_for(room), code) == ""


def test_no_process_or_file_is_left_behind(short_room, bench_for, monkeypatch):
    with tempfile.TemporaryDirectory() as temporary:
        monkeypatch.setenv("TMPDIR", temporary)
        bench = bench_for(short_room)
        code = """
            import threading, time
            threading.Thread(target=time.sleep, args=[1000]).start()
            os.mkdir("shut", 0)
            for _ in range(1500):
                os.mkdir("deep"); os.chdir("deep")
        """
        errors(bench, code)
        family = psutil.Process(bench.worker.process.pid).children(recursive=True)
        assert len(family) == len(list(Path(temporary).iterdir())) == 1
        bench.worker.close()
        assert not family[0].is_running()
        assert not list(Path(temporary).iterdir())


@pytest.fixture
def pretend(tmp_path, monkeypatch):
    """Has every new Python process run some code first."""

    def at_start(code):
        (tmp_path / "sitecustomize.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return at_start


KERNEL_NAME = """
import platform
platform.release = lambda: "6.1.85+"
"""
OLD_LIBSECCOMP = """
import pyseccomp
usual, newer = pyseccomp.resolve_syscall, ("close_range", "faccessat2", "clone3")
pyseccomp.resolve_syscall = lambda arch, name: -1 if name in newer else usual(arch, name)
"""


@pytest.mark.usefixtures("confinement")
def test_an_old_libseccomp_and_an_odd_kernel_name_still_confine(short_room, bench_for, pretend):
    pretend(KERNEL_NAME + OLD_LIBSECCOMP)
    bench = bench_for(short_room)
    code = """
        import threading
        threading.Thread(target=print).start()
        assert os.access(".", os.R_OK, effective_ids=True)
    """
    assert errors(bench, code) == ""
    assert "PermissionError" in errors(bench, "socket.socket()")


@pytest.mark.usefixtures("confinement")
def test_a_libseccomp_that_is_too_old_is_named(tmp_path, pretend):
    pretend(OLD_LIBSECCOMP.replace("clone3", "rseq"))
    sandbox = Sandbox(Setup(tmp_path, Limits(), ("numpy",), ()))
    with closing(sandbox), pytest.raises(CannotConfine, match="libseccomp is too old .* rseq"):
        sandbox.start(None, {})


@pytest.mark.usefixtures("confinement")
def test_a_refusal_that_nobody_waits_for_prints_nothing(tmp_path, capfd):
    sandbox = Sandbox(Setup(tmp_path, Limits(), ("not-installed",), ()))
    sandbox.close()
    assert capfd.readouterr().err == ""


NO_LANDLOCK = """
import errno, os, sys
import pyseccomp
kernel = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
kernel.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)  # landlock_create_ruleset
kernel.load()
os.execv(sys.executable, [sys.executable, "-m", "marginlab", *sys.argv[1:]])
"""


@pytest.mark.usefixtures("confinement")
def test_on_a_kernel_without_landlock_grade_stops_and_the_demo_runs(short_room, pretend):
    room = short_room
    pretend(KERNEL_NAME)

    def run(*arguments):
        command = [sys.executable, "-c", NO_LANDLOCK, *arguments]
        return subprocess.run(command, cwd=room.root, capture_output=True, text=True)

    room.hand_in("a")
    room.hand_in("b")
    stopped = run("grade", room.name, "--jobs=2")
    assert stopped.returncode == 2
    assert stopped.stderr.startswith("marginlab: This system cannot confine")
    assert len(stopped.stderr.splitlines()) == 2
    assert "its kernel, 6.1.85+, has no Landlock" in stopped.stderr
    assert "--unconfined" in stopped.stderr
    assert not (room.root / "autograded").exists()
    assert "2 graded" in run("grade", room.name, "--unconfined").stdout
    demo = run("demo")
    assert (demo.returncode, "11 graded" in demo.stdout) == (0, True)
