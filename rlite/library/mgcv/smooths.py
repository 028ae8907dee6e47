"""Smooth terms: from `s()`, `te()` and `ti()` to columns and penalties.

A built smooth is a plain list, so that a fit can be saved. It predicts from its margins' knots.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from rlite.engine import Context, LazyDots, Promise, Unsupported, builtin, closure, invoke, provides
from rlite.numerics.smoothing import bases
from rlite.numerics.smoothing.b_splines import design
from rlite.syntax import deparse
from rlite.toolkit.fields import numbers, with_fields, without_nulls
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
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

_MOST_KNOTS = 2000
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
    if not all(length(fields[name]) for name in ("k", "bs", "m")):
        raise RError("k, bs and m must not be empty")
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
    link: Value,
    sp: Value,
    _point: Unsupported,
) -> Value:
    """Mark a smooth of `k` basis functions, unpenalised if `fx`, and multiplied or split `by` a variable.

    `bs` is "tp" (thin plate), "cr" (cubic), "cc" (cyclic cubic), "ps" (P-spline),
    "ts" or "cs" (which can shrink to nothing) or "re" (random effect). Smooths with the same `id`
    share their smoothing parameters.
    """
    return _specification(
        "s", dots, context.expr("by"), k=k, fixed=fixed, bs=basis, m=order, sp=sp, id=link
    )


def _declare_tensor(kind: str, doc: str) -> None:
    def term(
        context: Context,
        dots: LazyDots,
        k: Value,
        basis: Value,
        order: Value,
        widths: Value,
        _by: Promise,
        fixed: bool,
        link: Value,
        sp: Value,
    ) -> Value:
        return _specification(
            kind,
            dots,
            context.expr("by"),
            k=k,
            fixed=fixed,
            bs=basis,
            m=order,
            d=widths,
            sp=sp,
            id=link,
        )

    term.__doc__ = doc + "\n\n`d` counts the variables of each margin."
    builtin(
        f'{kind}(..., k = NA, bs = "cr", m = NA, d = NA, by = NA, fx = FALSE, id = NULL, sp = NULL)'
    )(term)


provides("te ti")
_declare_tensor(
    "te", "Mark a tensor-product smooth, which has a smoothing parameter for each margin."
)
_declare_tensor(
    "ti", "Mark a tensor-product interaction, which leaves out the margins' main effects."
)


def _values(frame: List, terms: list[Any]) -> Array:
    for term in terms:
        if not is_numeric(frame.get(term)) or length(frame.get(term)) != row_count(frame):
            raise RError(f"the smooth of {term} needs a numeric vector")
    return np.column_stack([as_doubles(frame.get(term)) for term in terms])


def _row_products(parts: list[Array]) -> Array:
    return functools.reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(a), -1), parts)


def _distinct(x: Array) -> tuple[Array, Array]:
    points, rows = np.unique(x, axis=0 if x.shape[1] > 1 else None, return_inverse=True)
    return points.reshape(-1, x.shape[1]), rows.ravel()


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
        return bases.thin_plate_values(
            x - numbers(margin, "shift"), knots, as_int(margin.get("m")), mapping
        )
    if kind == "ps":  # which go on as a line outside their range
        order = as_int(margin.get("m"))
        inside = x[:, 0].clip(knots[order - 1], knots[-order])
        slopes = design(knots, inside, order, 1)
        return (design(knots, inside, order) + slopes * (x - inside[:, None])) @ mapping
    if kind == "cc":
        x = knots[0] + (x - knots[0]) % np.ptp(knots)
    return bases.cubic_columns(x[:, 0], knots) @ mapping


def _margin(
    kind: str, terms: list[Any], size: int, orders: Array, frame: List, knots_given: List
) -> tuple[List, Array, Array]:
    """A basis, with its columns and its penalty."""
    shrinks, kind = kind in ("ts", "cs"), {"ts": "tp", "cs": "cr"}.get(kind, kind)
    given, order = knots_given.get(terms[0]), orders[0]
    fields: dict[str, Any] = {"bs": kind, "term": character(terms)}
    columns: Any = None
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
    if kind not in ("tp", "cr", "cc", "ps"):
        unsupported(f'bs = "{kind}"')
    if kind != "tp" and len(terms) > 1:
        raise RError("Basis only handles 1D smooths")
    degree, differences = np.nan_to_num(np.resize(orders, 2), nan=2).astype(int) + np.array([1, 0])
    x, width = _values(frame, terms), len(terms)
    order = int(order) if 2 * order > width else (width + 1) // 2 + 1
    plain = math.comb(order + width - 1, width) if kind == "tp" else degree if kind == "ps" else 2
    size = size if size > 0 else plain + (8, 27, 100)[min(width, 3) - 1] if kind == "tp" else 10
    if size <= plain:
        warn("basis dimension, k, increased to minimum possible\n")
        size = plain + 1
    distinct, rows = _distinct(x)
    points = distinct
    if len(distinct) < size:
        raise RError(
            "A term has fewer unique covariate combinations than specified maximum degrees of freedom"
            if kind == "tp"
            else f"{terms[0]} has insufficient unique values to support {size} knots: reduce k."
        )
    if kind == "tp":
        if given is not None:
            distinct = _distinct(
                np.column_stack([as_doubles(knots_given.get(term)) for term in terms])
            )[0]
            if len(distinct) < size:
                raise RError("Too few knots for the basis dimension")
        elif len(distinct) > _MOST_KNOTS:
            distinct = distinct[
                as_integers(invoke(closure(_SEEDED_SAMPLE), len(distinct), _MOST_KNOTS)) - 1
            ]
        knots = (np.sort(distinct, axis=0) if width == 1 else distinct) - x.mean(axis=0)
        mapping, penalty, at_knots = bases.thin_plate(knots, order, size)
        columns = at_knots[rows] if distinct is points else None
        fields |= {"shift": x.mean(axis=0), "m": order}
    elif kind == "ps":
        knots = (
            np.sort(as_doubles(given))
            if length(given) > 2
            else bases.even_knots(x if given is None else as_doubles(given), size, degree)
        )
        if len(knots) != size + degree + 1 or differences >= size:
            raise RError(
                f"there should be {size + degree + 1} supplied knots"
                if differences < size
                else "penalty order too high for basis dimension"
            )
        mapping, fields["m"] = np.eye(size), int(degree + 1)
        penalty = np.diff(mapping, differences) @ np.diff(mapping, differences).T
    else:
        ends = as_doubles(given)
        if len(ends) not in (0, size, 2 * (kind == "cc")):
            raise RError("number of supplied knots != k for a cr smooth")
        knots = (
            np.sort(ends)
            if len(ends) == size
            else np.quantile(np.union1d(distinct, ends), np.linspace(0, 1, size))
        )
        mapping, penalty = bases.cubic(knots, kind == "cc")
    margin = record(fields | {"knots": knots, "map": mapping})
    columns = _margin_columns(margin, frame) if columns is None else columns
    sizes = np.sqrt((columns**2).mean(axis=0)) if kind == "tp" else np.ones(len(penalty))
    penalty = penalty / np.outer(sizes, sizes)
    mapping, columns = mapping / sizes, columns / sizes
    if shrinks:
        penalty = bases.with_shrinkage(
            penalty, np.full(plain, 0.1) if kind == "tp" else np.array([0.01, 0.1])
        )
    if kind == "tp" and len(orders) > 1 and orders[1] == 0:  # without the polynomials, and centred
        mapping, columns, penalty = (
            mapping[:, :-plain],
            columns[:, :-plain],
            penalty[:-plain, :-plain],
        )
        mapping[-plain] -= columns.mean(axis=0)
        columns, fields["centred"] = columns - columns.mean(axis=0), True
    return record(fields | {"knots": knots, "map": matrix(mapping)}), columns, penalty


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
    widths = as_doubles(spec.get("d"))
    widths = (np.ones(len(terms)) if np.isnan(widths).any() else widths).astype(int)
    if widths.sum() != len(terms) or widths.min() < 1:
        raise RError("the margins of a tensor product must use each variable once")
    sizes, orders = np.resize(as_doubles(spec.get("k")), len(widths)), spec.get("m")
    kinds, orders = (
        as_strings(spec.get("bs")),
        orders.data if isinstance(orders, List) else as_doubles(orders),
    )
    for at, (width, end) in enumerate(zip(widths, np.cumsum(widths), strict=True)):
        kind, names = str(kinds[at % len(kinds)]), terms[end - width : end]
        kind = "tp" if width > 1 and kind in ("cr", "cs", "ps", "cc") else kind
        size = int(5**width if np.isnan(sizes[at]) else sizes[at])
        margin, columns, penalty = _margin(
            kind, names, size, as_doubles(orders[at % len(orders)]), frame, knots
        )
        change = np.eye(len(penalty))
        if as_string(spec.get("kind")) == "ti" and kind != "re":
            change = bases.null_space(columns.mean(axis=0)[:, None])
        if width == 1 and kind in ("tp", "ts", "ps"):  # the coefficients become values on a grid
            x = as_doubles(frame.get(names[0]))
            grid = data_frame({names[0]: np.linspace(x.min(), x.max(), change.shape[1])})
            change = change @ np.linalg.inv(_margin_columns(margin, grid) @ change)
        if kind != "re":
            margin = with_fields(margin, map=matrix(shaped(margin.get("map")) @ change))
            columns, penalty = columns @ change, change.T @ penalty @ change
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


def _pooled(spec: List, specs: list[List], frame: List) -> List:
    """The variables of all the terms with the same `id`, under this one's names."""
    linked = [
        as_strings(each.get("term"))
        for each in specs
        if as_strings(each.get("id")) == as_strings(spec.get("id"))
    ]
    if len(set(map(len, linked))) > 1:
        raise RError("`id' linked smooths must have same number of arguments")
    terms = zip(as_strings(spec.get("term")), zip(*linked, strict=True), strict=True)
    return data_frame({term: invoke("c", *map(frame.get, names)) for term, names in terms})


