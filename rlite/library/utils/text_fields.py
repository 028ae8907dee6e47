"""Taking text apart and comparing it: `strcapture` and `adist`."""

from __future__ import annotations

import numpy as np

from rlite.engine import Unsupported, builtin, invoke
from rlite.numerics import edit_distance
from rlite.values import (
    NA_REAL,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    box,
    character,
    checked_length,
    class_of,
    data_frame,
    matrix,
    names_attr,
    names_of,
    partial_match,
)

_EDITS = ("insertions", "deletions", "substitutions")


@builtin("strcapture(pattern, x, proto, perl = FALSE, useBytes = FALSE)")
def strcapture(pattern: str, x: Value, proto: List, perl: bool, by_bytes: bool) -> Value:
    """The groups that `pattern` captures, as columns of the names and types of `proto`.

    > strcapture("(\\\\d+)-(.*)", "12-ab", data.frame(n = 0L, s = ""))
       n  s
    1 12 ab
    """
    found = invoke("regmatches", x, invoke("regexec", pattern, x, perl=perl, useBytes=by_bytes))
    rows = [as_strings(groups)[1:] or [None] * len(proto) for groups in box(found).data]
    if any(len(row) != len(proto) for row in rows):
        raise RError("The number of captures in 'pattern' != 'length(proto)'")
    return data_frame(
        [
            (name, invoke(f"as.{class_of(model)[0]}", character([row[at] for row in rows])))
            for at, (name, model) in enumerate(proto.items())
        ]
    )


@builtin(
    "adist(x, y = NULL, costs = NULL, counts = FALSE, fixed = TRUE, partial = !fixed, "
    "ignore.case = FALSE, useBytes = FALSE)"
)
def edit_distances(
    x: Value,
    y: Value,
    costs: Value,
    _counts: Unsupported,
    _fixed: Unsupported,
    partial: bool,
    ignore_case: bool,
    _by_bytes: Unsupported,
) -> Value:
    """The fewest insertions, deletions and substitutions that turn each `x` into each `y`.

    > adist("lazy", "lasy")
         [,1]
    [1,]    1
    """
    y, prices = x if y is None else y, [1.0] * len(_EDITS)
    for name, price in zip(names_of(costs) or (), as_doubles(costs).tolist(), strict=False):
        at = partial_match(name, _EDITS)
        if at is None:
            raise RError("unknown cost components")
        prices[at] = np.trunc(price) if partial else price
    sources, targets = (
        [text and text.lower() if ignore_case else text for text in as_strings(each)]
        for each in (x, y)
    )
    checked_length(len(sources) * len(targets))
    left, right = ([text or "" for text in texts] for texts in (sources, targets))
    table = edit_distance.edit_distances(left, right, np.array(prices), partial)
    table[character(sources).is_na()] = table[:, character(targets).is_na()] = NA_REAL
    return matrix(table, names_attr(x), names_attr(y))
