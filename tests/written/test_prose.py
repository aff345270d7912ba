"""Written answers and comments as HTML: formulas, links and pictures, and no markup of theirs."""

import base64
import json
import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from classroom import WRITTEN
from marginlab.course.notebook import cells_of
from marginlab.judge.result import Result
from marginlab.marks import autograded, pictures
from marginlab.pages import prose

GIF = "data:image/gif;base64," + "R0lGODlh" * 5000
WEBP = "data:image/webp;base64,UklGRg=="


class Html(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def of(self, tag, attribute="display"):
        return [attributes.get(attribute) for name, attributes in self.tags if name == tag]


@pytest.mark.parametrize(
    ("text", "display", "rows"),
    [
        (r"so \(a_1 * b_1 * c\).", "inline", 0),
        (r"so \\(a_1\\).", "inline", 0),
        ("so\n\\[\na\n+ b\n=\nc %\n\\]\nand", "block", 0),
        ("$$a$$ and then\n\nmore", "block", 0),
        ("so\n\\begin{align}\na &= b \\\\\n- c &= d\n\\end{align}", "block", 2),
        ("$$\n\\begin{aligned}a &= b \\\\ c &= d\\end{aligned}\n$$", "block", 2),
        (r"\[\begin{gather*}a \\[2pt] b\end{gather*}\]", "block", 2),
    ],
)
def test_a_formula_in_any_notation(text, display, rows):
    page = Html(prose.anyones(text))
    assert (page.of("math"), len(page.of("mtr"))) == ([display], rows)
    assert not {"\\", "&", "$", "%"} & set(page.text)


def test_code_is_no_formula():
    page = Html(prose.anyones("`\\(a\\)`\n\n```\n\\[\nb\n\\]\n```"))
    assert not page.of("math") and "\\[\nb\n\\]" in page.text


def test_links_to_the_web_are_live_and_pictures_there_are_not_fetched():
    text = (
        "[a](https://example.org/a), https://example.org/b_c?d=1&e. ![](http://example.org/p.png)"
    )
    page = Html(prose.anyones(f"{text} [mine](../x.pdf) [x](javascript:alert(1))"))
    assert page.of("a", "href") == [
        "https://example.org/a",
        "https://example.org/b_c?d=1&e",
        "http://example.org/p.png",
    ]
    assert not page.of("img") and "mine (../x.pdf)" in page.text


PIECES = [
    "<script>",
    "<img src=x onerror=y>",
    "![",
    "[",
    "](",
    ")",
    "//a.org/p.png",
    "https://a.org",
]
PIECES += ["\\(", "\\)", "\\[", "\\]", "$", "\\text{", "}", '"', " onload=x", "\n", "]: ", WEBP]
PIECES += ["javascript:x", "data:text/html;base64,AA", "\\begin{align}", "\\end{align}", "<", ">"]


@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_nothing_that_is_typed_runs_or_fetches(pieces):
    page = Html(prose.anyones("".join(pieces)))
    assert not page.of("script")
    assert not [name for _, attributes in page.tags for name in attributes if name[:2] == "on"]
    assert all(source.startswith("data:image/") for source in page.of("img", "src"))
    assert all(link.startswith("https://") for link in page.of("a", "href"))


MARKS = [
    "[",
    "]",
    "]: ",
    "![",
    "](a.png)",
    '](a "',
    '")',
    "<!--",
    "-->",
    "<",
    ">",
    "<?",
    "`",
    "```",
]
MARKS += ["\n", "\n\n", " ", "|", "a|b\n-|-\n", "$", "$$", "%", "\\phantom{", "}", "> " * 25, "# "]


@given(st.lists(st.tuples(st.sampled_from(MARKS), st.sampled_from(["", "word", "正"])), max_size=9))
@example([("[1]: ", "正")])
@example([("```", "word")])
@example([("a|b\n-|-\nc|d|", "word")])
@example([("$$5%", "word"), ("\n$$", "")])
@example([("$\\phantom{", "word"), ("}$", "")])
@example([('[a](b "', "word"), ('")', "")])
@example([("![", "word"), ("](a.png)", "")])
@example([("> " * 25, "word")])
def test_no_word_vanishes(pieces):
    text = "".join(mark + word for mark, word in pieces)
    seen = Html(re.sub("<mphantom>.*?</mphantom>", "", str(prose.anyones(text)))).text
    assert all(seen.count(word) >= text.count(word) for word in ("word", "正"))


@pytest.mark.parametrize(
    "text",
    [
        "[a]: yf(x)>0\n\n<!-- why -->",
        "1. **One** &amp; [two](https://example.org)\n2. ![image.png](attachment:image.png)",
        r"$\frac12\lVert w\rVert^2$, $x_i \in \mathbb{R}^d$, $\text{if so} \mathbf{w}^Tx \ge 0.5$",
    ],
)
def test_an_ordinary_answer_is_shown_once(text):
    assert not Html(prose.anyones(text)).of("pre")


def test_each_kind_of_picture_is_shown_once(room, tmp_path, monkeypatch):
    folder = room.hand_in("101")
    (folder / "work").mkdir()
    for name in "work/My Plot.PNG", "tag.webp", "other.png":
        (folder / name).write_bytes(name.encode())
    (tmp_path / "private").write_text("private")
    (folder / "link.png").symlink_to(tmp_path / "private")
    text = f"**See** ![a]({GIF}) ![b](attachment:image.png) ![c](./my%20plot.png) ![](link.png)"
    text += ' <img src="tag.webp"> ![c](my%20plot.png) ![](../../../gradebook.png)'
    result = Result(
        answers={WRITTEN[0]: text},
        images={WRITTEN[0]: [WEBP]},
        unread_files=["link.png", "other.png", "tag.webp", "work/My Plot.PNG"],
    )

    def shown(**options):
        return Html(prose.answer(room.assignment, "101", result, WRITTEN[0], **options))

    inside, pasted, *files = shown().of("img", "src")
    assert (inside, pasted) == (GIF, WEBP)
    assert [base64.b64decode(url.split(",")[1]) for url in files] == [
        b"work/My Plot.PNG",
        b"tag.webp",
    ]
    assert shown().of("strong") and '<img src="tag.webp">' in shown().text
    assert "/f/tag.webp" in shown(address="/f/{}".format).of("img", "src")
    monkeypatch.setattr(pictures, "ROOM_MB", 0)
    assert "[picture ./my plot.png: not shown here]" in shown().text
    cells = json.loads(
        autograded.notebook(room.assignment, *room.assignment.plan.notebooks, result)
    )["cells"]
    formgrader = Html("".join("".join(cell["source"]) for cell in cells))
    assert GIF in formgrader.of("img", "src") and "base64" not in formgrader.text


def test_the_question_and_the_model_answer(template):
    plan = template.assignment.plan
    question = Html(prose.question(plan, WRITTEN[0]))
    assert "explain why" in question.text and "Rubric" not in question.text
    assert "A label of 0" in prose.model_answer(plan, WRITTEN[0])


def test_a_pasted_gif_or_webp_is_read_from_the_notebook():
    attachments = {"a.gif": {"image/gif": ["R0lG\n", "ODlh"]}, "b.webp": {"image/webp": "UklGRg=="}}
    (cell,) = cells_of({"cells": [{"source": "", "attachments": attachments}]})
    assert cell.images == ("data:image/gif;base64,R0lGODlh", WEBP)
