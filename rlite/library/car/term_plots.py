"""Plots of a regression with one panel for each predictor."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, alias, builtin, invoke
from rlite.library.car.panels import (
    COLOURS,
    Labels,
    draw,
    draw_smooth,
    draw_trend,
    is_wanted,
    off_centre,
    panels,
    scatter,
)
from rlite.library.car.scatterplots import draw_data_ellipses
from rlite.library.stats.models.anova import response_label
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.formulas import term_labels, updated_formula
from rlite.library.stats.models.frames import frame_of_fit
from rlite.library.stats.models.linear import NO_DOTS
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    data_frame,
    double,
    inherits,
    is_matrix,
    is_numeric,
    matrix,
    record,
    replace_member,
    row_labels,
    shaped,
    warn,
)


class UsedRows:
    """A fit on the scale of its linear predictor, in the rows that it used."""

    def __init__(self, fit: List, identify: Value) -> None:
        if not inherits(fit, "lm") or inherits(fit, "mlm"):
            raise RError("requires a fit of lm() or glm() with one response")
        self.fit, self.frame = replace_member(fit, "na.action", None), frame_of_fit(fit)
        self.design, self.weights = design_of_fit(fit), numbers(fit, "weights")
        self.x, self.residuals = self.design.columns.matrix(), numbers(fit, "residuals")
        self.is_glm, self.terms = inherits(fit, "glm"), term_labels(fit.get("terms"))
        self.predicted = numbers(fit, "linear.predictors" if self.is_glm else "fitted.values")
        self.labels = Labels(identify, row_labels(self.frame), len(self.x))

    def chosen(self, formula: Call | None) -> list[str]:
        if formula is None:
            return self.terms
        wanted = term_labels(invoke("terms", updated_formula(invoke("formula", self.fit), formula)))
        return [self.known(term, self.terms) for term in wanted]

    @staticmethod
    def known(name: str, names: list[str]) -> str:
        if name not in names:
            raise RError(f"{name} is not in the model.")
        return name

    def left_of(self, values: Array, x: Array) -> Array:
        if not x.shape[1]:
            return values
        return least_squares(Design.of_matrix(x), values, self.weights).residuals()[:, 0]

    def without(self, name: str) -> Array:
        number = self.terms.index(self.known(name, self.terms)) + 1
        return self.x[:, self.design.assign.data != number]

    def columns(self, terms: Call | None, intercept: bool) -> list[str]:
        wanted = [self.terms.index(term) + 1 for term in self.chosen(terms)] + [0] * intercept
        return list(self.design.names.data[np.isin(self.design.assign.data, wanted)])

    def term(self, name: str) -> tuple[Value, Array]:
        """A term's variable, and its centred share of the fit."""
        shares = shaped(invoke("predict", self.fit, type="terms"))
        share = shares[:, self.terms.index(self.known(name, self.terms))]
        variable = self.frame.get(name)
        if inherits(variable, "poly"):
            variable = double(shaped(variable)[:, 0])
        return double(share) if is_matrix(variable) else variable, share


def _added_variable(model: UsedRows, name: str, grid: bool, dots: Dots) -> Value:
    names = as_strings(model.design.names)
    at, response = names.index(model.known(name, names)), response_label(model.fit)
    x = model.left_of(model.x[:, at], np.delete(model.x, at, 1))
    slope = float(np.nan_to_num(numbers(model.fit, "coefficients")[at]))
    y = model.residuals + slope * x
    others = [place for place, tag in enumerate(dots.names) if tag != "ellipse"]
    styles = Dots([dots.values[k] for k in others], tuple(dots.names[k] for k in others))
    scatter(x, y, grid, styles, xlab=f"{name} | others", ylab=f"{response} | others")
    draw_data_ellipses(x, y, dots.get("ellipse", False), COLOURS[0])
    invoke("abline", 0.0, slope, col=COLOURS[0], lwd=2)
    model.labels.mark(x, y, np.abs(model.residuals), off_centre(x))
    return matrix(np.c_[x, y], row_labels(model.frame), [name, response])


