"""olsrr's plots of residuals and influence, drawn with base graphics."""

from __future__ import annotations

import re

import numpy as np

from rlite.engine import Context, Invisible, Unsupported, alias, builtin, closure, invoke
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
    as_number,
    as_strings,
    character,
    data_frame,
    dimnames_of,
    double,
    extract_member,
    inherits,
    names_of,
    record,
    row_count,
    shaped,
    with_attr,
)


def _measure(model: Value, name: str) -> Array:
    return as_doubles(invoke(name, linear_model(model)))


_OBJECT = """function(x, y, far, limits, title, axes, spikes) {
    marks <- if (spikes) ggplot2::geom_linerange(ggplot2::aes(ymin = 0, ymax = y)) else ggplot2::geom_point()
    ggplot2::ggplot(data.frame(x, y, far), ggplot2::aes(x, y, colour = far)) + marks +
        ggplot2::geom_hline(yintercept = limits, colour = "red") +
        ggplot2::scale_colour_manual(values = c(`FALSE` = "blue", `TRUE` = "red"), guide = "none") +
        ggplot2::labs(title = title, x = axes[1], y = axes[2])
}"""


def _flagged(show: bool, x: Array | None, y: Array, limit: float, title: str, *axes: str) -> Value:
    """Points, or without `x` spikes in order, with those beyond the limit in red.

    They are drawn at once if `show`, and else given as a ggplot.
    """
    is_far, across = np.abs(y) > limit, np.arange(1.0, len(y) + 1) if x is None else x
    limits = np.r_[-limit, limit] if limit < np.inf else 0.0
    if not show:
        return invoke(
            closure(_OBJECT), across, y, is_far, limits, title, character(axes), x is None
        )
    style = {"type": "h" if x is None else "p", "col": np.where(is_far, 2, 4), "main": title}
    invoke("plot", across, y, xlab=axes[0], ylab=axes[1], **style)
    invoke("abline", h=limits, col=2)
    if is_far.any():
        invoke("text", across[is_far], y[is_far], np.flatnonzero(is_far) + 1, pos=4, col=2)
    return None


def _outliers(model: Value, is_far: Array, index: str = "observation", **measures: Array) -> Value:
    rows = np.flatnonzero(is_far)
    columns = {index: rows + 1} | {name: values[rows] for name, values in measures.items()}
    return data_frame(columns, character(names_of(invoke("residuals", model)) or ()).take(rows))


def _findings(plot: Value, **parts: Value) -> Value | Invisible:
    return Invisible(None) if plot is None else record({"plot": plot, **parts})


def _alone(plot: Value) -> Value | Invisible:
    return Invisible(None) if plot is None else plot


def _residual_object(model: Value, layers: str, title: str) -> Value:
    source = f"function(Residuals) ggplot(data.frame(Residuals)) + {layers} + ggtitle('{title}')"
    source = re.sub(r"\b(gg|geom_|aes)", r"ggplot2::\1", source)
    return invoke(closure(source), _measure(model, "residuals"))


@builtin("ols_plot_resid_fit(model, print_plot = TRUE)")
def residuals_by_fit(model: Value, show: bool) -> Value | Invisible:
    """Plot the residuals against the fitted values."""
    x, y = _measure(model, "fitted"), _measure(model, "residuals")
    return _alone(
        _flagged(show, x, y, np.inf, "Residual vs Fitted Values", "Fitted Value", "Residual")
    )


@builtin("ols_plot_resid_qq(model, print_plot = TRUE)")
def residual_quantiles(model: Value, show: bool) -> Value | Invisible:
    """Draw a normal Q-Q plot of the residuals."""
    if not show:
        return _residual_object(
            model, "aes(sample = Residuals) + geom_qq() + geom_qq_line()", "Normal Q-Q Plot"
        )
    invoke("qqnorm", residuals := _measure(model, "residuals"), col=4)
    return Invisible(invoke("qqline", residuals, col=2))


@builtin("ols_plot_resid_hist(model, print_plot = TRUE)")
def residual_histogram(model: Value, show: bool) -> Value | Invisible:
    """Draw a histogram of the residuals."""
    if not show:
        return _residual_object(
            model, "geom_histogram(aes(Residuals), bins = 6)", "Residual Histogram"
        )
    return Invisible(
        invoke("hist", _measure(model, "residuals"), main="Residual Histogram", xlab="Residuals")
    )


@builtin("ols_plot_resid_box(model, print_plot = TRUE)")
def residual_box(model: Value, show: bool) -> Value | Invisible:
    """Draw a box plot of the residuals."""
    if not show:
        return _residual_object(model, "geom_boxplot(aes(y = Residuals))", "Residual Box Plot")
    return Invisible(
        invoke("boxplot", _measure(model, "residuals"), main="Residual Box Plot", ylab="Residuals")
    )


