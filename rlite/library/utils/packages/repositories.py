"""CRAN-like repositories: what they offer, and what must be fetched for a package."""

from __future__ import annotations

import os
from collections.abc import Iterator

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, catching, current
from rlite.engine.conditions import condition_message
from rlite.library.base.io import streams
from rlite.library.base.io.paths import Variables
from rlite.library.base.packages.descriptions import (
    PACKAGE_NAME,
    VERSION,
    Fields,
    Requirement,
    field_table,
    records,
    requirements,
    version_key,
)
from rlite.library.base.packages.libraries import PARTS_OF_R, find_installed
from rlite.toolkit.catalog import CATALOG
from rlite.values import RError, Value, as_strings, character, matrix, unsupported, warn

CRAN = "https://cloud.r-project.org"
NEEDED = ("Depends", "Imports")
COLUMNS = [
    "Package", "Version", "Priority", "Depends", "Imports", "LinkingTo", "Suggests", "Enhances",
    "License", "License_is_FOSS", "License_restricts_use", "OS_type", "Archs", "MD5sum",
    "NeedsCompilation", "File", "Repository",
]  # fmt: skip


@builtin('contrib.url(repos, type = getOption("pkgType"))')
def source_folders(repos: Value, kind: str = "source") -> Value:
    """The addresses at which repositories keep their source packages.

    > contrib.url("https://cloud.r-project.org")
    [1] "https://cloud.r-project.org/src/contrib"
    """
    if kind not in ("source", "both"):
        unsupported(f'type = "{kind}"')
    cran = current().state(Variables).get("RLITE_CRAN") or CRAN
    homes = [cran if home == "@CRAN@" else home for home in as_strings(repos) if home]
    return character([home.rstrip("/") + "/src/contrib" for home in homes])


def addresses(repos: Value, contrib: Value) -> list[str]:
    """Where to look, given the arguments `repos` and `contriburl`."""
    return as_strings(
        source_folders("@CRAN@" if repos is None else repos) if contrib is None else contrib
    )


def _fetched(address: str) -> bytes:
    if address.startswith("file:"):
        import urllib.parse
        import urllib.request

        address = urllib.request.url2pathname(urllib.parse.urlsplit(address).path)
    failed, result = catching(lambda: streams.read_stored(address), "warning")
    if failed is not None:
        raise RError(condition_message(result), None)
    return result


def _index(address: str) -> list[Fields]:
    for name in ("PACKAGES.gz", "PACKAGES"):
        try:
            return records(streams.unpacked(_fetched(f"{address}/{name}")))
        except RError as error:
            problem = error.message
    warn(f"unable to access index for repository {address}:\n  {problem}", None)
    return []


def needed_r(fields: Fields) -> Requirement | None:
    """A version of R that a package asks for, and that this session is not."""
    version = "{}.{}.0".format(*current().r_version)
    asked = [each for each in requirements(fields, "Depends") if each.name == "R"]
    return next((each for each in asked if not each.allows(version)), None)


def offers(places: list[str]) -> dict[str, Fields]:
    """The newest version of each package that suits this R and this system."""
    found: dict[str, Fields] = {}
    system = "windows" if os.name == "nt" else "unix"
    for address in places:
        for fields in _index(address):
            name, version = fields.get("Package", ""), fields.get("Version", "")
            is_valid = PACKAGE_NAME.fullmatch(name) and VERSION.fullmatch(version)
            if not is_valid or needed_r(fields) or fields.get("OS_type", system) != system:
                continue
            if name not in found or version_key(version) > version_key(found[name]["Version"]):
                folder = "/".join(filter(None, (address, fields.get("Path"))))
                found[name] = fields | {"Repository": folder}
    return found


def file_name(offer: Fields) -> str:
    return os.path.basename(offer.get("File", f"{offer['Package']}_{offer['Version']}.tar.gz"))


def download(offer: Fields) -> bytes:
    """A package's archive, checked against the repository's checksums."""
    import hashlib

    data = _fetched(f"{offer['Repository']}/{file_name(offer)}")
    for field, method in (("MD5sum", "md5"), ("SHA256", "sha256"), ("SHA256sum", "sha256")):
        if field in offer and hashlib.new(method, data).hexdigest() != offer[field].lower():
            raise RError(f"the checksum of {file_name(offer)} is not the one in the index", None)
    return data


def unmet(fields: Fields, kinds: tuple[str, ...], folders: list[str]) -> Iterator[Requirement]:
    """What a package needs that is neither built in nor installed in a fitting version."""
    for needed in requirements(fields, *kinds):
        if needed.name not in ("R", *PARTS_OF_R) and not CATALOG.has_package(needed.name):
            found = find_installed(needed.name, character(folders))
            if found is None or not found.is_readable or not needed.allows(found.version):
                yield needed


def plan(
    names: list[str], offered: dict[str, Fields], kinds: tuple[str, ...], folders: list[str]
) -> list[str]:
    """These packages and what they need, each after its own needs."""
    order: list[str] = []
    seen: set[str] = set()

    def visit(name: str) -> None:
        if name in seen or name not in offered:
            return
        seen.add(name)
        for needed in unmet(offered[name], NEEDED, folders):
            if kinds or needed.name in names:
                visit(needed.name)
        order.append(name)

    for name in names:
        visit(name)
    for name in filter(offered.__contains__, names):
        for wished in unmet(offered[name], kinds, folders):
            visit(wished.name)
    return order


@builtin(
    'available.packages(contriburl = NULL, method, fields = NULL, type = getOption("pkgType"), '
    'filters = NULL, repos = getOption("repos"), ...)'
)
def available_packages(
    contrib: Value,
    _method: Ignored,
    fields: Value,
    _kind: Ignored,
    _filters: Unsupported,
    repos: Value,
    _dots: Ignored,
) -> Value:
    """A matrix of the packages that repositories offer, with a row for each."""
    found = offers(addresses(repos, contrib))
    columns = list(dict.fromkeys(COLUMNS + as_strings(fields)))
    return field_table(list(found.values()), columns, list(found) or None)


@builtin(
    'download.packages(pkgs, destdir, available = NULL, repos = getOption("repos"), '
    "contriburl = NULL, ...)"
)
def download_packages(
    names: Value, folder: str, _available: Unsupported, repos: Value, contrib: Value, _dots: Ignored
) -> Value:
    """Copy packages' archives to a folder. The result has each one's name and file."""
    offered, saved = offers(addresses(repos, contrib)), []
    for name in as_strings(names):
        if name not in offered:
            warn(f"no package '{name}' at the repositories")
            continue
        saved.append((name, f"{folder}/{file_name(offered[name])}"))
        streams.replace_file(saved[-1][1], download(offered[name]))
    return matrix(np.array(saved, object).reshape(-1, 2))
