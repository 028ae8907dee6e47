"""Compiles a kernel's Python source, and that of the kernels it calls, to LLVM's code."""

from __future__ import annotations

import ast
import builtins
import functools
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from rlite.numerics import soft_extended
from rlite.numerics.emitter import Emitter
from rlite.numerics.kernel_values import (
    INT,
    POINTER,
    Kind,
    Operations,
    Typed,
    llvm_type,
    number,
    wider,
)
from rlite.numerics.kernels import ARRAY_TYPES, BY_SLOTS, HAS_X87, Kernel

_RESULT = "return"  # the function's result is kept like a variable
_DECLARED = {"float": "float", "int": "int", "bool": "int", "None": "None"}
_PAIR = ("float", "float")
_SOFT_OPERATIONS: dict[type[ast.operator], Kernel] = {
    ast.Add: soft_extended.add,
    ast.Sub: soft_extended.subtract,
    ast.Mult: soft_extended.multiply,
    ast.Div: soft_extended.divide,
}


@functools.cache
def _definitions(path: str) -> dict[int, ast.FunctionDef]:
    """A file's functions by their first line, which may be a decorator's."""
    tree = ast.parse(Path(path).read_bytes())
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return {
        min([node.lineno, *(d.lineno for d in node.decorator_list)]): node for node in functions
    }


def _header(result: Kind, name: str, given: tuple[Kind, ...]) -> str:
    parameters = (f"{llvm_type(kind)} %a{at}" for at, kind in enumerate(given))
    return f"{llvm_type(result)} {name}({', '.join(parameters)})"


class _Widened(Exception):
    """A variable turned out to need a wider kind, so its function must be written again."""


class _Program:
    def __init__(self, is_flat: bool) -> None:
        self.attributes = " alwaysinline" * is_flat
        self.declarations: set[str] = set()
        self.texts: list[str] = []
        self._names = (f"@part{count}" for count in itertools.count())
        self._functions: dict[tuple[Kernel, tuple[Kind, ...]], tuple[str, Kind]] = {}

    def _written(self, kernel: Kernel, given: tuple[Kind, ...]) -> tuple[str, Kind]:
        source = kernel.python.__code__
        definition = _definitions(source.co_filename)[source.co_firstlineno]
        kinds = {_RESULT: _DECLARED[kernel.result]} if kernel.result in _DECLARED else {}
        while True:
            result = kinds.get(_RESULT, "None")
            body = (_Body if HAS_X87 else _SoftBody)(self, kernel, kinds)
            try:
                body.write(definition, given)
            except _Widened:
                continue
            except TypeError as error:
                raise TypeError(f"in the kernel {source.co_name}: {error}") from None
            else:
                name = next(self._names)
                self.texts.append(
                    body.code.text(f"internal {_header(result, name, given)}{self.attributes}")
                )
                return name, result

    def call(self, at: Operations, kernel: Kernel, args: list[Typed]) -> Typed:
        pairs = zip(kernel.parameters, args, strict=True)
        given = tuple("float" if declared == "float" else x.kind for declared, x in pairs)
        if (kernel, given) not in self._functions:
            self._functions[kernel, given] = self._written(kernel, given)
        function, result = self._functions[kernel, given]
        operands = (
            f"{llvm_type(kind)} {at.widened(x, kind)}" for x, kind in zip(args, given, strict=True)
        )
        call = f"call {llvm_type(result)} {function}({', '.join(operands)})"
        if result != "None":
            return Typed(result, at.code.value(call))
        at.code.emit(call)
        return Typed(result, "")


