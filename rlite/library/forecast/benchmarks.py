"""The simple forecasts against which others are judged, and cross-validation."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Invisible, builtin, invoke
from rlite.library.forecast.forecasts import LEVELS, Request, about
from rlite.library.forecast.inputs import Scale, Series, as_called, attempted, in_order, model_of
from rlite.library.forecast.shocks import SIMULATION, Shocks
from rlite.library.stats.inference.htest import htest, named
from rlite.library.stats.series.timing import series
from rlite.numerics.time_series import recursive_filter
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_strings,
    character,
    checked_length,
    double,
    record,
    row_count,
    unsupported,
)

_SCALING = "lambda = NULL, biasadj = FALSE"


def _walk(
    context: Context,
    x: Series,
    method: str,
    lag: int,
    has_drift: bool,
    request: Request,
    scale: Scale,
    shocks: Shocks | None,
) -> List:
    if not 0 < lag < len(x.values):
        raise RError("the series must be longer than its lag")
    y = scale.forward(x.values)
    carried = y.copy()
    for at in np.flatnonzero(np.isnan(y[lag:])):
        carried[at + lag] = carried[at]
    earlier = np.r_[np.full(lag, NA_REAL), carried[:-lag]]
    changes = (y - earlier)[~np.isnan(y - earlier)]
    drift = changes.mean() if has_drift else 0.0
    variance = np.square(changes - drift).sum() / np.float64(len(changes) - has_drift)
    drift_error = np.sqrt(variance / len(changes)) if has_drift else 0.0
    fields = {
        "x": x.timed(),
        "fitted": x.timed(scale.back(earlier + drift, variance)),
        "future": carried[-lag:].copy(),
        "residuals": x.timed(y - earlier - drift),
        "method": method,
        "series": context.label("y"),
        "sigma2": variance,
        "par": record(
            {"includedrift": has_drift, "drift": drift, "drift.se": drift_error, "lag": lag}
        ),
        "lambda": scale.field,
        "call": context.matched_call(),
    }
    steps = np.arange(request.steps) // lag + 1
    means = np.resize(carried[-lag:], request.steps) + steps * drift
    errors = np.sqrt(variance * steps + (steps * drift_error) ** 2)
    model = model_of(without_nulls(fields), "rw_model")
    paths = None
    if shocks:
        if has_drift and shocks.given is not None:
            unsupported("innov for a walk with drift")
        if has_drift:  # each path draws its own error of the drift
            one = shocks._replace(paths=1)
            paths = np.vstack(
                [
                    one.drawn(model, request.steps)
                    + as_number(invoke("rnorm", 1, 0.0, drift_error))
                    for _ in range(max(checked_length(shocks.paths), 1))
                ]
            )
        else:
            paths = shocks.drawn(model, request.steps).copy()
        for step in range(lag, request.steps):
            paths[:, step] += paths[:, step - lag]
        paths += means
    made = request.result(about(model, method), means, errors, scale, paths=paths)
    return in_order(made, "method model lambda x fitted residuals series mean level")


@builtin(f"rwf(y, h = 10, drift = FALSE, {LEVELS}, {_SCALING}, lag = 1, {SIMULATION})")
def random_walk(
    context: Context, y: Value, count: int, has_drift: bool, level: Value, fan: bool, power: Value,
    gives_means: bool, lag: int, simulate: bool, resampled: bool, innovations: Value, path_count: int,
) -> List:  # fmt: skip
    """Forecast by a random walk, which with `drift` goes on at its mean pace."""
    x, method = Series.of(y), "Random walk" + " with drift" * has_drift
    return _walk(
        context,
        x,
        method,
        lag,
        has_drift,
        Request.of(count, level, fan),
        Scale.of(power, gives_means, x),
        Shocks.asked(simulate, resampled, innovations, path_count),
    )


@builtin(f"naive(y, h = 10, {LEVELS}, {_SCALING}, {SIMULATION})")
def naive(
    context: Context, y: Value, count: int, level: Value, fan: bool, power: Value, gives_means: bool,
    simulate: bool, resampled: bool, innovations: Value, path_count: int,
) -> List:  # fmt: skip
    """Forecast that the last observation is repeated.

    > c(forecast::naive(c(3, 5, 4), h = 2)$mean)
    [1] 4 4
    """
    x, request = Series.of(y), Request.of(count, level, fan)
    return _walk(
        context,
        x,
        "Naive method",
        1,
        False,
        request,
        Scale.of(power, gives_means, x),
        Shocks.asked(simulate, resampled, innovations, path_count),
    )


@builtin(f"snaive(y, h = 2 * frequency(y), {LEVELS}, {_SCALING}, {SIMULATION})")
def seasonal_naive(
    context: Context, y: Value, count: int, level: Value, fan: bool, power: Value, gives_means: bool,
    _simulate: Ignored, _resampled: Ignored, _innovations: Ignored, _paths: Ignored,
) -> List:  # fmt: skip
    """Forecast that the last period is repeated. As in GNU R, its intervals are never simulated."""
    x, request = Series.of(y), Request.of(count, level, fan)
    return _walk(
        context,
        x,
        "Seasonal naive method",
        x.period,
        False,
        request,
        Scale.of(power, gives_means, x),
        None,
    )


@builtin("print.rw_model(x, ...)")
def print_walk(x: List, _dots: Ignored) -> Invisible:
    """Print the drift and the size of the steps."""
    write(f"Call: {call_text(x.get('call'))} \n\n")
    if as_flag((settings := x.get("par")).get("includedrift")):
        drift, error = (
            formatted(round(as_number(settings.get(n)), 4)) for n in ("drift", "drift.se")
        )
        write(f"Drift: {drift}  (se {error})\n")
    write(f"Residual sd: {formatted(round(math.sqrt(as_number(x.get('sigma2'))), 4))} \n")
    return Invisible(x)


@builtin(f"meanf(y, h = 10, {LEVELS}, {_SCALING}, bootstrap = FALSE, npaths = 5000)")
def mean_forecast(
    context: Context, y: Value, count: int, level: Value, fan: bool, power: Value, gives_means: bool,
    resampled: bool, path_count: int,
) -> List:  # fmt: skip
    """Forecast the mean of the series."""
    x, request = Series.of(y), Request.of(count, level, fan)
    scale = Scale.of(power, gives_means, x)
    values, size = scale.forward(x.values), len(x.values)
    mean, spread = (as_number(invoke(name, values, na_rm=True)) for name in ("mean", "sd"))
    fields = {
        "mu": mean,
        "mu.se": spread / math.sqrt(size),
        "sigma": spread,
        "x": x.timed(),
        "series": context.label("y"),
        "fitted": x.timed(scale.back(np.full(size, mean), spread**2)),
        "residuals": x.timed(values - mean),
    }
    errors = np.full(count, spread * math.sqrt(1 + 1 / size))
    model = as_called(
        model_of(fields, "mean_model"),
        """forecast.mean_model(object = fit, h = h, level = level, fan = fan, lambda = lambda,
        biasadj = biasadj, bootstrap = bootstrap, npaths = npaths)""",
    )
    paths = mean + Shocks(path_count, True).drawn(model, count) if resampled else None
    made = request.result(
        about(model, "Mean"), np.full(count, mean), errors, scale, max(size - 1, 1), paths
    )
    return in_order(made, "model method mean lower upper level x residuals fitted")


@builtin("print.mean_model(x, ...)")
def print_mean_model(x: List, _dots: Ignored) -> Invisible:
    """Print the mean and the standard deviation."""
    mean, spread = (formatted(x.get(name), 4) for name in ("mu", "sigma"))
    call = " ".join(as_strings(invoke("deparse", x.get("call"))))
    write(f"Call: {call} \n\nMean: {mean} \nStandard deviation: {spread} \n")
    return Invisible(x)


def _rows_of(xreg: Value, rows: Array) -> Value:
    """Rows of regressors, which are NA past their end."""
    table = invoke("as.matrix", xreg)
    places = invoke("match", rows + 1, invoke("seq_len", row_count(table)))
    return invoke("[", table, places, MISSING, drop=False)


@builtin(
    "tsCV(y, forecastfunction, h = 1, window = NULL, xreg = NULL, initial = 0, ...)", needs="h >= 1"
)
def cross_validate(
    y: Value,
    forecaster: Function,
    count: int,
    window: int | None,
    xreg: Value,
    skipped: int,
    dots: Dots,
) -> Value:
    """The errors of forecasts up to `h` steps ahead from each time, using the data until then.

    `window` limits those to the latest ones, and `initial` skips the first times. With `xreg`,
    the function is also given its past rows as `xreg` and its next ones as `newxreg`.
    """
    x = Series.of(y)
    size = len(x.values)
    errors, future = (
        np.full((size, checked_length(count)), NA_REAL),
        np.r_[x.values, np.full(count, NA_REAL)],
    )
    for end in range(max(skipped, 0) + max(window or 1, 1), size):
        rows = np.arange(end - window if window else 0, end)
        past = series(x.values[rows], x.timing.part(rows))
        regressors = {}
        if xreg is not None:
            ahead = np.arange(end, end + count)
            regressors = {"xreg": _rows_of(xreg, rows), "newxreg": _rows_of(xreg, ahead)}
        if (made := attempted(forecaster, past, dots, h=count, **regressors)) is not None:
            errors[end - 1] = (
                future[end : end + count] - as_doubles(invoke("$", made, "mean"))[:count]
            )
    errors[np.isnan(errors)] = NA_REAL
    if count == 1:
        return x.timed(errors[:, 0])
    return series(errors, x.timing, [f"h={at + 1}" for at in range(count)])


@builtin(
    """dm.test(e1, e2, alternative = c("two.sided", "less", "greater"), h = 1, power = 2,
    varestimator = c("acf", "bartlett"))""",
    needs="is.numeric(e1), length(e1) == length(e2), h >= 1, h < length(e1)",
)
def diebold_mariano(
    context: Context,
    first: Value,
    second: Value,
    side: Choice,
    steps: int,
    power: float,
    weighting: Choice,
) -> Value:
    """Test whether two methods' errors `h` steps ahead are equally large (Harvey and others, 1997)."""
    gaps = np.abs(as_doubles(first)) ** power - np.abs(as_doubles(second)) ** power
    gaps = gaps[~np.isnan(gaps)]
    size = len(gaps)
    lagged = as_doubles(invoke("acf", gaps, steps - 1, "covariance", plot=False).get("acf"))
    if weighting == "bartlett":
        lagged = lagged * (1 - np.arange(steps) / steps)
    if not (variance := (2 * lagged.sum() - lagged[0]) / size) > 0:
        raise RError("Variance of DM statistic is zero or negative")
    statistic = gaps.mean() * np.sqrt(
        (size + 1 - 2 * steps + steps / size * (steps - 1)) / size / variance
    )
    tail = {"two.sided": -abs(statistic), "less": statistic, "greater": -statistic}[side]
    return htest(
        statistic=named("DM", statistic),
        parameter=double([steps, power], names=["Forecast horizon", "Loss function power"]),
        alternative=side,
        varestimator=weighting,
        p_value=as_number(invoke("pt", tail, size - 1)) * (2 if side == "two.sided" else 1),
        method="Diebold-Mariano Test",
        data_name=character([context.label("e1"), context.label("e2")]),
    )


