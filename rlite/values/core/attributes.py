"""Questions about any value, boxed or not: its type, length, attributes and class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rlite.compiled import ccall, cfunc, typed
from rlite.values.core.constructors import (
    box,
    character,
    integer,
    integers_of,
    shared_texts,
    to_value,
)
from rlite.values.core.environments import Closure, Environment
from rlite.values.core.memory import LIST, RObject, size
from rlite.values.core.objects import Attrs, Call, Foreign, Function, Symbol, Value
from rlite.values.core.vectors import (
    SCALAR_KINDS,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    Vector,
    as_vector,
    attributes_of,
    element_at,
    has_class,
    label_list,
    vector_of,
)
from rlite.values.errors import RError


def type_of(x: Value) -> str:
    return "NULL" if x is None else (SCALAR_KINDS.get(type(x)) or box(x)).type_name


@ccall
def length(x: Value) -> int:
    """The length without dispatch."""
    if isinstance(x, Vector):
        return size(typed(Vector, x))
    if isinstance(x, Call):
        return len(x.args) + 1
    if isinstance(x, Environment):
        return len(x.vars)
    return 0 if x is None else 1


@ccall
def attrs_of(x: Value) -> Attrs:
    """All attributes. Do not change the dict."""
    return (x.attrs if isinstance(x, RObject) else None) or {}


@ccall
def attr(x: Value, name: str) -> Any:
    """One attribute, boxed, or None."""
    attrs = attributes_of(x)
    return box(attrs.get(name)) if attrs else None


def kept_attrs(x: Value, *names: str) -> Attrs | None:
    """Just these attributes of `x`, for a result that inherits them."""
    return {name: value for name, value in attrs_of(x).items() if name in names} or None


def other_attrs(x: Value, *names: str) -> Attrs | None:
    """The attributes of `x` but these."""
    return {name: value for name, value in attrs_of(x).items() if name not in names} or None


def shape_attrs(x: Value) -> Attrs | None:
    return kept_attrs(x, "names", "dim", "dimnames")


@ccall
def with_attrs(x: Value, attrs: Attrs | None) -> Any:
    """`x` with exactly these attributes, unchecked. Environments change in place, as in R."""
    attrs = attrs or None
    if isinstance(x, Vector):
        return x.with_attrs(attrs)
    if isinstance(x, Call):
        return Call(x.fn, x.args, x.names, attrs)
    if isinstance(x, Closure):
        return Closure(x.code, x.env, attrs)
    if isinstance(x, (Environment, Foreign)):
        x.attrs = attrs
        return x
    if attrs is None:
        return x
    if x is None:
        raise RError("attempt to set an attribute on NULL")
    if isinstance(x, Symbol):
        raise RError("cannot set attribute on a 'symbol' object")
    if isinstance(x, Function):
        return x.code.with_attrs(attrs)
    return box(x).with_attrs(attrs)


def with_attr(x: Value, name: str, value: Any) -> Any:
    """`x` with one attribute set (removed, for None), unchecked; `set_attribute` checks."""
    if value is None:
        return with_attrs(x, other_attrs(x, name)) if name in attrs_of(x) else x
    return with_attrs(x, {**attrs_of(x), name: box(value)})


def with_class(x: Value, *classes: str) -> Any:
    """`x` with this class attribute, or with none if no class is given."""
    return with_attr(x, "class", shared_texts(*classes) if classes else None)


@ccall
def names_attr(x: Value) -> Character | None:
    """What `names(x)` gives, without dispatch."""
    if isinstance(x, Call):
        tags = (x.fn_name, *x.names)
        return character([name or "" for name in tags]) if any(tags) else None
    attrs = attributes_of(x)
    if not attrs:
        return None
    if "names" in attrs:
        return box(attrs["names"])
    dimnames = attrs.get("dimnames")
    return box(dimnames.data[0]) if dimnames is not None and len(dimnames) == 1 else None


def names_of(x: Value) -> list[Any] | None:
    """The names as a Python list of str (None for NA)."""
    names = names_attr(x)
    return None if names is None else label_list(names).copy()


@ccall
def dim_of(x: Value) -> tuple[int, ...] | None:
    """The `dim` attribute; a data frame has none."""
    attrs = attributes_of(x)
    dim = attrs.get("dim") if attrs else None
    if dim is None:
        return None
    extents = as_vector(dim)
    return tuple([element_at(extents, at) for at in range(size(extents))])


@ccall
def dimnames_of(x: Value) -> list[Character | None]:
    """One entry for each dimension, None where it has no names."""
    dimnames = attr(x, "dimnames")
    if dimnames is None:
        return [None] * len(dim_of(x) or ())
    return [box(names) for names in dimnames.data]


def array_attrs(
    dim: Sequence[int], dimnames: Sequence[Any] | None = None, axes: Sequence[str] | None = None
) -> Attrs:
    """`dim` and `dimnames` attributes. `axes` names the dimnames."""
    attrs: Attrs = {"dim": integers_of(dim, None)}
    if dimnames is None:
        return attrs
    labels: list[Any] = []
    is_named = axes is not None
    for given in dimnames:
        is_named = is_named or given is not None
        names = given if given is None or isinstance(given, Character) else character(given)
        labels.append(names if names is not None and len(names) else None)
    if is_named:
        titles = None if axes is None else {"names": character(axes)}
        attrs["dimnames"] = vector_of(LIST, labels, titles)
    return attrs


def matrix(array: Array, rownames: Any = None, colnames: Any = None) -> Vector:
    """An R matrix from a 2-d numpy array; no copy is made of one in Fortran order."""
    flat: Any = to_value(array.ravel("F"))
    flat.attrs = array_attrs(array.shape, (rownames, colnames))
    return flat


def shaped(x: Any) -> Array:
    """A numpy view of `x` with its dimensions."""
    x = box(x)
    if not isinstance(x, Vector):
        raise RError(f"a vector or matrix is needed, not an object of type '{type_of(x)}'")
    dim = dim_of(x)
    return x.data if dim is None else x.data.reshape(dim[::-1]).T


@ccall
def old_class(x: Value) -> list[str]:
    """The class attribute; empty if there is none."""
    attrs = attributes_of(x)
    if not attrs or "class" not in attrs:
        return []
    classes = attrs["class"]
    return label_list(classes).copy()


_CALL_CLASSES = frozenset({"if", "for", "while", "(", "{", "<-", "="})
_BARE_CLASSES = {
    **dict.fromkeys((float, Double), ["double", "numeric"]),  # noqa: RUF024
    **dict.fromkeys((int, Integer), ["integer", "numeric"]),  # noqa: RUF024
}
_BASIC_CLASSES = {"double": "numeric", "symbol": "name"}


def _array_classes(x: Value) -> list[str]:
    dim = attr(x, "dim")
    return [] if dim is None else ["matrix", "array"] if len(dim) == 2 else ["array"]


def _basic_class(x: Value) -> str:
    if isinstance(x, Function):
        return "function"
    if isinstance(x, Call):
        return x.head if x.head is not None and x.head in _CALL_CLASSES else "call"
    name = type_of(x)
    return _BASIC_CLASSES.get(name, name)


def class_of(x: Value) -> list[str]:
    """What `class(x)` gives."""
    return old_class(x) or _array_classes(x) or [_basic_class(x)]


def dispatch_classes(x: Value) -> list[str]:
    """The classes that S3 dispatch tries, implicit ones included."""
    if not attributes_of(x) and type(x) in _BARE_CLASSES:
        return _BARE_CLASSES[type(x)]
    classes = old_class(x)
    if classes:
        return classes
    name = type_of(x)
    basic = [name, "numeric"] if name in ("integer", "double") else [_basic_class(x)]
    return _array_classes(x) + basic if attributes_of(x) else basic


def is_object(x: Value) -> bool:
    return has_class(x)


def inherits(x: Value, *classes: str) -> bool:
    for name in class_of(x):  # noqa: SIM110 (a generator would be compiled as a Python object)
        if name in classes:
            return True
    return False


@cfunc
def _has_class_named(x: Any, name: str) -> bool:
    return has_class(x) and name in label_list(typed(RObject, x).attrs["class"])  # type: ignore[index]


@ccall
def is_factor(x: Value) -> bool:
    return _has_class_named(x, "factor")


@ccall
def is_data_frame(x: Value) -> bool:
    return _has_class_named(x, "data.frame")


@ccall
def is_matrix(x: Value) -> bool:
    return len(dim_of(x) or ()) == 2


def is_atomic(x: Value) -> bool:
    return isinstance(x, (Atomic, float, int, str))


def is_character(x: Value) -> bool:
    return isinstance(x, (Character, str))


def is_logical(x: Value) -> bool:
    return isinstance(x, (Logical, bool))


@ccall
def is_numeric(x: Value) -> bool:
    """Integer or double, and not a factor."""
    return type(x) in (float, int) or (isinstance(x, (Double, Integer)) and not is_factor(x))


def levels_of(x: Value) -> list[Any]:
    levels = attr(x, "levels")
    return [] if levels is None else label_list(levels).copy()


def make_factor(codes: Any, levels: Any, *, ordered: bool = False) -> Integer:
    """A factor from one-based codes (NA_INT for NA) and its levels."""
    classes = shared_texts("ordered", "factor") if ordered else shared_texts("factor")
    labels = levels if isinstance(levels, Character) else character(levels)
    return integer(codes, {"levels": labels, "class": classes})