class _Body(Operations, ast.NodeVisitor):
    """One function. A variable has one kind throughout: the widest that is assigned to it."""

    def __init__(self, program: _Program, kernel: Kernel, kinds: dict[Any, Kind]) -> None:
        super().__init__(program.declarations)
        self.program, self.kernel, self.kinds = program, kernel, kinds
        self.slots: dict[Any, str] = {}
        self.loops: list[tuple[str, str]] = []  # where `continue` and `break` go

    def write(self, definition: ast.FunctionDef, given: tuple[Kind, ...]) -> None:
        for at, (formal, kind) in enumerate(zip(definition.args.args, given, strict=True)):
            self.store(formal.arg, Typed(kind, f"%a{at}"))
        self.statements(definition.body[ast.get_docstring(definition) is not None :])
        self.code.emit("ret void" if self.kinds.get(_RESULT) == "None" else "unreachable")

    def generic_visit(self, node: ast.AST) -> NoReturn:
        raise TypeError(f"`{ast.unparse(node)}` cannot be compiled")

    def fitted(self, key: Any, x: Typed) -> str:
        known = self.kinds.get(key)
        self.kinds[key] = wider(known or x.kind, x.kind)
        if self.kinds[key] != known and (known or key == _RESULT):
            raise _Widened
        return self.widened(x, self.kinds[key])

    def store(self, key: Any, x: Typed) -> None:
        """Set a variable, or the temporary in which a node's branches meet."""
        value = self.fitted(key, x)
        if key not in self.slots:
            self.slots[key] = self.code.local(llvm_type(self.kinds[key]))
        self.code.store(llvm_type(self.kinds[key]), value, self.slots[key])

    def load(self, key: Any) -> Typed:
        return Typed(self.kinds[key], self.code.load(llvm_type(self.kinds[key]), self.slots[key]))

    def outside(self, node: ast.expr) -> Any:
        """The Python object that a global name, or a module's attribute, stands for."""
        if isinstance(node, ast.Attribute):
            return getattr(self.outside(node.value), node.attr)
        if not isinstance(node, ast.Name) or node.id in self.kernel.python.__code__.co_varnames:
            self.generic_visit(node)
        scope = self.kernel.python.__globals__
        return scope[node.id] if node.id in scope else getattr(builtins, node.id)

    def require(self, bit: str, otherwise: str) -> None:
        following = self.code.name()
        self.code.branch(bit, following, otherwise, following)

    def branches(self, test: ast.expr, yes: Callable[[], None], no: Callable[[], None]) -> None:
        other, end = self.code.name(), self.code.name()
        self.require(self.truth(self.visit(test)), other)
        yes()
        self.code.jump(end, other)
        no()
        self.code.jump(end, end)

    def items(self, nodes: list[ast.expr]) -> list[Typed]:
        found: list[Typed] = []
        for node in nodes:
            spread = isinstance(node, ast.Starred)
            found += self.unpacked(self.visit(node.value)) if spread else [self.visit(node)]  # type: ignore[attr-defined]
        return found

    def visit_Constant(self, node: ast.Constant) -> Typed:
        return self.constant(node.value)

    def visit_Name(self, node: ast.Name) -> Typed:
        return self.load(node.id) if node.id in self.slots else self.constant(self.outside(node))

    def visit_Attribute(self, node: ast.Attribute) -> Typed:
        return self.constant(self.outside(node))

    def visit_Tuple(self, node: ast.Tuple) -> Typed:
        return self.packed(self.items(node.elts))

    def visit_BinOp(self, node: ast.BinOp) -> Typed:
        return self.binary(type(node.op), self.visit(node.left), self.visit(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Typed:
        x = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return self.flag(self.denied(self.truth(x)))
        return self.negated(x) if isinstance(node.op, ast.USub) else self.generic_visit(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> Typed:
        end = self.code.name()
        for operand in node.values:
            self.store(node, x := self.visit(operand))
            true = self.truth(x)
            self.require(true if isinstance(node.op, ast.And) else self.denied(true), end)
        self.code.jump(end, end)
        return self.load(node)

    def _compared(self, operator: ast.cmpop, x: Typed, y: Typed) -> str:
        if not isinstance(operator, ast.In):
            return self.holds(type(operator), x, y)
        return functools.reduce(
            functools.partial(self.bits, "or"), [self.holds(ast.Eq, x, z) for z in self.unpacked(y)]
        )

    def visit_Compare(self, node: ast.Compare) -> Typed:
        x = self.visit(node.left)
        if len(node.ops) == 1:
            return self.flag(self._compared(node.ops[0], x, self.visit(node.comparators[0])))
        end = self.code.name()
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            true = self._compared(operator, x, x := self.visit(operand))
            self.store(node, self.flag(true))
            self.require(true, end)
        self.code.jump(end, end)
        return self.load(node)

    def visit_IfExp(self, node: ast.IfExp) -> Typed:
        self.branches(
            node.test,
            lambda: self.store(node, self.visit(node.body)),
            lambda: self.store(node, self.visit(node.orelse)),
        )
        return self.load(node)

    def visit_Subscript(self, node: ast.Subscript) -> Typed:
        x, index = self.visit(node.value), node.slice
        if not isinstance(index, ast.Slice):
            at = self.visit(index)
            if isinstance(x.kind, tuple):
                return self.unpacked(x)[at.known]
            return self.element(x, at)
        if index.step:
            self.generic_visit(node)
        ends: list[Any] = [end and self.visit(end) for end in (index.lower, index.upper)]
        start, stop = ends
        if isinstance(x.kind, tuple):
            return self.packed(self.unpacked(x)[slice(*(e and e.known for e in (start, stop)))])
        return self.part(x, start or number(0), stop or self.length(x))

    def visit_Call(self, node: ast.Call) -> Typed:
        if node.keywords:
            self.generic_visit(node)
        function, args = self.outside(node.func), self.items(node.args)
        if isinstance(function, Kernel):
            return self.program.call(self, function, args)
        return self.standard_call(function, args)

    def statements(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            self.visit(node)

    def assign(self, target: ast.expr, x: Typed) -> None:
        if isinstance(target, ast.Name):
            self.store(target.id, x)
        elif isinstance(target, ast.Tuple):
            for inner, item in zip(target.elts, self.unpacked(x), strict=True):
                self.assign(inner, item)
        elif isinstance(target, ast.Subscript):
            self.set_element(self.visit(target.value), self.visit(target.slice), x)
        else:
            self.generic_visit(target)

    def visit_Assign(self, node: ast.Assign) -> None:
        x = self.visit(node.value)
        for target in node.targets:
            self.assign(target, x)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        target, operator = node.target, type(node.op)
        if not isinstance(target, ast.Subscript):
            self.assign(target, self.binary(operator, self.visit(target), self.visit(node.value)))
            return
        array, at = self.visit(target.value), self.visit(target.slice)
        x = self.binary(operator, self.element(array, at), self.visit(node.value))
        self.set_element(array, at, x)

    def visit_Expr(self, node: ast.Expr) -> None:
        self.visit(node.value)

    def visit_Return(self, node: ast.Return) -> None:
        if node.value is None:
            self.code.emit("ret void")
        else:
            value = self.fitted(_RESULT, self.visit(node.value))
            self.code.emit(f"ret {llvm_type(self.kinds[_RESULT])} {value}")
        self.code.start(self.code.name())

    def visit_If(self, node: ast.If) -> None:
        self.branches(
            node.test, lambda: self.statements(node.body), lambda: self.statements(node.orelse)
        )

    def visit_Continue(self, _node: ast.Continue) -> None:
        self.code.jump(self.loops[-1][0])

    def visit_Break(self, _node: ast.Break) -> None:
        self.code.jump(self.loops[-1][1])

    def _loop(self, node: ast.For | ast.While, start_round: Callable[[str], None]) -> None:
        if node.orelse:
            self.generic_visit(node)
        head, end = self.code.name(), self.code.name()
        self.code.jump(head, head)
        start_round(end)
        self.loops.append((head, end))
        self.statements(node.body)
        self.loops.pop()
        self.code.jump(head, end)

    def visit_While(self, node: ast.While) -> None:
        self._loop(node, lambda end: self.require(self.truth(self.visit(node.test)), end))

    def listed(self, x: Typed) -> Typed:
        """A tuple of numbers as an array on the stack."""
        kind = functools.reduce(wider, x.kind)
        room = self.code.local(f"[{len(x.kind)} x {llvm_type(kind)}]")
        array = self.record("Ints" if kind == "int" else "Floats", [room, str(len(x.kind))])
        for at, item in enumerate(self.unpacked(x)):
            self.set_element(array, number(at), item)
        return array

    def visit_For(self, node: ast.For) -> None:
        source, array = node.iter, None
        if isinstance(source, ast.Call) and self.outside(source.func) is range:
            bounds = self.items(source.args)
        else:
            x = self.visit(source)
            array = self.listed(x) if isinstance(x.kind, tuple) else x
            bounds = [self.length(array)]
        start, stop, step = [*[number(0)] * (len(bounds) == 1), *bounds, number(1)][:3]
        self.store(node, start)

        def start_round(end: str) -> None:
            at, rising = self.load(node), self.holds(ast.Gt, step, number(0))
            within = (self.holds(operator, at, stop) for operator in (ast.Lt, ast.Gt))
            self.require(self.code.select(rising, "i1", *within), end)
            self.store(node, self.binary(ast.Add, at, step))
            self.assign(node.target, self.element(array, at) if array else at)

        self._loop(node, start_round)


class _SoftBody(_Body):
    """Extended numbers are pairs of doubles, which kernels of their own work on."""

    def _pair(self, x: Typed) -> Typed:
        return Typed(_PAIR, self.widened(x, "extended"))

    def _by(self, routine: Kernel, *args: Typed) -> Typed:
        return Typed("extended", self.program.call(self, routine, list(map(self._pair, args))).code)

    def widened(self, x: Typed, kind: Kind) -> str:
        if kind != "extended" or x.kind == kind:
            return super().widened(x, kind)
        return self.record(_PAIR, [self.widened(x, "float"), number(0.0).code]).code

    def binary(self, operator: type[ast.operator], x: Typed, y: Typed) -> Typed:
        if "extended" in (x.kind, y.kind):
            return self._by(_SOFT_OPERATIONS[operator], x, y)
        return super().binary(operator, x, y)

    def standard_call(self, function: Any, args: list[Typed]) -> Typed:
        if function is np.sqrt:
            return self._by(soft_extended.root, *args)
        if function is float and args[0].kind == "extended":
            return self.unpacked(self._pair(args[0]))[0]
        return super().standard_call(function, args)


def _by_slots(symbol: str, types: list[str], result: str) -> str:
    """An entry that reads each argument from a word of an array, and leaves the result in the first."""
    code = Emitter(set())
    places = (code.value(f"getelementptr i64, ptr %slots, i64 {at}") for at in range(len(types)))
    args = [f"{kind} {code.load(kind, place)}" for kind, place in zip(types, places, strict=True)]
    call = f"call {result} @{symbol}({', '.join(args)}) noinline"
    if result == "void":
        code.emit(call)
    else:
        code.store(result, code.value(call), "%slots")
    code.emit("ret void")
    return code.text(f"void @{symbol}{BY_SLOTS}(ptr %slots)")


def intermediate_code(kernel: Kernel) -> str:
    """The kernel behind a C signature, in which each array is a pointer and a length."""
    program, types = _Program(bool(kernel.python.__globals__.get("HOISTS"))), []
    for kind in kernel.parameters:
        types += [POINTER, INT] if kind in ARRAY_TYPES else [llvm_type(_DECLARED[kind])]
    result, names = _DECLARED[kernel.result], [f"%a{at}" for at in range(len(types))]
    at, fields = Operations(program.declarations), iter(names)
    args = [
        at.record(kind, [next(fields), next(fields)])
        if kind in ARRAY_TYPES
        else Typed(_DECLARED[kind], next(fields))
        for kind in kernel.parameters
    ]
    returned = program.call(at, kernel, args)
    value = "" if result == "None" else at.widened(returned, result)
    at.code.emit(f"ret {llvm_type(result)} {value}")
    parameters = ", ".join(map("{} {}".format, types, names))
    entry = at.code.text(f"{llvm_type(result)} @{kernel.symbol}({parameters})")
    by_slots = _by_slots(kernel.symbol, types, llvm_type(result))
    return "\n".join([*sorted(program.declarations), *program.texts, entry, by_slots])
