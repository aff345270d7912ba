"""A course that adds Chinese in mid-term, and a made-up language that needs no code."""

import gettext
import html
import io
import json
import re
import shutil
import tomllib
import zipfile
from contextlib import chdir
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from nbgrader.utils import compute_checksum

from classroom import PS1, WRITTEN, Classroom, find, text
from marginlab import cli, simulated
from marginlab.course import kit_cell, rubric
from marginlab.course.editions import Editions
from marginlab.course.notebook import cells_of
from marginlab.errors import Refused
from marginlab.exercises.ps1.section1_lines import which_side
from marginlab.exercises.ps1.section4_band import HALF
from marginlab.judge.fingerprint import is_current
from marginlab.judge.worker import Worker
from marginlab.languages import catalogue, code, markdown, speech
from marginlab.marks import grading, hand_marks
from marginlab.marks.gradebook import Book
from marginlab.publish import edition

CLASS = tomllib.loads(Path(simulated.__file__).with_name("class.toml").read_text("utf-8"))
CHINESE = re.compile("[\u4e00-\u9fff]")
ACCENTS = str.maketrans("aeiou", "âêîôû")
QUICK = "sim-half-width", "sim-unfinished", "sim-crashing"
WRONG_SIDE = which_side.advice()["wrong-side"]


def made_up(english):
    """Return a text in the made-up language, which has an accent on each vowel."""
    kept = r"(\{[^{}]*\}|\$[^$]*\$|`[^`]*`|<[^>]*>)"
    parts = re.split(kept, english)
    return "".join(part if at % 2 else part.translate(ACCENTS) for at, part in enumerate(parts))


def correct(room, language, changes, name=PS1):
    """Change the translations of some entries. `changes` gets the English and the translation."""
    entries = catalogue.read(path := catalogue.path_of(room.root, language, name))
    for message in entries:
        if message.id and not message.pluralizable:
            message.string = changes(message.id, message.string)
    catalogue.write(path, entries)


@pytest.fixture(scope="module")
def course(new_room):
    room = new_room()
    room.hand_in("early")
    room.record("early")
    room.mark_written("early")
    with chdir(room.root):
        assert cli.main(["translate", "eo", PS1]) == 0
    for name in PS1, catalogue.KIT, catalogue.PAGES:
        correct(room, "eo", lambda english, _: made_up(english), name)
    room.configure('c.Languages.hand_out = ["zh", "en", "eo"]')
    assert room.run("generate") == 0
    return room


@pytest.fixture
def copy(course, tmp_path):
    return Classroom(shutil.copytree(course.root, tmp_path / "course"))


@pytest.fixture(scope="module")
def judge(course, tmp_path_factory):
    worker = Worker(course.assignment.plan)

    def result(notebook, folder=None):
        folder = folder or tmp_path_factory.mktemp("work")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "margins.ipynb").write_text(json.dumps(notebook))
        return worker.judge(folder)

    yield result
    worker.close()


def released(room, language):
    return room.assignment.path("release") / ("" if language == "zh" else language)


def handout(room, language):
    return json.loads((released(room, language) / "margins.ipynb").read_bytes())


def phrases(room, language):
    return speech.phrases_of(room.root, language, PS1)


def worked(room, language, answers):
    """Return a hand-out with these answers, as a student of that language would type them."""
    notebook, known = handout(room, language), phrases(room, language)
    for id, answer in answers.items():
        cell = find(notebook, id)
        if cell["cell_type"] == "markdown":
            cell["source"] = f"{text(cell)}\n\n{answer}"
        else:
            answer = re.sub(r'(?<= = ")[a-z ]+(?=")', lambda one: known.get(one[0]), answer)
            cell["source"] = code.translated(answer, known)
    return notebook


def stripped(notebook):
    """Return a notebook as an editor leaves it that keeps only the text."""
    cells = [{"cell_type": one["cell_type"], "source": one["source"]} for one in notebook["cells"]]
    return {"cells": cells}


def marks(result):
    return result.held, [(m.id, m.score, m.blank, m.held, m.mistakes) for m in result.marks]


def test_a_new_language_leaves_the_marks_and_the_english_as_they_were(course, template):
    assert course.exported()["early"]["status"] == "final"
    assert handout(course, "en") == template.assignment.handout == course.assignment.handout


@pytest.mark.parametrize("language", ["zh", "eo"])
def test_an_edition_has_the_same_cells_points_and_code(course, language):
    english, ours = handout(course, "en"), handout(course, language)
    for before, after in zip(cells_of(english), cells_of(ours), strict=True):
        assert vars(before) | {"text": ""} == vars(after) | {"text": ""}
        if before.is_code:
            assert code.skeleton(before.text) == code.skeleton(after.text)
        else:
            assert after.text != before.text
    for cell in nbformat.reads(json.dumps(ours), 4).cells:
        if checksum := cell.metadata.get("nbgrader", {}).get("checksum"):
            assert checksum == compute_checksum(cell)


