"""Single measures of a linear model."""

from __future__ import annotations

import math

from rlite.engine import Choice, builtin, invoke, provides
from rlite.library.olsrr.measures import Submodels, linear_model, predictive_share
from rlite.values import Value, as_doubles, as_int, as_number

provides("ols_msep ols_fpe ols_apc ols_hsp")
_TITLES = {
    "msep": "The estimated error of prediction, for multivariate normal predictors.",
    "fpe": "The final prediction error.",
    "apc": "Amemiya's prediction criterion.",
    "hsp": "Hocking's Sp.",
}


def _measure(name: str, model: Value, largest: Value = None) -> float:
    models = Submodels(model)
    return float(models.measures(models.full, Submodels(largest).full if largest else None)[name])


def _declare(name: str) -> None:
    def compute(model: Value) -> float:
        return _measure(name, model)

    compute.__doc__ = _TITLES[name]
    builtin(f"ols_{name}(model)")(compute)


for _name in _TITLES:
    _declare(_name)


def _criterion(model: Value, method: str, penalty: float) -> float:
    """R counts the error variance as a parameter and STATA does not; SAS also drops the constant."""
    fit = linear_model(model)
    rows, size = as_int(invoke("nobs", fit)), as_int(fit.get("rank"))
    if method == "SAS":
        return rows * math.log(as_number(invoke("deviance", fit)) / rows) + penalty * size
    return -2 * as_number(invoke("logLik", fit)) + penalty * (size + (method == "R"))


@builtin("ols_aic(model, method = c('R', 'STATA', 'SAS'), corrected = FALSE)")
def akaike(model: Value, method: Choice, corrected: bool) -> float:
    """Akaike's information criterion, as R, STATA or SAS has it; SAS's can be `corrected` for few rows."""
    if not (corrected and method == "SAS"):
        return _criterion(model, method, 2)
    rows, size = as_int(invoke("nobs", model)), as_int(linear_model(model).get("rank"))
    return _criterion(model, method, 0) + as_number(
        invoke("/", rows * (rows + size), rows - size - 2)
    )


@builtin("ols_sbc(model, method = c('R', 'STATA', 'SAS'))")
def schwarz(model: Value, method: Choice) -> float:
    """Schwarz's Bayesian criterion, as R, STATA or SAS has it."""
    return _criterion(model, method, math.log(as_int(invoke("nobs", linear_model(model)))))


@builtin("ols_sbic(model, full_model)")
def sawa(model: Value, largest: Value) -> float:
    """Sawa's Bayesian criterion."""
    return _measure("sbic", model, largest)


@builtin("ols_mallows_cp(model, fullmodel)")
def mallows(model: Value, largest: Value) -> float:
    """Mallows' Cp."""
    return _measure("mallows_cp", model, largest)


@builtin("ols_press(model)")
def press(model: Value) -> float:
    """The sum of squared errors when each row is predicted from the others."""
    errors = as_doubles(invoke("rstandard", linear_model(model), type="predictive"))
    return float(errors @ errors)


@builtin("ols_pred_rsq(model)")
def predicted_share(model: Value) -> float:
    """The share of variance explained when each row is predicted from the others."""
    return predictive_share(linear_model(model))
