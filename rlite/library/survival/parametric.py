"""Parametric survival regression: accelerated failure times, and Tobit models."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Promise,
    Unsupported,
    builtin,
    invoke,
)
from rlite.library.stats.models.frames import predictor_levels
from rlite.library.stats.models.generics import padded
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.survival.models import SurvivalFrame, marked
from rlite.numerics.survival.accelerated import (
    ERRORS,
    EXACT,
    INTERVAL,
    LEFT,
    Censored,
    Errors,
    fit_location_scale,
)
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import as_dots, fit_of_class, own
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    box,
    character,
    double,
    length,
    matrix,
    names_attr,
    record,
    row_labels,
    shaped,
    unsupported,
    warn,
)


class Law(NamedTuple):
    title: str
    errors: Errors
    logged: bool
    scale: float = 0.0

    def to_time(self, x: Array) -> Array:
        return np.exp(x) if self.logged else x

    @np.errstate(all="ignore")
    def from_time(self, x: Array) -> Array:
        return np.log(x) if self.logged else x


_LAWS = {
    "extreme": Law("Extreme value", ERRORS["extreme"], False),
    "logistic": Law("Logistic", ERRORS["logistic"], False),
    "gaussian": Law("Gaussian", ERRORS["gaussian"], False),
    "weibull": Law("Weibull", ERRORS["extreme"], True),
    "exponential": Law("Exponential", ERRORS["extreme"], True, 1.0),
    "rayleigh": Law("Rayleigh", ERRORS["extreme"], True, 0.5),
    "loggaussian": Law("Log Normal", ERRORS["gaussian"], True),
    "lognormal": Law("Log Normal", ERRORS["gaussian"], True),
    "loglogistic": Law("Log logistic", ERRORS["logistic"], True),
}


def _law_name(name: Value) -> str:
    if as_string(name) == "t":
        unsupported('dist = "t"')
    return as_string(invoke("match.arg", as_string(name).lower(), character(list(_LAWS))))


def law_of(name: Value) -> Law:
    return _LAWS[_law_name(name)]


def _response(source: SurvivalFrame, law: Law) -> Censored:
    if source.kind == "counting":
        raise RError("start-stop type Surv objects are not supported")
    times, kind = law.from_time(source.y[:, :-1]), source.y[:, -1]
    if not np.isfinite(times).all():
        raise RError("Invalid survival times for this distribution")
    return Censored(
        times[:, 0], times[:, -1], LEFT - kind if source.kind == "left" else kind, law.errors
    )


@builtin("survreg.control(maxiter = 30, rel.tolerance = 1e-09, iter.max = maxiter)")
def survreg_control(most: int, tolerance: float, limit: int) -> Value:
    """Say when `survreg` stops: at a relative change of `rel.tolerance`, or after `maxiter` steps."""
    return record({"iter.max": limit, "rel.tolerance": tolerance, "maxiter": most})


@builtin(
    """survreg(formula, data, weights, subset, na.action, dist = "weibull", init = NULL, scale = 0,
    control, parms = NULL, model = FALSE, x = FALSE, y = TRUE, robust = FALSE, cluster, ...)"""
)
def survreg(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    dist: Value = "weibull",
    init: Value = None,
    scale: float = 0.0,
    control: List | None = None,
    _parms: Unsupported = None,
    keep_model: bool = False,
    keep_x: bool = False,
    keep_y: bool = True,
    _robust: Unsupported = None,
    _cluster: Unsupported = None,
    dots: Dots = NO_DOTS,
) -> Value:
    """Regress censored times, on the log scale for most choices of `dist`.

    A positive `scale` is held fixed. Each stratum of a `strata()` term has its own.
    """
    source = SurvivalFrame.of_call(context, formula, data, na_action, ("weights",), False)
    if marked(source.terms, "cluster"):
        unsupported("cluster() in survreg()")
    settings = invoke(
        own("survival", "survreg.control"), dots if control is None else as_dots(control)
    )
    stopping = as_int(settings.get("iter.max")), as_number(settings.get("rel.tolerance"))
    law, weights, columns = law_of(dist), source.weights, source.columns(intercept=True)
    y, fixed, width = _response(source, law), law.scale or scale, len(columns.names)
    if not np.isfinite(columns.x).all():
        raise RError("data contains an infinite predictor")
    if init is not None and length(init) < width:
        raise RError("Wrong length for initial parameters")
    levels = as_strings(attr(source.strata, "levels"))
    if fixed and levels:
        raise RError("Cannot have both a fixed scale and strata")
    groups = (
        np.eye(len(levels))[as_integers(source.strata) - 1]
        if levels
        else np.ones((source.rows, int(not fixed)))
    )
    mean = np.average(y.middle(), weights=weights)
    spread = np.average((y.middle() - mean) ** 2, weights=weights) / law.errors.variance
    log_scales = np.full(max(groups.shape[1], 1), np.log(fixed or 2 * np.sqrt(spread) or 1))
    common = weights, source.offset, groups
    null = fit = fit_location_scale(
        y, np.ones((source.rows, 1)), *common, log_scales, None, *stopping
    )
    if columns.names != ["(Intercept)"] or init is not None:
        log_scales = log_scales if fixed else null.estimates[1:]
        fit = fit_location_scale(
            y, columns.x, *common, log_scales, None if init is None else as_doubles(init), *stopping
        )
    if not fit.converged:
        warn("Ran out of iterations and did not converge")
    beta, aliased = fit.estimates[:width], np.diag(fit.variance)[:width] == 0
    names = columns.names + ["Log(scale)"] * groups.shape[1]
    jacobian = -(weights * y.value)[y.kind == EXACT].sum() * law.logged
    known = predictor_levels(source.terms, source.frame)
    fields = {
        "coefficients": double(np.where(aliased, NA_REAL, beta), names=columns.names),
        "icoef": double(null.estimates, names=["Intercept", *names[width:]]),
        "var": matrix(fit.variance, names, names),
        "loglik": np.array([null.log_likelihood, fit.log_likelihood]) + jacobian,
        "iter": fit.iterations,
        "linear.predictors": columns.x @ beta + source.offset,
        "df": len(names),
        "scale": fixed or double(np.exp(fit.estimates[width:]), names=levels or None),
        "idf": 1.0 + groups.shape[1],
        "df.residual": source.rows - len(names),
        "terms": source.terms,
        "contrasts": columns.contrasts,
        "xlevels": known if length(known) else None,
        "means": double(columns.x.mean(axis=0), names=columns.names),
        "weights": weights if (weights != 1).any() else None,
        "call": context.matched_call(),
        "dist": _law_name(dist),
        "model": source.frame if keep_model else None,
        "x": matrix(columns.x, row_labels(source.frame), columns.names) if keep_x else None,
        "y": source.frame.data[0] if keep_y else None,
        "na.action": attr(source.frame, "na.action"),
    }
    return source.remembered_in(record(without_nulls(fields), "survreg"))


def _scale_index(fit: List, rows: SurvivalFrame) -> Array:
    if rows.strata is None:
        return np.zeros(rows.rows, int)
    return as_integers(invoke("match", rows.strata, names_attr(fit.get("scale")))) - 1


@builtin(
    """predict.survreg(object, newdata, type = c("response", "link", "lp", "linear", "terms",
    "quantile", "uquantile"), se.fit = FALSE, terms = NULL, p = c(0.1, 0.9), ...)"""
)
def predict_survreg(
    x: Value,
    newdata: Value = None,
    kind: Choice = "response",
    se_fit: bool = False,
    _terms: Unsupported = None,
    p: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Predict the linear predictor, its value as a time, or the quantiles `p` of the time."""
    fit = fit_of_class(x, "survreg")
    if kind == "terms":
        unsupported('type = "terms"')
    rows = SurvivalFrame.of_fit(fit) if newdata is None else SurvivalFrame.of_new_data(fit, newdata)
    law, design = law_of(fit.get("dist")), rows.columns(fit.get("contrasts"), intercept=True).x
    variance, index = shaped(fit.get("var")), _scale_index(fit, rows)
    shifts = np.zeros((rows.rows, 1))
    if kind.endswith("quantile"):
        shares = np.array([0.1, 0.9]) if p is None else as_doubles(p)
        shifts = np.outer(numbers(fit, "scale")[index], law.errors.quantile(shares))
    value = (design @ np.nan_to_num(numbers(fit, "coefficients")) + rows.offset)[:, None] + shifts
    own_scale = index[:, None] == np.arange(len(variance) - design.shape[1])
    slopes = [np.hstack([design, own_scale * shift[:, None]]) for shift in shifts.T]
    error = np.sqrt(np.column_stack([(each @ variance * each).sum(axis=1) for each in slopes]))
    if kind in ("response", "quantile") and law.logged:
        value, error = np.exp(value), error * np.exp(value)

    def labelled(table: Array) -> Value:
        named = table.shape[1] == 1 and (newdata is not None or se_fit)
        result = double(table, names=row_labels(rows.frame)) if named else invoke("drop", table)
        return padded(fit.get("na.action"), box(result)) if newdata is None else result

    return (
        record({"fit": labelled(value), "se.fit": labelled(error)}) if se_fit else labelled(value)
    )


