"""Contrasts: how the levels of a factor become columns of a design."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    current,
    invoke,
    match_function,
)
from rlite.library.stats.models.polynomials import orthogonal_powers
from rlite.numerics.householder import decompose
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    Array,
    Environment,
    Function,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_strings,
    attr,
    dimnames_of,
    inherits,
    is_character,
    is_factor,
    is_logical,
    is_numeric,
    length,
    levels_of,
    make_factor,
    matrix,
    option,
    row_count,
    with_attr,
)

_SHORT_NAMES = ("poly", "helmert", "sum", "treatment", "SAS")


def _level_names(n: Value) -> list[str]:
    if is_numeric(n) and length(n) == 1:
        return numbered(as_int(n))
    return as_strings(n)


def _checked_levels(n: Value) -> list[str]:
    levels = _level_names(n)
    if len(levels) < 2:
        raise RError("not enough degrees of freedom to define contrasts")
    return levels


def _indicators(levels: list[str]) -> Value:
    return matrix(np.eye(len(levels)), levels, levels)


@builtin("contr.treatment(n, base = 1, contrasts = TRUE, sparse = FALSE)")
def contr_treatment(n: Value, base: int, contrasts: bool, _sparse: Unsupported = None) -> Value:
    """Compare each level with the level `base`. `n` is the levels, or their number.

    > contr.treatment(3)
      2 3
    1 0 0
    2 1 0
    3 0 1
    """
    levels = _checked_levels(n) if is_numeric(n) else as_strings(n)
    if not contrasts:
        return _indicators(levels)
    if len(levels) < 2:
        raise RError(f"contrasts not defined for {len(levels) - 1} degrees of freedom")
    if not 1 <= base <= len(levels):
        raise RError("baseline group number out of range")
    coding = np.delete(np.eye(len(levels)), base - 1, 0).T
    return matrix(coding, levels, levels[: base - 1] + levels[base:])


@builtin("contr.SAS(n, contrasts = TRUE, sparse = FALSE)")
def contr_sas(n: Value, contrasts: bool, _sparse: Unsupported) -> Value:
    """Compare each level with the last."""
    return contr_treatment(n, len(_level_names(n)), contrasts)


@builtin("contr.sum(n, contrasts = TRUE, sparse = FALSE)")
def contr_sum(n: Value, contrasts: bool, _sparse: Unsupported) -> Value:
    """Code levels so that their effects add up to zero."""
    levels = _checked_levels(n)
    coding = np.eye(len(levels), len(levels) - 1)
    coding[-1] = -1
    return matrix(coding, levels) if contrasts else _indicators(levels)


@builtin("contr.helmert(n, contrasts = TRUE, sparse = FALSE)")
def contr_helmert(n: Value, contrasts: bool, _sparse: Unsupported) -> Value:
    """Compare each level with the mean of those before it."""
    levels = _checked_levels(n)
    size = len(levels)
    coding = np.diag(np.arange(size, dtype=float)) - np.triu(np.ones((size, size)), 1)
    return matrix(coding[:, 1:], levels) if contrasts else _indicators(levels)


@builtin("contr.poly(n, scores = 1:n, contrasts = TRUE, sparse = FALSE)")
def contr_poly(
    n: Value, scores: Value = MISSING, contrasts: bool = True, _sparse: Unsupported = None
) -> Value:
    """Code ordered levels by orthogonal polynomials: linear, quadratic, cubic and so on."""
    size = len(_level_names(n))
    if size < 2:
        raise RError(f"contrasts not defined for {size - 1} degrees of freedom")
    if size > 95:
        raise RError(
            "orthogonal polynomials cannot be represented accurately enough "
            f"for {size - 1} degrees of freedom"
        )
    points = np.arange(1.0, size + 1) if scores is MISSING else as_doubles(scores)
    if len(points) != size:
        raise RError("'scores' argument is of the wrong length")
    if len(np.unique(points)) < size:
        raise RError("'scores' must all be different numbers")
    basis = _orthonormal_powers(tuple(points))
    names = [f"^{power}" for power in range(size)]
    if contrasts:
        return matrix(basis[:, 1:], None, [".L", ".Q", ".C", *names[4:]][: size - 1])
    return matrix(np.column_stack([np.ones(size), basis[:, 1:]]), None, names)


@functools.lru_cache(32)
def _orthonormal_powers(points: tuple[float, ...]) -> Array:
    basis, squares, _ = orthogonal_powers(np.array(points) - np.mean(points), len(points) - 1)
    return basis / np.sqrt(squares)


def logical_as_factor(x: Value) -> Any:
    codes = as_integers(x)
    return make_factor(np.where(codes < 0, codes, codes + 1), ["FALSE", "TRUE"])


def default_contrast(factor: Value) -> str:
    """The name that `options(contrasts)` gives for this kind of factor."""
    return as_strings(option("contrasts"))[inherits(factor, "ordered")]


def contrast_matrix(factor: Value, env: Environment) -> Value:
    chosen = attr(factor, "contrasts") or default_contrast(factor)
    if not is_character(chosen):
        return chosen
    return invoke(match_function(chosen, env), attr(factor, "levels"), contrasts=True)


@builtin("contrasts(x, contrasts = TRUE, sparse = FALSE)")
def contrasts_of(context: Context, x: Value, contrasts: bool, _sparse: Unsupported) -> Value:
    """Show the columns that a factor's levels get in a model.

    > contrasts(factor(c("no", "yes")))
        yes
    no    0
    yes   1
    """
    x = logical_as_factor(x) if is_logical(x) else x
    if not is_factor(x):
        raise RError("contrasts apply only to factors")
    return contrast_matrix(x, context.env) if contrasts else _indicators(levels_of(x))


def _completed(given: Array, names: list[str] | None, count: int) -> tuple[Array, Any]:
    """Fill up with contrasts that are orthogonal to the given ones."""
    size, have = given.shape
    reflections = decompose(np.column_stack([np.ones(size), given]), 1e-7)
    if reflections.rank != have + 1:
        raise RError("singular contrast matrix")
    others = reflections.rotate_back(np.eye(size))[:, have + 1 : count + 1]
    return np.column_stack([given, others]), names and names + [""] * others.shape[1]


@builtin("`contrasts<-`(x, how.many = NULL, value)")
def set_contrasts(x: Value, how_many: int | None, value: Value) -> Any:
    """Choose a factor's contrasts: a matrix, a function such as `contr.sum`, or its name."""
    x = logical_as_factor(x) if is_logical(x) else x
    if not is_factor(x):
        raise RError("contrasts apply only to factors")
    levels = levels_of(x)
    if len(levels) < 2:
        raise RError("contrasts can be applied only to factors with 2 or more levels")
    if isinstance(value, Function):
        value = invoke(value, attr(x, "levels"))
    if value is None or is_character(value):
        return with_attr(x, "contrasts", value)
    if not is_numeric(value):
        raise RError("numeric contrasts or contrast name expected")
    if row_count(value) != len(levels):
        raise RError("wrong number of contrast matrix rows")
    coding = as_doubles(value).reshape((len(levels), -1), order="F")
    labels = dimnames_of(value)[1:]
    names = as_strings(labels[0]) if labels and labels[0] else None
    count = len(levels) - 1 if how_many is None else how_many
    if coding.shape[1] < count:
        coding, names = _completed(coding, names, count)
    return with_attr(x, "contrasts", matrix(coding[:, :count], levels, names and names[:count]))


@builtin("C(object, contr, how.many, ...)")
def with_contrasts(
    x: Value,
    contrast: Promise | None = None,
    how_many: int | None = None,
    dots: LazyDots = LazyDots(),
) -> Value:
    """Set a factor's contrasts inside a formula, as in `y ~ C(group, sum)`."""
    if not is_factor(x):
        raise RError("object not interpretable as a factor")
    chosen: Value
    if contrast is None:
        chosen = default_contrast(x)
    elif isinstance(contrast.expr, Symbol) and contrast.expr.name in _SHORT_NAMES:
        chosen = f"contr.{contrast.expr.name}"
    else:
        chosen = contrast.force()
    if how_many is not None or len(dots) or isinstance(chosen, Function):
        if is_character(chosen):
            chosen = match_function(chosen, current().innermost_env)
        if isinstance(chosen, Function):
            chosen = invoke(chosen, attr(x, "levels"), dots)
    return set_contrasts(x, how_many, chosen)
