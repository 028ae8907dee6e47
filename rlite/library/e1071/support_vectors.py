"""Fitting support vector machines, and predicting from them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, Promise, builtin, generic, invoke
from rlite.library.e1071.one_against_one import Model, cross_validated, trained
from rlite.library.e1071.predictors import (
    chosen,
    coded,
    coded_anew,
    rescaled,
    standardised,
    unscaled,
)
from rlite.library.stats.models.frames import frame_of_call
from rlite.numerics.margins.chances import roughly_coupled, sigmoid
from rlite.numerics.margins.dual import Similarity
from rlite.numerics.margins.machines import (
    C_CLASSES,
    EPSILON_REGRESSION,
    NU_CLASSES,
    NU_REGRESSION,
    ONE_CLASS,
    Machine,
    pairs_of,
)
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.redrawing import second_value
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    double,
    integer,
    is_character,
    is_factor,
    is_matrix,
    is_numeric,
    is_object,
    length,
    levels_of,
    logical,
    make_factor,
    matrix,
    names_of,
    record,
    replace_member,
    row_count,
    shaped,
    warn,
    with_attr,
    with_class,
)

generic(
    "svm(x, ...)", "Fit a support vector machine from a formula, or from a matrix and a response."
)
TYPES = (
    "C-classification",
    "nu-classification",
    "one-classification",
    "eps-regression",
    "nu-regression",
)
KERNELS = ("linear", "polynomial", "radial", "sigmoid")
_LEAST_CHANCE = 1e-7


def _choice(name: str, options: tuple[str, ...], what: str) -> int:
    if len(found := [at for at, option in enumerate(options) if option.startswith(name)]) != 1:
        raise RError(f"wrong {what} specification!")
    return found[0]


def check_machine(machine: Machine, classes: Array) -> None:
    """Refuse settings for which there is no solution."""
    kind, similarity = machine.kind, machine.similarity
    has_nu = kind in (NU_CLASSES, ONE_CLASS, NU_REGRESSION)
    sizes = np.unique(classes, return_counts=True)[1]
    for is_fine, message in (
        (similarity.gamma >= 0, "gamma < 0"),
        (similarity.degree >= 0, "degree of polynomial kernel < 0"),
        (machine.tolerance > 0, "eps <= 0"),
        (machine.cost > 0 or kind in (NU_CLASSES, ONE_CLASS), "C <= 0"),
        (0 < machine.nu <= 1 or not has_nu, "nu <= 0 or nu > 1"),
        (machine.epsilon >= 0 or kind != EPSILON_REGRESSION, "p < 0"),
        (
            kind != NU_CLASSES or machine.nu * (sizes.min() + sizes.max()) / 2 <= sizes.min(),
            "specified nu is infeasible!",
        ),
    ):
        if not is_fine:
            raise RError(message)


def class_shares(weights: Value, y: Value) -> Array:
    """What an error in each row costs, given weights named for classes."""
    shares, codes = np.ones(len(levels_of(y))), as_integers(y) - 1
    if is_character(weights) and as_strings(weights) == ["inverse"]:
        return 1 / np.bincount(codes)[codes]
    if weights is not None:
        if not (names := names_of(weights)):
            raise RError("Weights have to be specified along with their according level names !")
        if not set(names) <= set(levels_of(y)):
            raise RError("At least one level name is missing or misspelled.")
        shares[[levels_of(y).index(name) for name in names]] = as_doubles(weights)
    return shares[codes]


def _complete(table: Value, y: Value, subset: Value, na_action: Any) -> tuple[Value, Value, Value]:
    """The chosen rows without missing values, and the record of those left out."""
    table = invoke("as.matrix", table)
    if y is not None and length(y) != row_count(table):
        raise RError("x and y don't match.")
    if subset is not None:
        table, y = invoke("[", table, subset, MISSING, drop=False), invoke("[", y, subset)
    if not any(invoke("isTRUE", invoke("anyNA", each)) for each in (table, y)):
        return table, y, None
    both = invoke(na_action, invoke("data.frame", 0.0 if y is None else y, table))
    if (left_out := attr(both, "na.action")) is None:
        return table, y, None
    kept = -as_integers(left_out)
    return invoke("[", table, kept, MISSING, drop=False), invoke("[", y, kept), left_out


def _places(counts: Array) -> Iterator[tuple[slice, int, int]]:
    """A class's support vectors, a pair that it is in, and the column of `coefs` for that."""
    ends = np.r_[0, np.cumsum(counts)]
    for at, (first, second) in enumerate(pairs_of(len(counts))):
        for own, column in ((first, second - 1), (second, first)):
            yield slice(ends[own], ends[own + 1]), at, column


