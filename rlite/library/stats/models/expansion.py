"""The algebra of formulas: from `a * (b + c) - 1` to variables and terms.

A term is a set of variables, held as the bits of an int.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from rlite.library.base.language.formulas import names_in
from rlite.syntax import deparse, quote_name
from rlite.values import (
    Attrs,
    Call,
    Pairlist,
    RError,
    Symbol,
    Value,
    character,
    integer,
    is_call_to,
    make_call,
    matrix,
    unbox,
)
from rlite.values.short.columns import structure_key

MAX_COLUMNS = 20_000
DOT = Symbol(".")
_FLAGS = integer([0]), integer([1])
_TERMS_CLASS = character(["terms", "formula"])
_OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%")


def checked_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise RError(
            f"the model would have more than {MAX_COLUMNS} columns, which is rlite's limit"
        )


def joined(operands: Iterable[Value], sign: str = "+") -> Value:
    function = Symbol(sign)
    return functools.reduce(lambda left, right: Call(function, (left, right)), operands)


def with_dot_replaced(expr: Value, replacement: Value) -> Value:
    if not isinstance(expr, Call):
        return replacement if expr is DOT else expr
    inner = replacement
    if expr.head in _OPERATORS and is_call_to(replacement, *_OPERATORS):
        inner = make_call("(", replacement)
    args = [inner if arg is DOT else with_dot_replaced(arg, replacement) for arg in expr.args]
    return Call(expr.fn, args, expr.names)


def _distinct(terms: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(terms))


def _crossed(left: Sequence[int], right: Sequence[int]) -> list[int]:
    found: dict[int, None] = {}
    for a in left:
        found.update(dict.fromkeys(a | b for b in right))
        checked_width(len(found))
    return list(found)


def _union(terms: Sequence[int]) -> int:
    return functools.reduce(operator.or_, terms, 0)


def _members(term: int) -> list[int]:
    if term.bit_count() == 1:
        return [term.bit_length() - 1]
    members = []
    while term:
        lowest = term & -term
        members.append(lowest.bit_length() - 1)
        term ^= lowest
    return members


def _summands(expr: Any) -> list[Value]:
    summands = []
    while is_call_to(expr, "+") and len(expr.args) == 2:
        summands.append(expr.args[1])
        expr = expr.args[0]
    return [expr, *reversed(summands)]


class _Expander:
    def __init__(self, dot: Sequence[Symbol] | None, dot_is_name: bool) -> None:
        self.dot, self.dot_is_name = dot, dot_is_name
        self.variables: list[Value] = []
        self.bits: dict[Hashable, int] = {}
        self.intercept = True
        self.saw_dot = False

    def variable(self, expr: Value) -> int:
        bit = self.bits.setdefault(structure_key(expr), 1 << len(self.variables))
        if len(self.bits) > len(self.variables):
            self.variables.append(expr)
        return bit

    def terms(self, expr: Any, adding: bool = True) -> list[int]:
        if expr is DOT and not self.dot_is_name:
            if self.dot is None:
                raise RError("'.' in formula and no 'data' argument")
            self.saw_dot = True
            return [self.variable(name) for name in self.dot]
        if isinstance(expr, Call) and expr.head in (*_OPERATORS, "(", "~"):
            return self.operation(expr, adding)
        if isinstance(expr, Call | Symbol):
            return [self.variable(expr)]
        if expr is not None:
            if unbox(expr) not in (0, 1):
                raise RError("invalid model formula in ExtractVars")
            self.intercept = (unbox(expr) == 1) == adding
        return []

    def operation(self, call: Call, adding: bool) -> list[int]:
        sign = call.head
        if sign == "~":
            raise RError("invalid model formula")
        if len(call.args) == 1:
            terms = self.terms(call.args[0], adding != (sign == "-"))
            return [] if sign == "-" else terms
        if sign == "+":
            return _distinct(term for each in _summands(call) for term in self.terms(each, adding))
        left = self.terms(call.args[0], adding)
        if sign == "^":
            return _power(left, unbox(call.args[1]))
        right = self.terms(call.args[1], adding != (sign == "-"))
        if sign == "-":
            return [term for term in left if term not in right]
        if sign == ":" or not left:
            return _crossed(left, right)
        if sign == "*":
            return _distinct(left + right + _crossed(left, right))
        if sign == "/":
            return _distinct(left + _crossed([_union(left)], right))
        return _crossed(left, [_union(right)])


def _power(terms: list[int], exponent: Any) -> list[int]:
    if type(exponent) not in (int, float) or not exponent >= 2:
        raise RError("invalid power in formula")
    product = terms
    for _ in range(int(min(exponent, len(terms) + 1)) - 1):
        product = _crossed(terms, product)
    return product


def _factor_matrix(terms: Sequence[int], variables: int) -> Any:
    """1 where a variable is coded by contrasts, and 2 where its margin is absent from the model."""
    codes = np.zeros((variables, len(terms)), np.int32, order="F")
    earlier: set[int] = {0}
    for column, term in enumerate(terms):
        for row in _members(term):
            margin = term ^ (1 << row)
            spanned = margin in earlier or any(not margin & ~other for other in earlier)
            codes[row, column] = 1 if spanned else 2
        earlier.add(term)
    return codes


def _dot_variables(formula: Call, columns: Sequence[str] | None) -> list[Symbol] | None:
    if columns is None:
        return None
    used = set(names_in(formula.args[0])) if len(formula.args) == 2 else set()
    return [Symbol(name) for name in columns if name not in used]


def _positions(variables: Sequence[Value], function: str) -> list[int]:
    return [at for at, x in enumerate(variables, 1) if isinstance(x, Call) and x.head == function]


def expand(
    formula: Call,
    columns: Sequence[str] | None,
    specials: Sequence[str],
    keep_order: bool,
    dot_is_name: bool,
) -> tuple[tuple[Value, ...], Attrs]:
    """The formula's sides with `.` written out, and the attributes of its terms object."""
    dot = _dot_variables(formula, columns)
    expander = _Expander(dot, dot_is_name and dot is None)
    *response, right = formula.args
    if response:
        if isinstance(response[0], str):
            raise RError("invalid term in model formula")
        expander.variable(response[0])
    terms = expander.terms(right)
    if expander.saw_dot and dot:
        if len(set(dot)) < len(dot):
            repeated = next(name for name in dot if dot.count(name) > 1)
            raise RError(f"duplicated name '{repeated.name}' in data frame using '.'")
        right = with_dot_replaced(right, joined(dot))
    variables = expander.variables
    offsets = [at for at in _positions(variables, "offset") if at > len(response)]
    offset_bits = _union([1 << (at - 1) for at in offsets])
    attrs: Attrs = {"variables": make_call("list", *variables)}
    if _union(terms) & offset_bits:
        attrs["offset"] = integer(offsets)
    terms = [term for term in terms if not term & offset_bits]
    if not keep_order:
        terms.sort(key=int.bit_count)
    names = [_label(variable) for variable in variables]
    labels = character([":".join(map(names.__getitem__, _members(term))) for term in terms])
    codes = _factor_matrix(terms, len(variables))
    attrs["factors"] = matrix(codes, names, labels) if terms else integer([])
    attrs["term.labels"] = labels
    if specials:
        found = [_positions(variables, name) for name in specials]
        listed = [integer(positions) if positions else None for positions in found]
        attrs["specials"] = Pairlist(listed, {"names": character(specials)})
    attrs["order"] = integer([term.bit_count() for term in terms])
    attrs["intercept"], attrs["response"] = _FLAGS[expander.intercept], _FLAGS[len(response)]
    attrs["class"] = _TERMS_CLASS
    return (*response, right), attrs


def _with_plain_numbers(expr: Value) -> Value:
    if isinstance(expr, Call):
        return Call(expr.fn, [_with_plain_numbers(arg) for arg in expr.args], expr.names)
    return float(expr) if type(expr) is int else expr


_quoted = functools.lru_cache(4096)(quote_name)


def _label(variable: Value) -> str:
    """Term labels show `2L` as `2`."""
    if type(variable) is Symbol:
        return _quoted(variable.name)
    return deparse(_with_plain_numbers(variable), backtick=True)


_EXPANDED: dict[Any, tuple[tuple[Value, ...], Attrs]] = {}
_MOST_REMEMBERED = 512


def expansion_of(formula: Call, *options: Any) -> tuple[tuple[Value, ...], Attrs]:
    """Remembered by how the formula is written, so that one built afresh is found too."""
    key = structure_key(formula), options
    if (found := _EXPANDED.get(key)) is None:
        if len(_EXPANDED) >= _MOST_REMEMBERED:
            _EXPANDED.clear()
        found = _EXPANDED[key] = expand(formula, *options)
    return found
