"""nbgrader's `### AUTOTEST` lines, which it turns into asserts by running the model answers."""

import hashlib
import json
import logging
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import CellExecutionError
from nbgrader.preprocessors import InstantiateTests
from traitlets.config import Config

from marginlab import files
from marginlab.errors import Refused

from .live import is_autotest
from .notebook import Cell, cells_of
from .plan import files_in

FOLDER = ".marginlab-autotests"


def written_out(cells: list[Cell], notebook: Path, course: Path, config: Config) -> list[Cell]:
    """Return a source notebook's cells, with asserts in place of the AUTOTEST lines.

    That takes a kernel, so the asserts are kept until the code, its files or the templates change.
    """
    if not any(map(is_autotest, cells)):
        return cells
    step = InstantiateTests(config=config, log=logging.Logger("autotests", logging.CRITICAL))
    templates = _templates(step.autotest_filename, notebook, course)
    facts = [(cell.id, cell.text) for cell in cells if cell.is_code]
    digest = hashlib.sha256(ascii(facts).encode())
    for path in templates, *(path for _, path in files_in(notebook.parent)):
        digest.update(b"" if path.suffix == ".ipynb" else path.read_bytes())
    kept = course / FOLDER / f"{digest.hexdigest()}.json"
    if not kept.exists():
        step.autotest_filename = str(templates)
        files.write(kept, json.dumps(_instantiate(step, notebook)))
    texts = json.loads(kept.read_bytes())
    return [replace(cell, text=texts[cell.id]) if is_autotest(cell) else cell for cell in cells]


def _templates(name: str, notebook: Path, course: Path) -> Path:
    for folder in notebook.parent, course:
        if (folder / name).exists():
            return folder / name
    raise Refused(
        f"{notebook.name} uses AUTOTEST, and there is no {name}. Put that file into"
        f" source/{notebook.parent.name}/, or into the course's top folder."
    )


def _instantiate(step: Any, notebook: Path) -> dict[str, str]:
    """Return the text of each test cell by its id, as nbgrader writes it."""
    source = nbformat.read(notebook, as_version=4)
    # The judge runs this Python, whichever kernel the notebook was written with.
    source.metadata.kernelspec = {"name": "python3"}
    # A cell may write files, and what lies in source/ goes to students.
    with tempfile.TemporaryDirectory(prefix="marginlab-") as folder:
        shutil.copytree(notebook.parent, folder, dirs_exist_ok=True)
        try:
            source, _ = step.preprocess(source, {"metadata": {"path": folder}})
        except Exception as error:
            cause = repr(error)
            if isinstance(error, CellExecutionError):
                cause = f"a cell raised {error.ename}: {error.evalue}"
            raise Refused(
                f"The AUTOTEST lines of {notebook.name} cannot be turned into tests: {cause}"
            ) from None
        finally:
            if step.kc:  # after an error, nbgrader leaves its kernel running
                step.kc.shutdown()
    return {cell.id: cell.text for cell in cells_of(source) if cell.is_test}
