"""Starts programs as `python -m` does, but imports nbgrader only once for all of them.

The import takes longer than most of nbgrader's commands. So each program is a fork of one process,
which has loaded nbgrader and nothing of marginlab.
"""

import atexit
import multiprocessing
import os
import runpy
import sys

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["nbgrader.apps"])


def start(folder, command, log, **environment):
    """Returns the process. `command` is a module and its arguments, and it prints to `log`."""
    log.write_text("")
    facts = str(folder), [*map(str, command)], log, os.environ | environment
    process = FORKS.Process(target=_become, args=facts)
    process.start()
    return process


def _become(folder, command, log, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream in 1, 2:
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    sys.path.insert(0, folder)
    sys.argv[:] = command
    try:
        runpy.run_module(command[0], run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # a fork would end without them
