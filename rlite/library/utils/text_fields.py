"""Taking text apart and comparing it: `strcapture` and `adist`."""

from __future__ import annotations

import numpy as np

from rlite.engine import Unsupported, builtin, invoke
from rlite.values import (
    NA_REAL,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    box,
    character,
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


def _distance(source: str, target: str, costs: list[float], partial: bool) -> float:
    """Wagner and Fischer's algorithm. If `partial`, the ends of `target` cost nothing."""
    insertion, deletion, substitution = costs
    row = [0.0 if partial else insertion * at for at in range(len(target) + 1)]
    for letter in source:
        above, row = row, [row[0] + deletion]
        for at, other in enumerate(target):
            changed = above[at] + substitution * (letter != other)
            row.append(min(changed, above[at + 1] + deletion, row[at] + insertion))
    return min(row) if partial else row[-1]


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
    for name, price in zip(names_of(costs) or _EDITS, as_doubles(costs).tolist(), strict=False):
        at = partial_match(name, _EDITS)
        if at is None:
            raise RError("unknown cost components")
        prices[at] = price
    sources, targets = (
        [text and text.lower() if ignore_case else text for text in as_strings(each)]
        for each in (x, y)
    )
    distances = [
        NA_REAL if a is None or b is None else _distance(a, b, prices, partial)
        for a in sources
        for b in targets
    ]
    table = np.array(distances, float).reshape(len(sources), len(targets))
    return matrix(table, names_attr(x), names_attr(y))
