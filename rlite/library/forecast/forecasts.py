"""The object that every forecasting function returns, and its accuracy."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    generic,
    invoke,
    library_function,
)
from rlite.library.forecast.inputs import Scale, Series, with_periods
from rlite.library.stats.series.timing import Timing, series
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attr,
    automatic_row_names,
    character,
    checked_length,
    data_frame,
    double,
    inherits,
    is_numeric,
    length,
    matrix,
    record,
    row_count,
    shaped,
    with_attr,
    with_class,
)

generic(
    "forecast(object, ...)",
    """Forecast a series, or from a model of one, `h` steps ahead with intervals of each `level`.

    > library(forecast)
    > forecast(Arima(lh, c(1, 0, 0)), h = 1, level = 90)
       Point Forecast    Lo 90    Hi 90
    49       2.692626 1.945935 3.439318
    """,
)
generic("accuracy(object, ...)", "Measures of error, on the training data and on test data `x`.")

LEVELS = "level = c(80, 95), fan = FALSE"


def path_quantiles(paths: Array, tails: Array) -> list[Array]:
    return [np.quantile(paths, p, axis=0, method="median_unbiased").T for p in (1 - tails, tails)]


class Request(NamedTuple):
    """How far to forecast, and with which intervals."""

    steps: int
    levels: Array

    @classmethod
    def of(cls, count: int, level: Value, fan: bool) -> Request:
        if count <= 0:
            raise RError("Forecast horizon out of bounds")
        levels = np.arange(51.0, 100, 3) if fan else as_doubles(level)
        if len(levels) and 0 < levels.min() <= levels.max() < 1:
            levels = 100 * levels
        elif not (len(levels) and 0 <= levels.min() <= levels.max() <= 99.99):
            raise RError("Confidence limit out of range")
        return cls(checked_length(count), levels)

    def ascending(self) -> Request:
        return self._replace(levels=np.sort(self.levels))

    def result(
        self,
        fields: Mapping[str, Any],
        means: Array,
        errors: Array | None,
        scale: Scale = Scale(),  # noqa: B008
        df: float = np.inf,
        paths: Array | None = None,
        ends_first: bool = False,
    ) -> List:
        """A forecast that follows the series `fields["x"]`, from means and errors on `scale`.

        Its intervals are the quantiles of simulated `paths`, if there are any: those of the
        paths as data, or with `ends_first` those on `scale`.
        """
        timing = Timing.of(fields["x"]).following(self.steps)
        if errors is None:
            made = {"mean": series(scale.back(means), timing)}
        else:
            tails = 0.5 + self.levels / 200
            widths = np.outer(errors, as_doubles(invoke("qt", tails, df)))
            ends = [means[:, None] - widths, means[:, None] + widths]
            if paths is not None and ends_first:
                ends = path_quantiles(paths, tails)
            # The variance behind a mean is that of a normal distribution with the widest interval.
            spread = (ends[1] - ends[0]).max(axis=1) / 2 / as_doubles(invoke("qnorm", tails.max()))
            ends = [scale.back(side) for side in ends]
            if paths is not None and not ends_first:
                ends = path_quantiles(scale.back(paths), tails)
            names = [f"{formatted(level)}%" for level in self.levels.tolist()]
            made = {
                "level": double(self.levels),
                "mean": series(scale.back(means, spread**2), timing),
                "lower": series(ends[0], timing, names),
                "upper": series(ends[1], timing, names),
            }
        periods = as_doubles(attr(fields["x"], "msts")).tolist()
        made["mean"] = with_periods(made["mean"], periods)
        first = {name: fields.get(name) for name in ("method", "model")}
        return record(without_nulls(first | made | dict(fields)), "forecast")


def about(fit: List, method: Value) -> dict[str, Any]:
    """What a forecast repeats of its model."""
    repeated = {name: fit.get(name) for name in ("x", "series", "fitted", "residuals")}
    return {"method": method, "model": fit} | repeated


def _time_labels(x: Value) -> Value:
    timing = Timing.of(x)
    if timing.frequency not in (4, 12):
        is_whole = (np.abs(timing.times - timing.times.round()) < 1e-11).all()
        decimals = 0 if is_whole else max(round(np.log10(timing.frequency) + 1), 2)
        return invoke("format", timing.times, nsmall=decimals)
    years, places = np.floor(timing.times + 1e-5).astype(int), timing.cycle.astype(int)
    months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
    return character(
        f"{months[place]} {year}" if timing.frequency == 12 else f"{year} Q{place + 1}"
        for year, place in zip(years, places, strict=True)
    )


@builtin("as.data.frame.forecast(x, ...)")
def forecast_table(x: List, _dots: Ignored = None) -> Value:
    """The forecasts and the ends of their intervals, with a row for each time."""
    columns = {"Point Forecast": as_doubles(x.get("mean"))}
    for at, level in enumerate(as_doubles(x.get("level")).tolist()):
        for name, side in (("Lo", "lower"), ("Hi", "upper")):
            ends = as_doubles(x.get(side)).reshape(-1, length(x.get("mean")))
            columns[f"{name} {formatted(level)}"] = ends[at]
    table = data_frame([(name, double(column)) for name, column in columns.items()])
    is_timed = attr(x.get("mean"), "tsp") is not None
    return with_attr(table, "row.names", _time_labels(x.get("mean"))) if is_timed else table


@builtin("as.ts.forecast(x, ...)")
def forecast_series(x: List, _dots: Ignored) -> Value:
    """The forecasts and the ends of their intervals, as series."""
    return series(
        invoke(
            "as.matrix",
            with_attr(forecast_table(x), "row.names", automatic_row_names(length(x.get("mean")))),
        ),
        Timing.of(x.get("mean")),
    )


def _is_calendar(x: List) -> bool:
    """Whether its forecasts, which have no intervals, print as a table of years and seasons."""
    return x.get("level") is None and Timing.of(x.get("mean")).frequency in (4, 12)


@builtin("print.forecast(x, ...)")
def print_forecast(x: List, _dots: Ignored = None) -> Invisible:
    """Print the forecasts and their intervals."""
    return Invisible(invoke("print", x.get("mean") if _is_calendar(x) else forecast_table(x)))


@builtin("summary.forecast(object, ...)")
def summarise_forecast(x: List, _dots: Ignored) -> Value:
    """The model, its errors and the forecasts."""
    return summary_of(x, "summary.forecast")


def summary_of(x: List, kind: str) -> Value:
    return with_class(x, kind, *as_strings(attr(x, "class")))


def without_summary(x: List) -> Value:
    return with_class(x, *as_strings(attr(x, "class"))[1:])


@builtin("print.summary.forecast(x, ...)")
def print_forecast_summary(x: List, _dots: Ignored) -> Invisible:
    """Print the model, its errors and the forecasts."""
    write(f"\nForecast method: {as_string(x.get('method'))}\n\nModel Information:\n")
    invoke("print", x.get("model"))
    write("\nError measures:\n")
    invoke("print", accuracy(x))
    write("\nForecasts:\n")
    print_forecast(x)
    return Invisible(x)


@builtin("print.summary.Arima(x, ...)")
@builtin("print.summary.ets(x, ...)")
def print_model_summary(x: List, _dots: Ignored) -> Invisible:
    """Print the model, and its errors on the training data."""
    invoke("print", fit := without_summary(x))
    write("\nTraining set error measures:\n")
    invoke("print", accuracy(fit))
    return Invisible(x)


@builtin("fitted.forecast(object, h = 1, ...)")
@builtin("fitted.nnetar(object, h = 1, ...)")
@builtin("fitted.stlm(object, h = 1, ...)")
@builtin("fitted.ets(object, h = 1, ...)")
def fitted_values(x: List, _steps: Unsupported, _dots: Ignored) -> Value:
    """The forecasts one step ahead within the training data."""
    return x.get("fitted")


@builtin('residuals.forecast(object, type = c("innovation", "response"), h = 1, ...)')
@builtin('residuals.ets(object, type = c("innovation", "response"), h = 1, ...)')
@builtin('residuals.nnetar(object, type = c("innovation", "response"), h = 1, ...)')
def residuals(x: List, kind: Choice, _steps: Unsupported, _dots: Ignored) -> Value:
    """The model's innovations, or with "response" the data less the fitted values."""
    return x.get("residuals") if kind == "innovation" else invoke("-", x.get("x"), x.get("fitted"))


