"""Seasonal patterns: taking them out, forecasting around them, and coding them for regression."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Dots,
    Ignored,
    Invisible,
    builtin,
    generic,
    invoke,
)
from rlite.library.forecast.inputs import Scale, Series, lines_between, with_periods
from rlite.library.stats.series.timing import Timing, rows_at, series, untimed
from rlite.toolkit.fit_checks import own
from rlite.toolkit.wording import numbered, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    attr,
    character,
    checked_length,
    dimnames_of,
    inherits,
    integer,
    is_character,
    length,
    matrix,
    record,
    row_count,
    shaped,
    with_attr,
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


def _waves(times: Array, period: float, count: int) -> tuple[Array, list[str]]:
    angles = 2 * np.outer(times, np.arange(1, count + 1) / period)
    waves = np.stack([as_doubles(invoke(f, angles.ravel())) for f in ("sinpi", "cospi")], axis=1)
    names = [f"{side}{at + 1}-{round(period)}" for at in range(count) for side in "SC"]
    kept = [at for at in range(2 * count) if at % 2 or at + 2 != period]  # that sine is all zero
    return waves.reshape(len(times), 2 * count)[:, kept], [names[at] for at in kept]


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
        return lines_between(x.values)
    times = np.arange(1.0, len(missing) + 1)
    bends = np.polynomial.legendre.legvander(
        2 * times / len(times) - 1, min(max(len(times) // 10, 1), 6)
    )
    design = np.c_[bends, _waves(times, x.timing.frequency, min(x.period // 2, 5))[0]]
    rough = design @ np.linalg.lstsq(design[~missing], x.values[~missing])[0]
    season, _ = _parts(x._replace(values=np.where(missing, rough, x.values)), robust=True)
    filled = np.where(missing, lines_between(x.values - season) + season, x.values)
    low, high = np.nanmin(x.values), np.nanmax(x.values)
    is_wild = filled.max() > high + (high - low) / 2 or filled.min() < low - (high - low) / 2
    return lines_between(x.values) if is_wild else filled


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


def _first_days(timing: Timing) -> Array:
    """The dates on which the months or quarters of a series begin, and the one after its end."""
    if timing.frequency not in (4, 12):
        raise RError("Not monthly or quarterly data")
    steps = np.arange(timing.count + 1) * round(12 / timing.frequency)
    months = round((timing.start - 1970) * 12) + steps
    return months.astype("datetime64[M]").astype("datetime64[D]")


@builtin("monthdays(x)")
def days_in_periods(x: Value) -> Value:
    """The number of days in each month or quarter of a series."""
    return series(np.diff(_first_days(Timing.of(x))).astype(float), Timing.of(x))


def _easter_sundays(years: Array) -> Array:
    """Oudin's (1940) rule for the Gregorian calendar."""
    golden, century = years % 19, years // 100
    moon = (century - century // 4 - (8 * century + 13) // 25 + 19 * golden + 15) % 30
    moon -= moon // 28 * (1 - 29 // (moon + 1) * ((21 - golden) // 11))
    weekday = (years + years // 4 + moon + 2 - century + century // 4) % 7
    march = ((years - 1970) * 12 + 2).astype("datetime64[M]").astype("datetime64[D]")
    return march + 27 + moon - weekday


@builtin("easter(x, easter.mon = FALSE)")
def easter(x: Value, with_monday: bool) -> Value:
    """The share of the days from Good Friday to Easter Sunday (or Monday) in each month or quarter."""
    edges = _first_days(timing := Timing.of(x))
    years = np.unique(edges.astype("datetime64[Y]").astype(int)) + 1970
    days = (_easter_sundays(years)[:, None] + np.arange(-2, 1 + with_monday)).ravel()
    return series((np.diff(np.searchsorted(days, edges)) / (3 + with_monday)).round(2), timing)


def seasonal_strength(x: Series) -> float:
    """Wang, Smith and Hyndman's (2006) measure, from 0 to 1."""
    season, trend = _parts(x)
    return 1 - np.nanvar(x.values - trend - season) / np.nanvar(x.values - trend)


WINDOWS = "s.window = 7 + 4 * seq(6)"


@builtin(
    "msts(data, seasonal.periods, ts.frequency = floor(max(seasonal.periods)), ...)",
    needs="is.numeric(seasonal.periods), seasonal.periods > 0",
)
def several_seasons(data: Value, periods: Value, frequency: float, dots: Dots) -> Value:
    """A series with several `seasonal.periods`, such as a day and a week."""
    timed = invoke("ts", data, dots, frequency=frequency)
    return with_periods(timed, as_doubles(periods).tolist())


@builtin("print.msts(x, ...)")
def print_several_seasons(x: Value, _dots: Ignored) -> Invisible:
    """Print the start, the periods and the values."""
    write("Multi-Seasonal Time Series:\n")
    invoke("cat", "Start:", invoke("start", x))
    invoke("cat", "\nSeasonal Periods:", attr(x, "msts"))
    write("\nData:\n")
    invoke("print", with_attr(untimed(invoke("unclass", x)), "msts", None))
    write("\n")
    return Invisible(x)


def _keeping_periods(name: str, x: Value, dots: Dots) -> Value:
    plain = with_class(
        with_attr(x, "msts", None), *(c for c in as_strings(attr(x, "class")) if c != "msts")
    )
    return with_periods(invoke(name, plain, dots), as_doubles(attr(x, "msts")).tolist())


@builtin("window.msts(x, ...)")
def window_of(x: Value, dots: Dots) -> Value:
    """A stretch of the series, with its periods."""
    return _keeping_periods("window", x, dots)


@builtin("head.msts(x, ...)")
def head_of(x: Value, dots: Dots) -> Value:
    """The first observations, with the series' periods."""
    return _keeping_periods("head", x, dots)


@builtin("tail.msts(x, ...)")
def tail_of(x: Value, dots: Dots) -> Value:
    """The last observations, with the series' periods."""
    return _keeping_periods("tail", x, dots)


@builtin(
    f"mstl(x, lambda = NULL, biasadj = FALSE, iterate = 2, {WINDOWS}, ...)",
    needs="iterate >= 1, iterate < 1e4, length(s.window) > 0",
)
def decomposition(
    given: Value, power: Value, _means: Ignored, rounds: int, windows: Value, dots: Dots
) -> Value:
    """The data, trend, seasonal parts and remainder of a series, by STL with automatic settings.

    Several periods are taken out in turn, `iterate` times over.
    """
    x = Series.of(given)
    y = x._replace(values=Scale.of(power, x=x).forward(x.values))
    size, rest = len(x.values), _filled(y)
    periods = [p for p in x.periods or (x.timing.frequency,) if 1 < p < size / 2]
    seasons = np.zeros((len(periods), size))
    for _ in range(rounds if len(periods) > 1 else 1):
        for at, period in enumerate(periods):
            part = Series(rest + seasons[at], Timing.starting(1.0, size, period))
            seasons[at], trend = _parts(part, invoke("[", windows, at % length(windows) + 1), dots)
            rest = part.values - seasons[at]
    if not periods:
        trend = as_doubles(invoke("supsmu", np.arange(size), rest).get("y"))
    parts = {"Trend": trend} | {
        f"Seasonal{round(period, 2):g}": season
        for period, season in zip(periods, seasons, strict=True)
    }
    parts = {"Data": x.values} | parts | {"Remainder": y.values - sum(parts.values())}
    table = series(np.column_stack(list(parts.values())), x.timing, list(parts))
    return with_periods(with_class(table, "mstl", "mts", "ts", "matrix"), x.periods)


def seasonal_parts(fit: Value) -> dict[int, Array]:
    """Each seasonal part of an STL decomposition, by its period."""
    table = _timed_part(fit)
    columns = zip(as_strings(dimnames_of(table)[1]), shaped(table).T, strict=True)
    return {
        int(float(name[8:] or Timing.of(table).frequency)): column
        for name, column in columns
        if name.lower().startswith("seasonal")
    }


def _components(fit: Value) -> dict[str, Array]:
    """The "seasonal", "trend" and "remainder" of any decomposition."""
    if isinstance(fit, List) and inherits(fit, "decomposed.ts"):
        fields = {"seasonal": "seasonal", "trend": "trend", "remainder": "random"}
        return {name: as_doubles(fit.get(field)) for name, field in fields.items()}
    if not inherits(fit, "stl", "mstl"):
        raise RError("Unknown object type")
    table = _timed_part(fit)
    names = [name.lower() for name in as_strings(dimnames_of(table)[1])]
    season = sum(seasonal_parts(fit).values(), np.zeros(row_count(table)))
    return dict(zip(names, shaped(table).T, strict=True)) | {"seasonal": season}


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


@builtin("sindexf(object, h)", needs="h >= 1")
def future_seasons(fit: Value, count: int) -> Value:
    """The last seasonal pattern of a decomposition, repeated for `h` further times."""
    season = Series.of(seasonal_part(fit))
    values = np.resize(season.values[-season.period :], checked_length(count))
    return series(values, season.timing.following(count))


@builtin("seasadj.default(object, ...)")
def seasonally_adjusted(fit: Value, _dots: Ignored = None) -> Value:
    """The series without its seasonal part."""
    if isinstance(fit, List) and inherits(fit, "decomposed.ts"):
        sign = "-" if as_string(fit.get("type")) == "additive" else "/"
        return invoke(sign, fit.get("x"), fit.get("seasonal"))
    return invoke("+", trend_part(fit), remainder_part(fit))


@builtin("fourier(x, K, h = NULL)", needs="is.numeric(K), K >= 0, sum(K) >= 1, c(h, 1) >= 1")
def fourier(given: Value, orders: Value, steps: int | None) -> Value:
    """`K` pairs of sines and cosines for each period, at the times of a series or the `h` after it."""
    size, counts = row_count(given), as_doubles(orders)
    periods = as_doubles(attr(given, "msts"))
    periods = periods if len(periods) else np.array([Timing.of(given).frequency])
    if len(counts) != len(periods):
        raise RError("Number of periods does not match number of orders")
    if (2 * counts > periods).any():
        raise RError("K must be not be greater than period/2")
    times = (
        np.arange(1.0, size + 1)
        if steps is None
        else size + np.arange(1.0, checked_length(steps) + 1)
    )
    columns: dict[tuple[str, float], tuple[str, Array]] = {}
    for period, count in zip(periods.tolist(), counts.astype(int).tolist(), strict=True):
        waves, names = _waves(times, period, count)
        for name, wave in zip(names, waves.T, strict=True):  # periods may share a harmonic
            columns.setdefault((name[0], int(name[1:].split("-")[0]) / period), (name, wave))
    labels, kept = zip(*columns.values(), strict=True)
    return matrix(np.column_stack(kept), None, list(labels))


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
        stretch = series(rows_at(x, rows), timing.part(rows))
        return with_periods(stretch, as_doubles(attr(x, "msts")).tolist())
    if is_character(seasons):
        short = character([name[:3].title() for name in as_strings(seasons)])
        seasons = invoke("match", short, character(season_names(round(timing.frequency))))
    places = np.unique(as_doubles(seasons))
    rows = np.flatnonzero(np.isin(timing.cycle + 1, places))
    if not len(rows):
        raise RError(f"Seasons must be between 1 and {timing.frequency:g}")
    return series(rows_at(x, rows), Timing.starting(timing.times[rows[0]], len(rows), len(places)))
