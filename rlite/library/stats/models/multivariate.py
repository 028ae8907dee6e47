"""Linear fits with several responses, and the multivariate analysis of variance."""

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
    Unsupported,
    builtin,
    invoke,
)
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.anova import comparable, model_list, sequential_effects
from rlite.library.stats.models.aov import residual_matrix, response_names
from rlite.library.stats.models.formulas import term_labels, with_arguments
from rlite.library.stats.models.linear_methods import (
    residual_df,
    unscaled_covariance,
    with_aliased,
)
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.models.sphericity import Within, epsilons
from rlite.library.stats.p_values import upper_tail
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_strings,
    attrs_of,
    character,
    dimnames_of,
    double,
    inherits,
    is_call_to,
    logical,
    make_call,
    matrix,
    names_attr,
    old_class,
    record,
    shaped,
)

_TEST_COLUMNS = ("approx F", "num Df", "den Df", "Pr(>F)")


def _response_labels(fit: List) -> list[str]:
    return [name or f"Y{at}" for at, name in enumerate(response_names(fit), 1)]


def _one_response(fit: List, at: int) -> List:
    fields = dict(fit.items())
    for name in ("coefficients", "residuals", "fitted.values"):
        fields[name] = double(shaped(fields[name])[:, at], names=dimnames_of(fields[name])[0])
    return record(fields, "lm")


@builtin("summary.mlm(object, ...)")
def summary_mlm(fit: List, dots: LazyDots) -> Value:
    """Summarise the fit of each response by itself."""
    summaries, call = {}, fit.get("call")
    for at, label in enumerate(_response_labels(fit)):
        fields = dict(_one_response(fit, at).items())
        if is_call_to(formula := call.arg("formula"), "~"):
            own = make_call("~", Symbol(label), formula.args[-1])
            fields["call"] = with_arguments(call, [("formula", own)])
        summaries[f"Response {label}"] = invoke("summary.lm", record(fields, "lm"), dots)
    return record(summaries, "listof")


def _residual_products(fit: List) -> Array:
    residuals = residual_matrix(fit)
    return residuals.T @ residuals


def _by_response(name: str, fit: List, dots: LazyDots) -> Value:
    rows, columns = dimnames_of(fit.get("residuals"))
    parts = [invoke(name, _one_response(fit, at), dots) for at in range(len(response_names(fit)))]
    return matrix(
        np.array([as_doubles(each) for each in parts]).T, names_attr(parts[0]) or rows, columns
    )


@builtin("rstandard.mlm(model, ...)")
def rstandard_mlm(fit: List, dots: LazyDots) -> Value:
    """Standardise the residuals of each response."""
    return _by_response("rstandard", fit, dots)


@builtin("rstudent.mlm(model, ...)")
def rstudent_mlm(fit: List, dots: LazyDots) -> Value:
    """Studentise the residuals of each response."""
    return _by_response("rstudent", fit, dots)


@builtin("cooks.distance.mlm(model, ...)")
def cooks_distance_mlm(fit: List, dots: LazyDots) -> Value:
    """Get Cook's distances for each response."""
    return _by_response("cooks.distance", fit, dots)


@builtin("estVar(object, ...)", needs="inherits(object, c('mlm', 'SSD'))")
def residual_covariance(fit: List, _dots: Ignored = None) -> Any:
    """Estimate the covariance matrix of a multivariate fit's errors."""
    found = fit if inherits(fit, "SSD") else invoke("SSD", fit)
    return invoke("/", found.get("SSD"), found.get("df"))


@builtin("vcov.mlm(object, complete = TRUE, ...)")
def vcov_mlm(fit: List, complete: bool, _dots: Ignored) -> Value:
    """Get the covariance matrix of the coefficients of all responses."""
    coefficients = fit.get("coefficients")
    aliased = logical(np.isnan(shaped(coefficients)[:, 0]), names=dimnames_of(coefficients)[0])
    unscaled: Any = with_aliased(aliased, unscaled_covariance(fit)[2], complete)
    names = [f"{y}:{x}" for y in response_names(fit) for x in as_strings(dimnames_of(unscaled)[0])]
    return matrix(np.kron(shaped(residual_covariance(fit)), shaped(unscaled)), names, names)


@builtin("deviance.mlm(object, ...)")
def deviance_mlm(fit: List, _dots: Ignored) -> Value:
    """Get each response's residual sum of squares."""
    return double(np.diagonal(_residual_products(fit)), names=dimnames_of(fit.get("residuals"))[1])


