"""What a forest says of its rows: margins, outliers, prototypes and maps."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Invisible, LazyDots, builtin, generic, invoke
from rlite.library.randomForest.stored import forest_fit
from rlite.library.tree.predictors import table_columns
from rlite.toolkit.fields import with_fields
from rlite.toolkit.matrices import numeric_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    character,
    double,
    levels_of,
    matrix,
    names_attr,
    shaped,
    with_class,
)

generic("margin(x, ...)", "Get the lead in votes of each row's true class over the next best.")
generic("outlier(x, ...)", "Measure how far each row is from the others of its class.")

_COLOURS = ("#E41A1C", "#377EB8", "#4DAF4A", "#984EA3", "#FF7F00", "#FFFF33", "#A65628", "#F781BF")


def _groups(labels: Value, rows: int) -> tuple[Array, list[str]]:
    factor = invoke("as.factor", labels)
    if len(codes := as_integers(factor)) != rows or not (codes > 0).all():
        raise RError("there must be a class for each row")
    return codes - 1, levels_of(factor)


def _colours(labels: Value, palette: Value = None) -> Value:
    factor = invoke("as.factor", labels)
    if palette is None:
        count = len(levels_of(factor))
        palette = character(_COLOURS) if count <= len(_COLOURS) else invoke("rainbow", count)
    return invoke("[", palette, as_doubles(factor))


def _proximity_of(fit: Value) -> Value:
    if (proximity := forest_fit(fit).get("proximity")) is None:
        raise RError("no proximity measures available; grow the forest with proximity = TRUE")
    return proximity


def _square(x: Value) -> Array:
    near = numeric_matrix(x, "x")
    if near.shape[0] != near.shape[1]:
        raise RError("x must be a square matrix")
    return near


@builtin("margin.default(x, observed, ...)")
def vote_margins(table: Value, observed: Value, _dots: Ignored = None) -> Value:
    """Get margins from a matrix of votes, with a column for each class, and the `observed` classes."""
    votes = numeric_matrix(table, "x")
    votes = votes / votes.sum(1, keepdims=True) if (votes > 1).any() else votes
    groups, classes = _groups(observed, len(votes))
    if len(classes) != votes.shape[1]:
        raise RError("number of columns in x must equal the number of levels in observed")
    own = groups[:, None] == np.arange(len(classes))
    margins = votes[own] - np.where(own, -np.inf, votes).max(1)
    return with_class(double(margins, names=[classes[group] for group in groups]), "margin")


@builtin("margin.randomForest(x, ...)")
def forest_margins(fit: List, _dots: Ignored) -> Value:
    """Get the margin of each training row, from the votes out of bag."""
    if forest_fit(fit).get("votes") is None:
        raise RError("margin not defined for regression Random Forests")
    return vote_margins(invoke("unclass", fit.get("votes")), fit.get("y"))


@builtin("plot.margin(x, sort = TRUE, ...)")
def plot_margins(x: Value, ordered: bool, dots: LazyDots) -> Invisible:
    """Plot the margins, in a colour for each class."""
    x = invoke("sort", invoke("unclass", x)) if ordered else invoke("unclass", x)
    style = {"col": _colours(names_attr(x)), "pch": 20, "ylab": "x"}
    invoke("plot", x, dots, **{key: style[key] for key in style if key not in dots.names})
    return Invisible(None)


@builtin("outlier.default(x, cls = NULL, ...)")
def outlyingness(proximity: Value, labels: Value = None, _dots: Ignored = None) -> Value:
    """From a matrix of proximities: one over a row's squared nearness to its class, standardised."""
    near = _square(proximity)
    groups = np.zeros(len(near)) if labels is None else _groups(labels, len(near))[0]
    scores = np.zeros(len(near))
    for group in np.unique(groups):
        own = groups == group
        nearness = (near[np.ix_(own, own)] ** 2).sum(1)
        raw = len(near) / np.where(nearness == 0, 1, nearness)
        scores[own] = (raw - np.median(raw)) / as_doubles(invoke("mad", raw))
    return double(scores, names=invoke("rownames", proximity))


@builtin("outlier.randomForest(x, ...)")
def forest_outliers(fit: List, _dots: Ignored) -> Value:
    """Measure how far each training row is from its class, by the forest's proximities."""
    if forest_fit(fit).get("classes") is None:
        raise RError("no outlier measure for regression")
    return outlyingness(_proximity_of(fit), fit.get("y"))


@builtin("classCenter(x, label, prox, nNbr = min(table(label)) - 1)")
def class_centres(table: Value, labels: Value, proximity: Value, count: int) -> Value:
    """For each class, the medians around the row that has most of that class among its neighbours."""
    columns, near = table_columns(table), _square(proximity)
    x = np.column_stack([as_doubles(column) for column in columns.values()])
    groups, classes = _groups(labels, len(near))
    if len(x) != len(near) or count < 1:
        raise RError("'prox' must have a row for each row of 'x', and 'nNbr' must be positive")
    neighbours, centres = np.argsort(-near, axis=1, kind="stable")[:, :count], {}
    for group in dict.fromkeys(groups.tolist()):
        alike = groups[neighbours] == group
        best = int(as_doubles(invoke("max.col", matrix(alike.sum(1)[None] + 0.0)))[0]) - 1
        centres[classes[group]] = np.median(x[neighbours[best, alike[best]]], axis=0)
    return matrix(np.array(list(centres.values())), list(centres), list(columns))


@builtin("MDSplot(rf, fac, k = 2, palette = NULL, pch = 20, ...)")
def scaling_plot(
    fit: List, labels: Value, count: int, palette: Value, symbol: Value, dots: LazyDots
) -> Invisible:
    """Map the rows in `k` dimensions by their proximities, coloured by the factor `fac`."""
    scaling = invoke("cmdscale", invoke("-", 1.0, _proximity_of(fit)), eig=True, k=count)
    rows = as_strings(invoke("rownames", points := scaling.get("points"))) or None
    points = matrix(shaped(points), rows, numbered(shaped(points).shape[1], "Dim "))
    invoke(
        "plot" if count <= 2 else "pairs", points, dots, col=_colours(labels, palette), pch=symbol
    )
    return Invisible(with_fields(scaling, points=points))
