"""Comparing the columns of data frames before they are bound."""

from __future__ import annotations

from rlite.engine import Choice, LazyDots, builtin, invoke
from rlite.syntax import deparse
from rlite.values import (
    List,
    RError,
    Symbol,
    Value,
    as_strings,
    character,
    class_of,
    data_frame,
    is_data_frame,
)


def _table(dots: LazyDots, wanted: str, method: str, numbered: bool = False) -> Value:
    frames: dict[str, List] = {}
    exprs = [Symbol(f"..{at + 1}") for at in range(len(dots.args))] if numbered else dots.exprs
    for name, expr, arg in zip(dots.names, exprs, dots.args, strict=True):
        value, label = arg.force(), name or deparse(expr)
        if not isinstance(value, List):
            raise RError("Input given with must be either a data.frame or list of data.frames.")
        listed = [(label, value)] if is_data_frame(value) else value.items()
        frames |= {own or f"{label}_{at}": frame for at, (own, frame) in enumerate(listed, 1)}
    if not all(map(is_data_frame, frames.values())):
        raise RError("List inputs must be lists of data.frames.")
    kinds = [
        {name: ", ".join(class_of(x)) for name, x in frame.items()} for frame in frames.values()
    ]

    def agrees(name: str) -> bool:
        return (
            len({each.get(name) for each in kinds} - ({None} if method == "bind_rows" else set()))
            == 1
        )

    names = as_strings(invoke("sort", character({name for each in kinds for name in each})))
    names = [name for name in names if wanted == "all" or agrees(name) == (wanted == "match")]
    columns = {
        label: character(map(each.get, names)) for label, each in zip(frames, kinds, strict=True)
    }
    return data_frame({"column_name": character(names)} | columns)


@builtin("""compare_df_cols(..., return = c("all", "match", "mismatch"),
    bind_method = c("bind_rows", "rbind"))""")
def compare_columns(dots: LazyDots, wanted: Choice, method: Choice) -> Value:
    """The class of each column in each of the data frames. For "rbind", an absent column is a mismatch."""
    return _table(dots, wanted, method)


@builtin('compare_df_cols_same(..., bind_method = c("bind_rows", "rbind"), verbose = TRUE)')
def have_same_columns(dots: LazyDots, method: Choice, verbose: bool) -> bool:
    """Whether the data frames can be bound by rows; if not, print the columns that differ."""
    table = _table(dots, "mismatch", method, True)
    if (differs := bool(invoke("nrow", table))) and verbose:
        invoke("print", table)
    return not differs
