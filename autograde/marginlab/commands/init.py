import json
import re
import shutil
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory

from marginlab.course import secret
from marginlab.course.adopting import adopt
from marginlab.course.folders import read_config
from marginlab.course.literal_paths import CONFIG, GRADEBOOK, take_literally
from marginlab.course.sharing import Sharing, is_shared
from marginlab.course.starter import FOLDERS, LANGUAGES, STARTER, record_new_course
from marginlab.errors import Refused
from marginlab.plugins import OURS

PRIVATE = ".marginlab-* gradebook.db* /submitted/ /attempts/ /autograded/ /feedback/ /outbox/"


def run(folder: Path | None, language: Sequence[str] = ("en",)) -> int:
    if folder is None:  # `--language` takes all the words after it
        *language, last = language
        if not language or last in _languages():
            raise Refused("Name the course's folder, as in: marginlab init my-course --language zh")
        folder = Path(last)
    if any((folder / name).exists() for name in (CONFIG, GRADEBOOK, "source")):
        with chdir(folder):  # a course's settings may have relative paths
            _adopt(_language_setting(language))
    else:
        make(folder, language)
        print(f"Made a course in {folder}. Next, in that folder: marginlab generate")
    print(f"Back up its {secret.FILE} with the gradebook, and show it to no student.")
    return 0


def _languages() -> list[str]:
    return ["en", *sorted(path.name for path in (STARTER / LANGUAGES).glob("[!.]*/"))]


def _language_setting(languages: Sequence[str]) -> str:
    ours = _languages()
    if unknown := [code for code in languages if code not in ours]:
        raise Refused(
            f"marginlab has no language {unknown[0]!r}. It has {' and '.join(ours)}. To add one,"
            " make the course first, and run `marginlab translate` in it."
        )
    return f"c.Languages.hand_out = {json.dumps(list(dict.fromkeys(languages)))}"


def _adopt(setting: str) -> None:
    """Add marginlab to the nbgrader course in the current folder.

    `setting` is the line that chooses the languages of the hand-outs.
    """
    here = Path.cwd()
    config = read_config(here)
    exporter = str(config.get("Autograde", {}).get("exporter_class"))
    if is_shared(config) or exporter.startswith(OURS):
        raise Refused(f"The course in {here} has marginlab already. Nothing was changed.")
    folders = CourseDirectory(config=config)
    if not (here / CONFIG).exists() and Path(folders.root).resolve() != here.resolve():
        raise Refused(
            f"Your settings for nbgrader put the course in {folders.root}. Run `marginlab init` on"
            " that folder. Nothing was changed."
        )
    take_literally()
    theirs = Sharing(folders, config).in_source()
    names = adopt(here, folders, setting)
    print(f"Added to the course in {here}: {', '.join(names)}.")
    print(f"Your settings are as they were, with a few lines added at the end of {CONFIG}.")
    if theirs := [name for name in theirs if name not in names]:
        print(f"nbgrader handles these as before, with all their marks: {', '.join(theirs)}.")
    for path in (Path(place, CONFIG) for place in jupyter_config_path()):
        if path.exists() and b"CourseDirectory.root" in path.read_bytes():
            print(f"A formgrader that starts in another folder reads only {path}. Add this to it:")
            print(f"  load_subconfig({str(here / CONFIG)!r})")
    print("Restart Jupyter if the formgrader is open. Next, in that folder: marginlab generate")


def make(folder: Path, languages: Sequence[str] = ("en",)) -> None:
    setting = _language_setting(languages)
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
    config = config.replace('c.Languages.hand_out = ["en"]', setting)
    (folder / "nbgrader_config.py").write_text(config, "utf-8")
    with (folder / ".gitignore").open("a") as ignored:
        print("", *PRIVATE.split(), sep="\n", file=ignored)
    record_new_course(folder)
    secret.read(folder)
