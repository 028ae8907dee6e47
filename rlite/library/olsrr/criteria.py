"""Single measures of a linear model."""

from __future__ import annotations

from rlite.engine import Unsupported, builtin, invoke, provides
from rlite.library.olsrr.measures import Submodels, linear_model, predictive_share
from rlite.values import Value, as_doubles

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


@builtin("ols_aic(model, method = 'R', corrected = FALSE)")
def akaike(model: Value, _method: Unsupported, _corrected: Unsupported) -> float:
    """Akaike's information criterion."""
    return _measure("aic", model)


@builtin("ols_sbc(model, method = 'R')")
def schwarz(model: Value, _method: Unsupported) -> float:
    """Schwarz's Bayesian criterion."""
    return _measure("sbc", model)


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
