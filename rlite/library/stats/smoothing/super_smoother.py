"""Friedman's variable span smoother (Stanford technical report LCS 5, 1984)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Unsupported, builtin
from rlite.toolkit.wording import counted
from rlite.values import Array, RError, Value, as_doubles, as_number, is_character, record, warn

_SPANS = np.array([0.05, 0.2, 0.5])


def _running_lines(x: Array, y: Array, w: Array, span: float) -> tuple[Array, Array]:
    """Local straight lines, averaged over ties, and the size of each leave-one-out residual."""
    size, half = len(x), max(int(span * len(x) / 2 + 0.5), 2)
    first = (np.arange(size) - half).clip(0, max(size - 2 * half - 1, 0))
    totals = np.pad((w * [np.ones(size), x, y, x * x, x * y]).cumsum(1), ((0, 0), (1, 0)))
    weight, sx, sy, sxx, sxy = totals[:, np.minimum(first + 2 * half + 1, size)] - totals[:, first]
    spread, gaps = sxx - sx * sx / weight, x - sx / weight
    quartile = max(size // 4, 1)
    reach = x[min(3 * quartile, size) - 1] - x[quartile - 1] or np.ptp(x)
    spread[spread <= (1e-3 * reach) ** 2] = np.inf
    smooth = sy / weight + (sxy - sx * sy / weight) / spread * gaps
    room = 1 - w * (1 / weight + gaps**2 / spread)
    # A point that fixes its own line takes the error of the one before it.
    errors = (np.abs(y - smooth) / room)[np.maximum.accumulate(np.arange(size) * (room > 1e-10))]
    ties = np.unique(x, return_inverse=True)[1]
    return (np.bincount(ties, w * smooth) / np.bincount(ties, w))[ties], np.nan_to_num(
        errors, posinf=0
    )


def _cross_validated(x: Array, y: Array, w: Array, bass: float) -> Array:
    short, middle, long = _SPANS
    smooths, errors = zip(*(_running_lines(x, y, w, span) for span in _SPANS), strict=True)
    losses = np.array([_running_lines(x, each, w, middle)[0] for each in errors])
    best, least = _SPANS[losses.argmin(0)], losses.min(0)
    if 0 < bass <= 10:
        pull = np.maximum(1e-7, least / losses[2]) ** (10 - bass)
        best = np.where((least > 0) & (least < losses[2]), best + (long - best) * pull, best)
    spans = _running_lines(x, best, w, middle)[0]
    blend = sum(
        np.interp(spans, _SPANS, unit) * each for unit, each in zip(np.eye(3), smooths, strict=True)
    )
    return _running_lines(x, np.asarray(blend), w, short)[0]


def smoothed(x: Array, y: Array, w: Array, span: float, bass: float) -> Array:
    """At each of the sorted `x`. A span of zero is chosen by cross-validation."""
    x = x - x.mean()
    return _running_lines(x, y, w, span)[0] if span else _cross_validated(x, y, w, bass)


@builtin(
    'supsmu(x, y, wt = rep(1, length(y)), span = "cv", periodic = FALSE, bass = 0, trace = FALSE)'
)
def super_smoother(
    x: Value,
    y: Value,
    weights: Value,
    span: Value,
    _periodic: Unsupported,
    bass: float,
    _trace: Unsupported,
) -> Value:
    """Smooth by running lines, whose span is chosen locally. A `bass` up to 10 favours long spans."""
    share, columns = (
        0 if is_character(span) else as_number(span),
        [as_doubles(v) for v in (x, y, weights)],
    )
    if not 0 <= share <= 1:
        raise RError("'span' must be between 0 and 1.")
    if len(set(map(len, columns))) > 1:
        raise RError("number of observations in 'x' and 'y' must match.")
    known = np.isfinite(data := np.array(columns)).all(0)
    if not known.any():
        raise RError("no finite observations")
    if not known.all():
        warn(f"{counted(int((~known).sum()), 'observation')} with NA, NaN or Inf deleted")
    across, up, w = data[:, known][:, np.lexsort(data[1::-1, known])]
    smooth = smoothed(across, up, w, share, bass)
    places, firsts = np.unique(across, return_index=True)
    return record({"x": places, "y": smooth[firsts]})
