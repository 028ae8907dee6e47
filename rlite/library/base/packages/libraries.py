"""The folders that hold installed packages, and what is known of a package without loading it."""

from __future__ import annotations

import functools
import importlib
import os
import sys
from typing import Any

from rlite.engine import Dots, Ignored, Invisible, builtin, current, invoke, variable
from rlite.library.base.io.paths import Variables
from rlite.library.base.packages.descriptions import PACKAGE_NAME, Fields
from rlite.toolkit.catalog import CATALOG, folder_of
from rlite.values import MISSING, RError, Value, as_strings, character, warn
from rlite.version import __version__

# The version of the layout that docs/packages.md describes. Raise it with any change to what is
# stored; packages of another version are then refused, with the advice to install them again.
FORMAT = 1
INDEX = os.path.join("Meta", "rlite.json")
DATA_TOPICS, HELP_TOPICS = os.path.join("Meta", "data.json"), os.path.join("Meta", "help.json")
# While a package is being replaced, its old version waits in this subfolder of the library.
PREVIOUS = ".previous"
LIBRARY_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
# These come with GNU R, and are in no repository.
PARTS_OF_R = (
    *CATALOG.default_packages, "compiler", "grid", "parallel", "splines", "stats4", "tcltk", "tools",
)  # fmt: skip


def package_not_found(name: str) -> RError:
    error = RError(f"there is no package called ‘{name}’", classes=("packageNotFoundError",))
    error.hint = (
        "It is a part of GNU R that rlite lacks."
        if name in PARTS_OF_R
        else f'install.packages("{name}") installs it, if it is on CRAN and written in R.'
    )
    return error


class Installed:
    """A package in a library."""

    def __init__(self, name: str, folder: str) -> None:
        self.name, self.folder = name, folder
        self.library = os.path.dirname(folder).removesuffix(os.sep + PREVIOUS)

    def stored(self, name: str) -> dict[str, Any]:
        """One of the JSON files that describe it; empty if that is absent or damaged."""
        import json

        try:
            with open(self.path(name), "rb") as file:
                return dict(json.load(file))
        except (OSError, ValueError, TypeError):
            return {}

    @property
    def is_readable(self) -> bool:
        return self.stored(INDEX).get("format") == FORMAT

    @functools.cached_property
    def index(self) -> dict[str, Any]:
        index = self.stored(INDEX)
        if index.get("format") != FORMAT:
            raise self.unreadable()
        return index

    def unreadable(self) -> RError:
        return RError(
            f"package ‘{self.name}’ is damaged, or was installed by another version of rlite: "
            f'run install.packages("{self.name}") again'
        )

    @property
    def description(self) -> Fields:
        return self.index["description"]

    @property
    def version(self) -> str:
        return self.description["Version"]

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)


def user_folder(kind: str) -> str:
    """Where the user's "data", "config" or "cache" go. platformdirs takes 20 ms to import."""
    variables = current().state(Variables)
    if sys.platform == "win32":
        usual = variables.get("LOCALAPPDATA", "~/AppData/Local")
    elif sys.platform == "darwin":
        usual = {"config": "~/Library/Preferences", "cache": "~/Library/Caches"}.get(
            kind, "~/Library/Application Support"
        )
    else:
        usual = "~/.local/share" if kind == "data" else f"~/.{kind}"
    return os.path.expanduser(variables.get(f"XDG_{kind.upper()}_HOME") or usual)


def _own_libraries() -> list[str]:
    named = current().state(Variables).get("RLITE_LIBS", "")
    if any(folders := named.split(os.pathsep)):
        return [os.path.normpath(current().path(folder)) for folder in folders if folder]
    return [os.path.join(user_folder("data"), "rlite", "library")]


class Libraries:
    def __init__(self) -> None:
        self.folders = _own_libraries()


def library_folders(location: Value = None) -> list[str]:
    """Those that a `lib.loc` argument names, or else all."""
    session = current()
    named = [session.path(folder) for folder in as_strings(location) if folder]
    return named or session.state(Libraries).folders


def find_installed(name: str, location: Value = None) -> Installed | None:
    """A package by its name; if it is loaded and no place is given, the copy that is in use."""
    loaded = getattr(current().namespaces.get(name), "package", None)
    if loaded is not None and location is None:
        return loaded
    if not PACKAGE_NAME.fullmatch(name or ""):
        return None
    for library in library_folders(location):
        for folder in (os.path.join(library, name), os.path.join(library, PREVIOUS, name)):
            if os.path.isfile(os.path.join(folder, INDEX)):
                return Installed(name, folder)
    return None


