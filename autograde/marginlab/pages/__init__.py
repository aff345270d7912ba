"""The feedback page and the class report. Each is one file, with no script and no link out."""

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
