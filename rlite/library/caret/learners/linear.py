"""Linear models, their selections and penalties, and discriminants."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from rlite.engine import invoke
from rlite.library.caret.learners.common import (
    CLASSIFICATION,
    REGRESSION,
    Learner,
    Setting,
    Task,
    as_frame,
    crossed,
    drawn,
    groups_by,
    likeliest,
    overall,
    paired,
    steps,
    two_columns,
    uniform,
    width_of,
)
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    matrix,
    names_of,
    replace_member,
    shaped,
)


class LeastSquares(Learner):
    label, types, parameters = "Linear Regression", (REGRESSION,), {"intercept": "intercept"}

    def grid(self, task: Task, size: int) -> Value:
        return crossed(intercept=True)

    def fit(self, task: Task, setting: Setting) -> Value:
        terms = "." if setting["intercept"] else "0 + ."
        return task.run(f"lm(.outcome ~ {terms}, data = dat, weights = wts, ...)")

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, as_frame(x))

    def importance(self, model: Any, setting: Setting) -> Value:
        table = invoke("coef", invoke("summary", model))
        names = invoke("setdiff", invoke("rownames", table), "(Intercept)")
        return overall(names, invoke("abs", invoke("[", table, names, 3)))


class Robust(LeastSquares):
    label, package = "Robust Linear Model", "MASS"
    parameters: ClassVar = {"intercept": "intercept", "psi": "psi"}

    def grid(self, task: Task, size: int) -> Value:
        kinds = character(["psi.huber", "psi.hampel", "psi.bisquare"])
        return invoke("expand.grid", intercept=np.array([True, False]), psi=kinds)

    def fit(self, task: Task, setting: Setting) -> Value:
        terms, psi = "." if setting["intercept"] else "0 + .", setting["psi"]
        call = f"MASS::rlm(.outcome ~ {terms}, data = dat, weights = wts, psi = psi, ...)"
        return task.run(call, psi=invoke("getExportedValue", "MASS", psi))


class Generalized(Learner):
    label = "Generalized Linear Model"
    importance = LeastSquares.importance

    def fit(self, task: Task, setting: Setting) -> Value:
        if len(task.classes) > 2:
            raise RError("glm models can only use 2-class outcomes")
        family = task.dots.get("family") or invoke("binomial" if task.classes else "gaussian")
        call = "glm(.outcome ~ ., family = family, data = dat, weights = wts, ...)"
        return replace_member(task.without("family").run(call, family=family), "call", None)

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        guess = invoke("predict", model, as_frame(x), type="response")
        return (
            invoke("[", character(classes), 1 + np.floor(as_doubles(guess) + 0.5))
            if classes
            else guess
        )

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return two_columns(self.predict(model, x, setting, []), classes)


class Stepwise(Learner):
    label, package, types = "Linear Regression with Stepwise Selection", "MASS", (REGRESSION,)
    call = "MASS::stepAIC(lm(.outcome ~ ., weights = wts, data = dat), ...)"
    predict = LeastSquares.predict


class GeneralizedStepwise(Generalized):
    label, package = "Generalized Linear Model with Stepwise Feature Selection", "MASS"
    importance = Learner.importance  # type: ignore[assignment]

    def fit(self, task: Task, setting: Setting) -> Value:
        family = task.dots.get("family") or invoke("binomial" if task.classes else "gaussian")
        call = "MASS::stepAIC(glm(.outcome ~ ., family = family, weights = wts, data = dat), ...)"
        return replace_member(task.without("family").run(call, family=family), "call", None)


class Forward(Learner):
    label, package, types = "Linear Regression with Forward Selection", "leaps", (REGRESSION,)
    parameters: ClassVar = {"nvmax": "Maximum Number of Predictors"}
    complexity, staged, search = ("nvmax",), "nvmax", "forward"

    def grid(self, task: Task, size: int) -> Value:
        return crossed(nvmax=steps(2, size + 1))

    def random_grid(self, task: Task, size: int) -> Value:
        sizes = drawn(steps(2, width_of(task.x) - 1), size)
        return crossed(nvmax=invoke("sort", invoke("unique", sizes)))

    def fit(self, task: Task, setting: Setting) -> Value:
        return task.run(
            "leaps::regsubsets(as.matrix(x), y, weights = wts, nbest = 1, nvmax = param$nvmax, "
            f'method = "{self.search}", ...)',
            setting,
        )

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        size = min(setting["nvmax"], int(numbers(model, "nvmax")[0]) - 1)
        weights = invoke("coef", model, id=size)
        design = invoke("cbind", invoke("as.matrix", x), **{"(Intercept)": 1.0})
        used = invoke("[", design, MISSING, invoke("names", weights), drop=False)
        return invoke("[", invoke("%*%", used, weights), MISSING, 1)


class Backward(Forward):
    label, search = "Linear Regression with Backwards Selection", "backward"


class Sequential(Forward):
    label, search = "Linear Regression with Stepwise Selection", "seqrep"


class ElasticNet(Learner):
    label, package = "glmnet", "glmnet"
    parameters: ClassVar = {"alpha": "Mixing Percentage", "lambda": "Regularization Parameter"}
    complexity, staged = ("-lambda", "alpha"), "lambda"

    def _path(self, task: Task, alpha: float, more: str) -> Any:
        usual = ("gaussian", "", "binomial", "multinomial")[min(len(task.classes), 3)]
        return task.without("family").run(
            f"glmnet::glmnet(as.matrix(x), y, family = family, alpha = alpha, {more})",
            family=task.dots.get("family") or usual,
            alpha=alpha,
        )

    def grid(self, task: Task, size: int) -> Value:
        path = self._path(task.without("family"), 0.5, f"nlambda = {size + 2}")
        penalties = {"lambda": numbers(path, "lambda")[1:-1][:size]}
        return crossed(alpha=invoke("seq", 0.1, 1.0, length_out=size), **penalties)

    def random_grid(self, task: Task, size: int) -> Value:
        return paired(alpha=uniform(size, 0, 1), **{"lambda": 2 ** uniform(size, -10, 3)})

    def groups(self, settings: list[Setting]) -> list[list[int]]:
        return groups_by(settings, ["alpha"], "lambda")

    def columns(self, given: list[str]) -> list[str]:
        return list(self.parameters)

    def fit(self, task: Task, setting: Setting) -> Value:
        path = self._path(task, setting["alpha"], "weights = wts, ...")
        return replace_member(path, "lambdaOpt", setting["lambda"])

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        kind = "class" if classes else "link"
        guess = invoke("predict", model, invoke("as.matrix", x), s=setting["lambda"], type=kind)
        return invoke("[", guess, MISSING, 1)

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        found = invoke(
            "predict", model, invoke("as.matrix", x), s=setting["lambda"], type="response"
        )
        if len(classes) == 2:
            return two_columns(found, classes)
        return matrix(
            as_doubles(found).reshape(len(classes), -1).T, invoke("rownames", found), classes
        )

    def importance(self, model: Any, setting: Setting) -> Value:
        found = invoke("coef", model, s=setting.get("lambda"))
        parts = (
            found.items() if isinstance(found, List) and names_of(found) else [("Overall", found)]
        )
        tables = {name: labelled_matrix(part) for name, part in parts}
        rows = as_strings(next(iter(tables.values()))[1])[1:]
        return data_frame({name: np.abs(table[0][1:, 0]) for name, table in tables.items()}, rows)


class Components(Learner):
    label, package, types = "Principal Component Analysis", "pls", (REGRESSION,)
    parameters: ClassVar = {"ncomp": "#Components"}
    complexity, staged = ("ncomp",), "ncomp"
    call = "pls::pcr(.outcome ~ ., data = dat, ncomp = ncomp, ...)"

    def grid(self, task: Task, size: int) -> Value:
        return crossed(ncomp=np.arange(1.0, min(width_of(task.x) - 1, size) + 1))

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(ncomp=invoke("unique", drawn(steps(1, width_of(task.x)), size)))

    def fit(self, task: Task, setting: Setting) -> Value:
        if task.classes:
            task = task._replace(y=invoke("I", invoke("nnet::class.ind", task.y)))
        return task.run(self.call, ncomp=min(width_of(task.x), setting["ncomp"]))

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        if classes:
            return likeliest(self.chances(model, x, setting, classes))
        count = min(setting["ncomp"], numbers(model, "ncomp")[0])
        return invoke("as.vector", invoke("predict", model, as_frame(x), ncomp=count))

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        odds = np.exp(as_doubles(self.predict(model, x, setting, []))).reshape(len(classes), -1).T
        return matrix(odds / odds.sum(1, keepdims=True), invoke("rownames", x), classes)


class PartialLeastSquares(Components):
    label, types = "Partial Least Squares", Learner.types  # type: ignore[assignment]
    call = 'pls::plsr(.outcome ~ ., data = dat, method = "oscorespls", ncomp = ncomp, ...)'

    def random_grid(self, task: Task, size: int) -> Value:
        return super().random_grid(task, width_of(task.x))

    def importance(self, model: Any, setting: Setting) -> Value:
        """The size of each component's coefficients, weighted by what it takes off the error."""
        sizes, misses = (shaped(model.get(name)) for name in ("coefficients", "residuals"))
        y = misses[:, :, 0] + shaped(model.get("fitted.values"))[:, :, 0]
        gains = -np.diff(np.column_stack([y.var(0), (misses**2).mean(0)]))
        shares = (np.abs(np.diff(sizes, prepend=0)) * gains / gains.sum(1, keepdims=True)).sum(2).T
        rows, outcomes, _ = invoke("dimnames", model.get("coefficients")).data
        names = as_strings(outcomes) if len(shares) > 2 else ["Overall"]
        return data_frame(dict(zip(names, shares.copy(), strict=False)), rows)


