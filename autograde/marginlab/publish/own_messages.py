"""marginlab's own texts for students, as the templates of kit.po and pages.po."""

from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file

import marginkit
import marginlab
from marginkit import conditions
from marginkit.advice import Advice
from marginkit.sentences import Say
from marginlab.course.self_check import NOTICE
from marginlab.exercises import personal
from marginlab.languages.catalogue import KIT, PAGES

KEYWORDS = {"_": None, "N_": None, "caption": None, "ngettext": (1, 2)}
WITHOUT_WORDS = Say.MISTAKE, Say.TEXT, Say.JOINED
STUDENTS_PAGES = ["pages/feedback.html", "pages/prose.py", "publish/unpacking.py"]

Entry = tuple[str | tuple[str, ...], str]  # the English, and a comment on its place


def templates() -> dict[str, Catalog]:
    """Return the entries that each of the two catalogues should have, by its name."""
    kit, engine = Path(marginkit.__file__).parent, Path(marginlab.__file__).parent
    marked = (entry for path in sorted(kit.rglob("*.py")) for entry in _marked_in(path))
    pages = (entry for name in STUDENTS_PAGES for entry in _marked_in(engine / name))
    # None of our assignments has this line. `translate` copies it into those that do.
    notice = f"*{NOTICE}*", "Under a written question with no rubric"
    return {
        KIT: _template([*_sentences(), *_advice(), *marked]),
        PAGES: _template([*pages, notice]),
    }


def _template(entries: list[Entry]) -> Catalog:
    template = Catalog()
    for english, place in entries:
        # With this flag, editors such as Poedit compare the placeholders.
        flags = ["python-brace-format"] if "{" in "".join(english) else []
        template.add(english, auto_comments=[place], flags=flags).flags.discard("python-format")
    return template


def _sentences() -> Iterator[Entry]:
    return ((one.value, f"Say.{one.name}") for one in Say if one not in WITHOUT_WORDS)


def _advice() -> Iterator[Entry]:
    """Yield the advice that belongs to no one assignment."""
    for advice in [*vars(conditions).values(), *vars(personal).values()]:
        if isinstance(advice, Advice):
            yield advice.name, f"The name of the mistake {advice.id}"
            yield advice.text, f"The advice on the mistake {advice.id}"


def _marked_in(path: Path) -> Iterator[Entry]:
    method = "jinja2.ext:babel_extract" if path.suffix == ".html" else "python"
    found = extract_from_file(method, path, KEYWORDS, ["Translators:"], {"silent": "false"}, True)
    for _line, english, comments, _context in found:
        yield english, ". ".join([path.name, *comments])
