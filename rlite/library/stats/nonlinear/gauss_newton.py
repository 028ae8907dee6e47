"""Gauss-Newton steps, as in Bates and Watts, "Nonlinear Regression Analysis" (1988)."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Context,
    builtin,
    current,
    evaluate,
)
from rlite.library.base.display.cells import joined_numbers
from rlite.numerics.checks import all_finite
from rlite.numerics.householder import Reflections, decompose, decompose_stepwise, is_small
from rlite.numerics.solvers.brent import EPSILON
from rlite.values import (
    Array,
    Call,
    Double,
    Environment,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_strings,
    attr,
    attrs_of,
    box,
    dimnames_of,
    length,
    option,
    record,
    recycled,
    unbox,
    warn,
    with_attr,
)

_RANK_TOLERANCE = 1e-7


def _decomposed(jacobian: Array) -> Reflections:
    """Finite differences magnify a step's last bit into printed digits, so round as GNU R does."""
    return (decompose_stepwise if is_small(*jacobian.shape) else decompose)(
        jacobian, _RANK_TOLERANCE
    )


def _finite(value: Value) -> Array:
    numbers = as_doubles(value)
    if not all_finite(numbers):
        raise RError("Missing value or an infinity produced when evaluating the model")
    return numbers


def differences(
    expr: Value,
    names: Sequence[str],
    env: Environment,
    value: Array,
    step: float,
    central: bool,
    signs: Sequence[float],
) -> Array:
    """The derivatives of `expr` by each element of the named variables, a row for each."""
    rows = []
    for name, sign in zip(names, signs, strict=True):
        home = env.where(name) or env
        original = env.lookup(name)
        if not isinstance(box(original), Double):
            raise RError(f"variable '{name}' is not numeric")
        try:
            for at, number in enumerate(box(original).elements()):
                delta = sign * (abs(number) or 1) * step
                home.set(name, _with_element(original, at, number + delta))
                ahead = _finite(evaluate(expr, env))
                if central:
                    home.set(name, _with_element(original, at, number - delta))
                    rows.append((ahead - _finite(evaluate(expr, env))) / (2 * delta))
                else:
                    rows.append((ahead - value) / delta)
        finally:
            home.set(name, original)
    return np.array(rows)


def _with_element(x: Value, at: int, number: float) -> Value:
    if type(x) is float:
        return number
    numbers = as_doubles(x).copy()
    numbers[at] = number
    return Double(numbers, attrs_of(x) or None)


def _default_step(central: bool) -> float:
    return EPSILON ** (1 / 3 if central else 1 / 2)


@builtin(
    """numericDeriv(expr, theta, rho = parent.frame(), dir = 1,
    eps = .Machine$double.eps^(1/if (central) 3 else 2), central = FALSE)"""
)
def numeric_deriv(
    context: Context,
    expr: Value,
    names: Value,
    env: Environment | None = None,
    signs: Value = 1.0,
    step: float | None = None,
    central: bool = False,
) -> Value:
    """The value of an expression, with its finite differences as the attribute "gradient"."""
    value = evaluate(expr, env := env or context.env)
    rows = differences(
        expr,
        as_strings(names),
        env,
        _finite(value),
        step or _default_step(central),
        central,
        recycled(as_doubles(signs), length(names)).tolist(),
    )
    return with_attr(value, "gradient", rows.T)


class State(NamedTuple):
    """A model at some parameter values. Residuals and derivatives are weighted."""

    parameters: Array
    linear: Array
    fitted: Array
    residuals: Array
    jacobian: Array  # by the parameters that are searched over
    gradient: Array  # by all of them
    qr: Reflections

    @property
    def deviance(self) -> float:
        return float(self.residuals.dot(self.residuals))

    def step_and_offset(self, floor: float = 0.0) -> tuple[Array, float]:
        """The Gauss-Newton step, and Bates and Watts's relative offset, which is zero at a minimum."""
        effects, count = self.qr.rotate(self.residuals), self.jacobian.shape[1]
        # With linear coefficients GNU R compares mean squares, and with just one, along one direction.
        used, spent = 1 if len(self.linear) == 1 else count, count + len(self.linear)
        scale = (len(effects) - spent) / spent if len(self.linear) else 1
        rest = (len(effects) - count) * floor**2 + effects[used:].dot(effects[used:])
        offset = np.sqrt(scale * effects[:used].dot(effects[:used]) / rest)
        return self.qr.back_substitute(effects), float(offset)


