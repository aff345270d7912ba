"""Each language that marginlab ships translates every assignment, as its English stands today.

If this fails, run `marginlab translate LANGUAGE`, and fill in the entries that are empty or fuzzy.
"""

import pytest

from classroom import CHECKOUT
from marginlab.course.folders import Course, cells_in
from marginlab.languages import catalogue, markdown, speech
from marginlab.publish import edition, messages, stated_marks

LANGUAGES = sorted(path.name for path in (CHECKOUT / "languages").iterdir())


@pytest.mark.parametrize("name", sorted(path.name for path in CHECKOUT.glob("source/[!.]*/")))
def test_no_translation_is_missing_or_out_of_date(name):
    assignment = Course.open(CHECKOUT).assignment(name)
    english = [message.id for message in messages.template(assignment) if message.id]
    for language in LANGUAGES:
        phrases = speech.phrases_of(CHECKOUT, language, name)
        assert [text for text in english if text not in phrases.messages] == []
        entries = catalogue.read(phrases.path)
        assert [one.id for one in entries if one.id and one.id not in english] == []
        # Each of these raises for a translation that `generate` would refuse.
        cells = cells_in(assignment.path("release") / assignment.notebook.name)
        for cell in cells:
            edition.translated(cell, phrases)
        for restated in stated_marks.for_self_check(cells).values():
            markdown.translated(restated, phrases)
        for choices in edition.choices_in(assignment.path("release")):
            edition.translated_choices(choices, phrases)
