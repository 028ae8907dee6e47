"""Settings that affect printing and model fitting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.engine import Dots, Invisible, builtin, current, invoke, library_function, variable
from rlite.values import (
    NA,
    List,
    RError,
    Value,
    as_int,
    as_strings,
    character,
    is_character,
    length,
    make_list,
    unbox,
)
from rlite.values.collation import collation_key

_WHOLE_NUMBERS = {
    "digits": (0, 22),
    "width": (10, 10000),
    "expressions": (25, 500000),
    "scipen": (-9, 9999),
    "warn": (-(2**31), 2**31),
    "max.print": (1, 2**31 - 1),
}

# GNU R's other defaults, which scripts and packages read; rlite has no use for them itself.
_FOR_R_CODE: dict[str, Any] = {
    "bitmapType": "cairo", "browserNLdisabled": False, "catch.script.errors": False,
    "CBoundsCheck": False, "citation.bibtex.max": 1, "demo.ask": "default", "dvipscmd": "dvips",
    "editor": "vi", "example.ask": "default", "help.try.all.packages": False,
    "help.search.types": character(["vignette", "demo", "help"]), "HTTPUserAgent": "rlite",
    "internet.info": 2, "keep.parse.data.pkgs": False, "locatorBell": True, "mailer": "mailto",
    "matprod": "default", "max.contour.segments": 25000, "menu.graphics": True, "pager": "less",
    "PCRE_limit_recursion": NA, "PCRE_study": False, "PCRE_use_JIT": True, "pdfviewer": "",
    "printcmd": "", "rl_word_breaks": " \t\n\"\\'`><=%;,|&{()}", "showErrorCalls": True,
    "showNCalls": 50, "showWarnCalls": False, "texi2dvi": "", "unzip": "internal",
}  # fmt: skip
_MADE_WHEN_READ: dict[str, Callable[[], Value]] = {
    "device": lambda: library_function("pdf"),
    "str": lambda: invoke("strOptions"),
}


def _value_of(name: str, default: Value = None) -> Value:
    if (value := current().options.get(name)) is not None:
        return value
    return _MADE_WHEN_READ[name]() if name in _MADE_WHEN_READ else _FOR_R_CODE.get(name, default)


def _checked(name: str, value: Value) -> Value:
    if name not in _WHOLE_NUMBERS:
        return unbox(value)
    low, high = _WHOLE_NUMBERS[name]
    if length(value) != 1:
        raise RError(f"invalid value for '{name}'")
    number = as_int(value, name)
    if name in ("scipen", "max.print"):
        return min(max(number, low), high)
    if not low <= number <= high:
        raise RError(f"invalid '{name}' parameter, allowed {low}...{high}")
    return number


def all_options() -> List:
    names = sorted({*current().options, *_FOR_R_CODE, *_MADE_WHEN_READ}, key=collation_key)
    return make_list([_value_of(name) for name in names], names=names)


@variable(".Options")
def options_at_first_use() -> Value:
    """The options as a pairlist, as they stood when it was first read."""
    return invoke("as.pairlist", all_options())


@builtin("options(...)")
def options(dots: Dots) -> Value | Invisible:
    """Set options, returning their old values, or look them up by name.

    > old <- options(digits = 3)
    > pi
    [1] 3.14
    > options(old)
    """
    settings = current().options
    if not dots:
        return all_options()
    pairs = list(zip(dots.names, dots.values, strict=True))
    if len(pairs) == 1 and not pairs[0][0] and isinstance(pairs[0][1], List | None):
        pairs = list(pairs[0][1].items()) if pairs[0][1] else []
    if any(not name and not is_character(value) for name, value in pairs):
        raise RError("invalid argument")
    names = [name or as_strings(value)[0] for name, value in pairs]
    before = make_list([_value_of(name) for name in names], names=names)
    for name, value in pairs:
        if name and value is None and name not in _WHOLE_NUMBERS:
            settings.pop(name, None)
        elif name:
            settings[name] = _checked(name, value)
    return before if any(not name for name, _ in pairs) else Invisible(before)


@builtin("getOption(x, default = NULL)")
def get_option(name: str, default: Value) -> Value:
    """The value of an option, or `default` if it is not set."""
    return _value_of(name, default)