@builtin("avPlot(model, variable, id = TRUE, grid = TRUE, ...)", visible=False)
def added_variable_plot(fit: List, name: str, identify: Value, grid: bool, dots: Dots) -> Value:
    """Plot the response against one regressor, with the other regressors taken out of both."""
    return _added_variable(UsedRows(fit, identify), name, grid, dots)


@builtin(
    "avPlots(model, terms = ~., intercept = FALSE, layout = NULL, ask, id = TRUE, grid = TRUE, ...)"
)
def added_variable_plots(
    fit: List,
    terms: Call | None = None,
    intercept: bool = False,
    layout: Value = None,
    _ask: Ignored = None,
    identify: Value = True,
    grid: bool = True,
    dots: Dots = NO_DOTS,
) -> Invisible:
    """Draw `avPlot` for each regressor."""
    model = UsedRows(fit, identify)
    names = model.columns(terms, intercept)
    with panels(len(names), layout):
        return Invisible(record({name: _added_variable(model, name, grid, dots) for name in names}))


def _marginal_and_conditional(
    model: UsedRows, name: str, overlaid: bool, grid: bool, dots: Dots
) -> None:
    names = as_strings(model.design.names)
    at, y = names.index(model.known(name, names)), model.predicted + model.residuals
    views = [
        [model.left_of(each, others) for each in (model.x[:, at], y)]
        for others in (np.ones((len(y), 1)), np.delete(model.x, at, 1))
    ]
    across, up = np.hstack(views)
    frame = {
        "xlim": np.r_[across.min(), across.max()],
        "ylim": np.r_[up.min(), up.max()],
        "xlab": name,
        "ylab": response_label(model.fit),
    }
    for view, (x, y), colour in zip(("Marginal", "Conditional"), views, COLOURS, strict=False):
        if overlaid and view == "Conditional":
            invoke("points", x, y, col=colour)
        else:
            scatter(
                x,
                y,
                grid,
                dots,
                col=colour,
                main="Marginal/Conditional" if overlaid else view,
                **frame,
            )
        draw_trend(x, y, colour)
        model.labels.mark(x, y, np.abs(model.residuals), off_centre(x))


@builtin("mcPlot(model, variable, overlaid = TRUE, id = FALSE, grid = TRUE, ...)", visible=False)
def marginal_conditional_plot(
    fit: List, name: str, overlaid: bool, identify: Value, grid: bool, dots: Dots
) -> None:
    """Plot the centred response against one regressor, together with its added-variable plot."""
    with panels(2 - overlaid):
        _marginal_and_conditional(UsedRows(fit, identify), name, overlaid, grid, dots)


@builtin(
    "mcPlots(model, terms = ~., layout = NULL, ask, overlaid = TRUE, id = FALSE, grid = TRUE, ...)",
    visible=False,
)
def marginal_conditional_plots(
    fit: List,
    terms: Call | None = None,
    layout: Value = None,
    _ask: Ignored = None,
    overlaid: bool = True,
    identify: Value = False,
    grid: bool = True,
    dots: Dots = NO_DOTS,
) -> None:
    """Draw `mcPlot` for each regressor."""
    names = (model := UsedRows(fit, identify)).columns(terms, False)
    with panels(len(names) * (2 - overlaid), layout):
        for name in names:
            _marginal_and_conditional(model, name, overlaid, grid, dots)


@builtin(
    "leveragePlots(model, terms = ~., layout = NULL, ask, id = TRUE, grid = TRUE, ...)",
    visible=False,
)
def leverage_plots(
    fit: List, terms: Call, layout: Value, _ask: Ignored, identify: Value, grid: bool, dots: Dots
) -> None:
    """Draw added-variable plots with one panel for each term, on the scale of the response."""
    model = UsedRows(fit, identify)
    with panels(len(names := model.chosen(terms)), layout):
        for name in names:
            _leverage(model, name, grid, dots)


def _leverage(model: UsedRows, name: str, grid: bool, dots: Dots) -> Array:
    y = model.left_of(model.predicted + model.residuals, model.without(name))
    titles = {"xlab": f"{name} | others", "ylab": f"{response_label(model.fit)} | others"}
    scatter(x := y - model.residuals, y, grid, dots, **titles)
    draw_trend(x, y)
    return model.labels.mark(x, y, np.abs(model.residuals), off_centre(x))


