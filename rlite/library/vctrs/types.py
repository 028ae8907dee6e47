"""Prototypes: the type that several vectors have in common, and casting to a type."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.base.dates.clock import zone_of
from rlite.library.base.dates.durations import in_units, units_of
from rlite.library.vctrs.errors import labels_for, ticked, vctrs_error
from rlite.library.vctrs.frames import TIBBLE, columns_of, frame_of
from rlite.library.vctrs.slices import checked_vector, filled, is_list, size, take
from rlite.values import (
    MAX_INT,
    NA_INT,
    NA_LGL,
    Array,
    Character,
    Complex,
    Double,
    Integer,
    List,
    Logical,
    RError,
    Value,
    attr,
    attrs_of,
    box,
    character,
    class_of,
    coerce,
    dim_of,
    factor_labels,
    inherits,
    is_data_frame,
    kept_attrs,
    levels_of,
    make_factor,
    old_class,
    other_attrs,
    shape_attrs,
    type_of,
    with_attr,
    with_class,
)
from rlite.values.grouping import match_positions, recoded

_NOWHERE = np.empty(0, np.intp)
_NUMBERS = ("logical", "integer", "double", "complex")
_TEXTS = ("character", "factor", "ordered", "glue")
_KNOWN = ("data.frame", "ordered", "factor", "Date", "POSIXct", "difftime", "glue")
_ABBREVIATIONS = {
    "logical": "lgl", "integer": "int", "double": "dbl", "character": "chr", "complex": "cpl",
    "factor": "fct", "ordered": "ord", "Date": "date", "POSIXct": "dttm", "difftime": "drtn",
    "data.frame": "df",
}  # fmt: skip


def is_unspecified(x: Value) -> bool:
    """Whether it is only logical NAs, which fit any type."""
    if type(x) is not Logical or other_attrs(x, "names") or not len(x):
        return False
    return x.data[0] == NA_LGL and bool((x.data == NA_LGL).all())


def family(x: Any) -> str:
    """The class or the type that decides what a boxed vector combines with."""
    classes = [name for name in old_class(x) if name != "AsIs"] if x.attrs else ()
    if not classes or "tsp" in x.attrs:
        return x.type_name
    if is_list(x):
        return "list"
    return next((name for name in _KNOWN if name in classes), classes[0])


def ptype(x: Any) -> Any:
    """A vector of its type without observations."""
    if x is None:
        return None
    x = checked_vector(x)
    if not x.attrs:
        return x.filled(0)
    empty = take(x, _NOWHERE)
    return empty if is_data_frame(x) else with_attr(empty, "names", None)


def type_name(x: Any) -> str:
    x = box(x)
    if x is None:
        return "NULL"
    name = family(x) if hasattr(x, "filled") else class_of(x)[0]
    if name in ("factor", "ordered"):
        levels = levels_of(x)
        return f"{name}<{f'{zlib.crc32(repr(levels).encode()):08x}'[:5] if levels else ''}>"
    if name == "POSIXct":
        return f"datetime<{zone_of(x) or 'local'}>"
    if name == "difftime":
        return "time" if inherits(x, "hms") else f"duration<{units_of(x)}>"
    if name == "data.frame":
        return class_of(x)[0]
    dim = dim_of(x)
    shape = "" if dim is None else f"[{','.join(['', *map(str, dim[1:])]) or '1d'}]"
    return ("date" if name == "Date" else name) + shape


def type_abbreviation(x: Any) -> str:
    x = box(x)
    if inherits(x, "hms", "tbl_df"):
        return "time" if inherits(x, "hms") else "tibble"
    name = family(x) if hasattr(x, "filled") else type_of(x)
    return _ABBREVIATIONS.get(name, name)


def incompatible(x: Any, y: Any, x_arg: str, y_arg: str) -> RError:
    message = f"Can't combine {ticked(x_arg)}<{type_name(x)}> and {ticked(y_arg)}<{type_name(y)}>."
    return vctrs_error(message, "ptype2", "incompatible_type", "incompatible")


def _member(arg: str, name: str) -> str:
    return f"{arg}${name}" if arg else name


def _common_frame(frames: list[Any], args: list[str]) -> List:
    found: dict[str, tuple[list[Any], list[str]]] = {}
    for frame, arg in zip(frames, args, strict=True):
        for name, column in columns_of(frame).items():
            columns, labels = found.setdefault(name, ([], []))
            columns.append(column)
            labels.append(_member(arg, name))
    types = {name: common_type(*parts) for name, parts in found.items()}
    return frame_of(types, 0, common_frame_class(frames))


def common_frame_class(frames: Sequence[List]) -> List:
    """An empty frame with the class that these have in common."""
    classes = old_class(frames[0])
    if any(old_class(frame) != classes for frame in frames) or "groups" in attrs_of(frames[0]):
        tibbles = any(inherits(frame, "tbl_df") for frame in frames)
        classes = list(TIBBLE) if tibbles else ["data.frame"]
    return with_class(List([]), *classes)


def _common_of_two(x: Any, y: Any) -> Any:
    """None if they have no common type."""
    left, right = family(x), family(y)
    if (dim_of(x) or (0,))[1:] != (dim_of(y) or (0,))[1:]:
        return None
    if left in _NUMBERS and right in _NUMBERS:
        return x if x.rank >= y.rank else y
    if left in _TEXTS and right in _TEXTS:
        if left == right == "factor":
            return make_factor([], list(dict.fromkeys(levels_of(x) + levels_of(y))))
        if left == right:
            return x if levels_of(x) == levels_of(y) else None
        if {left, right} == {"factor", "ordered"}:
            return None
        return x if left == "glue" else y if right == "glue" else Character.filled(0)
    if {left, right} == {"Date", "POSIXct"}:
        return x if left == "POSIXct" else y
    if left != right:
        return None
    if left == "POSIXct":
        return x if zone_of(x) else y
    if left == "difftime" and (units_of(x) != units_of(y) or old_class(x) != old_class(y)):
        return Double(np.empty(0), {"class": character(["difftime"]), "units": box("secs")})
    if left == "list" and old_class(x) != old_class(y):
        return List([])
    return x if x.rank >= y.rank else y


def common_type(values: Sequence[Any], args: Sequence[str | None] | None = None) -> Any:
    """The prototype that all can be cast to; None if all are NULL."""
    common: Any = None
    source, unspecified = 0, None
    for at, value in enumerate(values):
        if value is None:
            continue
        x = checked_vector(value, "x")
        if type(x) is type(common) and x.attrs is common.attrs and not is_data_frame(x):
            continue
        if is_unspecified(x):
            unspecified = x
        elif common is None:
            common, source = x, at
        else:
            merged = _common_of_two(common, x)
            if merged is None:
                labels = labels_for(args, len(values))
                raise incompatible(common, x, labels[source], labels[at])
            common, source = merged, at if merged is x else source
    if common is None:
        return ptype(unspecified)
    if is_data_frame(common):
        labels = labels_for(args, len(values))
        places = [at for at, value in enumerate(values) if is_data_frame(value)]
        return _common_frame([values[at] for at in places], [labels[at] for at in places])
    if common.attrs and family(common) == common.type_name and old_class(common) in ([], ["ts"]):
        return ptype(common.with_attrs(kept_attrs(common, "dim", "dimnames")))
    if family(common) in ("Date", "POSIXct", "difftime"):
        common = coerce(common, Double)
    return ptype(common)


def _refuse_loss(lost: Array, x: Any, to: Any, arg: str, to_arg: str, loss: str) -> None:
    if lost.any():
        places = ", ".join(map(str, (np.flatnonzero(lost)[:20] + 1).tolist()))
        message = (
            f"Can't convert from {ticked(arg)}<{type_name(x)}> to {ticked(to_arg)}"
            f"<{type_name(to)}> due to loss of {loss}.\n• Locations: {places}"
        )
        raise vctrs_error(message, "cast_lossy", "cast", "incompatible_type", "incompatible")


def _cast_frame(x: List, to: List, arg: str, to_arg: str) -> List:
    given, wanted, rows = columns_of(x), columns_of(to), size(x)
    if any(name not in wanted for name in given):
        _refuse_loss(np.ones(1, bool), x, to, arg, to_arg, "precision")
    columns = {
        name: cast(given[name], kind, _member(arg, name), _member(to_arg, name))
        if name in given
        else filled(kind, rows)
        for name, kind in wanted.items()
    }
    labels = attr(x, "row.names")
    return frame_of(columns, labels if isinstance(labels, Character) else rows, to)


def _cast_number(x: Any, to: Any, arg: str, to_arg: str) -> Any:
    if to.rank < x.rank:
        known = ~x.is_na()
        if isinstance(to, Logical):
            lost = known & (x.data != 0) & (x.data != 1)
        else:
            lost = known & ((x.data != np.trunc(x.data)) | (np.abs(x.data) > MAX_INT))
        _refuse_loss(lost, x, to, arg, to_arg, "precision")
    return coerce(x, type(to))


def _cast_to_factor(x: Any, to: Any, arg: str, to_arg: str) -> Any:
    levels = attr(to, "levels")
    if isinstance(x, Character):
        if not len(levels):
            return invoke("factor", x, invoke("unique", x), ordered=inherits(to, "ordered"))
        codes = match_positions(x.with_attrs(None), levels) + 1
    elif not len(levels):
        return x
    elif levels_of(x) == levels_of(to):
        codes = x.data
    else:
        codes = recoded(x.data, match_positions(attr(x, "levels"), levels) + 1)
    _refuse_loss((codes == 0) & ~x.is_na(), x, to, arg, to_arg, "generality")
    return _typed_as(Integer(np.where(codes == 0, np.int32(NA_INT), codes)), x, to)


def _typed_as(data: Any, x: Any, to: Any) -> Any:
    kind = other_attrs(to, "names", "dim", "dimnames") or {}
    return data.with_attrs({**(shape_attrs(x) or {}), **kind})


def _converted(x: Any, to: Any, arg: str, to_arg: str) -> Any:
    """None if there is no way from the one type to the other."""
    have, want = family(x), family(to)
    if have in _NUMBERS and want in _NUMBERS:
        if isinstance(x, Complex) and want != "complex":
            return None
        return _cast_number(x, to, arg, to_arg)
    if have in _TEXTS and want in _TEXTS:
        if want in ("factor", "ordered"):
            return _cast_to_factor(x, to, arg, to_arg)
        return _typed_as(x if isinstance(x, Character) else factor_labels(x), x, to)
    if (have, want) == ("Date", "POSIXct"):
        return _typed_as(box(invoke("as.POSIXct", invoke("format", x), tz=zone_of(to))), x, to)
    if (have, want) == ("POSIXct", "Date"):
        days = box(invoke("as.Date", x, tz=zone_of(x)))
        lost = ~x.is_na() & (_converted(days, x, "", "").data != x.data)
        _refuse_loss(lost, x, to, arg, to_arg, "precision")
        return days
    if have != want:
        return None
    if have == "data.frame":
        return _cast_frame(x, to, arg, to_arg)
    if have == "difftime" and units_of(x) != units_of(to):
        x = box(in_units(x, units_of(to)))
    if have in ("Date", "POSIXct", "difftime", "list"):
        return _typed_as(coerce(x, type(to)), x, to)
    return coerce(x, type(to)) if to.rank > x.rank else x


def cast(x: Any, to: Any, arg: str = "", to_arg: str = "") -> Any:
    """`x` in the type of `to`. Losing anything is an error."""
    if x is None or to is None:
        return box(x)
    x, to = checked_vector(x, arg), checked_vector(to, to_arg)
    if type(x) is type(to) and x.attrs is to.attrs and not is_data_frame(x):
        return x
    if is_unspecified(x) and not (type(to) is Logical and not to.attrs):
        absent = filled(ptype(to), len(x))
        return absent if is_data_frame(to) else with_attr(absent, "names", attr(x, "names"))
    converted = _converted(x, to, arg, to_arg)
    if converted is None:
        target = f"match type of `{to_arg}` " if to_arg else ""
        message = f"Can't convert {ticked(arg)}<{type_name(x)}> to {target}<{type_name(to)}>."
        raise vctrs_error(message, "cast", "incompatible_type", "incompatible")
    return converted


def cast_common(values: Sequence[Any], args: Sequence[str | None] | None = None) -> list[Any]:
    common = common_type(values, args)
    return [cast(value, common) for value in values]
