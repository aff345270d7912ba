"""One record per exercise. Hidden tests, visible checks and diagnosis all come from it.

This package is the API, plus the modules in the course's own exercises/ folder.

record         what all kinds of exercise share
function       `Exercise`, whose answer is a function
typed          `Typed`, whose answers are values that the student types
personal       `Personal`, whose numbers follow from the student's id
baking         turns the cases of a visible check into data
rules          does the same for an exercise's `rules`
course_folder  makes the course's exercises/ folder importable from this package
"""

import sys
from contextlib import suppress
from pathlib import Path

from marginkit.advice import Advice
from marginkit.compare import close, in_any_order, up_to_scale

from .course_folder import ExplainMissing, use_course, use_the_course_around
from .function import Cases, Exercise
from .personal import Personal
from .record import Mistake, Sketch
from .typed import Part, Typed

__all__ = [
    "Advice",
    "Cases",
    "Exercise",
    "Mistake",
    "Part",
    "Personal",
    "Sketch",
    "Typed",
    "close",
    "in_any_order",
    "up_to_scale",
    "use_course",
]

sys.meta_path.append(ExplainMissing())
with suppress(OSError):  # the working folder may have been deleted
    use_the_course_around(Path.cwd())
