"""From serialised bytes to a value. Nothing that is read is evaluated."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from rlite.engine import Promise, current, invoke
from rlite.engine.core.closures import make_closure
from rlite.engine.core.promises import DotsBinding
from rlite.library.base.language.locked_bindings import ActiveBinding
from rlite.library.base.storage.format import (
    ACTIVE_BINDING,
    HAS_ATTRIBUTES,
    HAS_TAG,
    LATIN1,
    LOCKED_BINDING,
    NUMBER_LAYOUTS,
    Code,
)
from rlite.library.base.storage.functions import library_counterpart, working_family
from rlite.values import (
    EMPTY_ENV,
    MAX_INT,
    MISSING,
    NA_INT,
    NA_INTEGER,
    NA_LGL,
    Attrs,
    Call,
    Character,
    Closure,
    Double,
    Environment,
    Expression,
    Foreign,
    Function,
    Integer,
    List,
    Logical,
    Pairlist,
    RError,
    Symbol,
    Value,
    Vector,
    as_doubles,
    as_int,
    automatic_row_names,
    box,
    character,
    checked_length,
    coerce,
    deferred,
    integer_range,
    old_class,
    set_attribute,
    unbox,
    unsupported,
    with_attr,
)
from rlite.values.formal import Instance, formal_class, is_formal

_UNBOUND: Any = object()
_CELLS = (Code.PAIRLIST, Code.CALL, Code.DOTS)
_CODE_CELLS = (
    Code.PAIRLIST,
    Code.CALL,
    Code.PAIRLIST_WITH_ATTRIBUTES,
    Code.CALL_WITH_ATTRIBUTES,
    Code.SHARED_CELL,
    Code.SHARED_CELL_USE,
)
_ATTRIBUTE_KINDS = {"class": Character, "names": Character, "dim": Integer, "dimnames": List}
_SOURCE_REFERENCES = ("srcref", "srcfile", "wholeSrcref")
Cells = list[tuple[str | None, Any]]


def from_bytes(data: bytes, start: int = 0) -> Value:
    """The value that `serialize` wrote, from `data[start:]`."""
    return Reader(data, start).value()


def _damaged() -> RError:
    return RError("error reading from connection")


def _attributes(cells: Cells) -> Attrs:
    attrs = {name: box(value) for name, value in cells if name and value is not None}
    if not all(isinstance(attrs[n], kind) for n, kind in _ATTRIBUTE_KINDS.items() if n in attrs):
        raise _damaged()
    rows = attrs.get("row.names")
    if isinstance(rows, Integer) and len(rows) == 2 and rows.data[0] == NA_INT:
        count = int(rows.data[1])
        attrs["row.names"] = (
            automatic_row_names(-count) if count <= 0 else integer_range(range(1, count + 1))
        )
    return attrs


def _checked(vector: Vector, attrs: Attrs) -> Vector:
    """`vector` with attributes, once those that the engine relies on are known to fit it."""
    probe: Value = vector
    for name in ("dim", "dimnames", "names", "class"):
        if name in attrs:
            probe = set_attribute(probe, name, attrs[name])
    for name, owner in (("names", vector), ("dimnames", attrs.get("dim", ()))):
        if name in attrs and len(attrs[name]) != len(owner):
            raise _damaged()
    vector.attrs = attrs or None
    return vector


def _as_text(numbers: Vector, scipen: int) -> Any:
    """With the option that held when the text was asked for."""
    before = invoke("options", scipen=scipen)
    try:
        return coerce(numbers, Character).data
    finally:
        invoke("options", before)


def _with_class_loaded(x: Any) -> Any:
    if old_class(x) == ["dgeMatrix", "dgCMatrix"]:  # as rlite 0.1 marked dense coefficients
        x = with_attr(x, "class", formal_class("dgeMatrix", "Matrix"))
    return invoke(".restoredS4", x) if is_formal(x) else x


def _call(cells: Cells, attrs: Attrs) -> Call:
    args = [unbox(value) for _, value in cells[1:]]
    if cells[0][1] is Symbol("function"):
        args = [*args[:2], None]
    kept = {name: value for name, value in attrs.items() if name not in _SOURCE_REFERENCES}
    return Call(cells[0][1], args, [name for name, _ in cells[1:]] or None, kept)


def _pairlist(cells: Cells, attrs: Attrs) -> Pairlist:
    if any(name for name, _ in cells):
        attrs = {"names": character([name or "" for name, _ in cells]), **attrs}
    return Pairlist([unbox(value) for _, value in cells], attrs or None)


def _cells_of(value: Any) -> Cells:
    if isinstance(value, Call):
        return [(None, value.fn), *zip(value.names, value.args, strict=True)]
    return [] if value is None else [(name or None, item) for name, item in value.items()]


@functools.cache
def _scalar_layouts(order: str) -> dict[bytes, struct.Struct]:
    """How to read a lone number without attributes, by the bytes that it starts with."""
    return {
        struct.pack(f"{order}ii", code, 1): struct.Struct(f"{order}8x{letter}")
        for code, letter in ((Code.DOUBLE, "d"), (Code.INTEGER, "i"))
    }


class Reader:
    def __init__(self, data: bytes, start: int = 0) -> None:
        self.data, self.at = data, start + 2
        self.references: list[Any] = []
        self.session = current()
        layout = data[start : self.at]
        if layout in (b"A\n", b"A\r"):
            unsupported("reading what was saved with ascii = TRUE from an open connection")
        if layout not in (b"X\n", b"B\n"):
            raise RError("unknown input format")
        self.order = ">" if layout == b"X\n" else "<"
        self.unpack = struct.Struct(self.order + "i").unpack_from
        self.native_encoding = "utf-8"

    def value(self) -> Value:
        try:
            version, _, _ = self.number(), self.number(), self.number()
            if version not in (2, 3):
                raise RError(f"cannot read workspace version {version}")
            if version == 3 and self.bytes(self.number()) in (b"CP1252", b"ISO8859-1", b"latin1"):
                self.native_encoding = "cp1252"
            return self.item()
        except (struct.error, LookupError, ValueError, TypeError, AttributeError, OverflowError):
            raise _damaged() from None

    def number(self) -> int:
        self.at += 4
        return self.unpack(self.data, self.at - 4)[0]

    def bytes(self, size: int) -> Any:
        if not 0 <= size <= len(self.data) - self.at:
            raise _damaged()
        self.at += size
        return self.data[self.at - size : self.at]

    def length(self) -> int:
        size = self.number()
        if size == -1:
            size = (self.number() << 32) + (self.number() & 0xFFFFFFFF)
        if not 0 <= size <= len(self.data) - self.at:
            raise _damaged()
        return size

    def array(self, layout: str) -> Any:
        stored = np.frombuffer(self.data, self.order + layout, self.length(), self.at)
        self.at += stored.nbytes
        return stored.astype(layout)

    def strings(self, count: int) -> list[str | None]:
        data, at, header = self.data, self.at, struct.Struct(self.order + "ii").unpack_from
        known: dict[Any, str] = {}
        texts: list[str | None] = []
        for _ in range(count):
            flags, size = header(data, at)
            at += 8
            if size < 0:
                texts.append(None)
                continue
            raw = data[at : at + size]
            at += size
            text = known.get(raw)
            if text is None:
                encoding = "cp1252" if flags & LATIN1 else self.native_encoding
                text = known[raw] = raw.decode(encoding, "replace")
            texts.append(text)
        if at > len(data):
            raise _damaged()
        self.at = at
        return texts

    def item(self, *, binding: bool = False) -> Any:
        """The next value. Only a variable of an environment may be a promise, or `...`."""
        flags = self.number()
        code = flags & 0xFF
        if code in (Code.PROMISE, Code.DOTS, Code.UNBOUND) and not binding:
            raise RError("the file holds unevaluated code where a value should be")
        read = self.readers.get(code)
        if read is None:
            raise RError(f"ReadItem: unknown type {code}, perhaps written by later version of R")
        return read(self, flags)

    def attributes(self, flags: int) -> Attrs:
        return _attributes(self.cells(self.number())[0]) if flags & HAS_ATTRIBUTES else {}

    def cells(self, flags: int, *, bindings: bool = False) -> tuple[Cells, Attrs]:
        cells: Cells = []
        first_attrs: Attrs = {}
        while flags & 0xFF in _CELLS:
            attrs = self.attributes(flags)
            first_attrs = first_attrs if cells else attrs
            tag = self.item().name if flags & HAS_TAG else None
            cells.append((tag, self.item(binding=bindings)))
            flags = self.number()
        if flags & 0xFF != Code.NULL:
            self.at -= 4
            cells.append((None, self.item()))
        return cells, first_attrs

    def vector(self, flags: int) -> Value:
        code = flags & 0xFF
        vector: Vector
        if code in NUMBER_LAYOUTS:
            kind, layout = NUMBER_LAYOUTS[code]
            vector = kind(self.array(layout))
        elif code == Code.LOGICAL:
            stored = self.array("i4")
            vector = Logical(np.where(stored == NA_INT, NA_LGL, stored != 0).astype(np.int8))
        elif code == Code.CHARACTER:
            vector = character(self.strings(self.length()))
        else:
            items = self.elements(self.length())
            vector = (List if code == Code.LIST else Expression)(items)
        if not flags & HAS_ATTRIBUTES:
            return vector
        return working_family(_with_class_loaded(_checked(vector, self.attributes(flags))))

    def elements(self, count: int) -> list[Value]:
        """Those of a list. Plain numbers, which long lists mostly hold, are read in one step."""
        data, items, layouts = self.data, [], _scalar_layouts(self.order)
        for _ in range(count):
            layout = layouts.get(bytes(data[self.at : self.at + 8]))
            if layout and self.at + layout.size <= len(data):
                (number,) = layout.unpack_from(data, self.at)
                items.append(NA_INTEGER if type(number) is int and number == NA_INT else number)
                self.at += layout.size
            else:
                items.append(unbox(self.item()))
        return items

    def remember(self, value: Any) -> Any:
        self.references.append(value)
        return value

    def reference(self, flags: int) -> Any:
        return self.references[(flags >> 8 or self.number()) - 1]

    def symbol(self, _flags: int) -> Symbol:
        return self.remember(Symbol(self.strings(1)[0] or ""))

    def package(self, flags: int) -> Environment:
        self.number()
        name = (self.strings(self.length())[0] or "").removeprefix("package:")
        known = flags & 0xFF == Code.NAMESPACE and invoke("requireNamespace", name, quietly=True)
        return self.remember(self.session.namespace(name) if known else self.session.global_env)

    def enclosure(self) -> Environment:
        env = self.item()
        if not isinstance(env, Environment):
            raise _damaged()
        return env

    def bindings(self, env: Environment) -> None:
        while (flags := self.number()) & 0xFF == Code.PAIRLIST:
            self.attributes(flags)
            name, value = self.item().name, self.item(binding=True)
            if flags & ACTIVE_BINDING and not isinstance(value, Function):
                raise _damaged()
            if value is not _UNBOUND:
                env.set(name, ActiveBinding(value) if flags & ACTIVE_BINDING else unbox(value))
                if flags & LOCKED_BINDING:
                    env.set_locked(name, True)
        if flags & 0xFF != Code.NULL:
            raise _damaged()

    def environment(self, _flags: int) -> Environment:
        is_sealed = self.number()
        env = self.remember(Environment(None))
        parent = self.enclosure()
        if env in parent.chain():
            raise _damaged()
        env.parent = parent
        self.bindings(env)
        if self.number() & 0xFF == Code.LIST:  # the buckets of a hash table
            for _ in range(self.length()):
                self.bindings(env)
        if is_sealed:
            env.seal()
        env.attrs = self.attributes(HAS_ATTRIBUTES) or None
        return env

    def closure(self, flags: int) -> Value:
        attrs = self.attributes(flags)
        attrs.pop("srcref", None)
        env = self.enclosure() if flags & HAS_TAG else self.session.base_env
        formals, body = self.item(), unbox(self.item())
        function = make_closure(formals, body, env)
        function.attrs = attrs or None
        return self.counterpart(function)

    def counterpart(self, function: Closure) -> Value:
        return library_counterpart(function) or function

    def promise(self, flags: int) -> Promise:
        self.attributes(flags)
        env = self.enclosure() if flags & HAS_TAG else None
        value, expr = self.item(binding=True), unbox(self.item(binding=True))
        return Promise(expr, env) if value is _UNBOUND else Promise(expr, None, unbox(value))

    def dots(self, flags: int) -> DotsBinding:
        cells = self.cells(flags, bindings=True)[0]
        args = [v if isinstance(v, Promise) else Promise(v, None, v) for _, v in cells]
        return DotsBinding(args, tuple(name for name, _ in cells))

    def primitive(self, flags: int) -> Value:
        name = self.bytes(self.number()).decode()
        self.attributes(flags)
        return self.session.library_function(name) or unsupported(f"the function {name}")

    def pointer(self, flags: int) -> Value:
        pointer = self.remember(Foreign(None))
        if flags & 0xFF == Code.POINTER:
            self.item(), self.item()
        pointer.attrs = self.attributes(flags) or None
        return pointer

    def compact(self, _flags: int) -> Value:
        """An ALTREP vector: its class, its state, its attributes."""
        form, state = self.item().data[0].name, self.item()
        vector: Vector
        if form in ("compact_intseq", "compact_realseq"):
            size, first, step = as_doubles(state).tolist()
            count = checked_length(size)
            if count < 0 or abs(step) != 1:
                raise _damaged()
            if form == "compact_intseq":
                if max(abs(first), abs(first + (size - 1) * step)) > MAX_INT:
                    raise _damaged()
                vector = integer_range(range(int(first), int(first + size * step), int(step)))
            else:
                vector = deferred(Double, count, lambda: first + step * np.arange(count))
        elif form == "deferred_string":
            numbers, scipen = box(state.data[0]), as_int(state.data[1])
            vector = deferred(Character, len(numbers), lambda: _as_text(numbers, scipen))
        elif form.startswith("wrap_"):
            vector = box(state.data[0]).with_attrs(None)
        else:
            unsupported(f"saved vectors of class {form}")
        return _checked(vector, self.attributes(HAS_ATTRIBUTES))

    def byte_code(self, flags: int) -> Value:
        """Compiled code keeps its source as its first constant, which is all that rlite needs."""
        self.number()
        source = self.constants({})
        self.attributes(flags)
        return source

    def constants(self, shared: dict[int, Any]) -> Value:
        self.item()
        found = []
        for _ in range(self.length()):
            code = self.number()
            is_nested = code == Code.BYTE_CODE
            found.append(self.constants(shared) if is_nested else self.code_cell(code, shared))
        return found[0]

    def code_cell(self, code: int, shared: dict[int, Any]) -> Value:
        if code not in _CODE_CELLS:
            return self.item()
        if code == Code.SHARED_CELL_USE:
            return shared[self.number()]
        slot = -1
        if code == Code.SHARED_CELL:
            slot, code = self.number(), self.number()
        attrs = self.attributes(HAS_ATTRIBUTES) if code not in _CELLS else {}
        tag = self.item()
        cells = [(tag and tag.name, self.code_cell(self.number(), shared))]
        cells += _cells_of(self.code_cell(self.number(), shared))
        is_call = code in (Code.CALL, Code.CALL_WITH_ATTRIBUTES)
        shared[slot] = (_call if is_call else _pairlist)(cells, attrs)
        return shared[slot]

    readers: ClassVar[dict[int, Callable[[Any, int], Any]]] = {
        **dict.fromkeys(
            (*NUMBER_LAYOUTS, Code.LOGICAL, Code.CHARACTER, Code.LIST, Code.EXPRESSION), vector
        ),
        Code.NULL: lambda *_: None,
        Code.MISSING: lambda *_: MISSING,
        Code.UNBOUND: lambda *_: _UNBOUND,
        Code.EMPTY_ENV: lambda *_: EMPTY_ENV,
        Code.GLOBAL_ENV: lambda self, _: self.session.global_env,
        Code.BASE_ENV: lambda self, _: self.session.base_env,
        Code.BASE_NAMESPACE: lambda self, _: self.session.library_env,
        Code.PAIRLIST: lambda self, flags: _pairlist(*self.cells(flags)),
        Code.CALL: lambda self, flags: _call(*self.cells(flags)),
        Code.S4: lambda self, flags: _with_class_loaded(Instance(self.attributes(flags) or None)),
        Code.REFERENCE: reference,
        Code.SYMBOL: symbol,
        Code.PACKAGE: package,
        Code.NAMESPACE: package,
        Code.ENVIRONMENT: environment,
        Code.CLOSURE: closure,
        Code.PROMISE: promise,
        Code.DOTS: dots,
        Code.SPECIAL: primitive,
        Code.BUILTIN: primitive,
        Code.POINTER: pointer,
        Code.WEAK_REFERENCE: pointer,
        Code.ALTREP: compact,
        Code.BYTE_CODE: byte_code,
    }
