"""Predictions and partial dependence of a boosted model."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Ignored,
    LazyDots,
    Unsupported,
    builtin,
    invoke,
)
from rlite.library.gbm.stored import (
    best_count,
    ensemble_of,
    gbm_fit,
    kept_cases,
    level_counts,
    on_scale,
    predictors_for,
    scores,
    whole,
)
from rlite.numerics.trees import boosting
from rlite.toolkit.fields import numbers
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_integers,
    as_strings,
    attr,
    character,
    checked_length,
    data_frame,
    double,
    is_character,
    is_factor,
    length,
    make_factor,
    matrix,
    to_value,
    warn,
    with_attr,
)


@builtin('predict.gbm(object, newdata, n.trees, type = "link", single.tree = FALSE, ...)')
def predict_gbm(
    fit: List,
    newdata: Value = None,
    counts: Value = None,
    kind: str = "link",
    alone: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Predict from the first `n.trees` trees; several numbers give a column each.

    With `single.tree`, each column is what that tree alone adds.
    """
    model, classes, most = ensemble_of(fit), whole(fit, "num.classes"), whole(fit, "n.trees")
    if counts is None:
        invoke("message", f"Using {(counts := best_count(fit))} trees...\n")
    if (wanted := np.maximum(as_integers(counts), 0)).max(initial=0) > most:
        wanted = np.minimum(wanted, most)
        warn(
            "Number of trees not specified or exceeded number fit so far. "
            f"Using {' '.join(map(str, wanted))}."
        )
    x = kept_cases(fit).x if newdata is None else predictors_for(fit, newdata)
    if attr(fit.get("Terms"), "offset") is not None:
        warn("predict.gbm does not add the offset to the predicted values.")
    f, done = np.full((classes, x.values.shape[1]), numbers(fit, "initF")[0]), 0
    table = np.zeros((len(wanted), *f.shape))
    for at in np.argsort(wanted):
        rounds, done = range(max(wanted[at] - 1, 0) if alone else done, wanted[at]), wanted[at]
        table[at] = on_scale(
            fit, f := scores(model, classes, rounds, x, 0 * f if alone else f), kind
        )
    labels = character(map(str, wanted))
    if classes > 1:
        return with_attr(to_value(table.T), "dimnames", List([None, fit.get("classes"), labels]))
    return double(table) if len(wanted) == 1 else matrix(table[:, 0].T, None, labels)


def _chosen(fit: List, variables: Value) -> list[int]:
    names = gbm_fit(fit).get("var.names")
    places = as_integers(
        invoke("match", variables, names) if is_character(variables) else variables
    )
    if not len(places) or places.min() < 1 or places.max() > length(names):
        raise RError(f"i.var must name predictors, or be between 1 and {length(names)}")
    return (places - 1).tolist()


def _dependence(fit: List, count: int, grid: dict[int, Array]) -> Array:
    """A row for each class."""
    model, classes = ensemble_of(fit), whole(fit, "num.classes")
    trees = (slice(group, max(count, 0) * classes, classes) for group in range(classes))
    parts = [boosting.partial_dependence(model, own, level_counts(fit), grid) for own in trees]
    return np.array(parts) + numbers(fit, "initF")[0]


@builtin(
    """plot.gbm(x, i.var = 1, n.trees = x$n.trees, continuous.resolution = 100, return.grid = FALSE,
    type = c("link", "response"), level.plot = TRUE, contour = FALSE, number = 4, overlap = 0.1,
    col.regions = function(n) hcl.colors(n), ...)"""
)
def plot_gbm(
    fit: List,
    variables: Value,
    count: int,
    points: int,
    as_grid: bool,
    kind: Choice,
    flat: bool,
    contour: bool,
    slices: Value,
    _overlap: Unsupported,
    colours: Value,
    dots: LazyDots,
) -> Value:
    """Plot the prediction against up to three predictors, averaged over the others."""
    chosen, names = _chosen(fit, variables), as_strings(fit.get("var.names"))
    known = [fit.get("var.levels").data[at] for at in chosen]
    axes = [
        np.arange(float(len(own)))
        if is_character(own)
        else np.linspace(own.data[0], own.data[-1], max(points, 1))
        for own in known
    ]
    checked_length(float(np.prod([float(len(axis)) for axis in axes])))
    grid = [part.ravel("F") for part in np.meshgrid(*axes, indexing="ij")]
    y = on_scale(fit, _dependence(fit, count, dict(zip(chosen, grid, strict=True))), kind)
    columns = [
        make_factor(values + 1, own) if is_character(own) else double(values)
        for values, own in zip(grid, known, strict=True)
    ]
    labels = [names[at] for at in chosen]
    if len(chosen) > 3 and not as_grid:
        warn("plot.gbm() will only create up to (and including) 3-way interaction plots.")
    if as_grid or len(chosen) > 3:
        heights = matrix(y.T, None, fit.get("classes")) if len(y) > 1 else double(y[0])
        return data_frame([*zip(labels, columns, strict=True), ("y", heights)])
    # Numbers go on the axes, and factors make the panels.
    order = sorted(range(len(chosen)), key=lambda at: is_factor(columns[at]))
    table = {f"x{place + 1}": invoke("rep", columns[at], len(y)) for place, at in enumerate(order)}
    style: dict[str, Any] = {"xlab": labels[order[0]]}
    if len(y) > 1:
        table["class"] = make_factor(
            np.repeat(np.arange(len(y)) + 1, y.shape[1]), fit.get("classes")
        )
    if len(chosen) == 3 and not is_factor(table["x3"]):
        table["x3"] = invoke("cut", table["x3"], slices)
    if len(chosen) > 1 and not is_factor(table["x2"]):
        sides, function, used = "y ~ x1 * x2", "levelplot" if flat else "wireframe", 2
        style |= {"ylab": labels[order[1]], "col.regions": colours} | (
            {"contour": contour} if flat else {}
        )
    else:
        sides, function, used = "y ~ x1", "stripplot" if is_factor(table["x1"]) else "xyplot", 1
        style |= {"type": "l"} if function == "xyplot" else {}
    panels = " * ".join(list(table)[used:])
    formula = invoke("as.formula", f"{sides} | {panels}" if panels else sides)
    style = {name: value for name, value in style.items() if name not in dots.names}
    return invoke(
        f"lattice::{function}", formula, dots, data=data_frame(table | {"y": y.ravel()}), **style
    )


@builtin("interact.gbm(x, data, i.var = 1, n.trees = x$n.trees)")
def interaction_strength(fit: List, data: Value, variables: Value, count: int) -> Value:
    """Get Friedman's H: the share of the joint effect of some predictors that is interaction."""
    chosen, x = _chosen(fit, variables), predictors_for(fit, data).values
    if whole(fit, "interaction.depth") < len(chosen):
        raise RError("interaction.depth too low in model call")
    excess = joint = np.zeros((1, 1))
    for size in range(1, len(chosen) + 1):
        for subset in itertools.combinations(chosen, size):
            joint = _dependence(fit, count, {at: x[at] for at in subset})
            joint -= joint.mean(1, keepdims=True)
            excess = excess + (-1) ** (len(chosen) - size) * joint
    share = (excess**2).sum(1) / (joint**2).sum(1)
    return double(np.sqrt(np.where(share > 1, np.nan, share)), names=fit.get("classes"))