def test_statistic(test: str, roots: Array, q: float, df: float) -> list[float]:
    """A test's statistic, its F approximation and that one's degrees of freedom."""
    p = len(roots)
    s, m, n = min(p, q), (abs(p - q) - 1) / 2, (df - p - 1) / 2
    if test == "Pillai":
        value = (roots / (1 + roots)).sum()
        first, second = s * (2 * m + s + 1), s * (2 * n + s + 1)
        ratio = value / (s - value)
    elif test == "Wilks":
        value = np.prod(1 / (1 + roots))
        power = np.sqrt(((p * q) ** 2 - 4) / (p * p + q * q - 5)) if p * p + q * q > 5 else 1.0
        first, second = p * q, (df - (p - q + 1) / 2) * power - (p * q - 2) / 2
        ratio = value ** (-1 / power) - 1
    elif test == "Hotelling-Lawley":
        value = roots.sum()
        first, second, ratio = s * (2 * m + s + 1), 2 * (s * n + 1), value / s
    else:
        value = ratio = roots.max()
        first, second = max(p, q), df - max(p, q) + q
    return [value, ratio * second / first, first, second]


def characteristic_roots(hypothesis: Array, error: Array, tolerance: float) -> Array:
    spread = np.sqrt(np.diagonal(error))
    rank = np.linalg.matrix_rank(error / np.outer(spread, spread), tolerance)
    if rank < len(error):
        raise RError(f"residuals have rank {rank} < {len(error)}")
    return np.sort(np.linalg.eigvals(np.linalg.solve(error, hypothesis)).real)[::-1]


def _test_table(test: str, rows: list[list[float]]) -> dict[str, Array]:
    cells = np.array(rows, float).reshape(-1, 4).T
    return dict(zip((test, *_TEST_COLUMNS), (*cells, upper_tail("f", *cells[1:])), strict=True))


@builtin(
    """summary.manova(object, test = c("Pillai", "Wilks", "Hotelling-Lawley", "Roy"),
    intercept = FALSE, tol = 1e-7, ...)"""
)
def summary_manova(
    fit: List, test: Choice, intercept: bool, tolerance: float, _dots: Ignored = None
) -> List:
    """Test each term of a multivariate analysis of variance on all the responses at once."""
    labels, df = ["(Intercept)", *term_labels(fit.get("terms"))], residual_df(fit)
    effects = {labels[n]: each for n, each in sequential_effects(fit).items() if n or intercept}
    products = {label: each.T @ each for label, each in effects.items()}
    error, counts = _residual_products(fit), [len(each) for each in effects.values()]
    roots = [characteristic_roots(each, error, tolerance) for each in products.values()]
    tests = [
        test_statistic(test, each, count, df) for each, count in zip(roots, counts, strict=True)
    ]
    table = {"Df": np.array([*counts, df], float), **_test_table(test, [*tests, [NA_REAL] * 4])}
    rows, names = [*effects, "Residuals"], dimnames_of(fit.get("residuals"))[1]
    squares = {
        label: matrix(x, names, names) for label, x in {**products, "Residuals": error}.items()
    }
    fields = {
        "row.names": character(rows),
        "SS": record(squares),
        "Eigenvalues": matrix(np.array(roots).reshape(-1, len(error)), list(effects)),
        "stats": matrix(np.array(list(table.values())).T, rows, list(table)),
    }
    return record(fields, "summary.manova")


def _as_anova(summary: List, heading: list[str] | None) -> Value:
    rows, columns = map(as_strings, dimnames_of(summary.get("stats")))
    return anova_table(
        dict(zip(columns, shaped(summary.get("stats")).T, strict=True)), rows, heading
    )


@builtin('print.summary.manova(x, digits = getOption("digits"), ...)')
def print_summary_manova(x: List, _digits: Ignored, dots: LazyDots) -> Invisible:
    """Print the tests of a multivariate analysis of variance."""
    print_value(_as_anova(x, None), dots)
    return Invisible(x)


@builtin("manova(...)")
def manova(context: Context, dots: LazyDots) -> Value:
    """Fit a multivariate analysis of variance; the response is `cbind(y1, y2, ...)`."""
    fit = invoke("aov", dots)
    if inherits(fit, "aovlist"):
        return List(
            [_as_manova(each, None) for each in fit.data], {**attrs_of(fit), "call": context.call}
        )
    return _as_manova(fit, Call(context.call.fn, dots.exprs, dots.names))


