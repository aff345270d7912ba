"""Read a class list, from any table that has a column of ids."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from marginlab.course.names import full_name, split_name
from marginlab.errors import Refused
from marginlab.sheets import Row, Table, id_key, read_tables, student_id
from marginlab.sheets.ids import id_text
from marginlab.sheets.table import ID_TITLES

from . import canvas
from .class_list import WORD, ClassList, Person, account, folded, name_key
from .plain import ID_BYTES

NAME = (
    "姓名, 学生姓名, 學生姓名, 真实姓名, name, full name, student name, student, 学生, 全名, 氏名"
)
FIRST = "first name, first names, given name, given names, forename, first, 名, 名字"
LAST = "last name, surname, family name, last, 姓, 姓氏"
EMAIL = (
    "email, e-mail, email address, mail, "
    "邮箱, 电子邮箱, 电子邮件, 电子邮件地址, 電子郵件, email地址"
)
OTHER_IDS = ", ".join([ID_TITLES[0], "username, login, NetID, SIS login id, 账号, 帐号, 用户名"])
# Invisible signs, and the star that registrars put beside a student who repeats the course.
NO_PART_OF_A_NAME = re.compile(r"[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\u202a-\u202e\ufeff*＊]")


@dataclass(frozen=True)
class Listed:
    people: list[Person]
    columns: list[str]  # where each table has its ids and names, in words
    passed_over: list[str]  # the rows that have a name but no clear id, each with the reason


def read_roster(
    path: Path,
    *,
    id_column: str | None = None,
    name_column: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    known: Collection[str] = (),
) -> Listed:
    """Return the students of all the file's worksheets. `known` are ids that it probably has."""
    read = partial(read_tables, path, worksheet=worksheet, encoding=encoding, side_by_side=True)
    tables = read(id_column=id_column, known=known)
    if known and not id_column and (title := tables[0].titles.get(tables[0].id_column)):
        # A worksheet of new students has none of the known ids.
        places = {(table.name, table.id_column) for table in tables}
        tables += [one for one in read(id_column=title) if (one.name, one.id_column) not in places]
    people: dict[str, tuple[Person, str]] = {}
    columns, passed_over = list[str](), list[str]()
    for table in tables:
        name_columns = _name_columns(table, name_column)
        columns.append(_describe(table, name_columns))
        for row in table.rows:
            person, where = _person(table, row, name_columns), table.where(row)
            other, other_where = people.setdefault(id_key(person.id), (person, where))
            if person.name != other.name or other.id.lower() != person.id.lower():
                raise Refused(
                    f"{other} ({other_where}) and {person} ({where}) have the same id, or ids that "
                    "differ only in their zeros. Correct one of them. Nothing was changed."
                )
        passed_over += _without_an_id(table, name_columns)
    return Listed([person for person, _ in people.values()], columns, passed_over)


def _find(table: Table, titles: str) -> list[int]:
    return [column for column in table.find(*titles.split(", ")) if column != table.id_column]


def _name_columns(table: Table, asked: str | None = None) -> list[int]:
    """Return the column of whole names, or those of first and last names, or none."""
    if asked:
        return [table.column(asked)]
    first, last = _find(table, FIRST), _find(table, LAST)
    if first and last and first[0] != last[0]:
        return [first[0], last[0]]
    for title in [*NAME.split(", "), "名字"]:
        if found := _find(table, title):
            return found[:1]
    return []


def _describe(table: Table, name_columns: list[int]) -> str:
    ids = f"{table.name}: the ids are in column {table.label(table.id_column)}"
    if not name_columns:
        return f"{ids}. No column has the names, or you must give it with --name-column."
    return f"{ids}, and the names in {' and '.join(map(table.label, name_columns))}."


