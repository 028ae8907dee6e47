"""The values of a compiled kernel, and Python's operators on them, as LLVM instructions."""

from __future__ import annotations

import ast
import math
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics import emitter
from rlite.numerics.kernels import ARRAY_TYPES, HAS_X87, IS_CHECKED, fused

INT, FLOAT, POINTER = "i64", "double", "ptr"

# One of _NUMBERS ("int" serves for bool too), "None", a key of ARRAY_TYPES, or a tuple of kinds.
Kind = Any


_NUMBERS = ("int", "float", "extended")
_EXTENDED = "x86_fp80" if HAS_X87 else "{double, double}"
_TYPES = {"int": INT, "float": FLOAT, "extended": _EXTENDED, "None": "void"}
_COMPARISONS = {  # on integers, and on floats
    ast.Eq: ("eq", "oeq"),
    ast.NotEq: ("ne", "une"),
    ast.Lt: ("slt", "olt"),
    ast.LtE: ("sle", "ole"),
    ast.Gt: ("sgt", "ogt"),
    ast.GtE: ("sge", "oge"),
}
_ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
_BITWISE = {
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "ashr",
}
_INSTRUCTIONS = (
    "sqrt",
    "fabs",
    "floor",
    "ceil",
    "rint",
    "copysign",
    "pow",
    "fma",
)  # LLVM has its own


class Typed(NamedTuple):
    kind: Kind
    code: str
    known: Any = None  # the number, if it is a constant


def llvm_type(kind: Kind) -> str:
    if isinstance(kind, tuple):
        return "{" + ", ".join(map(llvm_type, kind)) + "}"
    return "{ptr, i64}" if kind in ARRAY_TYPES else _TYPES[kind]


def _element_type(kind: Kind) -> str:
    return FLOAT if kind == "Floats" else f"i{8 * ARRAY_TYPES[kind].itemsize}"


def wider(first: Kind, second: Kind) -> Kind:
    """The kind that holds both."""
    if first == second:
        return first
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return tuple(map(wider, first, second))
    if first not in _NUMBERS or second not in _NUMBERS:
        raise TypeError(f"{first} and {second} do not mix")
    return max(first, second, key=_NUMBERS.index)


def number(value: float) -> Typed:
    if isinstance(value, float):
        return Typed("float", emitter.number(value), value)
    return Typed("int", str(int(value)), int(value))


