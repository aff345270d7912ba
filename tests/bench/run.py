"""`make bench`, or `make bench PARTS="ps1 checks"`. Prints the table of docs/performance.md."""

import compileall
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from bench import classes, loops, marking, peer, reference_speed
from bench.peer import timed
from classroom import CHECKOUT, PS1, Classroom
from marginlab import simulated

SAMPLE = 12
SEED = int(os.environ.get("SEED", 2027))
CHECKS = """
import json, sys, time
names = {"__name__": "__main__"}
for is_check, text in json.load(open(sys.argv[1])):
    began = time.perf_counter()
    exec(text, names)
    if is_check:
        print("took", time.perf_counter() - began, text.split('"')[1])
"""


def ratio(what, theirs, ours, target):
    return (
        what,
        f"{target}×",
        f"{theirs / ours:.1f}× ({ours:.1f} s, {theirs:.1f} s)",
        theirs / ours >= target,
    )


def collected(work, name, count):
    folder = Path(tempfile.mkdtemp(dir=work))
    room = Classroom(shutil.copytree(work / "course", folder / "course"), name)
    download = classes.write_zip(room.assignment, count, folder / "download.zip", SEED)
    return room, timed(room.root, "marginlab", "collect", name, download)


def ps1(work):
    room, _ = collected(work, PS1, 300)
    beside = room.root.parent
    stock = peer.sample(room, beside / "stock", SAMPLE)
    drawing = peer.sample(room, beside / "drawing", SAMPLE, pictures=True)
    plugged = peer.sample(room, beside / "plugged", SAMPLE, stock=False)
    alone = peer.sample(room, beside / "alone", 300, stock=False, pictures=True)
    theirs, their_sample = peer.extended(stock, "autograde", 300)
    ours = timed(room.root, "marginlab", "grade", PS1).seconds
    yield ratio("`grade`, 300 ps1, against the peer without pictures", theirs, ours, 70)
    yield "the same marks", "all", peer.agreement(room, stock), True
    yield ratio(
        "against the peer with pictures", peer.extended(drawing, "autograde", 300)[0], ours, 20
    )
    yield ratio(
        "with `--jobs 1`", theirs, timed(alone.root, "marginlab", "grade", PS1, "-j1").seconds, 10
    )
    again = timed(room.root, "marginlab", "grade", PS1).seconds
    importing = timed(room.root, sys.executable, "-c", "import nbgrader").seconds
    measured = f"{again / importing:.2f}× ({again:.1f} s, {importing:.1f} s)"
    yield "`grade` again, against importing nbgrader", "under 2×", measured, again < 2 * importing
    pages = timed(room.root, "marginlab", "feedback", PS1).seconds
    yield ratio("`feedback`, 300", peer.extended(stock, "generate_feedback", 300)[0], pages, 3)
    engine = timed(plugged.root, "nbgrader", "autograde", PS1).seconds
    yield ratio(f"`nbgrader autograde` with our engine, {SAMPLE}", their_sample, engine, 1)
    yield ratio("the formgrader's button", peer.button(stock), peer.button(plugged), 1)


def later(work):
    for name in "ps2-scan", "ps3-experiments", "ps4-smo":
        room, _ = collected(work, name, 100)
        stock = peer.sample(room, room.root.parent / "stock", SAMPLE)
        theirs, _ = peer.extended(stock, "autograde", 100)
        yield ratio(
            f"`grade`, 100 {name}", theirs, timed(room.root, "marginlab", "grade", name).seconds, 5
        )
        own = 100 * classes.own_compute(room.assignment, 100, SEED)
        yield (
            "the same marks",
            "all",
            f"{peer.agreement(room, stock)}. Students' own compute: {own:.1f} s",
            True,
        )


