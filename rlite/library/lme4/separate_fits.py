"""`lmList`: the same regression, fitted within each group."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    closure,
    evaluate,
    invoke,
)
from rlite.library.stats.models.formulas import environment_of
from rlite.library.stats.models.reports import coefficient_table
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    MISSING,
    Array,
    Call,
    Environment,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    dimnames_of,
    double,
    is_call_to,
    is_data_frame,
    matrix,
    names_attr,
    record,
    shaped,
    with_class,
)


@builtin("lmList(formula, data, family, subset, weights, na.action, offset, pool)")
def separate_fits(
    context: Context,
    formula: Any,
    data: List,
    family: Value = None,
    _subset: Promise | None = None,
    _weights: Unsupported = None,
    na_action: Value = MISSING,
    _offset: Unsupported = None,
    pool: bool | None = None,
) -> Value:
    """Fit `y ~ x | g` by `lm` (or `glm`, given a `family`) in each group.

    With `pool`, the groups share one error variance.
    """
    if not (
        is_data_frame(data)
        and is_call_to(formula, "~")
        and len(formula.args) == 2
        and is_call_to(formula.args[1], "|")
    ):
        raise RError("'formula' must be of the form y ~ x | g, and 'data' a data frame")
    (right, group), env = formula.args[1].args, environment_of(formula)
    if context.expr("subset") is not None:
        data = invoke(
            "[",
            data,
            invoke("which", evaluate(context.expr("subset"), Environment(env, dict(data.items())))),
            MISSING,
        )
    parts = invoke("split", data, evaluate(group, Environment(env, dict(data.items()))), drop=True)
    model = Call(formula.fn, (formula.args[0], right), None, formula.attrs)
    more = ({} if family is None else {"family": family}) | (
        {} if na_action is MISSING else {"na_action": na_action}
    )
    fits = [
        invoke("lm" if family is None else "glm", model, data=part, **more) for part in parts.data
    ]
    marks = {"call": context.matched_call(), "pool": box(family is None if pool is None else pool)}
    return List(fits, {"names": names_attr(parts), "class": character(["lmList4"])} | marks)


def _estimates(x: Value) -> tuple[list[str], Array]:
    fits = fit_of_class(x, "lmList4").data
    names = invoke(
        "unique", invoke("unlist", List([names_attr(fit.get("coefficients")) for fit in fits]))
    )
    return as_strings(names), np.array(
        [as_doubles(invoke("[", fit.get("coefficients"), names)) for fit in fits]
    )


def _pooled(x: Value) -> tuple[float, int]:
    fits = fit_of_class(x, "lmList4").data
    df = sum(as_int(fit.get("df.residual")) for fit in fits)
    return float(
        np.sqrt(np.divide(sum(as_number(invoke("deviance", fit)) for fit in fits), df))
    ), df


@builtin("coef.lmList4(object, ...)")
def separate_coefficients(x: Value, _dots: Ignored = None) -> Value:
    """Give a row of coefficients for each group."""
    names, table = _estimates(x)
    return data_frame(dict(zip(names, table.T.copy(), strict=True)), names_attr(x))


@builtin("fixef.lmList4(object, ...)")
def mean_coefficients(x: Value, _dots: Ignored) -> Value:
    """Give the mean of the groups' coefficients."""
    return invoke("colMeans", separate_coefficients(x), na_rm=True)


@builtin("sigma.lmList4(object, ...)")
def pooled_sigma(x: Value, _dots: Ignored) -> Value:
    """Give the residual standard deviation, pooled over the groups."""
    return _pooled(x)[0]


@builtin("getCall.lmList4(x, ...)")
def separate_call(x: Value, _dots: Ignored) -> Value:
    """Give the call."""
    return attr(x, "call")


