"""Making, recognising and converting the basic types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, Unsupported, alias, builtin, invoke, provides
from rlite.library.base.vectors.attributes import shaped_flags
from rlite.values import (
    KINDS,
    Array,
    Atomic,
    Call,
    Character,
    Closure,
    Complex,
    Double,
    Environment,
    Expression,
    Function,
    Integer,
    List,
    Logical,
    Pairlist,
    Raw,
    RError,
    Symbol,
    Value,
    Vector,
    as_count,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    call_as_list,
    coerce,
    factor_labels,
    identical,
    inherits,
    is_atomic,
    is_character,
    is_data_frame,
    is_factor,
    is_logical,
    is_matrix,
    is_numeric,
    is_object,
    kept_attrs,
    length,
    make_list,
    na_real_mask,
    names_attr,
    other_attrs,
    type_of,
    warn,
    with_attrs,
)
from rlite.values.formal import unwrapped

provides("logical integer numeric double character raw")
provides("as.logical as.integer as.double as.complex as.character as.raw")
provides(
    "is.null is.logical is.integer is.double is.complex is.character is.raw is.list is.pairlist "
    "is.data.frame "
    "is.call is.name is.symbol is.function is.environment is.expression is.language "
    "is.atomic is.recursive is.object is.factor is.ordered is.table is.numeric is.matrix is.array"
)

_MODES = KINDS | {"numeric": Double}


@builtin("typeof(x)")
def typeof(x: Value) -> Value:
    """How `x` is stored: "logical", "integer", "double", "character", "list" and so on."""
    return type_of(x)


@builtin("mode(x)")
def mode(x: Value) -> str:
    """Like `typeof`, but integers and doubles are both "numeric"."""
    if isinstance(x, Call):
        return "(" if x.head == "(" else "call"
    name = storage_mode(x)
    return {"integer": "numeric", "double": "numeric", "symbol": "name"}.get(name, name)


@builtin("storage.mode(x)")
def storage_mode(x: Value) -> str:
    """Like `typeof`, but every kind of function is "function"."""
    return "function" if isinstance(x, Function) else type_of(x)


@builtin("`storage.mode<-`(x, value)", primitive=True)
def set_storage_mode(x: Value, value: str) -> Value:
    """Change the type of `x`, keeping its attributes."""
    if value not in _MODES:
        raise RError("invalid value")
    if is_factor(x) and value != "integer":
        raise RError("invalid to change the storage mode of a factor")
    return coerce(x, _MODES[value])


@builtin("`mode<-`(x, value)")
def set_mode(x: Value, value: str) -> Value:
    """Change the mode of `x`, keeping its attributes."""
    if storage_mode(x) == value:
        return x
    if is_factor(x):
        raise RError("invalid to change the storage mode of a factor")
    return with_attrs(invoke(f"as.{value}", x), attrs_of(x))


def blank_vector(kind: type[Vector], size: int) -> Vector:
    """Zeros, FALSEs, empty strings or NULLs."""
    if issubclass(kind, List):
        return kind.filled(size)
    return kind(np.full(size, "", object) if kind is Character else np.zeros(size, kind.dtype))


@builtin('vector(mode = "logical", length = 0L)')
def vector(mode: str, size: Value) -> Value:
    """A vector of this mode and length, filled with zeros, FALSE, "" or NULL."""
    if mode not in _MODES:
        raise RError(f"vector: cannot make a vector of mode '{mode}'.")
    if length(size) != 1:
        raise RError("invalid 'length' argument")
    return blank_vector(_MODES[mode], as_count(size))


def _declare_maker(name: str) -> None:
    def make(size: Value) -> Value:
        return vector(name, size)

    make.__doc__ = f'A blank vector of mode "{name}" and this length.'
    builtin(f"{name}(length = 0L)")(make)


for _name in ("logical", "integer", "numeric", "double", "character", "raw"):
    _declare_maker(_name)


def as_atomic(x: Value, kind: type[Vector]) -> Vector:
    """`x` in another type, without attributes. As text or flags, a factor gives its labels."""
    if (kind is Character or kind is Logical) and is_factor(x):
        x = factor_labels(x)
    result = coerce(x, kind)
    return result.with_attrs(None) if result.attrs is not None else result


def _declare_conversion(kind: type[Vector], unchanged: type | None) -> None:
    def convert(x: Value = None, _dots: Ignored = None) -> Value:
        if type(x) is unchanged:
            return x
        if type(x) is int and unchanged in (float, str):
            return unchanged(x)
        if type(x) is float and unchanged is int and -2e9 < x < 2e9:
            return int(x)
        return as_atomic(x, kind)

    convert.__doc__ = f"Convert to type {kind.type_name}, dropping all attributes."
    builtin(f"as.{kind.type_name}(x, ...)", dispatch=True, primitive=True)(convert)


for _kind, _scalar in (
    (Logical, bool),
    (Integer, int),
    (Double, float),
    (Character, str),
    (Complex, None),
    (Raw, None),
):
    _declare_conversion(_kind, _scalar)
alias("as.numeric", "as.double")


@builtin("as.character.default(x, ...)")
def as_character_default(x: Value, _dots: Ignored) -> Value:
    """Convert to text without looking for a method."""
    return as_atomic(x, Character)


@builtin('as.vector(x, mode = "any")', dispatch=True)
def as_vector(x: Value, mode: str = "any") -> Any:
    """Convert to a plain vector. An atomic one loses all its attributes, names included."""
    if is_factor(x) and mode in ("any", "character", "logical"):
        x = factor_labels(x)
    if mode == "any":
        return x.with_attrs(None) if isinstance(x, Atomic) else x
    if mode in ("symbol", "name"):
        return x if isinstance(x, Symbol) else Symbol(as_string(x))
    if mode not in _MODES:
        raise RError(f"vector: cannot make a vector of mode '{mode}'.")
    if mode == "list" and isinstance(x, Atomic | Environment | Function):
        return as_list(x)
    return coerce(x, _MODES[mode]) if issubclass(_MODES[mode], List) else as_atomic(x, _MODES[mode])


@builtin("as.list(x, ...)", dispatch=True)
def _as_list(x: Value, dots: LazyDots) -> Value:
    """Convert to a list, with one element for each element of `x`."""
    return invoke("as.list.environment", x, dots) if isinstance(x, Environment) else as_list(x)


@builtin("as.list.default(x, ...)")
def as_list(x: Value, _dots: Ignored = None) -> List:
    """Convert to a list without looking for a method."""
    x = box(x)
    if isinstance(x, List):
        return x if x.kind is List else List(x.data, x.attrs)
    if isinstance(x, Call):
        return call_as_list(x)
    if isinstance(x, Environment):
        return invoke("as.list.environment", x)
    if isinstance(x, Function):
        formals = invoke("formals", x) if isinstance(x, Closure) else None
        return invoke("c", coerce(formals, List), List([invoke("body", x)]))
    if not isinstance(x, Atomic):
        return coerce(x, List)
    items = x.elements()
    if is_factor(x):
        attrs = kept_attrs(x, "levels", "class")
        items = [box(item).with_attrs(attrs) for item in items]
    return make_list(items, names=names_attr(x))


@builtin("as.pairlist(x)")
def as_pairlist(x: Value) -> Value:
    """Convert to a pairlist."""
    return coerce(as_list(x), Pairlist) if length(x) else None


@builtin("as.null(x, ...)")
def as_null(_x: Ignored, _dots: Ignored) -> Value:
    """NULL, whatever is given."""
    return None


def _is_built_on(x: Value, name: str) -> bool:
    """Whether `x` is an S4 object that extends this S3 class."""
    return (classes := attr(x, ".S3Class")) is not None and name in as_strings(classes)


def _declare_test(name: str, test: Callable[[Any], bool], doc: str, dispatch: bool = False) -> None:
    def is_kind(x: Value) -> Value:
        return test(x)

    is_kind.__doc__ = f"Whether `x` is {doc}."
    builtin(f"is.{name}(x)", dispatch=dispatch, primitive=True)(is_kind)


_declare_test("null", lambda x: x is None, "NULL")
_declare_test("logical", is_logical, "a logical vector")
_declare_test("integer", lambda x: type_of(x) == "integer" and not is_factor(x), "of integer type")
_declare_test("double", lambda x: isinstance(x, float | Double), "of type double")
_declare_test("complex", lambda x: isinstance(x, Complex), "a complex vector")
_declare_test("character", is_character, "a character vector")
_declare_test("raw", lambda x: isinstance(x, Raw), "a vector of bytes")
_declare_test("list", lambda x: isinstance(x, List) and x.kind is not Expression, "a list")
_declare_test("pairlist", lambda x: x is None or isinstance(x, Pairlist), "a pairlist or NULL")
_declare_test("atomic", is_atomic, "a vector that is not a list")
_declare_test(
    "recursive",
    lambda x: isinstance(x, List | Call | Function | Environment),
    "something that holds other values",
)
_declare_test("call", lambda x: isinstance(x, Call), "an unevaluated call")
_declare_test("name", lambda x: isinstance(x, Symbol), "a name")
_declare_test("symbol", lambda x: isinstance(x, Symbol), "a name")
_declare_test("function", lambda x: isinstance(x, Function), "a function")
_declare_test("environment", lambda x: isinstance(unwrapped(x), Environment), "an environment")
_declare_test("expression", lambda x: isinstance(x, Expression), "an expression vector")
_declare_test("language", lambda x: isinstance(x, Symbol | Call | Expression), "code")
_declare_test("object", is_object, "a value with a class attribute")
_declare_test("factor", lambda x: is_factor(x) or _is_built_on(x, "factor"), "a factor")
_declare_test("ordered", lambda x: inherits(x, "ordered"), "an ordered factor")
_declare_test(
    "data.frame", lambda x: is_data_frame(x) or _is_built_on(x, "data.frame"), "a data frame"
)
_declare_test("table", lambda x: inherits(x, "table"), "a contingency table")
_declare_test("numeric", is_numeric, "integer or double, and not a factor", True)
_declare_test("matrix", is_matrix, "a vector with two dimensions", True)
_declare_test("array", lambda x: attr(x, "dim") is not None, "a vector with dimensions", True)


@builtin('is.vector(x, mode = "any")')
def is_vector(x: Value, mode: str) -> Value:
    """Whether `x` is a vector of this mode with no attributes other than names."""
    if mode == "any":
        fits = isinstance(box(x), Vector) and not isinstance(x, Pairlist)
    elif mode == "numeric":
        fits = is_numeric(x)
    else:
        fits = type_of(x) == {"name": "symbol"}.get(mode, mode) or (
            mode == "list" and isinstance(x, Expression)
        )
    return fits and not other_attrs(x, "names")


@builtin("is.na(x)", dispatch=True, primitive=True)
def is_na(x: Value) -> Value:
    """Which elements are missing (NA or NaN).

    > is.na(c(1, NA, NaN))
    [1] FALSE  TRUE  TRUE
    """
    if isinstance(x, Vector):
        flags = x.is_na()
        return shaped_flags(flags, x) if x.attrs else Logical(flags.view(np.int8))
    if x is None:
        return Logical.filled(0)
    if is_atomic(x):
        return x != x
    warn(f"is.na() applied to non-(list or vector) of type '{type_of(x)}'")
    return blank_vector(Logical, length(x))


@builtin("`is.na<-`(x, value)", dispatch=True)
def set_na(x: Value, value: Value) -> Value:
    """Make the elements that `value` selects missing."""
    return invoke("[<-", x, value, value=Logical.filled(1))


@builtin("anyNA(x, recursive = FALSE)", dispatch=True, primitive=True)
def any_na(x: Value, recursive: bool) -> Value:
    """Whether any element is missing."""
    if isinstance(x, List) and recursive:
        return any(invoke("anyNA", item, recursive=True) for item in x.data)
    flags = box(invoke("is.na", x) if is_object(x) else is_na(x))
    return bool(flags.data.any())


def _number_test(x: Value, test: Callable[[Array], Array], whole: bool) -> Value:
    x = Logical.filled(0) if x is None else box(x)
    if not isinstance(x, Atomic):
        raise RError(f"default method not implemented for type '{type_of(x)}'")
    if isinstance(x, Double | Complex):
        return shaped_flags(test(x.data), x)
    finite = whole and isinstance(x, Logical | Integer)
    return shaped_flags(~x.is_na() if finite else np.zeros(len(x), bool), x)


@builtin("is.finite(x)", dispatch=True, primitive=True)
def is_finite(x: Value) -> Value:
    """Which elements are numbers other than NA, NaN and infinity."""
    return x - x == 0 if type(x) is float else _number_test(x, np.isfinite, True)


@builtin("is.infinite(x)", dispatch=True, primitive=True)
def is_infinite(x: Value) -> Value:
    """Which elements are Inf or -Inf."""
    return _number_test(x, np.isinf, False)


def _nan_mask(data: Array) -> Array:
    if data.dtype.kind == "c":
        return _nan_mask(data.real) | _nan_mask(data.imag)
    return np.isnan(data) & ~na_real_mask(data)


@builtin("is.nan(x)", dispatch=True, primitive=True)
def is_nan(x: Value) -> Value:
    """Which elements are NaN, as opposed to NA."""
    return _number_test(x, _nan_mask, False)


@builtin(
    "identical(x, y, num.eq = TRUE, single.NA = TRUE, attrib.as.set = TRUE, "
    "ignore.bytecode = TRUE, ignore.environment = FALSE, ignore.srcref = TRUE, "
    "extptr.as.ref = FALSE)"
)
def is_identical(
    x: Value,
    y: Value,
    _num_eq: Unsupported,
    _single_na: Unsupported,
    _as_set: Unsupported,
    _bytecode: Ignored,
    ignore_environment: bool,
    _srcref: Unsupported,
    _pointers: Ignored,
) -> Value:
    """Whether two values are exactly the same, attributes and types included."""
    if ignore_environment and isinstance(x, Closure) and isinstance(y, Closure):
        y = Closure(y.code, x.env, y.attrs)
    return identical(x, y)


def _is_flag(x: Value, flag: int) -> bool:
    return isinstance(x, Logical) and len(x) == 1 and bool(x.data[0] == flag)


@builtin("isTRUE(x)")
def is_true(x: Value) -> bool:
    """Whether `x` is one TRUE."""
    return x is True or _is_flag(x, 1)


@builtin("isFALSE(x)")
def is_false(x: Value) -> bool:
    """Whether `x` is one FALSE."""
    return x is False or _is_flag(x, 0)


@builtin("as.expression(x, ...)", dispatch=True)
def as_expression(x: Value, _dots: Ignored) -> Value:
    """Convert to an expression vector."""
    return coerce(x, Expression)


alias("as.vector.factor", "as.vector")
alias("as.list.factor", "as.list.default")
