"""Penalised terms of survival models: splines, ridge regression and frailties."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Subscripts, Unsupported, builtin, invoke
from rlite.library.stats.models.formulas import term_labels, with_arguments
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.survival.models import Columns, SurvivalFrame
from rlite.numerics.smoothing.b_splines import design
from rlite.numerics.survival.penalised import PenalisedFit, Penalty
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import own
from rlite.toolkit.shapes import columns_of
from rlite.toolkit.wording import call_text
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    double,
    integer,
    is_call_to,
    is_numeric,
    length,
    matrix,
    record,
    shaped,
    unsupported,
    with_attrs,
    with_class,
)

_MOST_CELLS = 50_000_000
_HISTORIES = {
    "df": ["thetas", "dfs"],
    "em": ["theta", "loglik", "c.loglik"],
    "reml": ["theta", "resid", "fsum", "trace"],
}


def _marked(
    x: Array, names: list[str], classes: list[str], more: Any = (), **penalty: Any
) -> Value:
    marks = {
        "penalty": record(without_nulls(penalty)),
        "varname": character(names),
        "class": character([*classes, "coxph.penalty"]),
    }
    column = matrix(x) if x.ndim == 2 else double(x)
    return with_attrs(
        column, attrs_of(column) | {name: box(each) for name, each in dict(more).items()} | marks
    )


@builtin(
    """pspline(x, df = 4, theta, nterm = 2.5 * df, degree = 3, eps = 0.1, method,
    Boundary.knots = range(x), intercept = FALSE, penalty = TRUE, combine)"""
)
def penalised_spline(
    context: Context,
    x: Value,
    df: float = 4.0,
    theta: float | None = None,
    pieces: float | None = None,
    degree: int = 3,
    tolerance: float = 0.1,
    _method: Unsupported = None,
    ends: Value = None,
    intercept: bool = False,
    penalised: bool = True,
    _combine: Unsupported = None,
) -> Value:
    """Mark a term of `coxph` or `survreg` as a smooth curve with about `df` degrees of freedom."""
    if theta is None and df == 0:
        unsupported("choosing a spline's smoothness by AIC")
    if not (df > 1 if theta is None else 0 < theta < 1):
        raise RError("Too few degrees of freedom" if theta is None else "Invalid value for theta")
    values = as_doubles(x)
    known, count = (
        values[np.isfinite(values)],
        round(min(np.nan_to_num(2.5 * df if pieces is None else pieces), 1000)),
    )
    if not is_numeric(x) or not len(known) or count < 3 or not 0 < degree < 20:
        raise RError(
            "Too few basis functions"
            if count < 3
            else "pspline needs numbers and a positive degree"
        )
    limits = np.array([known.min(), known.max()]) if ends is None else as_doubles(ends)
    if len(limits) != 2 or not limits[0] < limits[1]:
        raise RError("Invalid values for Boundary.knots")
    knots = limits[0] + np.ptp(limits) / count * np.arange(-degree, count + degree + 1)
    inside = np.nan_to_num(values).clip(*limits)  # outside, the curve goes on as a line
    basis = (
        design(knots, inside, degree + 1)
        + design(knots, inside, degree + 1, 1) * (values - inside)[:, None]
    )
    kept, differences = slice(not intercept, None), np.diff(np.eye(basis.shape[1]), 2)
    shape = {
        "intercept": intercept,
        "nterm": float(count),
        "degree": float(degree),
        "df": df,
        "Boundary.knots": double(limits),
    }
    if not penalised:
        plain = matrix(basis[:, kept])
        return with_class(
            with_attrs(plain, attrs_of(plain) | {name: box(each) for name, each in shape.items()}),
            "pspline",
        )
    names = [f"ps({context.label('x')}){at + 2}" for at in range(basis.shape[1])]
    return _marked(
        basis[:, kept], names[kept], ["pspline"], shape, kind="pspline",
        method="df" if theta is None else "fixed", theta=theta or 1 - df / count, df=df, eps=tolerance,
        matrix=(differences @ differences.T)[kept, kept], known=np.array([[1, 1], [0, count]], float),
        centres=knots[degree:][: basis.shape[1]][kept],
    )  # fmt: skip


@builtin("makepredictcall.pspline(var, call)")
def spline_prediction_call(x: Value, call: Value) -> Value:
    """Fix the knots in a call to `pspline`, for new data."""
    if not (isinstance(call, Call) and is_call_to(call, "pspline")):
        return call
    matched = invoke("match.call", own("survival", "pspline"), call)
    return with_arguments(matched, [(name, attr(x, name)) for name in ("nterm", "Boundary.knots")])


@builtin("ridge(..., theta, df = nvar / 2, eps = 0.1, scale = TRUE)")
def ridge(
    dots: Dots,
    theta: float | None = None,
    df: float | None = None,
    tolerance: float = 0.1,
    scale: bool = True,
) -> Value:
    """Mark terms whose coefficients are shrunk, by the weight `theta` or to `df` degrees of freedom."""
    if not len(dots) or not all(is_numeric(each) for each in dots):
        raise RError("ridge() needs numeric predictors")
    x = columns_of(invoke("cbind", dots))
    width, labels = x.shape[1], [call_text(each) for each in dots.exprs]
    names = [f"ridge({each})" for each in labels]
    if len(names) != width:
        names = [f"ridge({', '.join(labels)}){at + 1}" for at in range(width)]
    spreads = np.nanvar(x, axis=0, ddof=1) if scale and len(x) > 1 else np.ones(width)
    return _marked(
        x, names, [], kind="ridge", method="df" if theta is None else "fixed",
        theta=1.0 if theta is None else theta, df=df or width / 2, eps=tolerance,
        matrix=np.diag(spreads), known=np.array([[0, width]], float),
    )  # fmt: skip


def _frailty(
    kind: str,
    x: Value,
    sparse: bool | None,
    theta: float | None,
    df: float | None,
    method: str,
    tolerance: float | None,
) -> Value:
    if method == "aic" or df == 0:
        unsupported("choosing a frailty's variance by AIC")
    if theta is not None and df is not None:
        raise RError("Cannot give both a df and theta argument")
    if method in ("fixed", "df") and (theta if method == "fixed" else df) is None:
        raise RError(f"Method= '{method}' but no {'theta' if method == 'fixed' else 'df'} argument")
    method = "fixed" if theta is not None else "df" if df is not None else method
    groups = invoke("factor", x)
    levels, codes = as_strings(attr(groups, "levels")), as_doubles(invoke("as.numeric", groups))
    sparse = len(levels) > 5 if sparse is None else sparse
    first = {"em": 0.0, "reml": 1.0, "fixed": theta, "df": 3 * (df or 0) / max(length(x), 1)}
    columns = np.where(
        np.isnan(codes)[:, None],
        NA_REAL,
        codes[:, None] == np.arange(len(levels) * (not sparse)) + 1,
    )
    return _marked(
        codes if sparse else columns, [f"{kind}:{each}" for each in levels], [], kind=kind, method=method,
        theta=first[method], df=df, eps=tolerance or {"em": 1e-5, "reml": 1e-4}.get(method, 0.1),
        sparse=sparse or None, known=np.zeros((1, 2)),
    )  # fmt: skip


@builtin('frailty.gamma(x, sparse, theta, df, eps = 1e-05, method = c("em", "aic", "df", "fixed"))')
def gamma_frailty(
    x: Value,
    sparse: bool | None = None,
    theta: float | None = None,
    df: float | None = None,
    tolerance: float | None = None,
    method: Choice = "em",
) -> Value:
    """Give each level of `x` a random factor on the hazard, with a gamma law of variance `theta`."""
    return _frailty("gamma", x, sparse, theta, df, method, tolerance)


@builtin('frailty.gaussian(x, sparse, theta, df, method = c("reml", "aic", "df", "fixed"), eps)')
def gaussian_frailty(
    x: Value,
    sparse: bool | None = None,
    theta: float | None = None,
    df: float | None = None,
    method: Choice = "reml",
    tolerance: float | None = None,
) -> Value:
    """Give each level of `x` a normal random effect on the log hazard, of variance `theta`."""
    return _frailty("gauss", x, sparse, theta, df, method, tolerance)


@builtin('frailty(x, distribution = c("gamma", "gaussian", "t"), ...)')
def frailty(x: Value, distribution: Choice = "gamma", dots: Dots = NO_DOTS) -> Value:
    """Mark the variable whose levels share a random effect on the hazard."""
    if distribution == "t":
        unsupported('distribution = "t"')
    return invoke(own("survival", f"frailty.{distribution}"), x, dots)


@builtin("`[.coxph.penalty`(x, ..., drop = FALSE)")
def subset_penalised(x: Value, index: Subscripts, drop: bool) -> Value:
    """Choose rows of a penalised term, which stays one."""
    marks = {name: each for name, each in attrs_of(x).items() if not name.startswith("dim")}
    chosen = box(invoke("[", with_class(x), *index.values, drop=drop))
    return with_attrs(chosen, attrs_of(chosen) | marks)


def sparse_groups(source: SurvivalFrame) -> dict[str, Array]:
    """The zero-based group of each row, for a frailty that has no columns in the design."""
    found = {
        label: np.unique(as_doubles(x), return_inverse=True)[1]
        for label, x in source.penalised().items()
        if attr(x, "penalty").get("sparse")
    }
    if len(found) > 1:
        raise RError("Only one sparse penalty term allowed")
    return found


class PenalisedTerms:
    """A design with the indicators of a sparse frailty after its own columns, and the penalties."""

    def __init__(self, source: SurvivalFrame, columns: Columns, x: Array) -> None:
        self.x, self.width, places = x, x.shape[1], dict(columns.assign)
        for label, groups in sparse_groups(source).items():
            if len(groups) * (groups.max() + 1) > _MOST_CELLS:
                unsupported(f"a frailty whose groups times rows exceed {_MOST_CELLS:,}")
            self.x = np.hstack([x, groups[:, None] == np.arange(groups.max() + 1)])
            places[label] = np.arange(self.width, self.x.shape[1])
        self.places = {
            label: places[label] for label in term_labels(source.terms) if label in places
        }
        self.settings, self.penalties = {}, {}
        for label, column in source.penalised().items():
            if any(label in other for other in places if other != label) or label not in places:
                raise RError("Penalty terms cannot be in an interaction")
            given = self.settings[label] = attr(column, "penalty")
            kind, method = as_string(given.get("kind")), as_string(given.get("method"))
            self.penalties[label] = Penalty(
                places[label],
                kind,
                method,
                as_number(given.get("theta")),
                shaped(box(given.get("matrix") or 0.0)),
                as_number(given.get("df") or 0.0),
                as_number(given.get("eps")),
                as_flag(given.get("sparse") or False),
                source.y[:, -1] @ (self.x[:, places[label]] > 0) if kind == "gamma" else None,
                shaped(given.get("known")).tolist() * (method == "df"),
            )

    def fields(self, fit: PenalisedFit, kept: Array) -> dict[str, Any]:
        """What a penalised fit has more. `kept` are the parameters other than sparse frailties."""
        frail, histories = np.arange(self.width, self.x.shape[1]), {}
        for label, each in self.penalties.items():
            table = (
                matrix(np.array(each.history), None, _HISTORIES[each.method])
                if each.history
                else None
            )
            histories[label] = record(without_nulls({
                "theta": float(each.theta), "done": True, "history": table, "c.loglik": each.integrated,
            }))  # fmt: skip
        return {
            "var2": fit.sandwich[np.ix_(kept, kept)],
            "frail": fit.coefficients[frail] if len(frail) else None,
            "fvar": np.diag(fit.variance)[frail] if len(frail) else None,
            "df": fit.df,
            "penalty": double([0.0, fit.penalty]),
            "pterms": double(
                [
                    (label in self.penalties) + (at[0] >= self.width)
                    for label, at in self.places.items()
                ],
                names=list(self.places),
            ),
            "assign2": record({label: integer(at + 1) for label, at in self.places.items()}),
            "history": record(histories),
            "printfun": record(
                {
                    label: record(
                        {
                            "kind": each.kind,
                            "used": float(each.used),
                            "centres": numbers(self.settings[label], "centres"),
                        }
                    )
                    for label, each in self.penalties.items()
                }
            ),
        }
