"""The plug-ins that a course had before marginlab was added to it."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from traitlets.config import Config
from traitlets.utils.importstring import import_item

from marginlab.errors import Refused

STOCK_LATE_PLUGIN = "nbgrader.plugins.LateSubmissionPlugin"


@contextmanager
def importing_from(root: Path) -> Iterator[None]:
    """Let Python find the modules in the course's folder, as nbgrader's commands do."""
    sys.path.append(str(root))
    try:
        yield
    finally:
        sys.path.remove(str(root))


def late_plugin(config: Config, root: Path) -> Any:
    """Return the course's late-submission plug-in for nbgrader, or None if it takes nothing off."""
    chosen = config.get("AssignLatePenalties", {}).get("plugin_class")
    if not chosen and config.get("LateSubmissionPlugin", {}).get("penalty_method") != "zero":
        return None
    chosen = chosen or STOCK_LATE_PLUGIN
    try:
        with importing_from(root):
            kind = import_item(chosen) if isinstance(chosen, str) else chosen
        return kind(config=config, log=logging.Logger("late", logging.CRITICAL))
    except Exception as error:
        raise Refused(f"The course's late plug-in {chosen} cannot be loaded: {error!r}") from None


def late_penalty(plugin: Any, student: str, earned: float, late: timedelta) -> float:
    """Return what the plug-in takes off the marks of one notebook, within nbgrader's bounds."""
    if late <= timedelta() or earned <= 0:
        return 0.0
    try:
        penalty = plugin.late_submission_penalty(student, earned, late.total_seconds()) or 0.0
    except Exception as error:
        raise Refused(f"The course's late plug-in failed for {student}: {error!r}") from None
    return min(max(penalty, 0.0), earned)
