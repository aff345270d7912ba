"""Read whose work a file is from its name, with the class list."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from marginlab.course.names import is_east_asian
from marginlab.sheets import id_key

from .class_list import LONG_NUMBER, WORD, ClassList, Owner, folded

MOST_WORDS = 12  # in one name or id
NEAR_DAYS = 200
DATE = re.compile(
    r"(?<![0-9])(?:"
    r"20[0-9]{2}([-_./])(?:1[0-2]|0?[1-9])\1(?:3[01]|[12][0-9]|0?[1-9])"
    r"|[0-3]?[0-9]([-_./])[0-3]?[0-9]\2(?:20[0-9]{2})"
    r"|[0-9]{1,4}(?=[年月日级届班次章周题])"
    r")(?![0-9])"
)
# What students write right beside their name. Any other word may be the rest of a longer name.
USUAL = re.compile(
    r"hw|homework|assignment|ps|pset|problem|lab|exercise|sheet|report|solutions?|submission|late"
    r"|final|revised|fixed|corrected|updated|new|copy|v|s|by|from|for|and|notebook|code|svm"
)
USUAL_AFTER = re.compile(
    r"作业|作業|实验|實驗|报告|報告|习题|练习|代码|课程|上机|修改|修订|更正|最终|补交|重交|提交|副本"
    r"|学号|同学|机器学习|支持向量|的|第"
)
USUAL_BEFORE = re.compile(r"(?:作业|作業|实验|實驗|报告|報告|姓名|专业|学院|班|级|号)$")


@dataclass(frozen=True)
class Clue:
    """An id or a name of the class list, as it stands in a file's name."""

    text: str
    students: frozenset[str]  # several can have one name. None has a number that is not listed
    is_id: bool
    is_sure: bool  # False if it may be a part of another name, a date, or an exercise's number
    span: range = field(default=range(0), compare=False)