def _person(table: Table, row: Row, name_columns: list[int]) -> Person:
    # Brightspace writes # before each id.
    id = student_id(row.id.removeprefix("#"))
    if len(id.encode()) > ID_BYTES:
        raise Refused(f"{table.where(row)}: the id is longer than {ID_BYTES} bytes.")
    others = (id_text(row.cell(column)).removeprefix("#") for column in _find(table, OTHER_IDS))
    is_canvas = table.find("SIS Login ID", "SIS User ID") and table.find("Section")
    numbers = (id_text(row.cell(column)) for column in table.find("ID") if is_canvas)
    return Person(
        id,
        *_name(table, row, name_columns),
        email=next(filter(None, map(row.text, table.find(*EMAIL.split(", ")))), ""),
        other_ids=tuple(filter(None, others)),
        accounts=tuple(account(canvas.NAME, number) for number in numbers if number),
    )


def _name(table: Table, row: Row, name_columns: list[int]) -> tuple[str, str]:
    texts = (NO_PART_OF_A_NAME.sub("", row.text(column)) for column in name_columns)
    parts = [" ".join(text.split()) for text in texts]
    if len(parts) == 2:
        return parts[0], parts[1]
    name = "".join(parts)
    if table.find("Identifier") and table.find("Maximum grade"):
        first, _, last = name.rpartition(" ")  # Moodle writes 王伟 as "伟 王"
        return first, last
    return split_name(name)


def check_names(table: Table, students: Mapping[int, str], class_list: ClassList) -> None:
    """Refuse a sheet in which a row has one student's id and another's name.

    `students` has the student whom the id points to, by the row's number.
    """
    columns = _name_columns(table)
    for row in table.rows:
        named = class_list.named(full_name(*_name(table, row, columns)))
        if named and (student := students.get(row.number)) and student not in named:
            raise Refused(
                f"{table.where(row)} has the id of {class_list.people.get(student, student)}, but "
                f"the name of {class_list.listing(named)}. Correct the sheet or the class list. "
                "Nothing was changed."
            )


def is_anothers(table: Table, row: Row, name: str) -> bool:
    """Return whether a row has a name, and no part of it is in the one that an LMS gave."""
    words = WORD.findall(folded(full_name(*_name(table, row, _name_columns(table)))))
    return bool(words) and not any(word in name_key(name) for word in words)


def _without_an_id(table: Table, name_columns: list[int]) -> Iterator[str]:
    """Yield the rows between the students that have a name. A signature comes after them."""
    for row in table.others:
        name = full_name(*_name(table, row, name_columns))
        is_a_name = name and not re.search(r"[\d:：]|^points possible$", name.casefold())
        id = row.text(table.id_column)
        if is_a_name and not id:
            yield f"{table.where(row)} ({name}): it has no id"
        elif is_a_name and re.search(r"\d", id):
            yield f"{table.where(row)} ({name}): the cell {id!r} has more in it than an id"


def updated(old: ClassList, people: list[Person], in_use: Collection[str]) -> list[Person]:
    """Return the people of a later list, with what the earlier one knew and this one does not.

    An id gets back the zeros that it has in `in_use`, which a spreadsheet may have dropped.
    """
    spellings = {id_key(id): id for id in sorted([*in_use, *old.people], key=len)}
    found = []
    for person in people:
        spelling = spellings.get(id_key(person.id), "")
        person = replace(person, id=max(spelling, person.id, key=len))
        if earlier := _earlier(old, person):
            named = person if person.name else earlier
            ids = [*person.other_ids, earlier.id, *earlier.other_ids]
            person = Person(
                person.id,
                named.first_name,
                named.last_name,
                person.email or earlier.email,
                tuple(id for id in dict.fromkeys(ids) if id_key(id) != id_key(person.id)),
                tuple(dict.fromkeys(person.accounts + earlier.accounts)),
            )
        found.append(person)
    return found


def _earlier(old: ClassList, person: Person) -> Person | None:
    """Return the same student on the earlier list, which may have gone by another of their ids."""
    if same := old.find(person.id):
        return old.people[same]
    found = {old.find(id) for id in person.ids} & old.named(person.name)
    return next((old.people[id] for id in found if id), None)
