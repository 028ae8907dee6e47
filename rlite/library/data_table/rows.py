"""The `i` of `x[i, j, by]`: the rows that it picks, or the table that it joins."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlite.engine import Promise, evaluate, invoke
from rlite.library.data_table.joins import Condition, matches, refuse_explosion
from rlite.library.data_table.tables import (
    Columns,
    as_table,
    become,
    columns_of,
    indices_of,
    key_of,
    ordered,
    rows_of,
    with_indices,
)
from rlite.syntax import deparse
from rlite.values import (
    Array,
    Call,
    Double,
    Environment,
    Integer,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_logicals,
    as_strings,
    box,
    character,
    coerce,
    integer_range,
    is_call_to,
    is_character,
    is_data_frame,
    is_factor,
    is_logical,
    is_matrix,
    is_numeric,
    length,
    names_of,
    row_count,
    type_of,
    with_attr,
)

_COMPARISON = re.compile(r"`?(.*?)`?\s*(==|<=|>=|<|>)\s*`?(.*?)`?")


def with_lists(expr: Any, aliases: tuple[str, ...] = (".",)) -> Any:
    """The expression with `.()` spelt out as `list()`."""
    if not isinstance(expr, Call) or expr.head in ("bquote", "quote", "~"):
        return expr
    args = [with_lists(arg, aliases) for arg in expr.args]
    if expr.head not in aliases and all(
        new is old for new, old in zip(args, expr.args, strict=True)
    ):
        return expr
    return Call(Symbol("list") if expr.head in aliases else expr.fn, args, expr.names)


def among_columns(expr: Any, columns: Columns, env: Environment, **more: Any) -> Any:
    variables = dict(reversed(columns)) | {f".{name}": value for name, value in more.items()}
    return evaluate(expr, Environment(env, variables))


@dataclass
class Selection:
    """The chosen rows of a table (None for all), and for a join those of `i` beside them."""

    x: List
    rows: Array | None = None
    i: List | None = None
    i_rows: Array = field(default_factory=lambda: np.empty(0, int))
    conditions: list[Condition] = field(default_factory=list)

    @property
    def count(self) -> int:
        return row_count(self.x) if self.rows is None else len(self.rows)

    @property
    def key(self) -> list[str]:
        """The key, if the rows still follow it."""
        if self.rows is None or ((np.diff(self.rows) >= 0).all() and (self.rows >= 0).all()):
            return key_of(self.x)
        return []

    def columns(self, wanted: set[str] | None = None) -> Columns:
        """The columns at the chosen rows. Those joined on take their values from `i`."""
        own = [(name, x) for name, x in columns_of(self.x) if wanted is None or name in wanted]
        own = own if self.rows is None else rows_of(own, self.rows)
        if self.i is None:
            return own
        other, taken = dict(rows_of(columns_of(self.i), self.i_rows)), names_of(self.x) or []
        sources = {c.own: c.other for c in reversed(self.conditions)}
        made = [(name, _like(x, other[sources[name]]) if name in sources else x) for name, x in own]
        repeats = [c for c in self.conditions if sources[c.own] != c.other]
        made += [(f"{c.own}.1", other[c.other]) for c in repeats]
        used = {condition.other for condition in self.conditions}
        return made + [
            (f"i.{n}" if n in taken else n, x) for n, x in other.items() if n not in used
        ]

    def prefixed(self, wanted: set[str]) -> Columns:
        """What else a join shows to `j`: `x.name`, `i.name`, and the columns of `i` that were joined on."""
        if self.i is None or self.rows is None:
            return []
        own = [(f"x.{name}", x) for name, x in columns_of(self.x)]
        other = [(prefix + name, x) for prefix in ("i.", "") for name, x in columns_of(self.i)]
        return [
            column
            for columns, rows in ((own, self.rows), (other, self.i_rows))
            for column in rows_of([each for each in columns if each[0] in wanted], rows)
        ]


def _like(own: Any, other: Any) -> Any:
    """A joined column of `i`, in the type of the table's own where that loses nothing."""
    if type(own) is Integer and type(other) is Double and not own.attrs:
        whole = coerce(other, Integer)
        return whole if np.array_equal(as_doubles(whole), other.data, equal_nan=True) else other
    return other


def conditions_of(on: Promise | None, x: List, i: List) -> list[Condition]:
    if on is None or on.expr is None:
        if not key_of(x):
            raise RError(
                "When i is a data.table (or character vector), the columns to join by must be specified "
                "using the 'on=' argument (see ?data.table); by keying x (i.e., x is sorted and marked "
                "as such, see ?setkey); or by using 'on = .NATURAL'."
            )
        pairs = zip(key_of(x), key_of(i) or names_of(i) or [], strict=False)
        return [Condition(own, "==", other) for own, other in pairs]
    if on.expr is Symbol(".NATURAL"):
        return [
            Condition(name, "==", name) for name in names_of(x) or [] if name in (names_of(i) or [])
        ]
    if is_call_to(on.expr, ".", "list"):
        tags, texts = on.expr.names, [deparse(arg).strip('"') for arg in on.expr.args]
    else:
        texts = [str(text) for text in as_strings(on.force())]
        tags = names_of(on.force()) or [None] * len(texts)
    found = []
    for tag, text in zip(tags, texts, strict=True):
        parts = _COMPARISON.fullmatch(text)
        found.append(Condition(*parts.groups()) if parts else Condition(tag or text, "==", text))
    if not found:
        raise RError("'on' argument should be a named atomic vector of column names")
    return found


