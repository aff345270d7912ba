"""marginlab's own words for students: kit.po, pages.po, and what is stored to be translated."""

import ast
import gettext
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from threading import Barrier

import numpy as np
import pytest
from babel.messages import Catalog
from babel.messages.mofile import write_mo

from classroom import CHECKOUT, PS1, WRITTEN
from marginkit import guard, language
from marginkit.advice import Advice
from marginkit.full_width import slip_in
from marginkit.outcome import Outcome
from marginkit.sentences import Finding, Say, listed, titles
from marginkit.wording import show, show_call
from marginlab.languages import catalogue, speech
from marginlab.publish import own_messages

LANGUAGES = [path.name for path in sorted((CHECKOUT / "languages").iterdir()) if path.is_dir()]
CHINESE = speech.translations(CHECKOUT, "zh", PS1)
FOR_STUDENTS = re.compile(r"Say\.\w+|Held|Disturbed|Stopped|Crashed|Waiting")


def compiled(entries):
    made, file = Catalog("zh", fuzzy=False), io.BytesIO()
    for english, translation in entries.items():
        made.add(english, translation)
    write_mo(file, made)
    return file.getvalue()


def speaking(entries):
    return language.speaking(gettext.GNUTranslations(io.BytesIO(compiled(entries))))


def stored(finding):
    return Finding.from_json(json.loads(json.dumps(finding, default=vars)))


def forms(text):
    return [text] if isinstance(text, str) else list(text)


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_sentence_has_a_translation_of_its_present_english(code):
    """If this fails, run `marginlab translate zh`, and fill in the entries that it adds."""
    for name, template in own_messages.templates().items():
        found = catalogue.translated_in(catalogue.read(catalogue.path_of(CHECKOUT, code, name)))
        translations = {entry.id: entry.string for entry in found}
        assert translations.keys() == {entry.id for entry in template if entry.id}
        for english, translation in translations.items():
            whole = forms(english)[-1]
            for form in forms(translation):
                assert language.placeholders(form) == language.placeholders(whole), english
                assert set(re.findall("`.*?`", form)) == set(re.findall("`.*?`", whole)), english


def test_no_code_puts_english_prose_into_a_finding_or_a_cause():
    for path in (CHECKOUT / "autograde").rglob("*.py"):
        code = path.read_text("utf-8")
        for call in ast.walk(ast.parse(code if FOR_STUDENTS.search(code) else "")):
            if isinstance(call, ast.Call) and FOR_STUDENTS.fullmatch(ast.unparse(call.func)):
                for value in [*call.args, *(one.value for one in call.keywords)]:
                    is_written_out = isinstance(value, ast.Constant | ast.JoinedStr)
                    is_prose = re.search("[a-z]{2} [a-z]{2}", ast.unparse(value))
                    assert not (is_written_out and is_prose), f"{path}:{call.lineno}"


def test_long_values_and_lists_are_put_into_words_only_when_they_are_shown():
    call = show_call("f", [np.zeros((300, 2)), 1], ["X", "b"])
    wrong = stored(Say.WRONG_VALUE(call=call, got=show((1.5, [0] * 30)), expected=show({1: 2})))
    ours = stored(Say.STILL_WRONG(names=listed(["f", "g"])))
    lost = stored(Say.LOST_GROUPS(groups=titles(["ties", "my own; cases"])))
    assert str(wrong) == (
        "f(X=<array of shape (300, 2)>, b=1) returned (1.5, <list of 30>), expected {1: 2}."
    )
    assert "Fix f and g," in str(ours) and str(lost).endswith(": ties; my own; cases.")
    with language.speaking(CHINESE):
        assert str(wrong) == (
            "f(X=<形状为 (300, 2) 的数组>, b=1) 返回了 (1.5, <含 30 项的 list>)，"
            "正确结果是 {1: 2}。"
        )
        assert "f 和 g" in str(ours)
    with speaking({"ties": "并列"}):
        assert str(lost).endswith(": 并列; my own; cases.")


def test_what_an_earlier_release_stored_in_english_still_shows():
    old = Finding.from_json({"id": "stopped", "values": {"name": "f", "cause": "it ran too long"}})
    assert str(old) == "f was stopped: it ran too long."
    with language.speaking(CHINESE):
        assert str(old) == "f 被中止了：it ran too long。"


