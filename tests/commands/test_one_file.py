"""The one-file notebook: how it is made, what its first cell does to a folder, and its marks."""

import io
import json
import random
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import chdir
from copy import deepcopy
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI

from classroom import PS1, Classroom, cell, find, place, text
from marginlab.course import kit_cell
from marginlab.course.notebook import cells_of
from marginlab.judge.worker import Worker
from marginlab.publish import one_file

KIT = "marginlab-kit"
# Written out, as notebooks with these lines are in students' hands.
FIRST_RELEASE = """# @title An earlier title { display-mode: "form" }
_marginlab_kit = "UEsDBBQAAAAIAAAAIQ+/=="
_marginlab_kit = __import__("base64").b64decode(_marginlab_kit)
_marginlab_kit = __import__("io").BytesIO(_marginlab_kit)
_marginlab_kit = __import__("zipfile").ZipFile(_marginlab_kit)
exec(_marginlab_kit.read(".start.py"), {"archive": _marginlab_kit})"""
USE = "import tools, marginkit; print(tools.N, open('data/n.txt').read(), marginkit.deep.N)"


@pytest.fixture
def room(short_room):
    return short_room


def handed_out(room):
    return json.loads(room.assignment.outbox(".ipynb").read_bytes())


def carried(notebook):
    with zipfile.ZipFile(io.BytesIO(kit_cell.archive_in(text(find(notebook, KIT))))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def test_it_is_the_release_with_one_folded_cell_more(template):
    notebook, release = handed_out(template), template.assignment.path("release")
    files, kit = carried(notebook), notebook["cells"].pop(place(notebook, KIT))
    assert notebook == template.assignment.handout
    assert kit["metadata"]["cellView"] == "form"
    assert kit["metadata"]["jupyter"] == {"source_hidden": True}
    assert text(kit).startswith("# @title ")
    paths = [path for path in (release / "marginkit").rglob("*") if path.is_file()]
    del files[kit_cell.START]
    assert files == {path.relative_to(release).as_posix(): path.read_bytes() for path in paths}
    assert [path.name for path in release.rglob("*.ipynb")] == ["margins.ipynb"]
    assert kit_cell.NAME not in (release / "margins.ipynb").read_text("utf-8")


def test_the_button_renews_it_and_a_leak_leaves_the_old_one(room):
    def press():
        course = room.assignment.course
        with chdir(room.root):
            return NbGraderAPI(course.folders, config=course.config).generate_assignment(PS1)

    write(room.assignment.path("source"), {"data/梨.csv": "1,2"})
    assert press()["success"]
    before = handed_out(room)
    assert carried(before)["data/梨.csv"] == b"1,2"

    # An instructor's hook runs after the source has been proved.
    room.configure(
        "import pathlib",
        "def leak(assignment, student, notebooks):",
        "    (folder,) = pathlib.Path().glob('.marginlab-*/' + assignment)",
        "    (folder / 'hint.py').write_text('### BEGIN SOLUTION')",
        "c.GenerateAssignment.post_convert_hook = leak",
    )
    result = press()
    assert not result["success"]
    assert "hint.py still has a solution" in result["log"]
    assert handed_out(room) == before
    assert not (room.assignment.path("release") / "hint.py").exists()


def test_a_model_answer_inside_the_archive_is_found(template, tmp_path):
    assignment = template.assignment
    release = shutil.copytree(assignment.path("release"), tmp_path / "release")
    answer = text(find(json.loads(assignment.notebook.read_bytes()), "band_width"))
    write(release, {"marginkit/deep/x.py": answer.replace("SOLUTION", "")})
    with pytest.raises(one_file.Refused, match="deep/x.py holds the model answer of band_width"):
        one_file.build(assignment, release, assignment.notebook)


def test_with_large_files_there_is_only_the_zip(room, capsys):
    room.configure("c.Limits.notebook_mb = 1")
    (room.assignment.path("source") / "big.npy").write_bytes(random.Random(0).randbytes(500_000))
    assert room.run("generate") == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "larger than 0.5 MB" in said
    assert "The largest is big.npy" in said
    assert room.assignment.outbox(".zip").exists()
    assert not room.assignment.outbox(".ipynb").exists()


@pytest.fixture(scope="module")
def first_cell(new_short_room):
    """Makes the first cell of an assignment whose files all hold the number `n`."""
    room = new_short_room()
    shutil.copytree(room.assignment.path("source"), room.root / "source/other")

    def make(n, name=PS1):
        files = {"tools.py": f"N = {n}", "data/n.txt": str(n)}
        files["marginkit/__init__.py"] = "from . import deep"
        files["marginkit/deep/__init__.py"] = f"N = {n}"
        with tempfile.TemporaryDirectory() as release:
            write(Path(release), files | {"margins.ipynb": json.dumps(room.assignment.handout)})
            assignment = Classroom(room.root, name).assignment
            built = one_file.build(assignment, Path(release), assignment.notebook)
        return text(find(json.loads(built), KIT))

    return make


def run_in(folder, *cells):
    """What the cells print in a new Python."""
    command, code = [sys.executable, "-B", "-"], "\n".join(cells)
    done = subprocess.run(command, input=code, cwd=folder, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout


def test_twice_beside_an_older_kit_that_is_already_imported(first_cell, tmp_path):
    write(tmp_path, {"marginkit/__init__.py": "# old"})
    assert run_in(tmp_path, "import marginkit", *[first_cell(1), USE] * 2) == "1 1 1\n" * 2
    assert (tmp_path / "marginkit/__init__.py").read_text() == "# old"


def test_a_new_release_replaces_its_own_files_and_never_the_students(first_cell, tmp_path):
    write(tmp_path, {"tools.py": "N = 'mine'"})
    assert run_in(tmp_path, first_cell(1), USE).endswith("mine 1 1\n")
    assert run_in(tmp_path, first_cell(2), USE).endswith("mine 2 2\n")
    write(tmp_path, {"data/n.txt": "edited"})
    said = run_in(tmp_path, first_cell(3), USE)
    assert said.endswith("mine edited 3\n")
    assert "Your own data/n.txt is used." in said


def test_two_assignments_in_one_folder_each_get_their_own_files(first_cell, tmp_path):
    write(tmp_path, {"mine.py": ""})
    assert run_in(tmp_path, first_cell(1), USE) == "1 1 1\n"
    other = first_cell(2, "other")
    said = run_in(tmp_path, other, other, "import mine", USE)
    assert said.endswith(f"works in {tmp_path.resolve() / 'other-files'}.\n2 2 2\n")
    assert run_in(tmp_path, first_cell(1), USE) == "1 1 1\n"


def test_in_a_read_only_folder(first_cell):
    # Root may write anywhere. It loads what it needs first, as its Python may be private.
    as_a_student = "import base64, encodings.cp437, os, zipfile, marginlab.publish.unpacking\n"
    as_a_student += "import IPython\nos.geteuid() or os.seteuid(65534)"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o555)
        said = run_in(folder, as_a_student, first_cell(1), USE)
        assert not list(Path(folder).iterdir())
    assert said.startswith("Files cannot be written here")
    assert said.endswith("\n1 1 1\n")


@pytest.mark.parametrize(
    ("typed", "left"),
    [
        (FIRST_RELEASE, ""),
        (FIRST_RELEASE.replace("# @title", "#@title").replace("\n", " \r\n"), ""),
        (FIRST_RELEASE.replace("UEsD", "UE\nsD"), ""),
        (FIRST_RELEASE.replace("UEsD", "UE oops!"), ""),
        (FIRST_RELEASE[:-9], ""),
        (f"import io\n{FIRST_RELEASE}\ndef f():\n\n    pass", "import io\ndef f():\n\n    pass"),
        (f"{FIRST_RELEASE}; x = 1", "x = 1"),
        (f"{FIRST_RELEASE}  # my answer", "# my answer"),
        (FIRST_RELEASE.replace("\nexec", "\nx = 1\nexec"), "x = 1"),
        (f'{FIRST_RELEASE}\nx = """\nmine"""', 'x = """\nmine"""'),
        ("# @title Mine\nx = 1", "# @title Mine\nx = 1"),
    ],
)  # fmt: skip
def test_only_what_the_student_added_is_left_of_the_cell(typed, left):
    assert cells_of({"cells": [cell(typed)]})[0].text == left


def as_colab_saves(notebook):
    """Format 4.0, new ids in the metadata, outputs, and a cell that installs a package."""
    cells = [cell("%pip install -q clarabel\n!pip install numpy"), *deepcopy(notebook["cells"])]
    for number, one in enumerate(cells):
        one.pop("id", None)
        one["metadata"] = {"id": f"x{number}Yz", "outputId": "0-0", "colab": {"height": 17}}
        one["source"] = text(one).replace("{ display-mode: ", '{"display-mode":').splitlines(True)
        if one["cell_type"] == "code":
            one["outputs"] = [{"output_type": "stream", "name": "stdout", "text": ["Done\n"]}]
    metadata = {"colab": {"provenance": []}, "kernelspec": {"name": "python3"}}
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": metadata, "cells": cells}


@pytest.fixture(scope="module")
def judge(template, tmp_path_factory):
    worker = Worker(template.assignment.plan)

    def result(notebook):
        folder = tmp_path_factory.mktemp("submitted")
        (folder / f"Copy of {PS1}.ipynb").write_text(json.dumps(notebook))
        return worker.judge(folder)

    yield result
    worker.close()


def with_kit(notebook, source):
    return notebook | {"cells": [notebook["cells"][0], cell(source), *notebook["cells"][1:]]}


def scores(result):
    assert not result.held
    return {mark.id: mark.score for mark in result.marks}


def test_an_untouched_one_gets_a_final_zero(template, judge):
    earlier = with_kit(template.assignment.handout, FIRST_RELEASE)
    for notebook in handed_out(template), as_colab_saves(handed_out(template)), earlier:
        assert set(scores(judge(notebook)).values()) == {0}


def test_a_worked_one_is_graded_and_shown_like_the_other(template, judge):
    worked = template.solved(band_width="def band_width(w): return 1 / np.linalg.norm(w)")
    usual, packed = judge(worked), with_kit(worked, text(find(handed_out(template), KIT)))
    result = judge(packed)
    assert scores(usual)["band_width_test"] == 0
    for shown in "marks", "answers", "notes", "other_cells", "remarks":
        assert getattr(result, shown) == getattr(usual, shown)
    from_colab = judge(as_colab_saves(packed))
    assert scores(from_colab) == scores(usual)
    assert kit_cell.NAME not in repr(from_colab)


def test_an_answer_typed_into_the_kits_cell_counts(template, judge):
    answer = "def band_width(w):\n    return 2 / np.linalg.norm(w)"
    result = judge(with_kit(template.solved(band_width=""), f"{FIRST_RELEASE}\n{answer}"))
    assert scores(result)["band_width_test"] == 2
    assert result.answers["band_width"] == answer
