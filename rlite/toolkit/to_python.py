"""R values as Python's data. Whole columns are converted at once, and always copied."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import current, invoke
from rlite.toolkit.from_python import NA_LEVEL, NAIVE_ZONE
from rlite.toolkit.row_labels import RowLabels, numbers_as_index
from rlite.values import (
    NA_INT,
    Array,
    Atomic,
    Character,
    Integer,
    List,
    Logical,
    Raw,
    Value,
    as_doubles,
    as_string,
    attr,
    box,
    dim_of,
    dimnames_of,
    has_automatic_row_names,
    inherits,
    is_data_frame,
    is_factor,
    levels_of,
    names_of,
    old_class,
    row_count,
)

Fallback = Callable[[Value], Any]

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_KNOWN_CLASSES = frozenset(
    {
        "factor",
        "ordered",
        "Date",
        "POSIXct",
        "POSIXt",
        "difftime",
        "table",
        "xtabs",
        "AsIs",
        "ts",
        "mts",
        "matrix",
        "array",
    }
)


def _unchanged(value: Value) -> Any:
    return value


def _counted(numbers: Array, dtype: str) -> Array:
    whole = np.where(np.isfinite(numbers), numbers, 0).astype(np.int64)
    whole[~np.isfinite(numbers)] = np.iinfo(np.int64).min  # NaT
    return whole.view(dtype)


def _array(x: Atomic) -> Array:
    """As numpy holds it. Integers and logicals with NA become masked arrays."""
    if inherits(x, "Date"):
        return _counted(np.floor(as_doubles(x)), "datetime64[D]")
    if inherits(x, "POSIXct"):
        return _counted(np.round(as_doubles(x) * 1e6), "datetime64[us]")
    if inherits(x, "difftime"):
        scale = _SECONDS[as_string(attr(x, "units"))] * 1e6
        return _counted(np.round(as_doubles(x) * scale), "timedelta64[us]")
    data = x.data == 1 if isinstance(x, Logical) else x.data.copy()
    if isinstance(x, Logical | Integer) and x.data.min(initial=0) == x.na:
        return np.ma.MaskedArray(data, x.is_na())
    return data


def _zone(x: Value) -> str:
    return as_string(attr(x, "tzone") or "") or "UTC"


def _column(x: Any, fallback: Fallback) -> Any:
    """As pandas holds it."""
    import pandas as pd

    x = box(invoke("as.POSIXct", x) if inherits(x, "POSIXlt") else x)
    if isinstance(x, List):
        return np.fromiter((to_python(item, fallback) for item in x.data), object, len(x))
    if is_factor(x):
        levels = [NA_LEVEL if level is None else level for level in levels_of(x)]
        codes = np.where(x.data == NA_INT, -1, x.data - 1)
        return pd.Categorical.from_codes(codes, levels, ordered=inherits(x, "ordered"))
    if isinstance(x, Character):
        return (
            pd.Series(x.data, copy=True).array
            if not x.is_na().all()
            else pd.array(x.data, "string")
        )
    array = _array(x)
    if inherits(x, "Date"):
        import pyarrow as pa

        return pd.arrays.ArrowExtensionArray(pa.array(array))
    if inherits(x, "POSIXct") and _zone(x) != NAIVE_ZONE:
        return pd.DatetimeIndex(array).tz_localize("UTC").tz_convert(_zone(x)).array
    return _masked(array) if isinstance(array, np.ma.MaskedArray) else array


def _masked(array: Any) -> Any:
    import pandas as pd

    kind = pd.arrays.BooleanArray if array.dtype == bool else pd.arrays.IntegerArray
    return kind(array.data, array.mask)


def _index(names: list[Any]) -> Any:
    return current().state(RowLabels).index_for(names)


def _frame(x: List, fallback: Fallback) -> Any:
    import pandas as pd

    if any(dim_of(column) or is_data_frame(column) for column in x.data):
        flat = {"check.names": False, "stringsAsFactors": False}
        x = invoke(
            "do.call", "data.frame", invoke("c", x, **flat)
        )  # a matrix column becomes several
    index = pd.RangeIndex(row_count(x))
    if not has_automatic_row_names(x):
        rows = attr(x, "row.names")
        index = numbers_as_index(rows) if isinstance(rows, Integer) else _index(rows.data.tolist())
    frame = pd.DataFrame(
        dict(enumerate(_column(each, fallback) for each in x.data)), index=index, copy=False
    )
    frame.columns = names_of(x) or []
    return frame


def _scalar(x: Atomic) -> Any:
    if x.attrs is None and (not x.is_na()[0] or x.type_name in ("double", "complex")):
        return bool(x.data[0]) if isinstance(x, Logical) else x.data.item(0)
    import pandas as pd

    item = pd.NA if x.is_na()[0] else _column(x, _unchanged)[0]
    if isinstance(item, pd.Timestamp):
        return item.to_pydatetime()
    return item.item() if isinstance(item, np.generic) else item


def _atomic(x: Atomic, fallback: Fallback) -> Any:
    dim, names = dim_of(x) or (), names_of(x)
    if isinstance(x, Raw) and not dim:
        return x.data.tobytes()
    if names is not None:
        import pandas as pd

        return pd.Series(_column(x, fallback), index=_index(names), copy=False)
    if len(dim) < 2:
        if len(x) == 1:
            return _scalar(x)
        zoned = inherits(x, "POSIXct") and _zone(x) != NAIVE_ZONE
        return _column(x, fallback) if zoned or is_factor(x) else _array(x)
    array = _array(x).reshape(dim, order="F")
    if len(dim) > 2 or attr(x, "dimnames") is None:
        return array
    import pandas as pd

    rows, columns = (labels and labels.data.tolist() for labels in dimnames_of(x))
    index = _index(rows) if rows else None
    if not isinstance(array, np.ma.MaskedArray):
        return pd.DataFrame(array, index=index, columns=columns)
    frame = pd.DataFrame(dict(enumerate(map(_masked, array.T))), index)
    return frame.set_axis(columns, axis=1) if columns else frame


def to_python(value: Value, fallback: Fallback = _unchanged) -> Any:
    """`fallback` converts what has no counterpart in Python, such as a fit or a function."""
    if value is None or isinstance(value, float | int | str):
        return value
    if inherits(value, "POSIXlt"):
        value = invoke("as.POSIXct", value)
    if isinstance(value, List) and is_data_frame(value):
        return _frame(value, fallback)
    if isinstance(value, Atomic) and _KNOWN_CLASSES.issuperset(old_class(value)):
        return _atomic(value, fallback)
    if (
        isinstance(value, List)
        and value.type_name == "list"
        and not old_class(value)
        and not dim_of(value)
    ):
        items, names = [to_python(item, fallback) for item in value.data], names_of(value)
        if names is None:
            return items
        if all(names) and len(set(names)) == len(names):
            return dict(zip(names, items, strict=True))
    return fallback(value)
