"""Pack feedback pages for an LMS's bulk upload."""

import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from marginlab.errors import Refused
from marginlab.files import replacing

from .receipt import is_from_a_hub, read_receipt
from .systems import BY_NAME


def feedback_zip(pages: Iterable[tuple[str, Path, Path]], to: Path) -> None:
    """Zip each (student id, submission folder, page) under the name that its system expects."""
    try:
        with (
            replacing(to) as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
        ):
            for student, folder, page in pages:
                for name in _names(student, folder) or [f"{student}.html"]:
                    archive.write(page, name)
    except OSError as error:
        raise Refused(f"{to} cannot be written: {error}") from error


def _names(student: str, folder: Path) -> list[str]:
    receipt = read_receipt(folder)
    if receipt is None:
        return []
    # Work from the hub has a time stamp. A receipt in it is the student's own, and must not be
    # able to send a page to other students.
    if is_from_a_hub(folder):
        receipt = replace(receipt, report=None, lms_id="", label="")
    system = BY_NAME.get(receipt.system)
    return system.feedback_names(receipt.lms_id or student, receipt) if system else []
