"""`ksvm`: one machine for a regression, or one for each pair of classes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    Promise,
    builtin,
    invoke,
    library_function,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.e1071.one_against_one import solved
from rlite.library.e1071.predictors import coded, coded_anew, rescaled, standardised, unscaled
from rlite.library.e1071.support_vectors import check_machine, class_shares
from rlite.library.kernlab.similarities import (
    KINDS,
    kernel_for,
    scalable,
    similarity_of,
)
from rlite.library.methods.definitions import define_class
from rlite.library.methods.generics import add_method
from rlite.library.methods.hierarchy import hierarchy
from rlite.library.stats.models.frames import frame_of_call
from rlite.numerics.margins.chances import coupled, fit_sigmoid, sigmoid
from rlite.numerics.margins.dual import LINEAR, Similarity
from rlite.numerics.margins.machines import (
    EPSILON_REGRESSION,
    NU_CLASSES,
    ONE_CLASS,
    Machine,
    decisions,
    pairs_of,
    votes,
)
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    attr,
    inherits,
    integer,
    is_factor,
    is_numeric,
    length,
    make_list,
    matrix,
    record,
    shaped,
    to_value,
    unsupported,
)
from rlite.values.formal import instance

# For each type: what it is for, and the settings that it has.
TYPES = {
    "C-svc": ("classification", ("C",)),
    "nu-svc": ("classification", ("nu",)),
    "one-svc": ("novelty detection", ("nu",)),
    "eps-svr": ("regression", ("epsilon", "C")),
    "nu-svr": ("regression", ("epsilon", "nu")),
}
_SLOTS = (
    "param", "scaling", "coef", "alphaindex", "b", "obj", "SVindex", "nSV", "prob.model", "alpha",
    "type", "kernelf", "xmatrix", "ymatrix", "fitted", "lev", "nclass", "error", "cross", "terms",
    "kcall", "kpar", "xlevels", "classes",
)  # fmt: skip
COMPONENT_SLOTS = (
    "rotated", "pcv", "eig", "kernelf", "kpar", "xmatrix", "kcall", "terms", "n.action",
)  # fmt: skip
_CALIBRATION_FOLDS = 3


@builtin(".defineClasses()")
def define_classes() -> Invisible:
    """Enter the package's classes and methods into the session."""
    define_class("ksvm", "kernlab", dict.fromkeys(_SLOTS, "ANY"), [])
    add_method("show", ("ksvm",), library_function("kernlab::print.ksvm"))
    define_class("kpca", "kernlab", dict.fromkeys(COMPONENT_SLOTS, "ANY"), [])
    define_class("kernelMatrix", "kernlab", {}, ["matrix"])
    define_class("kernel", "kernlab", {"kpar": "list"}, ["function"])
    for name in KINDS:
        define_class(f"{name}kernel", "kernlab", {}, ["kernel"])
    add_method("show", ("kernel",), library_function("kernlab::print.kernel"))
    return Invisible()


class _Part(NamedTuple):
    """One machine."""

    rows: Array
    vectors: Array
    weights: Array
    offset: float
    objective: float = 0.0


def _part(machine: Machine, x: Array, y: Array, shares: Array, rows: Array) -> _Part:
    found = solved(machine, x[rows], y, shares[rows])
    order = np.argsort(rows)
    kept = order[found.weights[order] != 0]
    return _Part(rows[kept], x[rows[kept]], found.weights[kept], found.offset, found.objective)


def _pairs(y: Array, count: int) -> Iterator[tuple[Array, Array]]:
    """The rows of each pair of classes, and their signs: the second class is the positive one."""
    for first, second in pairs_of(count):
        rows = np.r_[np.flatnonzero(y == first), np.flatnonzero(y == second)]
        yield rows, np.where(y[rows] == second, 1.0, -1.0)


