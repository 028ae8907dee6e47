"""Autocorrelations by whole lags, and the check of a model's residuals."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Invisible, builtin, invoke, labelled
from rlite.library.forecast.arima import description
from rlite.library.forecast.inputs import Series, lines_between, without_missing_ends
from rlite.library.stats.series.timing import Timing
from rlite.toolkit.fields import with_fields
from rlite.toolkit.wording import write
from rlite.values import (
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    box,
    inherits,
    integer,
    is_numeric,
    length,
    record,
    row_count,
    unbox,
    with_attr,
)


def _by_whole_lags(
    context: Context,
    function: str,
    x: Value,
    lags: int | None,
    shown: bool,
    dots: Dots,
    *others: Any,
    **settings: Any,
) -> Any:
    if not is_numeric(x) or not length(x):
        raise RError("'x' must be numeric")
    frequency = Timing.of(x).frequency
    if lags is None:
        width = length(x) // row_count(x) + len(others)
        lags = int(max(10 * math.log10(row_count(x) / width), 2 * frequency))
    named = labelled(x, context.expr("x"))
    found = invoke(function, named, *others, lag_max=lags, plot=False, **settings)
    found = with_fields(found, lag=invoke("round", invoke("*", found.get("lag"), frequency)))
    if not shown:
        return found
    without_zero = (
        function == "acf" and settings["type"] == "correlation" and length(x) == row_count(x)
    )
    invoke(
        "plot",
        invoke("[", found, invoke("seq_len", min(lags, row_count(x) - 1)))
        if without_zero
        else found,
        dots,
    )
    return Invisible(found)


@builtin(
    """Acf(x, lag.max = NULL, type = c("correlation", "covariance", "partial"), plot = TRUE,
    na.action = na.contiguous, demean = TRUE, ...)"""
)
def autocorrelations(
    context: Context,
    x: Value,
    lags: int | None,
    kind: Choice,
    shown: bool,
    missing: Function,
    centred: bool,
    dots: Dots,
) -> Any:
    """Like `acf`, but lags count observations, and the plot leaves out lag zero."""
    return _by_whole_lags(
        context, "acf", x, lags, shown, dots, type=kind, na_action=missing, demean=centred
    )


@builtin("Pacf(x, lag.max = NULL, plot = TRUE, na.action = na.contiguous, demean = TRUE, ...)")
def partial_autocorrelations(
    context: Context,
    x: Value,
    lags: int | None,
    shown: bool,
    missing: Function,
    centred: bool,
    dots: Dots,
) -> Any:
    """Like `pacf`, but lags count observations."""
    return autocorrelations(context, x, lags, "partial", shown, missing, centred, dots)


@builtin(
    """Ccf(x, y, lag.max = NULL, type = c("correlation", "covariance"), plot = TRUE,
    na.action = na.contiguous, ...)"""
)
def cross_correlations(
    context: Context,
    x: Value,
    y: Value,
    lags: int | None,
    kind: Choice,
    shown: bool,
    missing: Function,
    dots: Dots,
) -> Any:
    """Like `ccf`, but lags count observations."""
    other = labelled(y, context.expr("y"))
    return _by_whole_lags(context, "ccf", x, lags, shown, dots, other, type=kind, na_action=missing)


def _panels(x: Value, title: str, third: str, lags: int | None = None) -> None:
    """A series above its autocorrelations and one more plot."""
    before = invoke("par", "mfrow")
    invoke("layout", invoke("matrix", integer([1, 2, 1, 3]), 2))
    try:
        invoke("plot", x, main=title, xlab="", ylab="")
        invoke("points", x, pch=20, cex=0.5)
        invoke("forecast::Acf", labelled(x, "x"), lag_max=lags, main="")
        if third == "partial":
            invoke("forecast::Pacf", labelled(x, "x"), lag_max=lags, main="")
        else:
            invoke("hist", labelled(x, "x"), main="", xlab=title and "values")
    finally:
        invoke("par", mfrow=before)


@builtin(
    'tsdisplay(x, plot.type = c("partial", "histogram"), lag.max = NULL, main = NULL)',
    visible=False,
)
@builtin(
    'ggtsdisplay(x, plot.type = c("partial", "histogram"), lag.max = NULL, main = NULL)',
    visible=False,
)
def display(context: Context, x: Value, third: Choice, lags: int | None, title: str | None) -> None:
    """Draw a series above its autocorrelations, and its partial ones or its histogram."""
    _panels(Series.of(x).timed(), context.label("x") if title is None else title, third, lags)


@builtin("modeldf(object, ...)")
def model_df(model: Value, _dots: Ignored = None) -> int:
    """The degrees of freedom that a model takes from the test of its residuals."""
    if isinstance(model, List) and inherits(model, "Arima"):
        return int(as_integers(model.get("arma"))[:4].sum())
    return length(invoke("coef", model)) if inherits(model, "lm") else 0


@builtin("checkresiduals(object, lag, test, plot = TRUE, ...)")
def check_residuals(
    given: Value,
    lags: int | None = None,
    test: Value = None,
    shown: bool = True,
    _dots: Ignored = None,
) -> Any:
    """Plot a model's residuals, and test them for autocorrelation up to `lag`.

    `test` is "LB" (Ljung-Box), "BG" (Breusch-Godfrey, the default for linear models) or FALSE.
    """
    model, title, errors = given, "Residuals", given
    if isinstance(given, List):
        model, errors = (
            given.get("model") if inherits(given, "forecast") else given,
            invoke("residuals", given),
        )
        method = description(given) if inherits(given, "Arima") else given.get("method")
        title += "" if method is None else f" from {as_string(method)}"
    x = Series.of(errors)
    if shown:
        _panels(x.timed(), title, "histogram")
    if unbox(test) is False:
        return Invisible()
    used = model_df(model)
    if lags is None:
        lags = max(used + 3, min(x.horizon, round(len(x.values) / 5)))
    if inherits(model, "lm") and unbox(test) != "LB":
        result = invoke("lmtest::bgtest", model, order=lags)
        return with_fields(result, data_name=title)
    used *= not inherits(model, "lm")
    result = invoke(
        "Box.test", lines_between(without_missing_ends(x.values)), lags, "Ljung-Box", used
    )
    result = with_fields(
        result,
        method="Ljung-Box test",
        data_name=title,
        statistic=with_attr(result.get("statistic"), "names", box("Q*")),
    )
    invoke("print", result)
    write(f"Model df: {used}.   Total lags used: {lags}\n\n")
    return Invisible(result)


@builtin("findfrequency(x)")
def dominant_period(given: Value) -> Value:
    """The period at which the spectrum of the detrended series peaks, or 1 if it has no clear peak.

    > forecast::findfrequency(lynx)
    [1] 10
    """
    rest = invoke(
        "residuals",
        invoke("lm", invoke("as.formula", "y ~ t"), _against_time(given), na_action="na.exclude"),
    )
    found = invoke("spec.ar", invoke("c", invoke("na.contiguous", rest)), plot=False, n_freq=500)
    power, frequencies = as_doubles(found.get("spec")), as_doubles(found.get("freq"))
    peak = int(power.argmax())
    if peak == 0:  # a trend: look beyond the first trough
        rising = np.flatnonzero(np.diff(power) > 0)
        peak = rising[0] + 1 + int(power[rising[0] + 1 :].argmax()) if len(rising) else 0
        peak *= peak < len(power) - 1
    return int(1 / frequencies[peak] + 0.5) if peak and power.max() > 10 else 1


def _against_time(given: Value) -> Value:
    values = Series.of(given).values
    return record({"y": values, "t": np.arange(len(values), dtype=float)})
