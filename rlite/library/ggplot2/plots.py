"""Making ggplots, adding to them, and drawing them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    LazyDots,
    alias,
    builtin,
    closure,
    current,
    generic,
    invoke,
)
from rlite.library.ggplot2.aesthetics import evaluated, r_name, scaled_name
from rlite.library.ggplot2.components import Component, is_component, standard_name
from rlite.library.ggplot2.compositions import is_composition, joined, with_each, with_settings
from rlite.library.ggplot2.prototypes import built_in_name, prototype
from rlite.library.ggplot2.viewports import Viewports, region_of
from rlite.library.grDevices.devices import current_device
from rlite.library.grDevices.display import Region
from rlite.library.rlang.capturing import capture_dots, injected
from rlite.library.rlang.quosures import as_quosure
from rlite.syntax import parse_one
from rlite.toolkit.fields import with_fields
from rlite.values import (
    EMPTY_ENV,
    MISSING,
    Call,
    Environment,
    Function,
    Integer,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_strings,
    attr,
    character,
    class_of,
    data_frame,
    inherits,
    is_character,
    is_data_frame,
    make_list,
    names_of,
    record,
    replace_member,
    unsupported,
)

generic("autoplot(object, ...)", "Make a ggplot of an object, if its class has a method.")
generic("autolayer(object, ...)", "Make ggplot layers of an object, if its class has a method.")


class Settings:
    """What ggplot2 remembers in a session."""

    def __init__(self) -> None:
        self.last_plot: Value = None
        self.looks: dict[str, dict[str, Value]] = {}
        self.themes: list[Value] = [Component("theme_grey", {}).to_value()]


def quoted_in(expr: Value, env: Environment | None) -> Call:
    """An expression and where to evaluate it, as a one-sided formula."""
    env = env or current().global_env
    expr, env = as_quosure(injected(expr, env), env)
    attrs = {"class": character(["formula"]), ".Environment": env}
    return Call(Symbol("~"), [expr], None, attrs)


def mapping_of(pairs: Iterable[tuple[str | None, Value]]) -> List:
    given = list(pairs)
    free = iter(name for name in "xy" if name not in dict(given))
    names = [r_name(scaled_name(name)) if name else next(free, None) for name, _ in given]
    if None in names:
        raise RError("every aesthetic but x and y must be named")
    return make_list([value for _, value in given], {"class": character(["uneval"])}, names=names)


@builtin("aes(...)")
def aes(context: Context, dots: LazyDots) -> Value:
    """Say which expressions of the data give `x`, `y`, `colour`, `fill`, `shape` and so on."""
    return mapping_of(
        (name, None if expr is None else quoted_in(expr, context.env if env is EMPTY_ENV else env))
        for name, (expr, env) in capture_dots(dots)
        if expr is not MISSING
    )


@builtin("aes_string(...)")
def aes_string(context: Context, dots: Dots) -> Value:
    """Like `aes`, with each expression given as text."""
    exprs = [parse_one(as_strings(each)[0]) if is_character(each) else each for each in dots.values]
    quoted = [None if expr is None else quoted_in(expr, context.env) for expr in exprs]
    return mapping_of(zip(dots.names, quoted, strict=True))


@builtin("aes_(...)")
def aes_quoted(context: Context, dots: Dots) -> Value:
    """Like `aes`, with each expression given as a formula, a name or a quoted call."""
    quoted = [x if inherits(x, "formula") else quoted_in(x, context.env) for x in dots.values]
    return mapping_of(zip(dots.names, quoted, strict=True))


alias("aes_q", "aes_")


@builtin("after_scale(x)")
def after_scale(x: Value) -> Value:
    """In `aes`, marks an expression of the looks that the scales gave, such as `colour`."""
    return x


@builtin("stage(start = NULL, after_stat = NULL, after_scale = NULL)")
def stage(start: Value, _after_stat: Ignored, _after_scale: Ignored) -> Value:
    """In `aes`, maps an aesthetic from the data, and again after the statistic or the scales."""
    return start


@builtin("after_stat(x)")
@builtin("stat(x)")
def after_stat(x: Value) -> Value:
    """In `aes`, marks an expression of what the statistic computes, such as `density`."""
    return x


@builtin("vars(...)")
def variables(dots: LazyDots) -> Value:
    """The variables for `facet_wrap` or `facet_grid`, or the columns for dplyr's `_at` verbs."""
    return invoke("rlang::quos", dots)


