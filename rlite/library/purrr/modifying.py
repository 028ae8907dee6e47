"""Changing some of the elements, or those at some depth, and keeping the container's type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.engine import Context, LazyDots, builtin, caller, invoke
from rlite.library.purrr.elements import (
    as_elements,
    indexed,
    indices_of,
    located,
    mapped,
    mapped_pairs,
    named_like,
    satisfied,
    simplified,
)
from rlite.library.purrr.plucking import depth_of, mapper, node_test
from rlite.library.rlang.conditions import abort, check_dots_empty, described
from rlite.library.vctrs.slices import recycle
from rlite.library.vctrs.types import ptype
from rlite.values import (
    Environment,
    List,
    Value,
    Vector,
    box,
    inherits,
    is_data_frame,
    names_of,
    row_count,
)


def _where(
    env: Environment,
    x: Vector,
    flags: list[bool],
    f: Value,
    dots: LazyDots,
    otherwise: Value = None,
    progress: Value = False,
) -> list[Any]:
    calls = [
        None if each is None else caller(mapper(each, env), ".f(.x[[i]], ...)", env, dots)
        for each in (otherwise, f)
    ]
    pairs = list(zip(x.elements(), flags, strict=True))
    return indexed(
        pairs,
        x,
        lambda rest: [item if (call := calls[flag]) is None else call(item) for item, flag in rest],
        progress,
    )


def _restored(x: Value, items: list[Any]) -> Value:
    """New elements in a container like `x`."""
    x = box(x)
    if x is None:
        return None
    if not isinstance(x, List):
        return simplified(named_like(items, x), True, ptype(x), "out")
    if is_data_frame(x):
        items = [
            recycle(item, row_count(x), f"out${name}")
            for name, item in zip(names_of(x) or (), items, strict=True)
        ]
        if any(item is None for item in items):
            abort("The columns of a data frame can't be NULL.")
    return List(items, x.attrs if len(items) == len(x) else None)


@builtin("map_if(.x, .p, .f, ..., .else = NULL)")
def map_if(ctx: Context, x: Value, p: Value, f: Value, dots: LazyDots, otherwise: Value) -> Value:
    """A list of the elements, with `.f` applied where `.p` holds, and `.else` elsewhere."""
    items = as_elements(x)
    return named_like(
        _where(ctx.env, items, satisfied(ctx.env, items, p), f, dots, otherwise), items
    )


@builtin("map_at(.x, .at, .f, ..., .progress = FALSE)")
def map_at(ctx: Context, x: Value, at: Value, f: Value, dots: LazyDots, progress: Value) -> Value:
    """A list of the elements, with `.f` applied to those of the names or positions `.at`."""
    items = as_elements(x)
    return named_like(
        _where(ctx.env, items, located(ctx.env, items, at), f, dots, None, progress), items
    )


@builtin("modify(.x, .f, ...)")
def modify(ctx: Context, x: Value, f: Value, dots: LazyDots) -> Value:
    """Like `map`, but the result has the type of `.x`."""
    return _restored(x, mapped(ctx.env, as_elements(x), f, dots))


@builtin("modify_if(.x, .p, .f, ..., .else = NULL)")
def modify_if(
    ctx: Context, x: Value, p: Value, f: Value, dots: LazyDots, otherwise: Value
) -> Value:
    """Like `map_if`, but the result has the type of `.x`."""
    return _restored(x, as_elements(map_if(ctx, x, p, f, dots, otherwise)).data)


@builtin("modify_at(.x, .at, .f, ...)")
def modify_at(ctx: Context, x: Value, at: Value, f: Value, dots: LazyDots) -> Value:
    """Like `map_at`, but the result has the type of `.x`."""
    return _restored(x, as_elements(map_at(ctx, x, at, f, dots, False)).data)


@builtin("modify2(.x, .y, .f, ...)")
def modify2(ctx: Context, x: Value, y: Value, f: Value, dots: LazyDots) -> Value:
    """Like `map2`, but the result has the type of `.x`."""
    return _restored(x, mapped_pairs(ctx.env, as_elements(x), y, f, dots))


@builtin("imodify(.x, .f, ...)")
def imodify(ctx: Context, x: Value, f: Value, dots: LazyDots) -> Value:
    """Like `imap`, but the result has the type of `.x`."""
    return modify2(ctx, x, indices_of(as_elements(x)), f, dots)


def _at_depth(
    ctx: Context,
    x: Value,
    depth: int,
    f: Value,
    dots: LazyDots,
    ragged: bool | None,
    is_node: Value,
    rebuild: Callable[[Value, list[Any]], Value],
) -> Value:
    descends, call = (
        node_test(is_node, ctx.env),
        caller(mapper(f, ctx.env), ".f(.x[[i]], ...)", ctx.env, dots),
    )
    ragged = depth < 0 if ragged is None else ragged
    if depth < 0 and (depth := depth + depth_of(x, descends)) < 0:
        abort("Negative `.depth` must be no deeper than the list.")

    def descend(node: Value, left: int) -> Value:
        if not left:
            return call(node)
        if not descends(node):
            if not ragged:
                abort("List not deep enough")
            left = 1
        items = as_elements(node)
        return rebuild(
            node,
            indexed(
                items.elements(), items, lambda rest: [descend(each, left - 1) for each in rest]
            ),
        )

    return descend(x, depth)


@builtin("map_depth(.x, .depth, .f, ..., .ragged = .depth < 0, .is_node = NULL)")
def map_depth(
    ctx: Context,
    x: Value,
    depth: int,
    f: Value,
    dots: LazyDots,
    ragged: bool | None = None,
    is_node: Value = None,
) -> Value:
    """Apply `.f` to the elements `.depth` levels down. `.ragged` allows shallower branches."""
    return _at_depth(
        ctx, x, depth, f, dots, ragged, is_node, lambda node, items: named_like(items, node)
    )


@builtin("modify_depth(.x, .depth, .f, ..., .ragged = .depth < 0, .is_node = NULL)")
def modify_depth(
    ctx: Context,
    x: Value,
    depth: int,
    f: Value,
    dots: LazyDots,
    ragged: bool | None = None,
    is_node: Value = None,
) -> Value:
    """Like `map_depth`, but each level keeps its type."""
    return _at_depth(ctx, x, depth, f, dots, ragged, is_node, _restored)


@builtin("modify_tree(x, ..., leaf = identity, is_node = NULL, pre = identity, post = identity)")
def modify_tree(
    ctx: Context, x: Value, dots: LazyDots, leaf: Value, is_node: Value, pre: Value, post: Value
) -> Value:
    """Apply `leaf` to every leaf, and `pre` and `post` to every node before and after its children."""
    check_dots_empty(dots)
    descends = node_test(is_node, ctx.env)
    on_leaf, before, after = (mapper(each, ctx.env) for each in (leaf, pre, post))

    def visit(node: Value) -> Value:
        if not descends(node):
            return invoke(on_leaf, node)
        node = invoke(before, node)
        return invoke(
            after, _restored(node, [visit(each) for each in as_elements(node).elements()])
        )

    return visit(x)


def _by_sublist(
    env: Environment, x: Value, flags: list[bool], f: Value, dots: LazyDots, otherwise: Value = None
) -> Value:
    parts = []
    for at, flag in enumerate(flags, 1):
        part, function = invoke("[", x, at), f if flag else otherwise
        part = part if function is None else box(invoke(mapper(function, env), part, dots))
        if not isinstance(part, List):
            abort(f"`.f(.x[[{at}]])` must return a list, not {described(part)}.")
        parts.append(part)
    joined = invoke("c", List([]), *parts)
    if not is_data_frame(x):
        return joined
    return invoke("tibble::as_tibble" if inherits(x, "tbl_df") else "as.data.frame", joined)


@builtin("lmap(.x, .f, ...)")
def lmap(ctx: Context, x: Value, f: Value, dots: LazyDots) -> Value:
    """Call `.f` on each `.x[i]`, and join the lists that it gives."""
    return _by_sublist(ctx.env, x, [True] * len(as_elements(x)), f, dots)


@builtin("lmap_if(.x, .p, .f, ..., .else = NULL)")
def lmap_if(ctx: Context, x: Value, p: Value, f: Value, dots: LazyDots, otherwise: Value) -> Value:
    """`lmap` for the elements where `.p` holds."""
    return _by_sublist(ctx.env, x, satisfied(ctx.env, as_elements(x), p), f, dots, otherwise)


@builtin("lmap_at(.x, .at, .f, ...)")
def lmap_at(ctx: Context, x: Value, at: Value, f: Value, dots: LazyDots) -> Value:
    """`lmap` for the elements of the names or positions `.at`."""
    return _by_sublist(ctx.env, x, located(ctx.env, as_elements(x), at), f, dots)