@builtin(
    'croston(y, h = 10, alpha = 0.1, type = c("croston", "sba", "sbj"))',
    needs="alpha >= 0, alpha <= 1",
)
def croston(context: Context, y: Value, count: int, alpha: float, kind: Choice) -> List:
    """Forecast occasional demands, by smoothing their sizes and the gaps between them at rate `alpha`.

    The types "sba" and "sbj" correct its bias.
    """
    x = Series.of(y)
    if not (x.values >= 0).all():
        raise RError("Series should not contain negative or missing values")
    times = np.flatnonzero(x.values)
    if len(times) < 2:
        raise RError("At least two non-zero values are required to use Croston's method.")
    sizes, gaps = (
        recursive_filter(alpha * each, np.array([1 - alpha]), each[:1])
        for each in (x.values[times], np.diff(times, prepend=-1.0))
    )
    share = {"croston": 1, "sba": 1 - alpha / 2, "sbj": 1 - alpha / (2 - alpha)}[kind]
    rates = np.r_[0, share * sizes / gaps][np.cumsum(x.values > 0)]
    fitted = np.r_[NA_REAL, rates[:-1]]
    fields = {
        "method": "Croston's method",
        "model": record({"alpha": alpha}),
        "x": x.timed(),
        "fitted": double(fitted),
        "residuals": x.timed(x.values - fitted),
        "series": context.label("y"),
    }
    request = Request.of(count, 80.0, False)
    made = request.result(
        fields, np.full(count, fitted[-1]), None
    )  # as in GNU R, without the last demand
    return in_order(made, "mean x fitted residuals method series")
