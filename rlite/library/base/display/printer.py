"""`print`, and how it shows a value that has no method of its own."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    LazyDots,
    apply_function,
    builtin,
    current,
    generic,
    invoke,
    labelled,
)
from rlite.library.base.display.cells import cells, digits_or_default, format_number, string_cells
from rlite.library.base.display.layout import line_width, named_lines, table_lines, vector_lines
from rlite.library.base.display.widths import widest
from rlite.syntax import deparse_lines, quote_name
from rlite.syntax.sources import source_lines
from rlite.toolkit.wording import counted
from rlite.values import (
    Atomic,
    Call,
    Character,
    Closure,
    Double,
    Environment,
    Expression,
    Function,
    List,
    Pairlist,
    Raw,
    RError,
    Symbol,
    Value,
    Vector,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    dim_of,
    dimnames_of,
    is_character,
    is_data_frame,
    is_factor,
    is_object,
    kept_attrs,
    names_of,
    old_class,
    option,
    type_of,
    with_attrs,
)
from rlite.values.formal import Instance, is_formal

generic("print(x, ...)", "Show a value, in the way that suits its class, and return it invisibly.")

_UNSHOWN_ATTRIBUTES = frozenset({"names", "dim", "dimnames", "comment", "srcref", "srcfile"})
_LONGEST_CELL = 100


def write_lines(lines: Iterable[str]) -> None:
    current().write("\n".join([*lines, ""]))


def print_value(x: Value, /, *args: Any, **named: Any) -> None:
    """Call `print`, with dispatch."""
    invoke("print", labelled(x, "x"), *args, **named)


def print_limit(limit: float | None = None) -> int:
    """How many entries may be printed."""
    limit = option("max.print", 99999) if limit is None else limit
    if not limit >= 0:
        raise RError("invalid 'max' argument")
    return int(min(limit, 2**31 - 2))


def omitted_line(what: str) -> str:
    return f" [ reached 'max' / getOption(\"max.print\") -- omitted {what} ]"


def _labels(names: Value, na: str | None = None) -> list[str] | None:
    return None if names is None else string_cells(as_strings(names), na=na)


def _type_label(x: Vector) -> str:
    return "numeric" if isinstance(x, Double) else x.type_name


@dataclass
class Printer:
    """One call of `print.default`. `passed` are its arguments, which nested objects get too."""

    digits: int = field(default_factory=lambda: digits_or_default(None))
    quote: bool = True
    na: str | None = None
    gap: int = 1
    right: bool = False
    limit: int = field(default_factory=print_limit)
    width: int = field(default_factory=line_width)
    passed: list[tuple[str | None, Any]] = field(default_factory=list)
    use_source: bool = True

    def show(self, x: Value, tag: str = "") -> None:
        if isinstance(x, float) or type(x) is int:
            text = (
                format_number(x, self.digits, "NA" if self.na is None else self.na)
                if isinstance(x, float)
                else x
            )
            current().write(f"[1]{' ' * self.gap}{text}\n")
            return
        x = box(x)
        if isinstance(x, Expression):
            write_lines(deparse_lines(x.with_attrs(kept_attrs(x, "names"))))
        elif isinstance(x, Vector) and len(dim_of(x) or ()) > 1:
            write_lines(self._array_lines(x))
        elif isinstance(x, Atomic):
            write_lines(self._vector_lines(x))
        elif isinstance(x, List):
            self._show_list(x, tag)
        else:
            write_lines(_code_lines(x, self.use_source))
        if attrs_of(x):
            self._show_attributes(x, tag)

    def _show_nested(self, x: Value, tag: str) -> None:
        write_lines([tag])
        if is_formal(x):
            invoke("show", x)
        elif is_object(x):
            args = [labelled(x, "x"), *(value for _, value in self.passed)]
            apply_function("print", args, [None, *(name for name, _ in self.passed)])
        else:
            self.show(x, tag)

    def _show_list(self, x: List, tag: str) -> None:
        names = names_of(x)
        if not len(x):
            write_lines(["list()" if names is None else "named list()"])
        shown = self._shown_count(x)
        for at, item in enumerate(x.data[:shown]):
            name = names[at] if names else ""
            tagged = quote_name(name or "").replace("\\`", "`")  # inner backticks are left bare
            step = "$<NA>" if name is None else f"${tagged}" if name else f"[[{at + 1}]]"
            self._show_nested(item, tag + step)
            write_lines([""])
        if shown < len(x):
            write_lines([omitted_line(f"{len(x) - shown} entries")])

    def _show_attributes(self, x: Value, tag: str) -> None:
        tag = tag if tag.endswith(")") else ""
        own = ("levels", "class") if is_factor(x) else ("row.names",) if is_data_frame(x) else ()
        for name, value in attrs_of(x).items():
            if name not in _UNSHOWN_ATTRIBUTES and name not in own:
                self._show_nested(value, f'{tag}attr(,"{name}")')

    def _shown_count(self, x: Vector) -> int:
        return len(x) if len(x) <= self.limit + 1 else self.limit

    def _cells(self, x: Vector) -> list[str]:
        if isinstance(x, Atomic):
            return cells(x, self.digits, quote=self.quote, na=self.na)
        return string_cells([self._summary_cell(box(item)) for item in x.data])

    def _summary_cell(self, item: Any) -> str:
        """An element of a matrix of lists."""
        if is_object(item):
            shown = as_strings(invoke("format", labelled(item, "x")))
            text = shown[0] if len(shown) == 1 else f"{old_class(item)[0]},{len(item)}"
        elif isinstance(item, Character) and len(item) == 1:
            text = item.data[0] or ("NA" if item.data[0] is None else "")
            text = f'"{text}"' if self.quote else text
        elif isinstance(item, Atomic) and len(item) == 1 and not isinstance(item, Raw):
            text = cells(item, self.digits, na=self.na)[0]
        elif isinstance(item, Vector) and not isinstance(item, Expression):
            text = f"{'list' if isinstance(item, Pairlist) else _type_label(item)},{len(item)}"
        else:
            text = "NULL" if item is None else "expression" if isinstance(item, Call) else "?"
        too_long = text is not None and len(text) >= _LONGEST_CELL
        return f"{text[: _LONGEST_CELL - 1]} [truncated]" if too_long else text

    def _is_right(self, x: Vector) -> bool:
        return self.right or not isinstance(x, Character | List)

    def _vector_lines(self, x: Atomic) -> list[str]:
        names = names_of(x)
        if not len(x):
            return [f"{'' if names is None else 'named '}{_type_label(x)}(0)"]
        shown = self._shown_count(x)
        texts = self._cells(x.kind(x.data[:shown]))
        lines = (names_of(attr(x, "dimnames")) or []) if names else []
        if names:
            lines += named_lines(
                texts, string_cells(names[:shown], na=self.na), self.width, self.gap
            )
        elif shown:
            lines += vector_lines(texts, self.width, self.gap, self._is_right(x))
        return lines if shown == len(x) else [*lines, omitted_line(f"{len(x) - shown} entries")]

    def _slice_lines(self, x: Vector, start: int, rows: int, columns: int) -> list[str]:
        """The first rows and columns of the matrix that starts at this element."""
        height = (dim_of(x) or (0,))[0]
        row_names, column_names = (_labels(names, self.na) for names in dimnames_of(x)[:2])
        starts = [start + column * height for column in range(columns)]
        texts = [self._cells(x.kind(x.data[at : at + height])) for at in starts]
        if column_names is None and self.right and isinstance(x, Character):
            # The numbers of text columns stay on the left.
            column_names = [f"[,{at}]".ljust(widest(each)) for at, each in enumerate(texts, 1)]
        return table_lines(
            texts,
            row_names,
            column_names and column_names[:columns],
            right=self._is_right(x),
            titles=_labels(attr(attr(x, "dimnames"), "names"), "NA") or (None, None),
            rows=height,
            shown_rows=rows,
            width=self.width,
            gap=self.gap,
        )

    def _array_lines(self, x: Vector) -> list[str]:
        rows, columns, *outer = dim = dim_of(x) or ()
        if not outer and not rows and not columns:
            return ["<0 x 0 matrix>"]
        if 0 in outer:
            heading = f"<{' x '.join(map(str, dim))} array of {x.type_name}>"
            return [heading, *self._empty_slice_lines(x, rows, columns), ""]
        shown_columns = min(columns, self.limit) if rows else columns
        allowed = (
            max(self.limit // columns, 1) if columns else rows * math.prod(outer)
        )  # rows, over all slices
        slices = math.prod(outer)
        shown_slices = min(slices, -(-allowed // rows)) if outer and rows else slices
        lines, shown_rows = [], rows
        for at in range(shown_slices):
            shown_rows = min(rows, allowed - at * rows)
            body = self._slice_lines(x, at * rows * columns, shown_rows, shown_columns)
            lines += [_slice_heading(x, at, outer), "", *body, ""] if outer else body
        counts = {"slice": slices - shown_slices, "row": rows - shown_rows}
        if not outer:
            counts["column"] = columns - shown_columns
        left = [counted(count, noun) for noun, count in counts.items() if count]
        if left:
            lines.append(f"{omitted_line(left[0])} " if outer else omitted_line(" and ".join(left)))
        return lines

    def _empty_slice_lines(self, x: Vector, rows: int, columns: int) -> list[str]:
        row_names, column_names = map(_labels, dimnames_of(x)[:2])
        titles = _labels(attr(attr(x, "dimnames"), "names"), "NA") or (None, None)
        blank = [[""] * rows] * columns
        head, *body = table_lines(blank, row_names, column_names, titles=titles, rows=rows)
        return [head, *map(str.rstrip, body)]


def _slice_heading(x: Vector, at: int, outer: list[int]) -> str:
    titles = names_of(attr(x, "dimnames"))
    parts = []
    for axis, index in enumerate(np.unravel_index(at, outer, order="F"), 2):
        names = dimnames_of(x)[axis]
        label = str(index + 1) if names is None else as_string(names.element(int(index)))
        parts.append(f"{titles[axis]} = {label}" if titles and names is not None else label)
    return ", , " + ", ".join(parts)


def _code_lines(x: Any, use_source: bool) -> list[str]:
    if isinstance(x, Environment):
        return [x.label]
    if isinstance(x, Closure):
        kept = use_source and attr(x, "srcref")
        lines = (kept and source_lines(kept)) or deparse_lines(Closure(x.code, x.env))
        return lines if x.env is current().global_env else [*lines, x.env.label]
    if isinstance(x, Function) and x.code.primitive:
        return [deparse_lines(invoke("args", x))[0] + " " + deparse_lines(x)[0]]
    if isinstance(x, Symbol):
        return [quote_name(x.name)]
    if isinstance(x, Call | Function | None):
        return deparse_lines(with_attrs(x, None))
    return [f"<pointer: {id(x):#014x}>" if type_of(x) == "externalptr" else f"<{type_of(x)}>"]


@builtin(
    "print.default(x, digits = NULL, quote = TRUE, na.print = NULL, print.gap = NULL, "
    "right = FALSE, max = NULL, width = NULL, useSource = TRUE, ...)",
    visible=False,
)
def print_default(
    context: Context,
    x: Value,
    digits: Value,
    quote: bool,
    na_print: Value,
    print_gap: int | None,
    right: bool,
    limit: float | None,
    width: int | None,
    use_source: bool,
    dots: Dots,
) -> Value:
    """Show a vector, matrix, array, list or piece of code, followed by its other attributes.

    > print(c(a = pi, b = NA), digits = 3, na.print = "-")
       a    b
    3.14    -
    """
    if is_formal(x) and (len(context.args) == 1 or isinstance(x, Instance)):
        invoke("show", x)
        return x
    if na_print is not None and not is_character(na_print):
        raise RError("invalid 'na.print' specification")
    if print_gap is not None and print_gap < 0:
        raise RError("'gap' must be non-negative integer")
    if width is not None and not 10 <= width <= 10000:
        raise RError("invalid printing width")
    given = {
        "digits": digits,
        "quote": quote,
        "na.print": na_print,
        "print.gap": print_gap,
        "right": right,
        "max": limit,
        "width": width,
    }
    named = context.match.positions
    passed: list[tuple[str | None, Any]] = [pair for pair in given.items() if pair[0] in named]
    Printer(
        digits_or_default(digits, "invalid printing digits {}"),
        quote,
        None if na_print is None else as_string(na_print),
        1 if print_gap is None else print_gap,
        right,
        print_limit(limit),
        width or line_width(),
        [*passed, *zip(dots.names, dots.values, strict=True)],
        use_source,
    ).show(x)
    return x


@builtin("print.function(x, useSource = TRUE, ...)", visible=False)
def print_function(x: Value, use_source: bool, dots: LazyDots) -> Value:
    """Show a function's code, and its environment unless that is the global one."""
    return invoke("print.default", x, dots, useSource=use_source)


@builtin(
    "prmatrix(x, rowlab = dn[[1]], collab = dn[[2]], quote = TRUE, right = FALSE, "
    "na.print = NULL, ...)",
    needs="length(rowlab) == NROW(x)",
    visible=False,
)
def prmatrix(
    x: Value,
    rowlab: Value = None,
    collab: Value = None,
    quote: bool = True,
    right: bool = False,
    na_print: str | None = None,
    _dots: Ignored = None,
) -> Value:
    """Print a matrix under other row or column labels."""
    x = box(invoke("as.matrix", x))
    given = zip((rowlab, collab), dimnames_of(x), strict=True)
    labels = [own if other is None else character(as_strings(other)) for other, own in given]
    shown = with_attrs(x, {"dim": attr(x, "dim"), "dimnames": List(labels)})
    Printer(quote=quote, right=right, na=na_print).show(shown)
    return x
