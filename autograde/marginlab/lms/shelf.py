"""One student's attempts on disk: the one that counts, and the ones that are kept.

A folder is written aside and then renamed, so none is ever seen half made. Only a draft is deleted.
"""

import itertools
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from marginlab.errors import Refused
from marginlab.files import PAPERWORK, write

from .receipt import PLAIN, Receipt, read_receipt, write_receipt
from .versions import (
    Order,
    exercises_in,
    files_of,
    is_an_addition,
    lacking,
    leaves_out_exercises,
    order,
)

DRAFT = ".draft"
NEXT = ".next"


@dataclass(frozen=True)
class Shelf:
    current: Path
    earlier: Path

    def offer(
        self, receipt: Receipt, files: dict[str, bytes], true_dates: bool, is_in_doubt: bool = False
    ) -> bool:
        """Shelve an attempt where it belongs. Return True if that changed the one that counts.

        `true_dates` says that the files' dates are an LMS's own, and not those of a copy.
        `is_in_doubt` says that it came together with a version that may be earlier or later.
        """
        present = read_receipt(self.current)
        if present and _same(receipt, present):
            return self._amend(present, receipt, true_dates)
        place = self._order(receipt, present, true_dates)
        is_new = self.current.exists() and not self._copies(receipt)
        leaves_out_work = False
        if is_new and receipt.is_mailed:
            own = files_of(self.current)
            if is_an_addition(files, own):
                return self._add(receipt, files, is_later=place is not Order.EARLIER)
            if is_an_addition(own, files):
                place = Order.LATER
            elif present and present.is_mailed and (origin := self._origin(files, own)):
                place = self._order(receipt, origin, true_dates)
            if place is not Order.EARLIER or is_in_doubt:
                files = files | lacking(files, own)
                leaves_out_work = leaves_out_exercises(files, own)
        if is_in_doubt and is_new:
            place, present = Order.UNKNOWN, present and replace(present, rival=None)
        elif leaves_out_work:
            place = Order.UNKNOWN
        if place is Order.EARLIER:
            self.keep(receipt, files)
            return False
        if present:
            seen = [present.report.modified] if present.report else []
            receipt = replace(receipt, outdated=present.outdated + seen, rival=present.rival)
        if place is Order.UNKNOWN and not self.adds_nothing_to(files):
            receipt = replace(receipt, rival=receipt.rival or int(self._vacancy().name))
        self._draft(receipt, files).rename(self.earlier / NEXT)
        self.settle()
        return True

    def keep(self, receipt: Receipt, files: dict[str, bytes]) -> bool:
        """Shelve an attempt that does not count. Return False if it is there already."""
        present = read_receipt(self.current)
        if (present and _same(receipt, present)) or self._copies(receipt):
            return False
        if receipt.is_mailed and self.current.exists():
            self.complete_with(files)
        self._draft(receipt, files).rename(self._vacancy())
        return True

    def complete_with(self, files: dict[str, bytes]) -> None:
        """Put beside the work that counts what only another of the student's mails has."""
        for name, data in lacking(files_of(self.current), files).items():
            self._put(name, data)

    def has(self, files: dict[str, bytes]) -> bool:
        """Return whether each of these files is in the work that counts, under whatever name."""
        return set(files.values()) <= set(files_of(self.current).values())

    def other_versions(self) -> list[Path]:
        """Return the kept attempts, apart from mails whose files all lie in the one that counts."""

        def is_an_added_mail(folder: Path) -> bool:
            receipt, files = read_receipt(folder), files_of(folder)
            own = {name: data for name, data in files.items() if name not in PAPERWORK}
            return receipt is not None and receipt.system == PLAIN and self.has(own)

        return [folder for folder in self.kept() if not is_an_added_mail(folder)]

    def _origin(self, files: dict[str, bytes], own: dict[str, bytes]) -> Receipt | None:
        """Return the receipt of an earlier mail, if that brought what `files` would replace."""
        exercises = exercises_in(files.items())
        rivals = {data for name, data in own.items() if exercises_in([(name, data)]) & exercises}
        folders = (one for one in self.kept() if rivals and rivals <= set(files_of(one).values()))
        return next((one for one in map(read_receipt, folders) if one and one.is_mailed), None)

    def _add(self, receipt: Receipt, files: dict[str, bytes], is_later: bool) -> bool:
        """Put files beside the work that counts. Of two with one name, the later has that name."""
        own = files_of(self.current)
        new = {name: data for name, data in files.items() if data not in own.values()}
        for name, data in new.items():
            if name in own and is_later:
                self._put(name, own[name])
                write(self.current / name, data)
            else:
                self._put(name, data)
        self.keep(receipt, files)
        return bool(new)

    def _put(self, name: str, data: bytes) -> None:
        """Write a further file of the work that counts, with a number if its name is taken."""
        path = self.current / name
        if any(folder.is_file() for folder in path.parents):
            path = self.current / path.name
        numbered = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
        write(next(one for one in itertools.chain([path], numbered) if not one.exists()), data)

    def keep_folder(self, folder: Path) -> None:
        """Shelve a copy of an attempt that has no receipt, unless it is there already."""
        files = files_of(folder)
        if all(files_of(kept) != files for kept in self.kept()):
            self._draft(None, files).rename(self._vacancy())

    def restore(self, number: int) -> None:
        """Make a kept attempt the one that counts, and keep the one that did."""
        if not (folder := self.earlier / str(number)).is_dir():
            raise Refused(f"There is no attempt {number} in {self.earlier}.")
        if receipt := read_receipt(folder):
            write_receipt(folder, replace(receipt, rival=None))
        folder.rename(self.earlier / NEXT)
        self.settle()

    def settle(self) -> bool:
        """Swap in the attempt that is next, which a killed run may have left waiting."""
        if not (self.earlier / NEXT).is_dir():
            return False
        if self.current.exists():
            self.current.rename(self._vacancy())
        self.current.parent.mkdir(parents=True, exist_ok=True)
        (self.earlier / NEXT).rename(self.current)
        if not any(self.earlier.iterdir()):
            self.earlier.rmdir()
        return True

    def _amend(self, present: Receipt, new: Receipt, true_dates: bool) -> bool:
        """Take a lifted late flag or a corrected time from a later download of the same work."""
        if new.system == PLAIN or new.dated < present.dated:
            return False
        submitted = new.submitted or present.submitted
        amended = replace(present, name=new.name, late=new.late, submitted=submitted)
        # Where dates give the order, other work from before this date must not replace it.
        dates_give_order = true_dates and not new.sequence
        if amended != present or (dates_give_order and new.dated > present.dated):
            write_receipt(self.current, replace(amended, dated=new.dated))
        return amended != present

    def _order(self, new: Receipt, old: Receipt | None, true_dates: bool) -> Order:
        if not self.current.exists():
            return Order.LATER
        copies = self._copies(new)
        if old is None or old.system != new.system:
            if copies:
                return Order.EARLIER
            # Mailed work is collected on purpose. A download brings whatever the LMS has.
            return Order.LATER if new.system == PLAIN else Order.UNKNOWN
        if any(new.dated <= copy.dated for copy in copies):
            return Order.EARLIER
        if new.sequence and old.sequence and new.sequence != old.sequence:
            if new.sequence > old.sequence:
                return Order.EARLIER if copies else Order.LATER
            # Canvas lets a student hand in an old upload again, which keeps its old id.
            return Order.UNKNOWN if new.dated > old.dated else Order.EARLIER
        if new.system == PLAIN and new.label and not copies:
            # Each was collected on its own, so their dates need not lie far apart.
            return order(new.as_version, old.as_version, margin=0)
        if new.dated < old.dated:
            return Order.EARLIER
        # Unpacking or copying an old download can give its files today's date.
        return Order.UNKNOWN if copies and not true_dates else Order.LATER

    def adds_nothing_to(self, files: dict[str, bytes]) -> bool:
        """Whether each file of the work that counts is among `files`, under whatever name."""
        own = files_of(self.current).items()
        return all(data in files.values() for name, data in own if name not in PAPERWORK)

    def receipts(self) -> dict[Path, Receipt]:
        """Return the receipt of each folder that has one: the one that counts, then the newest."""
        folders = [self.current, *reversed(self.kept())]
        return {folder: receipt for folder in folders if (receipt := read_receipt(folder))}

    def kept(self) -> list[Path]:
        folders = (path for path in self.earlier.glob("*") if path.name.isdecimal())
        return sorted(folders, key=lambda path: int(path.name))

    def _copies(self, receipt: Receipt) -> list[Receipt]:
        """Return the receipts of the kept attempts that are the same work."""
        kept = map(read_receipt, self.earlier.glob("[0-9]*"))
        return [other for other in kept if other and _same(receipt, other)]

    def _draft(self, receipt: Receipt | None, files: dict[str, bytes]) -> Path:
        draft = self.earlier / DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for name, data in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(data)
        if receipt:
            write_receipt(draft, receipt)
        return draft

    def _vacancy(self) -> Path:
        paths = (self.earlier / str(number) for number in itertools.count(1))
        return next(path for path in paths if not path.exists())


def _same(a: Receipt, b: Receipt) -> bool:
    return (a.system, a.sequence, a.digest) == (b.system, b.sequence, b.digest)