@builtin("is.forecast(x)")
def is_forecast(x: Value) -> bool:
    """Whether `x` is a forecast."""
    return inherits(x, "forecast")


@builtin("is.ets(x)")
def is_ets(x: Value) -> bool:
    """Whether `x` is a result of `ets`."""
    return inherits(x, "ets")


@builtin("is.Arima(x)")
def is_arima(x: Value) -> bool:
    """Whether `x` is a result of `Arima`."""
    return inherits(x, "Arima")


@builtin("is.acf(x)")
def is_acf(x: Value) -> bool:
    """Whether `x` is a result of `acf`."""
    return inherits(x, "acf")


@builtin("is.stlm(x)")
def is_stlm(x: Value) -> bool:
    """Whether `x` is a result of `stlm`."""
    return inherits(x, "stlm")


@builtin("is.nnetar(x)")
def is_nnetar(x: Value) -> bool:
    """Whether `x` is a result of `nnetar`."""
    return inherits(x, "nnetar")


@builtin("getResponse(object)")
def response_of(fit: List) -> Value:
    """The series that a model was fitted to."""
    if fit.get("x") is not None:
        return fit.get("x")
    if inherits(fit, "lm"):
        return invoke("model.response", invoke("model.frame", fit))
    if fit.get("series") is None:
        raise RError("Unable to compute accuracy measures")
    return invoke("eval", invoke("str2lang", fit.get("series")), invoke("globalenv"))


