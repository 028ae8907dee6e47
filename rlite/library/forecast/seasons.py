"""Seasonal patterns: taking them out, forecasting around them, and coding them for regression."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    builtin,
    generic,
    invoke,
    labelled,
)
from rlite.library.forecast.forecasts import LEVELS, Request
from rlite.library.forecast.inputs import Scale, Series
from rlite.library.stats.series.timing import Timing, rows_at, series, untimed
from rlite.toolkit.fit_checks import own
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    character,
    checked_length,
    dimnames_of,
    inherits,
    integer,
    is_character,
    matrix,
    record,
    row_count,
    shaped,
    with_class,
)

generic("seasadj(object, ...)", "The series of a decomposition, without its seasonal part.")
_NO_DOTS = Dots([], ())


@builtin("ma(x, order, centre = TRUE)", needs="is.finite(order)")
def moving_average(x: Value, order: float, centred: bool) -> Value:
    """The moving average of `order` observations; one of even order is centred by a second step.

    > c(forecast::ma(c(1, 2, 6, 7), 3))
    [1] NA  3  5 NA
    """
    if abs(order - round(order)) > 1e-8 or order < 1:
        raise RError("order must be an integer")
    count = checked_length(round(order))
    weights = np.r_[0.5, np.ones(count - 1), 0.5] if centred and count % 2 == 0 else np.ones(count)
    return invoke("filter", x, weights / count)


def _lines_between(values: Array) -> Array:
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        raise RError("the series has no values")
    return np.interp(np.arange(len(values)), known, values[known])


def _waves(times: Array, period: float, count: int) -> tuple[Array, list[str]]:
    angles = 2 * np.outer(times, np.arange(1, count + 1) / period)
    waves = np.stack([as_doubles(invoke(f, angles.ravel())) for f in ("sinpi", "cospi")], axis=1)
    names = [f"{side}{at + 1}-{round(period)}" for at in range(count) for side in "SC"]
    kept = [at for at in range(2 * count) if at % 2 or at + 2 != period]  # that sine is all zero
    return waves.reshape(len(times), -1)[:, kept], [names[at] for at in kept]


def _parts(
    x: Series, window: Value = 11, settings: Dots = _NO_DOTS, **more: Any
) -> tuple[Array, Array]:
    """The seasonal part and the trend, by STL."""
    parts = shaped(invoke("stl", x.timed(_filled(x)), window, settings, **more).get("time.series"))
    return parts[:, 0], parts[:, 1]


def _filled(x: Series, is_linear: bool = False) -> Array:
    missing = np.isnan(x.values)
    if not missing.any():
        return x.values
    if is_linear or x.period == 1 or (~missing).sum() <= 2 * x.period:
        return _lines_between(x.values)
    times = np.arange(1.0, len(missing) + 1)
    bends = np.polynomial.legendre.legvander(
        2 * times / len(times) - 1, min(max(len(times) // 10, 1), 6)
    )
    design = np.c_[bends, _waves(times, x.timing.frequency, min(x.period // 2, 5))[0]]
    rough = design @ np.linalg.lstsq(design[~missing], x.values[~missing])[0]
    season, _ = _parts(x._replace(values=np.where(missing, rough, x.values)), robust=True)
    filled = np.where(missing, _lines_between(x.values - season) + season, x.values)
    low, high = np.nanmin(x.values), np.nanmax(x.values)
    is_wild = filled.max() > high + (high - low) / 2 or filled.min() < low - (high - low) / 2
    return _lines_between(x.values) if is_wild else filled


@builtin("na.interp(x, lambda = NULL, linear = FALSE)")
def interpolate(given: Value, power: Value, is_linear: bool) -> Value:
    """Fill the gaps of a series by straight lines, around its seasonal pattern unless `linear`."""
    x = Series.of(given)
    scale = Scale.of(power, x=x)
    return x.timed(scale.back(_filled(x._replace(values=scale.forward(x.values)), is_linear)))


def _strays(x: Series) -> Array:
    """Which observations lie over three quartile ranges from a smooth of the adjusted series."""
    values = _filled(x)
    if x.period > 1 and len(values) > 2 * x.period:
        season, trend = _parts(x, robust=True)
        if np.var(values - trend - season) <= 0.4 * np.var(values - trend):
            values = values - season
    rest = values - as_doubles(invoke("supsmu", np.arange(1.0, len(values) + 1), values).get("y"))
    rest[np.isnan(x.values)] = np.nan
    low, high = np.nanquantile(rest, [0.25, 0.75])
    return (high - low > 1e-14) & (
        (rest < low - 3 * (high - low)) | (rest > high + 3 * (high - low))
    )


@builtin("tsoutliers(x, iterate = 2, lambda = NULL)", needs="iterate >= 1")
def outliers(given: Value, rounds: int, power: Value) -> List:
    """The positions of a series' outliers, and values to put in their place."""
    x = Series.of(given)
    scale, found = Scale.of(power, x=x), np.zeros(len(x.values), bool)
    x = x._replace(values=scale.forward(x.values))
    for _ in range(min(rounds, len(found))):
        if not (strays := _strays(x)).any():
            break
        found |= strays
        x = x._replace(values=_filled(x._replace(values=np.where(found, np.nan, x.values))))
    return record(
        {"index": integer(np.flatnonzero(found) + 1), "replacements": scale.back(x.values[found])}
    )