@builtin("leveragePlot(model, term.name, id = TRUE, grid = TRUE, ...)")
def leverage_plot(
    fit: List, name: str, identify: Value, grid: bool, dots: Dots
) -> Value | Invisible:
    """Draw one panel of `leveragePlots`, and give the positions of the points that it names."""
    chosen = _leverage(model := UsedRows(fit, identify), name, grid, dots)
    return model.labels.positions(chosen) if len(chosen) else Invisible(None)


@builtin(
    "marginalModelPlots(model, terms = ~., fitted = TRUE, layout = NULL, grid = TRUE, ...)",
    visible=False,
)
def marginal_model_plots(
    fit: List, terms: Call, fitted: bool, layout: Value, grid: bool, dots: Dots
) -> None:
    """Compare a smooth of the response (solid) with one of the fit (dashed), along each predictor."""
    model = UsedRows(fit, False)
    variables = {name: model.frame.get(name) for name in model.chosen(terms)}
    axes = {
        name: as_doubles(x) for name, x in variables.items() if is_numeric(x) and not is_matrix(x)
    }
    axes |= (
        {"Linear Predictor" if model.is_glm else "Fitted values": model.predicted} if fitted else {}
    )
    with panels(len(axes), layout):
        for name, x in axes.items():
            _marginal(model, x, name, grid, dots)


def _marginal(model: UsedRows, x: Array, name: str, grid: bool, dots: Dots) -> None:
    means = numbers(model.fit, "fitted.values")
    y = as_doubles(invoke("residuals", model.fit, "response")) + means
    scatter(x, y, grid, dots, xlab=name, ylab=response_label(model.fit))
    for kind, (values, colour) in enumerate(((y, COLOURS[0]), (means, "red")), 1):
        invoke("lines", invoke("lowess", x, values, iter=0), col=colour, lwd=2, lty=kind)


@builtin("marginalModelPlot(model, variable = NULL, grid = TRUE, ...)", visible=False)
def marginal_model_plot(
    context: Context, fit: List, variable: Value, grid: bool, dots: Dots
) -> None:
    """Draw one panel of `marginalModelPlots`, along `variable` or else along the fit."""
    model = UsedRows(fit, False)
    if variable is None:
        _marginal(model, model.predicted, "Fitted values", grid, dots)
    else:
        _marginal(model, as_doubles(variable), context.label("variable"), grid, dots)


alias("mmp", "marginalModelPlot")
alias("mmps", "marginalModelPlots")


def _component(
    model: UsedRows, name: str, line: bool, smooth: Value, grid: bool, dots: Dots
) -> Value:
    if (attr(model.fit.get("terms"), "order").data > 1).any():
        raise RError("C+R plots not available for models with interactions.")
    (variable, share), response = model.term(name), response_label(model.fit)
    y, titles = share + model.residuals, {"xlab": name, "ylab": f"Component+Residual({response})"}
    if is_numeric(variable):
        scatter(x := as_doubles(variable), y, grid, dots, **titles)
        if line:
            draw_trend(x, y, kind=2)
        if is_wanted(smooth):
            draw_smooth(x, y, setting=smooth)
        model.labels.mark(x, y, np.abs(model.residuals), off_centre(x))
    else:
        draw("plot", invoke("as.factor", variable), y, dots=dots, **titles)
    return data_frame([(name, variable), (response, double(y))], row_labels(model.frame))


@builtin(
    "crPlot(model, variable, id = FALSE, line = TRUE, smooth = TRUE, grid = TRUE, ...)",
    visible=False,
)
def component_plot(
    fit: List, name: str, identify: Value, line: bool, smooth: Value, grid: bool, dots: Dots
) -> Value:
    """Plot a term's share of the fit plus the residuals, to show whether it is linear."""
    return _component(UsedRows(fit, identify), name, line, smooth, grid, dots)


