"""Tests between two linear models of which neither holds the other."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, closure, invoke
from rlite.library.lmtest.diagnostics import Regression
from rlite.library.stats.models.anova import numbered_models
from rlite.library.stats.models.formulas import term_labels, terms_of
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.models.wald import Estimates
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.syntax import deparse
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    RError,
    Value,
    as_number,
    with_attrs,
)


def _rivals(first: Value, second: Value, data: Value) -> tuple[list[Regression], list[Call]]:
    pair = [Regression.of(model, data) for model in (first, second)]
    if not np.array_equal(pair[0].y, pair[1].y):
        raise RError("the models must have the same response and rows")
    return pair, [with_attrs(invoke("formula", model), None) for model in (first, second)]


def _wider(model: Regression, added: Array, covariance: Value) -> tuple[Estimates, float]:
    """The fit with more regressors, and its residual degrees of freedom."""
    fit = invoke(closure("function(x, y) lm(y ~ 0 + x)"), np.c_[model.x, added], model.y)
    return Estimates.of(fit, covariance), as_number(fit.get("df.residual"))


def _added_test(model: Regression, regressor: Array, covariance: Value) -> list[float]:
    """The t test of one more regressor."""
    estimates, df = _wider(model, regressor, covariance)
    if not estimates.known[-1]:
        return [NA_REAL] * 4
    slope, error = estimates.values[-1], np.sqrt(estimates.covariance[-1, -1])
    return [slope, error, slope / error, 2 * upper_tail("t", abs(slope / error), df)[0]]


def _added_table(rows: list[list[float]], labels: list[str], heading: list[str]) -> Value:
    titles = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")
    return anova_table(dict(zip(titles, np.array(rows).T, strict=True)), labels, heading)


@builtin("jtest(formula1, formula2, data = list(), vcov. = NULL)")
def j_test(first: Value, second: Value, data: Value, covariance: Value) -> Value:
    """Davidson and MacKinnon's test of two rival models: does either gain from the other's fit?"""
    pair, formulas = _rivals(first, second, data)
    rows = [
        _added_test(own, other.y - other.fit()[0], covariance) for own, other in (pair, pair[::-1])
    ]
    heading = ["J test\n", numbered_models(list(map(deparse, formulas)))]
    return _added_table(rows, ["M1 + fitted(M2)", "M2 + fitted(M1)"], heading)


@builtin("encomptest(formula1, formula2, data = list(), vcov. = NULL)")
def encompassing_test(first: Value, second: Value, data: Value, covariance: Value) -> Value:
    """Test each of two rival models against the one that has the terms of both."""
    pair, formulas = _rivals(first, second, data)
    tests = []
    for own, other in (pair, pair[::-1]):
        estimates, df = _wider(own, other.x, covariance)
        added = np.flatnonzero(estimates.known) >= own.x.shape[1]
        tests.append((added.sum(), estimates.statistic_for(added) / added.sum()))
    extra, ratios = np.array(tests).T
    terms = dict.fromkeys(label for each in formulas for label in term_labels(terms_of(each)))
    both = f"\nModel E: {deparse(formulas[0].args[0])} ~ {' + '.join(terms)}"
    columns = {
        "Res.Df": [df, df],
        "Df": -extra,
        "F": ratios,
        "Pr(>F)": upper_tail("f", ratios, extra, df),
    }
    heading = ["Encompassing test\n", numbered_models(list(map(deparse, formulas))) + both]
    return anova_table(columns, ["M1 vs. ME", "M2 vs. ME"], heading)


@builtin("coxtest(formula1, formula2, data = list())")
def cox_test(first: Value, second: Value, data: Value) -> Value:
    """Cox's likelihood ratio test of each of two rival models against the other."""
    (pair, formulas), rows = _rivals(first, second, data), []
    for own, other in (pair, pair[::-1]):
        size, missed = len(own.y), Regression(other.x, own.y - own.fit()[0]).fit()[0]
        expected = own.squares() + missed @ missed
        variance = size * own.squares() * Regression(own.x, missed).squares() / expected**2
        rows.append([size / 2 * np.log(other.squares() / expected), np.sqrt(variance)])
    estimates, errors = np.array(rows).T
    columns = {"Estimate": estimates, "Std. Error": errors, "z value": estimates / errors}
    columns["Pr(>|z|)"] = two_sided(estimates / errors, None)
    heading = ["Cox test\n", numbered_models(list(map(deparse, formulas)))]
    return anova_table(columns, ["fitted(M1) ~ M2", "fitted(M2) ~ M1"], heading)


@builtin("petest(formula1, formula2, data = list(), vcov. = NULL)")
def pe_test(first: Value, second: Value, data: Value, covariance: Value) -> Value:
    """MacKinnon, White and Davidson's test of a model of `y` against one of `log(y)`."""
    pair = [Regression.of(model, data) for model in (first, second)]
    texts = [deparse(with_attrs(invoke("formula", model), None)) for model in (first, second)]
    if [text.startswith("log(") for text in texts].count(True) != 1 or len(pair[0].y) != len(
        pair[1].y
    ):
        raise RError("one model must be of a response, and the other of its log")
    step = -1 if texts[0].startswith("log(") else 1
    (plain, logged), (one, two) = pair[::step], ("M1", "M2")[::step]
    levels, logs = (each.y - each.fit()[0] for each in (plain, logged))
    rows = [
        _added_test(plain, np.log(levels) - logs, covariance),
        _added_test(logged, levels - np.exp(logs), covariance),
    ]
    labels = [f"{one} + log(fit({one}))-fit({two})", f"{two} + fit({one})-exp(fit({two}))"]
    return _added_table(rows[::step], labels[::step], ["PE test\n", numbered_models(texts)])
