"""Coding numbers as symbols: `symnum`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rlite.engine import Context, builtin, invoke
from rlite.library.base.display.cells import format_numbers
from rlite.values import (
    Array,
    Atomic,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_int,
    as_string,
    as_strings,
    attr,
    character,
    dim_of,
    dimnames_of,
    is_character,
    is_logical,
    is_numeric,
    length,
    shape_attrs,
    with_attr,
    with_attrs,
    with_class,
)


def interval_numbers(values: Array, cuts: Sequence[float]) -> Array:
    """For each value, which interval between `cuts` holds it; the first includes its left end."""
    return np.clip(np.searchsorted(cuts, values) - 1, 0, len(cuts) - 2)


def symbol_legend(cuts: Sequence[float], symbols: Sequence[str]) -> str:
    quoted = as_strings(invoke("sQuote", character(symbols)))
    ends = [format_numbers([cut], 15)[0] for cut in cuts]
    return (
        " ".join(f"{end} {symbol}" for end, symbol in zip(ends, quoted, strict=False))
        + f" {ends[-1]}"
    )


def _end_symbol(symbol: Value, end: float) -> str:
    return as_string(symbol) if is_character(symbol) else format_numbers([end], 1)[0]


def _abbreviated_columns(symbols: Value, abbreviate: Value) -> Value:
    labels = attr(symbols, "dimnames")
    if abbreviate is None:
        shown = character([""] * length(labels.data[1]))
    elif abbreviate is False:
        return symbols
    else:
        shown = invoke("abbreviate", labels.data[1], minlength=as_int(abbreviate))
    return with_attr(
        symbols, "dimnames", List([labels.data[0], shown, *labels.data[2:]], labels.attrs)
    )


@builtin(
    "symnum(x, cutpoints = c(0.3, 0.6, 0.8, 0.9, 0.95), "
    'symbols = if (numeric.x) c(" ", ".", ",", "+", "*", "B") else c(".", "|"), '
    'legend = length(symbols) >= 3, na = "?", eps = 1e-05, numeric.x = is.numeric(x), '
    'corr = missing(cutpoints) && numeric.x, show.max = if (corr) "1", show.min = NULL, '
    "abbr.colnames = has.colnames, lower.triangular = corr && is.numeric(x) && is.matrix(x), "
    "diag.lower.tri = corr && !is.null(show.max))"
)
def symnum(
    context: Context,
    x: Atomic,
    cutpoints: Value,
    symbols: Value,
    legend: bool,
    na: Value,
    eps: float,
    numeric: bool,
    corr: bool | None = None,
    show_max: Value = None,
    show_min: Value = None,
    abbreviate: Value = True,
    lower: bool | None = None,
    diagonal: bool | None = None,
) -> Value:
    """Code numbers as symbols by the interval that they fall in, or logical values as two.

    > symnum(c(TRUE, FALSE, TRUE))
    [1] | . |
    """
    corr = numeric and not context.supplied("cutpoints") if corr is None else corr
    show_max = "1" if corr and not context.supplied("show.max") else show_max
    if not len(x):
        return with_class(character([], shape_attrs(x)), "noquote")
    marks, missing, key = np.array(as_strings(symbols), object), x.is_na(), None
    if numeric:
        values = np.abs(as_doubles(x)) if corr else as_doubles(x)
        cuts = np.unique([0, *as_doubles(cutpoints), 1] if corr else as_doubles(cutpoints)).tolist()
        _check_intervals(values[~missing], cuts, len(marks), eps, corr)
        coded = marks[interval_numbers(values, cuts)]
        if show_max is not None:
            coded[values >= cuts[-1] - eps] = _end_symbol(show_max, cuts[-1])
        if show_min is not None:
            coded[values <= cuts[0] + eps] = _end_symbol(show_min, cuts[0])
        key = symbol_legend(cuts, marks.tolist())
    elif len(marks) == 2:
        coded = marks[(x.data == 1).astype(int)]
    else:
        raise RError("must have 2 'symbols' for logical 'x' argument")
    coded[missing] = ("?" if na else "") if is_logical(na) else as_string(na)
    if key is not None and missing.any() and not is_logical(na):
        key += f" \t    ## NA: {as_string(invoke('sQuote', na))}"
    dim = dim_of(x) or ()
    if len(dim) == 2 and (corr and is_numeric(x) if lower is None else lower):
        diagonal = corr and show_max is not None if diagonal is None else diagonal
        coded[~np.tri(*dim, 0 if diagonal else -1, bool).ravel("F")] = ""
    result: Value = character(coded, x.attrs)
    if len(dim) >= 2 and dimnames_of(x)[1] is None:
        labels = [dimnames_of(x)[0], [""] * dim[1], *dimnames_of(x)[2:]]
        result = with_attrs(result, array_attrs(dim, labels))
    elif len(dim) >= 2:
        result = _abbreviated_columns(result, abbreviate)
    return with_class(with_attr(result, "legend", key if legend else None), "noquote")


def _check_intervals(
    values: Array, cuts: list[float], symbols: int, eps: float, corr: bool
) -> None:
    if (values < cuts[0] - eps).any() or (values > cuts[-1] + eps).any():
        ends = ("-1", "1") if corr else [format_numbers([at])[0] for at in (cuts[0], cuts[-1])]
        raise RError(f"'x' must be between {ends[0]} and {ends[1]}")
    if symbols != len(cuts) - 1:
        relation = "one less than" if corr else "one more than"
        raise RError(f"number of 'cutpoints' must be {relation} number of symbols")
