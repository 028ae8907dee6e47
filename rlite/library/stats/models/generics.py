"""The generics that every kind of fit shares, and their default methods."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    alias,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.library.base.display.cells import format_number, format_numbers
from rlite.syntax import deparse
from rlite.toolkit.shapes import case_labels
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    NA_CHARACTER,
    NA_REAL,
    Array,
    Character,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_integers,
    as_number,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    dimnames_of,
    double,
    extract,
    extract_member,
    inherits,
    is_character,
    is_matrix,
    length,
    logical,
    names_attr,
    names_of,
    row_count,
    shaped,
    warn,
    with_attr,
)

generic("preplot(object, ...)", "What a plot of a fit would show. Packages supply the methods.")
generic("predict(object, ...)", "Predict from a fit, for its own data or for `newdata`.")
generic(
    "coef(object, ...)",
    """Get the coefficients of a fit, or the coefficient table of its summary.

    > coef(lm(dist ~ speed, cars))
    (Intercept)       speed
     -17.579095    3.932409
    """,
)
alias("coefficients", "coef")
generic("residuals(object, ...)", "Get the residuals of a fit.")
alias("resid", "residuals")
generic("fitted(object, ...)", "Get the fitted values of a fit.")
alias("fitted.values", "fitted")
generic("anova(object, ...)", "Test the terms of a fit in turn, or compare nested fits.")
generic("vcov(object, ...)", "Get the covariance matrix of a fit's coefficients.")
generic("logLik(object, ...)", "Get the log-likelihood of a fit.")
generic("AIC(object, ..., k = 2)", "Compute Akaike's information criterion of one or more fits.")
generic("BIC(object, ...)", "Compute the Bayesian information criterion of one or more fits.")
generic("extractAIC(fit, scale, k = 2, ...)", "Get a fit's degrees of freedom and AIC for `step`.")
generic("nobs(object, ...)", "Count the observations that a fit used.")
generic("deviance(object, ...)", "Get a fit's deviance; for `lm`, the residual sum of squares.")
generic("df.residual(object, ...)", "Get the residual degrees of freedom of a fit.")
generic("sigma(object, ...)", "Get the residual standard deviation of a fit.")
generic("weights(object, ...)", "Get the weights of a fit.")
generic(
    "confint(object, parm, level = 0.95, ...)", "Compute confidence intervals for coefficients."
)
generic("profile(fitted, ...)", "Trace a fit's likelihood as each parameter moves from its best.")
generic("simulate(object, nsim = 1, seed = NULL, ...)", "Draw new responses from a fitted model.")
generic("naresid(omit, x, ...)", "Put NAs into residuals for the rows that `na.exclude` left out.")
generic("napredict(omit, x, ...)", "Put NAs into predictions for the rows `na.exclude` left out.")
generic("naprint(x, ...)", "Say how many rows were left out for missing values.")


def padded(omitted: Value, x: Any) -> Any:
    """A vector or matrix with a row of NAs for each one that `na.exclude` left out."""
    if x is None or omitted is None or not inherits(omitted, "exclude"):
        return x
    x, rows, gaps = box(x), row_count(x), as_integers(omitted) - 1
    present = np.ones(rows + len(gaps), bool)
    present[gaps] = False
    positions = np.where(present, np.cumsum(present) - 1, -1)
    names = case_labels(x)
    if names is not None:
        names = names.take(positions, padded=True)
        names.data[gaps] = names_of(omitted)
    if not is_matrix(x):
        return with_attr(x.take(positions, padded=True), "names", names)
    width = len(x) // rows
    cells = np.where(present, positions + rows * np.arange(width)[:, None], -1).ravel()
    attrs = array_attrs((len(present), width), (names, dimnames_of(x)[1]))
    return x.take(cells, padded=True).with_attrs(attrs)


@builtin("naresid.default(omit, x, ...)")
def naresid_default(omitted: Value, x: Value, _dots: Ignored) -> Value:
    """Pad `x` with NAs if the rows were left out by `na.exclude`."""
    return padded(omitted, x)


alias("napredict.default", "naresid.default")


@builtin("naprint.default(x, ...)")
def omission_note(omitted: Value, _dots: Ignored = None) -> str:
    """Word the number of rows that were left out."""
    count = length(omitted)
    if not inherits(omitted, "omit", "exclude"):
        return ""
    return f"{count} observation{'s' * (count != 1)} deleted due to missingness"


def write_omissions(fit: List) -> None:
    if note := omission_note(fit.get("na.action")):
        write(f"  ({note})\n")


@builtin("coef.default(object, complete = TRUE, ...)")
def coef_default(fit: Value, complete: bool, _dots: Ignored = None) -> Value:
    """Get the `coefficients` element; without the aliased ones unless `complete`."""
    coefficients = extract_member(fit, "coefficients")
    if complete or coefficients is None:
        return coefficients
    known = ~box(coefficients).is_na()
    if is_matrix(coefficients):
        rows = logical(known[: row_count(coefficients)])
        return extract(coefficients, [rows, MISSING], drop=False)
    return extract(coefficients, [logical(known)])


@builtin("residuals.default(object, ...)")
def residuals_default(fit: Value, _dots: Ignored = None) -> Value:
    """Get the `residuals` element."""
    return padded(extract_member(fit, "na.action"), extract_member(fit, "residuals"))


@builtin("fitted.default(object, ...)")
def fitted_default(fit: Value, _dots: Ignored = None) -> Value:
    """Get the `fitted.values` element."""
    values = extract_member(fit, "fitted.values")
    values = extract_member(fit, "fitted") if values is None else values
    return padded(extract_member(fit, "na.action"), values)


@builtin("weights.default(object, ...)")
def weights_default(fit: Value, _dots: Ignored) -> Value:
    """Get the `weights` element."""
    return padded(extract_member(fit, "na.action"), extract_member(fit, "weights"))


@builtin("deviance.default(object, ...)")
def deviance_default(fit: Value, _dots: Ignored) -> Value:
    """Get the `deviance` element."""
    return extract_member(fit, "deviance")


@builtin("df.residual.default(object, ...)")
def df_residual_default(fit: Value, _dots: Ignored) -> Value:
    """Get the `df.residual` element."""
    return extract_member(fit, "df.residual")


@builtin("nobs.default(object, use.fallback = FALSE, ...)")
def nobs_default(fit: Value, use_fallback: bool, _dots: Ignored) -> Value:
    """Get the `nobs` element, or with `use.fallback` count the weights or the residuals."""
    if isinstance(fit, List):
        count = fit.get("nobs", fit.get("n.obs"))
        if count is not None:
            return count
        if use_fallback and fit.get("weights") is not None:
            return int(np.count_nonzero(as_doubles(fit.get("weights"))))
        if use_fallback and fit.get("residuals") is not None:
            return row_count(fit.get("residuals"))
    if not use_fallback:
        raise RError("no 'nobs' method is available")
    warn("no 'nobs' method is available")
    return 0.0


@builtin("sigma.default(object, use.fallback = TRUE, ...)", needs="is.numeric(coef(object))")
def sigma_default(fit: Value, use_fallback: bool, _dots: Ignored) -> Value:
    """The root of the deviance over the residual degrees of freedom."""
    coefficients, deviance = invoke("coef", fit), invoke("deviance", fit)
    estimated = (~box(coefficients).is_na()[: row_count(coefficients)]).sum()
    count = as_number(invoke("nobs", fit, use_fallback=use_fallback))
    return double(np.sqrt(as_doubles(deviance) / (count - estimated)), names=names_attr(deviance))


def log_likelihood(value: float, parameters: float, **counts: Value) -> Value:
    """A `logLik` object; `counts` are its `nobs` and `nall`."""
    return double([value], {**counts, "df": parameters, "class": character(["logLik"])})


@builtin("logLik.logLik(object, ...)")
def log_lik_itself(x: Value, _dots: Ignored) -> Value:
    """Return a log-likelihood as it is."""
    return x


@builtin("nobs.logLik(object, ...)")
def nobs_log_lik(x: Value, _dots: Ignored) -> Value:
    """Get the number of observations behind a log-likelihood."""
    if attr(x, "nobs") is None:
        raise RError('no "nobs" attribute is available')
    return attr(x, "nobs")


def _log_lik_text(x: Value, digits: int) -> str:
    values = ", ".join(format_numbers(as_doubles(x), digits))
    return f"{values} (df={format_number(as_number(attr(x, 'df')), 7)})"


@builtin("as.data.frame.logLik(x, ...)")
def log_lik_frame(x: Value, dots: Dots) -> Value:
    """A log-likelihood as a column of plain numbers."""
    return invoke("as.data.frame", invoke("c", x), dots, nm="c(x)")


@builtin('print.logLik(x, digits = getOption("digits"), ...)')
def print_log_lik(x: Value, digits: int, _dots: Ignored) -> Invisible:
    """Print a log-likelihood with its degrees of freedom."""
    current().write(f"'log Lik.' {_log_lik_text(x, digits)}\n")
    return Invisible(x)


@builtin('str.logLik(object, digits = max(2L, getOption("digits") - 3L), ...)', visible=False)
def str_log_lik(x: Value, digits: int, _dots: Ignored) -> None:
    """Describe a log-likelihood in one line."""
    current().write(f"Class 'logLik' : {_log_lik_text(x, digits)}\n")


def _criterion(context: Context, name: str, fits: list[Value], dots: Dots, k: float | None) -> Any:
    """AIC, or BIC where `k` is None: a number for one fit, a table for several."""
    likelihoods = [invoke("logLik", fit) for fit in fits]
    parameters = np.array([as_number(attr(each, "df")) for each in likelihoods])
    counts = [attr(each, "nobs") for each in likelihoods]
    if k is None:
        counts = [count or invoke("nobs", fit) for count, fit in zip(counts, fits, strict=True)]
    known = [as_number(count) for count in counts if count is not None]
    penalty = np.log(known) if k is None else k
    values = -2 * np.array([as_number(each) for each in likelihoods]) + penalty * parameters
    if len(fits) == 1:
        return values
    if len(set(known)) > 1:
        warn("models are not all fitted to the same number of observations")
    labels = [context.label("object"), *map(deparse, dots.exprs)]
    return data_frame({"df": parameters, name: values}, labels)


@builtin("AIC.default(object, ..., k = 2)")
def aic_default(context: Context, fit: Value, dots: Dots, k: float) -> Value:
    """Minus twice the log-likelihood, plus `k` for each parameter."""
    return _criterion(context, "AIC", [fit, *dots.values], dots, k)


@builtin("BIC.default(object, ...)")
def bic_default(context: Context, fit: Value, dots: Dots) -> Value:
    """Minus twice the log-likelihood, plus log(n) for each parameter."""
    return _criterion(context, "BIC", [fit, *dots.values], dots, None)


@functools.lru_cache(16)
def interval_labels(level: float) -> tuple[str, ...]:
    """Such as "2.5 %" and "97.5 %"."""
    tails = 100 * np.array([(1 - level) / 2, (1 + level) / 2])
    texts = invoke("format", tails, trim=True, scientific=False, digits=3, decimal_mark=".")
    return tuple(f"{text} %" for text in as_strings(texts))


def chosen_parameters(names: Character, chosen: Value) -> tuple[list[Any], Array]:
    """The names that `parm` selects, and their positions (-1 for an unknown one)."""
    if chosen is not MISSING:
        picked = as_strings(chosen if is_character(chosen) else extract(names, [chosen]))
    else:
        picked = as_strings(names)
    known = {name: at for at, name in reversed(list(enumerate(as_strings(names))))}
    return picked, np.array([known.get(name, -1) for name in picked], np.intp)


def wald_intervals(fit: Value, chosen: Value, level: float, df: float = math.inf) -> Value:
    """Estimates plus and minus a t (or normal) quantile times their standard errors."""
    covariance, estimates = invoke("vcov", fit), invoke("coef", fit)
    if (own := names_attr(estimates)) and length(dimnames_of(covariance)[0]) > length(own):
        covariance = invoke("[", covariance, own, own, drop=False)  # polr's has thresholds too
    names = dimnames_of(covariance)[0] or own
    names = names or NA_CHARACTER.take(np.zeros(length(estimates), np.intp))
    variances, centres = shaped(covariance).diagonal().tolist(), as_doubles(estimates).tolist()
    errors = [
        math.sqrt(each) if each >= 0 else each if each != each else math.nan for each in variances
    ]
    if chosen is not MISSING:
        picked, places = chosen_parameters(names, chosen)
        names = character(picked)
        errors, centres = ([(*x, NA_REAL)[at] for at in places] for x in (errors, centres))
    pairs = list(zip(centres, errors, strict=False))
    tails = double([(1 - level) / 2, 1 - (1 - level) / 2])
    reaches = as_doubles(invoke("qt", tails, float(df))).tolist()
    bounds = [centre + error * reach for reach in reaches for centre, error in pairs]
    return double(bounds, array_attrs((len(pairs), 2), (names, interval_labels(level))))


@builtin("confint.default(object, parm, level = 0.95, ...)")
def confint_default(
    fit: Value, chosen: Value = MISSING, level: float = 0.95, _dots: Ignored = None
) -> Value:
    """Compute confidence intervals from the normal approximation."""
    return wald_intervals(fit, chosen, level)
