"""Ridge regression."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    builtin,
    current,
    invoke,
)
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import has_intercept
from rlite.library.stats.models.frames import frame_of_call, model_offset
from rlite.toolkit.wording import formatted
from rlite.values import (
    MISSING,
    List,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    attr,
    double,
    matrix,
    names_of,
    record,
)


@builtin("lm.ridge(formula, data, subset, na.action, lambda = 0, contrasts = NULL, ...)")
def ridge(
    context: Context,
    formula: Value,
    data: Value = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    penalties: Value = 0.0,
    contrasts: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Fit ridge regressions on scaled predictors, one for each `lambda`; `select` compares them."""
    frame = frame_of_call(context, formula, data, na_action)
    design, intercept = design_of(frame, contrasts), int(has_intercept(attr(frame, "terms")))
    x, names, lambdas = (
        design.columns.matrix()[:, intercept:],
        design.names.data[intercept:],
        as_doubles(penalties),
    )
    y = as_doubles(frame.data[0]) - (
        0.0 if model_offset(frame) is None else as_doubles(model_offset(frame))
    )
    (rows, size), centres, level = x.shape, x.mean(0) * intercept, y.mean() * intercept
    scales, y = np.sqrt(((x - centres) ** 2).mean(0)), y - level
    left, lengths, right = np.linalg.svd((x - centres) / scales, full_matrices=False)
    effects, shrinkage = y @ left, lengths[:, None] ** 2 / (lengths[:, None] ** 2 + lambdas)
    slopes = right.T @ (shrinkage * (effects / lengths)[:, None])
    errors = ((y[:, None] - left @ (shrinkage * effects[:, None])) ** 2).sum(0)
    spread = (size - 2) * ((y - left @ effects) ** 2).sum() / (rows - size - intercept)
    labels = invoke("format", lambdas)
    fields = {
        "coef": matrix(slopes, names, as_strings(labels))
        if len(lambdas) > 1
        else double(slopes, names=names),
        "scales": double(scales, names=names),
        "Inter": intercept,
        "lambda": lambdas,
        "ym": level,
        "xm": double(centres, names=names),
        "GCV": double(errors / (rows - shrinkage.sum(0)) ** 2, names=as_strings(labels)),
        "kHKB": spread / ((effects / lengths) ** 2).sum(),
        "kLW": spread * rows / (effects @ effects),
    }
    return record(fields, "ridgelm")


@builtin("coef.ridgelm(object, ...)")
def ridge_coefficients(fit: List, _dots: Ignored) -> Value:
    """The coefficients on the predictors' own scales, with a row for each `lambda`."""
    scales, names = as_doubles(fit.get("scales")), names_of(fit.get("scales")) or []
    table = as_doubles(fit.get("coef")).reshape(-1, len(scales)) / scales
    if as_int(fit.get("Inter")):
        table, names = (
            np.column_stack([as_number(fit.get("ym")) - table @ as_doubles(fit.get("xm")), table]),
            ["", *names],
        )
    return (
        double(table, names=names)
        if len(table) == 1
        else matrix(table, names_of(fit.get("GCV")), names)
    )


@builtin("print.ridgelm(x, ...)")
def print_ridge(fit: List, dots: LazyDots) -> Invisible:
    """Print the coefficients."""
    invoke("print", ridge_coefficients(fit, None), dots)
    return Invisible(fit)


@builtin("plot.ridgelm(x, ...)", visible=False)
def plot_ridge(fit: List, dots: LazyDots) -> None:
    """Draw the coefficients against `lambda`."""
    invoke("matplot", fit.get("lambda"), invoke("t", fit.get("coef")), dots, type="l")


@builtin("select.ridgelm(obj)", needs="inherits(obj, 'ridgelm')", visible=False)
def suggest_penalties(fit: List) -> None:
    """Two estimates of the best `lambda`, and the one with the least cross-validation error."""
    best = as_doubles(fit.get("lambda"))[as_doubles(fit.get("GCV")).argmin()]
    current().write(
        f"modified HKB estimator is {formatted(fit.get('kHKB'))} \n"
        f"modified L-W estimator is {formatted(fit.get('kLW'))} \n"
        f"smallest value of GCV  at {formatted(best)} \n"
    )
