"""Functions that label facets. Each takes a list of the variables' levels."""

from __future__ import annotations

from rlite.engine import Context, Dots, Promise, Unsupported, builtin, closure, current, invoke
from rlite.library.ggplot2.aesthetics import as_function
from rlite.values import (
    Function,
    List,
    Value,
    as_string,
    as_strings,
    character,
    inherits,
    is_character,
    make_list,
    record,
    with_class,
)


def _lines(lines: list[list[str]], is_multi_line: bool) -> Value:
    joined = lines if is_multi_line else [[", ".join(row) for row in zip(*lines, strict=True)]]
    return make_list(map(character, joined))


@builtin("label_value(labels, multi_line = TRUE)")
def label_value(labels: List, is_multi_line: bool) -> Value:
    """Label facets with their level."""
    return _lines([as_strings(levels) for levels in labels.data], is_multi_line)


@builtin("label_both(labels, multi_line = TRUE, sep = ': ')")
def label_both(labels: List, is_multi_line: bool, sep: str) -> Value:
    """Label facets with their variable's name and their level."""
    lines = [(name, as_strings(levels)) for name, levels in labels.items()]
    if lines and not is_multi_line:
        rows = zip(*(levels for _, levels in lines), strict=True)
        lines = [(", ".join(name for name, _ in lines), [", ".join(row) for row in rows])]
    return _lines([[f"{name}{sep}{level}" for level in levels] for name, levels in lines], True)


@builtin("label_context(labels, multi_line = TRUE, sep = ': ')")
def label_context(labels: List, is_multi_line: bool, sep: str) -> Value:
    """Like `label_value` for one variable, and like `label_both` for several."""
    if len(labels.data) > 1:
        return label_both(labels, is_multi_line, sep)
    return label_value(labels, is_multi_line)


@builtin("label_parsed(labels, multi_line = TRUE)")
def label_parsed(labels: List, _lines: Unsupported) -> Value:
    """Label facets with their level, read as mathematics."""
    return make_list(invoke("parse", text=character(as_strings(levels))) for levels in labels.data)


def found_labeller(given: Value) -> Function:
    """A labeller that is given as a function, or by its name."""
    built_in = is_character(given) and current().library_function(f"ggplot2::{as_string(given)}")
    return built_in or as_function(given)


def _labeller(source: str, **bindings: Value) -> Value:
    return with_class(closure(source, **bindings), "function", "labeller")


@builtin("as_labeller(x, default = label_value)")
def as_labeller(x: Value, default: Function) -> Value:
    """A labeller from a named vector of new labels, or from a function of the levels."""
    if inherits(x, "labeller") or any(
        x is invoke("getExportedValue", "ggplot2", f"label_{kind}")
        for kind in ("value", "both", "context", "parsed")
    ):
        return x
    is_function = isinstance(x, Function) or inherits(x, "formula")
    rename = as_function(x) if is_function else closure("function(levels) unlist(x)[levels]", x=x)
    return _labeller(
        "function(labels) finish(lapply(labels, rename))", rename=rename, finish=default
    )


@builtin("label_bquote(rows = NULL, cols = NULL)")
def quoting_labeller(context: Context, rows: Promise, columns: Promise) -> Value:
    """A labeller that writes mathematics, in which `.(variable)` is the facet's level."""
    return _labeller(
        """function(labels) {
            form <- forms[[if (identical(attr(labels, "type"), "rows")) 1 else 2]]
            if (is.null(form) && identical(attr(labels, "facet"), "wrap")) form <- forms[[1]]
            if (is.null(form)) return(labels)
            levels <- lapply(labels, type.convert, as.is = TRUE)
            list(as.expression(lapply(seq_along(levels[[1]]), function(at) {
                do.call(bquote, list(form, list2env(lapply(levels, `[`, at), parent = home)))
            })))
        }""",
        forms=List([rows.expr, columns.expr]),
        home=context.env,
    )


@builtin("label_wrap_gen(width = 25, multi_line = TRUE)")
def wrapping_labeller(width: float, is_multi_line: bool) -> Value:
    """A labeller that breaks long levels into lines."""
    return _labeller(
        """function(labels) lapply(ggplot2::label_value(labels, multi), function(levels)
            sapply(strwrap(levels, width, simplify = FALSE), paste, collapse = "\\n"))""",
        width=width,
        multi=is_multi_line,
    )


@builtin("labeller(..., .rows = NULL, .cols = NULL, .multi_line = TRUE, .default = label_value)")
def labeller(dots: Dots, rows: Value, columns: Value, is_multi_line: bool, default: Value) -> Value:
    """A labeller for each faceting variable, given under its name, or for all rows or columns."""
    plain = invoke("getExportedValue", "ggplot2", "label_value")
    each = [as_labeller(x, plain) for x in (*dots.values, default)]
    return _labeller(
        """function(labels) {
            own <- sides[[c(attr(labels, "type"), "none")[1]]]
            one <- function(name) each[[match(name, names(each), length(each))]](labels[name])
            lines <- if (is.null(own)) do.call(c, lapply(names(labels), one)) else own(labels)
            if (multi) lines else list(do.call(paste, c(unname(lines), sep = ", ")))
        }""",
        each=make_list(each, names=[*(name or "" for name in dots.names), ""]),
        sides=record(
            {
                "rows": rows and as_labeller(rows, plain),
                "cols": columns and as_labeller(columns, plain),
            }
        ),
        multi=is_multi_line,
    )
