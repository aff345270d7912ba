"""A download from no LMS: one notebook, zip or folder a student, named by the student's id."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from marginlab.errors import Refused
from marginlab.sheets import student_id

from .archive import Member
from .attempt import Attempt

# A loose file of another kind, such as a README or a grade sheet, names no student.
WORK = (".ipynb", ".zip", ".pdf", ".py", ".docx", ".rar", ".7z")
ID_BYTES = 128


def is_work(path: str) -> bool:
    return path.casefold().endswith(WORK)


def attempts(members: list[Member]) -> tuple[list[Attempt], list[Member]]:
    """The attempts, and the files that are nobody's."""
    paths = [PurePosixPath(member.path).parts for member in members]
    depth = _wrappers(paths)
    by_name = defaultdict(list)
    names = set()
    for member, parts in zip(members, paths, strict=True):
        top, *inner = parts[depth:]
        name = _owner(top, inner)
        by_name[name].append(("/".join(inner) or top, member))
        if (inner or is_work(top)) and 0 < len(name.encode()) <= ID_BYTES:
            names.add(name)
    found: dict[str, Attempt] = {}
    for name in sorted(names):
        dated = max(member.modified for _, member in by_name[name])
        attempt = Attempt(student_id(name), name, by_name.pop(name), dated)
        if (other := found.setdefault(attempt.student.casefold(), attempt)) is not attempt:
            raise Refused(f"{other.name!r} and {name!r} may be one student or two. Rename one.")
    return list(found.values()), [member for files in by_name.values() for _, member in files]


def _owner(top: str, inner: list[str]) -> str:
    # A browser saves a second ada.ipynb as "ada (1).ipynb".
    return re.sub(r" ?\(\d+\)$", "", top if inner else PurePosixPath(top).stem).strip()


def _wrappers(paths: list[tuple[str, ...]]) -> int:
    """How many folders enclose the whole class. A folder around one person's work is theirs."""
    depth = 0
    while all(len(parts) > depth + 1 and parts[depth] == paths[0][depth] for parts in paths):
        depth += 1
    owners = {
        _owner(parts[depth], list(parts[depth + 1 :]))
        for parts in paths
        if parts[-1].casefold().endswith((".ipynb", ".zip"))
    }
    return depth if len(owners) > 1 else 0
