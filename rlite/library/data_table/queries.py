"""`x[i, j, by]`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    Promise,
    builtin,
    evaluate,
    invoke,
)
from rlite.engine.core.state import InternalCall
from rlite.library.data_table.binding import end_to_end
from rlite.library.data_table.groups import Groups, by_columns, labelled_list, names_in, substituted
from rlite.library.data_table.rows import Joining, Selection, selected, with_lists
from rlite.library.data_table.setters import assigned, one_each
from rlite.library.data_table.tables import (
    as_frame,
    become,
    column_from,
    columns_of,
    key_among,
    key_of,
    names_at,
    ordered,
    positions,
    recycled,
    spread_out,
    table_of,
    with_indices,
)
from rlite.library.vctrs import slices
from rlite.values import (
    NA,
    NA_INT,
    Call,
    Environment,
    Expression,
    Function,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    as_flag,
    as_integers,
    as_logicals,
    as_number,
    as_strings,
    attr,
    automatic_row_names,
    box,
    character,
    inherits,
    integer,
    is_call_to,
    is_character,
    is_data_frame,
    names_of,
    record,
    row_count,
    unbox,
    with_attr,
)


def _knows_tables(context: Context) -> bool:
    """Whether the caller means data.table's `[`. Built-ins and other packages mean a data frame's."""
    if type(context.call) is InternalCall:
        return False
    if context.env is context.session.global_env:
        return True
    home = invoke("topenv", context.env)
    if not as_flag(invoke("isNamespace", home)):
        return True
    return "data.table" in (names_of(invoke("getNamespaceImports", home)) or [])


def _as_frame(context: Context) -> Value:
    part = context.next_method()
    if not is_data_frame(part):
        return part
    part = with_attr(with_indices(part, []), "sorted", None)
    return with_attr(part, "row.names", automatic_row_names(row_count(part)))


def chosen_columns(expr: Any, table: List, env: Environment) -> list[int]:
    """The columns that names, numbers, `a:c`, `patterns()` or a predicate pick; `!` inverts."""
    names = names_of(table) or []
    if is_call_to(expr, "(") and len(expr.args) == 1:
        return chosen_columns(expr.args[0], table, env)
    if is_call_to(expr, "!", "-") and len(expr.args) == 1:
        dropped = chosen_columns(expr.args[0], table, env)
        return [at for at in range(len(names)) if at not in dropped]
    if is_call_to(expr, "patterns"):
        found = [
            as_logicals(invoke("grepl", evaluate(arg, env), character(names))) for arg in expr.args
        ]
        return np.flatnonzero(np.all(found, axis=0)).tolist()
    if is_call_to(expr, ":"):
        env = Environment(env, {name: at for at, name in enumerate(names, 1)})
    value = evaluate(
        Symbol(expr.name.removeprefix("..")) if isinstance(expr, Symbol) else expr, env
    )
    if isinstance(value, Function):
        return [at for at, column in enumerate(table.data) if as_flag(invoke(value, column))]
    return positions(table, value)


def _only_picks(expr: Any, names: list[str]) -> bool:
    """Whether `j` is a choice of columns, and no computation."""
    if is_call_to(expr, "!", "-", "(") and len(expr.args) == 1:
        return _only_picks(expr.args[0], names)
    if isinstance(expr, Symbol):
        return expr.name.startswith("..") and expr.name not in names
    if is_call_to(expr, ":"):
        return not any(
            isinstance(end, Call) or end is Symbol(".N") for end in expr.args
        ) or not names_in(expr) & {*names, ".N"}
    if is_call_to(expr, "c", "paste", "paste0"):
        return not as_strings(invoke("all.vars", expr))
    return not isinstance(expr, Call)


def _targets(call: Call, groups: Groups, env: Environment) -> tuple[list[str], Any]:
    """The columns that `:=` assigns, and the expression of their values."""
    if all(call.names) and call.args:
        return list(map(str, call.names)), Call(Symbol("list"), call.args)
    if any(call.names) or len(call.args) != 2:
        raise RError("In `:=`(col1=val1, col2=val2, ...) form, all arguments must be named.")
    left, right = call.args
    if isinstance(left, Symbol):
        return [left.name], right
    subset = table_of([(name, Logical.filled(0)) for name in groups.subset])
    chosen = evaluate(left, Environment(env, {".SD": subset}))
    return as_strings(chosen) if is_character(chosen) else names_at(
        groups.selection.x, chosen
    ), right


def _assign(call: Call, groups: Groups, env: Environment) -> Invisible:
    (names, expr), x, rows = _targets(call, groups, env), groups.selection.x, groups.selection.rows
    if not groups.by:
        return become(x, assigned(x, rows, names, one_each(groups.each(expr, env)[0], len(names))))
    quick, sizes = groups.at_once(expr, env, None), groups.grouping.sizes.tolist()
    if quick is not None and len(quick[0]) == len(names):
        columns, over = quick
        values = [
            x if over is groups.grouping else slices.take(x, groups.grouping.codes)
            for _, x in columns
        ]
        rows = np.arange(row_count(x)) if rows is None else rows
    else:
        results = [one_each(value, len(names)) for value in groups.each(expr, env)]
        values = [
            _filling(parts, sizes or [0], name)
            for name, parts in zip(names, zip(*results, strict=True), strict=True)
        ]
        rows = groups.rows
    return become(x, assigned(x, rows, names, values))


def _filling(parts: tuple[Any, ...], sizes: list[int], name: str) -> Any:
    """The groups' values end to end, each repeated to fill its group if it is single."""
    parts = tuple(map(column_from, parts))
    for number, (part, size) in enumerate(zip(parts, sizes, strict=True), 1):
        if len(part) not in (1, size):
            raise RError(
                f"Supplied {len(part)} items to be assigned to group {number} of size "
                f"{size} in column '{name}'. "
                "The RHS length must either be 1 (single values are ok) or match the LHS length exactly."
            )
    counts = [len(part) for part in parts]
    repeats = np.repeat(
        [size if count == 1 else 1 for count, size in zip(counts, sizes, strict=True)], counts
    )
    return slices.take(end_to_end(parts), np.repeat(np.arange(len(repeats)), repeats))


