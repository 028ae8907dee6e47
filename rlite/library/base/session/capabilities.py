"""What this R can do."""

from __future__ import annotations

import os
import zlib

from rlite.engine import Ignored, Unsupported, builtin, variable
from rlite.values import NA_CHARACTER, Value, as_strings, character, logical

_FEATURES = {
    "jpeg": True, "png": True, "tiff": True, "tcltk": False, "X11": False, "aqua": False,
    "http/ftp": True, "sockets": False, "libxml": False, "fifo": False, "cledit": False,
    "iconv": True, "NLS": False, "Rprof": False, "profmem": False, "cairo": True, "ICU": False,
    "long.double": True, "libcurl": False,
}  # fmt: skip
_NUMBER_CONVENTIONS = (
    "decimal_point thousands_sep grouping int_curr_symbol currency_symbol mon_decimal_point "
    "mon_thousands_sep mon_grouping positive_sign negative_sign"
)


@builtin("capabilities(what = NULL, Xchk = FALSE)")
def capabilities(wanted: Value, _check: Ignored) -> Value:
    """Which optional features, such as "png" or "tcltk", this R has."""
    names = [name for name in as_strings(wanted) or _FEATURES if name in _FEATURES]
    return logical([_FEATURES[name] for name in names], names=names)


@builtin("extSoftVersion()")
def library_versions() -> Value:
    """The versions of other software in use; "" for what rlite does not use."""
    others = ("bzlib", "xz", "PCRE", "ICU", "TRE", "iconv", "readline", "BLAS")
    return character([zlib.ZLIB_RUNTIME_VERSION, *[""] * len(others)], names=("zlib", *others))


@builtin("Sys.localeconv()")
def number_conventions() -> Value:
    """How numbers are written, which in R is always as in C."""
    names = _NUMBER_CONVENTIONS.split()
    return character([".", *[""] * (len(names) - 1)], names=names)


@builtin("bindtextdomain(domain, dirname = NULL)")
def bind_translations(_domain: Ignored, _folder: Ignored) -> None:
    """NULL, as in any R that has no translations of its messages."""


@variable(".sys.timezone")
def cached_time_zone() -> Value:
    """NA: GNU R keeps the system's time zone here once it has looked it up."""
    return NA_CHARACTER


@variable(".Device")
def active_device() -> Value:
    """The name of the graphics device in use."""
    return "null device"


@builtin("nullfile()")
def null_file() -> str:
    """The name of the file that discards all that is written to it."""
    return os.devnull


@builtin(".isMethodsDispatchOn(onOff = NULL)", primitive=True)
def has_formal_dispatch(_switch: Unsupported) -> bool:
    """TRUE: formal methods are always looked for."""
    return True
