"""Fitting exponential smoothing models."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    invoke,
    python_function,
)
from rlite.library.forecast.arima import criteria
from rlite.library.forecast.forecasts import summary_of
from rlite.library.forecast.inputs import Scale, Series, as_called, in_order, is_constant, model_of
from rlite.library.forecast.seasons import interpolate
from rlite.library.stats.series.timing import series
from rlite.numerics.exponential_smoothing import (
    MULTIPLICATIVE,
    ahead,
    deviance,
    is_forecastable,
    smooth,
)
from rlite.numerics.solvers.descent import NotFinite, nelder_mead
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import call_text, formatted, numbered, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_string,
    as_strings,
    box,
    character,
    double,
    length,
    names_of,
    record,
    unsupported,
    warn,
    with_attrs,
)

RATES = ("alpha", "beta", "gamma", "phi")
_ABSENT = np.array([np.nan, 0.0, 0.0, 1.0])  # the rates of parts that a model lacks


class Form(NamedTuple):
    """The kinds of error, trend and season: "N" for none, "A" additive, "M" multiplicative."""

    error: str
    trend: str
    season: str
    is_damped: bool

    @classmethod
    def of(cls, fit: List) -> Form:
        error, trend, season, damped = as_strings(fit.get("components"))
        return cls(error, trend, season, damped == "TRUE")

    @property
    def has_slope(self) -> bool:
        return self.trend != "N"

    @property
    def season_code(self) -> int:
        return "NAM".index(self.season)

    @property
    def uses(self) -> Array:
        """Which of the four rates it has."""
        return np.array([True, self.has_slope, self.season != "N", self.is_damped])

    def __str__(self) -> str:
        return f"ETS({self.error},{self.trend}{'d' * self.is_damped},{self.season})"


def rates_of(fit: List) -> Array:
    known = dict(zip(names_of(fit.get("par")) or [], as_doubles(fit.get("par")), strict=True))
    return np.array([known.get(name, absent) for name, absent in zip(RATES, _ABSENT, strict=True)])


@dataclass
class Settings:
    fixed: Array  # NaN for a rate that is estimated
    lower: Array
    upper: Array
    criterion: str = "lik"
    steps: int = 3
    bounds: str = "both"

    @classmethod
    def fixing(cls, *rates: float | None) -> Settings:
        fixed = np.array([np.nan if rate is None else rate for rate in rates])
        return cls(
            fixed, np.array([1e-4, 1e-4, 1e-4, 0.8]), np.array([0.9999, 0.9999, 0.9999, 0.98])
        )


def _seasonal_figure(x: Series, is_ratio: bool) -> Array:
    if len(x.values) >= 3 * x.period:
        kind = "multiplicative" if is_ratio else "additive"
        return as_doubles(invoke("decompose", x.timed(), kind).get("seasonal"))
    times = np.arange(1.0, len(x.values) + 1)
    angles = math.tau * times / x.period
    design = np.c_[times**0, times, np.sin(angles), np.cos(angles)]
    line = design[:, :2] @ np.linalg.lstsq(design, x.values)[0][:2]
    return x.values / line if is_ratio else x.values - line


def _first_state(x: Series, form: Form) -> Array:
    """The guess of section 2.6.1 of the book; it leaves out the last seasonal effect."""
    if form.season != "N":
        x = Series.of(interpolate(x.timed(), None, False))
    y, effects, period = x.values, np.empty(0), x.period if form.season != "N" else 1
    if form.season == "A":
        figure = _seasonal_figure(x, False)
        y, effects = y - figure, figure[period - 1 : 0 : -1]
    elif form.season == "M":
        figure = np.maximum(_seasonal_figure(x, True), 0.01)
        y, effects = y / figure, figure[period - 1 : 0 : -1]
        effects = effects / (effects + 0.01).sum() if effects.sum() > period else effects
    y = y[: max(10, 2 * period)]
    if not form.has_slope:
        return np.r_[y.mean(), effects]
    if len(known := np.flatnonzero(~np.isnan(y))) < 2:
        return np.r_[np.nan, np.nan, effects]
    slope, level = np.polyfit(known + 1.0, y[known], 1)
    if abs(level + slope) < 1e-8:
        level, slope = level * 1.001, slope * 0.999
    return np.r_[level, slope, effects]


class Smoothing:
    """One form of model on one series. Its parameters are the free rates, then the first state."""

    def __init__(self, x: Series, form: Form, settings: Settings) -> None:
        self.x, self.form, self.settings = x, form, settings
        self.period = x.period if form.season != "N" else 0
        self.free = np.flatnonzero(form.uses & np.isnan(settings.fixed))
        self.rates = np.where(form.uses, settings.fixed, _ABSENT)
        self.y, count = np.ascontiguousarray(x.values), len(x.values)
        self.states = np.zeros((count + 1, 1 + form.has_slope + self.period))
        self.fitted, self.errors, self.work = (
            np.empty(count),
            np.empty(count),
            np.empty(x.period + 2),
        )
        self.shape = int(form.has_slope), form.season_code, self.period
        self.lower, self.upper = settings.lower.tolist(), settings.upper.tolist()
        self.smooth, self.deviance, self.is_forecastable = (
            each.for_work(2000 * self.states.size) for each in (smooth, deviance, is_forecastable)
        )

    def first_guess(self) -> Array:
        lower, upper = self.settings.lower.copy(), self.settings.upper.copy()
        alpha, beta, gamma, _ = self.settings.fixed
        if self.settings.bounds == "admissible":
            lower[:3], upper[:3] = 0, 1e-3
        lower[0], upper[0] = np.fmax(lower[0], beta), np.fmin(upper[0], 1 - gamma)
        if np.isnan(alpha):
            alpha = lower[0] + 0.2 * (upper[0] - lower[0]) / max(self.period, 1)
        upper[1:3] = np.minimum(upper[1:3], [alpha, 1 - alpha])
        rates = np.r_[alpha, (lower + np.array([0, 0.1, 0.05, 0.99]) * (upper - lower))[1:]]
        return np.r_[
            rates[self.free],
            _first_state(self.x, self.form),
        ]

    def _is_allowed(self) -> bool:
        rates, bounds = self.rates.tolist(), self.settings.bounds
        if bounds != "admissible":
            ceilings = (math.inf, rates[0], 1 - rates[0], math.inf)
            for at in self.free.tolist():
                if not self.lower[at] <= rates[at] <= min(self.upper[at], ceilings[at]):
                    return False
        return bounds == "usual" or self.is_forecastable(
            self.rates, self.shape[0], self.period, self.work
        )

    def run(self) -> float:
        self.smooth(self.y, self.rates, *self.shape, self.states.ravel(), self.fitted)
        return self.deviance(self.y, self.fitted, self.form.error == "M", self.errors)

    def squared_errors(self, steps: int) -> float:
        """The mean squared error of forecasts, averaged over horizons up to `steps`."""
        said = ahead(self.states[:-1], self.rates[3], self.form.has_slope, self.shape[1], steps)
        misses = (self.y[at:] - said[: len(said) - at, at] for at in range(min(steps, len(said))))
        return float(np.mean([np.nansum(miss**2) / len(miss) for miss in misses]))

    def loss(self, parameters: Array) -> float:
        self.rates[self.free] = parameters[: len(self.free)]
        if not self._is_allowed():
            return math.inf
        state = parameters[len(self.free) :]
        self.states[0, : len(state)] = state
        if self.period:
            effects, is_ratio = state[1 + self.shape[0] :].tolist(), self.shape[1] == MULTIPLICATIVE
            self.states[0, -1] = last = self.period * is_ratio - sum(effects)
            if is_ratio and min(last, *effects) < 0:
                return math.inf
        value = self.run()
        match self.settings.criterion:
            case "lik":
                return max(value, -1e10)
            case "mse":
                return float((misses := self.y - self.fitted) @ misses) / len(misses)
            case "amse":
                return self.squared_errors(self.settings.steps)
            case "sigma":
                return float(self.errors @ self.errors) / len(self.y)
        return float(np.abs(self.errors).mean())

    def fields(self, free: Array, estimated: int) -> dict[str, Any]:
        """The model at its present rates and first state, `estimated` of which came from the data."""
        form, x, value = self.form, self.x, self.run()
        states = ["l", *["b"] * form.has_slope, *numbered(self.period, "s")]
        guessed = states[: 1 + form.has_slope] + [f"s{at}" for at in range(self.period - 1)]
        pinned = [at for at in np.flatnonzero(form.uses) if at not in free]
        names = [RATES[at] for at in free] + guessed + [RATES[at] for at in pinned]
        values = np.r_[self.rates[free], self.states[0, : len(guessed)], self.rates[pinned]]
        earlier = x.timing._replace(start=x.timing.start - 1 / x.timing.frequency)
        return {
            "loglik": -value / 2,
            **criteria(value + 2 * (estimated + 1), estimated + 1, len(self.y)),
            "mse": self.squared_errors(1),
            "amse": self.squared_errors(self.settings.steps),
            "residuals": x.timed(self.errors),
            "fitted": x.timed(self.fitted),
            "states": series(self.states.copy(), earlier, states),
            "par": double(values, names=names),
            "m": x.timing.frequency,
            "method": str(form),
            "components": character([*form[:3], str(form.is_damped).upper()]),
            "initstate": double(self.states[0].copy(), names=states),
            "sigma2": np.nansum(self.errors**2) / (len(self.y) - len(values) * bool(estimated)),
        }

    def estimated(self) -> dict[str, Any] | None:
        start = self.first_guess()
        if len(start) >= len(self.y) - 1 or np.isnan(start).any():
            return None
        try:
            best = nelder_mead(self.loss, start, 2000).point
        except NotFinite:
            return None
        found = record({"value": self.loss(best), "par": best})
        return self.fields(self.free, len(best)) | {"fit": found}


def finished(context: Context, fields: dict[str, Any], x: Series, scale: Scale) -> List:
    """A model of `x`, from the fields of one on `scale`."""
    fitted = scale.back(as_doubles(fields["fitted"]), fields["sigma2"])
    added = {
        "fitted": x.timed(fitted),
        "series": context.label("y" if context.supplied("y") else "object"),
        "call": context.matched_call(),
        "x": x.timed(),
        "lambda": scale.field,
    }
    return in_order(
        model_of(without_nulls(fields | added), "ets"),
        "loglik aic bic aicc mse amse fit residuals fitted states par m method series components call",
    )


def candidate_forms(x: Series, model: str, damped: bool | None, only_additive: bool) -> list[Form]:
    for letter, allowed, part in zip(
        model.ljust(3), ("AMZ", "NAMZ", "NAMZ"), ("error", "trend", "season"), strict=False
    ):
        if letter not in allowed:
            raise RError(f"Invalid {part} type")
    error, trend, season = list(model[:3])
    if x.period == 1 or len(x.values) <= x.period:
        if season in "AM":
            raise RError("Nonseasonal data")
        season = "N"
    elif x.period > 24 and season != "N":
        if season != "Z":
            raise RError("Frequency too high")
        warn(
            "I can't handle data with frequency greater than 24. Seasonality will be ignored. "
            "Try stlf() if you need seasonal forecasts."
        )
        season = "N"
    if (
        (error == "A" and "M" in model)
        or (only_additive and "M" in model)
        or (trend == "N" and damped)
    ):
        raise RError("Forbidden model combination")
    if trend == "M":
        unsupported("a multiplicative trend")
    is_positive = not (x.values <= 0).any()
    if error == "M" and not is_positive:
        raise RError("Inappropriate model for data with negative or zero values")
    choices = (
        every if letter == "Z" else letter
        for letter, every in ((error, "AM"), (trend, "NA"), (season, "NAM"))
    )
    forms = itertools.starmap(
        Form, itertools.product(*choices, [True, False] if damped is None else [damped])
    )
    return [
        form
        for form in forms
        if (form.has_slope or not form.is_damped)
        and (form.error, form.season) != ("A", "M")
        and (form.error == "A" or (is_positive and not only_additive))
    ]


def from_first_values(
    context: Context, x: Series, scale: Scale, form: Form, settings: Settings
) -> List:
    """The classical method: the state starts at the first observations, and only rates are fitted."""
    if form.is_damped or np.isnan(x.values).any():
        unsupported('damping or missing values in so short a series, or with initial = "simple"')
    period = x.period if form.season != "N" else 1
    if len(x.values) < 2 * period:
        raise RError(f"I need at least {2 * period} observations")
    model = Smoothing(x._replace(values=scale.forward(x.values)), form, settings)
    first, second = model.y[: 2 * period].reshape(2, period)
    level, slope = first.mean(), (second.mean() - first.mean()) / period
    effects = (first / level if form.season == "M" else first - level)[::-1][: model.period]
    model.states[0] = np.r_[level, [slope] * form.has_slope, effects]
    rates = model.rates.copy()

    def squares(free: Value) -> float:
        rates[model.free] = as_doubles(free)
        model.rates[:] = rates * [1, rates[0], 1, 1]  # its beta smooths changes of level
        model.run()
        return as_number(invoke("sum", (model.y - model.fitted) ** 2))

    best: Value = double(np.array([0.3, 0.1, 0.1])[model.free])
    if len(model.free):
        search = {"method": "L-BFGS-B", "lower": 0.0, "upper": 1.0}
        best = invoke("optim", best, python_function("f(x)", squares), **search).get("par")
    squares(best)
    used = np.flatnonzero(form.uses)
    fields = model.fields(used, 0)
    estimates = np.r_[rates[used], model.states[0]][: length(fields["par"])]
    fields["residuals"] = x.timed(model.y - model.fitted)
    fields["par"] = double(estimates, names=names_of(fields["par"]))
    return finished(context, fields | dict.fromkeys(("loglik", "aic", "aicc", "bic")), x, scale)


def best_model(
    context: Context,
    x: Series,
    scale: Scale,
    forms: list[Form],
    settings: Settings,
    criterion: str = "aicc",
) -> List:
    if np.isnan(x.values).any() and settings.criterion != "lik":
        unsupported("missing values with this method of smoothing; use ets() or na.interp()")
    changed = x._replace(values=scale.forward(x.values))
    if len(x.values) <= 4 + min(
        2 + 2 * form.has_slope + x.period * (form.season != "N") for form in forms
    ):
        simplest = min(forms, key=lambda form: form.uses.sum())
        sloped = [form for form in forms if form == simplest._replace(trend="A")]
        tried = (from_first_values(context, x, scale, f, settings) for f in (simplest, *sloped))
        return min(tried, key=lambda fit: as_number(fit.get("sigma2")))
    fits = [fit for form in forms if (fit := Smoothing(changed, form, settings).estimated())]
    if not fits:
        raise RError("No model able to be fitted")
    return finished(context, min(fits, key=lambda fit: fit[criterion]), x, scale)


def _reapplied(context: Context, x: Series, model: List, keeps_state: bool) -> List:
    scale, form = Scale.of(model.get("lambda")), Form.of(model)
    settings = Settings.fixing(*rates_of(model))
    if not keeps_state:
        return best_model(context, x, scale, [form], settings)
    smoothing = Smoothing(x._replace(values=scale.forward(x.values)), form, settings)
    smoothing.states[0] = as_doubles(model.get("initstate"))
    fields = smoothing.fields(np.flatnonzero(form.uses), len(as_doubles(model.get("par"))))
    return finished(context, fields, x, scale)


@builtin(
    """ets(y, model = "ZZZ", damped = NULL, alpha = NULL, beta = NULL, gamma = NULL, phi = NULL,
    additive.only = FALSE, lambda = NULL, biasadj = FALSE, lower = c(rep(1e-04, 3), 0.8),
    upper = c(rep(0.9999, 3), 0.98), opt.crit = c("lik", "amse", "mse", "sigma", "mae"), nmse = 3,
    bounds = c("both", "usual", "admissible"), ic = c("aicc", "aic", "bic"), restrict = TRUE,
    allow.multiplicative.trend = FALSE, use.initial.values = FALSE)""",
    needs='is.character(model) || inherits(model, "ets"), length(lower) == 4, length(upper) == 4, nmse >= 1',
)
def ets(
    context: Context, y: Value, model: Value, damped: bool | None, alpha: float | None,
    beta: float | None, gamma: float | None, phi: float | None, only_additive: bool, power: Value,
    gives_means: bool, lower: Value, upper: Value, loss: Choice, steps: int, bounds: Choice,
    criterion: Choice, _restrict: Unsupported, _growth: Unsupported, keeps_state: bool,
) -> Value:  # fmt: skip
    """Fit an exponential smoothing model.

    The letters of `model` are the error, the trend and the season: "N" for none, "A" additive,
    "M" multiplicative, and "Z" to choose by `ic`. An earlier fit as `model` keeps its rates.

    > forecast::ets(Nile)$method
    [1] "ETS(M,N,N)"
    """
    x = Series.of(y)
    if isinstance(model, List):
        return _reapplied(context, x, model, keeps_state)
    if as_string(model) == "ZZZ" and len(x.values) > 1 and is_constant(x.values):
        level = invoke("forecast::ses", x.timed(), initial="simple", alpha=0.99999).get("model")
        return as_called(level, 'ses(y = y, initial = "simple", alpha = 0.99999)')
    scale, fixed = Scale.of(power, gives_means, x), Settings.fixing(alpha, beta, gamma, phi).fixed
    settings = Settings(fixed, as_doubles(lower), as_doubles(upper), loss, steps, bounds)
    forms = candidate_forms(x, as_string(model), damped, only_additive or power is not None)
    return best_model(context, x, scale, forms, settings, criterion)


def _shown(values: Any, digits: int | None = 15) -> str:
    digits = digits or as_int(invoke("getOption", "digits"))
    return " ".join(formatted(round(value, 4), digits) for value in np.atleast_1d(values).tolist())


@builtin("print.ets(x, ...)")
def print_ets(x: List, _dots: Ignored) -> Invisible:
    """Print the rates, the first state and the criteria."""
    form, state = Form.of(x), as_doubles(x.get("initstate"))
    write(f"{as_string(x.get('method'))} \n\nCall:\n{call_text(x.get('call'))}\n\n")
    if x.get("lambda") is not None:
        write(f"  Box-Cox transformation: lambda= {_shown(as_number(x.get('lambda')))} \n\n")
    write("  Smoothing parameters:\n")
    for name, rate in itertools.compress(zip(RATES, rates_of(x), strict=True), form.uses):
        write(f"    {name:5} = {_shown(rate)} \n")
    write(f"\n  Initial states:\n    l = {_shown(state[0])} \n")
    if form.has_slope:
        write(f"    b = {_shown(state[1])} \n")
    if len(effects := state[1 + form.has_slope :]):
        write(f"    s = {_shown(effects[:6], None)}\n")
        write(f"           {_shown(effects[6:], None)}\n" * (len(effects) > 6))
    write(f"\n  sigma:  {_shown(math.sqrt(as_number(x.get('sigma2'))), None)}")
    if x.get("aic") is not None:
        write("\n\n")
        values = [as_number(x.get(name)) for name in ("aic", "aicc", "bic")]
        invoke("print", double(values, names=["AIC", "AICc", "BIC"]))
    return Invisible(x)


@builtin("summary.ets(object, ...)")
def summarise_ets(fit: List, _dots: Ignored) -> Value:
    """The model, and its errors on the training data."""
    return summary_of(fit, "summary.ets")


@builtin("coef.ets(object, ...)")
def ets_coefficients(fit: List, _dots: Ignored) -> Value:
    """The rates and the first state."""
    return fit.get("par")


@builtin("logLik.ets(object, ...)")
def ets_likelihood(fit: List, _dots: Ignored) -> Value:
    """The log likelihood."""
    counts = {"df": len(as_doubles(fit.get("par"))) + 1.0, "nobs": len(as_doubles(fit.get("x")))}
    return with_attrs(
        fit.get("loglik"), {k: box(v) for k, v in counts.items()} | {"class": box("logLik")}
    )


@builtin("as.character.ets(x, ...)")
def ets_name(fit: List, _dots: Ignored) -> Value:
    """The kinds of error, trend and season."""
    return fit.get("method")
