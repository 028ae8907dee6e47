"""Reading fixed-width records that a Fortran format describes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rlite.engine import LazyDots, builtin, invoke
from rlite.values import (
    List,
    RError,
    Value,
    as_strings,
    box,
    character,
    checked_length,
    integer,
    is_numeric,
)

_FORMAT = re.compile(r"(\d*)([FDIAX])(\d*)(?:\.(\d+))?", re.IGNORECASE)
_CLASSES = {"F": "numeric", "D": "numeric", "I": "integer", "A": "character"}


def _fields(formats: Value) -> Iterator[tuple[str, int, int]]:
    """The letter, the width and the implied decimals of each."""
    for text in as_strings(formats):
        found = _FORMAT.fullmatch(text or "")
        if not found or not (found[3] or found[2] in "xX"):
            raise RError(f"missing lengths for some fields, or an unknown format: '{text}'")
        field = found[2].upper(), int(found[3] or 1), int(found[4] or 0)
        yield from [field] * checked_length(int(found[1] or 1))


@builtin("read.fortran(file, format, ..., as.is = TRUE, colClasses = NA)")
def read_fortran(
    file: Value, formats: Value, dots: LazyDots, as_is: Value, classes: Value
) -> Value:
    """Read fields such as "2F4.1", "I3", "A8" and "X" (skipped). A list has the formats of each line.

    > read.fortran(textConnection("123456"), c("I2", "F4.1"))
      V1    V2
    1 12 345.6
    """
    lines = [
        list(_fields(each)) for each in (formats.data if isinstance(formats, List) else [formats])
    ]
    widths = [
        integer([-width if kind == "X" else width for kind, width, _ in line]) for line in lines
    ]
    kept = [field for line in lines for field in line if field[0] != "X"]
    if box(classes).is_na().all():
        classes = character([_CLASSES[kind] for kind, _, _ in kept])
    table = invoke(
        "read.fwf",
        file,
        List(widths) if len(widths) > 1 else widths[0],
        dots,
        as_is=as_is,
        colClasses=classes,
    )
    columns = [
        invoke("*", column, 10.0**-decimals) if decimals and is_numeric(column) else column
        for column, (_, _, decimals) in zip(table.data, kept, strict=True)
    ]
    return List(columns, table.attrs)
