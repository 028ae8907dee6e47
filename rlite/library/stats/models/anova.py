"""Sequential analyses of variance and of deviance, and comparisons of nested fits."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, builtin, invoke
from rlite.library.stats.models.decomposition import assignments, solution_of
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import has_intercept, term_labels
from rlite.library.stats.models.generalized_methods import dispersion_of, refit, response_of
from rlite.library.stats.models.linear_methods import (
    residual_df,
    residual_squares,
    weighted_squares,
)
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.models.variables import has_factor_response
from rlite.library.stats.p_values import upper_tail
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.syntax import deparse
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.wording import call_text, numbered
from rlite.values import (
    NA_INT,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    double,
    inherits,
    length,
    match_choice,
    row_labels,
    warn,
    with_attrs,
)

_TESTS = ("Rao", "LRT", "Chisq", "F", "Cp")
Columns = dict[str, Array]


def sequential_effects(fit: List) -> dict[int, Array]:
    """The orthogonal effects of each term that has any, by its number; zero is the intercept."""
    if not as_int(fit.get("rank")):
        return {}
    solution = solution_of(fit)
    terms, effects = assignments(fit).data.take(solution.kept).tolist(), solution.effects
    # Pivoting keeps the order of the columns, so those of a term stand together.
    return {
        number: effects[terms.index(number) :][: terms.count(number)]
        for number in dict.fromkeys(terms)
    }


def f_tests(df: Array, squares: Array) -> Columns:
    """The usual columns for terms that are followed by the residuals."""
    means = squares / df
    ratios = means / means[-1]
    ratios[-1] = np.nan
    p_values = upper_tail("f", ratios, df, df[-1]) if df[-1] else np.full(len(df), np.nan)
    return {"Df": df, "Sum Sq": squares, "Mean Sq": means, "F value": ratios, "Pr(>F)": p_values}


def response_label(fit: List) -> str:
    return deparse(invoke("formula", fit).args[0])


@builtin("anova.lm(object, ...)")
def anova_lm(fit: List, dots: Dots) -> Value:
    """Test each term after those before it, or compare several nested linear fits.

    > anova(lm(mpg ~ wt + hp, mtcars))$Df
    [1]  1  1 29
    """
    if len(dots):
        return invoke("anova.lmlist", fit, dots)
    if has_factor_response(fit):
        raise RError("the response is a factor, so it has no sums of squares")
    rss = residual_squares(fit)
    if rss < 1e-10 * weighted_squares(numbers(fit, "fitted.values"), numbers(fit, "weights")):
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    effects = {number: each for number, each in sequential_effects(fit).items() if number}
    labels = term_labels(fit.get("terms"))
    df = np.array([*map(len, effects.values()), residual_df(fit)])
    squares = np.array([*(np.vdot(each, each) for each in effects.values()), rss])
    rows = [*(labels[number - 1] for number in effects), "Residuals"]
    heading = ["Analysis of Variance Table\n", f"Response: {response_label(fit)}"]
    table = anova_table(f_tests(df, squares), rows, heading)
    if df[-1]:
        return table
    undefined = double([*[np.nan] * len(effects), NA_REAL])  # a saturated fit prints these as NaN
    return with_fields(
        table, **{"Mean Sq": double(squares / df), "F value": undefined, "Pr(>F)": undefined}
    )


def _test_columns(table: Columns, test: str, scale: float, df_scale: float, n: float) -> Columns:
    """The columns that a test adds to a table of changes in deviance."""
    df = np.where(table["Df"] == NA_INT, np.nan, table["Df"])
    if test == "Cp":
        lack, left = ("RSS", "Res.Df") if "RSS" in table else ("Resid. Dev", "Resid. Df")
        return {"Cp": table[lack] + 2 * scale * (n - table[left])}
    change = table["Rao" if test == "Rao" else "Deviance" if "Deviance" in table else "Sum of Sq"]
    statistics = change / scale / (df if test == "F" else np.sign(df))
    statistics[(df == 0) | (statistics < 0)] = np.nan
    if test == "F":
        return {"F": statistics, "Pr(>F)": upper_tail("f", statistics, np.abs(df), df_scale)}
    return {"Pr(>Chi)": upper_tail("chisq", statistics, np.abs(df))}


@builtin('stat.anova(table, test = c("Rao", "LRT", "Chisq", "F", "Cp"), scale, df.scale, n)')
def stat_anova(table: List, test: Choice, scale: float, df_scale: float, n: float) -> Value:
    """Add a test to a table of changes in deviance."""
    columns = {name: as_doubles(column) for name, column in table.items()}
    if not columns:
        raise RError("'table' must be a table of changes in deviance")
    columns |= _test_columns(columns, test, scale, df_scale, n)
    tested = anova_table(columns, as_strings(row_labels(table)), None)
    return with_attrs(tested, {**tested.attrs, "class": attr(table, "class")})  # type: ignore[dict-item]


def _drops(values: Array) -> Array:
    return np.append(np.nan, -np.diff(values))


def comparable(fits: Sequence[Any]) -> list[List]:
    """The fits that have the first one's response."""
    responses = [response_label(fit) for fit in fits]
    if others := [label for label in responses if label != responses[0]]:
        shown = deparse(character(others))
        warn(
            f"models with response \u2018{shown}\u2019 removed because response differs from model 1"
        )
    kept = [fit for fit, label in zip(fits, responses, strict=True) if label == responses[0]]
    if len({length(fit.get("residuals")) for fit in kept}) > 1:
        raise RError("models were not all fitted to the same size of dataset")
    return kept


