"""Shingles: numbers with intervals, which may overlap, to condition on."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, Unsupported, builtin, invoke
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    attr,
    attrs_of,
    character,
    double,
    inherits,
    length,
    levels_of,
    shaped,
)


@builtin("shingle(x, intervals = sort(unique(x)))")
def shingle(x: Value, intervals: Value) -> Value:
    """Numbers with a panel for each row of `intervals`, a matrix of lower and upper ends."""
    ends = shaped(invoke("as.matrix", intervals)).astype(float)
    if ends.shape[1] not in (1, 2):
        raise RError("bad value of 'intervals'")
    levels = List([double(row[[0, -1]]) for row in ends], {"class": character(["shingleLevel"])})
    return double(as_doubles(x), {"levels": levels, "class": character(["shingle"])})


@builtin("equal.count(x, ...)")
def equal_count(x: Value, dots: Dots) -> Value:
    """A shingle of `number` intervals that hold equally many values, and share `overlap` of them."""
    return shingle(x, invoke("co.intervals", x, dots))


@builtin("print.shingleLevel(x, ...)")
def print_intervals(x: List, _dots: Ignored) -> Invisible:
    """Print a shingle's intervals, one to a row."""
    invoke("print", invoke("do.call", "rbind", List(x.data)))
    return Invisible(x)


@builtin("is.shingle(x)")
def is_shingle(x: Value) -> bool:
    """Whether `x` is a shingle."""
    return inherits(x, "shingle")


@builtin("[.shingle(x, subset, drop = FALSE)")
def shingle_part(x: Value, at: Value, _drop: Unsupported) -> Value:
    """Some of the numbers, with all the intervals."""
    return double(as_doubles(invoke("[", as_doubles(x), at)), attrs_of(x))


@builtin("print.shingle(x, showValues = TRUE, ...)")
def print_shingle(x: Value, with_values: bool, _dots: Ignored) -> Invisible:
    """Print the numbers, and how many lie in each interval and in each overlap."""
    if with_values:
        write("\nData:\n")
        invoke("print", as_doubles(x))
    ends = np.array([as_doubles(each) for each in invoke("unclass", attr(x, "levels")).data])
    inside = np.array([rows for _, rows in memberships(x, np.arange(length(x)) + 1)])
    write("\nIntervals:\n")
    invoke("print", invoke("data.frame", min=ends[:, 0], max=ends[:, 1], count=inside.sum(1)))
    write("\nOverlap between adjacent intervals:\n")
    invoke("print", (inside[1:] & inside[:-1]).sum(1))
    return Invisible(x)


@builtin("summary.shingle(object, showValues = FALSE, ...)")
def summarise_shingle(x: Value, with_values: bool, _dots: Ignored) -> Invisible:
    """Print how many numbers lie in each interval and in each overlap."""
    return print_shingle(x, with_values, None)


def memberships(condition: Value, rows: Array) -> list[tuple[str, Array]]:
    """For each panel of a factor or a shingle, its label and which of the rows it shows."""
    if inherits(condition, "shingle"):
        values = as_doubles(condition)[rows - 1]
        ends = map(as_doubles, invoke("unclass", attr(condition, "levels")).data)
        return [(f"[ {a:.15g}, {b:.15g} ]", (values >= a) & (values <= b)) for a, b in ends]
    used = invoke("droplevels", invoke("[", condition, rows))
    return [(label, as_integers(used) == code) for code, label in enumerate(levels_of(used), 1)]
