"""What a cell shows, for a marker: its text and its figures, in the order in which they came.

The child keeps to the limits on size, and the judge applies them again to whatever it is sent.
"""

import base64
import io
import re
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from typing import Any

from marginkit import own_labels

from . import figures
from .messages import CellRan, RunCell

TEXT, PICTURE, ERROR = "text", "picture", "error"
MOST_TEXT, MOST_PICTURES, MOST_BYTES = 10_000, 12, 2**20  # for one answer
LONGEST_ERROR = 500
DPI, LONGEST_SIDE, MOST_PIXELS = 90, 1400, 20_000_000
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
TEXT_IS_CUT = "[The rest of the text is left out.]"
PICTURE_IS_CUT = "[A picture is left out: it is too large, or there are too many.]"
# Terminal colours, and addresses in memory, which would make equal outputs differ.
CLUTTER = re.compile(r"\x1b\[[\d;]*m| at 0x[0-9a-f]+(?=>)|[\0-\x08\x0b-\x1f\ud800-\udfff]")
Output = list[str]  # its kind, and then the text, or a PNG file in base 64


class Outputs:
    """The outputs of one answer, within the limits."""

    def __init__(self) -> None:
        self.items: list[Output] = []
        self.characters = self.pictures = self.bytes = 0

    def add(self, kind: str, content: str) -> None:
        if kind == PICTURE:
            self._add_picture(content)
        elif self.characters <= MOST_TEXT:
            kept = content[: MOST_TEXT - self.characters]
            self.characters += len(content)
            self._add_text(CLUTTER.sub("", kept))
            if kept != content:
                self._add_text(f"\n{TEXT_IS_CUT}\n")

    def add_error(self, text: str) -> None:
        """Add why a cell ended. A marker has to see that, however much was printed before."""
        self.items.append([ERROR, CLUTTER.sub("", text[:LONGEST_ERROR])])

    def _add_text(self, text: str) -> None:
        if self.items and self.items[-1][0] == TEXT:
            self.items[-1][1] += text
        elif text:
            self.items.append([TEXT, text])

    def _add_picture(self, content: str) -> None:
        data = _png(content)
        if data and self.pictures < MOST_PICTURES and self.bytes + len(data) <= MOST_BYTES:
            self.pictures, self.bytes = self.pictures + 1, self.bytes + len(data)
            self.items.append([PICTURE, base64.b64encode(data).decode()])
        elif not (self.items and self.items[-1][1].endswith(f"{PICTURE_IS_CUT}\n")):
            self._add_text(f"{PICTURE_IS_CUT}\n")


def _png(content: str) -> bytes:
    """Return the bytes of a PNG picture that a browser can safely show, or none."""
    with suppress(ValueError, struct.error):
        data = base64.b64decode(content)
        width, height = struct.unpack_from(">II", data, len(PNG))
        if data.startswith(PNG) and width * height <= MOST_PIXELS:
            return data
    return b""


@dataclass(frozen=True)
class CellShown(CellRan):
    outputs: list[Output] = field(default_factory=list)


@dataclass(frozen=True)
class WatchCell(RunCell):
    """Run a cell, and keep what it shows."""

    def read(self, reply: Any) -> CellShown:
        ran, shown = reply
        outputs = [[str(kind), str(content)] for kind, content in shown]
        return CellShown(super().read(ran).statements, outputs=outputs)


def watch(notebook: Any, cell: WatchCell, started: Callable[[int], None]) -> list[Any]:
    """Run a cell in the child, and return the reply to `cell`."""
    outputs = Outputs()
    with suppress(Exception):  # the student's code may have broken Matplotlib
        if not cell.continues:
            figures.close_all()  # those of the cell before
    own_labels.prepare_for(cell.text)
    with _recording(notebook, outputs):
        ran = notebook.run(cell, started)
        figures.show()
    return [ran.to_json(), outputs.items]


@contextmanager
def _recording(notebook: Any, outputs: Outputs) -> Iterator[None]:
    shell = notebook.shell

    def publish(data: dict[str, Any], *_: Any, **options: Any) -> None:
        picture = data.get("image/png")
        if isinstance(picture, bytes):
            outputs.add(PICTURE, base64.b64encode(picture).decode())
        elif picture:
            outputs.add(PICTURE, str(picture))
        else:
            outputs.add(TEXT, f"{data.get('text/markdown') or data.get('text/plain', '')}\n")

    def display(value: Any) -> None:
        if not figures.is_open(value):  # it will be shown at the end of the cell
            kinds = "text/plain", "text/markdown", "image/png"
            publish(shell.display_formatter.format(value, include=kinds)[0])

    as_png = shell.display_formatter.formatters["image/png"]
    as_png.for_type_by_name("matplotlib.figure", "Figure", _drawn)
    shell.display_pub.publish, notebook.on_display = publish, display
    figures.on_show = lambda figure: publish(shell.display_formatter.format(figure)[0])
    try:
        with redirect_stdout(_Stream(outputs, sys.stdout)), redirect_stderr(sys.stdout):
            yield
    finally:
        del shell.display_pub.publish
        notebook.on_display = figures.on_show = None


def _drawn(figure: Any) -> bytes:
    file = io.BytesIO()
    dpi = min(DPI, LONGEST_SIDE / max(figure.get_size_inches()))
    figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight", metadata={"Software": None})
    return file.getvalue()


class _Stream(io.TextIOBase):
    """Keeps what is printed. The usual stream gets it too, as that one enforces the limit."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, usual: Any) -> None:
        self.outputs, self.usual = outputs, usual

    def write(self, text: str) -> int:
        self.outputs.add(TEXT, text)
        return self.usual.write(text)

    def reconfigure(self, **options: Any) -> None:
        pass
