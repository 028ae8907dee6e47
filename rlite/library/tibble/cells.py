"""How a tibble shows the values of one column, and the short name of their type."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Ignored, builtin, invoke
from rlite.library.base.display.widths import widest
from rlite.library.tibble.numbers import number_forms, style_name, styled_texts
from rlite.library.vctrs.slices import is_list, is_vector
from rlite.values import (
    Character,
    Double,
    Integer,
    Value,
    as_doubles,
    as_int,
    as_string,
    as_strings,
    attr,
    box,
    character,
    class_of,
    dim_of,
    inherits,
    is_data_frame,
    is_factor,
    is_object,
    names_of,
    old_class,
    option,
    row_count,
    type_of,
    with_class,
)

_SHORT_NAMES = {
    "double": "dbl", "integer": "int", "logical": "lgl", "character": "chr", "complex": "cpl",
    "factor": "fct", "ordered": "ord", "Date": "date", "POSIXct": "dttm", "POSIXlt": "dttm",
    "difftime": "drtn", "tbl_df": "tibble", "data.frame": "df", "closure": "fn", "builtin": "fn",
    "special": "fn", "symbol": "sym", "environment": "env", "hms": "time",
}  # fmt: skip
_LONGEST_CLASS = 8
TIMES = "\u00d7"


class Cells(NamedTuple):
    forms: list[list[str]]  # the best first, then narrower ones
    right: bool = False
    narrowest: int | None = None  # how far the texts may be cut

    @property
    def width(self) -> int:
        return widest(self.forms[0])

    @property
    def least(self) -> int:
        return min(widest(self.forms[-1]), self.narrowest or self.width)

    def within(self, width: int) -> list[str]:
        return next((form for form in self.forms if widest(form) <= width), self.forms[-1])


def _without_as_is(x: Any) -> Any:
    return with_class(x, *rest) if (rest := old_class(x)[1:]) else invoke("unclass", x)


def type_name(x: Any) -> str:
    x, classes = box(x), old_class(x)
    if not classes:
        kind = type_of(x)
        return (
            "named list"
            if kind == "list" and names_of(x) is not None
            else _SHORT_NAMES.get(kind, kind)
        )
    if classes[0] == "AsIs":
        return f"I<{type_name(_without_as_is(x))}>"
    if classes[0] == "vctrs_list_of":
        return f"list<{column_type(attr(x, 'ptype'))}>"
    if classes[0] == "pillar_num":
        return style_name(x)
    if classes[0] in _SHORT_NAMES:
        return _SHORT_NAMES[classes[0]]
    if is_vector(x) and len(classes[0]) > _LONGEST_CLASS:
        return as_string(invoke("abbreviate", classes[0], _LONGEST_CLASS))
    return classes[0]


def column_type(x: Any) -> str:
    """The type with the shape of a row, such as `int[,2]`."""
    if is_data_frame(x):
        return f"{type_name(x)}[,{len(x)}]"
    dim = dim_of(x)
    shape = "" if dim is None else f"[{','.join(['', *map(str, dim[1:])]) or '1d'}]"
    return type_name(x) + shape


def extent(x: Any) -> str:
    dim = (row_count(x), len(x)) if is_data_frame(x) else dim_of(x) or (row_count(x),)
    return "[" + f" {TIMES} ".join(f"{size:,}" for size in dim) + "]"


def item_summary(item: Any) -> str:
    return f"{type_name(item)} {extent(item)}" if is_vector(item) else type_name(item)


def _own_summary(item: Any) -> str:
    return as_strings(invoke("tibble::obj_sum", item))[0] if is_object(item) else item_summary(item)


def quoted(labels: list[Any]) -> list[str]:
    return as_strings(invoke("encodeString", character(labels), quote='"'))


def _texts(x: Any) -> list[str]:
    labels = as_strings(x)
    pairs = list(zip(labels, quoted(labels), strict=True))
    has_escapes = any(text is not None and shown[1:-1] != text for text, shown in pairs)
    is_unclear = has_escapes or any(
        text == "" or (text and text != text.strip()) for text in labels
    )
    is_wide = any(text is not None and len(shown) > len("<NA>") for text, shown in pairs)
    na = " <NA>" if is_unclear and is_wide else "<NA>"
    return [na if text is None else shown if is_unclear else text for text, shown in pairs]


def _formatted(x: Any, *args: Any, **more: Any) -> list[str]:
    return [
        "NA" if text is None else text for text in as_strings(invoke("format", x, *args, **more))
    ]


def _clock_times(x: Any) -> list[str]:
    """Hours or seconds are left out where all are zero."""
    seconds = as_doubles(x)
    known, texts = seconds[~np.isnan(seconds)], _formatted(x)
    if len(known) and (np.abs(known) < 3600).all() and known.any():
        texts = [text.replace("00:", "", 1).replace(":", "'") + '"' for text in texts]
    elif not (known % 60).any():
        texts = [text[:-3] for text in texts]
    width = max(map(len, texts), default=0)
    whole = max((len(text.partition(".")[0].rstrip('"')) for text in texts), default=0)
    blank = "NA".rjust(whole).ljust(width)
    return [blank if value != value else text for text, value in zip(texts, seconds, strict=True)]


def _list_cells(x: Any) -> Cells:
    if inherits(x, "vctrs_list_of"):
        return Cells([[extent(item) for item in x.data]], right=True)
    full = [f"<{_own_summary(item)}>" for item in x.data]
    return Cells([full, [f"<{type_name(item)}>" for item in x.data]])


def cells_of(x: Any) -> Cells:
    if class_of(x)[0] == "AsIs":
        x = box(_without_as_is(x))
    if isinstance(x, Character) or is_factor(x):
        return Cells([_texts(x)], narrowest=as_int(option("pillar.min_chars", 3)))
    if is_list(x):
        return _list_cells(x)
    if not is_object(x):
        if isinstance(x, Double):
            return Cells(number_forms(x.data.tolist()), right=True)
        if isinstance(x, Integer):
            forms = number_forms(as_doubles(x).tolist())
            return Cells(
                [["NA" if text is None else text for text in as_strings(x)], *forms[1:]], right=True
            )
        return Cells([_formatted(x, trim=x.type_name == "logical")])
    if inherits(x, "pillar_num"):
        return Cells([styled_texts(x)], right=True)
    if inherits(x, "hms"):
        return Cells([_clock_times(x)])
    if inherits(x, "POSIXt"):
        return Cells([_formatted(x, "%Y-%m-%d %H:%M:%S")])
    return Cells([_formatted(x)])


@builtin("type_sum(x)", dispatch=True)
def type_sum(x: Value) -> str:
    """The short name of the type of `x`, as it heads a column."""
    return type_name(x)


@builtin("size_sum(x)", dispatch=True)
def size_sum(x: Value) -> str:
    """The size of `x` in brackets."""
    return extent(x) if is_vector(x) else ""


@builtin("obj_sum(x, ...)", dispatch=True)
def obj_sum(x: Value, _dots: Ignored) -> str:
    """The type and size of `x`, as a list column shows them."""
    return item_summary(x)
