"""Makes a command start and end sooner. Importing nbgrader is most of what a short one costs."""

import atexit
import gc
import sys
from importlib import import_module, util
from typing import Any


def skip_unused_imports() -> None:
    """Call this before nbgrader is imported. Afterwards it changes nothing."""
    # nbformat's validator would build this package's grammar, for a format that no notebook has.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if "nbgrader" not in sys.modules:
        # The package's own file only loads its Jupyter extensions, and with them all of nbconvert
        # and the Jupyter server. Each of its modules can be imported without that.
        spec: Any = util.find_spec("nbgrader")
        package: Any = sys.modules.setdefault("nbgrader", util.module_from_spec(spec))
        package.__version__ = import_module("nbgrader._version").__version__


def collect_less_often() -> None:
    """Spare the garbage collector its searches through the libraries, which hold no garbage."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
