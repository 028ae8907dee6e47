"""The density, distribution and quantile functions of the named families."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import builtin, provides
from rlite.engine.core.signals import missing_argument
from rlite.engine.packages import Distribution
from rlite.engine.primitives.pointwise import Pointwise, short_along
from rlite.numerics.distributions.mapping import along, at_point, mapper_of
from rlite.numerics.kernels import Kernel
from rlite.values import (
    MISSING,
    Double,
    Integer,
    RError,
    Value,
    as_doubles,
    as_number,
    is_logical,
    is_numeric,
    length,
    warn,
)
from rlite.values.grouping import group_codes

provides(
    "dnorm pnorm qnorm dlnorm plnorm qlnorm dunif punif qunif dexp pexp qexp "
    "dweibull pweibull qweibull dlogis plogis qlogis dcauchy pcauchy qcauchy "
    "dgamma pgamma qgamma dchisq pchisq qchisq dbeta pbeta qbeta df pf qf dt pt qt "
    "dbinom pbinom qbinom dpois ppois qpois dgeom pgeom qgeom dnbinom pnbinom qnbinom "
    "dhyper phyper qhyper ptukey qtukey"
)


class Family(NamedTuple):
    module: str  # of rlite.numerics.distributions
    title: str
    parameters: str
    kinds: str = "dpq"


FAMILIES = {
    "norm": Family("normal", "normal", "mean = 0, sd = 1"),
    "lnorm": Family("normal", "log-normal", "meanlog = 0, sdlog = 1"),
    "unif": Family("closed_form", "uniform", "min = 0, max = 1"),
    "exp": Family("closed_form", "exponential", "rate = 1"),
    "weibull": Family("closed_form", "Weibull", "shape, scale = 1"),
    "logis": Family("closed_form", "logistic", "location = 0, scale = 1"),
    "cauchy": Family("closed_form", "Cauchy", "location = 0, scale = 1"),
    "gamma": Family("continuous", "gamma", "shape, rate = 1, scale = 1/rate"),
    "chisq": Family("continuous", "chi-squared", "df, ncp = 0"),
    "beta": Family("continuous", "beta", "shape1, shape2, ncp = 0"),
    "f": Family("continuous", "F", "df1, df2, ncp"),
    "t": Family("continuous", "Student t", "df, ncp"),
    "binom": Family("discrete", "binomial", "size, prob"),
    "pois": Family("discrete", "Poisson", "lambda"),
    "geom": Family("discrete", "geometric", "prob"),
    "nbinom": Family("discrete", "negative binomial", "size, prob, mu"),
    "hyper": Family("discrete", "hypergeometric", "m, n, k"),
    "tukey": Family("studentized_range", "studentized range", "nmeans, df, nranges = 1", "pq"),
}
_LONG = 2000
_TAIL_FLAGS = "lower.tail = TRUE, log.p = FALSE"
_KINDS = {
    "d": ("x", "log = FALSE", "The density of the {} distribution at `x`, or its logarithm."),
    "p": ("q", _TAIL_FLAGS, "The probability that a {} variable is at most `q`, or else above it."),
    "q": ("p", _TAIL_FLAGS, "The quantile of the {} distribution at the probability `p`."),
}
_EXAMPLES = {
    "dnorm": "> dnorm(0)\n[1] 0.3989423",
    "pnorm": "> pnorm(1.96)\n[1] 0.9750021",
    "qnorm": "> qnorm(0.975)\n[1] 1.959964",
    "pt": "> pt(2, df = 10, lower.tail = FALSE)\n[1] 0.03669402",
    "qt": "> qt(0.975, df = 10)\n[1] 2.228139",
    "dbinom": "> dbinom(0:2, 2, 0.5)\n[1] 0.25 0.50 0.25",
}


class _Kernels(dict[tuple[str, str], Kernel]):
    def __missing__(self, key: tuple[str, str]) -> Kernel:
        module = importlib.import_module(f"rlite.numerics.distributions.{key[0]}")
        return self.setdefault(key, getattr(module, key[1]))


KERNELS = _Kernels()  # by module and name


def central_form(name: str) -> Distribution:
    """For the native tier: a function's kernel, and the R arguments that it takes."""
    kind, family = name[0], FAMILIES[name[1:]]
    first, flags, _ = _KINDS[kind]
    formals = [each.split()[0] for each in f"{first}, {family.parameters}, {flags}".split(", ")]
    others = ("ncp", "mu", "rate") if name[1:] == "gamma" else ("ncp", "mu")
    taken = [formal for formal in formals if formal not in others]
    return Distribution(
        KERNELS[family.module, name], taken, kind == "d" and family.module == "discrete"
    )


_short_calls: dict[Kernel, Callable[..., int]] = {}


def _short_call(function: Kernel) -> Callable[..., int] | None:
    mapper = mapper_of(function)
    if mapper.for_work(0) is not mapper.python:
        _short_calls[function] = mapper.compiled
    return _short_calls.get(function)


def numbers(value: Value) -> Any:
    """An argument of a mathematical function as doubles."""
    if type(value) is Double:
        return value.data
    if not (is_numeric(value) or is_logical(value)):
        raise RError("Non-numeric argument to mathematical function")
    return as_doubles(value)


def shaped_like(result: Any, operands: tuple[Value, ...]) -> Double:
    """`result` with the attributes of the first operand that is as long."""
    for operand in operands:
        if length(operand) == len(result):
            return Double(result, getattr(operand, "attrs", None))
    return Double(result)


