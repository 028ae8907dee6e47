"""`nls`: Gauss-Newton steps, as in Bates and Watts, "Nonlinear Regression Analysis" (1988)."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Unsupported,
    builtin,
    closure,
    current,
    evaluate,
    invoke,
)
from rlite.library.stats.models.frames import make_frame
from rlite.library.stats.numeric_input import joined_numbers
from rlite.numerics.householder import Reflections, decompose
from rlite.numerics.solvers.brent import EPSILON
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    Array,
    Call,
    Closure,
    Double,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_strings,
    attr,
    attrs_of,
    box,
    coerce,
    dimnames_of,
    double,
    extract,
    inherits,
    length,
    logical,
    make_call,
    names_of,
    option,
    record,
    recycled,
    row_count,
    to_value,
    unbox,
    unsupported,
    warn,
    with_attr,
)

_RANK_TOLERANCE = 1e-7


def _finite(value: Value) -> Array:
    numbers = as_doubles(value)
    if not np.isfinite(numbers).all():
        raise RError("Missing value or an infinity produced when evaluating the model")
    return numbers


def differences(expr: Value, names: Sequence[str], env: Environment, value: Array, step: float, central: bool, signs: Array) -> Array:
    """The derivatives of `expr` by each element of the named variables, a row for each."""
    rows = []
    for name, sign in zip(names, signs.tolist(), strict=True):
        home = env.where(name) or env
        original = env.lookup(name)
        if not isinstance(box(original), Double):
            raise RError(f"variable '{name}' is not numeric")

        def moved(at: int, change: float, name: str = name, home: Environment = home, original: Value = original) -> Array:
            numbers = as_doubles(original).copy()
            numbers[at] += change
            home.set(name, unbox(Double(numbers, attrs_of(original) or None)))
            try:
                return _finite(evaluate(expr, env))
            finally:
                home.set(name, original)

        for at, number in enumerate(as_doubles(original).tolist()):
            delta = sign * (abs(number) or 1) * step
            rows.append((moved(at, delta) - moved(at, -delta)) / (2 * delta) if central else (moved(at, delta) - value) / delta)
    return np.array(rows)


def _default_step(central: bool) -> float:
    return EPSILON ** (1 / 3 if central else 1 / 2)


@builtin(
    """numericDeriv(expr, theta, rho = parent.frame(), dir = 1,
    eps = .Machine$double.eps^(1/if (central) 3 else 2), central = FALSE)"""
)
def numeric_deriv(
    context: Context, expr: Value, names: Value, env: Environment | None = None, signs: Value = 1.0, step: float | None = None, central: bool = False
) -> Value:
    """The value of an expression, with its finite differences as the attribute "gradient"."""
    value = evaluate(expr, env := env or context.env)
    rows = differences(expr, as_strings(names), env, _finite(value), step or _default_step(central), central, recycled(as_doubles(signs), length(names)))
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
        return float(self.residuals @ self.residuals)

    def step_and_offset(self, floor: float = 0.0) -> tuple[Array, float]:
        """The Gauss-Newton step, and Bates and Watts's relative offset, which is zero at a minimum."""
        effects, count = self.qr.rotate(self.residuals), self.jacobian.shape[1]
        rest = (len(effects) - count) * floor**2 + effects[count:] @ effects[count:]
        return self.qr.back_substitute(effects), float(np.sqrt(effects[:count] @ effects[:count] / rest))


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
            self.env.set(name, unbox(Double(parameters[at : (at := at + length(template))], attrs_of(template) or None)))

    def _value_and_slopes(self, count: int) -> tuple[Array, Array]:
        result = evaluate(self.formula.args[1], self.env)
        value, given = _finite(result), attr(result, "gradient")
        if given is None:
            signs = np.ones(len(self.templates))
            return value, differences(self.formula.args[1], list(self.templates), self.env, value, _default_step(self.central), self.central, signs)
        rows, labels = _finite(given).reshape(count, -1), (dimnames_of(given) or [None])[-1]
        if labels is not None and sorted(labels.data) == sorted(self.templates):
            rows = rows[[as_strings(labels).index(name) for name in self.templates]]
        return value, rows

    def at(self, parameters: Array, free: Any = slice(None)) -> State:
        self.assign(parameters)
        value, slopes = self._value_and_slopes(len(parameters))
        count = len(self.response) if len(self.response) > 1 else len(value)
        roots = np.ones(count) if self.weights is None else np.sqrt(self.weights)
        if not self.partly_linear:
            gradient, fitted = (slopes * roots).T, np.broadcast_to(value, count).copy()
            jacobian = gradient[:, free]
            return State(parameters, np.empty(0), fitted, roots * (self.response - fitted), jacobian, gradient, decompose(jacobian, _RANK_TOLERANCE))
        # Golub and Pereyra (1973): the linear coefficients are solved for at every step.
        columns, slopes = value.reshape(-1, count), slopes.reshape(len(parameters), -1, count) * roots
        inverse = np.linalg.pinv(design := (columns * roots).T)
        linear = inverse @ (self.response * roots)
        residuals, direct = roots * (self.response - linear @ columns), (linear @ slopes).T
        jacobian = (direct - design @ (inverse @ direct) + (slopes @ residuals @ inverse).T)[:, free]
        return State(parameters, linear, linear @ columns, residuals, jacobian, np.c_[direct, design], decompose(jacobian, _RANK_TOLERANCE))


