"""marginlab's parts for nbgrader's own commands and for the formgrader.

generating    the steps of `nbgrader generate_assignment`
autotests     the step that writes out AUTOTEST lines
self_check    the step that keeps a hand-out from promising marks for written answers
exchange      the instructor's side of a hub's exchange
marking       `nbgrader autograde`, `generate_feedback` and `export`
sharing       chooses between marginlab and stock nbgrader for each assignment
server        the Jupyter server extension
frame         what marginlab's own pages on that server share
marking_page  serves the marking page
overview      serves the overview and the report
names         corrects the names in the formgrader's lists of students
"""

import sys
from collections.abc import Sequence
from importlib import import_module

from traitlets.config import Config

from marginlab.course.literal_paths import take_literally

STOCK, OURS = "nbgrader.preprocessors.", "marginlab.plugins."


def configure(c: Config) -> None:
    """Call this in nbgrader_config.py. Classes go by name, so that it imports nothing slow."""
    take_literally()
    use_our_converters(c)
    c.ExchangeFactory.release_assignment = OURS + "exchange.ReleaseAssignment"
    c.ExchangeFactory.collect = OURS + "exchange.Collect"
    c.ExchangeFactory.release_feedback = OURS + "exchange.ReleaseFeedback"
    c.ExportApp.plugin_class = OURS + "marking.Export"
    c.HTMLExporter.preprocessors = [OURS + "marking.EscapeNames"]


def add_to_course(c: Config, moved: Sequence[str] = ()) -> None:
    """Call this instead in a course that has other homework. It replaces none of its settings.

    marginlab then grades its own assignments, and those that are named in `moved`.
    """
    take_literally()
    c.Marginlab.moved = moved
    c.HTMLExporter.preprocessors.append(OURS + "marking.EscapeNames")
    if "nbgrader.converters" in sys.modules:  # a program without them has no use for the wrappers
        import_module(OURS + "sharing").install()


def use_our_converters(c: Config) -> None:
    """Set how an assignment is generated and graded, and how its feedback is written."""
    c.GenerateAssignment.preprocessors = [
        STOCK + "IncludeHeaderFooter",
        OURS + "autotests.WriteOutAutotests",
        STOCK + "LockCells",
        STOCK + "ClearSolutions",
        OURS + "generating.CalmStubs",
        OURS + "self_check.Restate",
        STOCK + "ClearOutput",
        STOCK + "CheckCellMetadata",
        OURS + "generating.Prove",
        OURS + "generating.AdmitNewCells",
        STOCK + "ComputeChecksums",
        STOCK + "SaveCells",
        STOCK + "ClearHiddenTests",
        STOCK + "ClearMarkScheme",
        STOCK + "ComputeChecksums",
        STOCK + "CheckCellMetadata",
    ]
    c.Autograde.exporter_class = OURS + "marking.Autograder"
    c.GenerateFeedback.exporter_class = OURS + "marking.FeedbackPage"
    c.GenerateFeedback.preprocessors = []
