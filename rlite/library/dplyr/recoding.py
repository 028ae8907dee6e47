"""The superseded `recode`, which takes `old = new` pairs and has its own rules of type."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, LazyDots, builtin, invoke
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, described, warning
from rlite.library.vctrs.slices import assign, filled, take
from rlite.library.vctrs.types import cast
from rlite.values import (
    NA_INT,
    Array,
    Character,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    box,
    character,
    class_of,
    is_factor,
    is_numeric,
    length,
    old_class,
    type_of,
)


def _put(result: Any, where: Array, value: Value, name: str) -> Any:
    if value is None:
        return result
    value = box(value)
    if length(value) not in (1, len(result)):
        abort(f"{name} must be length {len(result)} or one, not {length(value)}.")
    if type_of(value) != type_of(result) or old_class(value) != old_class(result):
        if not (is_numeric(value) and is_numeric(result)):
            abort(f"{name} must have type {class_of(result)[0]}, not {described(value)}.")
        value = cast(value, result)
    rows = np.flatnonzero(where)
    return assign(result, rows, value if length(value) == 1 else take(value, rows))


def _recoded(x: Any, given: Dots, default: Value, unknown: Value) -> Any:
    """For numbers or text."""
    template = next((v for v in (*given, box(default), box(unknown)) if v is not None), None)
    if template is None:
        abort("No replacements provided.")
    if isinstance(x, Character):
        if not all(given.names):
            abort(f"Argument {given.names.index(None) + 2} must be named.")
        olds: Any = given.names
    elif any(given.names) and not all(given.names):
        abort("Either all values must be named, or none must be named.")
    else:
        olds = as_doubles(character(given.names)) if any(given.names) else range(1, len(given) + 1)
    result, absent = filled(template, len(x)).with_attrs(None), x.is_na()
    result = result.with_attrs({k: v for k, v in (template.attrs or {}).items() if k != "names"})
    waiting = ~absent
    for old, new in zip(olds, given, strict=True):
        if new is not None:
            result = _put(result, x.data == old, new, f"`{old}`")
            waiting &= x.data != old
    if default is None and type_of(x) == type_of(result) and not old_class(result):
        default = x.with_attrs(None)
    if default is None and waiting.any():
        warning(
            "Unreplaced values treated as NA as `.x` is not compatible.",
            "Please specify replacements exhaustively or supply `.default`.",
        )
    return _put(_put(result, waiting, default, "`.default`"), absent, unknown, "`.missing`")


def _recode(x: Any, given: Dots, default: Value, unknown: Value) -> Value:
    if is_factor(x):
        if unknown is not None:
            abort("`.missing` is not supported for factors.")
        levels = _recoded(attr(x, "levels"), given, default, None)
        if isinstance(levels, Character):
            return invoke("levels<-", x, value=levels)
        return take(levels, np.where(x.data == NA_INT, -1, x.data - 1), True)
    if not (is_numeric(x) or isinstance(x, Character)):
        shown = class_of(x)[0]
        raise RError(f"no applicable method for 'recode' applied to an object of class \"{shown}\"")
    return _recoded(x, given, default, unknown)


@builtin("recode(.x, ..., .default = NULL, .missing = NULL)", dispatch=True)
def recode(x: Value, dots: LazyDots, default: Value, unknown: Value) -> Value:
    """Replace values as `old = new`; other values stay or get `.default`, and NAs `.missing`."""
    return _recode(box(x), dynamic_dots(dots), default, unknown)


@builtin("recode_factor(.x, ..., .default = NULL, .missing = NULL, .ordered = FALSE)")
def recode_factor(x: Value, dots: LazyDots, default: Value, unknown: Value, ordered: bool) -> Value:
    """Like `recode`, but gives a factor whose levels are in the order of the replacements."""
    given = dynamic_dots(dots)
    recoded = _recode(box(x), given, default, unknown)
    present = as_strings(attr(recoded, "levels") if is_factor(recoded) else recoded)
    others = character(present) if default is None else default
    offered = (text for part in (*given, others, unknown) for text in as_strings(part))
    used = set(present) - {None}
    levels = character(text for text in dict.fromkeys(offered) if text in used)
    return invoke("factor", recoded, levels, ordered=ordered)
