"""Opens nbgrader's gradebook, or makes a new one."""

from nbgrader import api, dbutil


def open_gradebook(url: str, course_id: str) -> api.Gradebook:
    # nbgrader would start the program `alembic` to ask, which takes seconds and must be on PATH.
    api.get_alembic_version = _newest_schema
    return api.Gradebook(url, course_id)


def _newest_schema() -> str | None:
    """Return the version that nbgrader writes into a new gradebook."""
    from alembic.script import ScriptDirectory

    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
