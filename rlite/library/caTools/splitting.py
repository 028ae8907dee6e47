"""Splitting rows so that each label keeps its share."""

from __future__ import annotations

import numpy as np

from rlite.engine import Unsupported, builtin, invoke
from rlite.values import RError, Value, Vector, as_doubles, as_integers, logical


@builtin("sample.split(Y, SplitRatio = 2/3, group = NULL)")
def sample_split(labels: Vector, ratio: float, _group: Unsupported) -> Value:
    """Mark a random share `SplitRatio` of the rows of each label; above one, it is a count."""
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
        chosen[
            rows[np.argsort(as_doubles(invoke("runif", len(rows))))[: round(ratio * len(rows))]]
        ] = True
    return logical(chosen)
