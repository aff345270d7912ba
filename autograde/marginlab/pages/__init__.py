"""The pages that people read. A feedback page or a report is one file, with no script.

feedback     one student's page
sketch       the picture of their line against the right one
report       the page for the whole class
mistakes     the class's mistakes, with the students who made them
overview     what the overview shows of the class and of one student
differences  how two of a student's notebooks differ
marking      what the marking page shows of a question and its answers
prose        Markdown as HTML
formulas     LaTeX as MathML
"""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from marginkit import language


def _(sentence: str, /, **values: object) -> Markup:
    """Return one of a student's sentences as HTML, in the language that is being spoken."""
    return escape(language.fitting(sentence)).format(**values)


templates = Environment(
    loader=PackageLoader("marginlab.pages", ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals |= {"_": _, "language": language}
templates.filters["marks"] = lambda value: f"{round(value, 2):g}"
