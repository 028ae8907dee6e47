"""olsrr's checks of one regression: collinearity, equal variances, normality and fit."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, Ignored, Invisible, builtin, invoke, labelled
from rlite.library.base.display.printer import print_value
from rlite.library.olsrr.measures import linear_model
from rlite.library.olsrr.reports import Column, fixed, table_lines
from rlite.library.stats.models.anova import response_label
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.linear_methods import residual_df
from rlite.library.stats.p_values import upper_tail
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    character,
    data_frame,
    double,
    record,
    row_labels,
    shaped,
)


def _predictors(model: Value) -> tuple[Array, list[str]]:
    design = design_of_fit(linear_model(model))
    kept = design.assign.data > 0
    return design.columns.matrix()[:, kept], design.names.data[kept].tolist()


def _write_lines(*lines: str) -> None:
    write("".join(f"{line}\n" for line in lines))


@builtin("ols_vif_tol(model)")
def inflation(model: Value) -> Value:
    """Each predictor's tolerance and variance inflation factor."""
    x, names = _predictors(model)
    factors = np.linalg.inv(np.atleast_2d(np.corrcoef(x.T))).diagonal().copy()
    return data_frame({"Variables": character(names), "Tolerance": 1 / factors, "VIF": factors})


@builtin("ols_eigen_cindex(model)")
def condition_indices(model: Value) -> Value:
    """Belsley's condition indices, with each one's share of each coefficient's variance."""
    x, names = _predictors(model)
    x = np.c_[np.ones(len(x)), x]
    _, lengths, axes = np.linalg.svd(x / np.linalg.norm(x, axis=0), full_matrices=False)
    shares = (axes / lengths[:, None]) ** 2
    columns = dict(zip(["intercept", *names], (shares / shares.sum(0)).T.copy(), strict=True))
    return data_frame({"Eigenvalue": lengths**2, "Condition Index": lengths[0] / lengths} | columns)


@builtin("ols_coll_diag(model)")
def collinearity(model: Value) -> Value:
    """The results of `ols_vif_tol` and `ols_eigen_cindex`."""
    return record(
        {"vif_t": inflation(model), "eig_cindex": condition_indices(model)}, "ols_coll_diag"
    )


@builtin("print.ols_coll_diag(x, ...)")
def print_collinearity(x: List, _dots: Ignored) -> Invisible:
    """Print both tables."""
    _write_lines(title := "Tolerance and Variance Inflation Factor", "-" * len(title))
    print_value(x.get("vif_t"))
    _write_lines("", "", title := "Eigenvalue and Condition Index", "-" * len(title))
    print_value(x.get("eig_cindex"))
    return Invisible(x)


@builtin("ols_correlations(model)")
def correlations(model: List) -> Value:
    """The response's plain, partial and semi-partial correlations with each predictor."""
    (x, names), summary = _predictors(model), invoke("summary", model)
    y, t = (
        as_doubles(invoke("model.frame", model).data[0]),
        shaped(summary.get("coefficients"))[-len(names) :, 2],
    )
    columns = {
        "Zero-order": np.corrcoef(y, x.T)[0, 1:].copy(),
        "Partial": t / np.sqrt(t**2 + residual_df(model)),
        "Part": t * np.sqrt((1 - as_number(summary.get("r.squared"))) / residual_df(model)),
    }
    return data_frame(columns, names, ("ols_correlations", "data.frame"))


@builtin("print.ols_correlations(x, ...)")
def print_correlations(x: List, _dots: Ignored) -> Invisible:
    """Print the table."""
    names, cells = as_strings(row_labels(x)), [fixed(as_doubles(each), 3) for each in x.data]
    first, last = max(map(len, ["Variable", *names])), max(map(len, cells[2]))
    rows = [
        f"{name:<{first}}    {plain:>10}    {partial:>7}    {part:>{last}}"
        for name, plain, partial, part in zip(names, *cells, strict=True)
    ]
    heading = f"{'Variable':<{first}}    Zero Order    Partial    {'Part':^{last}}"
    rule = "-" * len(rows[0])
    _write_lines(f"{'Correlations':^{len(rule)}}", rule, heading, rule, *rows, rule)
    return Invisible(x)


