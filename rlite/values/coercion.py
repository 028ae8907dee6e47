"""Conversion between R's types, and from R values to the arrays and scalars that Python wants."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from rlite.values.core.attributes import attr, length, names_of, type_of
from rlite.values.core.constructors import box, character, make_list, unbox
from rlite.values.core.digits import number_text, option
from rlite.values.core.objects import Call, Symbol, Value
from rlite.values.core.vectors import (
    MAX_INT,
    NA,
    NA_CPLX,
    NA_INT,
    NA_LGL,
    NA_REAL,
    SCALAR_KINDS,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    List,
    Logical,
    Raw,
    Vector,
    is_na_real,
    na_real_mask,
)
from rlite.values.errors import ENCLOSING_CALL, RError, running_session, warn
from rlite.values.numbers import complex_text, number_texts

_V = TypeVar("_V", bound=Vector)

_DECIMAL = re.compile(
    r"[+-]?(?:(?:\d++\.?\d*+|\.\d+)(?:[eE][+-]?\d+)?|inf|infinity|nan)", re.I | re.A
)
_PLAIN = re.compile(r"[0-9.eE+\- ]*")  # over these characters, Python reads numbers as R does
_HEX = re.compile(r"[+-]?0[xX][0-9a-fA-F]++\.?[0-9a-fA-F]*+(?:[pP][+-]?\d+)?")
_COMPLEX = re.compile(r"(.*[^eEpP](?=[+-]))?+(.+)i")
TRUTH_WORDS = dict.fromkeys(("TRUE", "true", "T", "True"), 1) | dict.fromkeys(
    ("FALSE", "false", "F", "False"), 0
)
_TABULATED_FROM = 500


def parse_number(text: str) -> float | None:
    """The number that R reads in `text` (NA for "NA" and for blanks), or None if there is none."""
    text = text.strip()
    if _DECIMAL.fullmatch(text):
        return float(text)
    if _HEX.fullmatch(text):
        try:
            return float.fromhex(text)
        except OverflowError:
            return -math.inf if text.startswith("-") else math.inf
    return NA_REAL if text in ("NA", "") else None


def parse_complex(text: str) -> complex | None:
    found = _COMPLEX.fullmatch(text.strip())
    real = parse_number((found[1] or "0") if found else text)
    imaginary = parse_number(found[2]) if found else 0.0
    return None if real is None or imaginary is None else complex(real, imaginary)


def _parsed(texts: Array, parse: Callable[[str], Any], kind: type[Atomic]) -> Array:
    items = texts.tolist()
    if (
        kind is Double
        and len(items) > 20
        and None not in items
        and _PLAIN.fullmatch("".join(items))
    ):
        with contextlib.suppress(ValueError):
            return np.fromiter(map(float, items), np.float64, len(items))
    known = {text: kind.na if text is None else parse(text) for text in set(items)}
    if None in known.values():
        warn("NAs introduced by coercion", ENCLOSING_CALL)
        known = {text: kind.na if number is None else number for text, number in known.items()}
    return np.fromiter(map(known.__getitem__, items), kind.dtype, len(items))


def _widened(x: Atomic, kind: type[Atomic]) -> Array:
    data = x.data.astype(kind.dtype)
    if not isinstance(x, Raw) and x.data.size and x.data.item(x.data.argmin()) == x.na:
        data[x.is_na()] = kind.na
    return data


def _to_double(x: Atomic) -> Array:
    if isinstance(x, Character):
        return _parsed(x.data, parse_number, Double)
    if isinstance(x, Complex):
        if (x.data.imag[~x.is_na()] != 0).any():
            warn("imaginary parts discarded in coercion", ENCLOSING_CALL)
        return x.data.real.copy()
    return _widened(x, Double)


def _to_integer(x: Atomic) -> Array:
    if x.rank < Integer.rank:
        return _widened(x, Integer)
    numbers = converted(x, Double).data
    fits = np.abs(numbers) < MAX_INT + 1.0
    if np.count_nonzero(fits) == len(fits):
        return numbers.astype(np.int32)
    if not np.isnan(numbers[~fits]).all():
        warn("NAs introduced by coercion to integer range", ENCLOSING_CALL)
    return np.where(fits, numbers, NA_INT).astype(np.int32)


def _to_logical(x: Atomic) -> Array:
    if isinstance(x, Character):
        return np.array([TRUTH_WORDS.get(text, NA_LGL) for text in x.data.tolist()], np.int8)
    flags = (x.data != 0).view(np.int8)
    if np.count_nonzero(missing := x.is_na()):
        flags[missing] = NA_LGL
    return flags


def _to_complex(x: Atomic) -> Array:
    if isinstance(x, Character):
        return _parsed(x.data, parse_complex, Complex)
    numbers = converted(x, Double).data
    data = numbers.astype(np.complex128)
    data[na_real_mask(numbers)] = NA_CPLX.real
    return data


def _to_raw(x: Atomic) -> Array:
    numbers = converted(x, Integer).data
    outside = (numbers < 0) | (numbers > 255)
    if outside.any():
        warn("out-of-range values treated as 0 in coercion to raw", ENCLOSING_CALL)
    return np.where(outside, 0, numbers).astype(np.uint8)


def _to_character(x: Atomic) -> Array:
    if isinstance(x, Integer) and len(x) > _TABULATED_FROM:
        low, high = int(x.data.min()), int(x.data.max())
        if high - low < len(x) // 2 and low != NA_INT:  # each number is written once
            return character(map(str, range(low, high + 1))).data.take(x.data - np.int32(low))
    items = x.data.tolist()
    texts: list[str | None]
    if isinstance(x, Double):
        texts = number_texts(x.data, 15, None)
    elif isinstance(x, Integer):
        texts = list(map(str, items))
        if NA_INT in items:
            texts = [None if n == NA_INT else text for n, text in zip(items, texts, strict=True)]
    elif isinstance(x, Logical):
        texts = [None if flag == NA_LGL else "TRUE" if flag else "FALSE" for flag in items]
    elif isinstance(x, Complex):
        texts = [None if text == "NA" else text for text in map(complex_text, items)]
    else:
        texts = [f"{byte:02x}" for byte in items]
    return character(texts).data


_CONVERTERS: dict[type[Vector], Callable[[Atomic], Array]] = {
    Double: _to_double,
    Integer: _to_integer,
    Logical: _to_logical,
    Complex: _to_complex,
    Raw: _to_raw,
    Character: _to_character,
}


def call_as_list(call: Call) -> List:
    return make_list([call.fn, *call.args], names=names_of(call))


def list_as_call(items: List, attrs: dict[str, Any] | None = None) -> Call:
    if not len(items):
        raise RError("invalid argument list")
    names = names_of(items)
    tags = None if names is None else [name or None for name in names[1:]]
    call = Call(items.data[0], [unbox(item) for item in items.data[1:]], tags, attrs)
    call.fn_name = (names and names[0]) or None
    return call


def scalar_text(item: float | str) -> str | None:
    """`as.character` of a plain scalar."""
    if type(item) is float:
        return None if is_na_real(item) else number_text(item).replace(".", option("OutDec", "."))
    return str(item).upper() if type(item) is bool else str(item)


def _element_text(item: Value) -> str | None:
    if isinstance(item, float | int | str) and item == item:
        return scalar_text(item)
    item = box(item)
    if isinstance(item, Symbol):
        return item.name
    shows_names = not isinstance(item, Character) and names_of(item) is not None
    if isinstance(item, Atomic) and len(item) == 1 and not shows_names:
        text = converted(item, Character).data[0]
        return "NA" if text is None and not isinstance(item, Character) else text
    return running_session.get().describe(item)


def _list_storage(x: List, kind: type[Vector]) -> Array:
    types = set(map(type, x.data))
    if len(types) == 1 and (own := SCALAR_KINDS.get(types.pop())):
        items = own(np.fromiter(x.data, own.dtype, len(x)))
        if kind is not Character or own is not Double or not items.is_na().any():
            return converted(items, kind).data
    if kind is Character:
        return character([_element_text(item) for item in x.data]).data
    boxed = [box(item) for item in x.data]
    if not all(isinstance(item, Atomic) and len(item) <= 1 for item in boxed):
        raise RError(f"'{x.type_name}' object cannot be coerced to type '{kind.type_name}'")
    return np.array(
        [converted(item if length(item) else NA, kind).data[0] for item in boxed], kind.dtype
    )


def converted(x: Value, kind: type[_V]) -> _V:
    """The rules behind `coerce`."""
    if type(x) is kind or type(x := box(x)) is kind:
        return x  # type: ignore[return-value]
    if x is None:
        return kind.filled(0)
    if issubclass(kind, List):
        if isinstance(x, Vector):
            return kind(list(x.elements()), x.attrs)
        if isinstance(x, Call) and kind.rank == List.rank:
            return converted(call_as_list(x), kind)
        return kind([x])
    if isinstance(x, Atomic):
        return kind(_CONVERTERS[kind](x), x.attrs)
    if isinstance(x, List):
        return kind(_list_storage(x, kind), x.attrs)
    if isinstance(x, Symbol | Call):
        items = call_as_list(x) if isinstance(x, Call) else List([x])
        return kind(_list_storage(items, kind))
    raise RError(f"cannot coerce type '{type_of(x)}' to vector of type '{kind.type_name}'")


def common_kind(values: Iterable[Value]) -> type[Vector] | None:
    """The type that holds all these values; None if all are NULL."""
    kind = None
    for x in values:
        if x is not None:
            own: Any = SCALAR_KINDS.get(type(x)) or (
                x.kind if isinstance(x := box(x), Vector) else List
            )
            if kind is None or own.rank > kind.rank:
                kind = own
    return List if kind is not None and kind.rank == List.rank else kind


def factor_labels(x: Value) -> Character:
    """Each element's level, without attributes."""
    codes = converted(x, Integer).data
    levels = converted(attr(x, "levels"), Character)
    if len(codes) and codes.item(codes.argmax()) > len(levels):
        raise RError("malformed factor")
    return Character(np.array([None, *levels.tolist()], object).take(codes, mode="clip"))


