"""Predictions from linear and generalised linear fits, with their standard errors and intervals."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Ignored, Unsupported, builtin, evaluate, invoke
from rlite.library.base.language.evaluation import evaluation_env
from rlite.library.stats.models.decomposition import solution_of
from rlite.library.stats.models.design import ModelDesign, design_for_prediction, design_of_fit
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import environment_of, has_intercept, term_labels
from rlite.library.stats.models.frames import model_offset
from rlite.library.stats.models.generalized_methods import dispersion_of
from rlite.library.stats.models.generics import padded
from rlite.library.stats.models.linear_methods import residual_df, residual_squares
from rlite.numerics.least_squares import leverages, predictions
from rlite.toolkit.fields import numbers
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    attr,
    attrs_of,
    box,
    dimnames_of,
    double,
    extract,
    inherits,
    integer,
    matrix,
    record,
    recycled,
    row_count,
    shaped,
    warn,
    with_attr,
)
from rlite.values.short.reading import holds_na

_DEFICIENT = "prediction from rank-deficient fit"


class _Cases(NamedTuple):
    """The rows to predict for."""

    design: ModelDesign
    offset: Array | float
    omitted: Value  # the fit's `na.action`, where these are its own rows
    is_new: bool


def _cases(fit: List, newdata: Value, na_action: Value) -> _Cases:
    if newdata is None:
        offset = numbers(fit, "offset")
        return _Cases(
            design_of_fit(fit), 0.0 if offset is None else offset, fit.get("na.action"), False
        )
    frame, design = design_for_prediction(fit, newdata, na_action)
    offset, call = model_offset(frame), fit.get("call")
    total: Any = 0.0 if offset is None else as_doubles(offset)
    if isinstance(call, Call) and "offset" in call.names:
        env = environment_of(fit.get("terms"))
        given = evaluate(call.arg("offset"), evaluation_env(newdata, env, env))
        if given is not None:  # R's own `+`, which warns of lengths that do not fit
            start = double(np.zeros(row_count(frame)) + total)
            total = as_doubles(invoke("+", start, double(as_doubles(given))))
    return _Cases(design, total, None, True)


def _known_coefficients(fit: List) -> Array:
    estimates = box(fit.get("coefficients"))
    cells = shaped(estimates)
    return np.where(np.isnan(cells), 0.0, cells) if holds_na(estimates) else cells


def _not_estimable(fit: List, design: ModelDesign, tolerance: float) -> Array:
    """Which rows lie outside the space that the fitted rows span."""
    solution = solution_of(fit)
    rank, width = solution.rank, len(solution.pivot)
    x = design.columns.matrix()[:, solution.pivot]
    if 2 * rank < width:  # the smaller of the two spaces is the quicker to find
        spanned = np.linalg.qr(solution.triangle.T)[0]
        outside = np.linalg.norm(x - x @ spanned @ spanned.T, axis=1)
    else:
        null = np.vstack([-solution.inverse @ solution.triangle[:, rank:], np.eye(width - rank)])
        outside = np.linalg.norm(x @ np.linalg.qr(null)[0], axis=1)
    return np.flatnonzero((tolerance * np.linalg.norm(x, axis=1) <= outside) & (outside > 0))


def _means(fit: List, cases: _Cases, deficient: str, tolerance: float) -> Any:
    design, coefficients = cases.design, _known_coefficients(fit)
    means = predictions(design.columns, coefficients)
    if isinstance(cases.offset, np.ndarray):
        if len(cases.offset) > len(means) > 0:
            return double(recycled(means, len(cases.offset)) + cases.offset)
        means = means + cases.offset
    attrs: dict[str, Value] = {"names": design.row_names} if len(means) else {}
    if cases.is_new and as_int(fit.get("rank")) < len(coefficients):
        if deficient == "simple":
            warn(f'{_DEFICIENT}; consider predict(., rankdeficient="NA")')
        elif len(doubtful := _not_estimable(fit, design, tolerance)):
            if deficient.startswith("NA"):
                means[doubtful] = NA_REAL
            else:
                attrs["non-estim"] = integer(doubtful + 1, names=design.row_names.take(doubtful))
            if deficient == "warnif":
                warn(f'{_DEFICIENT}; attr(*, "non-estim") has doubtful cases')
            elif deficient == "NAwarn":
                warn(f"{_DEFICIENT}: NAs produced for non-estimable cases")
    return double(means, attrs)


def _unit_variances(fit: List, cases: _Cases) -> Array:
    design = cases.design
    if np.size(cases.offset) > design.columns.rows > 0:
        raise RError(
            f"the offset has {np.size(cases.offset)} values, but 'newdata' has "
            f"{design.columns.rows} rows"
        )
    if not as_int(fit.get("rank")):
        return np.zeros(design.columns.rows)
    solution = solution_of(fit)
    return leverages(design.columns, solution.kept, solution.inverse)


def _by_term(fit: List, cases: _Cases, chosen: Value, with_errors: bool) -> tuple[Any, Array]:
    """Each term's centred share of the prediction, and its variance for a unit dispersion."""
    terms, design = fit.get("terms"), cases.design
    labels, coefficients = term_labels(terms), _known_coefficients(fit)
    x, constant = design.columns.matrix(), 0.0
    if has_intercept(terms):
        centre = (design_of_fit(fit).columns.matrix() if cases.is_new else x).mean(axis=0)
        x, constant = x - centre, float(centre @ coefficients)
    spread = np.zeros((len(coefficients), as_int(fit.get("rank"))))
    if with_errors and spread.size:
        spread[solution_of(fit).kept] = solution_of(fit).inverse
    numbered = integer(range(1, len(labels) + 1), names=labels)
    wanted = as_integers(numbered if chosen is None else extract(numbered, [chosen]))
    if (wanted < 0).any():
        raise RError("subscript out of bounds")
    shares, variances = np.zeros((2, len(x), len(wanted)))
    for at, number in enumerate(wanted):
        own = design.assign.data == number
        shares[:, at] = x[:, own] @ coefficients[own]
        if with_errors:
            variances[:, at] = ((x[:, own] @ spread[own]) ** 2).sum(axis=1)
    table = matrix(shares, design.row_names, [labels[number - 1] for number in wanted])
    return with_attr(table, "constant", constant), variances


