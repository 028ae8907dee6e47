"""Printing a forest, and what it says of its predictors."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    builtin,
    generic,
    invoke,
)
from rlite.library.randomForest.prediction import combined
from rlite.library.randomForest.stored import forest_columns, predictors_for, trees_of
from rlite.library.tree.predictors import fit_of
from rlite.syntax import deparse_lines
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_string,
    as_strings,
    dimnames_of,
    double,
    is_character,
    matrix,
    record,
    shaped,
)

generic("importance(x, ...)", "Get the importance of each predictor in a forest.")


@builtin("print.randomForest(x, ...)")
def print_forest(fit: List, _dots: Ignored) -> Invisible:
    """Print a forest's size, and its error out of bag and on any test set."""
    count = int(numbers(fit, "ntree")[0])
    write(
        f"\nCall:\n {' '.join(deparse_lines(fit.get('call')))} \n{'Type of random forest':>36}: "
        f"{as_string(fit.get('type'))}\n"
    )
    write(
        f"{'Number of trees':>36}: {count}\nNo. of variables tried at each split: "
        f"{numbers(fit, 'mtry')[0]:.0f}\n\n"
    )
    for part, own in ((fit, True), (fit.get("test") or List([]), False)):
        if part.get("confusion") is not None:
            rate = formatted(round(100 * numbers(part, "err.rate")[count - 1], 2))
            write(
                f"{'OOB estimate of  error rate' if own else 'Test set error rate':>35}: {rate}%\n"
                f"Confusion matrix:\n"
            )
            invoke("print", part.get("confusion"))
        elif part.get("mse") is not None:
            error = numbers(part, "mse")[-1]
            write(
                f"{'Mean of squared residuals' if own else 'Test set MSE':>35}: "
                f"{formatted(error if own else round(error, 2))}\n"
            )
            write(
                f"{'% Var explained':>35}: {formatted(round(100 * numbers(part, 'rsq')[-1], 2))}\n"
            )
    if (line := numbers(fit, "coefs")) is not None:
        write(
            f"  Bias correction applied:\n  Intercept:  {formatted(line[0])} \n"
            f"      Slope:  {formatted(line[1])} \n"
        )
    return Invisible(fit)


@builtin("importance.randomForest(x, type = NULL, class = NULL, scale = TRUE, ...)")
def importance(
    fit: List, kind: int | None, chosen: str | None, scale: bool, _dots: Ignored = None
) -> Value:
    """Get the harm of shuffling each predictor (`type = 1`), or the impurity that it removes (2)."""
    stored = fit_of(fit, "randomForest", "x is not of class randomForest").get("importance")
    table, (names, headings) = shaped(stored).copy(), map(as_strings, dimnames_of(stored))
    if scale and len(headings) > 1:
        spread = numbers(fit, "importanceSD").reshape(len(table), -1, order="F")
        table[:, :-1] /= np.where(spread > 1e-15, spread, 1)
    if kind not in (None, 1, 2) or chosen not in (None, *headings):
        raise RError("Wrong type or class specified")
    kept = (
        [at for at, name in enumerate(headings) if name == chosen]
        if chosen
        else list(range(len(headings)))
    )
    kept = kept if kind is None or chosen else kept[-2:-1] if kind == 1 else kept[-1:]
    return matrix(table[:, kept], names, [headings[at] for at in kept] or None)


@builtin(
    """varImpPlot(x, sort = TRUE, n.var = 30, type = NULL, class = NULL, scale = TRUE,
    main = deparse(substitute(x)), ...)"""
)
def importance_plot(
    fit: List,
    ordered: bool,
    most: int,
    kind: int | None,
    chosen: str | None,
    scale: bool,
    title: Value,
    dots: LazyDots,
) -> Invisible:
    """Draw a dot chart of each measure of importance."""
    measures = importance(fit, kind, chosen, scale)
    table, (names, headings) = shaped(measures)[:, -2:], map(as_strings, dimnames_of(measures))
    before = invoke("par", mfrow=double([1, 2])) if table.shape[1] > 1 else None
    for values, heading in zip(table.T, headings[-2:], strict=True):
        order = (np.argsort(-values) if ordered else np.arange(len(values)))[:most][::-1]
        invoke(
            "dotchart",
            double(values[order], names=[names[at] for at in order]),
            dots,
            xlab=heading,
            main=title,
        )
    if before is not None:
        invoke("par", before)
    return Invisible(matrix(table, names, headings[-2:]))


@builtin('plot.randomForest(x, type = "l", main = deparse(substitute(x)), ...)')
def plot_forest(fit: List, kind: str, title: Value, dots: LazyDots) -> Invisible:
    """Plot the error out of bag against the number of trees."""
    if (errors := fit.get("err.rate") or fit.get("mse")) is None:
        raise RError("the forest has no errors to plot")
    invoke("matplot", errors, dots, type=kind, xlab="trees", ylab="Error", main=title)
    return Invisible(errors)


@builtin(
    """partialPlot(x, pred.data, x.var, which.class, w, plot = TRUE, add = FALSE, n.pt = 51, rug = TRUE,
    xlab = NULL, ylab = "", main = NULL, ...)"""
)
def partial_plot(
    fit: List,
    data: Value,
    variable: Promise,
    chosen: str | None = None,
    weights: Value = None,
    draw: bool = True,
    add: bool = False,
    points: int = 51,
    rug: bool = True,
    across: Value = None,
    up: Value = "",
    title: Value = None,
    dots: LazyDots = LazyDots(),
) -> Invisible:
    """Plot the mean prediction, or a class's centred log vote, as one predictor varies."""
    trees = trees_of(fit)
    known, classes = dict(fit.get("forest").get("xlevels").items()), as_strings(fit.get("classes"))
    name = (
        variable.expr.name
        if isinstance(variable.expr, Symbol) and variable.expr.name in known
        else as_string(variable.force())
    )
    if name not in known or chosen not in (None, *classes):
        raise RError("the forest has no such variable or class")
    x = predictors_for(fit.get("forest"), forest_columns(data))
    w = np.ones(x.values.shape[1]) if weights is None else as_doubles(weights)
    if len(w) != x.values.shape[1] or not (present := ~np.isnan(x.values).any(0)).any():
        raise RError("'pred.data' must have complete rows, and 'w' a weight for each row")
    x, w = x.take(present), w[present]
    column, means = x.values[list(known).index(name)], []
    deciles, grid = (
        np.quantile(column, np.arange(1, 10) / 10),
        np.linspace(column.min(), column.max(), min(points, len(np.unique(column)))),
    )
    categorical = is_character(known[name])
    if categorical:
        grid = np.arange(len(known[name])) + (0 if x.levels[list(known).index(name)] else 1)
    for value in grid:
        column[:] = value
        total = combined(trees, len(classes), x)
        if classes:
            logs = np.log(np.maximum(total / total.sum(1, keepdims=True), np.finfo(float).eps))
            total = logs[:, classes.index(chosen or classes[0])] - logs.mean(1)
        means.append(total.ravel() @ w / w.sum())
    labels = {"xlab": across or name, "ylab": up, "main": title or f"Partial Dependence on {name}"}
    if draw and categorical:
        invoke("barplot", double(means), dots, names_arg=known[name], add=add, **labels)
    elif draw:
        invoke(
            "lines" if add else "plot",
            grid,
            double(means),
            dots,
            type="l",
            **({} if add else labels),
        )
        if rug:
            invoke("rug", deciles)
    return Invisible(record({"x": known[name] if categorical else grid, "y": double(means)}))
