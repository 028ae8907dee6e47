"""Support vector machines, solved by libsvm."""

from __future__ import annotations

import itertools

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    generic,
    invoke,
)
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import delete_response
from rlite.library.stats.models.frames import frame_of_call, make_frame, predictor_levels
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import call_text, formatted, numbered, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_logicals,
    as_strings,
    attr,
    character,
    double,
    integer,
    is_factor,
    logical,
    make_factor,
    matrix,
    record,
    replace_member,
    shaped,
    unsupported,
    warn,
    with_attr,
    with_class,
)

generic(
    "svm(x, ...)", "Fit a support vector machine from a formula, or from a matrix and a response."
)
_TYPES = (
    "C-classification",
    "nu-classification",
    "one-classification",
    "eps-regression",
    "nu-regression",
)
_KERNELS = ("linear", "polynomial", "radial", "sigmoid")


def _choice(name: str, options: tuple[str, ...], what: str) -> int:
    if not (found := [at for at, option in enumerate(options) if option.startswith(name)]):
        raise RError(f"wrong {what} specification!")
    return found[0]


@builtin(
    """svm.default(x, y = NULL, scale = TRUE, type = NULL, kernel = "radial", degree = 3, gamma = NULL,
    coef0 = 0, cost = 1, nu = 0.5, class.weights = NULL, cachesize = 40, tolerance = 0.001, epsilon = 0.1,
    shrinking = TRUE, cross = 0, probability = FALSE, fitted = TRUE, ...)"""
)
def svm_default(
    context: Context,
    table: Value,
    y: Value,
    scale: Value,
    kind: str | None,
    kernel: str,
    degree: int,
    gamma: float | None,
    shift: float,
    cost: float,
    nu: float,
    _weights: Unsupported,
    _cache: Ignored,
    tolerance: float,
    epsilon: float,
    shrinking: bool,
    _cross: Unsupported,
    _probability: Unsupported,
    keep_fitted: bool,
    _dots: Ignored,
) -> Value:
    """Classify a factor, or regress a number, with a "linear", "polynomial", "radial" or "sigmoid" kernel."""
    x, rows, names = labelled_matrix(table)
    code, shape = (
        _choice(kind or _TYPES[0 if is_factor(y) else 3], _TYPES, "type"),
        _choice(kernel, _KERNELS, "kernel"),
    )
    if y is None or code == 2:
        unsupported("one-class support vector machines")
    y = invoke("as.factor", y) if code < 2 else y
    target = as_doubles(y)
    if not x.size or len(target) != len(x) or not np.isfinite(x.sum() + target.sum()):
        raise RError("x and y must be complete, and have the same number of rows")
    gamma, scaled = (
        1 / x.shape[1] if gamma is None else gamma,
        np.resize(as_logicals(scale) == 1, x.shape[1]),
    )
    if not x[:, scaled].std(0).all():
        warn("Variable(s) constant. Cannot scale data.")
        scaled[:] = False
    centre, spread, x = x[:, scaled].mean(0), x[:, scaled].std(0, ddof=1), np.array(x, order="C")
    x[:, scaled] = (x[:, scaled] - centre) / spread
    y_scale, labels = (
        None,
        np.array(list(dict.fromkeys(target.tolist())) if code < 2 else [0, 0], int),
    )
    if len(labels) < 2:
        raise RError("Model is empty!")
    if code < 2:  # libsvm numbers the classes as it meets them
        target = (target[:, None] == labels).argmax(1).astype(float)
    elif scaled.any():
        y_scale = record({"scaled:center": target.mean(), "scaled:scale": target.std(ddof=1)})
        target = (target - target.mean()) / target.std(ddof=1)
    from sklearn.svm import _libsvm

    _libsvm.set_verbosity_wrap(0)
    try:
        index, vectors, counts, coefficients, intercepts, *_ = _libsvm.fit(
            x,
            np.array(target),
            svm_type=code,
            kernel=("linear", "poly", "rbf", "sigmoid")[shape],
            degree=degree,
            gamma=gamma,
            coef0=shift,
            tol=tolerance,
            C=cost,
            nu=nu,
            epsilon=epsilon,
            shrinking=shrinking,
            max_iter=10_000_000,
        )
    except ValueError as error:
        raise RError(str(error)) from None
    fit = record(
        {
            "call": context.matched_call(),
            "type": float(code),
            "kernel": float(shape),
            "cost": cost,
            "degree": float(degree),
            "gamma": gamma,
            "coef0": shift,
            "nu": nu,
            "epsilon": epsilon,
            "scaled": logical(scaled),
            "x.scale": record({"scaled:center": centre, "scaled:scale": spread})
            if scaled.any()
            else None,
            "y.scale": y_scale,
            "nclasses": len(labels),
            "levels": attr(y, "levels") if code < 2 else None,
            "tot.nSV": len(index),
            "nSV": integer(counts),
            "labels": integer(labels),
            "SV": matrix(
                vectors, rows and np.array(as_strings(rows), object)[index].tolist(), names
            ),
            "index": integer(index + 1),
            "rho": -intercepts,
            "coefs": matrix(coefficients.T),
        },
        "svm",
    )
    if keep_fitted:
        fitted = _predicted(fit, x, rows or character(numbered(len(x))), True)
        fit = replace_member(fit, "fitted", with_attr(fitted, "decision.values", None))
        fit = replace_member(fit, "decision.values", attr(fitted, "decision.values"))
        fit = replace_member(
            fit, "residuals", invoke("-", y, fit.get("fitted")) if code > 2 else None
        )
    return fit