def _as_manova(fit: List, call: Value) -> Value:
    if not inherits(fit, "mlm"):
        raise RError("need multiple responses")
    fields = dict(fit.items()) | ({} if call is None else {"call": call})
    return record(fields, ["manova", *old_class(fit)])


def _spherical_tests(
    squares: Array, counts: Array, error: Array, df: float, heading: list[str]
) -> dict[str, Any]:
    """F tests that pool the contrasts. The factors that correct them are added to `heading`."""
    ratios = squares / counts / (np.trace(error) / df)
    first, second = counts * len(error), np.full(len(counts), df * len(error))
    table = {"F": ratios, "num Df": first, "den Df": second}
    low, high = epsilons(error, df)
    for name, factor in {"Pr(>F)": 1, "G-G Pr": low, "H-F Pr": min(high, 1)}.items():
        table[name] = upper_tail("f", ratios, first * factor, second * factor)
    shown = as_strings(invoke("format", np.r_[low, high], digits=4))
    heading += [
        f"Greenhouse-Geisser epsilon: {shown[0]}",
        f"Huynh-Feldt epsilon:        {shown[1]}",
        "",
    ]
    return table


def _sequential_tests(
    fit: List, test: str, within: Within, tolerance: float, heading: list[str]
) -> Value:
    labels, df = ["(Intercept)", *term_labels(fit.get("terms"))], residual_df(fit)
    effects = {labels[n]: each @ within.basis for n, each in sequential_effects(fit).items()}
    error, counts = within.reduced(_residual_products(fit)), np.array([*map(len, effects.values())])
    if test == "Spherical":
        squares = np.array([(e**2).sum() for e in effects.values()])
        table = _spherical_tests(squares, counts, error, df, heading)
    else:
        tests = [
            test_statistic(test, characteristic_roots(e.T @ e, error, tolerance), len(e), df)
            for e in effects.values()
        ]
        table = _test_table(test, tests)
    columns = {"Df": np.r_[counts, df] * 1.0} | {
        name: np.r_[v, np.nan] for name, v in table.items()
    }
    return anova_table(columns, [*effects, "Residuals"], heading)


@builtin(
    """anova.mlm(object, ..., test = c("Pillai", "Wilks", "Hotelling-Lawley", "Roy", "Spherical"),
    Sigma, T, M = NULL, X = NULL, idata = NULL, tol = 1e-7)"""
)
def anova_mlm(
    fit: List,
    dots: Dots,
    test: Choice,
    _sigma: Unsupported,
    _transform: Unsupported,
    outer: Value,
    inner: Value,
    design: Value,
    tolerance: float,
) -> Value:
    """Test the terms of a multivariate linear fit in turn, or compare nested fits."""
    title = "Analysis of Variance Table\n"
    within = Within.of(len(_residual_products(fit)), outer, inner, design)
    notes = [
        x for line in within.notes for x in (["", line] if line.startswith("Contrasts") else [line])
    ]
    if not len(dots):
        return _sequential_tests(fit, test, within, tolerance, [title, *notes])
    fits = comparable([fit, *dots.values])
    df = np.array([float(residual_df(each)) for each in fits])
    products = [within.reduced(_residual_products(each), plain=True) for each in fits]
    volumes = [np.linalg.det(x / n) ** (1 / len(x)) for x, n in zip(products, df, strict=True)]
    table = {"Res.Df": df, "Df": np.append(np.nan, np.diff(df)), "Gen.var.": np.array(volumes)}
    heading = [title, model_list(fits), *notes]
    if test == "Spherical":
        errors = [within.reduced(_residual_products(each)) for each in fits]
        squares = np.abs(np.diff([np.trace(each) for each in errors]))
        found = _spherical_tests(
            squares, np.abs(np.diff(df)), errors[df.argmin()], df.min(), heading
        )
        table |= {name: np.r_[np.nan, column] for name, column in found.items()}
        return anova_table(table, numbered(len(fits)), heading)
    tests = [[NA_REAL] * 4]
    for at, change in enumerate(np.diff(df)):
        difference = np.sign(change) * (products[at + 1] - products[at])
        roots = characteristic_roots(difference, products[df.argmin()], tolerance)
        tests.append(test_statistic(test, roots, abs(change), df.min()) if change else tests[0])
    return anova_table(table | _test_table(test, tests), numbered(len(fits)), heading)
