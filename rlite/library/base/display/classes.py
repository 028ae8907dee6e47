"""Print methods for factors, tables and other simple classes."""

from __future__ import annotations

import itertools

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    LazyDots,
    alias,
    apply_function,
    builtin,
    invoke,
    provides,
)
from rlite.library.base.display.cells import string_cells
from rlite.library.base.display.printer import print_value, write_lines
from rlite.library.base.display.widths import text_width
from rlite.toolkit.wording import numbered
from rlite.values import (
    Atomic,
    Complex,
    List,
    Value,
    Vector,
    as_strings,
    attr,
    box,
    character,
    dim_of,
    factor_labels,
    inherits,
    is_numeric,
    names_of,
    old_class,
    other_attrs,
    with_attr,
    with_class,
)


def without_class(x: Value, name: str) -> Value:
    return with_class(x, *(each for each in old_class(x) if each != name))


@builtin("noquote(obj, right = FALSE)")
def noquote(obj: Value, right: bool) -> Value:
    """Mark text so that it prints without quotes.

    > noquote(c("a", "b"))
    [1] a b
    """
    if obj is None or inherits(obj, "noquote"):
        return obj
    classes = ["noquote", *old_class(obj)]
    names = ["right"] + [""] * (len(classes) - 1) if right else None
    return with_attr(obj, "class", character(classes, names=names))


@builtin("print.noquote(x, quote = FALSE, right = FALSE, ...)", visible=False)
def print_noquote(context: Context, x: Value, quote: bool, right: bool, dots: LazyDots) -> Value:
    """Print text without quotes."""
    if not context.supplied("right"):
        right = "right" in (names_of(attr(x, "class")) or ())
    print_value(without_class(x, "noquote"), dots, quote=quote, right=right)
    return x


@builtin("`[.noquote`(x, ...)")
def subset_noquote(context: Context, x: Value, _dots: Ignored) -> Value:
    """Part of a `noquote` object, which still prints without quotes."""
    return with_attr(
        with_attr(context.next_method(), "legend", attr(x, "legend")), "class", attr(x, "class")
    )


@builtin("c.noquote(..., recursive = FALSE)")
def combine_noquote(dots: Dots, recursive: bool) -> Value:
    """Combine, and keep printing without quotes."""
    bare = Dots([with_class(value) if old_class(value) else value for value in dots], dots.names)
    return with_class(invoke("c", bare, recursive=recursive), "noquote")


def _levels_line(x: Value, quote: bool, most: int | None, width: int) -> str:
    levels = string_cells(as_strings(attr(x, "levels")), quote)
    gap = " < " if inherits(x, "ordered") else " "
    if most is None:
        room = width - len("Levels: ") - len("...") - 4
        ends = list(itertools.accumulate(text_width(level) + len(gap) for level in levels))
        fits = len(levels) <= 1 or ends[-1] <= room
        most = len(levels) if fits else max(sum(end <= room for end in ends), 1)
    if len(levels) <= most:
        return "Levels: " + gap.join(levels)
    shown = [*levels[: max(most - 1, 1)], "...", *(levels[-1:] if most > 1 else ())]
    return f"{len(levels)} Levels: {gap.join(shown)}"


@builtin(
    'print.factor(x, quote = FALSE, max.levels = NULL, width = getOption("width"), ...)',
    visible=False,
)
def print_factor(x: Vector, quote: bool, most: int | None, width: int, dots: LazyDots) -> Value:
    """Print a factor's labels, and then its levels.

    > factor(c("b", "a", NA))
    [1] b    a    <NA>
    Levels: a b
    """
    if len(x):
        labels = factor_labels(x).with_attrs(other_attrs(x, "levels", "class"))
        print_value(labels, dots, quote=quote)
    else:
        write_lines(["ordered()" if inherits(x, "ordered") else "factor()"])
    if most != 0:
        write_lines([_levels_line(x, quote, most, width)])
    return x


@builtin(
    'print.table(x, digits = getOption("digits"), quote = FALSE, na.print = "", zero.print = "0", '
    'right = is.numeric(x) || is.complex(x), justify = "none", ...)',
    visible=False,
)
def print_table(
    x: Vector,
    digits: Value,
    quote: bool,
    na: str | None,
    zero: str,
    right: bool | None = None,
    justify: str = "none",
    dots: LazyDots = LazyDots(),
) -> Value:
    """Print a table, with all its numbers in one format.

    > print(table(c(1, 1, 2), c("a", "b", "b")), zero.print = ".")

        a b
      1 1 1
      2 . 1
    """
    dim = dim_of(x) or ()
    if 0 in dim:
        write_lines([f"< table of extent {' x '.join(map(str, dim))} >"])
        return x
    shown = box(invoke("format", with_class(x), digits=digits, justify=justify))
    texts, missing = shown.data.copy(), x.is_na()
    texts[missing] = na
    if zero != "0" and isinstance(x, Atomic):
        texts[(x.data == 0) & ~missing] = zero
    if right is None:
        right = is_numeric(x) or isinstance(x, Complex)
    print_value(character(texts, shown.attrs), dots, quote=quote, right=right)
    return x


@builtin("print.listof(x, nl = TRUE, ...)", visible=False)
def print_listof(x: List, blank_line: bool, dots: LazyDots) -> Value:
    """Print each element of a list under its name."""
    names = names_of(x) or numbered(len(x), "Component ")
    for name, item in zip(names, x.data, strict=True):
        write_lines([f"{name} :"])
        print_value(item, dots)
        write_lines([""] if blank_line else [])
    return x


@builtin("`[.listof`(x, i, ...)")
def subset_keeping_class(context: Context, x: Value, _i: Ignored, _dots: Ignored) -> Value:
    """Some of the elements, in an object of the same class."""
    return with_attr(context.next_method(), "class", attr(x, "class"))


provides("[.simple.list [.Dlist [.roman [.hexmode [.octmode")
for _name in ("simple.list", "Dlist", "roman", "hexmode", "octmode"):
    alias(f"[.{_name}", "[.listof")


@builtin("as.matrix.noquote(x, ...)")
def noquote_matrix(x: Value, dots: LazyDots) -> Value:
    """A matrix that still prints without quotes."""
    return noquote(invoke("as.matrix", without_class(x, "noquote"), dots), False)


@builtin("print.Dlist(x, ...)", visible=False)
def print_descriptions(x: Value, dots: LazyDots) -> Value:
    """Print names and their values in two columns."""
    write_lines(as_strings(invoke("formatDL", with_class(x), dots)))
    return x


@builtin("print.simple.list(x, ...)", visible=False)
def print_simple_list(x: Value, dots: LazyDots) -> Value:
    """Print a list of single values as one column."""
    print_value(noquote(apply_function("cbind", [invoke("unlist", x)], ["_"]), False), dots)
    return x


@builtin("print.AsIs(x, ...)", visible=False)
def print_as_is(x: Value, dots: LazyDots) -> Value:
    """Print a value that `I` protects as it would print without."""
    print_value(without_class(x, "AsIs"), dots)
    return x
