"""`tune` for particular learners, with their settings as arguments."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Dots, builtin, closure, invoke, library_function
from rlite.toolkit.fields import with_fields, without_nulls
from rlite.values import Function, List, Value, is_factor, record, replace_member


def _tuned(
    context: Context,
    name: str,
    learner: Function,
    cases: tuple[Value, Value, Value],
    tried: dict[str, Value],
    dots: Dots,
    **more: Any,
) -> List:
    x, y, data = cases
    ranges = record(without_nulls(tried)) if without_nulls(tried) else None
    tuned = invoke("e1071::tune", learner, x, y, data or List([]), dots, ranges=ranges, **more)
    if (best := tuned.get("best.model")) is not None:
        best = replace_member(best, "call", context.matched_call(f"best.{name.split('.')[0]}"))
    return with_fields(tuned, method=name, best_model=best)


def _predictor(x: Value, y: Value, data: Value) -> Function:
    """A function that predicts classes for a factor response, and otherwise numbers."""
    if invoke("is.call", x):
        y = invoke("model.response", invoke("model.frame", x, data or y))
    return closure(
        'function(...) predict(..., type = "class")'
        if is_factor(y)
        else "function(...) predict(...)"
    )


@builtin(
    "tune.svm(x, y = NULL, data = NULL, degree = NULL, gamma = NULL, coef0 = NULL, cost = NULL, "
    "nu = NULL, class.weights = NULL, epsilon = NULL, ...)"
)
def tune_svm(
    context: Context,
    x: Value,
    y: Value,
    data: Value,
    degree: Value,
    gamma: Value,
    shift: Value,
    cost: Value,
    nu: Value,
    weights: Value,
    epsilon: Value,
    dots: Dots,
) -> Value:
    """Tune a support vector machine over the given values of its settings."""
    tried = {"degree": degree, "gamma": gamma, "coef0": shift, "cost": cost, "nu": nu}
    if isinstance(weights, List):
        tried["class.weights"], weights = weights, None
    fixed = without_nulls({"class_weights": weights})
    learner = library_function("e1071::svm")
    return _tuned(
        context, "svm", learner, (x, y, data), tried | {"epsilon": epsilon}, dots, **fixed
    )


@builtin("best.svm(x, tunecontrol = e1071::tune.control(), ...)")
def best_svm(context: Context, x: Value, control: Value, dots: Dots) -> Value:
    """Run `tune.svm`, and give only the best machine."""
    model = invoke("e1071::tune.svm", x, dots, tunecontrol=control).get("best.model")
    return replace_member(model, "call", context.matched_call())


@builtin("tune.knn(x, y, k = NULL, l = NULL, ...)")
def tune_knn(context: Context, x: Value, y: Value, k: Value, least: Value, dots: Dots) -> Value:
    """Tune the number of neighbours `k`, and the fewest votes `l`, of `knn`."""
    learner = closure(
        "function(x, y, k = 1, l = 0, ...) list(train = x, cl = y, k = k, l = l, ...)"
    )
    predict = closure("function(kept, test) do.call(class::knn, c(kept, list(test = test)))")
    tried = {"k": k, "l": least}
    return _tuned(context, "knn.wrapper", learner, (x, y, None), tried, dots, predict_func=predict)


@builtin(
    "tune.nnet(x, y = NULL, data = NULL, size = NULL, decay = NULL, trace = FALSE, "
    "tunecontrol = e1071::tune.control(nrepeat = 5), ...)"
)
def tune_nnet(
    context: Context,
    x: Value,
    y: Value,
    data: Value,
    size: Value,
    decay: Value,
    trace: bool,
    control: Value,
    dots: Dots,
) -> Value:
    """Tune the `size` and `decay` of a neural network."""
    return _tuned(
        context, "nnet", library_function("nnet::nnet"), (x, y, data), {"size": size, "decay": decay},
        dots, predict_func=_predictor(x, y, data), trace=trace, tunecontrol=control,
    )  # fmt: skip


@builtin(
    "tune.randomForest(x, y = NULL, data = NULL, nodesize = NULL, mtry = NULL, ntree = NULL, ...)"
)
def tune_forest(
    context: Context,
    x: Value,
    y: Value,
    data: Value,
    leaf_size: Value,
    tries: Value,
    trees: Value,
    dots: Dots,
) -> Value:
    """Tune a random forest over the given values of its settings."""
    learner = library_function("randomForest::randomForest")
    tried = {"nodesize": leaf_size, "mtry": tries, "ntree": trees}
    return _tuned(context, "randomForest", learner, (x, y, data), tried, dots)


@builtin(
    """tune.rpart(formula, data, na.action = na.omit, minsplit = NULL, minbucket = NULL, cp = NULL,
    maxcompete = NULL, maxsurrogate = NULL, usesurrogate = NULL, xval = NULL, surrogatestyle = NULL,
    maxdepth = NULL, predict.func = NULL, ...)"""
)
def tune_rpart(
    context: Context,
    formula: Value,
    data: Value,
    na_action: Value,
    minsplit: Value,
    minbucket: Value,
    cp: Value,
    maxcompete: Value,
    maxsurrogate: Value,
    usesurrogate: Value,
    xval: Value,
    surrogatestyle: Value,
    maxdepth: Value,
    predict: Value,
    dots: Dots,
) -> Value:
    """Tune an `rpart` tree over the given values of the settings of `rpart.control`."""
    tried = {
        "minsplit": minsplit, "minbucket": minbucket, "cp": cp, "maxcompete": maxcompete,
        "maxsurrogate": maxsurrogate, "usesurrogate": usesurrogate, "xval": xval,
        "surrogatestyle": surrogatestyle, "maxdepth": maxdepth,
    }  # fmt: skip
    return _tuned(
        context, "rpart.wrapper", library_function("rpart::rpart"), (formula, None, data), tried,
        dots, predict_func=predict or _predictor(formula, None, data), na_action=na_action,
    )  # fmt: skip