@builtin(
    """residuals.survreg(object, type = c("response", "deviance", "dfbeta", "dfbetas", "working",
    "ldcase", "ldresp", "ldshape", "matrix"), ...)"""
)
def survreg_residuals(x: Value, kind: Choice, _dots: Ignored) -> Value:
    """Give residuals of a parametric fit: on the time scale, by deviance, or working ones."""
    fit = fit_of_class(x, "survreg")
    rows, law = SurvivalFrame.of_fit(fit), law_of(fit.get("dist"))
    y, eta, scale = (
        _response(rows, law),
        numbers(fit, "linear.predictors"),
        numbers(fit, "scale")[_scale_index(fit, rows)],
    )
    if kind not in ("response", "deviance", "working", "matrix") or (y.kind == INTERVAL).any():
        unsupported(f'"{kind}" residuals of this fit')
    parts = y.derivatives(eta, scale)
    if kind == "matrix":
        names = ["g", "dg", "ddg", "ds", "dds", "dsg"]
        return padded(fit.get("na.action"), matrix(parts.T, row_labels(rows.frame), names))
    g, slope, curvature = parts[:3]
    values = law.to_time(y.value) - law.to_time(eta) if kind == "response" else -slope / curvature
    if kind == "deviance":
        values = np.sign(values) * np.sqrt(
            2 * (y.derivatives(y.value, scale)[0] * (y.kind == EXACT) - g)
        )
    return padded(fit.get("na.action"), double(values, names=row_labels(rows.frame)))


