"""Predictions and residuals as columns, and measures of a model's error."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.engine import Dots, builtin, invoke
from rlite.syntax import deparse
from rlite.values import MISSING, Array, RError, Value, as_doubles, as_number

Measure = Callable[[Value], Value]


def _predictions(model: Value, data: Value, kind: Value = None) -> Value:
    return invoke("predict", model, data, **({} if kind is None else {"type": kind}))


def _response(model: Value, data: Value) -> Value:
    form: Any = invoke("formula", model)
    return invoke("eval", form.args[0], invoke("as.data.frame", data), invoke("environment", form))


def _residuals(model: Value, data: Value) -> Value:
    return invoke("-", _response(model, data), _predictions(model, invoke("as.data.frame", data)))


def _named(models: Dots) -> list[tuple[str, Value]]:
    triples = zip(models.names, models.exprs, models.values, strict=True)
    return [(name or deparse(expr), model) for name, expr, model in triples]


def _spread(data: Value, models: list[tuple[str, Value]], measure: Measure) -> Value:
    for name, model in models:
        data = invoke("[[<-", data, name, value=measure(model))
    return data


def _gathered(data: Value, models: Dots, measure: Measure, column: str, key: str) -> Value:
    parts = {name: _spread(data, [(column, model)], measure) for name, model in _named(models)}
    return invoke("dplyr::bind_rows", Dots([*parts.values(), key], (*parts, ".id")))


@builtin('add_predictions(data, model, var = "pred", type = NULL)')
def add_predictions(data: Value, model: Value, var: str, kind: Value) -> Value:
    """Add a model's predictions to a data frame, as the column `var`."""
    return _spread(data, [(var, model)], lambda each: _predictions(each, data, kind))


@builtin("spread_predictions(data, ..., type = NULL)")
def spread_predictions(data: Value, models: Dots, kind: Value) -> Value:
    """Add a column of predictions for each model."""
    return _spread(data, _named(models), lambda each: _predictions(each, data, kind))


@builtin('gather_predictions(data, ..., .pred = "pred", .model = "model", type = NULL)')
def gather_predictions(data: Value, models: Dots, column: str, key: str, kind: Value) -> Value:
    """Repeat the data for each model, with its name and its predictions."""
    return _gathered(data, models, lambda each: _predictions(each, data, kind), column, key)


@builtin('add_residuals(data, model, var = "resid")')
def add_residuals(data: Value, model: Value, var: str) -> Value:
    """Add a model's residuals to a data frame, as the column `var`."""
    return _spread(data, [(var, model)], lambda each: _residuals(each, data))


@builtin("spread_residuals(data, ...)")
def spread_residuals(data: Value, models: Dots) -> Value:
    """Add a column of residuals for each model."""
    return _spread(data, _named(models), lambda each: _residuals(each, data))


@builtin('gather_residuals(data, ..., .resid = "resid", .model = "model")')
def gather_residuals(data: Value, models: Dots, column: str, key: str) -> Value:
    """Repeat the data for each model, with its name and its residuals."""
    return _gathered(data, models, lambda each: _residuals(each, data), column, key)


def _errors(model: Value, data: Value) -> Array:
    return abs(as_doubles(_residuals(model, data)))


def _known(summary: str, values: Any) -> float:
    return as_number(invoke(summary, values, na_rm=True))


@builtin("mse(model, data)")
def mse(model: Value, data: Value) -> float:
    """The mean squared error of a model on these data."""
    return _known("mean", _errors(model, data) ** 2)


@builtin("rmse(model, data)")
def rmse(model: Value, data: Value) -> float:
    """The root of the mean squared error."""
    return mse(model, data) ** 0.5


@builtin("mae(model, data)")
def mae(model: Value, data: Value) -> float:
    """The mean absolute error."""
    return _known("mean", _errors(model, data))


@builtin("qae(model, data, probs = c(0.05, 0.25, 0.5, 0.75, 0.95))")
def qae(model: Value, data: Value, probs: Value) -> Value:
    """Quantiles of the absolute error."""
    return invoke("quantile", _errors(model, data), probs, na_rm=True)


@builtin("mape(model, data)")
def mape(model: Value, data: Value) -> float:
    """The mean absolute error as a share of the response."""
    return _known("mean", _errors(model, data) / abs(as_doubles(_response(model, data))))


@builtin("rsae(model, data)")
def rsae(model: Value, data: Value) -> Value:
    """The sum of absolute errors over the sum of absolute responses."""
    total = _known("sum", abs(as_doubles(_response(model, data))))
    return invoke("/", _known("sum", _errors(model, data)), total)


@builtin("rsquare(model, data)")
def rsquare(model: Value, data: Value) -> Value:
    """The share of the response's variance that the model explains in these data."""
    left = _known("var", _residuals(model, data))
    return invoke("-", 1.0, invoke("/", left, _known("var", _response(model, data))))


@builtin('geom_ref_line(h, v, size = 2, colour = "white")')
def reference_line(
    h: Value = MISSING, v: Value = MISSING, size: Value = 2.0, colour: Value = "white"
) -> Value:
    """A broad line across a ggplot, at the height `h` or the place `v`."""
    if (h is MISSING) == (v is MISSING):
        raise RError("Must supply exactly one of `h` and `v`.")
    if v is MISSING:
        return invoke("ggplot2::geom_hline", yintercept=h, linewidth=size, colour=colour)
    return invoke("ggplot2::geom_vline", xintercept=v, linewidth=size, colour=colour)
