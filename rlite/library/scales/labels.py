"""Numbers as labels: with commas, as percentages, as money, in units, as ranks and as p-values."""

from __future__ import annotations

import math
import re

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Promise,
    alias,
    builtin,
    closure,
    invoke,
    library_function,
    provides,
)
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    double,
    names_attr,
    names_of,
    record,
)

provides(
    "label_number label_comma label_percent label_dollar label_currency label_scientific "
    "label_ordinal label_pvalue number_format comma_format percent_format dollar_format "
    "scientific_format ordinal_format pvalue_format"
)
_POSITIVE = {"none": "{}", "plus": "+{}", "space": "\u2007{}"}
_NEGATIVE = {"hyphen": "-{}", "minus": "\u2212{}", "parens": "({})"}
_SI_PREFIXES = [*"yzafpn\u00b5m", "", *"kMGTPEZY"]


def _accuracy(values: Array) -> float:
    """The power of ten, at most 1, that tells neighbouring values apart."""
    gaps = np.diff(np.unique(values[np.isfinite(values)]))
    if not len(gaps) or gaps.min() < 1.5e-8:
        return 1
    step = 10.0 ** (math.floor(math.log10(gaps.min())) - 1)
    is_spare = (np.round(values[np.isfinite(values)] / step) % 10 == 0).all()
    return min(step * 10 if is_spare else step, 1)


def _in_units(values: Array, cuts: Value) -> tuple[Array, Array]:
    """The factor to the largest unit that each value reaches, and that unit's name."""
    if cuts is None:
        return np.ones(len(values)), np.full(len(values), "", object)
    sizes, names = as_doubles(cuts), names_of(cuts)
    if not names or np.isnan(sizes).any():
        raise RError("`scale_cut` must be a named numeric vector without missing values.")
    order = np.argsort(sizes)
    at = np.searchsorted(sizes[order], np.abs(np.nan_to_num(values)), "right")
    divisors = np.array([1, *sizes[order]])[at]
    units = np.array(["", *(names[each] for each in order)], object)[at]
    return 1 / np.where(divisors == 0, 1, divisors), units


@builtin("""number(x, accuracy = NULL, scale = 1, prefix = "", suffix = "", big.mark = " ",
    decimal.mark = ".", style_positive = c("none", "plus", "space"),
    style_negative = c("hyphen", "minus", "parens"), scale_cut = NULL, trim = TRUE,
    drop0trailing = FALSE)""")
def number(
    x: Value,
    accuracy: float | None,
    scale: float,
    prefix: str,
    suffix: str,
    mark: str,
    point: str,
    positive: Choice,
    negative: Choice,
    cuts: Value,
    trim: bool,
    drop_zeros: bool,
) -> Value:
    """Numbers as text, rounded to `accuracy`. `scale_cut` names units, as `cut_short_scale()` does.

    > scales::number(c(950, 12000), scale_cut = scales::cut_short_scale())
    [1] "950" "12K"
    """
    if accuracy is not None and not 0 < accuracy < math.inf:
        raise RError("'accuracy' must be a positive number")
    factors, units = _in_units(as_doubles(x) * scale, cuts)
    values = as_doubles(x) * scale * factors
    steps = {unit: accuracy or _accuracy(values[units == unit]) for unit in set(units)}
    marks = str.maketrans({",": mark, ".": point})

    def digits(value: float, step: float) -> str:
        text = f"{abs(value):,.{max(-math.floor(math.log10(step) + 1e-9), 0)}f}"
        return (text.rstrip("0").rstrip(".") if drop_zeros and "." in text else text).translate(
            marks
        )

    sizes = np.array([steps[unit] for unit in units])
    rounded = (np.round(as_doubles(x) / (sizes / (scale * factors))) * sizes).tolist()
    shown = [digits(value, step) for value, step in zip(rounded, sizes, strict=True)]
    width = 0 if trim else max(map(len, shown), default=0)

    def label(value: float, text: str, unit: str) -> str:
        form = _NEGATIVE[negative] if value < 0 else _POSITIVE[positive] if value else "{}"
        return form.format(
            "Inf" if math.isinf(value) else prefix + text.rjust(width) + unit + suffix
        )

    parts = zip(rounded, shown, units, strict=True)
    return character(
        [label(*each) if each[0] == each[0] else None for each in parts], names=names_attr(x)
    )


def _number(
    x: Value, accuracy: Value, scale: float, prefix: str, suffix: str, mark: str, dots: Dots
) -> Value:
    return invoke("scales::number", x, accuracy, scale, prefix, suffix, mark, dots)


