"""Parametric survival regression: accelerated failure times, and Tobit models."""

from __future__ import annotations

from typing import Any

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
from rlite.library.survival.distributions import Law, law_name, law_of
from rlite.library.survival.hazard_predictions import collapsed
from rlite.library.survival.hazards import by_cluster
from rlite.library.survival.models import Columns, SurvivalFrame, without_marked
from rlite.library.survival.penalties import PenalisedTerms, sparse_groups
from rlite.numerics.survival.accelerated import (
    ERRORS,
    EXACT,
    INTERVAL,
    LEFT,
    Censored,
    LocationScale,
    Regression,
    fit_location_scale,
)
from rlite.numerics.survival.penalised import fit_penalised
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
    as_strings,
    attr,
    box,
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


@np.errstate(all="ignore")
def _response(source: SurvivalFrame, law: Law) -> Censored:
    if source.kind == "counting":
        raise RError("start-stop type Surv objects are not supported")
    if source.kind.startswith("m"):
        raise RError("multi-state survival is not supported")
    times, kind = law.from_time(source.y[:, :-1]), source.y[:, -1]
    if not np.isfinite(times).all():
        raise RError("Invalid survival times for this distribution")
    return Censored(
        times[:, 0], times[:, -1], LEFT - kind if source.kind == "left" else kind, law.errors
    )


@builtin("survreg.control(maxiter = 30, rel.tolerance = 1e-09, iter.max = maxiter, outer.max = 10)")
def survreg_control(most: int, tolerance: float, limit: int, outer: int) -> Value:
    """Say when `survreg` stops: at a relative change of `rel.tolerance`, or after `maxiter` steps."""
    return record(
        {"iter.max": limit, "rel.tolerance": tolerance, "maxiter": most, "outer.max": outer}
    )


def _scale_columns(source: SurvivalFrame, count: int, index: Any) -> Array:
    return 1.0 * (np.broadcast_to(index, source.rows)[:, None] == np.arange(count))


def _penalised(
    source: SurvivalFrame,
    columns: Columns,
    problem: Regression,
    null: LocationScale,
    outer: int,
    inner: int,
    epsilon: float,
) -> tuple[LocationScale, dict[str, Any]]:
    if sparse_groups(source):
        unsupported("a sparse frailty in survreg()")
    terms, width = PenalisedTerms(source, columns, columns.x), len(columns.names)
    start = np.append(np.zeros(width), null.estimates[1:])
    if columns.names[0] == "(Intercept)":
        start[0], terms.places = null.estimates[0], {"(Intercept)": np.array([0])} | terms.places
    every = np.arange(len(start))
    groups = [*terms.places.values(), *[every[width:]] * (len(start) > width)]
    fit = fit_penalised(
        problem.likelihood, list(terms.penalties.values()), groups, start, epsilon, (outer, inner)
    )
    found = LocationScale(fit.coefficients, fit.variance, fit.log_likelihood, 0, fit.converged)
    return found, terms.fields(fit, every) | {"iter": double(fit.iterations)}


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
    parms: Value = None,
    keep_model: bool = False,
    keep_x: bool = False,
    keep_y: bool = True,
    robust: bool | None = None,
    _cluster: Promise | None = None,
    dots: Dots = NO_DOTS,
) -> Value:
    """Regress censored times, on the log scale for most choices of `dist`.

    A positive `scale` is held fixed. Each stratum of a `strata()` term has its own.
    """
    source = SurvivalFrame.of_call(context, formula, data, na_action, ("weights", "cluster"), False)
    settings = invoke(
        own("survival", "survreg.control"), dots if control is None else as_dots(control)
    )
    stopping = as_int(settings.get("iter.max")), as_number(settings.get("rel.tolerance"))
    law, weights, columns = law_of(dist, parms), source.weights, source.columns(intercept=True)
    y, fixed, width = _response(source, law), law.scale or scale, len(columns.names)
    if not np.isfinite(columns.x).all():
        raise RError("data contains an infinite predictor")
    if init is not None and length(init) < width:
        raise RError("Wrong length for initial parameters")
    levels = as_strings(attr(source.strata, "levels"))
    if fixed and levels:
        raise RError("Cannot have both a fixed scale and strata")
    groups = _scale_columns(
        source, len(levels) or int(not fixed), as_integers(source.strata) - 1 if levels else 0
    )
    mean = np.average(y.middle(), weights=weights)
    spread = np.average((y.middle() - mean) ** 2, weights=weights) / law.errors.variance
    spread = law.spread(y.middle(), weights) if law.spread else spread
    log_scales = np.full(max(groups.shape[1], 1), np.log(fixed or 2 * np.sqrt(spread) or 1))
    problem = Regression(y, np.ones((source.rows, 1)), weights, source.offset, groups, log_scales)
    null = fit = fit_location_scale(problem, None, *stopping)
    problem = problem._replace(x=columns.x, log_scales=log_scales if fixed else null.estimates[1:])
    more: dict[str, Any] = {}
    if source.penalised():
        fit, more = _penalised(
            source, columns, problem, null, as_int(settings.get("outer.max")), *stopping
        )
    elif columns.names != ["(Intercept)"] or init is not None:
        fit = fit_location_scale(problem, None if init is None else as_doubles(init), *stopping)
    if not fit.converged:
        warn("Ran out of iterations and did not converge")
    beta, aliased = fit.estimates[:width], np.diag(fit.variance)[:width] == 0
    names = columns.names + ["Log(scale)"] * groups.shape[1]
    jacobian = weights[y.kind == EXACT] @ np.log(law.slope(source.y[y.kind == EXACT, 0]))
    if robust or (robust is None and source.clusters() is not None):
        scores = problem.scores(problem.at(fit.estimates)) * weights[:, None]
        influence = by_cluster(scores, source.clusters()) @ fit.variance
        more |= {"var": influence.T @ influence, "naive.var": matrix(fit.variance, names, names)}
    known = predictor_levels(without_marked(source.terms, "cluster"), source.frame)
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
        "df.residual": source.rows - (more["df"].sum() if "df" in more else len(names)),
        "terms": source.terms,
        "contrasts": columns.contrasts,
        "xlevels": known if length(known) else None,
        "means": double(columns.x.mean(axis=0), names=columns.names),
        "weights": weights if (weights != 1).any() else None,
        "call": context.matched_call(),
        "dist": dist if isinstance(dist, List) else law_name(dist),
        "model": source.frame if keep_model else None,
        "x": matrix(columns.x, row_labels(source.frame), columns.names) if keep_x else None,
        "y": source.frame.data[0] if keep_y else None,
        "parms": law.parms,
        "na.action": attr(source.frame, "na.action"),
    }
    classes = ["survreg.penal"] * bool(source.penalised()) + ["survreg"]
    return source.remembered_in(record(without_nulls(fields | more), classes))