class Operations:
    """Writes instructions at the end of a block. Errors give Inf or NaN, as in numpy."""

    def __init__(self, declarations: set[str]) -> None:
        self.code = emitter.Emitter(declarations)

    def constant(self, value: Any) -> Typed:
        """A number, or a table of them."""
        if not isinstance(value, tuple | np.ndarray):
            return number(value)
        items = np.asarray(value)
        kind = "Floats" if items.dtype.kind == "f" else "Ints"
        name, each = f"@table{len(self.code.declarations)}", _element_type(kind)
        cells = ", ".join(f"{each} {number(item).code}" for item in items.tolist())
        self.code.declarations.add(f"{name} = private constant [{len(items)} x {each}] [{cells}]")
        return self.record(kind, [name, str(len(items))])

    def record(self, kind: Kind, fields: list[str]) -> Typed:
        types = map(llvm_type, kind) if isinstance(kind, tuple) else (POINTER, INT)
        whole = "undef"
        for at, (each, field) in enumerate(zip(types, fields, strict=True)):
            whole = self.code.value(f"insertvalue {llvm_type(kind)} {whole}, {each} {field}, {at}")
        return Typed(kind, whole)

    def field(self, x: Typed, at: int) -> str:
        return self.code.value(f"extractvalue {llvm_type(x.kind)} {x.code}, {at}")

    def cast(self, instruction: str, given: str, code: str, wanted: str) -> str:
        return (
            code
            if given == wanted
            else self.code.value(f"{instruction} {given} {code} to {wanted}")
        )

    def bits(self, instruction: str, first: str, second: str) -> str:
        return self.code.value(f"{instruction} i1 {first}, {second}")

    def denied(self, bit: str) -> str:
        return self.bits("xor", bit, "true")

    def packed(self, items: list[Typed]) -> Typed:
        return self.record(tuple(x.kind for x in items), [x.code for x in items])

    def unpacked(self, x: Typed) -> list[Typed]:
        return [Typed(kind, self.field(x, at)) for at, kind in enumerate(x.kind)]

    def widened(self, x: Typed, kind: Kind) -> str:
        if x.kind == kind:
            return x.code
        if wider(x.kind, kind) != kind:
            raise TypeError(f"{x.kind} is given where {kind} is needed")
        if kind in _NUMBERS:
            return self.cast(
                "sitofp" if x.kind == "int" else "fpext", _TYPES[x.kind], x.code, _TYPES[kind]
            )
        return self.record(kind, list(map(self.widened, self.unpacked(x), kind))).code

    def whole(self, x: Typed) -> Typed:
        return (
            x if x.kind == "int" else Typed("int", self.cast("fptosi", _TYPES[x.kind], x.code, INT))
        )

    def flag(self, bit: str) -> Typed:
        return Typed("int", self.cast("zext", "i1", bit, INT))

    def _applied(self, instruction: str, kind: Kind, x: Typed, y: Typed) -> str:
        operands = f"{self.widened(x, kind)}, {self.widened(y, kind)}"
        return self.code.value(f"{instruction} {_TYPES[kind]} {operands}")

    def holds(self, operator: type[ast.cmpop], x: Typed, y: Typed) -> str:
        kind, (on_integers, on_floats) = wider(x.kind, y.kind), _COMPARISONS[operator]
        test = f"icmp {on_integers}" if kind == "int" else f"fcmp {on_floats}"
        return self._applied(test, kind, x, y)

    def truth(self, x: Typed) -> str:
        return self.holds(ast.NotEq, x, number(0))

    def select(self, bit: str, x: Typed, y: Typed) -> Typed:
        kind = wider(x.kind, y.kind)
        return Typed(
            kind,
            self.code.select(bit, llvm_type(kind), self.widened(x, kind), self.widened(y, kind)),
        )

    def least(self, x: Typed, y: Typed) -> Typed:
        return self.select(self.holds(ast.Lt, y, x), y, x)

    def greatest(self, x: Typed, y: Typed) -> Typed:
        return self.select(self.holds(ast.Gt, y, x), y, x)

    def negated(self, x: Typed) -> Typed:
        if x.known is not None:
            return number(-x.known)
        negation = "sub i64 0," if x.kind == "int" else f"fneg {_TYPES[x.kind]}"
        return Typed(x.kind, self.code.value(f"{negation} {x.code}"))

    def absolute(self, x: Typed) -> Typed:
        return self.greatest(x, self.negated(x)) if x.kind == "int" else self.c_math("fabs", x)

    def c_math(self, name: str, *args: Typed) -> Typed:
        symbol = f"llvm.{name}.f64" if name in _INSTRUCTIONS else name
        return Typed("float", self.code.call(symbol, *[self.widened(x, "float") for x in args]))

    def _divided(self, x: Typed, y: Typed) -> tuple[Typed, Typed]:
        """Python's `divmod`."""
        kind, zero = wider(x.kind, y.kind), number(0)
        if kind == "int":  # the processor would trap on a zero
            y = self.select(self.truth(y), y, number(1))
        rest = Typed(kind, self._applied("srem" if kind == "int" else "frem", kind, x, y))
        if kind == "int":
            quotient = Typed(kind, self._applied("sdiv", kind, x, y))
        else:
            quotient = self.c_math("rint", self.binary(ast.Div, self.binary(ast.Sub, x, rest), y))
        opposed = self.bits("xor", self.holds(ast.Lt, rest, zero), self.holds(ast.Lt, y, zero))
        over = self.bits("and", opposed, self.truth(rest))
        return (
            self.binary(ast.Sub, quotient, self.flag(over)),
            self.select(over, self.binary(ast.Add, rest, y), rest),
        )

    def binary(self, operator: type[ast.operator], x: Typed, y: Typed) -> Typed:
        if isinstance(x.kind, tuple) and operator is ast.Add:
            return self.packed(self.unpacked(x) + self.unpacked(y))
        if operator in (ast.FloorDiv, ast.Mod):
            return self._divided(x, y)[operator is ast.Mod]
        if operator is ast.Pow:
            if x.known is not None and y.known is not None:
                return number(x.known**y.known)
            return self.c_math("pow", x, y)
        kind = "int" if operator in _BITWISE else wider(x.kind, y.kind)
        kind = wider(kind, "float") if operator is ast.Div else kind
        if operator in _BITWISE:
            return Typed(kind, self._applied(_BITWISE[operator], kind, x, y))
        name = "div" if operator is ast.Div else _ARITHMETIC[operator]
        # Integers must fit, or the interpreted form would differ.
        return Typed(
            kind, self._applied(f"{name} nsw" if kind == "int" else f"f{name}", kind, x, y)
        )

    def length(self, array: Typed) -> Typed:
        return Typed("int", self.field(array, 1))

    def _from_start(self, array: Typed, index: Typed) -> Typed:
        wrapped = self.binary(ast.Add, index, self.length(array))
        return self.select(self.holds(ast.Lt, index, number(0)), wrapped, index)

    def _address(self, array: Typed, offset: Typed) -> str:
        operands = f"ptr {self.field(array, 0)}, i64 {self.widened(offset, 'int')}"
        return self.code.value(f"getelementptr inbounds {_element_type(array.kind)}, {operands}")

    def _place(self, array: Typed, index: Typed) -> str:
        offset = self._from_start(array, index)
        if IS_CHECKED:
            code, fault, within = self.code, self.code.name(), self.code.name()
            operands = f"{self.widened(offset, 'int')}, {self.field(array, 1)}"
            code.branch(code.value(f"icmp ult i64 {operands}"), within, fault, then=fault)
            code.declarations.add("declare void @llvm.trap()")
            code.emit("call void @llvm.trap()")
            code.jump(within, then=within)
        return self._address(array, offset)

    def element(self, array: Typed, index: Typed) -> Typed:
        stored = _element_type(array.kind)
        item = self.code.load(stored, self._place(array, index))
        if array.kind == "Floats":
            return Typed("float", item)
        extension = "zext" if ARRAY_TYPES[array.kind].kind == "u" else "sext"
        return Typed("int", self.cast(extension, stored, item, INT))

    def set_element(self, array: Typed, index: Typed, x: Typed) -> None:
        stored = _element_type(array.kind)
        if array.kind == "Floats":
            item = self.widened(x, "float")
        else:
            item = self.cast("trunc", INT, self.whole(x).code, stored)
        self.code.store(stored, item, self._place(array, index))

    def part(self, array: Typed, start: Typed, stop: Typed) -> Typed:
        """`array[start:stop]`, a view."""
        start, stop = (
            self.least(self.greatest(self._from_start(array, end), number(0)), self.length(array))
            for end in (start, stop)
        )
        size = self.greatest(self.binary(ast.Sub, stop, start), number(0))
        return self.record(array.kind, [self._address(array, start), size.code])

    def standard_call(self, function: Any, args: list[Typed]) -> Typed:
        """A call of one of Python's built-ins, or of a function of `math`."""
        x = args[0]
        if function in (min, max):
            for other in args[1:]:
                x = self.least(x, other) if function is min else self.greatest(x, other)
            return x
        if function in (round, math.floor, math.ceil):
            return self.whole(
                self.c_math("rint" if function is round else function.__name__, *args)
            )
        if function is np.sqrt:
            wide, root = self.widened(x, "extended"), f"@llvm.sqrt.{_EXTENDED}"
            self.code.declarations.add(f"declare {_EXTENDED} {root}({_EXTENDED})")
            return Typed(
                "extended", self.code.value(f"call {_EXTENDED} {root}({_EXTENDED} {wide})")
            )
        if function is np.longdouble:
            return Typed("extended", self.widened(x, "extended"))
        if function is float and x.kind == "extended":
            return Typed("float", self.cast("fptrunc", _TYPES[x.kind], x.code, FLOAT))
        if function is float:
            return Typed("float", self.widened(x, "float"))
        if function is math.isnan:
            return self.flag(self.holds(ast.NotEq, x, x))
        if function is math.isfinite:
            return self.flag(self.holds(ast.Lt, self.absolute(x), number(math.inf)))
        if function in _C_MATH:
            return self.c_math(_C_MATH[function], *args)
        if function not in (len, abs, int):
            raise TypeError(f"{function.__name__} cannot be called")
        return {len: self.length, abs: self.absolute, int: self.whole}[function](*args)


_C_MATH = {math.gamma: "tgamma", fused: "fma"} | {
    getattr(math, name): name
    for name in (
        "sqrt", "copysign", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan",
        "asin", "acos", "atan", "atan2", "tanh", "hypot", "erf", "erfc", "lgamma",
    )
}  # fmt: skip