def _computed(expr: Any, groups: Groups, env: Environment) -> Value:
    """The value of `j` without groups: a table for a list, and else whatever it is."""
    selection = groups.selection
    if (
        isinstance(expr, Symbol)
        and not expr.name.startswith(".")
        and selection.i is None
        and selection.x.get(expr.name) is None
    ):
        raise RError(
            "j (the 2nd argument inside [...]) is a single symbol but column name "
            f"'{expr.name}' is not found. "
            "If you intended to select columns using a variable in calling scope, please "
            f"try DT[, ..{expr.name}]. "
            "The .. prefix conveys one-level-up similar to a file system path."
        )
    value = groups.each(expr, env)[0]
    if (
        type(value) is not List
        or (isinstance(expr, Symbol) and expr.name != ".SD")
        or (attr(value, "class") is not None and not is_data_frame(value))
    ):
        return value
    intact = set(groups.subset) if expr is Symbol(".SD") else set()
    if is_call_to(expr, "list"):
        intact = {
            tag
            for tag, arg in zip(expr.names, expr.args, strict=True)
            if tag and arg is Symbol(tag)
        }
    return table_of(recycled(spread_out(columns_of(value))), key_among(selection.key, intact))


def _groups(selection: Selection, by: Promise | None, is_sorted: bool, env: Environment) -> Groups:
    if by is None:
        return Groups(selection, [], False)
    if by.expr is not Symbol(".EACHI"):
        return Groups(selection, by_columns(by, selection, env), is_sorted)
    if not selection.conditions:
        raise RError("logical error. i is not data.table, but 'by=.EACHI'")
    names = list(dict.fromkeys(each.own for each in selection.conditions))
    columns = dict(selection.columns(set(names)))
    joined = [(name, columns[name]) for name in names]
    return Groups(selection, joined, is_sorted, None if selection.i is None else selection.i_rows)


def _with_values(code: Promise | None, values: List | None) -> Promise | None:
    """Code with the names in `env` filled in; a text stands for a name."""
    if code is None or values is None:
        return code
    filled = {
        name: Symbol(as_strings(value)[0])
        if is_character(value) and not inherits(value, "AsIs")
        else value
        for name, value in values.items()
    }
    return Promise(substituted(code.expr, record(filled)), code.env)


