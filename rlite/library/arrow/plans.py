"""What a query does to each partition: conditions, and then columns.

Both are expressions in the stored columns, with every other value already put in.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rlite.engine import current, evaluate
from rlite.library.dplyr.checks import checked_condition
from rlite.library.vctrs.frames import bare_frame
from rlite.library.vctrs.slices import recycle, take
from rlite.syntax import deparse
from rlite.values import Call, Environment, List, Symbol, Value, box, make_list, record, row_count


def variables_in(expr: Value) -> Iterator[str]:
    """The names that are looked up as variables, which those after `$` and around `::` are not."""
    if isinstance(expr, Symbol):
        yield expr.name
    elif isinstance(expr, Call) and expr.head not in ("::", ":::"):
        for arg in expr.args[:1] if expr.head in ("$", "@") else expr.args:
            yield from variables_in(arg)


def value_in(data: List, expr: Value) -> Any:
    return box(evaluate(expr, Environment(current().library_env, dict(data.items()))))


def _substituted(expr: Any, columns: dict[str, Any]) -> Any:
    if isinstance(expr, Symbol):
        return columns.get(expr.name, expr)
    if not isinstance(expr, Call):
        return expr
    return Call(expr.fn, [_substituted(arg, columns) for arg in expr.args], expr.names)


class Plan(NamedTuple):
    conditions: list[Any]
    columns: dict[str, Any]

    @classmethod
    def of(cls, stored: Any) -> Plan:
        return cls(list(stored.get("conditions").data), dict(stored.get("columns").items()))

    def as_value(self) -> List:
        columns = make_list(self.columns.values(), names=self.columns)
        return record({"conditions": make_list(self.conditions), "columns": columns})

    def resolved(self, expr: Value) -> Value:
        """An expression in this plan's columns, as one in the stored columns."""
        return _substituted(expr, self.columns)

    def narrowed(self, names: Sequence[str]) -> Plan:
        return Plan(self.conditions, {name: self.columns[name] for name in names})

    def inputs(self) -> list[str]:
        """The stored columns that it reads."""
        exprs = (*self.conditions, *self.columns.values())
        return list(dict.fromkeys(name for expr in exprs for name in variables_in(expr)))

    def applied(self, data: List) -> List:
        for condition in self.conditions:
            flags = checked_condition(value_in(data, condition), deparse(condition))
            data = take(data, (recycle(flags, row_count(data)).data == 1).nonzero()[0])
        rows = row_count(data)
        columns = {name: recycle(value_in(data, x), rows, name) for name, x in self.columns.items()}
        return bare_frame(columns, rows)
