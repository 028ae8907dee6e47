"""Areas under curves."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from rlite.engine import Ignored, builtin, invoke
from rlite.values import (
    NA_REAL,
    Array,
    RError,
    Value,
    Vector,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    matrix,
    row_count,
)


@builtin("trapz(x, y)")
def trapezoids(x: Vector, y: Vector) -> float:
    """The area under the line through the points (x, y).

    > caTools::trapz(1:3, c(0, 2, 2))
    [1] 3
    """
    if len(x) != len(y):
        raise RError("'x' and 'y' lengths differ")
    heights = as_doubles(y)
    return (
        float(np.diff(as_doubles(x)) @ (heights[1:] + heights[:-1]) / 2) if len(x) > 1 else NA_REAL
    )


def _area(first: Array, second: Array) -> float:
    """The chance that one value of each class are in order. Missing values rank last."""
    if not len(first) or not len(second):
        return 0.5
    ranks = as_doubles(invoke("rank", np.concatenate([first, second])))[: len(first)]
    return float(ranks.mean() - (len(first) + 1) / 2) / len(second)


def _draw(curves: dict[str, tuple[Array, Array]]) -> None:
    invoke(
        "plot", np.array([0.0, 1]), np.array([0.0, 1]), type="n", xaxs="i", yaxs="i",
        xlab="probability of false alarm (1-Specificity)",
        ylab="probability of detection (Sensitivity)", main="ROC Curves",
    )  # fmt: skip
    for colour, pair in enumerate(curves.values(), 1):
        cuts = np.append(-np.inf, np.unique(np.concatenate(pair)))
        rates = [np.searchsorted(np.sort(each), cuts, "right") / len(each) for each in pair]
        invoke(
            "lines", *(rates[::-1] if _area(*pair) < 0.5 else rates), col=colour, type="o", pch=20
        )
    invoke("abline", 0, 1, col="grey")
    colours = np.arange(len(curves)) + 1.0
    invoke("legend", "bottomright", legend=character(list(curves)), col=colours, lty=1, pch=20)


@builtin('colAUC(X, y, plotROC = FALSE, alg = c("Wilcoxon", "ROC"))')
def column_areas(x: Vector, labels: Vector, is_drawn: bool, _algorithm: Ignored) -> Value:
    """The area under the ROC curve of each column of `X`, for each pair of the classes `y`.

    An area is at least 0.5, whichever class is higher. `plotROC` draws the curves.

    > caTools::colAUC(mtcars["wt"], mtcars$am)
                   wt
    0 vs. 1 0.9331984
    """
    table, classes = invoke("as.matrix", x), invoke("as.factor", labels)
    names, codes = as_strings(attr(classes, "levels")), as_integers(classes) - 1
    if len(names) < 2:
        raise RError("colAUC: List of labels 'y' have to contain at least 2 class labels.")
    if not len(codes) or len(codes) != row_count(table):
        raise RError("colAUC: length(y) and nrow(X) must be the same")
    columns, headings = as_doubles(table).reshape(-1, len(codes)), invoke("colnames", table)
    pairs = {
        f"{names[one]} vs. {names[other]}": [
            (each[codes == one], each[codes == other]) for each in columns
        ]
        for one, other in combinations(range(len(names)), 2)
    }
    if is_drawn:
        titles = as_strings(headings) or [str(at + 1) for at in range(len(columns))]
        _draw(
            {
                f"{title}: {pair}" if len(pairs) > 1 else title: values
                for pair, row in pairs.items()
                for title, values in zip(titles, row, strict=True)
            }
        )
    areas = np.array([[_area(*values) for values in row] for row in pairs.values()])
    return matrix(np.maximum(areas, 1 - areas), list(pairs), headings)
