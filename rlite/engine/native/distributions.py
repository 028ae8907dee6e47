"""Densities, distribution functions and quantiles as calls of the library's own kernels."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rlite.engine.native import arithmetic, series
from rlite.engine.native.ir import DOUBLE, ZERO, Scalar, Unsuitable
from rlite.engine.native.layout import Vector
from rlite.engine.native.series import Operand
from rlite.engine.running import current
from rlite.values import Call, Symbol

if TYPE_CHECKING:
    from rlite.engine.native.expressions import Expressions

MODULE = "rlite.library.stats.distributions"


def evaluate(at: Expressions, name: str, call: Call) -> Operand:
    code, declared = at.code, at.callee(call)[0]
    kernel, formals, takes_counts = (
        current().library.declaring_module("stats", "dnorm").central_form(name)
    )
    supplied = at.arguments(declared.parameters, call)
    operands = []
    for formal in formals:
        expr = supplied.pop(formal, declared.defaults[formal])
        if expr is declared.defaults[formal] and isinstance(expr, Call):  # as in scale = 1/rate
            parts = (
                supplied.pop(x.name, declared.defaults[x.name]) if isinstance(x, Symbol) else x
                for x in expr.args
            )
            expr = Call(expr.fn, list(parts))
        operands.append(at.operand(expr))
    if supplied:
        raise Unsuitable

    def item(offset: str) -> Scalar:
        items = series.items_at(at, operands, offset)
        if takes_counts:
            code.guard(
                code.compare("oeq", code.call("llvm.trunc.f64", items[0].value), items[0].value)
            )
        arguments = ", ".join(
            f"double {x.value}"
            if kind == "float"
            else f"i64 {code.value(f'zext i1 {arithmetic.truth(code, x)} to i64')}"
            for x, kind in zip(items, kernel.parameters, strict=True)
        )
        for x in items:
            code.guard(code.compare("ord", x.value, ZERO))
        value = code.value(f"call double inttoptr (i64 {kernel.address} to ptr)({arguments})")
        code.guard(code.compare("ord", value, ZERO))
        return Scalar(value, DOUBLE)

    vectors = [series.bare(at, x) for x in operands if isinstance(x, Vector)]
    if any(
        isinstance(x, Vector)
        for x, kind in zip(operands, kernel.parameters, strict=True)
        if kind != "float"
    ):
        raise Unsuitable
    return series.generate(at, series.common_size(at, vectors), item) if vectors else item("0")
