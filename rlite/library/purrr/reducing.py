"""Folding a vector into one value, or into all the values on the way."""

from __future__ import annotations

from typing import Any

from rlite.engine import Choice, Context, LazyDots, builtin, caller
from rlite.library.purrr.elements import as_elements, simplified
from rlite.library.purrr.plucking import mapper
from rlite.library.rlang.conditions import abort
from rlite.values import (
    MISSING,
    NA,
    List,
    Value,
    as_flag,
    as_strings,
    attr,
    inherits,
    make_list,
    names_of,
)


def _steps(
    ctx: Context,
    x: Value,
    y: Value,
    f: Value,
    dots: LazyDots,
    start: Value,
    backward: bool,
    keep: bool,
) -> list[Any]:
    """The values so far, in the order computed: all if `keep`, else the last."""
    items = list(as_elements(x).elements())[:: -1 if backward else 1]
    if start is MISSING and not items:
        return []
    done = [items.pop(0) if start is MISSING else start]
    extras = (
        [()] * len(items) if y is MISSING else [(each,) for each in as_elements(y, ".y").elements()]
    )
    if len(extras) != len(items):
        abort(f"`.y` must have length {len(items)}, not {len(extras)}.")
    shown = "fn(out, elt, ...)" if y is MISSING else ".f(out, .x[[x_i]], .y[[y_i]], ...)"
    step = caller(mapper(f, ctx.env), shown, ctx.env, dots)
    for item, extra in zip(items, extras, strict=True):
        value = step(item, done[-1]) if backward else step(done[-1], item, *extra)
        if type(value) is List and inherits(value, "rlang_box_done"):
            return done if as_flag(attr(value, "empty") or False) else [*done, value.data[0]]
        if keep:
            done.append(value)
        else:
            done[0] = value
    return done


def _last(values: list[Any]) -> Value:
    return values[-1] if values else abort("Must supply `.init` when `.x` is empty.")


@builtin('reduce(.x, .f, ..., .init, .dir = c("forward", "backward"))')
def reduce(
    ctx: Context,
    x: Value,
    f: Value,
    dots: LazyDots,
    start: Value = MISSING,
    direction: Choice = "forward",
) -> Value:
    """Combine the elements two at a time with `.f`, starting from `.init`. `done()` stops early."""
    return _last(_steps(ctx, x, MISSING, f, dots, start, direction == "backward", False))


@builtin("reduce2(.x, .y, .f, ..., .init)")
def reduce2(
    ctx: Context, x: Value, y: Value, f: Value, dots: LazyDots, start: Value = MISSING
) -> Value:
    """Like `reduce`, and `.f` gets the next element of `.y` as its third argument."""
    return _last(_steps(ctx, x, y, f, dots, start, False, False))


def _accumulated(
    values: list[Any], x: Value, start: Value, backward: bool, simplify: Value, ptype: Value
) -> Value:
    names, way = names_of(x), -1 if backward else 1
    if names is not None:
        names = [*[".init"] * (start is not MISSING), *names[::way]][: len(values)][::way]
    items = make_list(values[::way], names=names)
    is_default = as_strings(simplify) == [None]
    if not values or not (is_default or as_flag(simplify)):
        return items
    return simplified(items, not is_default or ptype is not None, ptype, "res")


@builtin(
    'accumulate(.x, .f, ..., .init, .dir = c("forward", "backward"), .simplify = NA, .ptype = NULL)'
)
def accumulate(
    ctx: Context,
    x: Value,
    f: Value,
    dots: LazyDots,
    start: Value = MISSING,
    direction: Choice = "forward",
    simplify: Value = NA,
    ptype: Value = None,
) -> Value:
    """Like `reduce`, with every value on the way: a vector where they allow it, else a list."""
    backward = direction == "backward"
    return _accumulated(
        _steps(ctx, x, MISSING, f, dots, start, backward, True), x, start, backward, simplify, ptype
    )


@builtin("accumulate2(.x, .y, .f, ..., .init, .simplify = NA, .ptype = NULL)")
def accumulate2(
    ctx: Context,
    x: Value,
    y: Value,
    f: Value,
    dots: LazyDots,
    start: Value = MISSING,
    simplify: Value = NA,
    ptype: Value = None,
) -> Value:
    """Like `reduce2`, with every value on the way."""
    return _accumulated(
        _steps(ctx, x, y, f, dots, start, False, True), x, start, False, simplify, ptype
    )
