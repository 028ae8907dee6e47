"""The naive Bayes classifier, with normal densities for numeric predictors."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Ignored, Invisible, Promise, builtin, generic, invoke
from rlite.library.stats.models.frames import frame_of_call
from rlite.toolkit.fields import numbers
from rlite.toolkit.redrawing import second_value
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    dimnames_of,
    double,
    inherits,
    is_character,
    is_numeric,
    logical,
    make_call,
    make_factor,
    make_list,
    matrix,
    record,
    row_count,
    shaped,
    warn,
    with_attr,
)

generic(
    "naiveBayes(x, ...)",
    "Fit a naive Bayes classifier from a formula, or from predictors and classes.",
)


def _fitted(table: List, y: Value, laplace: float, heading: str, call: Value) -> Value:
    y = invoke("as.factor", y)
    classes, tables = attr(y, "levels"), {}
    for name, column in table.items():
        if is_numeric(column):
            parts = [
                as_doubles(invoke("tapply", column, y, measure, na_rm=True))
                for measure in ("mean", "sd")
            ]
            tables[name] = with_attr(
                matrix(np.column_stack(parts)),
                "dimnames",
                make_list([classes, None], names=[heading, name]),
            )
        else:
            counts = invoke("table", y, column, dnn=character([heading, name]))
            # R counts no levels in text, so its smoothed shares add up to more than one.
            totals = shaped(counts).sum(1, keepdims=True)
            totals = totals + (0 if is_character(column) else laplace * shaped(counts).shape[1])
            tables[name] = double(((shaped(counts) + laplace) / totals).ravel("F"), counts.attrs)
    numeric = logical([is_numeric(column) for column in table.data], names=list(tables))
    fields = {
        "apriori": invoke("table", y, dnn=heading),
        "tables": record(tables),
        "levels": classes,
        "isnumeric": numeric,
        "call": call,
    }
    return record(fields, "naiveBayes")


@builtin("naiveBayes.default(x, y, laplace = 0, ...)")
def bayes_default(context: Context, x: Value, y: Value, laplace: float, _dots: Ignored) -> Value:
    """Tabulate each predictor within each class, adding `laplace` to every count."""
    return _fitted(
        invoke("as.data.frame", x),
        y,
        laplace,
        context.label("y"),
        context.matched_call("naiveBayes.default"),
    )


@builtin("naiveBayes.formula(formula, data, laplace = 0, ..., subset, na.action = na.pass)")
def bayes_formula(
    context: Context,
    formula: Value,
    table: Promise | None = None,
    laplace: float = 0,
    _dots: Ignored = None,
    _subset: Promise | None = None,
    na_action: Value = "na.pass",
) -> Value:
    """Fit a naive Bayes classifier to the variables of a formula."""
    data = second_value(table)
    if counted := inherits(data, "table"):
        cells = invoke("as.data.frame", data)
        rows = np.repeat(np.arange(1.0, row_count(cells) + 1), as_integers(cells.get("Freq")))
        data = invoke("[", cells, rows, -len(cells), drop=False)
    frame = frame_of_call(context, formula, data, na_action, drop_unused=False)
    call = make_call("naiveBayes.default", x=Symbol("X"), y=Symbol("Y"), laplace=Symbol("laplace"))
    call = context.matched_call("naiveBayes.formula") if counted else call
    heading = as_strings(attr(frame, "names"))[0] if counted else "Y"
    return _fitted(
        invoke("[", frame, attr(attr(frame, "terms"), "term.labels")),
        frame.data[0],
        laplace,
        heading,
        call,
    )


@builtin("print.naiveBayes(x, ...)")
def print_bayes(fit: List, _dots: Ignored) -> Invisible:
    """Print the shares of the classes, and each predictor's table."""
    write(
        f"\nNaive Bayes Classifier for Discrete Predictors\n\nCall:\n"
        f"{call_text(fit.get('call'))}\n\nA-priori probabilities:\n"
    )
    invoke("print", invoke("proportions", fit.get("apriori")))
    write("\nConditional probabilities:\n")
    for table in fit.get("tables").data:
        invoke("print", table)
        write("\n")
    return Invisible(fit)


@builtin(
    'predict.naiveBayes(object, newdata, type = c("class", "raw"), threshold = 0.001, eps = 0, ...)'
)
def predict_bayes(
    fit: List, newdata: Value, kind: Choice, threshold: float, eps: float, _dots: Ignored
) -> Value:
    """Predict the class, or with `"raw"` the probabilities. Missing values are passed over."""
    data, scores = invoke("as.data.frame", newdata), np.log(numbers(fit, "apriori"))[None, :]
    for (name, table), numeric in zip(
        fit.get("tables").items(), numbers(fit, "isnumeric"), strict=True
    ):
        if (column := data.get(name)) is None:
            warn(f"variable '{name}' is not in the new data, and is passed over")
            continue
        if numeric:
            mean, spread = shaped(table).T
            spread = np.where(spread <= eps, threshold, spread)
            chances = (
                np.exp(-(((as_doubles(column)[:, None] - mean) / spread) ** 2) / 2)
                / spread
                / (2 * np.pi) ** 0.5
            )
        else:
            codes = as_integers(
                invoke("match", invoke("as.character", column), dimnames_of(table)[1], nomatch=0)
            )
            chances = np.vstack([np.ones(scores.shape[1]), shaped(table).T])[codes]
        scores = scores + np.log(np.where(chances <= eps, threshold, np.nan_to_num(chances, nan=1)))
    if len(scores) != row_count(data):
        raise RError("'newdata' has none of the predictors")
    if kind == "class":
        return make_factor(scores.argmax(1) + 1, fit.get("levels"))
    shares = np.exp(scores - scores.max(1, keepdims=True))
    return matrix(shares / shares.sum(1, keepdims=True), None, fit.get("levels"))
