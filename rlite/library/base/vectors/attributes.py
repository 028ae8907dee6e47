"""Reading and setting length, names, dimensions, class and other attributes."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, builtin, invoke
from rlite.toolkit.wording import numbered
from rlite.values import (
    KINDS,
    Array,
    Call,
    Character,
    Double,
    Environment,
    Function,
    Integer,
    List,
    Pairlist,
    RError,
    Value,
    Vector,
    as_count,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    class_of,
    coerce,
    dim_of,
    dispatch_classes,
    integer,
    is_character,
    is_data_frame,
    is_numeric,
    is_object,
    length,
    logical,
    make_list,
    names_attr,
    names_of,
    other_attrs,
    partial_match,
    set_attribute,
    type_of,
    warn,
    with_attr,
    with_attrs,
)
from rlite.values.formal import is_formal

_PLAIN = frozenset(KINDS.values())


@builtin("length(x)", dispatch=True, primitive=True)
def length_of(x: Any) -> Value:
    """The number of elements."""
    return len(x.data) if type(x) in _PLAIN else length(x)


@builtin("`length<-`(x, value)", dispatch=True, primitive=True)
def set_length(x: Value, value: Value) -> Value:
    """Cut a vector short, or pad it with NA."""
    if length(value) != 1:
        raise RError("wrong length for 'value' argument")
    size, x = as_count(value, "value"), box(x)
    if x is None:
        if size:
            warn("length of NULL cannot be changed")
        return None
    if not isinstance(x, Vector):
        raise RError("cannot set length of non-(vector or list)")
    positions = np.arange(size)
    positions[len(x) :] = -1
    result, names = x.take(positions, padded=True), names_of(x)
    if names is not None:
        result.attrs = {"names": character((names + [""] * size)[:size])}
    return result


@builtin("names(x)", dispatch=True, primitive=True)
def names(x: Value) -> Value:
    """The names of the elements, or NULL."""
    if isinstance(x, Environment):
        return invoke("ls", x, all_names=True, sorted=False)
    return names_attr(x)


@builtin("`names<-`(x, value)", dispatch=True, primitive=True)
def set_names(x: Value, value: Value) -> Value:
    """Name the elements; NULL removes the names."""
    return set_attribute(x, "names", invoke("as.character", value) if is_object(value) else value)


@builtin("unname(obj, force = FALSE)")
def unname(obj: Value, force: bool = False) -> Any:
    """Remove the names and dimnames."""
    if names_attr(obj) is not None:
        obj = set_attribute(obj, "names", None)
    if force and is_data_frame(obj):
        return invoke("dimnames<-", obj, value=None)
    return with_attr(obj, "dimnames", None)


def _visible_attrs(x: Value) -> dict[str, Any]:
    attrs = attrs_of(x)
    own_names = names_attr(x) if isinstance(x, Call) else attrs.get("names")
    return attrs if own_names is None else {"names": own_names, **attrs}


def _attribute_value(name: str, value: Any) -> Any:
    # A fresh vector, so that the mark of automatic row names does not travel with the numbers.
    return box(value).with_attrs(None) if name == "row.names" and not value.attrs else value


@builtin("attr(x, which, exact = FALSE)", primitive=True)
def attribute(x: Value, which: Value, exact: bool) -> Value:
    """One attribute, found by its name or by the start of it; NULL if there is none."""
    if type(which) is not str:
        if not is_character(which):
            raise RError("'which' must be of mode character")
        if length(which) != 1:
            raise RError("exactly one attribute 'which' must be given")
        which = as_strings(which)[0] or ""
    if which == "names":
        return names_attr(x)
    attrs = attrs_of(x)
    if which not in attrs:
        at = None if exact else partial_match(which, list(attrs))
        if at is None:
            return None
        which = list(attrs)[at]
    return _attribute_value(which, box(attrs[which]))


@builtin("`attr<-`(x, which, value)", primitive=True)
def set_one_attribute(x: Value, which: Value, value: Value) -> Value:
    """Set one attribute; NULL removes it."""
    if not is_character(which) or length(which) != 1:
        raise RError("'name' must be non-null character string")
    return set_attribute(x, as_strings(which)[0], value)


@builtin("attributes(x)", primitive=True)
def attributes(x: Value) -> Value:
    """All attributes, as a named list; NULL if there are none."""
    attrs = _visible_attrs(x)
    return make_list(attrs.values(), names=list(attrs)) if attrs else None


def _with_all(x: Value, pairs: list[tuple[str, Any]]) -> Value:
    if x is None and any(value is not None for _, value in pairs):
        x = List([])
    for name, value in sorted(pairs, key=lambda pair: pair[0] != "dim"):
        x = set_attribute(x, name, value)
    return x


@builtin("`attributes<-`(x, value)", primitive=True)
def set_attributes(x: Value, value: Value) -> Value:
    """Replace all attributes by those in a named list."""
    if value is not None and not isinstance(value, List):
        raise RError("attributes must be a list or NULL")
    pairs = [] if value is None else value.items()
    if not all(name for name, _ in pairs):
        raise RError("attributes must be named")
    return _with_all(with_attrs(x, None), pairs)


@builtin("`mostattributes<-`(obj, value)")
def set_most_attributes(obj: Value, value: List) -> Value:
    """Set attributes, leaving out names and dimensions that do not fit."""
    if not len(value):
        return obj
    shape = ("names", "dim", "dimnames")
    obj = set_attributes(obj, None)
    obj = _with_all(obj, [pair for pair in value.items() if pair[0] not in shape])
    dim = value.get("dim")
    if dim is not None and np.prod(box(dim).data) == length(obj):
        labels = value.get("dimnames")
        fits = labels is not None and all(
            length(names) in (0, extent)
            for names, extent in zip(labels.data, box(dim).data, strict=False)
        )
        return _with_all(obj, [("dim", dim), ("dimnames", labels if fits else None)])
    if length(value.get("names")) == length(obj):
        return set_attribute(obj, "names", value.get("names"))
    return obj


_OLD_SPELLINGS = {
    ".Dim": "dim",
    ".Dimnames": "dimnames",
    ".Names": "names",
    ".Tsp": "tsp",
    ".Label": "levels",
}


@builtin("structure(.Data, ...)")
def structure(data: Value, dots: Dots) -> Value:
    """A value with the attributes that are given by name.

    > structure(1:4, dim = c(2, 2))
         [,1] [,2]
    [1,]    1    3
    [2,]    2    4
    """
    pairs = []
    for name, value in zip(dots.names, dots.values, strict=True):
        if not name:
            raise RError("attributes must be named")
        pairs.append((_OLD_SPELLINGS.get(name, name), value))
        if name == "class" and type_of(data) == "double" and "factor" in as_strings(value):
            data = coerce(data, Integer)
    if data is None and pairs:
        warn(
            "Calling 'structure(NULL, *)' is deprecated, as NULL cannot have attributes.\n"
            "  Consider 'structure(list(), *)' instead."
        )
    return _with_all(data, pairs)


@builtin("class(x)", primitive=True)
def class_names(x: Value) -> Value:
    """The class attribute, or else the implicit class."""
    return attr(x, "class") or character(class_of(x))


@builtin(".class2(x)", primitive=True)
def all_classes(x: Value) -> Value:
    """The classes that S3 dispatch tries, implicit ones included."""
    return character(dispatch_classes(x))


@builtin("`class<-`(x, value)", primitive=True)
def set_class(x: Value, value: Value) -> Value:
    """Set the class. The name of a basic type converts to that type instead."""
    if not length(value):
        return with_attr(x, "class", None)
    if not is_character(value):
        value = coerce(value, Character)
    name = as_strings(value)[0] if length(value) == 1 else None
    if name not in (*KINDS, "numeric", "matrix", "array", "function"):
        return set_attribute(x, "class", value)
    x = with_attr(x, "class", None)
    if name == "numeric":
        return x if is_numeric(x) else coerce(x, Double)
    if name in KINDS:
        return coerce(x, KINDS[name])
    rank = length(attr(x, "dim"))
    if name == "matrix" and rank != 2:
        raise RError(
            "invalid to set the class to matrix unless the dimension attribute "
            f"is of length 2 (was {rank})"
        )
    if name == "array" and not rank:
        raise RError('cannot set class to "array" unless the dimension attribute has length > 0')
    if name == "function" and not isinstance(x, Function):
        raise RError(
            'can only set the class to "function" if object has mode function; '
            f"found '{type_of(x)}'"
        )
    return x


@builtin("oldClass(x)", primitive=True)
def class_attribute(x: Value) -> Value:
    """The class attribute, or NULL."""
    return attr(x, "class")


@builtin("`oldClass<-`(x, value)", primitive=True)
def set_class_attribute(x: Value, value: Value) -> Value:
    """Set the class attribute."""
    return set_attribute(x, "class", value)


@builtin("unclass(x)", primitive=True)
def unclass(x: Value) -> Any:
    """`x` without its class attribute."""
    if not is_object(x):
        return x
    if isinstance(x, Environment):
        raise RError("cannot unclass an environment")
    return with_attrs(x, other_attrs(x, "class"))


@builtin("inherits(x, what, which = FALSE)")
def inherits(x: Value, what: Value, which: bool) -> Value:
    """Whether `x` has one of these classes; with `which`, where each stands in its class."""
    classes = as_strings(invoke("is", x)) if is_formal(x) else class_of(x)
    if type(what) is str and not which:
        return what in classes
    if not is_character(what):
        raise RError("'what' must be a character vector or an object with a nameOfClass() method")
    found = [classes.index(name) + 1 if name in classes else 0 for name in as_strings(what)]
    return integer(found) if which else any(found)


@builtin("isa(x, what)")
def has_classes(x: Value, what: Value) -> Value:
    """Whether every class of `x` is among `what`."""
    if is_formal(x):
        return invoke("is", x, what)
    return set(class_of(x)) <= set(as_strings(what))


@builtin("data.class(x)")
def data_class(x: Value) -> Value:
    """The first class, or else "matrix", "array" or the mode."""
    return class_of(x)[0] if is_object(x) or dim_of(x) else invoke("mode", x)


@builtin("dim(x)", dispatch=True, primitive=True)
def dim(x: Value) -> Value:
    """The extent of each dimension, or NULL."""
    return attr(x, "dim")


@builtin("`dim<-`(x, value)", dispatch=True, primitive=True)
def set_dim(x: Value, value: Value) -> Value:
    """Give a vector dimensions; its names and dimnames are dropped."""
    if value is None and dim_of(x) is None:
        return x
    return set_attribute(with_attr(x, "names", None), "dim", value)


@builtin("dimnames(x)", dispatch=True, primitive=True)
def dimnames(x: Value) -> Value:
    """The names along each dimension, or NULL."""
    return attr(x, "dimnames")


@builtin("`dimnames<-`(x, value)", dispatch=True, primitive=True)
def set_dimnames(x: Value, value: Value) -> Value:
    """Set the names along each dimension."""
    return set_attribute(x, "dimnames", coerce(value, List) if type(value) is Pairlist else value)


@builtin("comment(x)")
def comment(x: Value) -> Value:
    """The note that is attached to `x`, which printing leaves out."""
    return attr(x, "comment")


@builtin("`comment<-`(x, value)")
def set_comment(x: Value, value: Value) -> Value:
    """Attach a note to `x`."""
    if value is not None and not is_character(value):
        raise RError("attempt to set invalid 'comment' attribute")
    return with_attr(x, "comment", value if length(value) else None)


def shape_of(x: Value) -> tuple[int, ...] | None:
    """R's `dim(x)`, with dispatch."""
    if is_data_frame(x):
        return length(attr(x, "row.names")), length(x)
    if is_object(x) and dim_of(x) is None:
        found = invoke("dim", x)
        return None if found is None else tuple(coerce(found, Integer).data.tolist())
    return dim_of(x)


