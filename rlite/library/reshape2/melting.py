"""`melt`: frames, arrays and lists as one row for each value."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, alias, builtin, generic, invoke
from rlite.library.rlang.conditions import inform
from rlite.library.tidyr.longer import stacked_loosely, without_rows
from rlite.library.tidyr.pieces import Pieces, pattern_of, splitter
from rlite.library.tidyr.tables import Table, converted, grid_positions
from rlite.library.vctrs.combining import bind_rows
from rlite.library.vctrs.frames import bare_frame
from rlite.library.vctrs.slices import missing, take
from rlite.values import (
    MISSING,
    Atomic,
    Character,
    List,
    RError,
    Value,
    Vector,
    as_strings,
    attr,
    character,
    dim_of,
    dimnames_of,
    integer,
    is_character,
    is_factor,
    is_numeric,
    logical,
    make_factor,
    names_of,
    row_count,
)

generic(
    'melt(data, ..., na.rm = FALSE, value.name = "value")',
    "A frame, array or list as a data frame with one row for each value, in the column `value.name`.",
)


def _variables(table: Table, given: Value, role: str) -> list[Any]:
    names = list(table.columns)
    wanted = (
        as_strings(invoke("[", character(names), given)) if is_numeric(given) else as_strings(given)
    )
    if absent := [name or "NA" for name in wanted if name not in names]:
        raise RError(f"{role} variables not found in data: {', '.join(absent)}", None)
    return wanted


def _finished(pairs: list[tuple[str, Any]], na_rm: bool) -> Value:
    frame = bare_frame(pairs, len(pairs[-1][1]))
    return without_rows(frame, missing(pairs[-1][1])) if na_rm else frame


@builtin(
    'melt.data.frame(data, id.vars, measure.vars, variable.name = "variable", ..., na.rm = FALSE, '
    'value.name = "value", factorsAsStrings = TRUE)'
)
def melt_frame(
    data: Value,
    ids: Value = MISSING,
    measures: Value = MISSING,
    variable_name: str = "variable",
    _dots: Ignored = None,
    na_rm: bool = False,
    value_name: str = "value",
    factors_as_text: bool = True,
) -> Value:
    """Stack `measure.vars`, and repeat `id.vars`. By default factors and text are the ids."""
    table = Table(data)
    if ids is MISSING and measures is MISSING:
        kept = [
            name
            for name, x in table.columns.items()
            if is_factor(x) or is_character(x) or x.type_name == "logical"
        ]
        inform(
            f"Using {', '.join(kept)} as id variables"
            if kept
            else "No id variables; using all as measure variables"
        )
    elif ids is MISSING:
        kept = table.others(_variables(table, measures, "measure"))
    else:
        kept = _variables(table, ids, "id")
    stacked = table.others(kept) if measures is MISSING else _variables(table, measures, "measure")
    if not stacked:
        return bare_frame(table.pairs(kept), table.rows)
    variable_of, row_of = grid_positions([len(stacked), table.rows])
    values = stacked_loosely([table.columns[name] for name in stacked], factors_as_text)
    pairs = [(variable_name, make_factor(variable_of + 1, stacked)), (value_name, values)]
    return _finished(table.pairs(kept, row_of) + pairs, na_rm)


def _axis_values(labels: Character | None, count: int, as_is: bool) -> Any:
    if labels is None:
        return integer(range(1, count + 1))
    values = labels.with_attrs(None) if as_is else converted(labels.with_attrs(None))
    return (
        invoke("factor", values, invoke("unique", values))
        if is_character(values) and not as_is
        else values
    )


@builtin(
    "melt.array(data, varnames = names(dimnames(data)), ..., na.rm = FALSE, "
    'as.is = FALSE, value.name = "value")'
)
def melt_array(
    data: Vector,
    axes: Value = None,
    _dots: Ignored = None,
    na_rm: bool = False,
    as_is: bool = False,
    value_name: str = "value",
) -> Value:
    """A column for each dimension, named `varnames`. Labels are converted unless `as.is`."""
    dim = dim_of(data) or (len(data),)
    given = as_strings(axes) or names_of(attr(data, "dimnames")) or []
    names = [(given[at] if at < len(given) else "") or f"Var{at + 1}" for at in range(len(dim))]
    parts = zip(names, dimnames_of(data) or [None], dim, grid_positions(dim, True), strict=True)
    pairs = [
        (name, take(_axis_values(labels, count, as_is), places))
        for name, labels, count, places in parts
    ]
    return _finished([*pairs, (value_name, data.with_attrs(None))], na_rm)


alias("melt.matrix", "melt.array")
alias("melt.table", "melt.array")


@builtin('melt.default(data, ..., na.rm = FALSE, value.name = "value")')
def melt_vector(data: Atomic, _dots: Ignored, na_rm: bool, value_name: str) -> Value:
    """A vector as a frame of one column."""
    values = invoke("[", data, logical(~data.is_na())) if na_rm else data
    return invoke("names<-", invoke("data.frame", value=values), value_name)


@builtin("melt.list(data, ..., level = 1)")
def melt_list(data: List, dots: LazyDots, level: int) -> Value:
    """Melt each element, and stack them; the column `L1` says where each row came from."""
    parts = [invoke("reshape2::melt", each, dots, level=level + 1) for each in data.data]
    labels = character(names) if (names := names_of(data)) else integer(range(1, len(data) + 1))
    source = take(
        labels, np.repeat(np.arange(len(parts)), np.array(list(map(row_count, parts)), np.intp))
    )
    return bare_frame([*bind_rows(parts).items(), (f"L{level}", source)], len(source))


@builtin("colsplit(string, pattern, names)")
def colsplit(texts: Value, pattern: Value, names: Atomic) -> Value:
    """Cut texts at a regular expression into the columns `names`, and guess their types."""
    columns = Pieces(texts, splitter(pattern_of(pattern, "pattern"), len(names))).columns(
        len(names)
    )
    filled = [
        converted(character([text or "" for text in as_strings(column)])) for column in columns
    ]
    return bare_frame(list(zip(as_strings(names), filled, strict=True)), None)
