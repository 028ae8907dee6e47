"""Choosing an ARIMA model: differences by tests, then orders by Hyndman and Khandakar's (2008) search."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Unsupported, builtin, invoke
from rlite.library.forecast.arima import Regressors, completed, criteria, describe, parameter_count
from rlite.library.forecast.inputs import Scale, Series, attempted, in_order, is_constant
from rlite.library.forecast.seasons import seasonal_strength
from rlite.library.tseries.unit_roots import KPSS_LEVELS, KPSS_POINTS, kpss_statistic, unit_root_p
from rlite.toolkit.fields import with_fields
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    double,
    integer,
    length,
    record,
    shaped,
    warn,
)

_TESTS = 'test = c("kpss", "adf", "pp")'


def _has_unit_root(values: Array, test: str, alpha: float, null: str) -> bool:
    alpha = min(max(alpha, 0.01), 0.1)
    if test == "kpss":
        statistic = kpss_statistic(values, null, int(3 * math.sqrt(len(values)) / 13))
        return bool(np.interp(statistic, KPSS_POINTS[null], KPSS_LEVELS) < alpha)
    return unit_root_p(values, test, null == "Trend") > alpha


def _needed_differences(values: Array, test: str, alpha: float, null: str, most: int) -> int:
    values = values[~np.isnan(values)]
    for count in range(most):
        if len(values) < 3 or is_constant(values):
            return count
        if not _has_unit_root(values, test, alpha, null):
            return count
        values = np.diff(values)
    return most


@builtin(f'ndiffs(x, alpha = 0.05, {_TESTS}, type = c("level", "trend"), max.d = 2)')
def ndiffs(x: Value, alpha: float, test: Choice, null: Choice, most: int) -> float:
    """How many differences make a series stationary, by the KPSS, Dickey-Fuller or Phillips-Perron `test`.

    > forecast::ndiffs(WWWusage)
    [1] 1
    """
    return float(_needed_differences(Series.of(x).values, test, alpha, null.title(), most))


def _seasonal_differences(x: Series, most: int) -> int:
    for count in range(most):
        if len(x.values) <= 2 * x.period or is_constant(x.values) or seasonal_strength(x) <= 0.64:
            return count
        x = Series(x.values[x.period :] - x.values[: -x.period], x.timing.dropping(x.period))
    return most


@builtin('nsdiffs(x, alpha = 0.05, test = "seas", max.D = 1)')
def nsdiffs(given: Value, _alpha: Ignored, _test: Unsupported, most: int) -> float:
    """How many seasonal differences a series needs, judged by the strength of its seasons."""
    if (x := Series.of(given)).period == 1:
        raise RError("Non seasonal data")
    return float(_seasonal_differences(x, most))


class Orders(NamedTuple):
    p: int
    q: int
    seasonal_p: int
    seasonal_q: int
    has_constant: bool


# The changes to a pair of orders, in the sequence in which they are tried.
_MOVES = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def _is_sound(fit: List) -> bool:
    """Whether its roots keep clear of the unit circle, and its standard errors exist."""
    model, variances = fit.get("model"), fit.get("var.coef")
    for name, sign in (("phi", -1), ("theta", 1)):
        terms = as_doubles(model.get(name))
        terms = terms[: np.flatnonzero(np.abs(terms) > 1e-8).max(initial=-1) + 1]
        if (np.abs(np.roots(np.r_[1, sign * terms])) > 1 / 1.01).any():
            return False
    return not length(variances) or bool((shaped(variances).diagonal() >= 0).all())


@dataclass
class _Search:
    x: Series
    regressors: Regressors
    d: int
    seasonal_d: int
    period: int
    criterion: str
    trace: bool
    method: str
    settings: Dots
    offset: float | None = None  # turns sums of squares into likelihoods, while approximating
    tried: dict[Orders, tuple[float, List | None]] = field(default_factory=dict)

    def regressors_of(self, orders: Orders) -> Regressors:
        drifts = orders.has_constant and self.d + self.seasonal_d == 1
        return self.regressors.with_drift() if drifts else self.regressors

    def fitted(self, orders: Orders, method: str) -> List | None:
        seasonal = integer([orders.seasonal_p, self.seasonal_d, orders.seasonal_q])
        return attempted(
            "arima",
            self.x.timed(),
            self.settings,
            order=integer([orders.p, self.d, orders.q]),
            seasonal=record({"order": seasonal, "period": self.period}),
            xreg=self.regressors_of(orders).value,
            include_mean=orders.has_constant,
            method=method,
        )

    def label(self, orders: Orders) -> str:
        constant = ["drift" if self.d + self.seasonal_d else "intercept"] * orders.has_constant
        arma = [*orders[:4], self.period, self.d, self.seasonal_d]
        text = describe(arma, constant, False)
        head, _, tail = text.partition(" ")
        width = len(f"ARIMA(0,0,0)(0,0,0)[{self.x.period}]") if self.x.period > 1 else 0
        if self.regressors.names:
            return f"Regression with {head.ljust(width)} errors "
        return f"{head.ljust(width)} {tail:19}"

    def score(self, orders: Orders) -> float:
        fit = self.fitted(orders, self.method if self.offset is None else "CSS")
        value = math.inf
        if fit is not None and _is_sound(fit):
            count, parameters = as_int(fit.get("nobs")), parameter_count(fit)
            aic = as_number(fit.get("aic"))
            if math.isnan(aic):
                aic = (self.offset or 0) + count * np.log(as_number(fit.get("sigma2")))
                aic += 2 * parameters
            value = criteria(aic, parameters, count)[self.criterion]
        value = math.inf if math.isnan(value) else value
        self.tried[orders] = value, fit
        if self.trace:
            write(f"\n {self.label(orders)}: {formatted(value)}")
        return value

    def stepwise(self, start: Orders, limits: Orders, most_models: int) -> None:
        p, q, seasonal_p, seasonal_q = (min(limit, 1) for limit in limits[:4])
        constant = start.has_constant
        openers = [
            Orders(0, 0, 0, 0, constant),
            *[Orders(p, 0, seasonal_p, 0, constant)] * bool(p or seasonal_p),
            *[Orders(0, q, 0, seasonal_q, constant)] * bool(q or seasonal_q),
            *[Orders(0, 0, 0, 0, False)] * constant,
        ]
        best, least = start, self.score(start)
        for orders in openers:
            if (value := self.score(orders)) < least:
                best, least = orders._replace(has_constant=constant), value
        while True:
            for orders in _neighbours(best, limits):
                if orders in self.tried:
                    continue
                if len(self.tried) >= most_models:
                    warn(
                        "Stepwise search was stopped early due to reaching the model number "
                        f"limit: `nmodels = {most_models}`"
                    )
                    return
                if (value := self.score(orders)) < least:
                    best, least = orders, value
                    break
            else:
                return

    def exhaustive(self, limits: Orders, most_terms: int) -> None:
        for *counts, constant in itertools.product(*(range(limit + 1) for limit in limits)):
            if sum(counts) <= most_terms:
                self.score(Orders._make([*counts, bool(constant)]))

    def winner(self, is_stepwise: bool) -> tuple[Orders, List]:
        ranked = sorted(self.tried, key=lambda orders: self.tried[orders][0])
        was_rough, self.offset = self.offset is not None, None
        if self.trace and not is_stepwise:
            write("\n\n")
        if self.trace and was_rough:
            write("\n\n Now re-fitting the best model(s) without approximations...\n")
        for orders in ranked:
            if was_rough:
                self.score(orders)
            value, fit = self.tried[orders]
            if fit is not None and value < math.inf:
                if self.trace:
                    write(f"\n\n Best model: {self.label(orders)}\n\n")
                return orders, fit
        raise RError("No suitable ARIMA model found")


def _neighbours(orders: Orders, limits: Orders) -> Iterator[Orders]:
    for move in [(0, 0, *pair) for pair in _MOVES] + [(*pair, 0, 0) for pair in _MOVES]:
        counts = [count + step for count, step in zip(orders, move, strict=False)]
        if all(0 <= count <= limit for count, limit in zip(counts, limits, strict=False)):
            yield Orders._make([*counts, orders.has_constant])
    if limits.has_constant:
        yield orders._replace(has_constant=not orders.has_constant)


def _unexplained(x: Series, regressors: Regressors) -> Series:
    if not regressors.names:
        return x
    design = np.c_[np.ones(len(x.values)), regressors.columns]
    known = ~np.isnan(x.values + design.sum(axis=1))
    slopes, _, rank, _ = np.linalg.lstsq(design[known], x.values[known])
    if rank < design.shape[1]:
        raise RError("xreg is rank deficient")
    return x._replace(values=x.values - design @ slopes)


def _order(value: Value) -> int | None:
    """A number of differences, or None for NA."""
    number = as_number(value)
    return None if math.isnan(number) else int(min(number, 9))


@builtin(
    f"""auto.arima(y, d = NA, D = NA, max.p = 5, max.q = 5, max.P = 2, max.Q = 2, max.order = 5,
    max.d = 2, max.D = 1, start.p = 2, start.q = 2, start.P = 1, start.Q = 1, stationary = FALSE,
    seasonal = TRUE, ic = c("aicc", "aic", "bic"), stepwise = TRUE, nmodels = 94, trace = FALSE,
    approximation = (length(x) > 150 || frequency(x) > 12), method = NULL, truncate = NULL,
    xreg = NULL, {_TESTS}, seasonal.test = "seas", allowdrift = TRUE, allowmean = TRUE,
    lambda = NULL, biasadj = FALSE, parallel = FALSE, num.cores = 2, x = y, ...)"""
)
def auto_arima(
    context: Context, y: Value, d_given: Value, seasonal_d_given: Value, max_p: int, max_q: int,
    max_seasonal_p: int, max_seasonal_q: int, most_terms: int, max_d: int, max_seasonal_d: int,
    start_p: int, start_q: int, start_seasonal_p: int, start_seasonal_q: int, is_stationary: bool,
    is_seasonal: bool, criterion: Choice, is_stepwise: bool, most_models: int, trace: bool,
    approximate: bool, method: str | None, _truncate: Unsupported, xreg: Value, test: Choice,
    _seasonal_test: Unsupported, allow_drift: bool, allow_mean: bool, power: Value,
    gives_means: bool, _parallel: Ignored, _cores: Ignored, _alias: Ignored, dots: Dots,
) -> Value:  # fmt: skip
    """The ARIMA model with the best criterion `ic`, among orders up to the given limits.

    Tests choose the differences `d` and `D`. `stepwise = FALSE` tries every model, and
    `approximation = FALSE` fits each by its exact likelihood. `trace` lists those tried.

    > forecast::arimaorder(forecast::auto.arima(WWWusage))
    p d q
    1 1 1
    """
    whole = Series.of(y)
    first, regressors = int(np.isnan(whole.values).argmin()), Regressors.of(xreg, len(whole.values))
    original = whole._replace(values=whole.values[first:], timing=whole.timing.dropping(first))
    regressors = regressors._replace(columns=regressors.columns[first:])
    scale, count = Scale.of(power, gives_means, original), len(original.values)
    x = original._replace(values=scale.forward(original.values))
    period = x.period if is_seasonal else 1
    if is_constant(x.values):
        level = double([np.nanmean(x.values)])
        fit = invoke("arima", x.timed(), fixed=level, method="ML")
        return completed(context, fit, original, scale, Regressors.of(None, count))
    rest = _unexplained(x, regressors)
    d, seasonal_d = (0, 0) if is_stationary else (_order(d_given), _order(seasonal_d_given))
    if period == 1 or seasonal_d is None:
        seasonal_d = _seasonal_differences(rest, max_seasonal_d) if period > 1 else 0
    if d is None:
        changes = rest.values
        for _ in range(seasonal_d):
            changes = changes[period:] - changes[:-period]
        d = _needed_differences(changes, test, 0.05, "Level", max_d)
    if d + seasonal_d and not regressors.names:
        changes = np.diff(x.values[period:] - x.values[:-period] if seasonal_d else x.values, d)
        if (
            seasonal_d < 2 and np.isfinite(changes).any() and is_constant(changes)
        ):  # an exact line or pattern leaves nothing to model
            drifts = d + seasonal_d == 1 and allow_drift
            regressors = regressors.with_drift() if drifts else regressors
            fit = invoke(
                "arima", x.timed(), integer([0, d, 0]), integer([0, seasonal_d, 0]), regressors.value,
                fixed=double([np.nanmean(changes) / period**seasonal_d]) if drifts else None, method="ML",
            )  # fmt: skip
            return completed(context, fit, original, scale, regressors)
    seasonal = [
        min(n, count // 3 // period) * (period > 1) for n in (max_seasonal_p, max_seasonal_q)
    ]
    plain = [
        min(n, count // 3, period - 1 if more else n)
        for n, more in zip((max_p, max_q), seasonal, strict=True)
    ]
    constant = allow_mean if d + seasonal_d == 0 else allow_drift and d + seasonal_d == 1
    limits = Orders._make([*plain, *seasonal, constant])
    criterion = "aic" if count <= 3 else criterion
    search = _Search(
        x, regressors, d, seasonal_d, period, criterion, trace, method or "CSS-ML", dots
    )
    if approximate:
        null = search.fitted(Orders(0, 0, 0, 0, d + seasonal_d == 0), "CSS-ML")
        search.offset = 0.0
        if null is not None:
            variance = as_number(null.get("sigma2"))
            search.offset = -2 * as_number(null.get("loglik")) - count * np.log(variance)
        if trace:
            write("\n Fitting models using approximations to speed things up...\n")
    if is_stepwise:
        starts = np.array([start_p, start_q, start_seasonal_p, start_seasonal_q])
        starts = np.minimum(starts, [1, 1, 0, 0] if count < 10 else starts)
        search.stepwise(
            Orders._make([*np.minimum(starts, limits[:4]).tolist(), constant]), limits, most_models
        )
    else:
        search.exhaustive(limits, most_terms)
    orders, fit = search.winner(is_stepwise)
    fit = completed(context, fit, original, scale, search.regressors_of(orders))
    return in_order(
        with_fields(fit, x=whole.timed()), " ".join([*list(dict(fit.items()))[:14], "bic"])
    )
