"""Negative binomial regression, with its shape `theta` estimated by maximum likelihood."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    closure,
    current,
    invoke,
)
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import has_intercept, with_arguments
from rlite.library.stats.models.frames import (
    frame_of_call,
    model_offset,
    model_response,
    model_weights,
    predictor_levels,
)
from rlite.library.stats.models.generalized import control_of, generalized_fit
from rlite.library.stats.models.generics import log_likelihood
from rlite.library.stats.models.likelihood_ratios import ratio_tests
from rlite.library.stats.models.linear import NO_DOTS
from rlite.numerics.design import Design
from rlite.syntax import parse_one
from rlite.toolkit.fields import with_fields, without_nulls
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    Call,
    Expression,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_string,
    attr,
    character,
    double,
    inherits,
    length,
    record,
    warn,
    with_class,
)

_PRECISION = float(np.finfo(float).eps) ** 0.25
_FUNCTIONS = {
    "variance": "function(mu) mu + mu^2 / .Theta",
    "dev.resids": """function(y, mu, wt)
        2 * wt * (y * log(pmax(1, y) / mu) - (y + .Theta) * log((y + .Theta) / (mu + .Theta)))""",
    "aic": """function(y, n, mu, wt, dev) -2 * sum(wt * (lgamma(y + .Theta) - lgamma(.Theta) -
        lgamma(y + 1) - .Theta * log1p(mu / .Theta) - y * log1p(.Theta / mu)))""",
    "validmu": "function(mu) all(mu > 0)",
    "simulate": """function(object, nsim)
        MASS::rnegbin(nsim * length(fitted(object)), fitted(object), .Theta)""",
}
_START = """{
    if (any(y < 0)) stop("negative values not allowed for the negative binomial family")
    n <- rep(1, nobs)
    mustart <- y + (y == 0) / 6
}"""


@builtin("negative.binomial(theta, link = 'log')")
def family(theta: float, link: Promise) -> Any:
    """The family of negative binomial responses with a known `theta`, for `glm`."""
    return _family(theta, invoke("poisson", link))


def _family(theta: float, poisson: List) -> List:
    fields = {name: value for name, value in poisson.items() if name != "dispersion"}
    fields |= {name: closure(source, _Theta=theta) for name, source in _FUNCTIONS.items()}
    name = f"Negative Binomial({formatted(invoke('round', theta, 4))})"
    return record(
        fields | {"family": name, "initialize": Expression([parse_one(_START)])}, "family"
    )


@builtin("rnegbin(n, mu = n, theta)")
def draw(count: Value, means: Value, theta: Value) -> Value:
    """Draw negative binomial counts with mean `mu` and variance `mu + mu^2 / theta`."""
    size = length(count) if length(count) > 1 else count
    return invoke(
        "rpois", size, invoke("/", invoke("*", means, invoke("rgamma", size, theta)), theta)
    )


@builtin(
    "theta.ml(y, mu, n = sum(weights), weights, limit = 10, eps = .Machine$double.eps^0.25)",
    needs="length(y) == length(mu)",
)
def estimate_theta(
    counts: Value,
    means: Value,
    total: Value = None,
    weights: Value = None,
    limit: int = 10,
    precision: float = _PRECISION,
) -> Value:
    """Estimate the negative binomial's `theta` from counts and their fitted means."""
    y, mu = as_doubles(counts), as_doubles(means)
    w = np.ones(len(y)) if weights is None else as_doubles(weights)
    theta = (w.sum() if total is None else as_number(total)) / (w @ (y / mu - 1) ** 2)
    distinct, which = np.unique(y, return_inverse=True)
    shares, information = np.bincount(which, w), np.nan

    def rise(name: str) -> Any:
        return shares @ (
            as_doubles(invoke(name, theta + distinct)) - as_number(invoke(name, theta))
        )

    for _ in range(limit - 1):
        theta = abs(theta)
        score = rise("digamma") + w @ (
            np.log(theta) + 1 - np.log(theta + mu) - (y + theta) / (mu + theta)
        )
        information = -rise("trigamma") + w @ (
            2 / (mu + theta) - 1 / theta - (y + theta) / (mu + theta) ** 2
        )
        theta += score / information
        if not abs(score / information) > precision:
            return double([max(theta, 0.0)], {"SE": float(np.sqrt(1 / information))})
    warn("iteration limit reached")
    return double(
        [max(theta, 0.0)],
        {"SE": float(np.sqrt(1 / information)), "warn": "iteration limit reached"},
    )


