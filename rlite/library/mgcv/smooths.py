"""Smooth terms: from `s()`, `te()` and `ti()` to columns and penalties.

A built smooth is a plain list, so that a fit can be saved. It predicts from its margins' knots.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from rlite.engine import Context, LazyDots, Promise, Unsupported, builtin, closure, invoke
from rlite.numerics.smoothing import bases
from rlite.numerics.smoothing.b_splines import design
from rlite.syntax import deparse
from rlite.toolkit.fields import numbers, with_fields, without_nulls
from rlite.values import (
    NA,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    inherits,
    is_factor,
    is_numeric,
    length,
    make_list,
    matrix,
    record,
    row_count,
    shaped,
    unsupported,
    warn,
)

_MOST_KNOTS, _BLOCK = 2000, 500
_SEEDED_SAMPLE = """function(n, size) {
    if (!exists(".Random.seed", globalenv())) runif(1)
    seed <- get(".Random.seed", globalenv())
    on.exit(assign(".Random.seed", seed, globalenv()))
    set.seed(1, "default", "default")
    sample(n, size)
}"""


def _specification(kind: str, dots: LazyDots, by: Value, **fields: Value) -> Value:
    terms = [deparse(each) for each in dots.exprs]
    if not terms or len(set(terms)) < len(terms):
        raise RError("a smooth needs one or more different variables")
    named = {
        "term": character(terms),
        "label": f"{kind}({','.join(terms)})",
        "kind": kind,
        "by": "NA" if by is None else deparse(by),
    }
    return record(named | fields, "smooth.spec")


@builtin(
    's(..., k = -1, fx = FALSE, bs = "tp", m = NA, by = NA, xt = NULL, id = NULL, sp = NULL, pc = NULL)'
)
def smooth_term(
    context: Context,
    dots: LazyDots,
    k: int,
    fixed: bool,
    basis: str,
    order: Value,
    _by: Promise,
    _extra: Unsupported,
    _id: Unsupported,
    sp: Value,
    _point: Unsupported,
) -> Value:
    """Mark a smooth of `k` basis functions, unpenalised if `fx`, and multiplied or split `by` a variable.

    `bs` is "tp" (thin plate), "cr" (cubic), "cc" (cyclic cubic), "ps" (P-spline),
    "ts" (thin plate that can shrink to nothing) or "re" (random effect).
    """
    return _specification("s", dots, context.expr("by"), k=k, fixed=fixed, bs=basis, m=order, sp=sp)


@builtin('te(..., k = NA, bs = "cr", d = NA, by = NA, fx = FALSE, sp = NULL)')
def tensor_term(
    context: Context,
    dots: LazyDots,
    k: Value,
    basis: Value,
    _d: Unsupported,
    _by: Promise,
    fixed: bool,
    sp: Value,
) -> Value:
    """Mark a tensor-product smooth, which has a smoothing parameter for each variable."""
    return _specification("te", dots, context.expr("by"), k=k, fixed=fixed, bs=basis, m=NA, sp=sp)


@builtin('ti(..., k = NA, bs = "cr", d = NA, by = NA, fx = FALSE, sp = NULL)')
def interaction_term(
    context: Context,
    dots: LazyDots,
    k: Value,
    basis: Value,
    _d: Unsupported,
    _by: Promise,
    fixed: bool,
    sp: Value,
) -> Value:
    """Mark a tensor-product interaction, which leaves out the variables' main effects."""
    return _specification("ti", dots, context.expr("by"), k=k, fixed=fixed, bs=basis, m=NA, sp=sp)


def _values(frame: List, terms: list[Any]) -> Array:
    for term in terms:
        if not is_numeric(frame.get(term)) or length(frame.get(term)) != row_count(frame):
            raise RError(f"the smooth of {term} needs a numeric vector")
    return np.column_stack([as_doubles(frame.get(term)) for term in terms])


def _row_products(parts: list[Array]) -> Array:
    return functools.reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(a), -1), parts)


