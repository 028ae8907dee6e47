"""The methods of `train` by name, and methods that users describe in a list."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, builtin, invoke
from rlite.library.caret.learners import flexible, linear, trees
from rlite.library.caret.learners.common import CLASSIFICATION, REGRESSION, Learner, Setting, Task
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_integers,
    as_logicals,
    as_string,
    as_strings,
    character,
    data_frame,
    logical,
    record,
    unsupported,
)

LEARNERS: dict[str, type[Learner]] = {
    "gbm": trees.Boosting,
    "glm": linear.Generalized,
    "glmnet": linear.ElasticNet,
    "glmStepAIC": linear.GeneralizedStepwise,
    "kknn": flexible.WeightedNeighbours,
    "knn": flexible.Neighbours,
    "lda": linear.Discriminant,
    "leapBackward": linear.Backward,
    "leapForward": linear.Forward,
    "leapSeq": linear.Sequential,
    "lm": linear.LeastSquares,
    "lmStepAIC": linear.Stepwise,
    "multinom": linear.Multinomial,
    "nb": flexible.NaiveBayes,
    "nnet": flexible.Network,
    "pcr": linear.Components,
    "pls": linear.PartialLeastSquares,
    "polr": linear.Ordinal,
    "qda": linear.QuadraticDiscriminant,
    "rf": trees.Forest,
    "rlm": linear.Robust,
    "rpart": trees.TreeByCost,
    "rpart1SE": trees.Tree,
    "rpart2": trees.TreeByDepth,
    "svmLinear": flexible.LinearMachine,
    "svmLinear2": flexible.OtherLinearMachine,
    "svmPoly": flexible.PolynomialMachine,
    "svmRadial": flexible.RadialMachine,
    "svmRadialCost": flexible.RadialByCost,
    "svmRadialSigma": flexible.RadialByWidth,
    "treebag": trees.Bag,
}


class Described(Learner):
    """A method given as a list of R functions."""

    def __init__(self, parts: List) -> None:
        needed = ("type", "parameters", "grid", "fit", "predict")
        if absent := [name for name in needed if parts.get(name) is None]:
            raise RError(f"some required components are missing: {', '.join(absent)}")
        table, self.parts = parts.get("parameters"), parts
        names, labels = (
            as_strings(invoke("as.character", table.get(each))) for each in ("parameter", "label")
        )
        vars(self).update(
            types=tuple(as_strings(parts.get("type"))),
            parameters=dict(zip(names, labels or names, strict=True)),
        )

    def _run(self, part: str, *args: Any, **named: Any) -> Any:
        if self.parts.get(part) is None:
            raise RError(f"the method has no function '{part}'")
        return invoke(self.parts.get(part), *args, **named)

    def grid(self, task: Task, size: int) -> Value:
        return self._run("grid", x=task.x, y=task.y, len=size, search="grid")

    def random_grid(self, task: Task, size: int) -> Value:
        return self._run("grid", x=task.x, y=task.y, len=size, search="random")

    def fit(self, task: Task, setting: Setting) -> Value:
        return self._run(
            "fit", task.dots, x=task.x, y=task.y, wts=task.weights, param=data_frame(setting),
            lev=character(task.classes) if task.classes else None, last=task.is_final,
            classProbs=task.with_chances,
        )  # fmt: skip

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return self._run("predict", modelFit=model, newdata=x, submodels=None)

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return self._run("prob", modelFit=model, newdata=x, submodels=None)

    def importance(self, model: Any, setting: Setting) -> Value:
        return self.parts.get("varImp") and self._run("varImp", model)

    def simplest_first(self, results: List) -> Array:
        if self.parts.get("sort") is None:
            return super().simplest_first(results)
        return as_integers(invoke("rownames", self._run("sort", results))) - 1


def learner_for(method: Value) -> Learner:
    if isinstance(method, List):
        return Described(method)
    if (name := as_string(method)) not in LEARNERS:
        unsupported(f'method = "{name}" in train')
    return LEARNERS[name]()


def description(learner: Learner) -> List:
    if isinstance(learner, Described):
        return learner.parts
    kinds = {"intercept": "logical", "usekernel": "logical"} | dict.fromkeys(
        ("parameter", "psi", "method", "kernel"), "character"
    )
    parameters = {
        "parameter": character(list(learner.parameters)),
        "class": character([kinds.get(name, "numeric") for name in learner.parameters]),
        "label": character(list(learner.parameters.values())),
    }
    return record(
        {
            "label": learner.label,
            "library": learner.package,
            "type": character(learner.types),
            "parameters": data_frame(parameters),
        }
    )


@builtin("getModelInfo(model = NULL, regex = TRUE, ...)")
def model_info(pattern: str | None, is_regex: bool, dots: Dots) -> Value:
    """The label, package, type and parameters of each method of `train` that `model` matches."""
    names = np.array(list(LEARNERS), object)
    if pattern is not None:
        found = (
            as_logicals(invoke("grepl", pattern, names, dots)) == 1
            if is_regex
            else names == pattern
        )
        if not len(names := names[found]):
            raise RError("That model is not in caret's built-in library")
    return record({name: description(LEARNERS[name]()) for name in names})


@builtin("modelLookup(model = NULL)")
def model_lookup(name: str | None) -> Value:
    """A table of the parameters of one method of `train`, or of all."""
    rows = [
        (method, parameter, label, REGRESSION in each.types, *[CLASSIFICATION in each.types] * 2)
        for method in (LEARNERS if name is None else [name])
        for each in [learner_for(method)]
        for parameter, label in each.parameters.items()
    ]
    names = ("model", "parameter", "label", "forReg", "forClass", "probModel")
    columns = [
        (character if at < 3 else logical)(list(each))
        for at, each in enumerate(zip(*rows, strict=True))
    ]
    return data_frame(dict(zip(names, columns, strict=True)))
