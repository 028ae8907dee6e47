"""What compiled code calls for an operator: scalars directly, and the rest through the library."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.engine.conditions import fail
from rlite.engine.dispatch import choose
from rlite.engine.evaluator import READY
from rlite.engine.frames import current
from rlite.values import (
    MAX_INT,
    MISSING,
    NA,
    NA_INT,
    NA_LGL,
    Atomic,
    Call,
    Character,
    Closure,
    Double,
    Environment,
    Integer,
    List,
    Logical,
    RError,
    Value,
    Vector,
    as_logicals,
    box,
    factor_labels,
    integer_range,
    is_factor,
    length,
    unbox,
)
from rlite.values.arithmetic import COMPARISONS, arithmetic, colon_span, compare
from rlite.values.coercion import TRUTH_WORDS
from rlite.values.objects import indexing_methods
from rlite.values.vectors import compact_range

NUMBERS = frozenset({float, int, bool})
_REAL = frozenset({float, int})
_BARE = frozenset({Double, Integer, Logical})
_LARGE = 2.0**52
_NA_BYTE = NA_LGL & 0xFF


def primitive(name: str, call: Call, env: Environment, *args: Any) -> Any:
    function = current().library_function(name)
    assert function is not None
    return function.code.entry(call.names, call)(function, call, env, None, *args)


def _power(x: float, y: float) -> float:
    return float(x * x) if y == 2 else math.pow(x, y)


def _modulo(x: float, y: float) -> float:
    if not -_LARGE < y < _LARGE:
        raise ValueError
    return x % y


_SCALAR_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": _power,
    "%%": _modulo,
    "%/%": lambda x, y: x // y if -_LARGE < x < _LARGE else int(math.nan),
}


_UFUNCS = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.true_divide,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}
_SHORT = 2000  # beyond this, the fixed cost of the general code does not matter


def _same_dim(x: Any, y: Any) -> bool:
    """Whether both have the same `dim` and no other attribute."""
    if len(x) != 1 or len(y) != 1 or "dim" not in x or "dim" not in y:
        return False
    return x["dim"] is y["dim"] or box(x["dim"]).data.tobytes() == box(y["dim"]).data.tobytes()


def _on_doubles(ufunc: Any, compares: bool) -> Callable[[Any, Any], Value]:
    """The commonest short-vector cases, which need no recycling and no choice of attributes."""

    def direct(x: Any, y: Any) -> Value:
        if type(y) in NUMBERS:
            left, right, attrs = x.data, y, x.attrs
        elif type(x) in NUMBERS:
            left, right, attrs = x, y.data, y.attrs
        elif type(x) is type(y) and len(x.data) == len(y.data):
            left, right, attrs = x.data, y.data, x.attrs or y.attrs
            if x.attrs and y.attrs and not _same_dim(x.attrs, y.attrs):
                return None
        else:
            return None
        if not 1 < len(right if type(x) in NUMBERS else left) < _SHORT:
            return None
        if not compares:
            return Double(ufunc(left, right), attrs)
        for side in (left, right):
            square = side if type(side) in NUMBERS else side.dot(side)
            if square != square or attrs:
                return None
        return Logical(ufunc(left, right).view(np.int8))

    return direct


def _binary(name: str, scalar: Callable[[Any, Any], Any], vector: Callable[..., Vector]) -> Any:
    compares = name in COMPARISONS
    compares_text = name in ("==", "!=")
    direct = _on_doubles(_UFUNCS[name], compares) if name in _UFUNCS else None

    # The last parameter lets compiled code clear its temporaries inside the call.
    def operate(x: Any, y: Any, call: Call, env: Environment, _cleared: None = None) -> Value:
        if type(x) in NUMBERS and type(y) in NUMBERS:
            if compares:
                return scalar(x, y) if x == x and y == y else NA
            try:
                result = scalar(x, y)
                if type(result) is float or -MAX_INT <= result <= MAX_INT:
                    return result
            except (ArithmeticError, ValueError):
                pass  # the vector code knows R's answer
        elif compares_text and type(x) is str and type(y) is str:
            return scalar(x, y)
        elif "class" in (getattr(x, "attrs", None) or ()) or "class" in (
            getattr(y, "attrs", None) or ()
        ):
            return primitive(name, call, env, x, y)
        elif direct is not None and (type(x) is Double or type(y) is Double):
            result = direct(x, y)
            if result is not None:
                return result
        try:
            return unbox(vector(name, x, y))
        except Exception as error:
            raise fail(error, call) from None

    return operate


BINARY = {name: _binary(name, scalar, arithmetic) for name, scalar in _SCALAR_ARITHMETIC.items()}
BINARY |= {name: _binary(name, scalar, compare) for name, scalar in COMPARISONS.items()}


def minus(x: Any, call: Call, env: Environment) -> Value:
    return -x if type(x) in NUMBERS else primitive("-", call, env, x)


def negation(x: Any, call: Call, env: Environment) -> Value:
    return not x if type(x) is bool else primitive("!", call, env, x)


def truth(value: Value, call: Call) -> bool:
    """The condition of `if` or `while`."""
    if type(value) in NUMBERS and value == value:
        return bool(value)
    x = box(value)
    if length(x) != 1:
        raise RError(
            "the condition has length > 1" if length(x) else "argument is of length zero", call
        )
    flag = as_logicals(x)[0] if isinstance(x, Atomic) else NA_LGL
    if flag == NA_LGL:
        if isinstance(x, Logical):
            raise RError("missing value where TRUE/FALSE needed", call)
        raise RError("argument is not interpretable as logical", call)
    return bool(flag)


def flag_of(value: Value, side: str, call: Call) -> Any:
    """An operand of `&&` or `||`: True, False or NA."""
    if type(value) is bool:
        return value
    x = box(value)
    if not isinstance(x, Atomic) or (
        isinstance(x, Character) and not TRUTH_WORDS.keys() >= {*x.data}
    ):
        raise RError(f"invalid '{side}' type in 'x {call.head} y'", call)
    if len(x) > 1:
        raise RError(f"'length = {len(x)}' in coercion to 'logical(1)'", call)
    if not len(x):
        return NA
    return Logical(as_logicals(x)).element(0)


def undecided(left: Any, right: Value, call: Call) -> Value:
    """`&&` or `||`, once the left side has not decided it."""
    flag = flag_of(right, "y", call)
    return flag if left is not NA or flag is (call.head == "||") else NA


def loop_items(sequence: Value, call: Call) -> Sequence[Value]:
    numbers = compact_range(sequence)
    if numbers is not None:
        return numbers
    x = box(sequence)
    if is_factor(x):
        x = factor_labels(x)
    if isinstance(x, Call):
        return (x.fn, *x.args)
    if not isinstance(x, Vector | None):
        raise RError("invalid for() loop sequence", call)
    return () if x is None else tuple(x.data) if isinstance(x, List) else x.elements()


def range_items(start: Any, end: Any, call: Call, env: Environment) -> Sequence[Value]:
    """The items of `for (i in start:end)`, without making the vector."""
    if type(start) in NUMBERS and type(end) in NUMBERS and abs(start) + abs(end) < MAX_INT:
        if start <= end and not (start % 1 or end % 1):
            return range(int(start), int(end) + 1)
        numbers = colon_span(start, end)
        return numbers if isinstance(numbers, range) else numbers.elements()
    return loop_items(primitive(":", call, env, start, end), call)


def span(start: Any, end: Any, call: Call, env: Environment) -> Value:
    """`start:end`."""
    if type(start) in NUMBERS and type(end) in NUMBERS:
        items = range_items(start, end, call, env)
        if isinstance(items, range):
            return integer_range(items) if len(items) > 1 else items[0]
    return primitive(":", call, env, start, end)


def lacks_methods(x: Any, env: Environment, generic: str) -> bool:
    """Whether an indexing primitive does with `x` what it does with a plain list or environment."""
    classes = x.attrs and x.attrs.get("class")
    if not classes:
        return True
    key = generic, (classes,) if type(classes) is str else classes.index()[0]
    known = current().plain_classes
    if key not in known or (
        indexing_methods and any(f"{generic}.{c}" in indexing_methods for c in key[1])
    ):
        chosen = choose(generic, key[1], env)
        known[key] = not chosen or (
            chosen.method.endswith(".data.frame") and not isinstance(chosen.function, Closure)
        )
    return known[key]


def subset(x: Any, index: Any, call: Call, env: Environment) -> Value:
    """`x[index]`."""
    kind = type(index)
    if (kind is int or kind is float) and type(x) in _BARE and x.attrs is None:
        data = x.data
        if 1 <= index <= len(data):
            return data.item(int(index) - 1) if type(x) is Double else x.element(int(index) - 1)
        if 1 <= -index <= len(data):
            at = int(-index)
            return unbox(
                type(x)(data[1:].copy() if at == 1 else np.concatenate((data[: at - 1], data[at:])))
            )
    elif (kind is Integer or kind is Logical) and type(x) in _BARE and x.attrs is None:
        data, at = x.data, index.data
        if kind is Logical and len(at) == len(data) and _NA_BYTE not in at.tobytes():
            return unbox(type(x)(data[at.view(np.bool_)]))
        if (
            kind is Integer
            and 1 < len(at) < _SHORT
            and at[at.argmin()] > 0
            and at[at.argmax()] <= len(data)
        ):
            return type(x)(data.take(at - 1))
    return primitive("[", call, env, x, index)


def subset_cell(x: Any, row: Any, column: Any, call: Call, env: Environment) -> Value:
    """`x[row, column]`."""
    if type(x) in _BARE and x.attrs and len(x.attrs) == 1:
        whole_column, whole_row = row is MISSING, column is MISSING
        first, second = 1 if whole_column else row, 1 if whole_row else column
        at = cell_offset(x, first, second) if type(first) in _REAL and type(second) in _REAL else -1
        if at >= 0 and not (whole_row or whole_column):
            return x.element(at)
        if at >= 0 and whole_row != whole_column:
            rows = x.attrs["dim"].data.item(0)
            return unbox(
                type(x)((x.data[at::rows] if whole_row else x.data[at : at + rows]).copy())
            )
    return primitive("[", call, env, x, row, column)


def cell_offset(x: Vector, row: float, column: float) -> int:
    """Where a matrix keeps this cell; -1 if it has none."""
    dim = x.attrs.get("dim") if x.attrs else None
    if type(dim) is not Integer or len(dim.data) != 2:
        return -1
    rows, columns = dim.data.tolist()
    if 1 <= row <= rows and 1 <= column <= columns:
        return int(row) - 1 + (int(column) - 1) * rows
    return -1


def name_offset(x: Vector, name: str) -> int:
    """Where a vector keeps the element of exactly this name; -1 if it has none."""
    names = x.attrs.get("names") if x.attrs else None
    if names is None or not name:
        return -1
    return (box(names) if type(names) is str else names).index()[1].get(name, -1)


def element(x: Any, index: Any, call: Any, env: Environment) -> Value:
    """`x[[index]]` or `x$index`."""
    kind = type(index)
    if type(x) is List:
        attrs = x.attrs
        classes = attrs and attrs.get("class")
        if (
            not classes
            or (
                type(classes) is Character
                and not indexing_methods
                and current().plain_classes.get((call.fn.name, classes.index()[0]))
            )
            or lacks_methods(x, env, call.fn.name)
        ):
            if kind is str:
                names = attrs and attrs.get("names")
                at = names.index()[1].get(index) if type(names) is Character else None
                if at is not None and index:
                    return x.data[at]
            elif kind in _REAL and 1 <= index <= len(x.data):
                return x.data[int(index) - 1]
    elif isinstance(x, Atomic):
        if kind in _REAL and 1 <= index <= len(x.data) and "class" not in (x.attrs or ()):
            return x.element(int(index) - 1)
    elif kind is str and isinstance(x, Environment) and lacks_methods(x, env, call.fn.name):
        value = x.vars.get(index)
        return value if type(value) in READY else x.get(index)
    return primitive(call.fn.name, call, env, x, index)


def scalar_storage(x: Vector, value: Any) -> Any:
    """`value` as `x` stores it, if it is a scalar that needs no change of type; else None."""
    kind, given = type(x), type(value)
    if kind is Double:
        return value if given in NUMBERS else None
    if kind is Integer:
        return value if given is bool or (given is int and value != NA_INT) else None
    return (
        value
        if (kind is Logical and given is bool) or (kind is Character and given is str)
        else None
    )
