"""The lines of a large delimited file, put together by Arrow."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rlite.library.vctrs import slices
from rlite.library.vctrs.keys import group_ids
from rlite.values import Array, Double, Integer, List

Writer = Callable[[Any], list[str]]  # how each value of a column is written
_TEXT = pa.large_string()
_DIGITS = 15
_FIXED = 1e-3, 1e9  # between these, R and Arrow both write a number without an exponent


def _by_distinct_values(column: Any, write: Writer) -> Any:
    if isinstance(column, List):
        return pa.array(write(column), _TEXT)
    codes, firsts = group_ids([column])
    return pa.array(write(slices.take(column, firsts)), _TEXT).take(codes)


def _rounded(numbers: Array) -> tuple[Array, Array]:
    """The numbers to 15 digits, and which of them Arrow then writes as R does."""
    sizes = np.abs(numbers)
    is_plain = (_FIXED[0] <= sizes) & (sizes < _FIXED[1])
    sizes = np.where(is_plain, sizes, 1)
    powers = (10.0 ** np.arange(2 * _DIGITS))[_DIGITS - 1 - np.floor(np.log10(sizes)).astype(int)]
    scaled = sizes * powers
    digits = np.rint(scaled)
    made = digits / powers
    # A product that lands on a half may have come from either side. 1e+05 is shorter than 100000.
    is_plain &= (np.abs(digits - scaled) != 0.5) & (scaled >= 10.0 ** (_DIGITS - 1))
    is_plain &= np.rint(made / 1e4) * 1e4 != made
    return np.copysign(made, numbers), is_plain


def _texts(column: Any, write: Writer, point: str) -> Any:
    if column.attrs or not isinstance(column, Double | Integer) or point != ".":
        return _by_distinct_values(column, write)
    if isinstance(column, Double):
        numbers, is_plain = _rounded(column.data)
    else:
        numbers, is_plain = column.data, ~column.is_na()
    texts, others = pa.array(numbers).cast(_TEXT), np.flatnonzero(~is_plain)
    if not len(others):
        return texts
    exact = _by_distinct_values(slices.take(column, others), write)
    return pc.replace_with_mask(texts, pa.array(~is_plain), exact)


def joined_lines(
    columns: list[Any], write: Writer, separator: str, line_end: str, point: str
) -> Array:
    """The bytes of all rows."""
    fields = [_texts(column, write, point) for column in columns]
    empty, end, between = (pa.scalar(text, _TEXT) for text in ("", line_end, separator))
    fields[-1] = pc.binary_join_element_wise(fields[-1], empty, end)
    lines = pc.binary_join_element_wise(*fields, between)
    _, offsets, data = lines.buffers()
    return np.frombuffer(data, np.uint8)[: np.frombuffer(offsets, np.int64)[len(lines)]]
