"""Shingles: numbers with intervals, which may overlap, to condition on."""

from __future__ import annotations

from rlite.engine import Dots, Ignored, Invisible, builtin, invoke
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    attr,
    character,
    double,
    inherits,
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


def memberships(condition: Value, rows: Array) -> list[tuple[str, Array]]:
    """For each panel of a factor or a shingle, its label and which of the rows it shows."""
    if inherits(condition, "shingle"):
        values = as_doubles(condition)[rows - 1]
        ends = map(as_doubles, invoke("unclass", attr(condition, "levels")).data)
        return [(f"[{a:.4g}, {b:.4g}]", (values >= a) & (values <= b)) for a, b in ends]
    used = invoke("droplevels", invoke("[", condition, rows))
    return [(label, as_integers(used) == code) for code, label in enumerate(levels_of(used), 1)]
