"""A hot loop or call, with all the R functions that it calls, as one module of machine code."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlite.engine.analysis import assigned_names
from rlite.engine.core.closures import ClosureCode
from rlite.engine.native import layout, series
from rlite.engine.native.ir import Scalar, Unsuitable
from rlite.engine.native.layout import Layout, Vector
from rlite.engine.native.statements import FUEL_PER_POLL, Continuation, Loop, Statements
from rlite.engine.packages import RandomDraws
from rlite.engine.running import current
from rlite.values import Array, Call, Double, Environment, Symbol, as_int, option

_MAX_DEPTH = 3000  # the core keeps a megabyte of stack free
_PAIR = "{double, i64}"
_MARK = """define internal void @mark(ptr noalias %m) alwaysinline {{
  %live.cell = getelementptr i64, ptr %m, i64 {stream}
  %copy.cell = getelementptr i64, ptr %m, i64 {shadow}
  %live = load ptr, ptr %live.cell
  %copy = load ptr, ptr %copy.cell
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %live, i64 {header}, i1 false)
  %live.block = getelementptr i8, ptr %live, i64 {header}
  %copy.block = getelementptr i8, ptr %copy, i64 {header}
  %new = load i64, ptr %live.block, align 4
  %old = load i64, ptr %copy.block, align 4
  %same = icmp eq i64 %new, %old
  br i1 %same, label %done, label %whole, !prof !0
whole:
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %live, i64 {size}, i1 false)
  br label %done
