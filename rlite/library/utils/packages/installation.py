"""Installing, updating and removing packages."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    catching,
    current,
    invoke,
)
from rlite.engine.conditions import condition_message
from rlite.library.base.io import streams
from rlite.library.base.packages.descriptions import Fields, field_table, version_key
from rlite.library.base.packages.libraries import (
    PREVIOUS,
    all_installed,
    find_installed,
    library_folders,
    package_not_found,
)
from rlite.library.base.packages.routines import ROUTINES
from rlite.library.utils.packages import repositories
from rlite.library.utils.packages.archives import unpack
from rlite.library.utils.packages.building import (
    Build,
    has_compiled_code,
    in_new_session,
    read_description,
)
from rlite.library.utils.packages.repositories import NEEDED, needed_r, unmet
from rlite.toolkit.catalog import CATALOG
from rlite.toolkit.progress import tracked
from rlite.values import (
    NA_LGL,
    RError,
    Value,
    as_logicals,
    as_strings,
    is_character,
    warn,
)

_ARCHIVES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar")
_DRAFT = ".draft-"
_SECONDS_A_DAY = 86400


@contextmanager
def _draft_folder(library: str) -> Iterator[Path]:
    """A folder in the library, so that what is made in it can be moved into place in one step."""
    os.makedirs(library, exist_ok=True)
    for left in Path(library).glob(f"{_DRAFT}*"):  # by a process that was killed
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - _SECONDS_A_DAY:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(None, _DRAFT, library, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _replace(library: str, name: str, new: Path | None) -> None:
    """Put a package in place, or with None remove it. At each moment, one version is whole."""
    import filelock

    place, previous = Path(library, name), Path(library, PREVIOUS, name)
    with filelock.FileLock(Path(library, ".lock")), _draft_folder(library) as waste:
        if place.exists():
            if find_installed(name, library) is None:
                raise RError(f"'{place}' is in the way, and is not a package of rlite's", None)
            if previous.exists():
                previous.rename(waste / "older")
            previous.parent.mkdir(exist_ok=True)
            place.rename(previous)
        if new is not None:
            new.rename(place)
        if previous.exists():
            previous.rename(waste / "old")


def _unpacked(archive: bytes, folder: Path) -> Path:
    unpack(archive, str(folder), links=False)
    found = sorted(folder.glob("*/DESCRIPTION"))
    if len(found) != 1:
        raise RError("the archive does not hold one package", None)
    return found[0].parent


def _quoted(items: list[str]) -> str:
    return ", ".join(f"‘{item}’" for item in items)


class Installer:
    def __init__(self, library: Value, quiet: bool) -> None:
        self.library, self.quiet = library_folders(library)[0], quiet
        self.folders = list(dict.fromkeys([self.library, *library_folders()]))
        self.broken: set[str] = set()  # dependencies that rlite could not install

    def say(self, text: str) -> None:
        if not self.quiet:
            current().message(text)

    def _attempt(self, label: str, work: Callable[[], None]) -> bool:
        failed, error = catching(work, "error")
        if failed is not None:
            reason = condition_message(error)
            warn(f"installation of package ‘{label}’ had non-zero exit status: {reason}", None)
        return failed is None

    def _check_needs(self, fields: Fields) -> None:
        if wanted := needed_r(fields):
            raise RError(f"it needs R {wanted.comparison} {wanted.version}", None)
        # An import is loaded when it is first used, so the rest can work without a broken one.
        absent = [*unmet(fields, ("Depends",), self.folders)]
        absent += [
            x for x in unmet(fields, ("Imports",), self.folders) if x.name not in self.broken
        ]
        if absent:
            listed = ", ".join(map(str, absent))
            subject = f"dependencies {listed} are" if absent[1:] else f"dependency {listed} is"
            raise RError(f"{subject} not available", None)

    def _install(self, source: Path, draft: Path, *, is_asked_for: bool) -> None:
        fields = read_description(source)
        name = fields["Package"]
        if CATALOG.has_package(name):
            _say_built_in(name)
            return
        self._check_needs(fields)
        built, folders = draft / "library" / name, [str(draft / "library"), *self.folders]
        build = Build(source, built)
        in_new_session(build.run, source, folders)
        in_new_session(build.try_loading, draft, folders)
        _replace(self.library, name, built)
        self.say(f"* installed ‘{name}’ {fields['Version']}")
        if is_asked_for and name not in ROUTINES and has_compiled_code(source):
            warn(
                f"package ‘{name}’ has C, C++ or Fortran code, which rlite cannot run. "
                "Only its R code is installed: a function that calls the rest will fail",
                None,
            )

    def from_file(self, name: str) -> None:
        def work() -> None:
            with _draft_folder(self.library) as draft:
                source = Path(streams.local_path(name))
                if not source.exists() and not streams.is_address(name):
                    raise RError("there is no such file or folder", None)
                if not source.is_dir():
                    source = _unpacked(streams.read_stored(name), draft / "source")
                self._install(source, draft, is_asked_for=True)

        self._attempt(name, work)

    def from_project(self, name: str, part: str, repos: Value, kinds: tuple[str, ...]) -> None:
        """Install the package in a project's folder or archive, or in a `part` of it, after its needs."""
        with _draft_folder(self.library) as draft:
            root = Path(streams.local_path(name))
            if not root.is_dir():
                unpack(streams.read_stored(name), str(draft / "source"), links=False)
                root = next((draft / "source").glob("*/"), draft / "source")
            if not (root / part / "DESCRIPTION").is_file():
                raise RError("Does not appear to be an R package (no DESCRIPTION)", None)
            needs = unmet(read_description(root / part), kinds, self.folders)
            if names := [need.name for need in needs]:
                self.from_offers(
                    names, repositories.offers(repositories.addresses(repos, None)), NEEDED
                )
            self._install(root / part, draft, is_asked_for=True)

    def _from_offer(self, offer: Fields, *, is_asked_for: bool) -> None:
        def work() -> None:
            self._check_needs(offer)
            with _draft_folder(self.library) as draft:
                source = _unpacked(repositories.download(offer), draft / "source")
                if (found := read_description(source)["Package"]) != offer["Package"]:
                    raise RError(f"its archive holds another package, ‘{found}’", None)
                self._install(source, draft, is_asked_for=is_asked_for)

        if not self._attempt(offer["Package"], work):
            self.broken.add(offer["Package"])

    def from_offers(
        self, names: list[str], offered: dict[str, Fields], kinds: tuple[str, ...]
    ) -> None:
        if absent := [name for name in names if name not in offered]:
            subject = (
                f"packages {_quoted(absent)} are" if absent[1:] else f"package {_quoted(absent)} is"
            )
            alike = [x for x in offered if x.lower() in map(str.lower, absent)]
            advice = f"; perhaps you meant {_quoted(alike)}" * bool(alike)
            warn(f"{subject} not available for this version of R{advice}", None)
        order = repositories.plan(names, offered, kinds, self.folders)
        if extra := [name for name in order if name not in names]:
            self.say(f"also installing the dependenc{'ies' if extra[1:] else 'y'} {_quoted(extra)}")
        for name in order if self.quiet else tracked(order, "install.packages"):
            self._from_offer(offered[name], is_asked_for=name in names)


