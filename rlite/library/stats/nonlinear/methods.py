"""What can be asked of an `nls` fit."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    current,
    invoke,
)
from rlite.library.base.display.cells import fewer_digits, format_number
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models import reports
from rlite.library.stats.models.generics import log_likelihood, write_omissions
from rlite.library.stats.nonlinear.bounded import bounds_of, within_bounds
from rlite.library.stats.nonlinear.gauss_newton import Model, gauss_newton
from rlite.library.stats.p_values import upper_tail
from rlite.numerics.smoothing.cubics import hermite, spline_slopes
from rlite.syntax import deparse
from rlite.toolkit.wording import call_text, numbered
from rlite.values import (
    NA_REAL,
    Array,
    Environment,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    data_frame,
    dimnames_of,
    extract,
    integer,
    length,
    matrix,
    names_attr,
    option,
    record,
    shaped,
    unsupported,
    with_attr,
    with_attrs,
    with_class,
)


def _member(fit: List, name: str) -> Any:
    return invoke(fit.get("m").get(name))


def _weights(fit: List) -> Array:
    return (
        np.ones(length(_member(fit, "resid")))
        if fit.get("weights") is None
        else as_doubles(fit.get("weights"))
    )


@builtin("coef.nls(object, ...)")
def coefficients(fit: List, _dots: Ignored = None) -> Any:
    """The estimates."""
    return _member(fit, "getAllPars")


@builtin("deviance.nls(object, ...)")
def deviance(fit: List, _dots: Ignored = None) -> float:
    """The weighted sum of squared residuals."""
    return as_number(_member(fit, "deviance"))


@builtin("formula.nls(x, ...)")
def formula(fit: List, _dots: Ignored = None) -> Any:
    """The model."""
    return _member(fit, "formula")


@builtin("nobs.nls(object, ...)")
def observations(fit: List, _dots: Ignored = None) -> int:
    """The number of observations that have weight."""
    return int(np.count_nonzero(_weights(fit)))


@builtin("df.residual.nls(object, ...)")
def freedom(fit: List, _dots: Ignored = None) -> int:
    """The observations less the parameters."""
    return observations(fit) - length(coefficients(fit))


def _labelled(fit: List, values: Array, label: str) -> Value:
    return with_attr(invoke("naresid", fit.get("na.action"), values), "label", label)


@builtin("fitted.nls(object, ...)")
def fitted(fit: List, _dots: Ignored = None) -> Value:
    """The model's value for each observation."""
    return _labelled(fit, as_doubles(_member(fit, "fitted")), "Fitted values")


@builtin('residuals.nls(object, type = c("response", "pearson"), ...)')
def residuals(fit: List, kind: Choice, _dots: Ignored) -> Value:
    """The responses less the fit, or for "pearson" weighted and divided by their spread."""
    if kind == "pearson":
        return _labelled(
            fit,
            as_doubles(_member(fit, "resid")) / math.sqrt(deviance(fit) / freedom(fit)),
            "Standardized residuals",
        )
    return _labelled(
        fit, as_doubles(_member(fit, "lhs")) - as_doubles(_member(fit, "fitted")), "Residuals"
    )


@builtin(
    """predict.nls(object, newdata, se.fit = FALSE, scale = NULL, df = Inf,
    interval = c("none", "confidence", "prediction"), level = 0.95, ...)"""
)
def predict(
    fit: List,
    newdata: Value = None,
    _se: Ignored = None,
    _scale: Ignored = None,
    _df: Ignored = None,
    _interval: Ignored = None,
    _level: Ignored = None,
    _dots: Ignored = None,
) -> Value:
    """The model's value for new data. As in R, there are no standard errors or intervals."""
    if newdata is None:
        return with_attrs(fitted(fit), None)
    invoke(".checkMFClasses", fit.get("dataClasses"), invoke("as.list", newdata))
    return invoke(fit.get("m").get("predict"), newdata)


def _unscaled(fit: List) -> Array:
    inverse = np.linalg.inv(np.linalg.qr(shaped(_member(fit, "gradient")), mode="r"))
    return inverse @ inverse.T


