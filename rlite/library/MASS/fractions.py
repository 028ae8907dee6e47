"""Numbers that print as fractions."""

from __future__ import annotations

import math

from rlite.engine import Context, Ignored, Invisible, LazyDots, alias, builtin, invoke
from rlite.values import (
    MISSING,
    Value,
    as_doubles,
    as_strings,
    attr,
    character,
    double,
    inherits,
    is_numeric,
    kept_attrs,
    length,
    with_attr,
    with_class,
)


def _convergent(number: float, cycles: int, largest: float) -> tuple[float, int]:
    """The continued fraction, until it has `cycles` terms or a term beyond `largest`."""
    if not math.isfinite(number):
        return number, 1
    top, bottom, last_top, last_bottom = math.floor(number), 1, 1, 0
    rest = number - top
    for _ in range(cycles):
        if rest <= 1 / largest:
            break
        term, rest = divmod(1 / rest, 1)
        top, last_top = int(term) * top + last_top, top
        bottom, last_bottom = int(term) * bottom + last_bottom, bottom
    return top, bottom


def _plain(x: Value) -> Value:
    return with_class(with_attr(x, "fracs", None)) if inherits(x, "fractions") else x


@builtin("fractions(x, cycles = 10, max.denominator = 2000, ...)")
def fractions(x: Value, cycles: int = 10, largest: float = 2000, _dots: Ignored = None) -> Value:
    """Mark numbers so that they, and arithmetic on them, print as fractions.

    > MASS::fractions(c(0.5, 1 / 3)) + 1
    [1] 3/2 4/3
    """
    pairs = [_convergent(each, cycles, largest) for each in as_doubles(x).tolist()]
    tops = as_strings(invoke("as.character", double([top for top, _ in pairs])))
    texts = [
        top if bottom == 1 else f"{top}/{bottom}"
        for top, (_, bottom) in zip(tops, pairs, strict=True)
    ]
    classes = as_strings(invoke("class", _plain(x)))
    return with_class(with_attr(_plain(x), "fracs", character(texts)), "fractions", *classes)


alias("as.fractions", "fractions")


@builtin("rational(x, cycles = 10, max.denominator = 2000, ...)")
def rational(x: Value, cycles: int, largest: float, _dots: Ignored) -> Value:
    """The values of the fractions that are close to these numbers."""
    pairs = (_convergent(each, cycles, largest) for each in as_doubles(x).tolist())
    return double(
        [top / bottom for top, bottom in pairs], kept_attrs(x, "names", "dim", "dimnames")
    )


@builtin("as.character.fractions(x, ...)")
def as_text(x: Value, _dots: Ignored) -> Value:
    """The fractions as text."""
    texts = as_strings(attr(fractions(x) if length(attr(x, "fracs")) != length(x) else x, "fracs"))
    return character(texts, kept_attrs(x, "names", "dim", "dimnames"))


@builtin("print.fractions(x, ...)")
def print_fractions(x: Value, dots: LazyDots) -> Invisible:
    """Print numbers as fractions."""
    texts = as_strings(invoke("format", character(as_strings(as_text(x, None))), justify="right"))
    invoke("print", character(texts, kept_attrs(x, "names", "dim", "dimnames")), dots, quote=False)
    return Invisible(x)


def _again(result: Value) -> Value:
    return fractions(result) if is_numeric(result) else result


@builtin("Ops.fractions(e1, e2)")
def operate(context: Context, first: Value, second: Value = MISSING) -> Value:
    """Arithmetic on fractions gives fractions."""
    return fractions(
        invoke(context.generic, *(_plain(x) for x in (first, second) if x is not MISSING))
    )


@builtin("Math.fractions(x, ...)")
def through_numbers(context: Context, _x: Value, _dots: Ignored) -> Value:
    """Work on the numbers, and give fractions."""
    return _again(context.next_method())


alias("Summary.fractions", "Math.fractions")
alias("t.fractions", "Math.fractions")
alias("[.fractions", "Math.fractions")
alias("[<-.fractions", "Math.fractions")


@builtin("is.fractions(f)")
def is_fractions(x: Value) -> bool:
    """Whether `fractions` made this."""
    return inherits(x, "fractions")
