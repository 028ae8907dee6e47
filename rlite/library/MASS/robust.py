"""Robust regression by M-estimation."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    builtin,
    closure,
    generic,
    invoke,
    library_function,
    match_function,
)
from rlite.library.MASS.resistant import clipped_variance, s_estimate
from rlite.library.stats.models.anova import response_label
from rlite.library.stats.models.design import ModelDesign, design_of
from rlite.library.stats.models.formulas import term_labels
from rlite.library.stats.models.frames import (
    frame_of_call,
    model_offset,
    model_response,
    model_weights,
    predictor_levels,
)
from rlite.library.stats.models.generics import write_omissions
from rlite.library.stats.models.linear import design_of_matrix, linear_fit
from rlite.library.stats.models.reports import anova_table
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    MISSING,
    NA,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_strings,
    attr,
    double,
    extract_member,
    identical,
    integer,
    is_character,
    length,
    logical,
    match_choice,
    matrix,
    names_of,
    record,
    shaped,
    unsupported,
    warn,
)

generic(
    "rlm(x, ...)",
    """Fit a linear model that gives outlying responses less weight, by Huber's rule or `psi`'s.

    > round(coef(MASS::rlm(stack.loss ~ Air.Flow, stackloss)), 2)
    (Intercept)    Air.Flow
         -45.01        1.04
    """,
)


@builtin("psi.huber(u, k = 1.345, deriv = 0)")
def huber(u: Value, k: float, slope: bool) -> Value:
    """Huber's weights for scaled residuals, or with `deriv` the slope of his influence function."""
    size = np.abs(as_doubles(u))
    return logical(size <= k) if slope else double(np.minimum(1, k / size))


@builtin("psi.bisquare(u, c = 4.685, deriv = 0)")
def bisquare(u: Value, limit: float, slope: bool) -> Value:
    """Tukey's weights, which are zero beyond `c`."""
    square = np.minimum((as_doubles(u) / limit) ** 2, 1)
    return double((1 - square) * (1 - (5 if slope else 1) * square))


@builtin("psi.hampel(u, a = 2, b = 4, c = 8, deriv = 0)")
def hampel(u: Value, a: float, b: float, c: float, slope: bool) -> Value:
    """Hampel's weights, whose influence rises to `a`, is level to `b` and falls to zero at `c`."""
    size = np.minimum(np.abs(as_doubles(u)) + 1e-50, c)
    if slope:
        return double(np.select([size <= a, size <= b, size < c], [1, 0, -a / (c - b)], 0))
    return double(np.interp(size, [0, a, b, c], [0, a, a, 0]) / size)


def _huber_scale(residuals: Array, scale: float, df: int, k: float) -> float:
    """One step towards the scale of Huber's second proposal."""
    return math.sqrt(np.minimum(residuals**2, (k * scale) ** 2).sum() / (df * clipped_variance(k)))


def _first_coefficients(given: Value, x: Array, y: Array) -> Array:
    if is_character(given):
        match_choice(given, ("lts",))
        given = invoke(
            "MASS::lqs",
            invoke("as.formula", "y ~ 0 + x"),
            record({"x": matrix(x), "y": y}),
            nsamp=200,
        )
    found = as_doubles(extract_member(given, "coef") if isinstance(given, List) else given)
    if len(found) != x.shape[1]:
        raise RError("'init' must have a value for each coefficient")
    return found


