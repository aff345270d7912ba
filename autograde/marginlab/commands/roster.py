from collections import defaultdict
from pathlib import Path

from marginlab.course.folders import Assignment, Course
from marginlab.errors import Refused
from marginlab.lms.class_list import ClassList, Person, name_key
from marginlab.lms.receipt import is_from_a_hub
from marginlab.lms.roster import read_roster, updated
from marginlab.marks import disputes, joining, roster

from .own_sheet import listing
from .terminal import course_alone, say
from .whose_work import tell_doubts, tell_joined


def run(
    file: Path | None = None,
    id_column: str | None = None,
    name_column: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    add: bool = False,
) -> int:
    with course_alone() as course:
        old = roster.read(course)
        if file is None:
            return _show(old)
        if not file.is_file():
            raise Refused(f"There is no {file}.")
        folders = _folders(course)
        # These ids cannot change, so the list's column that has them is the one to go by.
        with_nbgrader = course.stock_assignments()
        fixed = [id for id, name, path in folders if name in with_nbgrader or is_from_a_hub(path)]
        listed = read_roster(
            file,
            id_column=id_column,
            name_column=name_column,
            worksheet=worksheet,
            encoding=encoding,
            known=[*old.people, *fixed],
        )
        in_use = {student for student, *_ in folders} | roster.with_marks(course)
        new = ClassList(updated(old, listed.people, in_use))
        left = [person for person in old.people.values() if not new.find(person.id)]
        staying = [person for person in left if add or person.id in in_use]
        if not add:
            _refuse_a_changed_id(staying, old, new)
        everyone = ClassList([*new.people.values(), *staying])
        joined = joining.join_all(course, everyone)

        for line in listed.columns:
            say(line)
        say(f"Students on the class list: {len(everyone)}.", "bold")
        _tell_changes(old, new)
        if not add:
            _list("No longer on the list, but kept with their work and marks", staying)
            _list("Taken off the list", [person for person in left if person not in staying])
        _tell_namesakes(everyone)
        for row in listed.passed_over:
            say(f"Left out: {row}.", "yellow")
        needs_a_person = bool(listed.passed_over)
        for name, done in joined.items():
            assignment = Assignment(course, name)
            needs_a_person |= tell_joined(assignment, done)
            changed = {*done.moved.values(), *disputes.note(assignment, old, everyone)}
            needs_a_person |= tell_doubts(assignment, sorted(changed))
        return int(needs_a_person)


def _refuse_a_changed_id(with_work: list[Person], old: ClassList, new: ClassList) -> None:
    """Refuse a list on which one who has work may stand under another id, and so would get 0."""
    for person in with_work:
        for id in sorted(id for id in new.named(person.name) if not old.find(id)):
            raise Refused(
                f"{person} has work but is not on this list, and {new.people[id]} is new. Nothing "
                "was changed. Read the list with --add. If they are one student, then run "
                f"`marginlab accept ASSIGNMENT {person.id} --as {id}` for each assignment. After "
                "that, read the list again without --add."
            )


def _folders(course: Course) -> list[tuple[str, str, Path]]:
    """Return the student, the assignment and the folder of all work in submitted/."""
    return [
        (student, name, path)
        for name in {*course.assignments(), *course.stock_assignments()}
        for student, path in course.folders_of("submitted", name).items()
    ]


def _show(class_list: ClassList) -> int:
    if not class_list:
        raise Refused("This course has no class list yet. Read one with `marginlab roster FILE`.")
    for person in class_list.people.values():
        say(" ".join(dict.fromkeys(filter(None, [person.id, person.name, *person.ids]))))
    return 0


def _tell_changes(old: ClassList, new: ClassList) -> None:
    if not old:
        return
    earlier = {new.find(id): person for id, person in old.people.items()}
    _list("New", [person for id, person in new.people.items() if id not in earlier])
    for id, person in new.people.items():
        if id in earlier and earlier[id].name not in ("", person.name):
            say(f"{id} was {earlier[id].name}, and is now {person.name}.", "yellow")


def _tell_namesakes(class_list: ClassList) -> None:
    by_name = defaultdict(list)
    for person in class_list.people.values():
        by_name[name_key(person.name)].append(person)
    namesakes = [one for name, same in by_name.items() if name and len(same) > 1 for one in same]
    _list("These share a name, so their files need their id", namesakes)


def _list(heading: str, people: list[Person]) -> None:
    if people:
        say(f"{heading}: {listing(list(map(str, people)))}")
