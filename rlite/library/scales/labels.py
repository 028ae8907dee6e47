"""Numbers as labels: with commas, as percentages and as dollars."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import Dots, Promise, alias, builtin, closure, invoke, library_function
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    character,
    names_attr,
)


def _accuracy(values: Array) -> float:
    """The power of ten, at most 1, that tells neighbouring values apart."""
    gaps = np.diff(np.unique(values[np.isfinite(values)]))
    if not len(gaps) or gaps.min() < 1.5e-8:
        return 1
    step = 10.0 ** (math.floor(math.log10(gaps.min())) - 1)
    is_spare = (np.round(values[np.isfinite(values)] / step) % 10 == 0).all()
    return min(step * 10 if is_spare else step, 1)


@builtin('number(x, accuracy = NULL, scale = 1, prefix = "", suffix = "", big.mark = " ")')
def number(
    x: Value, accuracy: float | None, scale: float, prefix: str, suffix: str, mark: str
) -> Value:
    """Numbers as text, rounded to `accuracy`."""
    values = as_doubles(x) * scale
    step = accuracy or _accuracy(values)
    if not step > 0:
        raise RError("'accuracy' must be a positive number")
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    texts = [
        f"{'-' * (each < 0)}{prefix}{f'{abs(each):,.{decimals}f}'.replace(',', mark)}{suffix}"
        if each == each
        else None
        for each in (np.round(values / step) * step).tolist()
    ]
    return character(texts, names=names_attr(x))


@builtin('comma(x, accuracy = NULL, scale = 1, prefix = "", suffix = "", big.mark = ",")')
def comma(
    x: Value, accuracy: float | None, scale: float, prefix: str, suffix: str, mark: str
) -> Value:
    """Numbers with commas between their thousands."""
    return number(x, accuracy, scale, prefix, suffix, mark)


@builtin('percent(x, accuracy = NULL, scale = 100, prefix = "", suffix = "%", big.mark = " ")')
def percent(
    x: Value, accuracy: float | None, scale: float, prefix: str, suffix: str, mark: str
) -> Value:
    """Proportions as percentages."""
    return number(x, accuracy, scale, prefix, suffix, mark)


@builtin('dollar(x, accuracy = NULL, scale = 1, prefix = "$", suffix = "", big.mark = ",")')
def dollar(
    x: Value, accuracy: float | None, scale: float, prefix: str, suffix: str, mark: str
) -> Value:
    """Amounts of money, with cents if any has them and none is large."""
    values = as_doubles(x)[np.isfinite(as_doubles(x))] * scale
    has_cents = (values % 1 != 0).any() and np.abs(values).max() < 1e5
    return number(x, accuracy or (0.01 if has_cents else 1), scale, prefix, suffix, mark)


@builtin("scientific(x, digits = 3)")
def scientific(x: Value, digits: int) -> Value:
    """Numbers with a power of ten."""
    return invoke("format", invoke("signif", x, digits), trim=True, scientific=True)


def _labeller(name: str, dots: Dots) -> Value:
    source = "function(x) do.call(write, c(list(x), settings))"
    settings = invoke(
        "setNames", dots.as_list(), character([each or "accuracy" for each in dots.names])
    )
    return closure(source, write=library_function(f"scales::{name}"), settings=settings)


@builtin("label_number(...)")
def label_number(dots: Dots) -> Value:
    """A function that labels an axis with `number` and these settings."""
    return _labeller("number", dots)


@builtin("label_comma(...)")
def label_comma(dots: Dots) -> Value:
    """A function that labels an axis with `comma` and these settings."""
    return _labeller("comma", dots)


@builtin("label_percent(...)")
def label_percent(dots: Dots) -> Value:
    """A function that labels an axis with `percent` and these settings."""
    return _labeller("percent", dots)


@builtin("label_dollar(...)")
def label_dollar(dots: Dots) -> Value:
    """A function that labels an axis with `dollar` and these settings."""
    return _labeller("dollar", dots)


alias("number_format", "label_number")
alias("comma_format", "label_comma")
alias("percent_format", "label_percent")
alias("dollar_format", "label_dollar")


@builtin("pretty_breaks(n = 5)")
def pretty_breaks(n: Value) -> Value:
    """A function that gives about `n` round breaks for an axis."""
    return closure("function(x) pretty(x, n)", n=n)


alias("breaks_pretty", "pretty_breaks")


@builtin("label_date(format = '%Y-%m-%d')")
def label_date(pattern: str) -> Value:
    """A function that labels an axis of dates."""
    return closure("function(x) format(x, pattern)", pattern=pattern)


alias("date_format", "label_date")


@builtin("label_math(expr = 10^.x)")
def label_math(template: Promise) -> Value:
    """A function that labels an axis with mathematics, in which `.x` is the break."""
    return closure(
        """function(x) as.expression(lapply(x, function(at)
            do.call(substitute, list(form[[1]], list(.x = at)))))""",
        form=List([template.expr]),
    )


alias("math_format", "label_math")


@builtin("trans_format(trans, format = scientific)")
def transformed_labels(transform: Function, write: Function) -> Value:
    """A function that labels an axis with its transformed breaks."""
    return closure("function(x) write(transform(x))", transform=transform, write=write)
