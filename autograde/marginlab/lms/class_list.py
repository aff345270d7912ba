"""The students of the class, and how to find one from an id or a name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from marginlab.course.names import EAST_ASIAN, full_name
from marginlab.sheets import id_key

# A number, a character of a script that has no spaces, or a word.
WORD = re.compile(rf"[0-9]+|[{EAST_ASIAN}]|[^\W\d_{EAST_ASIAN}]+")
LONG_NUMBER = 5  # digits. A shorter number is as likely to be something other than an id


@dataclass(frozen=True)
class Person:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    other_ids: tuple[str, ...] = ()  # such as a username
    # An LMS's own numbers, as "Canvas 1042". One of them can be another's student number.
    accounts: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return full_name(self.first_name, self.last_name)

    @property
    def ids(self) -> list[str]:
        """Return every id that the school knows this student by, the class list's own first."""
        return [id for id in (self.id, self.email, *self.other_ids) if id]

    def __str__(self) -> str:
        return f"{self.id} {self.name}".strip()


@dataclass(frozen=True)
class Owner:
    """The student whose work something is, or why it is nobody's."""

    student: str | None
    why_not: str = ""


class ClassList:
    """It is empty, and false, in a course that has read no class list."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.people = {person.id: person for person in people}

    def __len__(self) -> int:
        return len(self.people)

    def __contains__(self, student: str) -> bool:
        return student in self.people

    def find(self, id: str) -> str | None:
        """Return the student who has this id, address or username, however a sheet wrote it."""
        found = self._by_id.get(id_key(id), ())
        return next(iter(found)) if len(found) == 1 else None

    def with_account(self, system: str, id: str) -> str | None:
        return self._by_account.get(account(system, id))

    def by_ids(self, ids: Collection[str]) -> Owner:
        """Return the student who has these ids. There is no `why_not` if they say nothing."""
        found = sorted(set(filter(None, map(self.find, ids))))
        if len(found) > 1:
            return Owner(None, f"its ids fit both {self.listing(found)}")
        if not found and (strange := next(filter(self.looks_like_an_id, ids), None)):
            return Owner(None, f"{strange} is not on the class list")
        return Owner(found[0] if found else None)

    def identify(self, name: str, ids: Collection[str]) -> Owner:
        """Return the student whom an LMS calls so: by an id, or else by a unique name."""
        if (owner := self.by_ids(ids)).student or owner.why_not:
            return owner
        # Some sites put the username before the name.
        username, _, rest = name.partition(" ")
        student = self.find(username) if rest else None
        if student and (student in self.named(rest) or not self.people[student].name):
            return Owner(student)
        named = sorted(self.named(name))
        if len(named) == 1:
            return Owner(named[0])
        if named:
            return Owner(None, f"{name!r} fits {self.listing(named)}")
        return Owner(None, f"{name!r} is not on the class list")

    def listing(self, students: Iterable[str]) -> str:
        return " and ".join(str(self.people[student]) for student in sorted(students))

    def named(self, name: str) -> set[str]:
        """Return the students who have this whole name, whichever part of it comes first."""
        return {student for key in name_keys(name) for student in self.by_name.get(key, ())}

    def looks_like_an_id(self, text: str) -> bool:
        """Return whether this is a long number that has the shape of the class's own ids."""
        return sum(map(str.isdigit, text)) >= LONG_NUMBER and _shape(text) in self._shapes

    @cached_property
    def by_name(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for person in self.people.values():
            for key in name_keys(person.name):
                index[key].add(person.id)
        return dict(index)

    @cached_property
    def _by_id(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for person in self.people.values():
            for id in person.ids:
                index[id_key(id)].add(person.id)
        # A student's own id goes before another's username.
        return dict(index) | {id_key(id): {id} for id in self.people}

    @cached_property
    def _by_account(self) -> dict[str, str]:
        return {one: person.id for person in self.people.values() for one in person.accounts}

    @cached_property
    def _shapes(self) -> set[str]:
        return set(map(_shape, self.people))


def account(system: str, id: str) -> str:
    return f"{system} {id}"


def folded(text: str) -> str:
    """Return text without the case, width, accents and apostrophes that a file's name may lose."""
    apart = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f'’]", "", apart))


def name_key(name: str) -> str:
    return "".join(WORD.findall(folded(name)))


def name_keys(name: str) -> set[str]:
    """Return the name's letters, with each of its parts in turn as the first."""
    parts = list(filter(None, map(name_key, re.split(r"[\s,]+", name))))
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def _shape(id: str) -> str:
    return re.sub("[a-z]", "a", re.sub("[0-9]", "0", id.casefold()))
