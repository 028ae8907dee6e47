"""Cutting numbers into groups."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Dots, builtin, invoke
from rlite.values import Array, RError, Value, as_doubles


def _range(x: Value) -> Array:
    return as_doubles(invoke("range", x, finite=True))


def _cut(x: Value, breaks: Value | Array, dots: Dots, **options: Value) -> Value:
    return invoke("cut", x, breaks, dots, **{"include.lowest": True}, **options)


@builtin("cut_interval(x, n = NULL, length = NULL, ...)")
def cut_interval(x: Value, count: int | None, width: float | None, dots: Dots) -> Value:
    """Cut into `n` intervals of equal width, or into intervals of this `length`.

    > table(ggplot2::cut_interval(mtcars$wt, length = 2))[[1]]
    [1] 4
    """
    if (count is None) == (width is None):
        raise RError("Specify exactly one of `n` and `length`.")
    low, high = _range(x)
    if width is None:
        return _cut(x, invoke("seq", low, high, **{"length.out": (count or 0) + 1}), dots)
    ends = np.floor(low / width) * width, np.ceil(high / width) * width
    return _cut(x, invoke("seq", *ends, by=width), dots)


@builtin("cut_number(x, n, ...)")
def cut_number(x: Value, count: int, dots: Dots) -> Value:
    """Cut into `n` intervals with about as many values in each."""
    shares = invoke("seq", 0, 1, **{"length.out": count + 1})
    breaks = as_doubles(invoke("quantile", x, shares, **{"na.rm": True}))
    if not np.diff(breaks).all():
        raise RError(f"Insufficient data values to produce {count} bins.")
    return _cut(x, breaks, dots)


@builtin("cut_width(x, width, center = NULL, boundary = NULL, closed = c('right', 'left'), ...)")
def cut_width(
    x: Value, width: float, center: float | None, boundary: float | None, closed: Choice, dots: Dots
) -> Value:
    """Cut into intervals of this `width`, centred on its multiples unless told otherwise."""
    if center is not None and boundary is not None:
        raise RError("Only one of `boundary` and `center` may be specified.")
    if not width > 0:
        raise RError("`width` must be a positive number.")
    if boundary is None:
        boundary = width / 2 if center is None else center - width / 2
    low, high = _range(x)
    first = boundary + np.floor((low - boundary) / width) * width
    breaks = invoke("seq", first, high + (1 - 1e-8) * width, width)
    return _cut(x, breaks, dots, right=closed == "right")
