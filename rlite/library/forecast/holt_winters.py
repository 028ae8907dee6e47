"""Forecasts by exponential smoothing."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    invoke,
    labelled,
)
from rlite.library.forecast.forecasts import LEVELS, Request, about
from rlite.library.forecast.inputs import Scale, Series, as_called, in_order, model_of
from rlite.library.forecast.shocks import SIMULATION, Shocks
from rlite.library.forecast.smoothing import (
    Form,
    Settings,
    best_model,
    candidate_forms,
    from_first_values,
    rates_of,
)
from rlite.numerics.exponential_smoothing import (
    ahead,
    follow_shocks,
    linear_variances,
    multiplicative_moments,
)
from rlite.toolkit.fields import with_fields
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    character,
    record,
    shaped,
)

FIELDS = "model mean level x upper lower fitted method series residuals"


def ets_paths(fit: List, shocks: Array) -> Array:
    """The futures, on the model's scale, that follow from each row of innovations."""
    form, state, paths = Form.of(fit), shaped(fit.get("states"))[-1].copy(), shocks.flatten()
    follow_shocks.for_work(paths.size * len(state))(
        paths, shocks.shape[1], form.error == "M", rates_of(fit), int(form.has_slope),
        form.season_code, Series.of(fit.get("x")).period, state, np.zeros(2 * len(state) + 1),
    )  # fmt: skip
    return paths.reshape(shocks.shape)


def _forecast(
    fit: List,
    request: Request,
    scale: Scale,
    with_intervals: bool = True,
    shocks: Shocks | None = None,
) -> List:
    form, rates, state = Form.of(fit), rates_of(fit), shaped(fit.get("states"))[-1]
    variance = as_number(fit.get("sigma2"))
    if form.season == "M":
        means, variances = multiplicative_moments(
            state, rates, form.has_slope, variance, request.steps
        )
    else:
        means = ahead(state[None], rates[3], form.has_slope, form.season_code, request.steps)[0]
        period = Series.of(fit.get("x")).period
        variances = linear_variances(means, rates, period, variance, form.error == "M")
    if shocks:
        means = ets_paths(fit, np.zeros((1, request.steps)))[0]
    errors = np.sqrt(variances) if with_intervals else None
    paths = ets_paths(fit, shocks.drawn(fit, request.steps)) if shocks and with_intervals else None
    fields = about(fit, fit.get("method"))
    return in_order(
        request.ascending().result(fields, means, errors, scale, paths=paths, ends_first=True),
        FIELDS,
    )


@builtin(
    f"""forecast.ets(object, h = if (object$m > 1) 2 * object$m else 10, {LEVELS},
    {SIMULATION}, PI = TRUE, lambda = object$lambda, biasadj = NULL, ...)"""
)
def forecast_ets(
    fit: List, count: int, level: Value, fan: bool, simulate: bool, resampled: bool,
    innovations: Value, path_count: int,
    with_intervals: bool, power: Value, gives_means: Value, _dots: Ignored,
) -> List:  # fmt: skip
    """Forecast from an exponential smoothing model; `PI = FALSE` leaves out the intervals.

    With `simulate` or `bootstrap`, they come from `npaths` random futures.
    """
    shocks = Shocks.asked(simulate, resampled, innovations, path_count)
    scale = Scale.of_fit(fit, power, gives_means)
    return _forecast(fit, Request.of(count, level, fan), scale, with_intervals, shocks)


@builtin("predict.ets(object, ...)")
def predict_ets(fit: List, dots: Dots) -> Value:
    """The same as `forecast`."""
    return invoke("forecast::forecast.ets", fit, dots)


@builtin(
    f"""forecast.ts(object, h = if (frequency(object) > 1) 2 * frequency(object) else 10, {LEVELS},
    robust = FALSE, lambda = NULL, biasadj = FALSE, model = NULL, ...)"""
)
@builtin(
    f"""forecast.default(object, h = if (frequency(object) > 1) 2 * frequency(object) else 10, {LEVELS},
    robust = FALSE, lambda = NULL, biasadj = FALSE, model = NULL, ...)"""
)
def forecast_series(
    context: Context, given: Value, count: int, level: Value, fan: bool, _robust: Unsupported,
    power: Value, gives_means: bool, _model: Unsupported, dots: Dots,
) -> Value:  # fmt: skip
    """Forecast a series by `ets`; or by `stlf`, if its period is longer than 12."""
    x, named = Series.of(given), labelled(given, context.expr("object"))
    scaling = {"lambda": power, "biasadj": gives_means}
    if len(x.values) <= 3 or (x.period > 12 and len(x.values) > 2 * x.period):
        function = "forecast::meanf" if len(x.values) <= 3 else "forecast::stlf"
        return invoke(function, named, dots, h=count, level=level, fan=fan, **scaling)
    fit = as_called(
        invoke("forecast::ets", named, dots, **scaling),
        """ets(y = object, lambda = lambda, biasadj = biasadj,
        allow.multiplicative.trend = allow.multiplicative.trend)""",
    )
    return _forecast(fit, Request.of(count, level, fan), Scale.of(fit.get("lambda")))