@dataclass
class Joining:
    """The settings of a join."""

    on: Promise | None
    keeps_strays: bool
    which: str
    reach: float | None
    may_explode: bool

    def selection(self, x: List, value: Value) -> Selection:
        i = as_table(value)
        conditions = conditions_of(self.on, x, i)
        if not is_data_frame(value):  # its unnamed parts stand for the columns that are joined on
            tags = names_of(value) if isinstance(value, List) else None
            names = [
                conditions[at].other if at < len(conditions) and not (tags and tags[at]) else name
                for at, name in enumerate(names_of(i) or [])
            ]
            i = with_attr(i, "names", character(names))
        pairs = matches(x, i, conditions, self.reach).one_each(self.which)
        if not self.may_explode and all(condition.sign == "==" for condition in conditions):
            refuse_explosion(pairs, x, i)
        pairs = pairs.with_strays(row_count(i)) if self.keeps_strays else pairs
        return Selection(x, pairs.own, i, pairs.other, conditions)


def _searched(expr: Any, x: List) -> list[str] | None:
    """The columns of a search such as `a == 1 & b %in% v`, or None for any other expression."""
    if is_call_to(expr, "(") and len(expr.args) == 1:
        return _searched(expr.args[0], x)
    names = names_of(x) or []
    if is_call_to(expr, "&") and len(expr.args) == 2:
        left, right = (_searched(arg, x) for arg in expr.args)
        return left + right if left and right and not set(left) & set(right) else None
    if (
        is_call_to(expr, "==", "%in%", "%chin%")
        and len(expr.args) == 2
        and isinstance(expr.args[0], Symbol)
    ):
        is_fixed = not set(as_strings(invoke("all.vars", expr.args[1]))) & set(names)
        return [expr.args[0].name] if is_fixed and expr.args[0].name in names else None
    return None


def _note_search(expr: Any, x: List) -> None:
    """data.table indexes the columns of a search, and says so when the table prints."""
    searched = _searched(expr, x)
    known = [set(index.split("__")) for index in indices_of(x)]
    if searched and row_count(x) and set(searched) not in (*known, set(key_of(x)[: len(searched)])):
        names = [name for name in names_of(x) or [] if name in searched]
        become(x, with_indices(x, [*indices_of(x), "__".join(names)]))


def _order(call: Call, columns: Columns, env: Environment) -> Array:
    """`order` as data.table has it: texts go by their bytes, and a minus sign reverses any type."""
    parts = list(zip(call.names, call.args, strict=True))
    settings = {
        tag: among_columns(arg, columns, env)
        for tag, arg in parts
        if tag in ("decreasing", "na.last")
    }
    terms: list[Any] = [arg for tag, arg in parts if tag not in ("decreasing", "na.last", "method")]
    minus = [is_call_to(term, "-") and len(term.args) == 1 for term in terms]
    by = [
        box(among_columns(t.args[0] if m else t, columns, env))
        for t, m in zip(terms, minus, strict=True)
    ]
    if not by or len({length(each) for each in by}) > 1:
        raise RError("argument lengths differ")
    reverses = np.resize(as_logicals(settings.get("decreasing", False)) == 1, len(by))
    placement = as_logicals(settings.get("na.last", True))[0]
    rows = ordered(by, (reverses != minus).tolist(), bool(placement))
    return (
        rows if placement in (0, 1) else rows[~np.any([each.is_na() for each in by], axis=0)[rows]]
    )


def _rows(value: Value, size: int) -> Array:
    if is_logical(value):
        flags = as_logicals(value)
        if len(flags) not in (1, size):
            raise RError(
                f"i evaluates to a logical vector length {len(flags)} but there are {size} rows. Recycling "
                "of logical i is no longer allowed as it hides more bugs than is worth the rare convenience."
            )
        return np.flatnonzero(np.broadcast_to(flags == 1, size))
    if value is not None and (
        not is_numeric(value) or (is_matrix(value) and length(value) > row_count(value))
    ):
        raise RError(
            f"i has evaluated to type {type_of(value)}. Expecting logical, integer or double."
        )
    rows = as_integers(invoke("[", integer_range(range(size)), invoke("as.vector", value)))
    return np.maximum(rows, -1).astype(np.intp)


def selected(x: List, i: Promise | None, env: Environment, joining: Joining) -> Selection:
    if i is None:
        return Selection(x)
    expr, columns, size = with_lists(i.expr, (".", "J")), columns_of(x), row_count(x)
    if is_call_to(expr, "order"):
        return Selection(x, _order(expr, columns, env))
    negates = is_call_to(expr, "!")
    expr = expr.args[0] if negates else expr
    if isinstance(expr, Symbol) and expr.name != ".N" and not negates:
        if env.where(expr.name) is None and expr.name in dict(columns):
            raise RError(
                f"'{expr.name}' is not found in calling scope, but it is a column of type "
                f"{type_of(x.get(expr.name))}. "
                "If you wish to select rows where that column contains TRUE, try DT[(col)]."
            )
        value = i.force()
    else:
        value = among_columns(expr, columns, env, N=size)
    if isinstance(value, List) or is_character(value) or is_factor(value):
        found = joining.selection(x, value)
    else:
        _note_search(expr, x)
        if negates and is_logical(value):
            value, negates = invoke("!", value), False
        found = Selection(x, _rows(value, size))
    return (
        Selection(x, np.setdiff1d(np.arange(size), found.rows), conditions=found.conditions)
        if negates and found.rows is not None
        else found
    )
