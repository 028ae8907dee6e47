"""What can be asked of a linear fit: its print, summary, covariance, likelihood and residuals."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, LazyDots, builtin, generic, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.base.display.pvalues import format_p_values
from rlite.library.stats.models.decomposition import assignments, qr_of_fit, solution_of
from rlite.library.stats.models.formulas import has_intercept, term_labels
from rlite.library.stats.models.generics import (
    log_likelihood,
    padded,
    wald_intervals,
    write_omissions,
)
from rlite.library.stats.models.reports import (
    coefficient_table,
    correlations,
    print_coefficients,
    print_correlations,
    print_estimates,
    print_quartiles,
)
from rlite.library.stats.models.variables import has_factor_response
from rlite.library.stats.p_values import upper_tail
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.shapes import case_labels
from rlite.toolkit.wording import call_text, formatted, significant, write
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Character,
    Double,
    List,
    Logical,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_int,
    as_logicals,
    as_number,
    as_string,
    as_strings,
    attrs_of,
    box,
    character,
    deferred,
    dimnames_of,
    double,
    extract,
    inherits,
    integer,
    is_matrix,
    length,
    logical,
    matrix,
    names_attr,
    record,
    row_count,
    shaped,
    warn,
)

_F_NAMES = character(["value", "numdf", "dendf"])

generic("case.names(object, ...)", "Name the observations of a fit.")
generic("variable.names(object, ...)", "Name the coefficients of a fit.")


def residual_df(fit: List) -> int:
    return as_int(fit.get("df.residual"))


def weighted_squares(x: Array, weights: Array | None) -> float:
    return float(x.dot(x if weights is None else x * weights))


def residual_squares(fit: List) -> float:
    return weighted_squares(numbers(fit, "residuals"), numbers(fit, "weights"))


def unscaled_covariance(fit: List) -> tuple[Array, Character | None, Value]:
    """The positions and names of the estimated coefficients, and the inverse of their X'WX."""
    if not as_int(fit.get("rank")):
        return np.empty(0, np.intp), None, matrix(np.empty((0, 0)))
    solution, coefficients = solution_of(fit), fit.get("coefficients")
    names = case_labels(coefficients)
    if names is not None and solution.rank < len(names):
        names = names.take(solution.kept)
    inverse, attrs = solution.inverse, array_attrs((solution.rank,) * 2, (names, names))
    return solution.kept, names, Double(inverse.dot(inverse.T).ravel(), attrs)


def aliased_flags(fit: List) -> Value:
    estimates = box(fit.get("coefficients"))
    names = names_attr(estimates)
    return deferred(
        Logical,
        len(estimates),
        lambda: estimates.is_na().view(np.int8),
        {"names": names} if names else None,
    )