def _recycled(*values: Value) -> list[Array]:
    size = max(map(length, values)) * all(map(length, values))
    return [np.resize(as_doubles(each), size) for each in values]


@builtin('dsurvreg(x, mean, scale = 1, distribution = "weibull")')
def dsurvreg(x: Value, mean: Value, scale: Value, distribution: Value) -> Value:
    """Give the density of a time, for the linear predictor `mean` and the scale of `survreg`."""
    law, (time, centre, spread) = law_of(distribution), _recycled(x, mean, scale)
    return (
        np.exp(law.errors.shape((law.from_time(time) - centre) / spread)[0])
        / spread
        / time**law.logged
    )


@builtin('psurvreg(q, mean, scale = 1, distribution = "weibull")')
def psurvreg(q: Value, mean: Value, scale: Value, distribution: Value) -> Value:
    """Give the chance of an event by time `q`, with the parameters of `survreg`."""
    law, (time, centre, spread) = law_of(distribution), _recycled(q, mean, scale)
    return double(law.errors.below((law.from_time(time) - centre) / spread))


@builtin('qsurvreg(p, mean, scale = 1, distribution = "weibull")')
def qsurvreg(p: Value, mean: Value, scale: Value, distribution: Value) -> Value:
    """Give quantiles of the time, with the parameters of `survreg`."""
    law, (share, centre, spread) = law_of(distribution), _recycled(p, mean, scale)
    return double(law.to_time(centre + spread * law.errors.quantile(share)))


@builtin('rsurvreg(n, mean, scale = 1, distribution = "weibull")')
def rsurvreg(n: Value, mean: Value, scale: Value, distribution: Value) -> Value:
    """Draw times, with the parameters of `survreg`."""
    return qsurvreg(invoke("runif", n), mean, scale, distribution)
