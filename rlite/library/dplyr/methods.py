"""Base R's operations on grouped data frames, and the hooks for other kinds of data frame."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, builtin, invoke, provides
from rlite.library.dplyr.binding import bind_cols, bind_rows
from rlite.library.dplyr.checks import checked_frame, defunct
from rlite.library.dplyr.results import as_tibble, renamed_groups, with_columns, with_rows
from rlite.library.vctrs.frames import bare_frame, columns_of
from rlite.library.vctrs.groups import reconstructed
from rlite.library.vctrs.slices import recycle
from rlite.values import (
    List,
    Value,
    as_integers,
    as_strings,
    attrs_of,
    integer,
    names_of,
    row_count,
)


@builtin("`names<-.grouped_df`(x, value)")
@builtin("`names<-.rowwise_df`(x, value)")
def set_names(x: List, value: Value) -> Value:
    """Rename the columns, the keys among them."""
    names = attrs_of(invoke("names<-", List(x.data), value=value)).get("names")
    if names is None:
        return invoke("names<-", as_tibble(x), value=value)
    changes = dict(zip(names_of(x) or (), as_strings(names), strict=False))
    return renamed_groups(x.with_attrs({**attrs_of(x), "names": names}), changes)


@builtin("as.data.frame.grouped_df(x, row.names = NULL, optional = FALSE, ...)")
@builtin("as.data.frame.rowwise_df(x, row.names = NULL, optional = FALSE, ...)")
def as_data_frame(x: List, _row_names: Ignored, _optional: Ignored, _dots: Ignored) -> Value:
    """A plain data frame, without groups."""
    return bare_frame(x.items(), row_count(x))


@builtin("as_tibble.grouped_df(x, ...)")
@builtin("as_tibble.rowwise_df(x, ...)")
def grouped_as_tibble(x: List, _dots: Ignored) -> Value:
    """A tibble without groups."""
    return as_tibble(x)


@builtin("rbind.grouped_df(..., deparse.level = 1)")
@builtin("rbind.rowwise_df(..., deparse.level = 1)")
def rbind(dots: LazyDots, _level: Ignored) -> Value:
    """`bind_rows`."""
    return bind_rows(dots, None)


@builtin("cbind.grouped_df(..., deparse.level = 1)")
def cbind(dots: LazyDots, _level: Ignored) -> Value:
    """`bind_cols`."""
    return bind_cols(dots, "unique")


@builtin("dplyr_reconstruct(data, template)")
def dplyr_reconstruct(data: Value, template: Value) -> Value:
    """`data` with the class, the attributes and the grouping of `template`."""
    return reconstructed(
        checked_frame(data, "dplyr_reconstruct"), checked_frame(template, "dplyr_reconstruct")
    )


@builtin("dplyr_row_slice(data, i, ..., preserve = FALSE)", dispatch=True)
def dplyr_row_slice(data: Value, index: Value, _dots: Ignored, preserve: bool) -> Value:
    """The rows `i`, with the groups brought up to date."""
    frame = checked_frame(data, "dplyr_row_slice")
    rows = as_integers(invoke("[", integer(np.arange(row_count(frame))), index))
    return with_rows(frame, rows[rows >= 0], preserve)


@builtin("dplyr_col_modify(data, cols)", dispatch=True)
def dplyr_col_modify(data: Value, changes: List) -> Value:
    """`data` with the columns in the list `cols` set or, where they are NULL, removed."""
    frame = checked_frame(data, "dplyr_col_modify")
    columns = {
        **columns_of(frame),
        **{n: recycle(x, row_count(frame), n) for n, x in changes.items()},
    }
    return with_columns(frame, {name: x for name, x in columns.items() if x is not None})


@builtin("collect(x, ...)", dispatch=True)
@builtin("compute(x, ...)", dispatch=True)
@builtin("collapse(x, ...)", dispatch=True)
def collect(x: Value, _dots: Ignored) -> Value:
    """Bring the result of a query into memory. A data frame is there already."""
    return checked_frame(x, "collect")


_UNDERSCORED = "arrange count distinct filter group_by mutate rename select summarise summarize"
_DEFUNCT = {
    **dict.fromkeys(("summarise_each", "summarize_each", "mutate_each"), ("0.7.0", "across()")),
    **{f"{verb}_": ("0.7.0", f"{verb}()") for verb in _UNDERSCORED.split()},
    "tbl_df": ("1.0.0", "tibble::as_tibble()"),
    "as.tbl": ("1.0.0", "tibble::as_tibble()"),
    "add_rownames": ("1.0.0", "tibble::rownames_to_column()"),
    "combine": ("1.0.0", "vctrs::vec_c()"),
}
provides(
    "summarise_each summarize_each mutate_each arrange_ count_ distinct_ filter_ group_by_ mutate_ "
    "rename_ select_ summarise_ summarize_ tbl_df as.tbl add_rownames combine"
)


def _defunct(context: Context, _dots: Ignored) -> Value:
    """No longer part of dplyr; the error says what to use instead."""
    name = context.function.code.name
    defunct(f"`{name}()`", *_DEFUNCT[name])


for _name in _DEFUNCT:
    builtin(f"{_name}(...)")(_defunct)
