"""Filling in, squashing and comparing predictors."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, builtin, invoke
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import Atomic, RError, Value, as_doubles, is_matrix, matrix


@builtin('impute(x, what = c("median", "mean"))')
def impute(table: Value, centre: Choice) -> Value:
    """Give a table as a matrix, with each column's median or mean in place of its missing values."""
    x, rows, columns = labelled_matrix(invoke("as.matrix", table))
    centres = [as_doubles(invoke(centre, column.copy(), na_rm=True))[0] for column in x.T]
    return matrix(np.where(np.isnan(x), centres, x), rows, columns)


@builtin("sigmoid(x)")
def sigmoid(x: Value) -> Value:
    """The logistic function, 1 / (1 + exp(-x))."""
    return invoke("/", 1.0, invoke("+", 1.0, invoke("exp", invoke("-", x))))


@builtin("hamming.distance(x, y)")
def hamming_distance(x: Atomic, y: Value = None) -> Value:
    """Count the places where two vectors differ, or where each pair of a matrix's rows does."""
    if not is_matrix(x):
        if y is None:
            raise RError('argument "y" is missing, with no default')
        return invoke("sum", invoke("!=", x, y))
    codes = labelled_matrix(invoke("array", invoke("match", x, x), invoke("dim", x)))[0]
    counts = np.array([(codes != row).sum(1) for row in codes], float).reshape(
        len(codes), len(codes)
    )
    return matrix(counts, rows := invoke("rownames", x), rows)