@builtin(
    """glm.nb(formula, data, weights, subset, na.action, start = NULL, etastart, mustart,
    control = glm.control(...), method = "glm.fit", model = TRUE, x = FALSE, y = TRUE,
    contrasts = NULL, ..., init.theta, link = log)"""
)
def fit(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    start: Value = None,
    _etastart: Promise | None = None,
    _mustart: Promise | None = None,
    given_settings: List | None = None,
    _method: Unsupported = None,
    keep_model: bool = True,
    keep_x: bool = False,
    keep_y: bool = True,
    contrasts: Value = None,
    dots: Dots = NO_DOTS,
    first_theta: float | None = None,
    link: Promise | None = None,
) -> Value:
    """Fit a negative binomial regression, for counts that vary more than Poisson counts do.

    > round(MASS::glm.nb(Days ~ Age, data = MASS::quine)$theta, 3)
    [1] 1.147
    """
    frame = frame_of_call(context, formula, data, na_action, ("weights", "etastart", "mustart"))
    terms, design, y = (
        attr(frame, "terms"),
        design_of(frame, contrasts),
        model_response(frame, "numeric"),
    )
    weights, offset, poisson = (
        model_weights(frame),
        model_offset(frame),
        invoke("poisson", link or "log"),
    )
    settings = given_settings or invoke("glm.control", dots)
    control = control_of(settings)._replace(trace=None)

    def fitted(model: List, given: dict[str, Value], columns: Any = design) -> dict[str, Any]:
        starts = dict.fromkeys(("start", "etastart", "mustart")) | given
        return generalized_fit(
            columns,
            y,
            Family(model),
            weights,
            offset,
            starts,
            control,
            intercept=has_intercept(terms),
        )

    def misfit(theta: Value, means: Value) -> float:
        aic = _family(as_number(theta), poisson).get("aic")
        return as_number(invoke(aic, y, None, means, fields["prior.weights"], None))

    given = {"start": start, "etastart": frame.get("(etastart)"), "mustart": frame.get("(mustart)")}
    fields = fitted(poisson if first_theta is None else _family(first_theta, poisson), given)
    theta = estimate_theta(y, fields["fitted.values"], None, weights, control.max_iterations)
    latest, note = misfit(theta, fields["fitted.values"]), None
    for round_number in range(1, control.max_iterations + 1):
        means, old_theta, before = fields["fitted.values"], as_number(theta), latest
        fields = fitted(
            _family(old_theta, poisson), {"etastart": invoke(poisson.get("linkfun"), means)}
        )
        theta = estimate_theta(y, means, None, weights, control.max_iterations)
        latest = misfit(theta, fields["fitted.values"])
        if as_int(settings.get("trace")):
            current().message(
                f"Theta({round_number}) = {as_number(theta):f}, 2(Ls - Lm) = {fields['deviance']:f}"
            )
        change = abs(before - latest) / 2 / np.sqrt(2 * max(1, fields["df.residual"]))
        if change + abs(old_theta - as_number(theta)) <= control.epsilon:
            break
    else:
        warn(note := "alternation limit reached")
    if offset is not None and has_intercept(terms):
        null = design._replace(
            columns=Design(design.columns.rows, [()]), names=character(["(Intercept)"])
        )
        fields["null.deviance"] = fitted(_family(as_number(theta), poisson), {}, null)["deviance"]
    stated = [
        ("init.theta", invoke("signif", as_number(theta), 10)),
        ("link", link.expr if link else Symbol("log")),
    ]
    more = {
        "th.warn": note or attr(theta, "warn"),
        "terms": terms,
        "call": with_arguments(context.matched_call(), stated),
        "model": frame if keep_model else None,
        "na.action": attr(frame, "na.action"),
        "x": design.as_matrix() if keep_x else None,
        "y": fields["y"] if keep_y else None,
        "theta": as_number(theta),
        "SE.theta": attr(theta, "SE"),
        "twologlik": -latest,
        "aic": latest + 2 * fields["rank"] + 2,
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
        "method": "glm.fit",
        "control": settings,
        "offset": offset,
    }
    return record(without_nulls(fields | more), ["negbin", "glm", "lm"])


