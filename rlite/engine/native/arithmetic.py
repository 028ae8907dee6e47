"""R's operators and mathematical functions on scalars, as instructions."""

from __future__ import annotations

import functools
from collections.abc import Callable

from rlite.engine.native.ir import DOUBLE, INTEGER, LOGICAL, NA, ONE, ZERO, Body, Scalar, Unsuitable
from rlite.numerics.emitter import number
from rlite.values import MAX_INT

Rule = Callable[..., Scalar]

_LARGEST_INTEGER, _EXACT = number(float(MAX_INT)), number(2.0**52)


def widest(code: Body, *tags: int | str, least: int = INTEGER) -> int | str:
    """The type that holds all these; arithmetic gives integers at least."""
    tag: int | str = max([least, *(each for each in tags if isinstance(each, int))])
    for each in tags if tag != DOUBLE else ():
        if isinstance(each, str):
            tag = code.select(code.value(f"icmp ugt i64 {each}, {tag}"), "i64", each, tag)
    return tag


def _within(code: Body, value: str, limit: str, predicate: str = "ule") -> str:
    return code.compare(predicate, code.call("llvm.fabs.f64", value), limit)


def typed(code: Body, value: str, tag: int | str, *, may_be_minus_zero: bool = False) -> Scalar:
    """Integers must not overflow, and have no negative zero."""
    if tag == DOUBLE:
        return Scalar(value, tag)
    is_double = code.value(f"icmp eq i64 {tag}, {DOUBLE}")
    code.guard(code.value(f"or i1 {is_double}, {_within(code, value, _LARGEST_INTEGER)}"))
    if may_be_minus_zero:
        value = code.value(
            f"fadd double {value}, {code.select(is_double, 'double', number(-0.0), ZERO)}"
        )
    return Scalar(value, tag)


def _basic(instruction: str, code: Body, x: Scalar, y: Scalar) -> Scalar:
    value = code.value(f"{instruction} double {x.value}, {y.value}")
    if instruction == "fdiv":
        return Scalar(value, DOUBLE)
    return typed(code, value, widest(code, x.tag, y.tag), may_be_minus_zero=instruction == "fmul")


def _minus(code: Body, x: Scalar, y: Scalar | None = None) -> Scalar:
    if y is not None:
        return _basic("fsub", code, x, y)
    return typed(
        code, code.value(f"fneg double {x.value}"), widest(code, x.tag), may_be_minus_zero=True
    )


def finite(code: Body, value: str) -> str:
    """What is not finite may need a warning, or follow a rule of R's own."""
    code.guard(_within(code, value, number(float("inf")), "olt"))
    return value


def _power(code: Body, x: Scalar, y: Scalar) -> Scalar:
    if y.value == number(2.0):
        return Scalar(code.value(f"fmul double {x.value}, {x.value}"), DOUBLE)
    return Scalar(finite(code, code.call("pow", x.value, finite(code, y.value))), DOUBLE)


def _modulo(code: Body, x: Scalar, y: Scalar, *, quotient: bool = False) -> Scalar:
    code.guard(_within(code, x.value, _EXACT, "olt"))
    code.guard(_within(code, y.value, _EXACT, "olt"))
    code.guard(code.compare("one", y.value, ZERO))
    whole = [code.value(f"fptosi double {each.value} to i64") for each in (x, y)]
    exact = [
        code.compare("oeq", code.value(f"sitofp i64 {w} to double"), s.value)
        for w, s in zip(whole, (x, y), strict=True)
    ]
    rest, fast, slow, done = code.local("double"), code.name(), code.name(), code.name()
    code.branch(code.value(f"and i1 {exact[0]}, {exact[1]}"), fast, slow, then=fast)
    code.store(
        "double",
        code.value(f"sitofp i64 {code.value(f'srem i64 {whole[0]}, {whole[1]}')} to double"),
        rest,
    )
    code.jump(done, then=slow)
    code.store(
        "double", code.value(f"fadd double {code.call('fmod', x.value, y.value)}, {ZERO}"), rest
    )
    code.jump(done, then=done)
    value = code.load("double", rest)
    opposed = code.compare(
        "olt",
        code.value(f"fmul double {value}, {code.call('llvm.copysign.f64', ONE, y.value)}"),
        ZERO,
    )
    value = code.select(opposed, "double", code.value(f"fadd double {value}, {y.value}"), value)
    if quotient:
        ratio = code.value(
            f"fdiv double {code.value(f'fsub double {x.value}, {value}')}, {y.value}"
        )
        value = code.value(f"fadd double {code.call('llvm.rint.f64', ratio)}, {ZERO}")
    return Scalar(value, widest(code, x.tag, y.tag))


