"""Models that find their own starting values."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    builtin,
    closure,
    current,
    evaluate,
    invoke,
    provides,
    variable,
)
from rlite.engine.calling import parse_cached
from rlite.library.stats.nonlinear.fitting import nls_control
from rlite.library.stats.nonlinear.gauss_newton import Model, gauss_newton
from rlite.syntax import deparse, parse_one
from rlite.values import (
    Array,
    Call,
    Double,
    Environment,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
    double,
    inherits,
    is_character,
    length,
    make_call,
    matrix,
    record,
    shaped,
    with_attr,
    with_class,
)


@builtin("selfStart(model, initial, parameters, template)")
def self_start(
    model: Value, initial: Function, parameters: Value = None, template: Value = None
) -> Value:
    """Attach to a model the function `initial(mCall, data, LHS, ...)` that gives its starting values."""
    if inherits(model, "formula"):
        inputs = [
            name
            for name in as_strings(invoke("all.vars", model))
            if name not in as_strings(parameters)
        ]
        model = invoke(
            "deriv", model, parameters, template or character(inputs + as_strings(parameters))
        )
    return with_class(
        with_attr(with_attr(model, "initial", initial), "pnames", parameters), "selfStart"
    )


@builtin("getInitial(object, data, ...)", dispatch=True)
def get_initial(context: Context, formula: Call, data: Value, _dots: Ignored) -> Value:
    """The starting values that a self-starting model finds in the data."""
    call = formula.args[-1]
    model = (
        evaluate(call.fn, attr(formula, ".Environment") or context.env)
        if isinstance(call, Call)
        else None
    )
    if not inherits(model, "selfStart"):
        raise RError("no 'getInitial' method found for \"function\" objects")
    matched = invoke("as.list", invoke("match.call", model, call))
    return invoke(
        attr(model, "initial"),
        mCall=matched,
        data=data,
        LHS=formula.args[0] if len(formula.args) > 1 else None,
    )


def _averaged(x: Array, y: Array) -> tuple[Array, Array]:
    known = ~np.isnan(x + y)
    places, group = np.unique(x[known], return_inverse=True)
    return places, np.bincount(group, y[known]) / np.bincount(group)


def _column(context: Context, value: Value, data: Value) -> Array:
    value = Symbol(as_string(value)) if is_character(value) and length(value) == 1 else value
    return as_doubles(invoke("eval", value, data, context.env))


@builtin("sortedXyData(x, y, data)", needs="length(x) == length(y)")
def sorted_xy_data(context: Context, x: Value, y: Value, data: Value = None) -> Value:
    """The distinct values of `x` in order, with the mean of `y` at each."""
    places, means = _averaged(_column(context, x, data), _column(context, y, data))
    return data_frame({"x": places, "y": means}, classes=("sortedXyData", "data.frame"))


@builtin("NLSstLfAsymptote(xy)", needs="inherits(xy, 'sortedXyData')")
@builtin("NLSstRtAsymptote(xy)", needs="inherits(xy, 'sortedXyData')")
def asymptote(context: Context, points: List) -> float:
    """A guess at the level that a curve approaches on the left (Lf) or on the right (Rt)."""
    return _asymptote(as_doubles(points.get("y")), 0 if "Lf" in context.generic else -1)


def _asymptote(y: Array, end: int) -> float:
    is_low = y[end] - y.min() <= y.max() - y[end]
    return y.min() - np.ptp(y) / 8 if is_low else y.max() + np.ptp(y) / 8


@builtin("NLSstClosestX(xy, yval)", needs="inherits(xy, 'sortedXyData')")
def closest_x(points: List, level: float) -> float:
    """Where the curve has the value `yval`, between the nearest points below and above it."""
    x, gaps = as_doubles(points.get("x")), as_doubles(points.get("y")) - level
    sides = [np.flatnonzero(side) for side in (gaps <= 0, gaps > 0) if side.any()]
    nearest = [side[np.abs(gaps[side]).argmin()] for side in sides]
    return float(np.interp(0, gaps[nearest], x[nearest]))


@builtin("NLSstAsymptotic(xy)", needs="inherits(xy, 'sortedXyData')")
def asymptotic(context: Context, points: List) -> Value:
    """The estimates of b0 + b1 (1 - exp(-exp(lrc) x))."""
    call = record({name: Symbol("x") for name in _FAMILIES["SSasymp"].arguments.split()})
    top, start, rate = as_doubles(starting_values(context, "SSasymp", call, points, "y"))
    return double([start, top - start, rate], names=["b0", "b1", "lrc"])


def _logistic_guess(x: Array, y: Array) -> list[Array]:
    share = (y - y.min() + 0.05 * np.ptp(y)) / (1.1 * np.ptp(y))
    return [np.polyfit(np.log(share / (1 - share)), x, 1)[::-1]]


def _log_scale_guess(x: Array, y: Array) -> list[Array]:
    middle, scale = _logistic_guess(x, y)[0]
    return [np.r_[middle, np.log(abs(scale))]]


def _decay_guess(x: Array, y: Array) -> list[Array]:
    return [np.log(-np.polyfit(x, np.log(np.abs(y - _asymptote(y, -1))), 1)[:1])]


def _origin_guess(x: Array, y: Array) -> list[Array]:
    return [np.log(np.abs([np.nanmean(np.log(1 - y / _asymptote(y, -1)) / x)]))]


def _weibull_guess(x: Array, y: Array) -> list[Array]:
    right, left = _asymptote(y, -1), _asymptote(y, 0)
    rest = np.log(-np.log((right - y) / (right - left)))
    return [np.polyfit(np.log(x[x > 0]), rest[x > 0], 1)[::-1]]


def _reciprocal_guess(x: Array, y: Array) -> list[Array]:
    used = x * y != 0
    slope, level = np.polyfit(1 / x[used], 1 / y[used], 1)
    return [np.array([abs(slope / level)])]


def _rates(x: Array, _y: Array) -> list[Array]:
    """Logs of rates, from far slower to far faster than the span of the data."""
    return list(np.linspace(-3, 5, 17)[:, None] - math.log(np.ptp(x)))


def _rate_pairs(x: Array, y: Array) -> list[Array]:
    return [np.r_[fast, slow] for slow, fast in itertools.combinations(_rates(x, y), 2)]


def _gompertz_guess(x: Array, y: Array) -> list[Array]:
    _, rise, rate = as_doubles(invoke("NLSstAsymptotic", invoke("sortedXyData", x, np.log(y))))
    return [np.r_[rise, np.exp(-np.exp(rate))]]


def _gompertz_guesses(x: Array, y: Array) -> list[Array]:
    lines = (
        np.polyfit(x[y > 0], np.log(np.log(y.max() * excess / y[y > 0])), 1)
        for excess in (1.01, 1.1, 1.5, 3)
    )
    return [np.exp(line[::-1]) for line in lines]


def _weibull_guesses(x: Array, y: Array) -> list[Array]:
    return [
        np.r_[power * rate, power] for power in (0.5, 1.0, 2.0, 4.0, 8.0) for rate in _rates(x, y)
    ]


class _Family(NamedTuple):
    arguments: str
    model: str
    searched: str  # the parameters that enter nonlinearly
    columns: str  # what the others, `.lin`, multiply
    guesses: Callable[[Array, Array], list[Array]]
    parameters: str  # from the searched ones and `.lin`
    usual: Callable[[Array, Array], list[Array]] | None = None  # Pinheiro and Bates's, tried first
    inputs: int = 1  # the last of them is `x`, and one before it `dose`

    @property
    def names(self) -> list[str]:
        return self.arguments.split()[self.inputs :]


# fmt: off
_FAMILIES = {
    "SSlogis": _Family("input Asym xmid scal", "Asym / (1 + exp((xmid - input) / scal))",
        "xmid scal",
        "1 / (1 + exp((xmid - x) / scal))", _logistic_guess, "c(.lin, xmid, scal)"),
    "SSfpl": _Family("input A B xmid scal", "A + (B - A) / (1 + exp((xmid - input) / scal))",
        "xmid lscal",
        "cbind(1, 1 / (1 + exp((xmid - x) / exp(lscal))))", _log_scale_guess,
        "c(cumsum(.lin), xmid, exp(lscal))"),
    "SSmicmen": _Family("input Vm K", "Vm * input / (K + input)", "K", "x / (K + x)",
        _reciprocal_guess, "c(.lin, K)"),
    "SSasymp": _Family("input Asym R0 lrc", "Asym + (R0 - Asym) * exp(-exp(lrc) * input)", "lrc",
        "cbind(1 - exp(-exp(lrc) * x), exp(-exp(lrc) * x))", _rates, "c(.lin, lrc)", _decay_guess),
    "SSasympOff": _Family("input Asym lrc c0", "Asym * (1 - exp(-exp(lrc) * (input - c0)))", "lrc",
        "cbind(1, exp(-exp(lrc) * x))", _rates, "c(.lin[1], lrc, exp(-lrc) * log(-.lin[2] / .lin[1]))",
        _decay_guess),
    "SSasympOrig": _Family("input Asym lrc", "Asym * (1 - exp(-exp(lrc) * input))", "lrc",
        "1 - exp(-exp(lrc) * x)", _rates, "c(.lin, lrc)", _origin_guess),
    "SSbiexp": _Family("input A1 lrc1 A2 lrc2", "A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input)",
        "fast slow",
        "cbind(exp(-exp(fast) * x), exp(-exp(slow) * x))", _rate_pairs, "c(.lin[1], fast, .lin[2], slow)"),
    "SSfol": _Family("Dose input lKe lKa lCl",
        "Dose * exp(lKe + lKa - lCl) * (exp(-exp(lKe) * input) - exp(-exp(lKa) * input)) /"
        "(exp(lKa) - exp(lKe))",
        "fast slow", "dose * (exp(-exp(slow) * x) - exp(-exp(fast) * x)) / (exp(fast) - exp(slow))",
        _rate_pairs, "c(slow, fast, slow + fast - log(.lin))", inputs=2),
    "SSgompertz": _Family("x Asym b2 b3", "Asym * exp(-b2 * b3^x)", "b2 b3",
        "exp(-b2 * b3^x)", _gompertz_guesses, "c(.lin, b2, b3)", _gompertz_guess),
    "SSweibull": _Family("x Asym Drop lrc pwr", "Asym - Drop * exp(-exp(lrc) * x^pwr)",
        "lrc pwr",
        "cbind(1, -exp(-exp(lrc) * x^pwr))", _weibull_guesses, "c(.lin, lrc, pwr)", _weibull_guess),
}
# fmt: on


@builtin(".selfStartValues(family, mCall, data, LHS)")
def starting_values(context: Context, name: str, call: List, data: Value, response: Value) -> Value:
    """Fit the mean response at each input, solving for the linear parameters at every step."""
    family = _FAMILIES[name]
    inputs = [
        _column(context, call.get(each), data) for each in family.arguments.split()[: family.inputs]
    ]
    x, y, parameters = inputs[-1], _column(context, response, data), family.names
    x, y = _averaged(x, y) if family.inputs == 1 else (x, y)
    if len(x) <= len(parameters):
        raise RError(f"too few distinct input values to fit the '{name}' model")
    env = Environment(
        current().library_env, {"x": Double(x), "y": Double(y), "dose": Double(inputs[0])}
    )
    model = Model(
        make_call("~", Symbol("y"), parse_cached(family.columns)),
        env,
        dict.fromkeys(family.searched.split(), 0.0),
        None,
        True,
    )
    control = nls_control(50, 1e-5, floor=1e-7 * np.abs(y).max())  # data may have no noise

    def search(guesses: Callable[[Array, Array], list[Array]]) -> None:
        best = min(map(model.at, guesses(x, y)), key=lambda state: state.deviance)
        env.set(".lin", Double(gauss_newton(model, best, control)[0].linear))

    try:
        search(family.usual or family.guesses)
    except (RError, np.linalg.LinAlgError):
        search(family.guesses)
    return double(
        as_doubles(evaluate(parse_one(family.parameters), env)),
        names=[deparse(call.get(each)) for each in parameters],
    )


@builtin(".selfStartModel(code, call, frame, parameters)")
def model_value(code: Value, call: Call, frame: Environment, parameters: Value) -> Value:
    """A model's value. It has a gradient only where every parameter was given as a name."""
    value, given = evaluate(code, frame), [call.arg(name) for name in as_strings(parameters)]
    if not all(isinstance(each, Symbol) for each in given):
        return with_attr(value, "gradient", None)
    return with_attr(
        value, "gradient", matrix(shaped(attr(value, "gradient")), None, list(map(deparse, given)))
    )


def _self_starting(name: str) -> Value:
    arguments = _FAMILIES[name].arguments.split()
    parameters = character(_FAMILIES[name].names)
    code = invoke("deriv", parse_cached(_FAMILIES[name].model), parameters).data[0]
    source = (
        f"function({', '.join(arguments)}) .selfStartModel(.code, match.call(), environment(), "
        ".parameters)"
    )
    initial = closure(
        "function(mCall, data, LHS, ...) .selfStartValues(family, mCall, data, LHS)", family=name
    )
    return self_start(closure(source, _code=code, _parameters=parameters), initial, parameters)


provides("SSlogis SSfpl SSmicmen SSasymp SSasympOff SSasympOrig SSbiexp SSfol SSgompertz SSweibull")
for _name in _FAMILIES:
    variable(_name)(functools.partial(_self_starting, _name))
