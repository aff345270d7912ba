"""Runs a notebook's cells as Jupyter does, or with repairs, and notes what each statement did."""

import ast
import asyncio
import builtins
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from marginkit.outcome import Outcome, failure
from marginlab.course import parsing
from marginlab.course.code import IDLE_MAGICS
from marginlab.course.parsing import UNREADABLE, Unparsed

from . import figures
from .complaints import CELL, Complaints
from .messages import NO_REPAIR, WHOLE_CELL, CellRan, Repair, RunCell, StandIns, Statement
from .sharing import snapshot
from .stand_ins import StandIn, own_modules, parameters_of

DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom
IMMUTABLE = bool, int, float, complex, str, type(None), type(...)
MISSING = object()


class Quiet(InteractiveShell):
    """IPython without windows and without the system's shell."""

    def system(self, cmd: str) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        """`%pylab` asks for this."""
        return None, figures.BACKEND


class Notebook:
    def __init__(self, home: Path) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        self.shell: Any = Quiet.instance(config=config, ipython_dir=str(home))
        self.shell.compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        for name in IDLE_MAGICS.split():
            self.shell.register_magic_function(lambda *args: None, "line_cell", name)
        self.home, self.loaded_before = str(home), set(sys.modules)
        self.names: dict[str, Any] = self.shell.user_ns
        self.last_values: dict[str, Any] = {}  # these outlive `del`, `%reset` and a blank `...`
        self.overwritten: dict[str, Any] = {}  # the functions and modules that this cell has lost
        self.model_functions: dict[StandIns, dict[str, Any]] = {}
        self.has_failed = False  # whether an error has ended the present cell
        self.files_made = 0
        self.on_display: Callable[[Any], None] | None = None  # is given the value of a cell
        self.own_cells: set[str] = set()  # the names of those that the student wrote
        self.complaints = Complaints(self.home, self.own_cells)

    def warm_up(self) -> None:
        """Run a cell before the fork, so that no child compiles our patterns or fills caches."""
        for _ in range(20):
            text = "def _a():\n    pass\n_b = len([])\ndel _a, _b\n1 / 0"
            self.run(RunCell(text, 1), started=lambda line: None)
        self.last_values.clear()
        del self.shell.history_manager.input_hist_parsed[1:]
        del self.shell.history_manager.input_hist_raw[1:]
        self.loaded_before = set(sys.modules)

    def run(self, cell: RunCell, started: Callable[[int], None]) -> CellRan:
        """Run one cell. `started` hears of each statement that might not end."""
        self.has_failed &= cell.continues
        self.overwritten = {}
        if not cell.continues:
            self.begin_cell(cell.text, cell.number)
        if WHOLE_CELL in cell.skip:
            cause = Outcome(text=cell.skip[WHOLE_CELL])
            return CellRan([Statement(cell.text, failure=cause, stopped=True)])
        reads_on, needs, done = Repair.READ_ON in cell.repairs, NO_REPAIR, []
        filename, lines, parts = self.parse(cell.text, reads_on)
        linecache.cache[filename] = (len(cell.text), None, lines, filename)
        if cell.is_own:
            self.own_cells.add(filename)
        for part in parts:
            if self.has_failed:
                needs |= Repair.READ_ON
                break
            if isinstance(part, Unparsed):
                statement = _not_python(part)
            else:
                statement = self._run_statement(part, cell, filename, lines, started)
            done.append(statement)
            # In Jupyter a slow statement would have ended, so the cell goes on after it.
            if statement.failure and not (reads_on or statement.stopped):
                self.has_failed = True
                if isinstance(part, Unparsed | ast.Import | ast.ImportFrom):
                    needs |= Repair.READ_ON
        if self.overwritten:
            needs |= Repair.PUT_BACK
            done += self._put_back() if Repair.PUT_BACK in cell.repairs else []
        return CellRan(done, needs)

    def begin_cell(self, text: str, number: int) -> None:
        """Do what Jupyter does between two cells. A test may look at `In`, or at the figures."""
        with suppress(Exception):  # the student's code may have broken either
            figures.close_all()
            self.shell.history_manager.store_inputs(number, text)

    def stand_ins(self, wanted: StandIns) -> dict[str, StandIn]:
        """Return the model's functions, each fitted to the student's present version of it."""
        if wanted not in self.model_functions:
            self.model_functions[wanted] = {"get_ipython": lambda: self.shell}
            exec(wanted.code, self.model_functions[wanted])
        ours = {name: self.model_functions[wanted][name] for name in wanted.names}
        theirs = {name: self.names.get(name) for name in wanted.names}
        return {
            name: own
            if isinstance(own, StandIn)
            else StandIn(ours[name], parameters_of(ours[name]), own)
            for name, own in theirs.items()
        }

    def own_modules(self) -> list[dict[str, Any]]:
        return own_modules(self.home, self.loaded_before)

    def parse(self, text: str, reads_on: bool) -> tuple[str, list[str], list[ast.stmt | Unparsed]]:
        """Return a name for the cell, its lines as Python, and its statements."""
        self.files_made += 1
        filename = f"{CELL}{self.files_made}>"
        text = re.sub(r"\A\s*%%(time|capture)\b.*", "", text)
        text = re.sub("[\0\ufeff]", "", text) if reads_on else text
        parts: list[ast.stmt | Unparsed]
        try:
            try:
                parts = [*ast.parse(text, filename).body]
            except SyntaxError:  # translating magics is slow, and few cells have any
                text = self.shell.transform_cell(text)
                parts = [*ast.parse(text, filename).body]
        except UNREADABLE as error:
            whole = Unparsed(text, parsing.syntax_error(error))
            parts = [*parsing.parse_in_parts(text, filename)] if reads_on else [whole]
        if reads_on:
            parts = [
                one
                for part in parts
                for one in ([part] if isinstance(part, Unparsed) else parsing.one_import_each(part))
            ]
        return filename, [f"{line}\n" for line in text.split("\n")], parts

    def _run_statement(
        self,
        node: ast.stmt,
        cell: RunCell,
        filename: str,
        lines: list[str],
        started: Callable[[int], None],
    ) -> Statement:
        before, is_stopped = dict(self.names), node.lineno in cell.skip
        failed = Outcome(text=cell.skip[node.lineno]) if is_stopped else None
        watched = {name: snapshot(before[name]) for name in cell.watched if name in before}
        uses: set[str] = set()
        uses_now: set[str] = set()
        try:
            code = self.compile(node, filename)
            uses = uses_now = set(parsing.names_in(code))
            if isinstance(node, ast.FunctionDef) and not node.decorator_list:
                uses_now = set(code.co_names) - {node.name}
            if not is_stopped:
                if not _is_bare_def(node):
                    started(node.lineno)
                value = self.evaluate(code)
                if value is not None and is_displayed(node, lines):
                    self._display(value, cell.number)
        except MemoryError:
            raise
        except BaseException as raised:
            failed = failure(raised)

        now = dict(self.names)
        binds = {name for name, value in now.items() if before.get(name, MISSING) is not value}
        alters = before.keys() - now.keys()
        self._note_changes(node, binds | alters, before, now)
        if not isinstance(node, DEFINITIONS):
            alters |= {name for name in uses if _is_mutable(now.get(name))}
        if not isinstance(node, ast.FunctionDef):
            uses = uses | self._names_in_own_modules(now[name] for name in binds)
        binds |= set(parsing.would_bind(node))  # it may have failed, or set a name to its old value
        if cell.stand_ins:
            self.names.update(self.stand_ins(cell.stand_ins))
        first = min(one.lineno for one in [node, *getattr(node, "decorator_list", [])])
        return Statement(
            source="".join(lines[first - 1 : node.end_lineno]),
            line=node.lineno,
            binds=frozenset(binds),
            alters=frozenset(alters),
            uses=frozenset(uses),
            uses_now=frozenset(uses_now),
            failure=failed,
            stopped=is_stopped,
            changes=frozenset(n for n, was in watched.items() if snapshot(now.get(n)) != was),
        )

    def compile(self, node: ast.stmt, filename: str) -> CodeType:
        if isinstance(node, ast.Expr):
            return self.shell.compile(ast.Expression(node.value), filename, "eval")
        return self.shell.compile(ast.Module([node], []), filename, "exec")

    def evaluate(self, code: CodeType) -> Any:
        value = eval(code, self.names)
        return asyncio.run(value) if code.co_flags & inspect.CO_COROUTINE else value

    def _display(self, value: Any, number: int) -> None:
        """Set `_` and `Out[number]`."""
        hook = self.shell.displayhook
        self.shell.execution_count += number - hook.prompt_count
        hook.update_user_ns(value)
        if self.on_display:
            self.on_display(value)

    def _note_changes(
        self, node: ast.stmt, changed: set[str], before: dict[str, Any], now: dict[str, Any]
    ) -> None:
        """Keep each variable's last value, and each function or module that has been lost."""
        is_accident = parsing.is_stub(node) or parsing.is_star_import(node)
        for name in changed - self.shell.user_ns_hidden.keys():
            old, new = before.get(name, vars(builtins).get(name)), now.get(name, ...)
            if new is not ... and not _is_tool(new):
                self.last_values[name] = new
            if _is_tool(new) and not is_accident:
                self.overwritten.pop(name, None)
            elif _is_tool(old) or (name not in now and name in before):
                self.overwritten.setdefault(name, old)

    def _put_back(self) -> list[Statement]:
        """Undo `sum = 0`, `%reset` or `band_width = band_width(w)`, typed to try something out."""
        self.names.update(self.overwritten)
        return [Statement("# put back", alters=frozenset(self.overwritten))]

    def _names_in_own_modules(self, values: Iterable[Any]) -> set[str]:
        """Return the names in those of the student's modules that some of `values` come from."""
        found: set[str] = set()
        for value in values:
            if inspect.isfunction(value) or inspect.ismodule(value):
                names = getattr(value, "__globals__", None) or vars(value)
                if names is not self.names and str(names.get("__file__")).startswith(self.home):
                    found |= {*names, Path(names["__file__"]).name}
        return found


def _not_python(part: Unparsed) -> Statement:
    return Statement(
        part.source,
        binds=frozenset(parsing.seems_to_bind(part.source)),
        uses=frozenset(parsing.words(part.source)),
        failure=Outcome(error="SyntaxError", text=part.error),
    )


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _is_mutable(value: Any) -> bool:
    return not (_is_tool(value) or isinstance(value, IMMUTABLE))


def _is_bare_def(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and not (node.decorator_list or node.args.defaults)


def is_displayed(node: ast.stmt, lines: list[str]) -> bool:
    """Whether this expression is the cell's last, and has no semicolon after it."""
    assert node.end_lineno
    rest = "".join(lines[node.end_lineno - 1 :]).encode()[node.end_col_offset :]
    return not re.sub(rb"#.*", b"", rest).strip()