def _variance_regression(
    model: List, on_predictors: bool, chosen: Value = None
) -> tuple[Any, Any, int, int, str]:
    """The explained and total squares of the scaled squared residuals, both df, and the regressors."""
    x, names = _predictors(model)
    if chosen is not None:
        if strangers := set(as_strings(chosen)) - set(names):
            raise RError(f"{', '.join(map(str, strangers))} is not a predictor of the model")
        x, names = x[:, [names.index(name) for name in as_strings(chosen)]], as_strings(chosen)
    elif not on_predictors:
        x, names = numbers(model, "fitted.values"), [f"fitted values of {response_label(model)}"]
    y = (squares := numbers(model, "residuals") ** 2) / squares.mean()
    effects = least_squares(Design(len(y), [(), (x,)]), y).effects[1:, 0]
    return (
        effects @ effects,
        len(y) * y.var(),
        len(effects),
        len(y) - len(effects) - 1,
        " ".join(names),
    )


def _variance_test(
    title: str, preamble: list[str], results: dict[str, float], **fields: Value
) -> Value:
    width, texts = max(map(len, results)), [formatted(value) for value in results.values()]
    rows = [f"{name:<{width}}   =    {text}" for name, text in zip(results, texts, strict=True)]
    rule = "-" * max(map(len, rows))
    return _test_report(
        title, preamble, [f"{'Test Summary':^{len(rule) - 2}}", rule, *rows], **fields
    )


def _test_report(title: str, preamble: list[str], table: list[str], **fields: Any) -> Value:
    lines = [title, "-" * len(title), *preamble, "", *table]
    return record(
        {**fields, "report": character(["", *(f" {line}" for line in lines)])}, "ols_test"
    )


def _homogeneity(variables: str) -> list[str]:
    hypotheses = ["Ho: Variance is homogenous", "Ha: Variance is not homogenous"]
    return [*hypotheses, "", f"Variables: {variables}"]


_ADJUSTMENTS = {
    "none": "Unadjusted",
    "bonferroni": "Bonferroni",
    "sidak": "Sidak",
    "holm": "Holm's",
}


def _each_predictor(
    model: List, names: list[str], joint: tuple[float, int, float], adjustment: str
) -> tuple[list[str], Array, Array]:
    """The table of a test for each predictor and of the joint one, with the statistics and p-values."""
    statistics = np.array([_variance_regression(model, True, name)[0] / 2 for name in names])
    p = upper_tail("chisq", statistics, 1)
    factors = len(p) - np.argsort(np.argsort(p)) if adjustment == "holm" else len(p)
    p = {"none": p, "sidak": 1 - (1 - p) ** len(p)}.get(adjustment, np.minimum(p * factors, 1))
    statistics, p = np.r_[statistics, joint[0]], np.r_[p, joint[2]]
    heading, *rows = table_lines(
        [
            Column("Variable", [*names, "simultaneous "], "<", "<"),
            Column("chi2", as_strings(invoke("format", statistics)), "^"),
            Column("df", ["1"] * len(names) + [str(joint[1])]),
            Column("p", as_strings(invoke("format", p)), "^"),
        ]
    )
    rule = "-" * len(heading)
    title = f"Test Summary ({_ADJUSTMENTS[adjustment]} p values)"
    *own, last = (f" {row}" for row in rows)
    return (
        [f"{title:^{len(rule) + 2}}", rule, f" {heading}", rule, *own, rule, last, rule],
        statistics,
        p,
    )


