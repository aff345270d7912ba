"""Which packages a child may import, and which files it may read."""

import site
import sys
import sysconfig
import zoneinfo
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata, util
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/fonts"]
SYSTEM += ["/usr/local/share/fonts", *zoneinfo.TZPATH, "/etc/localtime", "/etc/ld.so.cache"]
SYSTEM += ["/etc/mime.types", "/dev/urandom"]
# Libraries size their pools and buffers by these, which describe the machine and no process.
SYSTEM += ["/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/sys/fs/cgroup/cpu.max"]
SYSTEM += ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"]
GRADER = {"marginlab", "maxmargin"}


def packages(requirements: Iterable[str]) -> set[Path]:
    """The top-level files and folders of some distributions, and of all that they need."""
    paths, seen, waiting = {package_folder("marginkit")}, {"marginlab"}, [*requirements, "ipython"]
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name in seen:
            continue
        seen.add(name)
        distribution = metadata.distribution(name)
        paths |= top_level_paths(distribution)
        needs = map(Requirement, distribution.requires or [])
        waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return paths


@cache
def installed_modules() -> dict[str, list[str]]:
    """For each module that can be imported here, the distributions that bring it."""
    return dict(metadata.packages_distributions())


def module_names(packages: Iterable[Path]) -> frozenset[str]:
    """The names by which those files and folders are imported."""
    return frozenset(path.name.partition(".")[0] for path in packages)


def top_level_paths(distribution: metadata.Distribution) -> set[Path]:
    """The files and folders that a distribution has put on the import path."""
    # `distribution.files` would look at each of SciPy's thousands of files.
    listing = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
    tops = {line.split(",")[0].split("/")[0] for line in listing.splitlines()}
    return {Path(str(distribution.locate_file(top))) for top in tops - {"", "..", "__pycache__"}}


def readable(packages: Iterable[Path], course: Path) -> list[Path]:
    """Those packages, the standard library and the system's own, wherever the course lies."""
    library = Path(sysconfig.get_path("stdlib")).resolve()
    other_pythons = [path for top in SYSTEM for path in Path(top).glob("python*")]
    closed = [
        course,
        *map(package_folder, GRADER),
        *map(Path, site.getsitepackages()),
        *other_pythons,
    ]
    closed += [library / "site-packages"]
    if sys.prefix != sys.base_prefix:
        closed.append(Path(sys.prefix))
    tops = [library, Path(sys.base_prefix, "lib"), *map(Path, SYSTEM)]
    shut = {path.resolve() for path in closed} - {library}
    around = [path for top in {top.resolve() for top in tops} for path in _around(top, shut)]
    return [path for path in (*around, *packages) if path.exists()]


def _around(path: Path, closed: set[Path]) -> Iterator[Path]:
    """All of `path` but what is closed. Landlock can only allow, so this lists the siblings."""
    if path in closed:
        return
    if not any(path in other.parents for other in closed):
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, closed)


def package_folder(package: str) -> Path:
    spec: Any = util.find_spec(package)
    return Path(spec.origin).parent


@dataclass(frozen=True)
class ImportGate:
    """Refuses other imports in words. Under confinement they would fail anyway, obscurely."""

    modules: frozenset[str]
    named: str
    scratch: Path

    def install(self) -> None:
        """Puts the gate in front of every import in this process."""
        sys.meta_path.insert(0, self)
        usual = util.find_spec

        def find_spec(name: str, package: str | None = None) -> Any:
            """Libraries ask this whether an optional package is there, and expect None if not."""
            try:
                return usual(name, package)
            except ModuleNotFoundError:
                if "." in name:  # its parent is missing, which is an error outside the sandbox too
                    raise
                return None

        util.find_spec = find_spec

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        top = name.partition(".")[0]
        if top in self.modules or top in sys.stdlib_module_names or top.startswith("_"):
            return None
        added = (Path(folder).resolve() for folder in sys.path)
        own = [str(self.scratch), *(str(one) for one in added if one.is_relative_to(self.scratch))]
        if top not in GRADER and PathFinder.find_spec(top, own):
            return PathFinder.find_spec(name, path or own)
        allowed = f"it allows {self.named} and the standard library"
        raise ModuleNotFoundError(f"{top} is not allowed in this assignment; {allowed}", name=top)
