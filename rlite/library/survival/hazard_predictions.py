"""What a Cox model predicts, its residuals, and the test of proportional hazards."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Unsupported,
    builtin,
    invoke,
)
from rlite.library.stats.models.generics import padded
from rlite.library.stats.p_values import upper_tail
from rlite.library.survival.hazards import FittedCox, by_cluster
from rlite.library.survival.models import SurvivalFrame, marked
from rlite.numerics.survival.cox import generalised_inverse
from rlite.toolkit.fields import numbers, with_fields, without_nulls
from rlite.toolkit.fit_checks import fit_of_class
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Function,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_string,
    as_strings,
    attr,
    dimnames_of,
    double,
    is_character,
    is_logical,
    length,
    matrix,
    record,
    row_count,
    row_labels,
    shaped,
    unsupported,
    with_attr,
)


def strata_in_fit(model: FittedCox, rows: SurvivalFrame) -> Array:
    """The zero-based strata of the fit to which these rows belong."""
    if model.source.strata is None:
        return np.zeros(rows.rows, int)
    found = as_integers(invoke("match", rows.strata, attr(model.source.strata, "levels")))
    if (found == NA_INT).any():
        raise RError("New data has a strata not found in the original model")
    return found - 1


def untimed(fit: Value, what: str) -> FittedCox:
    model = FittedCox(fit)
    if marked(model.source.terms, "tt"):
        raise RError(f"{what} is not defined for models with a tt() term")
    return model


def collapsed(values: Value, groups: Value, omitted: Value) -> Value:
    """Sums within groups, of which there is one for each row that was fitted or given."""
    if omitted is not None and length(groups) != row_count(values):
        groups = invoke("[", groups, -as_integers(omitted))
    if length(groups) != row_count(values):
        raise RError("Wrong length for 'collapse'")
    return invoke("drop", invoke("rowsum", values, groups))


def _spread(x: Array, variance: Array) -> Array:
    return (x @ variance * x).sum(axis=-1)


class Baseline:
    """The cumulative hazard at the centre of the columns, and what its variance needs."""

    def __init__(self, model: FittedCox) -> None:
        self.model, at = model, model.likelihood
        self.steps = np.column_stack([at.hazard, at.squares[0], at.hazard_moments()])
        self.table = model.sets.cumulated(self.steps)

    def scaled(self, table: Array, x: Array, offset: Any) -> tuple[Array, Array]:
        """Rows of the table, as the hazard and its standard error for centred columns `x`."""
        risk = np.exp(x @ self.model.beta + offset - self.model.mean_offset)
        spread = table[:, 1] + _spread(table[:, :1] * x - table[:, 2:], self.model.variance)
        return risk * table[:, 0], risk * np.sqrt(spread)

    def until(self, times: Array, strata: Array) -> Array:
        found = np.zeros((len(times), self.table.shape[1]))
        for stratum, span in enumerate(self.model.sets.spans):
            rows = strata == stratum
            passed = np.searchsorted(self.model.sets.times[span], times[rows], "right")
            found[rows] = np.insert(self.table[span], 0, 0, axis=0)[passed]
        return found


@builtin(
    """predict.coxph(object, newdata, type = c("lp", "risk", "expected", "terms", "survival"),
    se.fit = FALSE, na.action = na.pass, terms, collapse, reference = c("strata", "sample", "zero"), ...)"""
)
def predict_coxph(
    fit: Value,
    newdata: Value = None,
    kind: Choice = "lp",
    se_fit: bool = False,
    na_action: Value = "na.pass",
    terms: Value = None,
    groups: Value = None,
    reference: Choice = "strata",
    _dots: Ignored = None,
) -> Value:
    """Predict the log hazard ratio, the ratio, the events expected or the chance of surviving.

    Ratios are against the mean of the stratum or of the sample, or against zero: see `reference`.
    """
    model, timed = untimed(fit, "prediction"), kind in ("expected", "survival")
    rows = (
        model.source
        if newdata is None
        else SurvivalFrame.of_new_data(model.fit, newdata, response=timed, na_action=na_action)
    )
    x = rows.columns(model.fit.get("contrasts")).x - model.means
    labels: Any = row_labels(rows.frame)
    if reference == "zero" and not timed:
        x = x + model.means
    elif reference == "strata" and model.source.strata is not None and kind in ("lp", "risk"):
        own, weights = strata_in_fit(model, model.source), model.source.weights
        means = (
            by_cluster(model.data.x * weights[:, None], own) / np.bincount(own, weights)[:, None]
        )
        x = x - means[strata_in_fit(model, rows)]
    elif newdata is None and kind in ("lp", "risk") and not se_fit:
        labels = None
    if timed:
        baseline, strata = Baseline(model), strata_in_fit(model, rows)
        table = baseline.until(rows.y[:, -2], strata)
        if rows.kind == "counting":
            table -= baseline.until(rows.y[:, 0], strata)
        value, error = baseline.scaled(table, x, rows.offset)
        value, labels = (model.likelihood.expected, labels) if newdata is None else (value, None)
        if kind == "survival":
            value, error = np.exp(-value), error * np.exp(-value)
    elif kind == "terms":
        parts = model.columns.assign.values()
        value = np.column_stack([x[:, at] @ model.beta[at] for at in parts])
        error = np.sqrt(
            np.column_stack([_spread(x[:, at], model.variance[np.ix_(at, at)]) for at in parts])
        )
    else:
        value, error = (
            x @ model.beta
            + rows.offset
            - model.mean_offset
            + (model.frailties if newdata is None else 0),
            np.sqrt(_spread(x, model.variance)),
        )
        if kind == "risk":
            value, error = np.exp(value), error * np.exp(value / 2)

    def labelled(values: Array, power: int = 1) -> Value:
        result = (
            double(values, names=labels)
            if values.ndim == 1
            else matrix(values, labels, list(model.columns.assign))
        )
        if kind == "terms" and terms is not None:
            result = invoke("[", result, MISSING, terms, drop=False)
        omitted = model.fit.get("na.action") if newdata is None else attr(rows.frame, "na.action")
        if length(groups):
            return invoke("^", collapsed(invoke("^", result, power), groups, omitted), 1 / power)
        if kind == "terms" and power == 1:
            result = with_attr(result, "constant", float(model.means @ model.beta))
        return padded(omitted, result)

    return (
        record({"fit": labelled(value), "se.fit": labelled(error, 2)})
        if se_fit
        else labelled(value)
    )


def _deaths_in_order(model: FittedCox) -> Array:
    dead = np.flatnonzero(model.sets.died)
    return dead[np.argsort(model.sets.exit[dead], kind="stable")]


@builtin(
    """residuals.coxph(object, type = c("martingale", "deviance", "score", "schoenfeld", "dfbeta",
    "dfbetas", "scaledsch", "partial"), collapse = FALSE, weighted, na.action, ...)"""
)
def cox_residuals(
    fit: Value,
    kind: Choice = "martingale",
    groups: Value = None,
    weighted: bool | None = None,
    _na_action: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Give residuals of a Cox model: for each row, or for each death if they are Schoenfeld's."""
    model = FittedCox(fit)
    died, labels = model.sets.died, row_labels(model.source.frame)
    if model.data.exact and kind not in ("martingale", "deviance", "partial"):
        raise RError(f"{kind} residuals are not available for the exact method")
    if is_logical(groups) and length(groups) == 1:
        frame = model.source.frame
        groups = (frame.get("(cluster)") or frame.get("(id)")) if as_flag(groups) else None
    names: Any = model.columns.names
    variance = (
        model.variance if model.fit.get("naive.var") is None else shaped(model.fit.get("naive.var"))
    )
    values: Array = died - model.likelihood.expected
    weights = model.source.weights
    if not (kind.startswith("dfbeta") if weighted is None else weighted):
        weights = np.ones(len(died))
    if kind == "deviance":
        if groups is not None:
            unsupported("collapsing deviance residuals")
        values = np.sign(values) * np.sqrt(-2 * (values + np.log(np.where(died, died - values, 1))))
    elif kind == "partial":
        names = list(model.columns.assign)
        parts = [model.data.x[:, at] @ model.beta[at] for at in model.columns.assign.values()]
        values = np.column_stack(parts) + values[:, None]
    elif kind in ("schoenfeld", "scaledsch"):
        dead = _deaths_in_order(model)
        values = (model.likelihood.deviations() * weights[:, None])[dead]
        values = values if kind == "schoenfeld" else values @ variance * len(dead) + model.beta
        return invoke("drop", matrix(values, as_strings(double(model.source.y[dead, -2])), names))
    elif kind != "martingale":
        values = model.likelihood.score_residuals()
        if kind != "score":
            values, names = (
                values @ variance / np.sqrt(np.diag(variance)) ** (kind == "dfbetas"),
                None,
            )
    values = (values.T * weights).T
    result = (
        matrix(values, labels, names) if values.size > len(died) else double(values, names=labels)
    )
    omitted = model.fit.get("na.action")
    return padded(omitted, result) if groups is None else collapsed(result, groups, omitted)


