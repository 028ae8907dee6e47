"""Linear models of series, with a trend and seasons."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Dots, Ignored, Unsupported, builtin, invoke
from rlite.library.forecast.arima import criteria
from rlite.library.forecast.forecasts import LEVELS, Request, response_of
from rlite.library.forecast.inputs import Scale, Series, in_order
from rlite.library.stats.series.timing import Timing, untimed
from rlite.toolkit.fields import with_fields, without_nulls
from rlite.toolkit.wording import numbered
from rlite.values import (
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    attr,
    data_frame,
    dimnames_of,
    double,
    integer,
    is_matrix,
    length,
    make_factor,
    names_of,
    record,
    row_count,
    with_attr,
    with_class,
)


def _with_calendar(data: Value, timing: Timing, first: int) -> List:
    """The columns of `data`, with `trend` and `season` unless it has its own."""
    period = round(timing.frequency)
    columns = {"trend": integer(np.arange(timing.count) + first)}
    if period > 1:
        columns["season"] = make_factor(timing.cycle.astype(np.int32) + 1, numbered(period))
    columns |= {} if data is None else dict(invoke("as.data.frame", data).items())
    return data_frame(columns)


@builtin(
    "tslm(formula, data, subset, lambda = NULL, biasadj = FALSE, ...)",
    needs='inherits(formula, "formula")',
)
def series_model(
    context: Context, formula: Call, data: Value = None, _subset: Unsupported = None, power: Value = None,
    gives_means: bool = False, dots: Dots = Dots([], ()),  # noqa: B008
) -> Value:  # fmt: skip
    """A linear model of a series. Its formula may use `trend` and `season`.

    > round(coef(forecast::tslm(Nile ~ trend)), 2)
    (Intercept)       trend
        1056.42       -2.71
    """
    columns = None if data is None else invoke("as.data.frame", data)
    response = invoke("eval", formula.args[0], columns, attr(formula, ".Environment"))
    timed = response if attr(response, "tsp") is not None else data
    if attr(timed, "tsp") is None:
        raise RError("Not time series data, use lm()")
    x = Series(Series.of(response).values, Timing.of(timed))
    if x.period == 1 and "season" in set(as_strings(invoke("all.vars", formula))) - set(
        names_of(columns) or []
    ):
        raise RError("Non-seasonal data cannot be modelled using a seasonal factor")
    if "." in as_strings(invoke("all.vars", formula)):
        formula = invoke("formula", invoke("terms", formula, data=columns))
    scale = Scale.of(power, gives_means, x)
    frame = invoke(
        "model.frame", formula, _with_calendar(columns, x.timing, 1), na_action="na.exclude"
    )
    if scale.power is not None:
        frame = invoke("[[<-", frame, 1, value=double(scale.forward(as_doubles(frame.data[0]))))
    fit = invoke("lm", frame, dots)
    errors, fitted = (as_doubles(invoke(name, fit)) for name in ("residuals", "fitted"))
    variance = np.nansum(errors**2) / np.float64(as_int(fit.get("df.residual")))
    added = {
        "call": context.matched_call(),
        "x": x.timed(),
        "method": "Linear regression model",
        "lambda": scale.field,
    }
    if fit.get("na.action") is None:
        added |= {
            "residuals": x.timed(errors),
            "fitted.values": x.timed(scale.back(fitted, variance)),
        }
    return with_class(record(dict(fit.items()) | without_nulls(added)), "tslm", "lm")


def _reading_columns(fit: List, newdata: List) -> List:
    """A fit whose matrix terms, such as `fourier(y, 2)`, come from their columns in `newdata`."""
    terms = fit.get("terms")
    variables = attr(terms, "predvars")
    args = list(variables.args)
    for at, column in enumerate(fit.get("model").data[: len(args)]):
        if is_matrix(column) and (labels := dimnames_of(column)[1]) is not None:
            found = invoke(
                "match", *(invoke("make.names", each) for each in (labels, attr(newdata, "names")))
            )
            if not invoke("anyNA", found):
                args[at] = invoke("as.matrix", invoke("[", newdata, found))
    return with_fields(fit, terms=with_attr(terms, "predvars", Call(variables.fn, args)))


@builtin(
    f"""forecast.lm(object, newdata, h = 10, {LEVELS}, lambda = object$lambda,
    biasadj = attr(lambda, "biasadj"), ts = TRUE, ...)"""
)
def forecast_linear(
    fit: List, newdata: Value = None, count: int = 10, level: Value = double([80, 95]), fan: bool = False,  # noqa: B008
    power: Value = None, gives_means: Value = None, is_timed: bool = True, _dots: Ignored = None,
) -> Value:  # fmt: skip
    """Forecast from a linear model, `h` steps ahead or at the predictors in `newdata`."""
    x = response_of(fit)
    request = Request.of(
        count if newdata is None else row_count(invoke("as.data.frame", newdata)), level, fan
    )
    if newdata is None and set(as_strings(invoke("all.vars", fit.get("terms").args[1]))) - {
        "trend",
        "season",
    }:
        raise RError("Variables not found in newdata")
    future = _with_calendar(newdata, Timing.of(x).following(request.steps), length(x) + 1)
    plain = with_fields(
        _reading_columns(fit, future), residuals=double(as_doubles(fit.get("residuals")))
    )
    made = invoke("predict.lm", plain, future, se_fit=True)
    errors = np.hypot(as_doubles(made.get("se.fit")), as_number(made.get("residual.scale")))
    fields = {
        "method": "Linear regression model",
        "model": fit,
        "x": x,
        "series": invoke("deparse1", fit.get("terms").args[0]),
        "fitted": invoke("fitted", fit),
        "residuals": invoke("residuals", fit),
    }
    scale = Scale.of_fit(fit, power, gives_means)
    result = request.result(
        fields, as_doubles(made.get("fit")), errors, scale, as_number(made.get("df"))
    )
    result = in_order(result, "model mean lower upper level x series method newdata residuals")
    if is_timed and attr(x, "tsp") is not None:
        return result
    return with_fields(
        result, **{name: untimed(result.get(name)) for name in ("mean", "lower", "upper")}
    )


@builtin("CV(obj)", needs='inherits(obj, "lm")')
def selection_measures(fit: List) -> Value:
    """The leave-one-out error, three information criteria and the adjusted R-squared of a model."""
    errors, leverage = as_doubles(invoke("residuals", fit)), as_doubles(invoke("hatvalues", fit))
    size, aic = as_doubles(invoke("extractAIC", fit))
    scores = criteria(aic + 2, int(size) + 1, len(errors))
    values = [np.nanmean((errors / (1 - leverage)) ** 2), *scores.values()]
    adjusted = as_number(invoke("summary", fit).get("adj.r.squared"))
    return double([*values, adjusted], names=["CV", "AIC", "AICc", "BIC", "AdjR2"])
