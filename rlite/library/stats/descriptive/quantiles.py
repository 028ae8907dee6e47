"""Quantiles, and the summaries of location and spread that stand on them."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, generic, invoke
from rlite.library.stats.descriptive.covariance import present
from rlite.numerics import summation
from rlite.values import (
    MISSING,
    NA_INT,
    NA_REAL,
    Array,
    Character,
    Complex,
    Double,
    Integer,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    box,
    character,
    double,
    inherits,
    is_data_frame,
    is_factor,
    is_logical,
    is_numeric,
    is_object,
    length,
    names_attr,
    other_attrs,
    with_attr,
)

_EPSILON = 2.0**-52
_FUZZ = 4 * _EPSILON
_SORT_BELOW = 2000  # elements; above it, selection is quicker than sorting

# For the continuous types, the k-th order statistic stands at (k - a) / (n + 1 - a - b).
_PLOTTING = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}


def _positions(n: int, probs: Array, kind: int) -> tuple[Array, Array]:
    """The order statistic, from one, at or below each quantile, and the weight of the next."""
    if kind == 7:
        index = 1 + (n - 1) * probs
        below = np.floor(index)
        return below, index - below
    if kind > 3:
        a, b = _PLOTTING[kind]
        index = a + probs * (n + 1 - a - b)
        below = np.floor(index + _FUZZ)
        return below, np.where(abs(index - below) < _FUZZ, 0, index - below)
    index = n * probs - (0.5 if kind == 3 else 0)
    below = np.floor(index * (1 + _FUZZ))
    if kind == 3:
        return below, ((index != below) | (below % 2 == 1)).astype(float)
    return below, np.where(index > below, 1, 0.5 if kind == 2 else 0.0)


def _neighbours(x: Array, probs: Array, kind: int) -> tuple[Array, Array, Array]:
    below, weight = _positions(len(x), probs, kind)
    low = np.maximum(np.minimum(below, len(x)) - 1, 0).astype(int)
    high = np.maximum(np.minimum(below, len(x) - 1), 0).astype(int)
    ordered = np.sort(x)
    return ordered[low], ordered[high], weight


def quantiles(x: Array, probs: Any, kind: int = 7) -> Array:
    """Sample quantiles of doubles without NAs, by a definition of Hyndman and Fan (1996)."""
    probs = np.asarray(probs, float)
    if not len(x):
        return np.full(len(probs), NA_REAL)
    low, high, weight = _neighbours(x, probs, kind)
    between = np.where(weight == 1, high, (1 - weight) * low + weight * high)
    return np.where((weight > 0) & (low != high), between, low)


def median_of(x: Array) -> float:
    """The median of doubles; NA if there are none, or any is NA."""
    n = len(x)
    if not n:
        return NA_REAL
    half = n // 2
    if n < _SORT_BELOW:
        ordered = x.copy()
        ordered.sort()
        low, last = ordered.item(half - 1), ordered.item(-1)
    else:
        ordered = np.partition(x, half)
        low, last = float(ordered[:half].max()), float(ordered[half:].max())
    if last != last:
        return NA_REAL
    return ordered.item(half) if n % 2 else low / 2 + ordered.item(half) / 2


generic("median(x, na.rm = FALSE, ...)", """The middle value, or the mean of the two middle values.

