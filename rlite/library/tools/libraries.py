"""Tools for packages and repositories."""

from __future__ import annotations

import gzip
import hashlib
import io
import os
import tarfile
from pathlib import Path

from rlite.engine import Choice, Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.library.base.io import streams
from rlite.library.base.io.paths import Variables
from rlite.library.base.packages.descriptions import Fields, records, requirements
from rlite.library.base.packages.libraries import user_folder
from rlite.values import Value, as_strings, character, make_list, warn

_INDEXED = (
    "Package", "Version", "Priority", "Depends", "Imports", "LinkingTo", "Suggests", "Enhances",
    "License", "OS_type", "NeedsCompilation",
)  # fmt: skip
_STRONG = ("Depends", "Imports", "LinkingTo")
_KINDS = {
    "strong": _STRONG,
    "most": (*_STRONG, "Suggests"),
    "all": (*_STRONG, "Suggests", "Enhances"),
}


def _described(path: Path) -> Fields | None:
    data = path.read_bytes()
    try:
        with tarfile.open(fileobj=io.BytesIO(streams.unpacked(data)), mode="r:") as archive:
            file = archive.extractfile(f"{path.name.partition('_')[0]}/DESCRIPTION")
            (fields, *_) = records(file.read() if file else b"")
    except (tarfile.TarError, KeyError, ValueError):
        warn(f"cannot read the DESCRIPTION in '{path.name}'")
        return None
    return fields | {"MD5sum": hashlib.md5(data).hexdigest()}


@builtin('write_PACKAGES(dir = ".", fields = NULL, type = "source", verbose = FALSE)')
def write_index(folder: str, extra: Value, _kind: Unsupported, _verbose: Ignored) -> Invisible:
    """Make a folder of source packages a repository, by writing its index. Gives their number."""
    home, names = Path(current().path(folder)), (*_INDEXED, *as_strings(extra), "MD5sum")
    found = list(filter(None, map(_described, sorted(home.glob("*_*.tar.gz")))))
    text = "".join(
        "".join(f"{name}: {' '.join(fields[name].split())}\n" for name in names if name in fields)
        + "\n"
        for fields in found
    ).encode()
    if found:
        streams.replace_file(str(home / "PACKAGES"), text)
        streams.replace_file(str(home / "PACKAGES.gz"), gzip.compress(text))
    return Invisible(len(found))


def _needs(table: Value, which: Value) -> dict[str, list[str]]:
    kinds = [kind for each in as_strings(which) for kind in _KINDS.get(each, (each,))]
    rows = invoke("as.data.frame", table)
    columns = {name: as_strings(column) for name, column in rows.items()}
    return {
        name: list(dict.fromkeys(x.name for x in requirements(fields, *kinds) if x.name != "R"))
        for at, name in enumerate(columns.get("Package", ()))
        for fields in [{kind: texts[at] or "" for kind, texts in columns.items()}]
    }


@builtin(
    'package_dependencies(packages = NULL, db = available.packages(), which = "strong", '
    "recursive = FALSE, reverse = FALSE, verbose = FALSE)"
)
def dependencies(
    packages: Value, table: Value, which: Value, recursive: bool, reverse: bool, _verbose: Ignored
) -> Value:
    """For each package, those that it needs by the table `db`; with `reverse`, those that need it."""
    links = _needs(table, which)
    names = as_strings(packages) or list(links)
    if reverse:
        links = {x: [user for user in links if x in links[user]] for x in {*links, *names}}

    def reached(name: str) -> Value:
        found = list(links[name])
        for each in found if recursive else ():
            found += [x for x in links.get(each, ()) if x not in found]
        return character(found)

    return make_list([reached(name) if name in links else None for name in names], names=names)


@builtin('R_user_dir(package, which = c("data", "config", "cache"))')
def package_user_folder(package: str, which: Choice) -> str:
    """The folder in which a package may keep the user's data, settings or cache."""
    named = current().state(Variables).get(f"R_USER_{which.upper()}_DIR")
    return os.path.join(named or user_folder(which), "R", package)
