"""Looking into a ggplot: its mapping, and its legend as a part of its own."""

from __future__ import annotations

from rlite.engine import Ignored, Invisible, builtin, current
from rlite.library.rlang.quosures import squashed
from rlite.syntax import deparse
from rlite.values import Call, List, Symbol, character, data_frame, record


@builtin("print.uneval(x, ...)")
def print_mapping(mapping: List, _dots: Ignored) -> Invisible:
    """Print which expression gives each aesthetic."""
    width = max((len(name) + 2 for name, _ in mapping.items()), default=0)
    lines = []
    for name, quoted in mapping.items():
        expr = squashed(quoted.args[-1]) if isinstance(quoted, Call) else quoted
        text = f"`{deparse(expr)}`" if isinstance(expr, Call | Symbol) else deparse(expr)
        lines.append(f"* {f'`{name}`':{width}} -> {text}\n")
    current().write("Aesthetic mapping: \n" + ("".join(lines) or "<empty>\n"))
    return Invisible(mapping)


@builtin("ggplot_gtable(data)", needs="inherits(data$plot, 'ggplot')")
def parts_of(built: List) -> List:
    """A result of `ggplot_build` as a part for `grid.arrange`.

    Its `grobs` are the whole plot, named "panel", and its legends, named "guide-box".
    """
    kinds = {"panel": "whole", "guide-box": "legend"}
    grobs = [
        record({"name": name, "plot": built.get("plot")}, [f"ggplot_{kind}", "grob"])
        for name, kind in kinds.items()
    ]
    fields = {"grobs": List(grobs), "layout": data_frame({"name": character(kinds)})}
    return record(fields | {"plot": built.get("plot")}, ["ggplot_whole", "grob"])
