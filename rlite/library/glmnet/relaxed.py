"""The relaxed lasso: blends of a path with the unpenalised fits of the variables that it chooses."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.library.glmnet.fitting import most_relaxed
from rlite.library.glmnet.prediction import write_call
from rlite.library.Matrix.storage import is_sparse, plain, sparse
from rlite.numerics.elastic_net import Path, interpolate
from rlite.toolkit.fields import with_fields
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    attrs_of,
    data_frame,
    double,
    integer,
    is_character,
    is_numeric,
    is_object,
    make_list,
    match_choice,
    matrix,
    old_class,
    record,
    shaped,
    with_class,
)

_LEAST_GAMMA = 1e-5  # keeps a trace of the path, as glmnet does


def checked_gammas(gammas: Value) -> list[float]:
    values = np.unique(as_doubles(gammas))
    if not len(values) or not ((values >= 0) & (values <= 1)).all():
        raise RError("gamma must be between 0 and 1")
    return values.tolist()


def _mixed(own: Array, free: Array, lambdas: tuple[Array, Array], gamma: float) -> Array:
    share = max(gamma, _LEAST_GAMMA)
    return share * own + (1 - share) * interpolate(lambdas[1], free, lambdas[0])


def blended(path: Path, free: Path, gamma: float) -> Path:
    lambdas = path.lambdas, free.lambdas
    return path._replace(
        intercepts=_mixed(path.intercepts, free.intercepts, lambdas, gamma),
        slopes=_mixed(path.slopes, free.slopes, lambdas, gamma),
    )


def _blended_fit(fit: List, gamma: Value) -> List:
    (share, *others), free = checked_gammas(gamma), fit.get("relaxed")
    if others:
        raise RError("give one value of gamma")
    lambdas = as_doubles(fit.get("lambda")), as_doubles(free.get("lambda"))

    def mix(own: Value, other: Any) -> Any:
        if isinstance(own, List) and not is_object(own):
            return List(list(map(mix, own.data, other.data)), own.attrs)
        if is_sparse(own):
            return sparse(mix(plain(own), plain(other)))
        return own and double(_mixed(shaped(own), shaped(other), lambdas, share), attrs_of(own))

    mixed = {name: mix(fit.get(name), free.get(name)) for name in ("a0", "beta", "dev.ratio")}
    fields = {name: mixed.get(name, value) for name, value in fit.items() if name != "relaxed"}
    return record(fields, old_class(free))


@builtin("predict.relaxed(object, ..., gamma = 1)")
@builtin("coef.relaxed(object, ..., gamma = 1)")
@builtin("plot.relaxed(x, ..., gamma = 1)")
def use_blend(context: Context, fit: List, dots: LazyDots, gamma: Value) -> Value | Invisible:
    """As for the path, blended with the unpenalised fits: `gamma = 0` is those alone."""
    action = context.generic.partition(".")[0]
    result = invoke(action, _blended_fit(fit, gamma), dots)
    return Invisible(result) if action == "plot" else result


@builtin("relax.glmnet(fit, x, ...)", needs="inherits(fit, 'glmnet')")
def relax(fit: List, x: Value, dots: LazyDots) -> Value:
    """Add the unpenalised fits to a path. `...` repeats the arguments that it was fitted with."""
    again = invoke(
        "glmnet::glmnet", x, dots.without("lambda"), relax=True, **{"lambda": fit.get("lambda")}
    )
    return record({**dict(fit.items()), "relaxed": again.get("relaxed")}, old_class(again))


@builtin("bigGlm(x, ...)")
def unpenalised(context: Context, x: Value, dots: LazyDots) -> Value:
    """Fit a generalised linear model with glmnet's algorithm and arguments, but no penalty."""
    most_relaxed(dots)
    fit = invoke("glmnet::glmnet", x, dots, **{"lambda": 0.0})
    beta, call = fit.get("beta"), context.matched_call()
    if is_sparse(beta):
        beta = sparse(invoke("colnames<-", plain(beta), ""))
    call = Call(call.fn, call.args, [name or "y" for name in call.names])
    return with_class(with_fields(fit, beta=beta, call=call), "bigGlm", *old_class(fit))


