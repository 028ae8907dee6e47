"""Smoothing splines."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.library.base.display.cells import format_number
from rlite.library.stats.descriptive.quantiles import quantiles
from rlite.library.stats.numeric_input import coordinates
from rlite.numerics.smoothing.b_splines import SmoothingSpline, cubic_values
from rlite.numerics.solvers.brent import find_minimum
from rlite.toolkit.wording import write_call
from rlite.values import (
    NA,
    NA_INT,
    NA_LGL,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_logicals,
    as_number,
    coerce,
    double,
    integer,
    is_data_frame,
    is_numeric,
    names_of,
    record,
    shape_attrs,
    unsupported,
    warn,
)

_SEARCH = {"low": -1.5, "high": 1.5, "tol": 1e-4, "eps": 2e-8}


@builtin(".nknots.smspl(n)")
def knot_count(count: int) -> int:
    """The default number of knots for this many distinct points."""
    if count < 50:
        return count
    if count >= 3200:
        return int(200 + (count - 3200) ** 0.2)
    return int(2 ** np.interp(count, (50, 200, 800, 3200), np.log2([50, 100, 140, 200])))


def _knots(x: Array, every: Value, count: Value) -> Array:
    if is_numeric(every):
        inner = as_doubles(every)
        if (np.diff(inner) <= 0).any() or inner[0] > 0 or inner[-1] < 1:
            raise RError("numeric 'all.knots' must be strictly increasing and cover [0,1]")
    else:
        count = (
            knot_count(len(x))
            if count is None
            else invoke(count, len(x))
            if isinstance(count, Function)
            else count
        )
        size = len(x) if as_flag(every) else as_int(count, "nknots")
        if size < 1:
            raise RError("'nknots' must be at least 1")
        if size > len(x):
            raise RError("cannot use more inner knots than unique 'x' values")
        inner = x[np.linspace(1, len(x), size).astype(int) - 1]
    return np.r_[[inner[0]] * 3, inner, [inner[-1]] * 3]


def _weights(w: Value, count: int) -> Array:
    weights = np.ones(count) if w is None else as_doubles(w)
    if len(weights) != count:
        raise RError("lengths of 'x' and 'w' must match")
    if (weights < 0).any():
        raise RError("all weights should be non-negative")
    if not weights.any():
        raise RError("some weights should be positive")
    return weights * (weights > 0).sum() / weights.sum()


@builtin(
    """smooth.spline(x, y = NULL, w = NULL, df, spar = NULL, lambda = NULL, cv = FALSE,
    all.knots = FALSE, nknots = .nknots.smspl, keep.data = TRUE, df.offset = 0, penalty = 1,
    control.spar = list(), tol = 1e-06 * IQR(x), keep.stuff = FALSE)"""
)
def smooth_spline(
    context: Context,
    x_given: Value,
    y_given: Value,
    w: Value,
    df: float | None = None,
    spar: float | None = None,
    roughness: float | None = None,
    validation: Value = False,
    all_knots: Value = False,
    knots_wanted: Value = None,
    keep_data: bool = True,
    offset: float = 0.0,
    penalty: float = 1.0,
    control: Value = None,
    tolerance: float | None = None,
    _keep_stuff: Unsupported = None,
) -> Value:
    """Fit a cubic smoothing spline, as smooth as `df`, `spar` or `lambda` say, or cross-validation.

    > round(smooth.spline(cars$speed, cars$dist)$df, 2)
    [1] 2.64
    """
    x, y = coordinates(x_given, y_given)
    if not np.isfinite([x, y]).all():
        raise RError("missing or infinite values in inputs are not allowed")
    if spar is not None and roughness is not None:
        raise RError("must not specify both 'spar' and 'lambda'")
    weights, cv, skipped = (
        _weights(w, len(x)),
        as_logicals(validation)[0] == 1,
        as_logicals(validation)[0] == NA_LGL,
    )
    if skipped and spar is None and roughness is None:
        raise RError(
            "'cv' must not be NA when 'df' is specified"
            if df
            else "'cv' must not be NA without 'spar' or 'lambda'"
        )
    tolerance = 1e-6 * float(np.ptp(quantiles(x, [0.25, 0.75]))) if tolerance is None else tolerance
    if not 0 < tolerance < math.inf:
        raise RError("'tol' must be strictly positive and finite")
    _, first, group = np.unique(
        ((x - x.mean()) / tolerance).round(), return_index=True, return_inverse=True
    )
    if len(first) < 4:
        raise RError("need at least four unique 'x' values")
    if cv and len(first) < len(x):
        warn("cross-validation with non-unique 'x' values seems doubtful")
    if df is not None and not 1 < df <= len(first):
        warn(f"not using invalid df; must have 1 < df <= n := #{{unique x}} = {len(first)}")
        df = None
    places, totals = x[first], np.bincount(group, weights)
    means = np.bincount(group, weights * y) / np.where(totals > 0, totals, 1)
    within, low, span = weights @ (y - means[group]) ** 2, places[0], places[-1] - places[0]
    knots = _knots((places - low) / span, all_knots, knots_wanted)
    spline = SmoothingSpline(knots, (places - low) / span, means, totals)
    tried: list[Any] = []

    def criterion(level: float) -> float:
        used = spline.ratio * 16 ** (level * 6 - 2) if roughness is None else roughness
        solution = spline.solve(used)
        if solution is None:
            raise RError(f"smoothing parameter value too {'large' if level > 0.5 else 'small'}")
        _, fitted, leverages = solution
        if df is not None:
            value = 3 + (df - leverages.sum()) ** 2
        elif cv:
            value = (within + totals @ ((means - fitted) / (1 - leverages)) ** 2) / len(places)
        else:
            spent = (offset + penalty * leverages.sum()) / totals.sum()
            value = (within + totals @ (means - fitted) ** 2) / totals.sum() / (1 - spent) ** 2
        tried.append((float(value), used))
        last[:] = solution
        return float(value)

    last: list[Array] = []
    searched = spar is None and roughness is None
    if searched:
        settings = coerce(control, List)
        for name in set(names_of(settings) or ()) - set(_SEARCH):
            unsupported(f"control.spar${name}")
        # As in R, the fit that is kept is the last one tried, within the tolerance of the best.
        spar = find_minimum(
            criterion, *(as_number(settings.get(name, usual)) for name, usual in _SEARCH.items())
        )
    else:
        criterion(spar or 0.0)
    coefficients, fitted, leverages = last
    errors = y - fitted[group]
    errors /= 1 - (
        leverages[group] * weights / np.where(totals > 0, totals, 1)[group]
        if cv
        else (offset + penalty * leverages.sum()) / len(x)
    )
    fit = {"knot": knots, "nk": len(coefficients), "min": low, "range": span, "coef": coefficients}
    steps = [
        3 if df else 1 + cv,
        not searched,
        len(tried) * searched,
        roughness is not None,
        NA_INT,
    ]
    fields = {
        "x": places,
        "y": fitted,
        "w": totals,
        "yin": means,
        "tol": tolerance,
        "data": record({"x": x, "y": y, "w": 1.0 if w is None else weights}) if keep_data else None,
        "no.weights": w is None,
        "n": len(x),
        "lev": leverages,
        "cv": cv,
        "cv.crit": weights @ errors**2 / weights.sum(),
        "pen.crit": totals @ (means - fitted) ** 2,
        "crit": min(tried)[0],
        "df": leverages.sum(),
        "spar": NA if spar is None else spar,
        "ratio": NA if spar is None else spline.ratio,
        "lambda": tried[-1][1],
        "iparms": integer(steps, names=["icrit", "ispar", "iter", "", "errorI"]),
        "auxM": None,
        "fit": record(fit, "smooth.spline.fit"),
        "call": context.matched_call(),
    }
    if skipped:
        fields |= dict.fromkeys(("lev", "cv", "cv.crit", "df"), NA)
    return record(fields, "smooth.spline")


@builtin('print.smooth.spline(x, digits = getOption("digits"), ...)')
def print_smooth_spline(x: List, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print how smooth a spline is."""
    shown = {
        name: format_number(as_number(x.get(name)), digits)
        for name in ("spar", "lambda", "df", "pen.crit", "cv.crit")
    }
    steps = as_integers(x.get("iparms"))[2]
    kind = "RSS" if as_flag(x.get("no.weights")) else "weighted RSS"
    write_call(x)
    current().write(
        f"\nSmoothing Parameter  spar= {shown['spar']}  lambda= "
        f"{shown['lambda']}{f' ({steps} iterations)' if steps else ''}\n"
        f"Equivalent Degrees of Freedom (Df): {shown['df']}\nPenalized Criterion ({kind}): "
        f"{shown['pen.crit']}\n"
    )
    if (cv := as_logicals(x.get("cv"))[0]) != NA_LGL:
        current().write(f"{'PRESS(l.o.o. CV)' if cv else 'GCV'}: {shown['cv.crit']}\n")
    return Invisible(x)