def built_smooths(
    spec: List, specs: list[List], frame: List, knots: List
) -> list[tuple[List, Array]]:
    """The smooths of a term, one for each level of a `by` factor, with their columns."""
    source = frame if spec.get("id") is None else _pooled(spec, specs, frame)
    terms, kind, by = (
        as_strings(spec.get("term")),
        as_string(spec.get("kind")),
        frame.get(as_string(spec.get("by"))),
    )
    if kind == "s":
        shape = (
            as_int(spec.get("k")),
            as_doubles(spec.get("m")),
        )
        margin, columns, penalty = _margin(as_string(spec.get("bs")), terms, *shape, source, knots)
        margins, penalties = [margin], [penalty]
    else:
        margins, columns, penalties = _tensor(spec, source, knots)
    size = np.abs(columns).sum(axis=1).max() ** 2
    if source is not frame:
        columns = _row_products([_margin_columns(margin, frame) for margin in margins])
    units = [size / np.linalg.norm(each, 1) for each in penalties]
    is_random, varies = (
        kind == "s" and as_string(spec.get("bs")) == "re",
        is_numeric(by) and np.ptp(as_doubles(by)) > 0,
    )
    free = (
        np.eye(columns.shape[1])
        if is_random or varies or kind == "ti" or margins[0].get("centred")
        else bases.null_space(columns.mean(axis=0)[:, None])
    )
    penalties = (
        []
        if as_flag(spec.get("fixed"))
        else [free.T @ each @ free * unit for each, unit in zip(penalties, units, strict=True)]
    )
    if not (by is None or is_numeric(by) or is_factor(by)):
        raise RError("a 'by' variable must be numeric or a factor")
    label = as_string(spec.get("label")) + ("" if by is None else f":{as_string(spec.get('by'))}")
    fields = {
        "term": spec.get("term"), "dim": len(terms), "by": spec.get("by"), "sp": spec.get("sp"),
        "bs.dim": columns.shape[1], "df": free.shape[1], "null.space.dim": 0,
        "id": spec.get("id"), "S.scale": 1 / np.array(units), "kind": kind,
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


def _with_root_penalty(smooth: List, columns: Array, place: slice, width: int) -> Array:
    """The columns above a root of their penalty, so that only unpenalised overlap counts."""
    total, gram, below = (
        np.zeros((columns.shape[1],) * 2),
        np.abs(columns.T @ columns),
        np.zeros((width, columns.shape[1])),
    )
    for block in map(shaped, smooth.get("S").data):
        used = np.ix_(*[np.abs(block).any(axis=0)] * 2)
        total += block * gram[used].mean() / np.abs(block[used]).mean()
    values, vectors = np.linalg.eigh(total)
    below[place] = (vectors * np.sqrt(values * (values > values[-1] * 1e-13))).T
    return np.vstack([columns, below])


def identifiable(built: list[tuple[List, Array]], select: bool) -> list[tuple[List, Array]]:
    """Take from each smooth what those of fewer variables can fit; `select` penalises all the rest."""
    keys = [
        {
            (term, *as_strings(smooth.get("by")), *as_strings(smooth.get("by.level")))
            for term in as_strings(smooth.get("term"))
        }
        for smooth, _ in built
    ]
    ends, found = np.cumsum([0, *(x.shape[1] for _, x in built)]), list(built)

    def tall(at: int) -> Array:
        return _with_root_penalty(
            *found[at], slice(ends[at], ends[at] + found[at][1].shape[1]), ends[-1]
        )

    order = sorted(
        (
            at
            for at, (each, _) in enumerate(built)
            if as_string(each.get("kind")) != "ti" and not as_flag(each.get("random"))
        ),
        key=lambda at: len(keys[at]),
    )
    for place, at in enumerate(order):
        if inner := [other for other in order[:place] if keys[other] & keys[at]]:
            smooth, x = found[at]
            known = np.column_stack([np.arange(len(x) + ends[-1]) < len(x), *map(tall, inner)])
            kept = np.delete(np.arange(x.shape[1]), bases.dependent_columns(known, tall(at)))
            blocks = [matrix(shaped(each)[np.ix_(kept, kept)]) for each in smooth.get("S").data]
            found[at] = (
                with_fields(
                    smooth,
                    Z=matrix(shaped(smooth.get("Z"))[:, kept]),
                    S=make_list(blocks),
                    df=len(kept),
                ),
                x[:, kept],
            )
    for at, (smooth, x) in enumerate(found):
        blocks = list(smooth.get("S").data)
        axes, touched = penalty_axes(list(map(shaped, blocks)), x.shape[1])
        if select and blocks and not touched.all():
            blocks.append(matrix(axes[:, ~touched] @ axes[:, ~touched].T))
            touched[:] = True
        found[at] = (
            with_fields(smooth, S=make_list(blocks), null_space_dim=int((~touched).sum())),
            x,
        )
    return found
