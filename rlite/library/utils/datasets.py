"""`data()`: the data sets that come with the packages."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Mapping
from typing import Any

from rlite.engine import Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.engine.core.promises import force
from rlite.library.base.packages.descriptions import field_table
from rlite.library.base.packages.libraries import (
    DATA_TOPICS,
    attached_packages,
    find_installed,
    package_folder,
    package_not_found,
)
from rlite.toolkit.catalog import CATALOG, Dataset
from rlite.values import (
    MISSING,
    Environment,
    List,
    Symbol,
    Value,
    as_string,
    as_strings,
    character,
    record,
    warn,
)

_KINDS = ("R", "r", "RData", "rdata", "rda", "tab", "txt", "TXT", "csv", "CSV")
_DATA_FILE = re.compile(rf"(.+)\.({'|'.join(_KINDS)})(\.gz|\.bz2|\.xz)?")


def _datasets(package: str) -> dict[str, Dataset]:
    return {name: x for name, x in CATALOG.exports(package).items() if isinstance(x, Dataset)}


def _members(package: str, topic: str) -> dict[str, Dataset]:
    """What `data(topic)` loads: one object, or several as for `data(state)`."""
    datasets = _datasets(package)
    names = [topic] if topic in datasets else []
    groups = os.path.join(os.path.dirname(__file__), os.pardir, package, "data", "groups.txt")
    if os.path.exists(groups):
        with open(groups, encoding="utf-8") as lines:
            names += [name for group, name in map(str.split, lines) if group == topic]
    return {name: datasets[name] for name in names if name in datasets}


def data_files(folder: str) -> dict[str, str]:
    """The files of a `data` folder by topic; of several for one topic, the preferred kind."""
    files = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    found = sorted(
        (_KINDS.index(parts[2]), parts[1], parts[0])
        for parts in map(_DATA_FILE.fullmatch, files)
        if parts
    )
    paths = {topic: os.path.join(folder, file) for _, topic, file in reversed(found)}
    return dict(sorted(paths.items()))


def load_data_file(topic: str, path: str, env: Environment) -> None:
    kind = os.path.basename(path)[len(topic) + 1 :].lower()
    if kind == "r":
        invoke("source", path, local=env, chdir=True)
    elif kind.startswith("rda"):
        invoke("load", path, env)
    else:
        sep = ";" if kind.startswith("csv") else ""
        env.set(topic, invoke("read.table", path, header=True, sep=sep, as_is=False))


def _from_folder(folder: str, topic: str) -> Mapping[str, Any]:
    loaded, path = Environment(current().global_env), data_files(folder).get(topic)
    if path is not None:
        load_data_file(topic, path, loaded)
    return dict(loaded.vars)


def _from_package(name: str, topic: str, location: Value) -> Mapping[str, Any]:
    package = None if CATALOG.has_package(name) else find_installed(name, location)
    if package is None:
        return _members(name, topic)
    lazy = package.index["datasets"]
    if not lazy:
        return _from_folder(package.path("data"), topic)
    members = package.stored(DATA_TOPICS).get(topic, [topic] * (topic in lazy))
    return {member: Dataset(package.path("data", lazy[member])) for member in members}


def _topics(name: str, location: Value) -> list[str]:
    package = None if CATALOG.has_package(name) else find_installed(name, location)
    if package is None:
        return sorted(_datasets(name), key=str.lower)
    return sorted(package.index["datasets"] or data_files(package.path("data")), key=str.lower)


def _listing(packages: list[str], location: Value) -> Value:
    rows = [
        {
            "Package": name,
            "LibPath": os.path.dirname(package_folder(name, location) or ""),
            "Item": x,
        }
        for name in packages
        for x in _topics(name, location)
    ]
    results = field_table(rows, ["Package", "LibPath", "Item", "Title"])
    parts = {"title": "Data sets", "header": None, "results": results, "footer": None}
    return record(parts, "packageIQR")


@builtin("print.packageIQR(x, ...)")
def print_listing(x: List, _dots: Ignored) -> Invisible:
    """List data sets, package by package."""
    columns = [as_strings(invoke("[", x.get("results"), MISSING, at)) for at in ("Package", "Item")]
    for name, rows in itertools.groupby(zip(*columns, strict=True), lambda row: row[0]):
        items = "".join(f"{item}\n" for _, item in rows)
        current().write(f"Data sets in package \u2018{name}\u2019:\n\n{items}\n")
    return Invisible(x)


@builtin(
    "data(..., list = NULL, package = NULL, lib.loc = NULL, verbose = FALSE, "
    "envir = .GlobalEnv, overwrite = TRUE)"
)
def data(
    dots: LazyDots,
    listed: Value,
    package: Value,
    location: Value,
    _verbose: Ignored,
    envir: Environment,
    overwrite: bool,
) -> Value | Invisible:
    """Load data sets by name, or with no name list those there are.

    > data(Boston, package = "MASS"); dim(Boston)
    [1] 506  14
    """
    session = current()
    packages = as_strings(package) or attached_packages()
    for name in as_strings(package):
        if package_folder(name, location) is None:
            raise package_not_found(name)
    packages = [name for name in packages if package_folder(name, location)]
    topics = [
        as_string(x) if isinstance(x, Symbol | str) else session.describe(x) for x in dots.exprs
    ]
    topics += as_strings(listed)
    if not topics:
        return _listing(packages, location)
    for topic in topics:
        found = (_from_package(name, topic, location) for name in packages)
        members = next(filter(None, found), None) or _from_folder(session.path("data"), topic)
        for name, dataset in members.items():
            if overwrite or name not in envir.vars:
                envir.set(name, force(dataset))
            else:
                warn(
                    f"an object named \u2018{name}\u2019 already exists and will not be overwritten"
                )
        if not members:
            warn(f"data set \u2018{topic}\u2019 not found")
    return Invisible(character(topics))
