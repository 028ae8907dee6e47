"""The `gf_` functions. Each makes a plot, or adds to the one that it is given."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlite.engine import Context, Dots, LazyDots, builtin, evaluate, invoke, provides
from rlite.syntax import parse_one
from rlite.values import (
    Call,
    Function,
    List,
    RError,
    Value,
    attr,
    attrs_of,
    inherits,
    is_call_to,
    make_call,
    match_choice,
    with_attrs,
)

provides(
    "gf_point gf_jitter gf_line gf_path gf_step gf_area gf_col gf_smooth gf_lm gf_boxplot gf_violin "
    "gf_text gf_label gf_tile gf_count gf_hex gf_density2d gf_rug gf_histogram gf_dhistogram gf_density "
    "gf_dens gf_freqpoly gf_dotplot gf_bar gf_counts gf_props gf_percents gf_ecdf gf_qq gf_qqline "
    "gf_errorbar gf_linerange gf_pointrange gf_ribbon gf_segment gf_hline gf_vline gf_abline "
    "gf_labs gf_lims gf_facet_wrap gf_facet_grid gf_refine gf_theme"
)


class _Layer(NamedTuple):
    function: str  # of ggplot2
    left: str = "y"  # the aesthetics that each side of the formula gives
    right: str = "x"
    usual: str = "list()"  # arguments; a formula is an aesthetic


_PLAIN = """point jitter line path step area col boxplot violin text label tile count hex density2d rug
histogram freqpoly dotplot bar hline vline abline"""
_LAYERS = {name: _Layer(f"geom_{name}") for name in _PLAIN.split()} | {
    "smooth": _Layer("geom_smooth", usual="list(se = FALSE)"),
    "lm": _Layer("geom_smooth", usual="list(method = 'lm', formula = y ~ x, se = FALSE)"),
    "dhistogram": _Layer("geom_histogram", usual="list(y = ~ after_stat(density))"),
    "density": _Layer("stat_density", usual="list(alpha = 0.5, position = 'identity')"),
    "dens": _Layer("geom_line", usual="list(stat = 'density', alpha = 0.5)"),
    "counts": _Layer("geom_bar"),
    "props": _Layer(
        "geom_bar",
        usual="list(y = ~ after_stat(count / ave(count, PANEL, FUN = base::sum)))",
    ),
    "percents": _Layer(
        "geom_bar",
        usual="list(y = ~ after_stat(100 * count / ave(count, PANEL, FUN = base::sum)))",
    ),
    "ecdf": _Layer("stat_ecdf"),
    "qq": _Layer("geom_qq", right="sample"),
    "qqline": _Layer("geom_qq_line", right="sample"),
    "errorbar": _Layer("geom_errorbar", "ymin ymax"),
    "linerange": _Layer("geom_linerange", "ymin ymax"),
    "ribbon": _Layer("geom_ribbon", "ymin ymax", usual="list(alpha = 0.3)"),
    "pointrange": _Layer("geom_pointrange", "y ymin ymax"),
    "segment": _Layer("geom_segment", "y yend", "x xend"),
}
_TITLES = {"xlab": "x", "ylab": "y", "title": "title", "subtitle": "subtitle", "caption": "caption"}


def _parts(side: Any, aesthetics: str) -> dict[str, Value]:
    """The summands of one side; with a single aesthetic, a sum is just a sum."""
    *first, last = aesthetics.split()
    if not first:
        return {last: side}
    if not is_call_to(side, "+") or len(side.args) != 2:
        raise RError(f"the formula needs a term for each of {aesthetics.replace(' ', ' + ')}")
    return _parts(side.args[0], " ".join(first)) | {last: side.args[1]}


def _read_formula(formula: Any, layer: _Layer) -> tuple[dict[str, Value], Value]:
    """The aesthetics, and the facets that follow `|`."""
    (*left, right), facets = formula.args, None
    if is_call_to(right, "|"):
        right, panels = right.args
        if is_call_to(panels, "~"):
            facets = invoke("ggplot2::facet_grid", with_attrs(panels, attrs_of(formula)))
        else:
            facets = invoke(
                "ggplot2::facet_wrap", with_attrs(make_call("~", panels), attrs_of(formula))
            )
    if is_call_to(left[0] if left else None, "~"):  # y ~ x | a ~ b is read as (y ~ x | a) ~ b
        inner = left[0]
        split = make_call(
            "|", inner.args[-1].args[0], make_call("~", inner.args[-1].args[1], right)
        )
        return _read_formula(
            Call(formula.fn, [*inner.args[:-1], split], None, formula.attrs), layer
        )
    return _parts(right, layer.right) | (_parts(left[0], layer.left) if left else {}), facets


def _add_layer(context: Context, layer: _Layer, given: list[Value], dots: Dots) -> Value:
    plot, formula, data = (
        next((each for each in given if inherits(each, kind)), None)
        for kind in ("ggplot", "formula", "data.frame")
    )
    if None in dots.names or any(
        each is not None and not inherits(each, "ggplot", "formula", "data.frame") for each in given
    ):
        raise RError("give a formula and its data, or a plot to add to; name the other arguments")
    settings = dict(evaluate(parse_one(layer.usual), context.env).items()) | dict(
        zip(dots.names, dots, strict=True)
    )
    if "interval" in settings:
        settings["se"] = (
            match_choice(settings.pop("interval"), ("none", "confidence")) == "confidence"
        )
    titles = {label: settings.pop(name) for name, label in _TITLES.items() if name in settings}
    places, facets = _read_formula(formula, layer) if formula else ({}, None)
    mapped = {
        name: value.args[0]
        for name, value in settings.items()
        if isinstance(value, Call) and len(value.args) == 1
    }
    fixed = {name: value for name, value in settings.items() if name not in mapped}

    def mapping(aesthetics: dict[str, Value]) -> Value:
        return evaluate(
            Call(parse_one("ggplot2::aes"), list(aesthetics.values()), list(aesthetics)),
            attr(formula, ".Environment") or context.env,
        )

    if plot is None:  # later layers inherit all but what this one's statistic computes
        plot, data = (
            invoke(
                "ggplot2::ggplot",
                data,
                mapping(places | {name: each for name, each in mapped.items() if name != "y"}),
            ),
            None,
        )
    added = invoke(
        f"ggplot2::{layer.function}",
        Dots(list(fixed.values()), tuple(fixed)),
        mapping=mapping(places | mapped) if places or mapped else None,
        data=data,
    )
    return invoke(
        "+", plot, List([added, facets, invoke("ggplot2::labs", **titles) if titles else None])
    )


def _declare_layer(name: str, layer: _Layer) -> None:
    def add(context: Context, first: Value, formula: Value, data: Value, dots: Dots) -> Value:
        return _add_layer(context, layer, [first, formula, data], dots)

    add.__doc__ = f"""Make or add ggplot2's `{layer.function}`, from `y ~ x | panel` and its `data`.

    In `...`, `color = ~ g` maps a variable and `color = "red"` sets a value.
    """
    builtin(f"gf_{name}(object = NULL, gformula = NULL, data = NULL, ...)")(add)


def _declare_addition(name: str) -> None:
    def add(plot: Value, dots: LazyDots) -> Value:
        return invoke("+", plot, invoke(f"ggplot2::{name}", dots))

    add.__doc__ = f"Add ggplot2's `{name}` to a plot."
    builtin(f"gf_{name}(object, ...)")(add)


for _name, _layer in _LAYERS.items():
    _declare_layer(_name, _layer)
for _name in ("labs", "lims", "facet_wrap", "facet_grid"):
    _declare_addition(_name)


@builtin("gf_refine(object, ...)")
def refine(plot: Value, dots: Dots) -> Value:
    """Add scales, coordinates or anything else of ggplot2 to a plot."""
    return invoke("+", plot, List(list(dots.values)))


@builtin("gf_theme(object, theme = NULL, ...)")
def restyle(plot: Value, theme: Value, dots: LazyDots) -> Value:
    """Add a whole theme, such as `theme_bw`, or the settings of `theme` in `...`."""
    whole = invoke(theme) if isinstance(theme, Function) else theme
    return invoke("+", plot, List([whole, invoke("ggplot2::theme", dots)]))
