"""Transformations of axes, and ways to place and limit values on them."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, alias, builtin, closure, invoke, provides
from rlite.library.ggplot2.aesthetics import as_function
from rlite.values import (
    NA,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    double,
    inherits,
    names_attr,
    record,
)

provides(
    "identity_trans log10_trans log2_trans log1p_trans logit_trans probit_trans reverse_trans "
    "sqrt_trans reciprocal_trans transform_identity transform_log10 transform_log2 transform_log1p "
    "transform_logit transform_probit transform_reverse transform_sqrt transform_reciprocal "
    "asinh_trans asn_trans atanh_trans transform_asinh transform_asn transform_atanh"
)
_PAIRS = {
    "identity": ("x", "x"), "log10": ("log10(x)", "10^x"), "log2": ("log2(x)", "2^x"),
    "log1p": ("log1p(x)", "expm1(x)"), "logit": ("qlogis(x)", "plogis(x)"),
    "probit": ("qnorm(x)", "pnorm(x)"), "reverse": ("-x", "-x"), "sqrt": ("sqrt(x)", "x^2"),
    "reciprocal": ("1 / x", "1 / x"), "asinh": ("asinh(x)", "sinh(x)"),
    "asn": ("2 * asin(sqrt(x))", "sin(x / 2)^2"), "atanh": ("atanh(x)", "tanh(x)"),
}  # fmt: skip


@builtin("trans_new(name, transform, inverse, breaks = NULL, format = NULL, domain = c(-Inf, Inf))")
def new_transform(
    name: str, transform: Value, inverse: Value, breaks: Value, _format: Unsupported, domain: Value
) -> Value:
    """A transformation for an axis, from a function and its inverse."""
    fields = {"name": name, "transform": as_function(transform), "inverse": as_function(inverse)}
    return record(fields | {"breaks": breaks, "domain": domain}, "transform")


alias("new_transform", "trans_new")


def _transform(name: str, bodies: tuple[str, str], **settings: float) -> Value:
    there, back = (closure(f"function(x) {body}", **settings) for body in bodies)
    return new_transform(name, there, back, None, None, None)


def _declare(name: str) -> None:
    def make() -> Value:
        return _transform({"log10": "log-10", "log2": "log-2"}.get(name, name), _PAIRS[name])

    make.__doc__ = f"The transformation {_PAIRS[name][0]}, for an axis."
    builtin(f"{name}_trans()")(make)
    builtin(f"transform_{name}()")(make)


for _name in _PAIRS:
    _declare(_name)


@builtin("log_trans(base = exp(1))")
def log_transform(base: float) -> Value:
    """The logarithm, for an axis."""
    return _transform(f"log-{base:.7g}", ("log(x, base)", "base^x"), base=base)


alias("transform_log", "log_trans")


@builtin("pseudo_log_trans(sigma = 1, base = exp(1))")
def pseudo_log_transform(sigma: float, base: float) -> Value:
    """Linear near zero and logarithmic far from it, on both sides, for an axis."""
    bodies = "asinh(x / (2 * sigma)) / log(base)", "2 * sigma * sinh(x * log(base))"
    return _transform("pseudo_log", bodies, sigma=sigma, base=base)


@builtin("exp_trans(base = exp(1))")
def power_transform(base: float) -> Value:
    """Powers of `base`, for an axis."""
    return _transform("power", ("base^x", "log(x, base)"), base=base)


@builtin("boxcox_trans(p, offset = 0)")
def box_cox_transform(p: float, offset: float) -> Value:
    """Box and Cox's power transformation, for an axis."""
    bodies = (
        ("log(x + offset)", "exp(x) - offset")
        if abs(p) < 1e-7
        else ("((x + offset)^p - 1) / p", "(x * p + 1)^(1 / p) - offset")
    )
    return _transform("pow", bodies, p=p, offset=offset)


alias("transform_pseudo_log", "pseudo_log_trans")
alias("transform_exp", "exp_trans")
alias("transform_boxcox", "boxcox_trans")


@builtin(
    "rescale(x, to = c(0, 1), from = range(x, na.rm = TRUE, finite = TRUE))",
    needs="length(to) == 2",
)
def rescale(x: Value, to: Value, start: Value) -> Value:
    """Map numbers linearly from one range to another."""
    target, source = as_doubles(to), as_doubles(start)
    if source[0] == source[-1]:
        return double(as_doubles(x) * 0 + target.mean(), names=names_attr(x))
    shares = invoke("/", invoke("-", x, source[0]), source[-1] - source[0])
    return invoke("+", invoke("*", shares, target[-1] - target[0]), target[0])


@builtin(
    "rescale_max(x, to = c(0, 1), from = range(x, na.rm = TRUE))",
    needs="length(to) == 2, length(from) == 2",
)
def rescale_largest(x: Value, to: Value, start: Value) -> Value:
    """Scale numbers so that the largest becomes the end of `to`."""
    return invoke("*", invoke("/", x, as_doubles(start)[1]), as_doubles(to)[1])


@builtin(
    "rescale_mid(x, to = c(0, 1), from = range(x, na.rm = TRUE), mid = 0)",
    needs="length(to) == 2, length(from) == 2",
)
def rescale_middle(x: Value, to: Value, start: Value, middle: float) -> Value:
    """Map numbers linearly so that `mid` falls in the middle of `to`."""
    reach = np.abs(as_doubles(start) - middle).max()
    return rescale(x, to, double([middle - reach, middle + reach]))


def _outside(x: Value, limits: Value, only_finite: bool) -> tuple[Array, Array]:
    """The numbers, and which of them are beyond the limits."""
    numbers, ends = as_doubles(x), as_doubles(limits)
    if len(ends) != 2:
        raise RError("`range` must be two numbers")
    beyond = (numbers < ends[0]) | (numbers > ends[1])
    return numbers, beyond & np.isfinite(numbers) if only_finite else beyond


