"""`nlminb`: minimising by a trust region."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Context, LazyDots, builtin, caller
from rlite.numerics.solvers.trust_region import Ending, Limits, Search
from rlite.values import (
    Array,
    Double,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    integer,
    kept_attrs,
    partial_match,
    record,
    recycled,
    unsupported,
    warn,
)

_LIMITS = {
    "eval.max": "evaluations", "iter.max": "iterations", "maxiter": "iterations",
    "abs.tol": "absolute", "rel.tol": "relative", "x.tol": "step", "xf.tol": "false_step",
    "step.min": "first_radius",
}  # fmt: skip
_OTHER_CONTROLS = ("trace", "step.max", "sing.tol", "scale.init", "diff.g")
_MESSAGES = {
    Ending.STEP: "X-convergence",
    Ending.VALUE: "relative convergence",
    Ending.BOTH: "both X and relative convergence",
    Ending.ABSOLUTE: "absolute function convergence",
    Ending.FALSE: "false convergence",
    Ending.EVALUATIONS: "function evaluation limit reached without convergence",
    Ending.ITERATIONS: "iteration limit reached without convergence",
    Ending.NO_START: "fn cannot be computed at initial par",
    Ending.NO_GRADIENT: "gr cannot be computed at initial par",
}


def _limits(control: List) -> Limits:
    limits, known = Limits(), [*_LIMITS, *_OTHER_CONTROLS]
    for name, value in control.items():
        at = partial_match(name, known) if name else None
        if at is None:
            warn(f"unrecognized control element named ‘{name}’ ignored")
        elif known[at] in _LIMITS:
            setattr(limits, _LIMITS[known[at]], as_number(value, name))
        elif as_number(value, name) != (known[at] == "step.max"):
            unsupported(f"the control '{known[at]}' of nlminb")
    return limits


@builtin(
    "nlminb(start, objective, gradient = NULL, hessian = NULL, ..., scale = 1, control = list(), "
    "lower = -Inf, upper = Inf)"
)
def nlminb(
    ctx: Context,
    start: Value,
    objective: Function,
    gradient: Function | None,
    hessian: Function | None,
    dots: LazyDots,
    scale: Value,
    control: List,
    lower: Value,
    upper: Value,
) -> Value:
    """Minimise `objective` from `start`, within the bounds `lower` and `upper`.

    It follows the published trust-region method behind GNU R's, and stops by the same tests, which
    `control` sets: `rel.tol`, `x.tol`, `abs.tol`, `xf.tol`, `iter.max` and `eval.max`. So the minimum
    agrees to those tolerances; its last digits and the counts of steps are not GNU R's.

    > round(nlminb(c(0, 0), function(p) sum((p - 1:2)^2), upper = 1.5)$par, 4)
    [1] 1.0 1.5
    """
    first, names = as_doubles(start), kept_attrs(start, "names")
    given = [as_doubles(each) for each in (scale, lower, upper)]
    if not all(len(each) and not np.isnan(each).any() for each in (first, *given)):
        raise RError("'start', 'scale', 'lower' and 'upper' must be numbers, and not NA")
    units, low, high = (recycled(each, len(first)) for each in given)
    if (units <= 0).any() or (low > high).any():
        raise RError("'scale' must be positive, and 'lower' no more than 'upper'")

    def scaled(function: Function | None, label: str, divisor: Any) -> Any:
        if function is None:
            return None
        call = caller(function, f"{label}(.par, ...)", ctx.env, dots)

        def compute(x: Array) -> Array:
            values = as_doubles(call(Double(x / units, names)))
            if len(values) < np.size(divisor):
                raise RError(f"the {label} function must return {np.size(divisor)} numbers")
            return values[: np.size(divisor)].reshape(np.shape(divisor)) / divisor

        return compute

    value_at = scaled(objective, "objective", 1.0)

    def value(x: Array) -> float:
        if math.isnan(result := float(value_at(x))):
            warn("NA/NaN function evaluation")
            return math.inf
        return result

    derivatives = (
        scaled(gradient, "gradient", units),
        scaled(hessian, "hessian", np.outer(units, units)),
    )
    search = Search(value, *derivatives, (low * units, high * units), _limits(control))
    ending = search.run(first * units)
    return record(
        {
            "par": Double(np.clip(search.point / units, low, high), names),
            "objective": search.value,
            "convergence": int(ending > Ending.ABSOLUTE),
            "iterations": search.iterations,
            "evaluations": integer(
                [search.evaluations, search.gradients], names=["function", "gradient"]
            ),
            "message": f"{_MESSAGES[ending]} ({ending.value})",
        }
    )
