"""Tables of coefficients, and of functions of them."""

from __future__ import annotations

import re

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    evaluate,
    invoke,
)
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.generics import interval_labels
from rlite.library.stats.models.wald import Estimates, fixed_effects
from rlite.library.stats.p_values import two_sided
from rlite.syntax import deparse, parse_one
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    NA_REAL,
    Array,
    Environment,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    attrs_of,
    data_frame,
    double,
    inherits,
    is_numeric,
    kept_attrs,
    matrix,
    names_attr,
    names_of,
    option,
    record,
    shaped,
    unsupported,
    with_attrs,
)


def _broken(text: str, width: int) -> list[str]:
    """Lines that end after a blank or a comma outside quotes; all but the first are indented."""
    lines = [""]
    for piece in re.findall(r'(?:"[^"]*"|[^ ,])*[ ,]?', text):
        if lines[-1] and len(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return [lines[0], *(f"  {line}" for line in lines[1:])]


@builtin("matchCoefs(model, pattern, ...)")
def match_coefficients(fit: Value, pattern: str, _dots: Ignored) -> Value:
    """The names of the coefficients that match a regular expression, for `linearHypothesis`."""
    return invoke("grep", pattern, names_attr(fixed_effects(fit)), value=True)


@builtin(
    "Confint(object, estimate = TRUE, level = 0.95, vcov. = NULL, exponentiate = FALSE, type = 'bca', "
    "parm = TRUE)"
)
def intervals(
    context: Context,
    fit: Value,
    estimate: bool,
    level: float,
    covariance: Value,
    exponentiate: bool,
    kind: str,
    chosen: Value,
) -> Value:
    """Confidence intervals beside the estimates; Wald's if `vcov.` is given. `type` is for `Boot`."""
    if isinstance(fit, List) and inherits(fit, "boot"):
        found = invoke("confint", fit, chosen, level=level, type=kind)
        table = (
            invoke("cbind", Dots([invoke("[", fit.get("t0"), chosen), found], ("Estimate", None)))
            if estimate
            else found
        )
        table = with_attrs(table, {**attrs_of(table), **(kept_attrs(found, "type", "class") or {})})
        return invoke("exp", table) if exponentiate else table
    if covariance is None:
        table = invoke("suppressMessages", invoke("confint", fit, level=level))
    else:
        write(f"Standard errors computed by {context.label('vcov.')} \n")
        table = invoke("lmtest::coefci", fit, level=level, vcov_=covariance)
    if estimate:
        table = invoke("cbind", table, Estimate=invoke("coef", fit))
        table = invoke("[", table, True, np.r_[3, 1, 2], drop=False)
    if chosen is not True:
        table = invoke("[", table, chosen, True, drop=False)
    if exponentiate:
        write("\nExponentiated Coefficients and Confidence Bounds\n")
    return invoke("exp", table) if exponentiate else table


@builtin(
    """deltaMethod(object, g., vcov. = NULL, parameterNames = NULL, func = g., constants = NULL,
    level = 0.95, rhs = NULL)"""
)
def delta_method(
    context: Context,
    fit: Value,
    text: str,
    covariance: Value,
    names: Value,
    label: str,
    constants: List,
    level: float,
    target: float | None,
) -> Value:
    """Estimate a function of the coefficients, written as text, with its approximate standard error.

    > round(car::deltaMethod(lm(mpg ~ wt + hp, mtcars), "wt / hp")$SE, 2)
    [1] 50.1
    """
    if is_numeric(fit):
        fit = record({"coefficients": fit})
    estimates = Estimates.of(fit, covariance)
    known = [
        re.sub(r"^\(Intercept\)$", "Intercept", name)
        for name in as_strings(names) or estimates.names
    ]
    values = dict(zip(known, estimates.values.tolist(), strict=True))
    env, expr = Environment(context.env, dict(constants.items()) | values), parse_one(text)
    estimate = as_number(evaluate(expr, env))
    slopes = np.array([as_number(evaluate(invoke("D", expr, name), env)) for name in known])
    error = np.sqrt(slopes @ estimates.covariance @ slopes)
    limits = estimate + error * as_doubles(invoke("qnorm", np.r_[1 - level, 1 + level] / 2))
    cells = {"Estimate": estimate, "SE": error}
    cells |= dict(zip(interval_labels(level), limits, strict=True))
    if target is not None:
        z = (estimate - target) / error
        cells |= {"Hypothesis": target, "z value": z, "Pr(>|z|)": two_sided(z, None)[0]}
    label = deparse(expr) if label == text else label
    columns = {name: np.r_[cell] for name, cell in cells.items()}
    return data_frame(
        columns, [label.replace("(Intercept)", "Intercept")], ("deltaMethod", "data.frame")
    )


@builtin("print.deltaMethod(x, ...)")
def print_delta_method(x: List, dots: LazyDots) -> Invisible:
    """Print the estimate and its interval."""
    tested = {"cs_ind": np.arange(1, 6), "tst_ind": 6} if len(x) > 6 else {}
    invoke("printCoefmat", x, dots, **tested)
    return Invisible(x)


def _test_texts(kind: str, cells: Array) -> Array:
    known, texts = ~np.isnan(cells), np.full(cells.shape, "", object)
    values = cells[known]
    shown = (
        invoke("format", values.round(2))
        if kind == "z"
        else invoke("format.pval", values, digits=2)
    )
    texts[known] = as_strings(shown)
    return texts


@builtin(
    "compareCoefs(..., se = TRUE, zvals = FALSE, pvals = FALSE, print = TRUE, digits = 3, vcov. = NULL)"
)
def compare_coefficients(
    context: Context,
    fits: Dots,
    with_errors: bool,
    with_z: bool,
    with_p: bool,
    show: bool,
    digits: int,
    covariances: Value,
) -> Value | Invisible:
    """Set the coefficients of several fits side by side."""
    if not len(fits):
        raise RError("no models to compare")
    names = list(dict.fromkeys(name for fit in fits for name in names_of(fixed_effects(fit)) or ()))
    cells = np.full((len(names), len(fits), 2), NA_REAL)
    given = covariances.data if isinstance(covariances, List) else [covariances] * len(fits)
    if len(given) != len(fits):
        raise RError("number of entries in 'vcov.' not equal to number of models")
    for at, estimates in enumerate(map(Estimates.of, fits, given)):
        rows = [names.index(name) for name in estimates.names]
        cells[rows, at] = np.c_[estimates.values, np.sqrt(estimates.covariance.diagonal())]
    ratios = cells[..., 0] / cells[..., 1]
    tests = {"z": ratios} if with_z else {}
    tests |= {"Pr(>|z|)": two_sided(ratios.ravel(), None).reshape(ratios.shape)} if with_p else {}
    cells, numbers = cells[..., : 1 + with_errors], range(1, len(fits) + 1)
    kinds = [*("Model", "SE")[: 1 + with_errors], *tests]
    headings = [f"{kind} {at}" for at in numbers for kind in kinds]
    table = matrix(np.dstack([cells, *tests.values()]).reshape(len(names), -1), names, headings)
    if not show:
        return table
    calls = [
        line
        for at, fit in enumerate(fits, 1)
        for line in _broken(
            f"{at}: " * (len(fits) > 1) + re.sub(r"\n *", "", call_text(invoke("getCall", fit))),
            as_int(option("width")) - 4,
        )
    ]
    if covariances is not None:
        write(f"Standard errors computed by {context.label('vcov.')}")
    write("Calls:\n" + "\n".join(calls) + "\n\n")
    texts, labels = [], []
    test_texts = [_test_texts(kind, values) for kind, values in tests.items()]
    for row, (name, block) in enumerate(zip(names, cells, strict=True)):
        shown = np.array(as_strings(invoke("format", block.ravel(), digits=digits)), object)
        texts += np.where(np.isnan(block), "", shown.reshape(block.shape)).T.tolist()
        for at, fit in enumerate(fits):
            if np.isnan(block[at, 0]) and name in (names_of(fixed_effects(fit)) or ()):
                texts[-block.shape[1]][at] = "aliased"
        texts += [each[row].tolist() for each in test_texts]
        texts += [[""] * len(fits)] * (len(kinds) > 1)
        labels += [name, *kinds[1:], ""] if len(kinds) > 1 else [name]
    models = [f"Model {at}" for at in numbers]
    print_value(matrix(np.array(texts, object), labels, models), quote=False, right=True)
    return Invisible(table)


@builtin(
    """Predict(object, newdata = NULL, se.fit = FALSE, interval = c("none", "confidence", "prediction"),
    level = 0.95, vcov. = NULL)""",
    needs="inherits(object, 'lm')",
)
def predict(
    fit: List, data: Value, with_errors: bool, interval: Choice, level: float, covariance: Value
) -> Value:
    """As `predict` for a linear fit, with standard errors from the covariance `vcov.`."""
    if covariance is None:
        return invoke("predict", fit, data, se_fit=with_errors, interval=interval, level=level)
    if inherits(fit, "glm", "mlm") or (interval == "prediction" and fit.get("weights") is not None):
        unsupported("'vcov.' for this fit")
    estimates, terms = Estimates.of(fit, covariance), invoke("delete.response", fit.get("terms"))
    x = shaped(
        invoke("model.matrix", fit)
        if data is None
        else invoke("model.matrix", terms, data, fit.get("contrasts"), xlev=fit.get("xlevels"))
    )[:, estimates.known]
    result, variances = (
        invoke("predict", fit, data),
        np.einsum("ij,ij->i", x @ estimates.covariance, x),
    )
    names, df, sigma = names_of(result), fit.get("df.residual"), as_number(invoke("sigma", fit))
    if interval != "none":
        reach = np.sqrt(variances + sigma**2 * (interval == "prediction")) * as_number(
            invoke("qt", (1 + level) / 2, df)
        )
        result = matrix(
            as_doubles(result)[:, None] + np.outer(reach, [0, -1, 1]), names, ["fit", "lwr", "upr"]
        )
    errors = double(np.sqrt(variances), names=names)
    return (
        record({"fit": result, "se.fit": errors, "df": df, "residual.scale": sigma})
        if with_errors
        else result
    )