@builtin('comma(x, accuracy = NULL, scale = 1, prefix = "", suffix = "", big.mark = ",", ...)')
def comma(
    x: Value, accuracy: Value, scale: float, prefix: str, suffix: str, mark: str, dots: Dots
) -> Value:
    """Numbers with commas between their thousands. Further arguments go to `number`."""
    return _number(x, accuracy, scale, prefix, suffix, mark, dots)


@builtin('percent(x, accuracy = NULL, scale = 100, prefix = "", suffix = "%", big.mark = " ", ...)')
def percent(
    x: Value, accuracy: Value, scale: float, prefix: str, suffix: str, mark: str, dots: Dots
) -> Value:
    """Proportions as percentages. Further arguments go to `number`."""
    return _number(x, accuracy, scale, prefix, suffix, mark, dots)


@builtin("""dollar(x, accuracy = NULL, scale = 1, prefix = "$", suffix = "", big.mark = ",", ...,
    largest_with_cents = 1e5, largest_with_fractional = largest_with_cents)""")
def dollar(
    x: Value,
    accuracy: Value,
    scale: float,
    prefix: str,
    suffix: str,
    mark: str,
    dots: Dots,
    _cents: Promise,
    largest: float,
) -> Value:
    """Amounts of money, with cents if any has them and none is large."""
    values = as_doubles(x)[np.isfinite(as_doubles(x))] * scale
    if accuracy is None and "scale_cut" not in dots.names:
        accuracy = 0.01 if (values % 1 != 0).any() and np.abs(values).max() < largest else 1.0
    return _number(x, accuracy, scale, prefix, suffix, mark, dots)


@builtin('scientific(x, digits = 3, scale = 1, prefix = "", suffix = "", decimal.mark = ".")')
def scientific(x: Value, digits: int, scale: float, prefix: str, suffix: str, point: str) -> Value:
    """Numbers with a power of ten."""
    values = as_doubles(x) * scale
    rounded = invoke("signif", values, digits)
    texts = as_strings(invoke("format", rounded, trim=True, scientific=True, decimal_mark=point))
    pairs = zip(values, texts, strict=True)
    return character(
        [prefix + t + suffix if v == v else None for v, t in pairs], names=names_attr(x)
    )


@builtin("ordinal_english()")
def english_ordinals() -> Value:
    """Endings for `ordinal`, each with the pattern of the numbers that take it."""
    return record({"st": "(?<!1)1$", "nd": "(?<!1)2$", "rd": "(?<!1)3$", "th": "."})


@builtin('ordinal(x, prefix = "", suffix = "", big.mark = " ", rules = ordinal_english())')
def ordinal(x: Value, prefix: str, suffix: str, mark: str, rules: List) -> Value:
    """Ranks: 1st, 2nd, 3rd."""
    patterns = [(ending, as_strings(pattern)[0]) for ending, pattern in rules.items()]

    def ranked(text: str) -> str:
        ending = next((ending for ending, pattern in patterns if re.search(pattern, text)), "")
        return prefix + text + ending + suffix

    texts = as_strings(invoke("scales::number", x, 1, big_mark=mark))
    return character([text and ranked(text) for text in texts], names=names_attr(x))


@builtin('pvalue(x, accuracy = 0.001, decimal.mark = ".", prefix = NULL, add_p = FALSE)')
def p_value(x: Value, accuracy: float, point: str, prefix: Value, add_p: bool) -> Value:
    """P-values, with "<" for those below `accuracy`. `prefix` has marks for below, at and above."""
    marks = as_strings(prefix) or (["p<", "p=", "p>"] if add_p else ["<", "", ">"])
    if len(marks) != 3:
        raise RError("`prefix` must be a length 3 character vector")
    values = as_doubles(x)
    texts = invoke(
        "scales::number", values.clip(accuracy, 1 - accuracy), accuracy, decimal_mark=point
    )
    sides = 1 + (values > 1 - accuracy) - (values < accuracy)
    pairs = zip(sides, as_strings(texts), strict=True)
    return character([text and marks[side] + text for side, text in pairs], names=names_attr(x))


def _labeller(name: str, dots: Dots, **more: Value) -> Value:
    return closure(
        "function(x) do.call(write, c(list(x), settings))",
        write=library_function(f"scales::{name}"),
        settings=invoke("c", dots.as_list(), record(more)),
    )


