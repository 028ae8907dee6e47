"""Distance matrices, and maps made from them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, builtin, current, generic, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.base.matrices.spectra import symmetric_eigen
from rlite.numerics.clustering import distances, euclidean_distances
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import (
    NA_REAL,
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_strings,
    attr,
    box,
    checked_length,
    inherits,
    integer,
    length,
    matrix,
    partial_match,
    record,
    shaped,
    to_value,
    warn,
    with_attr,
    with_attrs,
)

_METHODS = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")


def _packed_distances(points: Array, method: str, power: float) -> Array:
    count, width = points.shape
    out, flat = np.empty(checked_length(count * (count - 1) // 2)), points.ravel()
    steps = len(out) * width
    if method == "euclidean" and width and np.isfinite(points).all():
        euclidean_distances.for_work(steps)(flat, width, out)
    else:
        distances.for_work(3 * steps)(flat, count, out, _METHODS.index(method), power, NA_REAL)
    return out


@builtin('dist(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2)')
def dist(
    context: Context, x: Value, method: str, diagonal: bool, upper: bool, power: float
) -> Value:
    """The distances between the rows of a matrix or data frame.

    > dist(c(a = 1, b = 3, c = 7))
      a b
    b 2
    c 6 4
    """
    at = partial_match(method.replace("euclidian", "euclidean"), _METHODS)
    if at is None:
        raise RError("invalid distance method")
    if _METHODS[at] == "minkowski" and not 0 < power < math.inf:
        raise RError("distance(): invalid p")
    points, labels, _ = labelled_matrix(x)
    attrs = {
        "Size": len(points),
        "Labels": labels,
        "Diag": diagonal,
        "Upper": upper,
        "method": _METHODS[at],
    }
    attrs |= {
        "p": power if _METHODS[at] == "minkowski" else None,
        "call": context.matched_call(),
        "class": "dist",
    }
    values = _packed_distances(points, _METHODS[at], power)
    return Double(values, {name: box(value) for name, value in attrs.items() if value is not None})


def as_distances(
    square: Array, labels: Value, call: Value, diagonal: bool = False, upper: bool = False
) -> Any:
    """The lower triangle of a matrix as a "dist" object."""
    attrs = {
        "Labels": labels,
        "Size": len(square),
        "call": call,
        "class": "dist",
        "Diag": diagonal,
        "Upper": upper,
    }
    values = square.T[np.triu_indices(len(square), 1)]
    return with_attrs(
        to_value(values), {name: box(value) for name, value in attrs.items() if value is not None}
    )


generic("as.dist(m, diag = FALSE, upper = FALSE)", "Turn a square matrix into distances.")


@builtin("as.dist.default(m, diag = FALSE, upper = FALSE)", needs="NROW(m) == NCOL(m)")
def as_dist(context: Context, m: Value, diagonal: bool, upper: bool) -> Value:
    """The lower triangle of a matrix, as distances."""
    if inherits(m, "dist"):
        m = with_attr(m, "Diag", diagonal) if context.supplied("diag") else m
        return with_attr(m, "Upper", upper) if context.supplied("upper") else m
    square, rows, columns = labelled_matrix(m)
    if square.shape[0] != square.shape[1]:
        warn("non-square matrix")
    return as_distances(
        square, rows or columns, context.matched_call("as.dist.default"), diagonal, upper
    )


def _unpacked(d: Value) -> Array:
    count = as_int(attr(d, "Size"))
    square, above = np.zeros((count, count)), ~np.tri(count, dtype=bool)
    square[above] = square.T[above] = as_doubles(d)
    return square.T


def _labels(d: Value) -> Any:
    return as_strings(attr(d, "Labels") or integer(np.arange(as_int(attr(d, "Size"))) + 1))


@builtin("as.matrix.dist(x, ...)")
def as_matrix(x: Value, _dots: Ignored) -> Value:
    """Distances as a full symmetric matrix."""
    return matrix(_unpacked(x), _labels(x), _labels(x))


@builtin("format.dist(x, ...)")
def format_distances(x: Value, dots: LazyDots) -> Value:
    """Distances as a vector of text."""
    return invoke("format", with_attrs(x, None), dots)


@builtin("labels.dist(object, ...)")
def distance_labels(x: Value, _dots: Ignored) -> Value:
    """The names of the objects that distances are between."""
    return attr(x, "Labels")


@builtin(
    """print.dist(x, diag = NULL, upper = NULL, digits = getOption("digits"), justify = "none",
    right = TRUE, ...)"""
)
def print_distances(
    x: Value,
    diagonal: bool | None,
    upper: bool | None,
    digits: Value = None,
    _justify: Ignored = None,
    right: bool = True,
    dots: LazyDots | None = None,
) -> Invisible:
    """Print distances as a triangle."""
    if not length(x):
        current().write("dist(0)\n")
        return Invisible(x)
    diagonal = as_flag(attr(x, "Diag") or False) if diagonal is None else diagonal
    upper = as_flag(attr(x, "Upper") or False) if upper is None else upper
    square, labels = _unpacked(x), _labels(x)
    cells = shaped(invoke("format", square, digits=digits)).copy()
    if not upper:
        cells[~np.tri(len(cells), dtype=bool)] = ""
    if not diagonal:
        np.fill_diagonal(cells, "")
    table = (
        matrix(cells, labels, labels)
        if diagonal or upper
        else matrix(cells[1:, :-1], labels[1:], labels[:-1])
    )
    print_value(table, dots, quote=False, right=right)
    return Invisible(x)


def _double_centred(square: Array) -> Array:
    """The sums run in order, since the signs of the eigenvectors can turn on their last bits."""
    square = square - square.cumsum(axis=1)[:, -1:] / len(square)
    return square - square.cumsum(axis=0)[-1] / len(square)


@builtin("cmdscale(d, k = 2, eig = FALSE, add = FALSE, x.ret = FALSE, list. = eig || add || x.ret)")
def cmdscale(
    d: Value, k: int, eig: bool, add: bool, keep: bool, as_list: bool | None = None
) -> Value:
    """Classical scaling: points in `k` dimensions whose distances come closest to `d`."""
    square, labels = (
        (_unpacked(d), attr(d, "Labels")) if inherits(d, "dist") else labelled_matrix(d)[:2]
    )
    count, constant = len(square), 0.0
    if np.isnan(square).any():
        raise RError("NA values not allowed in 'd'")
    if square.shape[1] != count:
        raise RError("distances must be result of 'dist' or a square matrix")
    if not 1 <= k < count:
        raise RError("'k' must be in {1, 2, ..  n - 1}")
    centred = _double_centred(square**2)
    if add:  # Cailliez (1983)
        blocks = [[np.zeros_like(square), -centred], [-np.eye(count), _double_centred(2 * square)]]
        constant = float(np.linalg.eigvals(np.block(blocks)).real.max())
        centred = _double_centred((square + constant * (1 - np.eye(count))) ** 2)
    values, vectors = symmetric_eigen(-centred / 2)
    kept = int((values[:k] > 0).sum())
    if kept < k:
        warn(f"only {kept} of the first {k} eigenvalues are > 0")
    points = with_attr(
        matrix(vectors[:, :kept] * np.sqrt(values[:kept])), "dimnames", List([labels, None])
    )
    if not (eig or add or keep if as_list is None else as_list):
        return points
    fit = values[:kept].sum() / np.array([np.abs(values).sum(), values[values > 0].sum()])
    return record(
        {
            "points": points,
            "eig": values if eig else None,
            "x": centred if keep else None,
            "ac": constant,
            "GOF": fit,
        }
    )