def gauss_newton(model: Model, state: State, control: List, trace: bool = False, free: Any = slice(None)) -> tuple[State, Value]:
    """The last state, and `convInfo`. Each step is halved until the sum of squares does not rise."""
    most, tolerance, least, floor = (as_number(control.get(name)) for name in ("maxiter", "tol", "minFactor", "scaleOffset"))
    factor, code, message = 1.0, 0, "converged"
    for iteration in itertools.count():
        step, offset = state.step_and_offset(floor)
        if trace:
            digits, shown = option("digits"), joined_numbers(np.r_[state.parameters, state.linear])
            current().write(f"{state.deviance:<#{digits + 4}.{digits}g} ({offset:.2e}): par = ({shown})\n")
        if iteration >= most:
            code, message = 3, f"number of iterations exceeded maximum of {most:.0f}"
        if code or offset <= tolerance:
            break
        while factor >= least and not code:
            parameters = state.parameters.copy()
            parameters[free] += factor * step
            trial = model.at(parameters, free)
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
    return state, record({"isConv": not code, "finIter": iteration, "finTol": offset, "stopCode": code, "stopMessage": message})


@builtin(
    """nls.control(maxiter = 50, tol = 1e-05, minFactor = 1/1024, printEval = FALSE,
    warnOnly = FALSE, scaleOffset = 0, nDcentral = FALSE)"""
)
def nls_control(
    most: Value, tolerance: Value, least: Value = 1 / 1024, _print: Unsupported = None, warn_only: bool = False, floor: float = 0.0, central: bool = False
) -> Value:
    """The settings of `nls`."""
    fields = {"maxiter": most, "tol": tolerance, "minFactor": least, "printEval": False}
    return record(fields | {"warnOnly": warn_only, "scaleOffset": floor, "nDcentral": central})


_MEMBERS = {
    "resid": "function() resid",
    "fitted": "function() fitted",
    "formula": "function() form",
    "deviance": "function() sum(resid^2)",
    "lhs": "function() lhs",
    "gradient": "function() gradient",
    "getPars": "function() pars[seq_len(length(pars) - length(lin))]",
    "getAllPars": "function() pars",
    "getEnv": "function() env",
    "Rmat": "function() qr.R(qr(gradient))",
    "predict": """function(newdata = list(), qr = FALSE) {
        value <- eval(form[[3L]], as.list(newdata), env)
        if (length(lin)) as.vector(matrix(value, ncol = length(lin)) %*% lin) else value
    }""",
}


def _members(model: Model, state: State) -> Value:
    names = names_of(invoke("unlist", record(model.templates))) or []
    names += [".lin"] if len(state.linear) == 1 else [f".lin{at + 1}" for at in range(len(state.linear))]
    held = {"form": model.formula, "env": model.env, "templates": record(model.templates), "lin": state.linear, "lhs": model.response}
    held |= {"resid": state.residuals, "fitted": state.fitted, "gradient": state.gradient}
    scope = Environment(current().library_env, {name: to_value(value) for name, value in held.items()})
    scope.set("pars", double(np.r_[state.parameters, state.linear], names=names))
    functions = {name: Closure(closure(source).code, scope) for name, source in _MEMBERS.items()}
    return record(functions, ["nlsModel.plinear"] * model.partly_linear + ["nlsModel"])


def _self_starter(formula: Call, home: Environment) -> Value:
    head = formula.args[1].fn if isinstance(formula.args[1], Call) else None
    function = invoke("get0", head.name, home, mode="function") if isinstance(head, Symbol) else None
    return function if inherits(function, "selfStart") else None


def _variables(context: Context, formula: Call, names: list[str], data: Value, lookup: Callable[[str], Value], na_action: Value) -> tuple[dict[str, Value], List]:
    """The data of a model: its frame, and the variables of other lengths that have no place in it."""
    values = {name: lookup(name) for name in names}
    response = [name for name in as_strings(invoke("all.vars", formula.args[0])) if name in values]
    count = row_count(values[response[0]]) if response else max(map(row_count, values.values()), default=0)
    framed: list[Value] = [Symbol(name) for name in names if row_count(values[name]) == count]
    terms = Call(Symbol("~"), [functools.reduce(functools.partial(make_call, "+"), framed or [1.0])], attrs=formula.attrs)
    extras = {"weights": context.expr("weights")} if context.supplied("weights") else None
    frame = make_frame(terms, data, subset=context.expr("subset"), na_action=na_action, extras=extras)
    return values | {name: column for name, column in frame.items() if name in values}, frame


