"""A person's choice between a student's notebooks."""

import json

import pytest

from marginlab.errors import Held
from marginlab.judge import choice, submission


@pytest.fixture
def two(room):
    folder = room.hand_in("two")
    (folder / "other.ipynb").write_text(json.dumps(room.solved(band_width="mine = 1")))
    return room.assignment.plan, folder


def choose(plan, folder, name):
    choice.write(folder, submission.notebooks_in(folder), name, *plan.notebooks)


def read(plan, folder):
    (notebook,) = plan.notebooks
    found = submission.Submission(plan, folder, {notebook: ()})
    return found.work(notebook, found.file_for(notebook))


def test_the_chosen_notebook_is_read_until_any_of_them_changes(two):
    plan, folder = two
    (folder / "damaged.ipynb").write_text("{")
    for name in "other.ipynb", "margins.ipynb":
        choose(plan, folder, name)
        work = read(plan, folder)
        assert ("mine = 1" in [cell.text for cell in work.cells]) == (name == "other.ipynb")
        assert (work.unread, work.files) == ([], {})
    (folder / "damaged.ipynb").unlink()
    with pytest.raises(Held, match="notebooks differ"):
        read(plan, folder)


def test_a_damaged_choice_is_no_choice(two):
    plan, folder = two
    choose(plan, folder, "other.ipynb")
    sound = json.loads((folder / choice.CHOICE).read_text())
    others = (json.dumps(sound | {"notebook": name}) for name in ([], "../x.ipynb", None))
    for text in "", "[]", "{}", "\0", *others:
        (folder / choice.CHOICE).write_text(text)
        with pytest.raises(Held, match="notebooks differ"):
            read(plan, folder)
