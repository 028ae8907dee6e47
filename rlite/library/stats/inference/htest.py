"""The result of a test: making it, printing it, and the p-values and intervals that tests share."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.library.base.display.cells import format_number
from rlite.library.base.display.paragraphs import wrapped
from rlite.numerics.distributions.continuous import pchisq
from rlite.numerics.distributions.mapping import at_point
from rlite.numerics.distributions.normal import qnorm
from rlite.values import (
    Attrs,
    Character,
    Double,
    Integer,
    List,
    RError,
    Value,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    deferred,
    double,
    integer,
    length,
    names_of,
    option,
)


@functools.lru_cache(maxsize=256)
def names_attrs(*names: str) -> Attrs:
    return {"names": character(names)}


def named(name: str, number: float) -> Double | Integer:
    """One named number, integer or double as in Python."""
    if type(number) is int:
        return integer((number,), names_attrs(name))
    return double((float(number),), names_attrs(name))


@functools.cache
def _result_attrs(keywords: tuple[str, ...], kind: str) -> Attrs:
    names = [keyword.replace("_", ".") for keyword in keywords]
    return {"names": character(names), "class": character(kind)}


def htest(kind: str = "htest", /, **fields: Any) -> List:
    """A test's result from R values, in this order. An underscore in a name stands for a dot."""
    return List(list(fields.values()), _result_attrs(tuple(fields), kind))


def named_later(name: str, compute: Callable[[], float]) -> Double:
    """One named number that takes a search, which simulations that never read it do not pay for."""
    return deferred(Double, 1, lambda: np.array([compute()], float), names_attrs(name))


def text_later(compute: Callable[[], str]) -> Character:
    return deferred(Character, 1, lambda: [compute()])


def data_name(context: Context, *formals: str) -> Character:
    """The code of these arguments, joined by "and"; made only if it is read."""
    return text_later(lambda: " and ".join(map(context.label, formals)))


def check_level(level: Value) -> float:
    number = level if type(level) is float else as_number(level) if length(level) == 1 else -1.0
    if not 0 <= number <= 1:
        raise RError("'conf.level' must be a single number between 0 and 1")
    return number


def interval(
    limit: Callable[[float, int], float],
    level: float,
    alternative: str,
    ends: tuple[float, float] = (-math.inf, math.inf),
) -> Double:
    """A confidence interval, computed when it is read.

    `limit(alpha, side)` is the bound that is passed with probability alpha; side is -1 or 1.
    """

    def compute() -> Any:
        alpha = (1 - level) / 2 if alternative == "two.sided" else 1 - level
        with np.errstate(all="ignore"):
            low = ends[0] if alternative == "less" else limit(alpha, -1)
            high = ends[1] if alternative == "greater" else limit(alpha, 1)
        return np.array((low, high), float)

    return deferred(Double, 2, compute, {"conf.level": level})


def sided(below: float, above: float, alternative: str) -> float:
    """The p-value from the probabilities of the two tails."""
    if alternative == "two.sided":
        return min(2 * min(below, above), 1.0)
    return below if alternative == "less" else above


def upper_normal(alpha: float) -> float:
    """The point that a standard normal passes with probability alpha."""
    return at_point(qnorm, alpha, 0.0, 1.0, False, False)


def chisq_fields(name: str, statistic: float, df: float) -> dict[str, Any]:
    """The statistic, parameter and p-value of a test that refers to chi-squared."""
    return {
        "statistic": named(name, statistic),
        "parameter": named("df", df),
        "p_value": at_point(pchisq, float(statistic), float(df), False, False),
    }


def number_label(number: float) -> str:
    return format_number(float(number), 15)


def _wrapped(text: Value, prefix: str = "") -> list[str]:
    width = 0.9 * option("width")
    return [prefix + line for each in as_strings(text) for line in wrapped(each, width)]


def _formatted(value: Value, digits: int) -> list[str]:
    return as_strings(invoke("format", value, digits=digits))


def _equations(value: Value, digits: int) -> list[str]:
    texts = _formatted(value, digits) if value is not None else []
    return [f"{n} = {t}" for n, t in zip(names_of(value) or [""] * len(texts), texts, strict=True)]


_RELATIONS = {"less": "less than", "greater": "greater than", "two.sided": "not equal to"}


@builtin('print.htest(x, digits = getOption("digits"), prefix = "\\t", ...)')
def print_htest(x: List, digits: int, prefix: str, dots: LazyDots) -> Invisible:
    """Print the result of a hypothesis test."""
    write, short = current().write, max(1, digits - 2)
    field = functools.partial(invoke, "$", x)
    write("\n" + "\n".join(_wrapped(field("method"), prefix=prefix)) + "\n\n")
    write(f"data:  {''.join(as_strings(field('data.name')))}\n")
    parts = _equations(field("statistic"), short) + _equations(field("parameter"), short)
    if field("p.value") is not None:
        for text in as_strings(invoke("format.pval", field("p.value"), digits=max(1, digits - 3))):
            parts.append(f"p-value {text}" if text.startswith("<") else f"p-value = {text}")
    write("\n".join(_wrapped(", ".join(parts))) + "\n")
    if field("alternative") is not None:
        claim, null = "".join(as_strings(field("alternative"))), field("null.value")
        if length(null) == 1:
            name, relation = (names_of(null) or [""])[0], _RELATIONS.get(claim, "")
            claim = f"true {name} is {relation} {format_number(as_number(null))}"
        write(f"alternative hypothesis: {claim}\n")
        if length(null) > 1:
            write("null values:\n")
            invoke("print", null, dots, digits=digits)
    if (bounds := field("conf.int")) is not None:
        level = attr(bounds, "conf.level")
        percent = "" if level is None else format_number(100 * as_number(level))
        ends = _formatted(invoke("[", bounds, integer([1, 2])), digits)
        write(f"{percent} percent confidence interval:\n {' '.join(ends)}\n")
    if field("estimate") is not None:
        write("sample estimates:\n")
        invoke("print", field("estimate"), dots, digits=digits)
    write("\n")
    return Invisible(x)


@builtin('print.power.htest(x, digits = getOption("digits"), ...)')
def print_power_htest(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the result of a power calculation."""
    rows = [(name, value) for name, value in x.items() if name not in ("method", "note")]
    width = max(15, *(len(name) for name, _ in rows))
    texts = _formatted(List([value for _, value in rows]), digits)
    lines = [f"{name:>{width}} = {text}" for (name, _), text in zip(rows, texts, strict=True)]
    note = "" if x.get("note") is None else f"NOTE: {as_string(x.get('note'))}\n\n"
    current().write(f"\n     {as_string(x.get('method'))} \n\n" + "\n".join(lines) + f"\n\n{note}")
    return Invisible(x)


@builtin('print.pairwise.htest(x, digits = max(1L, getOption("digits") - 5L), ...)')
def print_pairwise_htest(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print a table of pairwise p-values."""
    write, table = current().write, x.get("p.value")
    write(f"\n\tPairwise comparisons using {as_string(x.get('method'))} \n\n")
    write(f"data:  {as_string(x.get('data.name'))} \n\n")
    texts = as_strings(invoke("format.pval", table, digits=digits, na_form="-"))
    invoke("print", character(texts, table.attrs), dots, quote=False)
    write(f"\nP value adjustment method: {as_string(x.get('p.adjust.method'))} \n")
    return Invisible(x)