@builtin("fortify(model, data = NULL)", dispatch=True)
def fortify(model: Value, data: List | None = None) -> Value:
    """A fit's data, with `.fitted`, `.resid`, `.stdresid`, `.hat` and `.cooksd` for each case."""
    measures: dict[str, Any] = {
        ".hat": "hatvalues",
        ".sigma": closure("function(fit) influence(fit, do.coef = FALSE)$sigma"),
        ".cooksd": "cooks.distance",
        ".fitted": "predict",
        ".resid": "residuals",
        ".stdresid": "rstandard",
    }
    if is_data_frame(model) or model is None:
        return model
    frame = data or invoke("model.frame", model)
    added = [(name, as_doubles(invoke(function, model))) for name, function in measures.items()]
    return data_frame([*frame.items(), *added], attr(frame, "row.names"))


def checked_data(data: Value) -> Value:
    if data is None or is_data_frame(data):
        return data
    if inherits(data, "uneval"):
        raise RError("`data` must be a <data.frame>, not a mapping. Did you pass `aes()` first?")
    if inherits(data, "lm", "map"):
        return invoke("ggplot2::fortify", data)
    if inherits(data, "matrix", "table"):
        return invoke("as.data.frame", data)
    raise RError(f"`data` must be a <data.frame>, not an object of class <{class_of(data)[0]}>.")


@builtin("ggplot(data = NULL, mapping = aes(), ...)", dispatch=True)
def ggplot(data: Value, mapping: Value, _dots: Ignored) -> Value:
    """Start a plot of a data frame. Add layers such as `geom_point()` to it with `+`."""
    if inherits(data, "uneval") and is_data_frame(mapping):
        data, mapping = mapping, data
    if not inherits(mapping, "uneval"):
        raise RError("`mapping` must be created with `aes()`.")
    fields = {"data": checked_data(data), "mapping": mapping, "components": List([])}
    plot = current().state(Settings).last_plot = record(fields, ["ggplot", "gg"])
    return plot


def _added_within(whole: Any, part: Value) -> Value:
    """A patchwork passes a part to its last plot, and a matrix of plots to all of them."""
    plots = whole.get("plots").data
    if not inherits(whole, "ggmatrix"):
        return with_fields(
            whole, plots=List([*plots[:-1], *(_added(each, part) for each in plots[-1:])])
        )
    if is_component(part) and Component.of(part).name in ("labs", "ggtitle"):
        return with_settings(whole, "annotation", Component.of(part).args)
    # A cell's last part hides its inner axes, which a complete theme would bring back.
    return with_each(
        whole, lambda cell: _added(cell, List([part, cell.get("components").data[-1]]))
    )


def _added(plot: Any, part: Any, asks_class: bool = True) -> Value:
    if part is None:
        return plot
    if inherits(part, "ggplot", "gtable", "grob", "plot_layout", "plot_annotation"):
        if not as_flag(invoke("isNamespaceLoaded", "patchwork")):
            raise RError("Can't add a plot to a <ggplot>. Run library(patchwork) to combine plots.")
        return joined(plot, part)
    if is_composition(plot) and (is_component(part) or inherits(part, "theme", "uneval")):
        return _added_within(plot, part)
    if is_data_frame(part):
        return replace_member(plot, "data", part)
    if inherits(part, "uneval"):
        merged = dict(plot.get("mapping").items()) | dict(part.items())
        return replace_member(plot, "mapping", mapping_of(merged.items()))
    if is_component(part):
        return replace_member(plot, "components", List([*plot.get("components").data, part]))
    if not isinstance(part, List) or inherits(part, "ggplot"):
        advice = " Did you forget its parentheses?" if isinstance(part, Function) else ""
        raise RError(f"Can't add an object of class <{class_of(part)[0]}> to a <ggplot>.{advice}")
    if asks_class and class_of(part)[0] != "list":
        return invoke("ggplot2::ggplot_add", part, plot)
    for each in part.data:
        plot = _added(plot, each)
    return plot


@builtin("ggplot_add(object, plot, ...)", dispatch=True)
def ggplot_add(part: Value, plot: List, _dots: Ignored) -> Value:
    """Add `object` to `plot`. With a method of its own, a list of any class can follow `+`."""
    if not inherits(plot, "ggplot"):
        raise RError("`plot` must be a <ggplot>.")
    return _added(plot, part, asks_class=False)


