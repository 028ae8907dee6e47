"""Between the long and the wide form of a table."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Promise,
    Unsupported,
    builtin,
    generic,
    invoke,
    library_function,
)
from rlite.library.data_table.binding import end_to_end
from rlite.library.data_table.tables import (
    Columns,
    columns_of,
    names_at,
    ordered,
    rows_of,
    table_of,
)
from rlite.library.vctrs import slices
from rlite.library.vctrs.keys import group_ids
from rlite.syntax import deparse
from rlite.toolkit.fit_checks import own
from rlite.toolkit.wording import numbered
from rlite.values import (
    DOTS,
    Array,
    Call,
    Function,
    Integer,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    as_logicals,
    as_strings,
    attr,
    box,
    character,
    checked_length,
    coerce,
    is_call_to,
    is_data_frame,
    is_factor,
    is_logical,
    is_numeric,
    length,
    make_factor,
    names_of,
    row_count,
    warn,
)
from rlite.values.grouping import group_runs

generic(
    'melt(data, ..., na.rm = FALSE, value.name = "value")',
    "Stack columns of a table into a long form.",
)
generic("dcast(data, formula, fun.aggregate = NULL, ...)", "Spread a long table into a wide one.")


@builtin("melt.default(data, ...)")
def melt_other(data: Value, dots: Dots) -> Value:
    """What is no data table goes to reshape2."""
    return invoke(own("reshape2", "melt.data.frame" if is_data_frame(data) else "melt"), data, dots)


@builtin("dcast.default(data, ...)")
def cast_other(data: Value, dots: Dots) -> Value:
    """What is no data table goes to reshape2."""
    return invoke("reshape2::dcast", data, dots)


_Sets = list[tuple[str | None, list[str]]]


def _split_names(names: list[str], measures: Promise) -> tuple[_Sets, Columns]:
    """For `measure(a, b = as.integer, sep =)`: the sets of columns, and what their names say."""
    call: Any = measures.expr
    args = {
        tag or deparse(arg): tag and Promise(arg, measures.env).force()
        for tag, arg in zip(call.names, call.args, strict=True)
    }
    separator, pattern = args.pop("sep", "_"), args.pop("pattern", None)
    if pattern is None:
        pieces = invoke("strsplit", character(names), separator, fixed=True).data
    else:
        found = invoke(
            "regmatches", character(names), invoke("regexec", pattern, character(names), perl=True)
        )
        pieces = [character(as_strings(each)[1:]) for each in found.data]
    split = {
        name: dict(zip(args, as_strings(each), strict=True))
        for name, each in zip(names, pieces, strict=True)
        if length(each) == len(args)
    }
    if not split:
        raise RError(f"no column name has the {len(args)} parts that measure() names")
    labels = [label for label in args if label != "value.name"]
    cells = {
        (parts.get("value.name"), tuple(map(parts.get, labels))): name
        for name, parts in split.items()
    }
    tags, rows = (list(dict.fromkeys(each)) for each in zip(*cells, strict=True))
    texts = [character(each) for each in zip(*rows, strict=True)]
    return [(tag, [cells.get((tag, row), "") for row in rows]) for tag in tags], [
        (label, box(invoke(args[label], text)) if args[label] else text)
        for label, text in zip(labels, texts, strict=True)
    ]


def _measured(x: List, measures: Promise) -> _Sets:
    """The columns that make each column of values, and its name if it has one."""
    if is_call_to(measures.expr, "patterns"):
        patterns = invoke("eval", Promise(Call(Symbol("c"), measures.expr.args), measures.env))
        sets = [invoke("grep", each, character(names_of(x) or [])) for each in as_strings(patterns)]
        tags = measures.expr.names if len(sets) == len(measures.expr.args) else [None] * len(sets)
        return [(tag, names_at(x, each)) for tag, each in zip(tags, sets, strict=True)]
    value = measures.force()
    complaint = "One or more values in 'measure.vars' is invalid: [{}]"
    return [
        (tag, names_at(x, each, complaint))
        for tag, each in (value.items() if isinstance(value, List) else [(None, value)])
    ]


@builtin(
    """melt.data.table(data, id.vars, measure.vars, variable.name = "variable", value.name = "value", ...,
    na.rm = FALSE, variable.factor = TRUE, value.factor = FALSE, verbose = FALSE)"""
)
def melt(
    x: List, ids_given: Value = None, measures: Promise | None = None, label: str = "variable",
    value_names: Value = "value", _dots: Ignored = None, drops_missing: bool = False,
    as_factor: bool = True, values_as_factor: bool = False, _verbose: Unsupported = None,
) -> Value:  # fmt: skip
    """A row for each of the `measure.vars` of each row, beside its `id.vars`.

    A list of sets of columns, or `patterns()` of their names, gives several columns of values.
    `measure(a, b, sep = "_")` splits the names into columns; a part `value.name` names the values.
    """
    names, size = names_of(x) or [], row_count(x)
    parts_of_names: Columns = []
    ids = names_at(x, ids_given, "One or more values in 'id.vars' is invalid: [{}]")
    if measures is None and ids_given is None:
        ids = [
            name for name, column in columns_of(x) if not (is_numeric(column) or is_logical(column))
        ]
        warn(
            "id.vars and measure.vars are internally guessed when both are 'NULL'. All "
            "non-numeric/integer/logical "
            f"type columns are considered id.vars, which in this case are columns [{', '.join(ids)}]."
        )
    if measures is None:
        sets: _Sets = [(None, [name for name in names if name not in ids])]
    elif is_call_to(measures.expr, "measure"):
        sets, parts_of_names = _split_names(names, measures)
    else:
        sets = _measured(x, measures)
    if ids_given is None:
        ids = [name for name in names if not any(name in chosen for _, chosen in sets)]
    count = max((len(chosen) for _, chosen in sets), default=0)
    if not count:
        return table_of([(name, x.get(name)) for name in ids])
    titles = as_strings(value_names)
    titles = titles if len(titles) == len(sets) else numbered(len(sets), "".join(titles[:1]))
    variable: Any = make_factor(
        np.arange(1, count + 1, dtype=np.int32).repeat(size),
        sets[0][1] if len(sets) == 1 else numbered(count),
    )
    columns = rows_of([(name, box(x.get(name))) for name in ids], np.tile(np.arange(size), count))
    columns += rows_of(parts_of_names, np.arange(count).repeat(size)) or [
        (label, variable if as_factor else box(invoke("as.character", variable)))
    ]
    for (tag, chosen), title in zip(sets, titles, strict=True):
        parts = [
            invoke("as.character", part)
            if is_factor(part := x.get(name) or Logical.filled(size))
            else part
            for name in chosen
        ]
        values = end_to_end(parts + [Logical.filled(size)] * (count - len(parts)))
        columns.append((tag or title, invoke("factor", values) if values_as_factor else values))
    if drops_missing:
        columns = rows_of(
            columns, np.flatnonzero(~np.any([x.is_na() for _, x in columns[-len(sets) :]], axis=0))
        )
    return table_of(columns)


def _terms(side: Any) -> list[Any]:
    if is_call_to(side, "+") and len(side.args) == 2:
        return _terms(side.args[0]) + _terms(side.args[1])
    return [] if side is Symbol(".") else [side]


def _sorted_groups(columns: Columns, size: int, keeps_unseen: bool) -> tuple[Array, Columns]:
    """Each row's group, and the groups' keys in order."""
    if not columns:
        return np.zeros(size, int), [(".", character(["."]))]
    if keeps_unseen:
        levels = [
            invoke("factor", attr(x, "levels"), attr(x, "levels")) if is_factor(x) else x
            for _, x in columns
        ]
        every = invoke(own("data.table", "CJ"), *levels, unique=True).data
        columns = [
            (name, end_to_end([x, more])) for (name, x), more in zip(columns, every, strict=True)
        ]
    codes, firsts = group_ids([column for _, column in columns])
    order = ordered([column for _, column in rows_of(columns, firsts)])
    return np.argsort(order)[codes[:size]], rows_of(columns, firsts[order])


def _cells(
    values: Any, cells: Array, count: int, summary: Function | None, fill: Value, dots: Dots
) -> Any:
    rows, sizes = group_runs(cells, count)
    if summary is None:
        found = slices.take(values, rows)
    else:
        pieces = slices.chop(values, sizes[sizes > 0], rows)
        pieces += [slices.take(values, rows[:0])] * bool(fill is None and not sizes.all())
        results = [invoke(summary, piece, dots) for piece in pieces]
        if any(length(result) != 1 for result in results):
            raise RError(
                "Aggregating functions should take a vector as input and return a single value"
            )
        found = end_to_end(results or [slices.take(values, rows[:0])])
    if fill is not None:
        found = end_to_end(
            [found, coerce(fill, Integer) if type(found) is Integer and is_numeric(fill) else fill]
        )
    filled = np.count_nonzero(sizes)
    return slices.take(
        found,
        np.where(sizes > 0, np.cumsum(sizes > 0) - 1, filled if len(found) > filled else -1),
        True,
    )


@builtin(
    """dcast.data.table(data, formula, fun.aggregate = NULL, sep = "_", ..., fill = NULL, drop = TRUE,
    value.var = NULL, subset = NULL)""",
    needs="is.character(formula) || length(formula) == 3",
)
def cast(
    context: Context,
    x: List,
    formula: Value,
    summary: Value,
    separator: str,
    dots: Dots,
    fill: Value,
    drops: Value,
    chosen: Value,
    condition: Promise,
) -> Value:
    """A row for each value of the formula's left side, and a column for each of its right.

    Cells hold `value.var`; `fun.aggregate` (or a list of such) summarises those with several rows.
    """
    if is_call_to(condition.expr, "."):
        holds = invoke("eval", condition.expr.args[0], x, context.env)
        x = table_of(rows_of(columns_of(x), np.flatnonzero(as_logicals(holds) == 1)))
    elif condition.expr is not None:
        raise RError("`subset` must be written as .(condition)")
    formula, names, size = invoke("as.formula", formula), names_of(x) or [], row_count(x)
    if chosen is None:
        chosen = "value" if "value" in names else names[-1]
        if "value" not in names:
            invoke("message", f"Using '{chosen}' as value column. Use 'value.var' to override")
    values = names_at(x, invoke("unlist", chosen), "value.var values [{}] are not found in 'data'.")
    rest = [Symbol(n) for n in names if n not in values + as_strings(invoke("all.vars", formula))]
    sides = [
        [t for term in _terms(side) for t in (rest if term is DOTS else [term])]
        for side in formula.args
    ]
    left, right = (
        [
            (
                t.name if isinstance(t, Symbol) else deparse(t),
                box(invoke("eval", t, x, context.env)),
            )
            for t in side
        ]
        for side in sides
    )
    keeps = np.resize(as_logicals(drops) == 0, 2).tolist()
    (rows, row_keys), (places, column_keys) = (
        _sorted_groups(left, size, keeps[0]),
        _sorted_groups(right, size, keeps[1]),
    )
    height, width = len(row_keys[0][1]), len(column_keys[0][1])
    cells = places * height + rows
    if summary is None and len(np.unique(cells)) < size:
        warn(
            "'fun.aggregate' is NULL, but found duplicate row/column combinations, so defaulting to length()."
        )
        summary = library_function("length")
    summaries = list(summary.data) if isinstance(summary, List) else [summary]
    written = context.expr("fun.aggregate")
    tags = (
        [deparse(arg) for arg in written.args]
        if is_call_to(written, "list")
        else numbered(len(summaries), "fun")
    )
    headings = [
        separator.join("NA" if t is None else t for t in parts)
        for parts in zip(
            *(as_strings(invoke("as.character", key)) for _, key in column_keys), strict=True
        )
    ]
    columns = list(row_keys)
    for tag, function in zip(tags, summaries, strict=True):
        for name in values:
            prefix = [name, tag] if len(summaries) > 1 else [name] * (len(values) > 1)
            chosen_function = None if function is None else invoke("match.fun", function)
            found = _cells(
                box(x.get(name)), cells, checked_length(height * width), chosen_function, fill, dots
            )
            titles = [
                separator.join(prefix + [heading] * bool(right or not prefix))
                for heading in headings
            ]
            columns += zip(titles, slices.chop(found, np.full(width, height)), strict=True)
    return table_of(columns, [name for name, _ in row_keys])