def _estimate(
    context: Context,
    design: ModelDesign,
    response: Value,
    weights: Value,
    offset: Value,
    dots: LazyDots,
) -> dict[str, Any]:
    for name, default in {
        "wt.method": "inv.var",
        "test.vec": "resid",
    }.items():
        if dots.get(name, default) != default:
            unsupported(f"this '{name}' in rlm, only \"{default}\"")
    is_mm = match_choice(dots.get("method", "M"), ("M", "MM")) == "MM"
    usual = library_function("MASS::psi.bisquare" if is_mm else "MASS::psi.huber")
    psi = usual if is_mm else match_function(dots.get("psi", usual), context.env)
    tuning = dots.without(
        "psi",
        "maxit",
        "acc",
        "method",
        "scale.est",
        "init",
        "wt.method",
        "test.vec",
        "k2",
        "model",
        "x.ret",
        "y.ret",
    ).evaluated()
    if len(tuning):
        psi = closure(
            "function(u, deriv = 0) do.call(psi, c(list(u, deriv = deriv), tuning))",
            psi=psi,
            tuning=tuning.as_list(),
        )
    prior = np.ones(design.columns.rows) if weights is None else as_doubles(weights)
    y = as_doubles(response) - (0.0 if offset is None else as_doubles(offset))
    start = least_squares(design.columns, y, prior)
    if start.rank < design.columns.width:
        raise RError("'x' is singular: singular fits are not implemented in 'rlm'")
    residuals, changes, w = start.residuals()[:, 0] * np.sqrt(prior), [], np.ones(len(y))
    most, accuracy = as_int(dots.get("maxit", 20)), as_number(dots.get("acc", 1e-4))
    if is_mm:  # start from, and keep the scale of, a fit that outliers cannot spoil
        x, target = design.columns.matrix() * np.sqrt(prior)[:, None], y * np.sqrt(prior)
        residuals = target - x @ (resistant := s_estimate(x, target)).coefficients
    elif not identical(first := dots.get("init", "ls"), "ls"):
        x, target = design.columns.matrix() * np.sqrt(prior)[:, None], y * np.sqrt(prior)
        residuals = target - x @ _first_coefficients(first, x, target)
    by_huber = match_choice(dots.get("scale.est", "MAD"), ("MAD", "Huber", "proposal 2")) != "MAD"
    scale = resistant.criterion if is_mm else np.median(np.abs(residuals)) * 1.4826
    while scale > 0:
        if not is_mm:
            median = np.median(np.abs(residuals)) / 0.6745
            scale = (
                _huber_scale(
                    residuals, scale, len(y) - start.rank, as_number(dots.get("k2", 1.345))
                )
                if by_huber
                else median
            )
        if not scale:
            break
        w, before = as_doubles(invoke(psi, residuals / scale)), residuals
        residuals = least_squares(design.columns, y, prior * w).residuals()[:, 0] * np.sqrt(prior)
        changes.append(np.sqrt(((before - residuals) ** 2).sum() / max(1e-20, before @ before)))
        if changes[-1] <= accuracy or len(changes) == most:
            break
    if not (converged := not scale or changes[-1] <= accuracy):
        warn(f"'rlm' failed to converge in {most} steps")
    return linear_fit(design, response, double(prior * w), offset) | {
        "wresid": double(residuals, names=names_of(response)),
        "df.residual": NA,
        "w": w,
        "s": scale,
        "psi": psi,
        "weights": prior,
        "conv": np.array(changes),
        "converged": converged,
        "x": design.as_matrix(),  # kept whatever x.ret says, as the summary needs it
        **({"y": response} if as_flag(dots.get("y.ret", False)) else {}),
        "call": context.matched_call("rlm"),
    }


@builtin("rlm.formula(formula, data, weights, ..., subset, na.action, contrasts = NULL)")
def fit_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    dots: LazyDots = LazyDots(),
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    contrasts: Value = None,
) -> Value:
    """`psi` is a weight function such as `psi.bisquare`; `maxit` and `acc` say when to stop."""
    frame = frame_of_call(context, formula, data, na_action, ["weights"])
    design, terms = design_of(frame, contrasts), attr(frame, "terms")
    fields = _estimate(
        context,
        design,
        model_response(frame, "numeric"),
        model_weights(frame),
        model_offset(frame),
        dots,
    )
    more = {
        "terms": terms,
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
        "na.action": attr(frame, "na.action"),
        "model": frame if as_flag(dots.get("model", True)) else None,
    }
    return record(fields | without_nulls(more), ["rlm", "lm"])


@builtin(
    "rlm.default(x, y, weights = NULL, ...)",
    needs="is.numeric(x), is.numeric(y), NROW(x) == length(y), length(y) > 0",
)
def fit_matrix(context: Context, x: Value, y: Value, weights: Value, dots: LazyDots) -> Value:
    """Fit to the columns of a matrix. No intercept is added."""
    return record(
        _estimate(context, design_of_matrix(invoke("as.matrix", x)), y, weights, None, dots),
        ["rlm", "lm"],
    )


@builtin("print.rlm(x, ...)")
def print_fit(fit: List, dots: LazyDots) -> Invisible:
    """Print the coefficients and the robust scale of the residuals."""
    steps, rows = length(fit.get("conv")), length(fit.get("residuals"))
    write(f"Call:\n{call_text(fit.get('call'))}\n")
    write(
        f"Converged in {steps} iterations\n"
        if as_flag(fit.get("converged"))
        else f"Ran {steps} iterations without convergence\n"
    )
    write("\nCoefficients:\n")
    invoke("print", fit.get("coefficients"), dots)
    write(
        f"\nDegrees of freedom: {rows} total; {rows - length(fit.get('coefficients'))} residual\n"
    )
    write_omissions(fit)
    write(f"Scale estimate: {formatted(invoke('signif', fit.get('s'), 3))} \n")
    return Invisible(fit)