@builtin("logLik.negbin(object, ...)")
def likelihood(model: List, dots: LazyDots) -> Value:
    """The log-likelihood, which counts `theta` as a parameter."""
    if len(dots):
        warn("extra arguments discarded")
    count = as_doubles(model.get("prior.weights")).sum().item()
    return log_likelihood(
        as_number(model.get("twologlik")) / 2, as_number(model.get("rank")) + 1, nobs=count
    )


@builtin("extractAIC.negbin(fit, scale, k = 2, ...)")
def criterion(model: List, _scale: Ignored = None, k: float = 2.0, _dots: Ignored = None) -> Value:
    """The number of coefficients, and an AIC that does not count `theta`."""
    size = as_number(model.get("rank"))
    return double([size, k * size - as_number(model.get("twologlik"))])


@builtin("vcov.negbin(object, ...)")
def covariance(model: List, dots: LazyDots) -> Value:
    """The covariance matrix of the coefficients, taking `theta` as known."""
    return invoke("vcov.glm", model, dots, dispersion=1.0)


@builtin("summary.negbin(object, dispersion = 1, correlation = FALSE, ...)")
def summary(model: List, dispersion: Value, correlation: bool, _dots: Ignored) -> Value:
    """The summary of a generalised linear model, with `theta` and its standard error."""
    fields = dict(
        invoke("summary.glm", model, dispersion=dispersion or 1.0, correlation=correlation).items()
    )
    own = {name: model.get(name) for name in ("theta", "SE.theta", "twologlik", "th.warn")}
    return record(fields | without_nulls(own), ["summary.negbin", "summary.glm"])


@builtin("print.summary.negbin(x, ...)")
def print_summary(x: List, dots: LazyDots) -> Invisible:
    """Print the summary."""
    invoke("print.summary.glm", x, dots)
    error = as_number(x.get("SE.theta"))
    decimals = int(max(2 - np.floor(np.log10(error)), 0)) if 0 < error < np.inf else 0

    def shown(name: str, places: int = decimals) -> str:
        return formatted(invoke("round", x.get(name), places), nsmall=decimals)

    write(
        f"\n              Theta:  {shown('theta')} \n          Std. Err.:  {shown('SE.theta')} \n"
    )
    if x.get("th.warn") is not None:
        write(f"Warning while fitting theta: {as_string(x.get('th.warn'))} \n")
    write(f"\n 2 x log-likelihood:  {shown('twologlik', 3)} \n")
    return Invisible(x)


@builtin("anova.negbin(object, ..., test = 'Chisq')")
def compare(model: List, others: Dots, test: Value) -> Value:
    """Test the terms of one fit with `theta` held fixed, or compare fits by their likelihoods."""
    if not others:
        warn("tests made without re-estimating 'theta'")
        return invoke("anova.glm", model, dispersion=1.0, test=test)
    fits = [model, *others.values]
    if not all(inherits(each, "negbin") for each in fits):
        raise RError('not all objects are of class "negbin"')
    names = {"theta": "theta", "Resid. df": "df.residual", "   2 x log-lik.": "twologlik"}
    columns = {
        title: np.array([as_number(each.get(name)) for each in fits])
        for title, name in names.items()
    }
    return ratio_tests("Negative Binomial", fits, columns, -columns["   2 x log-lik."], "   df")


@builtin("glm.convert(object)", needs="inherits(object, 'negbin')")
def as_glm(model: List) -> Value:
    """A negative binomial fit as one of `glm`, in which `theta` is held fixed."""
    call = model.get("call")
    family = Call(
        Symbol("negative.binomial"), [model.get("theta"), call.arg("link")], ["theta", "link"]
    )
    kept = [
        (name, arg)
        for name, arg in zip(call.names, call.args, strict=True)
        if name not in ("init.theta", "link")
    ]
    names, args = zip(*kept, ("family", family), strict=True)
    return with_class(
        with_fields(model, call=Call(parse_one("stats::glm"), list(args), names)), "glm", "lm"
    )