def _declare(name: str, writer: str) -> None:
    def labeller(dots: Dots) -> Value:
        return _labeller(writer, dots)

    labeller.__doc__ = f"A function that labels an axis with `{writer}` and these settings."
    builtin(f"{name}(...)")(labeller)


for _writer in ("number", "comma", "percent", "dollar", "scientific", "ordinal", "pvalue"):
    _declare(f"label_{_writer}", _writer)
    _declare(f"{_writer}_format", _writer)
_declare("label_currency", "dollar")


@builtin('unit_format(..., unit = "m", sep = " ")')
def unit_labels(dots: Dots, unit: str, sep: str) -> Value:
    """A function that labels an axis with `number`, followed by a unit."""
    return _labeller("number", dots, suffix=sep + unit)


@builtin('label_bytes(units = "auto_si", accuracy = 1, scale = 1, ...)')
def byte_labels(units: str, accuracy: Value, scale: float, dots: Dots) -> Value:
    """A function that writes sizes in one unit, such as "MB", or in "auto_si" or "auto_binary"."""
    base, ending = (1024.0, "iB") if units.endswith(("binary", "iB")) else (1000.0, "B")
    sizes = {f" {mark}{ending}": base**power for power, mark in enumerate(_SI_PREFIXES[9:], 1)}
    if units in ("auto_si", "auto_binary"):
        cuts = double([0, *sizes.values()], names=[" B", *sizes])
        return _labeller("number", dots, accuracy=accuracy, scale=scale, scale_cut=cuts)
    if f" {units}" not in sizes:
        raise RError(f'`units` must be a unit such as "kB" or "MiB", not "{units}".')
    return _labeller(
        "number", dots, accuracy=accuracy, scale=scale / sizes[f" {units}"], suffix=f" {units}"
    )


@builtin("cut_short_scale(space = FALSE)")
def short_scale(space: bool) -> Value:
    """Thousands, millions, billions and trillions, for `scale_cut`."""
    return double([0, 1e3, 1e6, 1e9, 1e12], names=[" " * space + each for each in ("", *"KMBT")])


@builtin("cut_long_scale(space = FALSE)")
def long_scale(space: bool) -> Value:
    """Like `cut_short_scale`, where a billion is a million millions."""
    return double([0, 1e3, 1e6, 1e12, 1e18], names=names_of(short_scale(space)))


@builtin("cut_si(unit)")
def metric_scale(unit: str) -> Value:
    """A unit with the metric prefixes, for `scale_cut`."""
    sizes = [0, *(float(f"1e{power}") for power in range(-24, 25, 3))]
    return double(sizes, names=[f" {mark}{unit}" for mark in ("", *_SI_PREFIXES)])


@builtin("label_wrap(width)")
def wrapped_labels(width: float) -> Value:
    """A function that breaks labels into lines."""
    source = r"""function(x) unlist(lapply(strwrap(x, width, simplify = FALSE), paste0, collapse = "\n"))"""
    return closure(source, width=width)


alias("wrap_format", "label_wrap")


@builtin("label_parse()")
def parsed_labels() -> Value:
    """A function that reads labels as mathematics."""
    return closure("function(text) as.expression(lapply(as.character(text), str2lang))")


alias("parse_format", "label_parse")


@builtin("label_log(base = 10, digits = 3)")
def power_labels(base: float, digits: int) -> Value:
    """A function that writes numbers as powers of `base`."""
    source = 'function(x) as.expression(lapply(signif(log(x, base), digits), function(k) call("^", base, k)))'
    return closure(source, base=base, digits=digits)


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


@builtin("label_dictionary(dictionary = character(), nomatch = NULL)")
def looked_up_labels(dictionary: Value, no_match: Value) -> Value:
    """A function that labels values by the entries of that name; the others keep their own text."""
    source = """function(x) {
        at <- match(x, names(table))
        ifelse(is.na(at), if (is.null(other)) as.character(x) else other, unname(table[at]))
    }"""
    return closure(source, table=dictionary, other=no_match)


@builtin('label_glue(pattern = "{x}")')
def glued_labels(context: Context, pattern: str) -> Value:
    """A function that labels values by a template, in which `{x}` is the value."""
    source = "function(x) glue::glue(pattern, .envir = list2env(list(x = x), parent = home))"
    return closure(source, pattern=pattern, home=context.env)


@builtin("compose_label(...)")
def composed_labels(dots: Dots) -> Value:
    """A function that applies several labelling functions in turn."""
    source = """function(x) structure(
        Reduce(function(x, step) rlang::as_function(step)(x), steps, x), orig_breaks = x)"""
    return closure(source, steps=dots.as_list())
