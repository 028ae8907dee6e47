"""The three generics, and how their tables are put together."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rlite.engine import Context, Ignored, builtin, generic, invoke
from rlite.library.tibble.frames import make_tibble
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    box,
    class_of,
    dim_of,
    dimnames_of,
    extract_member,
    is_factor,
    row_count,
    row_labels,
    to_value,
    with_attrs,
)

Columns = dict[str, Any]

generic("tidy(x, ...)", "The parts of a fit or test, such as its coefficients, one in each row.")
generic("glance(x, ...)", "A fit or test summed up in one row.")
generic("augment(x, ...)", "The data of a fit, with fitted values, residuals and influence.")


@builtin("tidy.default(x, ...)")
@builtin("glance.default(x, ...)")
@builtin("augment.default(x, ...)")
def no_method(context: Context, x: Value, _dots: Ignored) -> Value:
    """An empty tibble for NULL, and an error for anything else."""
    if x is None:
        return make_tibble([])
    raise RError(f"No `{context.generic}()` method for objects of class <{class_of(x)[0]}>.")


def tabled(columns: Mapping[str, Any]) -> List:
    """A tibble of the columns that are not NULL."""
    return make_tibble([(name, box(to_value(x))) for name, x in without_nulls(columns).items()])


def bare(x: Any) -> Any:
    """Without names or dimensions."""
    return x if x is None or is_factor(x) else with_attrs(box(x), None)


def field(x: Any, *path: str) -> Any:
    for name in path:
        x = extract_member(x, name)
    return x


def fields(x: Any, names: str) -> Columns:
    """Fields of a list, each given as `name` or as `column=name`."""
    pairs = (each.split("=") for each in names.split())
    return {pair[0]: bare(field(x, pair[-1])) for pair in pairs}


def measures(fit: Value, names: str) -> Columns:
    """What generics such as `AIC` say of a fit."""
    return {name: bare(invoke(f"stats::{name}", fit)) for name in names.split()}


def grid_of(x: Value) -> Array:
    return as_doubles(x).reshape(dim_of(x) or (-1, 1), order="F")


def labels_of(x: Value, axis: int) -> list[Any]:
    return as_strings(dimnames_of(x)[axis])


def upper_tail(distribution: str, *args: Any) -> float:
    return as_number(invoke(f"stats::p{distribution}", *args, lower_tail=False))


def augmented(data: Value, added: Columns) -> List:
    """The data, led by their row names if they have any, and followed by new columns."""
    frame = invoke("as.data.frame", data)
    labels = as_strings(row_labels(frame))
    named = labels != [str(row) for row in range(1, row_count(frame) + 1)]
    for column in without_nulls(added).values():
        if (rows := row_count(box(to_value(column)))) != len(labels):
            raise RError(
                f"The data have {len(labels)} rows, and the fit has {rows}. "
                "Fit with `na.action = na.exclude`, or pass the data as `newdata`."
            )
    lead = {".rownames": row_labels(frame) if named else None}
    return tabled({**lead, **dict(frame.items()), **added})
