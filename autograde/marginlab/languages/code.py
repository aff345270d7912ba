"""A code cell with its comments, its docstrings and the text that it shows in another language."""

import ast
import inspect
import io
import json
import re
import textwrap
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass

from marginlab.course.code import without_magics
from marginlab.course.parsing import UNREADABLE

from .phrasebook import Phrasebook

FOR_A_TOOL = re.compile(r"#\s*(!|@|-\*-|noqa|type:|fmt:|pragma|pylint)")
WORD = re.compile(r"[^\W\d_]{2}")
Scope = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True, order=True)
class _Piece:
    """Some text in a cell, from one index to another."""

    start: int
    end: int
    english: str
    kind: str


def translated(text: str, phrases: Phrasebook, is_given: bool = False) -> str:
    """Return a cell that does the same as `text`. Only a given cell's printed text may differ.

    Raises Refused for a translation that would change the code.
    """
    try:
        pieces, before = sorted(_pieces(text, is_given)), skeleton(text, is_given)
    except (*UNREADABLE, tokenize.TokenError):  # a cell in another language, or with gaps to fill
        return text
    shift = 0
    for piece in pieces:
        translation = phrases.get(piece.english, f"{piece.kind.capitalize()} in the code.")
        if translation == piece.english:
            continue
        start, end = piece.start + shift, piece.end + shift
        margin = text[text.rfind("\n", 0, start) + 1 : start]
        written = _written(translation, piece.kind, re.sub(r"\S.*", "", margin))
        text, shift = text[:start] + written + text[end:], shift + len(written) - (end - start)
        if not _has_skeleton(text, is_given, before):
            cause = "the translation would change the code. Keep what is in curly brackets."
            raise phrases.fault(piece.english, cause)
    return text


def skeleton(text: str, is_given: bool = False) -> str:
    """Return what a cell does, without the text that a translation may change."""
    tree = ast.parse(without_magics(text))
    for node in [*_docstrings(tree), *(_shown(tree) if is_given else ())]:
        if isinstance(node, ast.Constant):
            node.value = ""
        else:
            fields = (one for one in node.values if isinstance(one, ast.FormattedValue))
            node.values = sorted(fields, key=ast.dump)
    return ast.dump(tree) + repr(re.findall(r"(?m)^ *[%!].*", text))


def _has_skeleton(text: str, is_given: bool, expected: str) -> bool:
    try:
        return skeleton(text, is_given) == expected
    except UNREADABLE:
        return False


def _pieces(text: str, is_given: bool) -> Iterator[_Piece]:
    plain, lines = without_magics(text), text.split("\n")
    tree = ast.parse(plain)

    def index(line: int, column: int) -> int:
        return sum(len(one) + 1 for one in lines[: line - 1]) + column

    def span(node: ast.expr) -> list[int]:
        ends = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
        # A syntax tree counts its columns in bytes.
        return [index(line, len(lines[line - 1].encode()[:at].decode())) for line, at in ends]

    for token in tokenize.generate_tokens(io.StringIO(plain).readline):
        is_a_comment = token.type == tokenize.COMMENT and not FOR_A_TOOL.match(token.string)
        if is_a_comment and WORD.search(english := token.string.lstrip("# ").rstrip()):
            start = index(*token.start) + token.string.index(english)
            yield _Piece(start, start + len(english), english, "a comment")
    found = [(node, inspect.cleandoc(str(node.value)), "a docstring") for node in _docstrings(tree)]
    for node, english, kind in [*found, *map(_as_text, _shown(tree) if is_given else ())]:
        if WORD.search(english):
            start, end = span(node)
            yield _Piece(start, end, english, kind)


def _docstrings(tree: ast.AST) -> Iterator[ast.Constant]:
    for scope in ast.walk(tree):
        match scope.body[:1] if isinstance(scope, Scope) else None:
            case [ast.Expr(ast.Constant(str()) as docstring)]:
                yield docstring


def _shown(tree: ast.AST) -> Iterator[ast.Constant | ast.JoinedStr]:
    """Yield the strings that the code prints.

    A picture's labels are not among them: without a font, a translation would be empty boxes.
    """
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        is_print = getattr(call.func, "id", None) == "print"
        is_for_a_file = any(one.arg == "file" for one in call.keywords)
        for node in call.args if is_print and not is_for_a_file else ():
            match node:
                case ast.Constant(str()) | ast.JoinedStr():
                    yield node


def _as_text(node: ast.Constant | ast.JoinedStr) -> tuple[ast.expr, str, str]:
    if isinstance(node, ast.Constant):
        return node, str(node.value), "a string"
    parts = (
        re.sub("([{}])", r"\1\1", str(one.value))
        if isinstance(one, ast.Constant)
        else ast.unparse(one)
        for one in node.values
    )
    return node, "".join(parts), "an f-string"


def _written(text: str, kind: str, margin: str) -> str:
    """Return a translation as the source of a comment or a string."""
    if kind == "a comment":
        return " ".join(text.splitlines())
    if kind == "a docstring":
        escaped = re.sub(r'\\|"(?="|\Z)', r"\\\g<0>", text.strip())
        if "\n" in escaped:
            escaped = f"{textwrap.indent(escaped, margin).lstrip()}\n{margin}"
        return f'"""{escaped}"""'
    literal = json.dumps(text, ensure_ascii=False)
    return f"f{literal}" if kind == "an f-string" else literal
