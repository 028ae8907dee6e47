"""Summaries and window functions for all groups at once.

Each takes the scope and the arguments that were given, and declines where it might not give
exactly what the function gives in each group.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rlite.engine import invoke
from rlite.library.dplyr import windows
from rlite.library.dplyr.spreads import Declined, Spread
from rlite.library.vctrs.groups import Grouping
from rlite.library.vctrs.keys import group_ids
from rlite.library.vctrs.slices import is_simple, take
from rlite.numerics import by_group
from rlite.numerics.summation import EXTENDED
from rlite.values import (
    MAX_INT,
    NA_LGL,
    NA_REAL,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    as_doubles,
    as_integers,
    attr,
    inherits,
    integer,
    logical,
    na_real_mask,
    unbox,
)

if TYPE_CHECKING:
    from rlite.library.dplyr.scope import Scope

Given = dict[str, Spread]


def _vector(given: Given, name: str = "x") -> tuple[Any, Grouping]:
    value, over = given.get(name, (None, None))
    if over is None or not isinstance(value, Atomic) or not is_simple(value):
        raise Declined
    return value, over


def _setting(given: Given, name: str, default: Any, *kinds: type) -> Any:
    """An argument that is the same plain scalar for all groups."""
    if name not in given:
        return default
    value = unbox(given[name].value)
    if given[name].over is not None or type(value) not in kinds or value != value:
        raise Declined
    return value


def _numbers(given: Given, *classes: str) -> tuple[Any, Grouping, Array]:
    """The numbers that are not missing, their groups, and the groups that a missing one spoils."""
    x, over = _vector(given)
    if type(x) not in (Double, Integer, Logical) or (x.attrs and not inherits(x, *classes)):
        raise Declined
    skip = _setting(given, "na.rm", False, bool)
    spoilt = np.zeros(over.count, bool)
    lowest = x.data.min(initial=0)
    if lowest != lowest or lowest == x.na:
        absent = x.is_na()
        if not skip:
            if type(x) is Double and not na_real_mask(x.data[absent]).all():
                raise Declined  # whether NA or NaN comes out depends on the function
            spoilt[over.codes[absent]] = True
        present = ~absent
        x, over = type(x)(x.data[present], x.attrs), Grouping(over.codes[present], over.count, {})
    return x, over, spoilt


def _summary(scope: Scope, kind: Any, data: Array, spoilt: Array, attrs: Any = None) -> Spread:
    data = data.astype(kind.dtype, copy=False)
    data[spoilt] = kind.na
    return Spread(kind(data, attrs), scope.singles)


def _sum(scope: Scope, given: Given) -> Spread:
    x, over, spoilt = _numbers(given)
    if type(x) is Double:
        return _summary(scope, Double, by_group.sums(x.data, over.codes, over.count), spoilt)
    totals = by_group.whole_sums(x.data, over.codes, over.count)
    if np.abs(totals).max() > MAX_INT:
        raise Declined
    return _summary(scope, Integer, totals, spoilt)


def _mean(scope: Scope, given: Given) -> Spread:
    if "trim" in given or inherits(_vector(given)[0], "hms"):
        raise Declined
    x, over, spoilt = _numbers(given, "Date", "POSIXct", "difftime")
    if type(x) is Double:
        means = by_group.means(x.data, over.codes, over.sizes)
    else:
        means = by_group.whole_sums(x.data, over.codes, over.count) / over.sizes
    return _summary(scope, Double, means, spoilt, x.attrs)


def _weighted_mean(scope: Scope, given: Given) -> Spread:
    (x, over), (w, own) = _vector(given), _vector(given, "w")
    if own is not over or any(type(each) not in (Double, Integer) or each.attrs for each in (x, w)):
        raise Declined
    numbers, weights, codes = as_doubles(x), as_doubles(w), over.codes
    if _setting(given, "na.rm", False, bool):
        present = ~np.isnan(numbers)
        numbers, weights, codes = numbers[present], weights[present], codes[present]
    products = numbers * weights
    if not np.isfinite(products).all() or type(x) is type(w) is Integer:
        raise Declined  # products of integers may overflow, and a zero weight hides an NA
    totals = (by_group.sums(each, codes, over.count) for each in (products, weights))
    return Spread(Double(np.divide(*totals)), scope.singles)


def _variance(scope: Scope, given: Given, root: bool) -> Spread:
    if "y" in given:
        raise Declined
    x, over, spoilt = _numbers(given)
    found = by_group.variances(as_doubles(x), over.codes, over.sizes)
    return _summary(scope, Double, np.sqrt(found) if root else found, spoilt | (over.sizes < 2))


def _extreme(scope: Scope, given: Given, largest: bool) -> Spread:
    x, over, spoilt = _numbers(given, "Date", "POSIXct", "difftime")
    if not (spoilt | (over.sizes > 0)).all():
        raise Declined
    kind, data = (Double, x.data) if type(x) is Double else (Integer, as_integers(x))
    found = by_group.extremes(data, over.codes, over.count, largest)
    return _summary(scope, kind, found, spoilt, x.attrs)


def _which_extreme(scope: Scope, given: Given, largest: bool) -> Spread:
    x, over = _vector(given)
    best = _extreme(scope, {**given, "na.rm": Spread(True, None)}, largest).value
    rows = np.flatnonzero(x.data == best.data.take(over.codes))
    first = by_group.extremes(over.places[rows], over.codes[rows], over.count, False)
    return Spread(integer(first + 1), scope.singles)


def _median(scope: Scope, given: Given) -> Spread:
    x, over, spoilt = _numbers(given)
    if type(x) is Logical:
        raise Declined
    sizes = over.sizes
    low, high = by_group.order_statistics(as_doubles(x), over.codes, sizes, (sizes - 1) // 2)
    odd, unknown = sizes % 2 == 1, spoilt | (sizes == 0)
    kind = Integer if type(x) is Integer and (odd | unknown).all() else Double
    return _summary(scope, kind, np.where(odd, low, low / 2 + high / 2), unknown)


def _quantile_of(given: Given, probability: float) -> Array:
    x, over, spoilt = _numbers(given)
    if spoilt.any() or not 0 <= probability <= 1:
        raise Declined
    index = 1 + np.maximum(over.sizes - 1, 0) * probability
    whole = np.floor(index)
    low, high = by_group.order_statistics(as_doubles(x), over.codes, over.sizes, whole - 1)
    weight = index - whole
    found = np.where((weight > 0) & (low != high), (1 - weight) * low + weight * high, low)
    return np.where(over.sizes > 0, found, NA_REAL)


def _quantile(scope: Scope, given: Given) -> Spread:
    probability = _setting(given, "probs", -1.0, float)
    found, attrs = _quantile_of(given, probability), None
    if _setting(given, "names", True, bool):
        label = attr(invoke("quantile", 0.0, probability), "names")
        attrs = {"names": Character(label.data.repeat(len(found)))}
    return Spread(Double(found, attrs), scope.singles)


def _quartile_range(scope: Scope, given: Given) -> Spread:
    return Spread(Double(_quantile_of(given, 0.75) - _quantile_of(given, 0.25)), scope.singles)


def _decide(scope: Scope, given: Given, decisive: bool) -> Spread:
    x, over, spoilt = _numbers(given)
    if type(x) is not Logical:
        raise Declined
    decided = np.zeros(over.count, bool)
    decided[over.codes[x.data == decisive]] = True
    return Spread(logical(decided == decisive, na=spoilt & ~decided), scope.singles)


def _count(scope: Scope, _given: Given) -> Spread:
    return Spread(integer(scope.grouping.sizes), scope.singles)


def _length(scope: Scope, given: Given) -> Spread:
    return Spread(integer(_vector(given)[1].sizes), scope.singles)


def _unique(_scope: Scope, given: Given) -> Spread:
    x, over = _vector(given)
    if x.attrs and not inherits(x, "factor", "Date"):
        raise Declined
    firsts = group_ids([integer(over.codes), x])[1]
    return Spread(take(x, firsts), Grouping(over.codes[firsts], over.count, {}))


def _count_distinct(scope: Scope, given: Given) -> Spread:
    x, over = _vector(given)
    firsts = group_ids([integer(over.codes), x])[1]
    if _setting(given, "na.rm", False, bool):
        firsts = firsts[~x.take(firsts).is_na()]
    return Spread(integer(np.bincount(over.codes[firsts], minlength=over.count)), scope.singles)


def _group_number(scope: Scope, _given: Given) -> Spread:
    return Spread(integer(np.arange(scope.grouping.count) + 1), scope.singles)


def _order_and_default(given: Given, over: Grouping) -> tuple[Any, Any]:
    order_by, own = _vector(given, "order_by") if "order_by" in given else (None, over)
    default, where = given.get("default", (None, None))
    if own is not over or where is not None:
        raise Declined
    return order_by, default


def _nth(scope: Scope, given: Given, position: int | None = None) -> Spread:
    x, over = _vector(given)
    n = position or _setting(given, "n", 0.5, int, float)
    if n != int(n):
        raise Declined
    skip = _setting(given, "na_rm", False, bool)
    return Spread(
        windows.nth_of(x, over, int(n), *_order_and_default(given, over), skip), scope.singles
    )


def _shift(_scope: Scope, given: Given, direction: int) -> Spread:
    x, over = _vector(given)
    n = _setting(given, "n", 1, int, float)
    if n < 0 or n != int(n):
        raise Declined
    return Spread(
        windows.shifted(x, over, direction * int(n), *_order_and_default(given, over)), over
    )


def _rank(scope: Scope, given: Given, kind: str) -> Spread:
    if not given and kind == "row_number":
        return Spread(integer(scope.grouping.places + 1), scope.grouping)
    x, over = _vector(given)
    return Spread(windows.ranks(x, over, kind), over)


def _tile(_scope: Scope, given: Given) -> Spread:
    n = _setting(given, "n", 0, int, float)
    if n < 1 or n != int(n):
        raise Declined
    x, over = _vector(given)
    return Spread(windows.tiles(x, over, int(n)), over)


def _cumulative(_scope: Scope, given: Given, operation: np.ufunc) -> Spread:
    x, over = _vector(given)
    _, _, spoilt = _numbers(given)
    absent, data = x.is_na(), x.data
    wide = (EXTENDED if operation is np.add else np.float64) if type(x) is Double else np.int64
    found = windows.accumulated(operation, np.where(absent, 0, data).astype(wide), over)
    kind: Any = Double if type(x) is Double else Integer
    if not (np.abs(found) <= (np.finfo(float).max if kind is Double else MAX_INT)).all():
        raise Declined
    found = found.astype(kind.dtype)
    if spoilt.any():
        found[windows.accumulated(np.logical_or, absent, over)] = kind.na
    return Spread(kind(found), over)


def subset_where(_scope: Scope, x: Spread, flags: Spread) -> Spread:
    """`x[flags]`."""
    value, over = _vector({"x": x})
    if flags.over is not over or (value.attrs and not inherits(value, "factor", "Date", "POSIXct")):
        raise Declined
    rows = np.flatnonzero(flags.value.data)
    chosen = take(value, np.where(flags.value.data[rows] == NA_LGL, -1, rows), True)
    return Spread(chosen, Grouping(over.codes[rows], over.count, {}))


def element_at(scope: Scope, x: Spread, index: Spread) -> Spread:
    """`x[i]`, for one positive `i` in each group."""
    value, over = _vector({"x": x})
    single = index.over is scope.singles or (
        index.over is None and type(unbox(index.value)) in (int, float)
    )
    if not single or type(index.value) not in (Integer, Double) or index.value.attrs:
        raise Declined
    places = as_integers(index.value)
    if places.min() < 1 or (value.attrs and not inherits(value, "factor", "Date", "POSIXct")):
        raise Declined
    return Spread(take(value, over.rows_at(places - 1), True), scope.singles)


_Kernel = Callable[["Scope", Given], Spread]
_SKIPPING = ("x", "...", "na.rm")
_CHOOSING = ("x", "order_by", "default", "na_rm")
_SHIFTING = ("x", "n", "default", "order_by")

# For each function, its kernel and the arguments that the kernel knows, in the function's order.
KERNELS: dict[str, tuple[_Kernel, tuple[str, ...]]] = {
    "base::sum": (_sum, _SKIPPING),
    "base::mean": (_mean, ("x", "trim", "na.rm")),
    "base::min": (partial(_extreme, largest=False), _SKIPPING),
    "base::max": (partial(_extreme, largest=True), _SKIPPING),
    "base::which.min": (partial(_which_extreme, largest=False), ("x",)),
    "base::which.max": (partial(_which_extreme, largest=True), ("x",)),
    "base::any": (partial(_decide, decisive=True), _SKIPPING),
    "base::all": (partial(_decide, decisive=False), _SKIPPING),
    "base::length": (_length, ("x",)),
    "base::unique": (_unique, ("x",)),
    "base::cumsum": (partial(_cumulative, operation=np.add), ("x",)),
    "base::cummin": (partial(_cumulative, operation=np.minimum), ("x",)),
    "base::cummax": (partial(_cumulative, operation=np.maximum), ("x",)),
    "stats::weighted.mean": (_weighted_mean, ("x", "w", "...", "na.rm")),
    "stats::var": (partial(_variance, root=False), ("x", "y", "na.rm")),
    "stats::sd": (partial(_variance, root=True), ("x", "na.rm")),
    "stats::median": (_median, ("x", "na.rm")),
    "stats::quantile": (_quantile, ("x", "probs", "na.rm", "names")),
    "stats::IQR": (_quartile_range, ("x", "na.rm")),
    "dplyr::n": (_count, ()),
    "dplyr::n_distinct": (_count_distinct, _SKIPPING),
    "dplyr::cur_group_id": (_group_number, ()),
    "dplyr::first": (partial(_nth, position=1), _CHOOSING),
    "dplyr::last": (partial(_nth, position=-1), _CHOOSING),
    "dplyr::nth": (_nth, ("x", "n", *_CHOOSING[1:])),
    "dplyr::lag": (partial(_shift, direction=1), _SHIFTING),
    "dplyr::lead": (partial(_shift, direction=-1), _SHIFTING),
    "dplyr::ntile": (_tile, ("x", "n")),
    **{f"dplyr::{kind}": (partial(_rank, kind=kind), ("x",)) for kind in windows.RANKS},
}
