"""A ggplot in one call."""

from __future__ import annotations

from rlite.engine import (
    Context,
    LazyDots,
    Promise,
    alias,
    builtin,
    invoke,
)
from rlite.library.ggplot2.aesthetics import AESTHETICS, evaluated
from rlite.library.ggplot2.components import Component, standard_name
from rlite.library.ggplot2.plots import add, ggplot, mapping_of, quoted_in
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    Call,
    List,
    Symbol,
    Value,
    as_strings,
    is_call_to,
    is_numeric,
)


def _default_geom(mapping: List, data: Value) -> str:
    if mapping.get("sample") is not None:
        return "qq"
    if mapping.get("y") is not None:
        return "point"
    return "histogram" if is_numeric(evaluated(mapping.get("x"), data)) else "bar"


@builtin(
    """qplot(x = NULL, y = NULL, ..., data = NULL, facets = NULL, geom = "auto", xlim = NULL,
    ylim = NULL, log = "", main = NULL, xlab = NULL, ylab = NULL, asp = NULL, margins = FALSE)""",
    needs="!is.null(x)",
)
def qplot(
    context: Context,
    x: Promise,
    y: Promise,
    dots: LazyDots,
    data: Value,
    facets: Value,
    geom: Value,
    xlim: Value,
    ylim: Value,
    log: str,
    main: Value,
    xlab: Value,
    ylab: Value,
    asp: Value,
    margins: Value,
) -> Value:
    """Make a ggplot in one call. Wrap a fixed setting in `I()`, as in `colour = I("red")`."""
    mapped, fixed = {}, {}
    for name, arg in zip(("x", "y", *dots.names), (x, y, *dots.args), strict=True):
        name = standard_name(name or "")
        if name not in AESTHETICS - {"stroke"} or is_call_to(arg.expr, "I"):
            fixed[name] = invoke("unclass", arg.force())
        elif arg.expr is not None:
            mapped[name] = quoted_in(arg.expr, arg.env or context.env)
    if "y" in mapped and "x" not in mapped:
        mapped["x"] = quoted_in(Call(Symbol("seq_along"), [y.expr]), context.env)
    mapping = mapping_of(mapped.items())
    geoms = [_default_geom(mapping, data) if each == "auto" else each for each in as_strings(geom)]
    parts = [Component(f"geom_{each}", fixed) for each in geoms]
    labels = {"title": main, "x": xlab, "y": ylab}
    parts.append(Component("labs", without_nulls(labels)))
    for axis, limits in ("x", xlim), ("y", ylim):
        if axis in log or limits is not None:
            parts.append(
                Component(
                    f"scale_{axis}_{'log10' if axis in log else 'continuous'}", {"limits": limits}
                )
            )
    if isinstance(facets, Call):
        parts.append(
            Component("facet_grid", {"rows": facets, "margins": margins})
            if len(facets.args) == 2
            else Component("facet_wrap", {"facets": facets})
        )
    if asp is not None:
        parts.append(Component("theme", {"aspect_ratio": asp}))
    return add(ggplot(data, mapping, None), List([part.to_value() for part in parts]))


alias("quickplot", "qplot")
