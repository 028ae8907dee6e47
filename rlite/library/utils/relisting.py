"""`relist`: undoing `unlist`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import builtin, invoke
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    Vector,
    attr,
    box,
    class_of,
    inherits,
    is_factor,
    length,
    shape_attrs,
    with_attr,
    with_class,
)


def _refilled(flesh: Vector, start: int, skeleton: Any) -> tuple[Value, int]:
    """The skeleton with elements from `start` on, and where the unused ones begin."""
    if isinstance(skeleton, List):
        items = []
        for part in skeleton.data:
            item, start = _refilled(flesh, start, box(part))
            items.append(item)
        return List(items, skeleton.attrs), start
    positions = np.arange(start, start + length(skeleton))
    taken = flesh.take(np.where(positions < len(flesh), positions, -1), padded=True)
    if is_factor(skeleton):
        taken = invoke("factor", invoke("[", attr(skeleton, "levels"), taken))
    else:
        taken = taken.with_attrs(shape_attrs(skeleton))
    return taken, start + len(positions)


@builtin('relist(flesh, skeleton = attr(flesh, "skeleton"))', dispatch=True)
def relist(flesh: Vector, skeleton: Value = MISSING) -> Value:
    """Put the elements of `flesh` into the shape of the list `skeleton`.

    > str(relist(1:3, list(a = 0, b = c(0, 0))))
    List of 2
     $ a: int 1
     $ b: int [1:2] 2 3
    """
    skeleton = attr(flesh, "skeleton") if skeleton is MISSING else skeleton
    if skeleton is None:
        raise RError(
            "The 'flesh' argument does not contain a skeleton attribute.\n"
            "Either ensure you unlist a relistable object, or specify the skeleton separately."
        )
    return _refilled(flesh, 0, box(skeleton))[0]


@builtin("is.relistable(x)")
def is_relistable(x: Value) -> bool:
    """Whether `unlist` will remember the shape of `x`."""
    return inherits(x, "relistable")


@builtin("as.relistable(x)")
def as_relistable(x: Value) -> Value:
    """Mark a list so that `unlist` keeps its shape for `relist`."""
    return x if is_relistable(x) else with_class(x, "relistable", *class_of(x))


@builtin("unlist.relistable(x, recursive = TRUE, use.names = TRUE)")
def unlist_relistable(x: Value, recursive: bool, use_names: bool) -> Value:
    """Flatten a list, keeping it as the attribute `skeleton`."""
    return with_attr(invoke("unlist", with_class(x), recursive, use_names), "skeleton", x)
