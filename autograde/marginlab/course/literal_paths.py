"""Makes nbgrader take a course's path literally.

nbgrader puts the path, as it is, into file patterns and into the gradebook's URL. There `[`, `*`,
`?` and `%` have meanings. It has no setting or class to replace for that, so this patches it.
"""

import glob
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from nbgrader.coursedir import CourseDirectory
from sqlalchemy import URL, make_url

from marginlab.errors import Refused

CONFIG, GRADEBOOK = "nbgrader_config.py", "gradebook.db"


def take_literally() -> None:
    """Patches those of nbgrader's modules that are loaded. Its commands load them all at once."""
    CourseDirectory._db_url_default = _gradebook_url
    for name, module in list(sys.modules.items()):
        if name.startswith("nbgrader.") and getattr(module, "glob", None) is glob:
            vars(module)["glob"] = SimpleNamespace(**vars(glob) | {"glob": glob_in_course})


def glob_in_course(pattern: str, **options: Any) -> list[str]:
    """As `glob.glob`, but only the part below a course's folder is a pattern."""
    for folder in Path(pattern).parents:
        if pattern.startswith(root := str(folder)) and (folder / CONFIG).exists():
            return glob.glob(glob.escape(root) + pattern.removeprefix(root), **options)  # noqa: PTH207
    return glob.glob(pattern, **options)  # noqa: PTH207


def _gradebook_url(folders: CourseDirectory) -> str:
    path = Path(folders.root, GRADEBOOK).absolute()
    usual = f"sqlite:///{path}"
    misread = Path(make_url(usual).database or "")
    if misread == path:
        return usual
    if not path.exists() and _is_a_database(misread):
        raise Refused(
            f"This course's gradebook seems to be {misread}, where nbgrader put it because of a"
            f" ? or % in the course's path. Move that file to {path}."
        )
    url = URL.create("sqlite", database=f"file:{quote(bytes(path))}", query={"uri": "true"})
    return url.render_as_string()


def _is_a_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"
