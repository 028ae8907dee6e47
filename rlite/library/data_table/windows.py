"""Summaries of each run of neighbouring values."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rlite.engine import Choice, Dots, Ignored, builtin, invoke, provides
from rlite.library.data_table.binding import end_to_end
from rlite.library.data_table.vectors import one_or_list, vectors_in
from rlite.library.vctrs import slices
from rlite.values import (
    NA_REAL,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    double,
    length,
    make_list,
    na_real_mask,
    names_of,
    unsupported,
)

provides("frollmean frollsum frollmax frollmin frollprod frollmedian frollsd frollvar")
_SUMMARIES: dict[str, tuple[Any, Any]] = {
    "mean": (np.mean, np.nanmean),
    "sum": (np.sum, np.nansum),
    "prod": (np.prod, np.nanprod),
    "median": (np.median, np.nanmedian),
    "max": (np.max, functools.partial(np.nanmax, initial=-np.inf)),
    "min": (np.min, functools.partial(np.nanmin, initial=np.inf)),
    "sd": (functools.partial(np.std, ddof=1), functools.partial(np.nanstd, ddof=1)),
    "var": (functools.partial(np.var, ddof=1), functools.partial(np.nanvar, ddof=1)),
}
_CELLS_AT_ONCE = 1 << 22
_ALIGN = 'align = c("right", "left", "center")'


def _windows(size: int, widths: Array, align: str, is_partial: bool) -> tuple[Array, Array, Array]:
    """The places that have a window, and where each of these starts and how wide it is."""
    if (widths < 1).any():
        raise RError("n must be positive integer values (> 0)")
    if len(widths) not in (1, size):
        raise RError("with adaptive = TRUE, n must be as long as x")
    places, widths = np.arange(size), np.resize(widths, size).astype(int)
    starts = places - {"right": widths - 1, "left": 0, "center": (widths - 1) // 2}[align]
    ends = starts + widths
    kept = is_partial | ((starts >= 0) & (ends <= size))
    starts, ends = starts.clip(0)[kept], ends.clip(max=size)[kept]
    return places[kept], starts, ends - starts


def _summarised(
    values: Array, starts: Array, widths: Array, summary: Callable[..., Array]
) -> Array:
    found = np.empty(len(starts))
    for width in np.flatnonzero(np.bincount(widths)).tolist():
        rows, windows = np.flatnonzero(widths == width), sliding_window_view(values, width)
        for part in np.array_split(rows, 1 + len(rows) * width // _CELLS_AT_ONCE):
            found[part] = summary(windows[starts[part]], axis=1)
    return found


def _widths(given: Value, is_adaptive: bool) -> list[Array]:
    return (
        list(map(as_integers, vectors_in(given)))
        if is_adaptive
        else list(as_integers(given)[:, None])
    )


def _declare(name: str) -> None:
    def rolling(
        x: Value, given: Value, fill: float, _algorithm: Ignored, align: Choice, drops_missing: bool,
        _has_missing: Ignored, is_adaptive: bool, is_partial: bool, gives_names: bool,
    ) -> Value:  # fmt: skip
        results, spans = [], _widths(given, is_adaptive)
        for values in map(as_doubles, vectors_in(x)):
            for widths in spans:
                places, starts, sizes = _windows(len(values), widths, align, is_partial)
                found = np.full(len(values), fill)
                with warnings.catch_warnings(action="ignore"):
                    found[places] = _summarised(
                        values, starts, sizes, _SUMMARIES[name][drops_missing]
                    )
                if not drops_missing and na_real_mask(values).any():
                    found[np.isnan(found)] = NA_REAL
                results.append(double(found))
        if not gives_names or (len(results) == 1 and not isinstance(x, List)):
            return one_or_list(results, x)
        own = names_of(given) or [
            f"{'a' * is_adaptive}roll{name}{at if is_adaptive else each[0]}"
            for at, each in enumerate(spans, 1)
        ]
        columns = (
            (names_of(x) or [f"V{at + 1}" for at in range(len(x))]) if isinstance(x, List) else [""]
        )
        return make_list(results, names=[f"{a}_{b}" if a else b for a in columns for b in own])

    rolling.__doc__ = (
        f'The {name} of each run of `n` values, placed at its "right" end, its "left" or its "center".\n\n'
        "`partial` also takes the shorter runs at the ends; with `adaptive`, `n` has a width for each place."
    )
    builtin(
        f"""froll{name}(x, n, fill = NA, algo = "fast", {_ALIGN}, na.rm = FALSE, has.nf = NA,
        adaptive = FALSE, partial = FALSE, give.names = FALSE)"""
    )(rolling)


for _name in _SUMMARIES:
    _declare(_name)


@builtin(f"frollapply(X, N, FUN, ..., fill = NA, {_ALIGN}, adaptive = FALSE, partial = FALSE)")
def rolling_apply(
    x: Value, given: Value, function: Function, dots: Dots, fill: Value, align: Choice,
    is_adaptive: bool, is_partial: bool,
) -> Value:  # fmt: skip
    """Like `frollmean`, for any function that gives one value."""
    results = []
    for vector in vectors_in(x):
        for widths in _widths(given, is_adaptive):
            places, starts, sizes = _windows(len(vector), widths, align, is_partial)
            runs = (
                np.arange(start, start + size) for start, size in zip(starts, sizes, strict=True)
            )
            found = [invoke(function, slices.take(vector, run), dots) for run in runs]
            if any(length(each) != 1 for each in [*found, fill]):
                unsupported("a function or a `fill` with several values in frollapply()")
            order = np.full(len(vector), len(found))
            order[places] = np.arange(len(found))
            results.append(
                slices.take(end_to_end([invoke("unname", each) for each in [*found, fill]]), order)
            )
    return one_or_list(results, x)
