"""`data()`: the data sets that come with the packages."""

from __future__ import annotations

import os

from rlite.engine import Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.toolkit.catalog import CATALOG, Dataset
from rlite.values import (
    Environment,
    Symbol,
    Value,
    as_string,
    as_strings,
    character,
    warn,
)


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


def _load_local(topic: str, env: Environment) -> bool:
    """A file in the working folder's `data` folder."""
    for extension in (".RData", ".rdata", ".rda", ".tab", ".txt", ".csv"):
        path = current().path(os.path.join("data", topic + extension))
        if not os.path.isfile(path):
            continue
        if extension.lower().startswith(".rda"):
            invoke("load", path, env)
        else:
            sep = ";" if extension == ".csv" else ""
            env.set(topic, invoke("read.table", path, header=True, sep=sep, as_is=False))
        return True
    return False


@builtin(
    "data(..., list = NULL, package = NULL, lib.loc = NULL, verbose = FALSE, "
    "envir = .GlobalEnv, overwrite = TRUE)"
)
def data(
    dots: LazyDots,
    listed: Value,
    package: Value,
    _library: Ignored,
    _verbose: Ignored,
    envir: Environment,
    overwrite: bool,
) -> Invisible:
    """Load data sets by name, or with no name list those there are.

    > data(Boston, package = "MASS"); dim(Boston)
    [1] 506  14
    """
    session = current()
    attached = [env.name.removeprefix("package:") for env in session.search_path()]
    packages = as_strings(package) or [name for name in attached if CATALOG.has_package(name)]
    topics = [
        as_string(x) if isinstance(x, Symbol | str) else session.describe(x) for x in dots.exprs
    ]
    topics += as_strings(listed)
    if not topics:
        for name in packages:
            if found := sorted(_datasets(name), key=str.lower):
                session.write(f"Data sets in package \u2018{name}\u2019:\n\n")
                session.write("".join(f"{each}\n" for each in found) + "\n")
        return Invisible()
    for topic in topics:
        members = next(filter(None, (_members(name, topic) for name in packages)), {})
        for name, dataset in members.items():
            if overwrite or name not in envir.vars:
                envir.set(name, dataset.force())
            else:
                warn(
                    f"an object named \u2018{name}\u2019 already exists and will not be overwritten"
                )
        if not members and not _load_local(topic, envir):
            warn(f"data set \u2018{topic}\u2019 not found")
    return Invisible(character(topics))