def flag(code: Body, test: str, known: str | None = None) -> Scalar:
    """A logical from an i1; NA unless `known`."""
    value = code.select(test, "double", ONE, ZERO)
    return Scalar(value if known is None else code.select(known, "double", value, NA), LOGICAL)


def _comparison(predicate: str, code: Body, x: Scalar, y: Scalar) -> Scalar:
    return flag(
        code, code.compare(predicate, x.value, y.value), code.compare("ord", x.value, y.value)
    )


def truth(code: Body, x: Scalar) -> str:
    code.guard(code.compare("ord", x.value, ZERO))
    return code.compare("one", x.value, ZERO)


def _connective(instruction: str, code: Body, x: Scalar, y: Scalar) -> Scalar:
    return flag(code, code.value(f"{instruction} i1 {truth(code, x)}, {truth(code, y)}"))


def _mathematical(function: str, code: Body, x: Scalar) -> Scalar:
    value = code.call(function, x.value)
    code.guard(code.compare("ord", value, ZERO))
    return Scalar(value, DOUBLE)


def _extreme(predicate: str, code: Body, first: Scalar, *others: Scalar) -> Scalar:
    best = first.value
    for other in others:
        code.guard(code.compare("ord", best, other.value))
        best = code.select(code.compare(predicate, other.value, best), "double", other.value, best)
    return Scalar(best, widest(code, first.tag, *(other.tag for other in others)))


def _as_integer(code: Body, x: Scalar) -> Scalar:
    code.guard(code.compare("ord", x.value, ZERO))
    return typed(code, code.call("llvm.trunc.f64", x.value), INTEGER, may_be_minus_zero=True)


_LIBRARY = (
    "exp", "log", "log2", "log10", "log1p", "expm1",
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
)  # fmt: skip
_INTRINSICS = {
    "sqrt": "sqrt",
    "floor": "floor",
    "ceiling": "ceil",
    "trunc": "trunc",
    "round": "rint",
}
_PREDICATES = {"==": "oeq", "!=": "one", "<": "olt", ">": "ogt", "<=": "ole", ">=": "oge"}
_P = functools.partial

_UNARY: dict[str, Rule] = {
    **{name: _P(_mathematical, name) for name in _LIBRARY},
    **{name: _P(_mathematical, f"llvm.{c}.f64") for name, c in _INTRINSICS.items()},
    "!": lambda code, x: _comparison("oeq", code, x, Scalar(ZERO, DOUBLE)),
    "abs": lambda code, x: Scalar(code.call("llvm.fabs.f64", x.value), widest(code, x.tag)),
    "is.na": lambda code, x: flag(code, code.compare("uno", x.value, ZERO)),
    "as.vector": lambda _code, x: x,
    "as.integer": _as_integer,
    "as.numeric": lambda _code, x: Scalar(x.value, DOUBLE),
}
_BINARY: dict[str, Rule] = {
    **{name: _P(_basic, each) for name, each in {"+": "fadd", "*": "fmul", "/": "fdiv"}.items()},
    **{name: _P(_comparison, each) for name, each in _PREDICATES.items()},
    **{name: _P(_connective, each) for name, each in {"&": "and", "|": "or", "xor": "xor"}.items()},
    "^": _power,
    "%%": _modulo,
    "%/%": _P(_modulo, quotient=True),
}
# R name -> (how many arguments it may have, its rule)
RULES: dict[str, tuple[range, Rule]] = {
    **{name: (range(1, 2), rule) for name, rule in _UNARY.items()},
    **{name: (range(2, 3), rule) for name, rule in _BINARY.items()},
    "-": (range(1, 3), _minus),
    "max": (range(1, 9), _P(_extreme, "ogt")),
    "min": (range(1, 9), _P(_extreme, "olt")),
}


def apply_rule(code: Body, name: str, operands: list[Scalar]) -> Scalar:
    counts, rule = RULES[name]
    if len(operands) not in counts:
        raise Unsuitable
    return rule(code, *operands)
