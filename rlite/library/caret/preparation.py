"""Filtering, transforming, filling in and rotating predictors by what the training rows show."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Ignored, Invisible, Unsupported, builtin, invoke
from rlite.library.caret.filters import find_correlation, near_zero_variance
from rlite.library.caret.powers import box_cox, predict_box_cox, yeo_johnson, yeo_johnson_power
from rlite.numerics.neighbours import nearest
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    double,
    is_matrix,
    is_numeric,
    length,
    matrix,
    record,
    row_count,
    shaped,
    unsupported,
    warn,
    with_attr,
)

_LABELS = {
    "BoxCox": "Box-Cox transformation",
    "center": "centered",
    "ignore": "ignored",
    "knnImpute": "nearest neighbor imputation",
    "medianImpute": "median imputation",
    "pca": "principal component signal extraction",
    "range": "re-scaling",
    "remove": "removed",
    "scale": "scaled",
    "spatialSign": "spatial sign transformation",
    "YeoJohnson": "Yeo-Johnson transformation",
}
_FILTERS = ("zv", "nzv", "corr")
_NEED_STANDARD = ("pca", "knnImpute", "spatialSign")

Columns = dict[str, Any]


def _columns(x: Value, argument: str) -> Columns:
    if not as_strings(invoke("colnames", x)):
        raise RError(f"'{argument}' must be a matrix or a data frame with column names")
    return dict(invoke("as.data.frame", x).items())


def _block(columns: Columns, names: list[str]) -> Array:
    return np.column_stack([as_doubles(columns[name]) for name in names])


def _plan(method: Value, columns: Columns) -> dict[str, list[str]]:
    """The columns of each step, with the steps that others imply."""
    numeric = [name for name, column in columns.items() if is_numeric(column)]
    if isinstance(method, List):
        plan = {step: as_strings(names) for step, names in method.items()}
        if absent := [name for names in plan.values() for name in names if name not in numeric]:
            raise RError(f"These fields are not numeric columns of the data: {', '.join(absent)}")
    else:
        plan = {
            step: list(columns) if step in _FILTERS[:2] else numeric for step in as_strings(method)
        }
    for step in plan:
        if step not in (*_LABELS, *_FILTERS):
            unsupported(f'pre-processing by "{step}"')
    if {"knnImpute", "medianImpute"} <= set(plan):
        raise RError("please pick only one imputation method per variable")
    if set(plan.get("range", ())) & {
        *plan.get("center", ()),
        *plan.get("scale", ()),
        *plan.get("BoxCox", ()),
    }:
        raise RError(
            "centering, scaling and/or Box-Cox transformations are inconsistent with scaling to a range"
        )
    plan["ignore"] = [name for name in columns if name not in numeric]
    for step in _NEED_STANDARD:
        for implied in ("center", "scale") if step in plan and "range" not in plan else ():
            plan[implied] = list(dict.fromkeys(plan.get(implied, []) + plan[step]))
    return plan


def _filtered(plan: dict[str, list[str]], columns: Columns, limits: tuple[float, ...]) -> None:
    """Replace the plan's filters with a list of the columns that they remove."""
    removed: list[str] = []
    for step in _FILTERS:
        if not (names := [name for name in plan.pop(step, []) if name not in removed]):
            continue
        table = data_frame({name: columns[name] for name in names})
        if step == "corr":
            correlations = invoke("cor", table, use="pairwise.complete.obs")
            removed += as_strings(
                find_correlation(correlations, limits[2], False, True, len(names) < 100)
            )
        else:
            figures: Any = near_zero_variance(table, limits[0], limits[1], True, False)
            removed += np.array(names, object)[
                numbers(figures, "nzv" if step == "nzv" else "zeroVar") == 1
            ].tolist()
    for step, names in plan.items():
        plan[step] = [name for name in names if name not in removed]
    if removed:
        plan["remove"] = removed


def _each(statistic: str, columns: Columns, names: list[str], drop: bool = True) -> Array:
    return np.array([as_number(invoke(statistic, columns[name], na_rm=drop)) for name in names])


