"""Keeping, finding and testing elements by a condition."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, LazyDots, builtin, caller, invoke
from rlite.library.purrr.elements import as_elements, located, mapped, satisfied, truth
from rlite.library.purrr.plucking import mapper
from rlite.values import NA, Logical, Value, identical, integer, length, logical


def _subset(x: Value, flags: list[bool], wanted: bool) -> Value:
    return invoke("[", x, logical(np.array(flags, bool) == wanted))


@builtin("keep(.x, .p, ...)")
def keep(ctx: Context, x: Value, p: Value, dots: LazyDots) -> Value:
    """The elements for which `.p` holds."""
    return _subset(x, satisfied(ctx.env, as_elements(x), p, dots), True)


@builtin("discard(.x, .p, ...)")
def discard(ctx: Context, x: Value, p: Value, dots: LazyDots) -> Value:
    """The elements for which `.p` does not hold."""
    return _subset(x, satisfied(ctx.env, as_elements(x), p, dots), False)


@builtin("compact(.x, .p = identity)")
def compact(ctx: Context, x: Value, p: Value = None) -> Value:
    """Drop the elements that are NULL or empty, or for which `.p` gives that."""
    items = as_elements(x)
    tested = items.elements() if p is None else mapped(ctx.env, items, p, LazyDots())
    return _subset(x, [length(each) > 0 for each in tested], True)


@builtin("keep_at(x, at)")
def keep_at(ctx: Context, x: Value, at: Value) -> Value:
    """The elements with these names or positions; `at` may be a function of the names."""
    return _subset(x, located(ctx.env, as_elements(x), at), True)


@builtin("discard_at(x, at)")
def discard_at(ctx: Context, x: Value, at: Value) -> Value:
    """All but the elements with these names or positions; `at` may be a function of the names."""
    return _subset(x, located(ctx.env, as_elements(x), at), False)


def _any_gives(ctx: Context, x: Value, p: Value, dots: LazyDots, decisive: bool) -> bool | None:
    """None if no element gives the decisive answer, but some give NA."""
    test, unsure = caller(mapper(p, ctx.env, arg=".p"), ".p(.x[[i]], ...)", ctx.env, dots), False
    for item in as_elements(x).elements():
        answer = test(item)
        if isinstance(answer, Logical) and len(answer) == 1 and answer.is_na()[0]:
            unsure = True
        elif truth(answer) == decisive:
            return True
    return None if unsure else False


@builtin("some(.x, .p, ...)")
def some(ctx: Context, x: Value, p: Value, dots: LazyDots) -> Value:
    """Whether `.p` holds for any element."""
    return NA if (found := _any_gives(ctx, x, p, dots, True)) is None else found


@builtin("every(.x, .p, ...)")
def every(ctx: Context, x: Value, p: Value, dots: LazyDots) -> Value:
    """Whether `.p` holds for all elements."""
    return NA if (found := _any_gives(ctx, x, p, dots, False)) is None else not found


@builtin("none(.x, .p, ...)")
def none(ctx: Context, x: Value, p: Value, dots: LazyDots) -> Value:
    """Whether `.p` holds for no element."""
    return NA if (found := _any_gives(ctx, x, p, dots, True)) is None else not found


def _first(
    ctx: Context, items: Any, p: Value, dots: LazyDots, backward: bool, wanted: bool = True
) -> int:
    """The position, from one, of the first element that gives the wanted answer; else zero."""
    test = caller(mapper(p, ctx.env), ".f(.x[[i]], ...)", ctx.env, dots)
    places = range(len(items))[:: -1 if backward else 1]
    return next((at + 1 for at in places if truth(test(items[at]), ".f") == wanted), 0)


@builtin('detect(.x, .f, ..., .dir = c("forward", "backward"), .default = NULL)')
def detect(
    ctx: Context, x: Value, f: Value, dots: LazyDots, direction: Choice, default: Value
) -> Value:
    """The first element for which `.f` holds, or `.default`."""
    items = as_elements(x).elements()
    return (
        items[at - 1] if (at := _first(ctx, items, f, dots, direction == "backward")) else default
    )


@builtin('detect_index(.x, .f, ..., .dir = c("forward", "backward"))')
def detect_index(ctx: Context, x: Value, f: Value, dots: LazyDots, direction: Choice) -> Value:
    """The position of the first element for which `.f` holds, or 0."""
    return _first(ctx, as_elements(x).elements(), f, dots, direction == "backward")


@builtin("head_while(.x, .p, ...)")
def head_while(ctx: Context, x: Value, p: Value, dots: LazyDots) -> Value:
    """The leading elements for which `.p` holds."""
    at = _first(ctx, as_elements(x).elements(), p, dots, False, False)
    return invoke("[", x, integer(range(1, at))) if at else x


@builtin("tail_while(.x, .p, ...)")
def tail_while(ctx: Context, x: Value, p: Value, dots: LazyDots) -> Value:
    """The trailing elements for which `.p` holds."""
    at = _first(ctx, as_elements(x).elements(), p, dots, True, False)
    return invoke("[", x, integer(range(at + 1, length(x) + 1))) if at else x


@builtin("has_element(.x, .y)")
def has_element(x: Value, y: Value) -> Value:
    """Whether some element is identical to `.y`."""
    return any(identical(each, y) for each in as_elements(x).elements())
