"""What stringr's functions share: arguments of one size, and results that keep the names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.library.base.text.elementwise import each, objects, texts_of
from rlite.library.rlang.conditions import abort, described
from rlite.library.vctrs.slices import common_size, is_vector
from rlite.values import (
    NA_INT,
    Character,
    Value,
    array_attrs,
    as_integers,
    attr,
    character,
    integer,
    length,
)


def strings(x: Value, arg: str = "string") -> list[Any]:
    if x is not None and not is_vector(x):
        abort(f"`{arg}` must be a character vector, not {described(x)}.")
    return texts_of(x)


def whole_numbers(x: Value) -> list[Any]:
    return [None if number == NA_INT else number for number in as_integers(x).tolist()]


def in_step(**args: list[Any]) -> list[list[Any]]:
    """The lists at one length; only single values are recycled."""
    sizes = {len(items) for items in args.values()} - {1}
    if len(sizes) > 1:
        common_size([Character.filled(len(items)) for items in args.values()], list(args))
    count = sizes.pop() if sizes else 1
    return [items if len(items) == count else items * count for items in args.values()]


def mapped(
    make: Callable[..., Callable[[str], Any]], texts: list[Any], na: Any = None, **others: list[Any]
) -> list[Any]:
    """Apply to each text the function that `make` gives for its other arguments. NA gives `na`."""
    if all(len(items) == 1 and items[0] is not None for items in others.values()):
        return each(make(*(items[0] for items in others.values())), texts, na)
    rows = zip(*in_step(string=texts, **others), strict=True)
    return [na if None in row else make(*row[1:])(row[0]) for row in rows]


def names_like(x: Value, count: int) -> Any:
    names = attr(x, "names")
    return {"names": names} if names is not None and length(names) == count else None


def texts_like(x: Value, texts: list[Any]) -> Character:
    return Character(objects(texts), names_like(x, len(texts)))


def rows_matrix(
    rows: list[Any], columns: int, kind: type = str, labels: Any = None, x: Value = None
) -> Any:
    """A matrix of texts or integers from its rows, which are named as `x` is."""
    cells = [row[at] for at in range(columns) for row in rows]
    names = (names_like(x, len(rows)) or {}).get("names")
    attrs = array_attrs((len(rows), columns), [names, labels and character(labels)])
    return (
        character(cells, attrs)
        if kind is str
        else integer([NA_INT if n is None else n for n in cells], attrs)
    )


def ragged_matrix(rows: list[Any], x: Value, least: int = 0) -> Any:
    columns = max([least, *map(len, rows)])
    return rows_matrix([[*row, *[""] * (columns - len(row))] for row in rows], columns, x=x)