def _costs_of_a_class(work, count):
    """Return a graded class, and what each command took on the way."""
    room, collecting = collected(work, PS1, count)
    class_list = classes.write_class_list(count, room.root.parent / "class.xlsx")
    commands = {
        "roster": ["roster", class_list],
        **{name: [name, PS1] for name in ("grade", "feedback", "report", "export")},
        "export --to term.xlsx": ["export", "--to", "term.xlsx"],
        "explain": ["explain", PS1, "s0001", "band_width"],
    }
    costs = {name: timed(room.root, "marginlab", *words) for name, words in commands.items()}
    return room, {"collect": collecting, **costs, "mark": marking.first_answer(room)}


def scale(work):
    (_, small), (room, large) = (_costs_of_a_class(work, count) for count in (300, 3000))
    for command, few in small.items():
        many = large[command]
        time, memory = many.seconds / few.seconds, many.peak_mb / few.peak_mb
        measured = f"{time:.1f}× ({many.seconds:.1f} s), {memory:.2f}× ({many.peak_mb:.0f} MB)"
        yield (
            f"`{command}`, 3,000 against 300",
            "11× time, 1.5× memory",
            measured,
            time <= 11 and memory <= 1.5,
        )
    yield from marking.rows(room)


def _endless_check(work):
    """Return the seconds that the check takes to stop a function that never ends."""
    stuck = "from marginkit import check\ndef band_width(w):\n    while True: pass"
    (work / "cells.json").write_text(json.dumps([(False, stuck), (True, 'check("band_width")')]))
    release = Classroom(work / "course", PS1).assignment.path("release")
    said = peer.python(release, "-c", CHECKS, work / "cells.json")
    assert "still running" in said
    return float(said.split()[-2])


def checks(work):
    took = {}
    for name in Classroom(work / "course").assignment.course.assignments():
        assignment = Classroom(work / "course", name).assignment
        model = simulated.model_answers(assignment)
        code = [cell for cell in assignment.plan.handout if cell.is_code and not cell.picture]
        (work / "cells.json").write_text(
            json.dumps([(c.is_test, model.get(c.id, c.text)) for c in code])
        )
        said = peer.python(assignment.path("release"), "-c", CHECKS, work / "cells.json")
        assert "✓" in said and "✗" not in said
        lines = (line.split() for line in said.splitlines() if line.startswith("took"))
        took |= {exercise: float(seconds) for _, seconds, exercise in lines}
    endless = _endless_check(work)
    smo = took.pop("svm_fit")
    slowest = max(took, key=took.get)
    yield (
        f"the slowest visible check, `{slowest}`",
        "0.1 s",
        f"{took[slowest]:.3f} s",
        took[slowest] < 0.1,
    )
    yield "the check of `svm_fit`", "1 s", f"{smo:.3f} s", smo < 1
    yield "an endless loop in a check", "5 s", f"{endless:.1f} s", endless < 5
    usage = timed(work, "marginlab", "--help").seconds
    yield "`marginlab --help`", "0.3 s", f"{usage:.2f} s", usage < 0.3


def start(work):
    """What an instructor waits for first. These have no target."""
    timed(work, "marginlab", "init", "new")
    for what, folder, command in [
        ("the first `generate` of ps1", work / "new", ["generate", PS1]),
        ("`generate` of ps1 again", work / "new", ["generate", PS1]),
        ("`marginlab demo`", work, ["demo"]),
    ]:
        yield what, "", f"{timed(folder, 'marginlab', *command).seconds:.1f} s", True


PARTS = {part.__name__: part for part in (ps1, later, scale, checks, start)}
PARTS["reference"] = lambda work: reference_speed.rows()
PARTS["loops"] = loops.rows


def main(parts):
    for folder in "autograde", "reference":
        compileall.compile_dir(CHECKOUT / folder, quiet=1)
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        timed(work, "marginlab", "init", "course")
        timed(work / "course", "marginlab", "generate")
        print("| what | target | measured | |\n|---|---|---|---|")
        for part in parts or PARTS:
            for what, target, measured, met in PARTS[part](work):
                print(
                    f"| {what} | {target} | {measured} | {'met' if met else 'MISSED'} |", flush=True
                )
                missed += not met
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
