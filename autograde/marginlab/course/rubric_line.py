"""Reads and writes the line of a question that states its rubric.

*Rubric: ½ for the sign of the product; ½ for what is lost with 0 and 1.*

An instructor may also write it as the Chinese hand-outs show it:

*评分标准：说明乘积的符号（½ 分）；指出丢掉了什么（½ 分）。*
"""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

SIGNS = "½⅓⅔¼¾"
NUMBER = rf"\d{{0,6}} ?[{SIGNS}]|\d{{1,6}}/[1-9]\d{{0,5}}|\d{{0,6}}[.,]?\d{{1,9}}"
WORTH = rf"({NUMBER})(?: (?:marks?|points?))? for "
CHINESE_WORTH = rf"[（(] ?({NUMBER}) ?分 ?[）)]"
WRAP = r"\n(?![\s#=])"  # an editor may have wrapped the line
PARAGRAPH = rf".*(?:{WRAP}.+)*"
# A Chinese line that does not end with an item's worth is the instructor's free text.
CHINESE = rf"评分标准(?={PARAGRAPH}分(?<=[\d{SIGNS} ]分) ?[）)][。.*_ ]*$(?!{WRAP}.))"
LINE = re.compile(
    rf"(?mi)^[*_]{{0,3}}(?:Rubric|(?P<chinese>{CHINESE}))[*_]{{0,3}}[:：][*_]{{0,3}}"
    rf"(?P<items>{PARAGRAPH})"
)
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]


class Stated(NamedTuple):
    worth: float
    text: str


def read(question: str, points: float) -> list[Stated]:
    """Return the items that a question states, or none if its line has another form."""
    if not (line := LINE.search(question)):
        return []
    listing = re.sub(r"[.。]?[*_]{0,3}[.。]?$", "", " ".join(line["items"].split()))
    if line["chinese"]:
        found = re.findall(rf"(?:- |\d\. )?(.+?) ?{CHINESE_WORTH}[；;，,、。 ]*", listing)
        return _with_each_spelled_out([Stated(number(n), text) for text, n in found], points)
    items = []
    for part in re.split(rf"[;；] ?(?=[-−]?(?:{NUMBER})(?: \w+)? for )", listing):
        if not (item := re.fullmatch(rf"{WORTH}(.+)", part)):
            return []
        items.append(Stated(number(item[1]), item[2]))
    return _with_each_spelled_out(items, points)


def rewritten(question: str, items: list[Stated]) -> str:
    """Return the question with these items in its rubric line."""
    english = "; ".join(f"{in_print(item.worth)} for {item.text}" for item in items)
    chinese = "；".join(f"{item.text}（{in_print(item.worth)} 分）" for item in items)

    def written(line: re.Match[str]) -> str:
        return f"*评分标准：{chinese}。*" if line["chinese"] else f"*Rubric: {english}.*"

    return LINE.sub(written, question, count=1)


def without_rubric(question: str) -> str:
    return LINE.sub("", question, count=1).strip()


def number(text: str) -> float:
    """Return the value of 1½, 3/2, 1.5 or 1,5."""
    if text[-1] in SIGNS:
        return float(text[:-1].strip() or 0) + unicodedata.numeric(text[-1])
    return float(Fraction(text.replace(",", ".")))


def in_print(worth: float) -> str:
    """Return a worth as a rubric writes it, such as 1½."""
    whole, part = divmod(worth, 1)
    for sign in SIGNS:
        if abs(part - unicodedata.numeric(sign)) < 1e-9:
            return f"{int(whole) or ''}{sign}"
    # Six of 0.166667 would not add up to 1.
    fraction = Fraction(worth).limit_denominator(24)
    if abs(worth - round(worth, 6)) > 1e-9 and abs(worth - fraction) < 1e-9:
        return str(fraction)
    return f"{worth:.6f}".rstrip("0").rstrip(".")


def _with_each_spelled_out(items: list[Stated], points: float) -> list[Stated]:
    """Turn "½ for each result" into as many items as the rest of the points pay for."""
    repeated = [item for item in items if item.text.startswith(("each ", "每")) and item.worth]
    if len(repeated) != 1:
        return items
    each, place = repeated[0], items.index(repeated[0])
    times = round(1 + (points - sum(item.worth for item in items)) / each.worth, 6)
    if times not in range(2, len(ORDINALS) + 1):
        return items
    what = each.text.removeprefix("each ")
    copies = [
        Stated(each.worth, f"第 {n + 1} 项：{what}" if what == each.text else f"the {nth} {what}")
        for n, nth in enumerate(ORDINALS[: int(times)])
    ]
    return [*items[:place], *copies, *items[place + 1 :]]