@builtin("ols_plot_cooksd_chart(model, type = 1, threshold = NULL, print_plot = TRUE)")
def cook_chart(model: Value, rule: int, limit: float | None, show: bool) -> Value | Invisible:
    """Plot Cook's distances, and mark the large ones. With `print_plot = FALSE`, list those.

    For n rows and k variables, `type` 1 to 5 takes 4/n, 4/(n-k-1), 1, 1/(n-k-1) or three times the mean.
    """
    y, df = _measure(model, "cooks.distance"), np.float64(as_number(invoke("df.residual", model)))
    if not 1 <= rule <= 5:
        raise RError("type must be between 1 and 5")
    limit = limit or float((4 / len(y), 4 / df, 1, 1 / df, 3 * y.mean())[rule - 1])
    plot = _flagged(show, None, y, limit, "Cook's D Chart", "Observation", "Cook's D")
    return _findings(plot, outliers=_outliers(model, y > limit, cooks_distance=y), threshold=limit)


alias("ols_plot_cooksd_bar", "ols_plot_cooksd_chart")


@builtin("ols_plot_dffits(model, size_adj_threshold = TRUE, print_plot = TRUE)")
def fit_changes(model: List, by_size: bool, show: bool) -> Value | Invisible:
    """Plot how far each observation moves its own fitted value."""
    y, size = _measure(model, "dffits"), as_int(model.get("rank"))
    limit = float(2 * np.sqrt(size / len(y) if by_size else np.divide(size + 1, len(y) - size - 1)))
    plot = _flagged(show, None, y, limit, "Influence Diagnostics", "Observation", "DFFITS")
    return _findings(
        plot, outliers=_outliers(model, np.abs(y) > limit, dffits=y), threshold=round(limit, 2)
    )


@builtin("ols_plot_resid_stud(model, threshold = 3, print_plot = TRUE)")
def studentised_chart(model: Value, limit: float, show: bool) -> Value | Invisible:
    """Plot the studentised residuals in order."""
    y = _measure(model, "rstudent")
    plot = _flagged(
        show,
        None,
        y,
        limit,
        "Studentized Residuals Plot",
        "Observation",
        "Deleted Studentized Residuals",
    )
    return _findings(
        plot, outliers=_outliers(model, np.abs(y) > limit, stud_resid=y), threshold=limit
    )


@builtin("ols_plot_resid_stand(model, threshold = 2, print_plot = TRUE)")
def standardised_chart(model: Value, limit: float, show: bool) -> Value | Invisible:
    """Plot the standardised residuals in order."""
    y = _measure(model, "rstandard")
    plot = _flagged(
        show,
        None,
        y,
        limit,
        "Standardized Residuals Chart",
        "Observation",
        "Standardized Residuals",
    )
    return _findings(
        plot, outliers=_outliers(model, np.abs(y) > limit, stand_resid=y), threshold=limit
    )


@builtin("ols_plot_resid_stud_fit(model, threshold = 2, print_plot = TRUE)")
def studentised_by_fit(model: Value, limit: float, show: bool) -> Value | Invisible:
    """Plot the studentised residuals against the fitted values."""
    x, y = _measure(model, "fitted"), _measure(model, "rstudent")
    plot = _flagged(
        show, x, y, limit, "Studentized Residual vs Predicted Values", "Predicted Value", "RStudent"
    )
    return _findings(
        plot,
        outliers=_outliers(model, np.abs(y) > limit, fitted_values=x, del_stud_resid=y),
        threshold=limit,
    )


@builtin("ols_plot_resid_lev(model, threshold = 2, print_plot = TRUE)")
def studentised_by_leverage(model: Value, limit: float, show: bool) -> Value | Invisible:
    """Plot the studentised residuals against leverage."""
    x, y = _measure(model, "hatvalues"), _measure(model, "rstudent")
    plot = _flagged(show, x, y, limit, "Outlier and Leverage Diagnostics", "Leverage", "RStudent")
    high = 2 * as_number(linear_model(model).get("rank")) / len(x)
    if show:
        invoke("abline", v=high, col=2)
    far = _outliers(model, (np.abs(y) > limit) & (x <= high), leverage=x, stud_resid=y)
    return _findings(
        plot,
        leverage=with_attr(far, "row.names", extract_member(far, "observation")),
        threshold=high,
    )


