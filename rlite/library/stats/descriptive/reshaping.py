"""`reshape`: between a row for each subject (wide) and a row for each measurement (long)."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from rlite.engine import Context, builtin, invoke
from rlite.engine.core.signals import missing_argument
from rlite.library.base.frames.assignment import set_column
from rlite.library.base.frames.binding import bind_rows
from rlite.library.base.frames.naming import set_row_names
from rlite.library.base.frames.selection import column_rows, take_columns, take_rows
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    array_attrs,
    as_string,
    as_strings,
    attr,
    box,
    character,
    extract,
    integer,
    integer_range,
    is_character,
    is_matrix,
    is_numeric,
    kept_attrs,
    length,
    make_list,
    match_choice,
    names_attr,
    names_of,
    record,
    row_count,
    shaped,
    warn,
    with_attr,
)
from rlite.values.collation import collation_key
from rlite.values.grouping import group_codes, row_codes


def _names(data: List, columns: Value) -> list[Any]:
    return as_strings(columns if is_character(columns) else extract(names_attr(data), (columns,)))


def _without(data: List, names: Any) -> List:
    return take_columns(
        data, [at for at, (name, _) in enumerate(data.items()) if name not in names]
    )


def _column(data: List, name: str) -> Any:
    if (column := data.get(name)) is None:
        raise RError("undefined columns selected")
    return box(column)


def _texts(x: Value) -> list[str]:
    return ["NA" if text is None else text for text in as_strings(invoke("as.character", x))]


def _name_lists(data: List, varying: Any) -> list[list[Any]]:
    """The wide columns of each long variable, from a list or from the rows of a matrix."""
    if is_matrix(varying):
        return [_names(data, varying.kind(row)) for row in shaped(varying)]
    return [_names(data, each) for each in varying.data]


def _guessed(names: list[str], sep: str, split: Value) -> tuple[dict[str, list[str]], Value]:
    """Variables and times from names such as "x.1"."""
    pattern = re.escape(sep) if sep else r"(?<=[A-Za-z])(?=[0-9])"
    if isinstance(split, List) and split.get("include"):
        starts = box(invoke("regexpr", split.get("regexp"), character(names))).data.tolist()
        parts = [[name[:at], name[at:]] for name, at in zip(names, starts, strict=True)]
    elif isinstance(split, List):
        cut = invoke(
            "strsplit", character(names), split.get("regexp"), fixed=bool(split.get("fixed"))
        )
        parts = list(map(as_strings, cut.data))
    else:
        parts = [re.split(pattern, name, maxsplit=0 if sep else 1) for name in names]
    if any(len(part) != 2 for part in parts):
        raise RError("failed to guess time-varying variables from their names")
    groups: dict[str, list[str]] = {}
    for name, (variable, _) in zip(names, parts, strict=True):
        groups.setdefault(variable, []).append(name)
    times = character(list(dict.fromkeys(time for _, time in parts)))
    numbers = invoke("type.convert", times, as_is=True)
    return groups, invoke("as.numeric", numbers) if is_numeric(numbers) else times


def _long(
    data: List,
    varying: List,
    v_names: Value,
    time_name: str,
    id_names: list[str],
    ids: Value,
    times: Value,
) -> Value:
    wide = [as_strings(names) for names in varying.data]
    if len(set(map(len, wide))) > 1:
        raise RError("'varying' arguments must be the same length")
    if len(wide[0]) != length(times):
        raise RError("'lengths(varying)' must all match 'length(times)'")
    long_names = as_strings(v_names) or [names[0] for names in wide]
    if len(long_names) != len(wide):
        raise RError("length of 'v.names' does not evenly divide length of 'varying'")
    fixed = _without(data, {name for names in wide for name in names})
    has_ids = len(id_names) > 1 or id_names[0] in (names_of(data) or ())
    id_columns = [_column(data, name) for name in id_names] if has_ids else [ids]
    subjects = list(map(".".join, zip(*map(_texts, id_columns), strict=True)))
    blocks = []
    for at in range(length(times)):
        block = set_column(fixed, time_name, column_rows(times, np.array([at])))
        for name, names in zip(long_names, wide, strict=True):
            block = set_column(block, name, _column(data, names[at]))
        blocks.append(block if has_ids else set_column(block, id_names[0], ids))
    labels = character([f"{subject}.{time}" for time in _texts(times) for subject in subjects])
    undo = {
        "varying": varying,
        "v.names": v_names,
        "idvar": character(id_names),
        "timevar": time_name,
    }
    result = set_row_names(bind_rows(blocks, make_row_names=False), labels)
    return with_attr(result, "reshapeLong", record(undo))


def _wide(
    data: List, varying: Any, v_names: Value, time_name: str, id_names: list[str], sep: str
) -> Value:
    time = _column(data, time_name)
    subjects, firsts = row_codes([_column(data, name) for name in id_names])
    time_codes, time_firsts = group_codes(time)
    times = column_rows(time, time_firsts)
    if times.is_na().any():
        warn("there are records with missing times, which will be dropped.")
    keys = [time_name, *id_names]
    long_names = as_strings(v_names) or [name for name, _ in data.items() if name not in keys]
    wide = [[f"{name}{sep}{text}" for text in _texts(times)] for name in long_names]
    wide = wide if varying is None else _name_lists(data, varying)
    fixed = _without(data, [time_name, *long_names])
    varieties = {name: len(row_codes([integer(subjects), box(x)])[1]) for name, x in fixed.items()}
    changing = [name for name, count in varieties.items() if count > len(firsts)]
    if changing:
        warn(f"some constant variables ({','.join(changing)}) are really varying")
    result = take_rows(fixed, firsts, distinct=True)
    for at, (text, is_missing) in enumerate(zip(_texts(times), times.is_na(), strict=True)):
        found = np.flatnonzero((time_codes == at) & (not is_missing))[::-1]
        rows = np.full(len(firsts), -1)
        rows[subjects[found]] = found
        if np.count_nonzero(rows >= 0) < len(found):
            warn(f"multiple rows match for {time_name}={text}: first taken")
        for name, names in zip(long_names, wide, strict=True):
            result = set_column(result, names[at], column_rows(_column(data, name), rows, True))
    grid = character(np.array(wide, object), array_attrs((len(wide), len(times))))
    undo = {"v.names": v_names, "timevar": time_name, "idvar": character(id_names), "times": times}
    return with_attr(result, "reshapeWide", record(undo | {"varying": grid}))


def _undone(data: List, direction: str | None) -> Value:
    """Reverse the reshaping that made `data`."""
    undo = attr(data, "reshapeWide" if direction == "long" else "reshapeLong")
    names = as_string(undo.get("timevar")), as_strings(undo.get("idvar"))
    if direction == "wide":
        return _wide(data, undo.get("varying"), undo.get("v.names"), *names, ".")
    varying = List(list(map(character, _name_lists(data, undo.get("varying")))))
    return _long(data, varying, undo.get("v.names"), *names, None, undo.get("times"))


@builtin(
    'reshape(data, varying = NULL, v.names = NULL, timevar = "time", idvar = "id", '
    "ids = 1L:NROW(data), times = seq_along(varying[[1L]]), drop = NULL, direction, "
    'new.row.names = NULL, sep = ".", split = NULL)'
)
def reshape(
    context: Context,
    data: List,
    varying: Any = None,
    v_names: Value = None,
    time_name: str = "time",
    id_names: Value = "id",
    ids: Value = MISSING,
    times: Value = MISSING,
    drop: Value = None,
    direction: Value = MISSING,
    row_names: Value = None,
    sep: str = ".",
    split: Value = None,
) -> Value:
    """Turn repeated measurements from columns into rows (`direction = "long"`), or back."""
    notes = {"long": attr(data, "reshapeWide"), "wide": attr(data, "reshapeLong")}
    if direction is MISSING:
        direction = next((way for way, note in notes.items() if note), None)
        if direction is None:
            raise missing_argument("direction")
    way = match_choice(direction, ("wide", "long"))
    is_unspecified = not any(map(context.supplied, ("varying", "timevar", "idvar", "v.names")))
    is_flat = varying is not None and not isinstance(varying, List) and not is_matrix(varying)
    if is_flat:
        flat, count = _names(data, varying), length(v_names)
        if count and len(flat) % count:
            raise RError("length of 'v.names' does not evenly divide length of 'varying'")
        groups = {name: flat[at::count] for at, name in enumerate(as_strings(v_names))}
        # R sorts these by name, though it keeps the order of `v.names`.
        groups = {name: groups[name] for name in sorted(groups, key=collation_key)}
        own_times: Value = integer_range(range(1, len(flat) // (count or 1) + 1))
        if not count:
            groups, own_times = _guessed(flat, sep, split)
            v_names = character(list(groups))
        times = own_times if times is MISSING else times
        attrs = {"v.names": box(v_names), "times": box(times)}
        varying = make_list(map(character, groups.values()), attrs, names=list(groups))
    elif varying is not None and way == "long":
        varying = List(
            list(map(character, _name_lists(data, varying))), kept_attrs(varying, "names")
        )
    kept = _without(data, _names(data, drop))
    if is_unspecified and notes[way]:
        result = _undone(data, way)
    elif way == "wide":
        result = _wide(kept, varying, v_names, time_name, as_strings(id_names), sep)
    elif varying is None:
        raise RError("no 'reshapeWide' attribute, must specify 'varying'")
    else:
        ids = integer_range(range(1, row_count(data) + 1)) if ids is MISSING else ids
        times = integer_range(range(1, length(varying.data[0]) + 1)) if times is MISSING else times
        result = _long(kept, varying, v_names, time_name, as_strings(id_names), ids, times)
    return result if row_names is None else set_row_names(result, row_names)
