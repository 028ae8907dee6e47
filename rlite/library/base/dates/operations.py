"""Arithmetic on dates and date-times."""

from __future__ import annotations

from rlite.engine import Context, Dots, Ignored, LazyDots, alias, builtin, current, invoke
from rlite.library.base.dates.clock import common_zone, instants_of
from rlite.library.base.dates.durations import (
    bare,
    difftime,
    duration,
    from_seconds,
    in_units,
    is_duration,
)
from rlite.values import (
    MISSING,
    Double,
    RError,
    Value,
    as_doubles,
    attr,
    attrs_of,
    box,
    double,
    inherits,
    is_character,
    is_object,
    kept_attrs,
    names_of,
    old_class,
    option,
    warn,
    with_attr,
    with_attrs,
    with_class,
)
from rlite.values.arithmetic import COMPARISONS, arithmetic, compare


def family_of(x: Value) -> str:
    return "Date" if inherits(x, "Date") else "POSIXt"


def _quoted(name: str, x: Value) -> str:
    return name if inherits(x, "Date") else f"'{name}'"


def _undefined(name: str, x: Value, prefix: str = "") -> RError:
    return RError(f'{prefix}{_quoted(name, x)} not defined for "{family_of(x)}" objects')


def numeric_form(x: Value) -> Value:
    """A POSIXlt as a POSIXct; anything else as it is."""
    return instants_of(x) if inherits(x, "POSIXlt") else x


def like(model: Value, numbers: Value) -> Value:
    """Numbers as the same kind of time as `model`."""
    marks = kept_attrs(model, "class", "tzone", "units") or {}
    return with_attrs(numbers, {**attrs_of(numbers), **marks})


def converted(model: Value, x: Value) -> Value:
    """The numbers of `x` on the scale of `model`."""
    if is_duration(model):
        return in_units(x, attr(model, "units").data[0]) if is_duration(x) else x
    return bare(invoke("as.Date" if inherits(model, "Date") else "as.POSIXct", x))


def _shifted(name: str, time: Value, amount: Value) -> Value:
    if is_duration(amount):
        is_date = inherits(time, "Date")
        amount = invoke("round", in_units(amount, "days")) if is_date else in_units(amount, "secs")
    time = numeric_form(time)
    return like(time, arithmetic(name, bare(time), bare(amount)))


@builtin("`+.Date`(e1, e2)")
def add(left: Value, right: Value = MISSING) -> Value:
    """Move dates on by days, or date-times by seconds, or either by a time difference."""
    if right is MISSING:
        return left
    if not inherits(left, "Date", "POSIXt"):
        left, right = right, left
    if inherits(right, "Date", "POSIXt"):
        raise RError(f'binary {_quoted("+", left)} is not defined for "{family_of(left)}" objects')
    return _shifted("+", left, right)


@builtin("`-.Date`(e1, e2)")
def subtract(left: Value, right: Value = MISSING) -> Value:
    """Move dates or date-times back, or find the time between two of them."""
    if not inherits(left, "Date", "POSIXt"):
        raise RError(f'can only subtract from "{family_of(right)}" objects')
    family = family_of(left)
    if right is MISSING:
        raise RError(f'unary - is not defined for "{family}" objects')
    if inherits(right, family):
        if family == "Date":
            return duration(arithmetic("*", arithmetic("-", bare(left), bare(right)), 1.0), "days")
        return difftime(left, right)
    if is_object(right) and not is_duration(right):
        raise RError(f'can only subtract numbers from "{family}" objects')
    return _shifted("-", left, right)


def _reconciled(name: str, left: Value, right: Value) -> tuple[Value, Value]:
    """Days and seconds are compared as bare numbers, unless a loaded package can convert them."""
    families = [family_of(x) for x in (left, right) if inherits(x, "Date", "POSIXt")]
    if len(set(families)) < 2:
        return left, right
    convert = current().hidden_method("comparable_time.Date")
    if convert is None:
        warn(f'Incompatible methods ("Ops.{families[0]}", "Ops.{families[1]}") for "{name}"')
        return left, right
    if families[0] == "Date":
        return invoke(convert, left, right), right
    return left, invoke(convert, right, left)