@builtin('print.lm(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_lm(fit: List, digits: int, _dots: Ignored) -> Invisible:
    """Print a linear fit's call and coefficients."""
    write(f"\nCall:\n{call_text(fit.get('call'))}\n\n")
    coefficients = invoke("coef", fit)
    if length(coefficients):
        write("Coefficients:\n")
        print_estimates(coefficients, digits)
    else:
        write("No coefficients\n")
    write("\n")
    return Invisible(fit)


def _explained_variation(fit: List, weights: Array | None, rss: float) -> dict[str, Value]:
    rank, df = as_int(fit.get("rank")), np.float64(residual_df(fit))
    intercept = has_intercept(fit.get("terms"))
    fitted = numbers(fit, "fitted.values")
    if fit.get("offset") is not None:
        fitted = fitted - numbers(fit, "offset")
    mean = (
        np.add.reduce(fitted) / len(fitted) if weights is None else fitted @ weights / weights.sum()
    )
    explained = np.float64(weighted_squares(fitted - mean if intercept else fitted, weights))
    if rank and rss / df < 1e-30 * fitted.dot(fitted) / len(fitted):
        warn("essentially perfect fit: summary may be unreliable")
    if rank <= intercept:
        return {"r.squared": 0.0, "adj.r.squared": 0.0}
    share = explained / (explained + rss)
    statistic = explained / (rank - intercept) / (rss / df)
    return {
        "r.squared": float(share),
        "adj.r.squared": float(1 - (1 - share) * ((df + rank - intercept) / df)),
        "fstatistic": double([statistic, rank - intercept, df], names=_F_NAMES),
    }


@builtin("summary.lm(object, correlation = FALSE, symbolic.cor = FALSE, ...)")
def summary_lm(
    fit: List, correlation: bool = False, symbolic: bool = False, _dots: Ignored = None
) -> List:
    """Summarise a linear fit: standard errors, t tests, R-squared and the overall F test.

    > summary(lm(dist ~ speed, cars))$r.squared
    [1] 0.6510794
    """
    if fit.get("terms") is None:
        raise RError("invalid 'lm' object:  no 'terms' component")
    if not inherits(fit, "lm"):
        warn("calling summary.lm(<fake-lm-object>) ...")
    residuals, weights, df = box(fit.get("residuals")), numbers(fit, "weights"), residual_df(fit)
    rss = weighted_squares(residuals.data, weights)
    if has_factor_response(fit):
        warn("\u2018^\u2019 not meaningful for factors")
        rss = NA_REAL
    variance = rss / df if df else math.nan
    kept, names, unscaled = unscaled_covariance(fit)
    estimates = numbers(fit, "coefficients")
    errors = np.sqrt(as_doubles(unscaled)[:: len(kept) + 1] * variance)
    if weights is not None:
        residuals = double(residuals.data * np.sqrt(weights), residuals.attrs)
    fields = {
        "call": fit.get("call"),
        "terms": fit.get("terms"),
        "weights": fit.get("weights"),
        "residuals": residuals,
        "coefficients": coefficient_table(estimates[kept], errors, names, df),
        "aliased": aliased_flags(fit),
        "sigma": math.sqrt(variance),
        "df": integer([len(kept), df, len(estimates)]),
        **_explained_variation(fit, weights, rss),
        "cov.unscaled": unscaled,
        **(
            {"correlation": correlations(unscaled), "symbolic.cor": symbolic} if correlation else {}
        ),
        "na.action": fit.get("na.action"),
    }
    return record(without_nulls(fields), "summary.lm")


def _general(x: Value, digits: int) -> str:
    return as_string(invoke("formatC", x, digits=digits))


@builtin(
    """print.summary.lm(x, digits = max(3L, getOption("digits") - 3L),
    symbolic.cor = x$symbolic.cor, signif.stars = getOption("show.signif.stars"), ...)"""
)
def print_summary_lm(x: List, digits: int, symbolic: Value, stars: Value, dots: LazyDots) -> Value:
    """Print the summary of a linear fit."""
    weights, (rank, df, _) = numbers(x, "weights"), box(x.get("df")).data.tolist()
    weighted = "Weighted " if weights is not None and np.ptp(weights) else ""
    write(f"\nCall:\n{call_text(x.get('call'))}\n\n{weighted}Residuals:\n")
    if df > 5:
        print_quartiles(x.get("residuals"), digits)
    elif df > 0:
        print_value(x.get("residuals"), dots, digits=digits)
    else:
        write(f"ALL {rank} residuals are 0: no residual degrees of freedom!\n")
    print_coefficients(x, digits, stars, dots)
    sigma = formatted(significant(x.get("sigma"), digits))
    write(f"\nResidual standard error: {sigma} on {df} degrees of freedom\n")
    write_omissions(x)
    if x.get("fstatistic") is not None:
        statistic, first, second = numbers(x, "fstatistic").tolist()
        p_value = format_p_values(upper_tail("f", statistic, first, second), digits)[0]
        write(
            f"Multiple R-squared:  {_general(x.get('r.squared'), digits)},"
            f"\tAdjusted R-squared:  {_general(x.get('adj.r.squared'), digits)} \n"
            f"F-statistic: {_general(statistic, digits)} on {formatted(first)} and "
            f"{formatted(second)} DF,  p-value: {p_value}\n"
        )
    print_correlations(x.get("correlation"), digits, symbolic)
    write("\n")
    return Invisible(x)  # type: ignore[return-value]


@builtin(
    ".vcov.aliased(aliased, vc, complete = TRUE)",
    needs="is.logical(aliased), NROW(vc) == sum(!aliased)",
)
def with_aliased(aliased: Value, covariance: Value, complete: bool) -> Value:
    """Give a covariance matrix a row and a column of NAs for each aliased coefficient."""
    if not complete or row_count(covariance) == length(aliased):
        return covariance
    known = as_logicals(aliased) == 0
    cells = np.full((len(known), len(known)), NA_REAL)
    cells[np.ix_(known, known)] = shaped(covariance)  # type: ignore[arg-type]
    return matrix(cells, names_attr(aliased), names_attr(aliased))


@builtin("vcov.summary.lm(object, complete = TRUE, ...)")
def vcov_summary_lm(summary: List, complete: bool, _dots: Ignored = None) -> Value:
    """Get the covariance matrix of the coefficients from a summary."""
    sigma = as_number(summary.get("sigma"))
    return _scaled(summary.get("cov.unscaled"), sigma, summary.get("aliased"), complete)


def _scaled(unscaled: Any, sigma: float, aliased: Value, complete: bool) -> Value:
    return with_aliased(aliased, double(sigma**2 * unscaled.data, unscaled.attrs), complete)


@builtin("vcov.lm(object, complete = TRUE, ...)")
def vcov_lm(fit: List, complete: bool, _dots: Ignored = None) -> Value:
    """Get the covariance matrix of a linear fit's coefficients."""
    squares = weighted_squares(as_doubles(fit.get("residuals")), numbers(fit, "weights"))
    fitted, df = as_doubles(fit.get("fitted.values")), residual_df(fit)
    if not (df and 1e-20 * fitted.dot(fitted) < squares) or has_factor_response(fit):
        return vcov_summary_lm(summary_lm(fit), complete)  # which has the warnings
    return _scaled(
        unscaled_covariance(fit)[2], math.sqrt(squares / df), aliased_flags(fit), complete
    )


@builtin("confint.lm(object, parm, level = 0.95, ...)")
def confint_lm(
    fit: List, chosen: Value = MISSING, level: float = 0.95, _dots: Ignored = None
) -> Value:
    """Compute t intervals for the coefficients of a linear fit.

    > confint(lm(dist ~ speed, cars), "speed")
             2.5 %   97.5 %
    speed 3.096964 4.767853
    """
    return wald_intervals(fit, chosen, level, as_doubles(fit.get("df.residual"))[0])


@builtin("deviance.lm(object, ...)")
def deviance_lm(fit: List, _dots: Ignored) -> Value:
    """Get the weighted residual sum of squares."""
    return residual_squares(fit)


@builtin("nobs.lm(object, ...)")
def nobs_lm(fit: List, _dots: Ignored = None) -> int:
    """Count the observations with a weight above zero."""
    weights = numbers(fit, "prior.weights" if inherits(fit, "glm") else "weights")
    return row_count(fit.get("residuals")) if weights is None else int(np.count_nonzero(weights))


@builtin("logLik.lm(object, REML = FALSE, ...)")
def log_lik_lm(fit: List, restricted: bool, _dots: Ignored) -> Value:
    """Get the normal log-likelihood of a linear fit, or the restricted one."""
    if inherits(fit, "mlm"):
        raise RError("'logLik.lm' does not support multiple responses")
    weights, rank, used = numbers(fit, "weights"), as_int(fit.get("rank")), nobs_lm(fit)
    count = used - rank if restricted else used
    value = 0.0 if weights is None else np.log(weights[weights > 0]).sum()
    value = 0.5 * (value - count * (np.log(math.tau * residual_squares(fit) / count) + 1))
    if restricted:
        value -= np.log(np.abs(np.diagonal(solution_of(fit).triangle))).sum()
    return log_likelihood(value, rank + 1.0, nall=used, nobs=count)


@builtin("extractAIC.lm(fit, scale = 0, k = 2, ...)")
def extract_aic_lm(fit: List, scale: float, k: float, _dots: Ignored) -> Value:
    """Get the number of parameters, and AIC up to a constant (or Cp, for a known `scale`)."""
    count, rss = length(fit.get("residuals")), residual_squares(fit)
    parameters = count - residual_df(fit)
    lack_of_fit = rss / scale - count if scale > 0 else count * np.log(rss / count)
    return double([parameters, lack_of_fit + k * parameters])


def with_terms_added(fit: List, residuals: Any) -> Value:
    """Partial residuals."""
    terms = invoke("predict", fit, type="terms")
    return double(shaped(terms) + residuals.data[:, None], terms.attrs)


@builtin(
    'residuals.lm(object, type = c("working", "response", "deviance", "pearson", "partial"), ...)'
)
def residuals_lm(fit: List, kind: Choice, _dots: Ignored = None) -> Value:
    """Get a linear fit's residuals. The deviance and Pearson ones are scaled by the weights."""
    residuals, weights = box(fit.get("residuals")), numbers(fit, "weights")
    if kind in ("deviance", "pearson") and weights is not None:
        residuals = double((shaped(residuals).T * np.sqrt(weights)).T, residuals.attrs)
    residuals = padded(fit.get("na.action"), residuals)
    return with_terms_added(fit, residuals) if kind == "partial" else residuals


@builtin("weighted.residuals(obj, drop0 = TRUE)")
def weighted_residuals(fit: List, drop_zero: bool = True) -> Any:
    """Get the deviance residuals of a fit, without those of zero weight unless `drop0` is off."""
    residuals, weights = invoke("residuals", fit, type="deviance"), invoke("weights", fit)
    if not drop_zero or weights is None:
        return residuals
    used = logical(as_doubles(weights) != 0)
    return extract(residuals, [used, MISSING] if is_matrix(residuals) else [used], drop=False)


@builtin("labels.lm(object, ...)")
def labels_lm(fit: List, _dots: Ignored) -> Value:
    """Name the terms of a fit that have an estimated coefficient."""
    labels = term_labels(fit.get("terms"))
    used = dict.fromkeys(assignments(fit).data[solution_of(fit).kept].tolist())
    return character([labels[number - 1] for number in used if number])


@builtin("case.names.lm(object, full = FALSE, ...)")
def case_names_lm(fit: List, full: bool, _dots: Ignored) -> Value:
    """Name the observations; those of zero weight only if `full`."""
    return names_attr(weighted_residuals(fit, not full))


@builtin("variable.names.lm(object, full = FALSE, ...)")
def variable_names_lm(fit: List, full: bool, _dots: Ignored) -> Value:
    """Name the coefficients; the aliased ones only if `full`."""
    names = as_strings(dimnames_of(qr_of_fit(fit).get("qr"))[1])
    return character(names if full else names[: as_int(fit.get("rank"))])


@builtin("case.names.default(object, ...)")
def case_names_default(x: Value, _dots: Ignored) -> Value:
    """Get the row names."""
    return invoke("rownames", x)


@builtin("variable.names.default(object, ...)")
def variable_names_default(x: Value, _dots: Ignored) -> Value:
    """Get the column names."""
    return invoke("colnames", x)


@builtin("qr.lm(x, ...)")
def qr_lm(fit: List, _dots: Ignored) -> Value:
    """Get the QR decomposition of a fit's weighted design."""
    return qr_of_fit(fit)


generic("effects(object, ...)", "Get a fit's response, rotated into orthogonal single contrasts.")


@builtin("effects.lm(object, set.sign = FALSE, ...)")
def effects_lm(fit: List, set_sign: bool, _dots: Ignored) -> Value:
    """Get Q'y; with `set.sign`, the leading effects take the signs of the coefficients."""
    effects = fit.get("effects")
    if effects is None:
        raise RError("'object' has no 'effects' component")
    cells = shaped(effects).copy()
    if set_sign:
        kept = solution_of(fit).kept
        cells[: len(kept)] = np.copysign(cells[: len(kept)], shaped(fit.get("coefficients"))[kept])
    labels = {"assign": fit.get("assign"), "class": character(["coef"])}
    return double(cells, {**attrs_of(effects), **without_nulls(labels)})
