"""What scripts ask about packages, built in or installed."""

from __future__ import annotations

import os
import platform

from rlite.engine import Context, Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.library.base.packages.descriptions import field_table
from rlite.library.base.packages.libraries import (
    LIBRARY_FOLDER,
    all_installed,
    description_of,
    package_folder,
    package_not_found,
)
from rlite.toolkit.catalog import CATALOG
from rlite.values import (
    NA,
    NA_CHARACTER,
    Environment,
    List,
    Value,
    as_strings,
    attr,
    record,
    warn,
    with_attr,
)

_COLUMNS = [
    "Package", "LibPath", "Version", "Priority", "Depends", "Imports", "LinkingTo", "Suggests",
    "Enhances", "License", "License_is_FOSS", "License_restricts_use", "OS_type", "MD5sum",
    "NeedsCompilation", "Built",
]  # fmt: skip


@builtin("installed.packages(lib.loc = NULL, priority = NULL, noCache = FALSE, fields = NULL, ...)")
def installed_packages(
    location: Value, priority: Value, _no_cache: Ignored, fields: Value, _dots: Ignored
) -> Value:
    """A matrix with a row for each package in the folders `lib.loc`; by default, for all there are.

    `priority = "base"` keeps those that are part of R, and `fields` adds columns.
    """
    rows = [
        each.description | {"LibPath": each.library, "Built": each.description["Built"][2:7]}
        for each in all_installed(location)
        if each.is_readable
    ]
    if location is None or LIBRARY_FOLDER in as_strings(location):
        rows += [(description_of(x) or {}) | {"LibPath": LIBRARY_FOLDER} for x in CATALOG.packages]
    if priority is not None:
        wanted = [{"high": "base", "NA": None}.get(each, each) for each in as_strings(priority)]
        rows = [row for row in rows if row.get("Priority") in wanted]
    columns = list(dict.fromkeys(_COLUMNS + as_strings(fields)))
    return field_table(rows, columns, [row["Package"] for row in rows] or None)


@builtin("packageVersion(pkg, lib.loc = NULL)")
def package_version(package: str, location: Value) -> Value:
    """The version of a package. That of a built-in one is R's, the original's or rlite's own."""
    fields = description_of(package, location)
    if fields is None:
        raise package_not_found(package)
    return invoke("package_version", fields["Version"])


@builtin('packageDescription(pkg, lib.loc = NULL, fields = NULL, drop = TRUE, encoding = "")')
def package_description(
    package: str, location: Value, wanted: Value, drop: bool, _encoding: Ignored
) -> Value:
    """The `fields` of a package's DESCRIPTION file, as a list; with `drop`, a lone one as text."""
    fields, names = description_of(package, location), as_strings(wanted)
    if fields is None:
        warn(f"no package '{package}' was found")
        return NA
    if drop and len(names) == 1:
        return fields.get(names[0], NA)
    described = record(
        {name: fields.get(name, NA) for name in names or fields}, "packageDescription"
    )
    file = os.path.join(package_folder(package, location) or "", "DESCRIPTION")
    return with_attr(with_attr(described, "fields", wanted), "file", file)


@builtin('print.packageDescription(x, abbrCollate = 0.8 * getOption("width"), ...)')
def print_description(x: List, _abbreviate: Ignored, _dots: Ignored) -> Invisible:
    """Print the fields of a DESCRIPTION file."""
    invoke("write.dcf", invoke("unclass", x))
    current().write(f"\n-- File: {' '.join(as_strings(attr(x, 'file')))} \n")
    return Invisible(x)


@builtin("maintainer(pkg)")
def maintainer(package: str) -> Value:
    """The name and address of whoever looks after an installed package."""
    return (description_of(package) or {}).get("Maintainer", NA_CHARACTER)


@builtin("packageDate(pkg, lib.loc = NULL)")
def package_date(package: str, location: Value) -> Value:
    """The date of an installed package's release."""
    fields = description_of(package, location) or {}
    found = [fields[name] for name in ("Date", "Packaged", "Date/Publication") if name in fields]
    return invoke("as.Date", found[0][:10] if found else NA, optional=True)


@builtin("packageName(env = parent.frame())")
def package_name(ctx: Context, env: Environment | None = None) -> Value:
    """The name of the package whose code is running; NULL outside any."""
    name = getattr(invoke("topenv", env or ctx.env), "name", "")
    return name.partition(":")[2] if name.startswith(("namespace:", "package:")) else None


@builtin("sessionInfo(package = NULL)")
def session_info(_package: Unsupported) -> Value:
    """The versions in use, and the attached packages."""
    version = invoke("$", invoke("R.Version"), "version.string")
    return record(
        {"R": version, "Python": platform.python_version(), "attached": invoke(".packages")}
        | {
            "R.version": invoke("R.Version"),
            "platform": invoke("$", invoke("R.Version"), "platform"),
        },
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
