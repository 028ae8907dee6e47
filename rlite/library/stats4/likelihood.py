"""`mle`: minimising a negative log-likelihood. The fit's slots are read with `@`."""

from __future__ import annotations

import functools

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    builtin,
    catching,
    closure,
    invoke,
    library_function,
)
from rlite.library.methods.definitions import define_class
from rlite.library.methods.generics import add_method
from rlite.library.methods.hierarchy import hierarchy
from rlite.library.stats.models.generics import chosen_parameters, interval_labels, log_likelihood
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    MISSING,
    NA_INTEGER,
    NA_REAL,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    attr,
    character,
    double,
    matrix,
    names_of,
    record,
    shaped,
    to_value,
    unsupported,
)
from rlite.values.formal import instance

_DEFAULTS = """function(f) lapply(formals(f), function(x) if (is.name(x) && x == "") NA_real_
    else eval(x, environment(f)))"""
_OBJECTIVE = """function(p) {
    full[free] <- p
    do.call(f, split(unname(full), owners))
}"""
_PROFILE_STEPS = 100
_CLASSES = {
    "mle": {
        "call": "language", "coef": "numeric", "fullcoef": "numeric", "fixed": "numeric",
        "vcov": "matrix", "min": "numeric", "details": "list", "minuslogl": "function",
        "nobs": "integer", "method": "character",
    },
    "summary.mle": {"call": "language", "coef": "matrix", "m2logL": "numeric"},
}  # fmt: skip


def _instance(name: str, **slots: Value | Array) -> Value:
    hierarchy().load("stats4")
    return instance(name, "stats4", {key: to_value(value) for key, value in slots.items()})


@builtin(".defineClasses()")
def define_classes() -> Invisible:
    """Enter the package's classes and methods into the session."""
    for name, slots in _CLASSES.items():
        define_class(name, "stats4", slots, [])
        add_method("show", (name,), library_function(f"stats4::print.{name}"))
    return Invisible()


def _by_argument(given: Value, arguments: list[str], what: str) -> dict[str, Value]:
    items = invoke("as.list", given)
    names = names_of(items) or arguments[: len(items)]
    if not set(names) <= set(arguments) or len(names) != len(items):
        raise RError(f"some named {what} are not arguments to the supplied log-likelihood function")
    return dict(zip(names, items.data, strict=True))


@builtin(
    "mle(minuslogl, start, optim = stats::optim, method = NULL, fixed = list(), nobs, lower, upper, ...)",
    needs="!is.primitive(minuslogl)",
)
def mle(
    context: Context,
    function: Function,
    start: Value = None,
    search: Value = None,
    method: str | None = None,
    fixed: Value = None,
    count: Value = NA_INTEGER,
    lower: Value = None,
    upper: Value = None,
    dots: Dots = Dots([], ()),  # noqa: B008
) -> Value:
    """Estimate the arguments of `minuslogl` by minimising it, from `start` or from their defaults.

    > coef(stats4::mle(function(p = 0.5) -dbinom(3, 10, p, log = TRUE), lower = 0.1, upper = 0.9)) > 0.29
       p
    TRUE
    """
    values = dict(invoke(closure(_DEFAULTS), function).items())
    arguments = list(values)
    held = _by_argument(fixed, arguments, "values in 'fixed'")
    values |= _by_argument(start, arguments, "arguments in 'start'") | held
    full = invoke("unlist", List(list(values.values()), {"names": character(arguments)}))
    owners = np.repeat(
        np.array(arguments, object), [len(as_doubles(each)) for each in values.values()]
    )
    free, names = ~np.isin(owners, list(held)), np.array(names_of(full), object)
    if np.isnan(as_doubles(full)).any():
        raise RError("Mismatch in length of start values")
    objective = closure(
        _OBJECTIVE,
        f=function,
        full=full,
        free=to_value(free),
        owners=invoke("factor", character(owners), character(arguments)),
    )
    limits = {}
    for side, given, usual in (("lower", lower, -np.inf), ("upper", upper, np.inf)):
        if given is not None:
            ends = np.full(len(owners), usual)
            for name, end in _by_argument(given, arguments, f"values in '{side}'").items():
                ends[owners == name] = as_doubles(end)
            limits[side] = double(ends[free])
    method = method or ("L-BFGS-B" if limits else "BFGS")
    minimise = closure(
        "function(f, start, keep = TRUE, ...) do.call(search, c(list(start, f, method = method, ...),"
        " lapply(limits, `[`, keep), extra))",
        search=search or invoke("getExportedValue", "stats", "optim"),
        method=method,
        limits=record(limits),
        extra=dots.as_list(),
    )
    found = invoke(
        minimise, objective, double(as_doubles(full)[free], names=names[free]), hessian=True
    )
    estimates = as_doubles(full).copy()
    estimates[free] = as_doubles(found.get("par"))
    return _instance(
        "mle",
        call=context.matched_call(),
        coef=found.get("par"),
        fullcoef=double(estimates, names=names),
        fixed=double(np.where(free, NA_REAL, estimates), names=names),
        vcov=invoke("solve", found.get("hessian")),
        min=found.get("value"),
        details=found,
        minuslogl=function,
        nobs=count,
        method=method,
        objective=objective,
        minimise=minimise,
    )


