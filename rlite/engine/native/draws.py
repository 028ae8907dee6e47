"""Random draws as calls of the library's own compiled samplers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.engine.native import layout, series
from rlite.engine.native.ir import DOUBLE, INTEGER, ZERO, Scalar, Unsuitable
from rlite.engine.native.layout import Vector
from rlite.engine.native.series import Operand
from rlite.numerics.emitter import number
from rlite.values import MAX_INT, Call, Value

if TYPE_CHECKING:
    from rlite.engine.native.expressions import Expressions

MODULE = "rlite.library.stats.draws"


def _call_kernel(at: Expressions, kernel: Any, parameters: list[str]) -> str:
    code, draws = at.code, at.unit.uses_stream()
    at.draws += 1
    state = code.load("ptr", code.cell(layout.STREAM))
    scalars = "".join(f", double {each}" for each in parameters)
    target = f"inttoptr (i64 {kernel.address} to ptr)"
    value = code.value(f"call double {target}(ptr {state}, i64 {draws.state_words}{scalars})")
    code.guard(code.compare("ord", value, ZERO))
    return value


def _is_one(count: Value) -> bool:
    return type(count) in (int, float) and count == 1


def draw(at: Expressions, name: str, call: Call) -> Operand:
    code, sampler = at.code, at.unit.uses_stream().samplers.get(name)
    formals = at.callee(call)[0].parameters
    supplied = at.arguments(formals, call)
    wanted = supplied.pop(formals[0], None)
    if sampler is None or not supplied.keys() <= sampler.parameters.keys():
        raise Unsuitable
    count = None if _is_one(wanted) else series.short(code, at.whole_number(wanted))
    operands = [
        at.operand(supplied.get(each, default)) for each, default in sampler.parameters.items()
    ]
    for x in operands:
        if isinstance(x, Vector):
            code.guard(code.value(f"icmp sge i64 {at.field(x, layout.LENGTH)}, {count or 1}"))

    def item(offset: str) -> Scalar:
        value = _call_kernel(
            at, sampler.kernel, [x.value for x in series.items_at(at, operands, offset)]
        )
        if sampler.counts:
            code.guard(code.compare("ole", value, number(float(MAX_INT))))
        return Scalar(value, INTEGER if sampler.counts else DOUBLE)

    return item("0") if count is None else series.generate(at, count, item)


def sample(at: Expressions, call: Call) -> Operand:
    """Elements of a vector, or whole numbers of a range, with equal weights."""
    code, supplied = at.code, at.arguments(("x", "size", "replace"), call)
    source, wanted, index = supplied.get("x"), supplied.get("size"), at.unit.uses_stream().index
    is_range = at.primitive(source) in (":", "seq_len")
    pool = None if is_range else at.operand(source)
    if isinstance(pool, Vector):
        size = at.field(series.unlabelled(pool), layout.LENGTH)
    else:
        first, size, step = at.span(source) if pool is None else (1, at.whole_number(pool), 1)
    code.guard(code.value(f"icmp sgt i64 {size}, 1"))
    count = (
        None
        if _is_one(wanted)
        else series.short(code, size if wanted is None else at.whole_number(wanted))
    )
    replaces = at.condition(supplied.get("replace", False))

    def member(offset: str) -> Scalar:
        if isinstance(pool, Vector):
            return at.element(pool, offset)
        return series.nth(code, first, step, offset)

    def position(among: str) -> str:
        chosen = _call_kernel(at, index, [code.value(f"sitofp i64 {among} to double")])
        return code.value(f"fptosi double {chosen} to i64")

    if count is None:
        return member(position(size))
    result, again, once, done = at.unit.layout.scratch(), code.name(), code.name(), code.name()
    code.branch(replaces, again, once, then=again)
    series.generate(at, count, lambda _offset: member(position(size)), result)
    code.jump(done, then=once)
    code.guard(code.value(f"icmp sle i64 {count}, {size}"))
    left = series.generate(at, series.short(code, size), member)

    def without_replacement(offset: str) -> Scalar:
        remaining = code.value(f"sub i64 {size}, {offset}")
        taken = position(remaining)
        x = at.element(left, taken)
        at.put(left, taken, at.element(left, code.value(f"sub i64 {remaining}, 1")))
        return x

    series.generate(at, count, without_replacement, result)
    code.jump(done, then=done)
    return result
