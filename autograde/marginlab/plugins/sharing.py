"""Makes nbgrader's commands and buttons choose between marginlab and stock, for each assignment.

nbgrader's settings hold for a whole course, and a converter cannot be replaced. So a shared course
keeps all of its settings, and this wraps the methods at which an assignment's name is first known.
"""

from collections.abc import Callable, Collection, Iterator
from copy import copy
from fnmatch import fnmatchcase
from functools import partial, partialmethod
from pathlib import Path
from typing import Any

from nbgrader.apps import ExportApp
from nbgrader.converters import (
    Autograde,
    BaseConverter,
    GenerateAssignment,
    GenerateFeedback,
    NbGraderException,
)
from nbgrader.exchange import default
from nbgrader.plugins import CsvExportPlugin
from nbgrader.utils import temp_attrs
from traitlets.config import Config

from marginlab.course.folders import Course
from marginlab.course.literal_paths import glob_in_course
from marginlab.course.sharing import Sharing, is_shared
from marginlab.errors import Refused
from marginlab.marks.gradebook import Book
from marginlab.marks.standing import standings

from . import exchange, use_our_converters

# Our notebooks have nbgrader's usual delimiters, and their checks know its usual stubs.
NOTATION = {
    "ClearSolutions": ("begin_solution_delimeter", "BEGIN SOLUTION"),
    "ClearHiddenTests": ("begin_test_delimeter", "BEGIN HIDDEN TESTS"),
    "ClearMarkScheme": ("begin_mark_scheme_delimeter", "BEGIN MARK SCHEME"),
}
OUR_EXCHANGE = {
    default.ExchangeReleaseAssignment: exchange.ReleaseAssignment,
    default.ExchangeCollect: exchange.Collect,
    default.ExchangeReleaseFeedback: exchange.ReleaseFeedback,
}
_start_converter, _make_export_plugin = BaseConverter.start, ExportApp.init_plugin
_start_exchange = default.Exchange.start


def install() -> None:
    """Wrap nbgrader's methods. For a course that is not shared, they do what they did before."""
    BaseConverter.start = _convert
    ExportApp.init_plugin = _choose_export
    for stock, ours in OUR_EXCHANGE.items():
        stock.start = partialmethod(_exchange, stock, ours)


def _divided(command: Any) -> dict[str, bool]:
    """Return, for each assignment that a command names, whether marginlab grades it."""
    if not is_shared(command.config):
        return {}
    sharing, pattern = Sharing(command.coursedir, command.config), command.coursedir.assignment_id
    known = sharing.in_source()
    names = [pattern] if pattern in known else [n for n in known if fnmatchcase(n, pattern)]
    return {name: not sharing.why_stock(name) for name in names or [pattern]}


def _one_by_one(command: Any, names: dict[str, bool]) -> Iterator[bool]:
    """Point the command at each assignment in turn, and yield whether marginlab grades it."""
    for name, is_ours in names.items():
        with temp_attrs(command.coursedir, assignment_id=name):
            yield is_ours


def _convert(converter: Any) -> None:
    if not isinstance(converter, GenerateAssignment | Autograde | GenerateFeedback):
        return _start_converter(converter)
    try:
        names = _divided(converter)
    except Refused as cause:
        converter.log.error("%s", cause)
        raise NbGraderException(str(cause)) from None
    if not any(names.values()):
        return _start_converter(converter)
    if len(names) > 1:  # as in nbgrader, a pattern stands for the assignments that have some work
        names = {name: ours for name, ours in names.items() if _has_input(converter, name)} or names
    failures = []
    for is_ours in _one_by_one(converter, names):
        one = copy(converter) if len(names) > 1 else converter
        try:
            if is_ours:
                _make_ours(one)
            _start_converter(one)
        except NbGraderException as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return None


def _has_input(converter: Any, name: str) -> bool:
    pattern = converter._format_source(name, converter.coursedir.student_id)
    return bool(glob_in_course(pattern))


