"""The longest stretch of a series that has no gap."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, builtin, generic, invoke
from rlite.values import (
    RError,
    Value,
    as_doubles,
    as_logicals,
    attr,
    integer,
    with_attr,
    with_class,
)

generic("na.contiguous(object, ...)", "The longest stretch of a series that has no missing value.")


@builtin("na.contiguous.default(object, ...)")
def longest_stretch(x: Value, _dots: Ignored) -> Value:
    """The first of the longest runs of complete observations, with the rest noted as omitted."""
    series = invoke("as.ts", x)
    complete = as_logicals(invoke("complete.cases", series)) == 1
    edges = np.flatnonzero(np.diff(np.concatenate([[0], complete, [0]]))).reshape(-1, 2)
    if not len(edges):
        raise RError("all times contain an NA")
    first, end = edges[np.argmax(edges[:, 1] - edges[:, 0])]
    if end - first == len(complete):
        return x
    times = as_doubles(invoke("time", series))
    kept = invoke("window", series, times[first], times[end - 1])
    omitted = integer(np.delete(np.arange(1, len(complete) + 1), slice(first, end)))
    kept = with_attr(kept, "na.action", with_class(omitted, "omit"))
    return kept if attr(x, "tsp") is not None else with_attr(kept, "class", attr(x, "class"))
