"""Printing tables of estimates and tests: p-values, stars, coefficient and ANOVA tables."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from rlite.engine import Context, LazyDots, builtin, invoke
from rlite.library.base.display.cells import format_numbers
from rlite.library.base.display.layout import line_width
from rlite.library.base.display.paragraphs import wrapped
from rlite.library.base.display.printer import write_lines
from rlite.library.base.display.pvalues import format_p_values
from rlite.library.base.display.widths import padded
from rlite.library.stats.descriptive.symbol_codes import interval_numbers, symbol_legend
from rlite.values import (
    Array,
    Double,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_integers,
    as_strings,
    attr,
    box,
    character,
    dim_of,
    dimnames_of,
    is_character,
    is_data_frame,
    is_logical,
    length,
    na_real_mask,
    names_of,
    option,
    row_count,
    row_labels,
    warn,
)

_STAR_CUTS = (0, 0.001, 0.01, 0.05, 0.1, 1)
_STARS = ("***", "**", "*", ".", " ")


def significance_stars(p_values: Array) -> list[str]:
    """The stars of each p-value, at one width."""
    places = zip(interval_numbers(p_values, _STAR_CUTS).tolist(), np.isnan(p_values), strict=True)
    return padded(["" if missing else _STARS[at] for at, missing in places])


def print_star_legend() -> None:
    legend, width = symbol_legend(_STAR_CUTS, _STARS), line_width()
    lines = (
        [legend] if len(legend) <= width else [f"  {line}" for line in wrapped(legend, width - 4)]
    )
    title = "Signif. codes:  "
    write_lines(["---", title + legend] if len(title + legend) <= width else ["---", title, *lines])


def _rounded(numbers: Array, digits: float) -> Array:
    return as_doubles(invoke("round", Double(numbers.ravel("F")), float(digits)))


def _as_cells(texts: list[str], like: Array) -> Array:
    return np.array(texts, object).reshape(like.shape, order="F")


def _estimate_cells(estimates: Array, digits: int) -> Array:
    """Estimates and their standard errors, to the decimals that the smallest of them needs."""
    sizes = np.abs(estimates[np.isfinite(estimates) & (estimates != 0)])
    leading = 1 + (np.floor(np.log10(sizes.min())) if sizes.size else 0)
    return _as_cells(
        format_numbers(_rounded(estimates, max(1, digits - leading)), digits), estimates
    )


def _number_cells(
    numbers: Array, estimates: list[int], tests: list[int], digits: int, test_digits: int
) -> Array:
    """All columns but that of p-values."""
    cells = np.full(numbers.shape, "", object)
    cells[:, estimates] = _estimate_cells(numbers[:, estimates], digits)
    statistics = numbers[:, tests]
    cells[:, tests] = _as_cells(
        format_numbers(_rounded(statistics, test_digits), digits), statistics
    )
    for at in set(range(numbers.shape[1])).difference(estimates, tests):
        cells[:, at] = format_numbers(numbers[:, at], digits)
    # A number that is not zero is not shown as one.
    vanished = np.vectorize(lambda text: not re.search("[1-9a-zA-Z]", text), [bool])(cells)
    vanished &= (numbers != 0) & ~np.isnan(numbers)
    vanished[:, tests] = False
    cells.T[vanished.T] = format_numbers(numbers.T[vanished.T], max(1, digits - 1))
    return cells


def _numbers_and_labels(x: Value) -> tuple[Array, Any, Any]:
    if is_data_frame(x):
        columns = [
            as_doubles(invoke("factor", column) if is_character(column) else column)
            for column in box(x).data
        ]
        numbers = np.array(columns).reshape(len(columns), row_count(x)).T
        return numbers, row_labels(x), attr(x, "names")
    dim = dim_of(x)
    if dim is None or len(dim) != 2:
        raise RError("'x' must be coefficient matrix/data frame")
    row_names, column_names = dimnames_of(x)
    return as_doubles(x).reshape(dim, order="F").copy(), row_names, column_names


def _columns(indices: Value) -> list[int]:
    return [at - 1 for at in as_integers(indices).tolist() if at > 0]


@builtin(
    'printCoefmat(x, digits = max(3L, getOption("digits") - 2L), '
    'signif.stars = getOption("show.signif.stars"), signif.legend = signif.stars, '
    "dig.tst = max(1L, min(5L, digits - 1L)), cs.ind = 1:k, tst.ind = k + 1, zap.ind = integer(), "
    "P.values = NULL, has.Pvalue = nc >= 4L && length(cn <- colnames(x)) && "
    'substr(cn[nc], 1L, 3L) %in% c("Pr(", "p-v"), eps.Pvalue = .Machine$double.eps, '
    'na.print = "NA", quote = FALSE, right = TRUE, ...)',
    visible=False,
)
def print_coefmat(
    context: Context,
    x: Value,
    digits: int,
    stars: Value,
    legend: Value,
    test_digits: int,
    estimate_columns: Value = None,
    test_columns: Value = None,
    zap_columns: Value = None,
    show_p: bool | None = None,
    has_p: bool | None = None,
    eps: float = float(np.finfo(float).eps),
    na: str = "NA",
    quote: bool = False,
    right: bool = True,
    dots: LazyDots = LazyDots(),
) -> Value:
    """Print estimates, standard errors, test statistics and p-values as a model summary does.

    > printCoefmat(cbind(Estimate = 2.5, SE = 0.5, t = 5, `Pr(>|t|)` = 0.2))
         Estimate  SE t Pr(>|t|)
    [1,]      2.5 0.5 5      0.2
    """
    numbers, row_names, column_names = _numbers_and_labels(x)
    names, count = as_strings(column_names), numbers.shape[1]
    if has_p is None:
        has_p = count >= 4 and bool(names) and names[-1].startswith(("Pr(", "p-v"))
    if show_p is None:
        show_p = has_p and as_flag(option("show.coef.Pvalues", True))
    elif show_p and not has_p:
        raise RError("'P.values' is TRUE, but 'has.Pvalue' is not")
    if has_p and not show_p:
        numbers, names, count = numbers[:, :-1], names[:-1], count - 1
    given_tests = context.supplied("tst.ind")
    leading = count - show_p - (length(test_columns) if given_tests else 1)
    tests = _columns(test_columns) if given_tests else [leading]
    estimates = (
        _columns(estimate_columns) if context.supplied("cs.ind") else list(range(max(leading, 1)))
    )
    if len(estimates) > leading and context.supplied("cs.ind"):
        raise RError("wrong k / cs.ind")
    if max([*estimates, *tests], default=-1) >= count - show_p:
        raise RError("subscript out of bounds")

    for at in _columns(zap_columns):
        numbers[:, at] = as_doubles(invoke("zapsmall", numbers[:, at], digits))
    cells, plain = np.full(numbers.shape, "", object), count - show_p
    cells[:, :plain] = _number_cells(numbers[:, :plain], estimates, tests, digits, test_digits)
    cells[np.isnan(numbers)] = "NaN"
    cells[na_real_mask(numbers)] = na

    starred = False
    if show_p:
        if not is_logical(stars) or box(stars).is_na()[0]:
            warn('option "show.signif.stars" is invalid: assuming TRUE')
            stars = True
        p_values = numbers[:, -1]
        known = ~np.isnan(p_values)
        cells[known, -1] = format_p_values(p_values[known], test_digits, eps)
        starred = as_flag(stars) and bool((p_values[known] < 0.1).any())
    if starred:
        cells = np.column_stack([cells, np.array(significance_stars(numbers[:, -1]), object)])
        names = names and [*names, ""]
    titles = None if starred else names_of(attr(x, "dimnames"))
    table = character(cells, array_attrs(cells.shape, (row_names, names or None), titles))
    invoke("print.default", table, dots, quote=quote, right=right, na_print=na)
    if starred and as_flag(legend):
        print_star_legend()
    return x


@builtin(
    'print.anova(x, digits = max(getOption("digits") - 2L, 3L), '
    'signif.stars = getOption("show.signif.stars"), ...)',
    visible=False,
)
def print_anova(x: Value, digits: int, stars: Value, dots: LazyDots) -> Value:
    """Print an analysis of variance or deviance table under its heading."""
    heading = attr(x, "heading")
    if heading is not None:
        invoke("cat", heading, sep="\n")
    names = as_strings(_numbers_and_labels(x)[2])
    if not names:
        raise RError("'anova' object must have colnames")
    has_p = names[-1].startswith(("P(", "Pr("))
    tests = [name[1:7] == " value" or name in ("F", "Cp", "Chisq") for name in names]
    zap = [not (test or name.endswith("Df")) for name, test in zip(names, tests, strict=True)]
    zap[-1] &= not has_p or len(names) == 1  # as in GNU R, p-values that stand alone are rounded
    invoke(
        "printCoefmat",
        x,
        dots,
        digits=digits,
        signif_stars=stars,
        has_Pvalue=has_p,
        P_values=has_p,
        cs_ind=None,
        zap_ind=np.flatnonzero(zap) + 1,
        tst_ind=np.flatnonzero(tests) + 1,
        na_print="",
    )
    return x
