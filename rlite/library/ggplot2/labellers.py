"""Functions that label facets. Each takes a list of the variables' levels."""

from __future__ import annotations

from rlite.engine import Context, Dots, Promise, Unsupported, builtin, closure, invoke
from rlite.values import (
    Function,
    List,
    Value,
    as_strings,
    character,
    inherits,
    make_list,
    unsupported,
    with_class,
)


@builtin("label_value(labels, multi_line = TRUE)")
def label_value(labels: List, _lines: Unsupported) -> Value:
    """Label facets with their level."""
    return make_list(character(as_strings(levels)) for levels in labels.data)


@builtin("label_both(labels, sep = ': ')")
def label_both(labels: List, sep: str) -> Value:
    """Label facets with their variable's name and their level."""
    return make_list(
        character([f"{name}{sep}{level}" for level in as_strings(levels)])
        for name, levels in labels.items()
    )


@builtin("label_context(labels, sep = ': ')")
def label_context(labels: List, sep: str) -> Value:
    """Label facets with their level, and where there are several variables, with their names too."""
    return label_both(labels, sep) if len(labels) > 1 else label_value(labels, None)


@builtin("label_parsed(labels, multi_line = TRUE)")
def label_parsed(labels: List, _lines: Unsupported) -> Value:
    """Label facets with their level, read as mathematics."""
    return make_list(invoke("parse", text=character(as_strings(levels))) for levels in labels.data)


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
    rename = x if isinstance(x, Function) else closure("function(levels) unlist(x)[levels]", x=x)
    return _labeller(
        "function(labels) finish(lapply(labels, rename))", rename=rename, finish=default
    )


@builtin("label_bquote(rows = NULL, cols = NULL)")
def quoting_labeller(context: Context, rows: Promise, columns: Promise) -> Value:
    """A labeller that writes mathematics, in which `.(variable)` is the facet's level."""
    return _labeller(
        """function(labels) {
            form <- Filter(function(form) names(labels) %in% all.vars(form), forms)
            if (!length(form)) return(labels)
            list(as.expression(lapply(type.convert(labels[[1]], as.is = TRUE), function(level) {
                where <- list2env(setNames(list(level), names(labels)), parent = home)
                do.call(bquote, list(form[[1]], where))
            })))
        }""",
        forms=List([rows.expr, columns.expr]),
        home=context.env,
    )


@builtin("label_wrap_gen(width = 25, multi_line = TRUE)")
def wrapping_labeller(width: float, _lines: Unsupported) -> Value:
    """A labeller that breaks long levels into lines."""
    return _labeller(
        """function(labels) lapply(labels, function(levels)
            sapply(strwrap(levels, width, simplify = FALSE), paste, collapse = "\\n"))""",
        width=width,
    )


@builtin("labeller(..., .default = label_value)")
def labeller(dots: Dots, default: Value) -> Value:
    """A labeller for each faceting variable, given under that variable's name."""
    if {".rows", ".cols"} & set(dots.names):
        unsupported("`.rows` and `.cols` in labeller(); name the variables instead")
    plain = invoke("getExportedValue", "ggplot2", "label_value")
    each = [as_labeller(x, plain) for x in (*dots.values, default)]
    return _labeller(
        "function(labels) each[[match(names(labels), names(each), length(each))]](labels)",
        each=make_list(each, names=[*(name or "" for name in dots.names), ""]),
    )