@builtin(
    """nls(formula, data = parent.frame(), start, control = nls.control(),
    algorithm = c("default", "plinear", "port"), trace = FALSE, subset, weights, na.action,
    model = FALSE, lower = -Inf, upper = Inf, ...)"""
)
def nls(
    context: Context,
    given: Value,
    data: Value = None,
    start: Value = None,
    control: Value = None,
    algorithm: Choice = "default",
    trace: bool = False,
    _subset: Ignored = None,
    _weights: Ignored = None,
    na_action: Value = MISSING,
    keep_frame: bool = False,
    _lower: Ignored = None,
    _upper: Ignored = None,
    _dots: Ignored = None,
) -> Value:
    """Fit a formula that is nonlinear in its parameters, starting from the values in `start`.

    > round(coef(nls(mpg ~ a + b / wt, mtcars, start = list(a = 1, b = 10))), 2)
        a     b 
     4.39 45.83 
    """
    if algorithm == "port":
        unsupported('algorithm = "port"; use the default, or optim with method = "L-BFGS-B" for bounds')
    if context.supplied("lower") or context.supplied("upper"):
        warn('upper and lower bounds ignored unless algorithm = "port"')
    if not isinstance(data, List | Environment | None):
        raise RError("'data' must be a list or an environment")
    formula = invoke("as.formula", given, env=context.env)
    formula = Call(formula.fn, [0.0, *formula.args][-2:], attrs=formula.attrs)
    home = attr(formula, ".Environment") or context.env
    scope = data if isinstance(data, Environment) else Environment(home, dict(data.items()) if data else {})
    names, starter = as_strings(invoke("all.vars", formula)), None if start is not None else _self_starter(formula, home)
    if starter is not None:
        matched = invoke("match.call", starter, formula.args[1])
        parameters = [deparse(matched.arg(name)) for name in as_strings(attr(starter, "pnames"))]
    else:
        parameters = [name for name in names if scope.where(name) is None] if start is None else names_of(start) or []
    if not parameters:
        raise RError("no parameters to fit" if start is None else "'start' must be a named list or named numeric vector")
    absent = [name for name in names if name not in parameters and scope.where(name) is None]
    if absent:
        raise RError(f"parameters without starting value in 'data': {', '.join(absent)}")
    variables, frame = _variables(context, formula, [name for name in names if name not in parameters], data, scope.lookup, na_action)
    if starter is not None:
        start = invoke("getInitial", formula, record(variables))
    elif start is None:
        quoted = ", ".join(f"\u2018{name}\u2019" for name in parameters)
        warn(f"No starting values specified for some parameters.\nInitializing {quoted} to '1.'.\nConsider specifying 'start' or using a selfStart model")
        start = double(np.ones(len(parameters)), names=parameters)
    settings = invoke("do.call", "nls.control", coerce(control, List))
    weights = frame.get("(weights)") and as_doubles(frame.get("(weights)"))
    if weights is not None and not (weights >= 0).all():
        raise RError("missing or negative weights not allowed")
    templates = dict(coerce(start, List).items())
    model = Model(formula, Environment(home, variables), templates, weights, algorithm == "plinear", as_flag(settings.get("nDcentral")))
    state = model.at(np.concatenate([as_doubles(value) for value in templates.values()]))
    if state.qr.rank < len(state.parameters):
        raise RError("singular gradient matrix at initial parameter estimates")
    state, outcome = gauss_newton(model, state, settings, trace)
    call = context.matched_call()
    arguments = dict(zip(call.names, call.args, strict=True)) | {"formula": formula, "algorithm": algorithm, "control": settings, "trace": trace}
    classes, predictors = attr(attr(frame, "terms"), "dataClasses"), as_strings(invoke("all.vars", formula.args[1]))
    fields = {
        "m": _members(model, state),
        "convInfo": outcome,
        "data": context.expr("data") or make_call("parent.frame"),
        "call": Call(call.fn, list(arguments.values()), list(arguments)),
        "na.action": attr(frame, "na.action"),
        "dataClasses": extract(classes, [logical([name in predictors for name in names_of(classes) or ()])]),
        "model": frame if keep_frame else None,
        "weights": weights,
        "control": settings,
    }
    return record({name: value for name, value in fields.items() if value is not None}, "nls")
