import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from classroom import PATH
from workflow.jupyter import PATIENCE, serving

# The first is Chromium without its window, and opens a page in a fifth of the time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
NO_LOOKUPS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def pytest_collection_modifyitems(items):
    """Start with these tests. They are the longest, and one at the end would leave a core idle."""
    items.sort(key=lambda item: Path(__file__).parent not in item.path.parents)


@pytest.fixture(autouse=True)
def own_jupyter_folders(tmp_path, monkeypatch):
    """The developer's own kernels, settings and exchange neither count nor change."""
    for name in (
        *("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"),
        *("JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"),
    ):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(name, str(tmp_path / name))
    for name in "JUPYTER_PATH", "JUPYTER_CONFIG_PATH", "MPLBACKEND":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", PATH)


@pytest.fixture(autouse=True, scope="module")
def quick_start(tmp_path_factory):
    """Halves the time that a process takes to import nbgrader; see marginlab.startup."""
    folder = tmp_path_factory.mktemp("shortcut")
    (folder / "rfc3987_syntax.py").write_text("raise ImportError")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield


@pytest.fixture
def home(room, tmp_path):
    """A student's folder, which shares an exchange with the course."""
    home, exchange = tmp_path / "home", tmp_path / "exchange"
    home.mkdir()
    exchange.mkdir()
    root = f"c.Exchange.root = {str(exchange)!r}"
    room.configure(root)
    course = f"c.CourseDirectory.course_id = {room.assignment.course.folders.course_id!r}"
    (home / "nbgrader_config.py").write_text(f"c = get_config()\n{root}\n{course}\n")
    return home


@pytest.fixture(scope="session")
def chromium():
    if path := next(filter(None, map(shutil.which, BROWSERS)), None):
        return path
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"the browser tests need one of these on PATH: {', '.join(BROWSERS)}")


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright runs an event loop in this thread, so it must not outlast a file of tests."""
    options = [NO_LOOKUPS, "--no-proxy-server", "--disable-gpu"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=options)
        expect.set_options(timeout=PATIENCE * 1000)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page with cookies and storage of its own."""
    with browser.new_context(viewport={"width": 1280, "height": 900}, locale="en-US") as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


@pytest.fixture
def serve(chromium, tmp_path):
    """Starts JupyterLab in a folder."""
    with ExitStack() as servers:
        yield lambda folder: servers.enter_context(serving(folder, tmp_path / "server.log"))