def _measures(actual: Array, predicted: Array, unit: float | None, timed: bool) -> dict[str, float]:
    errors = actual - predicted
    shares, size = 100 * errors / actual, np.nanmean(np.abs(errors))
    found = {
        "ME": as_doubles(invoke("mean", errors, na_rm=True))[0],
        "RMSE": np.sqrt(np.nanmean(errors**2)),
        "MAE": size,
        "MPE": np.nanmean(shares),
        "MAPE": np.nanmean(np.abs(shares)),
    }
    if unit is not None:
        found["MASE"] = size / unit
    if timed and len(errors) > 1:
        lagged = invoke("acf", errors, lag_max=1, plot=False, na_action=library_function("na.pass"))
        found["ACF1"] = as_doubles(lagged.get("acf"))[1]
    return found


def _naive_error(x: Value, steps: int | None, seasons: int | None) -> float:
    """The yardstick of MASE (Hyndman and Koehler, 2006)."""
    values, period = Series.of(x).values, Series.of(x).period
    if attr(x, "tsp") is None:
        return float(np.nanmean(np.abs(values - np.nanmean(values))))
    if steps is None and seasons is None:
        steps, seasons = int(Timing.of(x).frequency == 1), int(period > 1)
    for lag in [period] * (seasons or 0) + [1] * (steps or 0):
        values = values[lag:] - values[:-lag]
    return float(np.nanmean(np.abs(values))) if len(values) else NA_REAL


def _test_measures(predicted: Value, actual: Value, chosen: Value, unit: float | None) -> Any:
    if not (is_numeric(predicted) and is_numeric(actual)):
        raise RError("First argument should be a forecast object or a time series.")
    if attr(actual, "tsp") is not None and attr(predicted, "tsp") is not None:
        both = invoke("ts.intersect", actual, predicted)
        if both is None:
            raise RError("'start' cannot be after 'end'")
        seen, said = shaped(both).astype(float).T[:2]
    else:
        count = min(row_count(actual), row_count(predicted))
        seen, said = as_doubles(actual)[:count], as_doubles(predicted)[:count]
    if chosen is not None:
        rows = as_integers(chosen) - 1
        seen, said = (each[rows[(rows >= 0) & (rows < len(each))]] for each in (seen, said))
    is_timed = attr(actual, "tsp") is not None
    found = _measures(seen, said, unit, is_timed)
    if is_timed and len(seen) > 1:
        missed, changed = (said - seen)[1:] / seen[:-1], np.diff(seen) / seen[:-1]
        found["Theil's U"] = np.sqrt(np.nansum(missed**2) / np.nansum(changed**2))
    return found


@builtin("accuracy.default(object, x, test = NULL, d = NULL, D = NULL, ...)")
def accuracy(
    fit: Value,
    actual: Value = MISSING,
    chosen: Value = None,
    steps: int | None = None,
    seasons: int | None = None,
    _dots: Ignored = None,
) -> Value:
    """Mean, squared, absolute, percentage and scaled errors. `test` picks rows of the test data;
    `d` and `D` are the differences of the series by which errors are scaled."""
    rows, unit = {}, None
    if isinstance(fit, List):
        x = response_of(fit)
        if (
            steps is None
            and seasons is None
            and actual is not MISSING
            and Timing.of(actual).frequency == 1
        ):
            steps = 1
        unit, is_timed = _naive_error(x, steps, seasons), attr(x, "tsp") is not None
        fitted = invoke("fitted", fit) if fit.get("fitted") is None else fit.get("fitted")
        if 0 < length(fitted) < length(x) and is_timed:  # the model left out missing first values
            fitted = double(np.r_[np.full(length(x) - length(fitted), NA_REAL), as_doubles(fitted)])
        if length(fitted) != length(x):
            raise RError("Unable to compute accuracy measures")
        if chosen is None or actual is MISSING:
            rows["Training set"] = _measures(as_doubles(x), as_doubles(fitted), unit, is_timed)
    if actual is not MISSING:
        predicted = fit.get("mean") if isinstance(fit, List) else fit
        rows["Test set"] = _test_measures(predicted, actual, chosen, unit)
    if not rows:
        raise RError("Unable to compute forecast accuracy measures")
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    table = [[row.get(name, NA_REAL) for name in names] for row in rows.values()]
    return matrix(np.array(table), list(rows), names)
