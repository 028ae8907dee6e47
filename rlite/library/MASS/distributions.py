"""Fitting a distribution by maximum likelihood, and estimating a density in the plane."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from rlite.engine import (
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    closure,
    invoke,
    library_function,
    python_function,
)
from rlite.library.stats.models.generics import log_likelihood
from rlite.values import (
    MISSING,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_string,
    as_strings,
    double,
    is_character,
    is_numeric,
    length,
    matrix,
    names_of,
    record,
    recycled,
    shaped,
)

_DENSITIES = {
    "beta": "dbeta",
    "cauchy": "dcauchy",
    "chi-squared": "dchisq",
    "exponential": "dexp",
    "f": "df",
    "gamma": "dgamma",
    "geometric": "dgeom",
    "log-normal": "dlnorm",
    "lognormal": "dlnorm",
    "logistic": "dlogis",
    "negative binomial": "dnbinom",
    "normal": "dnorm",
    "poisson": "dpois",
    "t": "dt",
    "weibull": "dweibull",
}
_OPTIM_ARGUMENTS = ("lower", "upper", "method", "control")
Parameters = dict[str, float]


def _closed_form(density: str, x: Array) -> tuple[Parameters, list[float]] | None:
    """Estimates, and their standard errors times the root of the sample size."""
    if density == "dlnorm" and (x <= 0).any():
        raise RError("need positive values to fit a log-Normal")
    if density == "dexp" and (x < 0).any():
        raise RError("Exponential values must be >= 0")
    x = np.log(x) if density == "dlnorm" else x
    mean, sd = x.mean(), x.std()
    return {
        "dnorm": ({"mean": mean, "sd": sd}, [sd, sd / math.sqrt(2)]),
        "dlnorm": ({"meanlog": mean, "sdlog": sd}, [sd, sd / math.sqrt(2)]),
        "dpois": ({"lambda": mean}, [np.sqrt(mean)]),
        "dexp": ({"rate": 1 / mean}, [1 / mean]),
        "dgeom": ({"prob": 1 / (1 + mean)}, [np.sqrt(1 - 1 / (1 + mean)) / (1 + mean)]),
    }.get(density)


def _starting_values(density: str, x: Array) -> Parameters:
    mean, variance = as_number(invoke("mean", x)), as_number(invoke("var", x))
    if density == "dweibull":
        if (x <= 0).any():
            raise RError("Weibull values must be > 0")
        shape = 1.2 / math.sqrt(as_number(invoke("var", np.log(x))))
        return {
            "shape": shape,
            "scale": math.exp(as_number(invoke("mean", np.log(x))) + 0.572 / shape),
        }
    if density == "dgamma":
        if (x < 0).any():
            raise RError("gamma values must be >= 0")
        return {"shape": mean**2 / variance, "rate": mean / variance}
    if density == "dnbinom":
        return {"size": mean**2 / (variance - mean) if variance > mean else 100.0, "mu": mean}
    centre, spread = as_number(invoke("median", x)), as_number(invoke("IQR", x)) / 2
    if density == "dt":
        return {"m": centre, "s": spread, "df": 10.0}
    if density in ("dcauchy", "dlogis"):
        return {"location": centre, "scale": spread}
    raise RError("'start' must be a named list")


def _log_likelihood(density: Function, x: Array, fixed: Dots) -> Callable[[Parameters], float]:
    takes_log = "log" in density.code.parameters

    def total(parameters: Parameters) -> float:
        given = Dots([float(value) for value in parameters.values()], tuple(parameters))
        if takes_log:
            return as_number(invoke("sum", invoke(density, x, given, fixed, log=True)))
        return as_number(invoke("sum", invoke("log", invoke(density, x, given, fixed))))

    return total


def _result(
    estimates: Parameters, covariance: Array, count: int, log_lik: float, searched: bool
) -> Value:
    names = list(estimates)
    fields = {
        "estimate": double(list(estimates.values()), names=names),
        "sd": double(np.sqrt(covariance.diagonal()), names=names),
        "vcov": matrix(covariance, names, names),
    }
    rest = {"loglik": log_lik, "n": count} if searched else {"n": count, "loglik": log_lik}
    return record(fields | rest, "fitdistr")


@builtin("fitdistr(x, densfun, start, ...)")
def fit_distribution(
    x: Value,
    density: Value,
    start: Value = None,
    dots: LazyDots = LazyDots(),
) -> Value:
    """Fit a distribution, given by name or by its density function, by maximum likelihood.

    The names are "normal", "lognormal", "exponential", "Poisson", "geometric", "gamma", "weibull",
    "negative binomial", "logistic", "cauchy", "t" and, with `start`, "beta", "chi-squared" and "f".

    > MASS::fitdistr(c(2, 0, 3, 1, 4), "Poisson")
        lambda
      2.0000000
     (0.6324555)
    """
    if not is_numeric(x) or not length(x):
        raise RError("'x' must be a non-empty numeric vector")
    values, name = as_doubles(x), ""
    if not np.isfinite(values).all():
        raise RError("'x' contains missing or infinite values")
    if is_character(density):
        name = _DENSITIES.get(as_string(density).lower(), "")
        if not name:
            raise RError("unsupported distribution")
        shifted_t = "function(x, m, s, df, log = FALSE) dt((x - m) / s, df, log = TRUE) - log(s)"
        density = closure(shifted_t) if name == "dt" else library_function(name)
    if not isinstance(density, Function):
        raise RError("'densfun' must be supplied as a function or name")
    fixed = dots.without(*_OPTIM_ARGUMENTS).evaluated()
    total = _log_likelihood(density, values, fixed)
    if exact := _closed_form(name, values):
        if start is not None:
            raise RError(f"supplying pars for the {name[1:]} distribution is not supported")
        return _result(
            exact[0], np.diag(exact[1]) ** 2 / len(values), len(values), total(exact[0]), False
        )
    options = {key: dots.get(key) for key in _OPTIM_ARGUMENTS if key in dots.names}
    if start is None:
        first = {
            key: value
            for key, value in _starting_values(name, values).items()
            if key not in fixed.names
        }
        if name == "dgamma" and len(first) == 2:
            options.setdefault("control", record({"parscale": np.array([1, first["rate"]])}))
    elif isinstance(start, List) and names_of(start):
        first = {key: as_number(value) for key, value in start.items()}
    else:
        raise RError("'start' must be a named list")
    bounded = "lower" in options or "upper" in options
    options.setdefault(
        "method", "L-BFGS-B" if bounded else "BFGS" if len(first) > 1 else "Nelder-Mead"
    )

    def misfit(parameters: Value) -> float:
        return -total(dict(zip(first, as_doubles(parameters), strict=True)))

    found = invoke(
        "optim",
        np.array(list(first.values())),
        python_function("fn(parm)", misfit),
        hessian=True,
        **options,
    )
    if as_int(found.get("convergence")) > 0:
        raise RError("optimization failed")
    estimates = dict(zip(first, as_doubles(found.get("par")), strict=True))
    return _result(
        estimates,
        shaped(invoke("solve", found.get("hessian"))),
        len(values),
        -as_number(found.get("value")),
        True,
    )


@builtin("print.fitdistr(x, digits = getOption('digits'), ...)")
def print_fit(fit: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the estimates, with their standard errors in brackets."""
    numbers = np.concatenate([as_doubles(fit.get("estimate")), as_doubles(fit.get("sd"))])
    estimates, errors = np.array(
        as_strings(invoke("format", numbers, digits=digits)), object
    ).reshape(2, -1)
    width = len(estimates[0]) + 2
    names = [
        " " * (max(width - len(name), 0) // 2 + 1) + name + " "
        for name in names_of(fit.get("estimate")) or ()
    ]
    invoke(
        "print",
        matrix(np.array([" " + estimates + " ", "(" + errors + ")"]), ["", ""], names),
        quote=False,
    )
    return Invisible(fit)


@builtin("coef.fitdistr(object, ...)")
def estimates_of(fit: List, _dots: Ignored) -> Value:
    """The estimates."""
    return fit.get("estimate")


@builtin("vcov.fitdistr(object, ...)")
def covariance_of(fit: List, _dots: Ignored) -> Value:
    """The covariance matrix of the estimates."""
    return fit.get("vcov")


@builtin("logLik.fitdistr(object, ...)")
def likelihood_of(fit: List, _dots: Ignored) -> Value:
    """The log-likelihood at the estimates."""
    return log_likelihood(
        as_number(fit.get("loglik")), length(fit.get("estimate")), nobs=fit.get("n")
    )


@builtin("nobs.fitdistr(object, ...)")
def size_of(fit: List, _dots: Ignored) -> Value:
    """The size of the sample."""
    return fit.get("n")


@builtin("bandwidth.nrd(x)")
def reference_bandwidth(x: Value) -> float:
    """The normal-reference bandwidth, as the full width that `kde2d` takes."""
    return 4 * as_number(invoke("bw.nrd", x))


@builtin("kde2d(x, y, h, n = 25, lims = c(range(x), range(y)))")
def plane_density(
    x: Value, y: Value, widths: Value = MISSING, sizes: Value = 25, limits: Value = MISSING
) -> Value:
    """Estimate a density of two variables on a grid, with a normal kernel."""
    points = as_doubles(x), as_doubles(y)
    if len(points[0]) != len(points[1]):
        raise RError("data vectors must be the same length")
    if not np.isfinite(points).all():
        raise RError("missing or infinite values in the data are not allowed")
    spreads = (
        recycled(
            np.array([reference_bandwidth(x), reference_bandwidth(y)])
            if widths is MISSING
            else as_doubles(widths),
            2,
        )
        / 4
    )
    if (spreads <= 0).any():
        raise RError("bandwidths must be strictly positive")
    ends = (
        np.array([(each.min(), each.max()) for each in points])
        if limits is MISSING
        else as_doubles(limits).reshape(2, 2)
    )
    grids = [
        np.linspace(low, high, int(size))
        for (low, high), size in zip(ends, recycled(as_doubles(sizes), 2), strict=True)
    ]
    across, up = (
        np.exp(-(((grid[:, None] - each) / spread) ** 2) / 2) / spread
        for grid, each, spread in zip(grids, points, spreads, strict=True)
    )
    return record(
        {"x": grids[0], "y": grids[1], "z": across @ up.T / (2 * math.pi * len(points[0]))}
    )