def _parts(machine: Machine, x: Array, y: Array, shares: Array, count: int) -> list[_Part]:
    problems = _pairs(y, count) if count else [(np.arange(len(x)), y)]
    return [_part(machine, x, signs, shares, rows) for rows, signs in problems]


def values_at(similarity: Similarity, parts: list[_Part], x: Array) -> Array:
    return np.column_stack(
        [decisions(similarity, x, part.vectors, part.weights, part.offset) for part in parts]
    )


def _outcomes(kind: int, values: Array, count: int) -> Array:
    if count:
        return votes(values < 0, count).argmax(1)
    return values[:, 0] > 0 if kind == ONE_CLASS else values[:, 0]


def _held_out(
    machine: Machine, x: Array, y: Array, shares: Array, count: int, order: Array, folds: int
) -> Iterator[tuple[Array, Array]]:
    """The rows of each fold, dealt in this order, and their values by the other folds' machines."""
    dealt = [order[fold::folds] for fold in range(folds)]
    for fold, held in enumerate(dealt):
        kept = np.concatenate(dealt[:fold] + dealt[fold + 1 :])
        parts = _parts(machine, x[kept], y[kept], shares[kept], count)
        yield held, values_at(machine.similarity, parts, x[held])


def _shuffled(rows: Array) -> Array:
    return rows[sample_positions(len(rows), len(rows)) - 1]


def _sigmoid_of(machine: Machine, x: Array, signs: Array) -> Value:
    values, is_positive = np.empty(len(x)), signs > 0
    order = np.concatenate([_shuffled(np.flatnonzero(side)) for side in (signs < 0, is_positive)])
    for held, found in _held_out(
        machine, x, is_positive, np.ones(len(x)), 2, order, _CALIBRATION_FOLDS
    ):
        values[held] = found[:, 0]
    return record(dict(zip("AB", fit_sigmoid(values, is_positive, 1e-3), strict=True)))


def _error(guess: Array, truth: Array, kind: int) -> float:
    return float(np.mean((guess - truth) ** 2 if kind > ONE_CLASS else guess != truth))


