"""Refuse a download that was made for another assignment, before it replaces anyone's work."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from marginlab.errors import Refused

# So many students do not all hand in the wrong file by accident.
A_CLASS = 3


@dataclass(frozen=True)
class Exercises:
    assignment: str  # the one that is being collected
    # For each assignment of the course, the ids of the answer cells in each of its notebooks.
    ids: dict[str, list[set[str]]]

    def check(self, submissions: Iterable[dict[str, bytes]], already_collected: int) -> None:
        """Raise Refused if the submissions are about something else.

        `already_collected` is how many of their students have work that they could replace.
        """
        counts = Counter(map(self._assignment_of, submissions))
        counts.pop(None, None)
        ours = counts.pop(self.assignment, 0)
        for other, count in counts.most_common(1):
            if count > ours:
                raise Refused(
                    f"This download is for {other}: {count} of its submissions are, and {ours} "
                    f"for {self.assignment}. Nothing was collected."
                )
        if not ours and already_collected >= A_CLASS and self.ids.get(self.assignment):
            raise Refused(
                f"No notebook in this download has the exercises of {self.assignment}, and it "
                f"would replace the work of {already_collected} students. Nothing was collected."
            )

    def _assignment_of(self, files: dict[str, bytes]) -> str | None:
        """Return the assignment of the notebook whose exercises the files name best, if most."""
        text = b"".join(data for name, data in files.items() if ".ipynb" in name.casefold())
        shares = {
            name: max(sum(id.encode() in text for id in ids) / len(ids) for ids in notebooks)
            for name, notebooks in self.ids.items()
        }
        best = max(shares, key=lambda name: (shares[name], name == self.assignment), default=None)
        return best if best and shares[best] > 0.5 else None
