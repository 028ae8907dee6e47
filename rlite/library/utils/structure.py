"""`str`: a compact account of any value."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rlite.engine import (
    Dots,
    Ignored,
    builtin,
    current,
    generic,
    invoke,
    labelled,
)
from rlite.engine.core.dispatch import choose
from rlite.library.base.display.cells import cells, format_number, string_cells
from rlite.library.base.display.layout import line_width
from rlite.library.base.display.marks import Marks, with_marks
from rlite.library.base.display.paragraphs import wrapped
from rlite.library.base.display.printer import write_lines
from rlite.library.base.display.widths import cut_to_width, padded, text_width
from rlite.library.utils.capture import captured
from rlite.syntax import Style, deparse_lines
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import counted, write
from rlite.values import (
    MISSING,
    Atomic,
    Call,
    Character,
    Complex,
    Double,
    Environment,
    Expression,
    Function,
    Integer,
    List,
    Pairlist,
    Symbol,
    Value,
    Vector,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    dim_of,
    identical,
    inherits,
    is_factor,
    is_object,
    kept_attrs,
    length,
    match_choice,
    names_of,
    old_class,
    option,
    record,
    row_count,
    with_attrs,
)
from rlite.values.formal import is_formal, stored_slots

generic("str(object, ...)", "Show the structure of a value in a few lines.")

_TYPE_WORDS = {
    "logical": "logi",
    "integer": "int",
    "double": "num",
    "complex": "cplx",
    "character": "chr",
    "raw": "raw",
}
_COUNT_FACTORS = {"integer": 2.5, "logical": 1.5, "complex": 0.75}  # of `vec.len`
_LEVELS_WIDTH = 13
_CUT_NOTE = "| __truncated__"


@dataclass(frozen=True)
class _Settings:
    """The arguments of `str.default`; fields are named after them."""

    max_level: float
    vec_len: float
    digits_d: int
    nchar_max: int
    give_attr: bool
    drop_deparse_attr: bool
    give_head: bool
    give_length: bool
    width: int
    nest_lev: int
    indent_str: str
    comp_str: str
    no_list: bool
    formatNum: Function | None
    list_len: float
    deparse_lines: Value
    fills_line: bool  # no `vec.len` was given, so text takes what room there is
    in_frame: bool  # lengths are left out for columns, but not for their attributes

    def deeper(self, indent: str, **changes: Any) -> _Settings:
        return replace(
            self,
            indent_str=self.indent_str + indent,
            nest_lev=self.nest_lev + 1,
            comp_str="$ ",
            no_list=False,
            fills_line=False,
            **changes,
        )


def _describe_nested(x: Value, settings: _Settings) -> None:
    if is_object(x) and choose("str", old_class(x), current().global_env):
        passed = without_nulls(vars(settings))
        for own in ("fills_line", "in_frame", "comp_str", "no_list"):
            del passed[own]
        if inherits(x, "Date", "POSIXt"):
            passed["vec_len"] = min(settings.vec_len, max((settings.width - 40) // 20, 0))
        invoke("str", labelled(x, "object"), **passed)
    else:
        _describe(box(x), settings)


def _cut(text: str, settings: _Settings) -> str:
    if text_width(text) <= settings.nchar_max:
        return text
    closing = '"' if text.startswith('"') else ""
    return cut_to_width(text, settings.nchar_max - len(_CUT_NOTE) - 1) + closing + _CUT_NOTE


def _class_heading(x: Value) -> str:
    classes = old_class(x)
    if not classes:
        return ""
    return f"Class{'es' if len(classes) > 1 else ''} '" + "', '".join(classes) + "' "


def _extent(x: Vector, settings: _Settings) -> str:
    dim = dim_of(x)
    if dim is not None:
        spans = [f"1:{size}" if size > 1 else "1" if size else "0 " for size in dim]
        return f"{' ' * bool(len(x))}[{', '.join(spans)}{'(1d)' * (len(dim) == 1)}]"
    if not len(x):
        return "(0)" if settings.give_length else ""
    return "" if len(x) == 1 else f" [1:{len(x)}]" if settings.give_length else " "


def _are_short(numbers: Any, digits: int) -> bool:
    """Whether these numbers show in full, so that more of them fit."""
    sizes = [size for size in np.abs(numbers).tolist() if size > 0]
    return all(
        1e-10 < size < 1e10 and abs(size - float(f"{size:.{max(digits, 1)}g}")) <= 9e-16 * size
        for size in sizes
    )


def _shown_count(x: Atomic, heading: str, settings: _Settings) -> int:
    count = min(settings.vec_len, 2**31)
    if isinstance(x, Character) and settings.fills_line:
        room = settings.width - (4 + 3 * settings.nest_lev + len(heading))
        texts = string_cells(x.data[: settings.width].tolist(), quote=True)
        return max(
            1, sum(end < room for end in itertools.accumulate(1 + text_width(t) for t in texts))
        )
    if inherits(x, "difftime", "Date", "POSIXt"):
        return round(count)
    if isinstance(x, Double):
        short = _are_short(x.data[: round(2.5 * count)], settings.digits_d)
        return round((2.5 if short else 1.25) * count)
    return round(count * _COUNT_FACTORS.get(x.type_name, 1))


def _element_texts(x: Atomic, count: int, settings: _Settings) -> list[str]:
    start = x.kind(x.data[:count])
    assert isinstance(start, Atomic)
    if isinstance(x, Character):
        if inherits(x, "ts"):
            return string_cells(start.data.tolist(), na="NA")
        return [_cut(text, settings) for text in string_cells(start.data.tolist(), quote=True)]
    if inherits(x, "Surv"):  # an element is a row
        rows = np.arange(min(count, int(as_number(invoke("length", x))))) + 1
        return as_strings(invoke("format", invoke("[", x, rows)))
    if (
        not is_factor(x)
        and all(choose(name, old_class(x), current().global_env) for name in ("[", "format"))
        and not inherits(x, "difftime", "summaryDefault", "AsIs")
    ):
        return as_strings(invoke("format", start.with_attrs({"class": attr(x, "class")})))
    if settings.formatNum is not None and isinstance(x, Double | Integer | Complex):
        return as_strings(invoke(settings.formatNum, start, digits=settings.digits_d))
    texts = cells(start, settings.digits_d, trim=True, point=".")
    return with_marks(texts, Marks(decimal=option("OutDec", "."), drop_zeros=True), "none")


def _factor_heading(x: Atomic, settings: _Settings) -> str:
    count, ordered = length(attr(x, "levels")), inherits(x, "ordered")
    levels = string_cells(as_strings(attr(x, "levels"))[:_LEVELS_WIDTH], quote=True)
    ends = itertools.accumulate(1 + len(level) for level in levels)
    shown = [_cut(level, settings) for level in levels[: 1 + sum(e <= _LEVELS_WIDTH for e in ends)]]
    listed = ("<" if ordered else ",").join(shown + [".."] * (len(shown) < count))
    extent = _extent(x, settings) if dim_of(x) else ""
    kind = "Ord.factor" if ordered else "Factor"
    return f" {kind}{extent} w/ {counted(count, 'level')}{' ' * bool(count)}{listed}:"


def _describe_atomic(x: Atomic, settings: _Settings) -> set[str]:
    known, classes = {"dim", "class"}, old_class(x)
    if is_factor(x):
        heading = _factor_heading(x, settings)
        known.add("levels")
    elif "ts" in classes and attr(x, "tsp") is not None:
        start, end = (format_number(t, settings.digits_d) for t in as_doubles(attr(x, "tsp"))[:2])
        heading = f" Time-Series{_extent(x, settings)} from {start} to {end}:"
        known.add("tsp")
    else:
        named = " Named" if "names" in attrs_of(x) else ""
        heading = f"{named} {_TYPE_WORDS[x.type_name]}{_extent(x, settings)}"
        heading = f" '{classes[0]}'{heading}" if classes else heading
    count = _shown_count(x, heading, settings)
    body = " ".join(_element_texts(x, count, settings))
    body = (body if isinstance(x, Character) else _cut(body, settings)) + " ..." * (len(x) > count)
    write_lines([f"{heading} {body}" if settings.give_head else body])
    return known


def _describe_list(x: List, settings: _Settings) -> set[str]:
    names, known = names_of(x), {"names"}
    if not len(x):
        if not inherits(x, "data.frame"):
            write_lines([" list()" if names is None else " Named list()"])
        return known
    own_elements = is_object(x) and _hides_elements(x)
    if not settings.no_list:
        hidden = own_elements and len(x) == 1
        kind = "Dotted pair list" if isinstance(x, Pairlist) else "List"
        write_lines([f"{_class_heading(x) + ' hidden list' if hidden else kind} of {len(x)}"])
        known |= {"class"} if hidden else set()
    if not settings.nest_lev >= settings.max_level:
        labels = padded(["NA" if n is None else n for n in names]) if names else [""] * len(x)
        inner = settings.deeper(" ..")
        wrap = own_elements and len(x) > 1
        items = [List([item], kept_attrs(x, "class")) for item in x.data] if wrap else x.data
        for label, item in zip(labels[: int(min(settings.list_len, len(x)))], items, strict=False):
            write(f"{settings.indent_str}{settings.comp_str}{label}:")
            _describe_nested(item, inner)
        if len(x) > settings.list_len:
            write_lines([f"{settings.indent_str} [list output truncated]"])
    return known


def _hides_elements(x: List) -> bool:
    """Whether `[[` gives another object of the same class, and not what the list holds."""
    if choose("[[", old_class(x), current().global_env) is None or inherits(x, "data.frame"):
        return False
    return identical(attr(invoke("[[", x, 1), "class"), attr(x, "class"))


def _cutoff(settings: _Settings) -> int:
    return min(max(settings.width - 10, 20), 500)


def _code_text(x: Value, settings: _Settings) -> str:
    bare = with_attrs(x, None) if settings.drop_deparse_attr or is_object(x) else x
    lines = deparse_lines(
        bare, Style(cutoff=_cutoff(settings), show_attributes=not settings.drop_deparse_attr)
    )
    if isinstance(x, Call) and x.head == "{":
        inner = [re.sub(r"^ +", " ", line) for line in lines[1:-1]]
        lines = [f"{{ {';'.join(inner)} }}"]
    most = (
        max(round(settings.vec_len / 2), 1)
        if settings.deparse_lines is None
        else as_int(settings.deparse_lines)
    )
    return _cut(" ".join(lines[:most]) + " ..." * (len(lines) > most), settings)


def _describe_code(x: Any, settings: _Settings) -> set[str]:
    if isinstance(x, Function):
        header = deparse_lines(invoke("args", x) or x, Style(cutoff=_cutoff(settings)))
        write_lines(["\n".join(header[:-1] or header) + " "])
        return set()
    if isinstance(x, Environment):
        text = f"{x.label} "
    elif isinstance(x, Symbol):
        text = f" symbol {x.name}"
    elif isinstance(x, Expression):
        count = max(round(0.75 * settings.vec_len), 1)
        text = _code_text(Expression(x.data[:count]), settings)
        text = "  " + (f"{text} ..." if len(x) > count else text)
    elif isinstance(x, Call):
        mode = ', mode "(":' if x.head == "(" else ""
        text = f" language{mode} {_code_text(x, settings)}"
    else:
        text = " NULL" if x is None else f"<{x.type_name}> "
    write_lines([_class_heading(x) + text])
    return {"class"}


def _describe_slots(x: Value, settings: _Settings) -> None:
    name, package = old_class(x)[0], as_strings(attr(attr(x, "class"), "package"))[0]
    slots = stored_slots(x)
    write_lines(
        [f"Formal class '{name}' [package \"{package}\"] with {counted(len(slots), 'slot')}"]
    )
    inner = replace(settings, indent_str=settings.indent_str + " ..", comp_str="@ ", no_list=True)
    _describe_list(record(slots), inner)


def _describe(x: Any, settings: _Settings, known: tuple[str, ...] = ()) -> None:
    if is_formal(x) and not isinstance(x, Environment):
        _describe_slots(x, settings)
        return
    if isinstance(x, Atomic):
        shown = _describe_atomic(x, settings)
    elif isinstance(x, List) and not isinstance(x, Expression):
        shown = _describe_list(x, settings)
    else:
        shown = _describe_code(x, settings)
        if is_object(x) and not isinstance(x, Function):
            settings = replace(settings, indent_str=settings.indent_str + " ..")
    if settings.give_attr:
        inner = settings.deeper(" ..", give_length=settings.give_length or settings.in_frame)
        for name, value in attrs_of(x).items():
            if name not in shown and name not in known:
                write(f'{settings.indent_str}- attr(*, "{name}")=')
                _describe_nested(value, inner)


def _fitted(lines: list[str], how: str, width: int) -> list[str]:
    if how == "wrap":
        lines = [part for line in lines for part in wrapped(line, width, 0, 3)]
    cut = [line if len(line) <= width else line[: width - 2] for line in lines]
    return [
        old if new == old else (new[:-1] + '"' if new.count('"') % 2 else new) + ".."
        for old, new in zip(lines, cut, strict=True)
    ]


@builtin(
    'strOptions(strict.width = "no", digits.d = 3L, vec.len = 4L, list.len = 99L, '
    "deparse.lines = NULL, drop.deparse.attr = TRUE, "
    "formatNum = function(x, ...) format(x, trim = TRUE, drop0trailing = TRUE, ...))"
)
def str_options(
    strict: Value,
    digits: Value,
    vec_len: Value,
    list_len: Value,
    lines: Value,
    drop: Value,
    writer: Value,
) -> Value:
    """Defaults for `str`, to be set with `options(str = )`."""
    names = "strict.width digits.d vec.len list.len deparse.lines drop.deparse.attr formatNum"
    values = strict, digits, vec_len, list_len, lines, drop, writer
    return record(dict(zip(names.split(), values, strict=True)))


def _or_option(value: Any, name: str, default: Any) -> Any:
    chosen = option("str")
    if value is not MISSING:
        return value
    return chosen.get(name, default) if isinstance(chosen, List) else default


@builtin(
    "str.default(object, max.level = NA, vec.len = strO$vec.len, digits.d = strO$digits.d, "
    "nchar.max = 128, give.attr = TRUE, drop.deparse.attr = strO$drop.deparse.attr, "
    'give.head = TRUE, give.length = give.head, width = getOption("width"), nest.lev = 0, '
    'indent.str = paste(rep.int(" ", max(0, nest.lev + 1)), collapse = ".."), comp.str = "$ ", '
    "no.list = FALSE, envir = baseenv(), strict.width = strO$strict.width, "
    "formatNum = strO$formatNum, list.len = strO$list.len, deparse.lines = strO$deparse.lines, "
    "...)",
    visible=False,
)
def str_default(
    x: Value,
    max_level: float = np.nan,
    vec_len: Value = MISSING,
    digits: Value = MISSING,
    nchar_max: int = 128,
    give_attr: bool = True,
    drop_attributes: Value = MISSING,
    give_head: bool = True,
    give_length: bool | None = None,
    width: int | None = None,
    nest: int = 0,
    indent: str | None = None,
    marker: str = "$ ",
    no_list: bool = False,
    _envir: Ignored = None,
    strict_width: Value = MISSING,
    writer: Value = MISSING,
    list_len: Value = MISSING,
    lines: Value = MISSING,
    _dots: Ignored = None,
) -> None:
    """Show a value's type, size and first elements, and those of its parts and attributes.

    > str(list(a = 1:3, b = "x"))
    List of 2
     $ a: int [1:3] 1 2 3
     $ b: chr "x"
    """
    settings = _Settings(
        max_level,
        as_number(_or_option(vec_len, "vec.len", 4)),
        int(as_number(_or_option(digits, "digits.d", 3))),
        nchar_max,
        give_attr,
        as_flag(_or_option(drop_attributes, "drop.deparse.attr", True)),
        give_head,
        give_head if give_length is None else give_length,
        width or line_width(),
        nest,
        "..".join(" " * (nest + 1)) if indent is None else indent,
        marker,
        no_list,
        _or_option(writer, "formatNum", None),
        as_number(_or_option(list_len, "list.len", 99)),
        _or_option(lines, "deparse.lines", None),
        vec_len is MISSING,
        inherits(x, "data.frame"),
    )
    known = ("class", "row.names") if inherits(x, "data.frame") else ()
    how = match_choice(_or_option(strict_width, "strict.width", "no"), ("no", "cut", "wrap"))
    if how == "no":
        _describe(box(x), settings, known)
    else:
        text = captured(lambda: _describe(box(x), settings, known))
        write_lines(_fitted(text.splitlines(), how, settings.width))


@builtin("str.data.frame(object, ...)", visible=False)
def str_data_frame(x: List, dots: Dots) -> None:
    """Show a data frame's size, and each column's type and first values."""
    others = [name for name in old_class(x) if name != "data.frame"]
    quoted = ", ".join(as_strings(invoke("sQuote", character(others))))
    size = f"{row_count(x)} obs. of  {counted(len(x), 'variable')}{':' if len(x) else ''}"
    write_lines([f"{f'Classes {quoted} and ' if others else ''}'data.frame':\t{size}"])
    defaults = {"give_length": False} if "give.length" not in dots.names else {}
    if "no.list" not in dots.names:
        defaults["no_list"] = True
    invoke("str.default", x, dots, **defaults)


@builtin("str.Date(object, ...)", visible=False)
def str_date(x: Value, dots: Dots) -> None:
    """Show the class of dates or times, and the first few as text."""
    count, name = int(as_number(invoke("length", x))), old_class(x)[0]
    if not count:
        invoke("str.default", x, dots)
        return
    start = invoke("format", invoke("[", x, np.arange(1, min(count, 1000) + 1)))
    extent = f"[1:{count}]" if as_flag(dots.get("give.length", True)) else ""
    write(f" {name}{extent}, format: ")
    kept = [at for at, tag in enumerate(dots.names) if tag not in ("give.length", "give.head")]
    passed = Dots([dots.values[at] for at in kept], tuple(dots.names[at] for at in kept))
    invoke("str", character(as_strings(start)), passed, give_head=False)


@builtin("str.POSIXt(object, ...)", visible=False)
def str_time(x: Value, dots: Dots) -> None:
    """Show the class of date-times, and the first few as text."""
    str_date(x, dots)