> median(c(5, 1, 4, 2))
[1] 3
""")  # fmt: skip


@builtin("median.default(x, na.rm = FALSE, ...)")
def median_default(x: Value, na_rm: bool, _dots: Ignored) -> Value:
    """The median of a vector."""
    if type(x) is Double and x.attrs is None:
        return median_of(present(x.data) if na_rm else x.data)
    if is_factor(x) or is_data_frame(x):
        raise RError("need numeric data")
    if is_numeric(x) and not is_object(x):
        data = present(as_doubles(x)) if na_rm else as_doubles(x)
        middle = median_of(data)
        if isinstance(box(x), Integer) and (len(data) % 2 or middle != middle):
            return Integer.filled(1) if middle != middle else int(middle)
        return middle
    x = invoke("unname", x) if names_attr(x) is not None else x
    ordered = invoke("sort", x)
    n = length(ordered)
    if not n or (n < length(x) and not na_rm):
        return invoke("[", x, Integer.filled(1))
    if n % 2:
        return invoke("[", ordered, n // 2 + 1)
    return invoke("mean", invoke("[", ordered, np.array([n // 2, n // 2 + 1])))


@functools.lru_cache(maxsize=64)
def _percent_labels(probs: tuple[float, ...], digits: int) -> Character:
    percents = 100 * np.array(probs)
    if len(probs) >= 100:
        texts = box(invoke("format", percents, trim=True, digits=digits)).data.tolist()
    else:
        texts = [
            np.format_float_positional(p, digits, unique=False, fractional=False, trim="-")
            for p in percents
        ]
    return character([f"{text}%" if p == p else "" for p, text in zip(probs, texts, strict=True)])


generic("quantile(x, ...)", """Sample quantiles at the probabilities `probs`.

> quantile(1:9, c(0.25, 0.5))
25% 50%
  3   5
""")  # fmt: skip

_QUARTILES = double([0, 0.25, 0.5, 0.75, 1])


@builtin(
    "quantile.default(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7, "
    "digits = 7, fuzz, ...)"
)
def quantile_default(
    x: Value,
    probs: Value = _QUARTILES,
    na_rm: bool = False,
    names: bool = True,
    kind: int = 7,
    digits: int = 7,
    _fuzz: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Sample quantiles. `type` chooses among the nine definitions of Hyndman and Fan."""
    if kind not in range(1, 10):
        raise RError("'type' must be an integer in 1..9")
    if is_factor(x):
        if not inherits(x, "ordered"):
            raise RError("(unordered) factors are not allowed")
        if kind not in (1, 3):
            raise RError("'type' must be 1 or 3 for ordered factors")
    elif is_data_frame(x) and (na_rm or invoke("anyNA", x)):
        x = invoke("as.matrix", x)
    elif isinstance(x, List):
        raise RError("cannot xtfrm data frames" if is_data_frame(x) else "'x' must be atomic")
    if not (x is None or isinstance(x, Complex) or is_numeric(x) or is_logical(x) or is_factor(x)):
        raise RError("non-numeric argument to binary operator")
    data = x.data[~x.is_na()] if isinstance(x, Complex) else present(as_doubles(x))
    if len(data) < length(x) and not na_rm:
        raise RError("missing values and NaN's not allowed if 'na.rm' is FALSE")
    p = as_doubles(probs)
    if ((p < -100 * _EPSILON) | (p > 1 + 100 * _EPSILON)).any():
        raise RError("'probs' outside [0,1]")
    p = np.minimum(np.maximum(p, 0), 1)
    known = p == p
    found = p.astype(data.dtype)
    found[known] = quantiles(data, p[known], kind)
    keeps_class = inherits(x, "ordered", "Date", "POSIXct", "difftime") if is_object(x) else False
    attrs = other_attrs(x, "names", "dim", "dimnames") if keeps_class else None
    result: Value = (Complex if isinstance(x, Complex) else Double)(found, attrs)
    if is_factor(x):
        result = Integer(np.where(np.isnan(found), NA_INT, found).astype(np.int32), attrs)
    if names and len(p):
        return with_attr(result, "names", _percent_labels(tuple(p.tolist()), digits))
    return result


@builtin("IQR(x, na.rm = FALSE, type = 7)")
def iqr(x: Value, na_rm: bool, kind: int) -> float:
    """The distance between the first and the third quartile.

    > IQR(1:9)
    [1] 4
    """
    ends = quantile_default(Double(as_doubles(x)), double([0.25, 0.75]), na_rm, False, kind)
    low, high = as_doubles(ends).tolist()
    return high - low


