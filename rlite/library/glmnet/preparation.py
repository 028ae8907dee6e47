"""Predictors and responses in the form that glmnet takes."""

from __future__ import annotations

import numpy as np

from rlite.engine import LazyDots, builtin, invoke
from rlite.library.Matrix.storage import is_sparse, sparse
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    attr,
    double,
    inherits,
    is_character,
    is_data_frame,
    is_factor,
    length,
    levels_of,
    matrix,
    record,
    row_count,
    row_labels,
    with_attr,
    with_class,
)


def _indicators(frame: List) -> tuple[Array, list[str]]:
    """Numbers as they are, and a column for every level of a factor."""
    blocks, names = [], []
    for name, column in frame.items():
        if is_factor(column) or is_character(column):
            groups = invoke("as.factor", column)
            codes, levels = as_integers(groups)[:, None], levels_of(groups)
            blocks.append(np.where(codes > 0, codes == np.arange(1, len(levels) + 1), NA_REAL))
            names += [f"{name}{level}" for level in levels]
        else:
            blocks.append(as_doubles(column))
            names.append(name)
    return np.column_stack(blocks), names


@builtin(
    "makeX(train, test = NULL, na.impute = FALSE, sparse = FALSE)",
    needs="is.data.frame(train), length(train) > 0",
)
def make_predictors(train: List, test: Value, impute: bool, as_sparse: bool) -> Value:
    """Make a matrix from a data frame, with a column for every level of each factor.

    With `test`, it gives `x` and `xtest` with the same columns. `na.impute` fills each gap with the
    column's mean in `train`.
    """
    if not is_data_frame(train):
        raise RError("'train' must be a data frame")
    whole, rows = train if test is None else invoke("rbind", train, test), row_count(train)
    cells, names = _indicators(whole)
    means = np.nanmean(cells[:rows], 0)
    table: Value = matrix(
        np.where(np.isnan(cells), means, cells) if impute else cells,
        row_labels(whole) if is_character(attr(whole, "row.names")) else numbered(len(cells)),
        names,
    )
    table = sparse(table) if as_sparse else table
    x = table if test is None else invoke("[", table, np.arange(1, rows + 1), MISSING)
    if impute and not as_sparse:
        x = with_attr(x, "means", double(means, names=names))
    return (
        x
        if test is None
        else record({"x": x, "xtest": invoke("[", table, -np.arange(1, rows + 1), MISSING)})
    )


@builtin("na.replace(x, m)", needs="length(m) >= NCOL(x)")
def replace_missing(x: Value, values: Value) -> Value:
    """Fill the gaps in each column of a matrix with that column's element of `m`."""
    cells, rows, columns = labelled_matrix(x)
    filled = matrix(
        np.where(np.isnan(cells), as_doubles(values)[: cells.shape[1]], cells), rows, columns
    )
    return sparse(filled) if is_sparse(x) else filled


@builtin("stratifySurv(y, strata = rep(1, NROW(y)))")
def stratify(y: Value, strata: Value) -> Value:
    """Mark the strata of a survival response, for a stratified Cox model."""
    if not inherits(y, "Surv") or length(strata) != row_count(y):
        raise RError("y must be a Surv object, with one of 'strata' for each row")
    return with_class(with_attr(y, "strata", strata), "stratifySurv", "Surv")


@builtin("`[.stratifySurv`(x, i, ...)")
def subset_stratified(y: Value, rows: Value = MISSING, dots: LazyDots = LazyDots()) -> Value:
    """Take some rows, with their strata."""
    part = invoke("[", with_class(with_attr(y, "strata", None), "Surv"), rows, dots)
    return stratify(part, invoke("[", attr(y, "strata"), rows)) if inherits(part, "Surv") else part
