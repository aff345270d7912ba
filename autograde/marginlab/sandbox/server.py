"""Loads the libraries once, then forks one child at a time, and clears up after each.

When the judge goes away, however that happens, the server ends its child and removes the scratch.
"""

import gc
import os
import resource
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.metadata import PackageNotFoundError
from itertools import pairwise
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from pathlib import Path
from typing import NoReturn

import psutil

from marginlab.course.limits import MB, Limits
from marginlab.errors import CannotConfine, Refused

from . import allowed, confine, figures
from .child import Child
from .environment import FOLDER_PREFIX
from .process import Setup
from .shell import Notebook

OPEN_FILES, LAST_DESCRIPTOR = 64, 4096


def main(descriptor: int) -> None:
    judge = Connection(descriptor)
    folder = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX)).resolve()
    try:
        (folder / "scratch").mkdir()
        _serve(judge, judge.recv(), folder / "scratch")
    except Refused as refusal:
        with suppress(ConnectionError):  # another job was refused first, and the command has ended
            judge.send(refusal)
    except (EOFError, ConnectionError):
        pass
    finally:
        _empty(folder)
        folder.rmdir()
    os._exit(0)


def _serve(judge: Connection, setup: Setup, scratch: Path) -> None:
    try:
        packages = allowed.packages(setup.requirements)
    except PackageNotFoundError as error:
        raise Refused(f"The assignment needs {error.name}, which is not installed.") from None
    enter = _confinement(setup, packages, scratch)
    os.environ.update(MPLBACKEND=figures.BACKEND, NBGRADER_EXECUTION="autograde")
    notebook = Notebook(home=scratch)
    size = psutil.Process().memory_info
    modules = allowed.module_names(packages)
    allowed.ImportGate(modules, ", ".join(setup.requirements), scratch).install()
    for module in setup.preload:
        with suppress(Exception):  # the model answers' run will show whether it matters
            import_module(module)
    notebook.warm_up()
    _empty(scratch)
    gc.freeze()  # or each child's collector would touch, and so copy, every page
    judge.send(scratch)
    while True:
        channel, memory = recv_handle(judge), size().vms
        if not (pid := os.fork()):
            _become_child(channel, notebook, setup.limits, scratch, memory, enter)
        try:
            os.close(channel)
            judge.send(pid)
            judge.recv()  # the word to end it
        finally:
            os.kill(pid, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        _empty(scratch)
        judge.send(status)


def _confinement(setup: Setup, packages: set[Path], scratch: Path) -> Callable[[], list[int]]:
    if not setup.limits.confined:
        return lambda: []
    try:
        return confine.prepare(allowed.readable(packages, setup.course), scratch)
    except Exception as error:  # each library has its own
        raise CannotConfine(str(getattr(error, "reason", None) or error)) from None


def _become_child(
    channel: int,
    notebook: Notebook,
    limits: Limits,
    scratch: Path,
    memory: int,
    enter: Callable[[], list[int]],
) -> NoReturn:
    try:
        os.chdir(scratch)
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), LOGNAME="student")
        tempfile.tempdir = str(scratch)
        ceilings = {resource.RLIMIT_FSIZE: limits.scratch_mb * MB + 1, resource.RLIMIT_CORE: 0}
        ceilings |= {resource.RLIMIT_AS: memory + limits.memory_mb * MB}
        for kind, ceiling in {**ceilings, resource.RLIMIT_NOFILE: OPEN_FILES}.items():
            with suppress(ValueError):  # the system's own is lower, or macOS has none
                resource.setrlimit(kind, (int(ceiling), int(ceiling)))
        kept = sorted([2, channel, *enter(), LAST_DESCRIPTOR])
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        for below, above in pairwise(kept):
            os.closerange(below + 1, above)
        Child(channel, notebook, limits).serve()
    finally:
        os._exit(1)


def _empty(folder: Path) -> None:
    """The system's tools manage any depth and any permissions, which `shutil.rmtree` does not."""
    if any(folder.iterdir()):
        script = "chmod -R u+rwx .; find . -mindepth 1 -delete"
        subprocess.run(["/bin/sh", "-c", script], cwd=folder, stderr=subprocess.DEVNULL, check=True)