@builtin(
    "mad(x, center = median(x), constant = 1.4826, na.rm = FALSE, low = FALSE, high = FALSE)",
    needs="length(center) == 1",
)
def mad(
    x: Value,
    center: Value = MISSING,
    constant: float = 1.4826,
    na_rm: bool = False,
    low: bool = False,
    high: bool = False,
) -> float:
    """The median absolute deviation, scaled to estimate a normal standard deviation."""
    if not (is_numeric(x) or is_logical(x)):
        raise RError("need numeric data")
    data = present(as_doubles(x)) if na_rm else as_doubles(x)
    distances = abs(data - (median_of(data) if center is MISSING else as_doubles(center)))
    if (low or high) and len(data) and len(data) % 2 == 0:
        if low and high:
            raise RError("'low' and 'high' cannot be both TRUE")
        return constant * float(np.sort(distances)[len(data) // 2 - low])
    return constant * median_of(distances)


@builtin("fivenum(x, na.rm = TRUE)")
def fivenum(x: Value, na_rm: bool) -> Value:
    """Tukey's five numbers: minimum, lower hinge, median, upper hinge and maximum.

    > fivenum(1:10)
    [1]  1.0  3.0  5.5  8.0 10.0
    """
    if not (x is None or is_numeric(x) or is_logical(x)):
        raise RError("non-numeric argument to binary operator")
    data = as_doubles(x)
    n = len(present(data))
    if not n or (n < len(data) and not na_rm):
        return invoke("rep", box(True).filled(1), 5)
    hinge = math.floor((n + 3) / 2) / 2
    depths = np.array([1, hinge, (n + 1) / 2, n + 1 - hinge, n]) - 1
    labels = names_attr(x)
    order = np.argsort(data, kind=None if labels is None else "stable")
    low, high = order[np.floor(depths).astype(int)], order[np.ceil(depths).astype(int)]
    return double(0.5 * (data[low] + data[high]), names=labels and labels.take(low))


generic("weighted.mean(x, w, ...)", """The mean of `x` with the weights `w`.

> weighted.mean(c(1, 2, 4), c(3, 1, 1))
[1] 1.8
""")  # fmt: skip


@builtin("weighted.mean.default(x, w, ..., na.rm = FALSE)")
def weighted_mean_default(
    x: Value, w: Value = MISSING, _dots: Ignored = None, na_rm: bool = False
) -> Value:
    """The weighted mean. `na.rm` drops the NAs of `x`, but not those of `w`."""
    if not all(v is None or v is MISSING or is_numeric(v) or is_logical(v) for v in (x, w)):
        raise RError("non-numeric argument to binary operator")
    data = as_doubles(x)
    weights = np.ones(len(data)) if w is MISSING else as_doubles(w)
    if len(weights) != len(data):
        raise RError("'x' and 'w' must have the same length")
    if na_rm or np.count_nonzero(weights) < len(weights):
        kept = (weights != 0) & ~(np.isnan(data) & na_rm)
        data, weights = data[kept], weights[kept]
    mean = np.float64(summation.total(data * weights)) / summation.total(weights)
    is_time = is_object(x) and inherits(x, "Date", "POSIXct", "difftime")
    return double(mean, other_attrs(x, "names", "dim", "dimnames")) if is_time else float(mean)


@builtin("ppoints(n, a = if (n <= 10) 3/8 else 1/2)", needs="length(n) > 1 || is.numeric(n)")
def ppoints(n: Value, a: Value = MISSING) -> Value:
    """`n` evenly spread probabilities, at which a Q-Q plot takes its quantiles.

    > ppoints(4, a = 0.5)
    [1] 0.125 0.375 0.625 0.875
    """
    count = length(n) if length(n) != 1 else as_number(n)
    offset = (3 / 8 if count <= 10 else 0.5) if a is MISSING else as_number(a)
    return double((np.arange(1, math.floor(count) + 1) - offset) / (count + 1 - 2 * offset))
