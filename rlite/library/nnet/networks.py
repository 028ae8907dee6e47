"""Neural networks with one hidden layer, fitted by BFGS (Ripley 1996, chapter 5)."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    Promise,
    Unsupported,
    builtin,
    generic,
    invoke,
)
from rlite.library.nnet.fitting import Control, Network
from rlite.library.stats.models.design import design_for_prediction, design_of
from rlite.library.stats.models.frames import frame_of_call, model_weights, predictor_levels
from rlite.library.stats.models.generics import padded
from rlite.library.stats.models.linear import NO_DOTS
from rlite.syntax import deparse
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.nearest import points
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_strings,
    attr,
    character,
    dimnames_of,
    double,
    is_factor,
    is_matrix,
    length,
    levels_of,
    matrix,
    names_attr,
    record,
    shaped,
)

generic(
    "nnet(x, ...)", "Fit a neural network with `size` hidden units, to a formula or to matrices."
)


@builtin(
    """nnet.default(x, y, weights = NULL, size, Wts = NULL, mask = TRUE, linout = FALSE,
    entropy = FALSE, softmax = FALSE, censored = FALSE, skip = FALSE, rang = 0.7, decay = 0,
    maxit = 100, Hess = FALSE, trace = TRUE, MaxNWts = 1000, abstol = 1e-04, reltol = 1e-08, ...)"""
)
def fit_matrices(
    context: Context,
    x: Value,
    y: Value,
    weights: Value,
    size: int,
    start: Value,
    mask: Value,
    linear: bool,
    entropy: bool,
    softmax: bool,
    _censored: Unsupported,
    skip: bool,
    spread: float,
    decay: float,
    most: int,
    _hessian: Unsupported,
    trace: bool,
    most_weights: int,
    absolute: float,
    relative: float,
    _dots: Ignored,
) -> Value:
    """Fit a network to the rows of `x` and `y`, from random weights within `rang` of zero."""
    x, y = invoke("as.matrix", x), invoke("as.matrix", y)
    inputs, targets = points(x), points(y)
    if len(inputs) != len(targets):
        raise RError("nrows of 'x' and 'y' must match")
    if linear and entropy:
        raise RError("entropy fit only for logistic units")
    if size < 0 or not (size or skip):
        raise RError("no weights to fit")
    net = Network(inputs.shape[1], size, targets.shape[1], skip, linear, entropy, softmax)
    if net.size > most_weights:
        raise RError(f"too many ({net.size}) weights")
    first = as_doubles(start or invoke("runif", net.size, -spread, spread))
    if length(mask) not in (1, len(first)):
        raise RError("incorrect length of 'mask'")
    is_free = np.resize(as_doubles(mask) != 0, len(first))
    cases = np.ones(len(inputs)) if weights is None else as_doubles(weights)
    control = Control(decay, most, absolute, relative, trace)
    found = net.fit(first, is_free, inputs, targets, cases, control)
    fitted, names = net.predict(found.point, inputs), (dimnames_of(x)[0], dimnames_of(y)[1])
    fields = {
        "n": double([net.inputs, size, net.outputs]),
        "skip": skip,
        "linout": linear,
        "decay": decay,
        "entropy": entropy,
        "softmax": softmax,
        "value": found.value,
        "wts": found.point,
        "convergence": found.status,
        "fitted.values": matrix(fitted, *names),
        "residuals": matrix(targets - fitted, *names),
        "call": context.matched_call(),
    }
    return record(fields, "nnet")


@builtin("nnet.formula(formula, data, weights, ..., subset, na.action, contrasts = NULL)")
def fit_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    dots: Dots = NO_DOTS,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    contrasts: Value = None,
) -> Value:
    """Fit a network that classifies a factor, or that predicts numbers (set `linout = TRUE`)."""
    frame = frame_of_call(context, formula, data, na_action, ["weights"])
    terms, design, y = attr(frame, "terms"), design_of(frame, contrasts), frame.data[0]
    names = as_strings(design.names)
    kept = [at for at, name in enumerate(names) if name != "(Intercept)"]
    levels, loss = levels_of(y), {}
    if is_factor(y):
        is_binary = len(levels) == 2
        y = double(as_integers(y) - 1) if is_binary else class_indicators(y)
        loss = {"entropy" if is_binary else "softmax": True}
    x = matrix(design.columns.matrix()[:, kept], design.row_names)
    fit = invoke("nnet::nnet.default", x, y, model_weights(frame), dots, **loss)
    fields = {
        "lev": character(levels) if levels else None,
        "call": context.matched_call(),
        "terms": terms,
        "coefnames": character([names[at] for at in kept]),
        "na.action": attr(frame, "na.action"),
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
    }
    return record(dict(fit.items()) | without_nulls(fields), ["nnet.formula", "nnet"])


@builtin("class.ind(cl)")
def class_indicators(classes: Value) -> Value:
    """A column of zeros and ones for each class."""
    groups = invoke("as.factor", classes)
    marks = as_integers(groups)[:, None] == np.arange(1, len(levels_of(groups)) + 1)
    return matrix(marks.astype(float), names_attr(classes), levels_of(groups))


@builtin("which.is.max(x)")
def random_maximum(x: Value) -> Value:
    """Where the largest value is; a tie is broken at random."""
    places = invoke("which", invoke("==", as_doubles(x), invoke("max", x)))
    return invoke("sample", places, 1) if len(as_integers(places)) > 1 else places


@builtin("predict.nnet(object, newdata, type = c('raw', 'class'), ...)")
def predict(fit: List, newdata: Value = None, kind: Choice = "raw", _dots: Ignored = None) -> Value:
    """The network's outputs for each row, or the likeliest class."""
    net, outputs = Network.of(fit), padded(fit.get("na.action"), fit.get("fitted.values"))
    if newdata is not None:
        rows: Any
        if fit.get("terms") is None:
            x = points(newdata, np.empty((0, net.inputs)))
            rows = (
                dimnames_of(invoke("as.matrix", newdata))[0]
                if len(x) > 1 or is_matrix(newdata)
                else None
            )
        else:
            design = design_for_prediction(fit, newdata)[1]
            x, rows = design.columns.matrix()[:, -net.inputs :], design.row_names
        values = net.predict(as_doubles(fit.get("wts")), x)
        outputs = matrix(values, rows, dimnames_of(outputs)[1])
    if kind == "raw":
        return outputs
    if fit.get("lev") is None:
        raise RError("inappropriate fit for class")
    chosen = (
        invoke("max.col", outputs) if net.outputs > 1 else double(1 + np.round(shaped(outputs)))
    )
    return invoke("[", fit.get("lev"), chosen)