@builtin("Ops.Date(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Compare dates or date-times with each other, or with text."""
    if context.generic in COMPARISONS and attr(left, "class") is not attr(right, "class"):
        left, right = _reconciled(context.generic, left, right)
    if type(left) is type(right) is Double and context.generic in COMPARISONS:
        return compare(context.generic, bare(left), bare(right))
    name, model = context.generic, left if inherits(left, "Date", "POSIXt") else right
    if name not in COMPARISONS:
        raise _undefined(name, model, "unary " if right is MISSING else "")
    sides = (
        converted(model, x) if is_character(x) else bare(numeric_form(x)) for x in (left, right)
    )
    return compare(name, *sides)


@builtin("Math.Date(x, ...)")
def math(context: Context, x: Value, _dots: Ignored) -> Value:
    """Mathematical functions have no meaning for dates and date-times."""
    raise _undefined(context.generic, x)


@builtin("Summary.Date(..., na.rm = FALSE)")
def summarise(context: Context, dots: Dots, skip_missing: bool) -> Value:
    """The earliest and the latest of dates or date-times."""
    name, times = context.generic, [numeric_form(x) for x in dots.values]
    if name not in ("max", "min", "range"):
        raise _undefined(name, times[0])
    numbers = Dots([bare(x) for x in times], dots.names)
    return like(times[0], invoke(name, numbers, na_rm=skip_missing))


@builtin("c.Date(..., recursive = FALSE)")
def combine(dots: Dots, _recursive: Ignored) -> Value:
    """Join dates, or date-times; the first argument decides which."""
    first = numeric_form(dots.values[0])
    numbers = Dots([converted(first, x) for x in dots.values], dots.names)
    joined = like(first, invoke("c", numbers))
    if inherits(first, "Date"):
        return joined
    joined = with_attr(joined, "tzone", common_zone([x for x in dots.values if x is not None]))
    return invoke("as.POSIXlt", joined) if inherits(dots.values[0], "POSIXlt") else joined


@builtin("mean.Date(x, ...)")
def mean(x: Value, dots: LazyDots) -> Value:
    """The average of dates, date-times or time differences."""
    times = numeric_form(x)
    average = like(times, invoke("mean", bare(times), dots))
    return average if times is x else invoke("as.POSIXlt", average)


@builtin("diff.Date(x, lag = 1L, differences = 1L, ..., units = NULL)")
def diff(x: Value, lag: Value, differences: Value, _dots: Ignored, units: str | None) -> Value:
    """The time between successive elements."""
    steps = invoke("diff", arithmetic("*", bare(numeric_form(x)), 1.0), lag, differences)
    if is_duration(x):
        return like(x, steps)
    spans = duration(steps, "days") if inherits(x, "Date") else from_seconds(steps)
    return spans if units in (None, "auto") else invoke("units<-", spans, units)


@builtin("summary.Date(object, digits = 12L, ...)")
def summary(x: Value, digits: Value = MISSING, dots: LazyDots = LazyDots()) -> Value:
    """The quartiles and the mean of dates, date-times or time differences."""
    x = numeric_form(x)
    if digits is MISSING:
        digits = option("digits") if is_duration(x) else 12 if inherits(x, "Date") else 15
    numbers = box(invoke("summary.default", with_attrs(x, None), dots, digits=digits))
    values, missing = as_doubles(numbers), as_doubles(numbers)[6:]
    result = like(x, double(values[:6], names=names_of(numbers)[:6]))  # type: ignore[index]
    result = with_class(result, "summaryDefault", *old_class(x))
    return with_attr(result, "NAs", int(missing[0]) if len(missing) else None)


alias("+.POSIXt", "+.Date")
alias("-.POSIXt", "-.Date")
alias("Ops.POSIXt", "Ops.Date")
alias("Math.POSIXt", "Math.Date")
alias("Summary.POSIXt", "Summary.Date")
alias("c.POSIXt", "c.Date")
alias("mean.POSIXt", "mean.Date")
alias("mean.difftime", "mean.Date")
alias("diff.POSIXt", "diff.Date")
alias("diff.difftime", "diff.Date")
alias("summary.POSIXt", "summary.Date")
alias("summary.difftime", "summary.Date")
