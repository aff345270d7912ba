"""The course's four hand-outs, without the time that it takes to generate three of them."""

import shutil

from classroom import CHECKOUT, PS1, Classroom

ASSIGNMENTS = sorted({path.parent.name for path in CHECKOUT.glob("source/*/[!.]*.ipynb")})


def released(room, name):
    """Returns the room for this assignment, with its release in place.

    The room has generated ps1. The others get the committed release, and a test in
    commands/test_generate.py shows that this is what `generate` makes.
    """
    room = Classroom(room.root, name)
    if name != PS1:
        shutil.copytree(CHECKOUT / "release" / name, room.assignment.path("release"))
    return room
