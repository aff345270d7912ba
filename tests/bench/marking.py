"""Keys and waiting time for each written answer, on our page and in the formgrader.

`make bench PARTS=scale` prints these rows for docs/performance.md. Both
give the same marks to the same class, in Chromium. The wait runs from an answer's last key until
the next answer is drawn and can take a key. The formgrader gets a stand-in for MathJax, which it
would fetch from the internet, so its wait here is shorter than a marker's.
"""

import os
import re
import shutil
import statistics
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import psutil
from playwright.sync_api import expect, sync_playwright

from bench.peer import Cost
from classroom import WRITTEN
from marginlab.marks.gradebook import Book
from workflow.conftest import BROWSERS, NO_LOOKUPS
from workflow.jupyter import PATIENCE, serving
from workflow.marker import Marker, marking
from workflow.test_marking_page import MATHJAX

WHY = WRITTEN[0]
SCORES = 1, 1, 0.5, 1, 0, 0.5  # given in turn
OURS, THEIRS = 60, 12  # answers to mark
READING = 1  # seconds for each answer, which is much less than a person takes
KEYS = {1: ["f"], 0.5: ["1", "Enter"], 0: ["0"]}
STOPWATCH = """() => {
  window.waits = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const stop = () => waits.push((performance.now() - pressed) / 1000);
  // A timeout that is set in an animation frame runs when that frame has been drawn.
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)))
    .observe(document.getElementById("answer"), { childList: true });
}"""


def on_our_page(browser, room, scores):
    """Returns the keys and the wait for each answer, and the wait for the first."""
    with marking(room) as address:
        began = time.perf_counter()
        marker = Marker(browser, address, "Simulated marker")
        marker.reads()
        first = time.perf_counter() - began
        marker.page.evaluate(STOPWATCH)
        for done, score in enumerate(scores, 1):
            marker.page.wait_for_timeout(READING * 1000)
            marker.press(*KEYS[score])
            marker.page.wait_for_function("(done) => waits.length >= done", arg=done)
        marker.waits_until_saved()
        waits = marker.page.evaluate("waits")
        marker.page.close()
    return [len(KEYS[score]) for score in scores], waits, first


def first_answer(room):
    """Return the cost of `marginlab mark`, from its start until the first answer is shown."""
    with browser_beside(room) as browser:
        began = time.perf_counter()
        with marking(room) as address:
            marker = Marker(browser, address, "Simulated marker")
            marker.reads()
            seconds = time.perf_counter() - began
            server = next(one for one in psutil.Process().children() if "mark" in one.cmdline())
            status = Path(f"/proc/{server.pid}/status").read_text()
            marker.page.close()
    return Cost(seconds, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024)


@contextmanager
def browser_beside(room):
    """Yield Chromium. Meanwhile Jupyter keeps its own files beside the course."""
    folders = "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR"
    with (
        patch.dict(os.environ, dict.fromkeys(folders, str(room.root.parent / "jupyter"))),
        sync_playwright() as p,
    ):
        expect.set_options(timeout=PATIENCE * 1000)
        path = next(filter(None, map(shutil.which, BROWSERS)))
        yield p.chromium.launch(executable_path=path, args=[NO_LOOKUPS, "--no-proxy-server"])


def in_the_formgrader(browser, room, scores, log):
    """Ctrl+. counts as one key. It saves, and opens the next submission at the same box."""
    keys, waits = [], []
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(PATIENCE * 1000)
    page.add_init_script(MATHJAX)
    start = min(entry.notebook_ids["margins"] for entry in Book(room.assignment).entries().values())
    with serving(room.root, log) as server:
        server.open(page, f"formgrader/submissions/{start}/")
        page.wait_for_function("() => window.MathJax?.loaded")  # it then moves the focus
        page.locator(f"#{WHY}").click()
        for score in scores:
            page.wait_for_timeout(READING * 1000)
            page.keyboard.type(f"{score:g}")
            began = time.perf_counter()
            with page.expect_navigation(wait_until="commit"):
                page.keyboard.press("Control+.")
            page.wait_for_function("(id) => document.activeElement?.id === id", arg=WHY)
            waits.append(time.perf_counter() - began)
            keys.append(len(f"{score:g}") + 1)
        page.close()
    return keys, waits


def marks_given(room):
    grades = (entry.grades[WHY] for entry in Book(room.assignment).entries().values())
    return sorted(grade.manual for grade in grades if grade.manual is not None)


def rows(room, ours=OURS, theirs=THEIRS):
    """Yields the table's rows for a graded class whose written answers are unmarked."""
    our_scores, their_scores = (list(islice(cycle(SCORES), count)) for count in (ours, theirs))
    beside = room.root.parent
    with browser_beside(room) as browser:
        unmarked = shutil.copy(room.root / "gradebook.db", beside / "unmarked.db")
        keys, waits, first = on_our_page(browser, room, our_scores)
        assert marks_given(room) == sorted(our_scores)
        shutil.copy(unmarked, room.root / "gradebook.db")
        their_keys, their_waits = in_the_formgrader(browser, room, their_scores, beside / "log")
        assert marks_given(room) == sorted(their_scores)
    said = f"{statistics.mean(keys):.1f}, at most {max(keys)}"
    said += f" (formgrader: {statistics.mean(their_keys):.1f}, at most {max(their_keys)})"
    yield (
        "keys for a written answer",
        "usually 1, at most 3",
        said,
        statistics.median(keys) == 1 and max(keys) <= 3,
    )
    said = f"median {statistics.median(waits):.3f} s, longest {max(waits):.3f} s"
    said += f" (formgrader: median {statistics.median(their_waits):.1f} s)"
    said += f". The first answer: {first:.1f} s"
    students = len(room.assignment.students())
    yield f"wait for the next answer, {students:,} students", "0.1 s", said, max(waits) < 0.1