def test_an_instructors_words_are_looked_up_and_never_filled_in():
    with speaking({"Use {1, 2}.": "用 {1, 2}。"}):
        assert str(Advice("a", "A", "Use {1, 2}.").finding("f")) == "用 {1, 2}。"
        assert str(Say.TEXT(words="Reworded {x}.")) == "Reworded {x}."
        assert str(Say.TEXT(words="")) == ""


@pytest.mark.parametrize(
    "broken", ["{名字} 没填", "{name 没填", "没填", "{name:d}", "{name.x}", "{}"]
)
def test_a_broken_translation_gives_the_english(broken):
    with speaking({Say.STILL_BLANK.value: broken}):
        assert str(Say.STILL_BLANK(name="w")) == "w is still blank."


@pytest.mark.parametrize(("length", "expected"), [(None, "zh"), (60, "en"), (0, "en")])
def test_a_kit_reads_the_catalogue_beside_it_unless_that_is_damaged(
    length, expected, tmp_path, monkeypatch
):
    (tmp_path / language.CATALOGUE).write_bytes(compiled({"a set": "集合"})[:length])
    monkeypatch.setattr(language.resources, "files", lambda package: tmp_path)
    monkeypatch.setattr(language, "_handed_out", language._handed_out.__wrapped__)
    assert (language.code(), str(Say.SET())) == (expected, {"zh": "集合", "en": "a set"}[expected])


def test_a_count_has_the_plural_of_its_language(capsys):
    for spoken, lines in (language.ENGLISH, 1), (language.ENGLISH, 1200), (CHINESE, 1):
        with language.speaking(spoken), guard.few_lines(0):
            print("\n" * lines, end="")
    assert capsys.readouterr().out.splitlines() == [
        "… and 1 more printed line.",
        "… and 1,200 more printed lines.",
        "……另有 1 行输出未显示。",
    ]


def test_two_threads_speak_two_languages_at_once():
    both = Barrier(2)

    def say(spoken):
        with language.speaking(spoken):
            both.wait()
            words = str(Say.SET())
            both.wait()
        return words

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(say, [CHINESE, language.ENGLISH])) == ["集合", "a set"]


@pytest.mark.parametrize("values", [{"words": "a\nb"}, {"words": "a" * 999}, {"words": "\ud800"}])
def test_a_finding_from_the_students_process_is_one_short_line(values):
    text = str(Outcome.from_json([None, "", {"id": "text", "values": values}, False, ""]).text)
    assert text.isprintable() and len(text) <= 601


def test_a_chinese_page_has_no_english_of_ours(room):
    """The page is of late work with a mistake, a hand mark and a comment; the other is held."""
    room.configure("c.LatePolicy.per_day = 0.1")
    assert room.run("deadline", "2027-01-01 00:00 UTC") == 0
    room.hand_in("101", time="2027-01-01 12:00:00 UTC")
    room.hand_in("102")
    mistake = Advice("below-zero", "Multipliers below 0", "<b>.").finding("band_width")
    marks = {"band_width_test": {"score": 0.0, "findings": [slip_in("a，<b>"), mistake]}}
    room.record("101", marks, language="zh", other_cells=["1"], answers={WRITTEN[0]: "![](1.png)"})
    room.mark_written("101")
    room.mark("101", WRITTEN[0], 0.5, comment="好")
    room.record("102", held="It is empty.", why_held=Say.NOTHING_HANDED_IN(), language="zh")
    late, held = room.feedback("101"), room.feedback("102")
    for page in late, held:
        assert '<html lang="zh">' in page
        ours = re.sub(r'(?s)<style.*</style>|<div class="question">.*?</details>', "", page)
        assert re.findall(r"[A-Za-z]+ [a-z]{2,}", unescape(re.sub("<[^>]*>", "|", ours))) == []
    assert "因迟交扣" in late and "<b>乘子小于 0。</b> &lt;b&gt;." in late
    assert "<kbd>，</kbd> 改成英文的 <kbd>,</kbd>" in late
    assert "提交的内容是空的。" in held