@builtin("ols_plot_dfbetas(model, print_plot = TRUE)")
def coefficient_changes(model: Value, show: bool) -> Value | Invisible:
    """Plot how far each observation moves each coefficient."""
    changes, plots, tables = invoke("dfbetas", linear_model(model)), [], []
    for name, y in zip(as_strings(dimnames_of(changes)[1]), shaped(changes).T, strict=True):
        limit = 2 / len(y) ** 0.5
        plots.append(
            _flagged(
                show, None, y, limit, f"Influence Diagnostics for {name}", "Observation", "DFBETAS"
            )
        )
        tables.append(_outliers(model, np.abs(y) > limit, "obs", dbetas=y))
    return Invisible(None) if show else record({"plots": List(plots), "outliers": List(tables)})


@builtin("ols_plot_added_variable(model, print_plot = TRUE)", visible=False)
def added_variables(model: Value, _show: Unsupported) -> None:
    """Draw an added-variable plot for each predictor."""
    invoke("car::avPlots", linear_model(model), id=False)


@builtin("ols_plot_comp_plus_resid(model, print_plot = TRUE)", visible=False)
def components(model: Value, _show: Unsupported) -> None:
    """Plot each predictor's share of the fit plus the residuals."""
    invoke("car::crPlots", linear_model(model), smooth=False)


@builtin("ols_plot_obs_fit(model, print_plot = TRUE)", visible=False)
def observed_by_fit(model: Value, _show: Unsupported) -> None:
    """Plot the fitted values against the response."""
    fitted = _measure(model, "fitted")
    titles = {
        "main": "Actual vs Fitted",
        "xlab": response_label(linear_model(model)),
        "ylab": "Fitted Value",
    }
    invoke("plot", fitted + _measure(model, "residuals"), fitted, col=4, **titles)
    invoke("abline", 0, 1, col=2)


@builtin("ols_plot_resid_fit_spread(model, print_plot = TRUE)", visible=False)
def spreads(model: Value, _show: Unsupported) -> None:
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


@builtin("ols_plot_resid_regressor(model, variable, print_plot = TRUE)")
def residuals_by_variable(model: List, name: str, show: bool) -> Value | Invisible:
    """Plot the residuals against a column of the fit's data, which need not be in the model."""
    residuals = _measure(model, "residuals")
    x = as_doubles(columns_for_fit(model, invoke("reformulate", name)).data[0])
    return _alone(_flagged(show, x, residuals, np.inf, f"Residual vs {name}", name, "Residual"))


@builtin("ols_plot_reg_line(response, predictor, print_plot = TRUE)", visible=False)
def regression_line(context: Context, y: Value, x: Value, _show: Unsupported) -> None:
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


@builtin("ols_plot_hadi(model, print_plot = TRUE)")
def hadi_chart(model: Value, show: bool) -> Value | Invisible:
    """Plot Hadi's measure of influence in order."""
    return _alone(
        _flagged(
            show,
            None,
            np.add(*_hadi(model)),
            np.inf,
            "Hadi's Influence Measure",
            "Observation",
            "Hadi's Measure",
        )
    )


@builtin("ols_plot_resid_pot(model, print_plot = TRUE)")
def potential_by_residual(model: Value, show: bool) -> Value | Invisible:
    """Plot the two parts of Hadi's measure against each other."""
    potential, residual = _hadi(model)
    return _alone(
        _flagged(
            show, residual, potential, np.inf, "Potential-Residual Plot", "Residual", "Potential"
        )
    )


@builtin("ols_plot_diagnostics(model, print_plot = TRUE)", visible=False)
def diagnostic_panels(model: Value, _show: Unsupported) -> None:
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


@builtin("ols_plot_response(model, print_plot = TRUE)", visible=False)
def response_panels(model: Value, _show: Unsupported) -> None:
    """Draw the response as dots, in order, as a histogram and as a box."""
    y, name = (
        _measure(model, "fitted") + _measure(model, "residuals"),
        response_label(linear_model(model)),
    )
    with temporary(mfrow=(2, 2)):
        invoke("stripchart", y, method="stack", xlab=name, col=4)
        invoke("plot", y, type="l", xlab="Observation", ylab=name, col=4)
        invoke("hist", y, main="", xlab=name)
        invoke("boxplot", y, ylab=name)


@builtin("plot.ols_step(x, details = TRUE, ...)", visible=False)
@builtin("plot.ols_step_best_subset(x, details = TRUE, ...)", visible=False)
@builtin("plot.ols_step_all_possible(x, details = TRUE, ...)", visible=False)
def plot_selection(x: List, details: bool, _dots: Unsupported) -> None:
    """Plot the criteria of the models that a selection has tried; `details` names each step."""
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
                if details and inherits(x, "ols_step"):
                    invoke("text", across, values, table.get("variable"), pos=3, cex=0.7, xpd=True)