def _applied(step: str, learnt: Any, columns: Columns, names: list[str]) -> Columns:
    """The columns after one of the steps that keep their names."""
    if not names:
        return columns
    if absent := [
        name
        for name in names
        if not is_numeric(columns.get(name)) and not _is_blank(columns.get(name))
    ]:
        raise RError(f"'newdata' has no numeric column '{absent[0]}'")
    x = _block(columns, names)
    if step == "BoxCox":
        x = np.column_stack(
            [
                as_doubles(predict_box_cox(learnt["bc"].get(name), double(x[:, at].copy())))
                for at, name in enumerate(names)
            ]
        )
    elif step == "YeoJohnson":
        x = np.column_stack(
            [yeo_johnson(*each) for each in zip(x.T, as_doubles(learnt["yj"]), strict=True)]
        )
    elif step == "center":
        x = x - as_doubles(learnt["mean"])
    elif step == "scale":
        x = x / as_doubles(learnt["std"])
    elif step == "range":
        (low, high), (bottom, top) = shaped(learnt["ranges"]), as_doubles(learnt["rangeBounds"])
        x = (x - low) / (high - low) * (top - bottom) + bottom
    elif step == "medianImpute":
        gaps = np.isnan(x).any(0)
        x, names = (
            np.where(np.isnan(x), as_doubles(learnt["median"]), x)[:, gaps],
            np.array(names, object)[gaps].tolist(),
        )
    elif step == "knnImpute":
        x = _filled(x, shaped(learnt["data"]), int(as_number(learnt["k"])), learnt["knnSummary"])
    else:
        x = x / np.sqrt(np.nansum(x**2, 1, keepdims=True))
    return columns | {name: double(column.copy()) for name, column in zip(names, x.T, strict=True)}


def _is_blank(column: Value) -> bool:
    return column is not None and bool(np.isnan(as_doubles(invoke("xtfrm", column))).all())


def _filled(x: Array, complete: Array, k: int, summary: Any) -> Array:
    """Each gap, filled from the complete rows that are nearest in the other columns."""
    gaps, x = np.isnan(x), x.copy()
    if gaps.all(1).any():
        raise RError("cannot impute when all predictors are missing in the new data point")
    if gaps.any() and not 0 < k <= len(complete):
        raise RError("Cannot find more nearest neighbours than there are points")
    for pattern in np.unique(gaps[gaps.any(1)], axis=0):
        rows = np.flatnonzero((gaps == pattern).all(1))
        found = nearest(
            np.ascontiguousarray(complete[:, ~pattern]),
            np.ascontiguousarray(x[rows][:, ~pattern]),
            k,
        )
        for row, near in zip(rows, found.row[found.rank < k].reshape(-1, k), strict=True):
            x[row, pattern] = [
                as_number(invoke(summary, each.copy())) for each in complete[near][:, pattern].T
            ]
    return x


