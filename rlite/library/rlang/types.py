"""Tests of type and length, and small tools for names and attributes."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    invoke,
    library_function,
    provides,
    variable,
)
from rlite.engine.core.promises import is_missing_argument
from rlite.library.rlang.conditions import abort, listed
from rlite.library.rlang.functions import as_function
from rlite.library.rlang.quosures import is_quosure
from rlite.values import (
    MISSING,
    Atomic,
    Call,
    Character,
    Double,
    Environment,
    Function,
    Integer,
    List,
    Logical,
    Raw,
    Symbol,
    Value,
    Vector,
    as_doubles,
    as_strings,
    box,
    character,
    class_of,
    inherits,
    integer_range,
    is_call_to,
    is_character,
    is_object,
    length,
    logical,
    names_of,
    unbox,
    with_attr,
    with_class,
)

provides(
    "is_list is_atomic is_vector is_integer is_double is_character is_logical is_raw is_numeric "
    "is_bare_list is_bare_atomic is_bare_vector is_bare_integer is_bare_double is_bare_character "
    "is_bare_logical is_bare_raw is_bare_numeric is_scalar_list is_scalar_atomic is_scalar_vector "
    "is_scalar_integer is_scalar_double is_scalar_character is_scalar_logical is_scalar_raw "
    "is_null is_function is_closure is_environment is_quosure is_quosures is_true is_false is_bool is_empty "
    "is_named is_symbolic is_zap is_condition is_error is_warning is_message is_lambda is_callable is_na"
)

_KINDS: dict[str, Any] = {
    "list": List, "atomic": Atomic, "vector": Vector, "integer": Integer, "double": Double,
    "character": Character, "logical": Logical, "raw": Raw, "numeric": Integer | Double,
}  # fmt: skip


def _declare_type_tests(name: str, kind: Any) -> None:
    def is_kind(x: Value, count: int | None) -> Value:
        return isinstance(box(x), kind) and count in (None, length(x))

    def is_bare(x: Value, count: int | None) -> Value:
        return not is_object(x) and is_kind(x, count)

    def is_scalar(x: Value) -> Value:
        return is_kind(x, 1)

    is_kind.__doc__ = f"Whether the type of `x` is {name}, and its length `n` if that is given."
    is_bare.__doc__ = f"Like `is_{name}`, for a value without a class."
    is_scalar.__doc__ = f"Whether the type of `x` is {name}, and its length one."
    builtin(f"is_{name}(x, n = NULL)")(is_kind)
    builtin(f"is_bare_{name}(x, n = NULL)")(is_bare)
    if name != "numeric":
        builtin(f"is_scalar_{name}(x)")(is_scalar)


def _flag(x: Value) -> Any:
    return unbox(x.with_attrs(None)) if isinstance(x, Logical) else x


def _declare_test(name: str, meaning: str, holds: Any) -> None:
    def test(x: Value) -> Value:
        return bool(holds(x))

    test.__doc__ = f"Whether `x` is {meaning}."
    builtin(f"is_{name}(x)")(test)


_TESTS: dict[str, tuple[str, Any]] = {
    "null": ("NULL", lambda x: x is None),
    "function": ("a function", lambda x: isinstance(x, Function)),
    "closure": (
        "a function that is not primitive",
        lambda x: isinstance(x, Function) and x.type_name == "closure",
    ),
    "environment": ("an environment", lambda x: isinstance(x, Environment)),
    "quosure": ("a quosure", is_quosure),
    "quosures": ("a list of quosures", lambda x: inherits(x, "quosures")),
    "true": ("a single TRUE", lambda x: _flag(x) is True),
    "false": ("a single FALSE", lambda x: _flag(x) is False),
    "bool": ("a single TRUE or FALSE", lambda x: type(_flag(x)) is bool),
    "empty": ("of length zero", lambda x: not length(x)),
    "named": (
        "named in every element",
        lambda x: (names := names_of(x)) is not None and all(names),
    ),
    "symbolic": ("a name or a call", lambda x: isinstance(x, Symbol | Call)),
    "callable": ("a name, a call or a function", lambda x: isinstance(x, Symbol | Call | Function)),
    "zap": ("the mark that `zap` gives", lambda x: inherits(x, "rlang_zap")),
    "condition": ("a condition", lambda x: inherits(x, "condition")),
    "error": ("an error", lambda x: inherits(x, "error")),
    "warning": ("a warning", lambda x: inherits(x, "warning")),
    "message": ("a message", lambda x: inherits(x, "message")),
    "lambda": ("a function made from a formula", lambda x: inherits(x, "rlang_lambda_function")),
    "na": (
        "a single NA",
        lambda x: isinstance(box(x), Atomic) and length(x) == 1 and box(x).is_na()[0],
    ),
}

for _name, _kind in _KINDS.items():
    _declare_type_tests(_name, _kind)
for _name, _test in _TESTS.items():
    _declare_test(_name, *_test)


@builtin("is_string(x, string = NULL)")
def is_string(x: Value, among: Value) -> Value:
    """Whether `x` is one text that is not NA, and among `string` if that is given."""
    text = as_strings(x)[0] if is_character(x) and length(x) == 1 else None
    return text is not None and (among is None or text in as_strings(among))


@builtin("is_integerish(x, n = NULL, finite = NULL)")
def is_integerish(x: Value, count: int | None, finite: bool | None) -> Value:
    """Whether `x` holds whole numbers only: `n` of them, and all finite, where those are asked."""
    if (
        not isinstance(box(x), Integer | Double)
        or count not in (None, length(x))
        or inherits(x, "factor")
    ):
        return False
    numbers = as_doubles(x)
    known = np.isfinite(numbers)
    return bool((numbers[known] % 1 == 0).all()) and finite in (None, bool(known.all()))


@builtin("is_scalar_integerish(x, finite = NULL)")
def is_scalar_integerish(x: Value, finite: bool | None) -> Value:
    """Whether `x` is one whole number."""
    return is_integerish(x, 1, finite)


@builtin("is_missing(x)")
def is_missing(x: Promise) -> Value:
    """Whether an argument was left out, or is the empty argument."""
    return is_missing_argument(x) or x.force() is MISSING


@builtin("missing_arg()")
def missing_arg() -> Value:
    """The empty argument."""
    return MISSING


@builtin("maybe_missing(x, default = missing_arg())")
def maybe_missing(x: Promise, default: Value = MISSING) -> Value:
    """`x`, or `default` if it was left out."""
    return default if is_missing(x) else x.force()


@builtin("set_names(x, nm = x, ...)")
def set_names(ctx: Context, x: Value, names: Value = MISSING, dots: LazyDots = LazyDots()) -> Value:
    """`x` with the names `nm`: its own values by default, or what a function makes of its names."""
    if not isinstance(box(x), Vector):
        abort("`x` must be a vector")
    if names is None:
        return invoke("names<-", x, None)
    if isinstance(names, Function) or is_call_to(names, "~"):
        old = invoke("as.character", x) if names_of(x) is None else names2(x)
        names = invoke(as_function(names, ctx.env), old, dots)
    elif len(dots):
        names = invoke("c", names, dots)
    names = invoke("as.character", x if names is MISSING else names)
    if length(names) not in (1, length(x)):
        abort(
            f"The size of `nm` ({length(names)}) must be compatible with the size of `x` ({length(x)})."
        )
    return invoke("names<-", x, invoke("rep_len", names, length(x)) if length(x) else character([]))


@builtin("names2(x)")
def names2(x: Value) -> Value:
    """The names, with "" where there is none."""
    return character([name or "" for name in names_of(x) or [""] * length(x)])


@builtin("have_name(x)")
def have_name(x: Value) -> Value:
    """Which elements have a name."""
    return logical(np.array(list(map(bool, as_strings(names2(x)))), bool))


@builtin("has_name(x, name)")
def has_name(x: Value, name: Value) -> Value:
    """Whether `x` has an element of each of these names."""
    return invoke("%in%", name, invoke("names", x))


@builtin("has_length(x, n = NULL)")
def has_length(x: Value, count: int | None) -> Value:
    """Whether `x` has `n` elements, or any if `n` is not given."""
    return length(x) > 0 if count is None else length(x) == count


@builtin("inherits_any(x, class)")
def inherits_any(x: Value, classes: Value) -> Value:
    """Whether `x` has any of these classes."""
    return any(name in class_of(x) for name in as_strings(classes))


@builtin("inherits_all(x, class)")
def inherits_all(x: Value, classes: Value) -> Value:
    """Whether `x` has all of these classes."""
    return all(name in class_of(x) for name in as_strings(classes))


@builtin("rep_along(along, x)")
def rep_along(along: Value, x: Value) -> Value:
    """`x` repeated to the length of `along`."""
    return invoke("rep_len", x, length(along))


@builtin("rep_named(names, x)")
def rep_named(names: Value, x: Value) -> Value:
    """`x` repeated once for each name, and named so."""
    return with_attr(rep_along(names, x), "names", character(as_strings(names)))


@builtin("seq2(from, to)")
def seq2(first: int, last: int) -> Value:
    """The whole numbers from `from` up to `to`; none if `to` is less."""
    return integer_range(range(first, max(last + 1, first)))


@builtin("`%|%`(x, y)")
def or_else(x: Atomic, y: Value) -> Value:
    """`x`, with `y` where it is NA."""
    absent = logical(x.is_na())
    return invoke("[<-", x, absent, value=y if length(y) == 1 else invoke("[", y, absent))


@variable("%||%")
def or_default() -> Value:
    """`x %||% y` is `x`, or `y` if `x` is NULL."""
    return library_function("%||%")


@builtin("zap()")
def zap() -> Value:
    """The mark that asks for an element to be removed."""
    return with_class(List([]), "rlang_zap")


@builtin("done(x)")
def done(x: Value = MISSING) -> Value:
    """Wrap the last value of a reduction, to end it early."""
    box_ = with_attr(List([None if x is MISSING else x]), "empty", x is MISSING)
    return with_class(box_, "rlang_box_done", "rlang_box")


def _absent(packages: Value) -> list[str]:
    """The packages that cannot be loaded."""
    names = [name.split()[0] for name in as_strings(packages) if name and name.strip()]
    return [
        name for name in names if unbox(invoke("requireNamespace", name, quietly=True)) is not True
    ]


@builtin("is_installed(pkg, ..., version = NULL, compare = NULL)")
def is_installed(packages: Value, _dots: Ignored, version: Value, _compare: Unsupported) -> Value:
    """Whether all these packages can be loaded, in `version` or a later one."""
    if _absent(packages):
        return False
    pairs = zip(as_strings(packages), as_strings(version), strict=False)
    return all(
        unbox(invoke(">=", invoke("packageVersion", name), least)) is True
        for name, least in pairs
        if least
    )


@builtin("check_installed(pkg, reason = NULL, ..., call = caller_env())", visible=False)
def check_installed(packages: Value, reason: str | None, _dots: Ignored, _call: Ignored) -> Value:
    """An error, with `reason`, unless all these packages can be loaded."""
    if absent := [f'"{name}"' for name in _absent(packages)]:
        subject = f"packages {listed(absent)} are" if absent[1:] else f"package {absent[0]} is"
        abort(
            f"The {subject} required{' ' + reason if reason else '.'}",
            classes=("rlib_error_package_not_found",),
        )
    return None


@builtin("is_interactive()")
def is_interactive() -> Value:
    """Whether a person is at the console, unless the option `rlang_interactive` says otherwise."""
    return invoke("getOption", "rlang_interactive", invoke("interactive"))