def _spline_at(model: List, x: Array, derivative: int = 0) -> Array:
    fit = model.get("fit")
    knots, coefficients, span = (
        as_doubles(fit.get("knot")),
        as_doubles(fit.get("coef")),
        as_number(fit.get("range")),
    )
    scaled = (x - as_number(fit.get("min"))) / span
    inside = np.clip(scaled, 0, 1)
    values = cubic_values(knots, coefficients, inside, derivative)
    if not derivative:
        values += (scaled - inside) * cubic_values(knots, coefficients, inside, 1)
    return (np.where(scaled == inside, values, 0) if derivative > 1 else values) / span**derivative


@builtin("predict.smooth.spline(object, x, deriv = 0, ...)")
def predict_smooth_spline(
    model: List, x: Value = None, derivative: int = 0, _dots: Ignored = None
) -> Value:
    """The spline, or a derivative, at new points. Beyond the data it is a straight line."""
    x = model.get("x") if x is None else x
    if is_data_frame(x):
        assert isinstance(x, List)
        return record(
            {
                "x": x,
                "y": List(
                    [double(_spline_at(model, as_doubles(c), derivative)) for c in x.data], x.attrs
                ),
            }
        )
    return record(
        {"x": x, "y": double(_spline_at(model, as_doubles(x), derivative), shape_attrs(x))}
    )


