"""What the nearest-neighbour functions of the class and FNN packages ask of their data."""

from __future__ import annotations

import numpy as np

from rlite.toolkit.shapes import frame_as_matrix
from rlite.values import Array, RError, Value, as_doubles, dim_of, is_character


def points(x: Value, like: Array | None = None) -> Array:
    """A row for each point. A vector is one column, or one point if it has to match `like`."""
    x = frame_as_matrix(x)
    if is_character(x):
        raise RError("the predictors must be numeric")
    values = as_doubles(x).reshape(dim_of(x) or ((-1, 1) if like is None else (1, -1)), order="F")
    if not np.isfinite(values).all():
        raise RError("no missing values are allowed")
    if like is not None and values.shape[1] != like.shape[1]:
        raise RError("dims of 'test' and 'train' differ")
    return values