@builtin("vcov.nls(object, ...)")
def covariance(fit: List, _dots: Ignored = None) -> Any:
    """The covariance of the estimates, from the linear approximation at the fit."""
    names = names_attr(coefficients(fit))
    return matrix(_unscaled(fit) * deviance(fit) / freedom(fit), names, names)


@builtin("logLik.nls(object, REML = FALSE, ...)")
def likelihood(fit: List, restricted: bool, _dots: Ignored) -> Value:
    """The normal log likelihood."""
    if restricted:
        raise RError('cannot calculate REML log-likelihood for "nls" objects')
    weights, count = _weights(fit), observations(fit)
    value = (
        np.log(weights[weights > 0]).sum() - count * (np.log(math.tau * deviance(fit) / count) + 1)
    ) / 2
    return log_likelihood(value, 1 + length(coefficients(fit)), nall=count, nobs=count)


@builtin("summary.nls(object, correlation = FALSE, symbolic.cor = FALSE, ...)")
def summarise(fit: List, correlation: bool, symbolic: bool, _dots: Ignored) -> Value:
    """The estimates with their standard errors and t tests."""
    estimates, variances = coefficients(fit), covariance(fit)
    names = names_attr(estimates)
    table = reports.coefficient_table(
        as_doubles(estimates), np.sqrt(shaped(variances).diagonal()), names, freedom(fit)
    )
    fields = {
        "formula": formula(fit),
        "residuals": _member(fit, "resid"),
        "sigma": np.sqrt(np.divide(deviance(fit), freedom(fit))),
        "df": integer([length(estimates), freedom(fit)]),
        "cov.unscaled": matrix(_unscaled(fit), names, names),
        **{name: fit.get(name) for name in ("call", "convInfo", "control", "na.action")},
        "coefficients": table,
        "parameters": table,
    }
    if correlation:
        fields |= {"correlation": reports.correlations(variances), "symbolic.cor": symbolic}
    return record(fields, "summary.nls")


def _write_convergence(x: List, digits: int) -> None:
    outcome, write = x.get("convInfo"), current().write
    converged = as_flag(outcome.get("isConv"))
    if outcome.get("nEval") is not None:
        write(f'\nAlgorithm "port", convergence message: {as_string(outcome.get("stopMessage"))}\n')
        return
    if converged and not option("show.nls.convergence", True):
        return
    write(
        f"\nNumber of iterations {'to convergence' if converged else 'till stop'}: "
        f"{as_int(outcome.get('finIter'))} \n"
        f"Achieved convergence tolerance: {format_number(as_number(outcome.get('finTol')), digits)}\n"
    )
    if not converged:
        write(f"Reason stopped: {as_string(outcome.get('stopMessage'))}\n")