@builtin("squish(x, range = c(0, 1), only.finite = TRUE)")
def squish(x: Value, limits: Value, only_finite: bool) -> Value:
    """Move values that are beyond a range to its nearer end."""
    numbers, beyond = _outside(x, limits, only_finite)
    return double(np.where(beyond, numbers.clip(*as_doubles(limits)), numbers), names=names_attr(x))


@builtin("squish_infinite(x, range = c(0, 1))")
def squish_infinite(x: Value, limits: Value) -> Value:
    """Move infinite values to the ends of a range."""
    numbers, _ = _outside(x, limits, False)
    moved = np.where(np.isinf(numbers), numbers.clip(*as_doubles(limits)), numbers)
    return double(moved, names=names_attr(x))


@builtin("censor(x, range = c(0, 1), only.finite = TRUE)")
def censor(x: Value, limits: Value, only_finite: bool) -> Value:
    """Make values that are beyond a range missing."""
    numbers, beyond = _outside(x, limits, only_finite)
    return double(np.where(beyond, NA_REAL, numbers), names=names_attr(x))


@builtin("discard(x, range = c(0, 1))")
def discard(x: Value, limits: Value) -> Value:
    """Leave out values that are beyond a range."""
    return invoke("[", x, ~_outside(x, limits, False)[1])


@builtin("expand_range(range, mul = 0, add = 0)", needs="length(range) == 2")
def expand_range(limits: Value, share: float, margin: float) -> Value:
    """A range made wider at both ends, by a share of its width and by an amount."""
    low, high = as_doubles(limits)
    room = ((high - low) or 1) * share + margin
    return double([low - room, high + room])


alias("oob_squish", "squish")
alias("oob_squish_infinite", "squish_infinite")
alias("oob_censor", "censor")
alias("oob_discard", "discard")


@builtin("oob_keep(x, range = NULL)")
def keep(x: Value, _limits: Ignored) -> Value:
    """Keep values that are beyond a scale's limits."""
    return x


alias("rescale_none", "oob_keep")


@builtin("oob_censor_any(x, range = c(0, 1))")
def censor_any(x: Value, limits: Value) -> Value:
    """Like `censor`, for infinite values too."""
    return censor(x, limits, False)


@builtin("oob_squish_any(x, range = c(0, 1))")
def squish_any(x: Value, limits: Value) -> Value:
    """Like `squish`, for infinite values too."""
    return squish(x, limits, False)


@builtin("zero_range(x, tol = 1000 * .Machine$double.eps)", needs="length(x) %in% 1:2")
def is_zero_range(x: Value, tolerance: float) -> Value:
    """Whether the two ends of a range are the same, but for rounding."""
    low, high = np.resize(as_doubles(x), 2)
    if low != low or high != high:
        return NA
    return bool(low == high or abs(high - low) < tolerance * min(abs(low), abs(high)))


@builtin("transform_modulus(p, offset = 1)")
@builtin("modulus_trans(p, offset = 1)")
def modulus_transform(p: float, offset: float) -> Value:
    """Box and Cox's transformation of the size, with the sign kept, for an axis."""
    bodies = (
        ("sign(x) * log(abs(x) + offset)", "sign(x) * (exp(abs(x)) - offset)")
        if abs(p) < 1e-7
        else (
            "sign(x) * ((abs(x) + offset)^p - 1) / p",
            "sign(x) * ((abs(x) * p + 1)^(1 / p) - offset)",
        )
    )
    return _transform("mt-pow", bodies, p=p, offset=offset)


@builtin("transform_probability(distribution, ...)")
@builtin("probability_trans(distribution, ...)")
def probability_transform(name: str, dots: Dots) -> Value:
    """The quantile function of a distribution such as "norm", for an axis."""
    source = "function(x) do.call(name, c(list(x), more))"
    there, back = (closure(source, name=way + name, more=dots.as_list()) for way in "qp")
    return new_transform(f"prob-{name}", there, back, None, None, double([0, 1]))


@builtin("transform_compose(...)", needs="...length() > 0")
@builtin("compose_trans(...)", needs="...length() > 0")
def composed_transform(dots: Dots) -> Value:
    """Several transformations, each given as one or by name, one after the other."""
    steps = List([as_transform(each) for each in dots])
    there = closure(
        "function(x) Reduce(function(x, step) step$transform(x), steps, x)", steps=steps
    )
    back = closure(
        "function(x) Reduce(function(x, step) step$inverse(x), rev(steps), x)", steps=steps
    )
    return new_transform(
        "composition", there, back, invoke("[[", steps, 1).get("breaks"), None, None
    )


@builtin("as.trans(x)")
@builtin("as.transform(x)")
def as_transform(x: Value) -> Value:
    """A transformation, from its name."""
    return x if inherits(x, "transform") else invoke(f"scales::transform_{as_string(x)}")


@builtin("is.trans(x)")
@builtin("is.transform(x)")
def is_transform(x: Value) -> bool:
    """Whether this is a transformation."""
    return inherits(x, "transform")


@builtin("plot.transform(x, y = NULL, ..., xlim = c(0.1, 10), ylim = NULL)", visible=False)
def plot_transform(x: List, _y: Ignored, dots: Dots, across: Value, up: Value) -> None:
    """Draw a transformation."""
    at = invoke("seq", invoke("min", across), invoke("max", across), length_out=100)
    invoke("plot", at, invoke(x.get("transform"), at), dots, type="l", xlab="", ylab="", ylim=up)
