"""Keys that R compares as text."""

from __future__ import annotations

import numpy as np

from rlite.values import Double, Vector, as_strings

_CLOSE = 2e-14  # numbers further apart than this share differ within 15 digits


def as_written(key: Vector) -> Vector:
    """Numbers that `as.character` writes alike, such as 0.1 * 3 and 0.3, are made equal."""
    if not isinstance(key, Double):
        return key
    distinct = np.unique(key.data)
    (close,) = np.nonzero(np.diff(distinct) < _CLOSE * np.abs(distinct[1:]))
    if not len(close):
        return key
    data = key.data.copy()
    near = np.isin(data, distinct[np.union1d(close, close + 1)])
    data[near] = list(map(float, as_strings(Double(data[near]))))
    return Double(data, key.attrs)