@builtin('summary.rlm(object, method = c("XtX", "XtWX"), correlation = FALSE, ...)')
def summary(
    fit: List, method: Choice = "XtX", correlation: bool = False, _dots: Ignored = None
) -> List:
    """The coefficients with Huber's standard errors."""
    x, scale, residuals = shaped(fit.get("x")), as_number(fit.get("s")), numbers(fit, "wresid")
    (rows, size), names = x.shape, names_of(fit.get("coefficients"))
    w, slopes = (
        as_doubles(invoke(fit.get("psi"), residuals / scale, deriv=order)) for order in (0, 1)
    )
    correction = 1 + size * slopes.var(ddof=1) / (rows * slopes.mean() ** 2)
    spread = np.sqrt(((residuals * w) ** 2).sum() / (rows - size)) * correction / slopes.mean()
    inverse = least_squares(
        Design.of_matrix(x),
        residuals,
        numbers(fit, "weights") * (w / w.mean() if method == "XtWX" else 1),
    ).inverse
    estimates, errors = numbers(fit, "coefficients"), spread * np.sqrt(np.vecdot(inverse, inverse))
    fields = {
        "call": fit.get("call"),
        "residuals": fit.get("wresid"),
        "coefficients": matrix(
            np.column_stack([estimates, errors, estimates / errors]),
            names,
            ["Value", "Std. Error", "t value"],
        ),
        "sigma": scale,
        "stddev": spread,
        "df": integer([size, rows - size, size]),
        "r.squared": NA,
        "cov.unscaled": matrix(inverse @ inverse.T, names, names),
        "na.action": fit.get("na.action"),
    }
    if correlation:
        fields["correlation"] = invoke("cov2cor", fields["cov.unscaled"])
    return record(without_nulls(fields), "summary.rlm")


@builtin("print.summary.rlm(x, digits = max(3, getOption('digits') - 3), ...)")
def print_summary(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the summary."""
    write(f"\nCall: {call_text(x.get('call'))}\nResiduals:\n")
    quartiles = double(
        as_doubles(invoke("quantile", x.get("residuals"))),
        names=["Min", "1Q", "Median", "3Q", "Max"],
    )
    invoke("print", quartiles, dots, digits=digits)
    write("\nCoefficients:\n")
    invoke(
        "print", invoke("format", invoke("round", x.get("coefficients"), digits)), dots, quote=False
    )
    sigma = formatted(invoke("signif", x.get("sigma"), digits))
    write(f"\nResidual standard error: {sigma} on {x.get('df').data[1]} degrees of freedom\n")
    write_omissions(x)
    write_lower_correlations(x, digits)
    return Invisible(x)


def write_lower_correlations(summary: List, digits: int) -> None:
    if length(table := summary.get("correlation")) > 1:
        below = np.tri(len(cells := shaped(table)), k=-1, dtype=bool)
        texts, names = np.full(cells.shape, "", object), as_strings(invoke("rownames", table))
        texts[below] = as_strings(invoke("format", invoke("round", cells[below], digits)))
        write("\nCorrelation of Coefficients:\n")
        invoke("print", matrix(texts[1:, :-1], names[1:], names[:-1]), quote=False)


@builtin("anova.rlm(object, ...)")
def sequential_squares(fit: List, others: Dots) -> Value:
    """The sums of squares of the last weighted fit. A robust fit has no F tests."""
    if len(others):
        unsupported("comparing robust fits with anova()")
    squares = numbers(fit, "weights") @ numbers(fit, "residuals") ** 2
    effects, owners = (
        numbers(fit, "effects")[: as_int(fit.get("rank"))],
        as_integers(fit.get("assign")),
    )
    df, sums = (np.bincount(owners, each)[1:] for each in (None, effects**2))
    blank = np.full(len(df) + 1, NA_REAL)
    columns = {
        "Df": np.r_[df, NA_REAL],
        "Sum Sq": np.r_[sums, squares],
        "Mean Sq": np.r_[sums / df, NA_REAL],
        "F value": blank,
        "Pr(>F)": blank,
    }
    heading = ["Analysis of Variance Table\n", f"Response: {response_label(fit)}"]
    return anova_table(columns, [*term_labels(fit.get("terms")), "Residuals"], heading)


@builtin("vcov.rlm(object, ...)")
def covariance(fit: List, _dots: Ignored) -> Value:
    """The covariance matrix of the coefficients."""
    found = summary(fit)
    return invoke("*", found.get("cov.unscaled"), as_number(found.get("stddev")) ** 2)


@builtin("predict.rlm(object, newdata = NULL, ...)")
def predict(fit: List, newdata: Value, dots: LazyDots) -> Value:
    """Predict as for a linear model, with the robust scale."""
    plain = linear_fit(
        design_of_matrix(fit.get("x")), numbers(fit, "fitted.values"), fit.get("weights")
    )
    own = record(dict(fit.items()) | {"qr": plain["qr"]}, "lm")
    return invoke("predict.lm", own, dots, newdata=newdata, scale=fit.get("s"))
