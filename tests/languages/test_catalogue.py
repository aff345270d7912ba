"""A catalogue as an instructor saves it, and as `marginlab translate` updates it."""

import pytest
from babel.messages import Catalog

from marginlab.errors import Refused
from marginlab.languages import catalogue, speech
from marginlab.languages.phrasebook import Phrasebook

GOOD = 'msgid "Hint"\nmsgstr "提示"\n\nmsgid "$a \\\\ne b$ here"\nmsgstr "这里 $a \\\\ne b$"\n'


def template(*texts):
    made = Catalog()
    for text in texts:
        made.add(text)
    return made


@pytest.mark.parametrize(
    "data",
    [GOOD.encode("utf-8-sig"), GOOD.replace("\n", " \r\n").encode(), GOOD.rstrip().encode()],
)
def test_editors_save_it_in_several_ways(tmp_path, data):
    (path := tmp_path / "a.po").write_bytes(data)
    phrases = Phrasebook.read(path)
    assert (phrases.get("Hint"), phrases.get(r"$a \ne b$ here")) == ("提示", r"这里 $a \ne b$")


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (GOOD.replace('"提示"', '"提示').encode(), 2, "plain"),
        (GOOD.replace('"提示"', "“提示”").encode(), 2, "plain"),
        (GOOD.replace("提示", '"提"示').encode(), 2, "inside the text"),
        (GOOD.replace("提示", "提\n示").encode(), 2, "plain"),
        (GOOD.replace('msgstr "提示"\n', "").encode(), 1, "one msgid"),
        (GOOD.replace('msgid "Hint"\n', "").encode(), 1, "one msgid"),
        (GOOD.replace('"提示"', '"提示"\nmsgstr "线索"').encode(), 3, "one msgid"),
        (GOOD.replace("这里 $a \\\\ne", "这里 $a \\ne").encode(), 4, "single backslash"),
        (GOOD.replace("提示", "$\\times$").encode(), 1, "single backslash"),
        (f'{GOOD}\nmsgid "Hint"\nmsgstr "线索"'.encode(), 7, "already, in line 1"),
        (f"<<<<<<< HEAD\n{GOOD}".encode(), 1, "should look like"),
        (b"", 1, "empty"),
        (GOOD.encode("gbk"), 2, "UTF-8"),
        (GOOD.encode("utf-16"), 1, "UTF-8"),
        (GOOD.encode()[:-5], 5, "plain"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_damage_is_named_with_its_file_and_line(tmp_path, data, line, cause):
    (path := tmp_path / "a.po").write_bytes(data)
    with pytest.raises(Refused, match=rf"a\.po, line {line}: .*{cause}"):
        catalogue.read(path)


def test_a_sentence_of_the_kit_keeps_its_placeholders(tmp_path):
    path = catalogue.path_of(tmp_path, "zh", catalogue.KIT)
    path.parent.mkdir(parents=True)
    path.write_text('\nmsgid "{name} is {got}."\nmsgstr "{名字} 是 {got}。"\n', "utf-8")
    with pytest.raises(Refused, match=r"kit\.po, line 2: .*placeholder"):
        speech.translations(tmp_path, "zh", "ps1")


def test_an_update_loses_no_translation(tmp_path):
    old, new = "Return the width of the band.", "Return the width of this band."
    path = tmp_path / "a.po"
    catalogue.update(path, "zh", template("Hint", old), {"Hint": "提示", old: "返回宽度。"})
    assert Phrasebook.read(path).get(old) == "返回宽度。"

    updated = catalogue.update(path, "zh", template(new), {})
    assert updated[new].fuzzy and updated[new].string == "返回宽度。"
    assert Phrasebook.read(path).get(new) == new  # nobody has seen that the translation still fits

    catalogue.update(path, "zh", template(new, "Hint"), {})
    assert Phrasebook.read(path).get("Hint") == "提示"
    before = path.read_bytes()
    catalogue.update(path, "zh", template(new, "Hint"), {})
    assert path.read_bytes() == before