@builtin(
    """crPlots(model, terms = ~., layout = NULL, ask, id = FALSE, line = TRUE, smooth = TRUE,
    grid = TRUE, ...)"""
)
def component_plots(
    fit: List,
    terms: Call | None = None,
    layout: Value = None,
    _ask: Ignored = None,
    identify: Value = False,
    line: bool = True,
    smooth: Value = True,
    grid: bool = True,
    dots: Dots = NO_DOTS,
) -> Invisible:
    """Draw `crPlot` for each term."""
    model = UsedRows(fit, identify)
    with panels(len(names := model.chosen(terms)), layout):
        return Invisible(
            record({name: _component(model, name, line, smooth, grid, dots) for name in names})
        )


alias("crp", "crPlots")


def _ceres(model: UsedRows, name: str, grid: bool, dots: Dots) -> None:
    """Cook's (1993) residuals: each other regressor's smooth on this one joins the model."""
    others, x = model.without(name), as_doubles(model.frame.get(name))
    ranks = np.argsort(np.argsort(x))
    smooths = [
        numbers(invoke("lowess", x, other), "y")[ranks] for other in others.T if np.ptp(other)
    ]
    wider = least_squares(
        Design.of_matrix(np.column_stack([others, x, *smooths])),
        response := model.predicted + model.residuals,
        model.weights,
    )
    slopes = np.nan_to_num(wider.coefficients[: others.shape[1], 0])
    y = response - others @ slopes
    scatter(x, y, grid, dots, xlab=name, ylab=f"CERES Residual({response_label(model.fit)})")
    draw_trend(x, y, kind=2)
    draw_smooth(x, y)
    model.labels.mark(x, y, np.abs(model.residuals), off_centre(x))


@builtin("ceresPlot(model, variable, id = FALSE, grid = TRUE, ...)", visible=False)
def ceres_plot(fit: List, name: str, identify: Value, grid: bool, dots: Dots) -> None:
    """Like `crPlot`, but it allows for curved relations among the predictors."""
    _ceres(UsedRows(fit, identify), name, grid, dots)


@builtin(
    "ceresPlots(model, terms = ~., layout = NULL, id = FALSE, grid = TRUE, ...)", visible=False
)
def ceres_plots(
    fit: List, terms: Call, layout: Value, identify: Value, grid: bool, dots: Dots
) -> None:
    """Draw `ceresPlot` for each numeric predictor."""
    model = UsedRows(fit, identify)
    variables = {name: model.frame.get(name) for name in model.chosen(terms)}
    names = [name for name, x in variables.items() if is_numeric(x) and not is_matrix(x)]
    if len(names) < len(variables):
        warn("Factors skipped in drawing CERES plots.")
    with panels(len(names), layout):
        for name in names:
            _ceres(model, name, grid, dots)


def _deletion_plots(
    measure: str, fit: List, terms: Call, intercept: bool, layout: Value, count: int, dots: Dots
) -> None:
    model = UsedRows(fit, record({"n": count}))
    changes, index = invoke(measure, model.fit), np.arange(1.0, len(model.x) + 1)
    with panels(len(names := model.columns(terms, intercept)), layout):
        for name in names:
            y = as_doubles(invoke("[", changes, True, name))
            scatter(index, y, True, dots, xlab="Index", ylab=name)
            invoke("abline", h=np.r_[-1.0, 0, 1] if measure == "dfbetas" else 0.0, lty=2)
            model.labels.mark(index, y, off_centre(y))


@builtin(
    "dfbetaPlots(model, terms = ~., intercept = FALSE, layout = NULL, id.n = 0, ...)", visible=False
)
def dfbeta_plots(
    fit: List, terms: Call, intercept: bool, layout: Value, count: int, dots: Dots
) -> None:
    """Plot how each coefficient changes when each observation is left out."""
    _deletion_plots("dfbeta", fit, terms, intercept, layout, count, dots)


@builtin(
    "dfbetasPlots(model, terms = ~., intercept = FALSE, layout = NULL, id.n = 0, ...)",
    visible=False,
)
def dfbetas_plots(
    fit: List, terms: Call, intercept: bool, layout: Value, count: int, dots: Dots
) -> None:
    """As `dfbetaPlots`, in standard errors."""
    _deletion_plots("dfbetas", fit, terms, intercept, layout, count, dots)
