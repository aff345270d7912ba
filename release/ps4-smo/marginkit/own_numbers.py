"""The numbers that follow from a student's id. The notebook and the grader both use this."""

import hashlib
import sys
from collections.abc import Collection

from .checks import baked, why_no_data
from .sentences import Say
from .student_ids import ID, id_as_text, standard_id

SEPARATOR = "; "  # between the numbers of one variant

_shown: dict[str, str] = {}  # the variant that was last shown for each question


def show_numbers(name: str) -> None:
    """Print your own numbers for the question `name`. They follow from your `student_id`."""
    typed = id_as_text(sys._getframe(1).f_globals.get(ID))
    if not baked():
        print(why_no_data(Say.NUMBERS_ARE_IN_THE_HANDOUT))
    elif "variants" not in baked().get(str(name), {}):
        print(Say.NO_OWN_NUMBERS(name=repr(name)))
    elif not typed:
        print(Say.TYPE_YOUR_ID(name=ID))
    else:
        variant = choose(name, typed, baked()[name]["variants"])
        print(Say.YOUR_NUMBERS(id=typed), *variant.split(SEPARATOR), sep="\n    ")
        if _shown.get(name, variant) != variant:
            print(Say.ID_CHANGED())
        _shown[name] = variant


def choose(question: str, typed_id: str, variants: Collection[str]) -> str:
    """Return the variant of a question that belongs to an id: the one with the lowest hash.

    So the order of the variants does not matter, and removing one changes nobody else's numbers.
    Any change to this rule would give students other numbers than their hand-out showed them.
    """
    start = f"{question}\n{standard_id(typed_id)}\n"
    return min(variants, key=lambda one: hashlib.sha256((start + one).encode()).digest())