@builtin(
    """preProcess(x, method = c("center", "scale"), thresh = 0.95, pcaComp = NULL, na.remove = TRUE,
    k = 5, knnSummary = mean, outcome = NULL, fudge = 0.2, numUnique = 3, verbose = FALSE,
    freqCut = 95/5, uniqueCut = 10, cutoff = 0.9, rangeBounds = c(0, 1), ...)"""
)
def pre_process(
    x: Value,
    method: Value,
    share: float,
    components: int | None,
    drop: bool,
    k: float,
    summary: Function,
    _outcome: Ignored,
    fudge: float,
    fewest: int,
    _verbose: Unsupported,
    most_ratio: float,
    least_percent: float,
    most_correlation: float,
    bounds: Value,
    _dots: Ignored,
) -> Value:
    """Learn how to prepare the columns of `x`, for `predict` to apply to any rows.

    The steps run in this order: "zv", "nzv", "corr", "BoxCox", "YeoJohnson", "center", "scale",
    "range", "knnImpute" or "medianImpute", "pca", "spatialSign".
    """
    columns = _columns(x, "x")
    plan, complete = _plan(method, columns), invoke("sum", invoke("complete.cases", x))
    _filtered(plan, columns, (most_ratio, least_percent, most_correlation))
    if length(bounds) != 2 or not as_doubles(bounds)[0] < as_doubles(bounds)[1]:
        raise RError("'rangeBounds' should be a two-element numeric vector, in increasing order")
    learnt: dict[str, Any] = dict.fromkeys(
        (
            "dim",
            "bc",
            "yj",
            "et",
            "invHyperbolicSine",
            "mean",
            "std",
            "ranges",
            "rotation",
            "method",
        )
    )
    learnt |= {
        "thresh": share,
        "pcaComp": components,
        "numComp": None,
        "ica": None,
        "wildcards": None,
        "k": k,
    }
    learnt |= {
        "knnSummary": summary,
        "bagImp": None,
        "median": None,
        "data": None,
        "rangeBounds": bounds,
    }

    def learn(step: str, field: str, figures: Callable[[list[str]], Value]) -> None:
        nonlocal columns
        if plan.get(step):
            learnt[field] = figures(plan[step])
            columns = _applied(step, learnt, columns, plan[step])

    def box_cox_powers(names: list[str]) -> Value:
        found = {name: box_cox(box(columns[name]), 1.0, fudge, fewest, drop) for name in names}
        plan["BoxCox"] = [name for name in names if not np.isnan(numbers(found[name], "lambda")[0])]
        return record({name: found[name] for name in plan["BoxCox"]})

    def yeo_johnson_powers(names: list[str]) -> Value:
        found = {name: yeo_johnson_power(as_doubles(columns[name]), fewest) for name in names}
        plan["YeoJohnson"] = [name for name in names if not np.isnan(found[name])]
        return double([found[name] for name in plan["YeoJohnson"]], names=plan["YeoJohnson"])

    def spreads(names: list[str]) -> Value:
        found = _each("sd", columns, names, drop)
        if constant := [name for name, size in zip(names, found, strict=True) if size == 0]:
            warn(f"These variables have zero variances: {', '.join(constant)}")
        return double(np.where(found > 0, found, 1), names=names)

    def ranges(names: list[str]) -> Value:
        ends = np.array([_each(end, columns, names, drop) for end in ("min", "max")])
        plan["range"] = np.array(names, object)[ends[0] < ends[1]].tolist()
        if constant := [name for name in names if name not in plan["range"]]:
            warn(f"No variation for for: {', '.join(constant)}")
        return matrix(ends[:, ends[0] < ends[1]], None, plan["range"])

    learn("BoxCox", "bc", box_cox_powers)
    learn("YeoJohnson", "yj", yeo_johnson_powers)
    learn("center", "mean", lambda names: double(_each("mean", columns, names, drop), names=names))
    learn("scale", "std", spreads)
    learn("range", "ranges", ranges)
    if names := plan.get("medianImpute"):
        learnt["median"] = double(_each("median", columns, names), names=names)
    if names := plan.get("knnImpute"):
        learnt["data"] = matrix(
            (block := _block(columns, names))[~np.isnan(block).any(1)], None, names
        )
    if names := plan.get("pca"):
        block = _block(columns, names)
        found = invoke(
            "prcomp", matrix(block[~np.isnan(block).any(1)], None, names), scale=True, retx=False
        )
        shares = np.cumsum(numbers(found, "sdev") ** 2)
        count = min(
            components or max(2, int(np.argmax(shares / shares[-1] > share)) + 1), len(shares)
        )
        learnt["numComp"] = float(count)
        learnt["rotation"] = invoke(
            "[", found.get("rotation"), True, np.arange(1, count + 1), drop=False
        )
    learnt["dim"] = invoke("c", complete, len(set().union(*plan.values())))
    learnt["method"] = record(
        {step: character(names) for step, names in plan.items() if names or step == "ignore"}
    )
    return record(learnt | {"steps": method}, "preProcess")


