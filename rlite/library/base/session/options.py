"""Settings that affect printing and model fitting."""

from __future__ import annotations

from rlite.engine import Dots, Invisible, builtin, current
from rlite.values import (
    List,
    RError,
    Value,
    as_int,
    as_strings,
    is_character,
    length,
    make_list,
    unbox,
)

_WHOLE_NUMBERS = {
    "digits": (0, 22),
    "width": (10, 10000),
    "expressions": (25, 500000),
    "scipen": (-9, 9999),
    "warn": (-(2**31), 2**31),
    "max.print": (1, 2**31 - 1),
}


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
        return make_list([settings[name] for name in sorted(settings)], names=sorted(settings))
    pairs = list(zip(dots.names, dots.values, strict=True))
    if len(pairs) == 1 and not pairs[0][0] and isinstance(pairs[0][1], List | None):
        pairs = list(pairs[0][1].items()) if pairs[0][1] else []
    if any(not name and not is_character(value) for name, value in pairs):
        raise RError("invalid argument")
    names = [name or as_strings(value)[0] for name, value in pairs]
    before = make_list([settings.get(name) for name in names], names=names)
    for name, value in pairs:
        if name and value is None and name not in _WHOLE_NUMBERS:
            settings.pop(name, None)
        elif name:
            settings[name] = _checked(name, value)
    return before if any(not name for name, _ in pairs) else Invisible(before)


@builtin("getOption(x, default = NULL)")
def get_option(name: str, default: Value) -> Value:
    """The value of an option, or `default` if it is not set."""
    return current().options.get(name, default)
