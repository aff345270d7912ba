"""The page for the whole class."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from marginlab.course.folders import Assignment
from marginlab.course.notebook import exercise_of
from marginlab.judge.result import Result
from marginlab.marks import roster, teams, unplaced
from marginlab.marks.identical import Identical
from marginlab.marks.same_ids import same_ids
from marginlab.marks.standing import Standing, Status

from . import templates
from .mistakes import Mistakes

BINS = 10
FAR_BEHIND = 0.5  # of the median student's share of the marks


@dataclass(frozen=True)
class Progress:
    """What a student earned on the exercises that have a mark, before any late penalty."""

    student: str
    earned: float
    possible: float
    blanks: int

    @property
    def share(self) -> float:
        return self.earned / self.possible


def page(assignment: Assignment, standings: Iterable[Standing]) -> str:
    return templates.get_template("report.html").render(facts(assignment, standings))


def facts(assignment: Assignment, standings: Iterable[Standing]) -> dict[str, Any]:
    plan = assignment.plan
    points = {cell.id: cell.points for cell, _ in plan.sections if cell.id not in plan.self_checked}
    mistakes, identical = Mistakes(plan), Identical(plan)
    statuses: Counter[Status] = Counter()
    outcomes: dict[str, Counter[str]] = {id: Counter() for id in points}
    people: dict[tuple[Status, str], list[str]] = defaultdict(list)
    names, totals, progress, absent, with_ids = {}, [], [], [], []
    in_groups = teams.groups(assignment, roster.read(assignment.course))
    for standing in standings:
        student = standing.student
        if standing.status is Status.ABSENT and student in in_groups:
            continue  # the group's work is counted once, under its own id
        names[student] = f"{standing.name} ({student})" if standing.name else student
        statuses[standing.status] += 1
        if standing.needs_a_person:
            people[standing.status, standing.why].append(student)
        if standing.status is Status.ABSENT:
            absent.append(student)
        if standing.status in (Status.FINAL, Status.AWAITING):
            totals.append(standing.so_far)
            progress.append(_progress(standing, points))
        if standing.result:
            mistakes.add(standing)
            identical.add(student, standing.result)
            _count_outcomes(standing, points, outcomes)
            # Only the id is kept: the answers and pictures of a whole class would fill the memory.
            with_ids.append(replace(standing, result=Result(typed_id=standing.result.typed_id)))
    width = plan.points / BINS or 1
    bins = Counter(max(0, min(BINS - 1, int(total / width + 1e-9))) for total in totals)
    found = mistakes.commonest_first()
    return {
        "title": assignment.name,
        "course": assignment.course.folders.course_id,
        "points": plan.points,
        "listed": lambda students: ", ".join(names.get(one, one) for one in students),
        "statuses": [(status, statuses[status]) for status in Status if statuses[status]],
        "median": statistics.median(totals) if totals else None,
        "provisional": statuses[Status.AWAITING],
        "bins": [(number * width, bins[number]) for number in range(BINS)],
        "exercises": {exercise_of(id): counts for id, counts in outcomes.items()},
        "mistakes": [mistake for mistake in found if mistake.finding],
        "unnamed": [mistake for mistake in found if not mistake.finding],
        "behind": _far_behind(progress),
        "absent": absent,
        "unplaced": unplaced.read(assignment),
        "same_notebooks": identical.notebooks(),
        "same_answers": identical.answers(),
        "same_ids": list(same_ids(with_ids)),
        "people": sorted(people.items(), key=lambda item: item[0][0] is Status.AWAITING),
    }


def _count_outcomes(
    standing: Standing, points: dict[str, float], outcomes: dict[str, Counter[str]]
) -> None:
    assert standing.result
    for mark in standing.result.marks:
        if (score := standing.scores[mark.id]) is not None:
            missed = "some" if score > 0 else "blank" if mark.blank else "none"
            full = score >= points[mark.id] if points[mark.id] else mark.full
            outcomes[mark.id]["full" if full else missed] += 1


def _progress(standing: Standing, points: dict[str, float]) -> Progress:
    marks = standing.result.marks if standing.result else []
    possible = sum(points[id] for id, score in standing.scores.items() if score is not None)
    return Progress(standing.student, standing.earned, possible, sum(mark.blank for mark in marks))


def _far_behind(progress: list[Progress]) -> list[Progress]:
    """Return the students with under half the median share, or with nothing, the lowest first."""
    marked = sorted((one for one in progress if one.possible), key=lambda one: one.share)
    bar = FAR_BEHIND * statistics.median(one.share for one in marked) if marked else 0
    return [one for one in marked if one.share < bar or one.share <= 0]
