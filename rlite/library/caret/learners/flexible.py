"""Neighbours, support vectors, networks and naive Bayes."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from rlite.engine import invoke
from rlite.library.caret.learners.common import (
    CLASSIFICATION,
    Learner,
    Setting,
    Task,
    as_frame,
    crossed,
    drawn,
    likeliest,
    paired,
    steps,
    two_columns,
    uniform,
)
from rlite.library.caret.learners.linear import decays
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    data_frame,
    integer,
    is_numeric,
    length,
    make_list,
    matrix,
    names_of,
    record,
    replace_member,
    shaped,
)


class Neighbours(Learner):
    label = "k-Nearest Neighbors"
    parameters: ClassVar = {"k": "#Neighbors"}
    complexity = ("-k",)

    def grid(self, task: Task, size: int) -> Value:
        return crossed(k=integer(5 + 2 * np.arange(size)))

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(
            k=drawn(np.arange(1.0, length(task.y) // 3 + 1, len(task.classes) or 1), size)
        )

    def fit(self, task: Task, setting: Setting) -> Value:
        name = "knn3" if task.classes else "knnreg"
        return task.run(f"caret::{name}(as.matrix(x), y, k = param$k, ...)", setting)

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, x, type="class")


class WeightedNeighbours(Learner):
    label, package = "k-Nearest Neighbors", "kknn"
    parameters: ClassVar = {"kmax": "Max. #Neighbors", "distance": "Distance", "kernel": "Kernel"}
    complexity = ("-kmax",)
    call = (
        "kknn::train.kknn(.outcome ~ ., data = dat, kmax = param$kmax, distance = param$distance, "
        "kernel = as.character(param$kernel), ...)"
    )

    def grid(self, task: Task, size: int) -> Value:
        return crossed(kmax=integer(5 + 2 * np.arange(size)), distance=2.0, kernel="optimal")

    def random_grid(self, task: Task, size: int) -> Value:
        kernels = "rectangular triangular epanechnikov biweight triweight cos inv gaussian"
        return paired(
            kmax=invoke("[[", Neighbours().random_grid(task, size), 1),
            distance=uniform(size, 0, 3),
            kernel=drawn(character(kernels.split()), size),
        )

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, as_frame(x))

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, as_frame(x), type="prob")


def _costs(size: int) -> Array:
    return 2.0 ** (np.arange(size) - 2)


def _random_costs(size: int) -> Array:
    return 2 ** uniform(size, -5, 10)


class LinearMachine(Learner):
    label, package = "Support Vector Machines with Linear Kernel", "kernlab"
    parameters: ClassVar = {"C": "Cost"}
    complexity: ClassVar[tuple[str, ...]] = ("C",)
    kernel = "kernlab::vanilladot()"

    def grid(self, task: Task, size: int) -> Value:
        return crossed(C=1.0)

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(C=_random_costs(size))

    def fit(self, task: Task, setting: Setting) -> Value:
        return task.without("prob.model").run(
            f"kernlab::ksvm(x = as.matrix(x), y = y, kernel = {self.kernel}, C = param$C, "
            "prob.model = chances, ...)",
            setting,
            chances=task.dots.get("prob.model", task.with_chances),
        )

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        if invoke("kernlab::prob.model", model).data[0] is not None:
            return likeliest(self.chances(model, x, setting, classes))
        guess = invoke("predict", model, x)
        return guess if classes else invoke("[", guess, MISSING, 1)

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        if invoke("kernlab::prob.model", model).data[0] is None:
            invoke("warning", "kernlab class probability calculations failed; returning NAs")
            return invoke(
                "matrix",
                NA_REAL,
                invoke("nrow", x),
                len(classes),
                dimnames=make_list([None, character(classes)]),
            )
        found, _, names = labelled_matrix(invoke("predict", model, x, type="probabilities"))
        if (found < 0).any():
            found = found.clip(0) / found.clip(0).sum(1, keepdims=True)
        return matrix(found, None, names)


class RadialByCost(LinearMachine):
    label, kernel = "Support Vector Machines with Radial Basis Function Kernel", '"rbfdot"'

    def grid(self, task: Task, size: int) -> Value:
        return crossed(C=_costs(size))


class RadialMachine(RadialByCost):
    parameters: ClassVar = {"sigma": "Sigma", "C": "Cost"}
    complexity, kernel = ("C", "-sigma"), "kernlab::rbfdot(param$sigma)"

    def _widths(self, task: Task) -> Array:
        return as_doubles(task.run("kernlab::sigest(as.matrix(x))"))

    def grid(self, task: Task, size: int) -> Value:
        return crossed(sigma=self._widths(task)[[0, 2]].mean(), C=_costs(size))

    def random_grid(self, task: Task, size: int) -> Value:
        low, high = as_doubles(invoke("extendrange", np.log(self._widths(task)), f=0.75))
        return paired(sigma=np.exp(uniform(size, low, high)), C=_random_costs(size))


class RadialByWidth(RadialMachine):
    def grid(self, task: Task, size: int) -> Value:
        low, _, high = self._widths(task)
        return crossed(sigma=np.linspace(low, high, min(6, size)), C=_costs(size))


class PolynomialMachine(LinearMachine):
    label = "Support Vector Machines with Polynomial Kernel"
    parameters: ClassVar = {"degree": "Polynomial Degree", "scale": "Scale", "C": "Cost"}
    complexity, kernel = ("degree", "C", "scale"), "kernlab::polydot(param$degree, param$scale, 1)"

    def grid(self, task: Task, size: int) -> Value:
        scales = 10.0 ** (np.arange(size) - 3)
        return crossed(degree=steps(1, min(size, 3)), scale=scales, C=_costs(size))

    def random_grid(self, task: Task, size: int) -> Value:
        return paired(
            degree=drawn(steps(1, 3), size),
            scale=10 ** uniform(size, -5, np.log10(2)),
            C=_random_costs(size),
        )


class OtherLinearMachine(Learner):
    label, package = LinearMachine.label, "e1071"
    parameters: ClassVar = {"cost": "Cost"}
    complexity = ("cost",)

    def grid(self, task: Task, size: int) -> Value:
        return crossed(cost=_costs(size))

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(cost=_random_costs(size))

    def fit(self, task: Task, setting: Setting) -> Value:
        return task.without("probability").run(
            'e1071::svm(x = as.matrix(x), y = y, kernel = "linear", cost = param$cost, '
            "probability = classProbs, ...)",
            setting,
            classProbs=task.dots.get("probability", task.with_chances),
        )

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return attr(invoke("predict", model, x, probability=True), "probabilities")


class Network(Learner):
    label, package = "Neural Network", "nnet"
    parameters: ClassVar = {"size": "#Hidden Units", "decay": "Weight Decay"}
    complexity = ("size", "-decay")
    call = "nnet::nnet(.outcome ~ ., data = dat, weights = wts, size = param$size, decay = param$decay, ...)"

    def grid(self, task: Task, size: int) -> Value:
        return crossed(size=1.0 + 2 * np.arange(size), decay=decays(size))

    def random_grid(self, task: Task, size: int) -> Value:
        return paired(size=drawn(steps(1, 20), size), decay=10 ** uniform(size, -5, 1))

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        guess = invoke("predict", model, as_frame(x), type="class" if classes else "raw")
        return guess if classes else invoke("[", guess, MISSING, 1)

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        found = invoke("predict", model, as_frame(x))
        return two_columns(found, classes) if len(classes) == 2 else found

    def importance(self, model: Any, setting: Setting) -> Value:
        """Garson's (1991) shares of the weights that lead from each input."""
        inputs, hidden, outputs = as_integers(model.get("n"))
        sizes = np.abs(numbers(model, "wts"))[: (inputs + 1) * hidden].reshape(hidden, -1)[:, 1:]
        shares = 100 * (sizes / sizes.sum(1, keepdims=True)).mean(0)
        names = ["Overall", *(as_strings(model.get("lev")) if outputs > 1 else [])]
        return data_frame(dict.fromkeys(names, shares), model.get("coefnames"))