def size_of(x: Value) -> int:
    """R's `length(x)`, with dispatch."""
    return int(invoke("length", x)) if is_object(x) else length(x)


def _extent(x: Value, axis: int) -> Value:
    attrs = getattr(x, "attrs", None)
    shape = attrs["dim"].data.tolist() if attrs and "dim" in attrs else shape_of(x)
    return None if shape is None else shape[axis] if axis < len(shape) else Integer.filled(1)


@builtin("nrow(x)")
def nrow(x: Value) -> Value:
    """The number of rows of a matrix or data frame; NULL for a vector."""
    return _extent(x, 0)


@builtin("ncol(x)")
def ncol(x: Value) -> Value:
    """The number of columns of a matrix or data frame; NULL for a vector."""
    return _extent(x, 1)


@builtin("NROW(x)")
def any_nrow(x: Value) -> Value:
    """The number of rows, taking a vector as one column."""
    return (shape_of(x) or (size_of(x),))[0]


@builtin("NCOL(x)")
def any_ncol(x: Value) -> Value:
    """The number of columns, taking a vector as one column."""
    shape = shape_of(x) or ()
    return shape[1] if len(shape) > 1 else int(x is not None)


def _axis_names(x: Value, axis: int, null: bool, prefix: str) -> Value:
    labels = invoke("dimnames", x) if is_object(x) else attr(x, "dimnames")
    if labels is not None and axis >= len(labels):
        raise RError("subscript out of bounds")
    found = None if labels is None else labels.data[axis]
    if found is not None or null:
        return found
    count: Any = any_ncol(x) if axis else any_nrow(x)
    return character(numbered(count, prefix))


