"""A written answer's cell invites writing, and is blank until the student writes."""

import pytest

from classroom import WRITTEN, find, text
from marginlab.plugins.generating import WRITTEN_STUB

ANSWER = "The product is positive in both classes."
STUDENTS = {
    "untouched": (WRITTEN_STUB, "0.0"),
    "old": ("YOUR ANSWER HERE", "0.0"),
    "under": (f"{WRITTEN_STUB}\n{ANSWER}", ""),
    "inside": (WRITTEN_STUB.replace("write below this line", ANSWER), ""),
}


@pytest.fixture
def room(short_room):
    return short_room


def test_only_a_written_answer_goes_to_the_marker(room):
    assert text(find(room.assignment.handout, WRITTEN[0])) == WRITTEN_STUB
    for student, (written, _) in STUDENTS.items():
        room.hand_in(student, room.solved(**dict.fromkeys(WRITTEN, written)))
    room.run("grade")
    marks = {student: row[WRITTEN[0]] for student, row in room.exported().items()}
    assert marks == {student: mark for student, (_, mark) in STUDENTS.items()}