@builtin("print.lmList4(x, ...)", visible=False)
def print_separate_fits(x: Value, _dots: Unsupported) -> Value:
    """Print each group's coefficients."""
    table = separate_coefficients(x)
    invoke("cat", "Call:", character(call_text(attr(x, "call")).split("\n")), "\n")
    write("Coefficients:\n")
    invoke("print", table)
    if as_flag(attr(x, "pool")):
        (sigma, df), rows = (
            _pooled(x),
            sum(len(fit.get("residuals")) for fit in fit_of_class(x, "lmList4").data),
        )
        write(
            f"\nDegrees of freedom: {rows} total; {df} residual\n"
            f"Residual standard error: {formatted(sigma)}\n"
        )
    return x


def _by_coefficient(x: Value, tables: list[Value], classes: list[str]) -> Value:
    """Groups by statistics by coefficients."""
    names, labels = _estimates(x)[0], dimnames_of(tables[0])[1]
    rows = [
        invoke(
            "[", each, invoke("match", character(names), dimnames_of(each)[0]), MISSING, drop=False
        )
        for each in tables
    ]
    whole = np.array([shaped(each) for each in rows]).swapaxes(1, 2)
    return with_class(
        double(whole.ravel("F"), array_attrs(whole.shape, (names_attr(x), labels, names))), *classes
    )


@builtin("confint.lmList4(object, parm, level = 0.95, pool = NULL, ...)")
def separate_intervals(
    x: Value,
    _chosen: Unsupported = None,
    level: float = 0.95,
    _pool: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Give each group's own confidence intervals."""
    tables = [invoke("confint", fit, level=level) for fit in fit_of_class(x, "lmList4").data]
    return _by_coefficient(x, tables, ["lmList4.confint"])


@builtin("print.lmList4.confint(x, ...)", visible=False)
def print_separate_intervals(x: Value, dots: LazyDots) -> Value:
    """Print each group's confidence intervals."""
    write('An object of class "lmList4.confint"\n')
    invoke("print", with_class(x), dots)
    return x


@builtin("plot.lmList4.confint(x, ...)")
def plot_separate_intervals(x: Value, dots: Dots) -> Value:
    """Plot each group's confidence intervals, in a panel for each coefficient."""
    source = """function(x, ...) {
        ends <- as.data.frame.table(unclass(x))
        lattice::xyplot(Var1 ~ Freq | Var3, ends, groups = Var1, ..., type = "b", pch = "|", col = 1,
            scales = list(x = list(relation = "free")), xlab = NULL, ylab = NULL)
    }"""
    return invoke(closure(source), x, dots)


@builtin("summary.lmList4(object, pool = attr(object, 'pool'), ...)")
def summarise_separate_fits(x: Value, pool: bool, _dots: Ignored) -> Value:
    """Test each group's coefficients, with the pooled error variance if `pool`."""
    (sigma, df), tables = _pooled(x), []
    for fit in fit_of_class(x, "lmList4").data:
        report = invoke("summary", fit)
        table = report.get("coefficients")
        if pool:
            errors = sigma * np.sqrt(np.diag(shaped(report.get("cov.unscaled"))))
            table = coefficient_table(shaped(table)[:, 0], errors, dimnames_of(table)[0], df)
        tables.append(table)
    fields = {"call": attr(x, "call"), "coefficients": _by_coefficient(x, tables, []), "pool": pool}
    return record(fields | {"RSE": sigma, "df.residual": df}, "summary.lmList4")


@builtin("print.summary.lmList4(x, ...)", visible=False)
def print_separate_summary(x: Value, dots: Dots) -> Value:
    """Print a table of the groups for each coefficient."""
    report = fit_of_class(x, "summary.lmList4")
    call, table = report.get("call"), report.get("coefficients")
    write(
        f"Call:\n  Model: {call_text(call.arg('formula'))} \n"
        f"   Data: {call_text(call.arg('data'))} \n\nCoefficients:\n"
    )
    for at, name in enumerate(as_strings(dimnames_of(table)[2])):
        write(f"   {name} \n")
        invoke("print", matrix(shaped(table)[:, :, at], *dimnames_of(table)[:2]), dots)
    if as_flag(report.get("pool")):
        write(
            f"\nResidual standard error: {formatted(report.get('RSE'))} "
            f"on {as_int(report.get('df.residual'))} degrees of freedom\n"
        )
    write("\n")
    return x
