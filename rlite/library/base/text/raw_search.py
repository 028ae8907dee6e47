"""Searching bytes."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.values import Array, List, Raw, RError, Value, as_integers, as_string, attr, box, integer


def _bytes_of(x: Value) -> Array:
    x = box(x)
    return x.data if isinstance(x, Raw) else np.frombuffer(as_string(x).encode(), np.uint8)


def _as_text(data: Array) -> str:
    """A character for each byte. Those that are not ASCII, and nul, go to a range for private use."""
    codes = data.astype("<u4")
    return (
        np.where((codes == 0) | (codes > 127), codes + 0xE000, codes).tobytes().decode("utf-32-le")
    )


@builtin(
    """grepRaw(pattern, x, offset = 1L, ignore.case = FALSE, value = FALSE, fixed = FALSE,
    all = FALSE, invert = FALSE)"""
)
def search_bytes(
    pattern: Value, x: Value, offset: int, ignore_case: bool, value: bool, fixed: bool,
    every: bool, invert: bool,
) -> Value:  # fmt: skip
    """Where a pattern first occurs in bytes, from `offset` on, or with `all` wherever it does.

    `value` gives the bytes that match, and with `invert` the others.

    > grepRaw("b+", "abbcb", all = TRUE)
    [1] 2 5
    """
    if offset < 1:
        raise RError("invalid 'offset' argument")
    data, texts = _bytes_of(x), (_as_text(_bytes_of(pattern)), _as_text(_bytes_of(x)[offset - 1 :]))
    found = invoke("gregexpr" if every else "regexpr", *texts, ignore_case=ignore_case, fixed=fixed)
    found = found.data[0] if every else found
    pairs = zip(
        as_integers(found).tolist(), as_integers(attr(found, "match.length")).tolist(), strict=True
    )
    spans = [range(at + offset - 2, at + offset - 2 + size) for at, size in pairs if at > 0]
    if not value:
        return integer([span.start + 1 for span in spans])
    if invert:
        return Raw(np.delete(data, [at for span in spans for at in span]))
    parts = [Raw(data[span.start : span.stop]) for span in spans]
    return List(parts) if every else parts[0] if parts else Raw(data[:0])
