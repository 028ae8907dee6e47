"""Lists whose elements all have one type."""

from __future__ import annotations

from typing import Any

from rlite.engine import Dots, Ignored, Invisible, LazyDots, builtin, invoke
from rlite.library.vctrs.frames import columns_of
from rlite.library.vctrs.types import cast, common_type, ptype, type_abbreviation, type_name
from rlite.toolkit.wording import tag_names, write
from rlite.values import (
    List,
    RError,
    Value,
    attr,
    box,
    character,
    inherits,
    is_data_frame,
    kept_attrs,
    make_list,
)

_CLASSES = ("vctrs_list_of", "vctrs_vctr", "list")


def list_of(items: list[Any], kind: Any, names: Any = None) -> List:
    return make_list(items, {"ptype": kind, "class": character(_CLASSES)}, names=names)


@builtin("list_of(..., .ptype = NULL)")
def list_of_(dots: Dots, to: Value) -> Value:
    """A list whose elements are cast to their common type, or to that of `.ptype`."""
    kind = common_type(dots.values) if to is None else ptype(to)
    if kind is None:
        raise RError("Can't find common type for elements of `x`.")
    return list_of([cast(each, kind) for each in dots], kind, tag_names(dots.names))


@builtin("is_list_of(x)")
def is_list_of(x: Value) -> bool:
    """Whether it is a `list_of`."""
    return inherits(x, _CLASSES[0])


def _enclosed(name: str, parts: list[str]) -> str:
    if len(parts) < 2 and "\n" not in "".join(parts):
        return f"{name}<{''.join(parts)}>"
    return f"{name}<\n  " + "\n".join(parts).replace("\n", "\n  ") + "\n>"


def full_type(x: Any) -> str:
    """The name of its type, with those of a frame's columns or a list's elements."""
    if is_list_of(x):
        return _enclosed("list_of", [full_type(attr(x, "ptype"))])
    if not is_data_frame(x):
        return type_name(x)
    columns = columns_of(x)
    width, gap = max(map(len, columns), default=0), " " * (len(columns) > 1)
    return _enclosed(type_name(x), [f"{n:{width}}:{gap}{full_type(c)}" for n, c in columns.items()])


@builtin("as.list.vctrs_list_of(x, ...)")
def as_list(x: List, _dots: Ignored) -> Value:
    """A plain list."""
    return x.with_attrs(kept_attrs(x, "names"))


@builtin("print.vctrs_list_of(x, ...)")
def print_list_of(x: List, dots: LazyDots) -> Invisible:
    """Show the type and the elements."""
    write(f"<{full_type(x)}[{len(x)}]>\n")
    if len(x):
        invoke("print", as_list(x, None), dots)
    return Invisible(x)


@builtin("`[.vctrs_list_of`(x, i, ...)")
def subset(x: List, index: Value = True, _dots: Ignored = None) -> Value:
    """Some of the elements, as a `list_of`."""
    chosen = box(invoke("[", as_list(x, None), index))
    return list_of(chosen.data, attr(x, "ptype"), attr(chosen, "names"))


@builtin('str.vctrs_list_of(object, ..., indent.str = "", nest.lev = 0)')
def structure(x: List, dots: LazyDots, indent: str, level: int) -> Invisible:
    """Show the elements' type, and the structure of each."""
    kind = attr(x, "ptype")
    label = f"tibble[,{len(kind)}]" if inherits(kind, "tbl_df") else type_abbreviation(kind)
    write(f"{' ' * (level > 0)}list<{label}> [1:{len(x)}] \n")
    options = {"no_list": True, "indent_str": indent, "nest_lev": level}
    invoke("str", as_list(x, None), dots, **options)
    invoke("str", make_list([kind], names=["ptype"]), dots, comp_str="@ ", **options)
    return Invisible(None)
