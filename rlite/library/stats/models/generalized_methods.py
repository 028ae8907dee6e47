"""What can be asked of a generalised linear fit: its print, summary, residuals and likelihood."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, LazyDots, builtin, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.families import Family, Start
from rlite.library.stats.models.generalized import control_of, iterated, problem_of
from rlite.library.stats.models.generics import (
    log_likelihood,
    padded,
    write_omissions,
)
from rlite.library.stats.models.linear_methods import (
    aliased_flags,
    residual_df,
    residual_squares,
    unscaled_covariance,
    with_aliased,
    with_terms_added,
)
from rlite.library.stats.models.reports import (
    QUARTILE_NAMES,
    coefficient_table,
    correlations,
    print_coefficients,
    print_correlations,
    print_estimates,
)
from rlite.numerics.design import Design
from rlite.numerics.reweighting import ReweightedFit
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import call_text, formatted, significant, write
from rlite.values import (
    Array,
    Double,
    List,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_string,
    as_strings,
    attrs_of,
    deferred,
    double,
    inherits,
    integer,
    length,
    record,
    warn,
)

_SUMMARY_COPIES = (
    "call", "terms", "family", "deviance", "aic", "contrasts", "df.residual", "null.deviance",
    "df.null", "iter", "na.action",
)  # fmt: skip


def response_of(fit: List, family: Family) -> Array:
    """The response as the family sees it, also where the fit did not keep it."""
    if fit.get("y") is not None:
        return numbers(fit, "y")
    slope = family.link.slope(numbers(fit, "linear.predictors"))
    return numbers(fit, "fitted.values") + numbers(fit, "residuals") * slope


def refit(
    fit: List, design: Design, offset: Array | None = None, eta: Array | None = None
) -> ReweightedFit:
    """Fit the same response to another design, by default with the same offset."""
    family = Family(fit.get("family"))
    y, weights = response_of(fit, family), numbers(fit, "prior.weights")
    given = dict.fromkeys(("start", "etastart", "mustart"))
    if eta is None:
        eta = family.link.link(family.start(Double(y), weights, given).means)
    offset = numbers(fit, "offset") if offset is None else offset
    problem = problem_of(design, family, Start(y, weights, y, y), offset)
    return iterated(problem, family, eta, None, control_of(fit.get("control")))


def _residuals(fit: List, kind: str) -> Array:
    if kind in ("working", "partial"):
        return numbers(fit, "residuals")
    family = Family(fit.get("family"))
    y, mu, weights = (
        response_of(fit, family),
        numbers(fit, "fitted.values"),
        numbers(fit, "prior.weights"),
    )
    if kind == "response":
        return y - mu
    if kind == "pearson":
        return (y - mu) * np.sqrt(weights) / np.sqrt(family.distribution.variance(mu))
    if not residual_df(fit):
        return np.zeros(len(y))
    sizes = np.sqrt(np.maximum(family.distribution.deviances(y, mu, weights), 0))
    return np.where(y > mu, sizes, -sizes)


@builtin(
    'residuals.glm(object, type = c("deviance", "pearson", "working", "response", "partial"), ...)'
)
def residuals_glm(fit: List, kind: Choice, _dots: Ignored = None) -> Any:
    """Get the residuals of a generalised linear fit, by default the deviance residuals."""
    means = fit.get("fitted.values")
    residuals = deferred(Double, length(means), lambda: _residuals(fit, kind), attrs_of(means))
    residuals = padded(fit.get("na.action"), residuals)
    return with_terms_added(fit, residuals) if kind == "partial" else residuals


@builtin('weights.glm(object, type = c("prior", "working"), ...)')
def weights_glm(fit: List, kind: Choice, _dots: Ignored) -> Value:
    """Get the prior weights of a fit, or those of its last iteration."""
    return padded(fit.get("na.action"), fit.get("prior.weights" if kind == "prior" else "weights"))


@builtin("deviance.glm(object, ...)")
def deviance_glm(fit: List, _dots: Ignored) -> Value:
    """Get the residual deviance."""
    return fit.get("deviance")


@builtin("sigma.glm(object, ...)")
def sigma_glm(fit: List, _dots: Ignored) -> Value:
    """Get the root of the dispersion."""
    return math.sqrt(dispersion_of(fit)[0])


@builtin("logLik.glm(object, ...)")
def log_lik_glm(fit: List, dots: LazyDots | None) -> Value:
    """Get the log-likelihood; NA for the quasi families."""
    if dots:
        warn("extra arguments discarded")
    family, parameters = Family(fit.get("family")), fit.get("rank")
    declared = family.object.get("dispersion") is not None and family.fixed_dispersion is None
    if declared or family.name in ("gaussian", "Gamma", "inverse.gaussian"):
        parameters = as_number(parameters) + 1
    value = as_number(parameters) - as_number(fit.get("aic")) / 2
    return log_likelihood(value, parameters, nobs=length(fit.get("residuals")))


@builtin("extractAIC.glm(fit, scale = 0, k = 2, ...)")
def extract_aic_glm(fit: List, _scale: Ignored, k: float, _dots: Ignored) -> Value:
    """Get the number of parameters, and AIC with a penalty of `k` for each."""
    parameters = length(fit.get("residuals")) - residual_df(fit)
    return double([parameters, as_number(fit.get("aic")) + (k - 2) * parameters])


@builtin('print.glm(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_glm(fit: List, digits: int, _dots: Ignored) -> Invisible:
    """Print a generalised linear fit's call, coefficients and deviances."""
    write(f"\nCall:  {call_text(fit.get('call'))}\n\n")
    if length(fit.get("coefficients")):
        write("Coefficients:\n")
        print_estimates(fit.get("coefficients"), digits)
    else:
        write("No coefficients\n\n")
    total, left = (formatted(fit.get(name)) for name in ("df.null", "df.residual"))
    write(f"\nDegrees of Freedom: {total} Total (i.e. Null);  {left} Residual\n")
    write_omissions(fit)
    null, residual, aic = (
        formatted(significant(fit.get(name), digits))
        for name in ("null.deviance", "deviance", "aic")
    )
    write(f"Null Deviance:\t    {null} \nResidual Deviance: {residual} \tAIC: {aic}\n")
    return Invisible(fit)