@builtin("svm.formula(formula, data = NULL, ..., subset, na.action = na.omit, scale = TRUE)")
def svm_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    dots: LazyDots = LazyDots(),
    _subset: Promise | None = None,
    na_action: Value = "na.omit",
    scale: Value = True,
) -> Value:
    """Fit a support vector machine from a formula. The columns that code factors are not scaled."""
    frame = frame_of_call(context, formula, data, na_action, drop_unused=False)
    terms = with_attr(attr(frame, "terms"), "intercept", 0)
    design, levels = design_of(frame, None, terms), predictor_levels(terms, frame)
    factors, labels = as_strings(attr(levels, "names")), as_strings(attr(terms, "term.labels"))
    numeric = np.array([labels[at - 1] not in factors for at in as_integers(design.assign)], bool)
    scaled = numeric & np.resize(as_logicals(scale) == 1, len(numeric))
    fit = with_fields(
        invoke("e1071::svm.default", design.as_matrix(), frame.data[0], dots, scale=scaled),
        call=context.matched_call("svm"),
    )
    return with_class(
        replace_member(replace_member(fit, "xlevels", levels), "terms", terms), "svm.formula", "svm"
    )


def _predicted(fit: List, x: Array, rows: Value, with_values: bool) -> Value:
    kind, gamma, shift, degree = (
        numbers(fit, name)[0] for name in ("kernel", "gamma", "coef0", "degree")
    )
    vectors, coefficients, ends = (
        shaped(fit.get("SV")),
        shaped(fit.get("coefs")),
        np.r_[0, np.cumsum(as_integers(fit.get("nSV")))],
    )
    classes, labels, weights = (
        as_strings(fit.get("levels")),
        as_integers(fit.get("labels")),
        coefficients,
    )
    pairs = list(itertools.combinations(range(len(labels)), 2))
    if classes:
        weights = np.zeros((len(vectors), len(pairs)))
        for at, (first, second) in enumerate(pairs):
            for own, column in ((first, second - 1), (second, first)):
                weights[ends[own] : ends[own + 1], at] = coefficients[
                    ends[own] : ends[own + 1], column
                ]

    def decide(part: Array) -> Array:
        products = part @ vectors.T
        if kind == 2:
            products = np.exp(
                gamma * (2 * products - (part**2).sum(1)[:, None] - (vectors**2).sum(1))
            )
        elif kind:
            products = (
                (gamma * products + shift) ** degree
                if kind == 1
                else np.tanh(gamma * products + shift)
            )
        return products @ weights - numbers(fit, "rho")

    values = np.vstack(
        [decide(part) for part in np.array_split(x, 1 + len(x) * len(vectors) // 500_000)]
    )
    result: Value
    if classes:
        votes = np.zeros((len(x), len(labels)))
        for column, (first, second) in zip(values.T, pairs, strict=True):
            votes[np.arange(len(x)), np.where(column > 0, first, second)] += 1
        result = with_attr(make_factor(labels[votes.argmax(1)], classes), "names", rows)
    else:
        centre, spread = (
            (0, 1) if fit.get("y.scale") is None else map(as_doubles, fit.get("y.scale").data)
        )
        result = double(values[:, 0] * spread + centre, names=rows)
    headings = [
        "/".join(classes[labels[at] - 1] for at in pair) if classes else "/" for pair in pairs
    ]
    return (
        with_attr(result, "decision.values", matrix(values, rows, headings))
        if with_values
        else result
    )


@builtin("predict.svm(object, newdata, decision.values = FALSE, probability = FALSE, ...)")
def predict_svm(
    fit: List,
    newdata: Value = None,
    with_values: bool = False,
    _probability: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Predict for the complete rows of `newdata`, with the decision values as an attribute if asked."""
    if newdata is None:
        return fit.get("fitted")
    if fit.get("terms") is not None:
        frame = make_frame(
            delete_response(fit.get("terms")),
            invoke("as.data.frame", newdata),
            na_action="na.omit",
            levels=fit.get("xlevels"),
        )
        newdata = design_of(frame).as_matrix()
    x, rows, _ = labelled_matrix(invoke("na.omit", newdata))
    x, scaled = x.copy(), numbers(fit, "scaled") == 1
    if x.shape[1] != len(scaled):
        raise RError("test data does not match model !")
    if scaled.any():
        centre, spread = map(as_doubles, fit.get("x.scale").data)
        x[:, scaled] = (x[:, scaled] - centre) / spread
    return _predicted(fit, x, rows or character(numbered(len(x))), with_values)


@builtin("print.svm(x, ...)")
def print_svm(fit: List, _dots: Ignored = None) -> Invisible:
    """Print a machine's settings, and how many support vectors it has."""
    code, kernel = (int(numbers(fit, name)[0]) for name in ("type", "kernel"))
    write(
        f"\nCall:\n{call_text(fit.get('call'))}\n\n\nParameters:\n   SVM-Type:  {_TYPES[code]} \n "
        f"SVM-Kernel:  {_KERNELS[kernel]} \n"
    )
    shown = {
        "cost": code != 1,
        "degree": kernel == 1,
        "gamma": code > 0,
        "coef.0": kernel % 2,
        "nu": code in (1, 4),
        "epsilon": code == 3,
    }
    for name in filter(shown.get, shown):
        write(
            f"{name:>11}:  {formatted(fit.get(name.replace('.', '')))} \n"
            + "\n" * (name == "epsilon")
        )
    write(f"\nNumber of Support Vectors:  {len(fit.get('index'))}\n\n")
    return Invisible(fit)


@builtin("summary.svm(object, ...)")
def summary_svm(fit: List, _dots: Ignored) -> Value:
    """Summarise a machine, with the support vectors of each class."""
    return with_class(fit, "summary.svm")


@builtin("print.summary.svm(x, ...)")
def print_summary(fit: List, _dots: Ignored) -> Invisible:
    """Print the summary of a machine."""
    print_svm(fit)
    if classes := as_strings(fit.get("levels")):
        write(
            f" ( {' '.join(map(str, as_integers(fit.get('nSV'))))} )\n\n\nNumber of Classes:  "
            f"{len(fit.get('nSV'))} \n\nLevels: \n {' '.join(classes)}"
        )
    write("\n\n\n\n")
    return Invisible(fit)


@builtin("plot.svm(x, data, formula = NULL, grid = 50, slice = list(), ...)")
def plot_svm(
    fit: List, data: List, formula: Value, points: int, fixed: List, dots: LazyDots
) -> Invisible:
    """Shade the classes over two predictors, and mark the support vectors with crosses."""
    names = as_strings(invoke("all.vars", delete_response(fit.get("terms"))))
    if len(pair := as_strings(invoke("all.vars", formula)) or names) != 2:
        raise RError("missing formula.")
    up, across = (
        np.linspace(numbers(data, name).min(), numbers(data, name).max(), points) for name in pair
    )
    others = {name: fixed.get(name) or 0.0 for name in names if name not in pair}
    classes = as_doubles(
        predict_svm(fit, invoke("expand.grid", record({pair[1]: across, pair[0]: up, **others})))
    )
    labels = {"xlab": pair[1], "ylab": pair[0], "main": "SVM classification plot"}
    invoke(
        "image",
        across,
        up,
        classes.reshape(points, points).T,
        dots,
        **{key: text for key, text in labels.items() if key not in dots.names},
    )
    marks = np.where(
        np.isin(np.arange(len(data.get(pair[0]))) + 1, numbers(fit, "index")), 4.0, 1.0
    )
    truth = invoke("as.factor", make_frame(fit.get("terms"), data, na_action="na.pass").data[0])
    invoke("points", data.get(pair[1]), data.get(pair[0]), pch=marks, col=as_integers(truth))
    return Invisible(None)


@builtin("coef.svm(object, ...)")
def coef_svm(fit: List, _dots: Ignored) -> Value:
    """Get the intercept and the weights of a linear machine, on the scaled predictors."""
    if numbers(fit, "kernel")[0] != 0 or numbers(fit, "nclasses")[0] > 2:
        raise RError("Only implemented for regression or binary classification with linear kernel.")
    weights = numbers(fit, "coefs") @ shaped(fit.get("SV"))
    names = as_strings(invoke("colnames", fit.get("SV"))) or [""] * len(weights)
    return double(np.r_[-numbers(fit, "rho"), weights], names=["(Intercept)", *names])
