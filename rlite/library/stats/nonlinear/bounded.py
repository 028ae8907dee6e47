"""Nonlinear least squares within bounds: Gauss-Newton steps, damped as Moré (1978) describes."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.stats.nonlinear.gauss_newton import Model, State
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    integer,
    record,
    recycled,
    warn,
)

_MESSAGES = {
    4: "relative convergence (4)",
    5: "both X-convergence and relative convergence (5)",
    6: "absolute function convergence (6)",
    7: "singular convergence (7)",
    8: "false convergence (8)",
    10: "iteration limit reached without convergence (10)",
}
_RELATIVE_FALL, _RELATIVE_STEP = 1e-10, 2e-7  # finite differences leave noise of about the latter
_ITERATIONS = 150


def bounds_of(lower: Value, upper: Value, count: int) -> Array:
    limits = [as_doubles(invoke("unlist", each)) for each in (lower, upper)]
    if not all(map(len, limits)):
        raise RError("'lower' and 'upper' must be numeric")
    return np.array([recycled(each, count) for each in limits])


def _step(state: State, free: Array, scales: Array, damping: float) -> Array:
    columns, step = state.jacobian[:, free] / scales[free], np.zeros(len(free))
    stacked = np.vstack([columns, np.sqrt(damping) * np.eye(columns.shape[1])])
    step[free] = np.linalg.lstsq(stacked, np.pad(state.residuals, (0, columns.shape[1])))[0]
    return step / scales


def _attempt(model: Model, parameters: Array, moved: Any) -> State | None:
    """The model there, or None where it has no finite value."""
    try:
        return model.at(parameters, moved)
    except RError:
        return None


def within_bounds(
    model: Model,
    state: State,
    bounds: Array,
    control: List,
    trace: bool = False,
    moved: Any = slice(None),
) -> tuple[State, List]:
    """The last state, and `convInfo`. `bounds` has a row of lower limits and a row of upper ones."""
    (lower, upper), scales = bounds[:, moved], np.zeros(state.jacobian.shape[1])
    if not ((lower <= state.parameters[moved]) & (state.parameters[moved] <= upper)).all():
        raise RError("Convergence failure: initial par violates constraints")
    most = max(_ITERATIONS, as_number(control.get("maxiter")))
    code, iterations, evaluations, damping, fall = 0, 0, 1, 0.0, 0.0
    while True:
        x, pull = state.parameters[moved], state.residuals @ state.jacobian
        if trace:
            shown = "".join(f" {each:#8g}" for each in x.tolist())
            write(f"{iterations:3d}:{state.deviance / 2:#14.8g}:{shown}\n")
        if code or (code := 6 * (state.deviance < 2e-20) or 10 * (iterations >= most)):
            break
        scales = np.maximum(scales, np.linalg.norm(state.jacobian, axis=0).clip(1e-150))
        free = ~(((x <= lower) & (pull < 0)) | ((x >= upper) & (pull > 0)))
        whole = _step(state, free, scales, 0.0)
        before, fall = fall, float(whole @ pull) / state.deviance
        is_still = np.abs(scales * whole).max() <= _RELATIVE_STEP * np.abs(scales * x).max()
        if fall <= _RELATIVE_FALL:
            # Noise hides the size of a last step, unless the one before it landed on the minimum.
            code = 5 if is_still and not 0 < before < 1e-9 else 4
        while True:
            parameters = state.parameters.copy()
            parameters[moved] = np.clip(x + _step(state, free, scales, damping), lower, upper)
            trial, evaluations = _attempt(model, parameters, moved), evaluations + 1
            if trial is not None and trial.deviance < state.deviance:
                state, damping = trial, damping / 10 * (damping > 1e-9)
                break
            if code or (code := 8 * (damping > 1e12)):
                break
            damping = max(10 * damping, 1e-4)
        iterations += 1
    code = 7 if code < 7 and state.qr.rank < len(scales) else code
    if code > 6 and not as_flag(control.get("warnOnly")):
        raise RError(f"Convergence failure: {_MESSAGES[code]}")
    if code > 6:
        warn(f"Convergence failure: {_MESSAGES[code]}")
    model.assign(state.parameters)
    counts = integer([evaluations, iterations + 1], names=["function", "gradient"])
    fields = {"isConv": code <= 6, "finIter": iterations, "finTol": fall, "nEval": counts}
    return state, record(fields | {"stopCode": code, "stopMessage": _MESSAGES[code]})
