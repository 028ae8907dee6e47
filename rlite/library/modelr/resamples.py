"""Resamples, which point at rows of a data frame without copying them."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, builtin, current, invoke
from rlite.library.tibble.frames import make_tibble
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    character,
    inherits,
    integer,
    is_data_frame,
    length,
    make_list,
    names_of,
    record,
    replace_member,
    row_count,
)

_SHOWN = 10


def _rows(data: Value) -> int:
    if not is_data_frame(data):
        raise RError("`data` must be a data frame.")
    return row_count(data)


def _shuffled(values: Array) -> Array:
    return values[as_integers(invoke("sample.int", len(values))) - 1]


def _where(data: Value, chosen: Array) -> Value:
    return resample(data, integer(np.flatnonzero(chosen) + 1))


def _numbered(count: int) -> Value:
    return character(str(at + 1).zfill(len(str(count))) for at in range(count))


@builtin("resample(data, idx)")
def resample(data: Value, rows: Value) -> Value:
    """These rows of a data frame; `as.data.frame` fetches them."""
    _rows(data)
    return record({"data": data, "idx": integer(as_integers(rows))}, "resample")


@builtin("as.data.frame.resample(x, ...)")
def fetched(x: List, _dots: Ignored) -> Value:
    """The rows of a resample."""
    data = x.get("data")
    return invoke("[", data, x.get("idx"), np.arange(1.0, length(data) + 1), drop=False)


@builtin("as.integer.resample(x, ...)")
@builtin("as.integer.permutation(x, ...)")
def positions(x: List, _dots: Ignored) -> Value:
    """The row numbers of a resample."""
    return x.get("idx")


@builtin("dim.resample(x, ...)")
@builtin("dim.permutation(x, ...)")
def shape(x: List, _dots: Ignored) -> Value:
    """The numbers of rows and columns of a resample."""
    return integer([length(x.get("idx")), length(x.get("data"))])


@builtin("obj_sum.resample(x, ...)")
def summed_up(x: List, _dots: Ignored) -> str:
    """How a resample shows in a tibble."""
    kind = (
        f"permutation ({', '.join(as_strings(x.get('columns')))})"
        if inherits(x, "permutation")
        else "resample"
    )
    return f"{kind} [{length(x.get('idx')):,} x {length(x.get('data')):,}]"


@builtin("obj_sum.permutation(x, ...)")
def abbreviated(x: List, _dots: Ignored) -> str:
    """How a permutation shows in a tibble."""
    return f"{as_string(invoke('abbreviate', 'permutation', 8))}[,{length(x.get('data'))}]"


@builtin("print.resample(x, ...)", visible=False)
@builtin("print.permutation(x, ...)", visible=False)
def print_resample(x: List, _dots: Ignored) -> Value:
    """Show the size of a resample and its first row numbers."""
    rows = as_integers(x.get("idx"))
    shown = [*map(str, rows[:_SHOWN]), *["..."] * (len(rows) > _SHOWN)]
    current().write(f"<{summed_up(x, None)}> {', '.join(shown)}\n")
    return x


@builtin("resample_bootstrap(data)")
def resample_bootstrap(data: Value) -> Value:
    """As many rows as the data have, drawn with replacement."""
    return resample(data, invoke("sample.int", _rows(data), replace=True))


def _parts(data: Value, shares: Array) -> list[Any]:
    count = _rows(data)
    edges = np.cumsum(shares / shares.sum())[:-1]
    groups = _shuffled(np.searchsorted(edges, np.arange(1, count + 1) / count, side="right"))
    return [_where(data, groups == at) for at in range(len(shares))]


@builtin("resample_partition(data, p)")
def resample_partition(data: Value, shares: Value) -> Value:
    """Split the rows at random, in the named shares `p`."""
    if length(shares) < 2 or not names_of(shares):
        raise RError("`p` must be a named numeric vector with at least two values.")
    return make_list(_parts(data, as_doubles(shares)), names=names_of(shares))


@builtin('bootstrap(data, n, id = ".id")')
def bootstrap(data: Value, count: int, key: str) -> Value:
    """A tibble of `n` bootstrap resamples."""
    straps = List([resample_bootstrap(data) for _ in range(count)])
    return make_tibble([("strap", straps), (key, _numbered(count))])


@builtin('crossv_mc(data, n, test = 0.2, id = ".id")')
def random_splits(data: Value, count: int, test: float, key: str) -> Value:
    """A tibble of `n` random splits into `train` and `test`."""
    if not 0 < test < 1:
        raise RError("`test` must be a value between 0 and 1.")
    splits = [_parts(data, np.array([1 - test, test])) for _ in range(count)]
    train, held = (List([split[side] for split in splits]) for side in (0, 1))
    return make_tibble([("train", train), ("test", held), (key, _numbered(count))])


def _folds(data: Value, folds: Array, key: str, labels: Value) -> Value:
    names = [str(at + 1) for at in range(length(labels))]
    train = make_list((_where(data, folds != at) for at in range(len(names))), names=names)
    test = make_list((_where(data, folds == at) for at in range(len(names))), names=names)
    return make_tibble([("train", train), ("test", test), (key, labels)])


@builtin('crossv_kfold(data, k = 5, id = ".id")')
def k_folds(data: Value, count: int, key: str) -> Value:
    """A tibble of `k` splits, in which each row is tested once."""
    if not 0 < count <= _rows(data):
        raise RError("`k` must be between 1 and the number of rows.")
    return _folds(data, _shuffled(np.arange(_rows(data)) % count), key, _numbered(count))


@builtin('crossv_loo(data, id = ".id")')
def leave_one_out(data: Value, key: str) -> Value:
    """A tibble of splits that each test one row."""
    rows = np.arange(_rows(data))
    return _folds(data, rows, key, integer(rows + 1))


@builtin("resample_permutation(data, columns, idx = NULL)")
def permutation(data: Value, columns: Value, rows: Value) -> Value:
    """A data frame with some columns shuffled; `as.data.frame` fetches it."""
    return record(
        {"data": data, "columns": columns, "idx": rows or invoke("sample.int", _rows(data))},
        "permutation",
    )


@builtin('permute(data, n, ..., .id = ".id")')
def permute(data: Value, count: int, dots: LazyDots, key: str) -> Value:
    """A tibble of `n` copies of the data, in each of which the chosen columns are shuffled."""
    columns = invoke("names", invoke("dplyr::select", data, dots))
    return make_tibble(
        [
            ("perm", List([permutation(data, columns, None) for _ in range(count)])),
            (key, _numbered(count)),
        ]
    )


@builtin("as.data.frame.permutation(x, ...)")
def permuted(x: List, _dots: Ignored) -> Value:
    """The data, with their columns shuffled."""
    data = x.get("data")
    for name in as_strings(x.get("columns")):
        data = replace_member(data, name, invoke("[", data.get(name), x.get("idx")))
    return data
