"""The values that are code: symbols, calls and functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias, final

from rlite.compiled import ccall, cclass, cfunc
from rlite.values.core.memory import RObject, references

# NULL is None. A vector of length one without attributes may be a plain Python scalar; such an
# int, bool or str is never NA. `Boxed` excludes the plain scalars.
Value: TypeAlias = RObject | float | int | bool | str | None
Boxed: TypeAlias = RObject | None
Attrs: TypeAlias = dict[str, Any]
Tags: TypeAlias = tuple[str | None, ...]


@cclass
class Table:
    """Interned objects by their text. Those that nothing else refers to are dropped now and then."""

    entries: dict[str, Any]
    limit: int

    def __init__(self) -> None:
        self.entries, self.limit = {}, 4096

    @cfunc
    def add(self, text: Any, entry: Any) -> Any:
        if len(self.entries) >= self.limit:
            for key in list(self.entries):
                kept = self.entries[key]
                if references(kept) == 2:
                    del self.entries[key]
            self.limit = 4096 + 2 * len(self.entries)
        return self.entries.setdefault(text, entry)


_SYMBOLS: Table = Table()


@cclass
class SymbolFields(RObject):
    name: str


class Symbol(SymbolFields):
    """A name. Symbols are interned: compare them with `is`."""

    __slots__ = ()
    type_name = "symbol"

    def __new__(cls, name: str) -> Symbol:
        found = _SYMBOLS.entries.get(name)
        if found is None:
            fresh: Any = SymbolFields.__new__(cls)
            fresh.name = str(name)
            found = _SYMBOLS.add(name, fresh)
        return found

    def __repr__(self) -> str:
        return f"Symbol({self.name!r})"


class Missing(Symbol):
    """The empty name, which stands for an argument that was left out."""

    __slots__ = ()


MISSING: Symbol = Missing("")
DOTS: Symbol = Symbol("...")


@cclass
class Call(RObject):
    """An unevaluated call. `names` has an entry for each argument, None where it has no name."""

    fn: Value
    args: tuple[Value, ...]
    names: Tags
    fn_name: str | None = None  # only where it was an argument, as in `match.call()[-1]`
    node: Any = None  # calls are immutable, so one that is evaluated again keeps its tree
    was_evaluated: bool = False
    type_name = "language"

    def __init__(
        self,
        fn: Value,
        args: Sequence[Value] = (),
        names: Sequence[str | None] | None = None,
        attrs: Attrs | None = None,
    ) -> None:
        self.fn = fn
        self.args = tuple(args)
        self.names = (None,) * len(self.args) if names is None else tuple(names)
        if len(self.names) != len(self.args):
            raise ValueError("a call needs a name, or None, for each argument")
        self.attrs = attrs or None

    @property
    def head(self) -> str | None:
        """The name of the function, if it is called by name."""
        return self.fn.name if isinstance(self.fn, SymbolFields) else None

    def arg(self, name: str, default: Value = None) -> Value:
        return self.args[self.names.index(name)] if name in self.names else default

    def __repr__(self) -> str:
        return f"Call({self.fn!r}, {self.args!r}, {self.names!r})"


def make_call(name: str, /, *args: Value, **named: Value) -> Call:
    """Build the call `name(args..., named...)`."""
    return Call(Symbol(name), (*args, *named.values()), (*[None] * len(args), *named))


def is_call_to(value: Any, *names: str) -> bool:
    return isinstance(value, Call) and value.head in names


@ccall
def is_constant(expr: Any) -> bool:
    """Whether code is its own value."""
    return not (isinstance(expr, Call) or (isinstance(expr, SymbolFields) and expr is not MISSING))


@cclass
class Function(RObject):
    """A closure or a built-in. `code` is what all functions of the same source share."""

    code: Any


@final
@cclass
class Builtin(Function):
    """A function that is written in Python."""

    def __init__(self, code: Any, attrs: Attrs | None = None) -> None:
        self.code, self.attrs = code, attrs

    @property
    def type_name(self) -> str:  # type: ignore[override]
        return "special" if self.code.special else "builtin" if self.code.primitive else "closure"


@cclass
class Foreign(RObject):
    """A Python object held by an R value, as an external pointer is in GNU R."""

    target: Any
    type_name = "externalptr"

    def __init__(self, target: Any, attrs: Attrs | None = None) -> None:
        self.target = target
        self.attrs = attrs
