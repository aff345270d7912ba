from collections.abc import Mapping
from pathlib import Path

from babel.messages import Catalog

from marginkit.full_width import wide_letters
from marginlab.course.starter import LANGUAGES, STARTER
from marginlab.errors import Refused
from marginlab.languages import catalogue
from marginlab.publish import messages, own_messages

from .terminal import course_alone, near, say


def run(language: str, name: str | None) -> int:
    if catalogue.locale_of(language).language == "en":
        raise Refused("The source is the English, so that needs no catalogue.")
    with course_alone() as course:
        is_new = not catalogue.path_of(course.root, language, catalogue.KIT).exists()
        templates = own_messages.templates() if is_new or not name else {}
        for assignment in map(course.assignment, [name] if name else course.assignments()):
            if assignment.name in (catalogue.KIT, catalogue.PAGES):
                raise Refused(f"{assignment.name}.po is marginlab's own. Rename the assignment.")
            templates[assignment.name] = messages.template(assignment)
        known = _known(STARTER / LANGUAGES / language) | _known(course.root / LANGUAGES / language)
        for title, template in templates.items():
            _update(catalogue.path_of(course.root, language, title), language, template, known)
    return 0


def _known(folder: Path) -> dict[str, str]:
    """Return a language's translations so far. Assignments share texts, such as the stubs."""
    catalogues = map(catalogue.read, sorted(folder.glob("[!.]*.po")))
    entries = (entry for one in catalogues for entry in catalogue.translated_in(one))
    return {str(entry.id): str(entry.string) for entry in entries if not entry.pluralizable}


def _update(path: Path, language: str, template: Catalog, known: Mapping[str, str]) -> None:
    updated = catalogue.update(path, language, template, known)
    done = {entry.id for entry in catalogue.translated_in(updated)}
    empty = [str(entry.id) for entry in updated if entry.id and entry.id not in done]
    own = sum(bool(wide_letters(text)) for text in empty)
    state = f"{len(empty) - own} still to translate" if len(empty) > own else "all translated"
    if own:
        state += f", apart from {own} that you did not write in English"
    say(f"{near(path)}: {len(updated)} entries, {state}.")
