"""The values of a compiled kernel, and Python's operators on them, as LLVM instructions."""

from __future__ import annotations

import ast
import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from rlite.numerics.kernels import ARRAY_TYPES

INT, FLOAT, POINTER = ir.IntType(64), ir.DoubleType(), ir.PointerType()

# One of _NUMBERS ("int" serves for bool too), "None", a key of ARRAY_TYPES, or a tuple of kinds.
Kind = Any


class _X87(ir.Type):  # type: ignore[misc]
    """The 80-bit numbers that `np.longdouble` is on x86."""

    def _to_string(self) -> str:
        return "x86_fp80"


_NUMBERS = ("int", "float", "extended")
_TYPES = {"int": INT, "float": FLOAT, "extended": _X87(), "None": ir.VoidType()}
_ARRAY = ir.LiteralStructType([POINTER, INT])
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
_BITWISE = {
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "ashr",
}
_INSTRUCTIONS = ("sqrt", "fabs", "floor", "ceil", "rint", "copysign", "pow")  # LLVM has its own


class Typed(NamedTuple):
    kind: Kind
    code: Any


def llvm_type(kind: Kind) -> Any:
    if isinstance(kind, tuple):
        return ir.LiteralStructType(list(map(llvm_type, kind)))
    return _ARRAY if kind in ARRAY_TYPES else _TYPES[kind]


def _element_type(kind: Kind) -> Any:
    return FLOAT if kind == "Floats" else ir.IntType(8 * ARRAY_TYPES[kind].itemsize)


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
    return (
        Typed("float", FLOAT(value)) if isinstance(value, float) else Typed("int", INT(int(value)))
    )


