"""What is known about an attempt, kept in the attempt's folder."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, get_args, get_origin

from marginlab.files import RECEIPT, TIMESTAMP, write

from .versions import Version

TIME_FORMAT = "%Y-%m-%d %H:%M:%S.%f UTC"
VERSION = 3  # version 1 lacks the fields from `report` on, and version 2 those from `lms_id` on
PLAIN = "plain"  # the system of work that came from no LMS


@dataclass(frozen=True)
class Report:
    """What a grade sheet says about a piece of work, where the download does not say it."""

    status: str  # in the sheet's own words
    handed_in: bool  # False for a draft, and for a status that cannot be read
    late: bool
    modified: str  # in the sheet's own words
    clock: str | None  # `modified` as an ISO time without a zone, if it can be read
    members: list[str]  # the sheet's ids of those whose work it is


@dataclass(frozen=True)
class Receipt:
    name: str
    late: bool
    system: str = PLAIN
    sequence: int | None = None  # Canvas's attachment id, or Blackboard's attempt date
    dated: float = 0.0
    submitted: str | None = None
    digest: str = ""  # of the files as they were collected, so that staff can fix them
    report: Report | None = None
    newer: Report | None = None  # a later report, which may be about files that we do not have
    outdated: list[str] = field(default_factory=list)  # `modified` of the student's earlier reports
    rival: int | None = None  # the number of a kept attempt that may be the one to count
    accepted: list[str] = field(default_factory=list)  # the doubts that a person has settled
    lms_id: str = ""  # the id that the download had. Where it is missing, the folder's name is that
    label: str = ""  # the name of the file or folder in the download, where that matters
    # What the LMS's sheet gives for each person whose work it is: their name, and then their ids.
    people: list[list[str]] = field(default_factory=list)
    disputed: str = ""  # why a later class list has put in doubt whose it is
    follows_late_work: bool = False  # it came after a version whose late time a person entered

    @property
    def as_version(self) -> Version:
        return Version(self.label or self.name, self.dated)

    @property
    def is_mailed(self) -> bool:
        """Whether the class list placed it. Such work may come in several mails."""
        return self.system == PLAIN and bool(self.label)

    @property
    def is_a_groups(self) -> bool:
        """Whether the sheet gives the work to others than the id that the download had."""
        return self.report is not None and self.report.members != [self.lms_id]

    @property
    def is_late(self) -> bool:
        """Whether the LMS calls the work late, in its download or in its sheet."""
        return self.report.late if self.report else self.late


def read_receipt(folder: Path) -> Receipt | None:
    """Return None for work that came another way, which may hold a receipt.json of its own."""
    try:
        data = json.loads((folder / RECEIPT).read_bytes())
        if data.pop("version") not in (1, 2, VERSION):
            return None
        for key in "report", "newer":
            if data.get(key) is not None:
                data[key] = _checked(Report(**data[key]))
        receipt: Receipt = _checked(Receipt(**data))
    except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return receipt


def _checked(record: Any) -> Any:
    """Return the dataclass, or raise TypeError if a field is not of its declared type."""
    for one in fields(record):
        if not _is_of(one.type, getattr(record, one.name)):
            raise TypeError(one.name)
    return record


def _is_of(kind: Any, value: Any) -> bool:
    if get_origin(kind) is list:
        return isinstance(value, list) and all(_is_of(get_args(kind)[0], item) for item in value)
    return isinstance(value, kind)


def is_from_a_hub(folder: Path) -> bool:
    """Return whether the exchange stamped this work. A receipt in it is then the student's own."""
    if not (stamp := folder / TIMESTAMP).is_file():
        return False
    receipt = read_receipt(folder)
    return receipt is None or (receipt.submitted or "").encode() != stamp.read_bytes()


def write_receipt(folder: Path, receipt: Receipt) -> None:
    """Write the time, then the receipt: until that is there, `collect` does the work again."""
    if receipt.submitted:
        write(folder / TIMESTAMP, receipt.submitted)
    write(folder / RECEIPT, json.dumps({"version": VERSION} | asdict(receipt), indent=1) + "\n")