@builtin("tsclean(x, replace.missing = TRUE, iterate = 2, lambda = NULL)", needs="iterate >= 1")
def clean(given: Value, fills: bool, rounds: int, power: Value) -> Value:
    """A series with its outliers, and its missing values, replaced by interpolation."""
    found = outliers(given, rounds, power)
    mended = invoke(
        "[<-", Series.of(given).timed(), found.get("index"), value=found.get("replacements")
    )
    return interpolate(mended, power, False) if fills else mended


@builtin("monthdays(x)")
def days_in_periods(x: Value) -> Value:
    """The number of days in each month or quarter of a series."""
    timing = Timing.of(x)
    if timing.frequency not in (4, 12):
        raise RError("Not monthly or quarterly data")
    months = round((timing.start - 1970) * 12) + np.arange(timing.count + 1) * round(
        12 / timing.frequency
    )
    return series(
        np.diff(months.astype("datetime64[M]").astype("datetime64[D]")).astype(float), timing
    )


def seasonal_strength(x: Series) -> float:
    """Wang, Smith and Hyndman's (2006) measure, from 0 to 1."""
    season, trend = _parts(x)
    return 1 - np.nanvar(x.values - trend - season) / np.nanvar(x.values - trend)


@builtin("mstl(x, lambda = NULL, biasadj = FALSE, iterate = 2, s.window = 11, ...)")
def decomposition(
    given: Value, power: Value, _means: Ignored, _rounds: Ignored, window: Value, dots: Dots
) -> Value:
    """The data, trend, seasonal part and remainder of a series, by STL with automatic settings."""
    x = Series.of(given)
    y = x._replace(values=Scale.of(power, x=x).forward(x.values))
    if x.period > 1 and len(x.values) > 2 * x.period:
        season, trend = _parts(y, invoke("[", window, 1), dots)
        parts = {"Trend": trend, f"Seasonal{x.period}": season}
    else:
        smooth = invoke("supsmu", np.arange(len(x.values)), _filled(y))
        parts = {"Trend": as_doubles(smooth.get("y"))}
    parts = {"Data": x.values} | parts | {"Remainder": y.values - sum(parts.values())}
    table = series(np.column_stack(list(parts.values())), x.timing, list(parts))
    return with_class(table, "mstl", "mts", "ts", "matrix")


