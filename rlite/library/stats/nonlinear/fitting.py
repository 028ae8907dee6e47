"""`nls`: from a formula and data to a fit."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Promise,
    builtin,
    closure,
    current,
    invoke,
)
from rlite.library.stats.models.frames import make_frame
from rlite.library.stats.nonlinear.bounded import bounds_of, within_bounds
from rlite.library.stats.nonlinear.gauss_newton import Model, State, gauss_newton
from rlite.syntax import deparse
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    Call,
    Closure,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_strings,
    attr,
    coerce,
    double,
    extract,
    inherits,
    logical,
    make_call,
    names_of,
    record,
    row_count,
    to_value,
    warn,
)


@builtin(
    """nls.control(maxiter = 50, tol = 1e-05, minFactor = 1/1024, printEval = FALSE,
    warnOnly = FALSE, scaleOffset = 0, nDcentral = FALSE)"""
)
def nls_control(
    most: Value,
    tolerance: Value,
    least: Value = 1 / 1024,
    shown: bool = False,
    warn_only: bool = False,
    floor: float = 0.0,
    central: bool = False,
) -> List:
    """The settings of `nls`."""
    fields = {"maxiter": most, "tol": tolerance, "minFactor": least, "printEval": shown}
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
    bare = {name: as_doubles(template) for name, template in model.templates.items()}
    names = names_of(invoke("unlist", record(bare))) or []
    names += [".lin"] if len(state.linear) == 1 else numbered(len(state.linear), ".lin")
    held = {
        "form": model.formula,
        "env": model.env,
        "templates": record(model.templates),
        "lin": state.linear,
        "lhs": model.response,
    }
    held |= {"resid": state.residuals, "fitted": state.fitted, "gradient": state.gradient}
    scope = Environment(
        current().library_env, {name: to_value(value) for name, value in held.items()}
    )
    scope.set("pars", double(np.r_[state.parameters, state.linear], names=names))
    functions = {name: Closure(closure(source).code, scope) for name, source in _MEMBERS.items()}
    return record(functions, ["nlsModel.plinear"] * model.partly_linear + ["nlsModel"])


def _self_starter(formula: Call, home: Environment) -> Value:
    head = formula.args[1].fn if isinstance(formula.args[1], Call) else None
    function = (
        invoke("get0", head.name, home, mode="function") if isinstance(head, Symbol) else None
    )
    return function if inherits(function, "selfStart") else None


def _variables(
    context: Context,
    formula: Call,
    names: list[str],
    data: Value,
    lookup: Callable[[str], Value],
    na_action: Value,
) -> tuple[dict[str, Value], List]:
    """The data of a model: its frame, and the variables of other lengths that have no place in it."""
    values = {name: lookup(name) for name in names}
    response = [name for name in as_strings(invoke("all.vars", formula.args[0])) if name in values]
    count = (
        row_count(values[response[0]])
        if response
        else max(map(row_count, values.values()), default=0)
    )
    framed: list[Value] = [Symbol(name) for name in names if row_count(values[name]) == count]
    terms = Call(
        Symbol("~"),
        [functools.reduce(functools.partial(make_call, "+"), framed or [1.0])],
        attrs=formula.attrs,
    )
    extras = {"weights": context.expr("weights")} if context.supplied("weights") else None
    frame = make_frame(
        terms, data, subset=context.expr("subset"), na_action=na_action, extras=extras
    )
    return values | {name: column for name, column in frame.items() if name in values}, frame


@builtin(
    """nls(formula, data = parent.frame(), start, control = nls.control(),
    algorithm = c("default", "plinear", "port"), trace = FALSE, subset, weights, na.action,
    model = FALSE, lower = -Inf, upper = Inf, ...)""",
    needs="!is.null(formula)",
)
def nls(
    context: Context,
    given: Value,
    data: Value = None,
    start: Value = None,
    control: Value = None,
    algorithm: Choice = "default",
    trace: bool = False,
    _subset: Promise | None = None,
    _weights: Promise | None = None,
    na_action: Value = MISSING,
    keep_frame: bool = False,
    lower: Value = -np.inf,
    upper: Value = np.inf,
    _dots: Ignored = None,
) -> Value:
    """Fit a formula that is nonlinear in its parameters, starting from the values in `start`.

    With `algorithm = "port"`, they stay between `lower` and `upper`.

    > round(coef(nls(mpg ~ a + b / wt, mtcars, start = list(a = 1, b = 10))), 2)
        a     b
     4.39 45.83
    """
    if algorithm != "port" and (context.supplied("lower") or context.supplied("upper")):
        warn('upper and lower bounds ignored unless algorithm = "port"')
    if not isinstance(data, List | Environment | None):
        raise RError("'data' must be a list or an environment")
    formula = invoke("as.formula", given, env=context.env)
    formula = Call(formula.fn, [0.0, *formula.args][-2:], attrs=formula.attrs)
    home = attr(formula, ".Environment") or context.env
    scope = (
        data
        if isinstance(data, Environment)
        else Environment(home, dict(data.items()) if data else {})
    )
    names, starter = (
        as_strings(invoke("all.vars", formula)),
        None if start is not None else _self_starter(formula, home),
    )
    if starter is not None:
        matched = invoke("match.call", starter, formula.args[1])
        parameters = [deparse(matched.arg(name)) for name in as_strings(attr(starter, "pnames"))]
    else:
        parameters = (
            [name for name in names if scope.where(name) is None]
            if start is None
            else names_of(start) or []
        )
    if not parameters:
        raise RError(
            "no parameters to fit"
            if start is None
            else "'start' must be a named list or named numeric vector"
        )
    absent = [name for name in names if name not in parameters and scope.where(name) is None]
    if absent:
        raise RError(f"parameters without starting value in 'data': {', '.join(absent)}")
    variables, frame = _variables(
        context,
        formula,
        [name for name in names if name not in parameters],
        data,
        scope.lookup,
        na_action,
    )
    if starter is not None:
        start = invoke("getInitial", formula, record(variables))
    elif start is None:
        quoted = ", ".join(f"\u2018{name}\u2019" for name in parameters)
        warn(
            f"No starting values specified for some parameters.\nInitializing {quoted} to "
            "'1.'.\nConsider specifying 'start' or using a selfStart model"
        )
        start = double(np.ones(len(parameters)), names=parameters)
    chosen = dict(coerce(control, List).items())
    if algorithm == "port" and "iter.max" in chosen:
        chosen["maxiter"] = chosen.pop("iter.max")
    settings = invoke("do.call", "nls.control", record(chosen))
    weights = frame.get("(weights)") and as_doubles(frame.get("(weights)"))
    if weights is not None and not (weights >= 0).all():
        raise RError("missing or negative weights not allowed")
    templates = dict(coerce(start, List).items())
    model = Model(
        formula,
        Environment(home, variables),
        templates,
        weights,
        algorithm == "plinear",
        as_flag(settings.get("nDcentral")),
    )
    state = model.at(np.concatenate([as_doubles(value) for value in templates.values()]))
    if state.qr.rank < len(state.parameters):
        raise RError("singular gradient matrix at initial parameter estimates")
    limits = {"lower": lower, "upper": upper} if algorithm == "port" else {}
    if limits:
        bounds = bounds_of(lower, upper, len(state.parameters))
        state, outcome = within_bounds(model, state, bounds, settings, trace)
    else:
        state, outcome = gauss_newton(model, state, settings, trace)
    call = context.matched_call()
    arguments: dict[Any, Any] = dict(zip(call.names, call.args, strict=True)) | {
        "formula": formula,
        "algorithm": algorithm,
        **limits,
        "control": settings,
        "trace": trace,
    }
    classes, predictors = (
        attr(attr(frame, "terms"), "dataClasses"),
        as_strings(invoke("all.vars", formula.args[1])),
    )
    fields = {
        "m": _members(model, state),
        "convInfo": outcome,
        "data": context.expr("data") or make_call("parent.frame"),
        "call": Call(call.fn, list(arguments.values()), list(arguments)),
        "convergence": int(not as_flag(outcome.get("isConv"))) if limits else None,
        "message": outcome.get("stopMessage") if limits else None,
        "na.action": attr(frame, "na.action"),
        "dataClasses": extract(
            classes, [logical([name in predictors for name in names_of(classes) or ()])]
        ),
        "model": frame if keep_frame else None,
        "weights": weights,
        "control": settings,
    }
    if limits:
        fields = {name: fields[name] for name in ("m", "data", "call")} | fields
    return record(without_nulls(fields), "nls")
