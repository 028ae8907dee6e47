"""`loess` and its methods."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    current,
    evaluate,
    invoke,
)
from rlite.library.base.display.cells import fewer_digits, format_number
from rlite.library.stats.models.frames import frame_of_call
from rlite.numerics.smoothing import loess as numerics
from rlite.numerics.smoothing.loess import LocalFit, Tree
from rlite.numerics.smoothing.lowess import bisquare_weights
from rlite.syntax import deparse
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered, write_call
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_logicals,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    checked_length,
    data_frame,
    double,
    has_automatic_row_names,
    integer,
    is_character,
    is_data_frame,
    is_logical,
    is_numeric,
    length,
    make_call,
    matrix,
    names_of,
    record,
    recycled,
    row_count,
    row_labels,
    shaped,
    warn,
    with_attr,
    with_class,
)


@builtin(
    """loess.control(surface = c("interpolate", "direct"), statistics = c("approximate", "exact",
    "none"), trace.hat = c("exact", "approximate"), cell = 0.2, iterations = 4L, iterTrace = FALSE, ...)"""
)
def loess_control(
    surface: Choice,
    statistics: Choice,
    trace: Choice,
    cell: float,
    iterations: int,
    _shown: Unsupported,
    _dots: Ignored,
) -> Value:
    """The settings of `loess`."""
    if iterations < 1:
        raise RError("invalid 'iterations' argument")
    fields = {"surface": surface, "statistics": statistics, "trace.hat": trace, "cell": cell}
    return record(fields | {"iterations": iterations, "iterTrace": False})


def _operator(fit: LocalFit, tree: Tree | None, weights: Array, points: Array) -> Array:
    """The rows that give the fit at `points` without a tree, and at the vertices with one."""
    checked_length(len(fit.x) * len(points if tree is None else tree.vertices))
    if tree is None:
        return fit.operators(points, weights)[:, 0]
    return fit.operators(tree.vertices, weights).reshape(-1, len(fit.x))


def _statistics(
    fit: LocalFit, tree: Tree | None, rows: Array, control: List
) -> tuple[float, float, float]:
    """The trace of the smoother, and the two deltas."""
    wanted, everyone = as_string(control.get("statistics")), np.arange(len(fit.x))
    if wanted == "none":
        return 0.0, 0.0, 0.0
    if wanted == "exact":
        smoother = rows if tree is None else tree.interpolate(rows, fit.x)
        return float(smoother.trace()), *numerics.exact_deltas(smoother)
    if tree is None:
        trace = float(rows.trace())
    elif as_string(control.get("trace.hat")) == "approximate":
        trace = numerics.approximate_trace(fit)
    else:
        trace = float(
            sum(rows[places, everyone] @ weights for places, weights in tree.blend(fit.x))
        )
    return trace, *numerics.approximate_deltas(fit, trace)


def _pseudo_values(fitted: Array, residuals: Array, weights: Array, robustness: Array) -> Array:
    """Responses whose ordinary fit has the spread of the robust one."""
    scale = (6 * np.median(np.abs(residuals) * np.sqrt(weights))) ** 2 / 5
    slopes = (1 - residuals**2 * weights / scale) * np.sqrt(robustness)
    return fitted + robustness * residuals / slopes.mean()


def _tree_fields(tree: Tree, table: Array, count: int) -> Value:
    sizes = {
        "d": tree.width,
        "n": count,
        "vc": 2**tree.width,
        "nc": len(tree.axes),
        "nv": len(tree.vertices),
    }
    # GNU R sizes its work space by these two when it predicts from a saved fit.
    room = max(200, count, len(tree.axes), len(tree.vertices))
    sizes |= {"liv": 49 + (2**tree.width + 3) * room, "lv": 49 + 2 * (tree.width + 1) * room}
    parameter = integer(list(sizes.values()), names=list(sizes))
    return record(
        {
            "parameter": parameter,
            "a": tree.axes,
            "xi": tree.cuts,
            "vert": tree.box.ravel(),
            "vval": table,
        }
    )


def _smoothed(
    fit: LocalFit, y: Array, weights: Array, control: List, iterations: int
) -> dict[str, Any]:
    if fit.neighbours < 1:
        raise RError("span is too small")
    if fit.neighbours <= len(fit.terms):
        warn("span too small.   fewer data values than degrees of freedom.")
    tree, robustness = None, np.ones(len(y))
    if as_string(control.get("surface")) == "interpolate":
        tree = Tree.grown(
            fit.x, fit.local, int(len(y) * (fit.span * as_number(control.get("cell"))))
        )

    def surface(table: Array) -> Array:
        return table if tree is None else tree.interpolate(table, fit.x)

    plain = _operator(fit, tree, weights, fit.x)
    trace, first, second = _statistics(fit, tree, plain, control)
    fitted = surface(table := plain @ y)
    for _ in range(iterations - 1):
        scale = 6 * float(np.median(np.abs(y - fitted)))
        robustness = bisquare_weights(y - fitted, scale) if scale else np.ones(len(y))
        fitted = surface(table := _operator(fit, tree, weights * robustness, fit.x) @ y)
    errors = y - fitted
    if iterations > 1:
        pseudo = _pseudo_values(fitted, errors, weights, robustness)
        errors = pseudo - surface(plain @ pseudo)
    if fit.is_singular:
        warn("pseudoinverse used: some neighborhoods have too few distinct points")
    return {
        "n": len(y),
        "fitted": fitted,
        "residuals": y - fitted,
        "enp": first + 2 * trace - len(y),
        "s": np.sqrt(weights @ errors**2 / first),
        "one.delta": first,
        "two.delta": second,
        "trace.hat": trace,
        "divisor": None,
        "robust": robustness,
        "pars": None,
        "kd": None if tree is None else _tree_fields(tree, table, len(y)),
    }


def _chosen(value: Value, names: list[str]) -> Array:
    """Predictors given by name, by number, or by a flag for each."""
    if is_logical(value):
        return recycled(as_logicals(value) == 1, len(names))
    return (
        np.isin(names, as_strings(value))
        if is_character(value)
        else np.isin(np.arange(len(names)) + 1, as_integers(value))
    )


def _predictors(frame: List, names: Sequence[str]) -> Array:
    columns = [frame.get(name) for name in names]
    if not all(map(is_numeric, columns)):
        raise RError("predictors must all be numeric")
    return (
        np.concatenate([as_doubles(column) for column in columns]).reshape(-1, row_count(frame)).T
    )


@builtin(
    """loess(formula, data, weights, subset, na.action, model = FALSE, span = 0.75, enp.target,
    degree = 2L, parametric = FALSE, drop.square = FALSE, normalize = TRUE,
    family = c("gaussian", "symmetric"), method = c("loess", "model.frame"),
    control = loess.control(...), ...)"""
)
def loess(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    keep_frame: bool = False,
    span: float = 0.75,
    target: float | None = None,
    degree: int = 2,
    parametric_given: Value = False,
    dropped_given: Value = False,
    normalize: bool = True,
    family: Choice = "gaussian",
    method: Choice = "loess",
    control: Value = None,
    dots: LazyDots | None = None,
) -> Value:
    """Fit a smooth surface of up to four predictors by local polynomials.

    > round(predict(loess(dist ~ speed, cars), 15), 2)
    [1] 41.21
    """
    frame = frame_of_call(context, formula, data, na_action, ("weights",))
    if method == "model.frame":
        return frame
    control = (
        invoke("loess.control", dots)
        if control is None
        else invoke("do.call", "loess.control", control)
    )
    names = [name for name in (names_of(frame) or [])[1:] if name != "(weights)"]
    x, y = _predictors(frame, names), as_doubles(frame.data[0])
    weights = (
        np.ones(len(y)) if frame.get("(weights)") is None else as_doubles(frame.get("(weights)"))
    )
    labels = names if len(names) == x.shape[1] else numbered(x.shape[1], names[0])
    parametric, drop_square = _chosen(parametric_given, labels), _chosen(dropped_given, labels)
    faults = {
        "only 1-4 predictors are allowed": x.shape[1] > 4,
        "NA/NaN/Inf in foreign function call (arg 2)": not (
            np.isfinite(x).all() and np.isfinite(y).all()
        ),
        "'degree' must be 0, 1 or 2": degree not in (0, 1, 2),
        "specified the square of a factor predictor to be dropped when degree = 1": degree == 1
        and drop_square.any(),
        "specified the square of a predictor to be dropped with only one numeric predictor": x.shape[
            1
        ]
        == 1
        and drop_square.any(),
        "specified parametric for all predictors": parametric.all(),
    }
    for fault in itertools.compress(faults, faults.values()):
        raise RError(fault)
    divisor = np.ones(x.shape[1])
    if normalize and x.shape[1] > 1:
        trim = math.ceil(0.1 * len(y))
        divisor = np.sort(x, axis=0)[trim:-trim].std(axis=0, ddof=1)
    fit = LocalFit(np.asfortranarray(x / divisor), span, degree, ~parametric, ~drop_square)
    if target is not None and context.supplied("span"):
        warn("both 'span' and 'enp.target' specified: 'span' will be used")
    elif target is not None:
        fit.span = 1.2 * len(fit.terms) / target
    iterations = 1 if family == "gaussian" else as_int(control.get("iterations"))
    fields, rows = _smoothed(fit, y, weights, control, iterations), row_labels(frame)
    settings = {
        "span": fit.span,
        "degree": degree,
        "normalize": normalize,
        "parametric": parametric,
        "drop.square": drop_square,
    }
    settings |= {"surface": control.get("surface"), "cell": control.get("cell"), "family": family}
    fields |= {
        "residuals": double(fields["residuals"], names=rows),
        "divisor": double(divisor, names=labels if (divisor != 1).any() else None),
        "pars": record(
            settings | {"trace.hat": control.get("trace.hat"), "iterations": iterations}
        ),
        "call": context.matched_call(),
        "terms": attr(frame, "terms"),
        "xnames": character(names, names=names),
        "x": matrix(x, rows, labels),
        "y": double(y, names=rows),
        "weights": weights,
    }
    optional = {"model": frame if keep_frame else None, "na.action": attr(frame, "na.action")}
    return record(fields | without_nulls(optional), "loess")


def _prediction(model: List, points: Array, with_errors: bool) -> tuple[Array, Array]:
    """The fit and its standard errors. An interpolated surface has none outside the data's box."""
    settings, kd, x, divisor = (
        model.get("pars"),
        model.get("kd"),
        shaped(model.get("x")),
        as_doubles(model.get("divisor")),
    )
    local, squared = (
        as_logicals(settings.get(name)) == 0 for name in ("parametric", "drop.square")
    )
    fit = LocalFit(
        x / divisor, as_number(settings.get("span")), as_int(settings.get("degree")), local, squared
    )
    weights, known, tree = as_doubles(model.get("weights")), np.isfinite(points).all(axis=1), None
    values, errors = np.full((2, len(points)), NA_REAL)
    if kd is None:
        points = points[known] / divisor
        values[known] = _operator(
            fit, None, weights * as_doubles(model.get("robust")), points
        ) @ as_doubles(model.get("y"))
    else:
        axes, cuts = as_integers(kd.get("a")), as_doubles(kd.get("xi"))
        tree = Tree(
            as_doubles(kd.get("vert")).reshape(2, -1), lambda at, _cell: (axes[at], cuts[at])
        )
        known &= ((points >= x.min(axis=0)) & (points <= x.max(axis=0))).all(axis=1)
        points = points[known] / divisor
        values[known] = tree.interpolate(as_doubles(kd.get("vval")), points)
    if with_errors:
        rows = _operator(fit, tree, weights, points) / np.sqrt(weights)
        if tree is not None:  # the triangle has the same row lengths, and few columns
            rows = tree.interpolate(np.transpose(np.linalg.qr(rows.T, mode="r")), points)
        errors[known] = as_number(model.get("s")) * np.linalg.norm(rows, axis=1)
    return values, errors


