"""Python's objects as R values, and what R's operators do to them."""

from __future__ import annotations

import io
import operator
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout, suppress
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Subscripts,
    apply_function,
    builtin,
    current,
    python_function,
)
from rlite.toolkit.from_python import from_python
from rlite.toolkit.to_python import to_python
from rlite.values import (
    MISSING,
    Atomic,
    Foreign,
    Function,
    List,
    RError,
    Value,
    attr,
    character,
    dim_of,
    integer,
    is_data_frame,
    make_list,
    names_of,
    old_class,
    warn,
    with_attr,
    with_attrs,
)

_OPERATORS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "^": "pow",
    "%%": "mod",
    "%/%": "floordiv",
    "==": "eq",
    "!=": "ne",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
    "&": "and_",
    "|": "or_",
}
_UNARY = {"-": "neg", "+": "pos", "!": "invert"}


class _Output(io.TextIOBase):
    """Python's printing goes where R's does."""

    def __init__(self) -> None:
        self.session, self.real = current(), sys.stdout

    def write(self, text: str) -> int:
        with redirect_stdout(self.real):
            self.session.write(text)
        return len(text)


@contextmanager
def in_python() -> Iterator[None]:
    """Run the user's Python in R's folder. Its exceptions and warnings become R's."""
    try:
        with (
            chdir(current().folder),
            redirect_stdout(_Output()),  # type: ignore[type-var]
            warnings.catch_warnings(record=True) as caught,
        ):
            warnings.filterwarnings("ignore", ".*non-interactive")  # matplotlib's `show`
            yield
    except RError:
        raise
    except (Exception, SystemExit) as error:
        raise RError(f"{type(error).__name__}: {error}", classes=_classes(error)) from None
    for each in caught:
        warn(f"{each.category.__name__}: {each.message}", None)


def _classes(thing: Any) -> tuple[str, ...]:
    return tuple(
        f"{kind.__module__.replace('builtins', 'python.builtin')}.{kind.__name__}"
        for kind in type(thing).__mro__
    )


def wrapped(thing: Any, convert: bool = True) -> Value:
    """A reference to `thing`. `convert` says whether what it gives is turned into R values."""
    attrs = {"class": character(list(_classes(thing))), "py_object": Foreign((thing, convert))}
    if not callable(thing):
        return Foreign(thing, attrs)

    def call(dots: Dots) -> Value | Invisible:
        """A Python function or class."""
        given = dots.as_list().items()
        with in_python():
            ordered = [as_python(value) for name, value in given if not name]
            named = {name: as_python(value) for name, value in given if name}
            result = thing(*ordered, **named)
            return Invisible() if result is None and convert else as_r(result, convert)

    return with_attrs(python_function("python_function(...)", call), attrs)


def held(x: Value) -> tuple[Any, bool]:
    """The object behind a reference, and whether it converts."""
    reference = attr(x, "py_object")
    if not isinstance(reference, Foreign):
        raise RError("not a Python object")
    return reference.target


def as_r(thing: Any, convert: bool = True) -> Value:
    if not convert:
        return wrapped(thing, False)
    if type(thing) is tuple or (type(thing) is list and not thing):
        return make_list(map(as_r, thing))
    if type(thing) is dict:
        return make_list(map(as_r, thing.values()), names=map(str, thing))
    # A subclass, such as scipy's results, has attributes that converting would lose.
    if isinstance(thing, tuple | dict | range) or hasattr(type(thing), "_fields"):
        return wrapped(thing)
    return from_python(thing, wrapped)


def as_python(value: Value) -> Any:
    if attr(value, "py_object") is not None:
        return held(value)[0]
    if isinstance(value, Function):
        return _callback(value)
    if isinstance(value, List) and not is_data_frame(value):
        items, names = list(map(as_python, value.data)), names_of(value)
        return dict(zip(names, items, strict=True)) if names else items
    if isinstance(value, Atomic) and not old_class(value):
        value = with_attr(with_attr(value, "names", None), "dimnames", None)
        plain = to_python(value)
        return plain.tolist() if isinstance(plain, np.ndarray) and not dim_of(value) else plain
    return to_python(value)


def _callback(function: Function) -> Callable[..., Any]:
    session = current()
    output = sys.stdout.real if isinstance(sys.stdout, _Output) else sys.stdout

    def call(*ordered: Any, **named: Any) -> Any:
        with session.running(), redirect_stdout(output):
            values = [as_r(each) for each in (*ordered, *named.values())]
            return as_python(apply_function(function, values, [*[None] * len(ordered), *named]))

    return call