def best_blend(curves: dict[float, dict[str, Any]], sign: int) -> Value:
    """The penalty and the blend with the least error, and the simplest within one standard error."""
    gammas, first = list(curves), next(iter(curves.values()))
    loss, errors = (
        np.array([each[name] for each in curves.values()]).T for name in ("cvm", "cvsd")
    )
    labels, sizes = [f"g:{as_string(each)}" for each in gammas], first["nzero"]

    def simplest(bound: float) -> tuple[int, int]:
        within = sign * loss <= bound
        step = int(within.any(1).argmax())
        return step, int(np.flatnonzero(within[step])[-1])

    chosen = {
        "min": (best := simplest(least := (sign * loss).min())),
        "1se": simplest(least + errors[best]),
    }
    fields: dict[str, Any] = {
        "statlist": make_list(map(record, curves.values()), names=labels),
        "gamma": double(gammas),
    }
    fields |= {f"lambda.{name}": first["lambda"][step] for name, (step, _) in chosen.items()}
    fields |= {f"gamma.{name}": gammas[at] for name, (_, at) in chosen.items()}
    fields |= {
        f"nzero.{name}": integer([as_integers(sizes)[step]], names=[f"{labels[at]}.s{step}"])
        for name, (step, at) in chosen.items()
    }
    return record(
        fields
        | {"index": matrix(np.array(list(chosen.values())) + 1, list(chosen), ["Lambda", "Gamma"])}
    )


def _choice(fit: List, penalty: Value, gamma: Value, named: bool) -> dict[str, Value]:
    best, rule = fit.get("relaxed"), None
    if is_character(penalty):
        rule = match_choice(penalty, ["lambda.1se", "lambda.min"])
        penalty = double([as_number(best.get(rule))], names=[rule] if named else None)
    if rule and gamma is None:
        gamma = rule.replace("lambda", "gamma")
    if not is_numeric(gamma):
        gamma = best.get(match_choice(gamma, ["gamma.1se", "gamma.min"]))
    return {"s": penalty, "gamma": gamma}


@builtin("predict.cv.relaxed(object, newx, s = 'lambda.1se', gamma = NULL, ...)")
def predict(
    fit: List,
    x: Value = MISSING,
    penalty: Value = "lambda.1se",
    gamma: Value = None,
    dots: LazyDots = LazyDots(),
) -> Value:
    """Predict at the penalty and the blend that cross-validation chose together."""
    given = {} if x is MISSING else {"newx": x}
    return invoke(
        "predict", fit.get("glmnet.fit"), dots, **given, **_choice(fit, penalty, gamma, True)
    )


@builtin("coef.cv.relaxed(object, s = 'lambda.1se', gamma = NULL, ...)")
def coefficients(fit: List, penalty: Value, gamma: Value, dots: LazyDots) -> Value:
    """The coefficients at the penalty and the blend that cross-validation chose together."""
    return invoke("coef", fit.get("glmnet.fit"), dots, **_choice(fit, penalty, gamma, False))


@builtin("print.cv.relaxed(x, digits = max(3, getOption('digits') - 3), ...)")
def print_validation(fit: List, digits: int, _dots: Ignored) -> Invisible:
    """The two chosen pairs of a blend and a penalty, with their errors."""
    write_call(fit)
    current().write(f"Measure: {as_string(fit.get('name'))} \n\n")
    best = fit.get("relaxed")
    steps, blends = shaped(best.get("index")).T.copy()

    def picked(name: str) -> Array:
        table = np.array([as_doubles(each.get(name)) for each in best.get("statlist").data])
        return table[blends - 1, steps - 1]

    columns = [
        ("Gamma", as_doubles(best.get("gamma"))[blends - 1]), ("Index", blends),
        ("Lambda", picked("lambda")), ("Index", steps),
        ("Measure", picked("cvm")), ("SE", picked("cvsd")), ("Nonzero", picked("nzero")),
    ]  # fmt: skip
    return Invisible(
        invoke("print", data_frame(columns, ["min", "1se"], ("anova", "data.frame")), digits=digits)
    )
