"""Measures of how good predictions are."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, builtin, invoke
from rlite.library.caret.confusion import confusion_matrix
from rlite.toolkit.fields import numbers
from rlite.values import (
    NA_REAL,
    Array,
    Atomic,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    attr,
    box,
    double,
    is_character,
    is_factor,
    is_matrix,
    levels_of,
    names_of,
)


def _named(scores: dict[str, float]) -> Value:
    return double(np.array(list(scores.values()), float), names=list(scores))


@builtin("RMSE(pred, obs, na.rm = FALSE)")
def root_mean_square(predicted: Value, observed: Value, drop: bool) -> Value:
    """Get the root mean squared error of predictions."""
    squares = double(as_doubles(invoke("-", predicted, observed)) ** 2)
    return invoke("sqrt", invoke("mean", squares, na_rm=drop))


@builtin("MAE(pred, obs, na.rm = FALSE)")
def mean_absolute(predicted: Value, observed: Value, drop: bool) -> Value:
    """Get the mean absolute error of predictions."""
    return invoke("mean", invoke("abs", invoke("-", predicted, observed)), na_rm=drop)


@builtin('R2(pred, obs, formula = "corr", na.rm = FALSE)')
def r_squared(predicted: Value, observed: Value, formula: str, drop: bool) -> Value:
    """Get the squared correlation with the truth, or the "traditional" share of variance explained."""
    if formula == "corr":
        use = "complete.obs" if drop else "everything"
        return invoke("^", invoke("cor", observed, predicted, use=use), 2.0)
    if formula != "traditional":
        raise RError('\'formula\' must be "corr" or "traditional"')
    count = (~np.isnan(as_doubles(predicted))).sum()
    squares = invoke("sum", as_doubles(invoke("-", observed, predicted)) ** 2, na_rm=drop)
    return 1 - as_number(squares) / (
        (count - 1) * as_doubles(invoke("var", observed, na_rm=drop))[0]
    )


@builtin("postResample(pred, obs)")
def post_resample(predicted: Atomic, observed: Atomic) -> Value:
    """Judge predictions: RMSE, R squared and MAE of numbers, or accuracy and kappa of classes."""
    if len(predicted) != len(observed):
        raise RError("'pred' and 'obs' must have the same length")
    if is_factor(observed):
        guess = as_doubles(invoke("match", predicted, attr(observed, "levels")))
        guess, truth = (
            each[~np.isnan(guess + as_doubles(observed))] for each in (guess, as_doubles(observed))
        )
        if not len(guess):
            return _named(dict.fromkeys(("Accuracy", "Kappa"), NA_REAL))
        size = len(levels_of(observed)) + 1
        called, actual = (np.bincount(each.astype(int), minlength=size) for each in (guess, truth))
        accuracy, chance = np.mean(guess == truth), (called / len(guess)) @ (actual / len(guess))
        kappa = (accuracy - chance) / (1 - chance) if chance < 1 else NA_REAL
        return _named({"Accuracy": accuracy, "Kappa": kappa})
    is_known = ~np.isnan(as_doubles(predicted))
    guess, truth = as_doubles(predicted)[is_known], as_doubles(observed)[is_known]
    if not len(guess):
        return _named(dict.fromkeys(("RMSE", "Rsquared", "MAE"), NA_REAL))
    varies = (guess != guess[0]).any() and (truth != truth[0]).any()
    correlation = invoke("cor", guess, truth, use="pairwise.complete.obs") if varies else NA_REAL
    return _named(
        {
            "RMSE": np.mean((guess - truth) ** 2) ** 0.5,
            "Rsquared": as_number(correlation) ** 2 if varies else NA_REAL,
            "MAE": np.abs(guess - truth).mean(),
        }
    )


def _outcomes(data: List) -> tuple[Atomic, Atomic]:
    if data.get("pred") is None or data.get("obs") is None:
        raise RError("'data' must have the columns 'pred' and 'obs'")
    guess, truth = (invoke("c", data.get(name)) for name in ("pred", "obs"))
    truth = invoke("as.factor", truth) if is_character(truth) else truth
    return box(guess), box(truth)


@builtin("defaultSummary(data, lev = NULL, model = NULL)")
def default_summary(data: List, _classes: Ignored = None, _model: Ignored = None) -> Value:
    """`postResample` of the columns `pred` and `obs`."""
    return post_resample(*_outcomes(data))


def area_under_curve(scores: Array, is_case: Array) -> float:
    """The chance that a case scores higher than a control."""
    cases, controls = is_case.sum(), (~is_case).sum()
    if np.isnan(scores).any() or not cases * controls:
        return NA_REAL
    return (as_doubles(invoke("rank", scores))[is_case].sum() - cases * (cases + 1) / 2) / (
        cases * controls
    )


def _area_under_precision(scores: Array, is_case: Array) -> float:
    """By trapezoids between the cutoffs, from the highest score on."""
    order = np.argsort(-scores, kind="stable")
    last = np.r_[np.flatnonzero(np.diff(scores[order])), len(order) - 1]
    found = is_case[order].cumsum()[last]
    return float(np.trapezoid(found / (last + 1), found / is_case.sum()))


def _chances(data: List, classes: Value) -> tuple[Array, Array]:
    """Each class's probabilities, and whether it is the true one."""
    if not (names := as_strings(classes)) or any(data.get(name) is None for name in names):
        raise RError(
            "Class probabilities are needed to score models using the area under the ROC curve. "
            "Set `classProbs = TRUE` in the trainControl() function."
        )
    truth = as_doubles(invoke("match", _outcomes(data)[1], classes))
    return np.array([numbers(data, name) for name in names]), truth == np.c_[1 : len(names) + 1]


