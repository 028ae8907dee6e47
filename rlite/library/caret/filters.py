"""Finding predictors that say little, or what others say."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    character,
    data_frame,
    double,
    integer,
    length,
    logical,
    make_list,
    matrix,
    record,
    shaped,
)


@builtin("nearZeroVar(x, freqCut = 95/5, uniqueCut = 10, saveMetrics = FALSE, names = FALSE)")
@builtin("nzv(x, freqCut = 95/5, uniqueCut = 10, saveMetrics = FALSE, names = FALSE)")
def near_zero_variance(
    x: Value, most_ratio: float, least_percent: float, with_metrics: bool, by_name: bool
) -> Value:
    """The positions or `names` of the columns that are constant, or nearly so.

    In those, the commonest value is over `freqCut` times as common as the next, and at most
    `uniqueCut` percent of the values are distinct. `saveMetrics` gives these figures instead.
    """
    columns = list(invoke("as.data.frame", x).items())
    ratios, percents = np.zeros(len(columns)), np.zeros(len(columns))
    for at, (_, column) in enumerate(columns):
        counts = np.sort(as_doubles(invoke("table", column)))
        counts = counts[counts > 0]
        ratios[at] = counts[-1] / counts[-2] if len(counts) > 1 else 0
        percents[at] = 100 * len(counts) / max(length(column), 1)
    is_near = (ratios == 0) | ((ratios > most_ratio) & (percents <= least_percent))
    names = [name for name, _ in columns]
    if with_metrics:
        figures = {"freqRatio": double(ratios), "percentUnique": double(percents)}
        return data_frame(
            figures | {"zeroVar": logical(ratios == 0), "nzv": logical(is_near)}, names
        )
    found = np.flatnonzero(is_near)
    return character([names[at] for at in found]) if by_name else integer(found + 1)


def _most_redundant(sizes: Array, most: float, is_verbose: bool) -> list[int]:
    """Of each pair above the limit, the column with more correlation with those still left."""
    np.fill_diagonal(sizes, np.nan)
    order = np.argsort(-np.nanmean(sizes, 0), kind="stable")
    left, dropped, last = sizes[order][:, order], [], -1
    for first, second in zip(*np.nonzero(np.triu(left > most)), strict=True):
        if np.isnan(size := left[first, second]):
            continue
        own, others = np.nanmean(left[first]), np.nanmean(np.delete(left, second, 0))
        dropped.append(loser := first if own > others else second)
        left[loser] = left[:, loser] = np.nan
        last = first
        if is_verbose:
            shown = [formatted(round(each, 3)) for each in (size, own, others)]
            write(
                f"Compare row {order[first] + 1}  and column  {order[second] + 1} with corr  {shown[0]} \n"
                f"  Means:  {shown[1]} vs {shown[2]} so flagging column {order[loser] + 1} \n"
            )
    if is_verbose and last < len(left) - 2:
        write(f"All correlations <= {formatted(most)} \n")
    return order[sorted(dropped)].tolist()


@builtin("findCorrelation(x, cutoff = 0.9, verbose = FALSE, names = FALSE, exact = ncol(x) < 100)")
def find_correlation(
    table: Value, most: float, is_verbose: bool, by_name: bool, is_exact: bool
) -> Value:
    """The columns of a correlation matrix to drop, so that no pair is above `cutoff`.

    With `exact`, mean correlations are worked out again after each drop.
    """
    correlations, _, names = labelled_matrix(table)
    sizes = np.abs(correlations)
    if np.isnan(sizes).any():
        raise RError("The correlation matrix has some missing values.")
    if len(sizes) < 2 or sizes.shape != sizes.T.shape or not np.allclose(sizes, sizes.T):
        raise RError(
            "correlation matrix is not symmetric" if len(sizes) > 1 else "only one variable given"
        )
    if by_name and names is None:
        raise RError("'x' must have column names when `names = TRUE`")
    if is_exact:
        found = _most_redundant(sizes, most, is_verbose)
    else:
        (columns, rows), means = np.nonzero(np.triu(sizes > most, 1).T), sizes.mean(0)
        is_column = means[columns] > means[rows]
        found = list(dict.fromkeys([*columns[is_column], *rows[~is_column]]))
        for row, column, loser in (
            zip(rows, columns, np.where(is_column, columns, rows), strict=True)
            if is_verbose
            else ()
        ):
            write(
                f" Combination row {row + 1} and column {column + 1} is above the cut-off, value = "
                f"{formatted(round(correlations[row, column], 3))} \n \t Flagging column {loser + 1} \n"
            )
    places = integer(np.array(found, int) + 1)
    return invoke("[", names, places) if by_name else places


@builtin("findLinearCombos(x)")
def find_linear_combinations(table: Value) -> Value:
    """List each column that is a linear combination of others, with those, and which to remove."""
    decomposed = invoke("qr", matrix(labelled_matrix(table)[0]))
    rank, order = int(numbers(decomposed, "rank")[0]), as_integers(decomposed.get("pivot"))
    triangle = shaped(invoke("qr.R", decomposed))[:rank]
    weights = np.linalg.solve(triangle[:, :rank], triangle[:, rank:])
    sets = [
        integer(np.r_[own, order[:rank][np.abs(each) >= 1e-6]])
        for own, each in zip(order[rank:], weights.T, strict=True)
    ]
    return record(
        {"linearCombos": make_list(sets), "remove": integer(order[rank:]) if sets else None}
    )


@builtin("checkConditionalX(x, y)", needs="NROW(x) == length(y)")
def constant_within_class(x: Value, y: Value) -> Value:
    """The columns that have only one value within some class of `y`."""
    return checked_resamples(make_list([invoke("seq_along", y)]), x, y)


@builtin("checkResamples(index, x, y)", needs="NROW(x) == length(y)")
def checked_resamples(index: List, x: Value, y: Value) -> Value:
    """The columns that have only one value within some class, in some resample of `index`."""
    found = [
        at
        for rows in index.data
        for part in invoke("split", rows, invoke("[", y, rows), drop=True).data
        for at, column in enumerate(invoke("as.data.frame", x).data, 1)
        if length(invoke("unique", invoke("[", column, part))) < 2
    ]
    return integer(list(dict.fromkeys(found)))