@builtin('print.nls(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_nls(x: List, digits: int | None = None, dots: LazyDots | None = None) -> Invisible:
    """Print the model, the estimates and how the search ended."""
    digits, weighted = digits or fewer_digits(3), " weighted" * bool(np.ptp(_weights(x)))
    current().write(
        f"Nonlinear regression model\n  model: {deparse(formula(x))}\n   data: {deparse(x.get('data'))}\n"
    )
    print_value(coefficients(x), dots, digits=digits)
    current().write(f"{weighted} residual sum-of-squares: {format_number(deviance(x), digits)}\n")
    _write_convergence(x, digits)
    write_omissions(x)
    return Invisible(x)


@builtin(
    """print.summary.nls(x, digits = max(3L, getOption("digits") - 3L), symbolic.cor = x$symbolic.cor,
    signif.stars = getOption("show.signif.stars"), ...)"""
)
def print_summary(
    x: List,
    digits: int | None = None,
    symbolic: Value = None,
    stars: Value = None,
    dots: LazyDots | None = None,
) -> Invisible:
    """Print the table of estimates."""
    digits, write = digits or fewer_digits(3), current().write
    write(f"\nFormula: {call_text(x.get('formula'))}\n\nParameters:\n")
    invoke(
        "printCoefmat",
        x.get("coefficients"),
        dots,
        digits=digits,
        signif_stars=option("show.signif.stars") if stars is None else stars,
    )
    spread = format_number(as_number(invoke("signif", x.get("sigma"), digits)))
    write(
        f"\nResidual standard error: {spread} on {as_integers(x.get('df'))[1]} degrees of freedom\n"
    )
    if length(x.get("correlation")) > 1:
        write("\nCorrelation of Parameter Estimates:\n")
        if as_flag(x.get("symbolic.cor") if symbolic is None else symbolic):
            print_value(invoke("symnum", x.get("correlation"), abbr_colnames=None))
        else:
            cells = shaped(
                invoke("format", invoke("round", x.get("correlation"), 2), nsmall=2, digits=digits)
            )
            names = as_strings(dimnames_of(x.get("correlation"))[0])
            print_value(
                matrix(
                    np.where(np.tri(len(cells), k=-1), cells, "")[1:, :-1], names[1:], names[:-1]
                ),
                quote=False,
            )
    _write_convergence(x, digits)
    write_omissions(x)
    write("\n")
    return Invisible(x)


@builtin("anova.nls(object, ...)")
def anova(fit: List, dots: Dots) -> Value:
    """Compare nested fits by F tests."""
    fits = [fit, *dots]
    if len(fits) < 2:
        raise RError('anova is only defined for sequences of "nls" objects')
    freedoms, squares = (
        np.array([as_number(invoke(name, each)) for each in fits])
        for name in ("df.residual", "deviance")
    )
    spent, saved = -np.diff(freedoms), -np.diff(squares)
    larger = np.arange(len(spent)) + (spent > 0)
    ratios = np.where(spent, saved / spent / (squares / freedoms)[larger], np.nan)
    changes = {
        "Df": spent,
        "Sum Sq": saved,
        "F value": ratios,
        "Pr(>F)": upper_tail("f", ratios, np.abs(spent), freedoms[larger]),
    }
    columns = {"Res.Df": freedoms, "Res.Sum Sq": squares} | {
        name: np.r_[np.nan, values] for name, values in changes.items()
    }
    models = "\n".join(
        f"Model {at}: {deparse(invoke('formula', each))}" for at, each in enumerate(fits, 1)
    )
    return reports.anova_table(
        columns, numbered(len(fits)), ["Analysis of Variance Table\n", models]
    )


def _profile(fit: List, at: int, cutoff: float) -> tuple[Array, Array]:
    """Signed roots of the F statistic as one parameter moves, and all the parameters there."""
    held, best = fit.get("m").get("formula").env, as_doubles(coefficients(fit))
    if length(held.get("lin")):
        unsupported('profiles of fits by algorithm = "plinear"')
    env = Environment(held.get("env").parent, dict(held.get("env").vars))
    model = Model(formula(fit), env, dict(held.get("templates").items()), _weights(fit))
    least, error, free = (
        deviance(fit),
        math.sqrt(shaped(covariance(fit))[at, at]),
        np.arange(len(best)) != at,
    )
    points, call = [(0.0, best)], fit.get("call")
    is_bounded = fit.get("message") is not None
    limits = (call.arg("lower"), call.arg("upper")) if is_bounded else (-np.inf, np.inf)
    bounds, settings = (
        bounds_of(limits[0], limits[1], len(best)),
        (fit.get("control"), as_flag(call.arg("trace"))),
    )
    for sign in (-1, 1):
        tau, previous, guess = 0.0, best, best + sign * cutoff / 5 * error * ~free
        for _ in range(100):
            if abs(guess[at] - best[at]) > 10 * cutoff * error:
                break
            guess = np.clip(guess, *bounds)
            state = model.at(guess, free if free.any() else slice(None))
            if free.any() and is_bounded:
                state = within_bounds(model, state, bounds, *settings, free)[0]
            elif free.any():
                state = gauss_newton(model, state, *settings, free)[0]
            reached = sign * math.sqrt(max(state.deviance / least - 1, 0) * freedom(fit))
            if abs(reached - tau) < 0.1:
                break
            guess = state.parameters + (state.parameters - previous) * cutoff / 5 / abs(
                reached - tau
            )
            points.append((tau := reached, previous := state.parameters))
            if abs(tau) > cutoff:
                break
    taus, values = zip(*sorted(points, key=lambda point: point[0]), strict=True)
    return np.array(taus), np.array(values)


@builtin("profile.nls(fitted, which = TRUE, alphamax = 0.01, ...)")
def profile(fit: List, chosen: Value, alpha: float, _dots: Unsupported) -> Value:
    """Refit with each parameter held at values on both sides of its estimate."""
    names, tables = names_attr(coefficients(fit)), {}
    cutoff = math.sqrt(as_number(invoke("qf", 1 - alpha, 1, freedom(fit))))
    places = extract(integer(np.arange(length(names)), names=names), [chosen])
    for name, at in zip(as_strings(names_attr(places)), as_integers(places).tolist(), strict=True):
        taus, values = _profile(fit, at, cutoff)
        tables[name] = data_frame({"tau": taus, "par.vals": matrix(values, None, names)})
    profiles = with_attr(record(tables, ["profile.nls", "profile"]), "original.fit", fit)
    return with_attr(profiles, "summary", invoke("summary", fit))


@builtin(
    "plot.profile.nls(x, conf = c(99, 95, 90, 80, 50) / 100, absVal = TRUE, ...)", visible=False
)
def plot_profiles(x: List, levels: Value, folded: bool, dots: LazyDots) -> None:
    """Plot each parameter's profile, with the cutoffs of the confidence levels."""
    df = as_integers(attr(x, "summary").get("df"))[1].item()
    cutoffs = np.sqrt(as_doubles(invoke("qf", levels, 1, df)))
    for name, table in x.items():
        places, taus = invoke("[", table.get("par.vals"), True, name), table.get("tau")
        curve = invoke("spline", places, taus, 101)
        heights = invoke("abs", curve.get("y")) if folded else curve.get("y")
        labels = {"xlab": name, "ylab": "|tau|" if folded else "tau"}
        invoke("plot", curve.get("x"), heights, dots, type="l", **labels)
        invoke("abline", h=cutoffs if folded else np.r_[cutoffs, -cutoffs], lty=2, col=6)


@builtin("confint.profile.nls(object, parm, level = 0.95, ...)")
def confint_of_profile(
    x: List, chosen: Value = True, level: float = 0.95, _dots: Ignored = None
) -> Value:
    """Confidence intervals from a profile."""
    tables = {
        name: (
            as_doubles(each.get("tau")),
            as_doubles(invoke("[", each.get("par.vals"), True, name)),
        )
        for name, each in extract(with_class(x), [chosen]).items()
    }
    return _limits(attr(x, "original.fit"), tables, level)


@builtin("confint.nls(object, parm, level = 0.95, ...)")
def confint(fit: List, chosen: Value = True, level: float = 0.95, _dots: Ignored = None) -> Value:
    """Confidence intervals from the profile of the sum of squares."""
    current().message("Waiting for profiling to be done...")
    estimates, tables = coefficients(fit), {}
    places = extract(integer(np.arange(length(estimates)), names=names_attr(estimates)), [chosen])
    cutoff = math.sqrt(as_number(invoke("qf", 1 - (1 - level) / 4, 1, freedom(fit))))
    for name, at in zip(as_strings(names_attr(places)), as_integers(places).tolist(), strict=True):
        taus, values = _profile(fit, at, cutoff)
        tables[name] = taus, values[:, at]
    return _limits(fit, tables, level)


def _limits(fit: List, profiles: dict[str, tuple[Array, Array]], level: float) -> Value:
    tails, limits = np.array([1 - level, 1 + level]) / 2, []
    wanted = as_doubles(invoke("qt", tails, freedom(fit)))
    for taus, x in profiles.values():
        grid = np.linspace(x[0], x[-1], 3 * len(x))
        curve = hermite(x, taus, spline_slopes(x, taus, "fmm"), grid)
        limits.append(np.interp(wanted, curve, grid, NA_REAL, NA_REAL))
    labels = [f"{format_number(round(100 * tail, 1))}%" for tail in tails.tolist()]
    return invoke("drop", matrix(np.array(limits), list(profiles), labels))
