"""Work that is under no student's id: a group's, or that of someone who is not on the list."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from marginlab.course.folders import Assignment
from marginlab.lms.class_list import ClassList

from . import roster
from .joining import origin_of
from .standing import Standing, Status


def groups(assignment: Assignment, class_list: ClassList) -> dict[str, str]:
    """Return the id of each student's group, where an LMS's sheet has named its members."""
    members = _members(assignment, class_list).items()
    return {member: group for group, own in members for member in own if member}


def by_member(assignment: Assignment, everyone: Iterable[Standing]) -> Iterator[Standing]:
    """Yield the standings, with a group's given to each member who has no work of their own."""
    members = _members(assignment, roster.read(assignment.course))
    group_of = {member: group for group, own in members.items() for member in own if member}
    of_groups, waiting = {}, []
    for one in everyone:
        if one.student in members:
            of_groups[one.student] = one
        if one.student in group_of and one.status is Status.ABSENT:
            waiting.append(one)
        elif not all(members.get(one.student) or [None]):
            yield one
    for one in waiting:
        shared = of_groups[group_of[one.student]]
        entry = replace(shared.entry, person=one.entry.person)
        yield replace(shared, student=one.student, entry=entry, group=shared.student)


def unknown_work(assignment: Assignment, class_list: ClassList) -> str:
    """Return words for some work that may be a listed student's, or "" if there is none."""
    members = _members(assignment, class_list)
    for student in assignment.students():
        if student in class_list:
            continue
        if student not in members:
            return f"the work of {student} belongs to nobody on the class list"
        if not all(members[student] or [None]):
            return f"not all members of the group {student} are known"
    return ""


def _members(assignment: Assignment, class_list: ClassList) -> dict[str, list[str | None]]:
    """Return each group's members, with None for one who is not on the list."""
    return {
        group: [class_list.identify(name, ids).student for name, *ids in origin.people]
        for group in (assignment.students() if class_list else [])
        if group not in class_list
        if (origin := origin_of(assignment, group)) and origin.is_a_groups
    }