def _components(fit: Value) -> dict[str, Array]:
    """The "seasonal", "trend" and "remainder" of any decomposition."""
    if isinstance(fit, List) and inherits(fit, "decomposed.ts"):
        fields = {"seasonal": "seasonal", "trend": "trend", "remainder": "random"}
        return {name: as_doubles(fit.get(field)) for name, field in fields.items()}
    if not inherits(fit, "stl", "mstl"):
        raise RError("Unknown object type")
    table = _timed_part(fit)
    names = [name.lower().rstrip("0123456789") for name in as_strings(dimnames_of(table)[1])]
    return {"seasonal": 0 * shaped(table)[:, 0]} | dict(zip(names, shaped(table).T, strict=True))


def _timed_part(fit: Value) -> Value:
    return fit.get("time.series", fit.get("x")) if isinstance(fit, List) else fit


def _component(fit: Value, name: str) -> Value:
    return series(_components(fit)[name].copy(), Timing.of(_timed_part(fit)))


@builtin("seasonal(object)")
def seasonal_part(fit: Value) -> Value:
    """The seasonal part of a decomposition."""
    return _component(fit, "seasonal")


@builtin("trendcycle(object)")
def trend_part(fit: Value) -> Value:
    """The trend of a decomposition."""
    return _component(fit, "trend")


@builtin("remainder(object)")
def remainder_part(fit: Value) -> Value:
    """What a decomposition leaves over."""
    return _component(fit, "remainder")


@builtin("seasadj.default(object, ...)")
def seasonally_adjusted(fit: Value, _dots: Ignored = None) -> Value:
    """The series without its seasonal part."""
    if isinstance(fit, List) and inherits(fit, "decomposed.ts"):
        sign = "-" if as_string(fit.get("type")) == "additive" else "/"
        return invoke(sign, fit.get("x"), fit.get("seasonal"))
    return invoke("+", trend_part(fit), remainder_part(fit))


def _around_seasons(
    fit: Value, name: Value, method: str, model: Value, request: Request, scale: Scale, dots: Dots
) -> List:
    """Forecast the adjusted series, and repeat the last period's seasonal part."""
    adjusted, season = Series.of(seasonally_adjusted(fit)), _components(fit)["seasonal"]
    x, asked = labelled(adjusted.timed(), "x"), {"h": request.steps, "level": 80.0}
    if method in ("naive", "rwdrift"):
        inner = invoke("forecast::rwf", x, drift=method == "rwdrift", **asked)
    else:
        function, setting = (
            ("ets", {"model": model}) if method == "ets" else ("auto.arima", {"seasonal": False})
        )
        inner = invoke(
            own("forecast", "forecast"),
            invoke(f"forecast::{function}", x, dots, **setting),
            **asked,
        )
    means = as_doubles(inner.get("mean"))
    errors = (as_doubles(inner.get("upper")) - means) / as_number(invoke("qnorm", 0.9))
    fields = {
        "method": f"STL +  {as_string(inner.get('method'))}",
        "model": inner.get("model"),
        "x": adjusted.timed(scale.back(adjusted.values + season)),
        "series": name,
        "fitted": adjusted.timed(scale.back(as_doubles(inner.get("fitted")) + season)),
        "residuals": inner.get("residuals"),
    }
    return request.result(
        fields, means + np.resize(season[-adjusted.period :], request.steps), errors, scale
    )


_METHODS = 'method = c("ets", "arima", "naive", "rwdrift"), etsmodel = "ZZN"'


@builtin(
    f"forecast.stl(object, {_METHODS}, h = NULL, {LEVELS}, lambda = NULL, biasadj = FALSE, ...)"
)
@builtin(
    f"forecast.mstl(object, {_METHODS}, h = NULL, {LEVELS}, lambda = NULL, biasadj = FALSE, ...)"
)
def forecast_decomposition(
    fit: Value, method: Choice, model: Value, count: int | None, level: Value, fan: bool, power: Value,
    gives_means: bool, dots: Dots,
) -> List:  # fmt: skip
    """Forecast the seasonally adjusted series by `method`, and add the last seasonal pattern."""
    request = Request.of(count or 2 * round(Timing.of(_timed_part(fit)).frequency), level, fan)
    return _around_seasons(fit, None, method, model, request, Scale.of(power, gives_means), dots)


