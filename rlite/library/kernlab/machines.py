"""`ksvm`: one libsvm machine for a regression, or one for each pair of classes."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, Unsupported, builtin, invoke, library_function
from rlite.library.methods.definitions import define_class
from rlite.library.methods.generics import add_method
from rlite.library.methods.hierarchy import hierarchy
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import delete_response
from rlite.library.stats.models.frames import make_frame, predictor_levels
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_logicals,
    as_number,
    as_string,
    as_strings,
    attr,
    double,
    inherits,
    integer,
    is_character,
    is_factor,
    make_list,
    matrix,
    names_of,
    record,
    shaped,
    to_value,
    unsupported,
    warn,
    with_attr,
)
from rlite.values.formal import instance

# For each kernel: libsvm's name, the title, and the default parameters.
_KERNELS: dict[str, tuple[str, str, dict[str, float]]] = {
    "vanilladot": ("linear", "Linear (vanilla)", {}),
    "rbfdot": ("radial", "Gaussian Radial Basis", {"sigma": 1.0}),
    "polydot": ("polynomial", "Polynomial", {"degree": 1.0, "scale": 1.0, "offset": 1.0}),
}
_SLOTS = (
    "param",
    "scaling",
    "coef",
    "alphaindex",
    "b",
    "obj",
    "SVindex",
    "nSV",
    "alpha",
    "type",
    "kpar",
    "xmatrix",
    "ymatrix",
    "fitted",
    "lev",
    "nclass",
    "error",
    "terms",
    "engine",
)


@builtin(".defineClasses()")
def define_classes() -> Invisible:
    """Enter the package's classes and methods into the session."""
    define_class("ksvm", "kernlab", dict.fromkeys(_SLOTS, "ANY"), [])
    add_method("show", ("ksvm",), library_function("kernlab::print.ksvm"))
    return Invisible()


