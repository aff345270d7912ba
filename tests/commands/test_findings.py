"""Findings are stored as data, and put into words when they are shown."""

import json
import string

import pytest

from classroom import nbgrader_cell
from marginkit.sentences import Finding, Say
from marginlab.exercises import Advice, Exercise, Mistake

HINGE = """
from marginlab.exercises import Advice, Exercise, Mistake

hinge = Exercise(
    "hinge",
    reference=lambda margin: max(0.0, 1 - margin),
    cases={"any margin": lambda rng: rng.uniform(-3, 5)},
    examples=[0.0, 3.0],
    mistakes=[
        Mistake(lambda margin: 1 - margin, Advice("no-floor", "No floor", "It is never negative.")),
        Mistake(lambda margin: max(0, margin - 1), "The sign is the other way."),
    ],
)
"""
ANSWER = "def hinge(margin):\n    ### BEGIN SOLUTION\n    return max(0.0, 1 - margin)\n"
TEST = "### BEGIN HIDDEN TESTS\nfrom marginlab.exercises import losses\nlosses.hinge.grade()\n"


@pytest.fixture
def room(short_room):
    return short_room


def test_advice_is_reworded_without_a_regrade(room, capsys):
    (module := room.root / "exercises/losses.py").write_text(HINGE)
    with room.editing_source() as source:
        source["cells"] += [nbgrader_cell("hinge", ANSWER + "    ### END SOLUTION")]
        source["cells"] += [nbgrader_cell("hinge_test", TEST + "### END HIDDEN TESTS", 1)]
    assert room.run("generate") == 0
    room.hand_in("a", room.solved(hinge="def hinge(margin): return 1 - margin"))
    room.hand_in("b", room.solved(hinge="def hinge(margin): return max(0, margin - 1)"))
    room.run("grade")
    stored = json.loads((room.assignment.path("autograded", "a") / "result.json").read_bytes())
    assert [one["id"] for one in stored["marks"][-1]["findings"]] == ["wrong_value", "mistake"]
    assert "<b>No floor.</b> It is never negative." in room.feedback("a")

    reworded = HINGE.replace("It is never negative", "Stop at 0").replace("No floor", "Below zero")
    module.write_text(reworded.replace("The sign is the other way", "Swap the terms"))
    assert room.run("generate") == 0
    capsys.readouterr()
    room.run("grade")
    assert "0 graded, 2 unchanged" in capsys.readouterr().out
    assert "<b>Below zero.</b> Stop at 0." in room.feedback("a")
    assert "Swap the terms." in room.feedback("b")
    room.run("report")
    assert "Below zero" in room.assignment.outbox("-report.html").read_text("utf-8")

    # The second mistake has its id from its place, so the words of the last `generate` do not fit.
    lines = HINGE.splitlines()
    lines[9:11] = lines[10], "Mistake(lambda margin: 1 - margin, 'Now the second.'),"
    module.write_text("\n".join(lines))
    room.run("grade")
    assert "Now the second." in room.feedback("a")


@pytest.mark.parametrize("sentence", Say)
def test_each_sentence_survives_being_stored(sentence):
    fields = [name for _, name, _, _ in string.Formatter().parse(sentence.value) if name]
    finding = sentence(**dict.fromkeys(fields, Say.ARRAY(shape="{x}")))
    stored = Finding.from_json(json.loads(json.dumps(finding, default=vars)))
    assert stored == finding
    assert str(stored).count("an array of shape {x}") == len(fields)


def test_two_pieces_of_advice_cannot_share_an_id():
    mistakes = [Mistake(abs, Advice("sign", "Sign", text)) for text in ("One.", "Another.")]
    with pytest.raises(ValueError, match="have the id 'sign'"):
        Exercise("f", float, {"any": lambda rng: 1.0}, mistakes=mistakes).advice()