@builtin(
    f"""stlf(y, h = frequency(y) * 2, s.window = 11, t.window = NULL, robust = FALSE, lambda = NULL,
    biasadj = FALSE, ..., {_METHODS}, {LEVELS})"""
)
def forecast_by_stl(
    context: Context, y: Value, count: int, window: Value, trend_window: Value, is_robust: bool,
    power: Value, gives_means: bool, dots: Dots, method: Choice, model: Value, level: Value, fan: bool,
) -> List:  # fmt: skip
    """Decompose a seasonal series by STL, and forecast from that."""
    if (x := Series.of(y)).period == 1:
        raise RError("y is not a seasonal ts object")
    scale, settings = (
        Scale.of(power, gives_means, x),
        Dots([trend_window, is_robust], ("t.window", "robust")),
    )
    fit = decomposition(y, scale.power, None, None, window, settings)
    return _around_seasons(
        fit, context.label("y"), method, model, Request.of(count, level, fan), scale, dots
    )


@builtin("fourier(x, K, h = NULL)", needs="K >= 1, c(h, 1) >= 1")
def fourier(given: Value, count: int, steps: int | None) -> Value:
    """`K` pairs of seasonal sines and cosines at the times of a series, or at the `h` after it."""
    size, period = row_count(given), Timing.of(given).frequency
    if 2 * count > period:
        raise RError("K must be not be greater than period/2")
    times = (
        np.arange(1.0, size + 1)
        if steps is None
        else size + np.arange(1.0, checked_length(steps) + 1)
    )
    waves, names = _waves(times, period, count)
    return matrix(waves, None, names)


def season_names(period: int) -> list[str]:
    if period == 12:
        return as_strings(own("base", "month.abb"))
    return numbered(period, "Q" if period == 4 else "S")


@builtin("seasonaldummy(x, h = NULL)", needs="c(h, 1) >= 1")
def seasonal_dummies(given: Value, steps: int | None) -> Value:
    """An indicator of each season but the last, at the times of a series or the `h` after it."""
    if (x := Series.of(given)).period == 1:
        raise RError("Non-seasonal data")
    timing = x.timing if steps is None else x.timing.following(checked_length(steps))
    return matrix(
        1.0 * (timing.cycle[:, None] == np.arange(x.period - 1)), None, season_names(x.period)[:-1]
    )


@builtin(
    "subset.ts(x, subset = NULL, month = NULL, quarter = NULL, season = NULL, start = NULL, end = NULL, ...)"
)
def subset_series(
    x: Value, chosen: Value, month: Value, quarter: Value, season: Value, start: int | None,
    end: int | None, _dots: Ignored,
) -> Value:  # fmt: skip
    """The observations from position `start` to `end`, or those of some seasons."""
    if chosen is not None:
        return invoke("subset.default", untimed(x), chosen)
    timing, seasons = (
        Timing.of(x),
        next((s for s in (month, quarter, season) if s is not None), None),
    )
    if seasons is None:
        rows = np.arange(max(start or 1, 1) - 1, min(end or timing.count, timing.count))
        if not len(rows):
            raise RError("no observations lie between start and end")
        return series(rows_at(x, rows), timing.part(rows))
    if is_character(seasons):
        short = character([name[:3].title() for name in as_strings(seasons)])
        seasons = invoke("match", short, character(season_names(round(timing.frequency))))
    places = np.unique(as_doubles(seasons))
    rows = np.flatnonzero(np.isin(timing.cycle + 1, places))
    if not len(rows):
        raise RError(f"Seasons must be between 1 and {timing.frequency:g}")
    return series(rows_at(x, rows), Timing.starting(timing.times[rows[0]], len(rows), len(places)))