@builtin("predict.loess(object, newdata = NULL, se = FALSE, na.action = na.pass, ...)")
def predict_loess(
    model: List,
    newdata: Value,
    with_errors: bool,
    na_action: Value = "na.pass",
    _dots: Ignored = None,
) -> Value:
    """The smooth at new points, with standard errors if `se` is set."""
    if newdata is None and not with_errors:
        return invoke("fitted", model)
    rows: Value
    if is_data_frame(newdata):
        frame = invoke(
            "model.frame",
            invoke("delete.response", model.get("terms")),
            newdata,
            na_action=na_action,
        )
        points, rows = _predictors(frame, as_strings(model.get("xnames"))), row_labels(frame)
        rows = None if has_automatic_row_names(frame) and len(points) == 2 else rows  # as R has it
    else:
        points, rows, _ = labelled_matrix(model.get("x") if newdata is None else newdata)
    if points.shape[1] != length(model.get("divisor")):
        raise RError("'newdata' does not have the predictors of the model")
    attrs, grid = None if rows is None else {"names": rows}, attr(newdata, "out.attrs")
    if grid is not None and math.prod(as_integers(grid.get("dim")).tolist()) == len(points):
        attrs = dict(grid.items())
    values, errors = _prediction(model, points, with_errors)
    if not with_errors:
        return double(values, attrs)
    freedom = as_number(model.get("one.delta")) ** 2 / as_number(model.get("two.delta"))
    return record(
        {
            "fit": double(values, attrs),
            "se.fit": double(errors, attrs),
            "residual.scale": model.get("s"),
            "df": freedom,
        }
    )


