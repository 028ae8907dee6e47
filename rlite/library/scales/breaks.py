"""Functions that place the ticks of an axis."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, alias, builtin, closure, invoke
from rlite.library.ggplot2.aesthetics import as_function
from rlite.values import Array, Value, as_doubles, double, is_character


@builtin("pretty_breaks(n = 5, ...)")
def pretty_breaks(n: Value, dots: Dots) -> Value:
    """A function that gives about `n` round breaks for an axis."""
    return closure("function(x) do.call(pretty, c(list(x, n), more))", n=n, more=dots.as_list())


alias("breaks_pretty", "pretty_breaks")


@builtin("trans_breaks(trans, inv, n = 5, ...)")
def transformed_breaks(there: Value, back: Value, n: Value, dots: Dots) -> Value:
    """A function that gives breaks which are round on a transformed scale."""
    source = "function(x) back(round(there(x)))"
    rounder = invoke("scales::pretty_breaks", n, dots)
    return closure(source, there=as_function(there), back=as_function(back), round=rounder)


@builtin("breaks_width(width, offset = 0)")
def regular_breaks(width: Value, offset: float) -> Value:
    """A function that gives breaks this far apart; for dates, as in "2 years"."""
    if is_character(width):
        source = """function(x) {
            starts <- levels(cut(x, width))
            first <- if (inherits(x, "Date")) as.Date(starts[1])
                else as.POSIXct(starts[1], tz = c(attr(x, "tzone"), "")[1])
            seq(first, by = width, length.out = length(starts) + 1) + offset
        }"""
        return closure(source, width=width, offset=offset)
    source = "function(x) seq(floor(min(x) / by), ceiling(max(x) / by)) * by + offset"
    return closure(source, by=width, offset=offset)


alias("date_breaks", "breaks_width")


@builtin(".axis_breaks(x, n, base = NULL)", needs="n >= 2, is.null(base) || base > 1 && all(x > 0)")
def axis_breaks(x: Value, n: int, base: float | None) -> Value:
    """About `n` breaks over the range of `x`, on a logarithmic scale if there is a `base`."""
    from mizani.breaks import breaks_extended

    values = as_doubles(x)[np.isfinite(as_doubles(x))]
    if not len(values):
        return double([])
    ends = values.min(), values.max()
    if (
        base is not None
        and (found := _log_breaks(np.log10(ends) / np.log10(base), n, base)) is not None
    ):
        return double(found)
    return double(np.asarray(breaks_extended(n)(ends), float))


def _log_breaks(ends: Array, n: int, base: float) -> Array | None:
    """Powers of the base; if too few fall within the ends, also the multiples that fill the widest gaps."""
    ends = np.where(np.isclose(ends, ends.round(), 0, 1e-12), ends.round(), ends)
    powers = np.arange(np.floor(ends[0]), np.ceil(ends[1]) + 1)
    if len(powers) == 1:
        return base**powers

    def inside(breaks: Array) -> Array:
        return np.flatnonzero((base ** ends[0] <= breaks) & (breaks <= base ** ends[1]))

    for step in range((len(powers) - 1) // n + 1, 0, -1):
        if len(inside(breaks := base ** powers[::step])) >= n - 2:
            return breaks
    multiples, others = [1], list(range(2, int(np.ceil(base))))
    while others:
        best = max(
            others,
            key=lambda each: np.diff(np.log(sorted([each, *multiples, base]))).min().round(9),
        )
        multiples.append(others.pop(others.index(best)))
        breaks = np.sort(np.outer(base**powers, multiples), None)
        if len(found := inside(breaks)) >= max(n - 2, 1):
            return breaks[max(found[0] - 1, 0) : found[-1] + 2]
    return None


@builtin("breaks_extended(n = 5)")
def extended_breaks(n: int) -> Value:
    """A function that gives about `n` breaks, as ggplot2 usually places them."""
    return closure("function(x) scales:::.axis_breaks(x, n)", n=n)


@builtin("breaks_log(n = 5, base = 10)")
def log_breaks(n: int, base: float) -> Value:
    """A function that gives about `n` breaks for a logarithmic axis."""
    return closure("function(x) scales:::.axis_breaks(x, n, base)", n=n, base=base)


alias("extended_breaks", "breaks_extended")
alias("log_breaks", "breaks_log")
