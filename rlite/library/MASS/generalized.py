"""Additions to generalised linear models: effective doses, the gamma shape, log-linear models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    closure,
    current,
    invoke,
)
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.formulas import factor_codes, terms_of
from rlite.library.stats.models.frames import frame_of_call, variable_names
from rlite.library.stats.models.linear_methods import residual_df
from rlite.library.stats.p_values import upper_tail
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import call_text, formatted, write, write_call
from rlite.values import (
    MISSING,
    NA_REAL,
    Call,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    dim_of,
    double,
    integer,
    is_call_to,
    is_data_frame,
    is_numeric,
    length,
    make_call,
    matrix,
    names_attr,
    names_of,
    record,
    shaped,
    unsupported,
    warn,
    with_attrs,
    with_class,
)


@builtin("dose.p(obj, cf = 1:2, p = 0.5)", needs="inherits(obj, 'glm')")
def effective_dose(fit: List, pair: Value, shares: Value) -> Value:
    """The doses that give response rates `p`. `cf` picks the intercept and the slope."""
    level, slope = as_doubles(invoke("[", invoke("coef", fit), pair))
    doses = (as_doubles(invoke(fit.get("family").get("linkfun"), shares)) - level) / slope
    slopes = np.c_[np.ones(len(doses)), doses] / slope
    variances = (slopes @ shaped(invoke("[", invoke("vcov", fit), pair, pair)) * slopes).sum(1)
    names = [f"p = {text}:" for text in as_strings(invoke("format", shares))]
    notes = {"SE": matrix(np.sqrt(variances)[:, None], names), "p": shares}
    return with_class(double(doses, notes, names=names), "glm.dose")


@builtin("print.glm.dose(x, ...)")
def print_doses(x: Value, dots: LazyDots) -> Invisible:
    """Print the doses and their standard errors."""
    cells = np.c_[as_doubles(x), as_doubles(attr(x, "SE"))]
    print_value(matrix(cells, names_attr(x), ["Dose", "SE"]), dots)
    return Invisible(x)


@builtin("gamma.shape(object, it.lim = 10, eps.max = .Machine$double.eps^0.25, verbose = FALSE)")
def gamma_shape(
    fit: List, most: int = 10, tolerance: float = 2.0**-13, verbose: bool = False
) -> List:
    """The maximum-likelihood estimate of a gamma model's shape, by Newton's method."""
    ratios, w = numbers(fit, "y") / numbers(fit, "fitted.values"), numbers(fit, "prior.weights")
    mean = as_number(fit.get("deviance")) / residual_df(fit)
    shape = (6 + 2 * mean) / (mean * (6 + mean))
    for turn in range(1, most + 1):
        first, second = (as_doubles(invoke(name, w * shape)) for name in ("digamma", "trigamma"))
        information = w @ (w * second - 1 / shape)
        shape += (step := w @ (1 - ratios + np.log(ratios * w * shape) - first) / information)
        if verbose:
            current().message(f"Iter. {turn} Alpha: {formatted(shape)}")
        if abs(step) <= tolerance:
            break
    else:
        warn("iteration limit reached")
    return record({"alpha": shape, "SE": information**-0.5}, "gamma.shape")


@builtin("gamma.dispersion(object)")
def gamma_dispersion(fit: List) -> float:
    """The maximum-likelihood estimate of a gamma model's dispersion."""
    return 1 / as_number(gamma_shape(fit).get("alpha"))


@builtin("print.gamma.shape(x, ...)")
def print_shape(x: List, dots: LazyDots) -> Invisible:
    """Print the shape and its standard error."""
    print_value(matrix(as_doubles(x)[:, None], ["Alpha:", "SE:"], [""]), dots)
    return Invisible(x)


def _cells(frame: List) -> tuple[Value, Value]:
    """The counts as a table with a cell for each row of the frame, and which of its cells have a row."""
    (_, counts), *factors = frame.items()
    axes = dict(factors)
    repeats = invoke(
        "ave", invoke("seq_along", counts), *axes.values(), FUN=closure("function(x) seq_along(x)")
    )
    if as_doubles(repeats).max(initial=0) > 1:
        axes[".Within."] = repeats
    totals = invoke("tapply", counts, record(axes), "sum", default=0)
    return invoke("as.table", totals), invoke("table", record(axes))