def _cross_fields(folds: list[tuple[Array, Array]], kind: int, y_scale: Value) -> dict[str, Any]:
    guess, truth = (np.concatenate(each) for each in zip(*folds, strict=True))
    if kind <= ONE_CLASS:
        return {
            "accuracies": np.array([100 * np.mean(said == true) for said, true in folds]),
            "tot.accuracy": 100 * np.mean(guess == truth),
        }
    factor = np.diff(unscaled(np.array([0.0, 1.0]), y_scale))[0] ** 2
    return {
        "MSE": factor * np.array([np.mean((said - true) ** 2) for said, true in folds]),
        "tot.MSE": matrix(np.array([[factor * np.mean((guess - truth) ** 2)]])),
        "scorrcoeff": np.corrcoef(guess, truth)[0, 1] ** 2,
    }


@builtin(
    """svm.default(x, y = NULL, scale = TRUE, type = NULL, kernel = "radial", degree = 3,
    gamma = if (is.vector(x)) 1 else 1/ncol(x), coef0 = 0, cost = 1, nu = 0.5, class.weights = NULL,
    cachesize = 40, tolerance = 0.001, epsilon = 0.1, shrinking = TRUE, cross = 0,
    probability = FALSE, fitted = TRUE, ..., subset = NULL, na.action = na.omit)"""
)
def svm_default(
    context: Context,
    table: Value,
    y: Value,
    scale: Value,
    kind: str | None,
    kernel: str,
    degree: int,
    gamma: float,
    shift: float,
    cost: float,
    nu: float,
    weights: Value,
    _cache: Ignored,
    tolerance: float,
    epsilon: float,
    shrinking: bool,
    folds: int,
    calibrate: bool,
    keep_fitted: bool,
    _dots: Ignored,
    subset: Value,
    na_action: Value,
) -> Value:
    """Classify a factor, regress a number, or without `y` find the usual region of `x`.

    The `kernel` is "linear", "polynomial", "radial" or "sigmoid". `probability` prepares for
    predicting probabilities, and `cross` is a number of folds to cross-validate in.
    """
    usual = ONE_CLASS if y is None else C_CLASSES if is_factor(y) else EPSILON_REGRESSION
    code = usual if kind is None else _choice(kind, TYPES, "type")
    shape = _choice(kernel, KERNELS, "kernel")
    table, y, left_out = _complete(table, y, subset, na_action)
    x, rows, names = labelled_matrix(table)
    if code <= NU_CLASSES:
        if y is None or (is_numeric(y) and (as_doubles(y) % 1).any()):
            raise RError(
                "dependent variable has to be of factor or integer type for classification mode."
            )
        y = invoke("as.factor", y)
    elif code > ONE_CLASS and not is_numeric(y):
        raise RError("Need numeric dependent variable for regression.")
    target = np.ones(len(x)) if code == ONE_CLASS else as_doubles(y)
    if not x.size or not np.isfinite(x.sum() + target.sum() + gamma + shift):
        raise RError("NA/NaN/Inf in the data or the settings")
    if folds > len(x):
        raise RError("\u2018cross\u2019 cannot exceed the number of observations!")
    scaled, y_scale = chosen(scale, x.shape[1]), None
    if (is_constant := scaled & (x == x[0]).all(0)).any():
        labels = np.array(as_strings(names) or numbered(len(scaled), "X"))[is_constant]
        listed = " and ".join(f"\u2018{label}\u2019" for label in labels)
        warn(f"Variable(s) {listed} constant. Cannot scale data.")
        scaled[:] = False
    x, x_scale = standardised(x, scaled, names if len(scaled) > 1 else None)
    if code > ONE_CLASS and scaled.any():
        column, y_scale = standardised(target[:, None], np.array([True]))
        target = column[:, 0]
    similarity = Similarity(shape, gamma, shift, degree)
    machine = Machine(code, similarity, cost, nu, epsilon, tolerance, shrinking)
    check_machine(machine, target)
    if code > NU_CLASSES and weights is not None:
        warn("\u2018class.weights\u2019 are set to NULL for regression mode.")
    shares = class_shares(weights, y) if code <= NU_CLASSES else np.ones(len(x))
    found = trained(machine, x, target, shares, calibrate)
    model, counts = found.model, np.zeros(2, int)
    if not len(found.rows):
        raise RError("Model is empty!")
    coefficients = model.weights
    if code <= NU_CLASSES:
        counts = (target[found.rows, None] == model.labels).sum(0)
        coefficients = np.zeros((len(found.rows), len(counts) - 1))
        for own, pair, place in _places(counts):
            coefficients[own, place] = model.weights[own, pair]
    has_sigmoids = found.calibration is not None and code <= NU_CLASSES
    sigmoids: Any = found.calibration if has_sigmoids else np.zeros((1, 2))
    fields = {
        "call": context.matched_call(),
        "type": float(code),
        "kernel": float(shape),
        "cost": cost,
        "degree": float(degree),
        "gamma": gamma,
        "coef0": shift,
        "nu": nu,
        "epsilon": epsilon,
        "sparse": False,
        "scaled": logical(scaled),
        "x.scale": x_scale,
        "y.scale": y_scale,
        "nclasses": len(counts),
        "levels": attr(y, "levels") if code <= NU_CLASSES else None,
        "tot.nSV": len(found.rows),
        "nSV": integer(counts),
        "labels": integer(model.labels),
        "SV": matrix(model.vectors, rows and invoke("[", rows, found.rows + 1), names),
        "index": integer(found.rows + 1),
        "rho": model.offsets,
        "compprob": calibrate,
        "probA": sigmoids[:, 0].copy() if calibrate else None,
        "probB": sigmoids[:, 1].copy() if calibrate else None,
        "sigma": (found.calibration if code > ONE_CLASS else 0.0) if calibrate else None,
        "coefs": matrix(coefficients),
        "na.action": left_out,
        "xlevels": None,
    }
    if folds > 1:
        results = cross_validated(machine, x, target, shares, calibrate, folds)
        fields |= _cross_fields(results, code, y_scale)
    if keep_fitted:
        labels = rows or character(numbered(len(x)))
        fitted, values, _ = _predicted(record(fields), model, x, labels, False)
        fields |= {"fitted": fitted, "decision.values": values}
        if code >= ONE_CLASS:
            fields["residuals"] = invoke("-", y if code > ONE_CLASS else None, fitted)
    return record(fields, "svm")


