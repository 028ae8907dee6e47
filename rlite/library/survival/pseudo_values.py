"""Each subject's influence on a survival curve, and the pseudo-values that follow from it."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, Unsupported, builtin, evaluate, invoke
from rlite.library.stats.models.formulas import environment_of, with_arguments
from rlite.library.survival.curve_methods import origin_of
from rlite.library.survival.curves import Sample
from rlite.library.survival.models import SurvivalFrame
from rlite.toolkit.fit_checks import fit_of_class
from rlite.values import (
    Array,
    Environment,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    double,
    is_numeric,
    make_list,
    matrix,
    unsupported,
    with_attr,
)

_KINDS = {
    "pstate": "state", "survival": "state", "cumhaz": "hazard", "chaz": "hazard",
    "sojourn": "stay", "rmst": "stay", "rmts": "stay", "auc": "stay",
}  # fmt: skip


def _influences(
    x: Value, times: Value, kind: str, env: Environment
) -> tuple[Array, Array, Array, Value]:
    """For each row and time: the estimate of its stratum, and its influence on that."""
    fit = fit_of_class(x, "survfit")
    call, part = fit.get("call"), _KINDS.get(kind.lower())
    if part is None or not is_numeric(times):
        raise RError("the times argument is required" if part else "invalid type")
    if (
        fit.get("t0") is None
        or fit.get("states") is not None
        or {"id", "stype", "ctype", "type", "start.time"} & set(call.names)
    ):
        unsupported("residuals and pseudo-values of other than plain Kaplan-Meier curves")
    scope = environment_of(evaluate(call.arg("formula"), env))
    if fit.get("model") is None:
        fit = evaluate(with_arguments(call, [("model", True)]), scope)
    sample = Sample(SurvivalFrame(fit.get("model")))
    sets, when, size = sample.sets, np.unique(as_doubles(times)), sample.model.rows
    values = np.full((size, len(when)), 1.0 * (part == "state")) + (when - origin_of(fit)) * (
        part == "stay"
    )
    slopes = np.zeros(values.shape)
    following = np.where(np.roll(sets.first, -1), np.inf, np.roll(sets.times, -1))
    for slot, both in enumerate(sample.moves().walk(np.arange(size), sample.start)):
        for at in np.flatnonzero((sets.times[slot] <= when) & (when < following[slot])):
            rows, beyond = (
                sample.strata == sets.stratum[slot],
                (when[at] - sets.times[slot]) * (part == "stay"),
            )
            value, slope = (getattr(each, part)[0] + beyond * each.state[0] for each in both)
            values[rows, at], slopes[rows, at] = value, slope[rows]
    labels = make_list(
        [invoke("row.names", sample.model.frame), character(as_strings(double(when)))],
        names=["", "times"],
    )
    return values, slopes, np.bincount(sample.strata)[sample.strata, None], labels


@builtin(
    """residuals.survfit(object, times, type = "pstate", collapse = FALSE, weighted = FALSE,
    data.frame = FALSE, extra = FALSE, ...)"""
)
def curve_residuals(
    context: Context,
    x: Value,
    times: Value,
    kind: str,
    _collapse: Unsupported,
    _weighted: Unsupported,
    _data_frame: Unsupported,
    _extra: Unsupported,
    _dots: Ignored,
) -> Value:
    """Give each row's influence at `times` on the curve, its "cumhaz" or its area ("RMST")."""
    _, slopes, _, labels = _influences(x, times, kind, context.env)
    return with_attr(matrix(slopes), "dimnames", labels)


@builtin('pseudo(fit, times, type = "pstate")')
def pseudo_values(context: Context, x: Value, times: Value, kind: str) -> Value:
    """Give jackknife values of a curve at `times`, which may be regressed as if nothing were censored."""
    values, slopes, sizes, labels = _influences(x, times, kind, context.env)
    return invoke("drop", with_attr(matrix(values + sizes * slopes), "dimnames", labels))