def dispersion_of(fit: List) -> tuple[float, bool]:
    """The family's dispersion or else the Pearson estimate, and whether it is an estimate."""
    fixed = 1.0 if inherits(fit, "negbin") else Family(fit.get("family")).fixed_dispersion
    if fixed is not None:
        return fixed, False
    if not residual_df(fit):
        return math.nan, True
    if not numbers(fit, "weights").all():
        warn("observations with zero weight not used for calculating dispersion")
    return residual_squares(fit) / as_number(fit.get("df.residual")), True


@builtin("summary.glm(object, dispersion = NULL, correlation = FALSE, symbolic.cor = FALSE, ...)")
def summary_glm(
    fit: List,
    given: float | None = None,
    correlation: bool = False,
    symbolic: bool = False,
    _dots: Ignored = None,
) -> List:
    """Summarise a generalised linear fit: standard errors, Wald tests and deviances."""
    dispersion, estimated = dispersion_of(fit) if given is None else (given, False)
    kept, names, unscaled = unscaled_covariance(fit)
    scaled = double(dispersion * as_doubles(unscaled), attrs_of(unscaled))
    estimates, df = numbers(fit, "coefficients"), residual_df(fit)
    errors = np.sqrt(scaled.data[:: len(kept) + 1])
    elements = dict(fit.items())
    fields = {
        **{name: elements[name] for name in _SUMMARY_COPIES if name in elements},
        "deviance.resid": residuals_glm(fit, "deviance"),
        "coefficients": coefficient_table(
            estimates[kept], errors, names, df if estimated else None
        ),
        "aliased": aliased_flags(fit),
        "dispersion": dispersion,
        "df": integer([len(kept), df, len(estimates)]),
        "cov.unscaled": unscaled,
        "cov.scaled": scaled,
        **(
            {"correlation": correlations(unscaled), "symbolic.cor": symbolic} if correlation else {}
        ),
    }
    return record(fields, "summary.glm")


def _print_deviance_residuals(summary: List, digits: int) -> None:
    write("\nDeviance Residuals: \n")
    residuals = summary.get("deviance.resid")
    if residual_df(summary) > 5:
        residuals = double(
            as_doubles(invoke("quantile", residuals, na_rm=True)), names=QUARTILE_NAMES
        )
    print_value(invoke("zapsmall", residuals, digits + 1), digits=digits, na_print="", print_gap=2)


@builtin(
    """print.summary.glm(x, digits = max(3L, getOption("digits") - 3L),
    symbolic.cor = x$symbolic.cor, signif.stars = getOption("show.signif.stars"),
    show.residuals = FALSE, ...)"""
)
def print_summary_glm(
    x: List, digits: int, symbolic: Value, stars: Value, show_residuals: bool, dots: LazyDots
) -> Invisible:
    """Print the summary of a generalised linear fit."""
    write(f"\nCall:\n{call_text(x.get('call'))}\n")
    if show_residuals:
        _print_deviance_residuals(x, digits)
    print_coefficients(x, digits, stars, dots)
    family, dispersion = as_string(x.get("family").get("family")), formatted(x.get("dispersion"))
    write(f"\n(Dispersion parameter for {family} family taken to be {dispersion})\n\n")
    deviances = np.concatenate([numbers(x, "null.deviance"), numbers(x, "deviance")])
    sizes = as_strings(invoke("format", deviances, digits=max(5, digits + 1)))
    counts = as_strings(invoke("format", integer([as_int(x.get("df.null")), residual_df(x)])))
    for label, size, count in zip(("    Null", "Residual"), sizes, counts, strict=True):
        write(f"{label} deviance: {size}  on {count}  degrees of freedom\n")
    write_omissions(x)
    write(f"AIC: {formatted(x.get('aic'), max(4, digits + 1))}\n\n")
    write(f"Number of Fisher Scoring iterations: {as_int(x.get('iter'))}\n")
    print_correlations(x.get("correlation"), digits, symbolic)
    write("\n")
    return Invisible(x)


@builtin("vcov.summary.glm(object, complete = TRUE, ...)")
def vcov_summary_glm(summary: List, complete: bool, _dots: Ignored = None) -> Value:
    """Get the covariance matrix of the coefficients from a summary."""
    return with_aliased(summary.get("aliased"), summary.get("cov.scaled"), complete)


@builtin("vcov.glm(object, complete = TRUE, ...)")
def vcov_glm(fit: List, complete: bool, dots: LazyDots) -> Value:
    """Get the covariance matrix of a generalised linear fit's coefficients."""
    return vcov_summary_glm(invoke("summary.glm", fit, dots), complete)
