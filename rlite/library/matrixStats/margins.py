"""One number, or a few, for each row or column. Missing values give NA unless `na.rm`."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import builtin, invoke, provides
from rlite.numerics.summation import extended_sums
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Double,
    Integer,
    RError,
    Value,
    as_doubles,
    box,
    coerce,
    dimnames_of,
    double,
    is_logical,
    is_matrix,
    is_numeric,
    matrix,
    shaped,
)

provides(
    "rowSums2 colSums2 rowMeans2 colMeans2 rowMedians colMedians rowVars colVars rowSds colSds "
    "rowMins colMins rowMaxs colMaxs rowProds colProds rowMads colMads rowIQRs colIQRs "
    "rowRanges colRanges rowQuantiles colQuantiles rowCumsums colCumsums rowCounts colCounts"
)


def _deviation(x: Array) -> Array:
    return 1.4826 * np.nanmedian(abs(x - np.nanmedian(x, 1, keepdims=True)), 1)


def _sums(x: Any, divisors: Any = 1.0) -> Any:
    return extended_sums(np.where(x == x, x, 0.0), 1, divisors)


# Each skips missing values along the second axis.
_SUMMARIES: dict[str, tuple[str, Callable[[Array], Any]]] = {
    "Sums2": ("sum", lambda x: _sums(x)),
    "Means2": ("mean", lambda x: _sums(x, (x == x).sum(1))),
    "Medians": ("median", lambda x: np.nanmedian(x, 1)),
    "Vars": ("variance", lambda x: np.nanvar(x, 1, ddof=1)),
    "Sds": ("standard deviation", lambda x: np.nanstd(x, 1, ddof=1)),
    "Mins": ("minimum", lambda x: np.fmin.reduce(x, 1, initial=np.inf)),
    "Maxs": ("maximum", lambda x: np.fmax.reduce(x, 1, initial=-np.inf)),
    "Prods": ("product", lambda x: np.nanprod(x, 1)),
    "Mads": ("scaled median absolute deviation", _deviation),
    "IQRs": (
        "interquartile range",
        lambda x: np.diff(np.nanquantile(x, [0.25, 0.75], 1), axis=0)[0],
    ),
}


def _lines(x: Value, rows: Value, columns: Value, side: str, named: bool) -> tuple[Array, Any]:
    """The chosen part of `x` with one row for each result, and the names of those."""
    if not is_matrix(x) or not (is_numeric(x) or is_logical(x)):
        raise RError("Argument 'x' must be a numeric or logical matrix.")
    if rows is not None or columns is not None:
        x = invoke(
            "[", x, *(MISSING if each is None else each for each in (rows, columns)), drop=False
        )
    values = shaped(coerce(x, Double))
    return values if side == "row" else values.T, dimnames_of(x)[side == "col"] if named else None


def _summarised(summary: Callable[[Array], Any], lines: Array, skip: bool) -> Array:
    with warnings.catch_warnings(action="ignore"):  # about lines without values
        found = np.array(summary(lines), float)
    found[np.isnan(lines).any(1) & (not skip)] = NA_REAL
    return found


def _declare_summary(side: str, name: str) -> None:
    words, summary = _SUMMARIES[name]

    def summarise(x: Value, rows: Value, columns: Value, skip: bool, named: bool) -> Value:
        lines, names = _lines(x, rows, columns, side, named)
        found = _summarised(summary, lines, skip)
        if name != "Means2":
            found[np.isnan(found)] = NA_REAL
        is_whole = (
            name in ("Mins", "Maxs") and isinstance(box(x), Integer) and not np.isinf(found).any()
        )
        result = double(found, names=names)
        return invoke("storage.mode<-", result, "integer") if is_whole else result

    summarise.__doc__ = f"The {words} of each {side.replace('col', 'column')} of a matrix."
    builtin(f"{side}{name}(x, rows = NULL, cols = NULL, na.rm = FALSE, useNames = TRUE)")(summarise)


def _declare_others(side: str) -> None:
    @builtin(f"{side}Ranges(x, rows = NULL, cols = NULL, na.rm = FALSE, useNames = TRUE)")
    def ranges(x: Value, rows: Value, columns: Value, skip: bool, named: bool) -> Value:
        """A row with the minimum and the maximum of each row or column."""
        ends = [
            invoke(f"matrixStats::{side}{end}", x, rows, columns, skip, named)
            for end in ("Mins", "Maxs")
        ]
        return invoke("cbind", *ends, deparse_level=0)

    @builtin(f"""{side}Quantiles(x, rows = NULL, cols = NULL, probs = seq(0, 1, 0.25), na.rm = FALSE,
        useNames = TRUE, drop = TRUE)""")
    def quantiles(
        x: Value, rows: Value, columns: Value, shares: Value, skip: bool, named: bool, drop: bool
    ) -> Value:
        """A row of quantiles for each row or column."""
        lines, names = _lines(x, rows, columns, side, named)
        heads = invoke("names", invoke("quantile", 0.0, shares))
        found = _summarised(lambda x: np.nanquantile(x, as_doubles(shares), 1).T, lines, skip)
        result = matrix(found, names, heads if named else None)
        return invoke("drop", result) if drop else result

    @builtin(
        f"{side}Counts(x, rows = NULL, cols = NULL, value = TRUE, na.rm = FALSE, useNames = TRUE)"
    )
    def counts(
        x: Value, rows: Value, columns: Value, value: float, skip: bool, named: bool
    ) -> Value:
        """How often each row or column holds `value`."""
        lines, names = _lines(x, rows, columns, side, named)
        hits = np.isnan(lines) if value != value else lines == value
        found = _summarised(lambda _: hits.sum(1), lines, skip or value != value)
        return invoke("storage.mode<-", double(found, names=names), "integer")

    @builtin(f"{side}Cumsums(x)")
    def running_sums(x: Value) -> Value:
        """The cumulative sums along each row or column."""
        sums = _lines(x, None, None, side, False)[0].cumsum(1)
        result = matrix(sums if side == "row" else sums.T, *dimnames_of(x))
        return result if isinstance(box(x), Double) else invoke("storage.mode<-", result, "integer")


for _side in "row", "col":
    _declare_others(_side)
    for _name in _SUMMARIES:
        _declare_summary(_side, _name)
