"""Using a model that `train` made."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Dots,
    Ignored,
    LazyDots,
    builtin,
    invoke,
)
from rlite.library.caret.dummies import predictors_anew, predictors_of
from rlite.library.caret.learners.common import (
    Learner,
    Task,
    as_frame,
)
from rlite.library.caret.learners.lookup import learner_for
from rlite.library.caret.resampling import (
    Search,
    as_outcome,
    chance_table,
    prepared,
)
from rlite.library.caret.training import checked_grid, settings_in
from rlite.library.stats.models.frames import make_frame
from rlite.toolkit.fields import with_fields
from rlite.toolkit.fit_checks import as_dots
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_logicals,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
    double,
    is_character,
    is_data_frame,
    is_logical,
    replace_member,
    row_count,
)


def _bounded(guess: Value, bounds: Value, limits: Value) -> Value:
    """Numeric predictions, kept within the bounds; TRUE stands for a limit of the response."""
    if is_logical(bounds):
        bounds = double(np.where(as_logicals(bounds) == 1, as_doubles(limits), np.nan))
    for bound, function in zip(as_doubles(bounds), ("pmax", "pmin"), strict=False):
        guess = guess if np.isnan(bound) else invoke(function, guess, bound)
    return guess


def learner_of(fit: List) -> Learner:
    name = as_string(fit.get("method"))
    return learner_for(fit.get("modelInfo") if name == "custom" else name)


def classes_of(fit: List) -> list[str]:
    return as_strings(fit.get("levels")) if is_character(fit.get("levels")) else []


def training_rows(fit: List) -> tuple[Value, Value]:
    """The predictors, as the model takes them before any pre-processing, and the response."""
    if (data := fit.get("trainingData")) is None:
        raise RError("please specify data via newdata")
    if (terms := fit.get("terms")) is None:
        return replace_member(data, ".outcome", None), data.get(".outcome")
    names = invoke("all.vars", terms)
    frame = make_frame(terms, invoke("names<-", data, names), na_action="na.pass")
    if fit.get("na.action") is not None:
        frame = invoke("na.omit", frame)
    return predictors_of(frame, fit.get("contrasts")), frame.data[0]


@builtin('predict.train(object, newdata = NULL, type = "raw", na.action = na.omit, ...)')
def predict_train(fit: List, newdata: Value, kind: str, na_action: Value, _dots: Ignored) -> Value:
    """Predict from the final model: "raw" values or classes, or each class's "prob"."""
    if kind not in ("raw", "prob"):
        raise RError('type must be either "raw" or "prob"')
    learner, classes, model = learner_of(fit), classes_of(fit), fit.get("finalModel")
    if kind == "prob" and not classes:
        raise RError("only classification models that produce probabilities are allowed")
    if newdata is None:
        newdata = training_rows(fit)[0]
    elif fit.get("terms") is not None:
        newdata = predictors_anew(
            fit.get("terms"), fit.get("xlevels"), newdata, na_action, fit.get("contrasts")
        )
    elif invoke("colnames", newdata) is not None:
        newdata = as_frame(newdata) if is_data_frame(newdata) else newdata
        newdata = invoke("[", newdata, MISSING, invoke("names", fit.get("ptype")), drop=False)
    x, setting = prepared(fit.get("preProcess"), newdata), settings_in(fit.get("bestTune"))[0]
    if kind == "prob":
        return chance_table(learner.chances(model, x, setting, classes), classes)
    guess = learner.predict(model, x, setting, classes)
    if not classes:
        return _bounded(guess, fit.get("control").get("predictionBounds"), fit.get("yLimits"))
    return as_outcome(guess, classes, as_flag(attr(fit.get("levels"), "ordered")))


@builtin("predict.list(object, ...)", needs='all(sapply(object, inherits, "train"))')
def predict_each(fits: List, dots: Dots) -> Value:
    """Predict from each model of a list."""
    return List([invoke("predict", fit, dots) for fit in fits.data], fits.attrs)


@builtin("update.train(object, param = NULL, ...)")
def update_train(fit: List, values: Value, _dots: Ignored) -> Value:
    """Fit the final model again, at the setting in the list `param`."""
    if values is None:
        return fit
    learner, (x, y) = learner_of(fit), training_rows(fit)
    if row_count(best := checked_grid(values, learner)) > 1:
        raise RError("only one set of parameters should be specified")
    control, learnt = fit.get("control"), fit.get("preProcess")
    task = Task(
        x,
        y,
        None,
        classes_of(fit),
        as_flag(control.get("classProbs")),
        True,
        as_dots(fit.get("dots")),
    )
    search = Search(
        as_string(fit.get("method")), learner, task, control, learnt and learnt.get("steps")
    )
    final = search.fit(None, settings_in(best)[0], True)
    fit = with_fields(fit, finalModel=final.model, preProcess=final.preparation, bestTune=best)
    return replace_member(fit, "update", values)


@builtin("fitted.train(object, ...)")
def fitted_train(fit: List, _dots: Ignored) -> Value:
    """The final model's predictions for the training rows."""
    own = fit.get("finalModel")
    found = invoke("fitted", own) if isinstance(own, List) and not classes_of(fit) else None
    return predict_train(fit, None, "raw", None, None) if found is None else found


@builtin("residuals.train(object, ...)")
def residuals_train(fit: List, _dots: Ignored) -> Value:
    """The response less the final model's predictions."""
    if classes_of(fit):
        raise RError("train() only produces residuals on numeric outcomes")
    return invoke("-", training_rows(fit)[1], fitted_train(fit, None))


@builtin("summary.train(object, ...)")
def summary_train(fit: List, dots: LazyDots) -> Value:
    """Summarise the final model."""
    return invoke("summary", fit.get("finalModel"), dots)


@builtin("levels.train(x, ...)")
def levels_train(fit: List, _dots: Ignored) -> Value:
    """The classes of the response."""
    return character(classes_of(fit)) if classes_of(fit) else None


@builtin("getTrainPerf(x)", needs='inherits(x, "train")')
def train_performance(fit: List) -> Value:
    """The resampled scores of the chosen setting."""
    row = invoke("merge", fit.get("results"), fit.get("bestTune"))
    scores = {f"Train{name}": row.get(name) for name in as_strings(fit.get("perfNames"))}
    return data_frame(scores | {"method": fit.get("method")})
