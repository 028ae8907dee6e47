"""Splitting rows so that each label keeps its share."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.values import RError, Value, Vector, as_doubles, as_integers, length, logical


@builtin("sample.split(Y, SplitRatio = 2/3, group = NULL)")
def sample_split(labels: Vector, ratio: float, copies: Value) -> Value:
    """Mark a random share `SplitRatio` of the rows of each label; above one, it is a count.

    Rows with the same value of `group` stay together, as far as the shares allow.
    """
    if copies is not None and length(copies) != len(labels):
        raise RError("Vectors 'Y' and 'group' have to have the same length")
    if not 0 <= ratio < len(labels):
        raise RError("'SplitRatio' parameter has to be in [0, 1] range or [1, length(Y)] range")
    ratio = ratio / len(labels) if ratio >= 1 else ratio
    groups, chosen = (
        as_integers(invoke("match", labels, invoke("unique", labels))),
        np.zeros(len(labels), bool),
    )
    if 2 * groups.max() > len(groups):
        groups = np.ones(len(groups), int)
    for group in range(1, groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        draws = invoke("runif", len(rows))
        if copies is not None:
            draws = invoke("ave", draws, invoke("[", copies, rows + 1))
        order = np.argsort(as_doubles(draws), kind="stable")
        chosen[rows[order[: max(round(ratio * len(rows)), 1)]]] = True
    return logical(chosen)
