"""From a value to bytes, in the XDR form that every GNU R reads."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import Any

import numpy as np

from rlite.engine import Promise, current
from rlite.engine.core.promises import DotsBinding, force
from rlite.engine.packages import SearchEnvironment
from rlite.library.base.language.locked_bindings import ActiveBinding
from rlite.library.base.storage.format import (
    ACTIVE_BINDING,
    ASCII,
    HAS_ATTRIBUTES,
    HAS_TAG,
    IS_OBJECT,
    IS_S4,
    LOCKED_BINDING,
    NUMBER_LAYOUTS,
    UTF8,
    Code,
)
from rlite.library.base.storage.functions import portable_family, stand_in
from rlite.values import (
    EMPTY_ENV,
    MISSING,
    NA_INT,
    NA_LGL,
    Attrs,
    Call,
    Character,
    Closure,
    Double,
    Environment,
    Expression,
    Integer,
    List,
    Logical,
    Pairlist,
    RError,
    Symbol,
    Value,
    Vector,
    attrs_of,
    box,
    has_automatic_row_names,
    integer,
    other_attrs,
)
from rlite.values.core.objects import Builtin
from rlite.values.formal import Instance

_WRITTEN_BY, _READABLE_FROM = 0x040500, {2: 0x020300, 3: 0x030500}
_MANY_TEXTS = 100
_NAMED = ("namespace:", "package:")  # environments that are written as their names
_NUMBER_CODES = {kind: (code, layout) for code, (kind, layout) in NUMBER_LAYOUTS.items()}
_SCALARS = {
    float: (_NUMBER_CODES[Double][0], struct.Struct(">iid").pack),
    int: (_NUMBER_CODES[Integer][0], struct.Struct(">iii").pack),
}
_number = struct.Struct(">i").pack
_pair = struct.Struct(">ii").pack
# GNU R has these as type "builtin", and code may compare them by identity.
_PRIMITIVES = frozenset(
    "+ - * / ^ %% %/% == != < > <= >= ! & | : ( c list length sum prod min max range "  # noqa: SIM905
    "abs sqrt exp sin cos tan floor ceiling cumsum names is.na".split()
)


def to_bytes(value: Value, version: int = 3) -> bytes:
    """What `serialize(value, NULL)` gives."""
    if version not in _READABLE_FROM:
        raise RError(f"version {version} not supported")
    writer = Writer(version)
    writer.item(value)
    return b"".join(writer.parts)


def _string(text: str | None) -> bytes:
    if text is None:
        return _pair(Code.STRING, -1)
    raw = text.encode("utf-8", "surrogateescape")
    return _pair(Code.STRING | (ASCII if raw.isascii() else UTF8), len(raw)) + raw


def _strings(texts: list[Any]) -> bytes:
    if len(texts) < _MANY_TEXTS or None in texts or not all(map(str.isascii, texts)):
        stored = {text: _string(text) for text in set(texts)}
        return b"".join(map(stored.__getitem__, texts))
    # The texts are joined with gaps, into which their headers are then written.
    headers = np.full((len(texts), 2), Code.STRING | ASCII, ">i4")
    headers[:, 1] = sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    joined = np.frombuffer(bytearray("12345678".join(["", *texts]), "ascii"), np.uint8)
    slots = np.ndarray(len(joined) - 7, np.uint64, joined, strides=(1,))
    slots[np.cumsum(sizes + 8) - sizes - 8] = headers.view(np.uint64).ravel()
    return joined.tobytes()


def _stored_attrs(x: Vector) -> Attrs:
    attrs = attrs_of(x)
    rows = attrs.get("row.names")
    if isinstance(rows, Integer) and len(rows) and has_automatic_row_names(x):
        return {**attrs, "row.names": integer([NA_INT, -len(rows)])}
    return attrs


class Writer:
    def __init__(self, version: int) -> None:
        self.parts: list[Any] = []
        self.put = self.parts.append
        self.put(b"X\n" + struct.pack(">iii", version, _WRITTEN_BY, _READABLE_FROM[version]))
        if version == 3:
            self.put(_number(5) + b"UTF-8")
        self.references: dict[Any, int] = {}
        session = current()
        self.constants = {
            id(None): Code.NULL,
            id(MISSING): Code.MISSING,
            id(EMPTY_ENV): Code.EMPTY_ENV,
            id(session.global_env): Code.GLOBAL_ENV,
            id(session.base_env): Code.BASE_ENV,
            id(session.library_env): Code.BASE_NAMESPACE,
        }

    def header(self, code: int, attrs: Attrs | None) -> None:
        if attrs:
            code |= HAS_ATTRIBUTES | (IS_OBJECT if "class" in attrs else 0)
            code |= IS_S4 if "package" in attrs_of(attrs.get("class")) else 0
        self.put(_number(code))

    def attributes(self, attrs: Attrs | None) -> None:
        if attrs:
            self.cells(attrs.items())

    def cells(
        self,
        cells: Iterable[tuple[str | None, Any]],
        code: int = Code.PAIRLIST,
        attrs: Attrs | None = None,
    ) -> None:
        for name, value in cells:
            self.header(code | (HAS_TAG if name else 0), attrs)
            self.attributes(attrs)
            if name:
                self.item(Symbol(name))
            self.item(value)
            code, attrs = Code.PAIRLIST, None
        self.put(_number(Code.NULL))

    def bindings(self, env: Environment) -> None:
        for name, value in list(env.vars.items()):
            is_active = isinstance(value, ActiveBinding)
            marks = ACTIVE_BINDING * is_active | LOCKED_BINDING * env.is_locked(name)
            self.put(_number(Code.PAIRLIST | HAS_TAG | marks))
            self.item(Symbol(name))
            self.item(value.function if is_active else value)
        self.put(_number(Code.NULL))

    def item(self, value: Any) -> None:
        if type(value) in _SCALARS:
            code, layout = _SCALARS[type(value)]
            self.put(layout(code, 1, value))
        elif id(value) in self.constants:
            self.put(_number(self.constants[id(value)]))
        elif isinstance(value, Promise):
            self.promise(value)
        elif isinstance(value := box(force(value)), Pairlist):
            self.cells(value.items(), attrs=other_attrs(value, "names"))
        elif isinstance(value, Vector):
            self.vector(portable_family(value))
        elif isinstance(value, Instance):
            self.header(Code.S4 | IS_S4, value.attrs)
            self.attributes(value.attrs)
        elif isinstance(value, Call):
            cells = [(None, value.fn), *zip(value.names, value.args, strict=True)]
            self.cells(cells, Code.CALL, value.attrs)
        elif isinstance(value, Builtin) and value.code.name in _PRIMITIVES:
            name = value.code.name.encode()
            self.put(_pair(Code.BUILTIN, len(name)) + name)
        elif isinstance(value, Builtin | Closure):
            self.closure(stand_in(value) if isinstance(value, Builtin) else value)
        elif isinstance(value, DotsBinding):
            if value.args:
                self.cells(zip(value.names, value.args, strict=True), Code.DOTS)
            else:
                self.item(MISSING)
        else:
            self.shared(value)

    def vector(self, x: Vector) -> None:
        attrs = _stored_attrs(x)
        if isinstance(x, List):
            self.header(Code.EXPRESSION if isinstance(x, Expression) else Code.LIST, attrs)
            self.put(_number(len(x)))
            for item in x.data:
                self.item(item)
        elif isinstance(x, Character):
            self.header(Code.CHARACTER, attrs)
            self.parts += _number(len(x)), _strings(x.data.tolist())
        elif isinstance(x, Logical):
            self.header(Code.LOGICAL, attrs)
            flags = np.where(x.data == NA_LGL, NA_INT, x.data.astype(np.int32))
            self.parts += _number(len(x)), flags.astype(">i4").tobytes()
        else:
            code, layout = _NUMBER_CODES[x.kind]
            self.header(code, attrs)
            self.parts += _number(len(x)), x.data.astype(">" + layout).tobytes()
        self.attributes(attrs)

    def closure(self, function: Closure) -> None:
        self.header(Code.CLOSURE | HAS_TAG, function.attrs)
        self.attributes(function.attrs)
        self.item(function.env)
        self.cells(function.code.defaults.items())
        self.item(function.code.body)

    def promise(self, promise: Promise) -> None:
        if promise.expr is MISSING:
            self.item(MISSING)
            return
        if promise.env is None:
            self.put(_number(Code.PROMISE))
            self.item(promise.value)
        else:
            self.put(_number(Code.PROMISE | HAS_TAG))
            self.item(promise.env)
            self.put(_number(Code.UNBOUND))
        self.item(promise.expr)

    def shared(self, value: Any) -> None:
        """A symbol, an environment or a pointer: written once, and then referred to."""
        if value in self.references:
            index = self.references[value]  # a small one shares the word of its code
            self.put(
                _number(index << 8 | Code.REFERENCE)
                if index < 2**23
                else _pair(Code.REFERENCE, index)
            )
            return
        self.references[value] = len(self.references) + 1
        if isinstance(value, Symbol):
            self.put(_number(Code.SYMBOL) + _string(value.name))
        elif isinstance(value, SearchEnvironment) and value.name.startswith(_NAMED):
            kind, _, name = value.name.partition(":")
            code = Code.NAMESPACE if kind == "namespace" else Code.PACKAGE
            label = name if kind == "namespace" else value.name
            self.put(_number(code) + _pair(0, 1) + _string(label))
        elif isinstance(value, Environment):
            self.put(_pair(Code.ENVIRONMENT, value.is_sealed))
            # GNU R keeps the helpers of such functions as `ecdf`'s inside its stats package.
            is_library = value.parent is current().library_env
            self.item(current().namespace("stats") if is_library else value.parent)
            self.bindings(value)
            self.item(None)  # no hash table
            self.cells(attrs_of(value).items())
        else:
            self.header(Code.POINTER, value.attrs)
            self.put(_pair(Code.NULL, Code.NULL))
            self.attributes(value.attrs)
