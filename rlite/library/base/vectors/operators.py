"""Arithmetic, comparison and logical operators, and `:`."""

from __future__ import annotations

from rlite.engine import builtin, provides
from rlite.values import MISSING, RError, Value, arithmetic

provides("+ - * / ^ %% %/% == != < > <= >= & |")


def _declare(name: str, doc: str) -> None:
    if name in arithmetic.ARITHMETIC_OPERATORS:
        apply = arithmetic.arithmetic
    else:
        apply = arithmetic.compare if name in arithmetic.COMPARISONS else arithmetic.connect

    def operator(left: Value, right: Value = MISSING) -> Value:
        if right is not MISSING:
            return apply(name, left, right)
        if name not in ("+", "-"):
            raise RError("invalid unary operator")
        return arithmetic.negate(name, left)

    operator.__doc__ = f"{doc}, element by element; the shorter operand is recycled."
    builtin(f"`{name}`(e1, e2)", dispatch="Ops")(operator)


for _name, _doc in {
    "+": "Add",
    "-": "Subtract or negate",
    "*": "Multiply",
    "/": "Divide",
    "^": "Raise to a power",
    "%%": "The remainder, with the sign of the divisor",
    "%/%": "Divide and round down",
    "==": "Test for equality",
    "!=": "Test for inequality",
    "<": "Test for less",
    ">": "Test for greater",
    "<=": "Test for less or equal",
    ">=": "Test for greater or equal",
    "&": "Logical and",
    "|": "Logical or",
}.items():
    _declare(_name, _doc)


@builtin("`!`(x)", dispatch="Ops")
def negation(x: Value) -> Value:
    """Logical not."""
    return arithmetic.invert(x)


@builtin("`:`(from, to)", primitive=True)
def colon(start: Value, end: Value) -> Value:
    """The numbers from `from` to `to` in steps of one.

    > 3:1
    [1] 3 2 1
    """
    return arithmetic.colon(start, end)