def _estimated_sigma(x: Array) -> float:
    """Midway between the reciprocals of the outer deciles of random squared distances."""
    first, second = (as_integers(invoke("sample.int", len(x), len(x) // 2, True)) - 1 for _ in "12")
    squares = as_doubles(invoke("rowSums", matrix((x[first] - x[second]) ** 2)))
    if not squares.any():
        raise RError("too few distinct rows to estimate sigma")
    return float((1 / np.quantile(squares[squares > 0], [0.9, 0.1])).mean())


def _parameters(kernel: str, given: Value, x: Array) -> dict[str, float]:
    defaults = _KERNELS[kernel][2]
    if is_character(given):
        if kernel == "rbfdot":
            return {"sigma": _estimated_sigma(x)}
        write(" Setting default kernel parameters  \n")
        return defaults
    items = invoke("as.list", given)
    names = names_of(items) or list(defaults)[: len(items)]
    if len(names) != len(items) or not set(names) <= set(defaults):
        raise RError(f"unused argument in 'kpar' for kernel '{kernel}'")
    chosen = defaults | dict(zip(names, map(as_number, items.data), strict=True))
    if chosen.get("degree", 0) % 1:
        unsupported("a fractional degree")
    return chosen


def _decisions(machine: Value, x: Array) -> Array:
    predicted = invoke("e1071::predict.svm", machine, matrix(x), True)
    return as_doubles(attr(predicted, "decision.values"))


def _squared_norm(vectors: Array, weights: Array, parameters: dict[str, float]) -> float:
    """A machine's norm as the solver sees it, with kernel values kept in single precision."""
    total = 0.0
    for vector, weight in zip(vectors, weights, strict=True):
        if "sigma" in parameters:
            row = np.exp(-parameters["sigma"] * ((vectors - vector) ** 2).sum(1))
        else:
            row = parameters.get("scale", 1) * (vectors @ vector) + parameters.get("offset", 0)
            row **= parameters.get("degree", 1)
        total += weight * (row.astype(np.float32) @ weights)
    return total


def _predicted(engine: List, x: Array, as_values: bool = False) -> Value:
    """Predictions for scaled rows; a regression's are on the scale that it was fitted on."""
    values = np.column_stack([_decisions(each, x) for each in engine.get("machines").data])
    if as_values or (classes := engine.get("classes")) is None:
        return matrix(values)
    votes = np.zeros((len(x), len(invoke("as.list", classes))))
    for column, pair in zip(
        values.T, itertools.combinations(range(votes.shape[1]), 2), strict=True
    ):
        votes[np.arange(len(x)), np.where(column < 0, *pair)] += 1
    return invoke("[", classes, votes.argmax(1) + 1)


@builtin(
    """ksvm(x, y = NULL, data = NULL, scaled = TRUE, type = NULL, kernel = "rbfdot", kpar = "automatic",
    C = 1, epsilon = 0.1, prob.model = FALSE, class.weights = NULL, cross = 0, tol = 0.001,
    shrinking = TRUE)"""
)
def ksvm(
    table: Value,
    y: Value,
    data: Value,
    scale: Value,
    kind: str | None,
    kernel: str,
    given: Value,
    cost: float,
    epsilon: float,
    _probabilities: Unsupported,
    _weights: Unsupported,
    _cross: Unsupported,
    tolerance: float,
    shrinking: bool,
) -> Value:
    """Fit a support vector machine to a formula and `data`, or to a matrix and a response `y`.

    `type` is "C-svc" or "eps-svr", and `C` the cost of errors. `kernel` is "rbfdot",
    "vanilladot" or "polydot", with its parameters in the list `kpar`.
    """
    terms = levels = None
    may_scale: Array | bool = True
    if inherits(table, "formula"):
        frame = make_frame(
            invoke("as.formula", table), y if data is None else data, na_action="na.omit"
        )
        terms = with_attr(attr(frame, "terms"), "intercept", 0)
        design, levels = design_of(frame, None, terms), predictor_levels(terms, frame)
        is_coded = np.isin(
            as_strings(attr(terms, "term.labels")), as_strings(attr(levels, "names"))
        )
        table, y, may_scale = (
            design.as_matrix(),
            frame.data[0],
            ~is_coded[as_integers(design.assign) - 1],
        )
    kind = kind or ("C-svc" if is_factor(y) else "eps-svr")
    if y is None or kind not in ("C-svc", "eps-svr") or kernel not in _KERNELS:
        unsupported(
            "ksvm without a response"
            if y is None
            else f"ksvm of type '{kind}' with kernel '{kernel}'"
        )
    (x, rows, names), target = labelled_matrix(table), as_doubles(y)
    if len(x) < 2 or len(target) != len(x) or not np.isfinite(x.sum() + target.sum()):
        raise RError("x and y must be complete, and have the same number of rows")
    scaled = may_scale & np.resize(as_logicals(scale) == 1, x.shape[1])
    if not x[:, scaled].std(0).all():
        warn("Variable(s) `' constant. Cannot scale data.")
        scaled[:] = False
    standard = invoke("scale", matrix(x))
    centre = np.where(scaled, as_doubles(attr(standard, "scaled:center")), 0)
    spread = np.where(scaled, as_doubles(attr(standard, "scaled:scale")), 1)
    x, y_scale, classes = (x - centre) / spread, None, None
    parameters = _parameters(kernel, given, x)
    is_regression, present = kind == "eps-svr", np.unique(target)
    if len(present) < 2:
        raise RError("the response must have at least two different values")
    if is_regression:
        if scaled.any():
            y_scale = record({"scaled:center": target.mean(), "scaled:scale": target.std(ddof=1)})
            target = (target - target.mean()) / target.std(ddof=1)
        subsets = [np.arange(len(x))]
    else:
        classes = invoke("unname", invoke("sort", invoke("unique", invoke("drop", y))))
        subsets = [  # libsvm takes the class that it meets first as the positive one
            np.r_[np.flatnonzero(target == second), np.flatnonzero(target == first)]
            for first, second in itertools.combinations(present, 2)
        ]
    machines, supports, weights, objectives = [], [], [], []
    for subset in subsets:
        machine = invoke(
            "e1071::svm.default", matrix(x[subset]), target[subset], scale=False, fitted=False,
            type="eps-regression" if is_regression else "C-classification",
            kernel=_KERNELS[kernel][0], degree=parameters.get("degree", 1.0),
            gamma=parameters.get("sigma", parameters.get("scale", 1.0)),
            coef0=parameters.get("offset", 0.0), cost=cost, epsilon=epsilon,
            tolerance=tolerance, shrinking=shrinking,
        )  # fmt: skip
        support, weight = subset[as_integers(machine.get("index")) - 1], numbers(machine, "coefs")
        quadratic = _squared_norm(x[support], weight, parameters) / 2
        size = np.abs(weight).sum()
        objectives.append(
            quadratic + (epsilon * size - weight @ target[support] if is_regression else -size)
        )
        machines.append(machine)
        supports.append(np.sort(support))
        weights.append(weight[support.argsort()])
    engine = record(
        {
            "machines": make_list(machines),
            "classes": classes,
            "kernel": kernel,
            "centre": centre,
            "spread": spread,
            "xlevels": levels,
        }
    )
    fitted, every = _predicted(engine, x), np.unique(np.concatenate(supports))
    misses = as_doubles(fitted) - target

    def each(parts: list) -> Value:
        return (
            to_value(parts[0]) if is_regression else make_list([to_value(part) for part in parts])
        )

    kept = names and invoke("[", names, scaled)
    x_scale = {
        "scaled:center": double(centre[scaled], names=kept),
        "scaled:scale": double(spread[scaled], names=kept),
    }
    slots = {
        "param": record(({"epsilon": epsilon} if is_regression else {}) | {"C": cost}),
        "scaling": record({"scaled": scaled, "x.scale": record(x_scale), "y.scale": y_scale})
        if scaled.any()
        else None,
        "coef": each(weights),
        "alphaindex": each([integer(support + 1) for support in supports]),
        "b": np.concatenate([numbers(machine, "rho") for machine in machines]),
        "obj": np.array(objectives),
        "SVindex": integer(every + 1),
        "nSV": len(every),
        "alpha": each(weights if is_regression else [np.abs(weight) for weight in weights]),
        "type": kind,
        "kpar": record(parameters),
        "xmatrix": each(
            [matrix(x[at], rows and invoke("[", rows, at + 1), names) for at in supports]
        ),
        "ymatrix": target,
        "fitted": fitted,
        "lev": attr(y, "levels") if is_factor(y) else classes,
        "nclass": None if is_regression else len(present),
        "error": np.mean(misses**2 if is_regression else misses != 0),
        "terms": terms,
        "engine": engine,
    }
    hierarchy().load("kernlab")
    return instance("ksvm", "kernlab", {name: to_value(value) for name, value in slots.items()})


def _slot(fit: Value, name: str) -> Any:
    if not inherits(fit, "ksvm"):
        raise RError("'object' must be a fit from ksvm")
    return invoke("methods::slot", fit, name)


@builtin(
    "predict.ksvm(object, newdata, type = c('response', 'decision', 'probabilities', 'votes'), ...)"
)
def predict(
    fit: Value, newdata: Value = None, kind: Choice = "response", _dots: Ignored = None
) -> Value:
    """Predict the response, or with `type = "decision"` the value of each pair's machine."""
    if kind not in ("response", "decision"):
        unsupported(f'type = "{kind}"')
    if newdata is None:
        return _slot(fit, "fitted")
    engine = _slot(fit, "engine")
    if (terms := _slot(fit, "terms")) is not None:
        frame = make_frame(
            delete_response(terms),
            invoke("as.data.frame", newdata),
            na_action="na.omit",
            levels=engine.get("xlevels"),
        )
        newdata = design_of(frame).as_matrix()
    x, centre = labelled_matrix(newdata)[0], numbers(engine, "centre")
    x = x.T if x.shape == (len(centre), 1) else x
    if x.shape[1] != len(centre) or np.isnan(x).any():
        raise RError("test vector does not match model !")
    result = _predicted(engine, (x - centre) / numbers(engine, "spread"), kind == "decision")
    if (scaling := _slot(fit, "scaling")) is None or scaling.get("y.scale") is None:
        return result
    shift, spread = map(as_number, scaling.get("y.scale").data)
    return matrix(shaped(result) * spread + shift)


@builtin("print.ksvm(x, ...)")
def print_fit(fit: Value, _dots: Ignored) -> Invisible:
    """Print the settings, the number of support vectors and the training error."""
    kind, settings = as_string(_slot(fit, "type")), _slot(fit, "param")
    is_regression = kind == "eps-svr"
    margin = f"epsilon = {formatted(settings.get('epsilon'), 15)}  " if is_regression else ""
    write(
        f'Support Vector Machine object of class "ksvm" \n\n'
        f"SV type: {kind}  ({'regression' if is_regression else 'classification'}) \n"
        f" parameter : {margin}cost C = {formatted(settings.get('C'), 15)} \n\n"
        f"{_KERNELS[as_string(_slot(fit, 'engine').get('kernel'))][1]} kernel function. \n"
    )
    if shown := [f"{name} =  {formatted(value, 15)}" for name, value in _slot(fit, "kpar").items()]:
        write(f" Hyperparameter{'s' * (len(shown) > 1)} : {'  '.join(shown)} \n")
    invoke("cat", "\nNumber of Support Vectors :", _slot(fit, "nSV"), "\n")
    invoke("cat", "\nObjective Function Value :", invoke("round", _slot(fit, "obj"), 4), "\n")
    invoke("cat", "Training error :", invoke("round", _slot(fit, "error"), 6), "\n")
    return Invisible(fit)


@builtin("coef.ksvm(object, ...)")
def coef_of(fit: Value, _dots: Ignored) -> Value:
    """The support vectors' signed weights."""
    return _slot(fit, "coef")


@builtin("fitted.ksvm(object, ...)")
def fitted_of(fit: Value, _dots: Ignored) -> Value:
    """The predictions for the training rows."""
    return _slot(fit, "fitted")


@builtin("alpha(object)")
def alpha_of(fit: Value) -> Value:
    """The support vectors' multipliers."""
    return _slot(fit, "alpha")


@builtin("alphaindex(object)")
def alphaindex_of(fit: Value) -> Value:
    """The rows of each machine's support vectors."""
    return _slot(fit, "alphaindex")


@builtin("b(object)")
def b_of(fit: Value) -> Value:
    """Each machine's negative intercept."""
    return _slot(fit, "b")


@builtin("error(object)")
def error_of(fit: Value) -> Value:
    """The training error."""
    return _slot(fit, "error")


@builtin("nSV(object)")
def nsv_of(fit: Value) -> Value:
    """The number of support vectors."""
    return _slot(fit, "nSV")


@builtin("SVindex(object)")
def svindex_of(fit: Value) -> Value:
    """The rows of all support vectors."""
    return _slot(fit, "SVindex")


@builtin("xmatrix(object)")
def xmatrix_of(fit: Value) -> Value:
    """Each machine's support vectors, as scaled."""
    return _slot(fit, "xmatrix")
