"""How much each predictor matters to a model, or by itself."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, Unsupported, builtin, catching, generic, invoke
from rlite.library.caret.learners.common import as_frame, overall
from rlite.library.caret.learners.lookup import learner_for
from rlite.library.caret.measures import area_under_curve
from rlite.library.caret.resampling import rows_of
from rlite.library.caret.trained import learner_of
from rlite.library.caret.training import settings_in
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import write
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    class_of,
    data_frame,
    double,
    is_factor,
    levels_of,
    record,
    replace_member,
    row_count,
    unsupported,
)

generic("varImp(object, ...)", "Measure how much each predictor matters to a model.")
_METHODS = {
    "lm": "lm",
    "rpart": "rpart",
    "randomForest": "rf",
    "gbm": "gbm",
    "glmnet": "glmnet",
    "multinom": "multinom",
    "nnet": "nnet",
    "mvr": "pls",
    "classbagg": "treebag",
    "regbagg": "treebag",
}


@builtin("varImp.default(object, lambda = NULL, numTrees = NULL, scale = NULL)")
def importance_of_model(model: Value, penalty: Value, trees: Value, _scale: Ignored) -> Value:
    """The size of t or z in a linear model, the gains of trees, or the size of the weights."""
    if not (found := [_METHODS[name] for name in class_of(model) if name in _METHODS]):
        unsupported(f'varImp for an object of class "{class_of(model)[0]}"')
    setting = without_nulls({"lambda": penalty, "n.trees": trees})
    return learner_for(found[0]).importance(model, setting)


def _share_explained(x: Array, y: Array) -> float:
    """By a line if `x` has few values, and otherwise by a loess curve."""
    if (count := len(np.unique(x[~np.isnan(x)]))) < 2:
        return NA_REAL
    data, smoother = data_frame({"x": x, "y": y}), "lm" if count < 0.2 * len(x) else "loess"
    failed, fit = catching(lambda: invoke(smoother, invoke("as.formula", "y ~ x"), data), "error")
    if failed is not None:
        return NA_REAL
    return max(
        1 - (as_doubles(invoke("resid", fit)) ** 2).sum() / np.nansum((y - np.nanmean(y)) ** 2), 0
    )


def _t_value(x: Array, y: Array) -> float:
    if (is_known := ~np.isnan(x + y)).sum() < 3:
        return NA_REAL
    correlation = np.corrcoef(x[is_known], y[is_known])[0, 1]
    return abs(correlation) * np.sqrt((is_known.sum() - 2) / (1 - correlation**2))


@builtin("filterVarImp(x, y, nonpara = FALSE, ...)", needs="NROW(x) == length(y)")
def filter_importance(table: Value, y: Value, is_smooth: bool, _dots: Unsupported = None) -> Value:
    """Judge each predictor alone: by its best area under the ROC curve for each class, or by t.

    With `nonpara`, a numeric response is judged by the share that a smooth curve explains.
    """
    (x, _, names), outcomes = labelled_matrix(invoke("data.matrix", as_frame(table))), as_doubles(y)
    if not is_factor(y):
        measure = _share_explained if is_smooth else _t_value
        return overall(names, double([measure(column.copy(), outcomes) for column in x.T]))
    areas = np.zeros((len(levels_of(y)), x.shape[1]))
    for pair in itertools.combinations(range(len(areas)), 2):
        for at, column in enumerate(x.T):
            rows = np.isin(outcomes - 1, pair) & ~np.isnan(column)
            area = area_under_curve(column[rows], outcomes[rows] - 1 == pair[0])
            areas[pair, at] = np.maximum(areas[pair, at], max(area, 1 - area))
    return invoke("data.frame", data_frame(dict(zip(levels_of(y), areas, strict=True)), names))


@builtin("varImp.train(object, useModel = TRUE, nonpara = TRUE, scale = TRUE, ...)")
def importance_of_train(
    fit: List, by_model: bool, is_smooth: bool, scale: bool, _dots: Unsupported
) -> Value:
    """The final model's own measure, or else `filterVarImp`'s. With `scale`, from 0 to 100."""
    setting, name = settings_in(fit.get("bestTune"))[0], as_string(fit.get("method"))
    table: Any = learner_of(fit).importance(fit.get("finalModel"), setting) if by_model else None
    if table is None:
        data = fit.get("trainingData")
        if data is None:
            raise RError("the training data were not kept")
        y = data.get(".outcome")
        table = filter_importance(replace_member(data, ".outcome", None), y, is_smooth)
        name = "ROC curve" if is_factor(y) else "loess r-squared" if is_smooth else "Linear model"
    if scale:
        table = invoke("-", table, invoke("min", table, na_rm=True))
        table = invoke("*", invoke("/", table, invoke("max", table, na_rm=True)), 100.0)
    return record({"importance": table, "model": name, "calledFrom": "varImp"}, "varImp.train")


def ranked(ranking: List, top: int) -> Any:
    """The `top` rows, the most important first; of two classes, which agree, only one column."""
    if not isinstance(table := ranking.get("importance"), List):
        raise RError("'x' must come from varImp")
    if len(table) == 2:
        table = invoke("setNames", invoke("[", table, 1), "Importance")
    ranks = as_doubles(invoke("rank", -labelled_matrix(table)[0].max(1), ties_method="min")).copy()
    for rank in np.unique(ranks):
        if (is_tied := ranks == rank).sum() > 1:
            ranks[is_tied] += as_doubles(invoke("runif", int(is_tied.sum())))
    order = invoke("order", ranks)
    return rows_of(table, invoke("head", order, top))


@builtin(
    "print.varImp.train(x, top = min(20, dim(x$importance)[1]), "
    "digits = max(3, getOption('digits') - 3), ...)"
)
def print_importance(ranking: List, top: int, digits: int, dots: Dots) -> Invisible:
    """Print the `top` predictors, the most important first."""
    table, count = ranked(ranking, top), row_count(ranking.get("importance"))
    write(f"{as_string(ranking.get('model'))} variable importance\n\n")
    if len(table) > 2:
        write("  variables are sorted by maximum importance across the classes\n")
    if top < count:
        write(f"  only {top} most important variables shown (out of {count})\n\n")
    invoke("print", table, dots, digits=digits)
    return Invisible(ranking)
