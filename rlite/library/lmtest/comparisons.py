"""Tests of coefficients and of nested fits, with any covariance matrix."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    apply_function,
    builtin,
    catching,
    evaluate,
    generic,
    invoke,
)
from rlite.library.lme4.components import fixed_effects
from rlite.library.stats.models.anova import comparable, numbered_models
from rlite.library.stats.models.formulas import term_labels
from rlite.library.stats.models.generics import chosen_parameters, interval_labels
from rlite.library.stats.models.reports import anova_table, coefficient_table
from rlite.library.stats.models.wald import Estimates, wald_columns
from rlite.syntax import parse_one
from rlite.toolkit.wording import call_text, numbered, write
from rlite.values import (
    MISSING,
    NA_REAL,
    Call,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    character,
    dimnames_of,
    double,
    inherits,
    is_character,
    is_numeric,
    length,
    match_choice,
    matrix,
    names_attr,
    row_count,
    shaped,
    with_attrs,
)


def _cases(fit: Value) -> Value:
    failed, count = catching(lambda: invoke("nobs", fit), "error")
    return count if failed is None else row_count(invoke("residuals", fit))


generic(
    "coeftest(x, vcov. = NULL, df = NULL, ...)",
    "Test each coefficient of a fit, with its own covariance matrix or with `vcov.`.",
)


def _all_coefficients(fit: Value) -> Value:
    """As one vector, with the log of the scale that `survreg` has estimated."""
    own = fixed_effects(fit) if inherits(fit, "lme", "lmerMod", "glmerMod") else invoke("coef", fit)
    if inherits(fit, "multinom"):
        return double(as_doubles(invoke("t", own)), names=invoke("rownames", invoke("vcov", fit)))
    if not inherits(fit, "mlm", "survreg"):
        return own
    names = invoke("rownames", invoke("vcov", fit))
    scales = np.log(as_doubles(invoke("[[", fit, "scale")))
    return double(np.r_[as_doubles(own), scales][: length(names)], names=names)


@builtin("coeftest.default(x, vcov. = NULL, df = NULL, ..., save = FALSE)", needs="!is.null(x)")
def coeftest(fit: Value, covariance: Value, df: Value, dots: LazyDots, save: bool = False) -> Any:
    """Test each coefficient. `vcov.` is a covariance matrix or a function such as `vcovHC`.

    > round(lmtest::coeftest(lm(dist ~ speed, cars))["speed", "t value"], 3)
    [1] 9.464
    """
    coefficients = _all_coefficients(fit)
    estimates = Estimates.of(fit, covariance, dots, None if inherits(fit, "aov") else coefficients)
    if df is None:
        df = math.inf if inherits(fit, "glm", "survreg") else invoke("df.residual", fit) or 0.0
    finite = as_number(df) if 0 < as_number(df) < math.inf else None
    listed = estimates.known if length(coefficients) == len(estimates.known) else slice(None)
    errors = np.full(length(coefficients), NA_REAL)
    errors[listed] = np.sqrt(np.diagonal(estimates.covariance))
    table = coefficient_table(as_doubles(coefficients), errors, names_attr(coefficients), finite)
    notes = {
        "class": "coeftest",
        "method": f"{'t' if finite else 'z'} test of coefficients",
        "df": df,
    }
    if inherits(fit, "lm", "polr", "nls") and not inherits(fit, "mlm"):
        notes |= {"nobs": _cases(fit), "logLik": invoke("logLik", fit)}
    return with_attrs(table, {**attrs_of(table), **notes, **({"object": fit} if save else {})})


@builtin("print.coeftest(x, ...)")
def print_coeftest(x: Value, dots: LazyDots) -> Invisible:
    """Print a table of coefficient tests."""
    write(f"\n{as_string(attr(x, 'method'))}:\n\n")
    invoke("printCoefmat", x, dots)
    write("\n")
    return Invisible(x)


@builtin("nobs.coeftest(object, ...)")
@builtin("logLik.coeftest(object, ...)")
@builtin("df.residual.coeftest(object, ...)")
def noted(context: Context, table: Value, _dots: Ignored) -> Value:
    """What the table notes of the fit that it was made from."""
    return attr(table, context.generic.partition(".")[0])


@builtin("coef.coeftest(object, ...)")
def estimates_of(table: Value, _dots: Ignored) -> Value:
    """The first column of the table."""
    return double(shaped(table)[:, 0], names=dimnames_of(table)[0])


@builtin("confint.coeftest(object, parm = NULL, level = 0.95, ...)")
def confint_coeftest(table: Any, chosen: Value, level: float, _dots: Ignored = None) -> Value:
    """Compute the confidence intervals that go with a table of coefficient tests."""
    picked, at = chosen_parameters(dimnames_of(table)[0], MISSING if chosen is None else chosen)  # type: ignore[arg-type]
    reach = invoke(
        "qt", np.array([1 - level, 1 + level]) / 2, as_number(attr(table, "df")) or math.inf
    )
    cells = shaped(table)[at]
    return matrix(cells[:, :1] + cells[:, 1:2] * as_doubles(reach), picked, interval_labels(level))


@builtin("coefci(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...)")
def coefci(
    fit: Value, chosen: Value, level: float, covariance: Value, df: Value, dots: LazyDots
) -> Value:
    """Compute Wald confidence intervals, with any covariance matrix."""
    return confint_coeftest(coeftest(fit, covariance, df, dots), chosen, level)


def _changed(context: Context, fit: List, change: Value) -> Value:
    """Another fit, or `fit` under an updating formula or without some terms."""
    if isinstance(change, List):
        return change
    if is_numeric(change):
        labels = term_labels(invoke("terms", fit))
        change = character([labels[at - 1] for at in as_integers(change)])
    if is_character(change):
        change = " - ".join([". ~ .", *as_strings(change)])
    return apply_function("update", [fit, change], env=context.env)


def _sequence(context: Context, fit: List, dots: Dots) -> list[List]:
    fits: list[Any] = [fit]
    for change in dots.values or [invoke("as.formula", ". ~ 1")]:
        fits.append(_changed(context, fits[-1], change))
    if len({as_number(_cases(each)) for each in fits}) > 1:
        raise RError("models were not all fitted to the same size of dataset")
    return comparable(fits)


def _table(title: str, fits: list[List], name: Function | None, columns: dict[str, Any]) -> Value:
    labels = [
        as_string(invoke(name, fit))
        if name
        else call_text(with_attrs(invoke("formula", fit), None))
        for fit in fits
    ]
    return anova_table(columns, numbered(len(fits)), [f"{title}\n", numbered_models(labels)])


generic("lrtest(object, ...)", "Compare nested fits by their likelihoods.")
generic("waldtest(object, ...)", "Compare nested fits by Wald tests.")


@builtin("lrtest.default(object, ..., name = NULL)")
def lrtest(context: Context, fit: List, dots: Dots, name: Function | None) -> Value:
    """Compare nested fits by their likelihoods. `...` holds fits, formulas or terms to drop."""
    fits = _sequence(context, fit, dots)
    likelihoods = [invoke("logLik", each) for each in fits]
    counts = np.array([as_number(attr(each, "df")) for each in likelihoods])
    values = np.array([as_number(each) for each in likelihoods])
    df, statistics = np.diff(counts, prepend=np.nan), 2 * np.abs(np.diff(values, prepend=np.nan))
    columns = {"#Df": counts, "LogLik": values, "Df": df}
    return _table(
        "Likelihood ratio test", fits, name, columns | wald_columns("Chisq", statistics, df, None)
    )


@builtin("waldtest.default(object, ..., vcov = NULL, test = NULL, name = NULL)")
def waldtest(
    context: Context, fit: List, dots: Dots, covariance: Value, test: Value, name: Function | None
) -> Value:
    """Compare nested fits by Wald tests, with any covariance matrix of the larger one."""
    fits = _sequence(context, fit, dots)
    test = match_choice(test, ("F", "Chisq") if inherits(fit, "lm") else ("Chisq", "F"))
    if len(fits) > 2 and not isinstance(covariance, Function | None):
        raise RError("to compare more than 2 models `vcov' needs to be a function")
    left = np.array([as_number(invoke("df.residual", each)) for each in fits])
    df, statistics = -np.diff(left, prepend=np.nan), [math.nan]
    for at, change in enumerate(df[1:]):
        small, large = fits[at : at + 2] if change > 0 else fits[at : at + 2][::-1]
        estimates, shared = Estimates.of(large, covariance), Estimates.of(small).names
        if not set(shared) <= set(estimates.names):
            raise RError("nesting of models cannot be determined")
        statistics.append(estimates.statistic_for(~np.isin(estimates.names, shared)))
    tests = wald_columns(test, statistics, df, np.minimum(left, np.roll(left, 1)))
    return _table("Wald test", fits, name, {"Res.Df": left, "Df": df, **tests})


@builtin("lrtest.formula(object, ..., data = list())")
@builtin("waldtest.formula(object, ..., data = list())")
def compare_formulas(context: Context, formula: Call, dots: LazyDots, data: Promise) -> Value:
    """Fit the formula by `lm`, and compare that fit with the others."""
    fit = evaluate(Call(Symbol("lm"), [formula, data.expr], ["formula", "data"]), context.env)
    return evaluate(
        Call(
            parse_one(f"lmtest::{context.generic.partition('.')[0]}"),
            [fit, *dots.exprs],
            [None, *dots.names],
        ),
        context.env,
    )
