"""Hash tables, whose keys may be any values."""

from __future__ import annotations

from collections.abc import Hashable

from rlite.engine import Choice, Ignored, builtin, invoke, labelled
from rlite.library.base.display.printer import write_lines
from rlite.values import (
    Atomic,
    Call,
    Environment,
    Foreign,
    Function,
    List,
    RError,
    Symbol,
    Value,
    box,
    identical,
    inherits,
    type_of,
    unsupported,
    with_class,
)


def _fingerprint(x: Value) -> Hashable:
    x = box(x)
    if isinstance(x, Atomic):
        return tuple(x.data[~x.is_na()].tolist())
    if isinstance(x, List | Call):
        return tuple(map(_fingerprint, x.data if isinstance(x, List) else (x.fn, *x.args)))
    return id(x) if isinstance(x, Symbol | Environment) else type_of(x)


class _Key:
    """A value that is equal to those that are `identical` to it."""

    def __init__(self, value: Value) -> None:
        self.value = value

    def __hash__(self) -> int:
        return hash(_fingerprint(self.value))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Key) and identical(self.value, other.value)


def _entries(table: Value) -> dict[_Key, Value]:
    if not (isinstance(table, List) and inherits(table, "hashtab")):
        raise RError("not a proper hash table object")
    return table.data[0].target


@builtin('hashtab(type = c("identical", "address"), size)')
def hashtab(kind: Choice, _size: Ignored) -> Value:
    """An empty hash table. It is changed in place, as an environment is."""
    if kind == "address":
        unsupported('hash tables of type "address"')
    return with_class(List([Foreign({})]), "hashtab")


@builtin("gethash(h, key, nomatch = NULL)")
def gethash(table: Value, key: Value, nomatch: Value) -> Value:
    """The value under `key`, or else `nomatch`."""
    return _entries(table).get(_Key(key), nomatch)


@builtin("sethash(h, key, value)", visible=False)
def sethash(table: Value, key: Value, value: Value) -> Value:
    """Store `value` under `key`."""
    _entries(table)[_Key(key)] = value
    return value


@builtin("remhash(h, key)", visible=False)
def remhash(table: Value, key: Value) -> bool:
    """Remove an entry, and say whether there was one."""
    return _entries(table).pop(_Key(key), table) is not table


@builtin("numhash(h)")
def numhash(table: Value) -> int:
    """The number of entries."""
    return len(_entries(table))


@builtin("length.hashtab(x)")
def table_length(table: Value) -> int:
    """The number of entries."""
    return numhash(table)


@builtin("typhash(h)")
def typhash(table: Value) -> str:
    """How keys are compared."""
    _entries(table)
    return "identical"


@builtin("maphash(h, FUN)", visible=False)
def maphash(table: Value, function: Function) -> None:
    """Call `FUN` with each key and its value."""
    for key, value in list(_entries(table).items()):
        invoke(function, labelled(key.value, "key"), labelled(value, "value"))


@builtin("clrhash(h)", visible=False)
def clrhash(table: Value) -> None:
    """Remove all entries."""
    _entries(table).clear()


@builtin("is.hashtab(x)")
def is_hashtab(x: Value) -> bool:
    """Whether `x` is a hash table."""
    return inherits(x, "hashtab")


@builtin("`[[.hashtab`(h, key, nomatch = NULL, ...)")
def table_entry(table: Value, key: Value, nomatch: Value, _dots: Ignored) -> Value:
    """The value under `key`."""
    return gethash(table, key, nomatch)


@builtin("`[[<-.hashtab`(h, key, ..., value)")
def set_table_entry(table: Value, key: Value, _dots: Ignored, value: Value) -> Value:
    """Store `value` under `key`."""
    sethash(table, key, value)
    return table


@builtin("format.hashtab(x, ...)")
def format_table(table: Value, _dots: Ignored) -> str:
    """The table's type, size and address."""
    return f"<hashtable identical: count={numhash(table)}, {id(_entries(table)):#x}>"


@builtin("print.hashtab(x, ...)", visible=False)
def print_table(table: Value, _dots: Ignored) -> Value:
    """Print the table's type, size and address."""
    write_lines([format_table(table, None)])
    return table
