"""olsrr's plots of residuals and influence, drawn with base graphics."""

from __future__ import annotations

import numpy as np

from rlite.engine import alias, builtin, invoke
from rlite.library.olsrr.measures import linear_model
from rlite.values import Array, List, Value, as_doubles, as_int, as_strings, dimnames_of, shaped


def _measure(model: Value, name: str) -> Array:
    return as_doubles(invoke(name, linear_model(model)))


def _flagged(x: Array | None, y: Array, limit: float, title: str, *axes: str) -> None:
    """Points, or without `x` spikes in order, with those beyond the limit numbered in red."""
    is_far, across = np.abs(y) > limit, np.arange(1.0, len(y) + 1) if x is None else x
    style = {"type": "h" if x is None else "p", "col": np.where(is_far, 2, 4), "main": title}
    invoke("plot", across, y, xlab=axes[0], ylab=axes[1], **style)
    invoke("abline", h=np.r_[-limit, limit] if limit < np.inf else 0.0, col=2)
    if is_far.any():
        invoke("text", across[is_far], y[is_far], np.flatnonzero(is_far) + 1, pos=4, col=2)


@builtin("ols_plot_resid_fit(model)", visible=False)
def residuals_by_fit(model: Value) -> None:
    """Plot the residuals against the fitted values."""
    x, y = _measure(model, "fitted"), _measure(model, "residuals")
    _flagged(x, y, np.inf, "Residual vs Fitted Values", "Fitted Value", "Residual")


@builtin("ols_plot_resid_qq(model)", visible=False)
def residual_quantiles(model: Value) -> None:
    """Draw a normal Q-Q plot of the residuals."""
    invoke("qqnorm", residuals := _measure(model, "residuals"), col=4)
    invoke("qqline", residuals, col=2)


@builtin("ols_plot_resid_hist(model)", visible=False)
def residual_histogram(model: Value) -> None:
    """Draw a histogram of the residuals."""
    invoke("hist", _measure(model, "residuals"), main="Residual Histogram", xlab="Residuals")


@builtin("ols_plot_resid_box(model)", visible=False)
def residual_box(model: Value) -> None:
    """Draw a box plot of the residuals."""
    invoke("boxplot", _measure(model, "residuals"), main="Residual Box Plot", ylab="Residuals")


@builtin("ols_plot_cooksd_chart(model, threshold = NULL)", visible=False)
def cook_chart(model: Value, limit: float | None) -> None:
    """Plot Cook's distances, and mark those above 4/n."""
    y = _measure(model, "cooks.distance")
    _flagged(None, y, limit or 4 / len(y), "Cook's D Chart", "Observation", "Cook's D")


alias("ols_plot_cooksd_bar", "ols_plot_cooksd_chart")


@builtin("ols_plot_dffits(model)", visible=False)
def fit_changes(model: List) -> None:
    """Plot how far each observation moves its own fitted value."""
    y = _measure(model, "dffits")
    limit = 2 * np.sqrt(as_int(model.get("rank")) / len(y))
    _flagged(None, y, limit, "Influence Diagnostics", "Observation", "DFFITS")


@builtin("ols_plot_resid_stud(model, threshold = 3)", visible=False)
def studentised_chart(model: Value, limit: float) -> None:
    """Plot the studentised residuals in order."""
    y = _measure(model, "rstudent")
    _flagged(
        None, y, limit, "Studentized Residuals Plot", "Observation", "Deleted Studentized Residuals"
    )


@builtin("ols_plot_resid_stand(model, threshold = 2)", visible=False)
def standardised_chart(model: Value, limit: float) -> None:
    """Plot the standardised residuals in order."""
    y = _measure(model, "rstandard")
    _flagged(
        None, y, limit, "Standardized Residuals Chart", "Observation", "Standardized Residuals"
    )


@builtin("ols_plot_resid_stud_fit(model, threshold = 2)", visible=False)
def studentised_by_fit(model: Value, limit: float) -> None:
    """Plot the studentised residuals against the fitted values."""
    x, y = _measure(model, "fitted"), _measure(model, "rstudent")
    _flagged(x, y, limit, "Studentized Residual vs Predicted Values", "Predicted Value", "RStudent")


@builtin("ols_plot_resid_lev(model, threshold = 2)", visible=False)
def studentised_by_leverage(model: Value, limit: float) -> None:
    """Plot the studentised residuals against leverage."""
    x, y = _measure(model, "hatvalues"), _measure(model, "rstudent")
    _flagged(x, y, limit, "Outlier and Leverage Diagnostics", "Leverage", "RStudent")
    invoke("abline", v=2 * x.mean(), col=2)


@builtin("ols_plot_dfbetas(model)", visible=False)
def coefficient_changes(model: Value) -> None:
    """Plot how far each observation moves each coefficient."""
    changes = invoke("dfbetas", linear_model(model))
    for name, y in zip(as_strings(dimnames_of(changes)[1]), shaped(changes).T, strict=True):
        _flagged(
            None,
            y,
            2 / len(y) ** 0.5,
            f"Influence Diagnostics for {name}",
            "Observation",
            "DFBETAS",
        )


@builtin("ols_plot_added_variable(model)", visible=False)
def added_variables(model: Value) -> None:
    """Draw an added-variable plot for each predictor."""
    invoke("car::avPlots", linear_model(model), id=False)


@builtin("ols_plot_comp_plus_resid(model)", visible=False)
def components(model: Value) -> None:
    """Plot each predictor's share of the fit plus the residuals."""
    invoke("car::crPlots", linear_model(model), smooth=False)
