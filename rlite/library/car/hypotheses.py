"""Tests of linear hypotheses about coefficients, written as text or as a matrix."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, alias, builtin, generic, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.car.multivariate import multivariate_hypothesis
from rlite.library.stats.models.anova import numbered_models
from rlite.library.stats.models.linear_methods import residual_squares
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.models.wald import Estimates, Scores, wald_columns
from rlite.toolkit.wording import call_text, numbered, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    double,
    inherits,
    is_character,
    is_matrix,
    length,
    match_choice,
    matrix,
    record,
    row_count,
    unsupported,
    with_attr,
    with_attrs,
)

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_ESTIMATORS = ("hc3", "hc0", "hc1", "hc2", "hc4")


@builtin('hccm(model, type = c("hc3", "hc0", "hc1", "hc2", "hc4"), singular.ok = TRUE, ...)')
def hccm(fit: List, kind: Choice, singular_ok: bool = True, _dots: Ignored = None) -> Value:
    """Estimate a linear fit's coefficient covariance when the errors have unequal variances."""
    if not inherits(fit, "lm") or inherits(fit, "glm"):
        raise RError("requires an lm object")
    if not singular_ok:
        refuse_aliased(Estimates.of(fit))
    scores = Scores.of(fit)
    return scores.sandwich(scores.meat(scores.variances(kind.upper())))


def white_covariance(fit: List, adjust: Value) -> Value:
    """What `white.adjust` asks for, or NULL."""
    kind = match_choice(as_string(adjust), ("FALSE", "TRUE", *_ESTIMATORS))
    return None if kind == "FALSE" else hccm(fit, "hc3" if kind == "TRUE" else kind)


def with_design(fit: Any) -> List:
    """The fit, or for a mixed or `gls` model something with the design of its fixed terms."""
    if inherits(fit, "lmerMod", "glmerMod"):
        terms = invoke("terms", fit)
        fields = {
            "coefficients": invoke("lme4::fixef", fit, add_dropped=True),
            "terms": terms,
            "model": with_attr(invoke("model.frame", fit), "terms", terms),
            "contrasts": attr(invoke("model.matrix", fit), "contrasts"),
        }
        return record(fields)
    if not inherits(fit, "gls", "lme"):
        return fit
    return invoke("lm", invoke("formula", fit), invoke("nlme::getData", fit))


def refuse_aliased(estimates: Estimates) -> None:
    if not estimates.known.all():
        raise RError("there are aliased coefficients in the model")


def _parsed(text: str, names: Sequence[str]) -> Array:
    """The multiplier of each coefficient, and then the right-hand side."""
    squeezed = ["".join(name.split()) for name in names]
    alternatives = "|".join(map(re.escape, sorted(squeezed, key=len, reverse=True)))
    summand = re.compile(rf"(=?)([+-]*)(?:({_NUMBER})\*?)??({alternatives})?(?=[=+-]|$)")
    rest, row, side = "".join(text.split()), np.zeros(len(names) + 1), 1
    while rest:
        found = summand.match(rest)
        if not found or not (found[3] or found[4]) or (found[1] and side < 0):
            raise RError(
                f'The hypothesis "{text}" is not well formed: contains bad coefficient/variable names.'
            )
        side = -1 if found[1] else side
        amount = side * (-1) ** found[2].count("-") * float(found[3] or 1)
        row[squeezed.index(found[4]) if found[4] else -1] += amount if found[4] else -amount
        rest = rest[found.end() :]
    return row


def _written(row: Array, target: float, names: Sequence[str]) -> str:
    text = ""
    for amount, name in zip(row.tolist(), names, strict=True):
        if amount:
            sign = " - " if amount < 0 else "  + " if text else ""
            text += sign + ("" if abs(amount) == 1 else f"{as_string(abs(amount))} ") + name
    return f"{text.strip()} = {'- ' * (target < 0)}{as_string(abs(target))}"


def read_hypotheses(given: Value, targets: Value, names: Sequence[str]) -> tuple[Array, Array]:
    if is_character(given):
        rows = np.array([_parsed(text, names) for text in as_strings(given)])
        combinations, values = rows[:, :-1], rows[:, -1]
    else:
        combinations = as_doubles(given).reshape(
            (row_count(given) if is_matrix(given) else 1, -1), order="F"
        )
        values = np.zeros(len(combinations))
    if combinations.shape[1] != len(names):
        raise RError("non-conformable arguments")
    return combinations, values if targets is None else values + as_doubles(targets)