def _named_axes(side: Any) -> Value:
    """A table's dimensions may be given by number; a power stays a number."""
    if isinstance(side, Call):
        count = 1 if is_call_to(side, "^") else len(side.args)
        return Call(side.fn, [*map(_named_axes, side.args[:count]), *side.args[count:]])
    return Symbol(f".v{as_int(side)}") if is_numeric(side) else side


@builtin("loglm(formula, data, subset, na.action, fitted = FALSE, param = TRUE)")
def log_linear(
    context: Context,
    formula: Call,
    data: Value = None,
    subset: Promise | None = None,
    na_action: Value = MISSING,
    with_fitted: bool = False,
    with_effects: bool = True,
) -> Value:
    """Fit a log-linear model to a table, or to a data frame with counts on the formula's left."""
    if data is not None and "." in as_strings(invoke("all.vars", formula)):
        frame = data if is_data_frame(data) else invoke("expand.grid", attr(data, "dimnames"))
        formula = invoke("formula", invoke("terms", formula, data=frame))
    right, present = make_call("~", _named_axes(formula.args[-1])), None
    variables = variable_names(attr(terms := terms_of(right), "variables"))
    if attr(terms, "offset") is not None:
        unsupported("an offset in loglm(); use glm() with family = poisson")
    if data is None or is_data_frame(data):
        crossed = with_attrs(
            invoke("reformulate", invoke("all.vars", right), formula.args[0]), attrs_of(formula)
        )
        data, present = _cells(frame_of_call(context, crossed, data, na_action, drop_unused=False))
    elif subset is not None:
        unsupported("'subset' with a table")
    known = {f".v{at}": at for at in range(1, len(dim_of(data) or ()) + 1)}
    known |= {name: at for at, name in enumerate(names_of(attr(data, "dimnames")) or (), 1)}
    if unknown := [name for name in variables if name not in known]:
        raise RError(f"variable(s) {', '.join(unknown)} not found")
    places = np.array([known[name] for name in variables])
    members = [frozenset(places[codes > 0].tolist()) for codes in factor_codes(terms).T]
    margins = [integer(sorted(own)) for own in members if not any(own < other for other in members)]
    absent = 0 if present is None else int((as_doubles(present) == 0).sum())
    settings = {"start": present, "param": False} if absent else {"param": with_effects}
    fit = invoke(
        "loglin", data, List(margins), fit=with_fitted or absent > 0, print=False, **settings
    )
    fields = {"fitted" if name == "fit" else name: value for name, value in fit.items()}
    if absent:
        seen, expected = (
            as_doubles(each)[as_doubles(present) > 0] for each in (data, fit.get("fit"))
        )
        pearson = float(np.nansum((seen - expected) ** 2 / expected))
        fields |= {"pearson": pearson, "df": as_number(fit.get("df")) - absent}
    fields |= {"call": context.matched_call(), "formula": formula}
    fields |= {"frequencies": data} if with_fitted else {}
    fields |= {
        "deviance": fit.get("lrt"),
        "nobs": length(data),
        "terms": terms_of(Call(formula.fn, [*formula.args[:-1], *right.args], attrs=formula.attrs)),
    }
    return record(fields, "loglm")


def _refitted(context: Context, fit: List, needed: str, setting: str, what: str) -> List:
    if fit.get(needed) is not None:
        return fit
    current().write(f"Re-fitting to {what}\n")
    call = invoke("update", fit, evaluate=False, **{setting: True})
    return invoke("eval", call, context.env)


@builtin("print.loglm(x, ...)")
def print_log_linear(x: List, _dots: Ignored) -> Invisible:
    """Print the tests of fit."""
    write_call(x, after="\n\nStatistics:\n")
    print_value(_tests_of_fit(x))
    return Invisible(x)


def _tests_of_fit(x: List) -> Value:
    statistics, df = np.r_[numbers(x, "lrt"), numbers(x, "pearson")], as_number(x.get("df"))
    p_values = 1 - as_doubles(invoke("pchisq", statistics, df)) if df else np.ones(2)
    cells = np.c_[statistics, [df, df], p_values]
    return matrix(cells, ["Likelihood Ratio", "Pearson"], ["X^2", "df", "P(> X^2)"])


