"""Each one-file notebook in a real kernel, in an empty folder, without marginlab."""

import json
import os
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from classroom import PS1, cell, find, place
from marginlab.publish import one_file
from workflow.jupyter import PATIENCE, printed, run_all
from workflow.released import ASSIGNMENTS, released

KIT = "marginlab-kit"
ABSENT = "marginlab", "maxmargin", "nbgrader", "marginkit"
# Colab's own versions, with those of their dependencies that today's have dropped.
COLAB = "ipython==7.34.0 ipykernel==6.17.1 ipywidgets==7.7.1"
COLAB += " backcall decorator pickleshare ipython-genutils nest-asyncio"


def without(*modules):
    code = f"import sys; sys.modules.update(dict.fromkeys({modules}))"
    return cell(code) | {"id": f"without-{modules[0]}"}


def blank_and_solved(room, name):
    room = released(room, name)
    assignment = room.assignment
    if name == PS1:
        packed = assignment.outbox(".ipynb").read_bytes()
    else:
        packed = one_file.build(assignment, assignment.path("release"), assignment.notebook)
    blank, solved = json.loads(packed), room.solved()
    solved["cells"].insert(place(blank, KIT), find(blank, KIT))
    for notebook in blank, solved:
        notebook["cells"].insert(0, without(*ABSENT))
    return blank, solved


def runs_cleanly(notebook, folder, **environment):
    """Returns, for each picture cell, whether it drew."""
    folder.mkdir()
    ran = run_all(notebook, folder, **environment).cells
    outputs = [output for one in ran for output in one.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert not list(folder.iterdir())
    pictures = [one for one in ran if "picture" in one.metadata.get("tags", ())]
    pictures = [one for one in pictures if one.id != "summary"]
    return {p.id: any("image/png" in o.get("data", {}) for o in p.outputs) for p in pictures}


def test_a_solved_one_draws_everything(room, tmp_path):
    drawn = runs_cleanly(blank_and_solved(room, PS1)[1], tmp_path / "empty")
    assert set(drawn.values()) == {True}


def test_a_missing_package_is_one_line_and_other_errors_stay_as_they_are(room, tmp_path):
    blank, _ = blank_and_solved(room, "ps3-experiments")
    later = ["X48", "del sys.modules['clarabel']", "X48", "import no_such_module"]
    cells = [without(*ABSENT, "clarabel"), find(blank, KIT), find(blank, "setup")]
    cells += [cell(code) | {"id": f"later-{at}"} for at, code in enumerate(later)]
    notebook = nbformat.reads(json.dumps(blank | {"cells": cells}), as_version=4)
    ran = NotebookClient(notebook, timeout=PATIENCE, allow_errors=True).execute(cwd=str(tmp_path))
    _, kit, setup, follows, _, once_installed, their_own = ran.cells
    assert not kit.outputs
    for (error,) in setup.outputs, follows.outputs:
        (line,) = error.traceback
        assert "Run `%pip install clarabel` in a new cell" in line
    assert once_installed.outputs[0].ename == "NameError"
    assert their_own.outputs[0].ename == "ModuleNotFoundError"


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    """A folder of packages, to come ahead of ours on the path."""
    folder = tmp_path_factory.mktemp("colab")
    options = "--quiet", "--no-deps", "--no-compile", f"--target={folder}"
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *COLAB.split()], check=True)
    return folder


@pytest.mark.sweep
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_run_all_with_colabs_versions(name, room, colab, tmp_path):
    blank, solved = blank_and_solved(room, name)
    path = os.pathsep.join([str(colab), os.environ["PYTHONPATH"]])
    probe = cell("import IPython; print(IPython.__version__)") | {"id": "probe"}
    ran = run_all(blank | {"cells": [probe]}, tmp_path, PYTHONPATH=path)
    assert printed(ran.cells[0]) == "7.34.0\n"
    runs_cleanly(blank, tmp_path / "blank", PYTHONPATH=path)
    assert set(runs_cleanly(solved, tmp_path / "solved", PYTHONPATH=path).values()) == {True}