def all_installed(location: Value = None) -> list[Installed]:
    found = []
    for library in filter(os.path.isdir, library_folders(location)):
        places = filter(os.path.isdir, (library, os.path.join(library, PREVIOUS)))
        names = {name for place in places for name in os.listdir(place)}
        found += [find_installed(name, library) for name in sorted(names)]
    return [package for package in found if package]


def _built_in_description(name: str) -> Fields:
    module = importlib.import_module(f"rlite.library.{folder_of(name)}")
    fields = {"Package": name, "Version": getattr(module, "VERSION", __version__)}
    if name in PARTS_OF_R:
        fields |= {"Version": "{}.{}.0".format(*current().r_version), "Priority": "base"}
    about = module.__doc__ or name
    return fields | {
        "Title": about.partition("\n")[0],
        "Description": about,
        "NeedsCompilation": "no",
    }


def description_of(name: str, location: Value = None) -> Fields | None:
    if CATALOG.has_package(name):
        return _built_in_description(name)
    package = find_installed(name, location)
    return package.description if package else None


def package_folder(name: str, location: Value = None) -> str | None:
    if CATALOG.has_package(name):
        return os.path.join(LIBRARY_FOLDER, folder_of(name))
    package = find_installed(name, location)
    return package.folder if package else None


def attached_packages() -> list[str]:
    names = [env.name for env in current().search_path()]
    return [name.removeprefix("package:") for name in names if name.startswith("package:")]


@builtin(".libPaths(new, include.site = TRUE)")
def library_paths(new: Value = MISSING, _site: Ignored = None) -> Value | Invisible:
    """The folders in which packages are looked for; the first is where they are installed.

    The folders in `new` that exist are put before rlite's own library, in place of any earlier ones.
    """
    libraries = current().state(Libraries)
    if new is MISSING:
        return character(libraries.folders)
    wanted = [os.path.realpath(current().path(folder)) for folder in as_strings(new) if folder]
    libraries.folders = list(dict.fromkeys([*filter(os.path.isdir, wanted), *_own_libraries()]))
    return Invisible(character(libraries.folders))


@variable(".Library")
def built_in_library() -> Value:
    """The folder of the packages that come with rlite."""
    return LIBRARY_FOLDER


@variable(".Library.site")
def site_library() -> Value:
    """rlite has no library that all users share."""
    return character([])


@builtin('R.home(component = "home")')
def r_home(component: str) -> str:
    """The folder in which rlite is installed, or a folder in it."""
    home = os.path.dirname(LIBRARY_FOLDER)
    return home if component == "home" else os.path.join(home, component)


@builtin("find.package(package = NULL, lib.loc = NULL, quiet = FALSE, verbose = FALSE)")
def find_package(packages: Value, location: Value, quiet: bool, _verbose: Ignored) -> Value:
    """The folders of these packages; by default, of those that are attached."""
    names = attached_packages() if packages is None else as_strings(packages)
    folders = {name: package_folder(name, location) for name in names}
    absent = [name for name, folder in folders.items() if folder is None]
    if absent and not quiet:
        if len(absent) == len(folders):
            raise package_not_found(absent[0])
        warn(package_not_found(absent[0]).message)
    return character([folder for folder in folders.values() if folder])


@builtin("path.package(package = NULL, quiet = FALSE)")
def attached_folders(packages: Value, quiet: bool) -> Value:
    """The folders of attached packages."""
    attached = attached_packages()
    names = [name for name in as_strings(packages) or attached if name in attached]
    if not names and not quiet:
        raise RError("none of the packages are loaded")
    return character(list(map(package_folder, names))) if names else None


@builtin('system.file(..., package = "base", lib.loc = NULL, mustWork = FALSE)')
def system_file(parts: Dots, package: str, location: Value, must_work: bool) -> Value:
    """The path of a file that was installed with a package, or "" if there is none."""
    folder, found = package_folder(package, location), []
    if folder is not None:
        found = list(filter(os.path.exists, as_strings(invoke("file.path", folder, parts))))
    if not found and must_work:
        raise RError("no file found")
    return character(found or [""])