@builtin('print.loess(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_loess(x: List, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print the size of a fit and its residual spread."""
    spread = (
        "Standard Error"
        if as_string(x.get("pars").get("family")) == "gaussian"
        else "Scale Estimate"
    )
    write_call(x)
    current().write(
        f"\nNumber of Observations: {as_int(x.get('n'))} \n"
        f"Equivalent Number of Parameters: {format_number(round(as_number(x.get('enp')), 2))} \n"
        f"Residual {spread}: "
        f"{format_number(as_number(invoke('signif', x.get('s'), digits or fewer_digits(3))))} \n"
    )
    return Invisible(x)


@builtin("summary.loess(object, ...)")
def summarise_loess(fit: List, _dots: Ignored) -> Value:
    """Mark a fit to be printed with its settings."""
    return with_class(fit, "summary.loess")


@builtin('print.summary.loess(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_loess_summary(x: List, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print a fit with its settings."""
    print_loess(x, digits)
    shown = {name: " ".join(as_strings(value)) for name, value in x.get("pars").items()}
    rounds = f"\t    iterations = {shown['iterations']}" if shown["family"] != "gaussian" else ""
    cell = f"\t  cell = {shown['cell']}" if shown["surface"] == "interpolate" else ""
    current().write(
        f"Trace of smoother matrix: {format_number(round(as_number(x.get('trace.hat')), 2))}  "
        f"({shown['trace.hat']})\n"
        f"\nControl settings:\n  span     :  {format_number(float(shown['span']))} \n  degree "
        f"  :  {shown['degree']} \n"
        f"  family   :  {shown['family']}{rounds}\n  surface  :  {shown['surface']}{cell}\n"
        f"  normalize:  {shown['normalize']}\n parametric:  {shown['parametric']}\n"
        f"drop.square:  {shown['drop.square']} \n"
    )
    return Invisible(x)


@builtin("anova.loess(object, ...)")
def anova_loess(fit: List, dots: Dots) -> Value:
    """Compare successive fits by approximate F tests."""
    fits = [fit, *dots]
    if len(fits) < 2:
        raise RError("no models to compare")
    enp, scale, first, second = (
        np.array([as_number(f.get(name)) for f in fits])
        for name in ("enp", "s", "one.delta", "two.delta")
    )
    squares, largest, change = first * scale**2, enp.argmax(), np.abs(np.diff(first))
    ratios, freedom = (
        np.abs(np.diff(squares)) / change / scale[largest] ** 2,
        (first**2 / second)[largest],
    )
    p = as_doubles(
        invoke("pf", ratios, change**2 / np.abs(np.diff(second)), freedom, lower_tail=False)
    )
    table = np.array([enp.round(2), squares, np.r_[NA_REAL, ratios], np.r_[NA_REAL, p]]).T
    models = "\n".join(f"Model {at}: {deparse(f.get('call'))}" for at, f in enumerate(fits, 1))
    heading = character(
        [models, f"\nAnalysis of Variance:   denominator df {format_number(round(freedom, 2))}\n"]
    )
    return with_class(
        with_attr(matrix(table, None, ["ENP", "RSS", "F-value", "Pr(>F)"]), "heading", heading),
        "anova",
    )


@builtin(
    'loess.smooth(x, y, span = 2/3, degree = 1, family = c("symmetric", "gaussian"), evaluation = 50, ...)',
    needs="is.numeric(x), length(x) > 1, is.null(y) || length(x) == length(y)",
)
def loess_smooth(
    x: Value, y: Value, span: float, degree: int, family: Choice, count: int, dots: LazyDots
) -> Value:
    """A `loess` curve at evenly spaced points, ready to be drawn."""
    xs, ys = as_doubles(x), as_doubles(y)
    xs, ys = xs[known := ~np.isnan(xs + ys)], ys[known]
    formula = evaluate(make_call("~", Symbol("y"), Symbol("x")), current().library_env)
    fit = invoke(
        "loess",
        formula,
        data_frame({"x": xs, "y": ys}),
        dots,
        span=span,
        degree=degree,
        family=family,
        statistics="none",
    )
    grid = np.linspace(xs.min(), xs.max(), count)
    return record({"x": grid, "y": _prediction(fit, grid[:, None], False)[0]})