@builtin(
    """ksvm(x, y = NULL, data = NULL, scaled = TRUE, type = NULL, kernel = "rbfdot",
    kpar = "automatic", C = 1, nu = 0.2, epsilon = 0.1, prob.model = FALSE, class.weights = NULL,
    cross = 0, fit = TRUE, cache = 40, tol = 0.001, shrinking = TRUE, ..., subset,
    na.action = na.omit)"""
)
def ksvm(
    context: Context,
    table: Value,
    y: Value,
    data: Value,
    scale: Value,
    name: str | None,
    kernel: Value,
    parameters: Value,
    cost: float,
    nu: float,
    epsilon: float,
    calibrate: bool,
    weights: Value,
    folds: int,
    keep_fitted: bool,
    _cache: Ignored,
    tolerance: float,
    shrinking: bool,
    _dots: Ignored,
    subset: Promise | None = None,
    na_action: Any = "na.omit",
) -> Value:
    """Fit a support vector machine to a formula and `data`, or to a matrix and a response `y`.

    `type` is "C-svc", "nu-svc", "one-svc", "eps-svr" or "nu-svr", and `C` the cost of errors.
    `kernel` is "rbfdot", "vanilladot", "polydot", "tanhdot" or "laplacedot", with its parameters in
    the list `kpar`. `prob.model` prepares for probabilities, and `cross` is a number of folds.
    """
    terms = levels = None
    if inherits(table, "formula"):
        frame = frame_of_call(
            context, table, y if data is None else data, na_action, drop_unused=False
        )
        table, y, columns, terms, levels = coded(frame, scale)
        scale = to_value(columns)
    x, row_names, names = labelled_matrix(table)
    if y is not None and length(y) != len(x):
        raise RError("x and y don't match.")
    rows = np.arange(1, len(x) + 1)
    if terms is None and subset is not None:
        rows = as_integers(invoke("[", rows, subset.force()))
    rows = as_integers(
        invoke("[", rows, invoke("!", invoke("is.na", invoke("[", y or 1.0 * rows, rows))))
    )
    if len(rows := rows[~np.isnan(x[rows - 1]).any(1)]) < len(x):
        invoke(na_action, table)
    x, y, row_names = x[rows - 1], invoke("[", y, rows), invoke("[", row_names, rows)
    name = name or ("one-svc" if y is None else "C-svc" if is_factor(y) else "eps-svr")
    if name not in TYPES:
        unsupported(f'ksvm of type "{name}"')
    if len(x) < 2 or not np.isfinite(x).all():
        raise RError("x must have at least two rows of finite numbers")
    kind, classes, y_scale, scaled = list(TYPES).index(name), None, None, scalable(x, scale)
    x, x_scale = standardised(x, scaled, names)
    target, shares = np.ones(len(x)), np.ones(len(x))
    if kind <= NU_CLASSES:
        classes = invoke("unname", invoke("sort", invoke("unique", y)))
        if length(classes) < 2:
            raise RError("the response must have at least two different values")
        target = as_doubles(invoke("match", y, classes)) - 1
        shares = class_shares(weights, invoke("as.factor", y))
    elif kind > ONE_CLASS:
        if not is_numeric(y):
            raise RError("Need numeric dependent variable for regression.")
        if calibrate:
            unsupported("prob.model for a regression")
        column, y_scale = standardised(as_doubles(y)[:, None], np.array([scaled.any()]))
        target = column[:, 0]
    function, count = kernel_for(kernel, parameters, x), length(classes)
    machine = Machine(kind, similarity_of(function), cost, nu, epsilon, tolerance, shrinking)
    check_machine(machine, target)
    parts = _parts(machine, x, target, shares, count)
    if not all(len(part.rows) for part in parts):
        raise RError("No Support Vectors found. You may want to change your parameters")
    cross, fitted, error = -1.0, None, None
    if folds == 1 or folds > len(x):
        raise RError("'cross' must be above 1, and not exceed the number of rows")
    if folds > 1:
        order = _shuffled(np.arange(len(x)))
        held_out = list(_held_out(machine, x, target, shares, count, order, folds))
        errors = [_error(_outcomes(kind, found, count), target[at], kind) for at, found in held_out]
        sizes = [len(held) for held, _ in held_out] if kind > ONE_CLASS else None
        cross = np.average(errors, weights=sizes) * np.diff(unscaled(np.r_[0, 1], y_scale))[0] ** 2
    sigmoids = [
        _sigmoid_of(machine, x[rows], signs) for rows, signs in _pairs(target, count * calibrate)
    ]
    if keep_fitted:
        outcomes = _outcomes(kind, values_at(machine.similarity, parts, x), count)
        fitted, error = (
            _labelled(outcomes, classes, machine.similarity, row_names),
            _error(outcomes, target, kind),
        )

    def each(values: list[Any]) -> Value:
        return make_list([to_value(value) for value in values]) if count else to_value(values[0])

    every = np.unique(np.concatenate([part.rows for part in parts]))
    settings = {"C": cost, "nu": nu, "epsilon": epsilon}
    slots = {
        "param": record({setting: settings[setting] for setting in TYPES[name][1]}),
        "scaling": x_scale and record({"scaled": scaled, "x.scale": x_scale, "y.scale": y_scale}),
        "coef": each([part.weights for part in parts]),
        "alphaindex": each([integer(part.rows + 1) for part in parts]),
        "b": np.array([part.offset for part in parts]),
        "obj": np.array([part.objective for part in parts]),
        "SVindex": integer(every + 1),
        "nSV": len(every),
        "prob.model": make_list(sigmoids or [None]),
        "alpha": each([np.abs(part.weights) if count else part.weights for part in parts]),
        "type": name,
        "kernelf": function,
        "kpar": List([]),
        "xmatrix": each(
            [matrix(part.vectors, invoke("[", row_names, part.rows + 1), names) for part in parts]
        ),
        "ymatrix": invoke("as.integer", y) if is_factor(y) else y if count else target,
        "fitted": fitted,
        "lev": attr(y, "levels") if is_factor(y) else classes,
        "nclass": count or None,
        "error": error,
        "cross": cross,
        "terms": terms,
        "kcall": context.matched_call(),
        "xlevels": levels,
        "classes": classes,
    }
    hierarchy().load("kernlab")
    return instance("ksvm", "kernlab", {name: to_value(value) for name, value in slots.items()})