class NaiveBayes(Learner):
    label, package, types = "Naive Bayes", "e1071", (CLASSIFICATION,)
    parameters: ClassVar = {
        "fL": "Laplace Correction",
        "usekernel": "Distribution Type",
        "adjust": "Bandwidth Adjustment",
    }
    complexity = ("usekernel",)
    _LEAST = 0.001  # stands for a density of zero

    def grid(self, task: Task, size: int) -> Value:
        return crossed(usekernel=np.array([True, False]), fL=0.0, adjust=1.0)

    def fit(self, task: Task, setting: Setting) -> Value:
        model = task.run("e1071::naiveBayes(x, y, laplace = param$fL, ...)", setting)
        curves = {
            name: invoke("tapply", column, task.y, "density", adjust=setting["adjust"], na_rm=True)
            for name, column in as_frame(task.x).items()
            if setting["usekernel"] and is_numeric(column)
        }
        return replace_member(model, "densities", record(curves))

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return likeliest(self.chances(model, x, setting, classes))

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        frame, curves = as_frame(x), model.get("densities")
        for name in names_of(curves) or []:
            frame = replace_member(frame, name, NA_REAL)
        scores = np.log(shaped(invoke("predict", model, frame, type="raw")))
        for name, by_class in curves.items() if len(curves) else ():
            values = numbers(as_frame(x), name)
            for at, curve in enumerate(by_class.data):
                heights = np.interp(values, numbers(curve, "x"), numbers(curve, "y"))
                scores[:, at] += np.nan_to_num(np.log(np.where(heights == 0, self._LEAST, heights)))
        odds = np.exp(scores - scores.max(1, keepdims=True))
        return matrix(odds / odds.sum(1, keepdims=True), invoke("rownames", x), classes)
