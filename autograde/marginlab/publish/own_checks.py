"""Gives each of several notebooks its own visible checks, as their exercises may share names.

They share one kit, and a kernel does not know the name of its notebook. So each hand-out gets a
cell that tells the kit.
"""

import json
from typing import Any

from nbformat.v4 import new_code_cell

from marginkit.checks import data_file
from marginlab.course.code import imports


def add_cell(notebook: Any, name: str) -> None:
    """Put the cell that names the notebook above the first one that imports the kit."""
    for place, cell in enumerate(notebook.cells):
        modules = imports(cell.source) if cell.cell_type == "code" else ()
        if any(module.partition(".")[0] == "marginkit" for module in modules):
            call = f"this_notebook({json.dumps(name, ensure_ascii=False)})"
            # The judge leaves out a cell with this tag.
            metadata = {"tags": ["picture"], "editable": False, "deletable": False}
            text = f"from marginkit.checks import this_notebook\n\n{call}"
            new = new_code_cell(text, metadata=metadata, id="marginlab-this-notebook")
            if notebook.nbformat_minor < 5:  # earlier formats allow no id
                del new["id"]
            notebook.cells.insert(place, new)
            return


def renamed(kit: dict[str, bytes], name: str) -> dict[str, bytes]:
    """Return the files of a notebook's kit, with the data of its checks under a name of its own."""
    names = {f"marginkit/{data_file(None)}": f"marginkit/{data_file(name)}"}
    # A notebook with no exercise needs no data.
    return {names.get(file, file): data for file, data in kit.items() if data.strip() != b"{}"}
