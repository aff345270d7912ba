"""Where each student stands. Every page and export reads its marks here, so they all agree."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum

from marginlab.course.folders import Assignment
from marginlab.course.names import full_name
from marginlab.course.own_plugins import late_penalty
from marginlab.judge.result import Result

from .arrival import NO_WORKSHEET, arrival
from .freshness import current_result
from .gradebook import Book, Entry
from .wording import reworded


class Status(StrEnum):
    FINAL = "final"
    AWAITING = "awaiting manual marks"
    HELD = "held"
    STALE = "stale"
    ABSENT = "not submitted"


@dataclass(frozen=True)
class Standing:
    student: str
    entry: Entry
    status: Status
    why: str = ""  # what a person has to do
    result: Result | None = None
    scores: dict[str, float | None] = field(default_factory=dict)
    due: datetime | None = None
    handed_in: datetime | None = None
    late_share: float = 0.0
    flagged_late: bool = False  # by the LMS
    group: str = ""  # the id that the work is under, if it is a group's

    @property
    def name(self) -> str:
        person = self.entry.person
        return full_name(person.first_name, person.last_name) if person else ""

    @property
    def needs_a_person(self) -> bool:
        return self.status not in (Status.FINAL, Status.ABSENT)

    @property
    def earned(self) -> float:
        """So far, and before any penalty."""
        return round(sum(score or 0.0 for score in self.scores.values()), 6)

    @property
    def penalty(self) -> float:
        return round(max(self.earned, 0) * self.late_share, 6)

    @property
    def so_far(self) -> float:
        return round(self.earned - self.penalty, 6)

    @property
    def total(self) -> float | None:
        return self.so_far if self.status is Status.FINAL else None


def standings(assignment: Assignment, book: Book, only: str | None = None) -> Iterator[Standing]:
    entries, penalties = book.entries(only), {}
    for student in [only] if only else sorted({*entries, *assignment.students()}):
        standing = _standing(assignment, book, student, entries.get(student, Entry()))
        if standing.result:
            for name, part in _penalty_by_notebook(assignment, standing).items():
                if part != standing.entry.penalties[name]:
                    penalties[standing.entry.notebook_ids[name]] = part
        yield standing
    book.store_penalties(penalties)


def _penalty_by_notebook(assignment: Assignment, standing: Standing) -> dict[str, float]:
    """Split the penalty in proportion to what was earned, as nbgrader adds the parts up."""
    if not standing.penalty:
        return {notebook.name: 0.0 for notebook in assignment.plan.notebooks}
    earned = _earned_by_notebook(assignment, standing)
    parts = {name: round(marks * standing.late_share, 6) for name, marks in earned.items()}
    largest = max(parts, key=parts.__getitem__)  # it takes up what the rounding has left over
    return parts | {largest: round(parts[largest] + standing.penalty - sum(parts.values()), 6)}


def _earned_by_notebook(assignment: Assignment, standing: Standing) -> dict[str, float]:
    earned = {notebook.name: 0.0 for notebook in assignment.plan.notebooks}
    for key, score in standing.scores.items():
        earned[assignment.plan.notebook_of(key).name] += score or 0.0
    return earned


def _late_share(assignment: Assignment, standing: Standing, late: timedelta) -> float:
    """Return the share of the earned marks that the course's late policy takes off."""
    if (plugin := assignment.course.late_plugin) is None:
        return assignment.course.late_policy.share(late)
    parts = _earned_by_notebook(assignment, standing).values()
    penalty = sum(late_penalty(plugin, standing.student, earned, late) for earned in parts)
    return min(penalty / standing.earned, 1.0) if standing.earned > 0 else 0.0


def _standing(assignment: Assignment, book: Book, student: str, entry: Entry) -> Standing:
    if not assignment.path("submitted", student).is_dir():
        if entry.fingerprint:
            return Standing(student, entry, Status.STALE, "The work has gone from submitted/.")
        return Standing(student, entry, Status.ABSENT)
    if (result := current_result(assignment, student, entry)) is None:
        why = (
            f"It is new, or it or the tests have changed. Run `marginlab grade {assignment.name}`."
        )
        return Standing(student, entry, Status.STALE, why)
    result, scores = reworded(assignment.plan, result), {}
    for cell, _ in assignment.plan.sections:
        score = entry.grades[cell.id].score if cell.id in entry.grades else None
        scores[cell.id] = 0.0 if score is None and not cell.points else score
    # What the judge and markers gave for these stays stored, for when self-check is switched off.
    uncounted = assignment.plan.self_checked
    scores |= dict.fromkeys(uncounted)
    result = replace(result, marks=[mark for mark in result.marks if mark.id not in uncounted])
    unmarked = [id for id, score in scores.items() if score is None and id not in uncounted]
    status, why = _status(assignment, result, entry, unmarked)
    return _with_arrival(assignment, book, Standing(student, entry, status, why, result, scores))


def _status(
    assignment: Assignment, result: Result, entry: Entry, unmarked: list[str]
) -> tuple[Status, str]:
    if not unmarked:
        return Status.FINAL, ""
    if result.held:
        return Status.HELD, result.held
    notebooks = map(assignment.plan.notebook_of, unmarked)
    holds = {one.notebook.name: result.seen_from(one.name).held for one in set(notebooks)}
    faults = [f"For {name}: {why}" for name, why in sorted(holds.items()) if why]
    faults += [mark.held for mark in result.marks if mark.held and mark.id in unmarked]
    if faults:
        return Status.HELD, " ".join(dict.fromkeys(faults))
    again = {id for id, grade in entry.grades.items() if grade.returned}
    names = [f"{id} (changed since it was marked)" if id in again else id for id in unmarked]
    return Status.AWAITING, f"To mark with `marginlab mark {assignment.name}`: {', '.join(names)}."


def _with_arrival(assignment: Assignment, book: Book, standing: Standing) -> Standing:
    """Add the late penalty, or hold the work while there is a doubt about how it came in."""
    came = arrival(assignment, standing.student, standing.entry, book.deadline)
    standing = replace(standing, due=came.due, handed_in=came.time, flagged_late=came.flagged_late)
    if came.doubts:
        why = " ".join([standing.why, *(doubt.why for doubt in came.doubts)]).strip()
        # Marking can go on before the worksheet is there, as `export --into` will bring it.
        can_wait = all(doubt.key == NO_WORKSHEET for doubt in came.doubts)
        is_awaiting = can_wait and standing.status is Status.AWAITING
        return replace(standing, status=Status.AWAITING if is_awaiting else Status.HELD, why=why)
    if came.time and came.due:
        share = _late_share(assignment, standing, came.time - came.due)
        return replace(standing, late_share=share)
    return standing