@builtin("coef.nnet(object, ...)")
def coefficients(fit: List, _dots: Ignored) -> Value:
    """The weights, named for the units that they join."""
    names = [name for unit in Network.of(fit).names() for name in unit]
    return double(as_doubles(fit.get("wts")), names=names)


def _describe(fit: List, variables: str = "") -> None:
    net, decay = Network.of(fit), as_number(fit.get("decay"))
    options = {
        "skip": "skip-layer connections", "linout": "linear output units",
        "entropy": "entropy fitting", "softmax": "softmax modelling",
    }  # fmt: skip
    write(
        f"a {net.inputs}-{net.hidden}-{net.outputs} network with {net.size} weights\n"
        f"{variables}options were -"
        + "".join(f" {text} " for name, text in options.items() if as_flag(fit.get(name)))
        + f" decay={formatted(decay)}" * (decay > 0)
        + "\n"
    )


@builtin("print.nnet(x, ...)")
def print_network(fit: List, _dots: Ignored) -> Invisible:
    """Print the network's shape and options."""
    inputs, terms = " ".join(as_strings(fit.get("coefnames"))), fit.get("terms")
    _describe(fit, f"inputs: {inputs} \noutput(s): {deparse(terms.args[0])} \n" if terms else "")
    return Invisible(fit)


@builtin("summary.nnet(object, ...)")
def summary(fit: List, _dots: Ignored) -> Value:
    """The fit, which prints with its weights."""
    return record(dict(fit.items()), ["summary.nnet", "nnet"])


@builtin("print.summary.nnet(x, ...)")
def print_summary(fit: List, _dots: Ignored) -> Invisible:
    """Print the weights that lead to each unit."""
    _describe(fit)
    texts = invoke("format", invoke("round", coefficients(fit, None), 2))
    for unit in Network.of(fit).names():
        invoke("print", invoke("[", texts, character(unit)), quote=False)
    return Invisible(fit)
