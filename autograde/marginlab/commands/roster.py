from collections import defaultdict
from pathlib import Path

from marginlab.course.folders import Assignment, Course
from marginlab.errors import Refused
from marginlab.lms.class_list import ClassList, Person, name_key
from marginlab.lms.receipt import is_from_a_hub
from marginlab.lms.roster import read_roster, updated
from marginlab.marks import joining, roster

from .collect import tell_joined
from .terminal import course_alone, say

MOST_NAMED = 20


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
        listed = read_roster(
            file,
            id_column=id_column,
            name_column=name_column,
            worksheet=worksheet,
            encoding=encoding,
            known=[*old.people, *(student for student, path in folders if is_from_a_hub(path))],
        )
        in_use = {student for student, _ in folders} | roster.with_marks(course)
        new = ClassList(updated(old, listed.people, in_use))
        left = [person for person in old.people.values() if not new.find(person.id)]
        staying = [person for person in left if add or person.id in in_use]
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
            say(f"Left out, as it has no id: {row}", "yellow")
        needs = [tell_joined(Assignment(course, name), one) for name, one in joined.items()]
        return int(any(needs) or bool(listed.passed_over))


def _folders(course: Course) -> list[tuple[str, Path]]:
    by_assignment = (course.folders_of("submitted", name) for name in course.assignments())
    return [pair for folders in by_assignment for pair in folders.items()]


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
        more = f", and {len(people) - MOST_NAMED} more" if len(people) > MOST_NAMED else ""
        say(f"{heading}: {', '.join(map(str, people[:MOST_NAMED]))}{more}")
