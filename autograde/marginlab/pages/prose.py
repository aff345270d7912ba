"""Markdown as HTML, with its formulas, links and pictures. Nothing in it asks the network.

To show one written answer with its question:

    prose.question(plan, cell_id)      # without the rubric's line; see `course/rubric.py`
    prose.model_answer(plan, cell_id)  # for markers, and for students only under self-check
    prose.answer(assignment, student, result, cell_id)
    prose.anyones(comment)             # or an answer's old text, or a note
    prose.inline(item.text)

A page that is served can pass `address=` to `answer`: a function from the name of a submitted file
to its URL. Without it the pictures go into the HTML. Put `prose.STYLE` into the page's styles.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from marginlab.course import rubric
from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.course.folders import Assignment
from marginlab.judge.result import Result
from marginlab.languages import code, markdown
from marginlab.languages.phrasebook import AS_WRITTEN, Phrasebook
from marginlab.marks.pictures import Illustrated, files_shown, illustrated

from . import _, formulas

LONGEST = 20_000  # characters, less the pictures; more is shown as it was typed
WEB = re.compile(r"(?i)https?://|mailto:")
BARE_LINK = re.compile(r"""(https?://[!#-&*-;=?-Z_a-z~]*[A-Za-z0-9/])""")
# What has letters or digits, and is meant to be missing from the rendered text.
NOTATION = re.compile(
    r"""(?mx)
    \\begin\{array\}\{[lcr| ]*\} | \\(?:begin|end|color|textcolor)\{[A-Za-z]+\*?\}
  | \\\\\[[\d.]+[a-z]{2}\] | \\[A-Za-z]+ | &\#?[A-Za-z0-9]+;
  | \]\([!-'*-~]*\) | ^[ >]*\d{1,2}[.)][ ] | ^[ ]*```(?:python|latex|text)$
    """
)
UNSEEN = re.compile(r"(?s)<mphantom>.*?</mphantom>|<[^>]*>")
STYLE = Markup("""
img.picture { display: block; max-width: 100%; max-height: 70vh; margin: .5rem 0; }
.no-picture { color: #616a73; font-style: italic; }
.math.block { display: block; overflow-x: auto; padding: .3rem 0; }
mtd[columnalign=right] { text-align: right; text-align: -webkit-right; padding-right: 0; }
mtd[columnalign=left] { text-align: left; text-align: -webkit-left; padding-left: 0; }
""")


def answer(
    assignment: Assignment,
    student: str,
    result: Result,
    cell_id: str,
    address: Callable[[str], str] | None = None,
) -> Markup:
    """Return a student's written answer with its pictures, or nothing if they wrote nothing."""
    text = rubric.without_stub(assignment.plan, cell_id, result.answers.get(cell_id, ""))
    folder = assignment.path("submitted", student)
    files = files_shown(text, folder, result.unread_files, address)
    whole = illustrated(text, result.images.get(cell_id, ()), files)
    return _rendered(UNTRUSTED, whole, as_typed=_is_code(assignment.plan, cell_id))


def anyones(text: str, pasted: Iterable[str] = ()) -> Markup:
    """Return Markdown as HTML in which the writer's own markup stays text."""
    return _rendered(UNTRUSTED, illustrated(text, pasted))


@lru_cache(maxsize=32)
def question(plan: AssignmentPlan, cell_id: str, phrases: Phrasebook = AS_WRITTEN) -> Markup:
    cells = rubric.question_cells(plan.notebook_of(cell_id).keyed_handout, cell_id)
    pasted = [picture for cell in cells for picture in cell.images]
    text = markdown.translated(rubric.question_of(plan, cell_id), phrases)
    return _with_course_files(plan, text, pasted)


@lru_cache(maxsize=32)
def model_answer(plan: AssignmentPlan, cell_id: str, phrases: Phrasebook = AS_WRITTEN) -> Markup:
    text = rubric.model_answer_of(plan, cell_id)
    if _is_code(plan, cell_id):
        return Markup("<pre>{}</pre>").format(code.translated(text, phrases))
    text = markdown.translated(text, phrases)
    pasted = next(cell.images for cell in plan.source if cell.id == cell_id)
    return _with_course_files(plan, text, pasted if "attachment:" in text else ())


@lru_cache(maxsize=500)
def instructors(text: str, phrases: Phrasebook = AS_WRITTEN) -> Markup:
    """Return the instructor's Markdown as HTML. Their own markup is kept."""
    return _rendered(TRUSTED, illustrated(markdown.translated(text, phrases)))


@lru_cache(maxsize=500)
def inline(text: str) -> Markup:
    """Return a few words of Markdown, such as a rubric item, with no paragraph around them."""
    return Markup(UNTRUSTED.renderInline(text, {"whole": Illustrated(text), "shown": set()}))


def _is_code(plan: AssignmentPlan, cell_id: str) -> bool:
    return any(cell.is_code and not cell.task for cell in plan.source if cell.id == cell_id)


def _with_course_files(plan: AssignmentPlan, text: str, pasted: Iterable[str]) -> Markup:
    return _rendered(TRUSTED, illustrated(text, pasted, files_shown(text, plan.folder, plan.files)))


def _rendered(parser: MarkdownIt, whole: Illustrated, as_typed: bool = False) -> Markup:
    """Return the text's HTML, and below it each picture that found no place in the text."""
    shown: set[str] = set()
    if whole.text and (as_typed or len(whole.text) > LONGEST):
        body = Markup("<pre>{}</pre>").format(whole.text)
    else:
        body = Markup(parser.render(whole.text, {"whole": whole, "shown": shown}))
        if parser is UNTRUSTED and _loses_words(whole.text, body):
            label = _("The same text, as it was typed:")
            body += Markup('<p class="no-picture">{}</p><pre>{}</pre>').format(label, whole.text)
    rest = [address for name, address in whole.pictures.items() if name not in shown]
    return body + Markup().join(_picture(address, _("a picture")) for address in rest)


def _loses_words(text: str, body: Markup) -> bool:
    """Return whether rendering dropped a word, as it does after % in a formula, for one."""
    seen = unicodedata.normalize("NFKC", html.unescape(UNSEEN.sub("", str(body))))
    typed = unicodedata.normalize("NFKC", NOTATION.sub(" ", text))
    words = Counter(re.findall(r"[^\W_]+", typed))
    return any(seen.count(word) < times for word, times in words.items())


def _picture(address: str, description: str) -> Markup:
    return Markup('<img class="picture" src="{}" alt="{}">').format(address, description)


def _anchor(url: str) -> Markup:
    """Return a link's opening tag. Its title shows where it leads, whatever its text says."""
    return Markup('<a href="{0}" title="{0}" target="_blank" rel="noopener noreferrer">').format(
        url
    )


def _image(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    link, description = tokens[at].attrGet("src"), tokens[at].content
    whole, shown = env["whole"], env["shown"]
    if WEB.match(link):
        words = _("[a picture on the web: {title}]", title=description or link)
        return f"{_anchor(link)}{words}</a>"
    name, caption = whole.name_of(link), ""
    if description and renderer is UNTRUSTED.renderer:
        caption = f' <span class="no-picture">{escape(description)}</span>'
    if name and name not in shown:
        shown.add(name)
        return str(_picture(whole.pictures[name], description)) + caption
    is_pasted = link.startswith("attachment:") and "attachment:0" in whole.pictures
    title = UNTRUSTED.normalizeLinkText(link).removeprefix("attachment:")[:100]
    if name:
        words = _("[picture {title}: above]", title=title)
    elif is_pasted:
        words = _("[picture {title}: below]", title=title)
    else:
        words = _("[picture {title}: not shown here]", title=title)
    return f'<span class="no-picture">{words}</span>{caption}'


def _link_open(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    """Only a link to the web is live. Any other is shown with its target beside it."""
    env["link"] = link = tokens[at].attrGet("href")
    return str(_anchor(link)) if WEB.match(link) else ""


def _link_close(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    link = env.pop("link", "")
    return "</a>" if WEB.match(link) else f" ({escape(UNTRUSTED.normalizeLinkText(link))})"


def _text(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    """Return plain text, in which a bare address is a link, as it is in Jupyter."""
    parts = [tokens[at].content] if "link" in env else BARE_LINK.split(tokens[at].content)
    return "".join(
        f"{_anchor(part)}{escape(part)}</a>" if place % 2 else str(escape(part))
        for place, part in enumerate(parts)
    )


def _markdown(allow_html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": allow_html}).enable("table").use(formulas.plugin)
    if not allow_html:
        parser.disable("reference")  # "[1]: yf(x)>0" is an answer, and defines no link
    for rule in _image, _link_open, _link_close, _text:
        parser.add_render_rule(rule.__name__.removeprefix("_"), rule)
    return parser


TRUSTED, UNTRUSTED = _markdown(allow_html=True), _markdown(allow_html=False)
