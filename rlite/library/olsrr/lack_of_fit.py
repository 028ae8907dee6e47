"""Tests of what a fit misses: curvature beyond pure error, and outliers."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, invoke
from rlite.library.olsrr.measures import linear_model
from rlite.library.olsrr.reports import Column, table_lines
from rlite.library.stats.models.linear_methods import residual_df
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    character,
    data_frame,
    length,
    names_attr,
    record,
)


@builtin("ols_test_outlier(model, cut_off = 0.05, n_max = 10, ...)")
def outlier_test(model: Value, cutoff: float, most: int, _dots: Ignored) -> Value:
    """The studentised residuals whose Bonferroni p-value is below `cut_off`, or else the largest."""
    studentised = invoke("rstudent", fit := linear_model(model))
    values = as_doubles(studentised)
    p_values = two_sided(values, residual_df(fit) - 1)
    adjusted = p_values * len(values)
    chosen = np.flatnonzero(adjusted <= cutoff)[: max(most, 0)]
    chosen = chosen if len(chosen) else np.nanargmax(np.abs(values), keepdims=True)
    columns = {
        "studentized_residual": values,
        "unadjusted_p_val": p_values,
        "bonferroni_p_val": adjusted,
    }
    return data_frame(
        {name: each[chosen] for name, each in columns.items()},
        character(as_strings(names_attr(studentised))).take(chosen),
    )


@builtin("ols_pure_error_anova(model, ...)")
def pure_error_anova(model: Value, _dots: Ignored) -> Value:
    """Split the residuals of a simple regression into lack of fit and the error among replicates."""
    frame = invoke("model.frame", fit := linear_model(model))
    if len(frame) != 2 or length(fit.get("coefficients")) != 2:
        raise RError("Lack of fit F test is available only for simple linear regression.")
    (response, y), (predictor, x) = ((name, as_doubles(each)) for name, each in frame.items())
    codes = np.unique(x, return_inverse=True)[1]
    pure = ((y - (np.bincount(codes, y) / np.bincount(codes))[codes]) ** 2).sum()
    left, levels = (numbers(fit, "residuals") ** 2).sum(), codes.max() + 1
    squares = {
        "rss": len(y) * y.var() - left,
        "ess": left,
        "lackoffit": left - pure,
        "pure_error": pure,
    }
    df = {"df_rss": 1, "df_ess": len(y) - 2, "df_lof": levels - 2, "df_error": len(y) - levels}
    means = np.array(list(squares.values())) / np.array(list(df.values()))
    ratios = means[[0, 2]] / means[3]
    p_values = upper_tail("f", ratios, np.r_[1, levels - 2], np.r_[len(y) - 2, len(y) - levels])
    fields = dict(
        zip(
            ("rms", "ems", "lms", "pms", "rf", "lf", "pr", "pl"),
            np.r_[means, ratios, p_values],
            strict=True,
        )
    )
    numeric = {name: float(value) for name, value in (squares | df | fields).items()}
    return record({**numeric, "resp": response, "preds": predictor}, "ols_pure_error_anova")


@builtin("print.ols_pure_error_anova(x, ...)")
def print_pure_error(x: List, _dots: Ignored) -> Invisible:
    """Print the table."""

    def cells(names: str) -> list[str]:
        return ["" if name == "-" else formatted(x.get(name)) for name in names.split()]

    about = [
        f"Response :   {as_string(x.get('resp'))}",
        f"Predictor:   {as_string(x.get('preds'))}",
    ]
    heading, *rows = table_lines(
        [
            Column(
                "", [as_string(x.get("preds")), "Residual", " Lack of fit", " Pure Error"], side="<"
            ),
            Column("DF", cells("df_rss df_ess df_lof df_error"), "^"),
            Column("Sum Sq", cells("rss ess lackoffit pure_error"), "^"),
            Column("Mean Sq", cells("rms ems lms pms"), "^"),
            Column("F Value", cells("rf - lf -"), "^"),
            Column("Pr(>F)", cells("pr - pl -"), "^"),
        ]
    )
    rule = "-" * (len(heading) - 1)
    lines = [
        f"{'Lack of Fit F Test':^{max(map(len, about))}} ",
        "-" * max(map(len, about)),
        *(f"{line} " for line in about),
        "",
    ]
    lines += [f"{'Analysis of Variance Table':^{len(rule)}} ", rule, heading, rule, *rows, rule]
    write("\n".join(lines) + "\n")
    return Invisible(x)