@builtin("svm.formula(formula, data = NULL, ..., subset, na.action = na.omit, scale = TRUE)")
def svm_formula(
    context: Context,
    formula: Value,
    table: Promise | None = None,
    dots: LazyDots = LazyDots(),
    _subset: Promise | None = None,
    na_action: Value = "na.omit",
    scale: Value = True,
) -> Value:
    """Fit a support vector machine from a formula. The columns that code factors are not scaled."""
    data = second_value(table)
    data = invoke("as.data.frame", data) if is_matrix(data) else data
    frame = frame_of_call(context, formula, data, na_action, drop_unused=False)
    parts = coded(frame, scale)
    fit = with_fields(
        invoke("e1071::svm.default", parts.x, parts.y, dots, scale=parts.scaled),
        call=context.matched_call("svm"),
        xlevels=parts.levels,
        na_action=attr(frame, "na.action"),
    )
    return with_class(replace_member(fit, "terms", parts.terms), "svm.formula", "svm")


def _model_of(fit: List) -> Model:
    kind, shape, degree = (int(numbers(fit, name)[0]) for name in ("type", "kernel", "degree"))
    similarity = Similarity(shape, numbers(fit, "gamma")[0], numbers(fit, "coef0")[0], degree)
    weights = coefficients = shaped(fit.get("coefs"))
    if kind <= NU_CLASSES:
        weights = np.zeros((len(coefficients), length(fit.get("rho"))))
        for own, pair, place in _places(as_integers(fit.get("nSV"))):
            weights[own, pair] = coefficients[own, place]
    labels = as_integers(fit.get("labels"))
    return Model(kind, similarity, shaped(fit.get("SV")), weights, numbers(fit, "rho"), labels)