def numbered_models(descriptions: Sequence[str]) -> str:
    width = len(str(len(descriptions)))
    return "\n".join(f"Model {at:>{width}}: {text}" for at, text in enumerate(descriptions, 1))


def model_list(fits: Sequence[Value]) -> str:
    return numbered_models([call_text(with_attrs(invoke("formula", fit), None)) for fit in fits])


@builtin('anova.lmlist(object, ..., scale = 0, test = "F")')
def anova_lm_list(fit: List, dots: Dots, scale: float, test: Value) -> Value:
    """Compare linear fits, each with the one before it."""
    if not all(isinstance(each, List) for each in dots.values):
        raise RError("the arguments after the first must be fitted models")
    fits = comparable([fit, *dots.values])
    if len(fits) == 1:
        return anova_lm(fit, Dots([], ()))
    df = np.array([as_number(invoke("df.residual", each)) for each in fits])
    rss = np.array([as_number(invoke("deviance", each)) for each in fits])
    table = {"Res.Df": df, "RSS": rss, "Df": _drops(df), "Sum of Sq": _drops(rss)}
    if test is not None:
        largest = df.argmin()
        scale = scale if scale > 0 else rss[largest] / df[largest]
        count = length(fit.get("residuals"))
        table |= _test_columns(table, match_choice(test, _TESTS), scale, df[largest], count)
    return anova_table(
        table, numbered(len(fits)), ["Analysis of Variance Table\n", model_list(fits)]
    )


def score_statistic(design: Design, residuals: Array, weights: Array) -> float:
    """Rao's test of a larger design, from a smaller fit's working residuals and weights."""
    effects = least_squares(design, residuals, weights).effects
    return float((effects**2).sum())


def _deviance_test(table: Columns, test: Value, largest: List, given: float | None) -> Columns:
    if test is False:
        return {}
    dispersion, estimated = dispersion_of(largest) if given is None else (given, False)
    name = ("F" if estimated else "Chisq") if test is None else match_choice(test, _TESTS)
    if name == "F" and not estimated:
        family = Family(largest.get("family")).name
        fixed = (
            f"a '{family}' family" if family in ("binomial", "poisson") else "a fixed dispersion"
        )
        warn(f"using F test with {fixed} is inappropriate")
    df = as_number(largest.get("df.residual")) if estimated else math.inf
    return _test_columns(table, name, dispersion, df, length(largest.get("residuals")))


