"""Types, lengths and attributes."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, typed
from rlite.engine.core.dispatch import classes_of
from rlite.engine.core.shortcuts import binary, ternary, unary
from rlite.engine.primitives.operands import bare_vector
from rlite.values.core.attributes import length
from rlite.values.core.constructors import box, unbox
from rlite.values.core.environments import Environment
from rlite.values.core.memory import (
    DOUBLE,
    INTEGER,
    LIST,
    LOGICAL,
    SHORT,
    TEXT,
    set_flag,
    size,
    text_at,
)
from rlite.values.core.objects import MISSING, Attrs, Function, SymbolFields
from rlite.values.core.vectors import (
    KINDS,
    NOT_A_VECTOR,
    Logical,
    Vector,
    as_vector,
    attributes_of,
    element_at,
    has_class,
    label_list,
    new_vector,
    real_at,
    simplest,
    tag_of,
)
from rlite.values.short.reading import holds_na
from rlite.values.short.shapes import (
    DECLINED,
    count_of,
    dim_in,
    has_only_names,
    has_only_shape,
    is_real,
)


@cfunc
def _length(x: Any) -> Any:
    if tag_of(x) != NOT_A_VECTOR:
        return count_of(x)
    return DECLINED if x is MISSING else length(x)


@cfunc
def _itself(x: Any) -> Any:
    return None if x is MISSING else x


@cfunc
def _is_null(x: Any) -> Any:
    return DECLINED if x is MISSING else x is None


@cfunc
def _has_tag(x: Any, tag: Any) -> Any:
    if x is MISSING or has_class(x) or (tag == LIST and tag_of(x) == NOT_A_VECTOR):
        return DECLINED
    return tag_of(x) == typed(int, tag)


@cfunc
def _is_numeric(x: Any) -> Any:
    return DECLINED if x is MISSING or has_class(x) else INTEGER <= tag_of(x) <= DOUBLE


@cfunc
def _is_function(x: Any) -> Any:
    return DECLINED if x is MISSING else isinstance(x, Function)


@cfunc
def _is_environment(x: Any) -> Any:
    return isinstance(x, Environment) or (DECLINED if x is MISSING or has_class(x) else False)


@cfunc
def _is_flag(x: Any, wanted: Any) -> Any:
    if type(x) is Logical or x is MISSING:
        return DECLINED
    return x is (wanted == 1)


@cfunc
def _number_test(x: Any, for_finite: Any) -> Any:
    tag = tag_of(x)
    if (
        not (is_real(tag) or tag == TEXT)
        or count_of(x) > SHORT
        or not has_only_shape(attributes_of(x))
    ):
        return DECLINED
    v, finite = as_vector(x), typed(int, for_finite)
    out = new_vector(LOGICAL, size(v))
    for at in range(size(v)):
        if tag == TEXT:
            set_flag(out, at, not finite and text_at(v, at) is None)
        else:
            number = real_at(v, at)
            set_flag(out, at, number - number == 0 if finite else number != number)
    out.attrs = v.attrs or None
    return simplest(out)


@cfunc
def _identical(x: Any, y: Any) -> Any:
    if x is MISSING or y is MISSING:
        return DECLINED
    if x is y:
        return True
    a, b = bare_vector(x), bare_vector(y)
    if a is None or b is None:
        is_apart = tag_of(x) != tag_of(y) or (
            isinstance(x, Environment) or isinstance(y, Environment)
        )
        return False if is_apart else DECLINED
    if a.tag != b.tag or size(a) != size(b):
        return False
    if not (is_real(a.tag) or a.tag == TEXT) or holds_na(a):
        return DECLINED
    for at in range(size(a)):
        if text_at(a, at) != text_at(b, at) if a.tag == TEXT else real_at(a, at) != real_at(b, at):
            return False
    return True


@cfunc
def _inherits(x: Any, what: Any) -> Any:
    if type(what) is not str or not has_class(x):
        return DECLINED
    if what in classes_of(x):
        return True
    is_formal = attributes_of(typed(Attrs, attributes_of(x))["class"]) is not None
    return DECLINED if is_formal else False


@cfunc
def _slot(x: Any, name: Any) -> Any:
    """Of an S4 object. A name in a slot may stand for NULL."""
    if type(name) is not str or not has_class(x):
        return DECLINED
    attrs = typed(Attrs, attributes_of(x))
    value = attrs.get(name)
    if value is None or isinstance(value, SymbolFields) or attributes_of(attrs["class"]) is None:
        return DECLINED
    return unbox(value)


@cfunc
def _class(x: Any) -> Any:
    return unbox(typed(Attrs, attributes_of(x))["class"]) if has_class(x) else DECLINED


@cfunc
def _extent(x: Any, axis: Any) -> Any:
    dim = None if has_class(x) else dim_in(attributes_of(x))
    if dim is None or size(dim) < 2:
        return DECLINED
    return dim if axis == 2 else element_at(dim, axis)


@cfunc
def _names(x: Any) -> Any:
    if tag_of(x) == NOT_A_VECTOR or "dim" in (attributes_of(x) or ()):
        return DECLINED
    attrs = attributes_of(x)
    return None if attrs is None else unbox(attrs.get("names"))


@cfunc
def _attr(x: Any, which: Any) -> Any:
    attrs = attributes_of(x)
    if attrs is None or type(which) is not str or which == "row.names" or which not in attrs:
        return DECLINED
    return unbox(attrs[which])


@cfunc
def _with_one(x: Any, name: str, value: Any) -> Any:
    """Set an attribute whose value is known to be valid."""
    old = attributes_of(x)
    attrs = {} if old is None else old.copy()
    attrs[name] = box(value)
    if isinstance(x, Environment):
        typed(Environment, x).attrs = attrs
        return x
    return DECLINED if tag_of(x) == NOT_A_VECTOR else typed(Vector, box(x)).with_attrs(attrs)


@cfunc
def _named(x: Any, names: Any) -> Any:
    if tag_of(x) == NOT_A_VECTOR or not has_only_names(attributes_of(x)):
        return DECLINED
    if tag_of(names) != TEXT or attributes_of(names) is not None or count_of(names) != count_of(x):
        return DECLINED
    return _with_one(x, "names", names)


_TYPE_CLASSES: set[str] = {*KINDS, "numeric", "matrix", "array", "function", "factor"}


@cfunc
def _classed(x: Any, classes: Any) -> Any:
    v = bare_vector(classes)
    if v is None or v.tag != TEXT or size(v) == 0 or holds_na(v):
        return DECLINED
    for at in range(size(v)):
        if text_at(v, at) in _TYPE_CLASSES:
            return DECLINED
    return _with_one(x, "class", v)


_CHECKED_ATTRIBUTES: set[str] = {
    "names",
    "dim",
    "dimnames",
    "tsp",
    "row.names",
    "comment",
    "levels",
}


@cfunc
def _with_attribute(x: Any, name: Any, value: Any) -> Any:
    if type(name) is not str or not name or name[0] == "." or name in _CHECKED_ATTRIBUTES:
        return DECLINED
    if value is None or value is MISSING:
        return DECLINED
    return _classed(x, value) if name == "class" else _with_one(x, name, value)


@cfunc
def _structure(x: Any, values: Any, tags: Any) -> Any:
    if tags is None or (len(values) > 1 and isinstance(x, Environment)):
        return DECLINED
    names = label_list(tags["names"])
    for at in range(len(values)):
        x = _with_attribute(x, names[at], values[at])
    return x


@cfunc
def _stripped(x: Any, name: str) -> Any:
    attrs = attributes_of(x)
    if tag_of(x) == NOT_A_VECTOR or (attrs is not None and "dim" in attrs):
        return DECLINED
    if attrs is None or name not in attrs:
        return x
    rest = attrs.copy()
    del rest[name]
    return unbox(typed(Vector, x).with_attrs(rest))


@cfunc
def _unclass(x: Any) -> Any:
    return _stripped(x, "class")


@cfunc
def _unname(x: Any) -> Any:
    return DECLINED if has_class(x) else _stripped(x, "names")


unary("length", _length, "x")
unary("invisible", _itself, "x")
unary("is.null", _is_null, "x")
binary("is.logical", _has_tag, "x @fixed", LOGICAL)
binary("is.integer", _has_tag, "x @fixed", INTEGER)
binary("is.double", _has_tag, "x @fixed", DOUBLE)
binary("is.character", _has_tag, "x @fixed", TEXT)
binary("is.list", _has_tag, "x @fixed", LIST)
unary("is.numeric", _is_numeric, "x")
unary("is.function", _is_function, "x")
unary("is.environment", _is_environment, "x")
binary("isTRUE", _is_flag, "x @fixed", 1)
binary("isFALSE", _is_flag, "x @fixed", 0)
binary("is.na", _number_test, "x @fixed", 0)
binary("is.finite", _number_test, "x @fixed", 1)
binary("identical", _identical, "x y")
binary("@ slot", _slot, "object name")
binary("inherits", _inherits, "x what")
unary("class", _class, "x")
binary("nrow NROW", _extent, "x @fixed", 0)
binary("ncol NCOL", _extent, "x @fixed", 1)
binary("dim", _extent, "x @fixed", 2)
unary("names", _names, "x")
binary("attr", _attr, "x which")
binary("names<-", _named, "x value")
binary("setNames", _named, "object nm")
binary("class<-", _classed, "x value")
ternary("attr<-", _with_attribute, "x which value")
ternary("structure", _structure, ".Data ... @names")
unary("unclass", _unclass, "x")
unary("unname", _unname, "obj")
