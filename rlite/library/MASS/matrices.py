"""Generalised inverses, null spaces, and multivariate normal draws."""

from __future__ import annotations

import numpy as np

from rlite.engine import Invisible, Unsupported, builtin, invoke
from rlite.toolkit.matrices import numeric_matrix
from rlite.values import (
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_int,
    as_strings,
    box,
    character,
    dim_of,
    dimnames_of,
    double,
    is_numeric,
    matrix,
    names_attr,
    shaped,
)


@builtin("ginv(X, tol = sqrt(.Machine$double.eps))")
def generalised_inverse(x: Value, tolerance: float) -> Value:
    """The Moore-Penrose inverse of a matrix.

    > MASS::ginv(matrix(1, 2, 2))
         [,1] [,2]
    [1,] 0.25 0.25
    [2,] 0.25 0.25
    """
    if not is_numeric(x) or len(dim_of(x) or ()) > 2:
        raise RError("'X' must be a numeric or complex matrix")
    parts = invoke("svd", x)
    left, lengths, right = (
        shaped(parts.get("u")),
        as_doubles(parts.get("d")),
        shaped(parts.get("v")),
    )
    kept = lengths > max(tolerance * lengths[0], 0)
    return matrix(right[:, kept] @ (1 / lengths[kept, None] * left[:, kept].T))


@builtin("Null(M)")
def null_space(x: Value) -> Value:
    """An orthonormal basis of the vectors that are orthogonal to the columns of `M`."""
    parts = invoke("qr", x)
    return matrix(shaped(invoke("qr.Q", parts, complete=True))[:, as_int(parts.get("rank")) :])


@builtin("mvrnorm(n = 1, mu, Sigma, tol = 1e-06, empirical = FALSE, EISPACK = FALSE)")
def multivariate_normal(
    count: int,
    means: Value,
    covariance: Value,
    tolerance: float,
    empirical: bool,
    _eispack: Unsupported,
) -> Value:
    """Draw `n` rows from a multivariate normal distribution.

    With `empirical`, the sample itself has exactly this mean and covariance.
    """
    centre = as_doubles(means)
    if numeric_matrix(covariance).shape != (len(centre),) * 2:
        raise RError("incompatible arguments")
    parts = invoke("eigen", covariance, symmetric=True)
    variances, axes = as_doubles(parts.get("values")), shaped(parts.get("vectors"))
    if (variances < -tolerance * abs(variances[0])).any():
        raise RError("'Sigma' is not positive definite")
    draws = as_doubles(invoke("rnorm", count * len(centre))).reshape(len(centre), count).T
    if empirical:
        draws = draws - draws.mean(0)
        draws = draws @ np.linalg.svd(draws, full_matrices=False)[2].T
        draws /= draws.std(0, ddof=1)
    values = centre + draws @ (axes * np.sqrt(variances.clip(0))).T
    names = names_attr(means) or [*dimnames_of(covariance), None][0]
    if count == 1:
        return double(values[0], names=names)
    labels = {"dimnames": List([None, box(names)])}  # kept even if both are NULL
    return matrix(values).with_attrs(array_attrs(values.shape) | labels)


@builtin('write.matrix(x, file = "", sep = " ")')
def write_matrix(x: Value, file: Value, sep: str) -> Invisible:
    """Write a matrix or data frame, with its column names and with all cells equally wide."""
    cells = invoke("format", table := invoke("as.matrix", x))
    names = as_strings(invoke("colnames", table))
    lines = [sep.join(row) for row in [names] * bool(names) + shaped(cells).tolist()]
    invoke("cat", character(lines), file=file, sep="\n")
    return Invisible(None)


@builtin("con2tr(obj)", needs="is.matrix(obj$z)")
def surface_as_frame(surface: List) -> Value:
    """The `x`, `y` and `z` of a surface, such as `kde2d` gives, with a row for each point."""
    grid = invoke("expand.grid", x=surface.get("x"), y=surface.get("y"))
    return invoke("data.frame", grid, z=invoke("as.vector", surface.get("z")))
