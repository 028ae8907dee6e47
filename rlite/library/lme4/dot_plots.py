"""Lattice plots of a mixed model's residuals and random effects."""

from __future__ import annotations

from rlite.engine import Context, Dots, builtin, closure, invoke
from rlite.library.lme4.models import Fit
from rlite.values import Call, List, RError, Value, make_list, names_of

_PLOT = """function(effects, group, ...) {
    effects <- effects[effects$grpvar == group, ]
    reach <- 1.96 * (effects$condsd %||% numeric(nrow(effects)))
    lattice::dotplot(droplevels(grp) ~ condval | term, effects, ..., main = group, xlab = NULL,
        xlim = extendrange(c(effects$condval - reach, effects$condval + reach)),
        panel = function(x, y, subscripts, ...) {
            lattice::panel.dotplot(x, y, ...)
            at <- as.integer(y)
            segments(x - reach[subscripts], at, x + reach[subscripts], at)
        })
}"""


@builtin("dotplot.ranef.mer(x, ...)")
def effect_plots(x: List, dots: Dots) -> Value:
    """For each grouping, a lattice plot of its sorted effects with 95% intervals."""
    effects, groups = invoke("as.data.frame", x), names_of(x) or []
    return make_list([invoke(closure(_PLOT), effects, each, dots) for each in groups], names=groups)


@builtin("qqmath.ranef.mer(x, ...)")
def effect_quantile_plots(x: List, dots: Dots) -> Value:
    """For each grouping, a lattice plot of its effects against normal quantiles."""
    source = """function(effects, group, ...) lattice::qqmath(~ condval | term,
        effects[effects$grpvar == group, ], ..., main = group, ylab = NULL,
        xlab = "Standard normal quantiles", scales = list(y = list(relation = "free")))"""
    effects, groups = invoke("as.data.frame", x), names_of(x) or []
    return make_list(
        [invoke(closure(source), effects, each, dots) for each in groups], names=groups
    )


@builtin("qqmath.merMod(x, ...)")
def residual_quantile_plot(x: Value, dots: Dots) -> Value:
    """Plot the standardised residuals against normal quantiles."""
    source = """function(fit, ...) lattice::qqmath(~ residuals(fit, "pearson", scaled = TRUE), ...,
        xlab = "Standard normal quantiles", ylab = "Standardized residuals")"""
    return invoke(closure(source), Fit(x).value, dots)


_RESIDUALS = """function(fit, frame, form, line, ...) {
    environment(form) <- list2env(c(frame, list(. = fit)), parent = environment(form))
    if (is.numeric(eval(form[[2]], environment(form))))
        lattice::xyplot(form, ..., panel = function(x, y, ...) {
            lattice::panel.grid(-1, -1)
            lattice::panel.xyplot(x, y, ...)
            if (length(line)) lattice::panel.abline(c(line, 0)[1:2])
        })
    else lattice::bwplot(form, ...)
}"""


@builtin('plot.merMod(x, form = resid(., type = "pearson") ~ fitted(.), abline = NULL, ...)')
def plot_mixed(context: Context, x: Value, form: Call, line: Value, dots: Dots) -> Value:
    """Plot residuals against fitted values, or another formula in which `.` is the fit."""
    if form.head != "~" or len(form.args) != 2:
        raise RError("'form' must be a formula with two sides")
    line = 0.0 if line is None and not context.supplied("form") else line
    return invoke(closure(_RESIDUALS), x, Fit(x).frame, form, line, dots)
