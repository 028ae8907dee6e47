"""Printing a boosted model, its influences, and its best number of trees."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    invoke,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.gbm.stored import (
    best_count,
    ensemble_of,
    gbm_fit,
    kept_cases,
    loss_of,
    scores,
    whole,
)
from rlite.numerics.trees import boosting, losses
from rlite.numerics.trees.boosting import (
    GAIN,
    VARIABLE,
)
from rlite.numerics.trees.losses import LOSSES
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
    double,
    integer,
    length,
    warn,
    with_attr,
)

_COLUMNS = (
    "SplitVar",
    "SplitCodePred",
    "LeftNode",
    "RightNode",
    "MissingNode",
    "ErrorReduction",
    "Weight",
    "Prediction",
)
_LOSS_LABELS = {
    "gaussian": "Squared error loss",
    "laplace": "Absolute loss",
    "adaboost": "AdaBoost exponential bound",
    "quantile": "Quantile loss",
}


def _influence(fit: List, count: int) -> Array:
    nodes = (
        ensemble_of(fit)
        .nodes[: max(count, 0) * whole(fit, "num.classes")]
        .reshape(-1, boosting.FIELDS)
    )
    width = length(fit.get("var.names"))
    return np.bincount(nodes[:, VARIABLE].astype(int) + 1, nodes[:, GAIN], width + 1)[1:]


@builtin("relative.influence(object, n.trees, scale. = FALSE, sort. = FALSE)")
def relative_influence(
    fit: List, count: int | None = None, scale: bool = False, ordered: bool = False
) -> Value:
    """Sum what the splits on each predictor gain. `scale.` makes the largest sum one."""
    if count is None:
        write(f"n.trees not given. Using {(count := best_count(gbm_fit(fit)))} trees.\n")
    influence = _influence(fit, count)
    result = double(influence / (influence.max() if scale else 1), names=fit.get("var.names"))
    return invoke("rev", invoke("sort", result)) if ordered else result


@builtin("permutation.test.gbm(object, n.trees)")
def permutation_influence(fit: List, count: int) -> Value:
    """Measure how much the training error rises when each predictor in turn is shuffled."""
    model, (x, y, w, offset), classes = ensemble_of(fit), kept_cases(fit), whole(fit, "num.classes")
    if not 1 <= count <= whole(fit, "n.trees"):
        raise RError("n.trees is out of range")
    (name, alpha), order = loss_of(fit.get("distribution")), sample_positions(len(y), len(y)) - 1
    start, harm = np.tile(numbers(fit, "initF")[0] + offset, (classes, 1)), np.zeros(len(x.levels))
    for variable in np.flatnonzero(_influence(fit, count)):
        shuffled = x._replace(values=x.values.copy())
        shuffled.values[variable] = x.values[variable, order]
        f = scores(model, classes, range(count), shuffled, start)
        total = losses.total_deviance.compiled(LOSSES.index(name), alpha, y, f.ravel(), w)
        harm[variable] = total / w.sum() - numbers(fit, "train.error")[count - 1]
    return double(harm)


@builtin("pretty.gbm.tree(object, i.tree = 1)")
def tree_table(fit: List, number: int) -> Value:
    """Tabulate the nodes of one tree. Nodes and predictors count from zero, and a leaf has -1."""
    if not 1 <= number <= length(trees := gbm_fit(fit).get("trees")):
        raise RError(f"i.tree is out of range. Must be less than {length(trees)}")
    columns = trees.data[number - 1].data
    return data_frame(
        dict(zip(_COLUMNS, columns, strict=True)), integer(np.arange(length(columns[0])))
    )


@builtin("show.gbm(x, ...)")
@builtin("print.gbm(x, ...)")
def print_gbm(fit: List, _dots: Ignored) -> Invisible:
    """Print the loss, the number of trees, and how many predictors matter."""
    influence = _influence(gbm_fit(fit), best_count(fit))
    if fit.get("call") is not None:
        invoke("print", fit.get("call"))
    write(
        f"A gradient boosted model with {as_string(fit.get('distribution').get('name'))} loss "
        f"function.\n{len(fit.get('train.error'))} iterations were performed.\n"
    )
    for field, label in (("cv.error", "cross-validation"), ("valid.error", "test-set")):
        if (errors := numbers(fit, field)) is not None and not np.isnan(errors).all():
            write(f"The best {label} iteration was {errors.argmin() + 1}.\n")
    write(
        f"There were {len(influence)} predictors of which {np.count_nonzero(influence)} had "
        f"non-zero influence.\n"
    )
    return Invisible(fit)


@builtin(
    """summary.gbm(object, cBars = length(object$var.names), n.trees = object$n.trees, plotit = TRUE,
    order = TRUE, method = gbm::relative.influence, normalize = TRUE, ...)"""
)
def summary_gbm(
    fit: List,
    bars: int,
    count: int,
    draw: bool,
    ordered: bool,
    method: Function,
    normalise: bool,
    dots: LazyDots,
) -> Value:
    """Tabulate and plot each predictor's share of the improvement."""
    names = np.array(as_strings(gbm_fit(fit).get("var.names")), object)
    if count > whole(fit, "n.trees"):
        count = whole(fit, "n.trees")
        warn(f"Exceeded total number of GBM terms. Results use n.trees={count} terms.\n")
    measured = invoke(method, fit, count)
    if len(influence := np.maximum(as_doubles(measured), 0)) != len(names):
        raise RError("'method' must give a number for each predictor")
    influence, ranked = (
        100 * influence / influence.sum() if normalise else influence,
        np.argsort(-influence, kind="stable"),
    )
    if draw:
        shown = ranked[: bars if bars > 0 else 10][::-1]
        colours = invoke("rainbow", len(shown), start=3 / 6, end=4 / 6)
        heights = double(influence[shown], names=names[shown])
        invoke("barplot", heights, dots, horiz=True, col=colours, xlab="Relative influence")
    order = ranked if ordered else np.arange(len(names))
    rows = None if attr(measured, "names") is None else names[order].tolist()
    return data_frame({"var": character(names[order]), "rel.inf": influence[order]}, rows)


