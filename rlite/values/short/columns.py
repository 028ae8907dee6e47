"""What model frames and data masks ask of a list of columns."""

from __future__ import annotations

from typing import Any

from rlite.compiled import ccall, typed
from rlite.values.core.attributes import attr, is_matrix, old_class
from rlite.values.core.environments import Environment
from rlite.values.core.memory import LOGICAL, TEXT, items_of
from rlite.values.core.objects import Call, Symbol
from rlite.values.core.vectors import Atomic, List, as_vector, has_class, label_list, tag_of
from rlite.values.short.frames import row_count
from rlite.values.short.reading import holds_na
from rlite.values.short.shapes import is_real


def list_environment(items: List, parent: Environment) -> Environment:
    """An environment that binds a list's named elements; of equal names, the first."""
    env, names = Environment(parent), items.labels()
    if names is not None:
        labels, values = label_list(names), items_of(items)
        for at in range(min(len(labels), len(values)) - 1, -1, -1):
            if labels[at]:
                env.bind(labels[at], values[at], False)
    return env


def first_misfit(columns: list[Any]) -> int:
    """The place of the first that is not atomic, or has other rows than the first; else -1."""
    for at in range(len(columns)):
        if not isinstance(columns[at], Atomic) or row_count(columns[at]) != row_count(columns[0]):
            return at
    return -1


def any_holds_na(columns: list[Any]) -> bool:
    for column in columns:  # noqa: SIM110 (a generator would be compiled as a Python object)
        if holds_na(as_vector(column)):
            return True
    return False


@ccall
def variable_class(x: Any) -> str:
    """The kind of a model's variable, as a fit's `dataClasses` name it."""
    if tag_of(x) == LOGICAL:
        return "logical"
    if has_class(x):
        classes = old_class(x)
        if "factor" in classes:
            return "ordered" if "ordered" in classes else "factor"
        if tag_of(x) != TEXT and not _TIMES.isdisjoint(classes):
            return "other"
    if tag_of(x) == TEXT:
        return "character"
    if not is_real(tag_of(x)):
        return "other"
    return f"nmatrix.{attr(x, 'dim').element(1)}" if is_matrix(x) else "numeric"


_TIMES: Any = frozenset(("Date", "POSIXct", "difftime"))


def structure_key(expr: Any) -> tuple[Any, ...]:
    """Equal for expressions that are written alike."""
    parts: list[Any] = []
    pending = [expr]
    while pending:
        item = pending.pop()
        if isinstance(item, Call):
            parts.append(typed(Call, item).names)
            pending.append(typed(Call, item).fn)
            pending.extend(typed(Call, item).args)
        elif type(item) is Symbol:
            parts.append(item)
        else:
            parts += (type(item), item)
    return tuple(parts)
