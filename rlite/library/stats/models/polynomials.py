"""Polynomial bases for formulas: `poly` and `polym`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin
from rlite.library.stats.models.formulas import with_arguments
from rlite.numerics import summation
from rlite.numerics.householder import is_small
from rlite.numerics.orthogonal_polynomials import (
    by_recurrence,
    fill_powers,
    remainders,
    sum_squares,
)
from rlite.numerics.templates import run, run_unchecked
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    MISSING,
    Array,
    Call,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    attr,
    attrs_of,
    checked_length,
    coerce,
    double,
    integer,
    is_matrix,
    length,
    make_list,
    matrix,
    names_attr,
    record,
    shaped,
    with_attrs,
)
from rlite.values.core.constructors import shared_texts


def _powers(x: Array, first: int, last: int) -> Array:
    checked_length(len(x) * last)
    powers = np.empty((last + 1 - first, len(x)))
    run_unchecked(fill_powers, powers.size, powers.ravel(), x.ravel(), first)
    return powers.T


def orthogonal_powers(centred: Array, degree: int) -> tuple[Array, Array, int]:
    """Each power less its projection on the lower ones, their sums of squares, and their rank."""
    powers = _powers(centred, 0, degree)
    if is_small(*powers.shape):
        basis, pivot = np.zeros(powers.shape, order="F"), np.empty(degree + 1, np.int64)
        arrays = basis.ravel("F"), powers.ravel("F"), pivot, np.empty(2 * len(pivot) + len(basis))
        rank = run(remainders, powers.size * degree, *arrays)
    else:
        orthonormal, triangle = np.linalg.qr(powers)
        kept = np.abs(triangle.diagonal()) >= 1e-7 * np.sqrt(np.einsum("ij,ij->j", powers, powers))
        basis, rank = orthonormal * triangle.diagonal(), int(kept.sum())
    return basis, _squares(basis, centred[:0]), rank


def _squares(basis: Array, weights: Array) -> Array:
    sums = np.empty(basis.shape[1])
    run(sum_squares, basis.size, sums, basis.ravel("F"), weights)
    return sums


def _fitted_basis(x: Array, degree: int) -> tuple[Array, Value]:
    centre = summation.mean(x)
    if centre != centre and np.isnan(x).any():
        raise RError("missing values are not allowed in 'poly'")
    if len(x) and not math.isfinite(centre):
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    too_high = "'degree' must be less than number of unique points"
    if len(set(x[: 4 * degree].tolist())) <= degree and len(np.unique(x)) <= degree:
        raise RError(too_high)
    centred = x - centre
    basis, squares, rank = orthogonal_powers(centred, degree)
    if rank < degree:
        raise RError(too_high)
    alpha = (_squares(basis, centred) / squares + centre)[:degree]
    coefs = record({"alpha": alpha, "norm2": double([1.0, *squares.tolist()])})
    return (basis / np.sqrt(squares))[:, 1:], coefs


def _basis_from(x: Array, degree: int, coefs: List) -> Array:
    alpha, squares = as_doubles(coefs.get("alpha")), as_doubles(coefs.get("norm2"))
    if len(alpha) < degree or len(squares) < degree + 2:
        raise RError("'coefs' are those of a lower degree")
    basis = np.empty((degree, len(x)))
    run_unchecked(by_recurrence, basis.size, basis.ravel(), x.ravel(), alpha, squares)
    return basis.T


def _basis(x: Array, degree: int, coefs: Any, raw: bool) -> tuple[Array, Value]:
    if degree < 1:
        raise RError("'degree' must be at least 1")
    if raw:
        return _powers(x, 1, degree), None
    if coefs is None:
        return _fitted_basis(x, degree)
    return _basis_from(x, degree, coefs), coefs


def _as_poly(basis: Value, **attrs: Value) -> Value:
    given = without_nulls(attrs)
    return with_attrs(basis, {**attrs_of(basis), **given, "class": shared_texts("poly", "matrix")})


def _exponents(variables: int, degree: int) -> list[tuple[int, ...]]:
    """Those of total degree at most `degree`, the first varying fastest."""
    if not variables:
        return [()]
    return [
        (*rest, last)
        for last in range(degree + 1)
        for rest in _exponents(variables - 1, degree - last)
    ]


def _multivariate(columns: Sequence[Array], degree: int, coefs: Any, raw: bool) -> Value:
    if not columns:
        raise RError("must supply one or more vectors")
    if len({len(column) for column in columns}) > 1:
        raise RError("arguments must have the same length")
    known = [None] * len(columns) if coefs is None else coefs.data
    if len(known) != len(columns):
        raise RError(f"wrong number of columns in new data: {len(columns)}")
    bases = [_basis(x, degree, each, raw) for x, each in zip(columns, known, strict=True)]
    exponents = _exponents(len(columns), degree)[1:]
    products = np.ones((len(exponents), len(columns[0])))
    for product, powers in zip(products, exponents, strict=True):
        for (basis, _), power in zip(bases, powers, strict=True):
            if power:
                product *= basis[:, power - 1]
    names = [".".join(map(str, powers)) for powers in exponents]
    return _as_poly(
        matrix(products.T, None, names),
        degree=integer([sum(powers) for powers in exponents]),
        coefs=None if raw else make_list(fitted for _, fitted in bases),
    )


@builtin("poly(x, ..., degree = 1, coefs = NULL, raw = FALSE, simple = FALSE)")
def poly(x: Value, dots: Dots, degree: int, coefs: Value, raw: bool, simple: bool) -> Value:
    """Make polynomial terms of a variable: orthogonal ones, or plain powers if `raw`.

    > poly(1:3, 2, raw = TRUE)[, 2]
    [1] 1 4 9
    """
    others = dots.values
    if len(others) == 1 and length(others[0]) == 1:
        degree, others = as_int(others[0]), []
    if is_matrix(x):
        return _multivariate(list(shaped(coerce(x, Double)).T), degree, coefs, raw)
    if others:
        return _multivariate([as_doubles(each) for each in (x, *others)], degree, coefs, raw)
    basis, coefs = _basis(as_doubles(x), degree, coefs, raw)
    powers = range(1, degree + 1)
    named = matrix(basis, names_attr(x) if raw else None, shared_texts(*map(str, powers)))
    return named if simple else _as_poly(named, coefs=coefs, degree=integer([*powers]))


@builtin("polym(..., degree = 1, coefs = NULL, raw = FALSE)")
def polym(dots: Dots, degree: int, coefs: Value, raw: bool) -> Value:
    """Make polynomial terms in several variables, up to a total degree."""
    return _multivariate([as_doubles(x) for x in dots], degree, coefs, raw)


@builtin("predict.poly(object, newdata, ...)")
def predict_poly(basis: Value, newdata: Value = MISSING, _dots: Ignored = None) -> Value:
    """Evaluate a polynomial basis at new points."""
    if newdata is MISSING:
        return basis
    degree, coefs = int(attr(basis, "degree").data.max()), attr(basis, "coefs")
    return poly(newdata, Dots([], ()), degree, coefs, coefs is None, True)


@builtin("makepredictcall.poly(var, call)")
def predict_call_poly(basis: Value, call: Value) -> Value:
    """Make a call to `poly` reuse the basis that it fitted."""
    if not isinstance(call, Call) or attr(basis, "coefs") is None:
        return call
    function = call.fn.args[-1] if isinstance(call.fn, Call) else call.fn
    if getattr(function, "name", None) not in ("poly", "polym"):
        return call
    return with_arguments(call, [("coefs", attr(basis, "coefs"))])