@builtin("predict.smooth.spline.fit(object, x, deriv = 0, ...)")
def predict_from_knots(fit: List, x: Value, derivative: int, _dots: Ignored) -> Value:
    """The same, from the `fit` element of a smoothing spline."""
    return record({"x": x, "y": _spline_at(record({"fit": fit}), as_doubles(x), derivative)})


def _data(model: List, name: str) -> Array:
    if model.get("data") is None:
        raise RError("need result of smooth.spline(keep.data = TRUE)")
    return as_doubles(model.get("data").get(name))


@builtin("fitted.smooth.spline(object, ...)")
def fitted_smooth_spline(model: List, _dots: Ignored) -> Value:
    """The spline at each observation."""
    return double(_spline_at(model, _data(model, "x")))


@builtin(
    'residuals.smooth.spline(object, type = c("working", "response", "deviance", "pearson", "partial"), ...)'
)
def smooth_spline_residuals(model: List, kind: Choice, _dots: Ignored) -> Value:
    """The observations less the spline."""
    if kind == "partial":
        raise RError('type = "partial" is not yet implemented')
    errors = _data(model, "y") - _spline_at(model, _data(model, "x"))
    return double(
        errors * np.sqrt(_data(model, "w")) if kind in ("deviance", "pearson") else errors
    )


@builtin("hatvalues.smooth.spline(model, ...)")
def smooth_spline_leverages(model: List, _dots: Ignored) -> Value:
    """The leverage at each observation's `x`."""
    group = np.searchsorted(
        as_doubles(model.get("x")), _data(model, "x") - as_number(model.get("tol"))
    )
    return double(as_doubles(model.get("lev"))[group])
