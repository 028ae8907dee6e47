"""Residuals against each predictor, with tests of curvature."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, builtin, invoke
from rlite.library.car.panels import (
    COLOURS,
    draw,
    draw_smooth,
    panels,
    scatter,
)
from rlite.library.car.term_plots import UsedRows
from rlite.library.stats.models.generalized_methods import refit
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.stats.models.linear_methods import residual_df, weighted_squares
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.syntax import deparse
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    List,
    Value,
    as_doubles,
    as_integers,
    as_number,
    double,
    integer,
    is_call_to,
    is_logical,
    is_matrix,
    is_numeric,
    matrix,
    names_of,
)


def _weighted_curvature(model: UsedRows, values: Array) -> float:
    """As car has it: Pearson's residuals on what the weighted design leaves of the plain square."""
    roots = np.sqrt(model.weights)
    left = least_squares(Design.of_matrix(model.x * roots[:, None]), values**2).residuals()[:, 0]
    line = least_squares(Design(len(left), [(), (left,)]), model.residuals * roots, model.weights)
    variance = weighted_squares(line.residuals()[:, 0], model.weights) / (len(left) - 2)
    return float(line.coefficients[1, 0] / np.sqrt(variance * (line.inverse[1] ** 2).sum()))


def _curvature(model: UsedRows, values: Array, *, is_tukey: bool) -> tuple[float, float]:
    """The test for adding the square of `values`: by t, or for a glm by the fall in deviance."""
    square = (values - values.mean() * (0 in model.design.assign.data)) ** 2
    added = model.left_of(square, model.x)
    size = weighted_squares(added, model.weights)
    if size < 1e-14 * weighted_squares(square, model.weights):
        if model.is_glm:
            return 0.0, 1.0
        # The square of a dummy adds nothing. car then tests what rounding leaves of it.
        added = model.left_of(values**2, model.x)
        size = weighted_squares(added, model.weights)
    if not size:
        return NA_REAL, NA_REAL
    if model.is_glm:
        wider = refit(model.fit, Design.of_matrix(np.c_[model.x, square]))
        fall = as_number(model.fit.get("deviance")) - wider.deviance
        return fall, upper_tail("chisq", fall, 1)[0]
    effect, df = added @ model.residuals / size**0.5, residual_df(model.fit) - 1
    t = effect / np.sqrt((model.residuals @ model.residuals - effect**2) / df)
    if model.weights is not None:
        t = _weighted_curvature(model, values) * np.sqrt(df / (len(values) - 2))
    return t, two_sided(t, None if is_tukey else df)[0]


def _residual_panel(
    model: UsedRows, name: str, kind: str, plot: bool, quadratic: bool, grid: bool, dots: Dots
) -> tuple[float, float]:
    is_fitted = name == "fitted"
    variable = double(model.predicted) if is_fitted else model.term(name)[0]
    is_measured = is_numeric(variable) or is_logical(variable)
    if plot:
        is_scaled = kind in ("rstudent", "rstandard")
        y = as_doubles(invoke(kind, model.fit) if is_scaled else invoke("resid", model.fit, kind))
        across = "Linear Predictor" if model.is_glm else "Fitted values"
        titles = {"xlab": across if is_fitted else name, "ylab": f"{kind.title()} residuals"}
        if is_measured:
            scatter(x := as_doubles(variable), y, grid, dots, **titles)
            model.labels.mark(x, y, np.abs(y))
            if model.is_glm:
                draw_smooth(x, y)
            elif quadratic and len(np.unique(x)) > 2:
                curve = np.polynomial.Polynomial.fit(x, y, 2).linspace()
                invoke("lines", *curve, col=COLOURS[0], lwd=2)
        else:
            draw("plot", invoke("as.factor", variable), y, dots=dots, **titles)
        invoke("abline", h=0.0, lty=2)
    if not is_measured or is_matrix(model.frame.get(name)):
        return NA_REAL, NA_REAL
    return _curvature(model, as_doubles(variable), is_tukey=is_fitted)


@builtin(
    """residualPlot(model, variable = "fitted", type = "pearson", plot = TRUE, quadratic = TRUE,
    id = FALSE, grid = TRUE, ...)""",
    visible=False,
)
def residual_plot(
    fit: List,
    name: str,
    kind: str,
    plot: bool,
    quadratic: bool,
    identify: Value,
    grid: bool,
    dots: Dots,
) -> Value:
    """Plot the residuals against the fitted values or one term, and test for curvature."""
    test = _residual_panel(UsedRows(fit, identify), name, kind, plot, quadratic, grid, dots)
    return double(test, names=["Test", "Pvalue"])


@builtin(
    """residualPlots(model, terms = ~., layout = NULL, ask, fitted = TRUE, plot = TRUE, tests = TRUE,
    type = "pearson", quadratic = TRUE, id = FALSE, grid = TRUE, ...)"""
)
def residual_plots(
    fit: List,
    terms: Call | None = None,
    layout: Value = None,
    _ask: Ignored = None,
    fitted: bool = True,
    plot: bool = True,
    tests: bool = True,
    kind: str = "pearson",
    quadratic: bool = True,
    identify: Value = False,
    grid: bool = True,
    dots: Dots = NO_DOTS,
) -> Invisible:
    """Draw `residualPlot` for each main effect and for the fitted values, and print the tests."""
    model = UsedRows(fit, identify)
    right: Any = None if terms is None else terms.args[-1]
    if terms is not None and is_call_to(right, "|"):
        group = model.frame.get(model.known(deparse(right.args[1]), names_of(model.frame) or []))
        codes = as_integers(invoke("as.factor", group))
        dots = Dots([integer(codes), *dots], ("col", *dots.names))
        terms, tests = Call(terms.fn, [right.args[0]], attrs=terms.attrs), False
    names = [name for name in model.chosen(terms) if model.frame.get(name) is not None]
    names += ["fitted"] * fitted
    with panels(len(names) * plot, layout):
        rows: dict[str, Any] = {
            name: _residual_panel(model, name, kind, plot, quadratic, grid, dots) for name in names
        }
    if (tukey := rows.pop("fitted", None)) and not model.is_glm:
        rows["Tukey test"] = tukey
    if not (tests and rows):
        return Invisible(None)
    table = matrix(np.array(list(rows.values())), list(rows), ["Test stat", "Pr(>|Test stat|)"])
    invoke("printCoefmat", table, has_Pvalue=True, na_print="")
    return Invisible(table)
