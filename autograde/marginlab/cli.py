"""The command line. Each command is a module in `commands`, imported only when it runs."""

import argparse
import os
import sys
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

from . import __version__
from .errors import Refused
from .startup import collect_less_often, skip_unused_imports

EPILOG = """All commands but demo and init run in a course folder.
Exit status: 0 done, 1 done but something needs a person, 2 could not run."""
DEADLINE = """examples:
  marginlab deadline ps1-margins                                  show it
  marginlab deadline ps1-margins "2027-01-03 23:59 Asia/Shanghai" set it
  marginlab deadline ps1-margins "2027-01-06 23:59 +08:00" --student 1042
  marginlab deadline ps1-margins "2027-01-04 08:10 +08:00" --student 1042 --handed-in
  marginlab deadline ps1-margins --sheet extensions.xlsx"""
# These run notebooks, in processes that are forked and limited as only Unix can.
NEED_UNIX = ("demo", "explain", "generate", "grade", "translate")


def parser() -> argparse.ArgumentParser:
    raw = argparse.RawDescriptionHelpFormatter
    about = "Teach and auto-grade maximum-margin classifiers, on nbgrader."
    top = argparse.ArgumentParser(
        "marginlab", description=about, epilog=EPILOG, formatter_class=raw
    )
    top.add_argument("--version", action="version", version=f"marginlab {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, assignment: bool = True, epilog: str = "") -> Any:
        one = commands.add_parser(
            name, help=does, description=does, epilog=epilog, formatter_class=raw
        )
        if assignment:
            one.add_argument(
                "name", metavar="ASSIGNMENT", help="a folder in source/, such as ps1-margins"
            )
        return one.add_argument

    add = command("demo", "make a course and grade a simulated class", assignment=False)
    add("folder", nargs="?", type=Path, default=Path("demo"), help="default: demo")

    add = command("init", "make a course, or add to an nbgrader course", assignment=False)
    add("folder", type=Path, nargs="?", help="where the course is, or is to be")
    add("--language", nargs="+", default=["en"], metavar="CODE", help="of the hand-outs: en, zh")

    add = command(
        "generate", "check an assignment's tests, then make its hand-out", assignment=False
    )
    add("name", metavar="ASSIGNMENT", nargs="?", help="default: all")

    add = command("translate", "write or update the catalogues of a language", assignment=False)
    add("language", metavar="LANGUAGE", help="its code, such as zh or pt_BR")
    add("name", metavar="ASSIGNMENT", nargs="?", help="default: all")

    add = command("deadline", "show or set a deadline or an extension", epilog=DEADLINE)
    add("when", nargs="?", help="date, time, and a zone or offset")
    add("--student", help="extend it for this student alone")
    add("--handed-in", action="store_true", help="WHEN is the time of that student's submission")
    add("--sheet", type=Path, help="a .csv or .xlsx file with a time for each of some students")
    add("--column", help="the sheet's column of times, where its title does not tell")
    add("--timezone", help="of the sheet's times; default: the course's")
    add("--date-order", choices=["dmy", "mdy"], help="for dates such as 03/01/2027")
    add("--time-of-day", metavar="HH:MM", help="for dates that have none")
    _sheet_options(add)

    add = command("roster", "read the class list, or show it", assignment=False)
    add("file", nargs="?", type=Path, help="CSV or .xlsx, with a column of students' ids")
    add("--name-column", metavar="COLUMN", help="the title or letter of the students' names")
    add("--add", action="store_true", help="keep the students who are not in this file")
    _sheet_options(add)

    add = command("collect", "sort a download, or mailed work, into submitted/")
    add("archive", type=Path, help="a zip, a folder or one notebook")
    add("--sheet", type=Path, help="the LMS's grade sheet. Moodle's tells drafts, times and groups")
    add("--encoding", help="of file names that are not UTF-8, such as gbk")
    add("--timezone", help="of the LMS's clock; default: the course's")

    add = command("accept", "count held work, such as a draft or one of two versions")
    add("students", metavar="STUDENT", nargs="+")
    add("--attempt", type=_count, metavar="N", help="count this folder of attempts/ instead")
    add("--as", dest="owner", metavar="ID", help="give the work to this student on the class list")

    add = command("grade", "mark the submissions that have changed")
    add("--jobs", "-j", type=_count, default=_cores(), help="default: one for each core")
    add("--force", action="store_true", help="mark the others again too")
    add("--unconfined", action="store_true", help="let students' code run with all your rights")

    add = command("mark", "open the page for marking written answers")
    add("--port", type=int, help="default: 8888, or the next that is free")
    add("--no-browser", action="store_true", help="only print the page's address")

    add = command("workbook", "write a workbook for each marker, or read them back")
    add("--markers", nargs="+", default=[], metavar="NAME", help="share the answers among these")
    add("--read", nargs="+", default=[], type=Path, metavar="FILE", help="filled workbooks")

    add = command("explain", "show why a student's exercise lost marks")
    add("student", metavar="STUDENT")
    add("exercise", metavar="EXERCISE")

    command("feedback", "write a page for each student, and a zip of them")
    command("report", "write one page on the whole class")

    add = command("export", "write an assignment's or the term's marks", assignment=False)
    add("name", metavar="ASSIGNMENT", nargs="?", help="default: all, with a total for the term")
    add("--into", type=Path, metavar="SHEET", help="fill a copy of your own sheet, or the LMS's")
    add("--to", type=Path, metavar="FILE", help="a .csv or .xlsx file; default: one in outbox/")
    add("--column", help="the sheet's column for the marks, where its title does not tell")
    _sheet_options(add)

    command("upgrade", "bring a course from an earlier release up to date", assignment=False)
    command("new-secret", "replace a secret that is lost for good", assignment=False)
    return top


def _sheet_options(add: Any) -> None:
    add("--id-column", metavar="COLUMN", help="the title or letter of the students' ids")
    add("--worksheet", metavar="NAME", help="of a workbook that has several")
    add("--encoding", help="of a CSV file that is not Unicode, such as gbk or cp1252")


def main(argv: list[str] | None = None) -> int:
    options = vars(parser().parse_args(argv))
    if sys.platform == "win32" and options["command"] in NEED_UNIX:
        print(
            f"marginlab: `{options['command']}` runs notebooks in a way that Windows does not "
            "support. Install WSL 2 with `wsl --install`, then install and run marginlab in it.",
            file=sys.stderr,
        )
        return 2
    skip_unused_imports()
    collect_less_often()
    warnings.filterwarnings("ignore", module="nbgrader")  # on its own use of SQLAlchemy
    try:
        from sqlalchemy.exc import DatabaseError

        module = options.pop("command").replace("-", "_")
        try:
            return import_module(f"marginlab.commands.{module}").run(**options)
        except DatabaseError as error:
            raise Refused(f"The gradebook cannot be used: {error.orig}") from None
    except (Refused, OSError) as error:
        print(f"marginlab: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("marginlab: stopped. Run the command again to go on.", file=sys.stderr)
    return 2


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)