def _say_built_in(name: str) -> None:
    current().message(f"‘{name}’ comes with rlite; there is nothing to install.")


def dependency_kinds(dependencies: Value) -> tuple[str, ...]:
    if is_character(dependencies):
        return tuple(as_strings(dependencies))
    flags = as_logicals(dependencies).tolist()
    return NEEDED if flags == [NA_LGL] else (*NEEDED, "Suggests") if any(flags) else ()


@builtin(
    'install.packages(pkgs, lib = NULL, repos = getOption("repos"), contriburl = NULL, method, '
    'available = NULL, destdir = NULL, dependencies = NA, type = getOption("pkgType"), '
    "configure.args, configure.vars, clean = FALSE, Ncpus, verbose, libs_only = FALSE, "
    "INSTALL_opts, quiet = FALSE, keep_outputs = FALSE, ...)"
)
def install_packages(
    ctx: Context,
    packages: Value,
    library: Value,
    repos: Value,
    contrib: Value,
    _method: Ignored,
    _available: Unsupported,
    _destination: Unsupported,
    dependencies: Value,
    _kind: Ignored,
    _arguments: Ignored,
    _variables: Ignored,
    _clean: Ignored,
    _cores: Ignored,
    _verbose: Ignored,
    _libs_only: Unsupported,
    _options: Ignored,
    quiet: bool,
    _keep: Unsupported,
    _dots: Ignored,
) -> Invisible:
    """Install packages that are written in R, and those that they need, into the folder `lib`.

    They come from `repos`, by default CRAN; with `repos = NULL`, `pkgs` names archives or folders.
    `dependencies = TRUE` adds the suggested packages, and FALSE installs no others. A package that
    fails gives a warning, and its older version stays. A package is code that runs with your rights.
    """
    if not is_character(packages):
        raise RError("'pkgs' must be a character vector")
    installer, names = Installer(library, quiet), []
    are_files = ctx.supplied("repos") and repos is None and contrib is None
    for name in dict.fromkeys(filter(None, as_strings(packages))):
        if CATALOG.has_package(name):
            _say_built_in(name)
        elif are_files or name.endswith(_ARCHIVES):
            installer.from_file(name)
        else:
            names.append(name)
    if names:
        offered = repositories.offers(repositories.addresses(repos, contrib))
        installer.from_offers(names, offered, dependency_kinds(dependencies))
    return Invisible()


