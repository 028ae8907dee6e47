"""Centring and scaling predictors by what the training rows show."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, invoke
from rlite.toolkit.wording import write
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    character,
    double,
    is_matrix,
    is_numeric,
    length,
    matrix,
    record,
    replace_member,
    unsupported,
)

STEPS = {
    "center": "centered",
    "ignore": "ignored",
    "range": "re-scaling to [0, 1]",
    "scale": "scaled",
}


def _columns(x: Value, argument: str) -> List:
    if not as_strings(invoke("colnames", x)):
        raise RError(f"'{argument}' must be a matrix or a data frame with column names")
    frame: List = invoke("as.data.frame", x)
    return frame


@builtin('preProcess(x, method = c("center", "scale"))')
def pre_process(x: Value, method: Value) -> Value:
    """Learn how to "center", "scale" or map to the "range" 0 to 1 the numeric columns of `x`."""
    steps, frame = as_strings(method), _columns(x, "x")
    for step in steps:
        if step not in ("center", "scale", "range"):
            unsupported(f'pre-processing by "{step}"')
    if "range" in steps and len(set(steps)) > 1:
        raise RError("centering and scaling cannot be combined with range")
    columns = {name: column for name, column in frame.items() if is_numeric(column)}
    if not columns:
        raise RError("'x' has no numeric columns")
    names = list(columns)

    def each(statistic: str) -> list[float]:
        return [as_doubles(invoke(statistic, column, na_rm=True))[0] for column in columns.values()]

    spread, bounds = np.array(each("sd")), np.array([each("min"), each("max")])
    varying = [name for name, size in zip(names, spread, strict=True) if size > 0]
    if len(varying) < len(names) and steps != ["center"]:
        constant = ", ".join(name for name in names if name not in varying)
        invoke("warning", f"These variables have zero variances: {constant}")
    used = {step: character(varying if step == "range" else names) for step in steps}
    ignored = character([name for name, _ in frame.items() if name not in columns])
    return record(
        {
            "dim": invoke("c", invoke("sum", invoke("complete.cases", frame)), len(frame)),
            "mean": invoke("setNames", double(np.array(each("mean"))), character(names))
            if "center" in steps
            else None,
            "std": invoke("setNames", double(np.where(spread > 0, spread, 1)), character(names))
            if "scale" in steps
            else None,
            "ranges": matrix(bounds[:, spread > 0], None, varying) if "range" in steps else None,
            "method": record({**used, "ignore": ignored}),
        },
        "preProcess",
    )


@builtin("predict.preProcess(object, newdata, ...)")
def predict_pre_process(learnt: List, newdata: Value, _dots: Ignored = None) -> Value:
    """Transform the columns of `newdata` as `preProcess` learnt to."""
    frame, steps = _columns(newdata, "newdata"), learnt.get("method")
    if not isinstance(steps, List):
        raise RError("'object' must come from preProcess")
    for step, field in (("center", "mean"), ("scale", "std"), ("range", "ranges")):
        figures = as_doubles(learnt.get(field))
        for at, name in enumerate(as_strings(steps.get(step))):
            if not is_numeric(frame.get(name)):
                raise RError(f"'newdata' has no numeric column '{name}'")
            values = as_doubles(frame.get(name))
            if step == "range":
                low, high = figures[2 * at : 2 * at + 2]
                values = (values - low) / (high - low)
            else:
                values = values - figures[at] if step == "center" else values / figures[at]
            frame = replace_member(frame, name, double(values))
    return invoke("as.matrix", frame) if is_matrix(newdata) else frame


@builtin("print.preProcess(x, ...)")
def print_pre_process(learnt: List, _dots: Ignored) -> Invisible:
    """Print the size of the data, and how many columns each step changes."""
    steps, size = learnt.get("method"), as_integers(learnt.get("dim"))
    if not isinstance(steps, List) or len(size) != 2:
        raise RError("'x' must come from preProcess")
    write(f"Created from {size[0]} samples and {size[1]} variables\n\nPre-processing:\n")
    for step, label in STEPS.items():
        if steps.get(step) is not None:
            write(f"  - {label} ({length(steps.get(step))})\n")
    write("\n")
    return Invisible(learnt)