def _future_variance(fit: List, newdata: Value, variance: float, weights: Value) -> Array | float:
    if weights is MISSING:
        if fit.get("weights") is None:
            return variance
        if newdata is not None:
            warn("Assuming constant prediction variance even though model fit is weighted\n")
            return variance
        warn("assuming prediction variance inversely proportional to weights used for fitting\n")
        weights = fit.get("weights")
    elif inherits(weights, "formula") and isinstance(weights, Call):
        if len(weights.args) != 1:
            raise RError("'weights' as formula should be one-sided")
        env = environment_of(weights)
        data = newdata or invoke("model.frame", fit)
        weights = evaluate(weights.args[0], evaluation_env(data, env, env))
    return variance / as_doubles(weights)


def _pad(cases: _Cases, x: Any) -> Any:
    result = padded(cases.omitted, x)
    return result if result is x else with_attr(result, "constant", attr(x, "constant"))


@builtin(
    """predict.lm(object, newdata, se.fit = FALSE, scale = NULL, df = Inf,
    interval = c("none", "confidence", "prediction"), level = 0.95, type = c("response", "terms"),
    terms = NULL, na.action = na.pass, pred.var = res.var/weights, weights = 1,
    rankdeficient = c("warnif", "simple", "non-estim", "NA", "NAwarn"), tol = 1e-6,
    verbose = FALSE, ...)"""
)
def predict_lm(
    fit: List,
    newdata: Value = None,
    with_errors: bool = False,
    scale: float | None = None,
    df: Value = math.inf,
    interval: Choice = "none",
    level: float = 0.95,
    kind: Choice = "response",
    terms: Value = None,
    na_action: Value = "na.pass",
    future_variance: Value = MISSING,
    weights: Value = MISSING,
    deficient: Choice = "warnif",
    tolerance: float = 1e-6,
    _verbose: Unsupported = None,
    _dots: Ignored = None,
) -> Any:
    """Predict from a linear fit, with standard errors or with confidence or prediction intervals.

    > predict(lm(dist ~ speed, cars), data.frame(speed = 10), interval = "confidence")
           fit      lwr      upr
    1 21.74499 15.46192 28.02807
    """
    cases = _cases(fit, newdata, na_action)
    needs_errors = with_errors or interval != "none"
    if kind == "terms":
        means, spread = _by_term(fit, cases, terms, needs_errors)
    else:
        means = _means(fit, cases, deficient, tolerance)
    if not needs_errors:
        return _pad(cases, means)
    if scale is None:
        df = residual_df(fit)
    variance = scale**2 if scale is not None else residual_squares(fit) / df if df else math.nan  # type: ignore[operator]
    spread = variance * (spread if kind == "terms" else _unit_variances(fit, cases))
    has_rows = cases.is_new and min(len(spread), as_int(fit.get("rank"))) > 1  # R drops to a vector
    named = has_rows or kind == "terms" or (not cases.is_new and fit.get("weights") is not None)
    shape = {
        name: value
        for name, value in attrs_of(means).items()
        if name in ("names", "dim", "dimnames")
    }
    fields = {"fit": means, "se.fit": double(np.sqrt(spread), shape if named else None)}
    if interval != "none":
        if interval == "prediction":
            if newdata is None:
                warn("predictions on current data refer to _future_ responses\n")
            if future_variance is MISSING:
                spread = (spread.T + _future_variance(fit, newdata, variance, weights)).T
            else:
                spread = (spread.T + as_doubles(future_variance)).T
        reach = as_doubles(invoke("qt", (1 - level) / 2, df)) * np.sqrt(spread)
        low, high = shaped(means) + reach, shaped(means) - reach
        if kind == "terms":
            attrs = {"constant": attr(means, "constant"), **shape}
            fields |= {"lwr": double(low, attrs), "upr": double(high, attrs)}
        else:
            cells = np.array([means.data, low, high]).T
            fields["fit"] = matrix(cells, cases.design.row_names, ["fit", "lwr", "upr"])
    fields = {name: _pad(cases, value) for name, value in fields.items()}
    if not with_errors and kind != "terms":
        return fields["fit"]
    return record({**fields, "df": df, "residual.scale": math.sqrt(variance)})