def _predicted(
    fit: List, model: Model, x: Array, rows: Value, by_chance: bool
) -> tuple[Value, Value, Value]:
    """The predictions, the decision values and, if asked, the probabilities."""
    values = model.values(x)
    outcomes = model.outcomes(values)
    if model.kind == ONE_CLASS:
        return logical(outcomes, names=rows), matrix(values, rows, ["/"]), None
    if model.kind > ONE_CLASS:
        guess = double(unscaled(outcomes, fit.get("y.scale")), names=rows)
        return guess, matrix(values, rows, ["/"]), None
    classes, chances = as_strings(fit.get("levels")), None
    met = [classes[label - 1] for label in model.labels]
    if by_chance:
        pairwise = sigmoid(values, numbers(fit, "probA"), numbers(fit, "probB"))
        shares = roughly_coupled(np.clip(pairwise, _LEAST_CHANCE, 1 - _LEAST_CHANCE), len(met))
        outcomes, chances = model.labels[shares.argmax(1)], matrix(shares, rows, met)
    headings = [f"{met[first]}/{met[second]}" for first, second in pairs_of(len(met))]
    guess = with_attr(make_factor(outcomes, classes), "names", rows)
    return guess, matrix(values, rows, headings), chances


@builtin(
    "predict.svm(object, newdata, decision.values = FALSE, probability = FALSE, ..., "
    "na.action = na.omit)"
)
def predict_svm(
    fit: List,
    newdata: Value = None,
    with_values: bool = False,
    by_chance: bool = False,
    _dots: Ignored = None,
    na_action: Any = "na.omit",
) -> Value:
    """Predict for the complete rows of `newdata`.

    The decision values and the probabilities of the classes are attributes, if asked for.
    """
    if newdata is None:
        return invoke("napredict", fit.get("na.action"), fit.get("fitted"))
    scaled = numbers(fit, "scaled") == 1
    if fit.get("terms") is not None:
        # A gap in any column counts, even in one that the machine does not use.
        newdata = invoke(na_action, invoke("as.data.frame", newdata))
        left_out = attr(newdata, "na.action")
        if left_out is not None and not row_count(newdata):
            return invoke("napredict", left_out, double([], names=character([])))
        newdata = coded_anew(fit.get("terms"), fit.get("xlevels"), newdata, na_action)[0]
    else:
        if not (is_matrix(newdata) or is_object(newdata)) and len(scaled) > 1:
            newdata = invoke("t", newdata)
        newdata = invoke("as.matrix", newdata)
        if invoke("rownames", newdata) is None:
            newdata = invoke("rownames<-", newdata, character(numbered(row_count(newdata))))
        newdata, _, left_out = _complete(newdata, None, None, na_action)
    x, rows, _ = labelled_matrix(newdata)
    if x.shape[1] != len(scaled) or not len(x):
        raise RError("test data does not match model !")
    if not np.isfinite(x).all():
        raise RError("NA/NaN/Inf in 'newdata'")
    if by_chance and fit.get("probA") is None:
        warn(
            "SVM has not been trained using `probability = TRUE`, probabilities not available "
            "for predictions."
        )
        by_chance = False
    x = rescaled(x, scaled, fit.get("x.scale"))
    guess, values, chances = _predicted(fit, _model_of(fit), x, rows, by_chance)
    if left_out is not None:
        guess, values, chances = (
            each if each is None else invoke("napredict", left_out, each)
            for each in (guess, values, chances)
        )
    guess = with_attr(guess, "decision.values", values if with_values else None)
    return with_attr(guess, "probabilities", chances)


@builtin("coef.svm(object, ...)")
def coef_svm(fit: List, _dots: Ignored) -> Value:
    """Get the intercept and the weights of a linear machine, on the scaled predictors."""
    if numbers(fit, "kernel")[0] != 0 or numbers(fit, "nclasses")[0] > 2:
        raise RError("Only implemented for regression or binary classification with linear kernel.")
    weights = numbers(fit, "coefs") @ shaped(fit.get("SV"))
    names = as_strings(invoke("colnames", fit.get("SV"))) or [""] * len(weights)
    return double(np.r_[-numbers(fit, "rho"), weights], names=["(Intercept)", *names])
