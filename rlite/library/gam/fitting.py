"""`gam`, and the smooth terms of its formulas."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Promise, Subscripts, Unsupported, builtin, closure, invoke
from rlite.library.stats.models.design import ModelDesign, design_of
from rlite.library.stats.models.families import Family, as_family
from rlite.library.stats.models.formulas import (
    environment_of,
    has_intercept,
    has_response,
    term_labels,
)
from rlite.library.stats.models.frames import (
    frame_of_call,
    model_offset,
    model_response,
    model_weights,
    predictor_levels,
)
from rlite.library.stats.models.generalized import generalized_fit
from rlite.library.stats.models.linear import NO_DOTS, linear_fit
from rlite.library.stats.smoothing.splines import knot_count
from rlite.numerics.reweighting import Control
from rlite.numerics.smoothing.backfitting import Local, Partial, Smoother, Spline, backfit
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.fit_checks import as_dots, own
from rlite.toolkit.redrawing import second_value
from rlite.toolkit.shapes import columns_of
from rlite.toolkit.wording import call_text, formatted, numbered, write
from rlite.values import (
    MISSING,
    NA_INTEGER,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    attr,
    attrs_of,
    box,
    character,
    data_frame,
    double,
    inherits,
    integer,
    is_factor,
    is_matrix,
    is_numeric,
    matrix,
    record,
    row_labels,
    warn,
    with_attr,
    with_attrs,
    with_class,
)

_REPLACE = "function(frame) gam::na.gam.replace(frame[complete.cases(frame[[1]]), , drop = FALSE])"


@builtin("s(x, df = 4, spar = 1)")
def spline_term(context: Context, x: Value, df: float, spar: float) -> Value:
    """Mark a term of `gam` as a smoothing spline, with `df` degrees of freedom (1 is a line)."""
    if is_factor(x) or not is_numeric(x):
        raise RError("unordered factors cannot be used as smoothing variables")
    if not df >= 1:
        raise RError("df must be at least 1")
    by_spar = context.supplied("spar") and not context.supplied("df")
    return double(
        as_doubles(x), {"spar": spar, "df": 0.0 if by_spar else df, "class": character(["smooth"])}
    )


@builtin("lo(..., span = 0.5, degree = 1)")
def local_term(dots: Dots, span: float, degree: int) -> Value:
    """Mark a term of `gam` as a local regression on one or more variables."""
    if not len(dots) or not all(is_numeric(each) for each in dots):
        raise RError("lo() needs numeric predictors")
    if degree not in (1, 2) or not span > 0:
        raise RError("degrees 1 or 2 are implemented" if span > 0 else "span must be positive")
    x = columns_of(invoke("cbind", dots))
    width = x.shape[1]
    names = [call_text(each) for each in dots.exprs] if width == len(dots) else numbered(width)
    if degree == 2:
        x = np.column_stack([x, *(x[:, i] * x[:, j] for j in range(width) for i in range(j + 1))])
        names = numbered(x.shape[1])
    marks = {
        "span": span,
        "degree": float(degree),
        "ncols": width,
        "class": character(["smooth", "matrix"]),
    }
    return double(x.ravel("F"), attrs_of(matrix(x, None, names)) | marks)


@builtin("`[.smooth`(x, ..., drop = FALSE)")
def subset_smooth(x: Value, index: Subscripts, drop: bool) -> Value:
    """Choose rows of a smooth term, which stays one."""
    marks = {name: attr(x, name) for name in ("spar", "df", "span", "degree", "ncols", "class")}
    chosen = box(invoke("[", with_class(x), *index.values, drop=drop))
    return with_attrs(chosen, attrs_of(chosen) | without_nulls(marks))


def smooth_values(column: Value) -> Array:
    return columns_of(column)[:, : as_int(attr(column, "ncols") or 1)]


def smooth_columns(frame: List) -> dict[str, Value]:
    labels = term_labels(attr(frame, "terms"))
    return {str(name): x for name, x in frame.items() if inherits(x, "smooth") and name in labels}


@builtin("na.gam.replace(frame)")
def replace_missing(frame: List) -> Value:
    """Fill in missing predictors: a number with the mean, a factor with a level "NA".

    Smooths leave such rows out. Rows without a response are dropped.
    """
    terms = attr(frame, "terms")
    if terms is not None and has_response(terms):
        frame = invoke("[", frame, invoke("complete.cases", frame.data[0]), MISSING, drop=False)
    columns = []
    for column in map(box, frame.data):
        if not as_flag(invoke("anyNA", column)):
            columns.append(column)
        elif is_numeric(column):
            x = columns_of(column)
            gaps = np.isnan(x.sum(axis=1))
            filled = double(
                np.where(gaps[:, None], x[~gaps].mean(axis=0), x).ravel("F"), column.attrs
            )
            columns.append(
                with_attr(filled, "NAs", integer(np.flatnonzero(gaps) + 1))
                if inherits(column, "smooth")
                else filled
            )
        else:
            columns.append(invoke("factor", invoke("paste", column)))
    return List(columns, frame.attrs)


def smoother_of(column: Value, best: bool) -> Smoother:
    x = smooth_values(column)
    if attr(column, "NAs") is not None:
        known = ~np.isin(np.arange(len(x)) + 1, as_integers(attr(column, "NAs")))
        return Partial(
            smoother_of(invoke("[", column, known, *[MISSING] * is_matrix(column)), best), known
        )
    if not np.isfinite(x).all():
        raise RError("missing or infinite values in a smooth term")
    if attr(column, "span") is not None:
        local = Local(x, as_number(attr(column, "span")), as_int(attr(column, "degree")))
        if local.fit.neighbours <= 1:
            raise RError("span too small; fewer data values than degrees of freedom")
        return local
    if (count := len(np.unique(x))) < 4:
        raise RError(
            f"A smoothing variable encountered with {count} or less unique values; at least 4 needed"
        )
    rounded = as_doubles(invoke("signif", x[:, 0].copy(), 6))[:, None]
    return Spline(
        rounded, as_number(attr(column, "df")), as_number(attr(column, "spar")), knot_count, best
    )


@builtin(
    "gam.control(epsilon = 1e-07, bf.epsilon = 1e-07, maxit = 30, bf.maxit = 30, trace = FALSE)"
)
def gam_control(
    epsilon: float, inner_epsilon: float, limit: int, inner_limit: int, trace: bool
) -> Value:
    """Say when local scoring stops, and (by the `bf.` arguments) the backfitting inside it."""
    if not (min(limit, inner_limit) >= 1 and epsilon > 0 and inner_epsilon > 0):
        raise RError("the tolerances and the numbers of iterations must be positive")
    return record(
        {
            "epsilon": epsilon,
            "maxit": limit,
            "bf.epsilon": inner_epsilon,
            "bf.maxit": inner_limit,
            "trace": trace,
        }
    )


def _projected(x: Array, solver: Array, y: Array) -> Array:
    return x @ (solver @ y)


def _local_scoring(
    frame: List,
    design: ModelDesign,
    family: Family,
    linear: dict[str, Any],
    control: List,
    first: Value,
) -> dict[str, Any]:
    """The elements in which an additive fit differs from the `linear` one."""
    columns, labels = smooth_columns(frame), row_labels(frame)
    kinds = {"s" if attr(each, "span") is None else "lo" for each in columns.values()}
    method = f"{min(kinds)}.wam" if len(kinds) == 1 else "general.wam"
    if method == "s.wam":  # whose straight parts see the rounded values too
        rounded = [invoke("signif", x, 6) if name in columns else x for name, x in frame.items()]
        design = design_of(List(rounded, frame.attrs))
    smoothers = [smoother_of(each, method == "s.wam") for each in columns.values()]
    given = model_weights(frame)
    start = family.start(
        model_response(frame), np.ones(len(labels)) if given is None else as_doubles(given), {}
    )
    offset = as_doubles(model_offset(frame) or 0.0)
    x = design.columns.matrix()[:, ~np.isnan(linear["coefficients"].data)]
    eta, bends = family.link.link(start.means), np.zeros((len(smoothers), len(x)))
    epsilon, limit, inner_epsilon, inner_limit, trace = map(as_number, control.data)
    if first is not None:
        eta = design.columns.matrix() @ as_doubles(first) + offset
    mu, weights, deviance = family.link.inverse(eta), None, np.inf
    for iteration in range(1, int(limit) + 1):
        slope = family.link.slope(eta)
        z, before = eta - offset + (start.y - mu) / slope, weights
        weights = start.weights * slope**2 / family.distribution.variance(mu)
        if before is None or (before != weights).any():
            to_coefficients = np.linalg.pinv(x * np.sqrt(weights)[:, None], 1e-13) * np.sqrt(
                weights
            )
            for smoother in smoothers:
                smoother.weigh(weights)
        straight, cycles = backfit(
            functools.partial(_projected, x, to_coefficients),
            smoothers,
            z,
            weights,
            bends,
            inner_epsilon,
            int(inner_limit),
        )
        eta = straight + bends.sum(axis=0) + offset
        mu = family.link.inverse(eta)
        previous, deviance = (
            deviance,
            float(family.distribution.deviances(start.y, mu, start.weights).sum()),
        )
        if trace:
            write(f"GAM {method} loop {iteration}: deviance = {formatted(round(deviance, 5))} \n")
        if abs(previous - deviance) < epsilon * (previous + 0.1):
            break
    else:
        warn(f"local scoring convergence not obtained in  {int(limit)}  iterations")
    left, names = z + offset - eta, list(columns)
    freedom = np.array([each.freedom for each in smoothers])
    adjusted = z - bends.sum(axis=0)
    adjusted += straight - _projected(x, to_coefficients, adjusted)  # as before the last smoothing
    fields = linear_fit(design, double(adjusted, names=labels), double(weights))
    unexplained = bends - bends @ to_coefficients.T @ x.T
    return fields | {
        "residuals": double(left, names=labels),
        "fitted.values": double(mu, names=labels),
        "weights": double(weights, names=labels),
        "smooth": matrix(bends.T, labels, names),
        "nl.df": double(freedom, names=names),
        "df.residual": fields["df.residual"] - freedom.sum(),
        "iter": cycles if method == "general.wam" else NA_INTEGER,
        "var": matrix(np.column_stack([each.variances for each in smoothers]), labels, names),
        "additive.predictors": double(eta, names=labels),
        "linear.predictors": double(eta, names=labels),
        "deviance": deviance,
        "aic": family.aic(start.y, start.trials, mu, start.weights, deviance)
        + 2 * (fields["rank"] + freedom.sum()),
        "nl.chisq": double((unexplained**2 + 2 * bends * left) @ weights, names=names),
        "smooth.frame": data_frame(columns, labels),
        "R": None,
    }


@builtin(
    """gam(formula, family = gaussian, data, weights, subset, na.action, start = NULL, etastart,
    mustart, control, model = TRUE, method = "glm.fit", x = FALSE, y = TRUE, ...)"""
)
def gam(
    context: Context,
    formula: Value,
    family: Value = MISSING,
    table: Promise | None = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    start: Value = None,
    _etastart: Unsupported = None,
    _mustart: Unsupported = None,
    control: List | None = None,
    keep_model: bool = True,
    _method: Unsupported = None,
    keep_x: bool = False,
    keep_y: bool = True,
    dots: Dots = NO_DOTS,
) -> Value:
    """Fit a generalised additive model, whose `s()` and `lo()` terms are smooth functions."""
    data = second_value(table)
    chosen = Family(as_family(invoke("gaussian") if family is MISSING else family, context.env))
    settings = invoke(own("gam", "gam.control"), dots if control is None else as_dots(control))
    if na_action is own("gam", "na.gam.replace"):  # which needs to know the response
        na_action = closure(_REPLACE)
    frame = frame_of_call(context, formula, data, na_action, ("weights",))
    terms, design, offset = attr(frame, "terms"), design_of(frame), model_offset(frame)
    fields = generalized_fit(
        design, model_response(frame), chosen, model_weights(frame), offset,
        {"start": start, "etastart": None, "mustart": None},
        Control(as_number(settings.get("epsilon")), as_int(settings.get("maxit"))),
        intercept=has_intercept(terms),
    )  # fmt: skip
    fields |= {"assign": design.assign, "additive.predictors": fields["linear.predictors"]}
    if smooth_columns(frame):
        fields |= _local_scoring(frame, design, chosen, fields, settings, start)
    fields |= {
        "y": fields["y"] if keep_y else None,
        "model": frame if keep_model else None,
        "na.action": attr(frame, "na.action"),
        "x": design.as_matrix() if keep_x else None,
        "call": context.matched_call(),
        "formula": formula,
        "terms": terms,
        "data": data or environment_of(terms),
        "offset": offset,
        "control": settings,
        "method": "glm.fit",
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
    }
    return record(without_nulls(fields), ["Gam", "glm", "lm"])