def _along_operands(
    function: Kernel, operands: tuple[Any, ...], flags: tuple[bool, ...]
) -> tuple[Any, int]:
    arrays: list[Any] = [x if type(x) is float else numbers(x) for x in operands]
    counts = operands[0]
    if type(counts) is Integer and len(counts) > _LONG and set(map(type, operands[1:])) <= {float}:
        codes, firsts = group_codes(counts)  # counts repeat, so each is worked out once
        result, made = along(function, [arrays[0][firsts], *arrays[1:]], *flags)
        return result.take(codes), made
    return along(function, arrays, *flags)


def evaluate(function: Kernel, operands: tuple[Any, ...], flags: tuple[bool, ...]) -> Value:
    """A kernel of one point as a vectorised R function."""
    call = _short_calls.get(function) or _short_call(function)
    if call and (found := short_along(call, operands, flags)) is not None:
        return found
    for operand in operands:
        if type(operand) is not float:
            if type(operand) is int:
                operands = tuple([float(x) if type(x) is int else x for x in operands])
                return evaluate(function, operands, flags)
            result, made = _along_operands(function, operands, flags)
            if made:
                warn("NaNs produced")
            return shaped_like(result, operands)
    value = at_point(function, *operands, *flags)
    if value != value and all(x == x for x in operands):
        warn("NaNs produced")
    return value


def gamma_scale(rate: Value, scale: Value) -> Value:
    """The scale, from whichever of the two was given."""
    if rate is MISSING:
        return 1.0 if scale is MISSING else scale
    if scale is not MISSING:
        if not abs(as_number(rate) * as_number(scale) - 1) < 1e-15:
            raise RError("specify 'rate' or 'scale' but not both")
        warn("specify 'rate' or 'scale' but not both")
        return scale
    if type(rate) is float and rate:
        return 1 / rate
    return shaped_like(1 / numbers(rate), (rate,))


def given_mean(prob: Value, mu: Value) -> bool:
    """Whether a negative binomial is given by its mean."""
    if prob is not MISSING and mu is not MISSING:
        raise RError("'prob' and 'mu' both specified")
    if prob is MISSING and mu is MISSING:
        raise missing_argument("prob")
    return prob is MISSING


def _warn_of_fractions(x: Value) -> None:
    if type(x) is int or (type(x) is float and x.is_integer()):
        return
    if type(x) is Integer:
        return
    data = numbers(x)
    for value in data[abs(data - np.rint(data)) > 1e-9 * np.maximum(1, abs(data))].tolist():
        warn(f"non-integer x = {value:f}")


def _implementation(kind: str, name: str, family: Family) -> Callable[..., Value]:
    """A function of the R arguments, with the annotations and defaults that `builtin` reads."""
    count = family.parameters.count(",") + 2
    has_ncp, counts = "ncp" in family.parameters, kind == "d" and family.module == "discrete"
    usual = family.module, kind + name

    def compute(operands: tuple[Any, ...], flags: tuple[bool, ...]) -> Value:
        key = usual
        if has_ncp:
            if operands[-1] is MISSING:
                operands = operands[:-1]
            else:
                key = "noncentral", f"{kind}n{name}"
        elif name == "gamma":
            operands = *operands[:2], gamma_scale(*operands[2:])
        elif name == "nbinom":
            if given_mean(*operands[2:]):
                key = family.module, f"{kind}nbinom_mu"
            operands = tuple(x for x in operands if x is not MISSING)
        if counts:
            _warn_of_fractions(operands[0])
        return evaluate(KERNELS[key], operands, flags)

    # `builtin` needs a fixed number of named parameters.
    densities: dict[int, Any] = {
        2: lambda x, a, log: compute((x, a), (log,)),
        3: lambda x, a, b, log: compute((x, a, b), (log,)),
        4: lambda x, a, b, c, log: compute((x, a, b, c), (log,)),
    }
    tails: dict[int, Any] = {
        2: lambda x, a, lower, log: compute((x, a), (lower, log)),
        3: lambda x, a, b, lower, log: compute((x, a, b), (lower, log)),
        4: lambda x, a, b, c, lower, log: compute((x, a, b, c), (lower, log)),
    }
    function = (densities if kind == "d" else tails)[count]
    function.__annotations__ = dict.fromkeys("xabc", "Value") | {"lower": "bool", "log": "bool"}
    optional = 1 if has_ncp else 2 if name in ("gamma", "nbinom") else 0
    function.__defaults__ = (MISSING,) * optional + ((False,) if kind == "d" else (True, False))
    return function


def _declare_shortcut(kind: str, name: str, family: Family) -> None:
    """For the calls that give at most two parameters and the first flag."""
    formals = [each.partition(" = ") for each in family.parameters.split(", ")]
    formals = [each for each in formals if each[0] != "ncp"][:2]
    defaults = [float(default) if default else MISSING for _, _, default in formals]
    traits = "density " * (kind == "d") + "rate " * (name == "gamma")
    traits += "counts" * (kind == "d" and family.module == "discrete")
    first, second = (*(formal for formal, _, _ in formals), "@none")[:2]
    wanted = f"{_KINDS[kind][0]} {first} {second} {_KINDS[kind][1].split()[0]}"
    own = Pointwise(lambda: _short_call(KERNELS[family.module, kind + name]), defaults, traits)
    own.declare(kind + name, wanted)


for _name, _family in FAMILIES.items():
    for _kind in _family.kinds:
        _first, _flags, _doc = _KINDS[_kind]
        _function = _implementation(_kind, _name, _family)
        _example = _EXAMPLES.get(_kind + _name, "")
        _function.__doc__ = f"{_doc.format(_family.title)}\n\n{_example}".strip()
        builtin(f"{_kind}{_name}({_first}, {_family.parameters}, {_flags})")(_function)
        if _name not in ("hyper", "tukey"):
            _declare_shortcut(_kind, _name, _family)
