"""Real nbgrader commands, kernels and servers, for the tests to drive."""

import json
import os
import re
import secrets
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
import psutil
from nbclient import NotebookClient

from workflow import forks

PATIENCE = 90  # seconds; only a failing test waits this long

OFFLINE = (
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
)
SETTINGS = {
    "apputils-extension/notification": {"checkForUpdates": False, "fetchNews": "false"},
    "extensionmanager-extension/plugin": {"enabled": False},
    # By default only the cells in view are in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


def nbgrader(folder, *arguments, status=0):
    """Runs a command that has to end with this status, and returns what it printed."""
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as log:
        process = forks.start(folder, ["nbgrader", *arguments], Path(log.name))
        _end(process, PATIENCE)
        said = log.read()
    assert process.exitcode == status, said
    return said


def run_all(notebook, folder, **environment):
    """The notebook after "Run all" in a fresh kernel. A cell that raises fails the test."""
    notebook = nbformat.reads(json.dumps(notebook), as_version=4)
    client = NotebookClient(notebook, timeout=PATIENCE, startup_timeout=PATIENCE)
    return client.execute(cwd=str(folder), env=os.environ | environment)


def printed(cell):
    """What a cell printed, and the plain text of what it showed as HTML."""
    outputs = cell.get("outputs", [])
    shown = [one["data"]["text/plain"] for one in outputs if "text/html" in one.get("data", {})]
    return "".join([*(output.get("text", "") for output in outputs), *shown])


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    url: str
    token: str

    def open(self, page, path):
        # The formgrader would take the token, and then set its cookie for that page alone.
        assert page.request.get(f"{self.url}api/status?token={self.token}").ok
        page.goto(self.url + path)


@contextmanager
def serving(folder, log):
    for plugin, settings in SETTINGS.items():
        path = Path(os.environ["JUPYTERLAB_SETTINGS_DIR"], "@jupyterlab", plugin)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".jupyterlab-settings").write_text(json.dumps(settings))
    token = secrets.token_hex()
    options = "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", *OFFLINE
    # The language servers' extension would search the whole system for them.
    options += ("--LanguageServerManager.autodetect=False",)
    process = forks.start(folder, ["jupyterlab", *options], log, JUPYTER_TOKEN=token)

    def address():
        assert process.is_alive(), "the server has ended"
        found = re.search(r"(?s)is running at.*?(http://127.0.0.1:\d+/)", log.read_text("utf-8"))
        return found and found[1]

    try:
        yield Server(psutil.Process(process.pid), until(address, "the server to listen"), token)
    finally:
        _stop(process)
        print(log.read_text("utf-8"))  # pytest shows it if the test has failed


def _stop(server):
    with suppress(psutil.NoSuchProcess):
        family = psutil.Process(server.pid).children(recursive=True)
        server.terminate()
        _end(server, 30)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _end(process, seconds):
    """Waits for a process to end, and kills it if it takes longer than this."""
    process.join(seconds)
    if process.is_alive():
        process.kill()
        process.join()