@builtin("`+.gg`(e1, e2)")
def add(plot: Value, part: Value = MISSING) -> Value:
    """Add a layer, scale, facet, label or theme to a ggplot."""
    if part is MISSING:
        raise RError("Cannot use `+` with a single argument. Did you put `+` on a new line?")
    if not inherits(plot, "ggplot"):
        parts = [plot] if is_component(plot) else getattr(plot, "data", [])
        if not all(
            is_component(each) and Component.of(each).name.startswith("theme")
            for each in (*parts, part)
        ):
            raise RError(
                "Cannot add <ggproto> objects together. Did you forget to add this to a <ggplot>?"
            )
        return List([*parts, part], {"class": character(["theme", "gg"])})
    plot = current().state(Settings).last_plot = _added(plot, part)
    return plot


alias("%+%", "+.gg")
alias("%+replace%", "+.gg")


@builtin("is.ggplot(x)")
def is_ggplot(x: Value) -> bool:
    """Whether this is a ggplot."""
    return inherits(x, "ggplot")


alias("is_ggplot", "is.ggplot")


def _labels(plot: List) -> Value:
    parts = [Component.of(each) for each in plot.get("components").data]
    labels: dict[str, Value] = {}
    for name, args in parts:
        if name in ("labs", "ggtitle", "xlab", "ylab"):
            labels |= {name[0] if name.endswith("lab") else key: text for key, text in args.items()}
    return record({key.replace("color", "colour"): text for key, text in labels.items()})


@builtin("`@<-.ggplot`(object, name, value)")
@builtin("`$<-.ggplot`(x, name, value)")
def set_member(plot: List, name: str, value: Any) -> Value:
    """Replace a ggplot's `data`, `mapping`, `layers` or `labels`."""
    if name == "labels":
        return _added(plot, invoke("ggplot2::labs", Dots(value.data, tuple(names_of(value) or ()))))
    if name == "layers":
        others = [each for each in plot.get("components").data if not _is_layer(each)]
        return replace_member(plot, "components", List([*others, *value.data]))
    if name in ("scales", "theme", "facet", "coordinates", "guides"):
        unsupported(f"changing the `{name}` of a ggplot; add to it with `+`")
    return replace_member(plot, name, value)


def _is_layer(part: Value) -> bool:
    return Component.of(part).is_layer


@builtin("update_geom_defaults(geom, new)", visible=False)
def update_defaults(geom: Value, looks: List | None) -> None:
    """Change the looks that a geom has when they are neither set nor mapped."""
    known, name = current().state(Settings).looks, built_in_name(geom)
    given = {
        standard_name(key): evaluated(each, None) if isinstance(each, Call) else each
        for key, each in (looks.items() if looks else ())
    }
    known[name] = {} if looks is None else known.get(name, {}) | given


@builtin("reset_geom_defaults()", visible=False)
def reset_defaults() -> None:
    """Undo every `update_geom_defaults`."""
    current().state(Settings).looks = {}


@builtin("update_labels(p, labels)", needs="inherits(p, 'ggplot')")
def update_labels(plot: List, labels: List) -> Value:
    """The plot, with these titles."""
    return set_member(plot, "labels", labels)


@builtin("resolution(x, zero = TRUE)")
def resolution(x: Value, zero: bool) -> float:
    """The smallest gap between different values."""
    gaps = np.diff(np.unique([*as_doubles(invoke("na.omit", x)), *[0.0] * zero]))
    return float(gaps.min()) if len(gaps) and not isinstance(x, Integer) else 1.0


@builtin("`@.ggplot`(object, name)")
@builtin("`$.ggplot`(x, name)")
def member(plot: List, name: str) -> Value:
    """A ggplot's `data`, `mapping`, `layers` or `labels`."""
    if name == "layers":
        layers = list(filter(_is_layer, plot.get("components").data))
        names = [Component.of(each).name for each in layers]
        unique = [f"{n}...{at + 1}" if n in names[:at] else n for at, n in enumerate(names)]
        return make_list(layers, names=unique)
    if name in ("facet", "coordinates"):
        family = name[:5]
        parts = (Component.of(each).name for each in plot.get("components").data)
        kinds = [each[6:] for each in parts if each.startswith(family)]
        usual = "null" if name == "facet" else "cartesian"
        return prototype(family.title(), kinds[-1] if kinds else usual)
    if name == "labels":
        return _labels(plot)
    if name in ("scales", "theme", "guides"):
        unsupported(f"reading the `{name}` of a ggplot")
    return plot.get(name)