def _labelled(outcomes: Array, classes: Value, similarity: Similarity, rows: Any) -> Value:
    """Classes, or a column of other outcomes, which in R only the linear kernel labels."""
    if classes is not None:
        return invoke("[", classes, outcomes + 1)
    return matrix(outcomes[:, None], rows if similarity.shape == LINEAR else None)


def slot_of(fit: Value, name: str) -> Any:
    if not inherits(fit, "ksvm"):
        raise RError("'object' must be a fit from ksvm")
    return invoke("methods::slot", fit, name)


def parts_of(fit: Value) -> list[_Part]:
    vectors, weights = (slot_of(fit, name) for name in ("xmatrix", "coef"))
    each = (
        zip(vectors.data, weights.data, strict=True)
        if isinstance(weights, List)
        else [(vectors, weights)]
    )
    return [
        _Part(np.zeros(0), shaped(own), as_doubles(sizes), offset)
        for (own, sizes), offset in zip(each, as_doubles(slot_of(fit, "b")), strict=True)
    ]


@builtin(
    "predict.ksvm(object, newdata, type = c('response', 'probabilities', 'votes', 'decision'), "
    "coupler = 'minpair')"
)
def predict(
    fit: Value, newdata: Value = None, wanted: Choice = "response", coupler: str = "minpair"
) -> Value:
    """Predict the response, the "probabilities" or "votes" of classes, or each "decision" value."""
    if coupler != "minpair":
        unsupported(f'coupler = "{coupler}"')
    scaling, classes = slot_of(fit, "scaling") or List([]), slot_of(fit, "classes")
    if newdata is None:
        if wanted != "response":
            raise RError("Missing data !")
        return slot_of(fit, "fitted")
    if (terms := slot_of(fit, "terms")) is not None:
        newdata = coded_anew(terms, slot_of(fit, "xlevels"), newdata, "na.omit")[0]
    (x, rows, _), parts = labelled_matrix(newdata), parts_of(fit)
    if x.shape == (parts[0].vectors.shape[1], 1):
        x, rows = x.T, None
    if x.shape[1] != parts[0].vectors.shape[1] or np.isnan(x).any():
        raise RError("test vector does not match model !")
    x = rescaled(x, numbers(scaling, "scaled") == 1, scaling.get("x.scale"))
    similarity = similarity_of(slot_of(fit, "kernelf"))
    values, count = values_at(similarity, parts, x), length(classes)
    kind = list(TYPES).index(as_string(slot_of(fit, "type")))
    values = unscaled(values, scaling.get("y.scale"))
    if wanted == "decision" and kind < EPSILON_REGRESSION:
        return matrix(values)
    if wanted == "response" or not count:
        return _labelled(_outcomes(kind, values, count), classes, similarity, rows)
    if wanted == "votes":
        return matrix(votes(values < 0, count).T.astype(float))
    if (sigmoids := slot_of(fit, "prob.model").data)[0] is None:
        raise RError(
            "ksvm object contains no probability model. Make sure you set the paramater "
            "prob.model in ksvm during training."
        )
    slopes, shifts = np.array([[as_number(each) for each in pair.data] for pair in sigmoids]).T
    chances = coupled(1 - sigmoid(values, slopes, shifts), count)
    return matrix(chances, None, invoke("as.character", classes))
