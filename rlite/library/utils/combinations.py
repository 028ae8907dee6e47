"""All the ways to choose some elements of a vector."""

from __future__ import annotations

import itertools
import math

import numpy as np

from rlite.engine import Context, LazyDots, builtin, caller, invoke
from rlite.library.base.vectors.combining import unlist
from rlite.values import (
    Function,
    List,
    RError,
    Value,
    array_attrs,
    as_number,
    box,
    checked_length,
    dim_of,
    integer_range,
    is_factor,
    is_numeric,
    kept_attrs,
    length,
    with_attrs,
)

_BLOCK = 2**20


@builtin("combn(x, m, FUN = NULL, simplify = TRUE, ...)", needs="!is.function(x)")
def combn(
    context: Context, x: Value, size: int, function: Function | None, simplify: bool, dots: LazyDots
) -> Value:
    """Every choice of `m` elements of `x` (or of 1:x), as the columns of a matrix.

    > combn(3, 2)
         [,1] [,2] [,3]
    [1,]    1    1    2
    [2,]    2    3    3
    """
    if size < 0:
        raise RError("m < 0", None)
    if is_numeric(x) and length(x) == 1 and as_number(x) > 0 and as_number(x).is_integer():
        x = integer_range(range(1, int(as_number(x)) + 1))
    if length(x) < size:
        raise RError("n < m", None)
    count = math.comb(length(x), size)
    choices = itertools.chain.from_iterable(itertools.combinations(range(length(x)), size))
    positions = np.empty(checked_length(count * size), np.intp)
    for start in range(0, len(positions), _BLOCK):  # between blocks, it can be interrupted
        block = positions[start : start + _BLOCK]
        block[:] = np.fromiter(choices, np.intp, len(block))
    pool = box(x)
    if function is None and simplify:
        levels = kept_attrs(x, "levels", "class") if is_factor(x) else None
        return pool.take(positions).with_attrs(array_attrs((size, count)) | (levels or {}))
    rows = positions.reshape(count, size)
    picks = [invoke("[", x, row + 1) if pool.attrs else pool.take(row) for row in rows]
    if function is not None:
        picks = list(map(caller(function, "FUN(x[a], ...)", context.env, dots), picks))
    if not simplify:
        return List(picks)
    inner = dim_of(picks[0]) or ((length(picks[0]),) if length(picks[0]) != 1 else ())
    flat = unlist(List(picks), recursive=False, use_names=False)
    return with_attrs(flat, array_attrs((*inner, count)))