done:
  ret void
}}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"""


def _let_python_run() -> object:
    """Entering any Python function handles pending signals and lets other threads run."""
    return _let_python_run


_CALL_OBJECT = ctypes.cast(ctypes.pythonapi.PyObject_CallNoArgs, ctypes.c_void_p).value or 0
# The GIL is kept, and ctypes raises the exception that a poll leaves behind.
_ENTRY = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


@dataclass
class _Function:
    name: str
    draws: int = 0
    is_done: bool = False


class Unit:
    """`env` is only an example: the code serves any environment that its layout fits."""

    def __init__(self, call: Call | ClosureCode, env: Environment, items: Any = None) -> None:
        self.env: Any = env
        self.layout = Layout()
        self.declarations: set[str] = set()
        self.definitions: list[str] = []
        self.functions: dict[Any, _Function] = {}
        self.iterated: list[Vector] = []
        self.drawing_exits: set[int] = set()
        self.draws: RandomDraws | None = None
        self.is_recursive = False
        self.loop = Loop(call)  # type: ignore[arg-type]
        root = Statements(self, None, is_root=True)
        if items is not None:
            self.loop.vector = self.layout.vector("items", items, fixed=True)
        if isinstance(call, ClosureCode):
            self._lower_map(root, call)
        elif call.head in ("for", "while", "repeat"):
            root.loop(self.loop, call.head, (), started=True)
        else:
            self.result = self.layout.allocate(2)
            start = root.begin(call, ())
            root.write(
                (root.code.cell(self.result), root.code.cell(self.result + 1)), root.value(call)
            )
            root.end(start)
        self.exits: list[Continuation] = root.exits
        self.layout.check()
        # Each function has one scratch space, which a recursive call would overwrite.
        if any(vector.written for vector in self.iterated) or (
            self.is_recursive and self.layout.scratches
        ):
            raise Unsuitable
        root.code.emit("ret i64 0\nfailed:\nret i64 0")
        for number in range(1, len(self.exits) + 1):
            root.code.emit(f"exit{number}:\nret i64 {number}")
        self.definitions.append(root.code.text("i64 @root(ptr noalias %m)"))
        self.env = None
        self._load()

    def _lower_map(self, root: Statements, closure: ClosureCode) -> None:
        """Call a function on each item, for as long as the results have the type in `result`."""
        code, items = root.code, self.loop.vector
        assert items is not None
        self.result = self.layout.allocate(2)  # the tag that is wanted, and how many are done
        self.results = self.layout.vector("results", Double.filled(1), fixed=True)
        with series.each(code, root.field(items, layout.LENGTH)) as offset:
            start = root.begin(None, ())
            passed = {name: root.element(items, offset) for name in closure.parameters[:1]}
            x = root.enter(closure, None, dict(passed))
            code.guard(
                code.value(f"icmp eq i64 {x.tag}, {code.load('i64', code.cell(self.result))}")
            )
            root.put(self.results, offset, x)
            code.store("i64", code.value(f"add i64 {offset}, 1"), code.cell(self.result + 1))
            root.end(start)

    def uses_stream(self) -> RandomDraws:
        self.draws = (
            self.draws or current().library.declaring_module("stats", "runif").random_draws()
        )
        return self.draws

    def function(
        self, closure: ClosureCode, scope: Environment | None, vectors: dict[str, Vector | None]
    ) -> _Function:
        """An R function, specialised to the vectors among its arguments."""
        key = closure, scope, tuple(vector and vector.cell for vector in vectors.values())
        if key in self.functions:
            self.is_recursive |= not self.functions[key].is_done
            return self.functions[key]
        if any(other[0] is closure and not each.is_done for other, each in self.functions.items()):
            raise Unsuitable  # a recursion on ever new vectors
        known, defined = dict(self.functions), len(self.definitions)
        function = self.functions[key] = _Function(f"f{len(self.functions)}")
        lowering = Statements(self, scope, is_root=False)
        code, header = lowering.code, "ptr noalias %m, i64 %depth"
        assigned = assigned_names(closure.body)
        lowering.locals = dict.fromkeys(assigned)
        for at, (name, vector) in enumerate(vectors.items()):
            if vector is None:
                header += f", double %v{at}, i64 %t{at}"
                place = lowering.locals[name] = lowering.temporary()
                lowering.write(place, Scalar(f"%v{at}", f"%t{at}"))
            elif name in assigned:
                lowering.replace(Symbol(name), vector)
            else:
                lowering.locals[name] = vector
        lowering.depth = code.value("add i64 %depth, 1")
        code.guard(code.value(f"icmp slt i64 %depth, {code.load('i64', code.cell(layout.DEPTH))}"))
        lowering.poll()
        try:
            lowering.statement(closure.body, (), tail=True)
            if not any(line.startswith("ret ") for line in code.lines):
                raise Unsuitable  # every branch would be handed back
        except Unsuitable:
            self.functions = known
            del self.definitions[defined:]
            raise
        code.jump("failed", then="failed")
        code.emit(f"ret {_PAIR} zeroinitializer")
        self.definitions.append(code.text(f"internal {_PAIR} @{function.name}({header})"))
        # What it calls may call it back, so those are taken to draw if it does.
        for each in self.functions.keys() - known.keys():
            self.functions[each].draws = lowering.draws
        function.is_done = True
        return function

    def _load(self) -> None:
        from rlite.numerics import machine_code

        parts = [
            *self.definitions,
            *self.declarations,
            '!0 = !{!"branch_weights", i32 2000, i32 1}',
        ]
        if self.draws is not None:
            header, size = 4 * self.draws.header_words, 4 * self.draws.state_words
            parts.append(
                _MARK.format(stream=layout.STREAM, shadow=layout.SHADOW, header=header, size=size)
            )
        self._loaded = machine_code.Loaded(machine_code.compiled("\n".join(parts)))
        self._entry = _ENTRY(self._loaded.address("root"))

    def new_memory(self) -> Array:
        memory = np.zeros(self.layout.size, np.int64)
        depth = min(as_int(option("expressions")), _MAX_DEPTH) - current().depth
        memory[: layout.STREAM] = FUEL_PER_POLL, _CALL_OBJECT, id(_let_python_run), depth
        return memory

    def run(self, memory: Array, env: Environment) -> Continuation | None:
        """Run the code. Returns what it has left for the general tier, if anything."""
        alive = self.layout.fill(memory, env)
        if self.draws is not None:
            state = self.draws.state()
            shadow = state.copy()
            memory[layout.STREAM], memory[layout.SHADOW] = state.ctypes.data, shadow.ctypes.data
        before = memory.copy()
        try:
            number = self._entry(memory.ctypes.data)
        finally:
            alive.clear()
            self.layout.write_back(memory, before, env)
        if number in self.drawing_exits:
            state[:] = shadow
        return self.exits[number - 1] if number else None
