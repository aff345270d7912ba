"""Each hand-out as a student has it: its files, and only the packages that it asks for."""

import re
import shutil

import pytest

from classroom import PS1, cell
from workflow.jupyter import printed, run_all
from workflow.released import ASSIGNMENTS, released

ABSENT = {"marginlab", "maxmargin", "nbgrader", "ipywidgets"}
ONLY_IF_REQUIRED = {"clarabel", "scipy", "sklearn"}
NOT_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
LAPTOP = """
import codecs, locale, pathlib, sys
sys.modules.update(dict.fromkeys({absent}))
import marginkit
assert pathlib.Path(marginkit.__file__).resolve().parents[1] == pathlib.Path.cwd()
assert codecs.lookup(locale.getpreferredencoding()).name != "utf-8"
"""


def has_picture(ran):
    return any("image/png" in output.get("data", {}) for output in ran.outputs)


def on_a_laptop(room, notebook, downloads):
    """Pairs each of the hand-out's cells with what it has become."""
    assignment, folder = room.assignment, downloads / room.name
    if room.name == PS1:
        shutil.unpack_archive(assignment.outbox(".zip"), downloads)
    else:
        shutil.copytree(assignment.path("release"), folder, dirs_exist_ok=True)
    required = re.findall(r"(?m)^\w+", (folder / "requirements.txt").read_text("utf-8"))
    absent = sorted(ABSENT | ONLY_IF_REQUIRED.difference(required))
    first = cell(LAPTOP.format(absent=absent)) | {"id": "laptop"}
    ran = run_all(notebook | {"cells": [first, *notebook["cells"]]}, folder, **NOT_UTF8).cells[1:]
    outputs = [output for one in ran for output in one.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    return list(zip(assignment.plan.handout, ran, strict=True))


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_run_all_is_calm_at_first_and_draws_everything_once_solved(name, room, tmp_path):
    room = released(room, name)

    *cells, (_, summary) = on_a_laptop(room, room.assignment.handout, tmp_path)
    checks = [printed(ran) for planned, ran in cells if planned.is_test]
    assert [said for said in checks if "not attempted yet" not in said] == []
    for planned, ran in cells:
        if planned.picture and not has_picture(ran):
            assert re.fullmatch(
                r"This picture waits for .*(not done|answer in `\w+`)\.\n", printed(ran)
            )
    assert "\nFunctions: 0 of " in printed(summary)
    assert printed(summary).count("not attempted yet") == len(checks)

    *cells, (_, summary) = on_a_laptop(room, room.solved(), tmp_path)
    checks = [printed(ran) for planned, ran in cells if planned.is_test]
    assert [said for said in checks if not said.startswith(("✓", "◇"))] == []
    assert len(re.findall("(?m)^[✓◇]", printed(summary))) == len(checks)
    assert printed(summary).count("✎") == sum(planned.is_manual for planned, _ in cells)
    drawn = {planned.id: has_picture(ran) for planned, ran in cells if planned.picture}
    assert drawn
    assert [id for id in drawn if not drawn[id]] == []