@builtin("summary.loglm(object, fitted = FALSE, ...)")
def summarise_log_linear(fit: List, _fitted: Unsupported, _dots: Ignored) -> Value:
    """The model's terms and its tests of fit."""
    formula = invoke("unclass", fit.get("terms"))
    return record({"formula": formula, "tests": _tests_of_fit(fit), "oe": None}, "summary.loglm")


@builtin("print.summary.loglm(x, ...)")
def print_log_linear_summary(x: List, _dots: Ignored) -> Invisible:
    """Print the model's terms and its tests of fit."""
    write("Formula:\n")
    print_value(x.get("formula"))
    write("\nStatistics:\n")
    print_value(x.get("tests"))
    return Invisible(x)


@builtin("extractAIC.loglm(fit, scale, k = 2, ...)")
def log_linear_criterion(
    fit: List, _scale: Ignored = None, penalty: float = 2, _dots: Ignored = None
) -> Value:
    """The number of parameters, and the deviance plus `k` for each."""
    count = as_number(fit.get("nobs")) - as_number(fit.get("df"))
    return box(np.array([count, as_number(fit.get("deviance")) + penalty * count]))


@builtin("coef.loglm(object, ...)")
def log_linear_effects(context: Context, fit: List, _dots: Ignored) -> Value:
    """The effects of each term, which sum to zero."""
    return _refitted(context, fit, "param", "param", "calculate missing coefficients").get("param")


@builtin("fitted.loglm(object, ...)")
def expected_counts(context: Context, fit: List, _dots: Ignored = None) -> Value:
    """The expected counts."""
    fit = _refitted(context, fit, "fitted", "fitted", "get fitted values")
    shape = {name: attr(fit.get("fitted"), name) for name in ("dim", "dimnames")}
    return with_attrs(fit.get("fitted"), shape)


@builtin('residuals.loglm(object, type = c("deviance", "pearson", "response"), ...)')
def count_residuals(context: Context, fit: List, kind: Choice, _dots: Ignored) -> Value:
    """The residual of each cell."""
    fit = _refitted(context, fit, "fitted", "fitted", "get frequencies and fitted values")
    y, mu = numbers(fit, "frequencies"), numbers(fit, "fitted")
    values = (y - mu) / (np.sqrt(mu) if kind == "pearson" else 1)
    if kind == "deviance":
        values = np.sign(values) * np.sqrt(2 * np.abs(y * np.log((y + (y == 0)) / mu) - values))
    return double(values, attrs_of(expected_counts(context, fit)))


@builtin("anova.loglm(object, ...)")
def compare_log_linear(fit: List, dots: Dots) -> Value:
    """Compare nested log-linear models with each other and with the saturated one."""
    if not len(dots):
        return fit
    fits = sorted([fit, *dots], key=lambda each: -as_number(each.get("df")))
    deviances, df = (
        np.array([*(as_number(f.get(name)) for f in fits), 0]) for name in ("lrt", "df")
    )
    falls, spent = -np.diff(deviances), -np.diff(df)
    changes = np.c_[falls, spent, upper_tail("chisq", falls, spent)]
    table = matrix(
        np.c_[deviances, df, np.r_[[[NA_REAL] * 3], changes]],
        [*(f"Model {at + 1}" for at in range(len(fits))), "Saturated"],
        ["Deviance", "df", "Delta(Dev)", "Delta(df)", "P(> Delta(Dev)"],
    )
    formulas = character([call_text(with_attrs(each.get("formula"), None)) for each in fits])
    return invoke("structure", table, formulae=formulas, **{"class": "anova.loglm"})


@builtin("print.anova.loglm(x, ...)")
def print_comparison(x: Value, _dots: Ignored) -> Invisible:
    """Print the models and their tests."""
    write("LR tests for hierarchical log-linear models\n\n")
    for at, text in enumerate(as_strings(attr(x, "formulae")), 1):
        write(f"Model {at}:\n {text} \n")
    write("\n")
    cells = with_attrs(x, {name: attr(x, name) for name in ("dim", "dimnames")})
    rounded = invoke("round", invoke("[", cells, True, 5), 5)
    print_value(invoke("[<-", cells, True, 5, value=rounded), na_print="")
    return Invisible(x)