@builtin("remove.packages(pkgs, lib = NULL)")
def remove_packages(packages: Value, library: Value) -> Invisible:
    """Delete installed packages from the folder `lib`, by default the first of `.libPaths()`."""
    folder, names = library_folders(library)[0], as_strings(packages)
    for name in names:
        if find_installed(name, folder) is not None:  # perhaps from before it was built in
            continue
        if CATALOG.has_package(name):
            raise RError(f"package ‘{name}’ comes with rlite, and cannot be removed")
        raise package_not_found(name)
    for name in names:
        _replace(folder, name, None)
    return Invisible()


def _outdated(
    location: Value, repos: Value, contrib: Value
) -> tuple[list[Fields], dict[str, Fields]]:
    installed = all_installed(location)
    offered = repositories.offers(repositories.addresses(repos, contrib)) if installed else {}
    rows = []
    for package in installed:
        offer, version = offered.get(package.name), package.version if package.is_readable else "0"
        if offer and version_key(offer["Version"]) > version_key(version):
            known = {"Package": package.name, "LibPath": package.library, "Installed": version}
            rows.append(known | {"ReposVer": offer["Version"], "Repository": offer["Repository"]})
    return rows, offered


@builtin('old.packages(lib.loc = NULL, repos = getOption("repos"), contriburl = NULL)')
def old_packages(location: Value, repos: Value, contrib: Value) -> Value:
    """A matrix of the installed packages that have a newer version in `repos`; NULL if none has."""
    rows = _outdated(location, repos, contrib)[0]
    return field_table(rows, list(rows[0]), [row["Package"] for row in rows]) if rows else None


@builtin(
    'update.packages(lib.loc = NULL, repos = getOption("repos"), contriburl = NULL, method, '
    "instlib = NULL, ask = TRUE, available = NULL, oldPkgs = NULL, ..., quiet = FALSE)"
)
def update_packages(
    location: Value,
    repos: Value,
    contrib: Value,
    _method: Ignored,
    library: Value,
    ask: Value,
    _available: Unsupported,
    chosen: Value,
    _dots: Ignored,
    quiet: bool,
) -> Invisible:
    """Install the newer versions of installed packages, or of those in `oldPkgs`.

    At the console it asks about each, unless `ask` is FALSE. Built-in packages come with rlite, and
    pip updates them.
    """
    rows, offered = _outdated(location, repos, contrib)
    wanted: dict[str, list[str]] = {}
    for row in rows:
        if chosen is not None and row["Package"] not in as_strings(chosen):
            continue
        question = "Update {Package} from {Installed} to {ReposVer}?".format(**row)
        if ask is False or not current().interactive or invoke("askYesNo", question) is True:
            wanted.setdefault(row["LibPath"], []).append(row["Package"])
    for folder, names in wanted.items():
        Installer(folder if library is None else library, quiet).from_offers(names, offered, NEEDED)
    return Invisible()
