"""Contrasts among the responses of a multivariate fit, and whether their covariance is spherical."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.stats.inference.htest import htest, named
from rlite.library.stats.models.linear_methods import residual_df
from rlite.library.stats.p_values import upper_tail
from rlite.numerics.householder import decompose
from rlite.toolkit.wording import call_text
from rlite.values import (
    Array,
    Call,
    List,
    Value,
    as_doubles,
    as_number,
    attr,
    character,
    data_frame,
    extract,
    inherits,
    integer,
    integer_range,
    names_of,
    record,
    shaped,
    with_attr,
    with_attrs,
)


class Within(NamedTuple):
    """The space of contrasts that `M` spans and that is orthogonal to `X`."""

    basis: Array  # orthonormal columns
    plain: Array  # the first independent columns of its projection, for generalised variances
    notes: list[str]

    @classmethod
    def of(cls, size: int, outer: Value, inner: Value, design: Value) -> Within:
        design = design or data_frame({"index": integer_range(range(1, size + 1))})

        def projection(space: Value) -> Array:
            columns = invoke("model.matrix", space, design) if isinstance(space, Call) else space
            return (x := as_doubles(columns).reshape(-1, size).T) @ np.linalg.pinv(x)

        whole = np.eye(size) if outer is None else projection(outer)
        roots, axes = np.linalg.eigh(whole - (0 if inner is None else projection(inner)))
        notes = [
            line
            for title, space in (("orthogonal to", inner), ("spanned by", outer))
            if space is not None
            for line in (f"Contrasts {title}", call_text(with_attrs(space, None)), "")
        ]
        basis = axes[:, roots > 0.5]
        plain = (basis @ basis.T).round(12)
        return cls(basis, plain[:, decompose(plain, 1e-7).pivot[: basis.shape[1]]], notes)

    def reduced(self, products: Array, *, plain: bool = False) -> Array:
        columns = self.plain if plain else self.basis
        return columns.T @ products @ columns


def epsilons(error: Array, df: float) -> tuple[float, float]:
    """Greenhouse and Geisser's and Huynh and Feldt's factors for the degrees of freedom."""
    first = np.trace(error) ** 2 / (error**2).sum() / (size := len(error))
    return first, ((df + 1) * size * first - 2) / (size * (df - size * first))


def mauchly(error: Array, df: float, responses: int) -> tuple[float, float]:
    """Mauchly's W, and its p-value by Anderson's second-order expansion."""
    p = len(error)
    log_w = np.linalg.slogdet(error)[1] - p * np.log(np.trace(error) / p)
    rho, f = 1 - (2 * p * p + p + 2) / (6 * p * df), p * (p + 1) / 2 - 1
    weight = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p * p + 3 * responses + 2)
    first, second = upper_tail("chisq", -df * rho * log_w, [f, f + 4])
    return float(np.exp(log_w)), float(
        first + weight / (288 * (df * p * rho) ** 2) * (second - first)
    )


@builtin("SSD(object, ...)")
def residual_products(fit: List, _dots: Ignored = None) -> List:
    """The sums of squares and products of a multivariate fit's residuals."""
    products = invoke("crossprod", invoke("weighted.residuals", fit))
    if names_of(labels := attr(fit.get("residuals"), "dimnames")):
        products = with_attr(products, "dimnames", extract(labels, [integer([2, 2])]))
    return record({"SSD": products, "call": fit.get("call"), "df": residual_df(fit)}, "SSD")


@builtin("mauchly.test(object, Sigma, T, M = NULL, X = NULL, idata = NULL, ...)")
def mauchly_test(
    fit: List,
    _sigma: Unsupported,
    _transform: Unsupported,
    outer: Value,
    inner: Value,
    design: Value,
    _dots: Ignored,
) -> Value:
    """Test whether the responses, or with `X = ~1` their differences, have a spherical covariance."""
    found = fit if inherits(fit, "SSD") else residual_products(fit)
    within = Within.of(len(products := shaped(found.get("SSD"))), outer, inner, design)
    w, p_value = mauchly(within.reduced(products), as_number(found.get("df")), len(products))
    return htest(
        statistic=named("W", w),
        p_value=p_value,
        method=character(["Mauchly's test of sphericity", *within.notes]),
        data_name=f"SSD matrix from {call_text(found.get('call'))}",
    )