def _margin_columns(margin: List, frame: List) -> Array:
    kind, terms = as_string(margin.get("bs")), as_strings(margin.get("term"))
    if kind == "re":
        parts = [
            _values(frame, [term])
            if levels is None
            else 1.0
            * (
                as_integers(invoke("match", frame.get(term), levels))[:, None]
                == np.arange(length(levels)) + 1
            )
            for term, levels in margin.get("levels").items()
        ]
        return _row_products(parts[::-1])
    x, knots, mapping = (
        _values(frame, terms),
        shaped(margin.get("knots")),
        shaped(margin.get("map")),
    )
    if kind == "tp":
        x, order = x - numbers(margin, "shift"), as_int(margin.get("m"))
        distinct, rows = np.unique(x, axis=0, return_inverse=True)
        blocks = np.array_split(distinct, len(distinct) // _BLOCK + 1)
        return np.vstack(
            [bases.thin_plate_columns(block, knots, order) @ mapping for block in blocks]
        )[rows.ravel()]
    if kind == "ps":  # which go on as a line outside their range
        inside = x[:, 0].clip(knots[3], knots[-4])
        return (
            design(knots, inside, 4) + design(knots, inside, 4, 1) * (x - inside[:, None])
        ) @ mapping
    if kind == "cc":
        x = knots[0] + (x - knots[0]) % np.ptp(knots)
    return bases.cubic_columns(x[:, 0], knots) @ mapping


def _margin(
    kind: str, terms: list[Any], size: int, order: float, frame: List, given: Value
) -> tuple[List, Array, Array]:
    """A basis, with its columns and its penalty."""
    shrinks, kind = kind == "ts", "tp" if kind == "ts" else kind
    fields: dict[str, Any] = {"bs": kind, "term": character(terms)}
    if kind == "re":
        factors = {
            term: None
            if is_numeric(frame.get(term))
            else attr(invoke("factor", frame.get(term)), "levels")
            for term in terms
        }
        margin = record(fields | {"levels": record(factors)})
        columns = _margin_columns(margin, frame)
        return margin, columns, np.eye(columns.shape[1])
    if kind not in ("tp", "cr", "cc", "ps") or (kind in ("tp", "ps") and given is not None):
        unsupported(f'bs = "{kind}"' + " with knots" * (given is not None))
    if kind == "ps" and not (math.isnan(order) and len(terms) == 1):
        unsupported("P-splines of another order, or of several variables")
    x, width = _values(frame, terms), len(terms)
    order = int(order) if 2 * order > width else (width + 1) // 2 + 1
    plain = math.comb(order + width - 1, width) if kind == "tp" else 2 + (kind == "ps")
    size = size if size > 0 else plain + (8, 27, 100)[min(width, 3) - 1] if kind == "tp" else 10
    if size <= plain:
        warn("basis dimension, k, increased to minimum possible\n")
        size = plain + 1
    distinct = np.unique(x, axis=0)
    if len(distinct) < size:
        raise RError(
            "A term has fewer unique covariate combinations than specified maximum degrees of freedom"
            if kind == "tp"
            else f"{terms[0]} has insufficient unique values to support {size} knots: reduce k."
        )
    if kind == "tp":
        if len(distinct) > _MOST_KNOTS:
            distinct = distinct[
                as_integers(invoke(closure(_SEEDED_SAMPLE), len(distinct), _MOST_KNOTS)) - 1
            ]
        knots = distinct - x.mean(axis=0)
        mapping, penalty = bases.thin_plate(knots, order, size)
        fields |= {"shift": x.mean(axis=0), "m": order}
    elif kind == "ps":
        knots, mapping = bases.even_knots(x, size), np.eye(size)
        penalty = np.diff(mapping, 2) @ np.diff(mapping, 2).T
    else:
        ends = as_doubles(given)
        if width > 1 or len(ends) not in (0, size, 2 * (kind == "cc")):
            raise RError(
                "Basis only handles 1D smooths"
                if width > 1
                else "number of supplied knots != k for a cr smooth"
            )
        knots = (
            np.sort(ends)
            if len(ends) == size
            else np.quantile(np.union1d(distinct, ends), np.linspace(0, 1, size))
        )
        mapping, penalty = bases.cubic(knots, kind == "cc")
    margin = record(fields | {"knots": knots, "map": mapping})
    columns = _margin_columns(margin, frame)
    sizes = np.sqrt((columns**2).mean(axis=0)) if kind == "tp" else np.ones(len(penalty))
    penalty = penalty / np.outer(sizes, sizes)
    return (
        with_fields(margin, map=matrix(mapping / sizes)),
        columns / sizes,
        bases.with_shrinkage(penalty, plain) if shrinks else penalty,
    )


def _multiplier(smooth: List, frame: List) -> Array:
    by = frame.get(as_string(smooth.get("by")))
    if smooth.get("by.level") is not None:
        by = invoke("==", by, smooth.get("by.level"))
    return as_doubles(1.0 if by is None else by)[:, None]


def columns_of_smooth(smooth: List, frame: List) -> Array:
    columns = _row_products(
        [_margin_columns(margin, frame) for margin in smooth.get("margin").data]
    )
    return columns @ shaped(smooth.get("Z")) * _multiplier(smooth, frame)


def _tensor(spec: List, frame: List, knots: List) -> tuple[list[List], Array, list[Array]]:
    terms, margins, parts, own = as_strings(spec.get("term")), [], [], []
    sizes = np.resize(np.nan_to_num(as_doubles(spec.get("k")), nan=5), len(terms))
    for term, size, kind in zip(
        terms, sizes, np.resize(as_strings(spec.get("bs")), len(terms)), strict=True
    ):
        if kind in ("tp", "ts", "ps"):
            unsupported(f'bs = "{kind}" in a tensor product')
        margin, columns, penalty = _margin(
            str(kind), [term], int(size), math.nan, frame, knots.get(term)
        )
        if as_string(spec.get("kind")) == "ti" and kind != "re":
            free = bases.null_space(columns.mean(axis=0)[:, None])
            margin, columns, penalty = (
                with_fields(margin, map=matrix(shaped(margin.get("map")) @ free)),
                columns @ free,
                free.T @ penalty @ free,
            )
        margins.append(margin)
        parts.append(columns)
        own.append(penalty / np.linalg.eigvalsh(penalty)[-1])
    penalties = [
        functools.reduce(np.kron, [each if each is one else np.eye(len(each)) for each in own])
        for one in own
    ]
    return margins, _row_products(parts), penalties


def penalty_axes(penalties: list[Array], width: int) -> tuple[Array, Array]:
    """Orthonormal directions, and which of them some penalty touches."""
    values, vectors = np.linalg.eigh(
        sum((each / np.linalg.norm(each) for each in penalties), np.zeros((width, width)))
    )
    return vectors, values > values[-1] * 1e-12


def built_smooths(spec: List, frame: List, knots: List, select: bool) -> list[tuple[List, Array]]:
    """The smooths of a term, one for each level of a `by` factor, with their columns."""
    terms, kind, by = (
        as_strings(spec.get("term")),
        as_string(spec.get("kind")),
        frame.get(as_string(spec.get("by"))),
    )
    if kind == "s":
        shape = as_int(spec.get("k")), as_number(spec.get("m"))
        margin, columns, penalty = _margin(
            as_string(spec.get("bs")), terms, *shape, frame, knots.get(terms[0])
        )
        margins, penalties = [margin], [penalty]
    else:
        margins, columns, penalties = _tensor(spec, frame, knots)
    size = np.abs(columns).sum(axis=1).max() ** 2
    is_random, varies = (
        kind == "s" and as_string(spec.get("bs")) == "re",
        is_numeric(by) and np.ptp(as_doubles(by)) > 0,
    )
    free = (
        np.eye(columns.shape[1])
        if is_random or varies or kind == "ti"
        else bases.null_space(columns.mean(axis=0)[:, None])
    )
    penalties = (
        []
        if as_flag(spec.get("fixed"))
        else [free.T @ each @ free * size / np.linalg.norm(each, 1) for each in penalties]
    )
    axes, touched = penalty_axes(penalties, free.shape[1])
    if select and penalties and not touched.all():
        penalties.append(axes[:, ~touched] @ axes[:, ~touched].T)
        touched[:] = True
    if not (by is None or is_numeric(by) or is_factor(by)):
        raise RError("a 'by' variable must be numeric or a factor")
    label = as_string(spec.get("label")) + ("" if by is None else f":{as_string(spec.get('by'))}")
    fields = {
        "term": spec.get("term"), "dim": len(terms), "by": spec.get("by"), "sp": spec.get("sp"),
        "bs.dim": columns.shape[1], "df": free.shape[1], "null.space.dim": int((~touched).sum()),
        "random": is_random, "margin": make_list(margins), "Z": free, "S": make_list(map(matrix, penalties)),
    }  # fmt: skip
    levels = as_strings(attr(by, "levels"))[inherits(by, "ordered") :] or [None]
    smooths = [
        record(
            without_nulls(fields | {"label": label + (level or ""), "by.level": level}),
            "mgcv.smooth",
        )
        for level in levels
    ]
    return [(smooth, columns @ free * _multiplier(smooth, frame)) for smooth in smooths]