def _by_name(
    context: Context, y: Value, method: str, model: str, is_damped: bool, initial: str,
    rates: tuple[float | None, ...], request: Request, power: Value, gives_means: bool,
) -> List:  # fmt: skip
    x, settings = Series.of(y), Settings.fixing(*rates)
    scale, forms = Scale.of(power, gives_means, x), candidate_forms(x, model, is_damped, False)
    settings.criterion = "mse"
    if initial == "simple" and not is_damped:
        fit = from_first_values(context, x, scale, forms[0], settings)
    else:
        fit = best_model(context, x, scale, forms, settings)
    return _forecast(with_fields(fit, method="Damped " * is_damped + method), request, scale)


@builtin(
    f"""ses(y, h = 10, {LEVELS}, initial = c("optimal", "simple"), alpha = NULL, lambda = NULL,
    biasadj = FALSE)"""
)
def ses(
    context: Context, y: Value, count: int, level: Value, fan: bool, initial: Choice,
    alpha: float | None, power: Value, gives_means: bool,
) -> List:  # fmt: skip
    """Forecast by simple exponential smoothing, at the rate `alpha` or at the best one."""
    method, request = "Simple exponential smoothing", Request.of(count, level, fan)
    rates = alpha, None, None, None
    return _by_name(context, y, method, "ANN", False, initial, rates, request, power, gives_means)


@builtin(
    f"""holt(y, h = 10, damped = FALSE, {LEVELS}, initial = c("optimal", "simple"),
    exponential = FALSE, alpha = NULL, beta = NULL, phi = NULL, lambda = NULL, biasadj = FALSE)"""
)
def holt(
    context: Context, y: Value, count: int, is_damped: bool, level: Value, fan: bool, initial: Choice,
    _growth: Unsupported, alpha: float | None, beta: float | None, phi: float | None, power: Value,
    gives_means: bool,
) -> List:  # fmt: skip
    """Forecast by smoothing a level and a slope, which may be `damped`."""
    rates, request = (alpha, beta, None, phi), Request.of(count, level, fan)
    return _by_name(
        context, y, "Holt's method", "AAN", is_damped, initial, rates, request, power, gives_means
    )


@builtin(
    f"""hw(y, h = 2 * frequency(y), seasonal = c("additive", "multiplicative"), damped = FALSE,
    {LEVELS}, initial = c("optimal", "simple"), exponential = FALSE, alpha = NULL, beta = NULL,
    gamma = NULL, phi = NULL, lambda = NULL, biasadj = FALSE)"""
)
def holt_winters(
    context: Context, y: Value, count: int, season: Choice, is_damped: bool, level: Value, fan: bool,
    initial: Choice, _growth: Unsupported, alpha: float | None, beta: float | None,
    gamma: float | None, phi: float | None, power: Value, gives_means: bool,
) -> List:  # fmt: skip
    """Forecast by smoothing a level, a slope and seasonal effects."""
    if Series.of(y).period == 1:
        raise RError("The time series should have frequency greater than 1.")
    method, model = f"Holt-Winters' {season} method", "AAA" if season == "additive" else "MAM"
    rates, request = (alpha, beta, gamma, phi), Request.of(count, level, fan)
    return _by_name(
        context, y, method, model, is_damped, initial, rates, request, power, gives_means
    )