def _scale_index(fit: List, rows: SurvivalFrame) -> Array:
    if rows.strata is None:
        return np.zeros(rows.rows, int)
    return as_integers(invoke("match", rows.strata, names_attr(fit.get("scale")))) - 1


def _by_term(fit: List, rows: SurvivalFrame, columns: Columns, chosen: Value) -> dict[str, Value]:
    x = columns.x - numbers(fit, "means") * (columns.names[0] == "(Intercept)")
    beta, variance = np.nan_to_num(numbers(fit, "coefficients")), shaped(fit.get("var"))
    parts = {
        "fit": [x[:, at] @ beta[at] for at in columns.assign.values()],
        "se.fit": [
            np.sqrt((x[:, at] @ variance[np.ix_(at, at)] * x[:, at]).sum(axis=1))
            for at in columns.assign.values()
        ],
    }
    tables = {
        name: invoke(
            "[",
            matrix(np.array(each).T, row_labels(rows.frame), list(columns.assign)),
            MISSING,
            chosen or MISSING,
            drop=False,
        )
        for name, each in parts.items()
    }
    return tables


def _best_locations(y: Censored, scale: Array) -> Array:
    """Where each value alone would put the location."""
    if y.errors is not ERRORS["extreme"]:
        return y.middle()
    width = np.where(y.kind == INTERVAL, (y.end - y.value) / scale, 1)
    return y.value - np.log(width / np.expm1(width)) * (y.kind == INTERVAL)


