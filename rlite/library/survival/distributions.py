"""The distributions of parametric survival models, built in or given as lists of R functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import builtin, closure, invoke, variable
from rlite.numerics.survival.accelerated import ERRORS, Errors, student
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    box,
    character,
    double,
    length,
    matrix,
    record,
    shaped,
)


class Law(NamedTuple):
    """Times, transformed by `from_time`, are a location plus a scale times the `errors`."""

    title: str
    errors: Errors
    from_time: Callable[[Array], Array] = np.positive
    to_time: Callable[[Array], Array] = np.positive
    slope: Callable[[Array], Array] = np.ones_like
    scale: float = 0.0
    parms: Value = None
    spread: Callable[[Array, Array], float] | None = None  # a first guess at the squared scale


_PLAIN = {"extreme": "Extreme value", "logistic": "Logistic", "gaussian": "Gaussian"}
_LOGGED = {
    "weibull": ("Weibull", "extreme", 0.0),
    "exponential": ("Exponential", "extreme", 1.0),
    "rayleigh": ("Rayleigh", "extreme", 0.5),
    "loggaussian": ("Log Normal", "gaussian", 0.0),
    "lognormal": ("Log Normal", "gaussian", 0.0),
    "loglogistic": ("Log logistic", "logistic", 0.0),
}


def law_name(name: Value) -> str:
    return as_string(
        invoke("match.arg", as_string(name).lower(), character([*_PLAIN, *_LOGGED, "t"]))
    )


def _given_law(parts: List, parms: Value) -> Law:
    def function(name: str, *more: Value) -> Callable[..., Array]:
        if not isinstance(parts.get(name), Function):
            raise RError("Invalid distribution object")
        return lambda *x: shaped(box(invoke(parts.get(name), *map(np.array, x), *more)))

    if parts.get("dist") is not None:
        law = law_of(parts.get("dist"), parms)
    else:
        parms = parms or parts.get("parms")
        density, guess = (
            function(name, *[parms] * (parms is not None)) for name in ("density", "init")
        )

        def column(z: Array, at: Any) -> Array:
            return density(z).reshape(-1, 5).T[at]

        def shape(z: Array) -> tuple[Array, Array, Array]:
            f, first, second = column(z, slice(2, None))
            return np.log(f), first, second - first**2

        errors = Errors(
            shape,
            lambda z: column(z, 0),
            lambda z: column(z, 1),
            function("quantile", *[parms] * (parms is not None)),
            1,
        )
        law = Law("", errors, parms=parms, spread=lambda y, weights: float(guess(y, weights)[1]))
    if parts.get("trans") is not None:
        law = law._replace(
            from_time=function("trans"), to_time=function("itrans"), slope=function("dtrans")
        )
    return law._replace(
        title=as_string(parts.get("name")), scale=as_number(parts.get("scale") or law.scale)
    )


def law_of(given: Value, parms: Value = None) -> Law:
    if isinstance(given, List):
        return _given_law(given, parms)
    if (name := law_name(given)) == "t":
        if not (df := as_number(4.0 if parms is None else parms)) > 2:
            raise RError("Degrees of freedom must be >=3")
        return Law("Student-t", student(df), parms=double([df], names=["df"]))
    if name in _PLAIN:
        return Law(_PLAIN[name], ERRORS[name])
    title, errors, scale = _LOGGED[name]
    return Law(title, ERRORS[errors], np.log, np.exp, np.reciprocal, scale)


@builtin(".survreg.density(x, distribution, parms = NULL)")
def standard_density(x: Value, distribution: Value, parms: Value) -> Value:
    """Give a standard distribution's F, 1 - F, f, f'/f and f''/f."""
    errors, z = law_of(distribution, parms).errors, as_doubles(x)
    log_f, first, second = errors.shape(z)
    return matrix(
        np.column_stack([errors.below(z), errors.above(z), np.exp(log_f), first, second + first**2])
    )


@variable("survreg.distributions")
def distributions() -> Value:
    """The distributions of `survreg`, as lists that may be copied and changed."""
    sources = {
        "init": """function(x, weights, ...) {
            centre <- weighted.mean(x, weights)
            c(centre, weighted.mean((x - centre)^2, weights) / spread)
        }""",
        "density": "function(x, parms = NULL) survival:::.survreg.density(x, name, parms)",
        "quantile": "function(p, parms = NULL) survival::qsurvreg(p, 0, 1, name, parms)",
    }
    logs = {
        "trans": "function(y) log(y)",
        "dtrans": "function(y) 1 / y",
        "itrans": "function(x) exp(x)",
    }
    found = {}
    for name in (*_PLAIN, *_LOGGED, "t"):
        law = law_of(name)
        parts: dict[str, Any] = {"dist": _LOGGED[name][1]} if name in _LOGGED else {}
        parts |= {
            part: closure(source, name=name, spread=float(law.errors.variance))
            for part, source in (logs if parts else sources).items()
        }
        found[name] = record(
            without_nulls(
                {"name": law.title, "parms": law.parms} | parts | {"scale": law.scale or None}
            )
        )
    return record(found)


def _recycled(*values: Value) -> list[Array]:
    size = max(map(length, values)) * all(map(length, values))
    return [np.resize(as_doubles(each), size) for each in values]


@builtin('dsurvreg(x, mean, scale = 1, distribution = "weibull", parms = NULL)')
def dsurvreg(x: Value, mean: Value, scale: Value, distribution: Value, parms: Value) -> Value:
    """Give the density of a time, for the linear predictor `mean` and the scale of `survreg`."""
    law, (time, centre, spread) = law_of(distribution, parms), _recycled(x, mean, scale)
    return double(
        np.exp(law.errors.shape((law.from_time(time) - centre) / spread)[0])
        / spread
        * law.slope(time)
    )


@builtin('psurvreg(q, mean, scale = 1, distribution = "weibull", parms = NULL)')
def psurvreg(q: Value, mean: Value, scale: Value, distribution: Value, parms: Value) -> Value:
    """Give the chance of an event by time `q`, with the parameters of `survreg`."""
    law, (time, centre, spread) = law_of(distribution, parms), _recycled(q, mean, scale)
    return double(law.errors.below((law.from_time(time) - centre) / spread))


@builtin('qsurvreg(p, mean, scale = 1, distribution = "weibull", parms = NULL)')
def qsurvreg(p: Value, mean: Value, scale: Value, distribution: Value, parms: Value) -> Value:
    """Give quantiles of the time, with the parameters of `survreg`."""
    law, (share, centre, spread) = law_of(distribution, parms), _recycled(p, mean, scale)
    return double(law.to_time(centre + spread * law.errors.quantile(share)))


@builtin('rsurvreg(n, mean, scale = 1, distribution = "weibull", parms = NULL)')
def rsurvreg(n: Value, mean: Value, scale: Value, distribution: Value, parms: Value) -> Value:
    """Draw times, with the parameters of `survreg`."""
    return qsurvreg(invoke("runif", n), mean, scale, distribution, parms)
