"""What the first cell of a one-file notebook runs, on the student's machine.

Its text travels in the notebook. So it imports only the standard library and IPython, and keeps
to a syntax that an old Python can read for long enough to say that it is too old.
"""

from __future__ import annotations

import atexit
import gettext
import hashlib
import importlib
import importlib.util
import io
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any
from zipfile import ZipFile

OLDEST_PYTHON = (3, 11)
KIT = "marginkit"
# For each assignment, the digest of each file that it has unpacked into a folder.
LEDGER = ".marginlab-unpacked.json"
CATALOGUE = f"{KIT}/language.mo"

# The kit cannot translate for us: a package that it needs may be missing.
_language = gettext.NullTranslations()


def start(archive: ZipFile, assignment: str, names: list[str], packages: dict[str, str]) -> None:
    """Make the kit importable, and put the other files where the notebook's code looks for them.

    `names` are the files in the archive. `packages` has pip's name for each required module.
    """
    files = {name: archive.read(name) for name in names}
    if CATALOGUE in files:
        _language.add_fallback(gettext.GNUTranslations(io.BytesIO(files[CATALOGUE])))
    if sys.version_info < OLDEST_PYTHON:
        needed, found = ".".join(map(str, OLDEST_PYTHON)), sys.version.split()[0]
        too_old = _("This notebook is made for Python {needed} or later, and this is Python {own}.")
        print(too_old.format(needed=needed, own=found))
    kit = {name: data for name, data in files.items() if name.startswith(f"{KIT}/")}
    install_kit(kit)
    if len(files) > len(kit):
        deliver({name: files[name] for name in files if name not in kit}, assignment)
    importlib.invalidate_caches()
    explain_missing(packages)


def install_kit(files: dict[str, bytes]) -> None:
    """Unpack the kit into a temporary folder, and put it ahead of any other copy."""
    prefix = f"{KIT}-{_digest(repr(files).encode())}-"
    if prefix in sys.path[0] and all(Path(sys.path[0], name).exists() for name in files):
        return
    folder = _temporary_folder(prefix)
    for name, data in files.items():
        _write(folder / name, data)
    sys.path.insert(0, str(folder))
    for module in [module for module in sys.modules if module.split(".")[0] == KIT]:
        del sys.modules[module]


def deliver(files: dict[str, bytes], assignment: str) -> None:
    """Put the files beside the notebook. Where that cannot be done, work in another folder."""
    home = Path.cwd()
    folder = home / f"{assignment}-files"
    why = _("Another assignment has files of the same names here.")
    try:
        if not (folder / LEDGER).exists() and not _clashes(home, files, assignment):
            folder = home
        _unpack(folder, files, assignment)
    except OSError:
        folder = _temporary_folder(f"{assignment}-")
        why = _(
            "Files cannot be written here, so what your code saves is lost when the kernel stops."
        )
        _unpack(folder, files, assignment)
    if folder != home:
        os.chdir(folder)
        sys.path[1:1] = [str(folder), str(home)]  # the student's own modules are still at home
        print(why, _("This notebook works in {folder}.").format(folder=folder))


def _clashes(folder: Path, files: dict[str, bytes], assignment: str) -> bool:
    """Whether another assignment's notebook uses one of these names for a different file."""
    others = _ledger(folder)
    others.pop(assignment, None)
    return any(
        name in unpacked and unpacked[name] != _digest(data) and (folder / name).exists()
        for unpacked in others.values()
        for name, data in files.items()
    )


def _unpack(folder: Path, files: dict[str, bytes], assignment: str) -> None:
    """Write each file that is missing, or that is just as an earlier release unpacked it."""
    ledger = _ledger(folder)
    before = ledger.get(assignment, {})
    for name, data in files.items():
        path = folder / name
        found = _digest(path.read_bytes()) if os.path.lexists(path) else None
        if found == _digest(data):
            continue
        if found is None or found == before.get(name):
            _write(path, data)
        else:
            kept = _("Your own {name} is used. For the handed-out one, rename yours and run again.")
            print(kept.format(name=name))
    now = {name: _digest(data) for name, data in files.items()}
    if now != before:
        _write(folder / LEDGER, json.dumps({**ledger, assignment: now}).encode())


def _ledger(folder: Path) -> dict[str, dict[str, str]]:
    try:
        return json.loads((folder / LEDGER).read_bytes())
    except (FileNotFoundError, ValueError):  # then every file here counts as the student's own
        return {}


class MissingPackage(Exception):
    def _render_traceback_(self) -> list[str]:
        """Return what IPython shows in place of a traceback."""
        return [str(self)]


def explain_missing(packages: dict[str, str]) -> None:
    """Show one line for a required package that is missing, and for the errors that follow.

    Nothing is said before an import fails, as a later cell may still install the package.
    """
    from IPython import get_ipython

    failed = set()

    def show(shell: Any, kind: Any, error: Any, traceback: Any, tb_offset: Any = None) -> None:
        importlib.invalidate_caches()
        missing = {module for module in packages if not importlib.util.find_spec(module)}
        if isinstance(error, ModuleNotFoundError):
            causes = missing & {str(error.name).split(".")[0]}
            failed.update(causes)
        else:
            causes = missing & failed
        if causes:
            names = " ".join(sorted({packages[module] for module in missing}))
            remedy = _(
                "A package is missing. Run `%pip install {names}` in a new cell,"
                " and then run the notebook again from the top."
            )
            error = MissingPackage(remedy.format(names=names))
        shell.showtraceback((type(error), error, traceback), tb_offset=tb_offset)

    shell = get_ipython()
    if shell and not all(map(importlib.util.find_spec, packages)):
        shell.set_custom_exc((ModuleNotFoundError, NameError), show)


def _(sentence: str) -> str:
    """Return a sentence in the hand-out's language. `generate` has checked its placeholders."""
    return _language.gettext(sentence)


def _temporary_folder(prefix: str) -> Path:
    folder = tempfile.mkdtemp(prefix=prefix)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _write(path: Path, data: bytes) -> None:
    """Write a file whole or not at all: half of one would pass for the student's own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(data)
    draft.replace(path)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
