"""The learning management systems that marginlab knows, and what each must provide."""

import re
from datetime import tzinfo
from typing import Protocol

from . import blackboard, brightspace, canvas, moodle
from .attempt import Attempt, Ids, Named
from .layout import Layout, Rows
from .receipt import Receipt


class System(Protocol):
    """One module for each system provides these."""

    NAME: str  # stored in receipts, so it must never change
    FILE: re.Pattern[str]  # a file's name in a download. Its group "student" tells people apart
    IDS: Ids
    OWN_FILES: tuple[str, ...]  # what the system adds to a download, and is nobody's work

    def attempts(self, files: list[Named], zone: tzinfo | None) -> list[Attempt]:
        """Sort the files that match FILE into attempts. `zone` is None if nobody has named one."""

    def layout(self, header: list[str], rows: Rows) -> Layout | None:
        """Return where the students and marks are, or None if this is not the system's sheet."""

    def feedback_names(self, student: str, receipt: Receipt) -> list[str]:
        """Return the names of a page in the system's bulk upload: none if it cannot take it.

        `student` is the id that the download had.
        """


# Canvas has the loosest file names, so it comes last. Moodle has the loosest sheet, so sheets
# are tried in the reverse order.
SYSTEMS: tuple[System, ...] = (moodle, blackboard, brightspace, canvas)
BY_NAME = {system.NAME: system for system in SYSTEMS}