def _transformed_times(model: FittedCox, transform: Value) -> Array:
    times = model.source.y[:, -2].copy()
    if isinstance(transform, Function):
        return as_doubles(invoke(transform, times))
    if as_string(transform) == "km":
        pooled = model.source.risk_sets(None)
        return 1 - pooled.survival_before(*pooled.totals(np.ones(len(times)))[:2])[pooled.exit]
    if as_string(transform) not in ("rank", "log", "identity"):
        raise RError("Unrecognized transform")
    return as_doubles(invoke(as_string(transform), times))


@builtin('cox.zph(fit, transform = "km", terms = TRUE, singledf = FALSE, global = TRUE)')
def cox_zph(
    context: Context,
    fit: Value,
    transform: Value,
    by_term: bool,
    _single: Unsupported,
    overall: bool,
) -> Value:
    """Test whether each term's effect is constant in time, by Grambsch and Therneau's score test."""
    model = untimed(fit, "cox.zph")
    known = np.diag(model.variance) > 0
    if not known.any():
        raise RError("there are no score residuals for a Null model")
    parts = (
        model.columns.assign
        if by_term
        else {name: np.array([at]) for at, name in enumerate(model.columns.names)}
    )
    parts = {name: at[known[at]] for name, at in parts.items() if known[at].any()}
    dead, times, likelihood = (
        _deaths_in_order(model),
        _transformed_times(model, transform),
        model.likelihood,
    )
    trend = np.zeros(model.sets.size)
    trend[model.sets.exit[dead]] = times[dead] - times[dead].mean()
    residuals = likelihood.deviations()[dead]
    score = (model.source.weights * trend[model.sets.exit])[dead] @ residuals
    plain, cross, square = (likelihood.information(trend**power) for power in range(3))
    if penalised := model.fit.get("df") is not None and model.fit.get("frail") is None:
        penalty = generalised_inverse(model.variance) - plain
        plain, square = plain + penalty, square + penalty
    elif len(model.source.penalised()) > (model.fit.get("frail") is not None):
        unsupported("cox.zph() for a frailty together with other penalised terms")
    spread = square - cross @ generalised_inverse(plain) @ cross
    tested = parts | ({"GLOBAL": np.flatnonzero(known)} if overall else {})
    chisq = np.array(
        [
            score[at] @ generalised_inverse(spread[np.ix_(at, at)]) @ score[at]
            for at in tested.values()
        ]
    )
    df = np.array([len(at) for at in tested.values()], float)
    if penalised and by_term:
        df = np.append(numbers(model.fit, "df"), numbers(model.fit, "df").sum())[: len(df)]
    # A term of several columns is shown by its part of the linear predictor, whose slope is one.
    merge, level = np.zeros((len(known), len(parts))), np.ones(len(parts))
    for column, at in enumerate(parts.values()):
        merge[at, column], level[column] = (
            (model.beta[at], 1) if len(at) > 1 else (1, model.beta[at[0]])
        )
    variance, when = (
        generalised_inverse(merge.T @ plain @ merge) * len(dead),
        model.source.y[dead, -2],
    )
    table = np.column_stack([chisq, df, upper_tail("chisq", chisq, df)])
    return record(without_nulls({
        "table": matrix(table, list(tested), ["chisq", "df", "p"]),
        "x": times[dead],
        "time": when,
        "strata": model.source.strata and invoke("[", model.source.strata, dead + 1),
        "y": matrix(residuals @ merge @ variance + level, as_strings(invoke("signif", when, 4)), list(parts)),
        "var": variance,
        "transform": context.label("transform") if isinstance(transform, Function) else transform,
        "call": context.matched_call(),
    }), "cox.zph")  # fmt: skip


@builtin(
    "print.cox.zph(x, digits = max(options()$digits - 4, 3), signif.stars = FALSE, ...)",
    visible=False,
)
def print_cox_zph(x: Value, digits: int, stars: bool, dots: Dots) -> Value:
    """Print the tests of proportional hazards."""
    table = fit_of_class(x, "cox.zph").get("table")
    invoke(
        "printCoefmat",
        table,
        dots,
        digits=digits,
        signif_stars=stars,
        P_values=True,
        has_Pvalue=True,
    )
    return x


@builtin("`[.cox.zph`(x, i)")
def subset_cox_zph(x: Value, i: Value) -> Value:
    """Keep the tests and residuals of some terms."""
    test = fit_of_class(x, "cox.zph")
    at = invoke("match", i, dimnames_of(test.get("y"))[1]) if is_character(i) else i
    parts = {"table": (at, MISSING), "y": (MISSING, at), "var": (at, at)}
    return with_fields(
        test,
        **{name: invoke("[", test.get(name), *index, drop=False) for name, index in parts.items()},
    )
