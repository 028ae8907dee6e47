"""The series that a model is given, and the Box-Cox scale on which it may be fitted."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Ignored,
    Promise,
    builtin,
    catching,
    current,
    invoke,
    python_function,
)
from rlite.library.stats.series.timing import Timing, series
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_strings,
    attr,
    attrs_of,
    box,
    double,
    is_character,
    is_data_frame,
    is_matrix,
    is_numeric,
    length,
    other_attrs,
    record,
    row_count,
    unbox,
    with_attr,
    with_class,
)


class Series(NamedTuple):
    values: Array
    timing: Timing
    periods: tuple[float, ...] = ()  # of an `msts`

    @classmethod
    def of(cls, x: Value) -> Series:
        if is_data_frame(x) and length(x) == 1:
            x = invoke("[[", x, 1)
        if not is_numeric(x) or length(x) != row_count(x) or not length(x):
            raise RError("y should be a univariate time series")
        periods = tuple(as_doubles(attr(x, "msts")).tolist())
        x = x if attr(x, "class") is None else invoke("as.ts", x)
        return cls(as_doubles(x), Timing.of(x), periods)

    @property
    def period(self) -> int:
        return max(round(self.timing.frequency), 1)

    @property
    def horizon(self) -> int:
        """How far forecasts go unless the caller says."""
        return 2 * self.period if self.period > 1 else 10

    def timed(self, values: Array | None = None) -> Any:
        """The R series, or other values at its times."""
        values = self.values if values is None else values
        timed = series(np.where(np.isnan(values), NA_REAL, values), self.timing)
        return with_periods(timed, self.periods)


def with_periods(x: Value, periods: Sequence[float]) -> Any:
    """A series that has several seasonal periods, if there are several."""
    if len(periods) < 2:
        return x
    classes = [name for name in as_strings(attr(x, "class")) if name != "msts"]
    classes.insert(classes.index("ts"), "msts")
    return with_attr(with_class(x, *classes), "msts", double(sorted(periods)))


def lines_between(values: Array) -> Array:
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        raise RError("the series has no values")
    return np.interp(np.arange(len(values)), known, values[known])


def without_missing_ends(values: Array) -> Array:
    known = np.flatnonzero(~np.isnan(values))
    return values[known[0] : known[-1] + 1] if len(known) else values


def in_order(x: List, names: str) -> List:
    """The list with the fields that `names` has first, and in that order."""
    fields = dict(x.items())
    first = {name: fields[name] for name in names.split() if name in fields}
    return with_class(record(first | fields), *as_strings(attr(x, "class")))


def as_called(fit: List, call: str) -> List:
    """A model that was fitted on the user's behalf, with the call that GNU R shows for it."""
    return with_class(
        record(dict(fit.items()) | {"call": invoke("str2lang", call)}),
        *as_strings(attr(fit, "class")),
    )


def is_constant(values: Array) -> bool:
    known = values[~np.isnan(values)]
    return bool(np.allclose(known, known[:1], rtol=1.5e-8, atol=1.5e-8))


class Scale(NamedTuple):
    """A Box-Cox transformation, or with no `power` none."""

    power: float | None = None
    gives_means: bool = False  # and not medians, on the way back

    @classmethod
    def of(cls, power: Value, gives_means: Value = None, x: Series | None = None) -> Scale:
        if power is None:
            return cls()
        gives_means = attr(power, "biasadj") if gives_means is None else gives_means
        if is_character(power) and unbox(power) == "auto" and x is not None:
            power = box_cox_lambda(x.timed(), "guerrero", -0.9, 2)
        if not is_numeric(power) or length(power) != 1 or not math.isfinite(as_number(power)):
            raise RError('lambda must be a number, or "auto"')
        return cls(as_number(power), gives_means is not None and as_flag(gives_means))

    @classmethod
    def of_fit(cls, fit: List, power: Value, gives_means: Value) -> Scale:
        return cls.of(fit.get("lambda") if power is None else power, gives_means)

    @property
    def field(self) -> Value:
        return None if self.power is None else with_attr(self.power, "biasadj", self.gives_means)

    def forward(self, x: Array) -> Array:
        if self.power is None:
            return x
        if self.power == 0:
            return np.log(x)
        changed = (np.sign(x) * np.abs(x) ** self.power - 1) / self.power
        return np.where(x < 0, NA_REAL, changed) if self.power < 0 else changed

    def back(self, x: Array, variance: Array | float | None = None) -> Array:
        if (power := self.power) is None:
            return x
        base = x * power + 1
        plain = np.sign(base) * np.abs(base) ** (1 / power) if power else np.exp(x)
        plain = np.where(base < 0, NA_REAL, plain) if power < 0 else plain
        if variance is None or not self.gives_means:
            return plain
        return plain * (1 + variance * (1 - power) / (2 * plain ** (2 * power)))