@builtin(
    """ols_test_breusch_pagan(model, fitted.values = TRUE, rhs = FALSE, multiple = FALSE,
    p.adj = c("none", "bonferroni", "sidak", "holm"), vars = NULL)"""
)
def breusch_pagan(
    model: List, fitted: bool, rhs: bool, multiple: bool, adjustment: Choice, chosen: Value
) -> Value:
    """Test whether the error variance changes with the fitted values, or with `rhs` the predictors.

    `vars` names some predictors. `multiple` also tests each alone, with p-values adjusted by `p.adj`.
    """
    explained, _, df, _, variables = _variance_regression(model, rhs or not fitted, chosen)
    p = upper_tail("chisq", statistic := explained / 2, df)[0]
    data = [f"Response : {response_label(model)}", f"Variables: {variables}"]
    width = max(map(len, data))
    preamble = ["Ho: the variance is constant", "Ha: the variance is not constant", ""]
    preamble += [f"{'Data':^{width - 2}}", "-" * width, *data]
    title = "Breusch Pagan Test for Heteroskedasticity"
    if multiple and df > 1:
        names = as_strings(chosen) or _predictors(model)[1]
        table, statistics, each = _each_predictor(model, names, (statistic, df, p), adjustment)
        return _test_report(title, preamble, table, bp=statistics, p=each)
    results = {"DF": df, "Chi2": statistic, "Prob > Chi2": p}
    return _variance_test(title, preamble, results, bp=statistic, p=p)


@builtin("ols_test_score(model, fitted_values = TRUE, rhs = FALSE, vars = NULL)")
def score_test(model: List, fitted: bool, rhs: bool, chosen: Value) -> Value:
    """Koenker's form of the Breusch-Pagan test, which does not need normal errors."""
    explained, total, df, left, variables = _variance_regression(model, rhs or not fitted, chosen)
    p = upper_tail("chisq", statistic := (df + left + 1) * explained / total, df)[0]
    title, results = (
        "Score Test for Heteroskedasticity",
        {"DF": df, "Chi2": statistic, "Prob > Chi2": p},
    )
    return _variance_test(title, _homogeneity(variables), results, score=statistic, p=p)


@builtin("ols_test_f(model, fitted_values = TRUE, rhs = FALSE, vars = NULL)")
def f_test(model: List, fitted: bool, rhs: bool, chosen: Value) -> Value:
    """The F test of the regression of the squared residuals."""
    explained, total, df, left, variables = _variance_regression(model, rhs or not fitted, chosen)
    p = upper_tail("f", ratio := explained / df / ((total - explained) / left), df, left)[0]
    results = {"Num DF": df, "Den DF": left, "F": ratio, "Prob > F": p}
    return _variance_test(
        "F Test for Heteroskedasticity", _homogeneity(variables), results, f=ratio, p=p
    )


@builtin("print.ols_test(x, ...)")
def print_test(x: List, _dots: Ignored) -> Invisible:
    """Print a test of equal variances."""
    _write_lines(*as_strings(x.get("report")))
    return Invisible(x)


def _anderson_darling(y: Array) -> tuple[float, float]:
    """For normality with estimated moments, by D'Agostino and Stephens's (1986) formulas."""
    z, n = np.sort(y - y.mean()) / y.std(ddof=1), len(y)
    logs = np.log(upper_tail("norm", -z)) + np.log(upper_tail("norm", z[::-1]))
    statistic = -n - ((2 * np.arange(n) + 1) * logs).mean()
    a = min(statistic * (1 + 0.75 / n + 2.25 / n**2), 10)
    piece = int(np.searchsorted([0.2, 0.34, 0.6], a, "right"))
    polynomials = (
        (-223.73, 101.14, -13.436),
        (-59.938, 42.796, -8.318),
        (-1.38, -4.279, 0.9177),
        (0.0186, -5.709, 1.2937),
    )
    tail = float(np.exp(np.polyval(polynomials[piece], a)))
    return statistic, float(1 - tail if piece < 2 else tail)