@builtin(
    f"""forecast.HoltWinters(object, h = if (frequency(object$x) > 1) 2 * frequency(object$x) else 10,
    {LEVELS}, lambda = NULL, biasadj = FALSE, ...)"""
)
def forecast_holt_winters(
    fit: List, count: int, level: Value, fan: bool, power: Value, gives_means: bool, _dots: Ignored
) -> List:
    """Forecast from a fit of `HoltWinters`."""
    x, request, scale = (
        Series.of(fit.get("x")),
        Request.of(count, level, fan),
        Scale.of(power, gives_means),
    )
    means, upper, _ = shaped(invoke("predict", fit, count, prediction_interval=True)).T
    fitted = shaped(fit.get("fitted"))[:, 0]
    fitted = np.r_[np.full(len(x.values) - len(fitted), NA_REAL), fitted]
    fields = {
        "method": "HoltWinters",
        "model": fit,
        "x": x.timed(scale.back(x.values)),
        "series": invoke("deparse1", invoke("$", fit.get("call"), "x")),
        "fitted": x.timed(scale.back(fitted)),
        "residuals": x.timed(x.values - fitted),
    }
    return request.result(fields, means, (upper - means) / as_number(invoke("qnorm", 0.975)), scale)


@builtin(
    f"""thetaf(y, h = if (frequency(y) > 1) 2 * frequency(y) else 10, {LEVELS}, lambda = NULL,
    biasadj = FALSE)"""
)
def theta(
    context: Context, y: Value, count: int, level: Value, fan: bool, _power: Unsupported,
    _means: Unsupported,
) -> List:  # fmt: skip
    """Forecast by the theta method: simple smoothing with half the linear trend as its drift."""
    x, request = Series.of(y), Request.of(count, level, fan).ascending()
    size, figure = len(x.values), np.ones(len(x.values))
    if x.period > 1 and size > 2 * x.period:
        lagged = as_doubles(invoke("acf", x.values, x.period, plot=False).get("acf"))[1:]
        if abs(lagged[-1]) > 1.6448536269514722 * np.sqrt(
            (1 + 2 * lagged[:-1] @ lagged[:-1]) / size
        ):
            figure = as_doubles(invoke("decompose", x.timed(), "multiplicative").get("seasonal"))
    smoothed = invoke("forecast::ses", x.timed(x.values / figure), h=count)
    alpha, variance = (
        rates_of(smoothed.get("model"))[0],
        as_number(smoothed.get("model").get("sigma2")),
    )
    drift, steps = np.polyfit(np.arange(size), x.values / figure, 1)[0] / 2, np.arange(count)
    means = as_doubles(smoothed.get("mean")) + drift * (steps + (1 - (1 - alpha) ** size) / alpha)
    fitted = as_doubles(smoothed.get("fitted")) * figure
    season = None if (figure == 1).all() else figure[-x.period :]
    model = {"alpha": alpha, "drift": drift, "sigma2": variance, "seas_component": season}
    fields = {
        "method": "Theta",
        "model": model_of(model, "theta_model"),
        "x": x.timed(),
        "series": context.label("y"),
        "fitted": x.timed(fitted),
        "residuals": x.timed(x.values - fitted),
    }
    means *= np.resize(figure[-x.period :], count)
    errors = np.sqrt(variance * (steps * alpha**2 + 1))
    return in_order(request.result(fields, means, errors), FIELDS)


@builtin("print.theta_model(x, ...)")
def print_theta(x: List, _dots: Ignored) -> Invisible:
    """Print the rate of smoothing, the drift and the variance."""
    write("Theta model: x \nCall: theta_model(y = x, lambda = lambda, biasadj = biasadj) \n")
    write("Deseasonalized\n" * (x.get("seas_component") is not None))
    for label, name in (("alpha", "alpha"), ("drift", "drift"), ("sigma^2", "sigma2")):
        write(f"  {label}: {formatted(x.get(name), 4)} \n")
    return Invisible(x)


@builtin("forecast.mts(object, ...)")
def forecast_each(given: Value, dots: Dots) -> Value:
    """Forecast each of several series by itself."""
    names = as_strings(invoke("colnames", given, do_NULL=False, prefix="Series "))
    columns = (invoke("[", given, MISSING, at + 1) for at in range(len(names)))
    made = [invoke("forecast::forecast.ts", column, dots) for column in columns]
    methods = character([as_string(each.get("method")) for each in made], names=names)
    forecasts = record(dict(zip(names, made, strict=True)))
    return record({"forecast": forecasts, "method": methods}, "mforecast")


@builtin("print.mforecast(x, ...)")
def print_each(x: List, _dots: Ignored) -> Invisible:
    """Print the forecasts of each series under its name."""
    for name, each in x.get("forecast").items():
        write(f"{name}\n")
        invoke("print", each)
        write("\n")
    return Invisible(x)