def _two_classes(data: List, classes: Value, summary: str) -> tuple[Array, Array, Value]:
    if (count := len(levels_of(_outcomes(data)[1]))) > 2:
        raise RError(
            f"Your outcome has {count} levels. The {summary}() function isn't appropriate."
        )
    chances, is_true = _chances(data, classes)
    return chances[0], is_true[0], invoke("table", *_outcomes(data))


@builtin("twoClassSummary(data, lev = NULL, model = NULL)")
def two_class_summary(data: List, classes: Value, _model: Ignored) -> Value:
    """The area under the ROC curve, sensitivity and specificity, for the first class of `lev`."""
    scores, is_case, table = _two_classes(data, classes, "twoClassSummary")
    first, second = as_strings(classes)
    return _named(
        {
            "ROC": area_under_curve(scores, is_case),
            "Sens": as_number(invoke("caret::sensitivity", table, positive=first)),
            "Spec": as_number(invoke("caret::specificity", table, negative=second)),
        }
    )


@builtin("prSummary(data, lev = NULL, model = NULL)")
def precision_summary(data: List, classes: Value, _model: Ignored) -> Value:
    """The area under the curve of precision by recall, and precision, recall and F."""
    scores, is_case, table = _two_classes(data, classes, "prSummary")
    return _named(
        {"AUC": _area_under_precision(scores, is_case)}
        | {
            name: as_number(invoke(f"caret::{measure}", table, relevant=as_strings(classes)[0]))
            for name, measure in (("Precision", "precision"), ("Recall", "recall"), ("F", "F_meas"))
        }
    )


@builtin("mnLogLoss(data, lev = NULL, model = NULL)")
def log_loss(data: List, classes: Value, _model: Ignored = None) -> Value:
    """The mean of minus the log of the probability given to the true class."""
    chances, is_true = _chances(data, classes)
    given = np.clip((chances * is_true).sum(0), 1e-15, 1 - 1e-15)
    return _named({"logLoss": -np.log(given[~np.isnan(given)]).mean()})


@builtin("multiClassSummary(data, lev = NULL, model = NULL)")
def multi_class_summary(data: List, classes: Value, _model: Ignored) -> Value:
    """Accuracy, kappa and the mean of each class's statistics; with probabilities, areas too."""
    scores: dict[str, Any] = {}
    if classes is not None and all(data.get(name) is not None for name in as_strings(classes)):
        each = list(zip(*_chances(data, classes), strict=True))
        scores = {
            "logLoss": as_number(log_loss(data, classes)),
            "AUC": np.nanmean([area_under_curve(*pair) for pair in each]),
            "prAUC": np.nanmean([_area_under_precision(*pair) for pair in each]),
        }
    table: Any = confusion_matrix(*_outcomes(data))
    scores |= dict(zip(("Accuracy", "Kappa"), numbers(table, "overall"), strict=False))
    by_class, prefix = table.get("byClass"), ""
    if is_matrix(by_class):
        by_class, prefix = invoke("colMeans", by_class), "Mean_"
    figures = dict(zip(names_of(by_class) or [], as_doubles(by_class), strict=True))
    for name in ("F1", *figures):
        if "Prevalence" not in name:
            scores[prefix + name.replace(" ", "_")] = figures[name]
    return _named(scores)