def _write_steps(
    estimates: Estimates, combinations: Array, targets: Array, labels: list[str] | None
) -> None:
    steps = {
        "Hypothesis matrix:": matrix(combinations, labels, labels and estimates.names),
        "Right-hand-side vector:": double(
            targets, names=["*rhs*"] if labels and len(targets) == 1 else None
        ),
        "Estimated linear function (hypothesis.matrix %*% coef - rhs)": double(
            combinations @ estimates.values - targets, names=labels
        ),
    }
    for title, step in steps.items():
        write(f"\n{title}\n")
        print_value(step)
    spread = invoke(
        "drop", matrix(combinations @ estimates.covariance @ combinations.T, labels, labels)
    )
    write(
        f"\n\nEstimated variance{'/covariance matrix for' if len(targets) > 1 else ' of'} linear function\n"
    )
    print_value(spread if len(targets) > 1 else as_number(spread))
    write("\n")


generic("linearHypothesis(model, ...)", "Test linear restrictions on the coefficients of a fit.")


@builtin(
    """linearHypothesis.default(model, hypothesis.matrix, rhs = NULL, test = NULL, vcov. = NULL,
    white.adjust = FALSE, singular.ok = FALSE, coef. = NULL, verbose = FALSE,
    suppress.vcov.msg = FALSE, error.df = NULL, P = NULL)"""
)
def linear_hypothesis(
    fit: Any,
    hypothesis: Value,
    targets: Value,
    test: Value,
    covariance: Value,
    white: Value,
    singular_ok: bool,
    coefficients: Value = None,
    verbose: bool = False,
    is_quiet: bool = False,
    error_df: Value = None,
    contrasts: Value = None,
) -> Value:
    """Test linear restrictions such as `c("a = b", "2*c = 1")`, by F for `lm` and else by Chisq.

    > car::linearHypothesis(lm(mpg ~ wt + hp, mtcars), "wt = hp")$Res.Df
    [1] 30 29
    """
    if inherits(fit, "mlm"):
        if test is not None or covariance is not None or is_matrix(targets):
            unsupported("'test', 'vcov.' or a matrix as 'rhs' with several responses")
        names = as_strings(invoke("rownames", fit.get("coefficients")))
        combinations, values = read_hypotheses(hypothesis, targets, names)
        if values.any():
            unsupported("a hypothesis with a constant, for several responses")
        return multivariate_hypothesis(fit, combinations, contrasts)
    if contrasts is not None:
        raise RError("'P' needs a fit of several responses")
    if inherits(fit, "multinom") and coefficients is None:
        labels = as_strings(invoke("rownames", invoke("vcov", fit)))
        coefficients = double(
            as_doubles(invoke("t", invoke("coef", fit))),
            names=[each.replace(":", ".", 1) for each in labels],
        )
    is_linear = inherits(fit, "lm") and not inherits(fit, "glm")
    test = match_choice(test, ("F", "Chisq") if is_linear else ("Chisq", "F"))
    covariance = white_covariance(fit, white) or covariance
    estimates = Estimates.of(fit, covariance, None, coefficients)
    if not singular_ok:
        refuse_aliased(estimates)
    combinations, values = read_hypotheses(hypothesis, targets, estimates.names)
    statistic, count = estimates.statistic(combinations, values), len(values)
    df = as_number(error_df or invoke("df.residual", fit) or np.nan)
    if inherits(fit, "rlm", "coxph") and error_df is None:
        df = float(length(fit.get("residuals")) - len(estimates.values))
    if inherits(fit, "lmerMod", "glmerMod"):
        df = unsupported("Kenward and Roger's F tests") if test == "F" else np.nan
    if verbose:
        _write_steps(
            estimates,
            combinations,
            values,
            as_strings(hypothesis) if is_character(hypothesis) else None,
        )
    table = ({} if np.isnan(df) else {"Res.Df": [df + count, df]}) | {"Df": [np.nan, count]}
    if is_linear and covariance is None and not inherits(fit, "rlm"):
        rss = residual_squares(fit)
        extra = statistic * rss / df
        table = {"Res.Df": table["Res.Df"], "RSS": [rss + extra, rss], "Df": table["Df"]}
        table["Sum of Sq"] = [np.nan, extra]
    tests = wald_columns(test, [np.nan, statistic], count, df)
    formula = call_text(with_attrs(invoke("formula", fit), None))
    heading = [
        "\nLinear hypothesis test:",
        *(
            _written(*pair, estimates.names)
            for pair in zip(combinations, values.tolist(), strict=True)
        ),
        "",
        numbered_models(["restricted model", formula]),
        ""
        if covariance is None or is_quiet
        else "\nNote: Coefficient covariance matrix supplied.\n",
    ]
    result = anova_table(table | tests, numbered(2), heading)
    notes = {
        "value": matrix((combinations @ estimates.values - values)[:, None]),
        "vcov": matrix(combinations @ estimates.covariance @ combinations.T),
    }
    return result.with_attrs({**attrs_of(result), **notes})


alias("lht", "linearHypothesis")