class Discriminant(Learner):
    label, package, types = "Linear Discriminant Analysis", "MASS", (CLASSIFICATION,)
    call = "MASS::lda(x, y, ...)"

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, x).get("class")

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, x).get("posterior")


class QuadraticDiscriminant(Discriminant):
    label, call = "Quadratic Discriminant Analysis", "MASS::qda(x, y, ...)"


class Multinomial(Learner):
    label, package, types = "Penalized Multinomial Regression", "nnet", (CLASSIFICATION,)
    parameters: ClassVar = {"decay": "Weight Decay"}
    complexity = ("-decay",)
    call = "nnet::multinom(.outcome ~ ., data = dat, weights = wts, decay = param$decay, ...)"

    def grid(self, task: Task, size: int) -> Value:
        return crossed(decay=decays(size))

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(decay=10 ** uniform(size, -5, 1))

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, as_frame(x), type="class")

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        found = invoke("predict", model, as_frame(x), type="probs")
        return two_columns(found, classes) if len(classes) == 2 else invoke("rbind", found)

    def importance(self, model: Any, setting: Setting) -> Value:
        sizes, _, names = labelled_matrix(invoke("rbind", invoke("coef", model)))
        return overall(character(as_strings(names)[1:]), invoke("c", np.abs(sizes).sum(0)[1:]))


class Ordinal(Multinomial):
    label, package = "Ordered Logistic or Probit Regression", "MASS"
    parameters: ClassVar = {"method": "parameter"}
    complexity = ()  # type: ignore[assignment]
    call = "MASS::polr(.outcome ~ ., data = dat, weights = wts, method = param$method, Hess = TRUE, ...)"
    _links = ("logistic", "probit", "loglog", "cloglog", "cauchit")

    def grid(self, task: Task, size: int) -> Value:
        return crossed(method=character(self._links))

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(method=drawn(character(self._links), size))

    def importance(self, model: Any, setting: Setting) -> Value:
        names = invoke("names", invoke("coef", model))
        table = invoke("coef", invoke("summary", model))
        return overall(names, invoke("abs", invoke("[", table, names, 3)))


def decays(size: int) -> Any:
    return np.r_[0, 10 ** np.linspace(-1, -4, size - 1)]
