"""Points in space, and points that coincide."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, evaluate, invoke
from rlite.library.grDevices.coordinates import numbers, positive_only, xy_points
from rlite.syntax import deparse
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_strings,
    attr,
    dim_of,
    dimnames_of,
    inherits,
    integer,
    is_call_to,
    is_data_frame,
    names_of,
    record,
    recycled,
)


def _from_one(x: Value, label: Value) -> tuple[list[Array], list[Value]]:
    if isinstance(x, Call) and inherits(x, "formula"):
        right = x.args[-1]
        if len(x.args) != 2 or not isinstance(right, Call) or not is_call_to(right, "+", "*"):
            raise RError("invalid first argument [xyz.coords()]")
        parts = [right.args[0], right.args[-1], x.args[0]]
        env = attr(x, ".Environment")
        return [numbers(evaluate(part, env)) for part in parts], list(map(deparse, parts))
    if is_data_frame(x) or len(dim_of(x) or ()) == 2:
        x = invoke("data.matrix", x)
        columns, names = numbers(x).reshape(dim_of(x) or (), order="F").T, dimnames_of(x)[1]
        index = np.arange(1.0, columns.shape[1] + 1)
        if len(columns) < 2:
            raise RError("at least 2 columns needed")
        labels: list[Value] = [*as_strings(names)] or [f"{label or ''}[,{at}]" for at in "123"]
        if len(columns) == 2:
            return [index, *columns], ["Index", *labels[:2]]
        return list(columns[:3]), labels[:3]
    if isinstance(x, List) and {"x", "y", "z"} <= set(names_of(x) or ()):
        return [numbers(x.get(at)) for at in "xyz"], [f"{label or ''}${at}" for at in "xyz"]
    if isinstance(x, List):
        raise RError("'x' is a list, but does not have components 'x', 'y'  and 'z'")
    raise RError("'x', 'y' and 'z' lengths differ")


@builtin(
    "xyz.coords(x, y = NULL, z = NULL, xlab = NULL, ylab = NULL, zlab = NULL, log = NULL, "
    "recycle = FALSE, setLab = TRUE)"
)
def xyz_coords(
    x: Value,
    y: Value,
    z: Value,
    xlab: Value,
    ylab: Value,
    zlab: Value,
    log: str | None,
    recycle: bool,
    set_labels: bool,
) -> Value:
    """The `x`, `y` and `z` of points, from three vectors, a list, a table or `z ~ x + y`."""
    labels = [xlab, ylab, zlab]
    if y is None:
        axes, found = _from_one(x, xlab)
        labels = found if set_labels else labels
    else:
        axes = [numbers(x), numbers(y), numbers(z)]
    sizes = set(map(len, axes))
    if len(sizes) > 1 and (not recycle or 0 in sizes):
        raise RError("'x', 'y' and 'z' lengths differ")
    shown = {
        name: positive_only(values, name) if name in (log or "") else values
        for name, values in zip("xyz", (recycled(each, max(sizes)) for each in axes), strict=True)
    }
    return record(shown | dict(zip(("xlab", "ylab", "zlab"), labels, strict=True)))


@builtin("xyTable(x, y = NULL, digits = 6)")
def xy_table(x: Value, y: Value, digits: int) -> Value:
    """The distinct points, to so many significant digits, and the `number` of times each occurs."""
    rounded = [numbers(invoke("signif", each, digits)) for each in xy_points(x, y)[:2]]
    given = np.column_stack(rounded)
    keys = np.where(np.isnan(given), np.inf, given.clip(max=np.finfo(float).max))  # NA comes last
    _, firsts, counts = np.unique(keys, axis=0, return_index=True, return_counts=True)
    points = given[firsts]
    return record({"x": points[:, 0].copy(), "y": points[:, 1].copy(), "number": integer(counts)})