@builtin('rownames(x, do.NULL = TRUE, prefix = "row")')
def rownames(x: Value, null: bool = True, prefix: str = "row") -> Value:
    """The names of the rows."""
    return _axis_names(x, 0, null, prefix)


@builtin('colnames(x, do.NULL = TRUE, prefix = "col")')
def colnames(x: Value, null: bool = True, prefix: str = "col") -> Value:
    """The names of the columns."""
    return names_attr(x) if is_data_frame(x) and null else _axis_names(x, 1, null, prefix)


def _set_axis_names(x: Value, axis: int, value: Value) -> Value:
    labels = invoke("dimnames", x) if is_object(x) else attr(x, "dimnames")
    if labels is None:
        if value is None:
            return x
        labels = List.filled(len(shape_of(x) or ()))
    if len(labels) <= axis:
        raise RError(
            "attempt to set 'colnames' on an object with less than two dimensions"
            if axis
            else "attempt to set 'rownames' on an object with no dimensions"
        )
    labels = List([*labels.data[:axis], value, *labels.data[axis + 1 :]], labels.attrs)
    return invoke("dimnames<-", x, value=labels) if is_object(x) else set_dimnames(x, labels)


@builtin("`rownames<-`(x, value)")
def set_rownames(x: Value, value: Value) -> Value:
    """Name the rows."""
    if is_data_frame(x):
        return invoke("row.names<-", x, value=value)
    return _set_axis_names(x, 0, value)


@builtin("`colnames<-`(x, value)")
def set_colnames(x: Value, value: Value) -> Value:
    """Name the columns."""
    return invoke("names<-", x, value=value) if is_data_frame(x) else _set_axis_names(x, 1, value)


def shaped_flags(flags: Array, x: Value) -> Value:
    """A logical result that has the names and dimensions of `x`."""
    attrs = attrs_of(x)
    return logical(flags, {k: v for k, v in attrs.items() if k in ("names", "dim", "dimnames")})
