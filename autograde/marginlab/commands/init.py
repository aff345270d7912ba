import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from marginlab.course import secret
from marginlab.course.starter import FOLDERS, LANGUAGES, STARTER, record_new_course
from marginlab.errors import Refused

PRIVATE = ".marginlab-* gradebook.db* /submitted/ /attempts/ /autograded/ /feedback/ /outbox/"


def run(folder: Path, language: Sequence[str] = ("en",)) -> int:
    make(folder, language)
    print(f"Made a course in {folder}. Next, in that folder: marginlab generate")
    print(f"Back up its {secret.FILE} with the gradebook, and show it to no student.")
    return 0


def make(folder: Path, languages: Sequence[str] = ("en",)) -> None:
    ours = ["en", *sorted(path.name for path in (STARTER / LANGUAGES).glob("[!.]*/"))]
    if unknown := [code for code in languages if code not in ours]:
        raise Refused(
            f"marginlab has no language {unknown[0]!r}. It has {' and '.join(ours)}. To add one,"
            " make the course first, and run `marginlab translate` in it."
        )
    for name in *FOLDERS, "nbgrader_config.py", "gradebook.db":
        if (folder / name).exists():
            raise Refused(f"{folder / name} exists already. Name a new folder.")
    clutter = shutil.ignore_patterns(".*", "__pycache__")
    for name in FOLDERS:
        shutil.copytree(STARTER / name, folder / name, ignore=clutter)
    # The exchange cannot take a + or a space in a course's id.
    id = re.sub(r"[^\w.-]", "-", folder.resolve().name)
    config = (STARTER / "nbgrader_config.py").read_text("utf-8")
    config = config.replace('course_id = "marginlab"', f'course_id = "{id}"')
    setting = f"c.Languages.hand_out = {json.dumps(list(dict.fromkeys(languages)))}"
    config = config.replace('c.Languages.hand_out = ["en"]', setting)
    (folder / "nbgrader_config.py").write_text(config, "utf-8")
    with (folder / ".gitignore").open("a") as ignored:
        print("", *PRIVATE.split(), sep="\n", file=ignored)
    record_new_course(folder)
    secret.read(folder)