@builtin("r_to_py(x, convert = FALSE)")
def r_to_py(x: Value, convert: bool) -> Value:
    """`x` as a Python object: a vector as a list, a matrix as a numpy array, a named list as a
    dict, and a data frame as pandas holds it. With `convert`, its methods return R values.
    """
    with in_python():
        return wrapped(as_python(x), convert)


@builtin("py_to_r(x)")
def py_to_r(x: Value) -> Value:
    """The Python object `x` as an R value, if there is one like it.

    > reticulate::py_to_r(reticulate::r_to_py(c(1.5, 2)))
    [1] 1.5 2.0
    """
    with in_python():
        return x if attr(x, "py_object") is None else as_r(held(x)[0])


@builtin("`$.python.builtin.object`(x, name)")
def member(x: Value, name: str) -> Value:
    """An attribute of a Python object, or an entry of a dict."""
    thing, convert = held(x)
    with in_python():
        if isinstance(thing, dict) and name in thing:
            return as_r(thing[name], convert)
        if (
            isinstance(thing, ModuleType)
            and not hasattr(thing, name)
            and hasattr(thing, "__path__")
        ):
            with suppress(ModuleNotFoundError):
                import_module(f"{thing.__name__}.{name}")
        return as_r(getattr(thing, name), convert)


@builtin("`$<-.python.builtin.object`(x, name, value)")
def set_member(x: Value, name: str, value: Value) -> Value:
    """Set an attribute of a Python object, or an entry of a dict."""
    thing, _ = held(x)
    with in_python():
        (operator.setitem if isinstance(thing, dict) else setattr)(thing, name, as_python(value))
    return x


def _key(index: Value) -> Any:
    key = slice(None) if index is MISSING else as_python(index)
    return int(key) if isinstance(key, float) and key.is_integer() else key


@builtin("`[[.python.builtin.object`(x, name)")
def element(x: Value, name: Value) -> Value:
    """An attribute of a Python object by its name, or an item by its number, counted from 0."""
    thing, convert = held(x)
    with in_python():
        key = _key(name)
        return member(x, key) if isinstance(key, str) else as_r(thing[key], convert)


@builtin("`[.python.builtin.object`(x, ...)")
def item(x: Value, subscripts: Subscripts) -> Value:
    """An item of a Python object, counted from 0."""
    thing, convert = held(x)
    with in_python():
        keys = tuple(map(_key, subscripts.values))
        return as_r(thing[keys[0] if len(keys) == 1 else keys], convert)


@builtin("`[<-.python.builtin.object`(x, i, value)")
def set_item(x: Value, index: Value, value: Value) -> Value:
    """Set an item of a Python object, counted from 0."""
    thing, _ = held(x)
    with in_python():
        thing[_key(index)] = as_python(value)
    return x


@builtin("Ops.python.builtin.object(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Python's own arithmetic and comparisons."""
    operands = [left] if right is MISSING else [left, right]
    convert = all(held(x)[1] for x in operands if attr(x, "py_object") is not None)
    with in_python():
        name = (_UNARY if right is MISSING else _OPERATORS)[context.generic]
        return as_r(getattr(operator, name)(*map(as_python, operands)), convert)


@builtin("print.python.builtin.object(x, ...)")
def print_object(x: Value, _dots: Ignored) -> Invisible:
    """Print an object as Python shows it."""
    thing, _ = held(x)
    with in_python():
        print(f"Module({thing.__name__})" if isinstance(thing, ModuleType) else repr(thing))
    return Invisible(x)


@builtin("as.character.python.builtin.object(x, ...)")
def object_text(x: Value, _dots: Ignored) -> str:
    """Python's `str` of an object."""
    with in_python():
        return str(held(x)[0])


@builtin("names.python.builtin.object(x)")
def object_names(x: Value) -> Value:
    """The keys of a dict, or the public attributes of another object."""
    thing, _ = held(x)
    with in_python():
        names = thing if isinstance(thing, dict) else [n for n in dir(thing) if n[0] != "_"]
        return character(list(map(str, names)))


@builtin("length.python.builtin.object(x)")
def object_length(x: Value) -> int:
    """Python's `len` of an object, or 1 if it has none."""
    thing, _ = held(x)
    with in_python():
        return len(thing) if hasattr(type(thing), "__len__") else 1


@builtin("dim.python.builtin.object(x)")
def object_dim(x: Value) -> Value:
    """The shape of a Python array or data frame."""
    shape = getattr(held(x)[0], "shape", None)
    return integer(list(shape)) if isinstance(shape, tuple) else None