@builtin(
    """predict.glm(object, newdata = NULL, type = c("link", "response", "terms"), se.fit = FALSE,
    dispersion = NULL, terms = NULL, na.action = na.pass, ...)"""
)
def predict_glm(
    fit: List,
    newdata: Value,
    kind: Choice,
    with_errors: bool,
    dispersion: float | None,
    terms: Value,
    na_action: Value = "na.pass",
    _dots: Ignored = None,
) -> Value:
    """Predict from a generalised linear fit; `type = "response"` gives probabilities or means.

    > fit <- glm(am ~ wt, binomial, mtcars)
    > unname(predict(fit, data.frame(wt = 3), type = "response"))
    [1] 0.4921156
    """
    if newdata is None and not with_errors and kind != "terms":
        stored = fit.get("linear.predictors" if kind == "link" else "fitted.values")
        return padded(fit.get("na.action"), stored)
    scale = math.sqrt(dispersion or dispersion_of(fit)[0]) if with_errors else 1.0
    linear = "terms" if kind == "terms" else "response"
    result = predict_lm(
        fit, newdata, with_errors, scale, kind=linear, terms=terms, na_action=na_action
    )
    means, errors = result.data[:2] if with_errors else (result, None)
    if kind == "response":
        link = Family(fit.get("family"), needed=("linkinv",)).link
        errors = errors and double(errors.data * np.abs(link.slope(means.data)), means.attrs)
        means = double(
            np.where(np.isnan(means.data), means.data, link.inverse(means.data)), means.attrs
        )
    return (
        record({"fit": means, "se.fit": errors, "residual.scale": scale}) if with_errors else means
    )


@builtin("predict.mlm(object, newdata, se.fit = FALSE, na.action = na.pass, ...)")
def predict_mlm(
    fit: List,
    newdata: Value = None,
    with_errors: bool = False,
    na_action: Value = "na.pass",
    _dots: Ignored = None,
) -> Value:
    """Predict each response of a multivariate linear fit."""
    if newdata is None:
        return fit.get("fitted.values")
    if with_errors:
        raise RError("the 'se.fit' argument is not yet implemented for \"mlm\" objects")
    cases = _cases(fit, newdata, na_action)
    means = predictions(cases.design.columns, _known_coefficients(fit))
    means += np.reshape(cases.offset, (len(means), -1), order="F") if np.ndim(cases.offset) else 0
    return matrix(means, cases.design.row_names, dimnames_of(fit.get("coefficients"))[1])