def _compare_generalized(fits: list[List], test: Value, dispersion: float | None) -> Value:
    df = np.array([as_number(fit.get("df.residual")) for fit in fits])
    deviances = np.array([as_number(fit.get("deviance")) for fit in fits])
    table = {
        "Resid. Df": df,
        "Resid. Dev": deviances,
        "Df": _drops(df),
        "Deviance": _drops(deviances),
    }
    if test == "Rao":
        scores = [math.nan]
        for at, change in enumerate(table["Df"][1:]):
            small, large = fits[at : at + 2] if change > 0 else fits[at : at + 2][::-1]
            working = numbers(small, "residuals"), numbers(small, "weights")
            scores.append(
                math.copysign(score_statistic(design_of_fit(large).columns, *working), change)
            )
        table["Rao"] = np.array(scores)
    table |= _deviance_test(table, test, fits[df.argmin()], dispersion)
    return anova_table(
        table, numbered(len(fits)), ["Analysis of Deviance Table\n", model_list(fits)]
    )


def _sequential_scores(fit: List, designs: list[Design]) -> Array:
    family, scores = Family(fit.get("family")), [math.nan]
    y = response_of(fit, family)
    for smaller, larger in itertools.pairwise(designs):
        found = refit(fit, smaller)
        residuals = (y - found.mu) / family.link.slope(found.eta)
        scores.append(score_statistic(larger, residuals, found.weights))
    return np.array(scores)


@builtin("anova.glm(object, ..., dispersion = NULL, test = NULL)")
def anova_glm(fit: List, dots: Dots, dispersion: float | None, test: Value) -> Value:
    """Add a fit's terms one at a time and test each drop in deviance, or compare nested fits."""
    if named := [name for name in dots.names if name]:
        warn(f"the following arguments to 'anova.glm' are invalid and dropped: {', '.join(named)}")
    others = [
        x
        for x, name in zip(dots.values, dots.names, strict=True)
        if not name and inherits(x, "glm")
    ]
    if others and len(fits := comparable([fit, *others])) > 1:
        return _compare_generalized(fits, test, dispersion)
    terms, design = fit.get("terms"), design_of_fit(fit).columns
    labels, used = term_labels(terms), residual_df(fit) + as_int(fit.get("rank"))
    designs = [
        design.select(range(has_intercept(terms) + count)) for count in range(len(labels) + 1)
    ]
    steps = [(as_int(fit.get("df.null")), as_number(fit.get("null.deviance")))]
    for found in (refit(fit, each) for each in designs[1:-1]):
        steps.append((used - found.solution.rank, found.deviance))
    scores = _sequential_scores(fit, designs) if test == "Rao" else None
    return deviance_table(fit, steps, test, dispersion, scores)


def deviance_table(
    fit: List,
    steps: list[tuple[int, float]],
    test: Value,
    dispersion: float | None,
    scores: Array | None = None,
) -> Value:
    """`steps` has the residual degrees of freedom and deviance before each term is added."""
    if labels := term_labels(fit.get("terms")):
        steps = [*steps, (residual_df(fit), as_number(fit.get("deviance")))]
    df, deviances = map(np.array, zip(*steps, strict=True))
    table = {
        "Df": np.append(NA_INT, -np.diff(df)),
        "Deviance": np.maximum(_drops(deviances), 0),
        "Resid. Df": df,
        "Resid. Dev": deviances,
    }
    if scores is not None:
        table["Rao"] = scores
    table |= _deviance_test(table, test, fit, dispersion)
    family, link = (as_string(fit.get("family").get(name)) for name in ("family", "link"))
    heading = (
        f"Analysis of Deviance Table\n\nModel: {family}, link: {link}\n\n"
        f"Response: {response_label(fit)}\n\nTerms added sequentially (first to last)\n\n"
    )
    return anova_table(table, ["NULL", *labels], [heading])
