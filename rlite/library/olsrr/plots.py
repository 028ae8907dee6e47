"""olsrr's plots of residuals and influence, drawn with base graphics."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Unsupported, alias, builtin, invoke
from rlite.library.graphics.par import temporary
from rlite.library.olsrr.measures import linear_model
from rlite.library.stats.models.anova import response_label
from rlite.library.stats.models.frames import columns_for_fit
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_strings,
    dimnames_of,
    double,
    inherits,
    names_of,
    record,
    row_count,
    shaped,
)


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


@builtin("ols_plot_obs_fit(model)", visible=False)
def observed_by_fit(model: Value) -> None:
    """Plot the fitted values against the response."""
    fitted = _measure(model, "fitted")
    titles = {
        "main": "Actual vs Fitted",
        "xlab": response_label(linear_model(model)),
        "ylab": "Fitted Value",
    }
    invoke("plot", fitted + _measure(model, "residuals"), fitted, col=4, **titles)
    invoke("abline", 0, 1, col=2)


@builtin("ols_plot_resid_fit_spread(model)", visible=False)
def spreads(model: Value) -> None:
    """Set the quantiles of the centred fit beside those of the residuals, on one scale."""
    fitted, residuals = _measure(model, "fitted"), _measure(model, "residuals")
    sides = {"Fit - Mean": fitted - fitted.mean(), "Residual": residuals}
    limits, shares = invoke("range", *sides.values()), invoke("ppoints", len(fitted))
    with temporary(mfrow=(1, 2)):
        for name, values in sides.items():
            invoke(
                "plot",
                shares,
                np.sort(values),
                ylim=limits,
                xlab="Proportion Less",
                ylab=name,
                col=4,
            )


@builtin("ols_plot_resid_regressor(model, variable)", visible=False)
def residuals_by_variable(model: List, name: str) -> None:
    """Plot the residuals against a column of the fit's data, which need not be in the model."""
    residuals = _measure(model, "residuals")
    x = as_doubles(columns_for_fit(model, invoke("reformulate", name)).data[0])
    _flagged(x, residuals, np.inf, f"Residual vs {name}", name, "Residual")


@builtin("ols_plot_reg_line(response, predictor)", visible=False)
def regression_line(context: Context, y: Value, x: Value) -> None:
    """Plot two variables with their line of least squares."""
    titles = {"xlab": context.label("predictor"), "ylab": context.label("response")}
    invoke("plot", x, y, col=4, main="Regression Line", **titles)
    invoke("abline", invoke("lsfit", x, y), col=2)


def _hadi(model: Value) -> tuple[Array, Array]:
    """The two parts of Hadi's (1992) measure: of the leverage and of the residual."""
    hat, squares = _measure(model, "hatvalues"), _measure(model, "residuals") ** 2
    rank = as_int(linear_model(model).get("rank"))
    return hat / (1 - hat), rank / (1 - hat) * squares / (squares.sum() - squares)


@builtin("ols_hadi(model)")
def hadi_measure(model: Value) -> Value:
    """Hadi's measure of each observation's influence, and its two parts."""
    (potential, residual), names = _hadi(model), names_of(invoke("residuals", model))
    total = double(potential + residual, names=names)
    return record(
        {"hadi": total, "potential": potential, "residual": double(residual, names=names)}
    )


@builtin("ols_plot_hadi(model)", visible=False)
def hadi_chart(model: Value) -> None:
    """Plot Hadi's measure of influence in order."""
    _flagged(
        None,
        np.add(*_hadi(model)),
        np.inf,
        "Hadi's Influence Measure",
        "Observation",
        "Hadi's Measure",
    )


@builtin("ols_plot_resid_pot(model)", visible=False)
def potential_by_residual(model: Value) -> None:
    """Plot the two parts of Hadi's measure against each other."""
    potential, residual = _hadi(model)
    _flagged(residual, potential, np.inf, "Potential-Residual Plot", "Residual", "Potential")


@builtin("ols_plot_diagnostics(model)", visible=False)
def diagnostic_panels(model: Value) -> None:
    """Draw eight plots of the residuals and of influence, four to a page."""
    with temporary(mfrow=(2, 2)):
        for name in (
            "resid_fit",
            "resid_stud_fit",
            "resid_lev",
            "resid_qq",
            "obs_fit",
            "cooksd_chart",
            "resid_hist",
            "resid_box",
        ):
            invoke(f"olsrr::ols_plot_{name}", model)


@builtin("plot.ols_step(x, ...)", visible=False)
@builtin("plot.ols_step_best_subset(x, ...)", visible=False)
@builtin("plot.ols_step_all_possible(x, ...)", visible=False)
def plot_selection(x: List, _dots: Unsupported) -> None:
    """Plot the criteria of the models that a selection has tried."""
    table = x.get("metrics") or x.get("result")
    if not row_count(table):
        raise RError("the selection took no step")
    titles = {
        "r2": "R-Square",
        "rsquare": "R-Square",
        "adj_r2": "Adj. R-Square",
        "adjr": "Adj. R-Square",
    }
    titles |= {"cp": "Cp", "mallows_cp": "Cp", "aic": "AIC", "sbic": "SBIC", "sbc": "SBC"}
    across, label = (
        (table.get("step"), "Step") if inherits(x, "ols_step") else (table.get("n"), "Predictors")
    )
    kind = "p" if inherits(x, "ols_step_all_possible") else "b"
    with temporary(mfrow=(2, 3)):
        for name, values in table.items():
            if name in titles:
                invoke(
                    "plot", across, values, type=kind, col=4, main=titles[name], xlab=label, ylab=""
                )
