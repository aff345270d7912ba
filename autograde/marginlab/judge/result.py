"""What the judge found in one submission. It is stored as result.json."""

import json
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from marginkit.advice import Advice, short_name
from marginkit.sentences import Finding, HasFindings, Say, Words
from marginlab.course.editions import ENGLISH
from marginlab.course.notebook import exercise_of
from marginlab.errors import Refused
from marginlab.files import RESULT

VERSION = 2
RARE = "notebooks", "outputs"  # fields that are stored only where they hold something


@dataclass(frozen=True)
class Mark(HasFindings):
    """For one graded cell."""

    id: str
    points: float
    score: float | None  # None where a person has to give it
    findings: list[Finding] = field(default_factory=list)
    sketch: dict[str, Any] | None = None
    blank: bool = False
    full: bool = False  # the answer is right; a test of 0 points says so too
    held: str = ""  # why a person has to give the mark; it may quote a test, so no student sees it
    relies_on: str = ""  # a digest of all the student's code and files that the answer leads to

    @property
    def name(self) -> str:
        return exercise_of(self.id)


@dataclass(frozen=True)
class InNotebook:
    """What is particular to one of several notebooks, apart from its marks and answers."""

    file: str  # the student's name for it; "" if it is missing or held
    held: str = ""
    why_held: Words = ""
    other_cells: list[str] = field(default_factory=list)
    remarks: list[Finding] = field(default_factory=list)

    @property
    def is_missing(self) -> bool:
        return not (self.file or self.held)


@dataclass(frozen=True)
class Result:
    fingerprint: str = ""
    held: str = ""  # why the whole submission could not be marked
    why_held: Words = ""  # the same for the student's page, which may be in another language
    retry: bool = False  # whether the next run should try again though nothing has changed
    marks: list[Mark] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # the student's text, by answer cell
    images: dict[str, list[str]] = field(default_factory=dict)  # in written answers
    # What a manually graded code cell or a task showed when the judge ran it; see `Output`.
    outputs: dict[str, list[list[str]]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # text that stands at no question
    note_images: list[str] = field(default_factory=list)  # the pictures in those notes
    unread_files: list[str] = field(default_factory=list)  # in submitted/; they may hold answers
    other_cells: list[str] = field(default_factory=list)
    remarks: list[Finding] = field(default_factory=list)  # on cells that raised or were stopped
    engine: str = ""  # a digest of the marginlab and the libraries that marked it
    modules: dict[str, str] = field(default_factory=dict)  # digests of those that the tests import
    typed_id: str = ""  # the student id in the notebook, where a question's numbers follow from it
    notebooks: dict[str, InNotebook] = field(default_factory=dict)  # only where there are several
    language: str = ENGLISH  # of the notebook that was handed in; "" if nothing tells

    def seen_from(self, notebook: str) -> "Result":
        """Return this result with only one notebook's hold, other cells and remarks."""
        if not self.notebooks:
            return self
        own = self.notebooks.get(notebook, InNotebook(""))
        return replace(
            self,
            held=own.held,
            why_held=own.why_held,
            other_cells=own.other_cells,
            remarks=own.remarks,
        )

    def to_json(self) -> str:
        stored = {name: value for name, value in vars(self).items() if value or name not in RARE}
        return json.dumps({"version": VERSION, **stored}, default=vars)


@dataclass(frozen=True)
class Proof:
    """What the judge found in an assignment itself. It is not stored."""

    faults: list[str]
    checks: dict[str, Any] = field(default_factory=dict)  # the data of the visible checks
    advice: dict[str, dict[str, Advice]] = field(default_factory=dict)  # by exercise and id
    modules: dict[str, str] = field(default_factory=dict)  # as in a result
    failing: dict[str, str] = field(default_factory=dict)  # the faults of tests, by their ids
    needs: dict[str, str] = field(default_factory=dict)  # what each would want live objects for
    remarks: list[str] = field(default_factory=list)  # worth knowing, and no reason to refuse


def read_result(folder: Path) -> Result | None:
    """None for a missing or damaged file: that submission counts as not graded."""
    try:
        data = json.loads((folder / RESULT).read_bytes())
        if (version := data.pop("version")) > VERSION:
            raise Refused(f"{folder / RESULT} is from a later marginlab. Upgrade this one.")
        return _from_version_1(data) if version == 1 else _from_json(data)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None


def _from_json(data: dict[str, Any]) -> Result:
    marks = [Mark(**mark | {"findings": _findings(mark["findings"])}) for mark in data["marks"]]
    notebooks = {
        name: InNotebook(**own | _sentences(own)) for name, own in data.get("notebooks", {}).items()
    }
    return replace(Result(**data | _sentences(data)), marks=marks, notebooks=notebooks)


def _sentences(data: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a stored result, or of one of its notebooks, that hold findings."""
    why = data.get("why_held", "")
    why = Finding.from_json(why) if isinstance(why, dict) else why
    return {"why_held": why, "remarks": _findings(data["remarks"])}


def _findings(data: list[Any]) -> list[Finding]:
    return [Finding.from_json(one) for one in data]


def _from_version_1(data: dict[str, Any]) -> Result:
    """Version 1 stored sentences, and the reason for a hold as the first of them."""
    marks = []
    for mark in data["marks"]:
        lines, mistakes = mark.pop("lines"), mark.pop("mistakes")
        held, name = lines.pop(0) if mark["held"] else "", exercise_of(mark["id"])
        findings = [
            _old_advice(line).finding(name) if line in mistakes else Say.TEXT(words=line)
            for line in lines
        ]
        marks.append(Mark(**mark | {"held": held, "findings": findings}))
    remarks = [Say.TEXT(words=line) for line in data["remarks"]]
    return replace(Result(**data), marks=marks, remarks=remarks)


def _old_advice(text: str) -> Advice:
    return Advice(f"{zlib.crc32(ascii(text).encode()):08x}", short_name(text), text)
