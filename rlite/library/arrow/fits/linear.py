"""`lm` on partitions: one pass, in which each shrinks to a triangle, and a tree merges those."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from rlite.engine import Context, Dots
from rlite.library.arrow.fits.columns import merged_triangles
from rlite.library.arrow.fits.model import Model, Rows, compressed, estimate_fields, prepare
from rlite.library.arrow.fits.passes import joined
from rlite.library.base.language.callers import disregard
from rlite.library.stats.models.frames import model_offset, model_response, model_weights
from rlite.library.stats.models.linear import checked_weights
from rlite.numerics.cross_products import Blocks
from rlite.numerics.least_squares import predictions
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    MAX_INT,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    is_factor,
    length,
    record,
    unsupported,
)

_SKETCH = 2048  # order statistics that stand for a partition's residuals


class _Sums(NamedTuple):
    triangle: Array | None
    used: int = 0  # rows with a weight above zero
    omitted: int = 0
    log_weights: float = 0.0
    weight_range: tuple[float, ...] = ()


def _target(rows: Rows) -> tuple[Array, Array | None]:
    y, offset = as_doubles(model_response(rows.frame, "numeric")), model_offset(rows.frame)
    weights = checked_weights(model_weights(rows.frame))
    return y if offset is None else y - as_doubles(offset), weights


def _sums(rows: Rows) -> _Sums:
    if not rows.design.rows:
        return _Sums(None, omitted=rows.omitted)
    y, weights = _target(rows)
    if weights is None:
        return _Sums(compressed(Blocks(rows.design), y, None), len(y), rows.omitted)
    positive, ends = weights[weights > 0], (weights.min(), weights.max())
    triangle = compressed(Blocks(rows.design, weights), y, weights) if len(positive) else None
    return _Sums(triangle, len(positive), rows.omitted, float(np.log(positive).sum()), ends)


def _merged(parts: list[_Sums]) -> _Sums:
    triangles, used, omitted, logs, ranges = zip(*parts, strict=True)
    found, ends = [each for each in triangles if each is not None], joined(list(ranges))
    triangle = merged_triangles(found) if found else None
    return _Sums(
        triangle, sum(used), sum(omitted), sum(logs), (min(ends), max(ends)) if ends else ()
    )


def count_value(count: int) -> Value:
    return count if count <= MAX_INT else float(count)


def partitioned_lm(
    context: Context,
    formula: Value,
    data: Value,
    na_action: Value,
    contrasts: Value,
    singular_ok: bool,
    dots: Dots,
) -> List:
    disregard(dots.names, "lm.fit(x, y, offset = offset, singular.ok = singular.ok, ...)")
    model, labels, response, shared = prepare(context, formula, data, na_action, contrasts)
    if is_factor(response) or length(response) > 1:
        unsupported("a factor or a matrix as the response of lm on partitioned data")
    sums = model.reduce("lm", _sums, _merged)
    if sums.triangle is None:
        raise RError("0 (non-NA) cases")
    fields = estimate_fields(labels, sums.triangle, 1e-7, singular_ok)
    left = as_doubles(fields["effects"])[fields["rank"] :]
    fields |= {
        "df.residual": count_value(sums.used - fields["rank"]),
        "deviance": float(left @ left) if sums.used > fields["rank"] else 0.0,
        "nobs": count_value(sums.used),
        "omitted": count_value(sums.omitted),
        "weight.range": np.array(sums.weight_range) if sums.weight_range else None,
        "log.weights": sums.log_weights,
    }
    return record(without_nulls(fields | shared), ["partitioned_lm", "partitioned_fit"])


def _residuals(coefficients: Array, rows: Rows) -> Array:
    y, weights = _target(rows)
    residuals = y - predictions(rows.design, coefficients)
    return residuals if weights is None else residuals * np.sqrt(weights)


def _sketch(coefficients: Array, rows: Rows) -> list[tuple[Array, int]]:
    if not (size := rows.design.rows):
        return []
    ranks = np.linspace(0, size - 1, min(size, _SKETCH)).astype(int)
    return [(np.sort(_residuals(coefficients, rows))[ranks], size)]


def _within(
    coefficients: Array, brackets: Array, rows: Rows
) -> list[list[tuple[int, Array, Array]]]:
    """For each bracket, how many residuals lie below it, and those in it with their counts."""
    if not rows.design.rows:
        return []
    x = _residuals(coefficients, rows)
    found = [
        (int((x < low).sum()), *np.unique(x[(x >= low) & (x <= high)], return_counts=True))
        for low, high in brackets
    ]
    return [found]


def residual_quartiles(fit: List) -> Array:
    """Exact, in two passes: the first brackets each quartile, the second fetches what lies there."""
    model, coefficients = Model.of_fit(fit), np.nan_to_num(as_doubles(fit.get("coefficients")))
    sketches = model.reduce("residuals", functools.partial(_sketch, coefficients), joined)
    marks = np.concatenate([each for each, _ in sketches])
    shares = np.concatenate([np.full(len(each), size / len(each)) for each, size in sketches])
    order, total = marks.argsort(), sum(size for _, size in sketches)
    ranks, slack = np.linspace(0, total - 1, 5), 2 * total / _SKETCH + 2 * len(sketches) + 2
    places = np.searchsorted(shares[order].cumsum(), ranks[:, None] + [-slack, slack])
    # Workers on other processors may round a residual otherwise, so the ends are left open.
    brackets = np.r_[-np.inf, marks[order][1:-1], np.inf, np.inf][places]
    parts = model.reduce("residuals", functools.partial(_within, coefficients, brackets), joined)
    quartiles = []
    for rank, found in zip(ranks, zip(*parts, strict=True), strict=True):
        below, values, counts = zip(*found, strict=True)
        near = np.concatenate(values)
        order = near.argsort()
        reached = sum(below) + np.concatenate(counts)[order].cumsum()
        low, high = near[order][np.searchsorted(reached, [np.floor(rank), np.ceil(rank)], "right")]
        quartiles.append(low + (rank % 1) * (high - low))
    return np.array(quartiles)
