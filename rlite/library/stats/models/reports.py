"""Pieces that the printed forms of fits and their summaries share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlite.engine import LazyDots, invoke
from rlite.library.base.display.formatting import zapped
from rlite.library.base.display.printer import print_value
from rlite.library.stats.p_values import two_sided
from rlite.toolkit.wording import write
from rlite.values import (
    NA_REAL,
    Array,
    Character,
    Double,
    List,
    Value,
    array_attrs,
    as_doubles,
    as_logicals,
    as_strings,
    character,
    data_frame,
    deferred,
    dim_of,
    dimnames_of,
    double,
    is_matrix,
    matrix,
    names_attr,
    shaped,
    with_attr,
)

QUARTILE_NAMES = ("Min", "1Q", "Median", "3Q", "Max")


_HEADINGS = {
    letter: character(["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"])
    for letter in "tz"
}


def coefficient_table(
    estimates: Array, errors: Array, names: Character | None, df: float | None
) -> Double:
    """With t tests, or z tests where `df` is None. Simulations that never read it do not pay."""

    def cells() -> Array:
        statistics = estimates / errors
        return np.concatenate([estimates, errors, statistics, two_sided(statistics, df)])

    attrs = array_attrs((len(estimates), 4), (names, _HEADINGS["z" if df is None else "t"]))
    return deferred(Double, 4 * len(estimates), cells, attrs)


def _with_na_for_nan(column: Any) -> Any:
    column = np.asarray(column)
    if column.dtype.kind != "f":
        return column
    return double([NA_REAL if each != each else each for each in column.tolist()])


def anova_table(
    columns: Mapping[str, Any], rows: Sequence[str] | None, heading: Sequence[str] | None
) -> List:
    """A table that `print.anova` shows. NaN is taken to mean NA, which is printed as a blank."""
    cells = {name: _with_na_for_nan(column) for name, column in columns.items()}
    table = data_frame(cells, rows, ("anova", "data.frame"))
    return with_attr(table, "heading", heading and character(heading))


def print_estimates(coefficients: Value, digits: int) -> None:
    invoke("print.default", invoke("format", coefficients, digits=digits), print_gap=2, quote=False)


def print_quartiles(residuals: Value, digits: int) -> None:
    probabilities = np.linspace(0, 1, 5)
    numbers = shaped(residuals).reshape(-1, 1) if not is_matrix(residuals) else shaped(residuals)  # type: ignore[arg-type]
    quartiles = [
        as_doubles(invoke("quantile", column, probabilities, na_rm=True, names=False))
        for column in numbers.T
    ]
    if is_matrix(residuals):
        shown: Value = matrix(np.array(quartiles).T, QUARTILE_NAMES, dimnames_of(residuals)[1])
    else:
        shown = zapped(double(quartiles[0], names=QUARTILE_NAMES), digits + 1)
    print_value(shown, digits=digits)


def print_coefficients(summary: List, digits: int, stars: Value, dots: LazyDots) -> None:
    """The table of a summary, with a row of NAs for each aliased coefficient."""
    table, aliased = summary.get("coefficients"), as_logicals(summary.get("aliased")) == 1
    if not len(aliased):
        write("\nNo Coefficients\n")
        return
    note = f" ({aliased.sum()} not defined because of singularities)" if aliased.any() else ""
    write(f"\nCoefficients:{note}\n")
    if aliased.any():
        cells = np.full((len(aliased), 4), NA_REAL)
        cells[~aliased] = shaped(table)
        table = matrix(cells, names_attr(summary.get("aliased")), dimnames_of(table)[1])
    invoke("printCoefmat", table, dots, digits=digits, signif_stars=stars, na_print="NA")


def correlations(covariance: Value) -> Value:
    cells = shaped(covariance)  # type: ignore[arg-type]
    spread = np.sqrt(np.diagonal(cells))
    return double(cells / np.outer(spread, spread), covariance.attrs)  # type: ignore[union-attr]


def print_correlations(correlation: Value, digits: int, symbolic: Value) -> None:
    if correlation is None or (size := (dim_of(correlation) or ())[0]) < 2:
        return
    write("\nCorrelation of Coefficients:\n")
    if as_logicals(symbolic).tolist() == [1]:
        print_value(invoke("symnum", correlation, abbr_colnames=None))
        return
    texts = invoke("format", invoke("round", correlation, 2), nsmall=2, digits=digits)
    cells = np.where(np.tri(size, k=-1, dtype=bool), shaped(texts), "")
    names: Any = as_strings(dimnames_of(correlation)[0])
    print_value(matrix(cells[1:, :-1], names[1:], names[:-1]), quote=False)