@builtin("BoxCox(x, lambda)", needs="is.numeric(x), !is.null(lambda)")
def box_cox(x: Value, power: Value) -> Value:
    """The Box-Cox transformation with the power `lambda`; "auto" chooses one.

    > c(forecast::BoxCox(c(1, 4, 9), 0.5))
    [1] 0 2 4
    """
    scale = Scale.of(power, x=Series.of(x) if is_character(power) else None)
    return double(scale.forward(as_doubles(x)), attrs_of(x) | {"lambda": box(scale.power)})


@builtin("InvBoxCox(x, lambda, biasadj = FALSE, fvar = NULL)", needs="is.numeric(c(x, fvar))")
def inverse_box_cox(x: Value, power: Value, gives_means: bool, variance: Value) -> Value:
    """Undo `BoxCox`. With `biasadj` and the variances `fvar`, it gives means and not medians."""
    if gives_means and variance is None:
        raise RError("fvar must be provided when biasadj=TRUE")
    spread = None if variance is None else np.resize(as_doubles(variance), length(x))
    return double(
        Scale.of(power, gives_means).back(as_doubles(x), spread), other_attrs(x, "lambda")
    )


def _guerrero(x: Series, lower: float, upper: float) -> float:
    """Guerrero (1993): the power that evens out the spread of the periods."""
    size = max(2, x.period)
    periods = x.values[len(x.values) % size :].reshape(-1, size)
    periods = periods[(~np.isnan(periods)).sum(axis=1) > 1]
    if len(periods) < 2:
        return 1.0
    means, spreads = np.nanmean(periods, axis=1), np.nanstd(periods, axis=1, ddof=1)

    def variation(power: float) -> float:
        ratios = spreads / means ** (1 - power)
        return float(np.nanstd(ratios, ddof=1) / np.nanmean(ratios))

    found = invoke("optimize", python_function("f(x)", variation), double([lower, upper]))
    return as_number(found.get("minimum"))


def _likeliest(x: Series, lower: float, upper: float) -> float:
    if (x.values <= 0).any():
        raise RError("x must be positive")
    known = ~np.isnan(x.values)
    seasons = x.timing.cycle[:, None] == np.arange(x.period)
    basis = np.linalg.qr(np.c_[seasons, np.arange(len(known))][known])[0]
    y, powers = x.values[known], lower + 0.05 * np.arange(int((upper - lower) / 0.05 + 1e-10) + 1)
    centre = np.exp(np.log(y).mean())

    def squares(power: float) -> float:
        changed = Scale(round(power, 10)).forward(y) / centre ** (power - 1)
        return np.square(changed - basis @ (basis.T @ changed)).sum()

    return float(min(powers, key=squares))


@builtin(
    'BoxCox.lambda(x, method = c("guerrero", "loglik"), lower = -1, upper = 2)',
    needs="is.finite(c(lower, upper)), lower < upper",
)
def box_cox_lambda(given: Value, method: Choice, lower: float, upper: float) -> float:
    """A Box-Cox power for a series, between `lower` and `upper`."""
    x = Series.of(given)
    if len(x.values) <= 2 * x.timing.frequency:
        return 1.0
    lower = max(lower, 0) if (x.values <= 0).any() else lower
    return (_guerrero if method == "guerrero" else _likeliest)(x, lower, upper)


def attempted(function: Any, *args: Any, **named: Any) -> Any:
    """What a call returns, without its warnings; None if it fails."""
    run = python_function("run()", lambda: invoke(function, *args, **named))
    quietly = Promise(Call(run, []), current().base_env)
    failure, value = catching(lambda: invoke("suppressWarnings", quietly), "error")
    return value if failure is None else None


@builtin("is.constant(x)")
def has_one_value(x: Value) -> bool:
    """Whether all the values of `x` are the same."""
    return is_constant(as_doubles(x))


def model_of(fields: Mapping[str, Any], kind: str) -> Any:
    return with_class(record(fields), "fc_model", kind)


@builtin("as.list.ts(x, ...)")
def columns_of(x: Value, _dots: Ignored) -> Value:
    """A list of series, so that `lapply` takes each column in turn. GNU R has this from zoo."""
    if not is_matrix(x):
        return List([x])
    columns = [invoke("[", x, MISSING, at + 1) for at in range(length(x) // max(row_count(x), 1))]
    return invoke("setNames", List(columns), invoke("colnames", x))
