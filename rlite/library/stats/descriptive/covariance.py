"""Variances, covariances and correlations."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import Choice, LazyDots, builtin, invoke
from rlite.numerics import summation
from rlite.numerics.checks import all_finite
from rlite.numerics.ranks import kendall_score, midranks
from rlite.toolkit.shapes import column_labels, frame_as_matrix
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Double,
    Integer,
    RError,
    Value,
    as_doubles,
    as_int,
    as_string,
    attrs_of,
    coerce,
    dim_of,
    dimnames_of,
    double,
    is_atomic,
    is_factor,
    is_logical,
    is_matrix,
    is_numeric,
    is_object,
    matrix,
    partial_match,
    record,
    shaped,
    warn,
)

_USES = ("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")
_PIECE = 8192  # up to this many numbers are summed in extended precision, which gives R's last bit


def moments(x: Array) -> tuple[float, float]:
    """The mean, and the sum of squares about it, of one or more doubles, to within a bit or two."""
    n = len(x)
    if 1 < n <= _PIECE:
        return summation.mean(x), summation.variance(x) * (n - 1)
    mean, squares = summation.mean(x), 0.0
    for start in range(0, n, _PIECE):  # in pieces that stay in the processor's cache
        centred = x[start : start + _PIECE] - mean
        squares += float(centred.dot(centred))
    return mean, squares


def variance(x: Array) -> float:
    n = len(x)
    if n < 2:
        return NA_REAL
    spread = moments(x)[1] / (n - 1) if n > _PIECE else summation.variance(x)
    return NA_REAL if spread != spread and np.isnan(x).any() else spread


def present(x: Array) -> Array:
    """`x` without its NAs."""
    missing = np.isnan(x)
    return x[~missing] if np.count_nonzero(missing) else x


def _centred(x: Array) -> Array:
    centred = x - x.mean(axis=0)
    centred -= centred.mean(axis=0)
    return centred


def _products(x: Array, y: Array, method: str) -> tuple[Array, Array, Array]:
    """The covariances of the columns of `x` with those of `y`, and their standard deviations."""
    if method == "kendall":
        scores = [[2 * kendall_score(a, b) for b in y.T] for a in x.T]
        own = [np.array([2.0 * kendall_score(a, a) for a in z.T]) for z in (x, y)]
        return np.array(scores, float), np.sqrt(own[0]), np.sqrt(own[1])
    sides = [x] if y is x else [x, y]
    if method == "spearman":
        sides = [np.array([midranks(column) for column in z.T]).T for z in sides]
    if x.size * y.shape[1] <= 8 * _PIECE:
        return summation.covariances(sides[0], sides[-1])
    sides = [_centred(z) for z in sides]
    own = [np.sqrt(np.einsum("ij,ij->j", z, z) / (len(x) - 1)) for z in sides]
    return (sides[0].T @ sides[-1] / (len(x) - 1)).astype(float), own[0], own[-1]


def _complete_table(x: Array, y: Array, method: str, scale: bool) -> tuple[Array, bool]:
    """The table of all pairs of columns, and whether a constant column spoiled it."""
    if len(x) < 2:
        return np.full((x.shape[1], y.shape[1]), NA_REAL), False
    table, left, right = _products(x, y, method)
    constant = False
    if scale:
        left, right = (np.sqrt(table.diagonal()),) * 2 if y is x else (left, right)
        table = np.clip(table / np.outer(left, right), -1, 1)
        constant = not (left.all() and right.all())
        if constant:
            table[left == 0, :] = table[:, right == 0] = NA_REAL
    if method != "pearson" or not all_finite(table):
        table[np.isnan(x).any(axis=0), :] = table[:, np.isnan(y).any(axis=0)] = NA_REAL
    return table, constant


def _pairwise_table(x: Array, y: Array, method: str, scale: bool) -> tuple[Array, bool]:
    table, constant = _complete_table(x, y, method, scale)
    in_x, in_y = ~np.isnan(x), ~np.isnan(y)
    for i, j in np.argwhere(~np.outer(in_x.all(axis=0), in_y.all(axis=0))):
        if y is x and j < i:
            table[i, j] = table[j, i]
            continue
        rows = in_x[:, i] & in_y[:, j]
        cell, spoiled = _complete_table(x[rows, i, None], y[rows, j, None], method, scale)
        table[i, j], constant = cell[0, 0], constant or spoiled
    return table, constant


def association(x: Array, y: Array, use: str, method: str, scale: bool) -> Array:
    """Covariances, or if `scale` correlations, of the columns of two matrices, which may be one."""
    if len(x) != len(y):
        raise RError("incompatible dimensions")
    if use == "all.obs" and (np.isnan(x).any() or np.isnan(y).any()):
        raise RError("missing observations in cov/cor")
    if not x.size and use not in ("everything", "na.or.complete"):
        raise RError("no complete element pairs" if use == "complete.obs" else "'x' is empty")
    if use in ("complete.obs", "na.or.complete"):
        rows = ~(np.isnan(x).any(axis=1) | np.isnan(y).any(axis=1))
        if use == "complete.obs" and not rows.any():
            raise RError("no complete element pairs")
        x, y = (x[rows],) * 2 if y is x else (x[rows], y[rows])
    pairwise = use == "pairwise.complete.obs"
    table, constant = (_pairwise_table if pairwise else _complete_table)(x, y, method, scale)
    if constant:
        warn("the standard deviation is zero")
    if scale and y is x and len(x) > 1:
        np.fill_diagonal(table, np.where(np.isnan(table.diagonal()) & pairwise, NA_REAL, 1))
    return table


def _columns(x: Value) -> Array:
    return shaped(coerce(x, Double)) if is_matrix(x) else as_doubles(x)[:, None]


def _table(x: Value, y: Value, use: str, method: str, scale: bool) -> Value:
    at = partial_match(use, _USES)
    if at is None:
        raise RError("invalid 'use' argument")
    left = _columns(x)
    table = association(left, left if y is None else _columns(y), _USES[at], method, scale)
    if not (is_matrix(x) or is_matrix(y)):
        return float(table[0, 0])
    return matrix(table, column_labels(x), column_labels(x if y is None else y))


def _checked_table(x: Value, y: Value, use: str, method: str, scale: bool) -> Value:
    x, y = frame_as_matrix(x), frame_as_matrix(y)
    if y is None and not is_matrix(x):
        raise RError("supply both 'x' and 'y' or a matrix-like 'x'")
    for name, value in (("x", x), ("y", x if y is None else y)):
        if not (is_numeric(value) or is_logical(value)):
            plain = f"is.numeric({name}) || is.logical({name}) is not TRUE"
            raise RError(f"'{name}' must be numeric" if scale else plain)
    return _table(x, y, use, method, scale)


def _refuse_factor(x: Value) -> None:
    if is_factor(x):
        raise RError(
            "Calling var(x) on a factor x is defunct.\n"
            "  Use something like 'all(duplicated(x)[-1L])' to test for a constant vector."
        )


@builtin("var(x, y = NULL, na.rm = FALSE, use)")
def var(x: Value, y: Value, na_rm: bool, use: Value = MISSING) -> Value:
    """The sample variance of `x`; or the covariances of its columns, or of `x` and `y`.

    > var(c(2, 4, 4, 5))
    [1] 1.583333
    """
    if type(x) is Double and x.attrs is None and y is None and use is MISSING:
        return variance(present(x.data) if na_rm else x.data)
    if x is None:
        raise RError("'x' is NULL")
    x, y = frame_as_matrix(x), frame_as_matrix(y)
    for name, value in (("x", x), ("y", x if y is None else y)):
        if not is_atomic(value):
            raise RError(f"is.atomic({name}) is not TRUE")
        _refuse_factor(value)
    if y is None and use is MISSING and not is_matrix(x):
        return var(Double(as_doubles(x)), None, na_rm)
    usual = "na.or.complete" if na_rm else "everything"
    return _table(x, y, usual if use is MISSING else as_string(use), "pearson", False)


@builtin("sd(x, na.rm = FALSE)")
def sd(x: Value, na_rm: bool) -> float:
    """The sample standard deviation.

    > sd(c(2, 4, 4, 5))
    [1] 1.258306
    """
    if type(x) is Double and x.attrs is None:
        data = x.data
    else:
        _refuse_factor(x)
        data = as_doubles(invoke("as.double", x) if is_object(x) else x)
    spread = variance(present(data) if na_rm else data)
    return math.sqrt(spread) if spread == spread else spread


@builtin('cov(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman"))')
def cov(x: Value, y: Value, use: str, method: Choice) -> Value:
    """The covariance of two vectors, or of each pair of columns. `use` says how NAs are treated."""
    return _checked_table(x, y, use, method, False)


@builtin('cor(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman"))')
def cor(x: Value, y: Value, use: str, method: Choice) -> Value:
    """The correlation of two vectors, or of each pair of columns. `use` says how NAs are treated.

    > cor(1:5, c(2, 4, 5, 4, 5))
    [1] 0.7745967
    """
    is_pair = type(x) in (Double, Integer) and type(y) in (Double, Integer)
    if (
        is_pair
        and use == "everything"
        and not (is_object(x) or is_object(y) or dim_of(x) or dim_of(y))
    ):
        first, second = as_doubles(x).ravel(), as_doubles(y).ravel()
        if method == "spearman" and all_finite(first) and all_finite(second):
            first, second, method = midranks(first), midranks(second), "pearson"
            x, y = Double(first), Double(second)
        if method == "pearson" and 1 < len(first) == len(second) <= _PIECE:
            found = summation.correlation.for_work(9 * len(first))(first, second)
            if found == found:
                return max(-1.0, min(found, 1.0))
    return _checked_table(x, y, use, method, True)


def _correlations(table: Array) -> Array:
    scales = np.sqrt(1 / table.diagonal())
    return scales[:, None] * table * scales


@builtin("cov2cor(V)")
def cov2cor(v: Value) -> Value:
    """The correlation matrix that belongs to a covariance matrix."""
    dim = dim_of(v)
    if not is_numeric(v) or dim is None or len(dim) != 2 or dim[0] != dim[1]:
        raise RError("'V' is not a square numeric matrix")
    table = _columns(v)
    if not (table.diagonal() > 0).all():
        warn("diag(V) had non-positive or NA entries; the non-finite result may be dubious")
    table = _correlations(table)
    np.fill_diagonal(table, 1)
    return double(table, attrs_of(v))


@builtin(
    "cov.wt(x, wt = rep(1/nrow(x), nrow(x)), cor = FALSE, center = TRUE, "
    'method = c("unbiased", "ML"))'
)
def cov_wt(
    x: Value, wt: Value = None, cor: bool = False, center: Value = True, method: Choice = "unbiased"
) -> Value:
    """A list of the weighted covariance matrix and the weighted means of the columns of `x`."""
    x = frame_as_matrix(x)
    if not is_matrix(x):
        raise RError("'x' must be a matrix or a data frame")
    data, names = _columns(x), column_labels(x)
    if not np.isfinite(data).all():
        raise RError("'x' must contain finite values only")
    weights = np.ones(len(data)) if wt is None else as_doubles(wt)
    if len(weights) != len(data):
        raise RError("length of 'wt' must equal the number of rows in 'x'")
    if (weights < 0).any() or not weights.any():
        raise RError("weights must be non-negative and not all zero")
    weights = weights / weights.sum()
    if is_logical(center):
        center = double(weights @ data, names=names) if as_int(center) else 0.0
    elif len(as_doubles(center)) != data.shape[1]:
        raise RError("length of 'center' must equal the number of columns in 'x'")
    rows = np.sqrt(weights)[:, None] * (data - as_doubles(center))
    table = rows.T @ rows / (1 - weights @ weights if method == "unbiased" else 1)
    fields = {"cov": matrix(table, names, names), "center": center, "n.obs": len(data)}
    if wt is not None:
        fields["wt"] = Double(weights, attrs_of(wt) or None)
    if cor:
        fields["cor"] = matrix(_correlations(table), names, names)
    return record(fields)


@builtin("mahalanobis(x, center, cov, inverted = FALSE, ...)")
def mahalanobis(x: Value, center: Value, cov: Value, inverted: bool, dots: LazyDots) -> Value:
    """The squared distance of each row of `x` from `center`, in the metric of `cov`."""
    x = frame_as_matrix(x)
    rows = _columns(x) if is_matrix(x) else as_doubles(x)[None, :]
    if center is not False:
        rows = rows - np.resize(as_doubles(center), rows.shape[1])
    precision = _columns(frame_as_matrix(cov) if inverted else invoke("solve", cov, dots))
    if len(precision) != rows.shape[1]:
        raise RError("non-conformable arguments")
    names = dimnames_of(x)[0] if is_matrix(x) else None
    return double(summation.extended_sums(rows @ precision * rows, 1), names=names)