@builtin("predict.preProcess(object, newdata, ...)")
def predict_pre_process(learnt: List, newdata: Value, _dots: Ignored = None) -> Value:
    """Transform the columns of `newdata` as `preProcess` learnt to."""
    if not isinstance(plan := learnt.get("method"), List):
        raise RError("'object' must come from preProcess")
    removed, figures = as_strings(plan.get("remove")), dict(learnt.items())
    columns = {
        name: each for name, each in _columns(newdata, "newdata").items() if name not in removed
    }
    for step in ("BoxCox", "YeoJohnson", "center", "scale", "range", "knnImpute", "medianImpute"):
        columns = _applied(step, figures, columns, as_strings(plan.get(step)))
    signed = as_strings(plan.get("spatialSign"))
    if names := as_strings(plan.get("pca")):
        rotation, _, components = labelled_matrix(learnt.get("rotation"))
        scores = dict(
            zip(as_strings(components), (_block(columns, names) @ rotation).T.copy(), strict=True)
        )
        columns = {name: each for name, each in columns.items() if name not in names}
        columns |= {name: double(each) for name, each in scores.items()}
        signed = list(scores) if signed else []
    columns = _applied("spatialSign", figures, columns, signed)
    if is_matrix(newdata):
        return matrix(_block(columns, list(columns)), invoke("rownames", newdata), list(columns))
    frame = with_attr(
        data_frame(columns, row_count(newdata)), "row.names", attr(newdata, "row.names")
    )
    return with_attr(frame, "class", attr(newdata, "class"))


def step_labels(learnt: List) -> dict[str, str]:
    low, high = map(formatted, numbers(learnt, "rangeBounds"))
    neighbours = f"{formatted(learnt.get('k'))} {_LABELS['knnImpute']}"
    return _LABELS | {"range": f"re-scaling to [{low}, {high}]", "knnImpute": neighbours}


@builtin("print.preProcess(x, ...)")
def print_pre_process(learnt: List, _dots: Ignored) -> Invisible:
    """Print the size of the data, and how many columns each step changes."""
    plan, size = learnt.get("method"), as_integers(learnt.get("dim"))
    if not isinstance(plan, List) or len(size) != 2:
        raise RError("'x' must come from preProcess")
    write(f"Created from {size[0]} samples and {size[1]} variables\n\nPre-processing:\n")
    for step, label in step_labels(learnt).items():
        if plan.get(step) is not None:
            write(f"  - {label} ({length(plan.get(step))})\n")
    write("\n")
    fits = learnt.get("bc").data if learnt.get("bc") else []
    box_cox_powers = np.array([numbers(each, "lambda")[0] for each in fits])
    for step, powers in (("BoxCox", box_cox_powers), ("YeoJohnson", as_doubles(learnt.get("yj")))):
        if plan.get(step) is not None:
            write(f"Lambda estimates for {_LABELS[step]}:\n")
            if len(powers) > 10:
                invoke("print", invoke("summary", powers))
                write("\n")
            else:
                write(", ".join(as_strings(invoke("as.character", invoke("round", powers, 2)))))
                write("\n")
    if plan.get("pca") is not None:
        count = int(numbers(learnt, "numComp")[0])
        noun = f"{count} component{'s' * (count > 1)}"
        percent = formatted(numbers(learnt, "thresh")[0] * 100)
        needed = f"PCA needed {noun} to capture {percent} percent of the variance\n"
        write(needed if learnt.get("pcaComp") is None else f"PCA used {noun} as specified\n")
    return Invisible(learnt)


@builtin("spatialSign(x, na.rm = TRUE, ...)")
def spatial_sign(x: Value, _drops: Unsupported, _dots: Ignored) -> Value:
    """Divide a vector, or each row of a table, by its length."""
    if invoke("dim", x) is None:
        return invoke("/", x, np.sqrt(np.nansum(as_doubles(x) ** 2)))
    values, rows, names = labelled_matrix(x)
    return matrix(values / np.sqrt(np.nansum(values**2, 1, keepdims=True)), rows, names)