def test_each_language_has_its_zip_and_its_one_file(course):
    for ending, is_chinese in ("", True), ("-en", False):
        with zipfile.ZipFile(course.assignment.outbox(f"{ending}.zip")) as archive:
            names = archive.namelist()
            for name in "README.md", "margins.ipynb":
                assert bool(CHINESE.search(archive.read(f"{PS1}/{name}").decode())) == is_chinese
        assert sum(name.endswith(".ipynb") for name in names) == 1
        notebook = json.loads(course.assignment.outbox(f"{ending}.ipynb").read_bytes())
        packed = text(find(notebook, "marginlab-kit"))
        with zipfile.ZipFile(io.BytesIO(kit_cell.archive_in(packed))) as archive:
            assert ("marginkit/language.mo" in archive.namelist()) == is_chinese
        assert bool(CHINESE.search(packed.split("\n")[0])) == is_chinese


def test_a_hand_out_has_the_checks_advice_and_nothing_else_of_the_catalogue(course):
    known, release = phrases(course, "zh"), released(course, "zh")
    with (release / "marginkit/language.mo").open("rb") as file:
        assert gettext.GNUTranslations(file).gettext(HALF.text) == known.get(HALF.text) != HALF.text
    models = [rubric.model_answer_of(course.assignment.plan, id) for id in WRITTEN]
    everything = b"".join(path.read_bytes() for path in release.rglob("*") if path.is_file())
    for secret in *models, WRONG_SIDE.text:
        assert known.get(secret) != secret
        assert secret.encode() not in everything and known.get(secret).encode() not in everything


@pytest.mark.parametrize(
    "student",
    [
        pytest.param(name, marks=() if name in QUICK else pytest.mark.sweep)
        for name in CLASS
        if "cut_after" not in CLASS[name]
    ],
)
def test_the_same_answers_get_the_same_marks(course, judge, student):
    traits = CLASS[student]
    answers = dict(
        [*simulated.model_answers(course.assignment).items()][: traits.get("stops_after")]
    )
    for id, (old, new) in traits.get("changes", {}).items():
        answers[id] = answers[id].replace(old, new)
    english, chinese = (judge(worked(course, language, answers)) for language in ("en", "zh"))
    assert marks(chinese) == marks(english)
    assert (chinese.language, chinese.notes, chinese.other_cells) == ("zh", [], [])
    assert english.language == "en"


def test_a_blank_notebook_is_blank_without_its_metadata_and_with_a_stub_disturbed(course, judge):
    notebook = json.loads(course.assignment.outbox(".ipynb").read_bytes())
    stub = find(notebook, "band_width")
    stub["source"] = text(stub).replace("raise", "raise ")
    for one in notebook, stripped(notebook):
        result = judge(one)
        assert all(mark.blank and mark.score == 0 for mark in result.marks)
        assert (result.language, result.notes, result.held) == ("zh", [], "")


def test_the_metadata_tells_the_language_where_the_text_does_not(course, judge):
    cells = [{"cell_type": "code", "source": "def band_width(w): return 1"}]
    for language in "en", "eo":
        assert judge(handout(course, language) | {"cells": cells}).language == language
    assert judge({"cells": cells}).language == ""


def test_a_hub_hands_in_every_edition_and_one_of_them_is_worked(course, judge, tmp_path):
    folder = shutil.copytree(released(course, "zh"), tmp_path / PS1)
    answers = {"which_side": 'positive_side = "下方"\npositive_side_negated = "Ａｂｏｖｅ"'}
    (folder / "eo/margins.ipynb").write_text(json.dumps(worked(course, "eo", answers)))
    result = judge(handout(course, "zh"), folder)
    assert (result.language, result.unread_files) == ("eo", [])
    assert {mark.name: mark.score for mark in result.marks if not mark.blank} == {"which_side": 1}


def hand_in_mistakes(course, room, judge, language):
    answers = {
        "band_width": "def band_width(w):\n    return 1 / np.linalg.norm(w)",
        "which_side": 'positive_side = "above"\npositive_side_negated = "sideways"',
        WRITTEN[0]: "My words.",
    }
    notebook = stripped(worked(course, language, answers))
    result = judge(notebook, room.assignment.path("submitted", language))
    grading.save(room.assignment, Book(room.assignment), language, result)
    return result


def test_feedback_is_in_the_language_of_the_notebook(course, copy, judge):
    languages = "zh", "en", "eo"
    for language in languages:
        hand_in_mistakes(course, copy, judge, language)
    copy.configure("c.Written.self_check = True")
    plan = copy.assignment.plan
    texts = [HALF.text, WRONG_SIDE.text, rubric.model_answer_of(plan, WRITTEN[0])]
    texts += [item.text for item in rubric.rubric_of(plan, WRITTEN[0])]
    texts += ["Return the width of the band for the normal vector `w`."]
    copy.run("feedback")
    for language in languages:
        page = (copy.assignment.path("feedback", language) / "margins.html").read_text("utf-8")
        shown = html.unescape(re.sub("<[^>]*>", "", page))
        for other in languages:
            found = [phrases(copy, other).get(one).replace("`", "") in shown for one in texts]
            assert found == [other == language] * len(texts), (language, other)
        assert repr(phrases(copy, language).get("both sides")) in shown
        stub = text(find(handout(copy, language), WRITTEN[0]))
        assert "My words." in shown and stub[-12:] not in shown
        assert ("Not attempted." in shown) == (language == "en")