@builtin(
    """predict.survreg(object, newdata, type = c("response", "link", "lp", "linear", "terms",
    "quantile", "uquantile"), se.fit = FALSE, terms = NULL, p = c(0.1, 0.9), na.action = na.pass, ...)"""
)
def predict_survreg(
    x: Value,
    newdata: Value = None,
    kind: Choice = "response",
    se_fit: bool = False,
    terms: Value = None,
    p: Value = None,
    na_action: Value = "na.pass",
    _dots: Ignored = None,
) -> Value:
    """Predict the linear predictor, its value as a time, or the quantiles `p` of the time."""
    fit = fit_of_class(x, "survreg")
    rows = (
        SurvivalFrame.of_fit(fit)
        if newdata is None
        else SurvivalFrame.of_new_data(fit, newdata, na_action=na_action)
    )
    law, columns = (
        law_of(fit.get("dist"), fit.get("parms")),
        rows.columns(fit.get("contrasts"), intercept=True),
    )
    design, variance, index = columns.x, shaped(fit.get("var")), _scale_index(fit, rows)
    omitted = fit.get("na.action") if newdata is None else attr(rows.frame, "na.action")
    if kind == "terms":
        tables = {
            name: padded(omitted, each)
            for name, each in _by_term(fit, rows, columns, terms).items()
        }
        return record(tables) if se_fit else tables["fit"]
    shifts = np.zeros((rows.rows, 1))
    if kind.endswith("quantile"):
        shares = np.array([0.1, 0.9]) if p is None else as_doubles(p)
        shifts = np.outer(numbers(fit, "scale")[index], law.errors.quantile(shares))
    value = (design @ np.nan_to_num(numbers(fit, "coefficients")) + rows.offset)[:, None] + shifts
    own_scale = index[:, None] == np.arange(len(variance) - design.shape[1])
    slopes = [np.hstack([design, own_scale * shift[:, None]]) for shift in shifts.T]
    error = np.sqrt(np.column_stack([(each @ variance * each).sum(axis=1) for each in slopes]))
    if kind in ("response", "quantile"):
        value = law.to_time(value)
        error = error / law.slope(value)

    def labelled(table: Array) -> Value:
        named = table.shape[1] == 1 and (newdata is not None or se_fit)
        result = double(table, names=row_labels(rows.frame)) if named else invoke("drop", table)
        return padded(omitted, box(result))

    return (
        record({"fit": labelled(value), "se.fit": labelled(error)}) if se_fit else labelled(value)
    )


@builtin(
    """residuals.survreg(object, type = c("response", "deviance", "dfbeta", "dfbetas", "working",
    "ldcase", "ldresp", "ldshape", "matrix"), rsigma = TRUE, collapse = FALSE, weighted = FALSE, ...)"""
)
def survreg_residuals(
    x: Value, kind: Choice, _with_scale: Unsupported, groups: Value, weighted: bool, _dots: Ignored
) -> Value:
    """Give residuals of a parametric fit, or each row's influence on it ("dfbeta", "ldcase"...)."""
    fit = fit_of_class(x, "survreg")
    rows, law = SurvivalFrame.of_fit(fit), law_of(fit.get("dist"), fit.get("parms"))
    y, eta, index = _response(rows, law), numbers(fit, "linear.predictors"), _scale_index(fit, rows)
    scale, variance = numbers(fit, "scale")[index], shaped(fit.get("naive.var") or fit.get("var"))
    parts, centre, names = y.derivatives(eta, scale), _best_locations(y, scale), None
    g, dg, ddg, ds, dds, dsg = parts
    if kind == "matrix":
        values, names = parts.T, ["g", "dg", "ddg", "ds", "dds", "dsg"]
    elif kind == "response":
        values = law.to_time(centre) - law.to_time(eta)
    elif kind == "working":
        values = -dg / ddg
    elif kind == "deviance":
        best = y.derivatives(centre, scale)[0] * np.isin(y.kind, (EXACT, INTERVAL))
        values = np.sign(-dg / ddg) * np.sqrt(2 * (best - g).clip(0))
    else:
        design = rows.columns(fit.get("contrasts"), intercept=True).x
        by_location, by_scale = {"ldresp": (ddg * scale, dsg * scale), "ldshape": (dsg, dds)}.get(
            kind, (dg, ds)
        )
        own_scale = _scale_columns(rows, len(variance) - design.shape[1], index)
        scores = np.hstack([design * by_location[:, None], own_scale * by_scale[:, None]])
        values = scores @ variance / np.sqrt(np.diag(variance)) ** (kind == "dfbetas")
        if kind.startswith("ld"):
            values = (values * scores).sum(axis=1)
    values, labels = (values.T * rows.weights**weighted).T, row_labels(rows.frame)
    result = matrix(values, labels, names) if values.ndim == 2 else double(values, names=labels)
    omitted = fit.get("na.action")
    return collapsed(result, groups, omitted) if length(groups) > 1 else padded(omitted, result)