@builtin(
    """`[.data.table`(x, i, j, by, keyby, with = TRUE, nomatch = NA, mult = c("all", "first", "last"),
    roll = FALSE, which = FALSE, .SDcols, allow.cartesian = FALSE, drop = NULL, on = NULL, env = NULL)""",
)
def query(
    context: Context, x: List, i: Promise | None = None, j: Promise | None = None, by: Promise | None = None,
    keyby: Promise | None = None, computes: bool = True, no_match: Value = NA, which_match: Choice = "all",
    roll: Value = False, gives_rows: bool = False, subset: Promise | None = None, may_explode: bool = False,
    _drop: Ignored = None, on: Promise | None = None, values: List | None = None,
) -> Any:  # fmt: skip
    """Take the rows `i`, compute `j` from their columns, and do so for each group of `by`.

    `j` sees `.N` (the number of rows), `.SD` (the columns `.SDcols`), `.I`, `.GRP` and `.BY`;
    `name := value` changes the table in place. A table as `i` is joined `on` some columns, or on
    the key: `nomatch = NULL` drops its rows without a match, and `roll` takes the nearest.

    > library(data.table)
    > as.data.table(mtcars)[hp > 100, .(n = .N, mpg = max(mpg)), keyby = am]
    Key: <am>
          am     n   mpg
       <num> <int> <num>
    1:     0    16  21.4
    2:     1     7  30.4
    """
    if not _knows_tables(context):
        return _as_frame(context)
    i, j, by, keyby = (_with_values(code, values) for code in (i, j, by, keyby))
    env = next(
        (code.env for code in (j, i) if code is not None and code.env is not None), context.env
    )
    expr: Any = None if j is None else with_lists(j.expr)
    if (
        is_call_to(expr, "eval")
        and len(expr.args) == 1
        and not names_in(expr) & set(names_of(x) or ())
    ):
        expr = with_lists(evaluate(expr.args[0], env))
        expr = expr.data[0] if isinstance(expr, Expression) and len(expr) else expr
    assigns, is_sorted = (
        is_call_to(expr, ":=", "let"),
        keyby is not None and keyby.expr is not False,
    )
    by = keyby if by is None else by
    reach = None if is_character(roll) else np.inf if unbox(roll) is True else as_number(roll)
    keeps_strays = no_match is not None and bool(box(no_match).is_na().all()) and not assigns
    selection = selected(
        x,
        i,
        env,
        Joining(on, keeps_strays, which_match, reach, may_explode or assigns or by is not None),
    )
    if gives_rows:
        rows = np.arange(selection.count) if selection.rows is None else selection.rows
        return integer(np.where(rows < 0, NA_INT, rows + 1))
    if j is None:
        return x if i is None else table_of(selection.columns(), selection.key)
    if not computes or (by is None and _only_picks(expr, names_of(x) or [])):
        whole = table_of(selection.columns())
        picked = [columns_of(whole)[at] for at in chosen_columns(expr, whole, env)]
        return table_of(picked, key_among(selection.key, dict(picked)))
    groups, names = _groups(selection, by, is_sorted, env), names_of(x) or []
    if subset is not None:
        groups.subset = [names[at] for at in chosen_columns(subset.expr, x, env)]
    else:
        grouped_on = set(dict(groups.by)) & set(names) | (names_in(by.expr) if by else set())
        groups.subset = [name for name in names if name not in grouped_on]
    if assigns:
        return _assign(expr, groups, env)
    if not groups.by:
        return _computed(labelled_list(expr), groups, env)
    by_names = [name for name, _ in groups.by]
    follows_key = by_names == selection.key[: len(by_names)] and selection.i is None
    if by is not None and by.expr is Symbol(".EACHI") and key_of(x):
        follows_key = bool((np.diff(ordered([column for _, column in groups.by])) > 0).all())
    return table_of(
        groups.table(labelled_list(expr), env), by_names if is_sorted or follows_key else []
    )


@builtin("substitute2(expr, env)")
def substitute_names(code: Promise, values: List) -> Value:
    """Like `substitute`, but a text in `env` stands for a name, unless it is wrapped in `I`."""
    filled = _with_values(code, values)
    return filled and filled.expr


@builtin("subset.data.table(x, ...)")
def subset_table(context: Context, x: List, _dots: Ignored) -> Value:
    """The rows that meet a condition, in the columns `select`."""
    part = context.next_method()
    return table_of(columns_of(part), key_among(key_of(x), names_of(part) or []))


@builtin("transform.data.table(`_data`, ...)")
def transform_table(context: Context, _table: Ignored, _dots: Ignored) -> Value:
    """A copy of the table with these columns added or changed."""
    return table_of(columns_of(context.next_method()))


@builtin("Ops.data.table(e1, e2 = NULL)")
def operate(context: Context, left: Value, right: Value) -> Value:
    """Arithmetic and comparison, column by column."""
    sides = [
        as_frame(x) if isinstance(x, List) and is_data_frame(x) else x
        for x in (left, right)
        if x is not None
    ]
    made = invoke(context.generic, *sides)
    return table_of(columns_of(made)) if is_data_frame(made) else made


def _end(x: List, count: Value, function: str) -> Value:
    rows = as_integers(invoke(function, np.arange(row_count(x)), invoke("[", count, 1)))
    return table_of(Selection(x, rows).columns(), key_of(x))


@builtin("head.data.table(x, n = 6L, ...)")
def head(x: List, count: Value, _dots: Ignored) -> Value:
    """The first rows."""
    return _end(x, count, "head")


@builtin("tail.data.table(x, n = 6L, ...)")
def tail(x: List, count: Value, _dots: Ignored) -> Value:
    """The last rows."""
    return _end(x, count, "tail")
