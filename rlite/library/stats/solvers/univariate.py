"""Roots, minima and integrals of functions of one variable."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    caller,
    current,
    invoke,
)
from rlite.engine.core.signals import missing_argument
from rlite.numerics.solvers import quadrature
from rlite.numerics.solvers.brent import DEFAULT_TOLERANCE, EPSILON, find_minimum, find_root
from rlite.values import (
    MISSING,
    NA_INTEGER,
    Array,
    Double,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    is_numeric,
    length,
    option,
    record,
    warn,
)

LARGEST = sys.float_info.max
_SIDES = ("lower", "upper")


def finite_objective(function: Callable[[float], Value], solver: str) -> Callable[[float], float]:
    """`function` with a check of each result, and the largest number in place of NA and Inf."""

    def objective(x: float) -> float:
        value = function(x)
        if type(value) is not float:
            if not is_numeric(value) or length(value) != 1:
                raise RError(f"invalid function value in '{solver}'")
            value = as_number(value)
        if math.isfinite(value):
            return value
        if value == -math.inf:
            warn("-Inf replaced by maximally negative value")
            return -LARGEST
        warn(f"{'Inf' if value > 0 else 'NA/NaN'} replaced by maximum positive value")
        return LARGEST

    return objective


def _limits(interval: Value, lower: float | None, upper: float | None) -> tuple[float, float]:
    if lower is not None and upper is not None:
        return lower, upper
    if interval is MISSING:
        raise missing_argument("interval")
    ends = as_doubles(interval).tolist()
    return min(ends) if lower is None else lower, max(ends) if upper is None else upper


def _widened(
    f: Callable[[float], float],
    ends: list[float],
    values: list[float],
    rising: int,
    most: int,
    trace: int,
) -> int:
    """Move `ends` apart, in place, until they bracket a root. Returns the number of rounds."""
    steps, rounds = [-0.01 * max(1e-4, abs(ends[0])), 0.01 * max(1e-4, abs(ends[1]))], 0

    def move(side: int) -> None:
        value = f(ends[side] + steps[side])
        if math.isnan(value):
            steps[side] /= 4
        else:
            ends[side], values[side] = ends[side] + steps[side], value
        steps[side] *= 2

    def sides_to_move() -> list[int]:
        if not rising:
            return [0, 1] if values[0] * values[1] > 0 else []
        return [0] if rising * values[0] > 0 else [1] if rising * values[1] < 0 else []

    if trace and sides_to_move():
        current().write(f"search in [{ends[0]:g},{ends[1]:g}]" + ("\n" if trace > 1 else " ... "))
    while sides := sides_to_move():
        rounds += 1
        if rounds > most:
            raise RError(f"no sign change found in {most} iterations")
        for side in sides:
            move(side)
        if trace > 1:
            both = f"lower,upper: ({ends[0]:15g},{ends[1]:15g})"
            current().write(
                f" .. modified {f'{_SIDES[side]}: {ends[side]:g}' if rising else both}\n"
            )
    if trace == 1 and rounds:
        current().write(f"extended to [{ends[0]:g}, {ends[1]:g}] in {rounds} steps\n")
    return rounds


@builtin(
    """uniroot(f, interval, ..., lower = min(interval), upper = max(interval),
    f.lower = f(lower, ...), f.upper = f(upper, ...), extendInt = c("no", "yes", "downX", "upX"),
    check.conv = FALSE, tol = .Machine$double.eps^0.25, maxiter = 1000, trace = 0)"""
)
def uniroot(
    context: Context,
    f: Function,
    interval: Value = MISSING,
    dots: LazyDots | None = None,
    lower: float | None = None,
    upper: float | None = None,
    at_lower: Value = MISSING,
    at_upper: Value = MISSING,
    extend: Choice = "no",
    check: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    most: int = 1000,
    trace: int = 0,
) -> Value:
    """Find where `f` is zero, between two points at which it has opposite signs.

    > round(uniroot(function(x) x^2 - 2, c(0, 2))$root, 3)
    [1] 1.414
    """
    if interval is not MISSING and length(interval) != 2:
        raise RError("'interval' must be a vector of length 2")
    ends, call = list(_limits(interval, lower, upper)), caller(f, "f(arg, ...)", context.env, dots)
    if not ends[0] < ends[1]:
        raise RError("lower < upper  is not fulfilled")
    values = []
    for name, end, given in zip(_SIDES, ends, (at_lower, at_upper), strict=True):
        value = call(end) if given is MISSING else given
        if length(value) != 1:
            raise RError(
                "the condition has length > 1" if length(value) else "argument is of length zero"
            )
        values.append(as_number(value))
        if math.isnan(values[-1]):
            raise RError(f"f.{name} = f({name}) is NA")
    rounds = 0
    if extend != "no":
        rising = {"yes": 0, "upX": 1, "downX": -1}[extend]
        rounds = _widened(lambda x: as_number(call(x)), ends, values, rising, most, trace)
    if min(values) > 0 or max(values) < 0:
        raise RError("f() values at end points not of opposite sign")
    low, high = (max(-LARGEST, min(LARGEST, value)) for value in values)
    found = find_root(
        finite_objective(call, "zeroin"), ends[0], ends[1], tolerance, most, (low, high)
    )
    if found.iterations < 0:
        if check:
            raise RError(f"_NOT_ converged in {most} iterations")
        warn(f"_NOT_ converged in {most} iterations")
    return record(
        {
            "root": found.root,
            "f.root": call(found.root),
            "iter": (most if found.iterations < 0 else found.iterations) + rounds,
            "init.it": rounds or NA_INTEGER,
            "estim.prec": found.precision,
        }
    )


@builtin(
    """optimize(f, interval, ..., lower = min(interval), upper = max(interval), maximum = FALSE,
    tol = .Machine$double.eps^0.25)"""
)
@builtin(
    """optimise(f, interval, ..., lower = min(interval), upper = max(interval), maximum = FALSE,
    tol = .Machine$double.eps^0.25)"""
)
def optimize(
    context: Context,
    f: Function,
    interval: Value = MISSING,
    dots: LazyDots | None = None,
    lower: float | None = None,
    upper: float | None = None,
    maximum: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
) -> Value:
    """Find a minimum, or a maximum, of `f` within an interval.

    > optimize(function(x) (x - 2)^2, c(0, 5))$minimum
    [1] 2
    """
    lower, upper = _limits(interval, lower, upper)
    for name, number in (("xmin", lower), ("xmax", upper), ("tol", tolerance)):
        if not math.isfinite(number):
            raise RError(f"invalid '{name}' value")
    if lower >= upper:
        raise RError("'xmin' not less than 'xmax'")
    call = caller(f, "f(arg, ...)", context.env, dots)

    def negated(x: float) -> Value:
        value = call(x)
        return -value if type(value) is float else invoke("-", value)

    best = find_minimum(
        finite_objective(negated if maximum else call, "optimize"), lower, upper, tolerance
    )
    return record({"maximum" if maximum else "minimum": best, "objective": call(best)})


_OUTCOMES = (
    "OK",
    "maximum number of subdivisions reached",
    "roundoff error was detected",
    "extremely bad integrand behaviour",
    "roundoff error is detected in the extrapolation table",
    "the integral is probably divergent",
)


@builtin(
    """integrate(f, lower, upper, ..., subdivisions = 100L, rel.tol = .Machine$double.eps^0.25,
    abs.tol = rel.tol, stop.on.error = TRUE, keep.xy = FALSE, aux = NULL)"""
)
def integrate(
    context: Context,
    f: Function,
    lower: Value,
    upper: Value,
    dots: LazyDots,
    subdivisions: int,
    relative: float = DEFAULT_TOLERANCE,
    absolute: float | None = None,
    stop_on_error: bool = True,
    _keep_xy: Ignored = None,
    _aux: Ignored = None,
) -> Value:
    """The integral of a vectorised function; either limit may be infinite.

    > integrate(function(x) x^2, 0, 3)
    9 with absolute error < 1e-13
    """
    absolute = relative if absolute is None else absolute
    if subdivisions < 1 or (absolute <= 0 and relative < max(50 * EPSILON, 5e-29)):
        raise RError("invalid parameter values")
    for name, limit in (("lower", lower), ("upper", upper)):
        if length(limit) != 1:
            raise RError(f"length({name}) == 1 is not TRUE")
        if math.isnan(as_number(limit)):
            raise RError("a limit is NA or NaN")
    call = caller(f, "f(x, ...)", context.env, dots)

    def integrand(x: Array) -> Array:
        result = call(Double(x))
        if length(result) != len(x):
            raise RError("evaluation of function gave a result of wrong length")
        if not is_numeric(result):
            raise RError("evaluation of function gives a result of incorrect type")
        values = as_doubles(result)
        if not math.isfinite(values.dot(values)) and not np.isfinite(values).all():
            raise RError("non-finite function value")
        return values

    found = quadrature.integrate(
        integrand, as_number(lower), as_number(upper), absolute, relative, subdivisions
    )
    if found.status and stop_on_error:
        raise RError(_OUTCOMES[found.status])
    fields = {"value": found.value, "abs.error": found.error, "subdivisions": found.subdivisions}
    return record(
        fields | {"message": _OUTCOMES[found.status], "call": context.matched_call()}, "integrate"
    )


@builtin('print.integrate(x, digits = getOption("digits"), ...)')
def print_integral(x: List, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print an integral with its error bound."""
    message = as_string(x.get("message"))
    value = as_string(invoke("format", x.get("value"), digits=digits or option("digits")))
    error = as_string(invoke("format", x.get("abs.error"), digits=2))
    failure = f"failed with message \u2018{message}\u2019\n"
    current().write(f"{value} with absolute error < {error}\n" if message == "OK" else failure)
    return Invisible(x)