def test_a_marker_ticks_the_english_item_and_the_student_reads_it_in_chinese(course, copy, judge):
    hand_in_mistakes(course, copy, judge, "zh")
    assignment = copy.assignment
    book, items = Book(assignment), rubric.rubric_of(assignment.plan, WRITTEN[0])
    (answer,) = hand_marks.read(assignment, book, WRITTEN[0], "zh")
    change = hand_marks.Change("zh", WRITTEN[0], answer.version, ticks=[items[1].id])
    hand_marks.save(assignment, book, [change], "a simulated marker")
    rows = re.findall("<tr>.*", copy.feedback("zh"))
    for item, sign in zip(items, "✗✓", strict=True):
        (row,) = (row for row in rows if phrases(copy, "zh").get(item.text) in row)
        assert sign in row and CHINESE.search(row) and item.text not in row


def made_again(room, aside):
    """Do what `generate` does for the languages, from the English hand-out as it is."""
    made, record = edition.make(room.assignment, released(room, "en"), aside)
    record.write(room.root, PS1)
    return made[0].folder


def test_a_correction_needs_no_regrade_and_the_old_wording_stays_ours(
    course, copy, judge, tmp_path
):
    result, old = hand_in_mistakes(course, copy, judge, "zh"), handout(copy, "zh")
    correct(copy, "zh", lambda _, ours: ours.replace("上方", "上面").replace("。", "！"))
    new = json.loads((made_again(copy, tmp_path) / "margins.ipynb").read_bytes())
    plan = copy.assignment.plan
    assert is_current(result, plan, copy.assignment.path("submitted", "zh"))
    assert new != old
    for notebook in old, new:
        assert plan.editions.in_english(cells_of(notebook)) == plan.notebooks[0].handout
    assert plan.editions.spellings["above"][::2] == ["上方", "上面"]
    assert phrases(course, "zh").get(HALF.text).replace("。", "！") in copy.feedback("zh")


def test_a_correction_that_changes_what_a_choice_means_makes_marks_stale(copy):
    swapped = {"above": "下方", "below": "上方"}
    Editions.read(copy.root, PS1).with_choices(swapped).write(copy.root, PS1)
    assert copy.exported()["early"]["status"] != "final"


@pytest.mark.parametrize(
    ("english", "ours", "cause"),
    [
        ("above", "下方", "two choices of one question"),
        ("above", "上面", 'has to offer `"上面"`'),
        ("YOUR CODE HERE", "return y * (X @ w + b) ### END SOLUTION", "still has a solution"),
        ("Windows:", None, f"model answer of {WRITTEN[0]}"),
    ],
)
def test_a_translation_that_would_mislead_or_leak_is_refused(copy, tmp_path, english, ours, cause):
    model = rubric.model_answer_of(copy.assignment.plan, WRITTEN[0])
    ours = ours or markdown.translated(model, phrases(copy, "zh"))
    correct(copy, "zh", lambda key, old: ours if key == english else old)
    with pytest.raises(Refused, match=rf"(?s)ps1-margins\.po.*{cause}"):
        made_again(copy, tmp_path)


def test_generate_names_what_is_still_in_english(copy):
    assert not [*edition.untranslated(copy.assignment)]
    correct(copy, "zh", lambda english, ours: "" if english == "# Problem set 1: margins" else ours)
    (said,) = edition.untranslated(copy.assignment)
    assert "1 passage is in English in the hand-out for zh" in said and "Problem set 1" in said


def test_a_damaged_catalogue_stops_generate_and_not_the_marks(copy, capsys):
    before = deepcopy(handout(copy, "zh"))
    path = catalogue.path_of(copy.root, "zh", PS1)
    lines = path.read_text("utf-8").splitlines()
    path.write_text("\n".join([*lines, "msgid “Hint”"]), "utf-8")
    assert copy.run("generate") == 2
    assert f"{path}, line {len(lines) + 1}: " in capsys.readouterr().err
    assert handout(copy, "zh") == before
    assert copy.exported()["early"]["status"] == "final"


def test_nothing_is_graded_without_the_record_of_the_editions(copy, capsys):
    (copy.root / ".marginlab-handouts" / PS1 / "editions.json").unlink()
    assert copy.run("grade") == 2
    assert "marginlab generate" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('["de"]', "marginlab translate de"),
        ('["Chinese"]', "not the code"),
        ("[]", "must be a list"),
    ],
)
def test_a_wrong_setting_is_named(copy, capsys, setting, cause):
    copy.configure(f"c.Languages.hand_out = {setting}")
    assert copy.run("generate") == 2
    assert cause in capsys.readouterr().err