def _draw_gains(fit: List, smooth: Array, best: int, overlay: bool) -> None:
    gains = numbers(fit, "oobag.improve")
    at = np.arange(1.0, len(gains) + 1)
    if overlay:
        invoke("par", new=True)
        invoke("plot", at, smooth.cumsum(), col="blue", type="l", xlab="", ylab="", axes=False)
        invoke("axis", 4)
        invoke("mtext", "OOB improvement", side=4, col="blue", line=2)
    invoke("plot", at, gains, type="l", xlab="Iteration", ylab="OOB change")
    invoke("lines", at, smooth, col="red", lwd=2)
    invoke("abline", h=0, v=best, col="blue")


def _smoothed_gains(fit: List) -> List:
    gains = numbers(fit, "oobag.improve")
    if not np.isfinite(gains).all():
        raise RError("Cannot compute OOB estimate or the OOB curve when bag.fraction=1.")
    at = np.arange(1.0, len(gains) + 1)
    formula, size = invoke("as.formula", "y ~ x"), min(max(4, len(gains) / 10), 50)
    smooth = invoke("loess", formula, data_frame({"x": at, "y": gains}), enp_target=size)
    call = "loess(formula = object$oobag.improve ~ x, enp.target = min(max(4, length(x)/10), 50))"
    return with_fields(smooth, call=invoke("str2lang", call), x=double(at), y=smooth.get("fitted"))


@builtin("gbm.perf(object, plot.it = TRUE, oobag.curve = FALSE, overlay = TRUE, method)")
def gbm_perf(
    fit: List,
    draw: bool = True,
    with_gains: bool = False,
    overlay: bool = True,
    method: str | None = None,
) -> Value:
    """Choose the number of trees by `method` "cv", "test" or "OOB", and plot the errors.

    `oobag.curve` also plots the gains out of bag, and `overlay` puts their sum on the first plot.
    """
    tested = numbers(gbm_fit(fit), "train.fraction")[0] < 1
    method = method or ("test" if tested else "OOB" if fit.get("cv.error") is None else "cv")
    smoother: Any = None
    if method == "OOB":
        invoke(
            "message",
            "The estimate out of bag tends to be too low; cv.folds > 1 usually does better.",
        )
        errors = -numbers(smoother := _smoothed_gains(fit), "y").cumsum()
    else:
        errors = numbers(fit, {"cv": "cv.error", "test": "valid.error"}.get(method, ""))
    if errors is None or np.isnan(errors).all():
        raise RError(f'the fit has no errors for method = "{method}"')
    best = int(np.nanargmin(errors)) + 1
    if draw:
        curves = {"black": numbers(fit, "train.error")}
        curves |= {"red": numbers(fit, "valid.error")} if tested else {}
        curves |= {"green": errors} if method == "cv" else {}
        name = loss_of(fit.get("distribution"))[0]
        label = _LOSS_LABELS.get(name, f"{name.title()} deviance")
        limits = invoke("range", *curves.values(), finite=True)
        invoke("plot", curves["black"], type="n", ylim=limits, xlab="Iteration", ylab=label)
        for colour, curve in curves.items():
            invoke("lines", curve, col=colour)
        invoke("abline", v=best, col="blue", lty=2, lwd=2)
        if with_gains:
            _draw_gains(fit, numbers(smoother or _smoothed_gains(fit), "y"), best, overlay)
    return with_attr(best, "smoother", smoother)
