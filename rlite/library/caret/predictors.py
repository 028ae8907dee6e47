"""Which predictors a model uses."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, builtin, generic, invoke
from rlite.library.stats.models.formulas import delete_response
from rlite.values import (
    List,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attr,
    character,
    inherits,
    length,
    unsupported,
)

generic("predictors(x, ...)", "Name the predictors that a model uses.")
_USE_EVERY_COLUMN = (
    "lm", "glm", "knn", "lda", "qda", "multinom", "nnet", "pls", "svmLinear", "svmRadial", "svmPoly",
)  # fmt: skip


def _in_tree(model: Any, with_surrogates: bool) -> list[Any]:
    names = as_strings(model.get("frame").get("var"))
    if with_surrogates and model.get("splits") is not None:
        splits = model.get("splits")
        agreement = as_doubles(splits)[-length(labels := invoke("rownames", splits)) :]
        stand_ins = np.array(as_strings(labels), object)[agreement > 0]
        names = [*names, *stand_ins] if len(stand_ins) > 1 else names  # GNU R drops a lone one
    return [name for name in dict.fromkeys(names) if name != "<leaf>"]


def _in_forest(model: Any) -> Value:
    used = np.flatnonzero(as_integers(invoke("randomForest::varUsed", model))) + 1
    return invoke("[", invoke("rownames", model.get("importance")), used)


@builtin("predictors.formula(x, ...)")
@builtin("predictors.terms(x, ...)")
def predictors_of_formula(formula: Value, _dots: Ignored = None) -> Value:
    """The variables on the right of a formula."""
    return invoke("all.vars", delete_response(invoke("terms", formula)))


@builtin("predictors.default(x, surrogate = TRUE, ...)")
def predictors_of_model(model: List, with_surrogates: bool, _dots: Ignored = None) -> Value:
    """The variables of a model's formula, or those on which an rpart tree splits.

    With `surrogate`, an rpart tree's stand-ins for missing values count too.
    """
    if inherits(model, "rpart"):
        return character(_in_tree(model, with_surrogates))
    if attr(model, "class") is None:
        return invoke("lapply", model, invoke("getExportedValue", "caret", "predictors"))
    if model.get("terms") is None:
        unsupported("predictors of a model without terms")
    return predictors_of_formula(model.get("terms"))


@builtin("predictors.rfe(x, ...)")
def chosen_predictors(fit: List, _dots: Ignored) -> Value:
    """The names of the predictors that `rfe` chose."""
    return fit.get("optVariables")


@builtin("predictors.train(x, surrogate = TRUE, ...)")
def predictors_of_train(fit: List, with_surrogates: bool, _dots: Ignored) -> Value:
    """The columns that the final model uses."""
    method, model = as_string(fit.get("method")), fit.get("finalModel")
    if inherits(model, "rpart"):
        return character(_in_tree(model, with_surrogates))
    if inherits(model, "randomForest"):
        return _in_forest(model)
    if method == "treebag":
        trees = [_in_tree(each.get("btree"), with_surrogates) for each in model.get("mtrees").data]
        return character(list(dict.fromkeys(name for names in trees for name in names)))
    if method in ("glmnet", "gbm"):
        table = invoke("caret::varImp", fit, scale=False).get("importance")
        used = np.flatnonzero(as_doubles(invoke("rowSums", table))) + 1
        return invoke("[", invoke("rownames", table), used)
    if method in _USE_EVERY_COLUMN:
        return fit.get("coefnames") or invoke("head", invoke("names", fit.get("trainingData")), -1)
    if (not method.startswith("leap") and not method.endswith("StepAIC")) or fit.get(
        "terms"
    ) is None:
        unsupported(f'predictors for method "{method}"')
    return predictors_of_formula(fit.get("terms"))