@dataclass
class Model:
    formula: Call
    env: Environment  # holds the data, and the current parameters
    templates: dict[str, Value]
    weights: Array | None
    partly_linear: bool = False
    central: bool = False

    @functools.cached_property
    def response(self) -> Array:
        return as_doubles(evaluate(self.formula.args[0], self.env))

    def assign(self, parameters: Array) -> None:
        at = 0
        for name, template in self.templates.items():
            part = parameters[at : (at := at + length(template))]
            self.env.set(name, unbox(Double(part, attrs_of(template) or None)))

    def _value_and_slopes(self, count: int) -> tuple[Array, Array]:
        result = evaluate(self.formula.args[1], self.env)
        value, given = _finite(result), attr(result, "gradient")
        if given is None:
            signs = [1.0] * len(self.templates)
            return value, differences(
                self.formula.args[1],
                list(self.templates),
                self.env,
                value,
                _default_step(self.central),
                self.central,
                signs,
            )
        rows, labels = _finite(given).reshape(count, -1), (dimnames_of(given) or [None])[-1]
        if labels is not None and sorted(labels.data) == sorted(self.templates):
            rows = rows[[as_strings(labels).index(name) for name in self.templates]]
        return value, rows

    def at(self, parameters: Array, free: Any = slice(None)) -> State:
        self.assign(parameters)
        value, slopes = self._value_and_slopes(len(parameters))
        count = len(self.response) if len(self.response) > 1 else len(value)
        roots: Any = 1.0 if self.weights is None else np.sqrt(self.weights)
        if not self.partly_linear:
            fitted = value
            if len(value) != count:
                fitted, slopes = np.broadcast_to(value, count).copy(), slopes * np.ones(count)
            residuals = self.response - fitted
            if self.weights is not None:
                residuals, slopes = residuals * roots, slopes * roots
            jacobian = slopes[free].T
            qr = _decomposed(jacobian)
            return State(parameters, parameters[:0], fitted, residuals, jacobian, slopes.T, qr)
        # Golub and Pereyra (1973): the linear coefficients are solved for at every step.
        columns, slopes = (
            value.reshape(-1, count),
            slopes.reshape(len(parameters), -1, count) * roots,
        )
        inverse = np.linalg.pinv(design := (columns * roots).T)
        linear = inverse @ (self.response * roots)
        residuals, direct = roots * (self.response - linear @ columns), (linear @ slopes).T
        jacobian = (direct - design @ (inverse @ direct) + (slopes @ residuals @ inverse).T)[
            :, free
        ]
        return State(
            parameters,
            linear,
            linear @ columns,
            residuals,
            jacobian,
            np.c_[direct, design],
            _decomposed(jacobian),
        )


def gauss_newton(
    model: Model, state: State, control: List, trace: bool = False, free: Any = slice(None)
) -> tuple[State, List]:
    """The last state, and `convInfo`. Each step is halved until the sum of squares does not rise."""
    most, tolerance, least, floor = (
        as_number(control.get(name)) for name in ("maxiter", "tol", "minFactor", "scaleOffset")
    )
    factor, code, message, total = 1.0, 0, "converged", 0
    for iteration in itertools.count():
        step, offset = state.step_and_offset(floor)
        if trace:
            digits, shown = (
                option("digits"),
                joined_numbers(np.r_[state.parameters[free], state.linear]),
            )
            current().write(
                f"{state.deviance:<#{digits + 4}.{digits}g} ({offset:.2e}): par = ({shown})\n"
            )
        if iteration >= most:
            code, message = 3, f"number of iterations exceeded maximum of {most:.0f}"
        if code or offset <= tolerance:
            break
        before = total
        while factor >= least and not code:
            parameters = state.parameters.copy()
            parameters[free] += factor * step
            trial = model.at(parameters, free)
            total += 1
            if as_flag(control.get("printEval")):
                current().write(
                    f"  It. {iteration + 1:3d}, fac= {factor:11.6g}, eval (no.,total): "
                    f"({total - before:2d},{total:3d}): new dev = {trial.deviance:g}\n"
                )
            if trial.qr.rank < len(step):
                code, message = 1, "singular gradient"
            elif trial.deviance <= state.deviance:
                state, factor = trial, min(2 * factor, 1.0)
                break
            factor /= 2
        if factor < least and not code:
            code, message = 2, f"step factor {factor:g} reduced below 'minFactor' of {least:g}"
        if code:
            break
    if code and not as_flag(control.get("warnOnly")):
        raise RError(message)
    if code:
        warn(message)
    model.assign(state.parameters)
    return state, record(
        {
            "isConv": not code,
            "finIter": iteration,
            "finTol": offset,
            "stopCode": code,
            "stopMessage": message,
        }
    )
