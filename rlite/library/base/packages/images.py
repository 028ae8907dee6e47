"""A namespace as its code left it, stored so that each variable is read only when it is used.

An image is the length of a JSON table, that table, and then compressed records in R's serialised
form, with two additions: an environment is a reference to a record of its own, so that it keeps its
identity, and plain code is JSON, which is several times quicker to read.
"""

from __future__ import annotations

import json
import struct
import zlib
from typing import Any, ClassVar

from rlite.engine.core.promises import force
from rlite.engine.packages import SearchEnvironment
from rlite.library.base.language.locked_bindings import ActiveBinding
from rlite.library.base.storage.reader import Reader, from_bytes
from rlite.library.base.storage.writer import Writer, to_bytes
from rlite.values import (
    Atomic,
    Call,
    Closure,
    Environment,
    Pairlist,
    Symbol,
    Value,
    attrs_of,
    box,
    character,
    is_call_to,
    unbox,
)

_STORED_ENVIRONMENT, _PLAIN_CODE = 200, 201
_pair = struct.Struct(">ii").pack
_TABLE_SIZE = struct.Struct(">i")


class _NotPlainError(Exception):
    """Code that holds a function, an environment or attributes."""


def _encoded(expr: Any) -> Any:
    if isinstance(expr, Symbol):
        return expr.name
    if expr is None or (type(expr) in (bool, int, float) and expr == expr):  # JSON has no NA
        return expr
    if type(expr) is str:
        return {"text": expr}
    if type(expr) is Call and not expr.attrs:
        return [expr.names if any(expr.names) else None, *map(_encoded, (expr.fn, *expr.args))]
    if isinstance(expr, Pairlist) and list(attrs_of(expr)) == ["names"]:
        return {"formals": [(name, _encoded(value)) for name, value in expr.items()]}
    if type(expr) is float or (isinstance(expr, Atomic) and not expr.attrs):
        return {"vector": to_bytes(expr).hex()}
    raise _NotPlainError


def _decoded(stored: Any) -> Any:
    kind = type(stored)
    if kind is list:
        args = [Symbol(arg) if type(arg) is str else _decoded(arg) for arg in stored[1:]]
        return Call(args[0], args[1:], stored[0])
    if kind is str:
        return Symbol(stored)
    if kind is not dict:
        return stored
    if "text" in stored:
        return stored["text"]
    if "vector" in stored:
        return unbox(from_bytes(bytes.fromhex(stored["vector"])))
    names, defaults = zip(*stored["formals"], strict=True)
    return Pairlist(list(map(_decoded, defaults)), {"names": character(names)})


class _RecordWriter(Writer):
    def __init__(self, environments: dict[Environment, int]) -> None:
        super().__init__(version=2)
        self.environments = environments

    def item(self, value: Any) -> None:
        if type(value) is Call:
            try:
                text = json.dumps(_encoded(value), separators=(",", ":")).encode()
            except _NotPlainError:
                pass
            else:
                self.put(_pair(_PLAIN_CODE, len(text)) + text)
                return
        super().item(value)

    def shared(self, value: Any) -> None:
        is_named = isinstance(value, SearchEnvironment) and value not in self.environments
        if is_named or not isinstance(value, Environment):
            super().shared(value)
        else:
            number = self.environments.setdefault(value, len(self.environments))
            self.put(_pair(_STORED_ENVIRONMENT, number))


def image_of(namespace: Environment, names: list[str]) -> bytes:
    """The image of these variables of a namespace."""
    content, environments = bytearray(), {namespace: 0}

    def stored(*values: Any, cells: Any = None) -> tuple[int, int]:
        writer, start = _RecordWriter(environments), len(content)
        for value in values:
            writer.item(value)
        for each in cells or ():
            writer.cells(each)
        content.extend(zlib.compress(b"".join(writer.parts), 1))
        return start, len(content)

    def environment(env: Environment) -> dict[str, Any]:
        active = {name: x.function for name, x in env.vars.items() if isinstance(x, ActiveBinding)}
        variables = dict(env.vars.items()) | active
        return {
            "record": stored(env.parent, cells=(variables.items(), attrs_of(env).items())),
            "active": list(active),
            "locked": [name for name in variables if env.is_locked(name)],
            "sealed": env.is_sealed,
        }

    variables = {name: stored(namespace.vars[name]) for name in names}
    described: list[Any] = [None]
    while len(described) < len(environments):  # storing one may bring in others
        described += map(environment, list(environments)[len(described) :])
    table = json.dumps({"variables": variables, "environments": described}).encode()
    return _TABLE_SIZE.pack(len(table)) + table + content


class _RecordReader(Reader):
    def __init__(self, image: Image, span: list[int]) -> None:
        super().__init__(zlib.decompress(image.content[span[0] : span[1]]))
        self.image = image
        self.at += 12  # the versions

    def counterpart(self, function: Closure) -> Value:
        body = function.code.body
        is_stand_in = isinstance(body, Call) and is_call_to(body.fn, ":::")
        return super().counterpart(function) if is_stand_in else function

    readers: ClassVar[dict[int, Any]] = {
        **Reader.readers,
        _STORED_ENVIRONMENT: lambda self, _: self.image.environment(self.number()),
        _PLAIN_CODE: lambda self, _: _decoded(json.loads(self.bytes(self.number()))),
    }


class Image:
    def __init__(self, data: bytes, namespace: Environment) -> None:
        start = _TABLE_SIZE.size + _TABLE_SIZE.unpack_from(data)[0]
        self.table = json.loads(data[_TABLE_SIZE.size : start])
        self.content = memoryview(data)[start:]
        self.environments = {0: namespace}

    def variable(self, name: str) -> Value:
        reader = _RecordReader(self, self.table["variables"][name])
        return unbox(force(reader.item(binding=True)))

    def environment(self, number: int) -> Environment:
        if number in self.environments:
            return self.environments[number]
        env = self.environments[number] = Environment(None)
        about = self.table["environments"][number]
        reader = _RecordReader(self, about["record"])
        env.parent = reader.item()
        for name, value in reader.cells(reader.number(), bindings=True)[0]:
            env.set(name, ActiveBinding(value) if name in about["active"] else unbox(value))
        env.attrs = {str(name): box(x) for name, x in reader.cells(reader.number())[0]} or None
        for name in about["locked"]:
            env.set_locked(name, True)
        if about["sealed"]:
            env.seal()
        return env