def recycled(data: Array, size: int) -> Array:
    """`data` repeated or cut to `size` elements."""
    if len(data) >= size:
        return data[:size] if len(data) > size else data
    if len(data) == 1:
        return data.repeat(size)
    return data[None].repeat(-(-size // len(data)), 0).ravel()[:size]


def partial_match(text: str, choices: Sequence[str]) -> int | None:
    """The index of the choice that equals `text`, or else of the only one that starts with it."""
    if text in choices:
        return choices.index(text)
    starts = [
        at for at, choice in enumerate(choices) if text and choice and choice.startswith(text)
    ]
    return starts[0] if len(starts) == 1 else None


def match_choice(value: Value, choices: Sequence[str], name: str = "arg") -> str:
    """R's `match.arg` for one choice. NULL, or all the choices, select the first."""
    if type(value) is str and value in choices:
        return value
    if value is None:
        return choices[0]
    if not isinstance(value, str | Character):
        raise RError(f"'{name}' must be NULL or a character vector")
    texts = converted(value, Character).tolist()
    if texts == list(choices):
        return choices[0]
    if len(texts) != 1:
        raise RError(f"'{name}' must be of length 1")
    at = partial_match(texts[0], choices)
    if at is None:
        listed = ", ".join(f"\u201c{choice}\u201d" for choice in choices)
        raise RError(f"'{name}' should be {'one of ' if len(choices) > 1 else ''}{listed}")
    return choices[at]
