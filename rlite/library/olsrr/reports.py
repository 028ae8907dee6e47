"""olsrr's ruled tables, and its report on one regression."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rlite.engine import Ignored, Invisible, LazyDots, builtin, closure, invoke
from rlite.library.olsrr.measures import Submodels, linear_model, predictive_share
from rlite.library.stats.p_values import upper_tail
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_strings,
    attr,
    dimnames_of,
    double,
    inherits,
    record,
    shaped,
)

_GLOSSARY = {
    "RMSE": "Root Mean Square Error",
    "MSE": "Mean Square Error",
    "MAE": "Mean Absolute Error",
    "AIC": "Akaike Information Criteria",
    "SBC": "Schwarz Bayesian Criteria",
}


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    heading_side: str = ">"  # as in Python's format
    side: str = ">"

    def lines(self) -> list[str]:
        width = max(map(len, [self.heading, *self.cells]))
        return [
            f"{self.heading:{self.heading_side}{width}}",
            *(f"{cell:{self.side}{width}}" for cell in self.cells),
        ]


def fixed(numbers: Iterable[float], decimals: int) -> list[str]:
    return [f"{round(number, decimals) + 0.0:.{decimals}f}" for number in numbers]


def table_lines(columns: Sequence[Column]) -> list[str]:
    return [
        "    ".join(row) + " " for row in zip(*(column.lines() for column in columns), strict=True)
    ]


def write_ruled(title: str, heading: list[str], body: list[str], overhang: int = 0) -> None:
    """The rules are as long as the rows, less the `overhang`."""
    width = len(body[0])
    rule = "-" * (width - overhang)
    lines = [
        f"{title:^{width + overhang}}" + " " * (not overhang),
        *[rule, *heading] * bool(heading),
        rule,
        *body,
        rule,
    ]
    write("".join(f"{line}\n" for line in lines))


def _write_summary(fit: List, models: Submodels) -> None:
    measures, (rank, rss), rows = models.measures(models.full), models.full, models.space.rows
    level = as_doubles(models.space.frame.data[0]).mean()
    left = {
        "R": measures["r2"] ** 0.5,
        "R-Squared": measures["r2"],
        "Adj. R-Squared": measures["adj_r2"],
        "Pred R-Squared": predictive_share(fit),
        "MAE": np.abs(as_doubles(fit.get("residuals"))).mean(),
    }
    right = {
        "RMSE": measures["rmse"],
        "MSE": rss / rows,
        "Coef. Var": 100 * np.sqrt(rss / (rows - rank)) / level,
        "AIC": measures["aic"],
        "SBC": measures["sbc"],
    }
    columns = [
        Column("", [f"{name}      " for name in left], side="<"),
        Column("", fixed(left.values(), 3)),
        Column("", [f"   {name}      " for name in right], side="<"),
        Column("", fixed(right.values(), 3)),
    ]
    write_ruled("Model Summary", [], table_lines(columns)[1:])
    write("".join(f" {short}: {long} \n" for short, long in _GLOSSARY.items()) + "\n")


def _write_anova(models: Submodels) -> None:
    squares = np.array(
        [models.null.deviance - models.full.deviance, models.full.deviance, models.null.deviance]
    )
    df = models.space.rows - np.array([0, models.full.rank, models.null.rank])
    df[0] = df[2] - df[1]
    means = squares[:2] / df[:2]
    (ratio,) = fixed([means[0] / means[1]], 3)
    columns = [
        Column("", ["Regression", "Residual", "Total"], side="<"),
        Column("Squares", fixed(squares, 3)),
        Column("    DF", [f"    {each}" for each in df]),
        Column("Mean Square", [*fixed(means, 3), ""]),
        Column("F", [ratio.rstrip("0").rstrip(".").rjust(len(ratio)), "", ""], "^"),
        Column("Sig.", [*fixed(upper_tail("f", means[0] / means[1], df[0], df[1]), 4), "", ""]),
    ]
    heading, *body = table_lines(columns)
    write_ruled(
        "ANOVA", [f"{'Sum of':>{heading.index('Squares') + 7}}".ljust(len(heading)), heading], body
    )
    write("\n")


def _centred_effects(fit: List) -> Array:
    """Standardised coefficients, with the variables of interactions centred before they are multiplied."""
    source = """function(fit) {
        frame <- model.frame(fit)
        frame[] <- lapply(frame, function(x) if (is.numeric(x)) drop(scale(x)) else x)
        x <- model.matrix(terms(fit), frame, fit$contrasts)
        lm.fit(x, frame[[1]])$coefficients * apply(x, 2, sd)
    }"""
    return as_doubles(invoke(closure(source), fit))


def _write_estimates(fit: List, models: Submodels) -> None:
    table = invoke("summary", fit).get("coefficients")
    (estimates, errors, t, p), names = shaped(table).T, as_strings(dimnames_of(table)[0])
    known = ~np.isnan(as_doubles(fit.get("coefficients")))
    spreads = (
        models.space.design.matrix().std(0)[known] / as_doubles(models.space.frame.data[0]).std()
    )
    has_products = (as_doubles(attr(fit.get("terms"), "order")) > 1).any()
    effects = _centred_effects(fit)[known] if has_products else estimates * spreads
    lower, upper = shaped(invoke("confint", fit))[known].T
    columns = [
        Column("model", names),
        Column("Beta", fixed(estimates, 3)),
        Column("Std. Error", fixed(errors, 3)),
        Column(
            "Std. Beta",
            [
                text if spread else ""
                for text, spread in zip(fixed(effects, 3), spreads, strict=True)
            ],
        ),
        Column("t", fixed(t, 3), "^"),
        Column("Sig", fixed(p, 3), "^"),
        Column("lower", fixed(lower, 3)),
        Column("upper", fixed(upper, 3)),
    ]
    heading, *body = table_lines(columns)
    write_ruled("Parameter Estimates", [heading], body)


def write_regression(fit: List) -> None:
    models = Submodels(fit)
    _write_summary(fit, models)
    _write_anova(models)
    _write_estimates(fit, models)


@builtin("ols_regress(object, ..., iterm = FALSE)")
def regress(model: Value, dots: LazyDots, _interactions: Ignored) -> Value:
    """Report on a linear model, or on a formula with `data`: its fit, ANOVA and coefficients.

    Interactions are found without `iterm`.
    """
    fit = invoke("lm", model, dots) if inherits(model, "formula") else linear_model(model)
    models, table = Submodels(fit), invoke("summary", fit).get("coefficients")
    measures, (rank, error), total, rows = (
        models.measures(models.full),
        models.full,
        models.null.deviance,
        models.space.rows,
    )
    df = {
        "error_df": rows - rank,
        "model_df": rank - models.null.rank,
        "total_df": rows - models.null.rank,
    }
    explained, left = np.divide(total - error, df["model_df"]), np.divide(error, df["error_df"])
    fields = {
        "r": measures["r2"] ** 0.5,
        "rsq": measures["r2"],
        "adjr": measures["adj_r2"],
        "rmse": measures["rmse"],
        "mse": error / rows,
        "mae": np.abs(as_doubles(fit.get("residuals"))).mean(),
        **{name: measures[name] for name in ("aic", "sbc", "sbic")},
        "prsq": predictive_share(fit),
        **df,
        "ess": error,
        "rss": total - error,
        "tss": total,
        "rms": explained,
        "ems": left,
        "f": explained / left,
        "p": upper_tail("f", explained / left, df["model_df"], df["error_df"]),
    }
    for name, column in zip(
        ("betas", "std_errors", "tvalues", "pvalues"), shaped(table).T, strict=True
    ):
        fields[name] = double(column, names=dimnames_of(table)[0])
    return record(fields | {"conf_lm": invoke("confint", fit), "model": fit}, "ols_regress")


@builtin("print.ols_regress(x, ...)")
def print_regression(x: List, _dots: Ignored) -> Invisible:
    """Print the report."""
    write_regression(x.get("model"))
    return Invisible(x)
