"""Python's data as R values. Whole columns are converted at once, and always copied."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rlite.engine import current
from rlite.toolkit.row_labels import RowLabels
from rlite.values import (
    MAX_INT,
    NA,
    NA_INT,
    NA_REAL,
    Array,
    RObject,
    Value,
    Vector,
    array_attrs,
    character,
    complex_vector,
    data_frame,
    double,
    integer,
    logical,
    make_factor,
    make_list,
    raw_vector,
    unbox,
    with_attr,
    with_attrs,
)

NAIVE_ZONE = "GMT"  # marks times that came without a zone, so that they go back without one
NA_LEVEL = "<NA>"  # pandas has no category for a missing value, as `addNA` makes
_EXACT = 2**53
_SECOND = np.timedelta64(1, "s")

Fallback = Callable[[Any], Value]


def _refuse(thing: Any) -> Value:
    raise TypeError(f"cannot convert {type(thing).__name__} to an R value")


def _whole_numbers(values: Array, missing: Array | None) -> Vector:
    """Integers where all fit in 32 bits, and doubles where those are exact."""
    present = values if missing is None else values[~missing]
    largest = max(int(present.max()), -int(present.min())) if present.size else 0
    if largest > _EXACT:
        raise OverflowError(
            f"R cannot hold {largest} exactly; pass such integers as floats or strings"
        )
    kind, na = (integer, NA_INT) if largest <= MAX_INT else (double, NA_REAL)
    result = kind(values.astype(np.int32 if kind is integer else np.float64))
    if missing is not None:
        result.data[missing] = na
    return result


def _seconds(spans: Array) -> Array:
    return np.where(np.isnat(spans), NA_REAL, spans / _SECOND)


def _times(values: Array, zone: str) -> Vector:
    seconds = _seconds(values - np.datetime64(0, "s"))
    if np.datetime_data(values.dtype)[0] in ("D", "W", "M", "Y"):
        return double(seconds / 86400, {"class": character(["Date"])})
    return double(seconds, {"class": character(["POSIXct", "POSIXt"]), "tzone": character([zone])})


def _from_flat(values: Array, missing: Array | None, fallback: Fallback) -> Vector:
    code = values.dtype.kind
    if code in "iu":
        return _whole_numbers(values, missing)
    if code == "b":
        return logical(values.copy(), na=missing)
    if code == "M":
        return _times(values, NAIVE_ZONE)
    if code == "m":
        return double(
            _seconds(values), {"class": character(["difftime"]), "units": character(["secs"])}
        )
    if code == "O":
        if missing is not None:
            values = np.where(missing, None, values)  # type: ignore[call-overload]
        return _from_items(values.tolist(), fallback)
    if code not in "fcUT":
        raise TypeError(f"cannot convert an array of {values.dtype} to an R value")
    make, dtype = {"f": (double, np.float64), "c": (complex_vector, np.complex128)}.get(
        code, (character, object)
    )
    result: Vector = make(values.astype(dtype))
    if missing is not None:
        result.data[missing] = result.na
    return result


def _is_missing(item: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return item is None or (pandas is not None and (item is pandas.NA or item is pandas.NaT))


def _from_items(items: Sequence[Any], fallback: Fallback) -> Vector:
    """A vector if the items are scalars of one kind (None is NA), and otherwise a list."""
    kinds = set(map(type, items))
    if kinds and kinds <= {str, type(None)} and str in kinds:
        return character(list(items))
    missing = np.fromiter(map(_is_missing, items), bool, len(items))
    present = [item for item, absent in zip(items, missing, strict=True) if not absent]

    def all_are(*types: type) -> bool:
        return all(isinstance(item, types) for item in present)

    def spread(values: Any, dtype: Any, filler: Any = 0) -> Array:
        array = np.full(len(items), filler, dtype)
        array[~missing] = values
        return array

    if items and all_are(bool, np.bool_):
        return logical(spread(present, bool), na=missing)
    if present and all_are(int, np.integer):
        return _whole_numbers(spread(present, object), missing)
    if present and all_are(int, float, np.integer, np.floating):
        _whole_numbers(
            np.array([n for n in present if isinstance(n, int | np.integer)], object), None
        )
        return double(spread(present, np.float64, NA_REAL))
    if present and all_are(str):
        return character(spread(list(map(str, present)), object, None))
    if present and all_are(datetime.datetime):
        zone = present[0].tzinfo
        utc = [t.astimezone(datetime.UTC).replace(tzinfo=None) if t.tzinfo else t for t in present]
        return _times(spread(utc, "datetime64[us]", "NaT"), _zone_name(zone))
    if present and all_are(datetime.date):
        return _times(spread(present, "datetime64[D]", "NaT"), NAIVE_ZONE)
    if present and all_are(datetime.timedelta):
        return _from_flat(spread(present, "timedelta64[us]", "NaT"), None, fallback)
    if present and (pandas := sys.modules.get("pandas")) and all_are(pandas.Period):
        return _from_column(pandas.PeriodIndex(items).to_series(), fallback)
    return make_list(from_python(item, fallback) for item in items)


def _zone_name(zone: Any) -> str:
    return (
        NAIVE_ZONE if zone is None else getattr(zone, "key", None) or getattr(zone, "zone", "UTC")
    )


def _from_column(column: Any, fallback: Fallback) -> Vector:
    """A pandas Series or Index, without its labels. To pandas, NaN means missing."""
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = np.asarray(column.array.codes, np.int32)
        levels = [None if level == NA_LEVEL else level for level in map(str, dtype.categories)]
        return make_factor(
            np.where(codes < 0, NA_INT, codes + 1), levels, ordered=bool(dtype.ordered)
        )
    if isinstance(dtype, pd.ArrowDtype):
        return from_arrow_column(column.array.__arrow_array__(), fallback)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _times(
            column.array.tz_convert("UTC").tz_localize(None).to_numpy(), _zone_name(dtype.tz)
        )
    if isinstance(dtype, pd.PeriodDtype):  # its start: a date, unless it is shorter than a day
        is_brief = dtype.freq.rule_code in ("h", "min", "s", "ms", "us", "ns")
        starts = column.array.to_timestamp().to_numpy()
        return _times(starts if is_brief else starts.astype("datetime64[D]"), NAIVE_ZONE)
    if isinstance(dtype, pd.StringDtype):
        return character(column.to_numpy(object, copy=True, na_value=None))
    if not isinstance(dtype, np.dtype):
        storage = getattr(dtype, "numpy_dtype", np.dtype(object))
        return _from_flat(
            column.to_numpy(storage, na_value=storage.type(0)), np.asarray(column.isna()), fallback
        )
    values = column.to_numpy()
    has_missing = dtype.kind == "O" or (dtype.kind == "f" and np.isnan(values.max(initial=0)))
    return _from_flat(values, pd.isna(values) if has_missing else None, fallback)


def from_arrow_column(column: Any, fallback: Fallback = _refuse) -> Vector:
    import pandas as pd
    import pyarrow as pa

    kind = column.type
    if pa.types.is_date(kind):
        return _times(column.cast(pa.date32()).to_numpy(zero_copy_only=False), NAIVE_ZONE)
    if pa.types.is_decimal(kind):
        column = column.cast(pa.float64())
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_floating(kind):
        missing = column.is_null().to_numpy(zero_copy_only=False) if column.null_count else None
        filled = column.fill_null(pa.scalar(0).cast(kind)) if column.null_count else column
        return _from_flat(filled.to_numpy(zero_copy_only=False), missing, fallback)
    if pa.types.is_dictionary(kind):
        values = pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        column = column.cast(pa.dictionary(pa.int32(), values, kind.ordered))
    return _from_column(pd.Series(column.to_pandas()), fallback)


def _has_labels(index: Any) -> bool:
    import pandas as pd

    return not (isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1)


def _labels(index: Any) -> list[str]:
    if index.dtype.kind == "M":  # without the time of day, if all are dates
        return list(map(str, index.astype(str)))
    return [
        ".".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in index
    ]


def _row_names(index: Any) -> Vector:
    return current().state(RowLabels).names_for(index, _labels)


def _from_frame(frame: Any, fallback: Fallback) -> Value:
    columns = [_from_column(column, fallback) for _, column in frame.items()]
    rows: Any = len(frame)
    if _has_labels(frame.index):
        if not frame.index.is_unique:
            raise ValueError("R's row names must be unique; call reset_index() on the frame first")
        rows = _row_names(frame.index)
    return data_frame(list(zip(_labels(frame.columns), columns, strict=True)), rows)


def from_python(thing: Any, fallback: Fallback = _refuse) -> Value:
    """`fallback` converts what has no counterpart in R."""
    pandas = sys.modules.get("pandas")  # if it is not imported, this is nothing of its kind
    if thing is None or isinstance(thing, RObject):
        return thing
    if _is_missing(thing):
        return NA
    if isinstance(thing, bytes | bytearray):
        return raw_vector(thing)
    if isinstance(thing, np.ndarray | np.generic | complex):
        array = np.asanyarray(thing)
        missing = np.ma.getmaskarray(array).ravel("F") if hasattr(array, "mask") else None
        flat = _from_flat(np.asarray(array).ravel("F"), missing, fallback)
        return (
            with_attrs(flat, (flat.attrs or {}) | array_attrs(array.shape))
            if array.ndim > 1
            else unbox(flat)
        )
    if isinstance(thing, int | float | str | datetime.date | datetime.timedelta):
        return unbox(_from_items([thing], fallback))
    if isinstance(thing, list | tuple | range):
        return _from_items(thing, fallback)
    if isinstance(thing, Mapping):
        return make_list(
            (from_python(each, fallback) for each in thing.values()), names=map(str, thing)
        )
    if pandas and isinstance(thing, pandas.Period):
        return _from_column(pandas.Series([thing]), fallback)
    if pandas and isinstance(thing, pandas.DataFrame):
        return _from_frame(thing, fallback)
    if pandas and isinstance(thing, pandas.Series):
        names = _row_names(thing.index) if _has_labels(thing.index) else None
        return with_attr(_from_column(thing, fallback), "names", names)
    if pandas and isinstance(thing, pandas.Index | pandas.api.extensions.ExtensionArray):
        return _from_column(pandas.Series(thing), fallback)
    if (dask := sys.modules.get("dask.dataframe")) and isinstance(thing, dask.DataFrame):
        return current().library.declaring_module("arrow", "open_dataset").from_dask(thing)
    if hasattr(thing, "__arrow_c_stream__") or hasattr(thing, "__arrow_c_array__"):
        return _from_arrow(thing, fallback)
    return fallback(thing)


def _from_arrow(thing: Any, fallback: Fallback) -> Value:
    import pyarrow as pa

    column = pa.chunked_array(thing if hasattr(thing, "__arrow_c_stream__") else [pa.array(thing)])
    if not pa.types.is_struct(column.type):
        return from_arrow_column(column, fallback)
    parts = zip(column.type, column.flatten(), strict=True)
    return data_frame(
        [(field.name, from_arrow_column(part, fallback)) for field, part in parts], len(column)
    )
