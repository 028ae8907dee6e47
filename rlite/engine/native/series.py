"""Functions of short vectors as instructions. Each result goes into scratch space of its own."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from rlite.engine.native import arithmetic, layout
from rlite.engine.native.ir import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    ZERO,
    Body,
    Scalar,
    Unsuitable,
)
from rlite.engine.native.layout import Vector

if TYPE_CHECKING:
    from rlite.engine.native.expressions import Expressions
from rlite.numerics.kernels import HAS_X87

Operand = Scalar | Vector

# R sums in C's long double. Where that is done in software, sums stay with the general tier.
_EXTENDED = "x86_fp80" if HAS_X87 else None


@contextlib.contextmanager
def each(code: Body, count: str) -> Iterator[str]:
    """Repeat the instructions inside for each offset below `count`, which is at least one."""
    counter, body, done = code.local("i64"), code.name(), code.name()
    code.store("i64", 0, counter)
    code.jump(body, then=body)
    offset = code.load("i64", counter)
    yield offset
    following = code.value(f"add i64 {offset}, 1")
    code.store("i64", following, counter)
    code.branch(code.value(f"icmp slt i64 {following}, {count}"), body, done, then=done)


def size_of(at: Expressions, vector: Vector) -> str:
    """The length. Empty and long vectors are left to the general tier."""
    return short(at.code, at.field(vector, layout.LENGTH))


def short(code: Body, count: str) -> str:
    code.guard(code.value(f"icmp ult i64 {code.value(f'sub i64 {count}, 1')}, {layout.SHORT}"))
    return count


def generate(
    at: Expressions, count: str, item: Callable[[str], Scalar], into: Vector | None = None
) -> Vector:
    """The vector of `item(offset)`, whose type must not depend on the offset."""
    result = into or at.unit.layout.scratch()
    with each(at.code, count) as offset:
        x = item(offset)
        at.put(result, offset, x)
        at.set_field(result, layout.TAG, x.tag)
    at.set_field(result, layout.LENGTH, count)
    return result


def unlabelled(vector: Vector) -> Vector:
    """The vector may be a matrix, but must have no other attribute."""
    vector.attributes = min(vector.attributes, layout.DIM_ONLY)
    return vector


def bare(at: Expressions, vector: Vector) -> Vector:
    at.code.guard(at.code.value(f"icmp slt i64 {at.field(vector, layout.ROWS)}, 0"))
    return unlabelled(vector)


def with_shape(at: Expressions, vector: Vector, rows: object, columns: object) -> Vector:
    at.set_field(vector, layout.ROWS, rows)
    at.set_field(vector, layout.COLUMNS, columns)
    return vector


def common_size(at: Expressions, operands: Sequence[Operand]) -> str:
    sizes = [size_of(at, unlabelled(x)) for x in operands if isinstance(x, Vector)]
    for size in sizes[1:]:
        at.code.guard(at.code.value(f"icmp eq i64 {size}, {sizes[0]}"))
    return sizes[0]


def _common_extent(at: Expressions, operands: Sequence[Operand], extent: int) -> str:
    """The rows or columns of the matrices among the operands, which must agree; else -1."""
    code, found = at.code, "-1"
    for own in (at.field(x, extent) for x in operands if isinstance(x, Vector)):
        either_lacks = code.value(f"icmp slt i64 {code.value(f'or i64 {own}, {found}')}, 0")
        code.guard(code.value(f"or i1 {either_lacks}, {code.value(f'icmp eq i64 {own}, {found}')}"))
        found = code.value(f"and i64 {own}, {found}")
    return found


def items_at(at: Expressions, operands: Sequence[Operand], offset: str) -> list[Scalar]:
    return [at.element(x, offset) if isinstance(x, Vector) else x for x in operands]


def elementwise(at: Expressions, name: str, operands: Sequence[Operand]) -> Vector:
    def item(offset: str) -> Scalar:
        return arithmetic.apply_rule(at.code, name, items_at(at, operands, offset))

    shape = [_common_extent(at, operands, extent) for extent in (layout.ROWS, layout.COLUMNS)]
    result = generate(at, common_size(at, operands), item)
    return result if name.startswith("as.") else with_shape(at, result, *shape)


def _present(at: Expressions, vector: Vector, offset: str) -> Scalar:
    x = at.element(vector, offset)
    at.code.guard(at.code.compare("ord", x.value, ZERO))
    return x


class _Sum:
    """A running total in extended precision."""

    def __init__(self, code: Body) -> None:
        if _EXTENDED is None:
            raise Unsuitable
        self.code, self.kind, self.place = code, _EXTENDED, code.local(_EXTENDED)
        code.store(self.kind, self.widened(ZERO), self.place)

    def widened(self, value: str) -> str:
        return (
            value
            if self.kind == "double"
            else self.code.value(f"fpext double {value} to {self.kind}")
        )

    def narrowed(self, value: str) -> str:
        narrow = (
            value
            if self.kind == "double"
            else self.code.value(f"fptrunc {self.kind} {value} to double")
        )
        return arithmetic.finite(self.code, narrow)

    def apply(self, instruction: str, left: str, right: str) -> str:
        return self.code.value(f"{instruction} {self.kind} {left}, {right}")

    def add(self, value: str) -> None:
        self.code.store(self.kind, self.apply("fadd", self.total(), value), self.place)

    def total(self) -> str:
        return self.code.load(self.kind, self.place)

    def over(self, count: str) -> str:
        return self.apply(
            "fdiv", self.total(), self.code.value(f"sitofp i64 {count} to {self.kind}")
        )


def _summed(
    at: Expressions, x: Vector, centre: str | None = None, *, squared: bool = False
) -> _Sum:
    running = _Sum(at.code)
    with each(at.code, size_of(at, x)) as offset:
        term = running.widened(at.element(x, offset).value)
        term = term if centre is None else running.apply("fsub", term, centre)
        running.add(running.apply("fmul", term, term) if squared else term)
    return running


def _sum(at: Expressions, x: Vector) -> Scalar:
    running = _summed(at, x)
    return arithmetic.typed(
        at.code, running.narrowed(running.total()), arithmetic.widest(at.code, at.tag_of(x))
    )


def _cumulative_sum(at: Expressions, x: Vector) -> Vector:
    running = _Sum(at.code)

    def item(offset: str) -> Scalar:
        term = at.element(x, offset)
        running.add(running.widened(term.value))
        return arithmetic.typed(
            at.code, running.narrowed(running.total()), arithmetic.widest(at.code, term.tag)
        )

    return generate(at, size_of(at, bare(at, x)), item)


def _mean(at: Expressions, x: Vector, *, always_refined: bool = False) -> Scalar:
    """The mean of doubles gets a second pass, which adds the mean of the residuals."""
    code, count = at.code, size_of(at, x)
    running = _summed(at, x)
    first = running.over(count)
    refined = running.apply("fadd", first, _summed(at, x, first).over(count))
    is_double = "true" if always_refined else code.value(f"icmp eq i64 {at.tag_of(x)}, {DOUBLE}")
    return Scalar(running.narrowed(code.select(is_double, running.kind, refined, first)), DOUBLE)


def _variance(at: Expressions, x: Vector) -> Scalar:
    centre = _Sum(at.code).widened(_mean(at, bare(at, x), always_refined=True).value)
    squares = _summed(at, x, centre, squared=True)
    return Scalar(
        squares.narrowed(squares.over(at.code.value(f"sub i64 {size_of(at, x)}, 1"))), DOUBLE
    )


def _best_offset(predicate: str, at: Expressions, x: Vector) -> str:
    code, best = at.code, at.code.local("i64")
    code.store("i64", 0, best)
    with each(code, size_of(at, x)) as offset:
        leader = code.load("i64", best)
        beats = code.compare(predicate, _present(at, x, offset).value, at.element(x, leader).value)
        code.store("i64", code.select(beats, "i64", offset, leader), best)
    return code.load("i64", best)


def _extreme(predicate: str, at: Expressions, x: Vector) -> Scalar:
    found = at.element(x, _best_offset(predicate, at, x))
    return Scalar(found.value, arithmetic.widest(at.code, found.tag))


def _which_extreme(predicate: str, at: Expressions, x: Vector) -> Scalar:
    return nth(at.code, 1, 1, _best_offset(predicate, at, bare(at, x)))


def _any_or_all(predicate: str, at: Expressions, x: Vector) -> Scalar:
    at.code.guard(at.code.value(f"icmp eq i64 {at.tag_of(x)}, {LOGICAL}"))
    return Scalar(_extreme(predicate, at, x).value, LOGICAL)


_P = functools.partial
OF_A_VECTOR: dict[str, Callable[[Expressions, Vector], Operand]] = {
    "sum": _sum,
    "cumsum": _cumulative_sum,
    "mean": _mean,
    "var": _variance,
    "sd": lambda at, x: arithmetic.apply_rule(at.code, "sqrt", [_variance(at, x)]),
    "max": _P(_extreme, "ogt"),
    "min": _P(_extreme, "olt"),
    "which.max": _P(_which_extreme, "ogt"),
    "which.min": _P(_which_extreme, "olt"),
    "any": _P(_any_or_all, "ogt"),
    "all": _P(_any_or_all, "olt"),
}


def if_else(at: Expressions, operands: Sequence[Operand]) -> Vector:
    code = at.code

    def item(offset: str) -> Scalar:
        test, yes, no = items_at(at, operands, offset)
        code.guard(code.value(f"icmp eq i64 {yes.tag}, {no.tag}"))
        return Scalar(
            code.select(arithmetic.truth(code, test), "double", yes.value, no.value), yes.tag
        )

    return generate(
        at, common_size(at, [bare(at, x) for x in operands if isinstance(x, Vector)]), item
    )


def combined(at: Expressions, items: Sequence[Operand]) -> Vector:
    code, result, filled = at.code, at.unit.layout.scratch(), "0"
    for x in items:
        size = size_of(at, unlabelled(x)) if isinstance(x, Vector) else "1"
        start, filled = filled, short(code, code.value(f"add i64 {filled}, {size}"))
        if isinstance(x, Vector):
            with each(code, size) as offset:
                at.put(result, code.value(f"add i64 {start}, {offset}"), at.element(x, offset))
        else:
            at.put(result, start, x)
    tags = [at.tag_of(x) if isinstance(x, Vector) else x.tag for x in items]
    at.set_field(result, layout.TAG, arithmetic.widest(code, *tags, least=LOGICAL))
    at.set_field(result, layout.LENGTH, filled)
    return result


def without(at: Expressions, x: Vector, index: Scalar) -> Vector:
    """`x[-index]`."""
    code, size = at.code, at.field(unlabelled(x), layout.LENGTH)
    dropped = at.offset(index, size)

    def item(offset: str) -> Scalar:
        past = code.value(f"zext i1 {code.value(f'icmp sge i64 {offset}, {dropped}')} to i64")
        return at.element(x, code.value(f"add i64 {offset}, {past}"))

    return generate(at, short(code, code.value(f"sub i64 {size}, 1")), item)


def nth(code: Body, first: object, step: object, offset: str) -> Scalar:
    whole = code.value(f"add i64 {first}, {code.value(f'mul i64 {offset}, {step}')}")
    return Scalar(code.value(f"sitofp i64 {whole} to double"), INTEGER)


def counted(at: Expressions, first: object, count: str, step: object) -> Vector:
    return generate(at, short(at.code, count), functools.partial(nth, at.code, first, step))


def selected(at: Expressions, x: Vector, index: Vector) -> Vector:
    """`x[index]`, for positions within `x` or a condition of its length."""
    code, result = at.code, at.unit.layout.scratch()
    size, count = at.field(unlabelled(x), layout.LENGTH), size_of(at, bare(at, index))
    by_flag, by_position, done = code.name(), code.name(), code.name()
    code.branch(
        code.value(f"icmp eq i64 {at.tag_of(index)}, {LOGICAL}"), by_flag, by_position, then=by_flag
    )
    code.guard(code.value(f"icmp eq i64 {size}, {count}"))
    at.set_field(result, layout.LENGTH, 0)
    with each(code, count) as offset:
        kept = at.field(result, layout.LENGTH)
        at.put(result, kept, at.element(x, offset))
        wanted = code.value(f"zext i1 {arithmetic.truth(code, at.element(index, offset))} to i64")
        at.set_field(result, layout.LENGTH, code.value(f"add i64 {kept}, {wanted}"))
    at.set_field(result, layout.TAG, at.tag_of(x))
    code.jump(done, then=by_position)
    generate(
        at,
        count,
        lambda offset: at.element(
            x, at.offset(Scalar(at.element(index, offset).value, DOUBLE), size)
        ),
        result,
    )
    code.jump(done, then=done)
    return result