class Reader:
    def __init__(self, class_list: ClassList, assignment_words: Iterable[str] = ()) -> None:
        """`assignment_words` are the names of the assignment and its notebook."""
        self.class_list = class_list
        self._usual = {word for name in assignment_words for word in WORD.findall(folded(name))}

    def clues(self, name: str, dated: float) -> list[Clue]:
        """Return the clues in one part of a path. `dated` is the time of the file."""
        text = DATE.sub(lambda match: "\0" * len(match[0]), folded(name))
        words, day = list(WORD.finditer(text)), datetime.fromtimestamp(dated).date()
        found = [
            clue
            for start in range(len(words))
            for stop in range(start + 1, min(start + MOST_WORDS, len(words)) + 1)
            for clue in self._clues_at(text, words, range(start, stop), day)
        ]
        # 张三丰 also spells 张三, and PB21012345 holds a number.
        return [one for one in found if not any(_is_within(one, other) for other in found)]

    def owner(self, clues: list[Clue]) -> Owner:
        """Return the one student whom the clues agree on, or why there is none."""
        known = [clue for clue in clues if clue.students]
        sure = [clue for clue in known if clue.is_sure]
        has_id_and_name = len({clue.is_id for clue in sure}) == 2
        # What may be a date or another word counts where it is all that speaks for an id or a name.
        heard = sure if has_id_and_name else sure + _of_the_other_kind(known, sure)
        strangers = [clue for clue in clues if not clue.students]
        if strangers and not any(clue.is_id for clue in sure):
            return Owner(None, f"{strangers[0].text.upper()} is not on the class list")
        if not heard:
            return Owner(None, "its name has no id or name from the class list")
        agreed = frozenset.intersection(*(clue.students for clue in heard))
        if not agreed:
            said = ", and ".join(dict.fromkeys(map(self._meaning, heard)))
            return Owner(None, f"its name points to different students: {said}")
        if len(agreed) > 1:
            return Owner(None, f"{self._meaning(heard[0])}, and no id tells which")
        if not sure and len({clue.is_id for clue in heard}) < 2:
            other = "a date or another number" if heard[0].is_id else "a part of another name"
            return Owner(None, f"{self._meaning(heard[0])}, but it may be {other}")
        return Owner(next(iter(agreed)))

    def _meaning(self, clue: Clue) -> str:
        return f"{clue.text!r} fits {self.class_list.listing(clue.students)}"

    def _clues_at(
        self, text: str, words: list[re.Match[str]], span: range, day: date
    ) -> Iterator[Clue]:
        own = words[span.start : span.stop]
        said, key = text[own[0].start() : own[-1].end()], _key(word[0] for word in own)
        before, after = text[: own[0].start()], text[own[-1].end() :]
        if students := frozenset(self.class_list.by_name.get(key, ())):
            yield Clue(said, students, False, self._stands_alone(before, said, after), span)
        if said.isdecimal():
            yield from self._number(before, said, after, span, day)
        elif students := frozenset(self._ids.get(key, ())):
            is_long = sum(map(str.isdigit, said)) >= LONG_NUMBER
            is_sure = is_long or self._stands_alone(before, said, after)
            yield Clue(said, students, True, is_sure, span)
        elif self.class_list.looks_like_an_id(said):
            yield Clue(said, frozenset(), True, True, span)

    def _number(self, before: str, said: str, after: str, span: range, day: date) -> Iterator[Clue]:
        is_short = len(said) < LONG_NUMBER
        # ps1, 作业1 and a browser's "(1)" count something else.
        if is_short and re.search(r"[^\W_]$|\($", before):
            return
        is_all = not WORD.search(before + after)
        may_be_a_date = _may_be_a_date(said, day)
        if student := self.class_list.find(said):
            # With its zeros gone, a long id can be any small number.
            if len(said) < LONG_NUMBER - 1 and len(said) < len(student) - 1 and not is_all:
                return
            is_sure = is_all or not (may_be_a_date or len(said) < LONG_NUMBER - 1)
            yield Clue(said, frozenset([student]), True, is_sure, span)
        elif self.class_list.looks_like_an_id(said) and not may_be_a_date:
            yield Clue(said, frozenset(), True, True, span)

    def _stands_alone(self, before: str, name: str, after: str) -> bool:
        """Return whether the words beside a name can be no part of it."""
        if is_east_asian(name):
            ends = not is_east_asian(after[:1].replace("·", "一")) or USUAL_AFTER.match(after)
            starts = not is_east_asian(before[-1:].replace("·", "一")) or USUAL_BEFORE.search(
                before
            )
            return bool(starts and ends)
        # Ann_Lee_Smith goes on as it began. In "Ann Lee_margins" another sign ends the name.
        joints = {"", " ", "-", *(re.findall(r"[\W_]+", name) or ["_", "."])}
        neighbours = [
            re.search(r"(?P<word>[^\W\d_]+)(?P<gap>[\W_]*)$", before),
            re.match(r"(?P<gap>[\W_]*)(?P<word>[^\W\d_]+)", after),
        ]
        return not any(
            one and one["gap"] in joints and not self._is_usual(one["word"]) for one in neighbours
        )

    def _is_usual(self, word: str) -> bool:
        return is_east_asian(word) or word in self._usual or bool(USUAL.fullmatch(word))

    @cached_property
    def _ids(self) -> dict[str, set[str]]:
        """Return the students by those of their ids that are more than a number."""
        index: dict[str, set[str]] = {}
        for person in self.class_list.people.values():
            for id in person.ids:
                if not id_key(id).isdecimal():
                    index.setdefault(_key(WORD.findall(folded(id))), set()).add(person.id)
        return index


def _key(words: Iterable[str]) -> str:
    """Join words as a name's key does, except that two numbers never become one."""
    return re.sub(r"(?<![0-9]) | (?![0-9])", "", " ".join(words))


def _is_within(one: Clue, other: Clue) -> bool:
    is_inside = other.span.start <= one.span.start and one.span.stop <= other.span.stop
    return is_inside and len(one.span) < len(other.span) and bool(other.students)


def _of_the_other_kind(known: list[Clue], sure: list[Clue]) -> list[Clue]:
    """Return the unsure ids if no id is sure, and the unsure names if no name is."""
    kinds = {clue.is_id for clue in sure}
    unsure = [clue for clue in known if clue.is_id not in kinds]
    # In 07_张三_作业_1 one of the numbers agrees with the name, and so the other is no id.
    others = [clue for clue in known if clue.is_sure or not clue.is_id]
    ids = [one for one in unsure if one.is_id and any(one.students & o.students for o in others)]
    return [one for one in unsure if not one.is_id or not ids or one in ids]


def _may_be_a_date(number: str, day: date) -> bool:
    """Return whether a number is a year or a day near `day`. Many ids read as a day long ago."""
    if len(number) == 4 and abs(int(number) - day.year) <= 1:
        return True
    ways = {4: ["%m%d"], 6: ["%y%m%d"], 8: ["%Y%m%d"], 10: ["%Y%m%d%H"]}.get(len(number), [])
    for way in ways:
        try:
            read = datetime.strptime(number, way).date()
        except ValueError:
            continue
        if way == "%m%d":
            return min(abs(read.replace(day.year + n) - day).days for n in (-1, 0, 1)) <= 30
        return abs(read - day).days <= NEAR_DAYS
    return False
