"""What the tests of the class list do: read a list, collect a zip, and give marks."""

import json
import zipfile
from contextlib import chdir

from classroom import WRITTEN
from marginlab import cli


def run(room, *arguments):
    with chdir(room.root):
        return cli.main(list(map(str, arguments)))


def collect(room, names, *options, day=1):
    work = json.dumps(room.solved())
    with zipfile.ZipFile(room.root / "download.zip", "w") as archive:
        for name in names:
            info = zipfile.ZipInfo(name, (2027, 1, day, 9, 0, 0))
            archive.writestr(info, work + " " * len(name))
    return room.run("collect", "download.zip", *options)


def mark(room, **scores):
    """Give full marks, except that the first written answer gets the student's score."""
    for student, score in scores.items():
        room.record(student)
        room.mark(student, WRITTEN[0], score, f"For {student}.")
        room.mark(student, WRITTEN[1], 1)


def worksheet(*people):
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade"]
    header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
    rest = ["Submitted for grading", "", "30.00", "Yes", "Friday, 1 January 2027, 9:00 AM", "-"]
    lines = [header, *([f"Participant {id}", name, mail, *rest] for id, name, mail, *_ in people)]
    if len(people[0]) > 3:
        for line, group in zip(lines, ["Group", *(one[3] for one in people)], strict=True):
            line.insert(4, group)
    return lines
