"""The samples of a test, from vectors, lists and formulas."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Context,
    LazyDots,
    Promise,
    apply_function,
    builtin,
    current,
    evaluate,
    invoke,
    labelled,
)
from rlite.engine.core.promises import as_promise
from rlite.engine.core.signals import missing_argument
from rlite.library.stats.inference.htest import data_name
from rlite.toolkit.fields import with_fields
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Call,
    Double,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    coerce,
    identical,
    inherits,
    is_call_to,
    is_logical,
    is_matrix,
    is_numeric,
    length,
    levels_of,
    names_of,
    partial_match,
    shaped,
    warn,
    with_class,
)


def numeric(x: Value, name: str) -> Array:
    if type(x) is not Double and not is_numeric(x):
        raise RError(f"'{name}' must be numeric")
    return as_doubles(x)


def finite(x: Array) -> Array:
    return x[np.isfinite(x)]


def complete_pairs(x: Array, y: Array) -> tuple[Array, Array]:
    if len(x) != len(y):
        raise RError("'x' and 'y' must have the same length")
    complete = (x == x) & (y == y)
    return x[complete], y[complete]


def as_groups(g: Value) -> tuple[Array, list[str]]:
    """Codes from zero, with -1 for NA, and the levels that occur."""
    factor = invoke("factor", g)
    codes = as_integers(factor)
    return np.where(codes == NA_INT, 0, codes) - 1, levels_of(factor)


def split_by(x: Array, codes: Array, count: int) -> list[Array]:
    return [x[codes == code] for code in range(count)]


def grouped_samples(context: Context, x: Value, g: Value) -> tuple[list[Array], Value]:
    """The samples of a k-sample test, without NAs, and the name of the data."""
    if isinstance(x, List):
        if len(x) < 2:
            raise RError("'x' must be a list with at least 2 elements")
        if g is not MISSING:
            warn("'x' is a list, so ignoring argument 'g'")
        samples = [sample[sample == sample] for sample in map(as_doubles, x.data)]
        if not all(map(len, samples)):
            raise RError("all groups must contain data")
        return samples, data_name(context, "x")
    if g is MISSING:
        raise missing_argument("g")
    if length(x) != length(g):
        raise RError("'x' and 'g' must have the same length")
    data = as_doubles(x if is_numeric(x) or is_logical(x) else invoke("xtfrm", x))
    codes, levels = as_groups(g)
    samples = [s for s in split_by(data, np.where(data == data, codes, -1), len(levels)) if len(s)]
    if len(samples) < 2:
        raise RError("all observations are in the same group")
    return samples, data_name(context, "x", "g")


def _formula_data(given: Promise) -> Value:
    """GNU R evaluates `data` twice, and tests the second result. That shows only if it is random."""
    env, workspace = given.env, current().global_env
    may_draw = env is not None and isinstance(given.expr, Call)
    seed = workspace.get(".Random.seed") if may_draw else None
    data = given.force()
    if is_matrix(data):
        return invoke("as.data.frame", data)
    if may_draw and not identical(seed, workspace.get(".Random.seed")):
        return evaluate(given.expr, env or workspace)
    return data


def formula_frame(context: Context, formula: Value) -> List:
    """The model frame from a formula method's `data`, `subset` and `na.action`."""
    positions = context.match.positions
    args = {"formula": labelled(formula, context.expr("formula"))}
    for name in filter(context.supplied, ("data", "subset", "na.action")):
        args[name] = as_promise(context.args[positions[name]], context.call, positions[name])
    if "data" in args:
        args["data"] = labelled(_formula_data(args["data"]), context.expr("data"))
    return apply_function("model.frame", list(args.values()), list(args), env=context.env)


def response_frame(context: Context, formula: Value) -> List:
    """The frame of a two-sided formula."""
    if not isinstance(formula, Call) or len(formula.args) != 2:
        raise RError("'formula' missing or incorrect")
    return formula_frame(context, formula)


def frame_name(frame: List, joint: str = " by ") -> str:
    return joint.join(names_of(frame) or ())


def two_sample_test(test: str, frame: List, dots: LazyDots) -> tuple[List, list[str]]:
    """Run `test` on the two groups of a frame; also gives their levels."""
    if len(frame) != 2:
        raise RError("'formula' missing or incorrect")
    codes, levels = as_groups(frame.data[1])
    if len(levels) != 2:
        raise RError("grouping factor must have exactly 2 levels")
    x, y = (invoke("[", frame.data[0], codes == code) for code in (0, 1))
    return with_fields(invoke(test, x, y, dots), data_name=frame_name(frame)), levels


def location_test(test: str, frame: List, dots: LazyDots) -> tuple[List, list[str]]:
    """As `two_sample_test`, but `y ~ 1` is one sample and `Pair(x, y) ~ 1` a paired one."""
    if len(frame) != 1:
        if any(name and partial_match(name, ["paired"]) == 0 for name in dots.names):
            raise RError("cannot use 'paired' in formula method")
        return two_sample_test(test, frame, dots)
    response = frame.data[0]
    if inherits(response, "Pair"):
        x, y = shaped(coerce(response, Double)).T
        result = invoke(test, x, y, dots, paired=True)
    else:
        result = invoke(test, response, dots)
    return with_fields(result, data_name=frame_name(frame)), []


def k_sample_test(test: str, frame: List) -> List:
    if len(frame) != 2:
        raise RError("'formula' should be of the form response ~ group")
    return with_fields(invoke(test, *frame.data), data_name=frame_name(frame))


def block_test(test: str, context: Context, formula: Value) -> List:
    """Run `test` on `response ~ groups | blocks`."""
    if not isinstance(formula, Call) or not is_call_to(right := formula.args[-1], "|"):
        raise RError("incorrect specification for 'formula'")
    summed = Call(Symbol("+"), right.args)  # type: ignore[union-attr]
    frame = response_frame(
        context, Call(formula.fn, (formula.args[0], summed), None, formula.attrs)
    )
    return with_fields(invoke(test, *frame.data[:3]), data_name=frame_name(frame, " and "))


@builtin("Pair(x, y)")
def pair(x: Value, y: Value) -> Value:
    """Two paired samples, as the response in `t.test(Pair(x, y) ~ 1)`."""
    return with_class(invoke("cbind", x=x, y=y), "Pair")