class Operations:
    """Writes instructions at the end of a block. Errors give Inf or NaN, as in numpy."""

    def __init__(self, block: Any) -> None:
        self.code = ir.IRBuilder(block)

    def constant(self, value: Any) -> Typed:
        """A number, or a table of them."""
        if not isinstance(value, tuple | np.ndarray):
            return number(value)
        items, module = np.asarray(value), self.code.module
        kind = "Floats" if items.dtype.kind == "f" else "Ints"
        layout = ir.ArrayType(_element_type(kind), len(items))
        table = ir.GlobalVariable(module, layout, module.get_unique_name("table"))
        table.initializer, table.linkage = layout(items.tolist()), "private"
        table.global_constant, table.type = True, POINTER
        return self.record(kind, [table, INT(len(items))])

    def record(self, kind: Kind, fields: list[Any]) -> Typed:
        whole = llvm_type(kind)(ir.Undefined)
        for at, field in enumerate(fields):
            whole = self.code.insert_value(whole, field, at)
        return Typed(kind, whole)

    def packed(self, items: list[Typed]) -> Typed:
        return self.record(tuple(x.kind for x in items), [x.code for x in items])

    def unpacked(self, x: Typed) -> list[Typed]:
        return [Typed(kind, self.code.extract_value(x.code, at)) for at, kind in enumerate(x.kind)]

    def widened(self, x: Typed, kind: Kind) -> Any:
        if x.kind == kind:
            return x.code
        if wider(x.kind, kind) != kind:
            raise TypeError(f"{x.kind} is given where {kind} is needed")
        if kind in _NUMBERS:
            return (self.code.sitofp if x.kind == "int" else self.code.fpext)(x.code, _TYPES[kind])
        return self.record(kind, list(map(self.widened, self.unpacked(x), kind))).code

    def whole(self, x: Typed) -> Typed:
        return x if x.kind == "int" else Typed("int", self.code.fptosi(x.code, INT))

    def flag(self, bit: Any) -> Typed:
        return Typed("int", self.code.zext(bit, INT))

    def holds(self, operator: type[ast.cmpop], x: Typed, y: Typed) -> Any:
        kind, code = wider(x.kind, y.kind), self.code
        on_floats = code.fcmp_unordered if operator is ast.NotEq else code.fcmp_ordered
        test = code.icmp_signed if kind == "int" else on_floats
        return test(_COMPARISONS[operator], self.widened(x, kind), self.widened(y, kind))

    def truth(self, x: Typed) -> Any:
        return self.holds(ast.NotEq, x, number(0))

    def select(self, bit: Any, x: Typed, y: Typed) -> Typed:
        kind = wider(x.kind, y.kind)
        return Typed(kind, self.code.select(bit, self.widened(x, kind), self.widened(y, kind)))

    def least(self, x: Typed, y: Typed) -> Typed:
        return self.select(self.holds(ast.Lt, y, x), y, x)

    def greatest(self, x: Typed, y: Typed) -> Typed:
        return self.select(self.holds(ast.Gt, y, x), y, x)

    def negated(self, x: Typed) -> Typed:
        return Typed(x.kind, (self.code.neg if x.kind == "int" else self.code.fneg)(x.code))

    def absolute(self, x: Typed) -> Typed:
        return self.greatest(x, self.negated(x)) if x.kind == "int" else self.c_math("fabs", x)

    def c_math(self, name: str, *args: Typed) -> Typed:
        module, symbol = self.code.module, f"llvm.{name}.f64" if name in _INSTRUCTIONS else name
        if symbol not in module.globals:
            declared = ir.Function(module, ir.FunctionType(FLOAT, [FLOAT] * len(args)), symbol)
            declared.attributes.add("readnone")
            declared.attributes.add("nounwind")
        operands = [self.widened(x, "float") for x in args]
        return Typed("float", self.code.call(module.globals[symbol], operands))

    def _divided(self, x: Typed, y: Typed) -> tuple[Typed, Typed]:
        """Python's `divmod`."""
        kind, code, zero = wider(x.kind, y.kind), self.code, number(0)
        if kind == "int":  # the processor would trap on a zero
            y = self.select(self.truth(y), y, number(1))
        left, right = self.widened(x, kind), self.widened(y, kind)
        rest = Typed(kind, (code.srem if kind == "int" else code.frem)(left, right))
        if kind == "int":
            quotient = Typed(kind, code.sdiv(left, right))
        else:
            quotient = self.c_math("rint", self.binary(ast.Div, self.binary(ast.Sub, x, rest), y))
        opposed = code.xor(self.holds(ast.Lt, rest, zero), self.holds(ast.Lt, y, zero))
        over = code.and_(opposed, self.truth(rest))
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
            if isinstance(x.code, ir.Constant) and isinstance(y.code, ir.Constant):
                return number(x.code.constant**y.code.constant)
            return self.c_math("pow", x, y)
        kind = "int" if operator in _BITWISE else wider(x.kind, y.kind)
        kind = wider(kind, "float") if operator is ast.Div else kind
        operands = self.widened(x, kind), self.widened(y, kind)
        if operator in _BITWISE:
            return Typed(kind, getattr(self.code, _BITWISE[operator])(*operands))
        name = "div" if operator is ast.Div else _ARITHMETIC[operator]
        if kind == "int":  # integers must fit, or the interpreted form would differ
            return Typed(kind, getattr(self.code, name)(*operands, flags=["nsw"]))
        return Typed(kind, getattr(self.code, f"f{name}")(*operands))

    def length(self, array: Typed) -> Typed:
        return Typed("int", self.code.extract_value(array.code, 1))

    def _from_start(self, array: Typed, index: Typed) -> Typed:
        wrapped = self.binary(ast.Add, index, self.length(array))
        return self.select(self.holds(ast.Lt, index, number(0)), wrapped, index)

    def _address(self, array: Typed, offset: Typed) -> Any:
        start, steps = self.code.extract_value(array.code, 0), [self.widened(offset, "int")]
        return self.code.gep(start, steps, inbounds=True, source_etype=_element_type(array.kind))

    def element(self, array: Typed, index: Typed) -> Typed:
        address = self._address(array, self._from_start(array, index))
        item = self.code.load(address, typ=_element_type(array.kind))
        if array.kind == "Floats":
            return Typed("float", item)
        extend = self.code.zext if ARRAY_TYPES[array.kind].kind == "u" else self.code.sext
        return Typed("int", extend(item, INT))

    def set_element(self, array: Typed, index: Typed, x: Typed) -> None:
        if array.kind == "Floats":
            item = self.widened(x, "float")
        else:
            item = self.code.trunc(self.whole(x).code, _element_type(array.kind))
        self.code.store(item, self._address(array, self._from_start(array, index)))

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
        if function is np.longdouble:
            return Typed("extended", self.widened(x, "extended"))
        if function is float and x.kind == "extended":
            return Typed("float", self.code.fptrunc(x.code, FLOAT))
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


_C_MATH = {math.gamma: "tgamma"} | {
    getattr(math, name): name
    for name in (
        "sqrt", "copysign", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan",
        "asin", "acos", "atan", "atan2", "tanh", "hypot", "erf", "erfc", "lgamma",
    )
}  # fmt: skip
