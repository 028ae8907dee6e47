"""Transformations of axes, and ways to place and limit values on them."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Unsupported, alias, builtin, closure, invoke, provides
from rlite.library.ggplot2.aesthetics import as_function
from rlite.values import Value, as_doubles, double, is_character, names_attr, record

provides(
    "identity_trans log10_trans log2_trans log1p_trans logit_trans probit_trans reverse_trans "
    "sqrt_trans reciprocal_trans transform_identity transform_log10 transform_log2 transform_log1p "
    "transform_logit transform_probit transform_reverse transform_sqrt transform_reciprocal"
)
_PAIRS = {
    "identity": ("x", "x"), "log10": ("log10(x)", "10^x"), "log2": ("log2(x)", "2^x"),
    "log1p": ("log1p(x)", "expm1(x)"), "logit": ("qlogis(x)", "plogis(x)"),
    "probit": ("qnorm(x)", "pnorm(x)"), "reverse": ("-x", "-x"), "sqrt": ("sqrt(x)", "x^2"),
    "reciprocal": ("1 / x", "1 / x"),
}  # fmt: skip


@builtin("trans_new(name, transform, inverse, breaks = NULL, format = NULL, domain = c(-Inf, Inf))")
def new_transform(
    name: str, transform: Value, inverse: Value, breaks: Value, _format: Unsupported, domain: Value
) -> Value:
    """A transformation for an axis, from a function and its inverse."""
    fields = {"name": name, "transform": as_function(transform), "inverse": as_function(inverse)}
    return record(fields | {"breaks": breaks, "domain": domain}, "transform")


alias("new_transform", "trans_new")


def _declare(name: str) -> None:
    def make() -> Value:
        there, back = (closure(f"function(x) {body}") for body in _PAIRS[name])
        return new_transform(name, there, back, None, None, None)

    make.__doc__ = f"The transformation {_PAIRS[name][0]}, for an axis."
    builtin(f"{name}_trans()")(make)
    builtin(f"transform_{name}()")(make)


for _name in _PAIRS:
    _declare(_name)


@builtin("log_trans(base = exp(1))")
def log_transform(base: float) -> Value:
    """The logarithm, for an axis."""
    there, back = (closure(f"function(x) {body}", base=base) for body in ("log(x, base)", "base^x"))
    return new_transform("log", there, back, None, None, None)


alias("transform_log", "log_trans")


@builtin("trans_breaks(trans, inv, n = 5, ...)")
def transformed_breaks(there: Value, back: Value, n: Value, _dots: Ignored) -> Value:
    """A function that gives breaks which are round on a transformed scale."""
    source = "function(x) back(pretty(there(x), n))"
    return closure(source, there=as_function(there), back=as_function(back), n=n)


@builtin("breaks_width(width, offset = 0)")
def regular_breaks(width: Value, offset: float) -> Value:
    """A function that gives breaks this far apart; for dates, as in "2 years"."""
    if is_character(width):
        return closure("function(x) as.Date(levels(cut(x, width)))", width=width)
    source = "function(x) seq(floor(min(x) / by), ceiling(max(x) / by)) * by + offset"
    return closure(source, by=width, offset=offset)


alias("date_breaks", "breaks_width")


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


@builtin("squish(x, range = c(0, 1))", needs="length(range) == 2")
def squish(x: Value, limits: Value) -> Value:
    """Move finite values that are beyond a range to its nearer end."""
    numbers = as_doubles(x)
    return double(np.where(np.isfinite(numbers), numbers.clip(*as_doubles(limits)), numbers))


alias("oob_squish", "squish")


@builtin("oob_keep(x, range = NULL)")
def keep(x: Value, _limits: Ignored) -> Value:
    """Keep values that are beyond a scale's limits."""
    return x


alias("rescale_none", "oob_keep")