@builtin("ols_test_normality(y, ...)")
def normality(given: Value, _dots: Ignored) -> Value:
    """Four tests of a sample or of a fit's residuals.

    As in olsrr, the Cramer-von Mises test is against the uniform distribution from 0 to 1.
    """
    from scipy.stats import cramervonmises

    y = numbers(linear_model(given), "residuals") if isinstance(given, List) else as_doubles(given)
    shapiro = invoke("shapiro.test", labelled(double(y), "y"))  # first, as it checks the size
    uniform = cramervonmises(y, "uniform")
    pairs = {"cramer": (uniform.statistic, uniform.pvalue), "anderson": _anderson_darling(y)}
    tests = {
        "kolmogorv": invoke("ks.test", labelled(double(y), "y"), "pnorm", y.mean(), y.std(ddof=1)),
        "shapiro": shapiro,
        **{name: record({"statistic": value, "p.value": p}) for name, (value, p) in pairs.items()},
    }
    return record(tests, "ols_test_normality")


@builtin("print.ols_test_normality(x, ...)")
def print_normality(x: List, _dots: Ignored) -> Invisible:
    """Print the table of tests."""
    titles = {
        "shapiro": "Shapiro-Wilk",
        "kolmogorv": "Kolmogorov-Smirnov",
        "cramer": "Cramer-von Mises",
        "anderson": "Anderson-Darling",
    }
    p_values = [
        formatted(round(as_number(x.get(name).get("p.value")), 4), nsmall=4) for name in titles
    ]
    rows = [
        f"{title:<22}{formatted(round(as_number(x.get(name).get('statistic')), 4)):^14} "
        f"   {p_value:>7}"
        for (name, title), p_value in zip(titles.items(), p_values, strict=True)
    ]
    _write_lines(rule := "-" * 47, f"{'Test':^18}      Statistic       pvalue", rule, *rows, rule)
    return Invisible(x)


@builtin("ols_test_correlation(model)")
def normal_correlation(model: Value) -> float:
    """The correlation of the residuals with their expected values under normality."""
    residuals = np.sort(numbers(linear_model(model), "residuals"))
    scores = invoke("qnorm", invoke("ppoints", len(residuals), 3 / 8))
    return float(np.corrcoef(residuals, as_doubles(scores))[0, 1])


@builtin("ols_leverage(model)")
def leverage(model: Value) -> Array:
    """The diagonal of the hat matrix."""
    return as_doubles(invoke("hatvalues", linear_model(model)))


@builtin("ols_test_bartlett(data, ..., group_var = NULL)", needs="is.data.frame(data)")
def bartlett_test(frame: List, dots: Dots, group: str | None) -> Value:
    """Bartlett's test that the named columns, or the groups of one column, have equal variances."""
    names = as_strings(dots.as_list())
    columns = invoke("[", frame, character(names))
    test = (
        invoke("bartlett.test", columns)
        if group is None
        else invoke("bartlett.test", invoke("[[", columns, 1), invoke("[[", frame, group))
    )
    df = as_number(test.get("parameter"))
    statistic = as_number(test.get("statistic")) * 2.3026 / np.log(10)  # olsrr rounds log(10)
    p = upper_tail("chisq", statistic, df)[0]
    rows = [
        f" {name:<14}=    {formatted(value)} "
        for name, value in (("DF", df), ("Chi2", statistic), ("Prob > Chi2", p))
    ]
    lines = [
        "",
        "    Bartlett's Test of Homogenity of Variances    ",
        "-" * 48,
        "Ho: Variances are equal across groups",
        "Ha: Variances are unequal for atleast two groups",
        "",
    ]
    for title, body in (
        ("Data", [f" Variables: {' '.join(names)} "] * (group is None)),
        ("Test Summary", rows),
    ):
        width = max(map(len, body), default=2) - 2
        lines += (
            [f"{title:^{width}}", f" {'-' * width}", *body, *[""] * (title == "Data")]
            if body
            else []
        )
    return record(
        {"fstat": statistic, "pval": p, "df": df, "report": character(lines)},
        ["ols_test_bartlett", "ols_test"],
    )
