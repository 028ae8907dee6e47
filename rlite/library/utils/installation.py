"""What scripts ask about installed packages. rlite's packages all come with it."""

from __future__ import annotations

import platform

import numpy as np

from rlite.engine import Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.toolkit.catalog import CATALOG
from rlite.values import Value, as_strings, matrix, record, warn
from rlite.version import __version__


@builtin("install.packages(pkgs, ...)")
def install_packages(packages: Value, _dots: Ignored) -> Invisible:
    """Say whether rlite has these packages. Nothing is downloaded."""
    for name in as_strings(packages):
        if CATALOG.has_package(name):
            current().message(f"\u2018{name}\u2019 comes with rlite; there is nothing to install.")
        else:
            warn(
                f"package \u2018{name}\u2019 is not available for rlite; library() lists those that are",
                None,
            )
    return Invisible()


@builtin("update.packages(...)")
def update_packages(_dots: Ignored) -> Invisible:
    """rlite's packages are updated with rlite itself, by pip."""
    current().message("rlite's packages are updated with rlite itself, by pip.")
    return Invisible()


@builtin("installed.packages(...)")
def installed_packages(_dots: Ignored) -> Value:
    """The packages that rlite has."""
    rows = np.array([(name, "rlite", __version__) for name in CATALOG.packages], object)
    return matrix(rows, CATALOG.packages, ("Package", "LibPath", "Version"))


@builtin("packageVersion(pkg, lib.loc = NULL)")
def package_version(package: str, _location: Ignored) -> Value:
    """R's version for a default package, and rlite's own for the others."""
    CATALOG.exports(package)
    return (
        invoke("getRversion")
        if package in CATALOG.default_packages
        else invoke("package_version", __version__)
    )


@builtin("sessionInfo(package = NULL)")
def session_info(_package: Unsupported) -> Value:
    """The versions in use, and the attached packages."""
    version = invoke("$", invoke("R.Version"), "version.string")
    return record(
        {"R": version, "Python": platform.python_version(), "attached": invoke(".packages")},
        "sessionInfo",
    )


@builtin("print.sessionInfo(x, ...)")
def print_session_info(x: Value, _dots: Ignored) -> Invisible:
    """Print the versions in use."""
    r, python, attached = (
        " ".join(as_strings(invoke("$", x, name))) for name in ("R", "Python", "attached")
    )
    current().write(f"{r}\nRunning under: Python {python}\n\nattached packages:\n{attached}\n")
    return Invisible(x)
