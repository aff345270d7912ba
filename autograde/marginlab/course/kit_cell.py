"""The cell in which a one-file notebook carries its files: how it is written and recognised.

Students keep notebooks of earlier releases, so `STEPS` and the name in it must stay as they are.
What may change goes into the archive's start script, or into the title.
"""

import base64
import re

NAME = "_marginlab_kit"
START = ".start.py"  # the script in the archive that unpacks the rest
TITLE = "Run this cell first. It unpacks the checks and the data."
# Each line has the name in it, binds no other name, and is too short for a formatter to break.
STEPS = (
    f'{NAME} = __import__("base64").b64decode({NAME})',
    f'{NAME} = __import__("io").BytesIO({NAME})',
    f'{NAME} = __import__("zipfile").ZipFile({NAME})',
    f'exec({NAME}.read("{START}"), {{"archive": {NAME}}})',
)
PACKED = re.compile(rf'{NAME} = "([\w+/=]*)"')
OURS = re.compile("|".join([PACKED.pattern, *map(re.escape, STEPS), "# ?@title.*"]))
SECOND_HALF = re.compile(r'[\w+/=]*"')  # of the archive's line, if Enter was pressed in it


def text_for(archive: bytes, title: str = TITLE) -> str:
    """Return the cell's text. The archive takes one line, as not every editor folds the cell."""
    first = f'# @title {" ".join(title.split())} {{ display-mode: "form" }}'
    return "\n".join([first, f'{NAME} = "{base64.b64encode(archive).decode()}"', *STEPS])


def archive_in(text: str) -> bytes:
    """Return the zip archive that a cell carries, or no bytes if it has none."""
    return base64.b64decode("".join(PACKED.findall(text)))


def without_kit(text: str) -> str:
    """Return a cell's text without the kit's lines, which leaves what a student added.

    The text alone decides, as editors drop a cell's id and its metadata.
    """
    if NAME not in text:
        return text
    kept = []
    for line in text.split("\n"):
        rest = OURS.sub("", line)
        is_damaged = NAME in rest or SECOND_HALF.fullmatch(rest)
        if rest != line:
            rest = rest.strip("; ")
        if not is_damaged and (rest or not line):
            kept.append(rest)
    return "\n".join(kept).strip("\n")
