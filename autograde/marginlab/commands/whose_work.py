"""What the commands say about whose work is whose, and about work that is held for its files."""

from collections import defaultdict

from marginlab.course.folders import Assignment
from marginlab.marks.arrival import doubts_about_files
from marginlab.marks.joining import Joined

from .own_sheet import listing
from .terminal import near, say


def tell_joined(assignment: Assignment, joined: Joined) -> bool:
    """Say what came of joining work to the class list. Return whether a person is needed."""
    moves = [f"{old} → {new}" for old, new in joined.moved.items()]
    if moves:
        say(f"{assignment.name}: work and marks moved to the list's ids: {listing(moves)}")
    for path in joined.set_aside:
        say(f"Two versions had marks by hand. Those of the one that does not count: {near(path)}")
    by_reason = defaultdict(list)
    for work, why in joined.unknown.items():
        by_reason[why].append(work)
    for why, works in by_reason.items():
        say(f"{assignment.name}: no student found for {', '.join(works)}: {why}.", "yellow")
    if by_reason:
        say(
            "  The work is graded all the same. To say whose it is, run "
            f"`marginlab accept {assignment.name} WORK --as STUDENT`."
        )
    return bool(by_reason)


def tell_doubts(assignment: Assignment, students: list[str]) -> bool:
    """Say whose work is held, and return whether any is."""
    held = defaultdict(list)
    for student in students:
        for doubt in doubts_about_files(assignment, student):
            held[doubt.why].append(student)
    for why, those in held.items():
        say(f"{len(those)} held: {', '.join(those)}", "yellow")
        say(f"  {why}")
    return bool(held)
