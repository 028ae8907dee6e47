"""Least squares when the errors' covariance is known up to a factor."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Promise, builtin, invoke
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.frames import frame_of_call
from rlite.toolkit.fields import numbers
from rlite.values import (
    MISSING,
    RError,
    Value,
    as_doubles,
    attr,
    dim_of,
    length,
    matrix,
    record,
    shaped,
)


@builtin("lm.gls(formula, data, W, subset, na.action, inverse = FALSE)")
def generalised_least_squares(
    context: Context,
    formula: Value,
    data: Value = None,
    weights: Value = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    is_covariance: bool = False,
) -> Value:
    """Fit a linear model with the weight matrix `W`; with `inverse`, `W` is the errors' covariance."""
    frame = frame_of_call(context, formula, data, na_action)
    x, y = design_of(frame).as_matrix(), frame.data[0]
    if list(dim_of(weights) or ()) != [length(y)] * 2:
        raise RError("dim(W) is not correct")
    parts = invoke("eigen", weights, True)
    if (values := numbers(parts, "values")).min() <= 0:
        raise RError("'W' is not positive definite")
    root = matrix((shaped(parts.get("vectors")) * values ** (-0.5 if is_covariance else 0.5)).T)
    fit = invoke("lm.fit", invoke("%*%", root, x), as_doubles(invoke("%*%", root, y)))
    fitted = shaped(x) @ np.nan_to_num(numbers(fit, "coefficients"))
    own = {"residuals": as_doubles(y) - fitted, "fitted.values": fitted}
    own |= {"terms": attr(frame, "terms"), "call": context.matched_call()}
    return record(dict(fit.items()) | own, "lm.gls")