def show(plot: Value, region: Region | None = None) -> None:
    """Draw a ggplot, or an arrangement of them: on a new page, or in a region of the current one."""
    from rlite.library.ggplot2.translation.scene import PlotScene

    device, settings = current_device(), current().state(Settings)
    scene = device.page.scene if region and device.page else None
    if isinstance(scene, PlotScene):
        scene.add(plot, region, device.size, device.dpi)
        return
    if region is None:
        current().state(Viewports).pushed = []
    scene = PlotScene(settings.themes)
    scene.add(plot, region, device.size, device.dpi)
    device.new_page().scene = scene
    device.par.fill_page()


@builtin("print.ggplot(x, newpage = is.null(vp), vp = NULL, ...)", visible=False)
def print_ggplot(x: Value, new_page: bool, viewport: Value, _dots: Ignored) -> Value:
    """Draw a ggplot, on a new page or in one of grid's viewports."""
    current().state(Settings).last_plot = x
    if new_page and viewport is not None:
        show(None)
    show(x, None if new_page and viewport is None else region_of(viewport))
    return x


alias("plot.ggplot", "print.ggplot")


@builtin("print.ggcomponent(x, ...)", visible=False)
def print_component(x: Value, _dots: Ignored) -> Value:
    """Name a part of a ggplot."""
    current().write(f"<{Component.of(x).name}>\n")
    return x


@builtin("layer_data(plot = last_plot(), i = 1L)", needs="inherits(plot, 'ggplot')")
def layer_data(plot: Value, index: int) -> Value:
    """What a layer draws, after its statistic, position and scales, as a data frame."""
    from rlite.library.ggplot2.translation.scene import computed_plot

    layers, _ = computed_plot(plot)
    if not 0 < index <= len(layers):
        raise RError("subscript out of bounds")
    return layers[index - 1]


alias("get_layer_data", "layer_data")


@builtin("ggplot_build(plot)", needs="inherits(plot, 'ggplot')")
def built(plot: Value) -> Value:
    """A list: `data` has the `layer_data` of each layer, and `layout$panel_params` the ranges."""
    from rlite.library.ggplot2.translation.scene import computed_plot

    layers, ranges = computed_plot(plot)
    layout = record({"panel_params": List(list(map(record, ranges)))})
    return record({"data": List(layers), "layout": layout, "plot": plot}, "ggplot_built")


@builtin("`@.ggplot_built`(object, name)")
def built_part(whole: List, name: str) -> Value:
    """The `data`, `layout` or `plot` of a result of `ggplot_build`."""
    return whole.get(name)


@builtin("ggplotGrob(x)")
def as_grob(plot: Value) -> Value:
    """A ggplot as a part for `grid.arrange` or `grid.draw`."""
    return invoke("gridExtra::arrangeGrob", plot)


@builtin("last_plot()")
def last_plot() -> Value:
    """The ggplot that was made or drawn last."""
    return current().state(Settings).last_plot


@builtin("theme_get()")
def theme_get() -> Value:
    """The theme that plots start from."""
    return List(current().state(Settings).themes, {"class": character(["theme", "gg"])})


@builtin("theme_set(new)", visible=False)
def theme_set(new: List) -> Value:
    """Choose the theme that plots start from, and return the old one."""
    before = theme_get()
    current().state(Settings).themes = [new] if is_component(new) else new.data
    return before


@builtin("set_last_plot(value)", visible=False)
def set_last_plot(plot: Value) -> None:
    """Choose the plot that `last_plot` gives."""
    current().state(Settings).last_plot = plot


alias("get_theme", "theme_get")
alias("set_theme", "theme_set")
alias("get_last_plot", "last_plot")


@builtin("replace_theme(...)", visible=False)
@builtin("theme_replace(...)", visible=False)
@builtin("update_theme(...)", visible=False)
@builtin("theme_update(...)", visible=False)
def theme_update(dots: Dots) -> Value:
    """Change parts of the theme that plots start from."""
    return theme_set(List([*current().state(Settings).themes, invoke("ggplot2::theme", dots)]))


@builtin("autoplot.default(object, ...)")
def autoplot_default(object: Value, _dots: Ignored) -> None:
    """Say that there is no method."""
    raise RError(f"Objects of class <{class_of(object)[0]}> are not supported by autoplot.")