@builtin("coef.mle(object, exclude.fixed = FALSE, ...)")
def coefficients(fit: Value, only_free: bool, _dots: Ignored) -> Value:
    """The estimates, with the fixed values."""
    return attr(fit, "coef" if only_free else "fullcoef")


@builtin("vcov.mle(object, ...)")
def covariance(fit: Value, _dots: Ignored) -> Value:
    """The inverse of the Hessian at the minimum."""
    return attr(fit, "vcov")


@builtin("nobs.mle(object, ...)")
def observations(fit: Value, _dots: Ignored) -> Value:
    """The `nobs` that `mle` was given."""
    return attr(fit, "nobs")


@builtin("logLik.mle(object, ...)")
def likelihood(fit: Value, _dots: Ignored) -> Value:
    """The maximised log-likelihood."""
    return log_likelihood(
        -as_number(attr(fit, "min")), len(attr(fit, "coef")), nobs=attr(fit, "nobs")
    )


def _write_estimates(x: Value, slot: str) -> None:
    write(f"\nCall:\n{call_text(attr(x, 'call'))}\n\nCoefficients:\n")
    invoke("print", attr(x, slot))


@builtin("print.mle(x, ...)")
def print_fit(fit: Value, _dots: Ignored) -> Invisible:
    """Print the call and the estimates."""
    _write_estimates(fit, "fullcoef")
    return Invisible(fit)


@builtin("summary.mle(object, ...)")
def summary(fit: Value, _dots: Ignored = None) -> Value:
    """The estimates with their standard errors."""
    columns = [as_doubles(attr(fit, "coef")), np.sqrt(shaped(attr(fit, "vcov")).diagonal())]
    table = matrix(
        np.column_stack(columns), names_of(attr(fit, "coef")), ["Estimate", "Std. Error"]
    )
    return _instance(
        "summary.mle", call=attr(fit, "call"), coef=table, m2logL=2 * as_number(attr(fit, "min"))
    )


@builtin("coef.summary.mle(object, ...)")
def summary_table(x: Value, _dots: Ignored) -> Value:
    """The table of estimates and standard errors."""
    return attr(x, "coef")


@builtin("print.summary.mle(x, ...)")
def print_summary(x: Value, _dots: Ignored) -> Invisible:
    """Print the estimates with their standard errors."""
    write("Maximum likelihood estimation\n")
    _write_estimates(x, "coef")
    write(f"\n-2 log L: {formatted(attr(x, 'm2logL'))} \n")
    return Invisible(x)


def _profile(fit: Value, at: int, reach: float) -> Array:
    """Values of one parameter, each with the signed root of its likelihood ratio."""
    best, error = as_doubles(attr(fit, "coef")), shaped(attr(fit, "vcov"))[at, at] ** 0.5
    others, found = np.arange(len(best)) != at, [(best[at], 0.0)]

    def ratio(value: float) -> float:
        held = closure(
            "function(p) f(append(p, value, at))", f=attr(fit, "objective"), value=value, at=at
        )
        if others.any():
            least = invoke(attr(fit, "minimise"), held, best[others], others).get("value")
        else:
            least = invoke(held, None)
        return 2 * (as_number(least) - as_number(attr(fit, "min")))

    for sign in (-1, 1):
        for step in range(1, _PROFILE_STEPS):
            value = float(best[at] + sign * step * reach / 5 * error)
            failed, rise = catching(functools.partial(ratio, value), "error")
            if failed is not None or not np.isfinite(rise):
                break
            if rise < -1e-3:
                raise RError(
                    "profiling has found a better solution, so original fit had not converged"
                )
            found.append((value, sign * max(rise, 0) ** 0.5))
            if rise >= reach**2:
                break
    return np.array(sorted(found)).T


@builtin("confint.mle(object, parm, level = 0.95, ...)")
def intervals(
    fit: Value, chosen: Value = MISSING, level: float = 0.95, _dots: Ignored = None
) -> Value:
    """Confidence intervals from the profile likelihood."""
    if attr(fit, "objective") is None:
        unsupported("profiling a fit that GNU R has saved")
    write("Profiling...\n")
    names, places = chosen_parameters(attr(attr(fit, "coef"), "names"), chosen)
    reach, cuts = (
        as_number(invoke("qchisq", 0.99, 1)) ** 0.5,
        invoke("qnorm", np.array([1 - level, 1 + level]) / 2),
    )
    curves = (invoke("spline", *_profile(fit, int(at), reach)) for at in places)
    ends = [
        as_doubles(invoke("approx", each.get("y"), each.get("x"), cuts).get("y")) for each in curves
    ]
    return invoke("drop", matrix(np.array(ends), names, interval_labels(level)))