def _make_ours(converter: Any) -> None:
    ours = Config()
    use_our_converters(ours)
    converter.update_config(ours)  # this gives the converter a copy of the course's settings
    folders = converter.coursedir
    sharing, name = Sharing(folders, converter.config), folders.assignment_id
    if not sharing.uses_marginlab(name):
        return
    lines = [line for cell in sharing.cells(name) for line in cell.text.split("\n")]
    for section, (setting, usual) in NOTATION.items():
        own = converter.config.get(section, {}).get(setting, usual)
        # A region with the delimiter that is not in force would go out to the students.
        if not any(_is_a_delimiter(line, own) and usual not in line for line in lines):
            converter.config.pop(section, None)
        elif any(usual in line and own not in line for line in lines):
            cause = (
                f"{name} has both `{own}` and `{usual}`, and nbgrader removes only one kind of"
                " region. Use the same delimiters in all of its cells."
            )
            converter.log.error("%s", cause)
            raise NbGraderException(cause)


def _is_a_delimiter(line: str, delimiter: str) -> bool:
    """Whether a line has the delimiter, and no word before it as a sentence or code would."""
    before, found, _ = line.partition(delimiter)
    return bool(found) and not any(map(str.isalnum, before))


def _exchange(command: Any, stock: Any, ours: Any) -> Any:
    # A subclass is ours, or it is the course's own plug-in, which then handles all assignments.
    if type(command) is not stock:
        return _start_exchange(command)
    try:
        names = _divided(command)
    except Refused as cause:
        return command.fail(str(cause))
    if not any(names.values()):
        return _start_exchange(command)
    options = {key: getattr(command, key) for key in command.trait_names(config=True)}
    options |= {key: getattr(command, key) for key in ("coursedir", "authenticator", "log")}
    for is_ours in _one_by_one(command, names):
        if is_ours:
            ours(parent=command.parent, config=command.config, **options).start()
        else:
            _start_exchange(command)
    return None


def _choose_export(app: Any) -> None:
    _make_export_plugin(app)
    if is_shared(app.config):
        app.plugin_inst.export = partial(_export, app, app.plugin_inst.export)


def _export(app: Any, stock_export: Callable[[Any], None], gradebook: Any) -> None:
    """Export as the course always has, but with no number for a mark of ours that is not final."""
    try:
        unfinished = _unfinished(app, gradebook)
    except Refused as cause:
        app.fail("%s", cause)
    plugin = app.plugin_inst
    is_stock_csv = type(plugin) is CsvExportPlugin
    for (name, student), status in unfinished.items():
        app.log.warning("%s, %s: %s", name, student, status)
    if unfinished and not is_stock_csv:
        app.fail(
            "%s would export these marks as if they were final. Finish them, or choose other"
            " assignments with --assignment, or use `marginlab export`.",
            type(plugin).__name__,
        )
    gradebook.db.expire_all()  # reading our marks has stored their late penalties
    stock_export(gradebook)
    if unfinished:
        _blank_scores(Path(plugin.to or "grades.csv"), unfinished)


def _unfinished(app: Any, gradebook: Any) -> dict[tuple[str, str], str]:
    """Return the status of each mark of ours that is asked for and is not final."""
    sharing, plugin = Sharing(app.coursedir, app.config), app.plugin_inst
    names = set(map(str, plugin.assignment)) or set(sharing.in_source())
    names &= {assignment.name for assignment in gradebook.assignments if assignment.notebooks}
    found: dict[tuple[str, str], str] = {}
    for name in sorted(name for name in names if not sharing.why_stock(name)):
        assignment = Course(app.coursedir, app.config).assignment(name)
        for standing in standings(assignment, Book(assignment)) if assignment.students() else ():
            is_asked_for = not plugin.student or standing.student in map(str, plugin.student)
            if standing.needs_a_person and is_asked_for:
                found[name, standing.student] = standing.status
    return found


def _blank_scores(path: Path, rows: Collection[tuple[str, str]]) -> None:
    """Empty the scores of these rows in nbgrader's CSV file, which quotes nothing."""
    lines = [line.split(",") for line in path.read_text().splitlines()]
    for fields in lines[1:]:
        if (fields[0], fields[3]) in rows:
            fields[-4:-1] = "", "", ""  # raw_score, late_submission_penalty and score
    path.write_text("".join(",".join(fields) + "\n" for fields in lines))
